//! The viewport without a window: the same renderer, colour bar and axes, drawn into an image.

use std::path::Path;

use eframe::egui_wgpu::{self, ScreenDescriptor};
use egui::{Pos2, Rect, Theme, vec2};

use super::{legend, overlay};
use crate::app::{AttributeStyle, theme};
use crate::render::{Appearance, Backdrop, Camera, Graphics, Renderer, Scene, View, read_texture};
use crate::{Error, Result, io};

/// Pictures with a shorter side beyond this many pixels get larger lines and text.
const POINTS_ACROSS: f32 = 800.0;

/// How to draw it.
pub struct Picture {
    pub size: [u32; 2],
    pub camera: Camera,
    pub appearance: Appearance,
    /// These two are of the attribute that is shown.
    pub style: AttributeStyle,
    pub is_stale: bool,
    pub is_light: bool,
    pub is_transparent: bool,
}

impl Picture {
    pub fn check_destination(path: &Path) -> Result<()> {
        if io::extension(path) != "png" {
            return Err(Error::Usage(format!("{}: the extension must be .png", path.display())));
        }
        io::require_writable(path)
    }

    /// Writes a PNG file. Gives the adapter's time for the frame, if it can tell.
    pub fn save(&self, graphics: &Graphics, scene: &Scene, path: &Path) -> Result<Option<f64>> {
        Self::check_destination(path)?;
        let Self { size, camera, appearance, is_transparent, .. } = *self;
        let theme = Theme::from_dark_mode(!self.is_light);
        let pixels_per_point = (size[0].min(size[1]) as f32 / POINTS_ACROSS).max(1.0);
        let backdrop = Backdrop { is_transparent, ..theme::backdrop(theme) };
        let coloring = scene.shown.as_ref().map(|shown| self.style.coloring(shown));
        let view = View { camera, size, pixels_per_point, appearance, backdrop, coloring };
        let mut renderer = Renderer::new(graphics)?;
        let target = renderer.draw(scene, &view)?;
        graphics.guarded(|| annotate(graphics, &target, scene, &view, theme, self.is_stale))?;
        let mut image = read_texture(graphics, &target)?;
        // PNG's colours are not multiplied by their alpha.
        for image::Rgba(pixel) in image.pixels_mut().filter(|pixel| pixel[3] < 255) {
            let [red, green, blue, alpha] = *pixel;
            *pixel = egui::Color32::from_rgba_premultiplied(red, green, blue, alpha)
                .to_srgba_unmultiplied();
        }
        io::replace_file(path, |out| {
            image.write_to(out, image::ImageFormat::Png).map_err(std::io::Error::other)
        })?;
        Ok(renderer.frame_milliseconds())
    }
}

fn annotate(
    graphics: &Graphics,
    target: &wgpu::TextureView,
    scene: &Scene,
    view: &View,
    theme: Theme,
    is_stale: bool,
) {
    let View { size, pixels_per_point, .. } = *view;
    let context = egui::Context::default();
    theme::install(&context);
    context.set_theme(theme);
    let area =
        Rect::from_min_size(Pos2::ZERO, vec2(size[0] as f32, size[1] as f32) / pixels_per_point);
    let mut input = egui::RawInput { screen_rect: Some(area), ..Default::default() };
    input.viewports.entry(input.viewport_id).or_default().native_pixels_per_point =
        Some(pixels_per_point);
    let mut output = context.run_ui(input, |ui| {
        let painter = ui.painter_at(area);
        overlay::axes(&painter, &view.camera, ui.visuals());
        overlay::rings(&painter, &view.camera, scene);
        if let Some((shown, coloring)) = scene.shown.as_ref().zip(view.coloring) {
            legend::paint(&painter, ui.visuals(), shown, coloring, is_stale);
        }
    });

    let Graphics { device, queue, .. } = graphics;
    let mut painter =
        egui_wgpu::Renderer::new(device, target.texture().format(), Default::default());
    for (id, changes) in output.textures_delta.set.drain() {
        for change in &changes {
            painter.update_texture(device, queue, id, change);
        }
    }
    let triangles = context.tessellate(output.shapes, pixels_per_point);
    let screen = ScreenDescriptor { size_in_pixels: size, pixels_per_point };
    let mut encoder = device.create_command_encoder(&Default::default());
    painter.update_buffers(device, queue, &mut encoder, &triangles, &screen);
    let ops = wgpu::Operations { load: wgpu::LoadOp::Load, store: wgpu::StoreOp::Store };
    let attachment = wgpu::RenderPassColorAttachment {
        view: target,
        depth_slice: None,
        resolve_target: None,
        ops,
    };
    let pass =
        wgpu::RenderPassDescriptor { color_attachments: &[Some(attachment)], ..Default::default() };
    painter.render(&mut encoder.begin_render_pass(&pass).forget_lifetime(), &triangles, &screen);
    queue.submit([encoder.finish()]);
}
