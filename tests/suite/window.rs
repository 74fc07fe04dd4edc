//! Opening, running, picking and undoing in the window.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use egui::{Key, Modifiers, PointerButton, vec2};
use egui_kittest::kittest::Queryable;
use meshlens::document::{BackendChoice, Source};
use meshlens::glam::dvec3;
use meshlens::io::Sample;
use meshlens::mesh::Domain;
use meshlens::render::Presenter;

use crate::driver::{RECTANGLE, Window};
use crate::support::{assert_mentions, graphics};

fn file(name: &str, text: &str) -> (tempfile::TempDir, PathBuf) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(name);
    std::fs::write(&path, text).unwrap();
    (folder, path)
}

fn open_run_pick_undo(backend: BackendChoice, clock: &str, route: &str) {
    let ((_folder, path), mut window) = (file("a.obj", RECTANGLE), Window::with_gear(backend));
    window.type_path(&path);
    assert_eq!((window.vertices(), window.shown()), (4, None));

    window.run("edge_length");
    assert_eq!(window.shown().as_deref(), Some("edge.edge_length"));
    for text in [clock, route, "hand-over", "5 edges"] {
        assert!(window.shows_text(text), "{text}");
    }
    assert_eq!(window.pick(dvec3(1.5, 2.1, 0.0)), (Domain::Edge, 1));
    assert_eq!(
        window.workspace().picker.picked.as_ref().unwrap().values,
        [("edge_length".into(), vec!["5".into()])]
    );
    assert!(window.shows_text("edge 1"));

    window.run("unweld");
    assert_eq!(window.vertices(), 6);
    window.run("dedup");
    assert_eq!((window.vertices(), window.shown()), (4, Some("vertex.multiplicity".into())));
    window.click("Undo");
    assert_eq!(window.vertices(), 6);
    window.click("Undo");
    window.click("Undo");
    assert_eq!(
        (window.workspace().document.mesh().unwrap().attributes().len(), window.shown()),
        (1, None)
    );
    window.click("Redo");
    assert_eq!(window.shown().as_deref(), Some("edge.edge_length"));
    assert!(window.workspace().log.entries().is_empty());
}

#[test]
fn opens_runs_picks_and_undoes() {
    open_run_pick_undo(BackendChoice::Cpu, "host clock", "from the host");
}

#[test]
fn a_bad_file_leaves_the_open_mesh_alone() {
    let (_folder, path) = file("bad.obj", "v 0 0 0\nf 1 2 3\n");
    let mut window = Window::with_gear(BackendChoice::Cpu);
    window.run("edge_length");
    let vertices = window.vertices();
    window.type_path(&path);
    let [entry] = window.workspace().log.entries() else { panic!("not one message") };
    assert_mentions(&entry.text, &["bad.obj", "line 2"]);
    assert!(window.shows_text("line 2"));
    assert_eq!((window.vertices(), window.shown()), (vertices, Some("edge.edge_length".into())));
}

#[test]
fn a_section_folds() {
    let mut window = Window::with_rectangle(BackendChoice::Cpu);
    for is_open in [false, true] {
        window.follow("SURFACE");
        assert_eq!(window.shows_text("Wireframe"), is_open);
    }
}

#[derive(Debug)]
pub struct Dropped(pub PathBuf);

impl egui::DroppedFile for Dropped {
    fn path(&self) -> &Path {
        &self.0
    }

    fn bytes(&self) -> Result<Vec<u8>, String> {
        std::fs::read(&self.0).map_err(|cause| cause.to_string())
    }
}

#[test]
fn a_dropped_file_opens_and_is_remembered() {
    let (_folder, path) = file("dropped.obj", RECTANGLE);
    let mut window = Window::with_gear(BackendChoice::Cpu);
    window.harness.input_mut().dropped_files.push(Arc::new(Dropped(path.clone())));
    window.settle();
    assert_eq!(window.vertices(), 4);

    std::fs::write(path, format!("{RECTANGLE}v 9 9 9\n")).unwrap();
    window.click("File");
    window.harness.get_by_label_contains("Open recent").click();
    window.settle();
    window.click("dropped.obj");
    assert_eq!(window.vertices(), 5);
}

#[test]
fn picks_stay_right_after_moving_resizing_and_at_high_dpi() {
    let (_folder, path) = file("a.obj", RECTANGLE);
    let presenter = Presenter::new(graphics());
    let mut window = Window::open(Source::File(path), BackendChoice::Cpu, presenter);
    let (centre, corner) = (dvec3(1.5, 2.0, 0.0), dvec3(2.9, 3.8, 0.0));
    let (start, before) = (window.place_of(centre), window.place_of(corner));
    window.drag(PointerButton::Primary, start, start + vec2(60.0, 10.0));
    assert!(window.place_of(corner).distance(before) > 5.0);
    window.drag(PointerButton::Secondary, start, start + vec2(-30.0, 20.0));
    assert!(window.place_of(centre).distance(start + vec2(-30.0, 20.0)) < 0.01);
    assert_eq!(window.pick(corner), (Domain::Vertex, 2));

    window.harness.set_size(vec2(1000.0, 900.0)).set_pixels_per_point(2.0);
    window.press(Modifiers::NONE, Key::F);
    let viewport = window.harness.get_by_label("Viewport").rect();
    assert!(window.place_of(centre).distance(viewport.center()) < 1.0);
    assert_eq!(window.pick(dvec3(0.1, 3.8, 0.0)), (Domain::Vertex, 3));
}

