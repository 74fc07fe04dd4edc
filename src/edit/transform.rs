//! Moving, turning and scaling the selection, or else the whole mesh.

use glam::{DMat3, DQuat, DVec3, Vec3};
use rayon::prelude::*;

use super::{Selection, orient};
use crate::compute::Progress;
use crate::mesh::{Domain, Mesh, Role, geodesic_distances, turned_tangent};
use crate::{Result, error::refuse};

/// Scaling comes first, then turning, then moving.
pub struct Motion {
    pub scale: DVec3,
    pub rotation: DQuat,
    pub translation: DVec3,
    /// Whether it turns and scales about the world's origin, and not about the [`pivot`].
    pub is_about_origin: bool,
    /// How far from the selection, along the surface, vertices are still drawn along.
    pub falloff: f64,
}

/// 1 up to 0, and falling smoothly to 0 at 1.
pub(super) fn fade(share: f64) -> f64 {
    let share = share.clamp(0.0, 1.0);
    1.0 - share * share * (3.0 - 2.0 * share)
}

fn selected_vertices(mesh: &Mesh) -> Result<Option<Selection>> {
    Ok(Selection::of(mesh)?.map(|found| found.on(mesh, Domain::Vertex)))
}

/// The centre of the box around what would be moved, if anything would.
pub fn pivot(mesh: &Mesh) -> Result<Option<DVec3>> {
    Ok(centre_of(mesh.positions().values()?, selected_vertices(mesh)?.as_ref()))
}

fn centre_of(points: &[Vec3], selection: Option<&Selection>) -> Option<DVec3> {
    let moves = |vertex: usize| {
        points[vertex].is_finite() && selection.is_none_or(|found| found.flags[vertex])
    };
    let boxes = (0..points.len())
        .into_par_iter()
        .filter(|&vertex| moves(vertex))
        .map(|vertex| [points[vertex]; 2]);
    let bounds = boxes.reduce_with(|a, b| [a[0].min(b[0]), a[1].max(b[1])]);
    bounds.map(|[low, high]| low.as_dvec3().midpoint(high.as_dvec3()))
}

/// A whole mesh takes its normals along, and if it is mirrored still faces the same way.
pub fn transform(mesh: &Mesh, motion: &Motion, progress: &Progress) -> Result<Mesh> {
    let points = mesh.positions().values::<Vec3>()?;
    let selection = selected_vertices(mesh)?;
    let Some(centre) = centre_of(points, selection.as_ref()) else {
        refuse!("nothing is selected")
    };
    let centre = if motion.is_about_origin { -mesh.origin() } else { centre };
    let matrix = |share: f64| {
        DMat3::from_quat(DQuat::IDENTITY.slerp(motion.rotation, share))
            * DMat3::from_diagonal(DVec3::ONE.lerp(motion.scale, share))
    };
    let whole = DMat3::from_quat(motion.rotation) * DMat3::from_diagonal(motion.scale);
    let exact = mesh.points()?;
    // As an offset, so that what the motion leaves alone keeps its very bits.
    let moved = |vertex: usize, share: f64| {
        let change = if share == 1.0 { whole } else { matrix(share) } - DMat3::IDENTITY;
        let point = exact.at(vertex as u32);
        point + change * (point - centre) + share * motion.translation
    };
    let vertices = (0..points.len()).into_par_iter();
    let Some(selection) = selection else {
        let absolute = vertices.map(|vertex| (moved(vertex, 1.0) + mesh.origin()).to_array());
        let placed = checked(points, mesh.placed_at(&absolute.collect::<Vec<_>>())?)?;
        return orient::turned(&with_directions(placed, whole)?, |_| whole.determinant() < 0.0);
    };
    let shares: Vec<_> = if motion.falloff > 0.0 {
        let sources: Vec<_> = selection.elements().collect();
        let distances = geodesic_distances(mesh, &sources, motion.falloff, progress)?;
        distances.iter().map(|&distance| fade(f64::from(distance) / motion.falloff)).collect()
    } else {
        selection.flags.iter().map(|&flag| f64::from(u8::from(flag))).collect()
    };
    let place = |(vertex, share): (usize, f64)| {
        if share > 0.0 { moved(vertex, share) } else { exact.at(vertex as u32) }
    };
    checked(points, mesh.with_points(&vertices.zip(shares).map(place).collect::<Vec<_>>())?)
}

fn checked(old: &[Vec3], moved: Mesh) -> Result<Mesh> {
    let new = moved.positions().values::<Vec3>()?;
    if old.par_iter().zip(new).any(|(old, new)| old.is_finite() && !new.is_finite()) {
        refuse!("the positions would be too large for a float");
    }
    Ok(moved)
}

/// With its normals and glTF's tangents turned.
fn with_directions(mut mesh: Mesh, matrix: DMat3) -> Result<Mesh> {
    if matrix == DMat3::IDENTITY {
        return Ok(mesh);
    }
    let DMat3 { x_axis: x, y_axis: y, z_axis: z } = matrix;
    // The inverse transpose, up to a factor, even of a matrix that flattens.
    let cofactors =
        DMat3::from_cols(y.cross(z), z.cross(x), x.cross(y)) * matrix.determinant().signum();
    let normal = |old: &Vec3| (cofactors * old.as_dvec3()).normalize_or_zero().as_vec3();
    let tangent = |&old: &[f32; 4]| turned_tangent(matrix, old.into()).to_array();
    for found in mesh.attributes().to_vec() {
        let values = if found.is_standard(Role::Normal) {
            found.values()?.par_iter().map(normal).collect::<Vec<_>>().into()
        } else if found.is_standard(Role::Tangent) {
            found.values()?.par_iter().map(tangent).collect::<Vec<_>>().into()
        } else {
            continue;
        };
        mesh.insert(found.with_values(found.domain(), values))?;
    }
    Ok(mesh)
}
