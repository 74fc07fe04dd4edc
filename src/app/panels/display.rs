//! How the surface is drawn, whatever is shown on it.

use clap::ValueEnum;
use egui::Ui;

use super::field;
use crate::app::{Action, Display, Settings};
use crate::render::{Clip, Style, UpAxis};

pub fn display(ui: &mut Ui, display: &mut Display, settings: &mut Settings) {
    let appearance = &mut settings.appearance;
    ui.horizontal_wrapped(|ui| {
        ui.spacing_mut().item_spacing.x = 2.0;
        for &style in Style::value_variants() {
            let action = Action::Style(style);
            action.bind(ui.selectable_label(appearance.style == style, action.label()));
        }
    });
    let mut is_clipped = appearance.clip.is_some();
    let has_points = display.scene().is_some_and(|scene| scene.has_stray_points());
    ui.horizontal_wrapped(|ui| {
        let points = has_points.then_some((Action::TogglePoints, &mut appearance.draws_points));
        let boxes = [
            (Action::ToggleEdges, &mut appearance.draws_edges),
            (Action::TogglePatches, &mut display.shows_patches),
            (Action::ToggleClip, &mut is_clipped),
        ];
        for (command, is_on) in boxes.into_iter().chain(points) {
            ui.checkbox(is_on, command.label()).on_hover_text(command.tooltip(ui.ctx()));
        }
    });
    appearance.clip = is_clipped.then(|| appearance.clip.unwrap_or_default());
    if let Some(Clip { axis, share, is_flipped }) = &mut appearance.clip {
        field(ui, "Clip across", "", |ui, _| {
            ui.spacing_mut().item_spacing.x = 2.0;
            for (choice, name) in [(UpAxis::X, "x"), (UpAxis::Y, "y"), (UpAxis::Z, "z")] {
                ui.selectable_value(axis, choice, name);
            }
            ui.add_space(6.0);
            ui.checkbox(is_flipped, "Flip").on_hover_text("Keep the other side");
        });
        field(ui, "Clip at", "Where the plane stands within the mesh's box", |ui, label| {
            ui.spacing_mut().slider_width = ui.available_width();
            ui.add(egui::Slider::new(share, 0.0..=1.0).show_value(false)).labelled_by(label);
        });
    }
}
