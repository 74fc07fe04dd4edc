//! The array kernels of `cuda/arrays/`, as functions that run on either back end. Each file is a
//! module here, which `build/passes.rs` writes. `cuda/arrays/prelude.cuh` explains the form.
#![expect(unsafe_code, reason = "on the CPU a pass is a call into compiled C++")]
#![allow(clippy::too_many_arguments, reason = "the functions are generated")]

mod arguments;
mod grouping;
mod subset;

use std::sync::Arc;

pub(crate) use grouping::{HostLists, Lists, first_equal, order_within};
use rayon::prelude::*;
pub(crate) use subset::Subset;

use super::cuda::DeviceMemory;
use super::cuda::unit::ARRAYS;
use super::{Buffer, Column, Grid, Job, Phase, Writable};
use crate::Result;
use arguments::Argument;

include!(concat!(env!("OUT_DIR"), "/passes.rs"));

/// These three are as in `entry.cuh` and `prelude.cuh`.
const SLOTS: usize = 48;
const TERMS_PER_THREAD: usize = 8;
const CHUNK: usize = 64;
/// The least and the most indices for one task on the CPU.
const BATCH: [usize; 2] = [1024, 16_384];

/// The count for a pass that uses `for_each_in_chunk` over so many elements.
pub(crate) fn chunks(count: usize) -> usize {
    count.div_ceil(CHUNK).max(1).next_multiple_of(32)
}

/// The number whose `rising_bits` these are.
pub(crate) fn from_rising_bits(bits: u64) -> f64 {
    f64::from_bits(if bits >> 63 == 1 { bits ^ 1 << 63 } else { !bits })
}

type Entry = unsafe extern "C" fn(slots: *const u64, begin: u32, end: u32);

/// One run of a pass, whose arguments are being gathered.
struct Call<'a> {
    job: &'a mut Job,
    /// Its place in `FILES`.
    file: usize,
    name: &'static str,
    entry: Entry,
    count: usize,
    /// Whether it takes a tree, and so may take long.
    searches: bool,
    slots: Vec<u64>,
    inputs: Vec<Arc<DeviceMemory>>,
}

impl<'a> Call<'a> {
    fn new(job: &'a mut Job, file: usize, name: &'static str, entry: Entry, count: usize) -> Self {
        let (slots, inputs) = (vec![count as u64], Vec::new());
        Self { job, file, name, entry, count, searches: false, slots, inputs }
    }

    fn run(&mut self) -> Result<()> {
        self.launch(1)
    }

    fn map(&mut self, item_bytes: usize) -> Result<Buffer> {
        let mut results = Writable::unfilled(self.job, "an array", self.count * item_bytes)?;
        (&mut results).push(self)?;
        self.run().map(|()| results.freeze())
    }

    fn test(&mut self) -> Result<Subset> {
        let words = self.count.div_ceil(32);
        let mut bits = Writable::words(self.job, words)?;
        let mut totals = Writable::words(self.job, words)?;
        (&mut bits).push(self)?;
        (&mut totals).push(self)?;
        self.run()?;
        Subset::new(self.job, self.count, bits, totals)
    }

    fn sum(&mut self) -> Result<u64> {
        let mut sum = Writable::zeros(self.job, 2)?;
        (&mut sum).push(self)?;
        self.launch(TERMS_PER_THREAD)?;
        sum.freeze().item(0)
    }

    fn launch(&mut self, per_thread: usize) -> Result<()> {
        let Self { count, entry, .. } = *self;
        assert!(self.slots.len() <= SLOTS, "{} takes too many arguments", self.name);
        self.slots.resize(SLOTS, 0);
        let slots = &self.slots[..];
        if let Some(mut gpu) = self.job.gpu() {
            let grid_for = |count: usize| Grid::each(count.div_ceil(per_thread));
            let function = gpu.function(&ARRAYS[self.file], self.name)?;
            return match self.searches {
                true => gpu.launch_in_slices(&function, self.name, grid_for, slots),
                false => gpu.launch_function(&function, self.name, grid_for(count), slots),
            };
        }
        let share = count / (8 * rayon::current_num_threads());
        let batch = share.clamp(BATCH[0], BATCH[1]).next_multiple_of(32);
        let run = |number: usize| {
            let (begin, end) = (number * batch, count.min((number + 1) * batch));
            // SAFETY: the slots follow the pass's parameters, and hold the address and length of
            // arrays that the generated function still borrows. The pass checks every index.
            unsafe { entry(slots.as_ptr(), begin as u32, end as u32) }
        };
        let batches = (0..count.div_ceil(batch)).into_par_iter();
        self.job.time(Phase::Kernel, self.name, || batches.for_each(run))
    }
}
