//! Runs that are made to learn about an operator, and not for their results.

use super::work::{Done, Started};
use super::{Document, MeshId, Meshes, Step};
use crate::analysis::Sweep;
use crate::compute::Job;
use crate::kernel::{Outcome, Safeguards};
use crate::mesh::{AttributeId, Domain, Mesh};
use crate::ops::{Invocation, compare};
use crate::{Result, error::refuse};

/// An invocation that is ready to run on `mesh`, which is that of the step at `index`.
struct Trial {
    invocation: Invocation,
    mesh: Mesh,
    index: usize,
}

impl Meshes {
    /// With `redoes`, it gets what the last step started from.
    fn trial(
        &self,
        job: &mut Job,
        safeguards: &Safeguards,
        mesh: MeshId,
        invocation: &Invocation,
        redoes: bool,
    ) -> Result<Trial> {
        let history = self.history_of(mesh);
        let before = history.state_before().filter(|_| redoes);
        let index = history.position() - usize::from(before.is_some());
        let mut invocation = self.bind(job, mesh, invocation, None)?;
        history.clone().bind_steps(job, safeguards, &mut invocation, index)?;
        invocation.arguments_mut().read_meshes(job)?;
        let invocation = invocation.with_safeguards(safeguards.clone().keeping_temps(false));
        let mesh = before.unwrap_or(history.state()).fit_for(job, &invocation)?.mesh;
        Ok(Trial { invocation, mesh, index })
    }

    fn would_replace(&self, mesh: MeshId, invocation: &Invocation) -> bool {
        self.get(mesh)
            .and_then(|own| own.history.replaceable(invocation.operator().name()))
            .is_some()
    }
}

impl Document {
    pub(super) fn benchmark(
        &self,
        mesh: MeshId,
        invocation: Invocation,
        sweep: Sweep,
        redoes: bool,
    ) -> Started {
        let meshes = self.meshes.clone();
        self.spawn(format!("Timing {}", invocation.label()), move |job, safeguards| {
            let unchecked = safeguards.clone().with_checks(false);
            let trial = meshes.trial(job, &unchecked, mesh, &invocation, redoes)?;
            let step = meshes.get(mesh).map(|own| &own.history.steps()[trial.index]);
            let after = step.map(|step| format!("{} {}", trial.index + 1, step.label));
            let mut found =
                sweep.run(job.backend(), job.progress(), &trial.invocation, &trial.mesh)?;
            found.iter_mut().for_each(|measured| measured.after.clone_from(&after));
            Ok(Done::Measured(found))
        })
    }

    pub(super) fn trace(
        &self,
        mesh: MeshId,
        invocation: Invocation,
        element: (Domain, u32),
    ) -> Started {
        let meshes = self.meshes.clone();
        self.spawn(format!("Tracing {}", invocation.label()), move |job, safeguards| {
            let redoes = meshes.would_replace(mesh, &invocation);
            let trial = meshes.trial(job, safeguards, mesh, &invocation, redoes)?;
            trial.invocation.trace(job, &trial.mesh, element).map(Done::Traced)
        })
    }

    pub(super) fn compare_runs(
        &self,
        mesh: MeshId,
        both: [Invocation; 2],
        shown: Option<AttributeId>,
    ) -> Started {
        let meshes = self.meshes.clone();
        self.spawn(format!("Comparing {}", both[0].label()), move |job, safeguards| {
            let mut run = |invocation| {
                let trial = meshes.trial(job, safeguards, mesh, invocation, true)?;
                trial.invocation.run(job, &trial.mesh)
            };
            let (mut own, other) = (run(&both[0])?, run(&both[1])?);
            keep_common_results(&mut own, &other)?;
            let results = own.results.clone();
            let (outcome, findings) = compare(own, &other)?;
            let differing = results.iter().zip(&findings).zip(&outcome.results);
            let differing = differing.filter(|((_, finding), _)| finding.element.is_some());
            let chosen = differing.min_by_key(|((id, _), _)| Some(*id) != shown.as_ref());
            let difference = chosen.and_then(|(_, id)| outcome.mesh.get(id.domain, &id.name));
            let state = meshes.history_of(mesh).state();
            let step = difference.map(|found| Step::attach(job, found, &state)).transpose()?;
            Ok(Done::Compared(findings, step.map(Box::new)))
        })
    }
}

/// Those that both have made, with one shape.
fn keep_common_results(own: &mut Outcome, other: &Outcome) -> Result<()> {
    let value_type = |mesh: &Mesh, id: &AttributeId| {
        mesh.get(id.domain, &id.name).map(|found| found.value_type())
    };
    let shape =
        |mesh: &Mesh, name: &str| mesh.macro_property(name).ok().map(|found| found.describe());
    own.results.retain(|id| {
        other.results.contains(id) && value_type(&own.mesh, id) == value_type(&other.mesh, id)
    });
    own.macros.retain(|name| {
        other.macros.contains(name) && shape(&own.mesh, name) == shape(&other.mesh, name)
    });
    if own.results.is_empty() && own.macros.is_empty() {
        refuse!("the two revisions have no result of the same name and type");
    }
    Ok(())
}
