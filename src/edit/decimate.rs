//! Collapsing the edges of least quadric error. In place of one priority queue, each round ranks
//! all edges in parallel and collapses the cheapest that do not touch.

use glam::DVec3;
use rayon::prelude::*;

use super::quadric::Quadric;
use super::{Edited, Surgery};
use crate::Result;
use crate::compute::Progress;
use crate::mesh::Mesh;

/// The share of the edges that a round may go through.
const ROUND: f64 = 0.3;
/// Of the planes that hold a border or seam on its course.
const LINE_WEIGHT: f64 = 4.0;
/// Where the surface is flat, this has short edges go first, which keeps faces well shaped.
const LENGTH_WEIGHT: f64 = 1e-9;

struct Decimation<'a> {
    surgery: Surgery<'a>,
    quadrics: Vec<Quadric>,
    /// Quadrics are about this point, which spares their digits.
    centre: DVec3,
}

pub fn decimate(mesh: &Mesh, faces: usize, progress: &Progress) -> Result<Edited> {
    let mut surgery = Surgery::new(mesh)?;
    surgery.keep_creases(std::f64::consts::PI)?;
    surgery.pin_twins();
    let start = surgery.face_count;
    let mut decimation = Decimation::new(surgery);
    while decimation.surgery.face_count > faces && decimation.round(faces) {
        progress.report("decimating", start - decimation.surgery.face_count, start - faces)?;
    }
    let left = decimation.surgery.face_count;
    Ok(Edited::from(decimation.surgery.finish()?).warning(left.saturating_sub(faces), |_| {
        format!(
            "stopped at {left} faces: any further collapse would break the surface or a seam. \
             If the faces are not joined, run weld first"
        )
    }))
}

impl<'a> Decimation<'a> {
    fn new(surgery: Surgery<'a>) -> Self {
        let sum: DVec3 = surgery.points.iter().map(|point| point.as_dvec3()).sum();
        let centre = sum / surgery.points.len() as f64;
        let of_corner = |corner| {
            let face @ [own, next, last] = surgery.face_from(corner);
            let (normal, area) = surgery.normal(face).normalize_and_length();
            let normal = if area > 0.0 { normal } else { DVec3::ZERO };
            let point = surgery.point(own) - centre;
            let lines =
                [next, last].into_iter().filter(|&other| surgery.line([own, other]).is_some());
            lines.fold(Quadric::new(normal, point, area), |sum, other| {
                let along = surgery.point(other) - surgery.point(own);
                sum + Quadric::new(
                    along.cross(normal).normalize_or_zero(),
                    point,
                    LINE_WEIGHT * along.length_squared(),
                )
            })
        };
        let of_vertex = |vertex| {
            surgery.corners_at(vertex).map(of_corner).fold(Quadric::default(), |a, b| a + b)
        };
        let quadrics = (0..surgery.points.len() as u32).into_par_iter().map(of_vertex).collect();
        Self { surgery, quadrics, centre }
    }

    fn quadric(&self, [a, b]: [u32; 2]) -> Quadric {
        self.quadrics[a as usize] + self.quadrics[b as usize]
    }

    /// The ends that go and stay, where the latter is to be, and the error there.
    fn plan(&self, edge: [u32; 2]) -> Option<([u32; 2], DVec3, f64)> {
        let (ends, is_free) = self.surgery.collapsible(edge).ok()?;
        let quadric = self.quadric(edge);
        let [gone, kept] = ends.map(|end| self.surgery.point(end) - self.centre);
        let (middle, squared_length) = (gone.midpoint(kept), gone.distance_squared(kept));
        let mut point = if is_free { quadric.best_near(middle) } else { kept };
        if point.distance_squared(middle) > 4.0 * squared_length {
            point = if quadric.error_at(gone) < quadric.error_at(kept) { gone } else { kept };
        }
        let error = quadric.error_at(point) + LENGTH_WEIGHT * squared_length * squared_length;
        Some((
            ends,
            if point == kept { self.surgery.point(ends[1]) } else { point + self.centre },
            error,
        ))
    }

    /// Whether anything could be collapsed.
    fn round(&mut self, faces: usize) -> bool {
        let ranked = self.surgery.ranked_edges(|edge| Some(self.plan(edge)?.2));
        let before = self.surgery.face_count;
        let mut allowance = ((ROUND * ranked.len() as f64) as usize).min(before - faces).max(1);
        let mut is_changed = vec![false; self.quadrics.len()];
        for (_, edge) in ranked {
            if allowance == 0 || self.surgery.face_count <= faces {
                break;
            }
            if edge.iter().any(|&end| is_changed[end as usize]) {
                allowance -= 1;
            } else if let Some((ends, point, _)) = self.plan(edge)
                && self.surgery.keeps_shape(ends, point)
                && self.surgery.collapse(ends, point).is_ok()
            {
                self.quadrics[ends[1] as usize] = self.quadric(ends);
                for &end in &ends {
                    is_changed[end as usize] = true;
                }
                allowance -= 1;
            }
        }
        self.surgery.face_count < before
    }
}
