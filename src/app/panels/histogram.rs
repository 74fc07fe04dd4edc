//! The spread of the shown values, with a handle at each end of the colour range.

use egui::{Rect, Response, Sense, Stroke, Ui, pos2, vec2};

use crate::analysis::format;
use crate::app::theme;
use crate::render::{Coloring, Shown};

const BINS: usize = 56;
const HEIGHT: f32 = 50.0;
const MARGIN: egui::Vec2 = vec2(5.0, 3.0);

pub fn histogram(ui: &mut Ui, shown: &Shown, coloring: &mut Coloring) {
    let Some(full) = shown.full_range(coloring.is_logarithmic).filter(|[low, high]| low < high)
    else {
        return;
    };
    let (area, response) =
        ui.allocate_exact_size(vec2(ui.available_width(), HEIGHT), Sense::drag());
    super::describe(&response, egui::Role::Image, "Histogram");
    let axis = drag_handles(ui, &response, full, coloring);
    paint(ui, area, &shown.sample, axis, *coloring);
    let basis = if shown.sample.len() < shown.summary.finite {
        format!("a sample of {}", format::count(shown.sample.len()))
    } else {
        "all".into()
    };
    let tip = format!("The spread of {basis} finite values. Drag a handle to set the range");
    response.on_hover_cursor(egui::CursorIcon::ResizeHorizontal).on_hover_text(tip);
}

/// Gives the scale of the horizontal axis.
fn drag_handles(ui: &Ui, response: &Response, full: [f64; 2], coloring: &mut Coloring) -> Coloring {
    let plot = response.rect.shrink2(MARGIN);

    // The axis reaches somewhat past the range, but not to every outlier; it holds still in a drag.
    let padded = [
        coloring.value_at(-0.4).max(full[0]).min(coloring.range[0]),
        coloring.value_at(1.4).min(full[1]).max(coloring.range[1]),
    ];
    let fresh = Coloring { range: if padded[0] < padded[1] { padded } else { full }, ..*coloring };
    let place_under = |x: f32| f64::from((x - plot.left()) / plot.width()).clamp(0.0, 1.0);
    if let Some(press) =
        ui.input(|input| input.pointer.press_origin()).filter(|_| response.drag_started())
    {
        let is_high = place_under(press.x)
            > (fresh.place_of(coloring.range[0]) + fresh.place_of(coloring.range[1])) / 2.0;
        ui.data_mut(|data| data.insert_temp(response.id, (fresh, usize::from(is_high))));
    }
    let held = ui
        .data(|data| data.get_temp::<(Coloring, usize)>(response.id))
        .filter(|_| response.dragged());
    let axis = held.map_or(fresh, |held| held.0);
    if let Some(((_, end), pointer)) = held.zip(response.interact_pointer_pos()) {
        let value = axis.value_at(place_under(pointer.x));
        let [low, high] = coloring.range;
        coloring.range[end] = if end == 0 { value.min(high) } else { value.max(low) };
    }
    axis
}

fn paint(ui: &Ui, area: Rect, sample: &[f64], axis: Coloring, coloring: Coloring) {
    let mut counts = [0; BINS];
    let places = sample.iter().map(|&value| axis.place_of(value));
    for place in places.filter(|place| (0.0..=1.0).contains(place)) {
        counts[((place * BINS as f64) as usize).min(BINS - 1)] += 1;
    }
    let tallest = counts.iter().copied().max().unwrap_or(0).max(1);
    let painter = ui.painter_at(area);
    let plot = area.shrink2(MARGIN);
    let x_of = |place: f64| plot.left() + plot.width() * place as f32;
    painter.rect_filled(area, 4.0, ui.visuals().widgets.inactive.bg_fill);
    for (bin, &count) in counts.iter().enumerate().filter(|(_, count)| **count > 0) {
        let [left, middle, right] = [0.0, 0.5, 1.0].map(|part| (bin as f64 + part) / BINS as f64);
        let top = plot.bottom() - (plot.height() * count as f32 / tallest as f32).max(1.5);
        let place = coloring.place_of(axis.value_at(middle));
        let color = theme::color(coloring.color_at(place))
            .gamma_multiply(if (0.0..=1.0).contains(&place) { 1.0 } else { 0.55 });
        painter.rect_filled(
            Rect::from_min_max(pos2(x_of(left), top), pos2(x_of(right) - 0.5, plot.bottom())),
            0.0,
            color,
        );
    }
    for x in coloring.range.map(|end| x_of(axis.place_of(end).clamp(0.0, 1.0))) {
        let color = ui.visuals().strong_text_color();
        painter.vline(x, area.y_range(), Stroke::new(1.0, color));
        painter.rect_filled(
            Rect::from_center_size(pos2(x, area.center().y), vec2(5.0, 14.0)),
            2.0,
            color,
        );
    }
}
