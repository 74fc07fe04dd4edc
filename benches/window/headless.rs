//! Opening and driving the window.

use std::path::Path;

use egui::{Key, Modifiers};
use egui_kittest::Harness;
use egui_kittest::kittest::Queryable;
use meshlens::app::{self, App, Startup};
use meshlens::document::{BackendChoice, Source};
use meshlens::kernel::{Safeguards, Worker};
use meshlens::ops::{Invocation, KernelFolder, Operator};
use meshlens::render::{Graphics, Presenter};

use crate::Outcome;

pub type Window = Harness<'static, App>;

pub const SIZE: egui::Vec2 = egui::vec2(1440.0, 900.0);

pub fn edge_length_source() -> Outcome<&'static str> {
    Ok(Operator::named("edge_length")?.kernel().ok_or("no kernel")?.source())
}

/// With no mesh. `folder` holds the user's kernels and the unsaved edits.
pub fn startup(folder: &Path) -> Startup {
    Startup {
        source: None,
        remote: None,
        others: Vec::new(),
        operators: Vec::new(),
        show: None,
        backend: BackendChoice::Auto,
        safeguards: Safeguards::default().with_worker(Worker::new(env!("CARGO_BIN_EXE_meshlens"))),
        kernels: KernelFolder::new(folder),
        recovery: Some(folder.join("recovery")),
    }
}

pub fn window(
    graphics: &Graphics,
    mesh: &Path,
    operators: Vec<Invocation>,
    folder: &Path,
) -> Window {
    let launch = Startup { source: Some(Source::File(mesh.into())), operators, ..startup(folder) };
    let builder = Harness::builder().with_size(SIZE).wgpu_setup(app::wgpu_setup(graphics));
    builder.build_eframe(|context| {
        App::new(context, graphics, Presenter::new(graphics), launch).expect("a window")
    })
}

/// Runs frames until no work is left. Any message is a failure.
pub fn settle(window: &mut Window) -> Outcome {
    window.step();
    while !window.state().workspace().is_idle() {
        std::thread::sleep(std::time::Duration::from_millis(1));
        window.step();
    }
    window.step();
    window
        .state()
        .workspace()
        .log
        .entries()
        .first()
        .map_or(Ok(()), |entry| Err(entry.text.clone().into()))
}

pub fn run(window: &mut Window, operator: &str) -> Outcome {
    window.get_by_label("Search operators").focus();
    window.key_press_modifiers(Modifiers::COMMAND, Key::A);
    window.event(egui::Event::Paste(operator.into()));
    window.step();
    window.get_by_role_and_label(egui::Role::Button, operator).click();
    window.key_press_modifiers(Modifiers::COMMAND, Key::Enter);
    settle(window)
}
