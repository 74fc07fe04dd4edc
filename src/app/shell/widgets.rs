//! Small things that egui makes long.

use egui::{Align, Layout, Response, Role, Ui, WidgetInfo, WidgetText};

/// Names a widget that has no text of its own, for screen readers and for tests.
pub fn set_label(widget: &Response, label: &str) {
    widget.ctx.accesskit_node_builder(widget.id, |node| node.set_label(label));
}

/// The same for something that is only painted, and so has no role either.
pub fn describe(area: &Response, role: Role, label: &str) {
    area.widget_info(|| WidgetInfo::labeled(role, true, label));
}

/// A label that is cut off where it does not fit.
pub fn truncated(ui: &mut Ui, text: impl Into<WidgetText>) -> Response {
    ui.add(egui::Label::new(text).truncate())
}

/// Whether Enter has just been pressed in a text field.
pub fn is_entered(field: &Response) -> bool {
    field.lost_focus() && field.ctx.input(|input| input.key_pressed(egui::Key::Enter))
}

/// Fills the rest of a row from its right end.
pub fn from_right<R>(ui: &mut Ui, contents: impl FnOnce(&mut Ui) -> R) -> R {
    ui.with_layout(Layout::right_to_left(Align::Center), contents).inner
}

/// Within [`from_right`], fills what is left of the row from its left end.
pub fn from_left<R>(ui: &mut Ui, contents: impl FnOnce(&mut Ui) -> R) -> R {
    ui.with_layout(Layout::left_to_right(Align::Center), contents).inner
}
