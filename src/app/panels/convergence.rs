//! The values in a loop's condition, plotted against the iteration.

use egui::{RichText, Ui};
use egui_plot::{Corner, GridInput, GridMark, HoverPosition, Legend, Line, Plot, Points};

use crate::analysis::format::brief;
use crate::app::theme;
use crate::kernel::{LoopReport, Series};

/// Positive values that span more than this factor start on a log scale.
const WIDE_RANGE: f64 = 100.0;
const MOST_MARKS: f64 = 4.0;

/// What the user has chosen.
#[derive(Default)]
pub struct Convergence {
    is_logarithmic: Option<bool>,
    /// That of the loop.
    line: usize,
}

impl Convergence {
    /// At first, the one that took the most turns.
    pub fn show(&mut self, ui: &mut Ui, loops: &[&LoopReport]) {
        let Some(report) = loops.iter().rev().max_by_key(|own| (own.line == self.line, own.turns))
        else {
            return;
        };
        let mut is_logarithmic =
            self.is_logarithmic.unwrap_or_else(|| report.series.iter().any(spans_widely));
        ui.horizontal(|ui| {
            for own in loops {
                let title = RichText::new(format!("Loop at line {}", own.line)).small();
                match loops.len() {
                    1 => _ = ui.weak(title),
                    _ if ui.selectable_label(own.line == report.line, title).clicked() => {
                        self.line = own.line
                    }
                    _ => {}
                }
            }
            super::from_right(ui, |ui| {
                if ui.checkbox(&mut is_logarithmic, RichText::new("Log scale").small()).changed() {
                    self.is_logarithmic = Some(is_logarithmic);
                }
            });
        });
        let value_at = move |y: f64| if is_logarithmic { 10f64.powf(y) } else { y };
        let plot = Plot::new(("convergence", is_logarithmic))
            .legend(Legend::default().position(Corner::RightTop).text_style(egui::TextStyle::Small))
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
            .y_axis_formatter(move |mark, _| {
                let is_power = is_logarithmic && mark.value.fract() == 0.0;
                if is_power { format!("1e{}", mark.value) } else { brief(value_at(mark.value)) }
            })
            .label_formatter(move |hover| {
                let HoverPosition::NearDataPoint { plot_name, position, .. } = hover else {
                    return None;
                };
                Some(format!(
                    "iteration {}\n{plot_name} {}",
                    position.x,
                    brief(value_at(position.y))
                ))
            });
        let colors =
            [theme::accent(ui)].into_iter().chain(theme::AXES.map(theme::color).into_iter().rev());
        let shown = plot.show(ui, |plot| {
            for (series, color) in report.series.iter().zip(colors.cycle()) {
                let placed = |&(turn, value): &(u32, f64)| {
                    [turn.into(), if is_logarithmic { value.log10() } else { value }]
                };
                let points = Vec::from_iter(
                    series.points.iter().map(placed).filter(|point| point[1].is_finite()),
                );
                match points.len() {
                    1 => plot.points(Points::new(&series.name, points).color(color).radius(3.0)),
                    _ => plot.line(Line::new(&series.name, points).color(color).width(1.5)),
                }
            }
        });
        super::set_label(&shown.response, &format!("Plot of {report}"));
    }
}

fn spans_widely(series: &Series) -> bool {
    let values = series
        .points
        .iter()
        .map(|point| point.1)
        .filter(|value| value.is_finite() && *value != 0.0);
    let (low, high) =
        values.fold((f64::INFINITY, 0f64), |(low, high), value| (low.min(value), high.max(value)));
    low > 0.0 && high > WIDE_RANGE * low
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
