//! The time that the adapter takes over a frame, from its own timestamps.

use super::Graphics;
use super::readback::Readback;

/// Where a slice stands in its frame.
#[derive(Clone, Copy)]
pub(super) struct Place {
    pub is_first: bool,
    pub is_last: bool,
}

pub(super) struct FrameTimer {
    graphics: Graphics,
    queries: wgpu::QuerySet,
    resolved: wgpu::Buffer,
    /// Slices in flight, oldest first.
    pending: std::collections::VecDeque<(Readback, Place)>,
    /// Of the frame's slices so far.
    sum: Option<f64>,
    latest: Option<f64>,
}

impl FrameTimer {
    /// `None` if the adapter has no timestamps.
    pub fn new(graphics: &Graphics) -> Option<Self> {
        graphics.device.features().contains(wgpu::Features::TIMESTAMP_QUERY).then(|| {
            let descriptor =
                wgpu::QuerySetDescriptor { label: None, ty: wgpu::QueryType::Timestamp, count: 2 };
            Self {
                graphics: graphics.clone(),
                queries: graphics.device.create_query_set(&descriptor),
                resolved: graphics
                    .buffer(16, wgpu::BufferUsages::QUERY_RESOLVE | wgpu::BufferUsages::COPY_SRC),
                pending: Default::default(),
                sum: None,
                latest: None,
            }
        })
    }

    /// The last slice ends with its shading, and any other with this pass.
    pub fn start(&self, place: Place) -> wgpu::RenderPassTimestampWrites<'_> {
        wgpu::RenderPassTimestampWrites {
            query_set: &self.queries,
            beginning_of_pass_write_index: Some(0),
            end_of_pass_write_index: (!place.is_last).then_some(1),
        }
    }

    /// In place of [`Self::start`], for a whole frame that begins with culling.
    pub fn start_of_culling(&self) -> wgpu::ComputePassTimestampWrites<'_> {
        wgpu::ComputePassTimestampWrites {
            query_set: &self.queries,
            beginning_of_pass_write_index: Some(0),
            end_of_pass_write_index: None,
        }
    }

    pub fn end(&self) -> wgpu::ComputePassTimestampWrites<'_> {
        wgpu::ComputePassTimestampWrites {
            query_set: &self.queries,
            beginning_of_pass_write_index: None,
            end_of_pass_write_index: Some(1),
        }
    }

    /// Call after the passes.
    pub fn resolve(&mut self, encoder: &mut wgpu::CommandEncoder, place: Place) {
        encoder.resolve_query_set(&self.queries, 0..2, &self.resolved, 0);
        self.pending
            .push_back((Readback::of_buffer(&self.graphics, encoder, &self.resolved), place));
    }

    pub fn is_waiting(&self) -> bool {
        !self.pending.is_empty()
    }

    /// Of the latest frame that has finished.
    pub fn milliseconds(&mut self) -> Option<f64> {
        while let Some(&(ref readback, place)) = self.pending.front()
            && let Some(bytes) = readback.try_take()
        {
            self.pending.pop_front();
            let ticks = bytes.ok().map(|bytes| bytemuck::pod_read_unaligned::<[u64; 2]>(&bytes));
            let period = f64::from(self.graphics.queue.get_timestamp_period());
            let before = if place.is_first { Some(0.0) } else { self.sum };
            self.sum = ticks.and_then(|[start, end]| {
                Some(before? + end.checked_sub(start)? as f64 * period / 1e6)
            });
            if place.is_last {
                self.latest = self.sum;
            }
        }
        self.latest
    }
}
