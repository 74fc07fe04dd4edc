//! The mesh's attributes, by domain. A click shows one.

use egui::{RichText, Ui};

use super::{entry, from_left, from_right, set_label};
use crate::app::Workspace;
use crate::document::{Command, Lineage};
use crate::mesh::AttributeId;

pub fn attributes(ui: &mut Ui, workspace: &mut Workspace) {
    let document = &mut workspace.document;
    let Some(history) = document.history() else { return };
    let mut attributes: Vec<_> = history.mesh().attributes().iter().collect();
    attributes.sort_by_key(|attribute| attribute.domain());
    let (mut wanted, mut renewed) = (None, None);
    let height = (0.36 * ui.ctx().content_rect().height() - 100.0).max(110.0);
    let is_new = super::has_changed(ui, "last shown", document.shown().cloned());
    egui::ScrollArea::vertical().id_salt("attributes").max_height(height).show(ui, |ui| {
        ui.spacing_mut().item_spacing.y = 1.0;
        let plain = entry(ui, document.shown().is_none(), "None", "");
        if is_new && document.shown().is_none() {
            plain.scroll_to_me(None);
        }
        if plain.on_hover_text("Show the plain surface").clicked() {
            wanted = Some(None);
        }
        for attribute in attributes {
            let place = match (attribute.buffer().is_on_host(), attribute.buffer().is_on_device()) {
                (true, true) => "on the host and on the GPU",
                (false, _) => "on the GPU only",
                (_, false) => "on the host",
            };
            let (id, kind) = (attribute.id(), attribute.value_type().to_string());
            ui.horizontal(|ui| {
                from_right(ui, |ui| {
                    if stale_badge(ui, &history.current().lineage, id) {
                        renewed = Some(id.clone());
                    }
                    let is_shown = document.shown() == Some(id);
                    let response = from_left(ui, |ui| entry(ui, is_shown, id.to_string(), &kind));
                    if is_shown && is_new {
                        response.scroll_to_me(None);
                    }
                    if response.on_hover_text(format!("Show {id}, which is held {place}")).clicked()
                    {
                        wanted = Some(Some(id.clone()));
                    }
                });
            });
        }
    });
    if let Some(attribute) = wanted {
        document.show(attribute);
    }
    if let Some(id) = renewed {
        workspace.send(Command::Recompute(id));
    }
}

/// Shown only if the attribute is stale. Tells whether it was clicked.
fn stale_badge(ui: &mut Ui, lineage: &Lineage, id: &AttributeId) -> bool {
    let Some(reason) = lineage.staleness(id) else { return false };
    let text = RichText::new("stale").small().color(ui.visuals().warn_fg_color);
    let badge = ui
        .add_enabled(lineage.has_recipe(id), egui::Button::new(text))
        .on_hover_text(format!("{reason}. Click to recompute it"));
    set_label(&badge, &format!("Recompute {id}"));
    badge.on_disabled_hover_text(reason).clicked()
}
