//! Kernels as the C++ compiler built them, run on all cores.
#![expect(unsafe_code, reason = "calls into compiled C++")]

use rayon::prelude::*;

use crate::Result;
use crate::compute::Progress;

/// Elements for each call across the language boundary.
const BATCH: u32 = 8192;

/// `(pass, slots, begin, end)`, as `wrapper.rs` generates it.
type Entry = unsafe extern "C" fn(u32, *const u64, u32, u32);

// Defines `BUILT_IN`: the name, source and entry of each file in `cuda/ops/`.
include!(concat!(env!("OUT_DIR"), "/built_in.rs"));

/// The CPU code of one kernel file.
#[derive(Debug)]
pub(super) struct Native(Entry);

pub(super) fn built_in() -> impl Iterator<Item = (&'static str, &'static str, Native)> {
    BUILT_IN.iter().map(|&(name, source, entry)| (name, source, Native(entry)))
}

impl Native {
    /// Runs one pass over `count` seeds.
    ///
    /// # Safety
    /// `slots` must be filled as `wrapper::slots` says for this kernel, with arrays that fit the
    /// mesh and outlive the call, and `count` must be the size of the pass's domain.
    pub(super) unsafe fn run(
        &self,
        pass: usize,
        slots: &[u64],
        count: u32,
        progress: &Progress,
    ) -> Result<()> {
        (0..count.div_ceil(BATCH)).into_par_iter().try_for_each(|batch| {
            let (begin, end) = (batch * BATCH, count.min((batch + 1) * BATCH));
            // SAFETY: the caller vouches for the slots, and the range lies within the domain.
            unsafe { self.0(pass as u32, slots.as_ptr(), begin, end) };
            progress.check()
        })
    }
}
