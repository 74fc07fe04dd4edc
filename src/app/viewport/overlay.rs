//! What is painted over the picture: the pick, its surroundings and the axes.
//! The painter's clip is the viewport.

use egui::{Align2, Color32, FontId, Painter, Pos2, Rect, Shape, Stroke, Vec2, Visuals, vec2};
use glam::{DVec2, DVec3};

use super::probe::Probe;
use crate::app::theme::{self, HIGHLIGHT, NEIGHBOUR};

use crate::analysis::format;
use crate::mesh::Domain;
use crate::render::{Camera, Element, MARK_COLOR, NAN_COLOR, Scene};

/// An element smaller than this many points also gets a ring, so that it can be found.
const TOO_SMALL: f32 = 8.0;

pub fn precise(vector: Vec2) -> DVec2 {
    DVec2::new(vector.x.into(), vector.y.into())
}

pub fn project(camera: &Camera, area: Rect, point: DVec3) -> Option<Pos2> {
    let offset = camera.project(point, precise(area.size()))?.as_vec2();
    Some(area.min + vec2(offset.x, offset.y))
}

/// About what is highlighted and what is NaN, even where that is hidden.
pub fn rings(painter: &Painter, camera: &Camera, scene: &Scene) {
    let nan = scene.shown.as_ref().map_or(&[][..], |shown| &shown.ringed);
    for (elements, color) in [(nan, NAN_COLOR), (&scene.ringed, MARK_COLOR)] {
        // Many rings would hide the mesh, so they shrink to dots.
        let radius = if elements.len() <= 100 { 7.0 } else { 1.0 };
        let place = |element: &Element| project(camera, painter.clip_rect(), element.centre());
        for place in elements.iter().filter_map(place) {
            painter.circle_stroke(place, radius, Stroke::new(1.5, theme::color(color)));
        }
    }
}

/// With its neighbours, and the line that is being measured.
pub fn pick(painter: &Painter, camera: &Camera, element: &Element, probe: &Probe) {
    let place = |element: &Element| project(camera, painter.clip_rect(), element.centre());
    let listed =
        probe.drawn().and_then(|found| found.listed.as_ref().ok()).map_or(&[][..], Vec::as_slice);
    let neighbours =
        listed.iter().enumerate().filter_map(|(turn, found)| Some((turn, found.as_ref()?)));
    for (_, found) in neighbours.clone() {
        outline(painter, camera, found, NEIGHBOUR);
    }
    outline(painter, camera, element, HIGHLIGHT);
    let Some(own) = place(element) else { return };
    for (turn, at) in neighbours.filter_map(|(turn, found)| Some((turn, place(found)?))) {
        if at.distance(own) > 1.5 * TOO_SMALL {
            tag(painter, at + 12.0 * (at - own).normalized(), turn.to_string(), NEIGHBOUR);
        }
    }
    let anchor = probe.anchor().filter(|anchor| *anchor != element);
    if let Some((anchor, start)) = anchor.and_then(|anchor| Some((anchor, place(anchor)?))) {
        for stroke in [Stroke::new(3.5, Color32::BLACK), Stroke::new(1.5, HIGHLIGHT)] {
            painter.line_segment([start, own], stroke);
        }
        outline(painter, camera, anchor, HIGHLIGHT);
        let distance = format::brief(anchor.centre().distance(element.centre()));
        tag(painter, start.lerp(own, 0.5), distance, HIGHLIGHT);
    }
}

fn tag(painter: &Painter, centre: Pos2, text: String, color: Color32) {
    let galley = painter.layout_no_wrap(text, FontId::monospace(11.0), color);
    let area = Rect::from_center_size(centre, galley.size());
    painter.rect_filled(area.expand2(vec2(3.0, 1.0)), 3.0, Color32::from_black_alpha(200));
    painter.galley(area.min, galley, color);
}

/// On black, which makes it stand out against any colour.
pub fn outline(painter: &Painter, camera: &Camera, element: &Element, color: Color32) {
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
    for stroke in [Stroke::new(4.5, Color32::BLACK), Stroke::new(2.0, color)] {
        painter
            .extend(points.windows(2).map(|ends| Shape::line_segment([ends[0], ends[1]], stroke)));
        if extent.size().max_elem() < TOO_SMALL && color == HIGHLIGHT {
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

/// One end of an axis of the gizmo.
pub struct AxisTip {
    pub direction: DVec3,
    pub name: &'static str,
    pub place: Pos2,
    color: Color32,
    /// Towards the viewer, from -1 to 1.
    nearness: f32,
}

pub const TIP_RADIUS: f32 = 8.0;

fn gizmo_centre(area: Rect) -> Pos2 {
    area.left_bottom() + vec2(50.0, -50.0)
}

/// The farthest first.
pub fn axis_tips(camera: &Camera, area: Rect) -> [AxisTip; 6] {
    let colors = theme::AXES.map(theme::color);
    let mut tips: [AxisTip; 6] = std::array::from_fn(|at| {
        let direction = DVec3::AXES[at % 3] * if at < 3 { 1.0 } else { -1.0 };
        let in_view = (camera.axes().transpose() * direction).as_vec3();
        let name = ["x", "y", "z", "-x", "-y", "-z"][at];
        let place = gizmo_centre(area) + 28.0 * vec2(in_view.x, -in_view.y);
        AxisTip { direction, name, place, color: colors[at % 3], nearness: in_view.z }
    });
    tips.sort_by(|a, b| a.nearness.total_cmp(&b.nearness));
    tips
}

pub fn axes(painter: &Painter, camera: &Camera, visuals: &Visuals) {
    for AxisTip { name, place, color, nearness, .. } in axis_tips(camera, painter.clip_rect()) {
        let color =
            if nearness < -0.01 { color.lerp_to_gamma(visuals.panel_fill, 0.3) } else { color };
        if name.starts_with('-') {
            painter.circle(place, 5.0, color.gamma_multiply(0.25), Stroke::new(1.0, color));
            continue;
        }
        painter.line_segment([gizmo_centre(painter.clip_rect()), place], Stroke::new(2.0, color));
        painter.circle_filled(place, TIP_RADIUS, color);
        painter.text(
            place - vec2(0.0, 1.0),
            Align2::CENTER_CENTER,
            name,
            FontId::monospace(11.0),
            Color32::BLACK,
        );
    }
}
