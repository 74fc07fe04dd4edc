//! Work on a thread of its own, so that whoever asked for it never waits.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc;

use crate::compute::Progress;
use crate::{Error, Result};

/// Running work. Dropping it cancels the work.
pub struct Task<T> {
    progress: Progress,
    result: mpsc::Receiver<Result<T>>,
}

impl<T: Send + 'static> Task<T> {
    /// Starts `work`, and calls `wake` once its result can be taken.
    pub fn spawn(
        work: impl FnOnce(&Progress) -> Result<T> + Send + 'static,
        wake: impl FnOnce() + Send + 'static,
    ) -> Self {
        let (sender, result) = mpsc::channel();
        let progress = Progress::default();
        let watched = progress.clone();
        std::thread::spawn(move || {
            // A bug should cost one step, not the whole history.
            let outcome = catch_unwind(AssertUnwindSafe(|| work(&watched))).unwrap_or_else(|_| {
                Err(Error::Invalid("meshlens has a bug here; its terminal has the details".into()))
            });
            _ = sender.send(outcome);
            wake();
        });
        Self { progress, result }
    }

    pub fn progress(&self) -> &Progress {
        &self.progress
    }

    /// The result, once.
    pub fn try_take(&self) -> Option<Result<T>> {
        self.result.try_recv().ok()
    }

    /// Waits for the result, unless that has been taken.
    pub fn wait(self) -> Option<Result<T>> {
        self.result.recv().ok()
    }

    /// The result of the task in `slot` if it has one, which empties the slot.
    pub fn take_finished(slot: &mut Option<Self>) -> Option<Result<T>> {
        let result = slot.as_ref()?.try_take()?;
        *slot = None;
        Some(result)
    }
}

impl<T> Drop for Task<T> {
    fn drop(&mut self) {
        self.progress.cancel();
    }
}
