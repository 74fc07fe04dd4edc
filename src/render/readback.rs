//! Bringing small results, and whole pictures, back from the adapter.

use std::sync::mpsc;

use super::Graphics;
use super::graphics::Submission;
use crate::{Error, Result};

/// Bytes on their way to the host.
pub(super) struct Readback {
    graphics: Graphics,
    buffer: wgpu::Buffer,
    mapped: mpsc::Receiver<Result<(), wgpu::BufferAsyncError>>,
}

impl Readback {
    /// `fill` encodes a copy into the buffer. The bytes come once `encoder` has been submitted.
    pub fn new(
        graphics: &Graphics,
        encoder: &mut wgpu::CommandEncoder,
        size: u64,
        fill: impl FnOnce(&mut wgpu::CommandEncoder, &wgpu::Buffer),
    ) -> Self {
        let buffer =
            graphics.buffer(size, wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST);
        fill(encoder, &buffer);
        let (sender, mapped) = mpsc::channel();
        encoder.map_buffer_on_submit(&buffer, wgpu::MapMode::Read, .., move |result| {
            _ = sender.send(result)
        });
        Self { graphics: graphics.clone(), buffer, mapped }
    }

    /// All of `source`.
    pub fn of_buffer(
        graphics: &Graphics,
        encoder: &mut wgpu::CommandEncoder,
        source: &wgpu::Buffer,
    ) -> Self {
        Self::new(graphics, encoder, source.size(), |encoder, target| {
            encoder.copy_buffer_to_buffer(source, 0, target, 0, None);
        })
    }

    /// The bytes, if they have come. Never waits.
    pub fn try_take(&self) -> Option<Result<Vec<u8>>> {
        self.graphics.poll();
        match self.mapped.try_recv() {
            Err(mpsc::TryRecvError::Empty) => None,
            outcome => Some(self.read(matches!(outcome, Ok(Ok(()))), <[u8]>::to_vec)),
        }
    }

    /// Gives what `take` makes of the bytes.
    pub fn wait<T>(self, submission: &Submission, take: impl FnOnce(&[u8]) -> T) -> Result<T> {
        self.graphics.wait_for(submission)?;
        self.read(matches!(self.mapped.recv(), Ok(Ok(()))), take)
    }

    fn read<T>(&self, is_mapped: bool, take: impl FnOnce(&[u8]) -> T) -> Result<T> {
        let view = is_mapped.then(|| self.buffer.get_mapped_range(..).ok()).flatten();
        view.map(|view| take(&view)).ok_or(Error::Graphics("the adapter returned no result".into()))
    }
}

/// The pixels of an 8-bit RGBA texture, once all that was submitted has been drawn.
pub fn read_texture(graphics: &Graphics, view: &wgpu::TextureView) -> Result<image::RgbaImage> {
    let texture = view.texture();
    let (width, height) = (texture.width(), texture.height());
    let stride = (4 * width).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
    let (readback, submission) = graphics.guarded(|| {
        let mut encoder = graphics.device.create_command_encoder(&Default::default());
        let size = u64::from(stride) * u64::from(height);
        let readback = Readback::new(graphics, &mut encoder, size, |encoder, buffer| {
            let layout =
                wgpu::TexelCopyBufferLayout { bytes_per_row: Some(stride), ..Default::default() };
            let target = wgpu::TexelCopyBufferInfo { buffer, layout };
            encoder.copy_texture_to_buffer(texture.as_image_copy(), target, texture.size());
        });
        (readback, graphics.submit([encoder.finish()]))
    })?;
    let pixels = readback.wait(&submission, |bytes| {
        Vec::from_iter(bytes.chunks(stride as usize).map(|row| &row[..4 * width as usize])).concat()
    })?;
    Ok(image::RgbaImage::from_raw(width, height, pixels).expect("the rows have this size"))
}
