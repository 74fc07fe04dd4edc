//! The first pass: which face, or which vertex without faces, each sample sees.

use wgpu::{TextureFormat, TextureUsages};

use super::{Appearance, Graphics, Scene};
use crate::mesh::Domain;

const SAMPLES: u32 = 4;
const ID_FORMAT: TextureFormat = TextureFormat::Rgba8Uint;
const DEPTH_FORMAT: TextureFormat = TextureFormat::Depth32Float;

/// What the pass draws into.
pub(super) struct Samples {
    pub ids: wgpu::TextureView,
    depth: wgpu::TextureView,
}

impl Samples {
    pub fn new(graphics: &Graphics, size: [u32; 2]) -> Self {
        let usage = TextureUsages::RENDER_ATTACHMENT;
        Self {
            ids: graphics.texture(size, ID_FORMAT, SAMPLES, usage | TextureUsages::TEXTURE_BINDING),
            depth: graphics.texture(size, DEPTH_FORMAT, SAMPLES, usage),
        }
    }
}

pub(super) struct Visibility {
    faces: (wgpu::RenderPipeline, wgpu::BindGroup),
    clipped: (wgpu::RenderPipeline, wgpu::BindGroup),
    points: (wgpu::RenderPipeline, wgpu::BindGroup),
}

impl Visibility {
    pub fn new(graphics: &Graphics, uniforms: &wgpu::Buffer) -> Self {
        let module = graphics.shader(&[
            "enable primitive_index;\n",
            include_str!("../../shaders/frame.wgsl"),
            include_str!("../../shaders/visibility.wgsl"),
        ]);
        let pipeline = |kind: &str, topology, step_mode| {
            let attributes = wgpu::vertex_attr_array![0 => Float32x3, 1 => Uint32];
            let number = [wgpu::VertexAttribute { offset: 0, ..attributes[1] }];
            let layout = |array_stride, attributes| {
                Some(wgpu::VertexBufferLayout { array_stride, step_mode, attributes })
            };
            // A point has its vertex's number beside its position.
            let buffers = [layout(12, &attributes[..1]), layout(4, &number[..])];
            let pipeline =
                graphics.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
                    label: Some(kind),
                    layout: None,
                    vertex: wgpu::VertexState {
                        module: &module,
                        entry_point: Some(&format!("{kind}_vertex")),
                        compilation_options: Default::default(),
                        buffers: &buffers[..if kind == "point" { 2 } else { 1 }],
                    },
                    primitive: wgpu::PrimitiveState { topology, ..Default::default() },
                    depth_stencil: Some(wgpu::DepthStencilState {
                        format: DEPTH_FORMAT,
                        depth_write_enabled: Some(true),
                        depth_compare: Some(wgpu::CompareFunction::Greater),
                        stencil: Default::default(),
                        bias: Default::default(),
                    }),
                    multisample: wgpu::MultisampleState { count: SAMPLES, ..Default::default() },
                    fragment: Some(wgpu::FragmentState {
                        module: &module,
                        entry_point: Some(&format!("{kind}_fragment")),
                        compilation_options: Default::default(),
                        targets: &[Some(ID_FORMAT.into())],
                    }),
                    multiview_mask: None,
                    cache: None,
                });
            let group =
                graphics.bind(&pipeline.get_bind_group_layout(0), [uniforms.as_entire_binding()]);
            (pipeline, group)
        };
        let triangles = |kind| {
            pipeline(kind, wgpu::PrimitiveTopology::TriangleList, wgpu::VertexStepMode::Vertex)
        };
        let points = pipeline(
            "point",
            wgpu::PrimitiveTopology::TriangleStrip,
            wgpu::VertexStepMode::Instance,
        );
        Self { faces: triangles("face"), clipped: triangles("clipped"), points }
    }

    pub fn encode(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        scene: &Scene,
        appearance: &Appearance,
        samples: &Samples,
        timestamp_writes: Option<wgpu::RenderPassTimestampWrites>,
    ) {
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view: &samples.ids,
                depth_slice: None,
                resolve_target: None,
                ops: wgpu::Operations {
                    load: wgpu::LoadOp::Clear(wgpu::Color::TRANSPARENT),
                    store: wgpu::StoreOp::Store,
                },
            })],
            depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
                view: &samples.depth,
                depth_ops: Some(wgpu::Operations {
                    load: wgpu::LoadOp::Clear(0.0),
                    store: wgpu::StoreOp::Store,
                }),
                stencil_ops: None,
            }),
            timestamp_writes,
            ..Default::default()
        });
        let corners = scene.mesh.count(Domain::Corner) as u32;
        if corners > 0 {
            let (pipeline, group) =
                if appearance.clip.is_some() { &self.clipped } else { &self.faces };
            pass.set_pipeline(pipeline);
            pass.set_bind_group(0, group, &[]);
            pass.set_vertex_buffer(0, scene.positions.buffer.slice(..));
            pass.set_index_buffer(scene.corners.buffer.slice(..), wgpu::IndexFormat::Uint32);
            pass.draw_indexed(0..corners, 0, 0..1);
        }
        if let Some([positions, numbers]) =
            scene.points.as_ref().filter(|_| appearance.draws_points || corners == 0)
        {
            pass.set_pipeline(&self.points.0);
            pass.set_bind_group(0, &self.points.1, &[]);
            pass.set_vertex_buffer(0, positions.buffer.slice(..));
            pass.set_vertex_buffer(1, numbers.buffer.slice(..));
            pass.draw(0..4, 0..(numbers.byte_len / 4) as u32);
        }
    }
}
