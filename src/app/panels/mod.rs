//! A file for each panel, and the few widgets that they share.

mod attribute_menu;
mod attributes;
mod benchmark;
mod colors;
mod convergence;
mod display;
mod figure;
mod health;
mod help;
mod histogram;
mod history;
mod inspector;
mod kernel;
mod layers;
mod listing;
mod macros;
mod menu;
mod mesh_list;
mod notices;
mod operator_form;
mod operator_list;
mod over_time;
mod palette;
mod parameter;
mod plot;
mod questions;
mod reference;
mod screenshot;
mod status;
mod table;
mod tabs;
mod timeline;
mod timing;
mod trace;

pub use attributes::attributes;
pub use colors::colors;
pub use display::display;
use egui::{Align, ComboBox, Layout, Response, RichText, Ui};
pub use figure::figure;
pub use help::help;
pub use history::history;
pub use inspector::inspector;
pub use layers::layers;
pub use macros::macro_property;
pub use menu::menu;
pub use mesh_list::MeshList;
pub use notices::notices;
pub use operator_form::operator_form;
pub use operator_list::OperatorList;
pub use over_time::over_time;
pub use palette::Palette;
pub use questions::questions;
pub use reference::Reference;
pub use screenshot::ScreenshotForm;
pub use status::status;
pub use tabs::{Tab, Tabs};
pub use timeline::timeline;

use super::shell::widgets::{describe, from_left, from_right, is_entered, set_label, truncated};

/// The width of the names in a form.
const NAME_WIDTH: f32 = 74.0;

pub fn scrolled(ui: &mut Ui, contents: impl FnOnce(&mut Ui)) {
    egui::ScrollArea::vertical().auto_shrink(false).show(ui, contents);
}

/// A title, with a rule above it unless it is the panel's first.
fn section(ui: &mut Ui, title: &str) -> Response {
    if ui.cursor().top() > ui.max_rect().top() {
        ui.add_space(2.0);
        ui.separator();
    }
    let text = RichText::new(title.to_uppercase()).small().weak().extra_letter_spacing(0.8);
    ui.add(egui::Label::new(text).sense(egui::Sense::click()))
}

/// A section that a click on its title folds away.
pub fn folding(ui: &mut Ui, title: &str, contents: impl FnOnce(&mut Ui)) {
    let key = egui::Id::unique(("folded", title));
    let response = section(ui, title);
    // Asking a response locks the context, as `data_mut` does.
    let is_clicked = response.clicked();
    let is_folded = ui.data_mut(|data| {
        let is_folded = data.get_persisted_mut_or(key, false);
        *is_folded ^= is_clicked;
        *is_folded
    });
    fold_mark(ui, response.rect.right_center() + egui::vec2(9.0, 0.0), is_folded);
    response.on_hover_cursor(egui::CursorIcon::PointingHand);
    if !is_folded {
        ui.push_id(title, contents);
    }
}

fn fold_mark(ui: &Ui, centre: egui::Pos2, is_folded: bool) {
    let color = ui.visuals().weak_text_color();
    let corners = [[-3.0, -1.5], [3.0, -1.5], [0.0, 2.5]]
        .map(|[x, y]| centre + if is_folded { egui::vec2(y, -x) } else { egui::vec2(x, y) });
    ui.painter().add(egui::Shape::convex_polygon(corners.into(), color, egui::Stroke::NONE));
}

/// Whether `value` differs from what it was at the last frame.
fn has_changed<T: Clone + PartialEq + Send + Sync + 'static>(
    ui: &Ui,
    name: &str,
    value: T,
) -> bool {
    let key = egui::Id::unique(name);
    ui.data_mut(|data| data.get_temp_mut_or(key, None).replace(value.clone()) != Some(value))
}

/// A full-width entry of a list, with a remark at its right.
fn entry(ui: &mut Ui, is_selected: bool, text: impl Into<RichText>, remark: &str) -> Response {
    entry_with(ui, is_selected, text.into(), remark, egui::TextWrapMode::Truncate)
}

fn entry_with(
    ui: &mut Ui,
    is_selected: bool,
    text: RichText,
    remark: &str,
    wrapping: egui::TextWrapMode,
) -> Response {
    let name = text.text().to_owned();
    let remark = RichText::new(remark).monospace().size(11.0);
    let remark = if is_selected { remark } else { remark.weak() };
    let button = egui::Button::selectable(is_selected, egui::AtomExt::atom_shrink(text, true));
    let button = button.right_text(remark).wrap_mode(wrapping);
    let response = ui.add(button.min_size(egui::vec2(ui.available_width(), 0.0)));
    response.widget_info(|| {
        egui::WidgetInfo::selected(egui::Role::Button, ui.is_enabled(), is_selected, &name)
    });
    response
}

/// A row of a form. `widget` gets the id of the name, to be labelled by.
fn field<R>(ui: &mut Ui, name: &str, help: &str, widget: impl FnOnce(&mut Ui, egui::Id) -> R) -> R {
    let row = ui.horizontal(|ui| {
        let label = cell(ui, NAME_WIDTH, Align::Min, name);
        let label = if help.is_empty() { label } else { label.on_hover_text(help) };
        widget(ui, label.id)
    });
    row.inner
}

/// A [`field`] that a slider and its number fill.
fn slider(ui: &mut Ui, name: &str, help: &str, slider: egui::Slider) -> Response {
    field(ui, name, help, |ui, label| {
        ui.spacing_mut().slider_width = (ui.available_width() - 56.0).max(30.0);
        ui.add(slider).labelled_by(label)
    })
}

/// Text in a column of fixed width.
fn cell(ui: &mut Ui, width: f32, side: Align, text: impl Into<RichText>) -> Response {
    let layout = if side == Align::Max {
        Layout::right_to_left(Align::Center)
    } else {
        Layout::left_to_right(Align::Center)
    };
    let size = egui::vec2(width, ui.spacing().interact_size.y);
    let cell = ui.allocate_ui_with_layout(size, layout, |ui| {
        ui.set_min_size(size);
        truncated(ui, text.into())
    });
    cell.inner
}

/// A [`choice`] that fills the rest of a [`field`].
fn drop_down<T: PartialEq>(
    ui: &mut Ui,
    label: egui::Id,
    value: &mut T,
    options: impl IntoIterator<Item = T>,
    name: impl Fn(&T) -> String,
) -> Response {
    let list = ComboBox::from_id_salt(label).width(ui.available_width()).truncate();
    choice(ui, list, value, options, name).labelled_by(label)
}

/// Shows `list`, which sets `value` to one of `options`.
fn choice<T: PartialEq>(
    ui: &mut Ui,
    list: ComboBox,
    value: &mut T,
    options: impl IntoIterator<Item = T>,
    name: impl Fn(&T) -> String,
) -> Response {
    let list = list.selected_text(name(value)).show_ui(ui, |ui| {
        for option in options {
            let text = name(&option);
            ui.selectable_value(value, option, text);
        }
    });
    list.response
}
