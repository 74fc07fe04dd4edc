//! One piece of work on one back end, and the record of what it cost.
//!
//! No two of a job's timings overlap, so they can be added up.

pub(super) mod gpu;
pub(super) mod graph;
pub(super) mod progress;
pub(super) mod timing;
pub(super) mod tuning;

use std::sync::Arc;
use std::time::Instant;

use bytemuck::Pod;
use cudarc::driver::CudaEvent;

use super::cuda::DeviceMemory;
use super::{Backend, Buffer, Clock, Cuda, Phase, Progress, Timing, Tuning};
use crate::Result;
use gpu::Gpu;

/// Runs work on a back end, records its timings, and lets it be cancelled.
pub struct Job {
    backend: Backend,
    progress: Progress,
    pub(crate) tuning: Tuning,
    /// Each with the events around its pieces. Those are read only at the end, so that timing does
    /// not stall the GPU.
    records: Vec<(Timing, Vec<[CudaEvent; 2]>)>,
    /// The record of the stage that is being timed, and the start of its latest piece.
    stage: Option<(usize, Mark)>,
    /// Whether that stage takes in all that happens, and not only kernels.
    is_undivided: bool,
    /// Inputs from other streams, which would free them without waiting for this job's work.
    borrowed: Vec<Arc<DeviceMemory>>,
    recording: Option<graph::Recording>,
    imitates_gpu: bool,
}

