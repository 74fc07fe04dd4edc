//! The soft shadow that a mesh casts on the ground under a bright sky. It does not depend on the
//! camera, and so is drawn only when the mesh has moved.

use glam::DVec4;
use wgpu::{BindingResource, TextureFormat, TextureUsages};

use super::{Clip, Graphics, Scene, UpAxis, View};
use crate::mesh::Domain;

const HEIGHTS_FORMAT: TextureFormat = TextureFormat::Rgba16Float;
const HEIGHTS_SIDE: u32 = 256;
/// A multiple of the workgroup's side.
const SHADOW_SIDE: u32 = 144;

/// What a shadow depends on: the ids of the arrays, the up axis, the clearance and what is cut away.
pub(super) type Caster = ([u64; 2], UpAxis, f64, Option<Clip>);

/// The functions that give a point's place on the shaded square of the ground, from 0 to 1, and its
/// height in the same unit.
pub(super) fn ground_axes(scene: &Scene, view: &View) -> [DVec4; 3] {
    let (upright, [low, high]) = (view.camera.upright(), scene.bounds);
    let (size, centre) = (upright.transpose() * (high - low), (low + high) / 2.0);
    let size = size.abs();
    let side = (1.3 * size.x.max(size.z) + 1.2 * (size.y + view.clearance)).max(f64::MIN_POSITIVE);
    let along = |axis: glam::DVec3, at_centre: f64| {
        (axis / side).extend(at_centre - axis.dot(centre) / side)
    };
    [
        along(upright.x_axis, 0.5),
        along(upright.z_axis, 0.5),
        along(upright.y_axis, (size.y / 2.0 + view.clearance) / side),
    ]
}

pub(super) struct Shadowing {
    heights: wgpu::RenderPipeline,
    gathering: wgpu::ComputePipeline,
}

impl Shadowing {
    pub fn new(graphics: &Graphics) -> Self {
        let module = graphics.shader(&[
            include_str!("../../shaders/frame.wgsl"),
            include_str!("../../shaders/heights.wgsl"),
        ]);
        let greatest = wgpu::BlendComponent {
            src_factor: wgpu::BlendFactor::One,
            dst_factor: wgpu::BlendFactor::One,
            operation: wgpu::BlendOperation::Max,
        };
        let blend = Some(wgpu::BlendState { color: greatest, alpha: greatest });
        let heights = graphics.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some("heights"),
            layout: None,
            vertex: wgpu::VertexState {
                module: &module,
                entry_point: None,
                compilation_options: Default::default(),
                buffers: &[Some(wgpu::VertexBufferLayout {
                    array_stride: 12,
                    step_mode: wgpu::VertexStepMode::Vertex,
                    attributes: &wgpu::vertex_attr_array![0 => Float32x3],
                })],
            },
            primitive: Default::default(),
            depth_stencil: None,
            multisample: Default::default(),
            fragment: Some(wgpu::FragmentState {
                module: &module,
                entry_point: None,
                compilation_options: Default::default(),
                targets: &[Some(wgpu::ColorTargetState { blend, ..HEIGHTS_FORMAT.into() })],
            }),
            multiview_mask: None,
            cache: None,
        });
        Self {
            heights,
            gathering: graphics.compute_pipeline(&[include_str!("../../shaders/shadow.wgsl")]),
        }
    }

    /// Gives the share of the sky's light that each texel of the ground loses.
    pub fn encode(
        &self,
        graphics: &Graphics,
        encoder: &mut wgpu::CommandEncoder,
        scene: &Scene,
        uniforms: &wgpu::Buffer,
    ) -> wgpu::TextureView {
        let usage = TextureUsages::RENDER_ATTACHMENT | TextureUsages::TEXTURE_BINDING;
        let heights = graphics.texture([HEIGHTS_SIDE; 2], HEIGHTS_FORMAT, 1, usage);
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view: &heights,
                depth_slice: None,
                resolve_target: None,
                ops: Default::default(),
            })],
            ..Default::default()
        });
        if let corners @ 1.. = scene.mesh.count(Domain::Corner) as u32 {
            let group = graphics
                .bind(&self.heights.get_bind_group_layout(0), [uniforms.as_entire_binding()]);
            pass.set_pipeline(&self.heights);
            pass.set_bind_group(0, &group, &[]);
            pass.set_vertex_buffer(0, scene.positions.buffer.slice(..));
            pass.set_index_buffer(scene.corners.buffer.slice(..), wgpu::IndexFormat::Uint32);
            pass.draw_indexed(0..corners, 0, 0..2);
        }
        drop(pass);
        let shadow = graphics.picture([SHADOW_SIDE; 2]);
        let resources = [&heights, &shadow].map(BindingResource::TextureView);
        graphics.dispatch(
            &mut encoder.begin_compute_pass(&Default::default()),
            &self.gathering,
            resources,
            [SHADOW_SIDE; 2],
        );
        shadow
    }
}
