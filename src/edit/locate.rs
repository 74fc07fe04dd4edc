//! Finding the nearest point of the surface as it was before an edit. The search walks from face
//! to face and never across a seam, so it stays on the right sheet and the right side.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::{DVec3, Vec3};
use rayon::prelude::*;

use super::remap::Blend;
use super::{NONE, Set};

/// Faces that may turn out no nearer before the search gives up.
const PATIENCE: usize = 24;

/// A point on an old face.
#[derive(Clone, Copy)]
pub(super) struct Spot {
    pub face: u32,
    weights: [f32; 3],
}

impl Spot {
    pub fn of_corners(self) -> Blend {
        Blend { sources: [0, 1, 2].map(|i| 3 * self.face + i), weights: self.weights }
    }
}

pub(super) struct Original<'a> {
    pub points: &'a [Vec3],
    pub faces: &'a [[u32; 3]],
    /// The face beyond each side, or [`NONE`] where a search must stop.
    pub beyond: Vec<u32>,
}

impl<'a> Original<'a> {
    /// `twin` gives the opposite of each side that may be crossed.
    pub fn new(
        points: &'a [Vec3],
        faces: &'a [[u32; 3]],
        twin: impl Fn(u32) -> Option<u32> + Sync,
    ) -> Self {
        let sides = (0..3 * faces.len() as u32).into_par_iter();
        Self {
            points,
            faces,
            beyond: sides.map(|side| twin(side).map_or(NONE, |twin| twin / 3)).collect(),
        }
    }

    pub fn of_vertices(&self, spot: Spot) -> Blend {
        Blend { sources: self.faces[spot.face as usize], weights: spot.weights }
    }

    pub fn point_at(&self, spot: Spot) -> Vec3 {
        let corners = self.corners(spot.face);
        let offset = |i: usize| f64::from(spot.weights[i]) * (corners[i] - corners[0]);
        (corners[0] + offset(1) + offset(2)).as_vec3()
    }

    fn corners(&self, face: u32) -> [DVec3; 3] {
        self.faces[face as usize].map(|vertex| self.points[vertex as usize].as_dvec3())
    }

    /// Nearest faces first, until the point lies just over one.
    pub fn locate(&self, start: u32, point: Vec3) -> Spot {
        let visit = |face| (nearest_in(self.corners(face), point.as_dvec3()), face);
        let (mut best, mut face) = visit(start);
        let (mut front, mut seen) = (BinaryHeap::new(), Set::default());
        let (mut current, mut misses) = (start, 0);
        while !best.is_conclusive && misses < PATIENCE {
            seen.insert(current);
            misses += 1;
            for &next in &self.beyond[3 * current as usize..][..3] {
                if next != NONE && seen.insert(next) {
                    let found = visit(next).0;
                    front.push(Reverse((found.squared_distance.to_bits(), next)));
                    if found.squared_distance < best.squared_distance {
                        (best, face, misses) = (found, next, 0);
                    }
                }
            }
            let Some(Reverse((_, next))) = front.pop() else { break };
            current = next;
        }
        // Rounding must not bring in the value, perhaps NaN, of a corner that has no part in it.
        let weights =
            DVec3::select(best.weights.cmplt(DVec3::splat(1e-6)), DVec3::ZERO, best.weights);
        Spot { face, weights: (weights / weights.element_sum()).as_vec3().to_array() }
    }
}

struct Nearest {
    weights: DVec3,
    squared_distance: f64,
    is_conclusive: bool,
}

fn nearest_in([a, b, c]: [DVec3; 3], point: DVec3) -> Nearest {
    let normal = (b - a).cross(c - a);
    let to = [a - point, b - point, c - point];
    let areas =
        DVec3::from_array([0, 1, 2].map(|i| to[(i + 1) % 3].cross(to[(i + 2) % 3]).dot(normal)));
    if areas.min_element() >= 0.0 && areas.element_sum() > 0.0 {
        let squared_distance = to[0].dot(normal).powi(2) / normal.length_squared();
        let is_conclusive = squared_distance < 0.01 * normal.length();
        return Nearest { weights: areas / areas.element_sum(), squared_distance, is_conclusive };
    }
    let on_side = |i: usize| {
        let (from, along) = (to[i], to[(i + 1) % 3] - to[i]);
        let share =
            (-from.dot(along) / along.length_squared().max(f64::MIN_POSITIVE)).clamp(0.0, 1.0);
        let squared_distance = (from + share * along).length_squared();
        let weights = DVec3::AXES[i].lerp(DVec3::AXES[(i + 1) % 3], share);
        Nearest { weights, squared_distance, is_conclusive: squared_distance == 0.0 }
    };
    let nearer =
        |a: Nearest, b: Nearest| if b.squared_distance < a.squared_distance { b } else { a };
    nearer(nearer(on_side(0), on_side(1)), on_side(2))
}
