//! Keeping a launch's work in order as it moves between CUDA streams.

use crate::compute::Backend;
use crate::{Result, error::refuse};

/// Memory is read back and freed in the order of the stream that allocated it, which knows nothing
/// of work on any other.
pub(crate) struct Streams {
    home: Backend,
    latest: Backend,
}

impl Streams {
    pub fn new(home: &Backend) -> Self {
        Self { home: home.clone(), latest: home.clone() }
    }

    pub fn enter(&mut self, backend: &Backend) -> Result<()> {
        match (&self.latest, backend) {
            (Backend::Cpu, Backend::Cpu) => {}
            (Backend::Cuda(latest), Backend::Cuda(next)) if latest.shares_stream_with(next) => {}
            (Backend::Cuda(latest), Backend::Cuda(_)) => latest.synchronize()?,
            _ => refuse!("the launch was prepared for the {} back end", self.home.name()),
        }
        self.latest = backend.clone();
        Ok(())
    }

    /// Waits for any work that is not on the stream of preparation.
    pub fn settle(&self) -> Result<()> {
        match (&self.home, &self.latest) {
            (Backend::Cuda(home), Backend::Cuda(latest)) if !home.shares_stream_with(latest) => {
                latest.synchronize()
            }
            _ => Ok(()),
        }
    }
}

impl Drop for Streams {
    fn drop(&mut self) {
        // A stream that cannot be waited for has stopped, and touches no memory any more.
        self.settle().ok();
    }
}
