//! From a click to an element: the adapter tells the face, and the host the nearest part of it.

use glam::{DVec2, UVec2};
use wgpu::BufferUsages as Usage;

use super::graphics::Submission;
use super::readback::Readback;
use super::visibility::Samples;
use super::{Element, Graphics, View};
use crate::Result;
use crate::edit::{ScreenView, squared_distance_to_segment};
use crate::mesh::{Domain, Mesh, Query};

/// How far, in points, a click may miss the mesh.
const REACH: f32 = 5.0;

/// A click that the adapter is still looking up.
pub struct PendingPick {
    readback: Readback,
    submission: Submission,
    aim: Aim,
}

/// Where a click was made.
pub(super) struct Aim {
    pub view: View,
    pub pixel: DVec2,
    /// For a click on a preview, whose faces are not where the mesh's are: the exact view, and the
    /// click's place in it.
    pub behind_preview: Option<(ScreenView, DVec2)>,
}

impl PendingPick {
    /// `pipeline` is that of `pick.wgsl`.
    pub(super) fn start(
        graphics: &Graphics,
        pipeline: &wgpu::ComputePipeline,
        samples: &Samples,
        aim: Aim,
    ) -> Self {
        let Aim { view, pixel, .. } = aim;
        let request =
            [pixel.x as i32, pixel.y as i32, (REACH * view.pixels_per_point) as i32, 0, 0, 0];
        let buffer = graphics.buffer(24, Usage::STORAGE | Usage::COPY_SRC | Usage::COPY_DST);
        graphics.queue.write_buffer(&buffer, 0, bytemuck::bytes_of(&request));
        let [ids, depths] = [&samples.ids, &samples.depth].map(wgpu::BindingResource::TextureView);
        let resources = [ids, depths, buffer.as_entire_binding()];
        let group = graphics.bind(&pipeline.get_bind_group_layout(0), resources);

        let mut encoder = graphics.device.create_command_encoder(&Default::default());
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(pipeline);
        pass.set_bind_group(0, &group, &[]);
        pass.dispatch_workgroups(1, 1, 1);
        drop(pass);
        let readback = Readback::of_buffer(graphics, &mut encoder, &buffer);
        Self { readback, submission: graphics.submit([encoder.finish()]), aim }
    }

    /// `None` for a click on the background.
    pub fn wait(self) -> Result<Option<Click>> {
        let [.., id, depth, miss] =
            self.readback.wait(&self.submission, bytemuck::pod_read_unaligned::<[u32; 6]>)?;
        Ok(id.checked_sub(1).map(|seen| Click {
            seen,
            depth: f32::from_bits(depth),
            miss,
            aim: self.aim,
            drawn: None,
        }))
    }
}

/// A click on a face, or on a vertex that has none.
pub struct Click {
    seen: u32,
    pub(super) depth: f32,
    /// The square of the pixels by which it missed.
    pub(super) miss: u32,
    aim: Aim,
    /// The mesh where it was drawn, if that is not at its own positions.
    pub(super) drawn: Option<Mesh>,
}

impl Click {
    /// The element of `domain` nearest to the click, in the mesh that was drawn.
    pub fn element(&self, mesh: &Mesh, domain: Domain) -> Result<Element> {
        if let Some(vertex) = self.seen.checked_sub(mesh.count(Domain::Face) as u32) {
            return Element::new(mesh, Domain::Vertex, vertex);
        }
        let Aim { view, pixel, behind_preview } = self.aim;
        let drawn = self.drawn.as_ref().unwrap_or(mesh);
        let exact = behind_preview.map(|(view, place)| view.face_at(drawn, place));
        let seen = exact.transpose()?.flatten().unwrap_or(self.seen);
        let face = Element::new(drawn, Domain::Face, seen)?;
        let viewport = UVec2::from(view.size).as_dvec2();
        let distance = |from: usize, to: usize| {
            let [a, b] = [from, to].map(|i| view.camera.project(face.points[i], viewport));
            Some(squared_distance_to_segment(pixel, a?, b?))
        };
        let step = usize::from(domain == Domain::Edge);
        let distances = (0..3).map(|i| (i, distance(i, (i + step) % 3).unwrap_or(f64::INFINITY)));
        let nearest = distances.min_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |found| found.0);
        let index = match domain {
            Domain::Vertex => mesh.topology().corners().item(3 * seen as usize + nearest)?,
            Domain::Edge => {
                let sides = mesh.beside(|job| mesh.topology().items(job, Query::FE))?;
                sides.item::<u32>(3 * seen as usize + nearest)? >> 1
            }
            Domain::Face => seen,
            Domain::Corner => 3 * seen + nearest as u32,
        };
        Element::new(mesh, domain, index)
    }
}
