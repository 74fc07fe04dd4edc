//! Renumbering vertices and faces, and carrying every attribute across.

use rayon::prelude::*;

use crate::Result;
use crate::compute::{Buffer, HostArray, Job, Phase, Value};
use crate::mesh::{Attribute, Domain, Mesh, Query, Role, Topology};

/// What a packed vertex holds beside its position.
pub(super) const PACKED: [Role; 2] = [Role::Uv, Role::Normal];

/// Where the elements of a new mesh come from.
pub(super) struct Sources<'a> {
    pub vertex: Buffer,
    /// `None` if the faces keep their order. Each keeps the order of its corners.
    pub face: Option<&'a HostArray<u32>>,
}

/// A mesh with the faces of `old`, in the same order, whose vertex `i` was `source_vertex[i]`.
pub(super) fn with_new_vertices(
    job: &mut Job,
    old: &Mesh,
    source_vertex: Buffer,
    faces: Buffer,
    replace: impl FnMut(&mut Job, &Attribute) -> Result<Option<Attribute>>,
) -> Result<Mesh> {
    job.host::<u32>("faces", &faces)?;
    let topology = Topology::new(source_vertex.byte_len() / 4, faces)?;
    carried(job, old, topology, Sources { vertex: source_vertex, face: None }, replace)
}

/// A mesh of `topology` with the attributes of `old`, and its sources as attributes.
///
/// `replace` may give an attribute's successor itself; the others follow their elements.
pub(super) fn carried(
    job: &mut Job,
    old: &Mesh,
    topology: Topology,
    sources: Sources,
    mut replace: impl FnMut(&mut Job, &Attribute) -> Result<Option<Attribute>>,
) -> Result<Mesh> {
    let positions = old.positions().gathered(job, Domain::Vertex, &sources.vertex)?;
    let mut mesh = old.with_elements(positions, topology);
    let has_values_on = |domain| old.attributes().iter().any(|found| found.domain() == domain);
    let source_face = sources.face.map(|faces| &faces[..]);
    let source_edge =
        has_values_on(Domain::Edge).then(|| source_edges(job, old, &mesh, source_face));
    let source_corner = source_face.filter(|_| has_values_on(Domain::Corner)).map(|faces| {
        faces.par_iter().map(|face| [0, 1, 2].map(|i| 3 * face + i)).collect::<Vec<_>>().into()
    });
    let source_face = sources.face.map(|faces| faces.buffer().clone());
    let by_domain = [Some(sources.vertex), source_edge.transpose()?, source_face, source_corner];

    let mut replacements = Vec::new();
    for attribute in &old.attributes()[1..] {
        match (replace(job, attribute)?, &by_domain[attribute.domain() as usize]) {
            (Some(successor), _) => replacements.push(successor),
            (None, Some(source)) => {
                mesh.insert(attribute.gathered(job, attribute.domain(), source)?)?
            }
            (None, None) => mesh.insert(attribute.clone())?,
        }
    }
    let numbers = [Domain::Vertex, Domain::Face].into_iter().filter_map(|domain| {
        let source = by_domain[domain as usize].clone()?;
        Some(Attribute::from_buffer(domain, &format!("source_{domain}"), u32::TYPE, source))
    });
    for attribute in replacements.into_iter().chain(numbers) {
        mesh.insert(attribute)?;
    }
    Ok(mesh)
}

/// Each new edge takes after the old edge at its first side.
fn source_edges(
    job: &mut Job,
    old: &Mesh,
    new: &Mesh,
    source_face: Option<&[u32]>,
) -> Result<Buffer> {
    new.topology().prepare(job, Query::FE)?;
    job.time(Phase::Adjacency, "source edges", || {
        let mut sources = vec![0; new.count(Domain::Edge)];
        let old_sides = old.topology().face_edges();
        for (face, sides) in new.topology().face_edges().iter().enumerate().rev() {
            let old_sides = old_sides[source_face.map_or(face, |faces| faces[face] as usize)];
            for (new, old) in sides.iter().zip(old_sides).rev() {
                sources[(new >> 1) as usize] = old >> 1;
            }
        }
        sources.into()
    })
}

pub(super) fn is_packed_field(attribute: &Attribute, domain: Domain) -> bool {
    attribute.domain() == domain && PACKED.iter().any(|&role| attribute.is_standard(role))
}
