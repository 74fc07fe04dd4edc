//! A turntable camera. Screen positions are in any one unit, from the viewport's top left.

use glam::{DMat3, DQuat, DVec2, DVec3};
use serde::{Deserialize, Serialize};

/// The tangent of half the angle of view, across the viewport's shorter side.
const HALF_VIEW: f64 = 0.27;
/// Where the view starts, as a share of the distance to the centre.
pub(super) const NEAR: f64 = 1e-3;

/// The axis that points up on the screen.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
pub enum UpAxis {
    X,
    #[default]
    Y,
    Z,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    pub up_axis: UpAxis,
    /// What it looks at and turns about.
    pub(super) centre: DVec3,
    pub(super) distance: f64,
    yaw: f64,
    pitch: f64,
    /// The size of what was last framed, which bounds the zoom.
    radius: f64,
}

impl Camera {
    /// A three-quarter view from above, of the unit sphere.
    pub fn new(up_axis: UpAxis) -> Self {
        let mut camera =
            Self { up_axis, centre: DVec3::ZERO, distance: 1.0, yaw: 0.5, pitch: 0.3, radius: 1.0 };
        camera.frame(DVec3::ZERO, 1.0);
        camera
    }

    /// Fills the view with a sphere, keeping the direction.
    pub fn frame(&mut self, centre: DVec3, radius: f64) {
        self.radius = if radius > 0.0 { radius } else { centre.length().max(1.0) };
        (self.centre, self.distance) =
            (centre, 1.08 * self.radius * HALF_VIEW.hypot(1.0) / HALF_VIEW);
    }

    /// Brings a point to the middle of the view, keeping direction and distance.
    pub fn look_at(&mut self, point: DVec3) {
        if point.is_finite() {
            self.centre = point;
        }
    }

    /// Turns the mesh as if dragged by `radians` rightwards and downwards.
    pub fn orbit(&mut self, radians: DVec2) {
        self.yaw -= radians.x;
        self.pitch = (self.pitch + radians.y)
            .clamp(-std::f64::consts::FRAC_PI_2, std::f64::consts::FRAC_PI_2);
    }

    /// Moves what lies at the centre's depth by `shift` on the screen.
    pub fn pan(&mut self, shift: DVec2, viewport: DVec2) {
        self.centre -= self.in_centre_plane(shift, viewport);
    }

    /// Magnifies by `factor`. Whatever is under `cursor` stays there.
    pub fn zoom(&mut self, factor: f64, cursor: DVec2, viewport: DVec2) {
        let distance = (self.distance / factor).clamp(1e-5 * self.radius, 1e4 * self.radius);
        let offset = self.in_centre_plane(cursor - viewport / 2.0, viewport);
        self.centre += offset * (1.0 - distance / self.distance);
        self.distance = distance;
    }

    fn in_centre_plane(&self, shift: DVec2, viewport: DVec2) -> DVec3 {
        self.axes() * DVec3::new(shift.x, -shift.y, 0.0) * self.distance / focal_length(viewport)
    }

    /// The columns are right, up and back.
    pub fn axes(&self) -> DMat3 {
        let upright = match self.up_axis {
            UpAxis::X => DMat3::from_cols(DVec3::Z, DVec3::X, DVec3::Y),
            UpAxis::Y => DMat3::IDENTITY,
            UpAxis::Z => DMat3::from_cols(DVec3::X, DVec3::Z, DVec3::NEG_Y),
        };
        upright
            * DMat3::from_quat(
                DQuat::from_rotation_y(self.yaw) * DQuat::from_rotation_x(-self.pitch),
            )
    }

    /// Where a point appears, unless it is behind the camera.
    pub fn project(&self, point: DVec3, viewport: DVec2) -> Option<DVec2> {
        let view = self.axes().transpose() * (point - self.centre) / self.distance - DVec3::Z;
        let offset = DVec2::new(view.x, -view.y) * focal_length(viewport) / -view.z;
        (-view.z >= NEAR).then(|| viewport / 2.0 + offset)
    }
}

pub(super) fn focal_length(viewport: DVec2) -> f64 {
    viewport.min_element() / 2.0 / HALF_VIEW
}
