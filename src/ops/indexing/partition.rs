//! `partition`: an order of the elements that caches like.

use crate::Result;
use crate::compute::{Job, Phase};
use crate::edit::{Remap, Sources};
use crate::kernel::{Arguments, Outcome};
use crate::mesh::{Mesh, Partition};
use crate::ops::{Invocation, Operator};

pub(super) fn operator() -> Operator {
    Operator::new(
        "partition",
        "Renumbers vertices and faces so that each patch is compact in space, which \
            makes most kernels faster. Labels the patches, and leaves the old numbers in \
            source_vertex and source_face.",
        Vec::new(),
        run,
    )
    .making(&["vertex.source_vertex", "face.source_face"])
}

fn run(job: &mut Job, old: &Mesh, _: &Arguments) -> Result<Outcome> {
    let mesh = job.stage(Phase::Kernel, "partition", |job| {
        let Partition { topology, source_vertex, source_face } =
            Partition::new(job, old.topology(), old.positions().buffer())?;
        let (vertex, face) = (Sources::Copies(source_vertex), Sources::Copies(source_face));
        let remap = Remap { vertex, face, renumbers: [true, true], ..Remap::default() };
        remap.apply(job, old, topology, Vec::new())
    })?;
    Ok(Outcome { traffic: None, ..Invocation::named("patches", [])?.run(job, &mesh)? })
}
