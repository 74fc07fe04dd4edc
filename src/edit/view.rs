//! Which elements lie within a region of a picture, and which of those can be seen. Each is judged
//! at its centre, and exactly: no face is too small to count.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use glam::{DMat4, DVec2, DVec3, DVec4, Vec3, Vec4Swizzles};
use rayon::prelude::*;

use super::selection::vertices_of;
use crate::Result;
use crate::mesh::{Domain, Mesh};

/// A face must be nearer by this share of its size to hide a point, or points would hide themselves.
const MARGIN: f64 = 1e-3;

pub enum Region {
    /// Two opposite corners.
    Box([DVec2; 2]),
    /// What lies within a radius of a path.
    Stroke(Vec<DVec2>, f64),
}

impl Region {
    fn bounds(&self) -> [DVec2; 2] {
        let (points, margin) = match self {
            Self::Box(corners) => (&corners[..], 0.0),
            Self::Stroke(path, radius) => (&path[..], *radius),
        };
        let [low, high] = bounds(points.iter().copied());
        [low - margin, high + margin]
    }

    /// For a point within the bounds: 1 in the middle of a stroke, falling to 0 at its edge.
    fn weight_at(&self, point: DVec2) -> f64 {
        let Self::Stroke(path, radius) = self else { return 1.0 };
        let squared_distance = |(&a, &b)| squared_distance_to_segment(point, a, b);
        let segments = path.iter().zip(path[1..].iter().chain(path.last()));
        let away = segments.map(squared_distance).fold(f64::MAX, f64::min).sqrt() / radius;
        super::transform::fade(2.0 * away - 1.0)
    }
}

/// A view of the mesh.
#[derive(Clone, Copy)]
pub struct ScreenView {
    /// From a stored position to `x w`, `y w`, the depth, and `w`.
    pub camera: DMat4,
    /// What lies on the positive side of this plane is cut away.
    pub clip: DVec4,
}

impl ScreenView {
    /// For each element of `domain`, how much the region covers it.
    pub fn coverage(
        &self,
        mesh: &Mesh,
        domain: Domain,
        region: &Region,
        sees_through: bool,
    ) -> Result<Vec<f32>> {
        let points = mesh.positions().values::<Vec3>()?;
        let [low, high] = region.bounds();
        let candidate = |element: u32| {
            let vertices = vertices_of(mesh, domain, &element);
            let sum: DVec3 =
                vertices.iter().map(|&vertex| points[vertex as usize].as_dvec3()).sum();
            let centre = (sum / vertices.len() as f64).extend(1.0);
            let seen = self.camera * centre;
            let place = seen.xy() / seen.w;
            let is_inside =
                seen.w > 0.0 && self.clip.dot(centre) <= 0.0 && place.clamp(low, high) == place;
            let weight = if is_inside { region.weight_at(place) as f32 } else { 0.0 };
            (weight > 0.0).then(|| Candidate {
                element,
                weight,
                place,
                depth: seen.z,
                is_hidden: false.into(),
            })
        };
        let mut candidates: Vec<_> =
            (0..mesh.count(domain) as u32).into_par_iter().filter_map(candidate).collect();
        if !sees_through && !candidates.is_empty() {
            let grid = Grid::new(&mut candidates);
            let corners =
                |face: &[u32; 3]| face.map(|vertex| points[vertex as usize].as_dvec3().extend(1.0));
            mesh.topology()
                .faces()
                .par_iter()
                .for_each(|face| self.hide_behind(corners(face), &grid));
        }
        let mut weights = vec![0.0; mesh.count(domain)];
        for found in candidates.iter().filter(|found| !found.is_hidden.load(Relaxed)) {
            weights[found.element as usize] = found.weight;
        }
        Ok(weights)
    }

    /// In homogeneous coordinates, which hold even if a corner is behind the camera.
    fn hide_behind(&self, corners: [DVec4; 3], grid: &Grid) {
        let seen = corners.map(|corner| self.camera * corner);
        let area = match seen.iter().filter(|corner| corner.w > 0.0).count() {
            0 => return,
            3 => bounds(seen.iter().map(|corner| corner.xy() / corner.w)),
            _ => grid.bounds,
        };
        let margin = MARGIN * corners[0].distance(corners[1]).max(corners[0].distance(corners[2]));
        let depths = DVec3::from_array(seen.map(|corner| corner.z));
        for candidate in
            grid.within(area).filter(|found| found.depth > depths.min_element() + margin)
        {
            let depth = self.depth_at(candidate.place, corners, seen);
            if depth.is_some_and(|depth| depth < candidate.depth - margin) {
                candidate.is_hidden.store(true, Relaxed);
            }
        }
    }

