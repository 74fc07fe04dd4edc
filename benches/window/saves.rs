//! The time from saving a kernel file to the window's first frame with the new result, drawn and
//! read back, and how much of that is the hand-over. Every save must be compiled.

use std::path::Path;
use std::time::{Instant, SystemTime};

use meshlens::compute::Phase;
use meshlens::kernel::Kernel;
use meshlens::ops::Invocation;
use meshlens::render::Graphics;

use crate::{Outcome, headless};

const SAVES: usize = 11;

pub fn measure(mesh: &Path) -> Outcome {
    let (folder, graphics) = (tempfile::tempdir()?, Graphics::open()?);
    let (path, source) = (folder.path().join("edited.cu"), headless::edge_length_source()?);
    let save = |turn: usize| {
        let renamed = source.replace("edge_length", &format!("result{turn}"));
        std::fs::write(&path, format!("{renamed}// {:?}\n", SystemTime::now()))
    };
    save(0)?;
    let operators = vec![Invocation::of(Kernel::load(&path)?.into(), Vec::new())?];
    let mut window = headless::window(&graphics, mesh, operators, folder.path());

    let (mut times, mut hand_overs, mut start) = (Vec::new(), Vec::new(), Instant::now());
    for turn in 0..=SAVES {
        loop {
            window.step();
            let workspace = window.state().workspace();
            if let Some(entry) = workspace.log.entries().first() {
                return Err(entry.text.clone().into());
            }
            let shown = workspace.display.scene().and_then(|scene| scene.shown.as_ref());
            if shown.is_some_and(|shown| shown.attribute.name() == format!("result{turn}")) {
                break;
            }
            std::thread::sleep(std::time::Duration::from_millis(4));
        }
        window.render()?;
        if turn > 0 {
            times.push(start.elapsed().as_secs_f64());
            let timings = &window.state().workspace().display.scene().ok_or("no scene")?.timings;
            let parts = timings.iter().filter(|timing| timing.phase == Phase::HandOver);
            hand_overs.push(parts.map(|timing| timing.milliseconds).sum::<f64>());
        }
        start = Instant::now();
        save(turn + 1)?;
    }
    let device = &window.state().workspace().document.history().ok_or("no mesh")?.current().device;
    println!("{}, on {device}, drawn by {}", spread(times, "s"), graphics.name());
    println!("hand-over: {}", spread(hand_overs, "ms"));
    Ok(())
}

fn spread(mut times: Vec<f64>, unit: &str) -> String {
    times.sort_by(f64::total_cmp);
    let [least, median, most] = [0, SAVES / 2, SAVES - 1].map(|place| times[place]);
    format!("{median:.3} {unit} (from {least:.3} to {most:.3})")
}
