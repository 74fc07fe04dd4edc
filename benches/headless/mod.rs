//! The real window, without a display.

use std::path::Path;

use egui_kittest::Harness;
use meshlens::app::{self, App, Launch};
use meshlens::document::{BackendChoice, Source};
use meshlens::kernel::{Safeguards, Worker};
use meshlens::ops::{Invocation, KernelFolder, Operator};
use meshlens::render::{Graphics, Presenter};

pub type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;

/// The arguments, without the one that Cargo adds.
pub fn words() -> impl Iterator<Item = String> {
    std::env::args().skip(1).filter(|word| word != "--bench")
}

pub fn edge_length_source() -> Outcome<&'static str> {
    Ok(Operator::named("edge_length")?.kernel().ok_or("no kernel")?.source())
}

/// `folder` holds the user's kernels and the unsaved edits.
pub fn window(
    graphics: &Graphics,
    mesh: &Path,
    operators: Vec<Invocation>,
    folder: &Path,
) -> Harness<'static, App> {
    let launch = Launch {
        source: Source::File(mesh.into()),
        operators,
        show: None,
        backend: BackendChoice::Auto,
        safeguards: Safeguards::default().with_worker(Worker::new(env!("CARGO_BIN_EXE_meshlens"))),
        kernels: KernelFolder::new(folder),
        recovery: Some(folder.join("recovery")),
    };
    let builder =
        Harness::builder().with_size([1440.0, 900.0]).wgpu_setup(app::wgpu_setup(graphics));
    builder.build_eframe(|context| {
        App::new(context, graphics, Presenter::new(graphics), launch).expect("a window")
    })
}
