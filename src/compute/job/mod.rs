//! One piece of work on one back end, and the record of what it cost.

pub(super) mod gpu;
pub(super) mod progress;
pub(super) mod tuning;

use std::time::Instant;

use bytemuck::Pod;
use serde::{Deserialize, Serialize};

use super::cuda::DeviceMemory;
use super::{Backend, Buffer, Progress, Tuning};
use crate::Result;
use gpu::{Gpu, Span};

/// What a stretch of time was spent on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Phase {
    /// Reading a file.
    Read,
    /// Compiling a kernel, or loading it from the cache.
    Compile,
    /// Building connectivity on the host.
    Adjacency,
    /// Copying to the GPU.
    Upload,
    /// Making room for results.
    Allocate,
    /// Running a kernel.
    Kernel,
    /// Copying from the GPU.
    Download,
    /// Giving an array to the renderer.
    HandOver,
}

impl Phase {
    /// The phase in lower-case words.
    pub fn name(self) -> &'static str {
        match self {
            Self::Read => "read",
            Self::Compile => "compile",
            Self::Adjacency => "adjacency",
            Self::Upload => "upload",
            Self::Allocate => "allocate",
            Self::Kernel => "kernel",
            Self::Download => "download",
            Self::HandOver => "hand-over",
        }
    }
}

/// What measured a time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Clock {
    /// The host's monotonic clock.
    Host,
    /// A pair of CUDA events on the GPU.
    CudaEvents,
}

impl Clock {
    /// The clock in words.
    pub fn name(self) -> &'static str {
        match self {
            Self::Host => "host clock",
            Self::CudaEvents => "CUDA events",
        }
    }
}

/// One measured stretch of a [`Job`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Timing {
    /// What kind of work it was.
    pub phase: Phase,
    /// The kernel, array or relation.
    pub name: String,
    /// How long it took.
    #[serde(rename = "ms")]
    pub milliseconds: f64,
    /// What measured it.
    pub clock: Clock,
}

/// Runs work on a back end, records its timings, and lets it be cancelled.
pub struct Job {
    backend: Backend,
    progress: Progress,
    pub(crate) tuning: Tuning,
    /// A span's events are read only at the end, so that timing does not stall the GPU.
    records: Vec<(Timing, Option<Span>)>,
    /// Whether a span is open, inside which no others are taken.
    pub(crate) is_in_span: bool,
    /// Inputs from other streams, which would free them without waiting for this job's work.
    pub(crate) borrowed: Vec<Buffer>,
}

impl Job {
    /// A job that nobody watches.
    pub fn new(backend: &Backend) -> Self {
        Self::watched(backend, &Progress::default())
    }

    /// A job that reports to `progress`, and stops when that is cancelled.
    pub fn watched(backend: &Backend, progress: &Progress) -> Self {
        Self {
            backend: backend.clone(),
            progress: progress.clone(),
            tuning: Tuning::default(),
            records: Vec::new(),
            is_in_span: false,
            borrowed: Vec::new(),
        }
    }

    /// Where the job runs.
    pub fn backend(&self) -> &Backend {
        &self.backend
    }

    /// Waits for the GPU, and gives the timings since the last call in the order they began.
    /// A fault in work that was only queued is reported here.
    pub fn finish(&mut self) -> Result<Vec<Timing>> {
        self.backend.synchronize()?;
        self.borrowed.clear();
        let measure = |(timing, span): (Timing, Option<Span>)| match span {
            Some(span) => Ok(Timing { milliseconds: span.milliseconds()?, ..timing }),
            None => Ok(timing),
        };
        self.records.drain(..).map(measure).collect()
    }

    /// What it reports to.
    pub fn progress(&self) -> &Progress {
        &self.progress
    }

    /// The GPU, if the job runs on one.
    pub(crate) fn gpu(&mut self) -> Option<Gpu<'_>> {
        match self.backend.clone() {
            Backend::Cuda(cuda) => Some(Gpu::new(cuda, self)),
            Backend::Cpu => None,
        }
    }

    /// Times `work` on the host's clock.
    pub(crate) fn time<T>(
        &mut self,
        phase: Phase,
        name: &str,
        work: impl FnOnce() -> T,
    ) -> Result<T> {
        let start = self.begin(phase, name)?;
        let result = work();
        self.record(phase, name, start);
        Ok(result)
    }

    /// Starts a time that [`Self::record`] ends.
    pub(crate) fn begin(&mut self, phase: Phase, name: &str) -> Result<Instant> {
        self.progress.report(&format!("{}: {name}", phase.name()), 0, 0)?;
        if self.tuning.flushes && phase == Phase::Kernel {
            tuning::flush_host_caches();
        }
        Ok(Instant::now())
    }

    /// Times all of `work` as one kernel, the gaps and waits between its launches included.
    pub(crate) fn as_one<T>(
        &mut self,
        name: &str,
        work: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let span = self.gpu().map(|mut gpu| gpu.open_span()).transpose()?;
        let (start, recorded) = (Instant::now(), self.records.len());
        self.is_in_span = true;
        let result = work(self);
        self.is_in_span = false;
        self.records.truncate(recorded);
        match self.gpu().zip(span) {
            Some((mut gpu, span)) => gpu.close_span(Phase::Kernel, name, span)?,
            None => self.record(Phase::Kernel, name, start),
        }
        result
    }

    /// Records the time since `start`.
    pub(crate) fn record(&mut self, phase: Phase, name: &str, start: Instant) {
        let milliseconds = start.elapsed().as_secs_f64() * 1e3;
        let timing = Timing { phase, name: name.into(), milliseconds, clock: Clock::Host };
        self.records.push((timing, None));
    }

    /// Records what another process measured.
    pub(crate) fn adopt(&mut self, timings: Vec<Timing>) {
        self.records.extend(timings.into_iter().map(|timing| (timing, None)));
    }

    pub(crate) fn record_span(&mut self, phase: Phase, name: &str, span: Span) {
        let timing =
            Timing { phase, name: name.into(), milliseconds: 0.0, clock: Clock::CudaEvents };
        self.records.push((timing, Some(span)));
    }

    /// The buffer on the host, with a timing if it had to be downloaded.
    pub(crate) fn host<'a, T: Pod>(&mut self, name: &str, buffer: &'a Buffer) -> Result<&'a [T]> {
        if buffer.is_on_host() {
            return buffer.host();
        }
        // Or the copy would be charged with the wait for the kernels.
        buffer.device().map(DeviceMemory::wait).transpose()?;
        self.time(Phase::Download, name, || buffer.host())?
    }
}

impl Drop for Job {
    fn drop(&mut self) {
        if !self.borrowed.is_empty() {
            // A stream that cannot be waited for has stopped, and touches no memory any more.
            self.finish().ok();
        }
    }
}
