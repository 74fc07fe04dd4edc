//! The line between running work and whoever waits for it.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use crate::{Error, Result};

/// Carries progress and printed text one way and cancellation the other. Clones share both.
#[derive(Clone, Debug, Default)]
pub struct Progress(Arc<Shared>);

#[derive(Debug, Default)]
struct Shared {
    cancelled: AtomicBool,
    stage: Mutex<(String, Option<f32>)>,
    /// Whether an [`Outermost`] has the say.
    is_held: AtomicBool,
    printed: Mutex<Vec<u8>>,
}

/// While it lives, only its own reports count, and not those of the work within.
pub(crate) struct Outermost {
    progress: Progress,
    /// Then an earlier one has the say.
    is_nested: bool,
}

impl Outermost {
    pub fn report(&self, stage: &str, done: usize, total: usize) -> Result<()> {
        if !self.is_nested {
            self.progress.set(stage, done, total);
        }
        self.progress.check()
    }
}

impl Drop for Outermost {
    fn drop(&mut self) {
        self.progress.0.is_held.store(self.is_nested, Ordering::Relaxed);
    }
}

/// The most bytes of `printf` that are kept.
const MOST_PRINTED: usize = 64 << 10;

impl Progress {
    /// Makes the work fail with [`Error::Cancelled`] at its next check.
    pub fn cancel(&self) {
        self.0.cancelled.store(true, Ordering::Relaxed);
    }

    /// What is being done, and the share of it that is finished where that is known.
    pub fn stage(&self) -> (String, Option<f32>) {
        self.0.stage.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    /// What kernels in a worker process have printed since the last call, up to 64 KiB of it.
    pub fn take_printed(&self) -> String {
        let bytes =
            std::mem::take(&mut *self.0.printed.lock().unwrap_or_else(PoisonError::into_inner));
        let text = String::from_utf8_lossy(&bytes[..bytes.len().min(MOST_PRINTED)]);
        match bytes.len() > MOST_PRINTED {
            true => {
                format!("{text}\n[all after the first {} KiB is left out]\n", MOST_PRINTED >> 10)
            }
            false => text.into(),
        }
    }

    pub(crate) fn print(&self, bytes: &[u8]) {
        let mut printed = self.0.printed.lock().unwrap_or_else(PoisonError::into_inner);
        let room = MOST_PRINTED + 1 - printed.len();
        printed.extend(bytes.iter().take(room));
    }

    pub(crate) fn check(&self) -> Result<()> {
        if self.0.cancelled.load(Ordering::Relaxed) { Err(Error::Cancelled) } else { Ok(()) }
    }

    /// Reports that `done` of `total` are finished; a `total` of zero means that it is unknown.
    pub(crate) fn report(&self, stage: &str, done: usize, total: usize) -> Result<()> {
        if !self.0.is_held.load(Ordering::Relaxed) {
            self.set(stage, done, total);
        }
        self.check()
    }

    pub(crate) fn outermost(&self) -> Outermost {
        Outermost {
            progress: self.clone(),
            is_nested: self.0.is_held.swap(true, Ordering::Relaxed),
        }
    }

    fn set(&self, stage: &str, done: usize, total: usize) {
        let fraction = (total > 0).then(|| done as f32 / total as f32);
        *self.0.stage.lock().unwrap_or_else(PoisonError::into_inner) = (stage.into(), fraction);
    }
}
