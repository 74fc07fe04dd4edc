//! The viewport without a window: the same renderer, colour bar and axes, drawn into an image.

use std::io::Cursor;
use std::path::Path;

use eframe::egui_wgpu::{self, ScreenDescriptor};
use egui::{Pos2, Rect, Theme, vec2};
use image::RgbaImage;

use crate::app::{Arrangement, theme};
use crate::render::{
    Appearance, Backdrop, Camera, Compositor, Frame, Graphics, View, read_texture,
};
use crate::{Error, Result, io};

/// Pictures with a shorter side beyond this many pixels get larger lines and text.
const POINTS_ACROSS: f32 = 800.0;

/// How to draw it.
pub struct Picture {
    pub size: [u32; 2],
    pub camera: Camera,
    pub appearance: Appearance,
    /// What the camera is placed about.
    pub origin: glam::DVec3,
    pub is_light: bool,
    pub is_transparent: bool,
}

pub struct Canvas {
    graphics: Graphics,
    pub renderer: Compositor,
    context: egui::Context,
    painter: Option<egui_wgpu::Renderer>,
}

pub fn png_bytes(image: &RgbaImage) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    image.write_to(&mut bytes, image::ImageFormat::Png).expect("PNG takes any RGBA picture");
    bytes.into_inner()
}

pub fn write_png(path: &Path, image: &RgbaImage) -> Result<()> {
    if io::extension(path) != "png" {
        return Err(Error::Usage(format!("{}: the extension must be .png", path.display())));
    }
    io::replace_file(path, |out| std::io::Write::write_all(out, &png_bytes(image)))
}

impl Canvas {
    pub fn new(graphics: &Graphics) -> Result<Self> {
        let context = egui::Context::default();
        theme::install(&context);
        Ok(Self {
            graphics: graphics.clone(),
            renderer: Compositor::new(graphics)?,
            context,
            painter: None,
        })
    }

    /// The scenes must not be those of the last call, or the text is painted on that picture again.
    pub fn draw(&mut self, picture: &Picture, meshes: &Arrangement) -> Result<RgbaImage> {
        let Picture { size, camera, appearance, origin, is_light, is_transparent } = *picture;
        let theme = Theme::from_dark_mode(!is_light);
        let pixels_per_point = (size[0].min(size[1]) as f32 / POINTS_ACROSS).max(1.0);
        let backdrop = Backdrop { is_transparent, ..theme::backdrop(theme) };
        let view = View {
            camera,
            size,
            pixels_per_point,
            appearance,
            backdrop,
            coloring: None,
            clearance: 0.0,
        };
        let stack = meshes.stack(&view, origin);
        let Frame::Whole(target) = self.renderer.draw_slice(&stack, u32::MAX)? else {
            unreachable!("no scene has more primitives")
        };
        let paint =
            |painter: &_, visuals: &_| meshes.annotate(painter, visuals, &stack, &camera, false);
        self.context.set_theme(theme);
        self.graphics.clone().guarded(|| self.annotate(&target, &view, paint))?;
        let mut image = read_texture(&self.graphics, &target)?;
        if !is_transparent {
            return Ok(image);
        }
        // PNG's colours are not multiplied by their alpha.
        for image::Rgba(pixel) in image.pixels_mut().filter(|pixel| pixel[3] < 255) {
            let [red, green, blue, alpha] = *pixel;
            *pixel = egui::Color32::from_rgba_premultiplied(red, green, blue, alpha)
                .to_srgba_unmultiplied();
        }
        Ok(image)
    }

    fn annotate(
        &mut self,
        target: &wgpu::TextureView,
        view: &View,
        paint: impl Fn(&egui::Painter, &egui::Visuals),
    ) {
        let (View { size, pixels_per_point, .. }, context) = (*view, &self.context);
        let area = Rect::from_min_size(
            Pos2::ZERO,
            vec2(size[0] as f32, size[1] as f32) / pixels_per_point,
        );
        let mut input = egui::RawInput { screen_rect: Some(area), ..Default::default() };
        input.viewports.entry(input.viewport_id).or_default().native_pixels_per_point =
            Some(pixels_per_point);
        let output = context.run_ui(input, |ui| paint(&ui.painter_at(area), ui.visuals()));

        let (device, format) = (&self.graphics.device, target.texture().format());
        let new = || egui_wgpu::Renderer::new(device, format, Default::default());
        paint_over(&self.graphics, self.painter.get_or_insert_with(new), context, output, target);
    }
}

/// Submits the shapes of one of egui's passes.
pub fn paint_over(
    Graphics { device, queue, .. }: &Graphics,
    painter: &mut egui_wgpu::Renderer,
    context: &egui::Context,
    mut output: egui::FullOutput,
    target: &wgpu::TextureView,
) {
    let (size, pixels_per_point) = (target.texture().size(), output.pixels_per_point);
    for (id, changes) in output.textures_delta.set.drain() {
        for change in &changes {
            painter.update_texture(device, queue, id, change);
        }
    }
    let triangles = context.tessellate(output.shapes, pixels_per_point);
    let screen = ScreenDescriptor { size_in_pixels: [size.width, size.height], pixels_per_point };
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
