//! Finding a wrong element and timing a kernel, in the window.

use egui::{Key, Modifiers};
use egui_kittest::kittest::Queryable;
use meshlens::glam::dvec3;
use meshlens::mesh::Domain;

use crate::driver::Window;
use crate::support::{assert_close, assert_mentions};

in_both_windows!(
    one_nan_is_found,
    pin_change_compare,
    the_table_and_the_pick_follow_each_other,
    stale_values_are_marked_recomputed_and_compared,
    health_neighbours_and_distances,
    a_few_nan_are_ringed,
    a_screenshot_has_the_size_asked_for,
);

fn one_nan_is_found(mut window: Window) {
    window.write_and_run(
        "In<Vertex, float3> position; Out<Vertex, float> root;
         FOR_EACH(V, v) { root[v] = sqrtf(5 - position[v].x - position[v].y); }",
    );
    window.press(Modifiers::NONE, Key::Escape);
    window.follow("Find the next NaN");
    assert_eq!(window.picked(), (Domain::Vertex, 2));
    assert_eq!(window.workspace().picker.picked.as_ref().unwrap().values[1].1, ["NaN"]);
    let centre = window.harness.get_by_label("Viewport").rect().center();
    assert!(window.place_of(dvec3(3.0, 4.0, 0.0)).distance(centre) < 1.0);
    window.follow("Find the minimum");
    assert_eq!(window.picked(), (Domain::Vertex, 3));
    window.follow("Find the maximum");
    assert_eq!(window.picked(), (Domain::Vertex, 0));
}

fn pin_change_compare(mut window: Window) {
    window.write_and_run(
        "Out<Vertex, float> x; Param<int> rounds = 1;
         FOR_EACH(V, v) { float y = v.id; for (int i = 0; i < rounds; i++) y = sinf(y); x[v] = y; }",
    );
    window.press(Modifiers::COMMAND, Key::B);
    window.follow("Pin measurement 1");
    window.press(Modifiers::COMMAND, Key::K);
    window.retype("rounds", "50000");
    window.press(Modifiers::NONE, Key::Enter);
    let (steps, result) = (
        window.steps(),
        window.workspace().document.mesh().unwrap().attributes()[1].value_at(3).unwrap(),
    );
    window.press(Modifiers::COMMAND, Key::B);

    let [pinned, changed] = &window.workspace().records.measurements[..] else { panic!("not two") };
    assert_mentions(&changed.op, &["rounds=50000"]);
    assert!(window.shows_text("baseline") && window.shows_text(&changed.against(pinned)));
    let on_cpu = window.backend == meshlens::document::BackendChoice::Cpu;
    assert_eq!(
        (changed.device.starts_with("CPU"), changed.clock == "host clock"),
        (on_cpu, on_cpu)
    );
    assert_eq!(
        (
            window.steps(),
            window.workspace().document.mesh().unwrap().attributes()[1].value_at(3).unwrap()
        ),
        (steps, result)
    );
    assert_eq!(window.workspace().records.export(true).lines().count(), 3);
}

fn the_table_and_the_pick_follow_each_other(mut window: Window) {
    window.run("edge_length");
    window.click("Table");
    window.click("Sort by edge_length");
    window.click("Sort by edge_length");
    let rows = |window: &Window| {
        let rows = window.harness.get_all_by_label_contains("Row of ");
        rows.map(|row| {
            egui_kittest::kittest::NodeT::accesskit_node(&row).label().unwrap()[7..].to_owned()
        })
        .collect::<Vec<_>>()
    };
    assert_eq!(rows(&window), ["edge 1: 5", "edge 2: 4", "edge 3: 4", "edge 0: 3", "edge 4: 3"]);
    window.click("Row of edge 3: 4");
    assert_eq!(window.picked(), (Domain::Edge, 3));
    window.retype("Go to index", "4");
    window.press(Modifiers::NONE, Key::Enter);
    assert_eq!(window.picked(), (Domain::Edge, 4));

    window.follow("Filter column");
    window.harness.get_all_by_label("edge_length").last().unwrap().click();
    window.settle();
    window.retype("Filter value", "3,5");
    assert_eq!(rows(&window), ["edge 1: 5", "edge 2: 4", "edge 3: 4"]);
    window.harness.get_all_by_label("Pick vertex 2").next().unwrap().click();
    window.settle();
    assert_eq!(rows(&window)[2], "vertex 2: 3, 4, 0");
}

fn stale_values_are_marked_recomputed_and_compared(mut window: Window) {
    window.run("face_area");
    window.write_and_run(
        "InOut<Vertex, float3> position; FOR_EACH(V, v) { position[v] = 2.0f * position[v]; }",
    );
    window.follow("Recompute face.area");
    assert!(!window.shows_text("Recompute"));
    window.click("Compare with…");
    window.click("its values at step 3");
    assert_eq!(window.shown().as_deref(), Some("face.area_change"));
    assert_close(window.workspace().document.mesh().unwrap(), "area_change", [18.0; 2], 1e-6);
}

fn a_few_nan_are_ringed(mut window: Window) {
    window.write_and_run(
        "Out<Vertex, float> x; FOR_EACH(V, v) { x[v] = sqrt(v.id % 3 == 0 ? -1.0f : 1.0f); }",
    );
    let ringed = &window.workspace().display.scene().unwrap().shown.as_ref().unwrap().ringed;
    let places: Vec<_> = ringed.iter().map(|found| (found.index, found.centre())).collect();
    assert_eq!(places, [(0, dvec3(0.0, 0.0, 0.0)), (3, dvec3(0.0, 4.0, 0.0))]);
}

fn health_neighbours_and_distances(mut window: Window) {
    window.click("Health");
    window.click("boundary loops");
    assert_eq!(
        window
            .workspace()
            .picker
            .highlight(&window.workspace().document)
            .unwrap()
            .elements
            .host::<u32>()
            .unwrap(),
        [0, 2, 3, 4]
    );
    assert_eq!(window.workspace().display.scene().unwrap().ringed.len(), 4);

    window.harness.hover_at(window.place_of(dvec3(2.8, 0.2, 0.0)));
    window.until(|window| window.shows_text("vertex 1"));
    window.pick(dvec3(0.1, 0.2, 0.0));
    assert!(window.shows_text("patch 0, local id 0"));
    window.click("Measure");
    window.harness.get_all_by_label("Pick vertex 2").next().unwrap().click();
    window.settle();
    assert!(window.shows_text("5 from vertex 0"));
}

fn a_screenshot_has_the_size_asked_for(mut window: Window) {
    window.run("face_area");
    window.press(Modifiers::NONE, Key::F12);
    window.retype("Width", "700");
    window.retype("Height", "333");
    window.follow("Transparent background");
    window.click("Save as…");
    let path = window.folder.path().join("a.png");
    window.answer_path(&path);
    let picture = image::open(path).unwrap().into_rgba8();
    assert_eq!((picture.dimensions(), picture.get_pixel(2, 2)[3]), ((700, 333), 0));
    let in_bar = picture.enumerate_pixels().filter(|(x, _, pixel)| *x > 520 && pixel[3] > 200);
    assert!(in_bar.count() > 500);
}
