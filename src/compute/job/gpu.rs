//! Timed uploads, fills and launches: all that a job does to the GPU goes through here.
#![expect(unsafe_code, reason = "launches and fills take raw device addresses")]

use std::ffi::c_void;
use std::sync::Arc;
use std::time::{Duration, Instant};

use cudarc::driver::{CudaFunction, result};

use crate::compute::cuda::{Cuda, DeviceMemory, Listing, TranslationUnit, unit};
use crate::compute::{Buffer, Job, Phase};
use crate::{Result, error::refuse};

/// CUDA allows a kernel 4 KiB of parameters.
const MAX_SLOTS: usize = 512;
/// In seeds. It is a multiple of every tile.
const LEAST_SLICE: usize = 8192;
/// A slice may be forty times as slow as the one before, and still end within two seconds.
const SLICE_TIME: Duration = Duration::from_millis(50);

/// The size of a launch.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Grid {
    pub blocks: usize,
    pub threads: usize,
}

impl Grid {
    /// Blocks of 256 threads that take `tile` elements each.
    pub(crate) fn tiles(count: usize, tile: usize) -> Self {
        Self { blocks: count.div_ceil(tile), threads: 256 }
    }

    /// A thread for each element.
    pub(crate) fn each(count: usize) -> Self {
        Self::tiles(count, 256)
    }
}

/// A job's access to its GPU.
pub(crate) struct Gpu<'a> {
    cuda: Cuda,
    job: &'a mut Job,
    /// Keeps the addresses that were given out valid.
    inputs: Vec<Arc<DeviceMemory>>,
}

impl<'a> Gpu<'a> {
    pub(crate) fn new(cuda: Cuda, job: &'a mut Job) -> Self {
        Self { cuda, job, inputs: Vec::new() }
    }

    /// The buffer's copy on the GPU, which is uploaded if it is not there yet.
    pub(crate) fn copy_of(&mut self, name: &str, buffer: &Buffer) -> Result<Arc<DeviceMemory>> {
        if let Some(memory) = buffer.device() {
            return self.borrow(&memory).map(|()| memory);
        }
        let memory = self.job.time(Phase::Upload, name, || self.cuda.upload(buffer.host()?))??;
        let memory = buffer.keep_device_copy(memory);
        self.borrow(&memory).map(|()| memory)
    }

    /// Makes memory of any stream safe to read on this one.
    pub(crate) fn borrow(&mut self, memory: &Arc<DeviceMemory>) -> Result<()> {
        if let Some(recording) = &mut self.job.recording {
            recording.inputs.push(memory.clone());
        }
        let is_known = |known| Arc::ptr_eq(known, memory);
        if !memory.is_on_stream_of(&self.cuda) && !self.job.borrowed.iter().any(is_known) {
            memory.wait_if_unfinished()?;
            self.job.borrowed.push(memory.clone());
        }
        Ok(())
    }

    /// The address of [`Self::copy_of`], for work that is queued through `self`.
    pub(crate) fn input(&mut self, name: &str, buffer: &Buffer) -> Result<u64> {
        let memory = self.copy_of(name, buffer)?;
        Ok(self.inputs.push_mut(memory).address())
    }

    /// As [`Self::input`], with a null pointer for a missing buffer.
    pub(crate) fn optional_input(&mut self, name: &str, buffer: Option<&Buffer>) -> Result<u64> {
        buffer.map_or(Ok(0), |buffer| self.input(name, buffer))
    }

    /// Memory with arbitrary contents.
    pub(crate) fn allocate(&self, byte_len: usize) -> Result<DeviceMemory> {
        self.cuda.allocate(byte_len)
    }

    /// Memory with every byte set to `byte`.
    pub(crate) fn filled(
        &mut self,
        phase: Phase,
        name: &str,
        byte_len: usize,
        byte: u8,
    ) -> Result<DeviceMemory> {
        let memory = self.allocate(byte_len)?;
        self.fill(phase, name, &memory, byte_len, byte).map(|()| memory)
    }

