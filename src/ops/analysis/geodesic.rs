//! `geodesic`: distance along the surface.

use crate::compute::{Buffer, Job, Phase, Value};
use crate::edit::{SELECTION, Selection};
use crate::kernel::{Arguments, Outcome, Parameter, ParameterKind};
use crate::mesh::{Attribute, AttributeId, Domain, Mesh, geodesic_distances};
use crate::ops::Operator;
use crate::{Result, error::refuse};

const NO_SOURCE: i32 = -1;

pub(super) fn operator() -> Operator {
    Operator::new(
        "geodesic",
        "The distance along the surface from a vertex, or from the nearest selected \
            one; infinite where there is no way.",
        vec![Parameter::new(
            "source",
            ParameterKind::Element,
            Some("-1"),
            "The vertex to measure from. -1 takes those where vertex.selection is not zero, or \
             vertex 0 if there are none.",
        )],
        run,
    )
    .making(&["vertex.geodesic"])
}

fn run(job: &mut Job, mesh: &Mesh, arguments: &Arguments) -> Result<Outcome> {
    let source = arguments.int("source");
    let count = mesh.count(Domain::Vertex);
    let selection = mesh.get(Domain::Vertex, SELECTION).filter(|_| source == NO_SOURCE);
    let mut sources = Buffer::from(Vec::<u32>::new());
    if let Some(selection) = selection {
        sources = Selection::where_not_zero(job, selection)?.members(job)?.list(job)?;
    }
    if sources.byte_len() == 0 {
        let source = if source == NO_SOURCE { 0 } else { source };
        if !(0..count as i32).contains(&source) {
            refuse!("there is no vertex {source} to measure from: the mesh has {count}");
        }
        sources = vec![source].into();
    }
    let distances = job.stage(Phase::Kernel, "geodesic", |job| {
        geodesic_distances(job, mesh, &sources, f64::INFINITY)
    })?;
    let outcome = Outcome::with(
        mesh.clone(),
        Attribute::from_buffer(Domain::Vertex, "geodesic", f32::TYPE, distances),
    )?;
    let mut outcome = outcome.reading([mesh.positions()]);
    // Even if there is none now, as one that came later would change the result.
    let selection = AttributeId { domain: Domain::Vertex, name: SELECTION.into() };
    outcome.inputs.extend((source == NO_SOURCE).then_some(selection));
    Ok(outcome)
}
