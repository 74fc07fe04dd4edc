//! Ambient occlusion, from the depths of a picture.

use wgpu::{BindingResource, TextureFormat, TextureUsages};

use super::Graphics;
use super::shading::frame_binding;

pub(super) struct Occlusion(wgpu::ComputePipeline);

impl Occlusion {
    pub fn new(graphics: &Graphics) -> Self {
        Self(graphics.compute_pipeline(&[
            &frame_binding(graphics),
            include_str!("../../shaders/frame.wgsl"),
            include_str!("../../shaders/occlusion.wgsl"),
        ]))
    }

    /// For [`Self::encode`] to fill.
    pub fn texture(graphics: &Graphics, size: [u32; 2]) -> wgpu::TextureView {
        let usage = TextureUsages::STORAGE_BINDING | TextureUsages::TEXTURE_BINDING;
        graphics.texture(size, TextureFormat::Rg32Float, 1, usage)
    }

    pub fn encode(
        &self,
        graphics: &Graphics,
        encoder: &mut wgpu::CommandEncoder,
        uniforms: &wgpu::Buffer,
        [depths, target]: [&wgpu::TextureView; 2],
    ) {
        let size = [target.texture().width(), target.texture().height()];
        let [depths, target] = [depths, target].map(BindingResource::TextureView);
        let resources = [uniforms.as_entire_binding(), depths, target];
        graphics.dispatch(
            &mut encoder.begin_compute_pass(&Default::default()),
            &self.0,
            resources,
            size,
        );
    }
}
