//! Which panel stands where.

use egui::{Panel, Ui};

use super::theme;
use crate::app::App;
use crate::app::Workspace;
use crate::app::panels::{self, Tab};

impl App {
    pub fn lay_out(&mut self, ui: &mut Ui) {
        let (bar, side) = (theme::bar_frame(ui), theme::panel_frame(ui));
        self.workspace.records.frame = self.viewport.frame_time(ui.ctx());
        Panel::top("menu").frame(bar).show(ui, |ui| {
            panels::menu(ui, &mut self.workspace, &mut self.settings, &mut self.live)
        });
        Panel::bottom("status").frame(bar).show(ui, |ui| panels::status(ui, &self.workspace));

        // However small the window, the viewport keeps its share.
        let widest = (0.27 * ui.available_width()).max(240.0);
        let tallest = (ui.available_height() - 200.0).max(70.0);
        let left = Panel::left("left").frame(side).default_size(270.0).size_range(200.0..=widest);
        left.show(ui, |ui| panels::scrolled(ui, |ui| self.left_side(ui)));
        let right =
            Panel::right("right").frame(side).default_size(290.0).size_range(220.0..=widest);
        right.show(ui, |ui| panels::scrolled(ui, |ui| self.right_side(ui)));

        // Code needs more room than timings, so each has a height of its own.
        let (id, height) = match self.tabs.open {
            Tab::Kernel => ("editor", 0.45 * ui.available_height()),
            _ => ("bottom", 222.0),
        };
        Panel::bottom(id)
            .frame(side)
            .resizable(true)
            .default_size(height)
            .size_range(70.0..=tallest)
            .show(ui, |ui| self.tabs.show(ui, &mut self.live, &mut self.workspace));
        if self.workspace.document.meshes().frame_count() > 0 {
            let timeline = Panel::bottom("timeline").frame(bar).resizable(false);
            timeline.show(ui, |ui| panels::timeline(ui, &mut self.workspace.document));
        }
        egui::CentralPanel::no_frame().show(ui, |ui| {
            let area = ui.max_rect();
            self.viewport.show(ui, &mut self.workspace, &self.settings, &self.probe);
            panels::notices(ui, area, &mut self.workspace);
        });
    }

    fn left_side(&mut self, ui: &mut Ui) {
        let Self { workspace, settings, operators, live, .. } = self;
        operators.show(ui, live, workspace);
        panels::operator_form(ui, live, workspace);
        panels::history(ui, workspace);
        panels::folding(ui, "Surface", |ui| panels::display(ui, &mut workspace.display, settings));
    }

    fn right_side(&mut self, ui: &mut Ui) {
        let Self { workspace, probe, mesh_list, settings, .. } = self;
        let plain = theme::backdrop(settings.theme()).surface;
        panels::folding(ui, "Meshes", |ui| mesh_list.show(ui, workspace, plain));
        panels::folding(ui, "Attributes", |ui| panels::attributes(ui, workspace));
        panels::folding(ui, "Colours", |ui| panels::colors(ui, workspace));
        if let Some(mesh) = workspace.document.mesh().filter(|mesh| !mesh.macros().is_empty()) {
            panels::folding(ui, "Macro properties", |ui| {
                for property in mesh.macros() {
                    panels::macro_property(ui, property);
                }
            });
        }
        if workspace.document.meshes().frame_count() > 1 && workspace.picker.picked.is_some() {
            panels::folding(ui, "Pick over time", |ui| panels::over_time(ui, workspace));
        }
        let Workspace { document, picker, .. } = workspace;
        panels::folding(ui, "Picked element", |ui| panels::inspector(ui, probe, document, picker));
    }
}
