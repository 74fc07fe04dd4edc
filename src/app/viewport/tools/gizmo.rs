//! The handles that move, turn and scale.

use std::f64::consts::TAU;

use egui::{Color32, PointerButton, Pos2, Rect, Response, Shape, Stroke, Ui, Vec2};
use glam::DVec3;

use super::{Given, Projection, Tool};
use crate::app::viewport::overlay::precise;
use crate::app::{Fetch, theme};
use crate::document::Document;
use crate::edit::{Selection, pivot};

/// In points.
const ARM: f64 = 80.0;
const REACH: f32 = 9.0;
/// Of `deform`, so that the surface keeps up. It settles when the button is let go.
const TURNS_WHILE_DRAGGING: i32 = 3;

#[derive(Default)]
pub struct Gizmo {
    /// By the ids of positions and selection. With the mesh's origin added.
    pivot: Fetch<(u64, Option<u64>), Option<DVec3>>,
    grip: Option<Grip>,
}

#[derive(Clone, Copy)]
struct Grip {
    /// `None` is the handle in the middle.
    axis: Option<usize>,
    start: Pos2,
    pivot: DVec3,
}

/// The gizmo as it lies on the screen.
struct Handles {
    projection: Projection,
    pivot: DVec3,
    centre: Pos2,
    /// Of an arm, in the mesh's units.
    length: f64,
}

impl Gizmo {
    pub fn is_held(&self) -> bool {
        self.grip.is_some()
    }

    pub fn interact(
        &mut self,
        ui: &Ui,
        response: &Response,
        tool: Tool,
        falloff: f64,
        projection: Projection,
        document: &mut Document,
    ) {
        let Some(mesh) = document.mesh().cloned() else { return };
        let (origin, bends) = (mesh.origin(), tool.bends(&mesh));
        let key = (
            mesh.positions().buffer().id(),
            Selection::attribute(&mesh).map(|found| found.buffer().id()),
        );
        self.pivot
            .want(&document.tasks, key, || move || Ok(pivot(&mesh)?.map(|point| point + origin)));
        let latest = self.pivot.latest().and_then(|found| *found.1);
        let handles_at = |pivot: Option<DVec3>| Handles::new(projection, pivot? - origin);

        if response.drag_started_by(PointerButton::Primary) {
            let start = ui.input(|input| input.pointer.press_origin());
            self.grip = start.zip(latest).and_then(|(start, pivot)| {
                Some(Grip { axis: handles_at(latest)?.at(tool, start)?, start, pivot })
            });
            document.begin_gesture();
        }
        if (response.drag_delta() != Vec2::ZERO || bends && response.drag_stopped())
            && let Some(grip) = self.grip
            && let Some(pointer) = response.interact_pointer_pos()
            && let Some(handles) = handles_at(Some(grip.pivot))
        {
            let snaps = ui.input(|input| input.modifiers.command);
            let mut given = handles.motion(tool, grip, pointer, snaps);
            given.extend((falloff > 0.0 && !bends).then(|| ("falloff", falloff.into())));
            given.extend(
                (bends && response.dragged()).then(|| ("iterations", TURNS_WHILE_DRAGGING.into())),
            );
            document.continue_gesture(if bends { "deform" } else { "transform" }, given);
        }
        self.grip.take_if(|_| !response.dragged());
        // Turning shifts the centre of the box, but not the point that is turned about.
        let shown = self.grip.filter(|_| tool != Tool::Move).map(|grip| grip.pivot).or(latest);
        if let Some(handles) = handles_at(shown) {
            let hovered = response.hover_pos().and_then(|pointer| handles.at(tool, pointer));
            handles.paint(ui, tool, self.grip.map(|grip| grip.axis).or(hovered));
        }
    }
}

impl Handles {
    fn new(projection: Projection, pivot: DVec3) -> Option<Self> {
        let length = ARM * projection.camera.scale_at(pivot, precise(projection.area.size()));
        Some(Self { projection, pivot, centre: projection.place_of(pivot)?, length })
    }

    fn place(&self, offset: DVec3) -> Pos2 {
        self.projection.place_of(self.pivot + self.length * offset).unwrap_or(self.centre)
    }

