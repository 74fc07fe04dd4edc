//! What is painted over the picture: the pick and the axes. The painter's clip is the viewport.

use egui::{Align2, Color32, FontId, Painter, Pos2, Rect, Shape, Stroke, Visuals, vec2};
use glam::DVec3;

use super::theme::HIGHLIGHT;
use super::viewport::precise;
use crate::mesh::Domain;
use crate::render::{Camera, Element};

/// An element smaller than this many points also gets a ring, so that it can be found.
const TOO_SMALL: f32 = 8.0;

pub(super) fn project(camera: &Camera, area: Rect, point: DVec3) -> Option<Pos2> {
    let offset = camera.project(point, precise(area.size()))?.as_vec2();
    Some(area.min + vec2(offset.x, offset.y))
}

/// White on black, which stands out against any colour.
pub(super) fn highlight(painter: &Painter, camera: &Camera, element: &Element) {
    let points = element.points.iter().map(|&point| project(camera, painter.clip_rect(), point));
    let Some(mut points) = points.collect::<Option<Vec<_>>>() else { return };
    match element.domain {
        Domain::Face => points.push(points[0]),
        Domain::Corner => {
            points = vec![points[0].lerp(points[1], 0.4), points[0], points[0].lerp(points[2], 0.4)]
        }
        Domain::Vertex | Domain::Edge => {}
    }
    let extent = Rect::from_points(&points);
    for stroke in [Stroke::new(4.5, Color32::BLACK), Stroke::new(2.0, HIGHLIGHT)] {
        painter
            .extend(points.windows(2).map(|ends| Shape::line_segment([ends[0], ends[1]], stroke)));
        if extent.size().max_elem() < TOO_SMALL {
            painter.circle_stroke(extent.center(), TOO_SMALL, stroke);
        }
        if element.domain != Domain::Corner {
            painter.extend(
                points.iter().map(|&point| {
                    Shape::circle_filled(point, 0.5 + stroke.width / 1.6, stroke.color)
                }),
            );
        }
    }
}

pub(super) fn axes(painter: &Painter, camera: &Camera, visuals: &Visuals) {
    let centre = painter.clip_rect().left_bottom() + vec2(50.0, -50.0);
    let colors = [(228, 96, 96), (112, 190, 104), (92, 152, 240)]
        .map(|(r, g, b)| Color32::from_rgb(r, g, b));
    let mut axes = [0, 1, 2]
        .map(|axis| (camera.axes().row(axis).as_vec3(), colors[axis], ["x", "y", "z"][axis]));
    axes.sort_by(|a, b| a.0.z.total_cmp(&b.0.z));
    for (direction, color, name) in axes {
        let tip = centre + 28.0 * vec2(direction.x, -direction.y);
        let color =
            if direction.z < -0.01 { color.lerp_to_gamma(visuals.panel_fill, 0.3) } else { color };
        painter.line_segment([centre, tip], Stroke::new(2.0, color));
        painter.circle_filled(tip, 8.0, color);
        painter.text(
            tip - vec2(0.0, 1.0),
            Align2::CENTER_CENTER,
            name,
            FontId::monospace(11.0),
            Color32::BLACK,
        );
    }
}
