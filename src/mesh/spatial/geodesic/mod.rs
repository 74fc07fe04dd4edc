//! Distances along the surface. `geodesic.cu` has the method.

mod front;
mod intrinsic;
mod march;

use glam::DVec3;
use intrinsic::Intrinsic;

use crate::Result;
use crate::compute::passes::{geodesic, selection};
use crate::compute::{Buffer, Job, Writable, gather};
use crate::mesh::{Domain, Mesh, Topology};

/// As `f32`, from the nearest of the listed `sources`; infinite where none is connected. Beyond `reach`,
/// a distance is only known to be greater than that.
pub(crate) fn geodesic_distances(
    job: &mut Job,
    mesh: &Mesh,
    sources: &Buffer,
    reach: f64,
) -> Result<Buffer> {
    let (seams, joined) = (mesh.seams(job)?, mesh.joined_topology(job)?);
    let first_copy = seams.as_ref().map(|seams| &seams.first_copy);
    let nearby =
        reach.is_finite().then(|| within_reach(job, mesh, &joined, sources, reach)).transpose()?;
    let surface = Intrinsic::delaunay(job, nearby.as_ref().unwrap_or(&joined), mesh)?;
    let labels = match job.takes_gpu_methods() {
        true => front::relax(job, &surface, sources, first_copy, reach)?,
        false => march::march(job, &surface, sources, first_copy, reach)?,
    };
    geodesic::distance(job, mesh.count(Domain::Vertex), &labels, first_copy)
}

/// The faces that come so near to the box around the sources.
fn within_reach(
    job: &mut Job,
    mesh: &Mesh,
    joined: &Topology,
    sources: &Buffer,
    reach: f64,
) -> Result<Topology> {
    let (vertices, corners) = (mesh.count(Domain::Vertex), joined.corners());
    let mut flags = Writable::zeros(job, vertices)?;
    selection::mark_listed(job, sources.word_count(), sources, &mut flags)?;
    let [low, high] = mesh.bounds_of(job, Some(&flags.freeze()))?.unwrap_or([DVec3::ZERO; 2]);
    // The box is that of the rounded positions.
    let margin = reach + f64::from(f32::EPSILON) * low.abs().max(high.abs()).max_element();
    let near = geodesic::meets_box(
        job,
        joined.count(Domain::Face),
        corners,
        mesh.point_arrays(),
        low - margin,
        high + margin,
    )?
    .list(job)?;
    Topology::trusted(vertices, gather(job, corners, 12, &near)?)
}
