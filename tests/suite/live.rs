//! The loop of writing kernels in the window.

use std::path::Path;

use egui::{Key, Modifiers, Role};
use egui_kittest::kittest::Queryable;
use meshlens::document::BackendChoice;
use meshlens::mesh::Domain;

use crate::driver::Window;
use crate::support::{ENDLESS, assert_mentions, values};

in_both_windows!(
    typing_and_sliding_replace_one_step,
    a_file_reruns_on_save_once_it_has_been_run,
    the_window_outlives_mistakes,
    play_is_one_step,
    dragging_the_face_count_decimates_as_it_goes,
);

fn height(factor: &str) -> String {
    format!(
        "In<Vertex, float3> position; Out<Vertex, float> h;\nParam<float> gain = 1;  // [0, 10]\n\
         FOR_EACH(V, v) {{ h[v] = {factor} * gain * position[v].y; }}\n"
    )
}

impl Window {
    fn top(&self) -> Option<f32> {
        Some(self.workspace().document.mesh()?.attribute("h").ok()?.values::<f32>().unwrap()[2])
    }
}

fn typing_and_sliding_replace_one_step(mut window: Window) {
    window.write_and_run(&height("1"));
    assert_eq!(
        (window.top(), window.shown(), window.steps()),
        (Some(4.), Some("vertex.h".into()), 2)
    );
    window.write_and_run(&height("2"));
    assert_eq!((window.top(), window.steps()), (Some(8.), 2));

    let slider = window.harness.get_by_role_and_label(Role::Slider, "gain").rect();
    window.drag(
        egui::PointerButton::Primary,
        slider.center(),
        slider.right_center() + egui::vec2(30., 0.),
    );
    assert_eq!((window.top(), window.steps()), (Some(80.), 2));
    let timings = &window.workspace().document.history().unwrap().current().timings;
    assert!(timings.iter().all(|timing| timing.phase != meshlens::compute::Phase::Compile));
    window.click("Undo");
    assert_eq!(window.top(), None);
}

fn dragging_the_face_count_decimates_as_it_goes(mut window: Window) {
    (0..4).for_each(|_| window.run("subdivide"));
    window.run("decimate");
    let slider = window.harness.get_by_role_and_label(Role::Slider, "faces").rect();
    let (button, modifiers) = (egui::PointerButton::Primary, Modifiers::NONE);
    let place = |share: f32| slider.left_center().lerp(slider.right_center(), share);
    window.harness.event(egui::Event::PointerMoved(place(0.5)));
    window.harness.event(egui::Event::PointerButton {
        pos: place(0.5),
        button,
        pressed: true,
        modifiers,
    });
    let counts = [0.6, 0.8, 1.1].map(|share| {
        window.harness.event(egui::Event::PointerMoved(place(share)));
        window.settle();
        window.mesh().count(Domain::Face)
    });
    assert!(counts[0] < counts[1] && counts[1] < counts[2] && counts[2] == 512, "{counts:?}");
    assert_eq!(window.steps(), 6);
}

fn a_file_reruns_on_save_once_it_has_been_run(mut window: Window) {
    let path = window.folder.path().join("lift.cu");
    let save_by_renaming = |text: &str| {
        std::fs::write(path.with_extension("tmp"), text).unwrap();
        std::fs::rename(path.with_extension("tmp"), &path).unwrap();
    };
    std::fs::write(&path, height("1")).unwrap();
    window.type_path(&path);
    save_by_renaming(&height("2"));
    window
        .until(|window| window.harness.get_by_label("Kernel source").value() == Some(height("2")));
    assert_eq!(window.steps(), 1);

    window.click("Run kernel");
    save_by_renaming(&height("3"));
    window.until(|window| window.top() == Some(12.));
    std::fs::write(&path, height("oops")).unwrap();
    window.until(|window| window.shows_text("Line 3: "));
    std::fs::write(&path, height("4")).unwrap();
    window.until(|window| window.top() == Some(16.));
    assert!(window.steps() == 2 && !window.shows_text("Line 3: "));
}

