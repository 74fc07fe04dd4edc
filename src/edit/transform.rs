//! Moving, turning and scaling the selection, or else the whole mesh.

use glam::{DMat3, DQuat, DVec3};

use super::{Selection, orient};
use crate::compute::passes::{lists, points, transform};
use crate::compute::{Buffer, Job};
use crate::mesh::{Domain, Mesh, Placement, Role, geodesic_distances};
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

fn selected_vertices(job: &mut Job, mesh: &Mesh) -> Result<Option<Selection>> {
    Selection::of(job, mesh)?.map(|found| found.on(job, mesh, Domain::Vertex)).transpose()
}

/// The centre of the box around what would be moved, if anything would.
pub fn pivot(mesh: &Mesh) -> Result<Option<DVec3>> {
    mesh.beside(|job| {
        let selection = selected_vertices(job, mesh)?;
        centre_of(job, mesh, selection.as_ref())
    })
}

fn centre_of(job: &mut Job, mesh: &Mesh, selection: Option<&Selection>) -> Result<Option<DVec3>> {
    let bounds = mesh.bounds_of(job, selection.map(|found| &found.flags))?;
    Ok(bounds.map(|[low, high]| low.midpoint(high)))
}

/// A whole mesh takes its normals along, and if it is mirrored still faces the same way.
pub fn transform(job: &mut Job, mesh: &Mesh, motion: &Motion) -> Result<Mesh> {
    let Motion { scale, rotation, translation, is_about_origin, falloff } = *motion;
    let selection = selected_vertices(job, mesh)?;
    let Some(centre) = centre_of(job, mesh, selection.as_ref())? else {
        refuse!("nothing is selected")
    };
    let centre = if is_about_origin { -mesh.origin() } else { centre };
    let matrix = DMat3::from_quat(rotation) * DMat3::from_diagonal(scale);
    let (count, old, change) =
        (mesh.count(Domain::Vertex), mesh.point_arrays(), matrix - DMat3::IDENTITY);
    let Some(selection) = selection else {
        return move_whole(job, mesh, matrix, centre, translation);
    };
    let distances = (falloff > 0.0).then(|| distances_from(job, mesh, &selection, falloff));
    // The shorter way round.
    let turn = if rotation.w < 0.0 { -rotation } else { rotation }.to_scaled_axis();
    let moved = transform::moved_in_part(
        job,
        count,
        old,
        change,
        centre,
        translation,
        &selection.flags,
        distances.transpose()?.as_ref(),
        falloff,
        turn,
        scale,
    )?;
    let placement = mesh.local_placement_at(job, &moved)?;
    placed_in_range(job, mesh, placement)
}

/// Applies `matrix` about `centre`, and then `translation`.
pub(super) fn move_whole(
    job: &mut Job,
    mesh: &Mesh,
    matrix: DMat3,
    centre: DVec3,
    translation: DVec3,
) -> Result<Mesh> {
    let (count, old, change) =
        (mesh.count(Domain::Vertex), mesh.point_arrays(), matrix - DMat3::IDENTITY);
    let moved = transform::moved(job, count, old, change, centre, translation, mesh.origin())?;
    let placement = mesh.placement_at(job, &moved)?;
    let moved = placed_in_range(job, mesh, placement)?;
    let moved = with_directions(job, moved, matrix)?;
    if matrix.determinant() >= 0.0 {
        return Ok(moved);
    }
    let all = lists::everything(job, mesh.count(Domain::Face))?;
    orient::turned(job, &moved, &all)
}

fn distances_from(job: &mut Job, mesh: &Mesh, selection: &Selection, reach: f64) -> Result<Buffer> {
    let sources = selection.members(job)?.list(job)?;
    geodesic_distances(job, mesh, &sources, reach)
}

fn placed_in_range(job: &mut Job, mesh: &Mesh, placement: Placement) -> Result<Mesh> {
    let (before, after) = (mesh.positions(), &placement.positions);
    if !placement.is_known_finite
        && points::count_overflows(job, before.count(), before.buffer(), after)? > 0
    {
        refuse!("the positions would be too large for a float");
    }
    placement.apply_to(mesh.clone())
}

/// With its normals and glTF's tangents turned.
fn with_directions(job: &mut Job, mut mesh: Mesh, matrix: DMat3) -> Result<Mesh> {
    if matrix == DMat3::IDENTITY {
        return Ok(mesh);
    }
    let (DMat3 { x_axis: x, y_axis: y, z_axis: z }, determinant) = (matrix, matrix.determinant());
    // The inverse transpose, up to a factor, even of a matrix that flattens.
    let cofactors = DMat3::from_cols(y.cross(z), z.cross(x), x.cross(y)) * determinant.signum();
    for found in mesh.attributes().to_vec() {
        let values = if found.is_standard(Role::Normal) {
            transform::turned_normal(job, found.count(), found.buffer(), cofactors)?
        } else if found.is_standard(Role::Tangent) {
            transform::turned_tangent(
                job,
                found.count(),
                found.buffer(),
                matrix,
                determinant < 0.0,
            )?
        } else {
            continue;
        };
        mesh.insert(found.with_values(found.domain(), values))?;
    }
    Ok(mesh)
}
