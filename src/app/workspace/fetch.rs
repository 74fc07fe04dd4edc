//! Something that a panel shows and that takes a while to work out.

use crate::Result;
use crate::document::{Task, Tasks};

/// The result for the latest key, with at most one task under way.
pub struct Fetch<K, T> {
    running: Option<(K, Task<T>)>,
    done: Option<(K, Result<T>)>,
}

impl<K, T> Default for Fetch<K, T> {
    fn default() -> Self {
        Self { running: None, done: None }
    }
}

impl<K: PartialEq, T: Send + 'static> Fetch<K, T> {
    /// Call at every frame. `start` is called if the work for `key` has yet to be done.
    pub fn want<W>(
        &mut self,
        tasks: &Tasks,
        key: K,
        start: impl FnOnce() -> W,
    ) -> Option<&Result<T>>
    where
        W: FnOnce() -> Result<T> + Send + 'static,
    {
        if let Some(result) = self.running.as_ref().and_then(|(_, task)| task.try_take()) {
            self.done = self.running.take().map(|(key, _)| (key, result));
        }
        if let Some((_, result)) = self.done.as_ref().filter(|done| done.0 == key) {
            return Some(result);
        }
        if self.running.is_none() {
            let work = start();
            self.running = Some((key, tasks.spawn(|_| work())));
        }
        None
    }

    /// The last success, which may be for an earlier key.
    pub fn latest(&self) -> Option<(&K, &T)> {
        self.done.as_ref().and_then(|(key, result)| Some((key, result.as_ref().ok()?)))
    }
}
