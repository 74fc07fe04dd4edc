//! A turntable camera. Screen positions are in any one unit, from the viewport's top left.

use glam::{DMat3, DMat4, DQuat, DVec2, DVec3, DVec4};
use serde::{Deserialize, Serialize};

use crate::number::exact;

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

/// A standard view.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Side {
    Front,
    Right,
    Back,
    Left,
    Top,
    Bottom,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Camera {
    pub up_axis: UpAxis,
    pub is_orthographic: bool,
    /// What it looks at and turns about.
    pub(super) centre: DVec3,
    pub(super) distance: f64,
    yaw: f64,
    pitch: f64,
    /// Only a [`Pose`] gives it one, and the next turn takes it away.
    #[serde(default)]
    roll: f64,
    /// The size of what was last framed, which bounds the zoom.
    radius: f64,
}

impl Camera {
    /// A three-quarter view from above, of the unit sphere.
    pub fn new(up_axis: UpAxis) -> Self {
        let mut camera = Self {
            up_axis,
            is_orthographic: false,
            centre: DVec3::ZERO,
            distance: 1.0,
            yaw: 0.5,
            pitch: 0.3,
            roll: 0.0,
            radius: 1.0,
        };
        camera.frame(DVec3::ZERO, 1.0);
        camera
    }

    /// Fills the view with a sphere, keeping the direction.
    pub fn frame(&mut self, centre: DVec3, radius: f64) {
        self.radius = if radius > 0.0 { radius } else { centre.length().max(1.0) };
        self.centre = centre;
        self.distance = 1.08 * self.radius * HALF_VIEW.hypot(1.0) / HALF_VIEW;
    }

    /// Whether a sphere is about as large as what it last framed, and near what it looks at.
    pub fn frames(&self, (centre, radius): (DVec3, f64)) -> bool {
        (0.6..1.5).contains(&(radius / self.radius)) && centre.distance(self.centre) < radius
    }

    /// Brings a point to the middle of the view, coming nearer if a thing of `size` would be too small
    /// to see.
    pub fn look_at(&mut self, point: DVec3, size: f64) {
        if point.is_finite() {
            self.centre = point;
            if size > 0.0 {
                self.distance = self.distance.min((25.0 * size).max(1e-4 * self.radius));
            }
        }
    }

    /// Moves to where `direction` points at the camera.
    pub fn look_from(&mut self, direction: DVec3) {
        let upright = self.upright().transpose() * direction.normalize();
        // Adding zero turns -0 into 0, or the view from straight above could be half a turn off.
        self.yaw = upright.x.atan2(upright.z + 0.0);
        self.pitch = upright.y.clamp(-1.0, 1.0).asin();
        self.roll = 0.0;
    }

    /// Its place, for one that is placed about `origin`.
    pub fn pose(&self, origin: DVec3) -> Pose {
        let (axes, target) = (self.axes(), self.centre + origin);
        let is_upright = self.roll == 0.0 && self.pitch.abs() < 1.5;
        let up = if is_upright { self.upright().y_axis } else { axes.y_axis };
        Pose { eye: target + self.distance * axes.z_axis, target, up }
    }

    /// Keeps its up axis unless the pose names another one exactly.
    pub fn set_pose(&mut self, Pose { eye, target, up }: Pose, origin: DVec3) {
        let is_named = |&axis: &UpAxis| up.normalize() == DVec3::AXES[axis as usize];
        self.up_axis =
            [UpAxis::X, UpAxis::Y, UpAxis::Z].into_iter().find(is_named).unwrap_or(self.up_axis);
        (self.centre, self.distance) = (target - origin, eye.distance(target));
        self.radius = self.distance * HALF_VIEW;
        self.look_from(eye - target);
        let axes = self.axes();
        let roll = (-up.dot(axes.x_axis)).atan2(up.dot(axes.y_axis));
        self.roll = if roll.abs() < 1e-9 { 0.0 } else { roll };
    }

    pub fn face(&mut self, side: Side) {
        let directions = [DVec3::Z, DVec3::X, DVec3::NEG_Z, DVec3::NEG_X, DVec3::Y, DVec3::NEG_Y];
        self.look_from(self.upright() * directions[side as usize]);
    }

    /// As [`Self::orbit`], but about `pivot`, which stays where it is on the screen.
    pub fn orbit_about(&mut self, pivot: DVec3, radians: DVec2) {
        let in_view = self.axes().transpose() * (self.centre - pivot);
        self.orbit(radians);
        self.centre = pivot + self.axes() * in_view;
    }

