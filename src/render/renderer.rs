//! Draws scenes into a texture of its own, and only when something has changed.

use wgpu::{BindingResource, BufferUsages, TextureUsages};

use super::pick::{PendingPick, Picker};
use super::shading::Shading;
use super::timer::FrameTimer;
use super::uniforms::Uniforms;
use super::visibility::{Samples, Visibility};
use super::{Graphics, Scene, View};
use crate::{Error, Result};

pub struct Renderer {
    graphics: Graphics,
    uniforms: wgpu::Buffer,
    visibility: Visibility,
    shading: Shading,
    picker: Picker,
    timer: Option<FrameTimer>,
    drawn: Option<Drawn>,
}

/// The textures, and what they show.
struct Drawn {
    samples: Samples,
    picture: wgpu::TextureView,
    scene: u64,
    view: View,
}

impl Renderer {
    pub fn new(graphics: &Graphics) -> Result<Self> {
        Self::with_binding_limit(graphics, graphics.device.limits().max_storage_buffer_binding_size)
    }

    /// Binds at most `bytes` of an array at once, as a smaller adapter would.
    pub fn with_binding_limit(graphics: &Graphics, bytes: u64) -> Result<Self> {
        graphics.guarded(|| {
            let usage = BufferUsages::UNIFORM | BufferUsages::COPY_DST;
            let uniforms = graphics.buffer(size_of::<Uniforms>() as u64, usage);
            Self {
                graphics: graphics.clone(),
                visibility: Visibility::new(graphics, &uniforms),
                shading: Shading::new(graphics, bytes),
                picker: Picker::new(graphics),
                timer: FrameTimer::new(graphics),
                drawn: None,
                uniforms,
            }
        })
    }

    /// The picture: 8-bit sRGB values in a linear format. It is overwritten by the next call.
    pub fn draw(&mut self, scene: &Scene, view: &View) -> Result<wgpu::TextureView> {
        let graphics = self.graphics.clone();
        let longest = graphics.device.limits().max_texture_dimension_2d;
        if view.size.iter().any(|side| !(1..=longest).contains(side)) {
            let adapter = graphics.name();
            return Err(Error::Graphics(format!(
                "{adapter} draws pictures of 1 to {longest} pixels a side"
            )));
        }
        let drawn = match self.drawn.take().filter(|drawn| drawn.view.size == view.size) {
            Some(drawn) if (drawn.scene, &drawn.view) == (scene.serial, view) => drawn,
            reusable => {
                let (samples, picture) = match reusable {
                    Some(drawn) => (drawn.samples, drawn.picture),
                    None => graphics.guarded(|| targets(&graphics, view.size))?,
                };
                let drawn = Drawn { samples, picture, scene: scene.serial, view: *view };
                graphics.guarded(|| self.submit(scene, &drawn))??;
                drawn
            }
        };
        Ok(self.drawn.insert(drawn).picture.clone())
    }

    fn submit(
        &mut self,
        scene: &Scene,
        Drawn { samples, picture, view, .. }: &Drawn,
    ) -> Result<()> {
        let Graphics { device, queue, .. } = &self.graphics;
        queue.write_buffer(&self.uniforms, 0, bytemuck::bytes_of(&Uniforms::new(scene, view)));
        let mut encoder = device.create_command_encoder(&Default::default());
        let timer = self.timer.as_ref();
        self.visibility.encode(
            &mut encoder,
            scene,
            &view.appearance,
            samples,
            timer.map(FrameTimer::start),
        );
        let [ids, picture] = [&samples.ids, picture].map(BindingResource::TextureView);
        let fixed = [self.uniforms.as_entire_binding(), ids, picture];
        self.shading.encode(&mut encoder, scene, fixed, view.size, timer.map(FrameTimer::end))?;
        if let Some(timer) = &mut self.timer {
            timer.resolve(&mut encoder);
        }
        let submission = queue.submit([encoder.finish()]);
        let points = scene.points.iter().flatten().map(|array| &**array);
        scene
            .arrays()
            .into_iter()
            .flatten()
            .chain(points)
            .for_each(|array| array.mark_read(&submission));
        Ok(())
    }

    /// What the latest finished frame took by the adapter's timestamps, if it has them.
    pub fn frame_milliseconds(&mut self) -> Option<f64> {
        self.timer.as_mut()?.milliseconds()
    }

    /// Whether [`Self::frame_milliseconds`] has a newer time to come.
    pub fn is_timing(&self) -> bool {
        self.timer.as_ref().is_some_and(FrameTimer::is_waiting)
    }

    /// Starts finding what the last picture shows at a position in its pixels.
    pub fn pick(&self, pixel: glam::DVec2) -> Result<Option<PendingPick>> {
        let start = |drawn: &Drawn| self.picker.start(&drawn.samples.ids, &drawn.view, pixel);
        self.graphics.guarded(|| self.drawn.as_ref().map(start))
    }
}

fn targets(graphics: &Graphics, size: [u32; 2]) -> (Samples, wgpu::TextureView) {
    let usage = TextureUsages::STORAGE_BINDING
        | TextureUsages::TEXTURE_BINDING
        | TextureUsages::RENDER_ATTACHMENT
        | TextureUsages::COPY_SRC;
    (
        Samples::new(graphics, size),
        graphics.texture(size, wgpu::TextureFormat::Rgba8Unorm, 1, usage),
    )
}
