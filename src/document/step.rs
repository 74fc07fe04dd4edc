//! One state of a mesh, with how it came about and what that cost.

use std::path::PathBuf;

use crate::Result;
use crate::compute::{Backend, Clock, Job, Phase, Timing};
use crate::io::{self, Sample};
use crate::mesh::{AttributeId, Domain, Mesh};
use crate::ops::Invocation;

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
    pub warnings: Vec<String>,
    pub timings: Vec<Timing>,
    /// What ran it, in words.
    pub device: String,
}

/// One timing for each phase and name, in the order they first came, with repeats summed.
pub fn summed(timings: &[Timing]) -> Vec<Timing> {
    let mut sums = Vec::<(Timing, usize)>::new();
    for timing in timings {
        match sums
            .iter_mut()
            .find(|(sum, _)| (sum.phase, &sum.name) == (timing.phase, &timing.name))
        {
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
        Ok(Self { label, mesh, result, warnings, timings: job.finish()?, device })
    }

    pub fn apply(job: &mut Job, invocation: &Invocation, mesh: &Mesh) -> Result<Self> {
        let outcome = invocation.run(job, mesh);
        // Even after a failure, the GPU must be done with the inputs before they can be let go.
        let timings = job.finish();
        let (outcome, timings) = (outcome?, timings?);
        let (label, result) = (invocation.to_string(), outcome.results.into_iter().next());
        let kernels = timings.iter().filter(|timing| timing.phase == Phase::Kernel);
        let device =
            device_of(job.backend(), &kernels.map(|timing| timing.clock).collect::<Vec<_>>());
        Ok(Self { label, mesh: outcome.mesh, result, warnings: Vec::new(), timings, device })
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
