//! Finding an operator or a command by the words that users know.

use egui::{Key, Modifiers};
use meshlens::document::BackendChoice;
use meshlens::ops::Operator;

use crate::command_line::{folder, printed};
use crate::driver::Window;

#[test]
fn every_operator_is_in_one_group() {
    let listed = printed(&folder(), "ops");
    for operator in Operator::all() {
        let start = format!("  {} ", operator.name());
        assert_eq!(listed.lines().filter(|line| line.starts_with(&start)).count(), 1, "{start}");
    }
    let repairs = listed.split("\n\n").find(|group| group.starts_with("Repair:")).unwrap();
    assert!(repairs.contains("  fill_holes ") && !repairs.contains("  decimate "));
}

#[test]
fn the_list_knows_other_tools_names() {
    use egui_kittest::kittest::Queryable;
    let mut window = Window::with_rectangle(BackendChoice::Cpu);
    for (words, found, passed_over) in [
        ("simplify", "decimate", "remesh"),
        ("repair", "fill_holes", "decimate"),
        ("uv", "parameterize", "dedup"),
        ("Merge by Distance", "weld", "merge"),
        ("hausdorff", "distance", "geodesic"),
    ] {
        window.retype("Search operators", words);
        let is_listed =
            |name| window.harness.query_by_role_and_label(egui::Role::Button, name).is_some();
        assert!(is_listed(found) && !is_listed(passed_over), "{words}");
    }
}

#[test]
fn the_palette_runs_operators_and_commands() {
    let mut window = Window::with_rectangle(BackendChoice::Cpu);
    for (words, held, vertices) in
        [("subdivision", Modifiers::COMMAND, 9), ("undo", Modifiers::NONE, 4)]
    {
        window.press(Modifiers::COMMAND | Modifiers::SHIFT, Key::P);
        window.type_text(words);
        window.press(held, Key::Enter);
        assert_eq!(window.vertices(), vertices, "{words}");
    }
}