enum Mark {
    Host(Instant),
    Device(Cuda, CudaEvent),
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
            stage: None,
            is_undivided: false,
            borrowed: Vec::new(),
            recording: None,
            imitates_gpu: false,
        }
    }

    /// Makes the CPU take the methods of the GPU, so that they can be tested without one.
    #[doc(hidden)]
    pub fn imitate_gpu(&mut self) {
        self.imitates_gpu = true;
    }

    /// Whether to take the method that suits a GPU, where the CPU has another.
    pub(crate) fn takes_gpu_methods(&self) -> bool {
        self.imitates_gpu || self.is_on_gpu()
    }

    /// For work that belongs to no step. It runs on the GPU if that has any of `buffers` and enough
    /// room, on a stream of its own, and otherwise on the CPU.
    pub(crate) fn beside<'a, T>(
        buffers: impl IntoIterator<Item = &'a Buffer>,
        mut work: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<T> {
        if buffers.into_iter().any(Buffer::is_on_device) {
            let job = &mut Self::new(&Backend::Cuda(Cuda::open()?.with_new_stream()?));
            match job.stage(Phase::Kernel, "", &mut work) {
                Err(error) if error.is_out_of_gpu_memory() => {}
                result => return job.backend.synchronize().and(result),
            }
        }
        work(&mut Self::new(&Backend::Cpu))
    }

    /// Where the job runs.
    pub fn backend(&self) -> &Backend {
        &self.backend
    }

    pub(crate) fn is_on_gpu(&self) -> bool {
        matches!(self.backend, Backend::Cuda(_))
    }

    /// Waits for the GPU, and gives the timings since the last call in the order they began.
    /// A fault in work that was only queued is reported here.
    pub fn finish(&mut self) -> Result<Vec<Timing>> {
        self.backend.synchronize()?;
        self.borrowed.clear();
        let measure = |(mut timing, pieces): (Timing, Vec<[CudaEvent; 2]>)| {
            for [start, end] in pieces {
                timing.milliseconds += f64::from(start.elapsed_ms(&end)?);
            }
            Ok(timing)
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
        if self.takes_in(phase) {
            return self.progress.check().map(|()| work());
        }
        self.apart(|job| {
            job.begin(phase, name)?;
            let (start, result) = (Instant::now(), work());
            job.record(phase, name, start);
            Ok(result)
        })
    }

    /// Times the kernels and allocations of `work` as one, with the gaps and waits between them.
    /// Compiling, copying and stages within it get timings of their own.
    pub(crate) fn stage<T>(
        &mut self,
        phase: Phase,
        name: &str,
        work: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        if self.is_undivided {
            return work(self);
        }
        let outer = self.suspend()?;
        self.begin(phase, name)?;
        let result = self.measure(phase, name, work);
        let resumed = self.resume(outer);
        result.and_then(|value| resumed.map(|()| value))
    }

    /// A stage for an algorithm that only the CPU has. Within it the job runs there.
    pub(crate) fn on_host<T>(
        &mut self,
        name: &str,
        work: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        if self.stage.is_some() && !self.is_on_gpu() {
            return work(self);
        }
        self.apart(|job| {
            let own = std::mem::replace(&mut job.backend, Backend::Cpu);
            let result = job.stage(Phase::Kernel, name, work);
            job.backend = own;
            result
        })
    }

    /// Times all of `work` as one kernel, whatever it does.
    pub(crate) fn as_one<T>(
        &mut self,
        name: &str,
        work: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        self.gpu().map(|mut gpu| gpu.hold()).transpose()?;
        self.is_undivided = true;
        let result = self.measure(Phase::Kernel, name, work);
        self.is_undivided = false;
        result
    }

    /// Runs work of the host's outside any stage, once the GPU is idle.
    fn apart<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.is_undivided {
            return work(self);
        }
        let outer = self.suspend()?;
        self.backend.synchronize()?;
        let result = work(self);
        let resumed = self.resume(outer);
        result.and_then(|value| resumed.map(|()| value))
    }

    /// Whether work of this phase is part of the stage that is being timed.
    fn takes_in(&self, phase: Phase) -> bool {
        self.is_undivided
            || self.stage.is_some() && matches!(phase, Phase::Kernel | Phase::Allocate)
    }

    fn begin(&mut self, phase: Phase, name: &str) -> Result<()> {
        self.progress.report(&format!("{}: {name}", phase.name()), 0, 0)?;
        if self.tuning.flushes && phase == Phase::Kernel {
            match self.gpu() {
                Some(gpu) => gpu.flush_cache()?,
                None => tuning::flush_host_caches(),
            }
        }
        Ok(())
    }

    /// Records `work` by the back end's own clock. No stage may be running.
    fn measure<T>(
        &mut self,
        phase: Phase,
        name: &str,
        work: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let clock = if self.is_on_gpu() { Clock::CudaEvents } else { Clock::Host };
        self.adopt(vec![Timing { phase, name: name.into(), milliseconds: 0.0, clock }]);
        self.resume(Some(self.records.len() - 1))?;
        let result = work(self);
        let ended = self.suspend();
        result.and_then(|value| ended.map(|_| value))
    }

    /// Ends a piece of the running stage, and gives its record.
    fn suspend(&mut self) -> Result<Option<usize>> {
        let Some((record, start)) = self.stage.take() else { return Ok(None) };
        let (timing, pieces) = &mut self.records[record];
        match start {
            Mark::Host(start) => timing.milliseconds += start.elapsed().as_secs_f64() * 1e3,
            Mark::Device(cuda, start) => pieces.push([start, cuda.mark()?]),
        }
        Ok(Some(record))
    }

    fn resume(&mut self, record: Option<usize>) -> Result<()> {
        let Some(record) = record else { return Ok(()) };
        let start = match &self.backend {
            Backend::Cpu => Mark::Host(Instant::now()),
            Backend::Cuda(cuda) => Mark::Device(cuda.clone(), cuda.mark()?),
        };
        self.stage = Some((record, start));
        Ok(())
    }

    /// Records the time since `start`.
    pub(crate) fn record(&mut self, phase: Phase, name: &str, start: Instant) {
        let milliseconds = start.elapsed().as_secs_f64() * 1e3;
        self.adopt(vec![Timing { phase, name: name.into(), milliseconds, clock: Clock::Host }]);
    }

    /// Records what was measured elsewhere.
    pub(crate) fn adopt(&mut self, timings: Vec<Timing>) {
        self.records.extend(timings.into_iter().map(|timing| (timing, Vec::new())));
    }

    /// The buffer on the host, with a timing if it had to be downloaded.
    pub(crate) fn host<'a, T: Pod>(&mut self, name: &str, buffer: &'a Buffer) -> Result<&'a [T]> {
        if buffer.is_on_host() {
            return buffer.host();
        }
        self.time(Phase::Download, name, || buffer.host())?
    }
}

impl Drop for Job {
    fn drop(&mut self) {
        if !self.borrowed.is_empty() {
            // A stream that cannot be waited for has stopped, and touches no memory any more.
            self.backend.synchronize().ok();
        }
    }
}