fn the_window_outlives_mistakes(mut window: Window) {
    window.write_and_run(&height("1"));
    for (factor, part) in
        [("nothing", "my_kernel.cu:3"), ("position[Vertex{v.id + 1}].x", "first at vertex 3")]
    {
        window.write_and_run(&height(factor));
        assert_mentions(window.last_message(), &[part]);
        assert!(window.harness.get_by_label("Kernel source").is_focused());
        assert_eq!((window.top(), window.shown()), (Some(4.), Some("vertex.h".into())));
    }
    window.harness.get_by_label("Go to vertex 3").click();
    window.settle();
    let picked = &window.workspace().picker.picked.as_ref().unwrap().element;
    assert_eq!((picked.domain, picked.index), (Domain::Vertex, 3));

    window.write(ENDLESS);
    window.harness.key_press_modifiers(Modifiers::COMMAND, Key::Enter);
    // The card takes the place of one of another size, and must not jump into position.
    let cancel = |window: &Window| Some(window.harness.query_by_label("Cancel")?.rect().right());
    window.until_busy(|window| cancel(window).is_some());
    let first_place = cancel(&window);
    window.harness.step();
    assert_eq!(cancel(&window), first_place);
    window.until_busy(|window| window.shows_text("kernel: my_kernel"));
    window.click("Cancel");
    assert_eq!((window.last_message(), window.top()), ("cancelled", Some(4.)));

    window.write_and_run(&height(r#"(printf("hello"), sqrt(1.5f - v.id))"#));
    assert!(window.shows_text("hellohello") && window.shows_text("Go to vertex 2"));
    assert_eq!((window.steps(), window.shown()), (2, Some("vertex.h".into())));
}

/// Not on CUDA, where whether the card goes on drawing is up to its driver.
#[test]
fn the_window_outlives_a_wild_pointer() {
    let mut window = Window::with_rectangle(BackendChoice::Cpu);
    window.write_and_run(&height("1"));
    window.write_and_run(&height("*(volatile float*)8"));
    assert_mentions(window.last_message(), &["crashed"]);
    assert_eq!(window.top(), Some(4.));
    window.write_and_run(&height("2"));
    assert_eq!((window.top(), window.shown()), (Some(8.), Some("vertex.h".into())));
}

fn play_is_one_step(mut window: Window) {
    window.write("InOut<Vertex, float3> position; FOR_EACH(V, v) { position[v].z += 1; }");
    window.harness.get_by_label("Play").click();
    let runs = |window: &Window| {
        let recipe = &window.workspace().document.history().unwrap().current().recipe;
        if let meshlens::document::Recipe::Runs(runs) = recipe { runs[0].1 } else { 0 }
    };
    window.until_busy(|window| runs(window) >= 5);
    window.click("Stop");
    let (mesh, runs) = (window.workspace().document.mesh().unwrap(), runs(&window));
    assert_eq!(mesh.positions().buffer().is_on_host(), window.backend == BackendChoice::Cpu);
    assert_eq!((values::<[f32; 3]>(mesh, "position")[0][2], window.steps()), (runs as f32, 2));
    assert!(window.shows_text(&format!("my_kernel × {runs}")));
}

#[test]
fn a_copy_of_a_built_in_is_saved_listed_and_never_lost() {
    let mut window = Window::with_rectangle(BackendChoice::Cpu);
    window.click("Source");
    window.click("Save");
    let saved =
        std::fs::read_to_string(window.folder.path().join("kernels/my_edge_length.cu")).unwrap();
    assert_eq!(saved, std::fs::read_to_string(Path::new("cuda/ops/edge_length.cu")).unwrap());

    window.write(&height("5"));
    ["New", "Scan", "Tab my_edge_length"].into_iter().for_each(|label| window.click(label));
    ["Close my_edge_length", "Keep mine"].into_iter().for_each(|label| window.click(label));
    assert_eq!(window.harness.get_by_label("Kernel source").value(), Some(height("5")));
    ["Close my_edge_length", "Discard mine"].into_iter().for_each(|label| window.click(label));
    assert!(window.harness.get_by_label("Kernel source").value().unwrap().contains("SCAN("));
    assert_eq!(window.steps(), 1);
    window.run("my_edge_length");
    assert_eq!(
        values::<f32>(window.workspace().document.mesh().unwrap(), "edge_length"),
        [3., 5., 4., 4., 3.]
    );
}

#[test]
fn an_expression_is_typed_and_shown() {
    let mut window = Window::with_rectangle(BackendChoice::Cpu);
    window.choose("expr");
    window.retype("value", "position.y + 1");
    window.press(Modifiers::NONE, Key::Enter);
    assert_eq!(window.shown().as_deref(), Some("vertex.expr"));
    assert_eq!(
        values::<f32>(window.workspace().document.mesh().unwrap(), "expr"),
        [1., 1., 5., 5.]
    );
}

mod verify {
    mod cuda {
        use super::super::*;

        #[test]
        #[ignore = "needs an NVIDIA GPU"]
        fn verify_leads_to_the_worst_element() {
            let mut window = Window::with_rectangle(BackendChoice::Cuda);
            window.write(&format!(
                "#ifdef __CUDACC__\n#define K v.id\n#else\n#define K 1\n#endif\n{}",
                height("K")
            ));
            window.click("Verify");
            assert_eq!(window.shown().as_deref(), Some("vertex.h_difference"));
            window.harness.get_by_label("Go to vertex 3").click();
            window.settle();
            assert_eq!(
                window.workspace().picker.picked.as_ref().unwrap().values[2],
                ("h_difference".into(), vec!["8".into()])
            );
        }
    }
}

#[test]
fn what_is_typed_after_ctrl_k_goes_into_the_editor() {
    let mut window = Window::with_rectangle(BackendChoice::Cpu);
    for turn in 1..3 {
        window.press(Modifiers::COMMAND, Key::K);
        window.press(Modifiers::NONE, Key::A);
        window.harness.event(egui::Event::Text("§".into()));
        window.settle();
        let source = window.harness.get_by_label("Kernel source").value().unwrap();
        assert_eq!((source.matches('§').count(), window.steps()), (turn, 1));
        window.click("Timing");
    }
}
