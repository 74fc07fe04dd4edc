//! `geodesic`: distance along the surface.

use glam::Vec3;

use super::{Run, RustOperator, whole_number};
use crate::compute::{Job, Phase, with_scalar};
use crate::kernel::{Arguments, Outcome};
use crate::mesh::{Attribute, Domain, Mesh, Query, geodesic_distances};
use crate::{Result, error::refuse};

const NO_SOURCE: i32 = -1;

pub(super) fn operator() -> RustOperator {
    RustOperator {
        name: "geodesic",
        description: "The distance along the surface from a vertex, or from the nearest selected \
            one; infinite where there is no way. Runs on the host, by fast marching.",
        parameters: vec![whole_number(
            "source",
            NO_SOURCE,
            None,
            "The vertex to measure from. -1 takes those where vertex.selection is not zero, or \
             vertex 0 if there are none.",
        )],
        results: &["vertex.geodesic"],
        run: Run::Plain(run),
    }
}

fn run(job: &mut Job, mesh: &Mesh, arguments: &Arguments) -> Result<Outcome> {
    let (source, count) = (arguments.int("source"), mesh.count(Domain::Vertex));
    let mut sources = if source == NO_SOURCE { selected(job, mesh)? } else { Vec::new() };
    if sources.is_empty() {
        let source = if source == NO_SOURCE { 0 } else { source };
        if !(0..count as i32).contains(&source) {
            refuse!("there is no vertex {source} to measure from: the mesh has {count}");
        }
        sources.push(source as u32);
    }
    let positions: &[Vec3] = job.host("vertex.position", mesh.positions().buffer())?;
    mesh.topology().prepare(job, Query::VF)?;
    let progress = job.progress().clone();
    let march = || geodesic_distances(mesh.topology(), positions, &sources, &progress);
    let distances = job.time(Phase::Kernel, "geodesic", march)??;
    let selection = mesh.get(Domain::Vertex, "selection").filter(|_| source == NO_SOURCE);
    let outcome =
        Outcome::with(mesh.clone(), Attribute::new(Domain::Vertex, "geodesic", distances))?;
    Ok(outcome.reading(selection.into_iter().chain([mesh.positions()])))
}

fn selected(job: &mut Job, mesh: &Mesh) -> Result<Vec<u32>> {
    let Some(selection) = mesh.get(Domain::Vertex, "selection") else { return Ok(Vec::new()) };
    with_scalar!(selection.value_type().scalar(), T => {
        let flags: &[T] = job.host("vertex.selection", selection.buffer())?;
        let flags = flags.chunks(selection.value_type().components());
        Ok((0..).zip(flags).filter(|(_, flag)| flag[0] != T::default()).map(|pair| pair.0).collect())
    })
}