    /// An arm, or a ring.
    fn line(&self, tool: Tool, axis: usize) -> Vec<Pos2> {
        let [own, first, second] = [0, 1, 2].map(|turn| DVec3::AXES[(axis + turn) % 3]);
        let around = |step: i32| {
            let (sin, cos) = (TAU * f64::from(step) / 64.0).sin_cos();
            self.place(cos * first + sin * second)
        };
        match tool {
            Tool::Rotate => (0..=64).map(around).collect(),
            _ => (3..=16).map(|step| self.place(own * f64::from(step) / 16.0)).collect(),
        }
    }

    /// The axis of the handle at a place, or `None` for the one in the middle.
    fn at(&self, tool: Tool, place: Pos2) -> Option<Option<usize>> {
        if tool != Tool::Rotate && place.distance(self.centre) < REACH {
            return Some(None);
        }
        let points = (0..3).flat_map(|axis| {
            self.line(tool, axis).into_iter().map(move |point| (axis, point.distance(place)))
        });
        points
            .min_by(|a, b| a.1.total_cmp(&b.1))
            .filter(|found| found.1 < REACH)
            .map(|found| Some(found.0))
    }

    fn motion(&self, tool: Tool, grip: Grip, pointer: Pos2, snaps: bool) -> Given {
        let Grip { axis, start, .. } = grip;
        let drag = precise(pointer - start);
        let view = self.projection.camera.axes();
        let direction = axis.map_or(DVec3::ONE, |axis| DVec3::AXES[axis]);
        let arm = precise(self.place(direction) - self.centre);
        let arms = if axis.is_some() {
            drag.dot(arm) / arm.length_squared().max(100.0)
        } else {
            (drag.x - drag.y) / ARM
        };
        // A thousandth of an arm is finer than a pixel, and keeps the numbers short.
        let rounded = |value: DVec3, fine: f64, coarse: f64| {
            let step = if snaps { coarse } else { fine };
            // Dividing by a whole number gives 0.3 where multiplying by a tenth would not.
            let scaled = |n: f64| if step < 1.0 { n / step.recip().round() } else { n * step };
            value.to_array().map(|x| scaled((x / step).round()) + 0.0).into()
        };
        let unit = 10f64.powf(self.length.log10().floor());
        vec![match tool {
            Tool::Move => {
                let shift = match axis {
                    Some(_) => direction * arms * self.length,
                    None => view * DVec3::new(drag.x, -drag.y, 0.0) * self.length / ARM,
                };
                ("translate", rounded(shift, unit / 1000.0, unit / 10.0))
            }
            Tool::Scale => {
                ("scale", rounded(DVec3::ONE + direction * (arms.exp2() - 1.0), 0.001, 0.1))
            }
            _ => {
                let clockwise =
                    precise(start - self.centre).angle_to(precise(pointer - self.centre));
                let degrees = -clockwise.to_degrees() * direction.dot(view.z_axis).signum();
                ("rotate", rounded(direction * degrees, 0.1, 15.0))
            }
        }]
    }

    fn paint(&self, ui: &Ui, tool: Tool, lit: Option<Option<usize>>) {
        let painter = ui.painter_at(self.projection.area);
        let shadow = Color32::from_black_alpha(140);
        for axis in 0..3 {
            let color = if lit == Some(Some(axis)) {
                Color32::WHITE
            } else {
                theme::color(theme::AXES[axis])
            };
            let line = self.line(tool, axis);
            let tip = line[line.len() - 1];
            let along = (tip - self.centre).normalized();
            painter.extend(
                [Stroke::new(4.5, shadow), Stroke::new(2.5, color)]
                    .map(|stroke| Shape::line(line.clone(), stroke)),
            );
            let outline = match tool {
                Tool::Move => {
                    vec![tip + 12.0 * along, tip + 6.0 * along.rot90(), tip - 6.0 * along.rot90()]
                }
                Tool::Scale => {
                    let square = Rect::from_center_size(tip, Vec2::splat(11.0));
                    vec![
                        square.left_top(),
                        square.right_top(),
                        square.right_bottom(),
                        square.left_bottom(),
                    ]
                }
                _ => continue,
            };
            painter.add(Shape::convex_polygon(outline, color, Stroke::new(1.0, shadow)));
        }
        if tool != Tool::Rotate {
            let fill = if lit == Some(None) { Color32::WHITE } else { Color32::from_gray(200) };
            painter.circle(self.centre, 6.0, fill, Stroke::new(1.0, shadow));
        }
    }
}
