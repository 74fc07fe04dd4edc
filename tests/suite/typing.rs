//! The keys of the kernel editor.

use egui::{Key, Modifiers};
use egui_kittest::kittest::Queryable;
use meshlens::document::BackendChoice;

use crate::driver::Window;
use crate::support::values;

fn editing(source: &str) -> Window {
    let mut window = Window::with_rectangle(BackendChoice::Cpu);
    window.write(source);
    window
}

impl Window {
    fn source(&self) -> String {
        self.harness.get_by_label("Kernel source").value().unwrap()
    }
}

#[test]
fn lines_are_indented_and_commented() {
    let mut window = editing("ONCE {");
    for line in ["if (1) {", "é();", "}", "}"] {
        window.key(Key::Enter);
        window.type_text(line);
    }
    let typed = "ONCE {\n    if (1) {\n        é();\n    }\n}";
    assert_eq!(window.source(), typed);
    window.key(Key::ArrowUp);
    window.press(Modifiers::COMMAND, Key::Slash);
    assert_eq!(window.source(), "ONCE {\n    if (1) {\n        é();\n    // }\n}");
    window.press(Modifiers::COMMAND, Key::Slash);
    assert_eq!(window.source(), typed);
    window.press(Modifiers::COMMAND, Key::A);
    window.press(Modifiers::SHIFT, Key::Tab);
    assert_eq!(window.source(), "ONCE {\nif (1) {\n    é();\n}\n}");
}

#[test]
fn text_is_found_and_replaced() {
    let mut window = editing("é sum; Sum; summit");
    window.press(Modifiers::COMMAND, Key::F);
    window.type_text("sum");
    assert!(window.shows_text("1 of 3"));
    window.key(Key::Enter);
    window.retype("Replacement", "sum2");
    window.click("Replace");
    assert_eq!(window.source(), "é sum; sum2; summit");
    window.click("Replace all");
    assert_eq!(window.source(), "é sum2; sum22; sum2mit");
}

#[test]
fn completion_explains_and_declares() {
    let mut window = editing("Out<Vertex, float> x;\nFOR_EACH(V, v) { x[v] = ");
    for (typed, help) in [
        ("length_", "dot product"),
        ("(posi", "In<Vertex, float3> position;"),
        ("[v]) + context.vertex_a", "a third of the area"),
    ] {
        window.type_text(typed);
        assert!(window.shows_text(help), "{typed}");
        window.key(Key::Tab);
    }
    window.type_text("(v); }");
    window.press(Modifiers::COMMAND, Key::Enter);
    assert_eq!(values::<f32>(window.mesh(), "x"), [4., 11., 29., 18.]);
}

#[test]
fn the_editor_stands_beside_the_view_and_the_reference_opens() {
    let mut window = editing("");
    window.press(Modifiers::COMMAND | Modifiers::SHIFT, Key::K);
    let [code, view] =
        ["Kernel source", "Viewport"].map(|label| window.harness.get_by_label(label).rect());
    assert!(code.center().x < view.left() && code.height() > 600.0, "{code}, {view}");
    window.click("Help");
    window.harness.get_by_label_contains("Kernel reference").click();
    window.settle();
    window.click("Queries");
    assert!(window.shows_text("The two vertices of an edge"));
}
