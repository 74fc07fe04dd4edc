//! The line between running work and whoever waits for it.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use crate::{Error, Result};

/// Carries progress one way and cancellation the other. Clones share both.
#[derive(Clone, Debug, Default)]
pub struct Progress(Arc<Shared>);

#[derive(Debug, Default)]
struct Shared {
    cancelled: AtomicBool,
    stage: Mutex<(String, Option<f32>)>,
}

impl Progress {
    /// Makes the work fail with [`Error::Cancelled`] at its next check.
    pub fn cancel(&self) {
        self.0.cancelled.store(true, Ordering::Relaxed);
    }

    /// What is being done, and the share of it that is finished where that is known.
    pub fn stage(&self) -> (String, Option<f32>) {
        self.0.stage.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    pub(crate) fn check(&self) -> Result<()> {
        if self.0.cancelled.load(Ordering::Relaxed) { Err(Error::Cancelled) } else { Ok(()) }
    }

    /// Reports that `done` of `total` are finished; a `total` of zero means that it is unknown.
    pub(crate) fn report(&self, stage: &str, done: usize, total: usize) -> Result<()> {
        let fraction = (total > 0).then(|| done as f32 / total as f32);
        *self.0.stage.lock().unwrap_or_else(PoisonError::into_inner) = (stage.into(), fraction);
        self.check()
    }
}