    /// Sets the first `byte_len` bytes, as far as the memory reaches.
    pub(crate) fn fill(
        &mut self,
        phase: Phase,
        name: &str,
        memory: &DeviceMemory,
        byte_len: usize,
        byte: u8,
    ) -> Result<()> {
        self.timed(phase, name, |cuda| set_bytes(cuda, memory, byte_len, byte))
    }

    /// Copies the start of `source` to `target`, as far as both reach.
    pub(crate) fn copy(
        &mut self,
        phase: Phase,
        name: &str,
        source: &DeviceMemory,
        (target, capacity): (u64, usize),
    ) -> Result<()> {
        let byte_len = source.byte_len().min(capacity);
        self.timed(phase, name, |cuda| {
            let stream = cuda.stream().cu_stream();
            // SAFETY: both addresses are on the device, and the length fits both.
            Ok(unsafe { result::memcpy_dtod_async(target, source.address(), byte_len, stream) }?)
        })
    }

    /// Launches the kernel `name` of `source`, compiling that if need be.
    ///
    /// Each slot is one parameter of at most eight bytes, or all are one struct. Wrong slots can fault
    /// the device, which comes back as an error, but cannot touch the host's memory.
    pub(crate) fn launch(
        &mut self,
        source: &TranslationUnit,
        name: &str,
        grid: Grid,
        slots: &[u64],
    ) -> Result<()> {
        let function = self.function(source, name)?;
        self.launch_function(&function, name, grid, slots)
    }

    pub(crate) fn launch_function(
        &mut self,
        function: &CudaFunction,
        label: &str,
        grid: Grid,
        slots: &[u64],
    ) -> Result<()> {
        if grid.blocks == 0 {
            return Ok(());
        }
        if let Some(recording) = &mut self.job.recording {
            recording.launches.push((function.clone(), grid, slots.into()));
            return Ok(());
        }
        self.timed(Phase::Kernel, label, |cuda| enqueue(cuda, function, grid, slots))
    }

    /// For work that may take seconds. The first slot holds the number of seeds, and is replaced by a
    /// range of them: its end in the lower half, and its start in the upper. On a card with a watchdog
    /// each range is waited for, and is sized by the time that the last one took.
    pub(crate) fn launch_in_slices(
        &mut self,
        function: &CudaFunction,
        label: &str,
        grid_for: impl Fn(usize) -> Grid,
        slots: &[u64],
    ) -> Result<()> {
        let count = slots[0] as usize;
        if !self.cuda.has_watchdog() || self.job.recording.is_some() || count <= LEAST_SLICE {
            return self.launch_function(function, label, grid_for(count), slots);
        }
        let (progress, mut slots) = (self.job.progress().clone(), slots.to_vec());
        self.timed(Phase::Kernel, label, |cuda| {
            let (mut first, mut size) = (0, LEAST_SLICE);
            while first < count {
                let (end, start) = (count.min(first + size), Instant::now());
                slots[0] = (first as u64) << 32 | end as u64;
                enqueue(cuda, function, grid_for(end - first), &slots)?;
                cuda.synchronize()?;
                progress.check()?;
                let factor = SLICE_TIME.div_duration_f64(start.elapsed()).min(4.0);
                (first, size) =
                    (end, ((size as f64 * factor) as usize).max(1).next_multiple_of(LEAST_SLICE));
            }
            Ok(())
        })
    }

    pub(crate) fn has_slow_doubles(&self) -> bool {
        self.cuda.has_slow_doubles()
    }

    pub(crate) fn function(
        &mut self,
        source: &TranslationUnit,
        name: &str,
    ) -> Result<CudaFunction> {
        self.cuda.context().bind_to_thread()?;
        let module = match self.cuda.loaded_module(source) {
            Some(module) => module,
            None => self.job.apart(|job| {
                job.progress().report(&format!("compile: {}", source.name), 0, 0)?;
                let start = Instant::now();
                let (module, cached) = self.cuda.load_module(source)?;
                let how = if cached { "from the cache" } else { "NVRTC" };
                job.record(Phase::Compile, &format!("{} ({how})", source.name), start);
                Ok(module)
            })?,
        };
        Ok(module.load_function(name)?)
    }

