//! The conditions that a benchmark varies.

use std::sync::{LazyLock, Mutex, PoisonError};

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

/// The threads that a block of a kernel file can have.
pub(crate) const BLOCK_SIZES: [usize; 6] = [32, 64, 128, 256, 512, 1024];

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Tuning {
    /// One of [`BLOCK_SIZES`].
    pub block_size: usize,
    /// Whether the caches are filled with something else before every kernel.
    pub flushes: bool,
}

impl Default for Tuning {
    fn default() -> Self {
        Self { block_size: 256, flushes: false }
    }
}

/// Writes more than all but the largest servers' caches hold.
pub(crate) fn flush_host_caches() {
    static BALLAST: LazyLock<Mutex<Vec<u64>>> = LazyLock::new(|| Mutex::new(vec![0; 32 << 20]));
    let mut ballast = BALLAST.lock().unwrap_or_else(PoisonError::into_inner);
    // Adding reads each line, where a plain fill could bypass the cache.
    ballast
        .par_chunks_mut(1 << 16)
        .for_each(|piece| piece.iter_mut().step_by(8).for_each(|word| *word += 1));
}
