//! The picture of the mesh, and the mouse's hold on the camera.

pub(super) mod arrangement;
mod flat;
pub(super) mod hover;
pub(super) mod legend;
pub(super) mod overlay;
pub(super) mod pacing;
pub(super) mod probe;
mod screen;
pub(super) mod tools;

use eframe::egui_wgpu::RenderState;
use egui::emath::GuiRounding;
use egui::{PointerButton, Pos2, Rect, Response, Sense, Ui, Vec2};
use glam::DVec3;

use super::Workspace;
use super::shell::settings::Settings;
use super::shell::{theme, widgets::describe};
use super::workspace::{picked::Picked, records::FrameTime};
use crate::Result;
use crate::mesh::AttributeId;
use crate::render::{Camera, Element, Graphics, Stack, UpAxis, View};
use arrangement::area_of;
use flat::FlatView;
use hover::Hover;
use overlay::precise;
use probe::Probe;
use screen::Screen;
use tools::{Projection, Tool, Tools};

const RADIANS_PER_POINT: f64 = 0.007;

pub struct Viewport {
    screen: Screen,
    pub flat: FlatView,
    adapter: String,
    pub camera: Camera,
    area: Rect,
    /// The part of that in which the active mesh is drawn.
    active_area: Rect,
    hover: Hover,
    pub tools: Tools,
    /// Of the active mesh as it was last drawn, about which the camera is placed.
    pub origin: Option<DVec3>,
    /// The attribute at whose values it was drawn, if not at its positions.
    embedded: Option<AttributeId>,
}

impl Viewport {
    pub fn new(graphics: &Graphics, egui: RenderState, up_axis: UpAxis) -> Result<Self> {
        Ok(Self {
            screen: Screen::new(graphics, egui.clone())?,
            flat: FlatView::new(Screen::new(graphics, egui)?),
            adapter: graphics.name(),
            embedded: None,
            camera: Camera::new(up_axis),
            area: Rect::ZERO,
            active_area: Rect::ZERO,
            hover: Hover::default(),
            tools: Tools::default(),
            origin: None,
        })
    }

    pub fn frame(&mut self, workspace: &Workspace) {
        self.flat.framed = None;
        let meshes = workspace.display.arrangement(&workspace.document);
        if let Some((centre, radius)) = self.origin.and_then(|origin| meshes.sphere(origin)) {
            self.camera.frame(centre, radius);
        }
    }

    /// In pixels.
    pub fn size(&self, context: &egui::Context) -> [u32; 2] {
        let size = (self.area.size() * context.pixels_per_point()).round();
        [size.x as u32, size.y as u32]
    }

    /// Turns to the side of the surface that the pick is on.
    fn fly_to(&mut self, picked: &Picked) {
        let corners =
            picked.face.as_ref().map_or([DVec3::ZERO; 3], |face| [0, 1, 2].map(|i| face.points[i]));
        let [a, b] = [corners[1] - corners[0], corners[2] - corners[0]];
        self.camera.look_at(picked.element.centre(), a.length().max(b.length()));
        if let Some(normal) =
            a.cross(b).try_normalize().filter(|normal| normal.dot(self.camera.axes().z_axis) < 0.5)
        {
            self.camera.look_from(normal);
        }
    }

    /// A click on the end of an axis looks from there.
    fn axis_buttons(&mut self, ui: &Ui) {
        for tip in overlay::axis_tips(&self.camera, self.area) {
            let target = Rect::from_center_size(tip.place, Vec2::splat(2.0 * overlay::TIP_RADIUS));
            let response = ui.interact(target, ui.scope_id().with(tip.name), Sense::click());
            let label = format!("Look from {}", tip.name);
            describe(&response, egui::Role::Button, &label);
            if response.on_hover_text(&label).clicked() {
                let is_there = self.camera.axes().z_axis.dot(tip.direction) > 0.9999;
                self.camera.look_from(if is_there { -tip.direction } else { tip.direction });
            }
        }
    }

    pub fn project(&self, point: DVec3) -> Option<Pos2> {
        overlay::project(&self.camera, self.active_area, point)
    }

