//! How a large mesh feels: the time to open it, to orbit, to pick and to see an operator's result.
//! Every frame is drawn and read back.

use std::path::Path;
use std::time::Instant;

use egui::{Event, Modifiers, PointerButton, pos2, vec2};
use egui_kittest::kittest::Queryable;
use meshlens::render::Graphics;

use crate::Outcome;
use crate::headless::{self, Window};

const MOVES: usize = 31;

/// Draws frames until the picture is exact, and tells how long the slowest took.
fn finish_drawing(window: &mut Window) -> Outcome<f64> {
    let mut slowest = 0f64;
    loop {
        slowest = slowest.max(frame(window)?);
        if window.query_by_label_contains("Preview").is_none() {
            return Ok(slowest);
        }
    }
}

fn frame(window: &mut Window) -> Outcome<f64> {
    let start = Instant::now();
    window.step();
    window.render()?;
    Ok(start.elapsed().as_secs_f64())
}

pub fn measure(mesh: &Path) -> Outcome {
    let (folder, graphics) = (tempfile::tempdir()?, Graphics::open()?);
    let start = Instant::now();
    let mut window = headless::window(&graphics, mesh, Vec::new(), folder.path());
    headless::settle(&mut window)?;
    frame(&mut window)?;
    println!("drawn by {}\nfirst picture: {:.2} s", graphics.name(), start.elapsed().as_secs_f64());

    let centre = pos2(720.0, 350.0);
    let press = |pos, pressed| Event::PointerButton {
        pos,
        button: PointerButton::Primary,
        pressed,
        modifiers: Modifiers::NONE,
    };
    window.event(Event::PointerMoved(centre));
    window.event(press(centre, true));
    let mut times = Vec::new();
    let place = |turn: usize| centre + vec2(10.0 + turn as f32, 0.0);
    for turn in 1..=MOVES {
        window.event(Event::PointerMoved(place(turn)));
        times.push(frame(&mut window)?);
    }
    window.event(press(place(MOVES), false));
    times.sort_by(f64::total_cmp);
    println!("a frame while orbiting: {:.3} s", times[MOVES / 2]);
    let start = Instant::now();
    let slowest = finish_drawing(&mut window)?;
    println!(
        "exact again: {:.2} s, in frames of at most {slowest:.3} s",
        start.elapsed().as_secs_f64()
    );

    let start = Instant::now();
    window.event(Event::PointerMoved(centre));
    window.event(press(centre, true));
    window.event(press(centre, false));
    let is_picked = |window: &Window| window.state().workspace().picker.picked.as_ref().is_some();
    window.step();
    while !is_picked(&window) && !window.state().workspace().is_idle() {
        window.step();
    }
    window.step();
    let seconds = start.elapsed().as_secs_f64();
    headless::settle(&mut window)?;
    let picked = &window
        .state()
        .workspace()
        .picker
        .picked
        .as_ref()
        .ok_or("the middle of the view is empty")?
        .element;
    let all = start.elapsed().as_secs_f64();
    println!(
        "picked {} {}: {seconds:.2} s; with its neighbours: {all:.2} s",
        picked.domain, picked.index
    );

    for operator in ["edge_length", "curvature", "smooth"] {
        let start = Instant::now();
        headless::run(&mut window, operator)?;
        finish_drawing(&mut window)?;
        let device =
            &window.state().workspace().document.history().ok_or("no mesh")?.current().device;
        println!(
            "{operator}, on {device}, to the exact picture: {:.2} s",
            start.elapsed().as_secs_f64()
        );
    }
    Ok(())
}
