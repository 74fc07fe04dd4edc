//! Giving the same faces other vertices, and carrying every attribute across.

use crate::Result;
use crate::compute::{Buffer, Job, Phase, Value};
use crate::mesh::{Attribute, Domain, Mesh, Query};

/// The corner attributes that belong in a packed vertex, with their float counts.
pub(super) const PACKED: [(&str, usize); 2] = [("uv", 2), ("normal", 3)];

/// A mesh with the faces of `old`, in the same order, whose vertex `i` was `source_vertex[i]`.
///
/// `replace` may give an attribute's successor itself; the others follow their elements.
pub(super) fn with_new_vertices(
    job: &mut Job,
    old: &Mesh,
    source_vertex: Buffer,
    faces: Buffer,
    mut replace: impl FnMut(&mut Job, &Attribute) -> Result<Option<Attribute>>,
) -> Result<Mesh> {
    job.host::<u32>("faces", &faces)?;
    let positions = old.positions().gathered(job, Domain::Vertex, &source_vertex)?;
    let mut mesh = Mesh::from_buffers(positions, faces)?.with_origin(old.origin());
    let has_edge_values = old.attributes().iter().any(|found| found.domain() == Domain::Edge);
    let source_edge = has_edge_values.then(|| source_edges(job, old, &mesh)).transpose()?;

    let mut replacements = Vec::new();
    for attribute in &old.attributes()[1..] {
        if let Some(successor) = replace(job, attribute)? {
            replacements.push(successor);
            continue;
        }
        mesh.insert(match (attribute.domain(), &source_edge) {
            (Domain::Vertex, _) => attribute.gathered(job, Domain::Vertex, &source_vertex)?,
            (Domain::Edge, Some(source)) => attribute.gathered(job, Domain::Edge, source)?,
            _ => attribute.clone(),
        })?;
    }
    let source_vertex =
        Attribute::from_buffer(Domain::Vertex, "source_vertex", u32::TYPE, source_vertex);
    replacements.into_iter().chain([source_vertex]).try_for_each(|found| mesh.insert(found))?;
    Ok(mesh)
}

/// Each new edge takes after the old edge at its first side.
fn source_edges(job: &mut Job, old: &Mesh, new: &Mesh) -> Result<Buffer> {
    let new_sides = &new.topology().prepare(job, Query::FE)?.items;
    job.time(Phase::Adjacency, "source edges", || {
        let mut sources = vec![0; new.count(Domain::Edge)];
        for (new, old) in new_sides.iter().zip(old.topology().face_edges().as_flattened()).rev() {
            sources[(new >> 1) as usize] = old >> 1;
        }
        sources.into()
    })
}

/// The uv or normals of one domain, if they have the type that a packed vertex holds.
pub(super) fn packed_field<'a>(
    mesh: &'a Mesh,
    domain: Domain,
    name: &str,
) -> Option<&'a Attribute> {
    let &(_, width) = PACKED.iter().find(|field| field.0 == name)?;
    let expected = crate::compute::ValueType::new(crate::compute::Scalar::F32, width);
    mesh.get(domain, name).filter(|found| found.value_type() == expected)
}

/// Whether `attribute` is such a field of `mesh` on `domain`.
pub(super) fn is_packed_field(mesh: &Mesh, attribute: &Attribute, domain: Domain) -> bool {
    attribute.domain() == domain && packed_field(mesh, domain, attribute.name()).is_some()
}
