//! The native window, from opening it to what becomes of it when the graphics device is lost.

pub(super) mod actions;
mod execute;
pub(super) mod icons;
pub(super) mod layout;
pub(super) mod settings;
pub(super) mod theme;
pub(super) mod widgets;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::process::{Command, Stdio};
use std::sync::{Arc, OnceLock};

use eframe::egui_wgpu::{RenderState, WgpuSetup, WgpuSetupCreateNew, WgpuSetupExisting};

use super::{App, Startup};
use crate::render::{Graphics, Presenter, adapter};
use crate::{Error, Result};

/// Opens the window, and returns once it is closed.
pub fn run(launch: Startup) -> Result<()> {
    let icon = eframe::icon_data::from_png_bytes(include_bytes!("../../../packaging/meshlens.png"));
    let viewport = egui::ViewportBuilder::default()
        .with_app_id("meshlens")
        .with_icon(icon.expect("the icon is a PNG file"))
        .with_inner_size([1440.0, 900.0])
        .with_min_inner_size([960.0, 600.0]);
    let mut options = eframe::NativeOptions { viewport, ..Default::default() };
    options.wgpu_options.wgpu_setup = WgpuSetup::CreateNew(WgpuSetupCreateNew {
        instance_descriptor: adapter::instance_descriptor(),
        native_adapter_selector: Some(Arc::new(|adapters, surface| {
            adapter::choose(adapters, surface).map_err(|error| error.to_string())
        })),
        device_descriptor: Arc::new(adapter::device_descriptor),
        ..WgpuSetupCreateNew::without_display_handle()
    });
    // The Quit of winit's own menu takes Cmd+Q, and ends the program without a question.
    #[cfg(target_os = "macos")]
    options.event_loop_builder.replace(Box::new(|builder| {
        winit::platform::macos::EventLoopBuilderExtMacOS::with_default_menu(builder, false);
    }));
    let (rescued, opened) = (Arc::<OnceLock<_>>::default(), OnceLock::new());
    let create = |context: &eframe::CreationContext| {
        let RenderState { instance, adapter, device, queue, .. } =
            context.wgpu_render_state.clone().expect("eframe is built for wgpu alone");
        let graphics = opened.get_or_init(|| Graphics::new(instance, adapter, device, queue));
        let mut app = App::new(context, graphics, Presenter::new(graphics), launch)?;
        app.recovery.rescued = rescued.clone();
        app.files.is_on_desktop = true;
        Ok(Box::new(app) as Box<dyn eframe::App>)
    };
    // egui panics if it finds the device gone in the middle of a frame.
    let ending = catch_unwind(AssertUnwindSafe(|| {
        eframe::run_native("meshlens", options, Box::new(create))
    }));
    match (opened.get().and_then(Graphics::loss), ending) {
        (Some(loss), _) => Err(after_failure(loss, rescued.get())),
        (None, Err(_)) => {
            let failure = Error::Graphics("the window failed, as told above".into());
            Err(after_failure(failure, rescued.get()))
        }
        (None, Ok(_)) if rescued.get().is_some() => {
            let kept = rescued.get().cloned().transpose()?.unwrap_or_default();
            eprintln!(
                "meshlens will offer your unsaved edits at its next start. They are in {}",
                kept.display()
            );
            Ok(())
        }
        (None, Ok(result)) => result.map_err(|cause| {
            let advice =
                "`meshlens doctor` tells what is missing; `meshlens render` needs no window";
            Error::Graphics(format!("no window could be opened ({cause}). {advice}"))
        }),
    }
}

/// Starts another window if there are edits for it to offer. That one has none, so this ends.
fn after_failure(failure: Error, rescued: Option<&Result<std::path::PathBuf>>) -> Error {
    Error::Graphics(match rescued {
        None => return failure,
        Some(Ok(scene)) => {
            // A program that drives this process must see its pipes close.
            let start =
                |program| Command::new(program).stdin(Stdio::null()).stdout(Stdio::null()).spawn();
            _ = std::env::current_exe().and_then(start);
            format!(
                "{failure}. The next window offers your edits, which are in {}",
                scene.display()
            )
        }
        Some(Err(error)) => {
            format!("{failure}, and only edits older than a few seconds were kept: {error}")
        }
    })
}

/// Makes egui draw with a device that is open already, as it must without a window.
pub fn wgpu_setup(graphics: &Graphics) -> WgpuSetup {
    let Graphics { instance, adapter, device, queue, .. } = graphics.clone();
    WgpuSetup::Existing(WgpuSetupExisting { instance, adapter, device, queue })
}
