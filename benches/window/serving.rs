//! The window as the child of `benches/updates.py`, on a machine without a display.
//!
//! It draws a frame whenever one is asked for, as eframe does on a screen that is always ready. For a
//! frame in which the mesh has other bounds, it sends two bytes to the pipe in `MESHLENS_FRAMES`: one when
//! the adapter has been given all of it, and one when that has finished.

use std::io::Write;
use std::path::Path;
use std::sync::mpsc;

use eframe::App as _;
use eframe::egui_wgpu::RenderState;
use meshlens::app::{self, App, Startup};
use meshlens::render::{Graphics, Presenter};

use crate::{Outcome, headless};

pub fn serve(memory: &Path) -> Outcome {
    let folder = tempfile::tempdir()?;
    let frames = std::fs::File::create(std::env::var("MESHLENS_FRAMES")?)?;
    let window = |startup| run(startup, frames);
    Ok(meshlens::script::serve(memory, Some(window), headless::startup(folder.path()))?)
}

fn run(startup: Startup, mut frames: impl Write) -> meshlens::Result<()> {
    let (graphics, context) = (Graphics::open()?, egui::Context::default());
    let (sender, requests) = mpsc::channel();
    context.set_request_repaint_callback(move |request| _ = sender.send(request.delay));
    let state = egui_kittest::wgpu::create_render_state(app::wgpu_setup(&graphics), <_>::default());
    let mut creation = eframe::CreationContext::_new_kittest(context.clone());
    creation.wgpu_render_state = Some(state.clone());
    let remote = startup.remote.clone().expect("it serves a program");
    let mut app = App::new(&creation, &graphics, Presenter::new(&graphics), startup)?;
    let (screen, mut frame) = (screen(&state), eframe::Frame::_new_kittest());
    let mut drawn = None;
    while !remote.has_ended() {
        let area = egui::Rect::from_min_size(egui::Pos2::ZERO, headless::SIZE);
        let input = egui::RawInput { screen_rect: Some(area), ..Default::default() };
        let output = context.run_ui(input, |ui| {
            app.logic(ui, &mut frame);
            app.ui(ui, &mut frame);
        });
        app::paint_over(&graphics, &mut state.renderer.write(), &context, output, &screen);
        let shape = app.workspace().display.scene().map(|scene| scene.bounds);
        let news = if std::mem::replace(&mut drawn, shape) == shape { "" } else { "." };
        _ = frames.write_all(news.as_bytes());
        graphics.device.poll(wgpu::PollType::wait_indefinitely()).expect("the adapter works");
        _ = frames.write_all(news.as_bytes());
        // Later frames only update the status line.
        requests.iter().find(|delay| delay.is_zero());
        requests.try_iter().for_each(drop);
    }
    Ok(())
}

fn screen(state: &RenderState) -> wgpu::TextureView {
    let [width, height] = [headless::SIZE.x as u32, headless::SIZE.y as u32];
    let descriptor = wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: state.target_format,
        usage: wgpu::TextureUsages::RENDER_ATTACHMENT,
        view_formats: &[],
    };
    state.device.create_texture(&descriptor).create_view(&Default::default())
}
