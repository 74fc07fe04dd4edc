//! The mesh's attributes, by domain. A click shows one.

use egui::Ui;

use super::{entry, section};
use crate::app::Workspace;
use crate::document::format;

pub(in crate::app) fn attributes(ui: &mut Ui, workspace: &mut Workspace) {
    section(ui, "Attributes");
    let Some(mesh) = workspace.mesh() else { return };
    let mut attributes: Vec<_> = mesh.attributes().iter().collect();
    attributes.sort_by_key(|attribute| attribute.domain());
    let mut wanted = None;
    egui::ScrollArea::vertical().id_salt("attributes").max_height(240.0).show(ui, |ui| {
        ui.spacing_mut().item_spacing.y = 1.0;
        if entry(ui, workspace.shown().is_none(), "None", "")
            .on_hover_text("Show the plain surface")
            .clicked()
        {
            wanted = Some(None);
        }
        for attribute in attributes {
            let place = match (attribute.buffer().is_on_host(), attribute.buffer().is_on_device()) {
                (true, true) => "on the host and on the GPU",
                (false, _) => "on the GPU only",
                (_, false) => "on the host",
            };
            let (id, kind) = (attribute.id(), attribute.value_type().to_string());
            let response = entry(ui, workspace.shown() == Some(id), id.to_string(), &kind);
            if response.on_hover_text(format!("Show {id}, which is held {place}")).clicked() {
                wanted = Some(Some(id.clone()));
            }
        }
    });
    for property in mesh.macros() {
        let title = format!("macro.{}  {}", property.name(), property.describe());
        let list = egui::CollapsingHeader::new(title).id_salt(property.name()).default_open(true);
        list.show(ui, |ui| ui.monospace(format::entries(property, 32)));
    }
    if let Some(attribute) = wanted {
        workspace.show(attribute);
    }
}