    /// Compiles `source`, and what a timed launch needs besides.
    pub(crate) fn prepare(&mut self, source: &TranslationUnit, name: &str) -> Result<()> {
        self.function(source, name)?;
        self.function(&unit::HOLD, "hold").map(drop)
    }

    /// A grid of as many blocks as the GPU can run at once, if `grid` has more.
    pub(crate) fn resident(&self, function: &CudaFunction, grid: Grid) -> Result<Grid> {
        let each = function.occupancy_max_active_blocks_per_multiprocessor(
            grid.threads as u32,
            0,
            None,
        )?;
        Ok(Grid { blocks: grid.blocks.min(each.max(1) as usize * self.cuda.processors()), ..grid })
    }

    /// The share of a multiprocessor's threads that blocks of this size can fill.
    pub(crate) fn occupancy(&self, function: &CudaFunction, threads: usize) -> Result<f64> {
        let blocks =
            function.occupancy_max_active_blocks_per_multiprocessor(threads as u32, 0, None)?;
        Ok((blocks as usize * threads) as f64 / self.cuda.threads_per_processor()? as f64)
    }

    pub(crate) fn listing(&self, source: &TranslationUnit) -> Result<Listing> {
        self.cuda.listing(source)
    }

    fn timed(
        &mut self,
        phase: Phase,
        name: &str,
        work: impl FnOnce(&Cuda) -> Result<()>,
    ) -> Result<()> {
        self.job.progress().check()?;
        if self.job.stage.is_some() {
            return work(&self.cuda);
        }
        if self.job.tuning.flushes && phase == Phase::Kernel {
            self.flush_cache()?;
        }
        self.hold()?;
        self.job.measure(phase, name, |_| work(&self.cuda))
    }

    pub(super) fn flush_cache(&self) -> Result<()> {
        let ballast = self.allocate(2 * self.cuda.cache_bytes()?)?;
        set_bytes(&self.cuda, &ballast, ballast.byte_len(), 1)
    }

    /// Queues a short spin, so that a first event, some work and a second event are all queued
    /// before the GPU reaches them. Otherwise their span would include the host's time for the calls.
    pub(super) fn hold(&mut self) -> Result<()> {
        let hold = self.function(&unit::HOLD, "hold")?;
        enqueue(&self.cuda, &hold, Grid { blocks: 1, threads: 1 }, &[])
    }
}

fn set_bytes(cuda: &Cuda, memory: &DeviceMemory, byte_len: usize, byte: u8) -> Result<()> {
    let byte_len = byte_len.min(memory.byte_len());
    let stream = cuda.stream().cu_stream();
    // SAFETY: the range lies within the allocation, which is freed in stream order.
    Ok(unsafe { result::memset_d8_async(memory.address(), byte, byte_len, stream) }?)
}

/// A pointer to eight bytes for each parameter that a kernel can have.
pub(super) fn parameters(slots: &[u64]) -> Result<[*mut c_void; MAX_SLOTS]> {
    if slots.len() > MAX_SLOTS {
        refuse!("a kernel can take {MAX_SLOTS} arguments, not {}", slots.len());
    }
    let mut parameters = [std::ptr::from_ref(&0u64).cast_mut().cast::<c_void>(); MAX_SLOTS];
    for (index, parameter) in parameters[..slots.len()].iter_mut().enumerate() {
        *parameter = slots[index..].as_ptr().cast_mut().cast();
    }
    Ok(parameters)
}

fn enqueue(cuda: &Cuda, function: &CudaFunction, grid: Grid, slots: &[u64]) -> Result<()> {
    let mut parameters = parameters(slots)?;
    let (blocks, threads) = ((grid.blocks as u32, 1, 1), (grid.threads as u32, 1, 1));
    let function = function.cu_function();
    let stream = cuda.stream().cu_stream();
    // SAFETY: the driver only reads the parameters, and finds eight bytes behind each of as many
    // pointers as a kernel can have.
    Ok(unsafe { result::launch_kernel(function, blocks, threads, 0, stream, &mut parameters) }?)
}
