//! `unweld`: a triangle soup.

use super::reindex::{is_packed_field, with_new_vertices};
use crate::Result;
use crate::compute::{Job, Writable};
use crate::kernel::{Arguments, Outcome};
use crate::mesh::{Domain, Mesh};
use crate::ops::Operator;

pub(super) fn operator() -> Operator {
    Operator::new(
        "unweld",
        "Gives every face three vertices of its own, and drops those that no face \
            uses. Per-corner uv and normals become per-vertex.",
        Vec::new(),
        run,
    )
}

fn run(job: &mut Job, old: &Mesh, _: &Arguments) -> Result<Outcome> {
    if old.count(Domain::Face) == 0 {
        crate::error::refuse!("the mesh has no faces, so nothing would be left");
    }
    let source_vertex = old.topology().corners().clone();
    let faces = Writable::counting(job, old.count(Domain::Corner))?.freeze();
    let mesh = with_new_vertices(job, old, source_vertex, faces, |_, found| {
        Ok(is_packed_field(found, Domain::Corner)
            .then(|| found.with_values(Domain::Vertex, found.buffer().clone())))
    })?;
    Ok(Outcome { reconnects: true, ..Outcome::new(mesh) })
}
