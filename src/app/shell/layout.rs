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
        if !self.settings.hides_left_panel {
            let left = Panel::left("left").frame(egui::Frame::new().fill(side.fill));
            left.default_size(280.0).size_range(200.0..=widest).show(ui, |ui| self.left_side(ui));
        }
        if !self.settings.hides_right_panel {
            let right =
                Panel::right("right").frame(side).default_size(290.0).size_range(220.0..=widest);
            right.show(ui, |ui| panels::scrolled(ui, |ui| self.right_side(ui)));
        }
        self.tabs.begin_frame(self.settings.is_editor_beside);
        if self.settings.is_editor_beside {
            let room = ui.available_width();
            let editor =
                Panel::left("editor beside").frame(side).resizable(true).default_size(0.56 * room);
            editor.size_range(260.0..=(room - 180.0).max(260.0)).show(ui, |ui| {
                ui.take_available_space();
                self.tabs.editor(ui, &mut self.live, &mut self.workspace)
            });
        }

        // Code needs more room than timings, so each has a height of its own.
        let (id, height) = match self.tabs.open {
            Tab::Kernel => ("editor", 0.45 * ui.available_height()),
            _ => ("bottom", (0.26 * ui.available_height()).min(222.0)),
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

    /// The history has a height of its own and the list takes what the form leaves, so that the Run
    /// button stays in one place.
    fn left_side(&mut self, ui: &mut Ui) {
        let Self { workspace, operators, live, .. } = self;
        let (frame, room) = (theme::panel_frame(ui), ui.available_height());
        let history =
            Panel::bottom("history").frame(frame).resizable(true).default_size(0.26 * room);
        history.size_range(80.0..=(room - 160.0).max(80.0)).show(ui, |ui| {
            ui.take_available_space();
            panels::history(ui, workspace)
        });
        egui::CentralPanel::default().frame(frame).show(ui, |ui| {
            let (key, room) = (egui::Id::unique("form height"), ui.available_height());
            panels::scrolled(ui, |ui| {
                let known: f32 = ui.data(|data| data.get_temp(key)).unwrap_or_default();
                operators.show(ui, ui.cursor().top() + room - known - 6.0, live, workspace);
                let height = ui
                    .scope(|ui| panels::operator_form(ui, live, workspace))
                    .response
                    .rect
                    .height();
                if (height - known).abs() > 0.5 {
                    ui.data_mut(|data| data.insert_temp(key, height));
                    ui.ctx().request_discard("the form has another height");
                }
            })
        });
    }

    fn right_side(&mut self, ui: &mut Ui) {
        let Self { workspace, probe, mesh_list, settings, viewport, .. } = self;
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
        panels::folding(ui, "Layers", |ui| {
            panels::layers(ui, workspace, &mut settings.appearance.arrows)
        });
        panels::folding(ui, "Surface", |ui| panels::display(ui, &mut workspace.display, settings));
        let (camera, origin) = (&mut viewport.camera, viewport.origin);
        panels::folding(ui, "Figure", |ui| panels::figure(ui, workspace, settings, camera, origin));
    }
}
