//! The Health tab: what is irregular about the mesh. A click on a line highlights its elements.

use egui::{RichText, Ui};

use super::entry;
use crate::analysis::format::count;
use crate::app::{Fetch, Picker};
use crate::compute::Buffer;
use crate::document::Document;
use crate::mesh::{Health, HealthLine};
use crate::render::Highlight;

#[derive(Default)]
pub struct HealthTab {
    report: Fetch<[u64; 2], Health<Buffer>>,
    /// This takes longer, and the rest does not wait for it.
    intersections: Fetch<[u64; 2], HealthLine<Buffer>>,
}

impl HealthTab {
    pub fn show(&mut self, ui: &mut Ui, document: &mut Document, picker: &mut Picker) {
        let Some(mesh) = document.mesh().cloned() else { return };
        if document.playing().is_some() {
            ui.weak("The mesh is examined once it has stopped playing.");
            return;
        }
        let key = [mesh.numbering(), mesh.positions().buffer().id()];
        let own = mesh.clone();
        let examine = move || own.beside(|job| own.examine(job));
        let health = match self.report.want(&document.tasks, key, || examine) {
            Some(Ok(health)) => health,
            Some(Err(error)) => {
                ui.colored_label(ui.visuals().error_fg_color, error.to_string());
                return;
            }
            None => {
                ui.weak("Examining the mesh…");
                return;
            }
        };
        let search = move || mesh.beside(|job| mesh.intersection_line(job));
        let intersections = self.intersections.want(&document.tasks, key, || search);
        let lines: Vec<_> =
            health.lines.iter().chain(intersections.into_iter().flatten()).collect();
        ui.add_space(4.0);
        ui.spacing_mut().item_spacing = egui::vec2(24.0, 1.0);
        ui.columns(2, |columns| {
            for (at, line) in lines.iter().enumerate() {
                line_of(&mut columns[at / 7], line, document, picker);
            }
            let mut waiting =
                |remark| entry(&mut columns[1], false, Health::INTERSECTIONS_TITLE, remark);
            match intersections {
                None => drop(waiting("counting…")),
                Some(Err(error)) => drop(waiting("unknown").on_hover_text(error.to_string())),
                Some(Ok(_)) => {}
            }
            let genus = health.genus.map_or("undefined".into(), count);
            let tip = "The number of handles. Only a consistently wound manifold has one";
            entry(&mut columns[1], false, "genus", &genus).on_hover_text(tip);
            let tip = "A seam is two border edges that coincide exactly and run opposite ways";
            entry(&mut columns[1], false, "surface", health.verdict()).on_hover_text(tip);
        });
        next_link(ui, &lines, document, picker);
    }
}

fn line_of(ui: &mut Ui, line: &HealthLine<Buffer>, document: &mut Document, picker: &mut Picker) {
    let is_lit = picker.highlight(document).is_some_and(|lit| lit.title == line.title);
    let mut text = RichText::new(line.title);
    if line.is_defect && line.count > 0 && !is_lit {
        text = text.color(ui.visuals().warn_fg_color);
    }
    let tip = format!("Highlight {} {}", count(line.elements.word_count()), line.domain.plural());
    if entry(ui, is_lit, text, &count(line.count)).on_hover_text(tip).clicked() {
        let highlight = Highlight {
            title: line.title.into(),
            domain: line.domain,
            elements: line.elements.clone(),
        };
        picker.set_highlight(document, (!is_lit && highlight.count() > 0).then_some(highlight));
    }
}

fn next_link(
    ui: &mut Ui,
    lines: &[&HealthLine<Buffer>],
    document: &mut Document,
    picker: &mut Picker,
) {
    let Some(lit) = picker.highlight(document).cloned() else { return };
    let Ok(next) = lit.after(picker.index_in(lit.domain)) else { return };
    ui.add_space(6.0);
    let row = ui.horizontal_wrapped(|ui| {
        ui.spacing_mut().item_spacing.x = 8.0;
        ui.add_space(8.0);
        ui.weak(format!("Highlighted {}: {}.", lit.domain.plural(), count(lit.count())));
        if ui.link(format!("Go to {} {next}", lit.domain)).clicked() {
            picker.jump_to(document, (lit.domain, next));
        }
        let Some(line) = lines.iter().find(|line| line.title == lit.title) else { return };
        if ui.link("Select them").clicked() {
            picker.set_highlight(document, None);
            document.edit("select_health", [("line", line.key.into())]);
        }
        if let Some(operator) = remedy(line)
            && ui.link(format!("Run {operator}")).clicked()
        {
            document.edit(operator, []);
        }
    });
    if super::has_changed(ui, "highlighted line", lit.title.clone()) {
        row.response.scroll_to_me(None);
    }
}

fn remedy(line: &HealthLine<Buffer>) -> Option<&'static str> {
    match line.key {
        "boundary_loops" => Some("fill_holes"),
        "nonmanifold_edges" | "nonmanifold_vertices" => Some("split_nonmanifold"),
        "duplicate_vertices" | "seam_edges" => Some("weld"),
        "unreferenced_vertices" | "duplicate_faces" | "degenerate_faces" => Some("clean"),
        "miswound_edges" => Some("orient"),
        Health::INTERSECTIONS => Some("wrap"),
        _ => None,
    }
}
