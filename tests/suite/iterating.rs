//! Loops, solves and matrices in the window.

use egui::{Key, Modifiers};
use egui_kittest::kittest::Queryable;
use meshlens::compute::Channel;
use meshlens::document::Source;
use meshlens::glam::dvec3;
use meshlens::render::Reading;

use crate::driver::Window;
use crate::support::bytes_of;

in_both_windows!(
    a_loop_is_plotted_and_a_bad_solve_leads_to_its_vertex,
    a_matrix_is_shown_read_and_saved
);

fn a_loop_is_plotted_and_a_bad_solve_leads_to_its_vertex(mut window: Window) {
    let source = "Out<Vertex, float> x; Temp<Vertex, float> rhs; Macro<float> left = 1;
        FOR_EACH(V, v) { rhs[v] = v.id == 2 ? TWO : 1; }
        SOLVE(x, 1, 1, rhs);
        REPEAT(50); ONCE { left /= 10; } UNTIL(left < 5e-6f);";
    window.write_and_run(&source.replace("TWO", "2"));
    window.click("Timing");
    assert!(window.shows_text("Plot of 6 of at most 50 turns, left 1.00e-6"));
    assert!(window.shows_text("1 set-up") && window.shows_text("residual"));
    let is_logarithmic = |window: &Window| {
        use egui_kittest::kittest::NodeT;
        window.harness.get_by_label("Log scale").accesskit_node().toggled() == Some(true.into())
    };
    assert!(is_logarithmic(&window));
    window.follow("Log scale");
    assert!(!is_logarithmic(&window));

    window.write_and_run(&source.replace("TWO", "NAN"));
    assert!(window.last_message().contains("`rhs` is NaN"), "{}", window.last_message());
    window.harness.get_all_by_label("Go to vertex 2").next().unwrap().click();
    window.settle();
    assert_eq!(window.picked(), (meshlens::mesh::Domain::Vertex, 2));
}

fn a_matrix_is_shown_read_and_saved(mut window: Window) {
    window.write_and_run(
        "In<Vertex, float3> position; Out<Vertex, float2x2> strain;
         FOR_EACH(V, v) { strain[v] = {position[v].x, 1, -2, position[v].y}; }",
    );
    let shown = |window: &Window| {
        let shown = window.workspace().display.scene().unwrap().shown.as_ref().unwrap();
        (shown.reading, shown.extent().unwrap())
    };
    assert_eq!(shown(&window), (Reading::Mapped(Channel::Magnitude), [5f64.sqrt(), 30f64.sqrt()]));
    for (word, channel, extent) in [
        ("determinant", Channel::Determinant, [2.0, 14.0]),
        ("m11", Channel::Component(3), [0.0, 4.0]),
    ] {
        window.harness.get_by_role_and_label(egui::Role::ComboBox, "Read as").click();
        window.settle();
        window.click(word);
        assert_eq!(shown(&window), (Reading::Mapped(channel), extent));
    }
    window.pick(dvec3(2.9, 3.8, 0.0));
    assert!(window.shows_text(" 3 1\n-2 4"));
    window.click("Table");
    assert!(window.shows_text("strain.m10"));

    let (before, path) = (bytes_of(window.mesh()), window.folder.path().join("a.meshlens"));
    window.press(Modifiers::COMMAND, Key::S);
    window.answer_path(&path);
    assert_eq!(bytes_of(window.restarted(Source::File(path)).mesh()), before);
}
