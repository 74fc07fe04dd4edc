//! `components`: which faces hang together.

use crate::Result;
use crate::compute::{Job, Phase};
use crate::kernel::{Arguments, Outcome};
use crate::mesh::{Attribute, Domain, Mesh, components};
use crate::ops::Operator;

pub(super) fn operator() -> Operator {
    Operator::new(
        "components",
        "Numbers the groups of faces that are joined through shared vertices, from 0 \
            in order of first appearance. Runs on the host.",
        Vec::new(),
        run,
    )
    .making(&["face.component"])
}

fn run(job: &mut Job, mesh: &Mesh, _: &Arguments) -> Result<Outcome> {
    let (labels, _) = job.time(Phase::Kernel, "components", || components(mesh.topology()))?;
    let labels: Vec<i32> = bytemuck::cast_vec(labels);
    Outcome::with(mesh.clone(), Attribute::new(Domain::Face, "component", labels))
}
