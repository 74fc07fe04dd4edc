//! Leaving out the faces that cover no sample. A rasteriser takes as long over one of those as over
//! any other small face, and a compute shader finds them many times as fast.

use std::num::NonZero;

use wgpu::{BindingResource, BufferUsages as Usage};

use super::{Graphics, Scene, View};
use crate::mesh::Domain;

/// As in `cull.wgsl`.
const BATCH: u32 = 2048;
/// The list takes 16 bytes a face. If more than this are left, all are drawn.
const MOST_KEPT: u32 = 4 << 20;

pub(super) struct Culling {
    mark: wgpu::ComputePipeline,
    list: wgpu::ComputePipeline,
}

/// The faces that are left.
pub(super) struct Kept {
    /// Of the whole mesh.
    face_count: u32,
    marks: wgpu::Buffer,
    pub corners: wgpu::Buffer,
    pub faces: wgpu::Buffer,
    /// The arguments for drawing these, and after them those for drawing all. One of the two is empty.
    pub draws: wgpu::Buffer,
}

impl Kept {
    pub const DRAW_BYTES: u64 = size_of::<wgpu::util::DrawIndexedIndirectArgs>() as u64;

    fn new(graphics: &Graphics, face_count: u32) -> Self {
        let words =
            |count: u32, usage| graphics.buffer(4 * u64::from(count), Usage::STORAGE | usage);
        // Few would be gained beyond that.
        let room = (face_count - face_count / 8).min(MOST_KEPT);
        Self {
            face_count,
            marks: words(face_count.div_ceil(BATCH) * (BATCH / 32 + 1), Usage::empty()),
            corners: words(3 * room, Usage::INDEX),
            faces: words(room, Usage::empty()),
            draws: graphics.buffer(2 * Self::DRAW_BYTES, Usage::STORAGE | Usage::INDIRECT),
        }
    }
}

impl Culling {
    pub fn new(graphics: &Graphics) -> Self {
        let parts =
            [include_str!("../../shaders/frame.wgsl"), include_str!("../../shaders/cull.wgsl")];
        let [mark, list] =
            ["mark", "list"].map(|entry| graphics.compute_entry(&parts, Some(entry)));
        Self { mark, list }
    }

    /// Whether it gains anything, and the adapter can bind and dispatch so much.
    pub fn suits(graphics: &Graphics, scene: &Scene, view: &View) -> bool {
        let (limits, faces) = (graphics.device.limits(), scene.mesh.count(Domain::Face) as u64);
        let longest = scene.positions.byte_len.max(scene.corners.byte_len);
        faces > u64::from(view.size[0]) * u64::from(view.size[1])
            && view.appearance.clip.is_none()
            && longest <= limits.max_storage_buffer_binding_size
            && faces.div_ceil(BATCH.into()) <= limits.max_compute_workgroups_per_dimension.into()
    }

    /// Uses the memory of `known` again if it can.
    pub fn encode(
        &self,
        graphics: &Graphics,
        mut pass: wgpu::ComputePass,
        (scene, uniforms): (&Scene, &wgpu::Buffer),
        known: Option<Kept>,
    ) -> Kept {
        let count = scene.mesh.count(Domain::Face) as u32;
        let known = known.filter(|known| known.face_count == count);
        let kept = known.unwrap_or_else(|| Kept::new(graphics, count));
        let [corners, positions] = [&scene.corners, &scene.positions].map(|array| {
            let size = NonZero::new(array.byte_len);
            BindingResource::Buffer(wgpu::BufferBinding { buffer: &array.buffer, offset: 0, size })
        });
        let common = [uniforms.as_entire_binding(), corners, kept.marks.as_entire_binding()];
        let lists = [&kept.corners, &kept.faces, &kept.draws].map(wgpu::Buffer::as_entire_binding);
        for (pipeline, own) in [(&self.mark, &[positions][..]), (&self.list, &lists[..])] {
            let resources = common.iter().chain(own).cloned();
            pass.set_pipeline(pipeline);
            pass.set_bind_group(
                0,
                &graphics.bind(&pipeline.get_bind_group_layout(0), resources),
                &[],
            );
            pass.dispatch_workgroups(count.div_ceil(BATCH), 1, 1);
        }
        kept
    }
}
