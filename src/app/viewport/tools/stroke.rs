//! Boxes and brush strokes, which select or paint.

use egui::{Color32, PointerButton, Rect, Response, Shape, Stroke, Ui};

use super::{Given, Projection, Tool, Tools, selecting_mode};
use crate::app::viewport::overlay::precise;
use crate::document::Document;
use crate::mesh::{AttributeId, Domain, Mesh, Role};

impl Tools {
    pub fn stroke(
        &mut self,
        ui: &Ui,
        response: &Response,
        projection: Projection,
        document: &mut Document,
    ) {
        let is_dab = self.tool == Tool::Paint && response.clicked();
        let is_over = response.drag_stopped_by(PointerButton::Primary) || is_dab;
        if response.drag_started_by(PointerButton::Primary) || is_dab {
            self.path = Vec::from_iter(ui.input(|input| input.pointer.press_origin()));
            document.begin_gesture();
        }
        if let Some(pointer) = response
            .interact_pointer_pos()
            .filter(|_| is_over || response.dragged_by(PointerButton::Primary))
        {
            if self.tool == Tool::Box {
                self.path.truncate(1);
            }
            let is_new = is_over
                || self.path.last().is_none_or(|last| last.distance(pointer) > self.radius / 4.0);
            if is_new || self.tool == Tool::Box {
                self.path.push(pointer);
            }
            if is_over || is_new && self.tool != Tool::Box {
                self.send(ui, projection, document);
            }
        }
        if is_over {
            self.path.clear();
        }
        self.paint_outline(&ui.painter_at(projection.area), response);
    }

    /// Of the box, or of the brush.
    fn paint_outline(&self, painter: &egui::Painter, response: &Response) {
        for stroke in
            [Stroke::new(3.0, Color32::from_black_alpha(150)), Stroke::new(1.2, Color32::WHITE)]
        {
            match (self.tool, &self.path[..], response.hover_pos()) {
                (Tool::Box, &[a, b], _) => painter.add(Shape::rect_stroke(
                    Rect::from_two_pos(a, b),
                    0.0,
                    stroke,
                    egui::StrokeKind::Middle,
                )),
                (Tool::Brush | Tool::Paint, _, Some(pointer)) => {
                    painter.circle_stroke(pointer, self.radius, stroke)
                }
                _ => break,
            };
        }
    }

    fn send(&self, ui: &Ui, projection: Projection, document: &mut Document) {
        let Projection { camera, area, clip } = projection;
        let (operator, mut given): (_, Given) = match self.tool {
            Tool::Paint => ("paint", self.paint_arguments(document.mesh())),
            _ => (
                "select_view",
                vec![("domain", self.domain.name().into()), ("mode", selecting_mode(ui).into())],
            ),
        };
        let rows = camera.matrix(precise(area.size())).transpose().to_cols_array();
        let path = self.path.iter().flat_map(|&point| <[f32; 2]>::from(point - area.min));
        given.extend([
            ("camera", rows.to_vec().into()),
            ("path", Vec::from_iter(path.map(|x| (10.0 * f64::from(x)).round() / 10.0)).into()),
        ]);
        given.extend((self.tool != Tool::Box).then(|| ("radius", f64::from(self.radius).into())));
        given.extend(clip.map(|plane| ("clip", plane.to_array().to_vec().into())));
        given.extend(self.sees_through.then(|| ("through", true.into())));
        document.continue_gesture(operator, given);
    }

    pub fn paints_color(&self, mesh: Option<&Mesh>) -> bool {
        let name = &self.paint.name;
        let existing =
            mesh.and_then(|mesh| mesh.attribute_preferring(name, Some(Domain::Vertex)).ok());
        existing.map_or(
            Role::of_name(&AttributeId { domain: Domain::Vertex, name: name.clone() })
                == Role::Color,
            |found| found.value_type().components() > 1,
        )
    }

    fn paint_arguments(&self, mesh: Option<&Mesh>) -> Given {
        let value = if self.paints_color(mesh) {
            self.paint.color.map(|byte| (f64::from(byte) / 0.255).round() / 1000.0).to_vec()
        } else {
            vec![self.paint.scalar]
        };
        vec![
            ("name", self.paint.name.clone().into()),
            ("value", value.into()),
            ("strength", self.paint.strength.into()),
        ]
    }
}
