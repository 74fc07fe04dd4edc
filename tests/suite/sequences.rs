//! Frames on the command line, in the document and in the window, and animations.

use std::path::{Path, PathBuf};
use std::time::Duration;

use egui::{Key, Modifiers, PointerButton};
use egui_kittest::kittest::Queryable;
use meshlens::app::Remote;
use meshlens::document::{Command, Document, Feed, Seek, Source, Update};
use meshlens::glam::dvec3;
use meshlens::mesh::Domain;
use serde_json::{Value, json};

use crate::command_line::{command, failed, folder, succeeded};
use crate::document::{opening, running, succeed};
use crate::driver::{RECTANGLE, Window};
use crate::numpy::{archive, array};
use crate::shapes::sphere;
use crate::support::*;

in_both_windows!(the_timeline_plays_steps_and_scrubs, a_nan_is_found_and_the_range_is_held);

/// Its faces have an area of twice the width.
fn rectangle(width: usize) -> String {
    RECTANGLE.replace("v 3", &format!("v {width}"))
}

/// Five frames, 1 to 5 wide. The third is broken, and the last has one face only.
fn frames(parent: &Path) -> PathBuf {
    let folder = parent.join("run [1]");
    std::fs::create_dir(&folder).unwrap();
    for (number, text) in [
        (8, rectangle(1)),
        (9, rectangle(2)),
        (10, "v 0 0".into()),
        (11, rectangle(4)),
        (100, rectangle(5).replace("f 1 3 4\n", "")),
    ] {
        std::fs::write(folder.join(format!("f_{number}.obj")), text).unwrap();
    }
    for other in ["notes.txt", "._f_8.obj"] {
        std::fs::write(folder.join(other), "no mesh").unwrap();
    }
    folder
}

/// Four frames of a rectangle, whose heat is NaN at a face of the third.
fn stacked(parent: &Path) -> PathBuf {
    let corners = |width| [[0., 0., 0.], [width, 0., 0.], [width, 4., 0.], [0., 4., 0.]];
    let heat = [[1., 2.], [3., 4.], [f32::NAN, 5.], [6., 9.]];
    let bytes = archive(&[
        ("vertices", &array("f4", "(4, 4, 3)", &[3f32, 4., 5., 6.].map(corners))),
        ("faces", &array("i8", "(2, 3)", &[0i64, 1, 2, 0, 2, 3])),
        ("heat", &array("f4", "(4, 2)", &heat)),
        ("vertex.unknown", &array("f4", "(4,)", &[f32::NAN; 4])),
    ]);
    std::fs::write(parent.join("stack.npz"), bytes).unwrap();
    parent.join("stack.npz")
}

/// The delay of each frame in hundredths of a second, and its pixels.
fn gif_frames(path: &Path) -> Vec<(u16, Vec<u8>)> {
    let mut options = gif::DecodeOptions::new();
    options.set_color_output(gif::ColorOutput::RGBA);
    let frames = options.read_info(std::fs::File::open(path).unwrap()).unwrap().into_iter();
    frames.map(Result::unwrap).map(|frame| (frame.delay, frame.buffer.into())).collect()
}

#[test]
fn run_takes_each_frame_in_natural_order() {
    let folder = folder();
    frames(folder.path());
    for input in ["'run [1]'", "'run [1]/f_*.obj'"] {
        let [report, warnings] = succeeded(
            &folder,
            &format!("run {input} --op face_area -o 'out_{{frame}}.ply' --json"),
        );
        let report: Value = serde_json::from_str(&report).unwrap();
        let area = |frame: &Value| json!([frame["frame"], frame["attributes"]["face.area"]["sum"]]);
        let areas: Value = report["frames"].as_array().unwrap().iter().map(area).collect();
        assert_eq!(areas, json!([[0, 4.0], [1, 8.0], [3, 16.0], [4, 10.0]]));
        assert_eq!(report["broken"][0]["frame"], 2);
        assert_mentions(&warnings, &["frame 2 is skipped", "f_10.obj"]);
    }
    let [written, _] = succeeded(&folder, "run out_3.ply --json");
    assert_eq!(
        serde_json::from_str::<Value>(&written).unwrap()["attributes"]["face.area"]["max"],
        8.0
    );
    assert!(!folder.path().join("out_2.ply").exists());

    assert_mentions(
        &failed(&folder, "run 'out_*.ply' -o 'out_{frame}.ply'"),
        &["one of the frames"],
    );
    assert_mentions(&failed(&folder, "run ."), &["holds .obj and .ply files", "*.obj"]);
    assert_mentions(&failed(&folder, "run 'none_*.ply'"), &["no mesh file fits"]);
    let selecting = "run 'run [1]' --op 'select_elements domain=face indices=1'";
    assert_mentions(&failed(&folder, selecting), &["frame 4", "names elements"]);
    for line in ["run 'run [1]' -o one.ply", "render 'run [1]' -o one.png", "render a.obj -o a.gif"]
    {
        assert_eq!(command(&folder, line).output().unwrap().status.code(), Some(2), "{line}");
    }
}

