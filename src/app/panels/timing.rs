//! What the current step cost to run and to show, and what measured each figure.

use egui::{Align, RichText, Ui};

use super::convergence::Convergence;
use super::{cell, from_right, scrolled, truncated};
use crate::analysis::format::milliseconds;
use crate::analysis::{summed, time_in};
use crate::app::{Records, theme};
use crate::compute::{Phase, Timing};
use crate::document::Document;

/// The sums that matter most, on one line.
pub fn totals(ui: &mut Ui, document: &Document, records: &Records) {
    let Some(history) = document.history() else { return };
    let run = history.current().timings.as_slice();
    let display = history.current().display_cost.as_ref().map_or(&[][..], |cost| &cost.0);
    let total = |timings: &[Timing], phase: Phase| {
        Some(format!("{} {}", phase.name(), milliseconds(time_in(phase, timings)?)))
    };
    let phases = [Phase::Read, Phase::Compile, Phase::Upload, Phase::Adjacency, Phase::Kernel]
        .map(|phase| total(run, phase));
    let frame = records.frame.milliseconds.map(|time| format!("frame {}", milliseconds(time)));
    let parts: Vec<_> =
        phases.into_iter().chain([total(display, Phase::HandOver), frame]).flatten().collect();
    let font = egui::TextStyle::Body.resolve(ui.style());
    let fits = |text: &String| {
        let line = ui.painter().layout_no_wrap(text.clone(), font.clone(), egui::Color32::WHITE);
        line.size().x < ui.available_width() - 16.0
    };
    let text = (0..=parts.len()).rev().map(|count| parts[..count].join("   ·   ")).find(fits);
    from_right(ui, |ui| ui.weak(text.unwrap_or_default()));
}

/// The current step's timeline, beside a plot of its loops, or else of its operator's earlier runs.
pub fn show(ui: &mut Ui, document: &Document, records: &Records, convergence: &mut Convergence) {
    let made_by =
        document.history().and_then(|history| history.current().recipe.invocations().pop());
    let name = made_by.map_or("", |invocation| invocation.operator().name());
    let runs = records.runs_of(name);
    let whole = ui.available_rect_before_wrap();
    let loops = document.history().map_or(&[][..], |history| &history.current().loops);
    let loops = Vec::from_iter(loops.iter().filter(|report| !report.series.is_empty()));
    let plot_width = match (loops.len(), runs.len()) {
        (1.., _) => (0.38 * whole.width()).clamp(180.0, 480.0),
        (_, 2..) if whole.width() > 540.0 => (0.22 * whole.width()).clamp(120.0, 240.0),
        _ => 0.0,
    };
    let (left, right) = whole.split_left_right_at_x(whole.right() - plot_width);
    if plot_width > 0.0 {
        let ui = &mut ui
            .new_child(egui::UiBuilder::new().max_rect(right.with_min_x(right.left() + 10.0)));
        if loops.is_empty() { plot(ui, runs) } else { convergence.show(ui, &loops) }
    }
    ui.scope_builder(egui::UiBuilder::new().max_rect(left), |ui| {
        scrolled(ui, |ui| table(ui, document, records))
    });
}

/// A bar for each run. Only those on the latest one's device are in colour.
fn plot(ui: &mut Ui, runs: &[(f64, String)]) {
    let longest = runs.iter().map(|run| run.0).fold(1e-9, f64::max);
    ui.add_space(5.0);
    let title = format!("{} runs, up to {}", runs.len(), milliseconds(longest));
    truncated(ui, RichText::new(title).small().weak());
    let (area, response) = ui.allocate_exact_size(
        egui::vec2(ui.available_width(), ui.available_height().min(110.0)),
        egui::Sense::hover(),
    );
    let width = (area.width() / runs.len() as f32).min(16.0);
    let (_, latest) = &runs[runs.len() - 1];
    rule(ui, area.x_range(), area.bottom());
    for (at, (time, device)) in runs.iter().enumerate() {
        let left = area.left() + width * at as f32;
        let top = area.bottom() - (area.height() * (time / longest) as f32).max(1.0);
        let bar = egui::Rect::from_x_y_ranges(left..=left + 0.8 * width, top..=area.bottom());
        ui.painter().rect_filled(bar, 0.0, bar_color(ui, device == latest));
    }
    let hovered = response
        .hover_pos()
        .and_then(|pointer| runs.get(((pointer.x - area.left()) / width) as usize));
    if let Some((time, device)) = hovered {
        response
            .on_hover_text_at_pointer(format!("{} in kernels, on {device}", milliseconds(*time)));
    }
}

