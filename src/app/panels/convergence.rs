//! The values in a loop's condition, plotted against the iteration.

use egui::{RichText, Ui};
use egui_plot::{Corner, HoverPosition, Legend, Line, Points};

use super::plot::{plot, series_colors};
use crate::analysis::format::brief;
use crate::kernel::{LoopReport, Series};

/// Positive values that span more than this factor start on a log scale.
const WIDE_RANGE: f64 = 100.0;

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
        let label = move |y: f64| {
            if is_logarithmic && y.fract() == 0.0 { format!("1e{y}") } else { brief(value_at(y)) }
        };
        let plot = plot(ui, ("convergence", is_logarithmic), label)
            .legend(Legend::default().position(Corner::RightTop).text_style(egui::TextStyle::Small))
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
        let colors = series_colors(ui).into_iter();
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