#[test]
fn render_makes_animations() {
    let folder = folder();
    frames(folder.path());
    let render =
        |words: &str| succeeded(&folder, &format!("render {words} --size 400x200 --view front"));
    let coloured = "'run [1]' --op face_area --hold-range";
    render(&format!("{coloured} --fps 30 -o a.gif"));
    render(&format!("{coloured} -o 'a_{{frame}}.png'"));
    render(&format!("{coloured} -o a.apng"));
    let delays: Vec<_> =
        gif_frames(&folder.path().join("a.gif")).iter().map(|frame| frame.0).collect();
    assert_eq!(delays, [3, 4, 3, 3]);

    let file = std::io::BufReader::new(std::fs::File::open(folder.path().join("a.apng")).unwrap());
    let mut apng = png::Decoder::new(file).read_info().unwrap();
    assert_eq!(apng.info().animation_control().unwrap().num_frames, 4);
    let greens = [0, 1, 3, 4].map(|frame| {
        let picture =
            image::open(folder.path().join(format!("a_{frame}.png"))).unwrap().into_rgba8();
        let mut pixels = vec![0; picture.len()];
        apng.next_frame(&mut pixels).unwrap();
        assert!(pixels == *picture);
        // The rectangles share their lower left corner, and viridis gets ever greener.
        let is_coloured = |pixel: &&image::Rgba<u8>| pixel[1].abs_diff(pixel[2]) > 25;
        let row: Vec<_> = picture.rows().nth(140).unwrap().take(280).filter(is_coloured).collect();
        row[row.len() / 2][1]
    });
    assert!(greens.is_sorted_by(|a, b| a < b), "{greens:?}");

    render("a.obj --op 'transform rotate=0,0,90' --play 5 -o play.gif");
    let played = gif_frames(&folder.path().join("play.gif"));
    let differences = |a: usize, b: usize| {
        played[a].1.iter().zip(&played[b].1).filter(|(a, b)| a.abs_diff(**b) > 40).count()
    };
    assert!(played.len() == 5 && 10 * differences(0, 4) < differences(0, 1));
}

#[test]
fn reading_ahead_keeps_to_its_budget() {
    let folder = tempfile::tempdir().unwrap();
    for width in 1..=30 {
        std::fs::write(folder.path().join(format!("{width}.obj")), rectangle(width)).unwrap();
    }
    let mut document = opening(folder.path());
    let pattern = Source::File(folder.path().join("[0-9]*.obj"));
    succeed(
        &mut document,
        [Command::Open(pattern), running("face_area"), Command::Frame(10, Seek::Exact)],
    );
    // Four positions and two faces.
    let frame_bytes = 4 * 12 + 2 * 12;
    document.playback.budget = 6 * frame_bytes;
    let rest = |document: &mut Document| loop {
        document.tasks.begin_turn();
        document.poll(true);
        if document.tasks.is_idle() {
            break;
        }
        std::thread::sleep(Duration::from_millis(2));
    };
    rest(&mut document);
    assert_eq!(document.history().unwrap().sequence().unwrap().kept_bytes(), 6 * frame_bytes);

    // What was read ahead of this one is out of date.
    std::fs::write(folder.path().join("13.obj"), rectangle(100)).unwrap();
    for (frame, area) in [(11, 24.0), (12, 200.0), (29, 60.0)] {
        succeed(&mut document, [Command::Frame(frame, Seek::Exact)]);
        rest(&mut document);
        assert_eq!(values::<f32>(document.mesh().unwrap(), "area"), [area; 2]);
        assert!(document.history().unwrap().sequence().unwrap().kept_bytes() <= 6 * frame_bytes);
    }
}

