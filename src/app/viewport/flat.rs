//! The uv view: the active mesh laid flat at its texture coordinates, beside the viewport.

use egui::emath::GuiRounding;
use egui::{Align2, FontId, Rect, Sense, Stroke, StrokeKind, Ui, vec2};
use glam::{DVec3, dvec3};

use super::overlay::{self, precise};
use super::screen::{Screen, zoom};
use crate::app::shell::settings::Settings;
use crate::app::shell::{theme, widgets::describe};
use crate::app::{Workspace, theme::HIGHLIGHT};
use crate::render::{Appearance, Camera, Finish, Layer, Side, Stack, UpAxis, View};

pub struct FlatView {
    screen: Screen,
    camera: Camera,
    area: Rect,
    /// The numbering of the mesh that the camera has framed.
    pub framed: Option<u64>,
}

impl FlatView {
    pub fn new(screen: Screen) -> Self {
        let mut camera = Camera::new(UpAxis::Y);
        camera.is_orthographic = true;
        camera.face(Side::Front);
        Self { screen, camera, area: Rect::ZERO, framed: None }
    }

    pub fn project(&self, uv: glam::DVec2) -> Option<egui::Pos2> {
        overlay::project(&self.camera, self.area, uv.extend(0.0))
    }

    pub fn show(
        &mut self,
        ui: &mut Ui,
        area: Rect,
        workspace: &mut Workspace,
        settings: &Settings,
    ) {
        let pixels_per_point = ui.pixels_per_point();
        self.area = area.round_to_pixels(pixels_per_point);
        let (area, painter, visuals) = (self.area, ui.painter_at(self.area), ui.visuals().clone());
        let response = ui.allocate_rect(area, Sense::click_and_drag());
        describe(&response, egui::Role::Image, "UV view");
        let backdrop = theme::backdrop(settings.theme());
        painter.rect_filled(area, 0.0, theme::color(backdrop.ground));
        let size = (area.size() * pixels_per_point).round();
        let Some(scene) =
            workspace.display.flat_scene().filter(|_| size.min_elem() >= 1.0).cloned()
        else {
            if workspace.is_settled() {
                let hint = "This mesh has no texture coordinates.\nRun parameterize to make some.";
                ui.place(area, egui::Label::new(egui::RichText::new(hint).weak()));
            }
            return;
        };
        if self.framed.replace(scene.mesh.numbering()) != self.framed || response.double_clicked() {
            let [low, high] =
                [scene.bounds[0].min(DVec3::ZERO), scene.bounds[1].max(dvec3(1.0, 1.0, 0.0))];
            self.camera.frame((low + high) / 2.0, (high - low).max_element() / 2.0);
        }
        let before = self.camera;
        self.camera.pan(precise(response.drag_delta()), precise(area.size()));
        zoom(ui, &response, area, &mut self.camera);
        if self.camera != before {
            self.screen.pacing.note_steering(ui.ctx());
        }

        let appearance = Appearance {
            finish: Finish::Unlit,
            draws_edges: settings.appearance.draws_edges || scene.shown.is_none(),
            casts_shadow: false,
            has_occlusion: false,
            clip: None,
            ..settings.appearance
        };
        let coloring = scene.shown.as_ref().map(|shown| workspace.display.coloring(shown));
        let (camera, size) = (self.camera, [size.x as u32, size.y as u32]);
        let view =
            View { camera, size, pixels_per_point, appearance, backdrop, coloring, clearance: 0.0 };
        let key = workspace.document.active().0;
        let layers = vec![Layer { key, scene: scene.clone(), view, corner: [0; 2], opacity: 1.0 }];
        let stack = Stack { layers, size, backdrop };
        painter.extend(self.screen.draw(ui, &stack, area, workspace).map(|drawn| drawn.0));
        if let Some((low, high)) =
            self.project(glam::DVec2::ZERO).zip(self.project(glam::DVec2::ONE))
        {
            let stroke = Stroke::new(1.0, visuals.weak_text_color());
            painter.rect_stroke(Rect::from_two_pos(low, high), 0.0, stroke, StrokeKind::Middle);
        }
        overlay::rings(&painter, &camera, &scene);
        for copy in self.screen.pick_in(&scene, workspace).unwrap_or_default() {
            overlay::outline(&painter, &camera, &copy, HIGHLIGHT);
        }
        let name = scene.embedding.as_ref().map(|found| found.id.to_string()).unwrap_or_default();
        painter.text(
            area.min + vec2(12.0, 10.0),
            Align2::LEFT_TOP,
            name,
            FontId::proportional(13.5),
            visuals.text_color(),
        );
        painter.vline(area.left(), area.y_range(), visuals.widgets.noninteractive.bg_stroke);
        if let Some(pointer) = response.interact_pointer_pos().filter(|_| response.clicked()) {
            match self
                .screen
                .renderer
                .pick(&stack.layers, precise((pointer - area.min) * pixels_per_point))
            {
                Ok(pending) => workspace.picker.click(&workspace.document, pending, None),
                Err(error) => workspace.document.fail(error),
            }
        }
    }
}
