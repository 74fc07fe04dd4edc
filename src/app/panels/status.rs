//! The status bar: the mesh's size, the time of the last step, and the way that results take.

use egui::{RichText, Ui};

use super::{from_right, truncated};
use crate::analysis::format::{count, milliseconds};
use crate::app::Workspace;
use crate::mesh::Domain;
use crate::render::Route;

pub fn status(ui: &mut Ui, workspace: &Workspace) {
    ui.horizontal(|ui| {
        ui.style_mut().override_font_id = Some(egui::FontId::proportional(12.5));
        if let Some(history) = workspace.document.history() {
            let (step, mesh) = (history.current(), history.mesh());
            // Counting edges would build them, here on the UI thread.
            let is_known = |domain: &Domain| mesh.topology().known_count(*domain).is_some();
            for domain in [Domain::Vertex, Domain::Edge, Domain::Face].into_iter().filter(is_known)
            {
                let number = mesh.count(domain);
                ui.label(format!("{} {}", count(number), domain.noun(number)));
                if let Some((remark, tip)) = remark_on(domain, workspace) {
                    ui.weak(remark).on_hover_text(tip);
                }
                ui.add_space(4.0);
            }
            if let Some((domain, selected)) =
                workspace.display.scene().and_then(|scene| scene.selected)
            {
                ui.separator();
                ui.strong(format!("{} of the {} selected", count(selected), domain.plural()));
            }
            if let Some(kernels) = step.kernel_milliseconds() {
                ui.separator();
                let name = step.label.split(' ').next().unwrap_or_default();
                let label = ui.label(format!("{name} {}", milliseconds(step.milliseconds())));
                label.on_hover_text(format!(
                    "The whole step, on {}. Its kernels took {}",
                    step.device,
                    milliseconds(kernels)
                ));
            }
        }
        if let Some(scene) = workspace.display.scene() {
            ui.separator();
            let route = scene.route();
            ui.label(format!("values {}", route.name())).on_hover_text(explanation(route));
        }
        if let Some(time) = workspace.records.frame.milliseconds {
            ui.separator();
            ui.label(format!("frame {}", milliseconds(time)))
                .on_hover_text(format!("On {}", workspace.records.frame.adapter));
        }
        if let Some(Err(error)) = workspace.cuda.as_ref() {
            from_right(ui, |ui| {
                truncated(ui, RichText::new(format!("On the CPU: {error}")).weak())
            });
        }
    });
}

fn explanation(route: &Route) -> String {
    match route {
        Route::Shared => "CUDA copied what is shown into memory that the renderer shares".into(),
        Route::FromHost => "What is shown was on the host, and was uploaded to the renderer".into(),
        Route::ThroughHost(reason) => {
            format!("CUDA's result was downloaded and uploaded again: {reason}")
        }
    }
}

/// Why the picture may not look like the count, and a tooltip.
fn remark_on(domain: Domain, workspace: &Workspace) -> Option<(String, &'static str)> {
    let scene = workspace.display.scene().filter(|_| workspace.is_settled())?;
    match domain {
        Domain::Vertex if scene.has_stray_points() => {
            let unused = scene.primitives() as usize - scene.mesh.count(Domain::Face);
            Some((
                format!("({} unused)", count(unused)),
                "No face uses these, so they are drawn as dots. V hides them",
            ))
        }
        Domain::Face => {
            let opened = workspace.document.history()?.steps()[0].mesh.as_ref()?;
            let last = opened
                .polygons()?
                .last()
                .filter(|_| opened.numbering() == scene.mesh.numbering())?;
            let tip = "Operators see triangles, and so also the polygons' diagonals";
            Some((format!("(of {} polygons)", count(*last as usize + 1)), tip))
        }
        _ => None,
    }
}
