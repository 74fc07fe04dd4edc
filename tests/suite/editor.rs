//! Editing by hand in the window, and losing nothing.

use egui::{Event, Key, Modifiers, PointerButton, vec2};
use egui_kittest::kittest::Queryable;
use meshlens::document::Source;
use meshlens::glam::{DVec3, dvec3};
use meshlens::io::Sample;
use meshlens::mesh::Domain;

use crate::driver::Window;
use crate::selecting::selected;
use crate::support::{bytes_of, points, values};

in_both_windows!(
    select_move_and_undo,
    turn_scale_and_paint,
    pin_and_bend,
    cells_edges_and_attributes_are_edited,
    an_earlier_step_is_changed,
    a_scene_reopens_as_it_was_left,
    unsaved_edits_are_asked_about_and_outlive_a_crash,
);

impl Window {
    fn sweep(&mut self, from: DVec3, to: DVec3) {
        self.drag(PointerButton::Primary, self.place_of(from), self.place_of(to));
    }
}

fn select_move_and_undo(mut window: Window) {
    let before = bytes_of(window.mesh());
    window.key(Key::Num4);
    window.click("Box");
    window.sweep(dvec3(2.5, 0.3, 0.0), dvec3(1.0, 0.3, 0.0).with_y(2.0));
    assert_eq!(selected(window.mesh(), "face"), [0]);
    window.click("vertices");
    window.sweep(dvec3(2.0, 0.5, 0.0), dvec3(3.5, -0.2, 0.0));
    assert_eq!(selected(window.mesh(), "vertex"), [1]);
    assert!(window.shows_text("1 of the vertices selected"));

    window.key(Key::G);
    let (steps, handle) = (window.steps(), window.place_of(dvec3(3.0, 0.0, 0.0)) + vec2(50.0, 0.0));
    let unit = window.place_of(DVec3::X) - window.place_of(DVec3::ZERO);
    window.drag_along(
        PointerButton::Primary,
        &[handle, handle + 0.5 * unit, handle + unit + vec2(0.0, 30.0)],
    );
    assert!(
        points(window.mesh())[1].distance(dvec3(4.0, 0.0, 0.0)) < 0.01
            && points(window.mesh())[2].x == 3.0
    );
    assert_eq!(window.steps(), steps + 1);

    window.sweep(dvec3(0.1, 3.7, 0.0), dvec3(0.1, 3.7, 0.0));
    window.key(Key::Delete);
    assert_eq!(window.vertices(), 3);
    (1..window.steps()).for_each(|_| window.press(Modifiers::COMMAND, Key::Z));
    assert!(bytes_of(window.mesh()) == before && window.workspace().log.entries().is_empty());
}

fn pin_and_bend(mut window: Window) {
    window.run("subdivide");
    window.key(Key::Num4);
    window.click("Box");
    window.click("vertices");
    window.sweep(dvec3(0.5, 0.5, 0.0).with_y(-0.2), dvec3(-0.3, 4.2, 0.0));
    window.click("Pin");
    let before = points(window.mesh());
    assert_eq!(
        values::<i32>(window.mesh(), "pinned"),
        Vec::from_iter(before.iter().map(|at| i32::from(at.x == 0.0)))
    );
    window.sweep(dvec3(2.5, -0.2, 0.0), dvec3(3.3, 4.2, 0.0));

    window.key(Key::G);
    let (steps, handle) = (window.steps(), window.place_of(dvec3(3.0, 2.0, 0.0)) + vec2(50.0, 0.0));
    let unit = window.place_of(DVec3::X) - window.place_of(DVec3::ZERO);
    window.drag_along(PointerButton::Primary, &[handle, handle + 0.5 * unit, handle + unit]);
    for (old, new) in before.iter().zip(points(window.mesh())) {
        assert!((new.x - old.x * 4.0 / 3.0).abs() < 0.05, "{old}: {new}");
    }
    assert!(window.steps() == steps + 1 && window.shows_text("set-up kept"));
    assert!(window.shows_text("of at most 20 turns"), "it has settled");
    window.click("Unpin all");
    assert!(
        window.mesh().attribute("pinned").is_err() && window.workspace().log.entries().is_empty()
    );
}

fn turn_scale_and_paint(mut window: Window) {
    window.key(Key::Num4);
    window.key(Key::K);
    window.retype("Painted attribute", "heat");
    window.sweep(dvec3(0.0, 0.0, 0.0), dvec3(3.0, 0.0, 0.0));
    assert_eq!(
        (values::<f32>(window.mesh(), "heat"), window.shown()),
        (vec![1., 1., 0., 0.], Some("vertex.heat".into()))
    );

    let centre = window.place_of(dvec3(1.5, 2.0, 0.0));
    window.click("Rotate");
    window.drag(PointerButton::Primary, centre + vec2(57.0, 57.0), centre + vec2(57.0, -57.0));
    assert!(points(window.mesh())[0].distance(dvec3(3.5, 0.5, 0.0)) < 0.01);
    window.click("Scale");
    window.drag(PointerButton::Primary, centre + vec2(0.0, -60.0), centre + vec2(0.0, -140.0));
    assert!(points(window.mesh())[0].distance(dvec3(3.5, -1.0, 0.0)) < 0.01);
}

