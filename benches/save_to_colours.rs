//! The time from saving a kernel file to the window's first frame with the new result, drawn and
//! read back. The window is the real one, without a display. Every save must be compiled.
//!
//! `cargo bench --bench save_to_colours -- MESH`

use std::time::{Instant, SystemTime};

use egui_kittest::Harness;
use meshlens::app::{self, App, Launch};
use meshlens::document::{BackendChoice, Source};
use meshlens::kernel::{Kernel, Safeguards, Worker};
use meshlens::ops::{Invocation, KernelFolder, Operator};
use meshlens::render::{Graphics, Presenter};

const SAVES: usize = 11;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mesh = std::env::args().skip(1).find(|word| word != "--bench").ok_or("name a mesh")?;
    let (folder, graphics) = (tempfile::tempdir()?, Graphics::open()?);
    let (path, source) = (
        folder.path().join("edited.cu"),
        Operator::named("edge_length")?.kernel().ok_or("no kernel")?.source(),
    );
    let save = |turn: usize| {
        let renamed = source.replace("edge_length", &format!("result{turn}"));
        std::fs::write(&path, format!("{renamed}// {:?}\n", SystemTime::now()))
    };
    save(0)?;
    let launch = Launch {
        source: Source::File(mesh.into()),
        operators: vec![Invocation::of(Kernel::load(&path)?.into(), Vec::new())?],
        show: None,
        backend: BackendChoice::Auto,
        safeguards: Safeguards::default().with_worker(Worker::new(env!("CARGO_BIN_EXE_meshlens"))),
        kernels: KernelFolder::new(folder.path()),
        recovery: None,
    };
    let builder =
        Harness::builder().with_size([1440.0, 900.0]).wgpu_setup(app::wgpu_setup(&graphics));
    let mut window = builder.build_eframe(|context| {
        App::new(context, &graphics, Presenter::new(&graphics), launch).expect("a window")
    });

    let (mut times, mut start) = (Vec::new(), Instant::now());
    for turn in 0..=SAVES {
        loop {
            window.step();
            let workspace = window.state().workspace();
            if let Some(entry) = workspace.log().first() {
                return Err(entry.text.clone().into());
            }
            let shown = workspace.scene().and_then(|scene| scene.shown.as_ref());
            if shown.is_some_and(|shown| shown.attribute.name() == format!("result{turn}")) {
                break;
            }
            std::thread::sleep(std::time::Duration::from_millis(4));
        }
        window.render()?;
        times.extend((turn > 0).then(|| start.elapsed().as_secs_f64()));
        start = Instant::now();
        save(turn + 1)?;
    }
    times.sort_by(f64::total_cmp);
    let device = &window.state().workspace().document().ok_or("no mesh")?.current().device;
    let [least, median, most] = [0, SAVES / 2, SAVES - 1].map(|place| times[place]);
    println!(
        "{median:.3} s (from {least:.3} to {most:.3}), on {device}, drawn by {}",
        graphics.name()
    );
    Ok(())
}
