//! The sum of the squared distances from a point to some planes (Garland and Heckbert, 1997).

use glam::{DMat3, DVec3};

#[derive(Clone, Copy, Default)]
pub(super) struct Quadric {
    /// Of the symmetric matrix: xx, yy and zz, and then xy, yz and zx.
    diagonal: DVec3,
    mixed: DVec3,
    linear: DVec3,
    constant: f64,
}

impl Quadric {
    /// For a plane with a unit normal.
    pub fn new(normal: DVec3, point: DVec3, weight: f64) -> Self {
        let (offset, weighted) = (-normal.dot(point), weight * normal);
        Self {
            diagonal: weighted * normal,
            mixed: weighted * DVec3::new(normal.y, normal.z, normal.x),
            linear: weighted * offset,
            constant: weight * offset * offset,
        }
    }

    fn matrix(&self) -> DMat3 {
        let (d, m) = (self.diagonal, self.mixed);
        DMat3::from_cols_array(&[d.x, m.x, m.z, m.x, d.y, m.y, m.z, m.y, d.z])
    }

    pub fn error_at(&self, point: DVec3) -> f64 {
        (point.dot(self.matrix() * point + 2.0 * self.linear) + self.constant).max(0.0)
    }

    /// The point of least error. In directions that hardly matter, it stays at `start`.
    pub fn best_near(&self, start: DVec3) -> DVec3 {
        let matrix = self.matrix();
        let trace = self.diagonal.element_sum();
        let damped = matrix * trace.recip() + DMat3::from_diagonal(DVec3::splat(1e-6));
        let step = damped.inverse() * (matrix * start + self.linear) / trace;
        if step.is_finite() { start - step } else { start }
    }
}

impl std::ops::Add for Quadric {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            diagonal: self.diagonal + other.diagonal,
            mixed: self.mixed + other.mixed,
            linear: self.linear + other.linear,
            constant: self.constant + other.constant,
        }
    }
}
