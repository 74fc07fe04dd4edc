//! The first pass: which face, or which vertex without faces, each sample sees.

use std::ops::Range;

use wgpu::{TextureFormat, TextureUsages};

use super::culling::Kept;
use super::preview::{Numbered, Preview};
use super::{Graphics, Scene, View};
use crate::mesh::Domain;

const SAMPLES: u32 = 4;
const ID_FORMAT: TextureFormat = TextureFormat::Rgba8Uint;
const DEPTH_FORMAT: TextureFormat = TextureFormat::Depth32Float;

/// What the pass draws into.
pub(super) struct Samples {
    pub ids: wgpu::TextureView,
    pub depth: wgpu::TextureView,
}

impl Samples {
    pub fn new(graphics: &Graphics, size: [u32; 2]) -> Self {
        let usage = TextureUsages::RENDER_ATTACHMENT | TextureUsages::TEXTURE_BINDING;
        Self {
            ids: graphics.texture(size, ID_FORMAT, SAMPLES, usage),
            depth: graphics.texture(size, DEPTH_FORMAT, SAMPLES, usage),
        }
    }
}

/// What one pass draws.
#[derive(Clone)]
pub(super) enum Portion {
    /// Of [`Scene::primitives`]. Any but the first adds to what the samples hold.
    Slice(Range<u32>),
    Preview,
}

impl Portion {
    /// Whether it has every face of the scene.
    pub fn is_whole(&self, scene: &Scene) -> bool {
        match self {
            Self::Slice(range) => *range == (0..scene.primitives()),
            Self::Preview => scene.preview.is_none(),
        }
    }

    pub fn start(&self) -> u32 {
        match self {
            Self::Slice(range) => range.start,
            Self::Preview => 0,
        }
    }
}

type Pipeline = (wgpu::RenderPipeline, wgpu::BindGroup);

#[derive(Clone)]
pub(super) struct Visibility {
    graphics: Graphics,
    uniforms: wgpu::Buffer,
    faces: Pipeline,
    kept: wgpu::RenderPipeline,
    clipped: Pipeline,
    previewed: Pipeline,
    points: Pipeline,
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
            // Points and previews have a number beside each position.
            let buffers = [layout(12, &attributes[..1]), layout(4, &number[..])];
            let buffer_count = if matches!(kind, "point" | "preview") { 2 } else { 1 };
            let vertex = if kind == "kept" { "face" } else { kind };
            graphics.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
                label: Some(kind),
                layout: None,
                vertex: wgpu::VertexState {
                    module: &module,
                    entry_point: Some(&format!("{vertex}_vertex")),
                    compilation_options: Default::default(),
                    buffers: &buffers[..buffer_count],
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
            })
        };
        let bound = |pipeline: wgpu::RenderPipeline| {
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
        Self {
            graphics: graphics.clone(),
            uniforms: uniforms.clone(),
            faces: bound(triangles("face")),
            kept: triangles("kept"),
            clipped: bound(triangles("clipped")),
            previewed: bound(triangles("preview")),
            points: bound(points),
        }
    }

    /// The faces that are `kept` stand for all.
    pub fn encode(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        scene: &Scene,
        view: &View,
        samples: &Samples,
        (portion, kept): (Portion, Option<&Kept>),
        timestamp_writes: Option<wgpu::RenderPassTimestampWrites>,
    ) {
        let is_first = portion.start() == 0;
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view: &samples.ids,
                depth_slice: None,
                resolve_target: None,
                ops: operations(is_first),
            })],
            depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
                view: &samples.depth,
                depth_ops: Some(operations(is_first)),
                stencil_ops: None,
            }),
            timestamp_writes,
            ..Default::default()
        });
        match (portion, &scene.preview) {
            (Portion::Slice(range), _) => self.draw(&mut pass, scene, view, range, kept),
            (Portion::Preview, None) => {
                self.draw(&mut pass, scene, view, 0..scene.primitives(), kept)
            }
            (Portion::Preview, Some(Preview { triangles, points })) => {
                bind_numbered(&mut pass, &self.previewed, triangles);
                pass.draw(0..triangles.count(), 0..1);
                if draws_points(scene, view) {
                    bind_numbered(&mut pass, &self.points, points);
                    pass.draw(0..4, 0..points.count());
                }
            }
        }
    }

    /// Some of [`Scene::primitives`].
    fn draw(
        &self,
        pass: &mut wgpu::RenderPass,
        scene: &Scene,
        view: &View,
        range: Range<u32>,
        kept: Option<&Kept>,
    ) {
        let Range { start, end } = range;
        let faces = scene.mesh.count(Domain::Face) as u32;
        if start < faces {
            bind(pass, if view.appearance.clip.is_some() { &self.clipped } else { &self.faces });
            pass.set_vertex_buffer(0, scene.positions.buffer.slice(..));
            pass.set_index_buffer(scene.corners.buffer.slice(..), wgpu::IndexFormat::Uint32);
            match kept {
                Some(kept) => self.draw_kept(pass, kept),
                None => pass.draw_indexed(3 * start..3 * end.min(faces), 0, 0..1),
            }
        }
        if let Some(points) = &scene.points
            && end > faces
            && draws_points(scene, view)
        {
            bind_numbered(pass, &self.points, points);
            pass.draw(0..4, start.saturating_sub(faces)..end - faces);
        }
    }

    /// Call with all faces bound. Only the adapter knows which of the two draws is empty.
    fn draw_kept(&self, pass: &mut wgpu::RenderPass, kept: &Kept) {
        pass.draw_indexed_indirect(&kept.draws, Kept::DRAW_BYTES);
        let resources = [&self.uniforms, &kept.faces].map(wgpu::Buffer::as_entire_binding);
        pass.set_pipeline(&self.kept);
        pass.set_bind_group(
            0,
            &self.graphics.bind(&self.kept.get_bind_group_layout(0), resources),
            &[],
        );
        pass.set_index_buffer(kept.corners.slice(..), wgpu::IndexFormat::Uint32);
        pass.draw_indexed_indirect(&kept.draws, 0);
    }
}

fn draws_points(scene: &Scene, view: &View) -> bool {
    view.appearance.draws_points || scene.mesh.count(Domain::Face) == 0
}

/// Zero stands for nothing seen, and for the farthest depth.
fn operations<T: Default>(clears: bool) -> wgpu::Operations<T> {
    let load = if clears { wgpu::LoadOp::Clear(T::default()) } else { wgpu::LoadOp::Load };
    wgpu::Operations { load, store: wgpu::StoreOp::Store }
}

fn bind(pass: &mut wgpu::RenderPass, (pipeline, group): &Pipeline) {
    pass.set_pipeline(pipeline);
    pass.set_bind_group(0, group, &[]);
}

fn bind_numbered(pass: &mut wgpu::RenderPass, pipeline: &Pipeline, items: &Numbered) {
    bind(pass, pipeline);
    pass.set_vertex_buffer(0, items.positions.buffer.slice(..));
    pass.set_vertex_buffer(1, items.numbers.buffer.slice(..));
}
