//! Running a built-in kernel on parts that lie too far apart for one origin.
//!
//! Kernels see `f32` positions, which would round such parts out of shape. So for the run each part
//! is moved to the origin, which changes no length, angle or normal.

use crate::Result;
use crate::compute::passes::points;
use crate::compute::{Job, Phase};
use crate::kernel::{Arguments, Kernel, Outcome};
use crate::mesh::Mesh;

/// Whether the kernel has no result that depends on where a part lies, other than new positions.
fn applies(kernel: &Kernel, mesh: &Mesh, arguments: &Arguments) -> bool {
    mesh.residuals().is_some()
        && !kernel.has_surfaces()
        && match kernel.name() {
            "vertex_color" => false,
            "smooth" => {
                ["position", "smoothed"].iter().all(|key| arguments.text(key) == "position")
            }
            _ => true,
        }
}

pub(super) fn run(
    job: &mut Job,
    kernel: &Kernel,
    mesh: &Mesh,
    arguments: &Arguments,
) -> Result<Outcome> {
    if !applies(kernel, mesh, arguments) {
        return kernel.run_with(job, mesh, arguments);
    }
    let centred = job.stage(Phase::Adjacency, "parts", |job| mesh.with_parts_at_origin(job))?;
    let mut outcome = kernel.run_with(job, &centred, arguments)?;
    if outcome.results.contains(mesh.positions().id()) {
        let [old, from, to] = [mesh, &centred, &outcome.mesh].map(Mesh::point_arrays);
        let moved = points::moved_alike(job, mesh.positions().count(), old, from, to)?;
        let moved = mesh.local_placement_at(job, &moved)?.apply_to(mesh.clone())?;
        return Ok(Outcome { mesh: moved, ..outcome });
    }
    for attribute in [mesh.positions()].into_iter().chain(mesh.residuals()) {
        outcome.mesh.insert(attribute.clone())?;
    }
    Ok(outcome)
}
