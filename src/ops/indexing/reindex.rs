//! Giving the same faces other vertices, as `dedup` and `unweld` do.

use crate::Result;
use crate::compute::{Buffer, Job};
use crate::edit::{Remap, Sources};
use crate::mesh::{Attribute, Domain, Mesh, Role, Topology};

/// What a packed vertex holds beside its position.
pub(super) const PACKED: [Role; 2] = [Role::Uv, Role::Normal];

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
    let (mut rest, mut successors) = (old.clone(), Vec::new());
    for attribute in &old.attributes()[1..] {
        if let Some(successor) = replace(job, attribute)? {
            successors.push(successor);
            rest.remove(attribute.id())?;
        }
    }
    let topology = Topology::trusted(source_vertex.word_count(), faces)?;
    let vertex = Sources::Copies(source_vertex);
    Remap { vertex, renumbers: [true, false], ..Remap::default() }
        .apply(job, &rest, topology, successors)
}

pub(super) fn is_packed_field(attribute: &Attribute, domain: Domain) -> bool {
    attribute.domain() == domain && PACKED.iter().any(|&role| attribute.is_standard(role))
}
