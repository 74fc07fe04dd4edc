//! The picked element: its values, its place and its neighbours.

use egui::{Align, RichText, Ui};

use super::{NAME_WIDTH, cell, drop_down, field, from_right, set_label};
use crate::analysis::format;
use crate::app::viewport::probe::{Neighbours, Probe};
use crate::app::{Action, Picked, Picker};
use crate::document::Document;
use crate::mesh::Domain;

pub fn inspector(ui: &mut Ui, probe: &mut Probe, document: &mut Document, picker: &mut Picker) {
    field(ui, "Click picks", "The kind of element that a click on the mesh picks", |ui, label| {
        let options = [None].into_iter().chain(Domain::ALL.map(Some));
        let name = |domain: &Option<Domain>| domain.map_or("what is shown", Domain::plural).into();
        drop_down(ui, label, &mut picker.domain, options, name);
    });
    let Some(picked) = picker.picked.as_ref() else {
        ui.weak("Click the mesh to read its values.");
        return;
    };
    heading(ui, probe, picked);
    let element = &picked.element;
    let index = element.index;
    if element.domain == Domain::Edge {
        ui.horizontal(|ui| edge_buttons(ui, index, document));
    }
    let mut clicked = None;
    ui.spacing_mut().item_spacing.y = 2.0;
    ui.spacing_mut().interact_size.y = 18.0;
    for (name, components) in &picked.values {
        ui.horizontal_top(|ui| {
            cell(ui, NAME_WIDTH + 26.0, Align::Min, name);
            let text = RichText::new(components.join("\n")).monospace().line_height(Some(17.0));
            ui.vertical(|ui| {
                ui.add_space(2.0);
                ui.add(egui::Label::new(text).selectable(true).wrap());
            });
        });
    }
    ui.add_space(4.0);
    if element.domain == Domain::Corner {
        for (domain, index) in
            [(Domain::Face, element.index / 3), (Domain::Vertex, element.vertices[0])]
        {
            field(ui, domain.name(), "", |ui, _| clicked = clicked.or(link(ui, (domain, index))));
        }
    }
    let drawn = probe.drawn().map(|found| found.query);
    let mut query = probe.query;
    for found in probe.surroundings().iter().flat_map(|found| &found.neighbours) {
        ui.horizontal_top(|ui| {
            ui.spacing_mut().button_padding = egui::vec2(4.0, 1.0);
            let name = format!("{:?}", found.query).replace("Oriented", "oriented ");
            let button = egui::Button::selectable(drawn == Some(found.query), name)
                .right_text("")
                .min_size(egui::vec2(NAME_WIDTH + 26.0, 0.0));
            if ui
                .add(button)
                .on_hover_text("Draw these neighbours on the surface, numbered in order")
                .clicked()
            {
                query = Some(found.query);
            }
            clicked = clicked.or(ui.horizontal_wrapped(|ui| neighbours(ui, found)).inner);
        });
    }
    probe.query = query;
    if let Some(element) = clicked {
        picker.pick(document, element);
    }
}

fn edge_buttons(ui: &mut Ui, edge: u32, document: &mut Document) {
    let all = [("Flip", "flip_edge"), ("Split", "split_edge"), ("Collapse", "collapse_edge")];
    for (label, operator) in all {
        let tip = crate::ops::Operator::named(operator).map_or("", |found| found.description());
        if ui.button(label).on_hover_text(tip).clicked() {
            document.edit(operator, [("edge", (edge as i32).into())]);
        }
    }
}

fn heading(ui: &mut Ui, probe: &Probe, Picked { element, patch, local_id, .. }: &Picked) {
    ui.horizontal(|ui| {
        ui.label(
            RichText::new(format!("{} {}", element.domain, element.index)).strong().size(15.0),
        );
        from_right(ui, |ui| {
            let button = egui::Button::new(Action::Measure.label()).selected(probe.is_measuring());
            Action::Measure.bind(ui.add(button));
        });
    });
    ui.weak(format!("patch {patch}, local id {local_id}"));
    match probe.anchor() {
        Some(anchor) if anchor == element => _ = ui.weak("Now pick where to measure to."),
        Some(anchor) => {
            let distance = format::brief(anchor.centre().distance(element.centre()));
            ui.label(format!("{distance} from {} {}", anchor.domain, anchor.index))
                .on_hover_text("In a straight line, between their centres");
        }
        None => {}
    }
}

/// Gives the one that was clicked.
fn neighbours(ui: &mut Ui, Neighbours { total, listed, .. }: &Neighbours) -> Option<(Domain, u32)> {
    let listed = match listed {
        Ok(listed) => listed,
        Err(cause) => {
            ui.weak("refused").on_hover_text(cause.to_string());
            return None;
        }
    };
    let mut clicked = None;
    for neighbour in listed {
        match neighbour {
            Some(element) => clicked = clicked.or(link(ui, (element.domain, element.index))),
            None => _ = ui.weak("invalid"),
        }
    }
    match total - listed.len() {
        0 if listed.is_empty() => _ = ui.weak("none"),
        0 => {}
        more => _ = ui.weak(format!("and {} more", format::count(more))),
    }
    clicked
}

fn link(ui: &mut Ui, (domain, index): (Domain, u32)) -> Option<(Domain, u32)> {
    let link = ui.link(RichText::new(index.to_string()).monospace());
    let label = format!("Pick {domain} {index}");
    set_label(&link, &label);
    link.on_hover_text(label).clicked().then_some((domain, index))
}
