//! What a drag in the viewport does. Every gesture is one step of the history, made anew as the
//! pointer moves.

mod bar;
mod gizmo;
mod stroke;

use egui::{PointerButton, Pos2, Rect, Response, Ui};
use gizmo::Gizmo;
use glam::{DVec3, DVec4};

use crate::app::Workspace;
use crate::edit::{PINNED, Selection};
use crate::kernel::Argument;
use crate::mesh::{Domain, Mesh};
use crate::render::Camera;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Tool {
    #[default]
    Look,
    Box,
    Brush,
    Move,
    Rotate,
    Scale,
    Paint,
}

impl Tool {
    pub const ALL: [Self; 7] =
        [Self::Look, Self::Box, Self::Brush, Self::Move, Self::Rotate, Self::Scale, Self::Paint];

    /// Whether every drag with the left button is its own.
    pub fn strokes(self) -> bool {
        matches!(self, Self::Box | Self::Brush | Self::Paint)
    }

    /// Whether a drag bends the surface between the selection and the pins.
    fn bends(self, mesh: &Mesh) -> bool {
        matches!(self, Self::Move | Self::Rotate)
            && mesh.get(Domain::Vertex, PINNED).is_some()
            && Selection::attribute(mesh).is_some()
    }
}

/// What the viewport shows, and where.
#[derive(Clone, Copy)]
pub struct Projection {
    pub camera: Camera,
    pub area: Rect,
    pub clip: Option<DVec4>,
}

impl Projection {
    fn place_of(&self, point: DVec3) -> Option<Pos2> {
        super::overlay::project(&self.camera, self.area, point)
    }
}

/// `(key, value)` pairs for an operator.
type Given = Vec<(&'static str, Argument)>;

pub struct Tools {
    pub tool: Tool,
    /// What is selected.
    pub domain: Domain,
    sees_through: bool,
    /// In points.
    radius: f32,
    falloff: f64,
    paint: Paint,
    /// The stroke so far.
    path: Vec<Pos2>,
    gizmo: Gizmo,
}

struct Paint {
    name: String,
    color: [u8; 3],
    scalar: f64,
    strength: f64,
}

impl Default for Tools {
    fn default() -> Self {
        Self {
            tool: Tool::default(),
            domain: Domain::Face,
            sees_through: false,
            radius: 24.0,
            falloff: 0.0,
            paint: Paint { name: "color".into(), color: [230, 70, 50], scalar: 1.0, strength: 1.0 },
            path: Vec::new(),
            gizmo: Gizmo::default(),
        }
    }
}

impl Tools {
    /// Follows the pointer, and paints over the picture.
    pub fn interact(
        &mut self,
        ui: &Ui,
        response: &Response,
        projection: Projection,
        workspace: &mut Workspace,
    ) {
        let selected = workspace.display.scene().and_then(|scene| scene.selected);
        if let Some((domain, _)) = selected.filter(|_| workspace.is_settled()) {
            self.domain = domain;
        }
        let document = &mut workspace.document;
        match self.tool {
            Tool::Look => {}
            tool if tool.strokes() => self.stroke(ui, response, projection, document),
            tool => self.gizmo.interact(ui, response, tool, self.falloff, projection, document),
        }
    }

    /// The button that orbits now.
    pub fn orbiting_button(&self) -> Option<PointerButton> {
        if self.tool.strokes() {
            Some(PointerButton::Secondary)
        } else {
            (!self.gizmo.is_held()).then_some(PointerButton::Primary)
        }
    }

    /// The domain and mode in which a click selects, if it does.
    pub fn click_selects(&self, ui: &Ui) -> Option<(Domain, &'static str)> {
        (!matches!(self.tool, Tool::Look | Tool::Paint)).then(|| (self.domain, selecting_mode(ui)))
    }
}

fn selecting_mode(ui: &Ui) -> &'static str {
    match ui.input(|input| input.modifiers) {
        keys if keys.command => "subtract",
        keys if keys.shift => "add",
        _ => "replace",
    }
}
