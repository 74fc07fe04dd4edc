//! Taking values from the nearest point of another mesh.

use super::Sources;
use crate::Result;
use crate::compute::passes::nearest;
use crate::compute::{Buffer, Job};
use crate::mesh::{Attribute, Domain, Mesh, Query};

/// An attribute of `other`, for the same kind of elements of `mesh`. A point cloud gets it on its
/// vertices.
pub fn transferred(job: &mut Job, mesh: &Mesh, other: &Mesh, old: &Attribute) -> Result<Attribute> {
    mesh.check_finite(job)?;
    let domain = if mesh.count(Domain::Face) > 0 { old.domain() } else { Domain::Vertex };
    let sources = Sources::Blends(nearest_sources(job, (mesh, domain), (other, old.domain()))?);
    let values = sources.carry(job, &other.absolute(old)?, mesh.count(domain))?;
    Ok(values.with_values(domain, values.buffer().clone()))
}

/// For each element of the first mesh, the blend of the second's elements at its nearest point.
pub(super) fn nearest_sources(
    job: &mut Job,
    (mesh, domain): (&Mesh, Domain),
    (other, their_domain): (&Mesh, Domain),
) -> Result<Buffer> {
    let (tree, elements) = (other.surface_tree(job)?, mesh.topology().vertices_of(job, domain)?);
    let query = if their_domain == Domain::Edge { Query::FE } else { Query::FV };
    let items = other.topology().items(job, query)?;
    nearest::sources(
        job,
        mesh.count(domain),
        domain as usize,
        &elements,
        mesh.point_arrays(),
        mesh.origin() - other.origin(),
        tree.arrays(),
        their_domain as usize,
        Some(&items),
    )
}
