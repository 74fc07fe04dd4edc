//! A mesh with the knowledge of what in it is stale, and recomputing that before it is used.

use super::lineage::{Lineage, Renewal, normals_of};
use crate::compute::Job;
use crate::kernel::Safeguards;
use crate::mesh::{AttributeId, Mesh};
use crate::ops::Invocation;
use crate::{Error, Finding, Result, error::refuse};

/// What a step starts from.
#[derive(Clone)]
pub struct State {
    pub mesh: Mesh,
    pub lineage: Lineage,
}

/// A mesh in which some attributes were recomputed.
pub struct Renewed {
    pub mesh: Mesh,
    pub ids: Vec<AttributeId>,
    /// One for each of those.
    pub notes: Vec<Finding>,
}

impl State {
    /// With all that `invocation` would read made fresh. Fails, naming it, if something cannot be.
    pub fn fit_for(&self, job: &mut Job, invocation: &Invocation) -> Result<Renewed> {
        invocation.check_trusted()?;
        let stale = self.lineage.stale_inputs(invocation, &self.mesh);
        let renewed = self.renewed(job, &stale, invocation.safeguards());
        renewed.map_err(|error| error.within(invocation.operator().name()))
    }

    /// With normals that fit the surface, as a file must have them.
    pub fn fit_for_export(&self, job: &mut Job, safeguards: &Safeguards) -> Result<Renewed> {
        let mut fresh = Renewed { mesh: self.mesh.clone(), ids: Vec::new(), notes: Vec::new() };
        for id in normals_of(&self.mesh).map(|found| found.id()) {
            let Some(cause) = self.lineage.staleness(id) else { continue };
            let mesh = match self.renewed(job, std::slice::from_ref(id), safeguards) {
                Ok(renewed) if fresh.mesh.count(crate::mesh::Domain::Face) > 0 => renewed.mesh,
                Ok(_) | Err(Error::Invalid(_)) => {
                    Invocation::refitting(id).run(job, &self.mesh)?.mesh
                }
                Err(error) => return Err(error),
            };
            fresh.mesh.insert(mesh.attribute(&id.to_string())?.clone())?;
            fresh.notes.push(format!("recomputed {id} for the file, as {cause}").into());
            fresh.ids.push(id.clone());
        }
        Ok(fresh)
    }

    fn renewed(
        &self,
        job: &mut Job,
        stale: &[AttributeId],
        safeguards: &Safeguards,
    ) -> Result<Renewed> {
        let cause = |id: &AttributeId| self.lineage.staleness(id).unwrap_or_default();
        let refusal = |id: &AttributeId, obstacle: &str| {
            Error::Invalid(format!(
                "{id} is stale, as {}, and {obstacle}. Compute it again, or keep its values as they \
                 are with `freeze attribute={id}`",
                cause(id)
            ))
        };
        let runs = self.lineage.renewal(stale, &self.mesh);
        let runs = runs.map_err(|id| refusal(&id, "no step gives it anew"))?;
        if let Some(run) = runs.iter().find(|run| run.invocation.is_foreign) {
            return Err(refusal(
                &run.results[0],
                "the scene's code that made it is not trusted to run",
            ));
        }
        let mut fresh = Renewed { mesh: self.mesh.clone(), ids: Vec::new(), notes: Vec::new() };
        for Renewal { invocation, results } in runs {
            let name = invocation.operator().name().to_owned();
            let remade = remade(job, &invocation.with_safeguards(safeguards.clone()), &fresh.mesh);
            let remade = remade.map_err(|error| match error {
                Error::Cancelled | Error::Cuda(_) => error,
                other => refusal(&results[0], &format!("recomputing it failed ({other})")),
            })?;
            for id in results {
                let Some(values) = remade.get(id.domain, &id.name) else {
                    refuse!("{id} is stale, and `{name}` no longer makes it")
                };
                fresh.mesh.insert(values.clone())?;
                let note = format!(
                    "recomputed {id} with `{name}`, as {}; `freeze` would have kept its old values",
                    cause(&id)
                );
                fresh.notes.push(note.into());
                fresh.ids.push(id);
            }
        }
        Ok(fresh)
    }
}

/// An `InOut` starts from zero again, as it did when the step first ran.
fn remade(job: &mut Job, invocation: &Invocation, mesh: &Mesh) -> Result<Mesh> {
    let mut start = mesh.clone();
    for (id, _) in invocation.inputs(mesh).into_iter().filter(|input| input.1) {
        start.remove(&id)?;
    }
    Ok(invocation.run(job, &start)?.mesh)
}
