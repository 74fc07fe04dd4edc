//! Moving, turning and scaling the selection, or else the whole mesh.

use glam::{DMat3, DQuat, DVec3, Vec3};
use rayon::prelude::*;

use super::{Selection, orient};
use crate::Result;
use crate::compute::{Progress, Value};
use crate::error::refuse;
use crate::mesh::{Attribute, Domain, Mesh, about_origin, geodesic_distances};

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
    // As an offset, so that what the motion leaves alone keeps its very bits.
    let moved = |point: Vec3, share: f64| {
        let change = if share == 1.0 { whole } else { matrix(share) } - DMat3::IDENTITY;
        point.as_dvec3() + change * (point.as_dvec3() - centre) + share * motion.translation
    };
    let Some(selection) = selection else {
        let absolute =
            points.par_iter().map(|&point| (moved(point, 1.0) + mesh.origin()).to_array());
        let (origin, moved) = about_origin(absolute.collect(), Some(mesh.origin()));
        let result = with_normals(
            with_points(mesh, points, bytemuck::cast_vec(moved))?.with_origin(origin),
            whole,
        )?;
        return orient::turned(&result, |_| whole.determinant() < 0.0);
    };
    let shares: Vec<_> = if motion.falloff > 0.0 {
        let sources: Vec<_> = selection.elements().collect();
        let distances =
            geodesic_distances(mesh.topology(), points, &sources, motion.falloff, progress)?;
        distances.iter().map(|&distance| fade(f64::from(distance) / motion.falloff)).collect()
    } else {
        selection.flags.iter().map(|&flag| f64::from(u8::from(flag))).collect()
    };
    let place = |(&point, share): (&Vec3, f64)| {
        if share > 0.0 { moved(point, share).as_vec3() } else { point }
    };
    with_points(mesh, points, points.par_iter().zip(shares).map(place).collect())
}

fn with_points(mesh: &Mesh, old: &[Vec3], new: Vec<Vec3>) -> Result<Mesh> {
    if old.par_iter().zip(&new).any(|(old, new)| old.is_finite() && !new.is_finite()) {
        refuse!("the positions would be too large for a float");
    }
    let mut mesh = mesh.clone();
    mesh.insert(Attribute::new(Domain::Vertex, "position", new)).map(|()| mesh)
}

fn with_normals(mut mesh: Mesh, matrix: DMat3) -> Result<Mesh> {
    if matrix == DMat3::IDENTITY {
        return Ok(mesh);
    }
    let DMat3 { x_axis: x, y_axis: y, z_axis: z } = matrix;
    // The inverse transpose, up to a factor, even of a matrix that flattens.
    let cofactors =
        DMat3::from_cols(y.cross(z), z.cross(x), x.cross(y)) * matrix.determinant().signum();
    for domain in Domain::ALL {
        if let Some(normals) =
            mesh.get(domain, "normal").filter(|found| found.value_type() == Vec3::TYPE)
        {
            let turn =
                |normal: &Vec3| (cofactors * normal.as_dvec3()).normalize_or_zero().as_vec3();
            mesh.insert(Attribute::new(
                domain,
                "normal",
                normals.values::<Vec3>()?.par_iter().map(turn).collect(),
            ))?;
        }
    }
    Ok(mesh)
}
