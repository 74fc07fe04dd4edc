//! The Benchmark tab: careful timings of the chosen operator, held against a pinned one.

use egui::{RichText, Ui};

use super::listing::Listing;
use super::{describe, set_label};
use crate::analysis::format::rate;
use crate::analysis::{Measurement, Sweep};
use crate::app::{Action, Records, Workspace};

const TITLES: [&str; 11] = [
    "",
    "operator",
    "revision",
    "median ms",
    "spread ms",
    "against the pin",
    "elements/s",
    "GB/s",
    "of copy",
    "after step",
    "conditions",
];

pub fn show(
    ui: &mut Ui,
    sweep: &mut Sweep,
    listing: &mut Option<Listing>,
    operator: &str,
    workspace: &mut Workspace,
) {
    ui.horizontal_wrapped(|ui| toolbar(ui, sweep, operator, workspace));
    egui::ScrollArea::both()
        .auto_shrink(false)
        .show(ui, |ui| table(ui, &mut workspace.records, listing));
}

fn toolbar(ui: &mut Ui, sweep: &mut Sweep, operator: &str, workspace: &mut Workspace) {
    let is_ready = workspace.document.mesh().is_some();
    let has_cuda = workspace.cuda.as_ref().is_some_and(Result::is_ok);
    let start = ui.add_enabled(is_ready, egui::Button::new(format!("Benchmark {operator}")));
    Action::Benchmark.bind(start);
    ui.checkbox(&mut sweep.flushes, "Flush cache")
        .on_hover_text("Fill the caches with something else before every kernel");
    let mut with_cuda = |is_on, label: &str, tip: &str| {
        let checkbox = ui.add_enabled(has_cuda, egui::Checkbox::new(is_on, label));
        checkbox.on_hover_text(tip).on_disabled_hover_text("This needs CUDA");
    };
    let tip = "On CUDA, time a kernel with blocks of 32 to 1024 threads";
    with_cuda(&mut sweep.sweeps, "Sweep blocks", tip);
    with_cuda(&mut sweep.uses_both, "CPU and CUDA", "Time it on both back ends");
    ui.add_enabled_ui(!workspace.records.measurements.is_empty(), |ui| {
        Action::ExportTimings.bind(ui.button("Export…"));
        if ui.button("Clear").on_hover_text("Forget these measurements").clicked() {
            workspace.records.clear_measurements();
        }
    });
}

fn table(ui: &mut Ui, records: &mut Records, listing: &mut Option<Listing>) {
    if records.measurements.is_empty() {
        ui.weak("A benchmark repeats the chosen operator until the noise settles. It changes neither the mesh nor the history.");
        return;
    }
    ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
    let grid = egui::Grid::new("measurements").striped(true).spacing([14.0, 1.0]);
    grid.min_col_width(0.0).show(ui, |ui| {
        for title in TITLES {
            ui.label(RichText::new(title).small().weak());
        }
        ui.end_row();
        let baseline = records.baseline;
        let mut last_place = String::new();
        for (index, measured) in records.measurements.iter().enumerate().rev() {
            let place = format!("On {}, by {}", measured.device, measured.clock);
            if place != last_place {
                spanning(ui, &place);
                last_place = place;
            }
            let is_pinned = records.baseline == Some(index);
            let pin = ui.selectable_label(is_pinned, "Pin").on_hover_text("Make this the baseline");
            set_label(&pin, &format!("Pin measurement {}", index + 1));
            if pin.clicked() {
                records.baseline = (!is_pinned).then_some(index);
            }
            let verdict = match baseline {
                Some(at) if at == index => "baseline".into(),
                Some(at) => measured.against(&records.measurements[at]),
                None => String::new(),
            };
            let (name, rest) = measured.op.split_once(' ').unwrap_or((&measured.op, ""));
            let name = name.rsplit(['/', '\\']).next().unwrap_or_default();
            shortened(ui, format!("{name} {rest}").trim_end(), 28);
            revision(ui, records, index, listing);
            row(ui, measured, verdict);
            ui.end_row();
            for pass in &measured.passes {
                if ui
                    .link("PTX")
                    .on_hover_text("Show the code that this pass is compiled to")
                    .clicked()
                {
                    *listing = Some(Listing::plain(format!("PTX of {}", pass.name), &pass.ptx));
                }
                spanning(ui, &format!("{}: {pass}", pass.name));
            }
        }
    });
}

fn revision(ui: &mut Ui, records: &Records, index: usize, listing: &mut Option<Listing>) {
    match (records.measurements[index].revision, records.changes_of(index)) {
        (Some(own), Some((other, [old, new]))) => {
            let link = ui
                .link(format!("{own}, changes"))
                .on_hover_text(format!("Show how its source differs from revision {other}"));
            set_label(&link, &format!("Changes in revision {own}"));
            if link.clicked() {
                *listing =
                    Some(Listing::difference(format!("From revision {other} to {own}"), old, new));
            }
        }
        (own, _) => _ = ui.label(own.map(|own| own.to_string()).unwrap_or_default()),
    }
}

fn row(ui: &mut Ui, measured: &Measurement, verdict: String) {
    let number = |ui: &mut Ui, text: Option<String>, width: usize| {
        ui.label(RichText::new(format!("{:>width$}", text.unwrap_or("-".into()))).monospace())
    };
    let state = if measured.settled { "settled" } else { "not settled" };
    number(ui, Some(format!("{:.4}", measured.kernel_ms.median)), 8)
        .on_hover_text(format!("Of all its kernels, in {} runs; {state}", measured.repeats));
    number(ui, Some(format!("{:.4}", measured.kernel_ms.spread)), 6)
        .on_hover_text("The distance between the quartiles");
    ui.label(RichText::new(verdict).strong());
    number(ui, Some(rate(measured.elements_per_s)), 8);
    number(ui, measured.gb_per_s.map(|rate| format!("{rate:.1}")), 5)
        .on_hover_text("At least: from what had to be read and written once");
    let copy = measured.copy_gb_per_s.map_or("Part of it ran on the host".into(), |rate| {
        format!("A plain copy there moves {rate:.1} GB/s")
    });
    number(ui, measured.share_of_copy.map(|share| format!("{:.0}%", 100.0 * share)), 4)
        .on_hover_text(copy);
    shortened(ui, measured.after.as_deref().unwrap_or_default(), 18);
    let block = measured.block_size.map(|size| format!(", blocks of {size}")).unwrap_or_default();
    ui.weak(format!("{}{block}", measured.cache));
}

fn shortened(ui: &mut Ui, text: &str, most: usize) {
    let start: String = text.chars().take(most).collect();
    ui.label(if start.len() < text.len() { start + "…" } else { start }).on_hover_text(text);
}

/// A row of the grid that widens no column.
fn spanning(ui: &mut Ui, text: &str) {
    let (place, response) = ui.allocate_exact_size(egui::vec2(1.0, 18.0), egui::Sense::hover());
    describe(&response, egui::Role::Label, text);
    let (font, color) = (egui::FontId::proportional(12.5), ui.visuals().weak_text_color());
    ui.painter().text(place.left_center(), egui::Align2::LEFT_CENTER, text, font, color);
    ui.end_row();
}