fn frame_and_area(window: &Window) -> (usize, f32) {
    (window.workspace().document.meshes().frame(), values::<f32>(window.mesh(), "area")[0])
}

fn the_timeline_plays_steps_and_scrubs(mut window: Window) {
    let folder = frames(window.folder.path());
    window.type_path(&folder);
    window.run("face_area");
    let picked = window.pick(dvec3(0.8, 1.0, 0.0));
    let place = window.place_of(dvec3(1.0, 1.0, 0.0));
    window.until(|window| window.shows_text("Plot of face.area at face 0 over 5 frames"));
    let plotted: Vec<_> =
        window.workspace().survey.samples().into_iter().map(|own| own.values).collect();
    assert_eq!(plotted, [vec![2.0], vec![4.0], vec![], vec![8.0], vec![]]);
    assert!(window.shows_text("1 broken"));

    window.click("Next frame");
    assert_eq!(frame_and_area(&window), (1, 4.0));
    window.press(Modifiers::NONE, Key::ArrowRight);
    assert_eq!((frame_and_area(&window), window.picked()), ((3, 8.0), picked));
    window.press(Modifiers::NONE, Key::ArrowLeft);
    assert_eq!(frame_and_area(&window), (1, 4.0));
    let slider = window.harness.get_by_label("Frame").rect();
    window.drag(PointerButton::Primary, slider.center(), slider.right_center());
    assert_eq!((frame_and_area(&window), window.mesh().count(Domain::Face)), ((4, 10.0), 1));

    std::fs::write(folder.join("f_101.obj"), rectangle(6)).unwrap();
    window.until(|window| window.shows_text("4 / 5"));
    window.harness.get_by_label("Play frames").click();
    for next in [(5, 12.0), (0, 2.0), (1, 4.0), (3, 8.0)] {
        window.until_busy(|window| frame_and_area(window) == next);
    }
    window.press(Modifiers::NONE, Key::Escape);
    assert!(!window.workspace().document.playback.is_playing());
    assert_eq!((window.steps(), window.place_of(dvec3(1.0, 1.0, 0.0))), (2, place));
    assert!(!window.workspace().document.is_unsaved());

    let path = window.folder.path().join("a.gif");
    window.press(Modifiers::SHIFT, Key::F12);
    window.click("Save as…");
    window.answer_path(&path);
    assert_eq!(gif_frames(&path).len(), 5);
    assert_mentions(window.last_message(), &["frame 2 is skipped"]);
}

fn a_nan_is_found_and_the_range_is_held(mut window: Window) {
    window.type_path(&stacked(window.folder.path()));
    window.press(Modifiers::SHIFT, Key::N);
    assert_eq!((window.shown(), window.picked()), (Some("face.heat".into()), (Domain::Face, 0)));
    assert_eq!(points(window.mesh())[1].x, 5.0);
    assert_mentions(window.last_message(), &["frame 2"]);

    let range = |window: &Window| {
        let display = &window.workspace().display;
        display.coloring(display.scene().unwrap().shown.as_ref().unwrap()).range
    };
    window.press(Modifiers::NONE, Key::Home);
    window.click("As now");
    window.press(Modifiers::NONE, Key::End);
    assert_eq!(
        (range(&window), values::<f32>(window.mesh(), "heat")),
        ([1.0, 2.0], vec![6.0, 9.0])
    );
    window.click("All frames");
    window.until(|window| range(window) == [1.0, 9.0]);
    window.follow("Auto");
    assert_eq!(range(&window), [6.0, 9.0]);
}

#[test]
fn an_update_shows_in_the_next_frame() {
    let mut remote = Remote::for_this_thread();
    // However slow this machine is.
    remote.update_wait = Duration::from_secs(100);
    let mut window = Window::serving(remote.clone());
    for radius in [2.0, 3.0] {
        let feed = Feed::default();
        assert!(feed.add(Update { source: Some((sphere(radius, 2), None)), attached: Vec::new() }));
        remote.post(|host| {
            let mesh = host.document().active();
            host.document().ask(mesh, Command::Update(feed), Box::new(|_, _| ()));
        });
        window.harness.step();
        let drawn = window.workspace().display.scene().unwrap().sphere.1;
        assert!((drawn - radius).abs() < 1e-5, "{drawn}");
    }
}
