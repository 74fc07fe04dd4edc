//! How the shown attribute is coloured, and where its extremes are.

use std::ops::RangeInclusive;

use egui::{RichText, Ui};

use super::histogram::histogram;
use super::{drop_down, field, from_right, set_label, slider};
use crate::analysis::format;
use crate::app::{Action, AttributeStyle, Workspace};
use crate::render::{ColorMap, Coloring, Reading, Shown};

pub fn colors(ui: &mut Ui, workspace: &mut Workspace) {
    let Some(scene) = workspace.display.scene().cloned() else { return };
    let Some(shown) = &scene.shown else {
        ui.weak("No attribute is shown.");
        return;
    };
    let id = shown.attribute.id().clone();
    let mut style = workspace.display.style(&id);
    let options = Reading::options(&scene.mesh, &shown.attribute);
    if options.len() > 1 {
        let mut reading = shown.reading;
        field(ui, "Read as", "What of each value is shown", |ui, label| {
            drop_down(ui, label, &mut reading, options, |reading| {
                reading.name(shown.attribute.value_type())
            });
        });
        if reading != shown.reading {
            style = AttributeStyle { reading: Some(reading), ..AttributeStyle::default() };
        }
    }
    if matches!(shown.reading, Reading::Mapped(_)) {
        mapping(ui, shown, &mut style);
        if workspace.remote.is_some() || workspace.document.meshes().frame_count() > 1 {
            holding(ui, workspace, shown, &mut style);
        }
    }
    if shown.reading == Reading::Checker {
        let count = (&mut style.checks, Coloring::USUAL_CHECKS);
        count_slider(
            ui,
            "Checks",
            "How many there are to one unit of uv",
            count,
            1..=Coloring::MOST_CHECKS,
        );
    }
    workspace.display.set_style(id, style);
    statistics(ui, shown);
    super::attribute_menu::attribute_menus(ui, workspace, shown);
}

fn mapping(ui: &mut Ui, shown: &Shown, style: &mut AttributeStyle) {
    let before = style.coloring(shown);
    let mut after = before;
    field(ui, "Colour map", "", |ui, label| {
        let maps = ColorMap::ALL.into_iter().filter(|&map| shown.accepts(map));
        drop_down(ui, label, &mut after.map, maps, |map| map.name().into());
    });
    if after.map != before.map {
        style.map = Some(after.map);
    }
    if after.map == ColorMap::Labels {
        return;
    }
    histogram(ui, shown, &mut after);

    let help = "The values at the two ends of the map. Drag one, or click and type.";
    field(ui, "Range", help, |ui, _| range_ends(ui, shown.offset, before, &mut after.range));
    if after.range != before.range {
        style.range = Some(after.range);
    }
    ui.horizontal_wrapped(|ui| {
        ui.spacing_mut().item_spacing.x = 2.0;
        let robust =
            "Leave out the lowest and highest 2%, so that outliers cannot flatten the picture";
        ui.selectable_value(&mut style.range, None, "Auto").on_hover_text(robust);
        if let Some(full) = shown.full_range(before.is_logarithmic) {
            ui.selectable_value(&mut style.range, Some(full), "Full")
                .on_hover_text("From the least to the greatest value");
        }
        ui.add_space(8.0);
        let scale = ui.add_enabled(
            shown.can_be_logarithmic(),
            egui::Checkbox::new(&mut style.is_logarithmic, "Log"),
        );
        if scale
            .on_hover_text("A logarithmic scale")
            .on_disabled_hover_text("It needs values above zero")
            .changed()
        {
            style.range = None;
        }
        ui.add_space(4.0);
        ui.checkbox(&mut style.has_isolines, "Isolines")
            .on_hover_text("Lines at equal steps of the range, where values are interpolated");
    });
    if style.has_isolines {
        let count = (&mut style.isoline_steps, Coloring::USUAL_ISOLINE_STEPS);
        count_slider(
            ui,
            "Steps",
            "Into how many the isolines cut the range",
            count,
            2..=Coloring::MOST_ISOLINE_STEPS,
        );
    }
}

