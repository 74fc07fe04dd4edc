//! A stand-in for a mesh that is too large to draw while the camera moves.
//!
//! Vertices are clustered on a grid (Rossignac and Borrel, 1993), and the faces that span three
//! cells remain. Each keeps its number, so it is shaded with its own true values.

use std::sync::Arc;

use glam::{IVec3, Vec3};
use rayon::prelude::*;

use super::handover::AdapterBuffer;
use crate::Result;
use crate::compute::Buffer;
use crate::mesh::Mesh;

/// About how many triangles a preview has, and at most how many points.
const SIZE: usize = 40_000;
/// The faces from which the surface's area is estimated.
const SAMPLE: usize = 4096;

/// Positions, and beside each the number of the face or vertex that it stands for.
#[derive(Clone)]
pub(super) struct Numbered<T = Arc<AdapterBuffer>> {
    pub positions: T,
    pub numbers: T,
}

impl Numbered {
    pub fn count(&self) -> u32 {
        (self.numbers.byte_len / 4) as u32
    }
}

#[derive(Clone)]
pub(super) struct Preview<T = Arc<AdapterBuffer>> {
    pub triangles: Numbered<T>,
    pub points: Numbered<T>,
}

impl Preview<Buffer> {
    /// `strays` are the vertices that no face uses.
    pub fn of(mesh: &Mesh, strays: &[u32]) -> Result<Self> {
        Ok(Self { triangles: triangles(mesh)?, points: points(mesh, strays)? })
    }
}

fn triangles(mesh: &Mesh) -> Result<Numbered<Buffer>> {
    let (points, faces) = (mesh.positions().values::<Vec3>()?, mesh.topology().faces());
    let corners = |face: usize| faces[face].map(|vertex| points[vertex as usize]);
    let step = faces.len().div_ceil(SAMPLE).max(1);
    let areas = (0..faces.len())
        .step_by(step)
        .map(corners)
        .map(|[a, b, c]| (b - a).cross(c - a).length() / 2.0);
    let area = step as f32 * areas.filter(|area| area.is_finite()).sum::<f32>();
    // A surface passes through some three cells for every two that its area would fill.
    let mut side = (3.0 * area / SIZE as f32).sqrt().max(f32::MIN_POSITIVE);
    let cell = |point: Vec3, side: f32| (point / side).floor().as_ivec3();
    let kept = loop {
        let spans_three = |&face: &usize| {
            let [a, b, c] = corners(face).map(|point| cell(point, side));
            a != b && b != c && c != a
        };
        let kept: Vec<_> = (0..faces.len()).into_par_iter().filter(spans_three).collect();
        let surplus = kept.len() as f32 / SIZE as f32;
        if surplus <= 2.0 {
            break kept;
        }
        side *= surplus.sqrt().max(2.0);
    };
    let mut first_in = hashbrown::HashMap::<IVec3, Vec3, foldhash::fast::RandomState>::default();
    let moved = |point| *first_in.entry(cell(point, side)).or_insert(point);
    let positions: Vec<_> = kept.iter().flat_map(|&face| corners(face)).map(moved).collect();
    let numbers: Vec<_> = kept.iter().flat_map(|&face| [face as u32; 3]).collect();
    Ok(Numbered { positions: positions.into(), numbers: numbers.into() })
}

/// Some of `vertices`, evenly.
fn points(mesh: &Mesh, vertices: &[u32]) -> Result<Numbered<Buffer>> {
    let points = mesh.positions().values::<Vec3>()?;
    let numbers: Vec<_> =
        vertices.iter().copied().step_by(vertices.len().div_ceil(SIZE).max(1)).collect();
    let positions: Vec<_> = numbers.iter().map(|&vertex| points[vertex as usize]).collect();
    Ok(Numbered { positions: positions.into(), numbers: numbers.into() })
}