    /// Turns the mesh as if dragged by `radians` rightwards and downwards.
    pub fn orbit(&mut self, radians: DVec2) {
        self.yaw -= radians.x;
        self.roll = if radians == DVec2::ZERO { self.roll } else { 0.0 };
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

    /// The second column points up.
    pub(super) fn upright(&self) -> DMat3 {
        match self.up_axis {
            UpAxis::X => DMat3::from_cols(DVec3::Z, DVec3::X, DVec3::Y),
            UpAxis::Y => DMat3::IDENTITY,
            UpAxis::Z => DMat3::from_cols(DVec3::X, DVec3::Z, DVec3::NEG_Y),
        }
    }

    /// The columns are right, up and back.
    pub fn axes(&self) -> DMat3 {
        self.upright()
            * DMat3::from_quat(
                DQuat::from_rotation_y(self.yaw)
                    * DQuat::from_rotation_x(-self.pitch)
                    * DQuat::from_rotation_z(self.roll),
            )
    }

    /// From a point to `x w`, `y w`, its depth and `w`, where `x` and `y` are as [`Self::project`] gives.
    pub fn matrix(&self, viewport: DVec2) -> DMat4 {
        let along = |axis: DVec3| axis.extend(-axis.dot(self.centre)) / self.distance;
        let DMat3 { x_axis, y_axis, z_axis } = self.axes();
        let depth = DVec4::W - along(z_axis);
        let w = if self.is_orthographic { DVec4::W } else { depth };
        let focal = focal_length(viewport);
        let x = viewport.x / 2.0 * w + focal * along(x_axis);
        let y = viewport.y / 2.0 * w - focal * along(y_axis);
        DMat4::from_cols(x, y, depth * self.distance, w).transpose()
    }

    /// The length of what is one unit long on the screen, and as far away as `point`.
    pub fn scale_at(&self, point: DVec3, viewport: DVec2) -> f64 {
        (self.matrix(viewport) * point.extend(1.0)).w * self.distance / focal_length(viewport)
    }

    /// Keeps the view as it is while all points are moved by `shift`.
    pub fn shift(&mut self, shift: DVec3) {
        self.centre += shift;
    }

    /// Where a point appears, unless it is behind the camera.
    pub fn project(&self, point: DVec3, viewport: DVec2) -> Option<DVec2> {
        let view = self.axes().transpose() * (point - self.centre) / self.distance - DVec3::Z;
        let depth = if self.is_orthographic { 1.0 } else { -view.z };
        let offset = DVec2::new(view.x, -view.y) * focal_length(viewport) / depth;
        (depth >= NEAR).then(|| viewport / 2.0 + offset)
    }
}

pub(super) fn focal_length(viewport: DVec2) -> f64 {
    viewport.min_element() / 2.0 / HALF_VIEW
}

/// A camera as nine numbers, in the coordinates of the file.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pose {
    eye: DVec3,
    target: DVec3,
    up: DVec3,
}

impl std::fmt::Display for Pose {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        // Far finer than a pixel.
        let decimals = 5 - self.eye.distance(self.target).log10().floor() as i32;
        let texts = |vector: DVec3, decimals: i32| {
            let rounded =
                |x: f64| format!("{x:.*}", decimals.max(0) as usize).parse().unwrap_or(x) + 0.0;
            vector.to_array().map(|x| exact(rounded(x))).join(",")
        };
        write!(
            f,
            "{},{},{}",
            texts(self.eye, decimals),
            texts(self.target, decimals),
            texts(self.up, 6)
        )
    }
}

impl std::str::FromStr for Pose {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let words = text.split(|c: char| c.is_whitespace() || ",;()[]".contains(c));
        let number = |word: &str| word.parse().ok().filter(|x: &f64| x.is_finite());
        let numbers: Option<Vec<_>> = words.filter(|word| !word.is_empty()).map(number).collect();
        let numbers = numbers.filter(|all| all.len() == 9);
        let numbers = numbers
            .ok_or("expected nine numbers with decimal points: the eye, the target and up")?;
        let [eye, target, up] = [0, 3, 6].map(|at| DVec3::from_slice(&numbers[at..]));
        let back = (eye - target).try_normalize().ok_or("the eye and the target are one point")?;
        match up.normalize_or_zero().cross(back).length() > 1e-9 {
            true => Ok(Self { eye, target, up }),
            false => Err("up is zero, or lies along the line from the eye to the target"),
        }
    }
}
