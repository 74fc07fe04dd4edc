//! Keeping the digits of a mesh that lies far out.

use glam::DVec3;
use rayon::prelude::*;

/// A mesh this many diagonals away from its origin would lose six bits to `f32`.
const FAR: f64 = 64.0;

pub(crate) fn lies_far([low, high]: [DVec3; 2]) -> bool {
    low.midpoint(high).length() > FAR * low.distance(high)
}

/// An origin, and the points about it. It is zero if that will do, else `current` if that will.
pub(crate) fn about_origin(
    points: Vec<[f64; 3]>,
    current: Option<DVec3>,
) -> (DVec3, Vec<[f32; 3]>) {
    let nothing = || (DVec3::INFINITY, DVec3::NEG_INFINITY);
    let boxes = points.par_iter().map(|&point| (DVec3::from(point), DVec3::from(point)));
    let (low, high) = boxes.reduce(nothing, |a, b| (a.0.min(b.0), a.1.max(b.1)));
    let centre = (low + high) / 2.0;
    let is_exact = || points.as_flattened().par_iter().all(|&x| f64::from(x as f32) == x);
    let is_far = |origin: &DVec3| lies_far([low - origin, high - origin]);
    let origin = match is_far(&DVec3::ZERO) && !is_exact() {
        true => current.filter(|origin| !is_far(origin)).unwrap_or(centre),
        false => DVec3::ZERO,
    };
    let offset = |&point: &[f64; 3]| (DVec3::from(point) - origin).as_vec3().to_array();
    (origin, points.par_iter().map(offset).collect())
}
