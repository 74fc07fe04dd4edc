//! Stands in for `interop.rs` where there are no file descriptors to share memory through.

use super::Graphics;
use super::graphics::Submission;
use crate::compute::Cuda;

const REASON: &str = "meshlens shares GPU memory only on Linux";

pub(super) struct Mapping {
    pub address: u64,
}

pub(super) fn check(_: &Graphics, _: &Cuda) -> Result<(), String> {
    Err(REASON.into())
}

pub(super) fn allocate(
    _: &Graphics,
    _: &Cuda,
    _: u64,
    _: wgpu::BufferUsages,
) -> Result<(Mapping, wgpu::Buffer), String> {
    Err(REASON.into())
}

pub(super) fn acquire(graphics: &Graphics, _: Vec<wgpu::Buffer>) -> Submission {
    graphics.submit([])
}
