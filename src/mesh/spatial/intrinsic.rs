//! The intrinsic Delaunay triangulation (Bobenko and Springborn, 2007).
//!
//! A surface is known by its faces' side lengths alone. Flipping an edge within the plane of its two
//! unfolded faces then changes no distance, but can rid the surface of its obtuse faces.

use glam::DVec2;
use rayon::prelude::*;

use crate::Result;
use crate::compute::{HostLists, Job, Lists};
use crate::mesh::{Points, next_corner};

const NONE: u32 = u32::MAX;
const UNKNOWN: u32 = NONE - 1;
/// By how much the cosines opposite an edge must sum to less than zero. Ties are left alone.
const WORTHWHILE: f64 = 0.01;
/// For each face. This bounds the work where rounding would keep it going.
const MOST_FLIPS: usize = 64;

/// A side has the number of the corner that it starts from.
pub(crate) struct Intrinsic {
    /// The vertex at each corner.
    pub corners: Vec<u32>,
    pub lengths: Vec<f64>,
    /// The corners at each vertex.
    pub around: HostLists,
}

/// The third corner of a triangle whose base runs from the origin along x, given its distances from
/// the two ends. Its y is NaN if there is no such triangle.
pub(crate) fn apex(base: f64, [near, far]: [f64; 2]) -> DVec2 {
    let x = (near * near - far * far + base * base) / (2.0 * base);
    DVec2::new(x, (near * near - x * x).sqrt())
}

fn corners_by_vertex(job: &mut Job, corners: &[u32], vertices: usize) -> Result<HostLists> {
    Lists::by_key(job, vertices, &corners.to_vec().into())?.on_host()
}

/// Which side lies against which. Most are never asked for, so each is found on first use.
struct Twins<'a> {
    /// As they were before any flip.
    corners: &'a [u32],
    around: HostLists,
    known: Vec<u32>,
}

impl Twins<'_> {
    /// A flip notes the twins of all sides that it moves, so any other is still where it was.
    fn of(&self, side: u32) -> u32 {
        Some(self.known[side as usize])
            .filter(|&twin| twin != UNKNOWN)
            .unwrap_or_else(|| self.find(side))
    }

    /// The side that runs back along this one, if those two are alone on their edge.
    fn find(&self, side: u32) -> u32 {
        let vertex = |corner: u32| self.corners[corner as usize];
        let [from, to] = [side, next_corner(side)].map(vertex);
        let [at_from, at_to] = [from, to].map(|end| self.around.of(end as usize));
        let (list, far) = if at_from.len() <= at_to.len() { (at_from, to) } else { (at_to, from) };
        let mut others = list.iter().filter_map(|&corner| {
            let (next, previous) = (next_corner(corner), next_corner(next_corner(corner)));
            let found = if vertex(next) == far { corner } else { previous };
            ((vertex(next) == far || vertex(previous) == far) && found != side).then_some(found)
        });
        match [others.next(), others.next()] {
            [Some(other), None] if vertex(other) == to && from != to => other,
            _ => NONE,
        }
    }
}

impl Intrinsic {
    pub fn delaunay(job: &mut Job, corners: &[u32], points: Points) -> Result<Self> {
        let sides = || (0..corners.len() as u32).into_par_iter();
        let point = |corner: u32| points.at(corners[corner as usize]);
        let lengths = sides().map(|side| point(side).distance(point(next_corner(side)))).collect();
        let around = corners_by_vertex(job, corners, points.count())?;
        let mut own = Self { corners: corners.to_vec(), lengths, around: around.clone() };
        let mut twins = Twins { corners, around, known: vec![UNKNOWN; corners.len()] };

        // An edge that must be flipped has an obtuse angle opposite it.
        let is_pending =
            |&side: &u32| own.cosine(side) < 0.0 && own.must_flip(side, twins.of(side));
        let mut pending: Vec<_> = sides().filter(is_pending).collect();
        let mut flips = 0;
        while let Some(side) = pending.pop().filter(|_| flips < MOST_FLIPS * corners.len() / 3) {
            let twin = twins.of(side);
            if own.must_flip(side, twin) {
                if flips.is_multiple_of(1 << 16) {
                    job.progress().check()?;
                }
                flips += 1;
                pending.extend(own.flip([side, twin], &mut twins));
            }
        }
        if flips > 0 {
            own.around = corners_by_vertex(job, &own.corners, points.count())?;
        }
        Ok(own)
    }

    /// The length of a side, and those of the two others at its start and at its end.
    pub fn lengths_from(&self, side: u32) -> (f64, [f64; 2]) {
        let length = |side: u32| self.lengths[side as usize];
        (length(side), [next_corner(next_corner(side)), next_corner(side)].map(length))
    }

    /// Of the angle opposite a side.
    fn cosine(&self, side: u32) -> f64 {
        let (base, [a, b]) = self.lengths_from(side);
        (a * a + b * b - base * base) / (2.0 * a * b)
    }

    fn must_flip(&self, side: u32, twin: u32) -> bool {
        twin != NONE && twin / 3 != side / 3 && self.cosine(side) + self.cosine(twin) < -WORTHWHILE
    }

    /// Gives the four sides around the new edge.
    fn flip(&mut self, [side, twin]: [u32; 2], twins: &mut Twins) -> [u32; 4] {
        let [above, below] = [side, twin].map(|side| {
            let (base, others) = self.lengths_from(side);
            let apex = apex(base, others);
            apex.with_y(apex.y.max(0.0))
        });
        let length = above.distance(DVec2::new(self.lengths[side as usize] - below.x, -below.y));
        // Each outer side moves back one place around the quadrilateral.
        let [own, other] = [side, twin].map(next_corner);
        let places = [own, next_corner(own), other, next_corner(other)];
        let old =
            places.map(|at| (self.corners[at as usize], self.lengths[at as usize], twins.of(at)));
        let moved =
            |side| places.iter().position(|&at| at == side).map_or(side, |i| places[(i + 3) % 4]);
        for (place, (vertex, length, twin)) in places.map(moved).into_iter().zip(old) {
            let (at, twin) = (place as usize, moved(twin));
            (self.corners[at], self.lengths[at], twins.known[at]) = (vertex, length, twin);
            twins.known.get_mut(twin as usize).into_iter().for_each(|back| *back = place);
        }
        for (side, vertex) in [(side, old[3].0), (twin, old[1].0)] {
            (self.corners[side as usize], self.lengths[side as usize]) = (vertex, length);
        }
        (twins.known[side as usize], twins.known[twin as usize]) = (twin, side);
        places
    }
}
