//! How the surface is drawn, and how the shown attribute is coloured.

use egui::{RichText, Ui};

use super::{drop_down, field, section};
use crate::app::Workspace;
use crate::app::commands::Command;
use crate::app::look::Look;
use crate::app::settings::Settings;
use crate::document::format;
use crate::render::{ColorMap, Reading, Shown};

pub(in crate::app) fn display(ui: &mut Ui, workspace: &mut Workspace, settings: &mut Settings) {
    section(ui, "Display");
    ui.horizontal_wrapped(|ui| {
        ui.spacing_mut().item_spacing.x = 2.0;
        for command in Command::STYLES {
            if let Command::Style(style) = command {
                ui.selectable_value(&mut settings.style, style, command.label())
                    .on_hover_text(command.tooltip(ui.ctx()));
            }
        }
        ui.add_space(6.0);
        let edges = Command::ToggleEdges;
        ui.checkbox(&mut settings.draws_edges, edges.label())
            .on_hover_text(edges.tooltip(ui.ctx()));
    });

    let Some((mesh, shown)) =
        workspace.scene().and_then(|scene| Some((&scene.mesh, scene.shown.as_ref()?)))
    else {
        return;
    };
    let id = shown.attribute.id().clone();
    let (mut look, options) = (workspace.look(&id), Reading::options(mesh, &shown.attribute));
    if options.len() > 1 {
        let mut reading = shown.reading;
        field(ui, "Read as", "What of each vector is shown", |ui, label| {
            drop_down(ui, label, &mut reading, options, |reading| reading.name().into());
        });
        if reading != shown.reading {
            look = Look { reading: Some(reading), ..Look::default() };
        }
    }
    if matches!(shown.reading, Reading::Mapped(_)) {
        mapping(ui, shown, &mut look);
        statistics(ui, shown);
    }
    workspace.set_look(id, look);
}

fn mapping(ui: &mut Ui, shown: &Shown, look: &mut Look) {
    let before = look.coloring(shown);
    let mut after = before;
    field(ui, "Colour map", "", |ui, label| {
        let maps = ColorMap::ALL.into_iter().filter(|&map| shown.accepts(map));
        drop_down(ui, label, &mut after.map, maps, |map| map.name().into());
    });
    if after.map != before.map {
        look.map = Some(after.map);
    }
    if after.map == ColorMap::Labels {
        return;
    }

    let [low, high] = before.range;
    let step = (high - low).max(low.abs() * 1e-6).max(1e-30) / 200.0;
    field(
        ui,
        "Range",
        "The values at the two ends of the map. Drag one, or click and type.",
        |ui, _| {
            let width = (ui.available_width() - ui.spacing().item_spacing.x) / 2.0;
            let limits = [("Lowest value", f64::MIN..=high), ("Highest value", low..=f64::MAX)];
            for (end, (name, limit)) in after.range.iter_mut().zip(limits) {
                let drag =
                    egui::DragValue::new(end).speed(step).range(limit).update_while_editing(false);
                let drag = drag
                    .max_decimals(15)
                    .custom_formatter(|value, _| format::to_resolution(value + shown.offset, step))
                    .custom_parser(|text| {
                        Some(
                            text.trim()
                                .replace(',', ".")
                                .parse::<f64>()
                                .ok()
                                .filter(|x| x.is_finite())?
                                - shown.offset,
                        )
                    });
                let response = ui.add_sized([width, ui.spacing().interact_size.y], drag);
                ui.ctx().accesskit_node_builder(response.id, |node| node.set_label(name));
            }
        },
    );
    if after.range != before.range {
        look.range = Some(after.range);
    }
    field(ui, "", "", |ui, _| {
        ui.spacing_mut().item_spacing.x = 2.0;
        let robust =
            "Leave out the lowest and highest 2%, so that outliers cannot flatten the picture";
        ui.selectable_value(&mut look.range, None, "Automatic").on_hover_text(robust);
        if let Some(extent) = shown.extent() {
            ui.selectable_value(&mut look.range, Some(extent), "Full")
                .on_hover_text("From the least to the greatest value");
        }
    });
}

fn statistics(ui: &mut Ui, shown: &Shown) {
    let Some(([least, greatest], mean)) = shown.extent().zip(shown.summary.mean()) else { return };
    ui.scope(|ui| {
        ui.spacing_mut().item_spacing.y = 0.0;
        ui.spacing_mut().interact_size.y = 18.0;
        for (name, value) in [("Maximum", greatest), ("Mean", mean), ("Minimum", least)] {
            let text = format::reported(value, shown.offset);
            field(ui, name, "Of all finite values", |ui, _| {
                ui.label(RichText::new(text).monospace())
            });
        }
    });
}
