//! Macro properties: numbers, a bar chart, or a heat map.

use egui::{Rect, RichText, Sense, Ui, vec2};

use super::{cell, describe, truncated};
use crate::analysis::format;
use crate::app::theme;
use crate::mesh::{MacroProperty, MacroType, with_entries};
use crate::render::{ColorMap, Coloring, INFINITY_COLOR, NAN_COLOR};

const MOST_BARS: usize = 256;
/// Rows, and columns.
const MOST_CELLS: usize = 64;
/// So few entries read better as numbers.
const FEW: usize = 4;

pub fn macro_property(ui: &mut Ui, property: &MacroProperty) {
    ui.horizontal(|ui| {
        truncated(ui, format!("macro.{}", property.name()));
        ui.label(RichText::new(property.describe()).monospace().size(11.0).weak());
    });
    if property.shape().iter().product::<usize>() <= FEW {
        let text = RichText::new(format::entries(property, FEW)).monospace();
        ui.add(egui::Label::new(text).selectable(true));
    } else if let &[rows @ ..=FEW, columns @ ..=FEW] = property.shape()
        && matches!(property.macro_type(), MacroType::F32 | MacroType::F64)
    {
        matrix(ui, property, [rows, columns]);
    } else {
        plot(ui, property);
    }
}

fn matrix(ui: &mut Ui, property: &MacroProperty, [rows, columns]: [usize; 2]) {
    let width = ui.available_width() / columns as f32 - ui.spacing().item_spacing.x;
    for row in 0..rows {
        ui.horizontal(|ui| {
            for value in (0..columns).map(|column| number(property, row * columns + column)) {
                let is_plain = value == 0.0 || (1e-3..1e4).contains(&value.abs());
                let text = if is_plain { format!("{value:.3}") } else { format!("{value:.1e}") };
                let text = RichText::new(text).monospace().size(11.0);
                cell(ui, width, egui::Align::Max, text).on_hover_text(format::exact(value));
            }
        });
    }
}

fn plot(ui: &mut Ui, property: &MacroProperty) {
    let shape = property.shape();
    let entries: usize = shape.iter().product();
    let width = shape[shape.len() - 1];
    let is_chart = width == entries;
    let rows = (entries / width).min(MOST_CELLS);
    let columns = width.min(if is_chart { MOST_BARS } else { MOST_CELLS });
    let drawn: Vec<_> = (0..rows * columns)
        .map(|at| number(property, at / columns * width + at % columns))
        .collect();
    let finite = drawn.iter().copied().filter(|value| value.is_finite());
    let start = if is_chart { [0.0; 2] } else { [f64::MAX, f64::MIN] };
    let scale = Coloring::new(
        ColorMap::Viridis,
        finite.fold(start, |[low, high], value| [low.min(value), high.max(value)]),
    );

    let height = if is_chart {
        56.0
    } else {
        (rows as f32 * ui.available_width() / columns as f32).clamp(24.0, 140.0)
    };
    let (area, response) =
        ui.allocate_exact_size(vec2(ui.available_width(), height), Sense::hover());
    let kind = if is_chart { "Bar chart" } else { "Heat map" };
    describe(&response, egui::Role::Image, &format!("{kind} of {}", property.name()));
    let cell = area.size() / vec2(columns as f32, rows as f32);
    let y_of = |value: f64| area.bottom() - height * scale.place_of(value) as f32;
    for (at, &value) in drawn.iter().enumerate() {
        let whole = Rect::from_min_size(
            area.min + cell * vec2((at % columns) as f32, (at / columns) as f32),
            cell,
        );
        let (shape, color) = if !value.is_finite() {
            (whole, theme::color(if value.is_nan() { NAN_COLOR } else { INFINITY_COLOR }))
        } else if is_chart {
            let widths = whole.x_range().shrink(cell.x * 0.08);
            let heights = y_of(value.max(0.0)) - 0.5..=y_of(value.min(0.0)) + 0.5;
            (Rect::from_x_y_ranges(widths, heights), theme::accent(ui))
        } else {
            (whole, theme::color(scale.color_at(scale.place_of(value))))
        };
        ui.painter().rect_filled(shape, 0.0, color);
    }
    let [low, high] = scale.range.map(format::brief);
    let part =
        if drawn.len() < entries { &format!(", in the first {rows} by {columns}") } else { "" };
    ui.label(RichText::new(format!("from {low} to {high}{part}")).small().weak());
    if let Some(place) = response.hover_pos().map(|pointer| (pointer - area.min) / cell) {
        let entry = (place.y as usize).min(rows - 1) * width + (place.x as usize).min(columns - 1);
        let index = |axis: usize| entry / shape[axis + 1..].iter().product::<usize>() % shape[axis];
        let indices: String = (0..shape.len()).map(|axis| format!("[{}]", index(axis))).collect();
        let value = with_entries!(property, values => format!("{:?}", values[entry]));
        response.on_hover_text_at_pointer(format!("{indices} = {value}"));
    }
}

#[allow(clippy::unnecessary_cast, reason = "one of the types is f64 already")]
fn number(property: &MacroProperty, entry: usize) -> f64 {
    with_entries!(property, values => values[entry] as f64)
}
