//! `dedup`: one vertex for each distinct record.

use super::reindex::{PACKED, is_packed_field, with_new_vertices};
use crate::compute::passes::lists;
use crate::compute::{Buffer, DedupMethod, Duplicates, Field, Job, Phase, Value, gather};
use crate::kernel::{Arguments, Outcome, Parameter};
use crate::mesh::{Attribute, Domain, Mesh, Role};
use crate::ops::Operator;
use crate::{Result, compute};

pub(super) fn operator() -> Operator {
    let mut operator = Operator::new(
        "dedup",
        "Merges equal vertices, and numbers those that remain in order of first \
            appearance. Where uv or normals are per corner, it is the corners that are compared.",
        vec![
            Parameter::choice(
                "key",
                &["packed", "position"],
                "What must be equal. Packed is position, uv and normal: what a vertex buffer \
                 needs. Position alone closes seams.",
            ),
            Parameter::choice(
                "method",
                &["sort", "hash"],
                "Radix sort or hash table; the result is the same.",
            ),
            Parameter::with_default(
                "apply",
                true,
                "If false, leaves the mesh alone and only marks the duplicates.",
            ),
        ],
        run,
    )
    .making(&["vertex.multiplicity"]);
    operator.inputs = Some(|mesh, arguments| {
        let is_packed = arguments.text("key") == "packed";
        Vec::from_iter(packed_field(mesh, Role::Normal).filter(|_| is_packed))
    });
    operator
}

fn run(job: &mut Job, mesh: &Mesh, arguments: &Arguments) -> Result<Outcome> {
    let is_packed = arguments.text("key") == "packed";
    let method =
        if arguments.text("method") == "hash" { DedupMethod::Hash } else { DedupMethod::Sort };
    let applies = arguments.flag("apply");

    let per_corner = PACKED.iter().any(|&role| mesh.standard(Domain::Corner, role).is_some());
    let vertex_of_record = match (per_corner, applies) {
        (false, _) => None,
        (true, false) => Some(mesh.topology().corners().clone()),
        (true, true) => Some(
            job.stage(Phase::Adjacency, "unused vertices", |job| corners_then_unused(job, mesh))?,
        ),
    };
    let records = pack(job, mesh, vertex_of_record.as_ref(), is_packed)?;
    let duplicates = compute::dedup(job, &records, method)?;
    drop(records);
    let counts =
        compute::count_keys(job, &duplicates.old_to_new, duplicates.distinct.byte_len() / 4)?;

    let (mesh, domain, counts) = if applies {
        (merge(job, mesh, vertex_of_record, &duplicates, is_packed)?, Domain::Vertex, counts)
    } else {
        let domain = if per_corner { Domain::Corner } else { Domain::Vertex };
        let mut mesh = mesh.clone();
        mesh.insert(Attribute::from_buffer(domain, "duplicate_of", u32::TYPE, duplicates.first))?;
        (mesh, domain, gather(job, &counts, 4, &duplicates.old_to_new)?)
    };
    let inputs = Vec::from_iter((!applies).then(|| mesh.positions().id().clone()));
    let outcome =
        Outcome::with(mesh, Attribute::from_buffer(domain, "multiplicity", u32::TYPE, counts))?;
    Ok(Outcome { inputs, reconnects: applies, ..outcome })
}

/// The vertex of each corner, followed by the vertices that no corner has: they must not be lost.
fn corners_then_unused(job: &mut Job, mesh: &Mesh) -> Result<Buffer> {
    let (corners, unused) = (mesh.topology().corners(), mesh.topology().unreferenced(job)?);
    match unused.word_count() {
        0 => Ok(corners.clone()),
        more => lists::joined(job, corners.word_count() + more, corners, Some(&unused)),
    }
}

fn packed_field(mesh: &Mesh, role: Role) -> Option<&Attribute> {
    mesh.standard(Domain::Corner, role).or(mesh.standard(Domain::Vertex, role))
}

fn pack(
    job: &mut Job,
    mesh: &Mesh,
    vertex_of_record: Option<&Buffer>,
    is_packed: bool,
) -> Result<Buffer> {
    let field = |found: &Attribute| Field {
        values: found.buffer().clone(),
        indices: vertex_of_record.filter(|_| found.domain() == Domain::Vertex).cloned(),
    };
    let [uv, normal] = PACKED.map(|role| packed_field(mesh, role).filter(|_| is_packed).map(field));
    let count = vertex_of_record.map_or(mesh.count(Domain::Vertex), |list| list.byte_len() / 4);
    compute::pack_records(job, &[Some(field(mesh.positions())), uv, normal], count)
}

fn merge(
    job: &mut Job,
    old: &Mesh,
    vertex_of_record: Option<Buffer>,
    Duplicates { distinct, old_to_new, .. }: &Duplicates,
    is_packed: bool,
) -> Result<Mesh> {
    let corners = old.topology().corners();
    let (source_vertex, faces) = match vertex_of_record {
        Some(vertices) => {
            let faces = lists::joined(job, corners.word_count(), old_to_new, None)?;
            (gather(job, &vertices, 4, distinct)?, faces)
        }
        None => (distinct.clone(), gather(job, old_to_new, 4, corners)?),
    };
    let merges_vertices =
        distinct.byte_len() / 4 < old.count(Domain::Vertex) && corners.byte_len() > 0;
    with_new_vertices(job, old, source_vertex, faces, |job, found| {
        if is_packed && is_packed_field(found, Domain::Corner) {
            return found.gathered(job, Domain::Vertex, distinct).map(Some);
        }
        // Merging by position alone would tear the uv and normals at seams; corners keep them whole.
        let is_torn = !is_packed && merges_vertices && is_packed_field(found, Domain::Vertex);
        let moves = is_torn && old.get(Domain::Corner, found.name()).is_none();
        moves.then(|| found.gathered(job, Domain::Corner, corners)).transpose()
    })
}
