//! `components`: which faces hang together.

use crate::Result;
use crate::compute::{Job, Phase, Value};
use crate::kernel::{Arguments, Outcome};
use crate::mesh::{Attribute, Domain, Mesh};
use crate::ops::Operator;

pub(super) fn operator() -> Operator {
    Operator::new(
        "components",
        "Numbers the groups of faces that are joined through shared vertices, from 0 \
            in order of first appearance.",
        Vec::new(),
        run,
    )
    .making(&["face.component"])
}

fn run(job: &mut Job, mesh: &Mesh, _: &Arguments) -> Result<Outcome> {
    let found = job.stage(Phase::Kernel, "components", |job| mesh.topology().components(job))?;
    Outcome::with(
        mesh.clone(),
        Attribute::from_buffer(Domain::Face, "component", i32::TYPE, found.labels),
    )
}
