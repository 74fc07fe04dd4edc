//! What the window's small plots have in common.

use egui::{Color32, Ui};
use egui_plot::{GridInput, GridMark, Plot};

use crate::app::theme;

const MOST_MARKS: f64 = 4.0;

/// Of values against whole numbers, which always shows all of them. `label` gives the text for a height.
pub fn plot<'a>(ui: &Ui, id: impl egui::AsIdSalt, label: impl Fn(f64) -> String + 'a) -> Plot<'a> {
    Plot::new(id)
        .allow_zoom(false)
        .allow_drag(false)
        .allow_scroll(false)
        .allow_boxed_zoom(false)
        .show_background(false)
        .show_grid([false, true])
        .grid_color(ui.visuals().widgets.noninteractive.bg_stroke.color)
        .grid_spacing(8.0..=60.0)
        .x_grid_spacer(round_marks(1.0))
        .y_grid_spacer(round_marks(f64::MIN_POSITIVE))
        .y_axis_min_width(30.0)
        .y_axis_formatter(move |mark, _| label(mark.value))
}

pub fn series_colors(ui: &Ui) -> Vec<Color32> {
    [theme::accent(ui)].into_iter().chain(theme::AXES.map(theme::color).into_iter().rev()).collect()
}

/// A few round values, at least `least` apart. The default has room for no labels in so low a plot.
fn round_marks(least: f64) -> impl Fn(GridInput) -> Vec<GridMark> {
    egui_plot::uniform_grid_spacer(move |GridInput { bounds: (low, high), .. }| {
        let wanted = ((high - low) / MOST_MARKS).max(least);
        let power = 10f64.powf(wanted.log10().floor());
        let step = [1.0, 2.0, 5.0].into_iter().find(|factor| factor * power >= wanted);
        [step.unwrap_or(10.0) * power; 3]
    })
}
