//! The picked element's value, plotted against the frame. A click goes to that frame.

use egui::Ui;
use egui_plot::{Corner, HoverPosition, Legend, Line, Points, VLine};

use super::plot::{plot, series_colors};
use crate::analysis::format::brief;
use crate::app::{Workspace, theme};
use crate::render::NAN_COLOR;

const HEIGHT: f32 = 130.0;

pub fn over_time(ui: &mut Ui, Workspace { document, picker, survey, .. }: &mut Workspace) {
    let Some(element @ (domain, index)) = picker.element() else { return };
    survey.want(element);
    let names = survey.names(element);
    if names.is_none() || survey.is_running() {
        ui.ctx().request_repaint_after(std::time::Duration::from_millis(100));
    }
    let (samples, names) = match names {
        Some(names) if names.is_empty() => {
            ui.weak(format!("Show an attribute of {} to plot it.", domain.plural()));
            return;
        }
        Some(names) => (survey.samples(), names),
        None => Default::default(),
    };
    let (count, frame) = (document.meshes().frame_count(), document.meshes().frame());
    let mut chart =
        plot(ui, "over time", brief).height(HEIGHT).include_x(0.0).include_x(count as f64 - 1.0);
    if names.len() > 1 {
        chart = chart.legend(
            Legend::default().position(Corner::RightTop).text_style(egui::TextStyle::Small),
        );
    }
    let chart = chart.label_formatter(|hover| {
        let HoverPosition::NearDataPoint { plot_name, position, .. } = hover else { return None };
        Some(format!("frame {}\n{plot_name} {}", position.x, brief(position.y)))
    });
    let mut colors = series_colors(ui);
    if names.len() > 1 {
        colors = theme::AXES.map(theme::color).into();
    }
    let cursor = ui.visuals().weak_text_color();
    let shown = chart.show(ui, |plot| {
        plot.vline(VLine::new("", frame as f64).color(cursor).allow_hover(false));
        for (channel, (name, color)) in names.iter().zip(colors).enumerate() {
            let value = |at: usize| samples[at].values.get(channel).copied();
            let points: Vec<_> =
                (0..samples.len()).map(|at| [at as f64, value(at).unwrap_or(f64::NAN)]).collect();
            // The line breaks where a frame has no finite value.
            for part in points.split(|point| !point[1].is_finite()) {
                match part {
                    [] => {}
                    [only] => plot.points(Points::new(name, *only).color(color).radius(1.5)),
                    _ => plot.line(Line::new(name, part.to_vec()).color(color).width(1.5)),
                }
            }
            if let Some(first) = (0..samples.len()).find(|&at| value(at).is_some_and(f64::is_nan)) {
                plot.vline(
                    VLine::new("", first as f64).color(theme::color(NAN_COLOR)).allow_hover(false),
                );
            }
        }
        plot.pointer_coordinate().filter(|_| plot.response().clicked())
    });
    let title =
        format!("Plot of {} at {domain} {index} over {} frames", names.join(", "), samples.len());
    super::set_label(&shown.response, &title);
    shown.inner.into_iter().for_each(|point| document.go_to_frame(point.x.round() as usize));
}
