//! Benchmarking one operator under several conditions, and holding the results against each other.

use serde::{Deserialize, Serialize};

use super::benchmark::Part;
use super::{Benchmark, Statistics, device_of};
use crate::compute::{BLOCK_SIZES, Backend, Clock, Job, Phase, Progress, Tuning, Writable};
use crate::io::spreadsheet_text;
use crate::kernel::{Outcome, PassResources};
use crate::mesh::{Domain, Mesh};
use crate::ops::Invocation;
use crate::{Error, Result};

/// Several times a GPU's cache, and more than most CPUs'.
const COPIED_BYTES: usize = 256 << 20;
/// Medians that are closer than this share count as equal, however steady each is.
const LEAST_NOISE: f64 = 0.01;
/// Beyond this share, a real difference could well be hidden.
const MUCH_NOISE: f64 = 0.2;

/// The conditions to measure under.
#[derive(Clone, Copy, Default, clap::Args)]
pub struct Sweep {
    /// Fill the caches with something else before every kernel
    #[arg(long = "flush")]
    pub flushes: bool,
    /// On CUDA, time a kernel file with blocks of 32 to 1024 threads
    #[arg(long = "sweep")]
    pub sweeps: bool,
    /// Time on the CPU and on CUDA
    #[arg(long = "both")]
    pub uses_both: bool,
    /// The number of timed runs; without this, they go on until the noise settles
    #[arg(long)]
    pub repeats: Option<std::num::NonZero<usize>>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Measurement {
    pub op: String,
    /// What ran the kernels, and what timed them.
    pub device: String,
    pub clock: String,
    /// Where it applies.
    pub block_size: Option<usize>,
    /// `warm` or `flushed`.
    pub cache: String,
    pub vertices: usize,
    pub faces: usize,
    /// The step whose mesh it ran on, in a window.
    #[serde(default)]
    pub after: Option<String>,
    pub repeats: usize,
    /// Whether more repeats would hardly move the median.
    pub settled: bool,
    pub kernel_ms: Statistics,
    pub wall_ms: Statistics,
    /// Of the main result's domain.
    pub elements: usize,
    pub elements_per_s: f64,
    /// What had to be read or written at least once, where that is known.
    pub bytes: Option<usize>,
    pub gb_per_s: Option<f64>,
    /// Of a plain copy on the same device.
    pub copy_gb_per_s: Option<f64>,
    pub share_of_copy: Option<f64>,
    pub timings: Vec<Part>,
    /// Of a kernel file, on CUDA.
    #[serde(default)]
    pub passes: Vec<PassResources>,
    /// Of a user's kernel, among those that a window has run, from 1.
    #[serde(default)]
    pub revision: Option<usize>,
}

impl Sweep {
    pub fn run(
        &self,
        backend: &Backend,
        progress: &Progress,
        invocation: &Invocation,
        mesh: &Mesh,
    ) -> Result<Vec<Measurement>> {
        let mut backends = vec![backend.clone()];
        if self.uses_both {
            let cuda = Backend::cuda()
                .map_err(|cause| Error::Cuda(format!("there is only one back end: {cause}")))?;
            backends.push(if matches!(backend, Backend::Cpu) { cuda } else { Backend::Cpu });
        }
        let has_blocks = |backend: &Backend| {
            backend.name() == "cuda"
                && invocation.operator().kernel().is_some_and(|kernel| kernel.has_free_block_size())
        };
        let mut measurements = Vec::new();
        for backend in &backends {
            let copy_rate = copy_rate(&mut Job::watched(backend, progress))?;
            let usual = [Tuning::default().block_size];
            let sweeps = self.sweeps && has_blocks(backend);
            let block_sizes = if sweeps { &BLOCK_SIZES[..] } else { &usual };
            for &block_size in block_sizes {
                let job = &mut Job::watched(backend, progress);
                job.tuning = Tuning { block_size, flushes: self.flushes };
                let (timed, outcome) = Benchmark::run(job, self.repeats.map(Into::into), |job| {
                    invocation.run(job, mesh)
                })?;
                let measured = Measurement::new(invocation, job, timed, mesh, &outcome, copy_rate);
                let kernel = invocation.operator().kernel();
                let passes = kernel.map(|kernel| kernel.resources(job, invocation.arguments()));
                measurements.push(Measurement {
                    passes: passes.transpose()?.unwrap_or_default(),
                    block_size: has_blocks(backend).then_some(block_size),
                    ..measured
                });
            }
        }
        Ok(measurements)
    }
}

/// In GB/s, reads and writes both counted.
fn copy_rate(job: &mut Job) -> Result<f64> {
    let mut source = Writable::zeroed(job, "copy", COPIED_BYTES)?;
    let mut target = Writable::zeroed(job, "copy", COPIED_BYTES)?;
    // Until it has been written, the host serves all of it from one page.
    source.overwrite(job, "copy", &target)?;
    let copy = |job: &mut Job| job.as_one("copy", |job| target.overwrite(job, "copy", &source));
    let (timed, _) = Benchmark::run(job, Some(7), copy)?;
    Ok(2.0 * COPIED_BYTES as f64 / timed.kernel_ms.median / 1e6)
}

impl Measurement {
    fn new(
        invocation: &Invocation,
        job: &Job,
        timed: Benchmark,
        mesh: &Mesh,
        outcome: &Outcome,
        copy_rate: f64,
    ) -> Self {
        let Benchmark { repeats, is_settled, kernel_ms, wall_ms, timings } = timed;
        let mut clocks: Vec<_> = timings
            .iter()
            .filter(|part| part.phase == Phase::Kernel)
            .map(|part| part.clock)
            .collect();
        clocks.sort_by_key(|&clock| clock == Clock::Host);
        clocks.dedup();
        // A rate of the GPU's says nothing about work that the host did.
        let copy_gb_per_s =
            (job.backend().name() == "cpu" || !clocks.contains(&Clock::Host)).then_some(copy_rate);
        let elements = mesh.count(outcome.results.first().map_or(Domain::Vertex, |id| id.domain));
        let per_second = |amount: usize| {
            (kernel_ms.median > 0.0).then(|| amount as f64 / kernel_ms.median * 1e3)
        };
        let gb_per_s = outcome.traffic.and_then(per_second).map(|rate| rate / 1e9);
        Self {
            op: invocation.to_string(),
            device: device_of(job.backend(), &clocks),
            clock: clocks.iter().map(|clock| clock.name()).collect::<Vec<_>>().join(" and "),
            block_size: None,
            cache: if job.tuning.flushes { "flushed" } else { "warm" }.into(),
            vertices: mesh.count(Domain::Vertex),
            faces: mesh.count(Domain::Face),
            after: None,
            repeats,
            settled: is_settled,
            kernel_ms,
            wall_ms,
            elements,
            elements_per_s: per_second(elements).unwrap_or(0.0),
            bytes: outcome.traffic,
            gb_per_s,
            copy_gb_per_s,
            share_of_copy: gb_per_s.zip(copy_gb_per_s).map(|(rate, copy)| rate / copy),
            timings,
            passes: Vec::new(),
            revision: None,
        }
    }

