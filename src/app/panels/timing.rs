//! What the current step cost to run and to show, and what measured each figure.

use egui::{Align, RichText, Ui};

use super::cell;
use crate::app::viewport::FrameTime;
use crate::app::{Workspace, theme};
use crate::compute::{Phase, Timing};
use crate::document::format::milliseconds;
use crate::document::summed;

/// The sums that matter most, on one line.
pub(super) fn totals(ui: &mut Ui, workspace: &Workspace, frame_time: &FrameTime) {
    let Some(document) = workspace.document() else { return };
    let run = document.current().timings.as_slice();
    let display = workspace.display_cost().map_or(&[][..], |cost| &cost.0);
    let total = |timings: &[Timing], phase: Phase| {
        let times =
            timings.iter().filter(|timing| timing.phase == phase).map(|timing| timing.milliseconds);
        Some(format!("{} {}", phase.name(), milliseconds(times.reduce(|a, b| a + b)?)))
    };
    let phases =
        [Phase::Read, Phase::Compile, Phase::Upload, Phase::Kernel].map(|phase| total(run, phase));
    let frame = frame_time.milliseconds.map(|time| format!("frame {}", milliseconds(time)));
    let parts: Vec<_> =
        phases.into_iter().chain([total(display, Phase::HandOver), frame]).flatten().collect();
    ui.with_layout(egui::Layout::right_to_left(Align::Center), |ui| {
        ui.add(egui::Label::new(RichText::new(parts.join("   ·   ")).weak()).truncate());
    });
}

pub(super) fn table(ui: &mut Ui, workspace: &Workspace, frame_time: &FrameTime) {
    let Some(step) = workspace.document().map(|document| document.current()) else { return };
    ui.spacing_mut().item_spacing.y = 0.0;
    ui.spacing_mut().interact_size.y = 18.0;
    group(ui, &step.label, &step.device, &step.timings);
    if let Some((timings, device)) = workspace.display_cost() {
        group(ui, "Showing it", device, timings);
    }
    title(ui, "Drawing it", &frame_time.adapter);
    match frame_time.milliseconds {
        Some(time) => {
            row(ui, ["frame", "visibility and shading", "adapter timestamps"], time, None)
        }
        None => _ = ui.weak("No frame has been timed."),
    }
}

fn title(ui: &mut Ui, what: &str, device: &str) {
    ui.add_space(5.0);
    ui.horizontal(|ui| {
        ui.add(egui::Label::new(RichText::new(what).strong()).truncate());
        ui.add(egui::Label::new(RichText::new(format!("on {device}")).weak()).truncate());
    });
}

fn group(ui: &mut Ui, what: &str, device: &str, timings: &[Timing]) {
    title(ui, what, device);
    let timings = &summed(timings);
    let longest = timings.iter().map(|timing| timing.milliseconds).fold(1e-9, f64::max);
    for Timing { phase, name, milliseconds, clock } in timings {
        let color = if *phase == Phase::Kernel {
            theme::accent(ui)
        } else {
            ui.visuals().weak_text_color().gamma_multiply(0.5)
        };
        let bar = ((milliseconds / longest) as f32, color);
        row(ui, [phase.name(), name, clock.name()], *milliseconds, Some(bar));
    }
}

fn row(ui: &mut Ui, [phase, name, clock]: [&str; 3], time: f64, bar: Option<(f32, egui::Color32)>) {
    ui.horizontal(|ui| {
        ui.add_space(10.0);
        let name_width = (ui.available_width() - 310.0).clamp(40.0, 230.0);
        cell(ui, 72.0, Align::Min, RichText::new(phase).weak());
        cell(ui, name_width, Align::Min, name);
        cell(ui, 92.0, Align::Max, RichText::new(milliseconds(time)).monospace());
        cell(ui, ui.available_width().min(120.0), Align::Min, RichText::new(clock).weak().small());
        let room = ui.available_rect_before_wrap();
        if let Some((share, color)) = bar.filter(|_| room.width() > 20.0) {
            let size = egui::vec2((share * (room.width() - 12.0)).max(2.0), 8.0);
            ui.painter().rect_filled(
                egui::Align2::LEFT_CENTER.align_size_within_rect(size, room),
                2.0,
                color,
            );
        }
    });
}
