//! Work on a thread of its own, so that whoever asked for it never waits.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, mpsc};
use std::time::Duration;

use crate::compute::Progress;
use crate::{Error, Result};

/// Starts tasks for one client, and wakes that client when there is something for it to take.
#[derive(Clone)]
pub struct Tasks {
    wake: Arc<dyn Fn(Duration) + Send + Sync>,
    running: Arc<AtomicUsize>,
    has_spawned: Arc<AtomicBool>,
}

impl Tasks {
    /// `wake` is told after how long the client should look again.
    pub fn new(wake: impl Fn(Duration) + Send + Sync + 'static) -> Self {
        Self { wake: Arc::new(wake), running: Arc::default(), has_spawned: Arc::default() }
    }

    pub fn wake(&self, delay: Duration) {
        (self.wake)(delay)
    }

    pub fn spawn<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Progress) -> Result<T> + Send + 'static,
    ) -> Task<T> {
        self.has_spawned.store(true, SeqCst);
        let (wake, running) = (self.wake.clone(), self.running.clone());
        running.fetch_add(1, SeqCst);
        let (sender, result) = mpsc::channel();
        let progress = Progress::default();
        let watched = progress.clone();
        std::thread::spawn(move || {
            // A bug should cost one step, not the whole history.
            let outcome = catch_unwind(AssertUnwindSafe(|| work(&watched)))
                .unwrap_or_else(|_| Err(Error::bug()));
            _ = sender.send(outcome);
            running.fetch_sub(1, SeqCst);
            wake(Duration::ZERO);
        });
        Task { progress, result }
    }

    /// Call before taking the results of tasks.
    pub fn begin_turn(&self) {
        self.has_spawned.store(false, SeqCst);
    }

    /// One that started in this turn counts as running, as its result has yet to be taken.
    pub fn is_idle(&self) -> bool {
        self.running.load(SeqCst) == 0 && !self.has_spawned.load(SeqCst)
    }
}

/// Running work. Dropping it cancels the work.
pub struct Task<T> {
    progress: Progress,
    result: mpsc::Receiver<Result<T>>,
}

impl<T> Task<T> {
    pub fn progress(&self) -> &Progress {
        &self.progress
    }

    /// The result, once.
    pub fn try_take(&self) -> Option<Result<T>> {
        self.result.try_recv().ok()
    }

    /// The result, if it comes in time and has not been taken.
    pub fn wait(&self, timeout: Duration) -> Option<Result<T>> {
        self.result.recv_timeout(timeout).ok()
    }

    /// The result of the task in `slot` if it has one, which empties the slot.
    pub fn take_finished(slot: &mut Option<Self>) -> Option<Result<T>> {
        Self::take_within(slot, Duration::ZERO)
    }

    /// The same, after waiting up to `timeout` for it.
    pub fn take_within(slot: &mut Option<Self>, timeout: Duration) -> Option<Result<T>> {
        let result = slot.as_ref()?.wait(timeout)?;
        *slot = None;
        Some(result)
    }
}

impl<T> Drop for Task<T> {
    fn drop(&mut self) {
        self.progress.cancel();
    }
}
