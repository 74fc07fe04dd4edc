//! The bar under the viewport that plays, steps and scrubs through frames.

use std::collections::BTreeMap;

use egui::{Rect, RichText, Ui, vec2};

use super::{from_left, from_right, set_label};
use crate::app::Action;
use crate::app::offscreen::options::RATES;
use crate::app::shell::icons::{Icon, action_button};
use crate::document::Document;

/// With less room, the bar leaves what the menus also have to them.
const ROOMY: f32 = 560.0;
const MOST_LISTED: usize = 5;

pub fn timeline(ui: &mut Ui, document: &mut Document) {
    let is_roomy = ui.available_width() > ROOMY;
    ui.horizontal(|ui| {
        let play = if document.playback.is_playing() { Icon::Pause } else { Icon::Play };
        ui.scope(|ui| {
            ui.spacing_mut().item_spacing.x = 2.0;
            for (action, icon) in [
                (Action::PreviousFrame, Icon::Previous),
                (Action::PlayFrames, play),
                (Action::NextFrame, Icon::Next),
            ] {
                action_button(ui, icon, action, vec2(28.0, 21.0), false);
            }
        });
        from_right(ui, |ui| {
            if is_roomy {
                Action::Animate.bind(ui.button("Export…"));
                Action::FindFirstNan.bind(ui.button("First NaN"));
            }
            let rate = egui::DragValue::new(&mut document.playback.rate).range(RATES).speed(0.2);
            let rate = ui.add(rate.max_decimals(1).min_decimals(0).suffix(" fps"));
            set_label(
                &rate.on_hover_text("Frames a second, if they can be shown that fast"),
                "Frames a second",
            );
            let (frame, last) = (document.meshes().frame(), document.meshes().frame_count() - 1);
            let digits = last.to_string().len();
            let place = ui.label(RichText::new(format!("{frame:digits$} / {last}")).monospace());
            let file = document.history().and_then(|own| own.sequence()?.path(own.frame()));
            file.into_iter()
                .for_each(|file| _ = place.clone().on_hover_text(file.to_string_lossy()));
            let broken = document.meshes().broken_frames();
            broken_frames(ui, &broken);
            from_left(ui, |ui| slider(ui, document, &broken));
        });
    });
}

fn broken_frames(ui: &mut Ui, broken: &BTreeMap<usize, String>) {
    if !broken.is_empty() {
        let causes =
            broken.iter().take(MOST_LISTED).map(|(frame, cause)| format!("Frame {frame}: {cause}"));
        let label =
            ui.colored_label(ui.visuals().error_fg_color, format!("{} broken", broken.len()));
        label.on_hover_text(Vec::from_iter(causes).join("\n"));
    }
}

fn slider(ui: &mut Ui, document: &mut Document, broken: &BTreeMap<usize, String>) {
    let (mut frame, last) = (document.wanted_frame(), document.meshes().frame_count() - 1);
    ui.spacing_mut().slider_width = ui.available_width().max(20.0);
    let slider = egui::Slider::new(&mut frame, 0..=last)
        .show_value(false)
        .smart_aim(false)
        .trailing_fill(true);
    let response = ui.add(slider.handle_shape(egui::style::HandleShape::Circle));
    set_label(&response, "Frame");
    // As far as egui lets the middle of the handle go.
    let track = response.rect.shrink2(vec2(response.rect.height() / 2.5, 0.0));
    for &frame in broken.keys() {
        let centre = track.lerp_inside(vec2(frame as f32 / last.max(1) as f32, 0.5));
        let mark = Rect::from_center_size(centre, vec2(2.0, 14.0));
        ui.painter().rect_filled(mark, 0.0, ui.visuals().error_fg_color);
    }
    // Held on a broken frame, it would ask for that again and again.
    if response.changed() && !(response.dragged() && broken.contains_key(&frame)) {
        document.go_to_frame(frame);
    }
}