    pub fn frame_time(&mut self, context: &egui::Context) -> FrameTime {
        let milliseconds = self.screen.renderer.frame_milliseconds();
        self.screen.wake_for_timer(context);
        FrameTime { milliseconds, adapter: self.adapter.clone() }
    }

    pub fn show(
        &mut self,
        ui: &mut Ui,
        workspace: &mut Workspace,
        settings: &Settings,
        probe: &Probe,
    ) {
        workspace.take_due_scene();
        // On whole pixels, so that the picture is never resampled.
        let pixels_per_point = ui.pixels_per_point();
        let mut area = ui.max_rect();
        if workspace.display.shows_uv {
            let (own, flat) = match area.aspect_ratio() > 1.0 {
                true => area.split_left_right_at_fraction(0.56),
                false => area.split_top_bottom_at_fraction(0.56),
            };
            self.flat.show(ui, flat, workspace, settings);
            area = own;
        }
        self.area = area.round_to_pixels(pixels_per_point);
        let response = ui.allocate_rect(self.area, Sense::click_and_drag());
        describe(&response, egui::Role::Image, "Viewport");
        self.follow(workspace, settings);
        if !workspace.display.captions.hides_axes {
            self.axis_buttons(ui);
        }

        let painter = ui.painter_at(self.area);
        let backdrop = theme::backdrop(settings.theme());
        painter.rect_filled(self.area, 0.0, theme::color(backdrop.ground));
        let size = self.size(ui.ctx());
        let meshes = workspace.display.arrangement(&workspace.document);
        let Some(origin) = self.origin.filter(|_| !size.contains(&0) && !meshes.members.is_empty())
        else {
            return;
        };
        let appearance = settings.appearance;
        let view = |camera| View {
            camera,
            size,
            pixels_per_point,
            appearance,
            backdrop,
            coloring: None,
            clearance: 0.0,
        };
        let layers = meshes.stack(&view(self.camera), origin).layers;
        let active = layers.first().filter(|layer| layer.key == meshes.active.0);
        self.active_area = active.map_or(self.area, |layer| area_of(layer, self.area));
        // The tools must see a drag before the camera does, but be painted over the picture.
        let place = painter.add(egui::Shape::Noop);
        let before = self.camera;
        let picks = active
            .and_then(|layer| self.screen.pick_in(&layer.scene, workspace))
            .unwrap_or_default();
        if self.embedded.is_some() {
            self.tools.tool = Tool::Look;
        }
        if let Some(layer) = active {
            let clip = appearance.clip.map(|clip| clip.plane(layer.scene.bounds));
            let projection = Projection { camera: self.camera, area: self.active_area, clip };
            self.tools.interact(ui, &response, projection, workspace);
        }
        self.tools.bar(ui.ctx(), self.area, workspace, self.embedded.as_ref());
        let mut areas = layers.iter().map(|layer| area_of(layer, self.area));
        let hovered = response.hover_pos().and_then(|at| areas.find(|area| area.contains(at)));
        self.steer(ui, &response, hovered.unwrap_or(self.active_area), picks.first());
        if self.camera != before {
            self.screen.pacing.note_steering(ui.ctx());
        }

        let stack = meshes.stack(&view(self.camera), origin);
        let Some((picture, caveat)) = self.screen.draw(ui, &stack, self.area, workspace) else {
            return;
        };
        painter.set(place, picture);
        for element in &picks {
            let painter = ui.painter_at(self.active_area);
            match self.embedded {
                Some(_) => overlay::outline(&painter, &self.camera, element, theme::HIGHLIGHT),
                None => overlay::pick(&painter, &self.camera, element, probe),
            }
        }
        meshes.annotate(&painter, ui.visuals(), &stack, &self.camera, true);
        match caveat {
            Some(caveat) => self.show_caveat(ui, caveat),
            None => self.read_out(ui, &response, &stack, workspace),
        }
        self.pick(ui, &response, &stack, workspace);
    }

