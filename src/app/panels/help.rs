//! The list of mouse and keyboard controls.

use crate::app::Action;

const MOUSE: [(&str, &str); 8] = [
    ("Drag", "Orbit, about the pick if it is in view"),
    ("Right, middle or Shift drag", "Pan"),
    ("Scroll or pinch", "Zoom to the cursor"),
    ("Click", "Pick an element; with a tool, select it"),
    ("Shift, Ctrl", "While selecting: add, subtract"),
    ("Double-click a cell", "Change its value"),
    ("Ctrl+Space, then Tab", "In the editor: offer completions, and take one"),
    ("Tab, Shift+Tab", "In the editor: indent the selected lines more, or less"),
];

pub fn help(context: &egui::Context, is_open: &mut bool) {
    let window = egui::Window::new(Action::Help.label()).collapsible(false).resizable(false);
    window.open(is_open).anchor(egui::Align2::CENTER_CENTER, [0.0, 0.0]).show(context, |ui| {
        let keys = Action::all().map(|command| (command.keys(context), command.description()));
        let controls =
            MOUSE.into_iter().map(|(control, effect)| (control.into(), effect)).chain(keys);
        let height = 0.75 * context.content_rect().height();
        egui::ScrollArea::vertical().max_height(height).show(ui, |ui| {
            egui::Grid::new("controls").min_row_height(0.0).spacing([24.0, 4.0]).show(ui, |ui| {
                for (control, effect) in controls {
                    ui.strong(control);
                    ui.label(effect);
                    ui.end_row();
                }
            });
        });
        ui.weak(concat!("meshlens ", env!("CARGO_PKG_VERSION")));
    });
}