fn bar_color(ui: &Ui, stands_out: bool) -> egui::Color32 {
    if stands_out { theme::accent(ui) } else { ui.visuals().weak_text_color().gamma_multiply(0.5) }
}

fn rule(ui: &Ui, width: impl Into<egui::Rangef>, y: f32) {
    ui.painter().hline(width, y, ui.visuals().widgets.noninteractive.bg_stroke);
}

fn table(ui: &mut Ui, document: &Document, records: &Records) {
    let Some(step) = document.history().map(|history| history.current()) else { return };
    ui.spacing_mut().item_spacing.y = 0.0;
    ui.spacing_mut().interact_size.y = 18.0;
    let loops = step.loops.iter().map(|own| ("REPEAT", own.line, own.to_string()));
    let solves = step.solves.iter().map(|own| ("SOLVE", own.line, own.to_string()));
    let mut reports = Vec::from_iter(loops.chain(solves));
    reports.sort_by_key(|report| report.1);
    group(ui, &step.label, &step.device, &step.timings, &reports);
    if let Some((timings, device)) = &step.display_cost {
        group(ui, "Showing it", device, timings, &[]);
    }
    title(ui, "Drawing it", &records.frame.adapter);
    match records.frame.milliseconds {
        Some(time) => row(ui, "frame", "visibility and shading", "adapter timestamps", time, None),
        None => _ = ui.weak("No frame has been timed."),
    }
}

fn title(ui: &mut Ui, what: &str, device: &str) {
    ui.add_space(5.0);
    ui.horizontal(|ui| {
        truncated(ui, RichText::new(what).strong());
        truncated(ui, RichText::new(format!("on {device}")).weak());
    });
}

/// Each of `reports` is a keyword, its line, and how it went.
fn group(
    ui: &mut Ui,
    what: &str,
    device: &str,
    timings: &[Timing],
    reports: &[(&str, usize, String)],
) {
    let timings = &summed(timings);
    let whole = timings.iter().map(|timing| timing.milliseconds).sum::<f64>().max(1e-9);
    title(ui, what, &format!("{device}: {} in all", milliseconds(whole)));
    for (keyword, line, report) in reports {
        ui.horizontal(|ui| {
            ui.add_space(10.0);
            cell(ui, 64.0, Align::Min, RichText::new(*keyword).weak());
            truncated(ui, RichText::new(format!("line {line}: {report}")));
        });
    }
    let starts = timings
        .iter()
        .scan(0.0, |end, timing| Some(std::mem::replace(end, *end + timing.milliseconds)));
    let mut parts: Vec<_> = timings.iter().zip(starts).collect();
    // What the user came to see goes first; the bars keep the order in time.
    parts.sort_by_key(|(timing, _)| timing.phase != Phase::Kernel);
    for (Timing { phase, name, milliseconds, clock }, start) in parts {
        let color = bar_color(ui, *phase == Phase::Kernel);
        let span = [start, start + milliseconds].map(|time| (time / whole) as f32);
        row(ui, phase.name(), name, clock.name(), *milliseconds, Some((span, color)));
    }
}

/// `bar` is its stretch of the group's timeline, on which the parts lie end to end.
fn row(
    ui: &mut Ui,
    phase: &str,
    name: &str,
    clock: &str,
    time: f64,
    bar: Option<([f32; 2], egui::Color32)>,
) {
    ui.horizontal(|ui| {
        ui.add_space(10.0);
        // With little room, the bar gives way to the name.
        let spare = ui.available_width() - 260.0;
        let name_width = (0.55 * spare).max(spare.min(200.0)).clamp(60.0, 320.0);
        cell(ui, 64.0, Align::Min, RichText::new(phase).weak());
        cell(ui, name_width, Align::Min, name);
        cell(ui, 84.0, Align::Max, RichText::new(milliseconds(time)).monospace());
        cell(
            ui,
            ui.available_width().min(if bar.is_some() { 72.0 } else { 120.0 }),
            Align::Min,
            RichText::new(clock).weak().small(),
        );
        let room = ui.available_rect_before_wrap();
        if let Some((span, color)) = bar.filter(|_| room.width() > 30.0) {
            let [start, end] = span.map(|share| room.left() + share * (room.width() - 16.0));
            let heights = egui::Rangef::point(room.center().y);
            rule(ui, room.left()..=room.right() - 14.0, room.center().y);
            ui.painter().rect_filled(
                egui::Rect::from_x_y_ranges(start..=end.max(start + 2.0), heights.expand(4.0)),
                2.0,
                color,
            );
        }
    });
}