fn count_slider(
    ui: &mut Ui,
    name: &str,
    help: &str,
    (chosen, usual): (&mut Option<u32>, u32),
    range: RangeInclusive<u32>,
) {
    let mut count = chosen.unwrap_or(usual);
    if slider(ui, name, help, egui::Slider::new(&mut count, range).logarithmic(true)).changed() {
        *chosen = Some(count);
    }
}

/// For values that change by themselves, whose automatic range would change with them.
fn holding(ui: &mut Ui, workspace: &mut Workspace, shown: &Shown, style: &mut AttributeStyle) {
    let coloring = style.coloring(shown);
    if coloring.map == ColorMap::Labels {
        return;
    }
    field(ui, "Hold range", "Keep one range while the values change", |ui, _| {
        ui.spacing_mut().item_spacing.x = 4.0;
        if ui.button("As now").on_hover_text("Keep the range that is shown now").clicked() {
            (style.map, style.range) = (Some(coloring.map), Some(coloring.range));
        }
        if workspace.document.meshes().frame_count() > 1 {
            let Workspace { survey, .. } = workspace;
            let button = ui.add(egui::Button::new("All frames").selected(survey.wants_range));
            if button
                .on_hover_text("Go through all frames, and take in the range of each")
                .clicked()
            {
                survey.wants_range ^= true;
                ui.ctx().request_repaint();
            }
            if survey.wants_range {
                ui.spinner();
            }
        }
    });
}

/// The range as it was `before` bounds each end, and sets how fast a drag moves it.
fn range_ends(ui: &mut Ui, offset: f64, before: Coloring, range: &mut [f64; 2]) {
    let [low, high] = before.range;
    let step = (high - low).max(low.abs() * 1e-6).max(1e-30) / 200.0;
    let steps = if before.is_logarithmic {
        [low, high].map(|end| step.min(end / 100.0))
    } else {
        [step; 2]
    };
    let floor = if before.is_logarithmic { f64::MIN_POSITIVE } else { f64::MIN };
    let width = (ui.available_width() - ui.spacing().item_spacing.x) / 2.0;
    // Or a long number would widen the panel.
    ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Truncate);
    let limits = [("Lowest value", floor..=high), ("Highest value", low..=f64::MAX)];
    for ((end, (name, limit)), step) in range.iter_mut().zip(limits).zip(steps) {
        let drag = egui::DragValue::new(end)
            .speed(step)
            .range(limit)
            .update_while_editing(false)
            .max_decimals(15)
            .custom_formatter(|value, _| match low == high {
                true => format::reported(value, offset),
                false => format::to_resolution(value + offset, step),
            })
            .custom_parser(|text| Some(format::typed_number(text)? - offset));
        set_label(&ui.add_sized([width, ui.spacing().interact_size.y], drag), name);
    }
}

fn statistics(ui: &mut Ui, shown: &Shown) {
    let summary = shown.summary;
    let is_mapped = matches!(shown.reading, Reading::Mapped(_));
    let number = |value: Option<f64>| {
        value.filter(|_| is_mapped).map(|value| format::reported(value, shown.offset))
    };
    let count = |count: usize| (count > 0).then(|| format::count(count));
    let rows = [
        ("Maximum", number(summary.max.map(|max| max.value)), Some(Action::FindMaximum)),
        ("Mean", number(summary.mean()), None),
        ("Minimum", number(summary.min.map(|min| min.value)), Some(Action::FindMinimum)),
        ("NaN", count(summary.nan), Some(Action::FindNan)),
        ("Infinite", count(summary.infinite), None),
    ];
    ui.scope(|ui| {
        ui.spacing_mut().item_spacing.y = 0.0;
        ui.spacing_mut().interact_size.y = 18.0;
        for (name, text, command) in rows {
            let Some(text) = text else { continue };
            field(ui, name, "", |ui, _| {
                ui.label(RichText::new(text).monospace());
                from_right(ui, |ui| {
                    let Some(command) = command else { return };
                    let link = ui.link(if command == Action::FindNan { "next" } else { "find" });
                    set_label(&link, command.label());
                    command.bind(link);
                });
            });
        }
    });
}
