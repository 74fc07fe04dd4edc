//! Work that looks at the document: benchmarks and comparisons.

use super::{Done, Workspace};
use crate::compute::Job;
use crate::document::{Measurement, Step, Study};
use crate::mesh::{AttributeId, Mesh};
use crate::ops::Invocation;

/// Runs of one operator that its plot remembers.
const MOST_RUNS: usize = 100;

/// What has been timed since the window opened.
#[derive(Default)]
pub struct Records {
    pub measurements: Vec<Measurement>,
    /// An index into the measurements.
    pub baseline: Option<usize>,
    /// By operator: each run's kernel time, and what ran it.
    runs: std::collections::HashMap<String, Vec<(f64, String)>>,
}

impl Records {
    pub(super) fn note(&mut self, step: &Step) {
        if let Some((invocation, time)) =
            step.recipe.invocations().pop().zip(step.kernel_milliseconds())
        {
            let runs = self.runs.entry(invocation.operator().name().into()).or_default();
            runs.drain(..runs.len().saturating_sub(MOST_RUNS - 1));
            runs.push((time, step.device.clone()));
        }
    }

    pub fn runs_of(&self, operator: &str) -> &[(f64, String)] {
        self.runs.get(operator).map_or(&[], Vec::as_slice)
    }

    /// As CSV, or as `bench --json` has them.
    pub fn export(&self, as_csv: bool) -> String {
        let baseline = self.baseline.map(|index| &self.measurements[index]);
        let records: Vec<_> = self.measurements.iter().map(|found| found.json(baseline)).collect();
        if as_csv {
            Measurement::csv(&records)
        } else {
            format!("{:#}\n", serde_json::json!({ "benchmarks": records }))
        }
    }
}

impl Workspace {
    /// On the mesh before the last step if this operator made that, else on the current one.
    pub(in crate::app) fn benchmark(&mut self, invocation: Invocation, study: Study) {
        let is_redone = self.replaceable(invocation.operator().name()).is_some();
        let state = self.document().filter(|_| !self.is_working());
        let state = state
            .and_then(|found| if is_redone { found.state_before() } else { Some(found.state()) });
        let Some(state) = state else { return };
        let after = self.document().map(|document| {
            let index = document.position() - usize::from(is_redone);
            format!("{} {}", index + 1, document.steps()[index].label)
        });
        let backend = self.backend;
        let invocation = invocation.with_safeguards(self.safeguards.clone().with_checks(false));
        self.start(format!("Timing {}", invocation.label()), move |progress| {
            let backend = backend.open()?;
            let mesh = state.fit_for(&mut Job::watched(&backend, progress), &invocation)?.mesh;
            let found = study.run(&backend, progress, &invocation, &mesh)?;
            let placed = |measured| Measurement { after: after.clone(), ..measured };
            Ok(Done::Measured(found.into_iter().map(placed).collect()))
        });
    }

    /// The latest earlier step in which the attribute had other values for the same elements.
    pub(in crate::app) fn earlier_version(&self, id: &AttributeId) -> Option<usize> {
        let (document, mesh) = self.document().zip(self.mesh())?;
        let values = |mesh: &Mesh| mesh.get(id.domain, &id.name).map(|found| found.buffer().id());
        let differs = |old: &Mesh| {
            old.numbering() == mesh.numbering()
                && values(old).is_some_and(|old| Some(old) != values(mesh))
        };
        document.steps()[..document.position()]
            .iter()
            .rposition(|step| step.mesh.as_ref().is_some_and(differs))
    }

    /// Adds the attribute's change since the step of this index.
    pub(in crate::app) fn compare_with_step(&mut self, id: AttributeId, step: usize) {
        let Some(document) = self.document().filter(|_| !self.is_working()) else { return };
        let mesh = document.mesh().clone();
        let backend = self.backend;
        let Some(earlier) = document.steps()[step].mesh.clone() else { return };
        self.start(format!("Comparing {id}"), move |progress| {
            let job = &mut Job::watched(&backend.open()?, progress);
            Step::change_since(job, &mesh, (step, &earlier), &id).map(Done::Applied)
        });
    }
}
