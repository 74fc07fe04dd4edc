//! The time that the adapter takes over a frame, from its own timestamps.

use super::Graphics;
use super::readback::Readback;

pub(super) struct FrameTimer {
    graphics: Graphics,
    queries: wgpu::QuerySet,
    resolved: wgpu::Buffer,
    /// Frames in flight, oldest first.
    pending: std::collections::VecDeque<Readback>,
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
                latest: None,
            }
        })
    }

    pub fn start(&self) -> wgpu::RenderPassTimestampWrites<'_> {
        wgpu::RenderPassTimestampWrites {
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

    /// Call after both passes.
    pub fn resolve(&mut self, encoder: &mut wgpu::CommandEncoder) {
        encoder.resolve_query_set(&self.queries, 0..2, &self.resolved, 0);
        self.pending.push_back(Readback::of_buffer(&self.graphics, encoder, &self.resolved));
    }

    pub fn is_waiting(&self) -> bool {
        !self.pending.is_empty()
    }

    /// Of the latest frame that has finished.
    pub fn milliseconds(&mut self) -> Option<f64> {
        while let Some(bytes) = self.pending.front().and_then(Readback::try_take) {
            self.pending.pop_front();
            let ticks = bytes.ok().map(|bytes| bytemuck::pod_read_unaligned::<[u64; 2]>(&bytes));
            let period = f64::from(self.graphics.queue.get_timestamp_period());
            self.latest =
                ticks.and_then(|[start, end]| Some(end.checked_sub(start)? as f64 * period / 1e6));
        }
        self.latest
    }
}
