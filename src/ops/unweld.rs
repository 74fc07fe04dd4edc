//! `unweld`: a triangle soup.

use super::reindex::{is_packed_field, with_new_vertices};
use super::{Run, RustOperator};
use crate::Result;
use crate::compute::Job;
use crate::kernel::{Arguments, Outcome};
use crate::mesh::{Attribute, Domain, Mesh};

pub(super) fn operator() -> RustOperator {
    RustOperator {
        name: "unweld",
        description: "Gives every face three vertices of its own, and drops those that no face \
            uses. Per-corner uv and normals become per-vertex.",
        parameters: Vec::new(),
        results: &[],
        run: Run::Plain(run),
    }
}

fn run(job: &mut Job, old: &Mesh, _: &Arguments) -> Result<Outcome> {
    if old.count(Domain::Face) == 0 {
        crate::error::refuse!("the mesh has no faces, so nothing would be left");
    }
    let source_vertex = old.topology().corners().buffer().clone();
    let faces: Vec<u32> = (0..old.count(Domain::Corner) as u32).collect();
    let mesh = with_new_vertices(job, old, source_vertex, faces.into(), |_, found| {
        Ok(is_packed_field(old, found, Domain::Corner).then(|| {
            let values = found.buffer().clone();
            Attribute::from_buffer(Domain::Vertex, found.name(), found.value_type(), values)
        }))
    })?;
    Ok(Outcome { reconnects: true, ..Outcome::new(mesh) })
}
