//! Whole steps, each as the first on a mesh that has just been opened, timed by one clock.

use std::time::Instant;

use super::row::{Timer, Work};
use crate::compute::{Backend, Job};
use crate::document::{Lineage, State, Step};
use crate::mesh::{Domain, Mesh};
use crate::ops::Invocation;
use crate::render::{Graphics, Presenter, Reading};
use crate::{Error, Result};

pub(super) fn first_runs(timer: &mut Timer, mesh: &Mesh) -> Result<()> {
    let half = format!("select_elements domain=face indices=0-{}", mesh.count(Domain::Face) / 2);
    let tenth = format!("decimate faces={}", mesh.count(Domain::Face).div_ceil(10));
    let steps = [
        (None, "edge_length"),
        (None, "vertex_normal"),
        (None, "curvature"),
        (None, "smooth iterations=10"),
        (None, "components"),
        (None, "partition"),
        (Some("unweld"), "dedup"),
        (None, "weld"),
        (None, "clean"),
        (None, "orient"),
        (Some(half.as_str()), "delete"),
        (None, "transform translate=0.1,0.2,0.3 rotate=10,20,30"),
        (None, "subdivide scheme=loop"),
        (None, tenth.as_str()),
        (None, "remesh"),
        (None, "delaunay"),
        (None, "ambient_occlusion rays=16"),
        (None, "self_intersections"),
        (None, "geodesic source=0"),
    ];
    for (before, text) in steps {
        match step(timer, mesh, before, &text.parse()?) {
            // It does not apply to this mesh, or the host has no room for it.
            Err(Error::Invalid(cause)) => crate::cli::steps::warn(&format!("not timed: {cause}")),
            other => other?,
        }
    }
    let faces = mesh.count(Domain::Face);
    timer.first_run(Work::whole("step: health report", faces), |job| {
        let mesh = opened(job, mesh, None)?;
        timed(job, |job| mesh.examine(job))
    })?;
    match Graphics::open() {
        Ok(graphics) => timer.first_run(Work::whole("step: showing edge_length", faces), |job| {
            showing(job, &graphics, mesh)
        }),
        Err(cause) => {
            crate::cli::steps::warn(&format!("showing is not timed: {cause}"));
            Ok(())
        }
    }
}

fn step(
    timer: &mut Timer,
    mesh: &Mesh,
    before: Option<&str>,
    invocation: &Invocation,
) -> Result<()> {
    let name = invocation.operator().name();
    let start = |job: &mut Job| -> Result<State> {
        Ok(State { mesh: opened(job, mesh, before)?, lineage: Lineage::default() })
    };
    let result =
        |job: &mut Job| start(job).and_then(|state| Ok(invocation.run(job, &state.mesh)?.mesh));
    if timer.job.is_on_gpu() {
        let found = result(timer.job)?;
        // The last bit of an angle may differ between the back ends, and with it the faces of these.
        let is_right = match name {
            "decimate" | "remesh" | "delaunay" => {
                found.examine(timer.job)?.genus == mesh.examine(timer.job)?.genus
            }
            _ => has_same_integers(&found, &result(&mut Job::new(&Backend::Cpu))?)?,
        };
        if !is_right {
            return Err(Error::Cuda(format!("{name}: the result on the GPU is wrong")));
        }
    }
    timer.first_run(Work::whole(&format!("step: {name}"), mesh.count(Domain::Face)), |job| {
        let state = start(job)?;
        timed(job, |job| Step::apply(job, invocation, &state))
    })
}

/// From the result of `edge_length` to a scene that is ready to draw. The mesh is on show already.
fn showing(job: &mut Job, graphics: &Graphics, mesh: &Mesh) -> Result<f64> {
    let (mut presenter, mesh) = (Presenter::new(graphics), opened(job, mesh, None)?);
    let _first = presenter.present(job, &mesh, None)?;
    let mesh = "edge_length".parse::<Invocation>()?.run(job, &mesh)?.mesh;
    let lengths = mesh.attribute("edge.edge_length")?;
    timed(job, |job| {
        let reading = Reading::best(job, &mesh, lengths)?;
        presenter.present(job, &mesh, Some((lengths, reading)))
    })
}

/// Its positions and faces as opening leaves them, and then after the operator `before`.
pub(super) fn opened(job: &mut Job, mesh: &Mesh, before: Option<&str>) -> Result<Mesh> {
    let mesh = Mesh::new(mesh.positions().values()?.to_vec(), mesh.topology().faces().to_vec())?;
    mesh.upload(job)?;
    before.map_or(Ok(mesh.clone()), |text| Ok(text.parse::<Invocation>()?.run(job, &mesh)?.mesh))
}

/// In milliseconds, from an idle GPU until it is idle again.
pub(super) fn timed<T>(job: &mut Job, work: impl FnOnce(&mut Job) -> Result<T>) -> Result<f64> {
    job.finish()?;
    let start = Instant::now();
    let _result = work(job)?;
    job.finish()?;
    Ok(start.elapsed().as_secs_f64() * 1e3)
}

fn has_same_integers(found: &Mesh, expected: &Mesh) -> Result<bool> {
    let mut is_same = found.topology().has_same_elements(expected.topology())?;
    for own in found.attributes().iter().filter(|own| own.value_type().scalar().is_integer()) {
        let other = expected.attribute(&own.id().to_string())?;
        is_same &= own.buffer().host::<u32>()? == other.buffer().host::<u32>()?;
    }
    Ok(is_same)
}