    /// How its kernels compare, in words. A difference within the spread of either is none.
    pub fn against(&self, baseline: &Self) -> String {
        let (own, base) = (self.kernel_ms, baseline.kernel_ms);
        let noise = own.spread.max(base.spread).max(LEAST_NOISE * base.median);
        let verdict = match own.median - base.median {
            change if change.abs() <= noise && noise > MUCH_NOISE * base.median => {
                "no difference, but noisy".into()
            }
            change if change.abs() <= noise => "no difference".into(),
            change if change < 0.0 => format!("{:.2}× as fast", base.median / own.median),
            _ => format!("{:.2}× as slow", own.median / base.median),
        };
        let is_same_mesh = (self.vertices, self.faces) == (baseline.vertices, baseline.faces);
        if is_same_mesh { verdict } else { verdict + ", on another mesh" }
    }

    /// The device, and the conditions that are not the usual ones.
    pub fn conditions(&self) -> String {
        let block = self.block_size.map(|size| format!(", blocks of {size}")).unwrap_or_default();
        format!("{}{block}, {} cache", self.device, self.cache)
    }

    /// As `bench --json` has it.
    pub fn json(&self, baseline: Option<&Self>) -> serde_json::Value {
        let mut record = serde_json::json!(self);
        record["against_baseline"] = baseline.map(|baseline| self.against(baseline)).into();
        record
    }

    /// A heading and a line for each of these [`Self::json`] records.
    pub fn csv(records: &[serde_json::Value]) -> String {
        const KEYS: &str = "op device clock block_size cache vertices faces after repeats settled \
            kernel_ms/median kernel_ms/spread kernel_ms/min kernel_ms/max wall_ms/median elements \
            elements_per_s bytes gb_per_s copy_gb_per_s share_of_copy against_baseline revision";
        let cell = |record: &serde_json::Value, key: &str| match record.pointer(&format!("/{key}"))
        {
            Some(serde_json::Value::String(text)) => {
                format!("\"{}\"", spreadsheet_text(text).replace('"', "\"\""))
            }
            Some(serde_json::Value::Null) | None => String::new(),
            Some(other) => other.to_string(),
        };
        let line = |record| {
            KEYS.split(' ').map(|key| cell(record, key)).collect::<Vec<_>>().join(",") + "\n"
        };
        KEYS.replace(' ', ",").replace('/', "_")
            + "\n"
            + &records.iter().map(line).collect::<String>()
    }
}