    /// The nearest face at a place in the picture.
    pub fn face_at(&self, mesh: &Mesh, place: DVec2) -> Result<Option<u32>> {
        let points = mesh.positions().values::<Vec3>()?;
        let hit = |(index, face): (usize, &[u32; 3])| {
            let corners = face.map(|vertex| points[vertex as usize].as_dvec3().extend(1.0));
            let depth =
                self.depth_at(place, corners, corners.map(|corner| self.camera * corner))?;
            Some((depth, index as u32))
        };
        let hits = mesh.topology().faces().par_iter().enumerate().filter_map(hit);
        Ok(hits.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, face)| face))
    }

    /// Of a face, if it covers the place. `seen` are its corners as the camera has them.
    fn depth_at(&self, place: DVec2, corners: [DVec4; 3], seen: [DVec4; 3]) -> Option<f64> {
        let around = seen.map(|corner| corner.xy() - place * corner.w);
        let weights =
            DVec3::from_array([0, 1, 2].map(|i| around[(i + 1) % 3].perp_dot(around[(i + 2) % 3])));
        let weights = weights / weights.element_sum();
        let mean = |values: [f64; 3]| weights.dot(values.into());
        let is_covered = weights.cmpge(DVec3::splat(-1e-9)).all()
            && mean(seen.map(|corner| corner.w)) > 0.0
            && mean(corners.map(|corner| self.clip.dot(corner))) <= 0.0;
        is_covered.then(|| mean(seen.map(|corner| corner.z)))
    }
}

struct Candidate {
    element: u32,
    weight: f32,
    place: DVec2,
    depth: f64,
    is_hidden: AtomicBool,
}

/// The candidates, row by row and cell by cell.
struct Grid<'a> {
    candidates: &'a [Candidate],
    starts: Vec<u32>,
    bounds: [DVec2; 2],
    side: usize,
}

impl<'a> Grid<'a> {
    fn new(candidates: &'a mut [Candidate]) -> Self {
        let bounds = bounds(candidates.iter().map(|found| found.place));
        let side = candidates.len().isqrt();
        let empty = Self { candidates: &[], starts: Vec::new(), bounds, side };
        let number = |found: &Candidate| {
            empty.cell_of(found.place)[1] * side + empty.cell_of(found.place)[0]
        };
        candidates.par_sort_unstable_by_key(number);
        let mut starts = vec![0; side * side + 1];
        for found in candidates.iter() {
            starts[number(found) + 1] += 1;
        }
        for cell in 1..starts.len() {
            starts[cell] += starts[cell - 1];
        }
        Self { candidates, starts, bounds, side }
    }

    fn cell_of(&self, place: DVec2) -> [usize; 2] {
        let share = (place - self.bounds[0]) / (self.bounds[1] - self.bounds[0]);
        share.to_array().map(|share| ((share * self.side as f64) as usize).min(self.side - 1))
    }

    /// At least those within the box.
    fn within(&self, [low, high]: [DVec2; 2]) -> impl Iterator<Item = &Candidate> {
        let overlaps = low.cmple(self.bounds[1]).all() && high.cmpge(self.bounds[0]).all();
        let [[left, top], [right, bottom]] = [low, high].map(|corner| self.cell_of(corner));
        (top..if overlaps { bottom + 1 } else { top }).flat_map(move |row| {
            let [first, end] =
                [left, right + 1].map(|column| self.starts[row * self.side + column] as usize);
            &self.candidates[first..end]
        })
    }
}

fn bounds(points: impl Iterator<Item = DVec2>) -> [DVec2; 2] {
    points.fold([DVec2::MAX, DVec2::MIN], |[low, high], point| [low.min(point), high.max(point)])
}

pub fn squared_distance_to_segment(point: DVec2, a: DVec2, b: DVec2) -> f64 {
    let share = (point - a).dot(b - a) / a.distance_squared(b).max(f64::MIN_POSITIVE);
    point.distance_squared(a.lerp(b, share.clamp(0.0, 1.0)))
}
