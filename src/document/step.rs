//! One state of a mesh, with how it came about and what that cost.

use std::path::PathBuf;

use super::lineage::{Change, Lineage};
use crate::compute::{Backend, Clock, Job, Phase, Timing};
use crate::io::{self, Sample};
use crate::kernel::Outcome;
use crate::mesh::{AttributeId, Domain, Mesh};
use crate::ops::{Invocation, compare, difference};
use crate::{Error, Finding, Result, error::refuse};

/// Where a mesh comes from.
#[derive(Clone, Debug)]
pub enum Source {
    File(PathBuf),
    Sample(Sample),
}

impl Source {
    /// Without any folder.
    pub fn name(&self) -> String {
        match self {
            Self::File(path) => {
                path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into()
            }
            Self::Sample(sample) => sample.name().into(),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Step {
    /// `open NAME`, or the text of an `--op`.
    pub label: String,
    pub mesh: Mesh,
    /// What is worth showing of it: an operator's main result, or a file's colours.
    pub result: Option<AttributeId>,
    pub warnings: Vec<Finding>,
    /// How the back ends differ, if that was asked.
    pub notes: Vec<Finding>,
    /// What made it, and how many times that was run.
    pub made_by: Option<(Invocation, usize)>,
    change: Change,
    /// Complete once the step [follows](Self::follow) the one before.
    pub lineage: Lineage,
    pub timings: Vec<Timing>,
    /// What ran it, in words.
    pub device: String,
}

/// One timing for each phase, clock and name, in the order they first came, with repeats summed.
pub fn summed(timings: &[Timing]) -> Vec<Timing> {
    let mut sums = Vec::<(Timing, usize)>::new();
    for timing in timings {
        match sums.iter_mut().find(|(sum, _)| {
            (sum.phase, sum.clock, &sum.name) == (timing.phase, timing.clock, &timing.name)
        }) {
            Some((sum, calls)) => {
                (sum.milliseconds, *calls) = (sum.milliseconds + timing.milliseconds, *calls + 1)
            }
            None => sums.push((timing.clone(), 1)),
        }
    }
    let label = |(sum, calls): (Timing, usize)| match calls {
        1 => sum,
        _ => Timing { name: format!("{} ({calls} calls)", sum.name), ..sum },
    };
    sums.into_iter().map(label).collect()
}

/// What ran the kernels of these clocks. Some operators run on the host on either back end.
pub fn device_of(backend: &Backend, kernel_clocks: &[Clock]) -> String {
    let (on_gpu, cpu) = (kernel_clocks.contains(&Clock::CudaEvents), Backend::Cpu.device_name());
    match (kernel_clocks.contains(&Clock::Host), on_gpu) {
        (true, true) => format!("{} and {cpu}", backend.device_name()),
        (true, false) => cpu,
        (false, _) => backend.device_name(),
    }
}

fn finished(job: &mut Job, invocation: &Invocation, mesh: &Mesh) -> Result<(Outcome, Vec<Timing>)> {
    let outcome = invocation.run(job, mesh);
    // Even after a failure, the GPU must be done with the inputs before they can be let go.
    let timings = job.finish();
    Ok((outcome?, timings?))
}

impl Step {
    pub fn open(job: &mut Job, source: &Source) -> Result<Self> {
        let io::Loaded { mesh, warnings } = match source {
            Source::File(path) => io::read(job, path)?,
            Source::Sample(sample) => sample.load(job)?,
        };
        let colors = Domain::ALL.into_iter().find_map(|domain| mesh.get(domain, "color"));
        let (label, result) =
            (format!("open {}", source.name()), colors.map(|found| found.id().clone()));
        let device = Backend::Cpu.device_name();
        let (warnings, timings) =
            (warnings.into_iter().map(Finding::from).collect(), job.finish()?);
        let (change, lineage) = (Change::default(), Lineage::of_file(&mesh));
        Ok(Self {
            label,
            mesh,
            result,
            warnings,
            notes: Vec::new(),
            made_by: None,
            change,
            lineage,
            timings,
            device,
        })
    }

    pub fn apply(job: &mut Job, invocation: &Invocation, mesh: &Mesh) -> Result<Self> {
        let (outcome, timings) = finished(job, invocation, mesh)?;
        Ok(Self::of(Some(invocation), outcome, timings, job.backend()))
    }

    /// Runs on both back ends. The mesh is that of the job's own, with the differences added.
    pub fn verify(job: &mut Job, invocation: &Invocation, mesh: &Mesh) -> Result<Self> {
        let cuda = Backend::cuda()
            .map_err(|cause| Error::Cuda(format!("verifying needs both back ends, but {cause}")))?;
        let other = if matches!(job.backend(), Backend::Cpu) { cuda.clone() } else { Backend::Cpu };
        let (own, mut timings) = finished(job, invocation, mesh)?;
        let (other, other_timings) =
            finished(&mut Job::watched(&other, job.progress()), invocation, mesh)?;
        timings.extend(other_timings);
        let mut change = Change::of(&own);
        let (outcome, notes) = compare(own, &other)?;
        change.results.extend(outcome.results.iter().map(|id| (id.clone(), false)));
        Ok(Self { notes, change, ..Self::of(Some(invocation), outcome, timings, &cuda) })
    }

    /// Adds `<name>_change`: how much the attribute has changed from `earlier` to `mesh`.
    pub fn change_since(
        job: &mut Job,
        mesh: &Mesh,
        earlier: &Mesh,
        id: &AttributeId,
    ) -> Result<Self> {
        if mesh.numbering() != earlier.numbering() {
            refuse!("{id} cannot be compared: the elements have been renumbered since");
        }
        let (now, then) = (mesh.attribute(&id.to_string())?, earlier.attribute(&id.to_string())?);
        let result = difference(job, [now, then], &format!("{}_change", id.name))?;
        let outcome = Outcome::with(mesh.clone(), result)?.reading([now]);
        Ok(Self {
            label: format!("change of {id}"),
            ..Self::of(None, outcome, job.finish()?, job.backend())
        })
    }

    fn of(
        invocation: Option<&Invocation>,
        outcome: Outcome,
        timings: Vec<Timing>,
        backend: &Backend,
    ) -> Self {
        let kernels = timings.iter().filter(|timing| timing.phase == Phase::Kernel);
        let device = device_of(backend, &kernels.map(|timing| timing.clock).collect::<Vec<_>>());
        let (change, Outcome { mesh, results, warnings, .. }) = (Change::of(&outcome), outcome);
        // Moved vertices show in the shape itself.
        let result = results.into_iter().find(|id| id != mesh.positions().id());
        let (label, made_by) = invocation.map(|found| (found.label(), (found.clone(), 1))).unzip();
        let (label, lineage) = (label.unwrap_or_default(), Lineage::default());
        Self {
            label,
            mesh,
            result,
            warnings,
            notes: Vec::new(),
            made_by,
            change,
            lineage,
            timings,
            device,
        }
    }

    /// Works out what is stale now, given how things stood before.
    pub fn follow(&mut self, before: &Lineage) {
        let recipe = self.made_by.as_ref().filter(|(_, times)| *times == 1).map(|found| &found.0);
        self.lineage = before.after(&self.change, recipe, &self.mesh);
    }

    /// As the latest of so many runs, each on the result of the one before.
    pub fn repeated(self, times: usize) -> Self {
        let made_by = self.made_by.map(|(invocation, _)| (invocation, times));
        Self { label: format!("{} × {times}", self.label), made_by, ..self }
    }

    /// Its own result, or else what was shown `before` if the mesh still has that.
    pub fn worth_showing(&self, before: Option<&AttributeId>) -> Option<AttributeId> {
        let survivor = before.filter(|id| self.mesh.get(id.domain, &id.name).is_some());
        self.result.as_ref().or(survivor).cloned()
    }

    /// The time in all its kernels together, if it ran any.
    pub fn kernel_milliseconds(&self) -> Option<f64> {
        let kernels = self.timings.iter().filter(|timing| timing.phase == Phase::Kernel);
        kernels.map(|timing| timing.milliseconds).reduce(|a, b| a + b)
    }
}
