//! `partition`: an order of the elements that caches like.

use glam::Vec3;

use super::reindex::{Sources, carried};
use crate::Result;
use crate::compute::{Job, Phase};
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
    let positions: &[Vec3] = job.host("vertex.position", old.positions().buffer())?;
    let Partition { topology, source_vertex, source_face } =
        job.time(Phase::Kernel, "partition", || Partition::new(old.topology(), positions))??;
    let sources = Sources { vertex: source_vertex.into(), face: Some(&source_face.into()) };
    let mesh = carried(job, old, topology, sources, |_, _| Ok(None))?;
    Ok(Outcome { traffic: None, ..Invocation::named("patches", [])?.run(job, &mesh)? })
}