    /// Moves the camera for a new mesh, a new origin, a jump or a setting.
    fn follow(&mut self, workspace: &mut Workspace, settings: &Settings) {
        if let Some(origin) = workspace.display.scene().map(|scene| scene.mesh.origin()) {
            self.camera.shift(self.origin.replace(origin).unwrap_or(origin) - origin);
        }
        if workspace.display.scene().is_some() && workspace.display.wants_framing {
            self.frame(workspace);
            let drawn = workspace.display.arrangement(&workspace.document).members.len();
            let visible =
                workspace.document.meshes().entries().iter().filter(|own| own.style.is_visible);
            workspace.display.wants_framing = drawn < visible.count() && !workspace.is_settled();
        }
        if let Some(scene) = workspace.display.scene().cloned() {
            let embedded = scene.embedding.as_ref().map(|found| found.id.clone());
            // Two shapes of one size are easier to compare through one camera.
            if std::mem::replace(&mut self.embedded, embedded) != self.embedded
                && !self.camera.frames(scene.sphere)
            {
                self.frame(workspace);
            }
            if let Some(copies) = self.screen.pick_in(&scene, workspace)
                && let Some(picked) = workspace.picker.take_jump()
            {
                match copies.first().filter(|_| self.embedded.is_some()) {
                    Some(copy) => self.camera.look_at(copy.centre(), 0.0),
                    None => self.fly_to(picked),
                }
            }
        }
        self.camera.up_axis = settings.up_axis;
        self.camera.is_orthographic = settings.is_orthographic;
    }

    fn show_caveat(&self, ui: &mut Ui, caveat: String) {
        let centre = self.area.center_bottom() - egui::vec2(0.0, 18.0);
        let line = Rect::from_center_size(centre, egui::vec2(260.0, 20.0));
        ui.place(line, egui::Label::new(caveat).selectable(false));
    }

    fn read_out(&mut self, ui: &Ui, response: &Response, stack: &Stack, workspace: &Workspace) {
        if self.tools.tool == Tool::Look
            && !response.dragged()
            && let Some(pointer) = response.hover_pos()
        {
            let pixel = ((pointer - self.area.min) * ui.pixels_per_point()).to_pos2();
            self.hover.show(ui, workspace, &self.screen.renderer, stack, pointer, pixel);
        }
    }

    fn pick(&self, ui: &Ui, response: &Response, stack: &Stack, workspace: &mut Workspace) {
        if !response.clicked() || self.tools.tool == Tool::Paint {
            return;
        }
        let Some(pointer) = response.interact_pointer_pos() else { return };
        let (selects, active) = (self.tools.click_selects(ui), workspace.document.active());
        // A tool selects on the active mesh alone.
        let layers = stack.layers.iter().filter(|layer| selects.is_none() || layer.key == active.0);
        match self
            .screen
            .renderer
            .pick(layers, precise((pointer - self.area.min) * ui.pixels_per_point()))
        {
            Ok(pending) => workspace.picker.click(&workspace.document, pending, selects),
            Err(error) => workspace.document.fail(error),
        }
    }

    /// Orbits about the pick if that is in view. `area` is the view that the pointer is in.
    fn steer(&mut self, ui: &Ui, response: &Response, area: Rect, picked: Option<&Element>) {
        let (drag, size) = (precise(response.drag_delta()), precise(area.size()));
        if size.min_element() <= 0.0 {
            return;
        }
        let is_in_view =
            |&point: &DVec3| self.project(point).is_some_and(|at| self.active_area.contains(at));
        let pivot = picked.map(Element::centre).filter(is_in_view);
        let orbiting = self.tools.orbiting_button();
        let is_the_tools =
            response.dragged_by(PointerButton::Primary) && orbiting != Some(PointerButton::Primary);
        if orbiting.is_some_and(|button| response.dragged_by(button))
            && !ui.input(|input| input.modifiers.shift)
        {
            match pivot {
                Some(pivot) => self.camera.orbit_about(pivot, drag * RADIANS_PER_POINT),
                None => self.camera.orbit(drag * RADIANS_PER_POINT),
            }
        } else if response.dragged() && !is_the_tools {
            self.camera.pan(drag, size);
        }
        screen::zoom(ui, response, area, &mut self.camera);
    }
}
