//! Stable radix sort of 32-bit keys.

pub(super) mod cpu;
pub(super) mod cuda;

use rayon::prelude::*;

use super::item_count;
use crate::Result;
use crate::compute::{Buffer, Job, Phase};

/// The result of [`sort`]; both arrays hold `u32`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Sorted {
    /// The keys, ascending.
    pub keys: Buffer,
    /// Where each key was in the input. Ascending among equal keys.
    pub order: Buffer,
}

/// Sorts `u32` keys, keeping equal ones in their order. Fails unless the array is a whole number
/// of keys, fewer than 2³⁰.
pub fn sort(job: &mut Job, keys: &Buffer) -> Result<Sorted> {
    let count = item_count(keys, 4)?;
    if let Some(mut gpu) = job.gpu() {
        let keys = gpu.input("keys", keys)?;
        let (keys, order) = cuda::sort(&mut gpu, keys, count)?;
        return Ok(Sorted { keys: Buffer::from_device(keys), order: Buffer::from_device(order) });
    }
    let keys = job.host("keys", keys)?;
    job.time(Phase::Kernel, "sort", || {
        let pairs = cpu::sort(keys.len(), |index| keys[index]);
        let column = |i: usize| pairs.par_iter().map(|pair| pair[i]).collect::<Vec<u32>>().into();
        Sorted { keys: column(0), order: column(1) }
    })
}

/// Where each run of equal `u32` keys starts, followed by the number of keys.
pub(crate) fn run_offsets(job: &mut Job, keys: &Buffer) -> Result<Buffer> {
    let count = item_count(keys, 4)?;
    if let Some(mut gpu) = job.gpu() {
        return super::select::run_offsets(&mut gpu, keys, count);
    }
    let keys: &[u32] = job.host("keys", keys)?;
    job.time(Phase::Kernel, "run_offsets", || {
        let starts_run = |&i: &usize| i == 0 || i == count || keys[i] != keys[i - 1];
        let starts = (0..count + 1).into_par_iter().filter(starts_run);
        starts.map(|i| i as u32).collect::<Vec<_>>().into()
    })
}