fn cells_edges_and_attributes_are_edited(mut window: Window) {
    window.run("edge_length");
    window.click("Table");
    let place =
        window.harness.get_by_label("Row of edge 1: 5").rect().left_center() + vec2(130.0, 0.0);
    let click = |pressed| Event::PointerButton {
        pos: place,
        button: PointerButton::Primary,
        pressed,
        modifiers: Modifiers::NONE,
    };
    window.harness.hover_at(place);
    window.settle();
    window.harness.input_mut().events.extend([true, false, true, false].map(click));
    window.settle();
    window.retype("Cell value", "2,5");
    window.key(Key::Enter);
    assert_eq!(values::<f32>(window.mesh(), "edge_length"), [3., 2.5, 4., 4., 3.]);

    window.click("Collapse");
    assert!(window.last_message().contains("pinch") && window.steps() == 3);
    window.click("Flip");
    assert!(window.mesh().topology().find_edge(1, 3).is_some());
    window.click("Use…");
    window.retype("New name", "span");
    window.key(Key::Enter);
    for choice in ["Bake into vertex colours", "Keep these values (freeze)"] {
        window.click("Use…");
        window.click(choice);
        assert!(window.last_message().contains("edge.span is stale"));
    }
    window.click("Use…");
    window.click("Bake into vertex colours");
    let names: Vec<_> = window.mesh().attributes().iter().map(|found| found.name()).collect();
    assert_eq!(names, ["position", "span", "color"]);
}

fn an_earlier_step_is_changed(mut window: Window) {
    window.run("subdivide");
    window.run("split_edge");
    window.run("face_area");
    window.follow("Edit step 2");
    window.harness.get_by_role_and_label(egui::Role::SpinButton, "levels").focus();
    window.press(Modifiers::COMMAND, Key::A);
    window.harness.event(Event::Text("2".into()));
    window.key(Key::Enter);
    window.click("Change step 2");
    assert_eq!(values::<f32>(window.mesh(), "area"), [0.375; 32]);
    assert!(window.last_message().contains("step 3, split_edge, no longer applies"));
    window.click("Undo");
    assert_eq!(window.mesh().count(Domain::Face), 9);
}

fn a_scene_reopens_as_it_was_left(mut window: Window) {
    window.write_and_run("In<Vertex, float3> position; Out<Vertex, float> x; FOR_EACH(V, v) { x[v] = position[v].x; }");
    window.click("Timing");
    [Key::Num5, Key::O, Key::A].into_iter().for_each(|key| window.key(key));
    window.follow("Isolines");
    let path = window.folder.path().join("a.meshlens");
    window.press(Modifiers::COMMAND, Key::S);
    window.answer_path(&path);
    let state = |window: &Window| {
        (bytes_of(window.mesh()), window.shown(), window.place_of(DVec3::ONE), window.steps())
    };
    let before = state(&window);

    let mut window = window.restarted(Source::File(path));
    assert!(
        state(&window) == before
            && !window.workspace().document.is_unsaved()
            && !window.shows_text("Restore")
    );
    window.click("Undo");
    assert!(window.shows_text("position[v].x"));
    window.click("Don't run");
    assert!(state(&window) == before);
    window.click("Undo");
    window.click("Run it");
    assert_eq!(
        (values::<f32>(window.mesh(), "x"), window.mesh().attributes().len()),
        (vec![0., 3., 3., 0.], 2)
    );
}

fn unsaved_edits_are_asked_about_and_outlive_a_crash(mut window: Window) {
    window.run("valence");
    assert!(!window.workspace().document.is_unsaved());
    window.run("subdivide");
    let before = bytes_of(window.mesh());
    window
        .harness
        .input_mut()
        .viewports
        .values_mut()
        .for_each(|found| found.events.push(egui::ViewportEvent::Close));
    window.settle();
    window.click("Go back");

    let mut window = window.restarted(Source::Sample(Sample::ALL[1]));
    window.click("Restore");
    assert!(bytes_of(window.mesh()) == before && window.workspace().document.is_unsaved());
    let [other, scene] = ["b.obj", "a.meshlens"].map(|name| window.folder.path().join(name));
    std::fs::write(&other, "v 0 0 0\n").unwrap();
    window.type_path(&other);
    window.click("Save scene");
    window.answer_path(&scene);
    assert_eq!(
        (window.vertices(), window.folder.path().join("recovery").read_dir().unwrap().count()),
        (1, 0)
    );
    window.type_path(&scene);
    assert!(bytes_of(window.mesh()) == before);
}