mod cuda {
    use meshlens::compute::Phase;
    use meshlens::render::Route;

    use super::*;

    #[test]
    #[ignore = "needs an NVIDIA GPU"]
    fn opens_runs_picks_and_undoes() {
        open_run_pick_undo(BackendChoice::Cuda, "CUDA events", "GPU to GPU");
    }

    fn test_mesh() -> Source {
        let named = std::env::var_os("MESHLENS_TEST_MESH");
        named.map_or(Source::Sample(Sample::ALL[0]), |path| Source::File(path.into()))
    }

    #[test]
    #[ignore = "needs an NVIDIA GPU"]
    fn looking_at_a_result_leaves_it_on_the_gpu() {
        let mut window = Window::open(test_mesh(), BackendChoice::Cuda, Presenter::new(graphics()));
        window.harness.set_size(vec2(2480.0, 1365.0));
        for operator in ["partition", "smooth", "curvature"] {
            window.run(operator);
        }
        window.follow("Find the maximum");
        window.click("Table");
        window.click("Sort by mean_curvature");
        window.follow("Find the minimum");
        assert!(window.shows_text(&format!("Row of vertex {}:", window.picked().1)));
        let mesh = window.workspace().document.mesh().unwrap().clone();
        for name in ["position", "mean_curvature", "angle_defect"] {
            assert!(!mesh.attribute(name).unwrap().buffer().is_on_host(), "{name}");
        }
        window.click("Timing");
        window.press(Modifiers::NONE, Key::F);
        window.settle();
        if let Some(path) = std::env::var_os("MESHLENS_TEST_PICTURE") {
            window.harness.render().unwrap().save(path).unwrap();
        }
    }

    /// `MESHLENS_TEST_MESH` names a mesh to use in place of the sample, and `MESHLENS_TEST_PICTURE`
    /// a PNG file for the window.
    #[test]
    #[ignore = "needs an NVIDIA GPU"]
    fn shared_memory_draws_the_very_pixels_that_the_host_path_does() {
        let source = test_mesh();
        let [host, shared] = [false, true].map(|shares| {
            let presenter = Presenter::new(graphics());
            let presenter = if shares { presenter } else { presenter.without_sharing() };
            let mut window = Window::open(source.clone(), BackendChoice::Cuda, presenter);
            window.run("edge_length");
            let scene = window.workspace().display.scene().unwrap();
            assert_eq!(*scene.route() == Route::Shared, shares, "{:?}", scene.route());
            assert_eq!(scene.shown.as_ref().unwrap().attribute.buffer().is_on_host(), !shares);
            assert_eq!(scene.timings.iter().any(|t| t.phase == Phase::Download), !shares);

            let (area, picture) =
                (window.harness.get_by_label("Viewport").rect(), window.harness.render());
            let picture = picture.unwrap();
            if let Some(path) = std::env::var_os("MESHLENS_TEST_PICTURE") {
                picture.save(path).unwrap();
            }
            // Without the tools and the colour bar: how egui rounds text depends on the order in
            // which it met the glyphs, and so on the timings that it has shown.
            let area = area.with_min_x(area.left() + 90.0).with_max_x(area.right() - 160.0);
            let [x, y, width, height] =
                [area.left(), area.top(), area.width(), area.height()].map(|n| n as u32);
            image::imageops::crop_imm(&picture, x, y, width, height).to_image()
        });
        let colourful = shared.pixels().filter(|pixel| pixel.0[1].abs_diff(pixel.0[0]) > 40);
        assert!(colourful.count() > 10_000);
        assert_eq!(shared.dimensions(), host.dimensions());
        let differing =
            shared.enumerate_pixels().filter(|&(x, y, pixel)| pixel != host.get_pixel(x, y));
        assert_eq!(
            differing.map(|(x, y, pixel)| (x, y, *pixel, host[(x, y)])).take(9).collect::<Vec<_>>(),
            []
        );
    }
}

#[test]
fn a_typed_path_is_completed_and_replaces_nothing_unasked() {
    let mut window = Window::with_rectangle(BackendChoice::Cpu);
    let path = window.folder.path().join("kept.ply");
    std::fs::write(&path, "precious").unwrap();
    window.press(Modifiers::COMMAND, Key::E);
    window.answer_path(&path.with_extension(""));
    assert!(window.shows_text("That file exists"));
    assert_eq!(std::fs::read(&path).unwrap(), b"precious");
    window.click("Replace the file");
    assert!(std::fs::read(&path).unwrap().starts_with(b"ply"));
}

#[test]
fn enter_takes_the_best_match_and_health_offers_a_remedy() {
    let mut window = Window::with_rectangle(BackendChoice::Cpu);
    window.retype("Search operators", "unwe");
    window.press(Modifiers::NONE, Key::Enter);
    window.click("Run");
    assert_eq!(window.vertices(), 6);
    window.click("Health");
    window.click("duplicate vertices");
    window.follow("Run weld");
    assert!(window.last_message().contains("2 vertices"), "{}", window.last_message());
    assert_eq!(window.vertices(), 4);
}

#[test]
fn a_failed_check_marks_its_line() {
    let mut window = Window::with_rectangle(BackendChoice::Cpu);
    window.write_and_run(
        "Out<Vertex, int> n;\nFOR_EACH(VV, v, ring) {\n n[v] = context.linear_id(ring[7]);\n}",
    );
    assert!(window.shows_text("Line 3: "), "{}", window.last_message());
}
