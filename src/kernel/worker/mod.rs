//! Running kernels in another process, so that a wild pointer or an endless loop costs only that
//! one. After an illegal address CUDA is dead for a whole process, and nothing less would do.
//!
//! The worker sees copies of its inputs in shared memory, and its results are copied out only once
//! it has succeeded.

mod pointers;
mod process;
mod protocol;
mod relay;
mod serve;
mod session;

use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use process::Process;
pub(super) use {
    process::Block,
    protocol::{Call, Turns},
    session::Session,
};
pub(crate) use {relay::RELAYING, serve::serve};

/// Processes that run kernels on this one's behalf. They start on first use, are replaced when they
/// die, and end when the last clone is dropped or this process ends, however it does.
///
/// A worker contains crashes. It is no sandbox: a kernel still has the user's rights.
#[derive(Clone)]
pub struct Worker {
    program: PathBuf,
    timeout: Option<Duration>,
    idle: Arc<Mutex<Vec<Process>>>,
}

impl Worker {
    /// `program` is the `meshlens` binary, of this library's version.
    pub fn new(program: impl Into<PathBuf>) -> Self {
        Self { program: program.into(), timeout: None, idle: Arc::default() }
    }

    /// Stops a kernel whose passes take longer than this in one run. Compiling does not count.
    pub fn with_timeout(self, timeout: Option<Duration>) -> Self {
        Self { timeout, ..self }
    }

    /// Ends the processes that are idle, which frees their memory.
    pub(crate) fn stop_idle(&self) {
        self.idle.lock().unwrap_or_else(PoisonError::into_inner).clear();
    }
}

impl std::fmt::Debug for Worker {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Worker").field(&self.program).field(&self.timeout).finish()
    }
}
