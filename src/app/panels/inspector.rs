//! The picked element and its values.

use egui::{RichText, Ui};

use super::{drop_down, field, section};
use crate::app::Workspace;
use crate::mesh::Domain;

pub(in crate::app) fn inspector(ui: &mut Ui, workspace: &mut Workspace) {
    section(ui, "Picked element");
    field(ui, "Click picks", "The kind of element that a click on the mesh picks", |ui, label| {
        let options = [None].into_iter().chain(Domain::ALL.map(Some));
        let name = |domain: &Option<Domain>| domain.map_or("what is shown", Domain::plural).into();
        drop_down(ui, label, &mut workspace.pick_domain, options, name);
    });
    let Some(picked) = workspace.picked() else {
        ui.weak("Click the mesh to read its values.");
        return;
    };
    let element = &picked.element;
    ui.label(RichText::new(format!("{} {}", element.domain, element.index)).strong().size(15.0));
    let list =
        |indices: &[u32]| vec![indices.iter().map(u32::to_string).collect::<Vec<_>>().join(", ")];
    let context = match element.domain {
        Domain::Vertex => vec![],
        Domain::Edge | Domain::Face => vec![("vertices".into(), list(&element.vertices))],
        Domain::Corner => vec![
            ("face".into(), list(&[element.index / 3])),
            ("vertex".into(), list(&element.vertices[..1])),
        ],
    };
    egui::Grid::new("values")
        .num_columns(2)
        .min_row_height(0.0)
        .min_col_width(super::NAME_WIDTH)
        .show(ui, |ui| {
            for (name, components) in context.iter().chain(&picked.values) {
                ui.with_layout(egui::Layout::top_down(egui::Align::Min), |ui| {
                    ui.set_width(100.0);
                    ui.add(egui::Label::new(name).truncate());
                });
                ui.add(
                    egui::Label::new(RichText::new(components.join("\n")).monospace())
                        .selectable(true)
                        .wrap(),
                );
                ui.end_row();
            }
        });
}
