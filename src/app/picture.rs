//! The viewport without a window: the same renderer, colour bar and axes, drawn into an image.

use eframe::egui_wgpu::{self, ScreenDescriptor};
use egui::{Pos2, Rect, Theme, vec2};

use super::{legend, overlay, theme};
use crate::Result;
use crate::render::{Camera, Graphics, Renderer, Scene, Style, UpAxis, View, read_texture};

/// Pictures with a shorter side beyond this many pixels get larger lines and text.
const POINTS_ACROSS: f32 = 800.0;

/// How to draw it.
pub struct Picture {
    pub size: [u32; 2],
    pub style: Style,
    pub draws_edges: bool,
    pub up_axis: UpAxis,
    pub is_light: bool,
}

/// The image, and the adapter's time for the frame if it can tell.
pub fn picture(
    graphics: &Graphics,
    scene: &Scene,
    picture: &Picture,
) -> Result<(image::RgbaImage, Option<f64>)> {
    let Picture { size, style, draws_edges, up_axis, is_light } = *picture;
    let (theme, mut camera) = (Theme::from_dark_mode(!is_light), Camera::new(up_axis));
    camera.frame(scene.sphere.0, scene.sphere.1);
    let pixels_per_point = (size[0].min(size[1]) as f32 / POINTS_ACROSS).max(1.0);
    let backdrop = theme::backdrop(theme);
    let view =
        View { camera, size, pixels_per_point, style, draws_edges, backdrop, coloring: None };
    let mut renderer = Renderer::new(graphics)?;
    let target = renderer.draw(scene, &view)?;
    graphics.guarded(|| annotate(graphics, &target, scene, &view, theme))?;
    Ok((read_texture(graphics, &target)?, renderer.frame_milliseconds()))
}

fn annotate(
    graphics: &Graphics,
    target: &wgpu::TextureView,
    scene: &Scene,
    view: &View,
    theme: Theme,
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
        if let Some(shown) = &scene.shown {
            legend::paint(&painter, ui.visuals(), shown, shown.default_coloring());
        }
    });

    let Graphics { device, queue, .. } = graphics;
    let mut painter =
        egui_wgpu::Renderer::new(device, target.texture().format(), Default::default());
    for (id, changes) in output.textures_delta.set.drain() {
        changes.iter().for_each(|change| painter.update_texture(device, queue, id, change));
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
