//! What happens when work does not fit on the GPU.

use super::{BackendChoice, Document, Meshes};
use crate::Result;
use crate::compute::{Backend, Job, Progress};
use crate::kernel::Safeguards;

pub(super) const RAN_ON_CPU: &str =
    "the GPU has too little free memory for this, so it ran on the CPU";

/// Runs work for a document, on any thread.
pub(crate) struct Runner {
    pub backend: BackendChoice,
    pub safeguards: Safeguards,
    /// All of the document's, whose GPU memory can be taken back.
    pub meshes: Meshes,
}

impl Runner {
    pub fn of(document: &Document) -> Self {
        Self {
            backend: document.backend,
            safeguards: document.safeguards.clone(),
            meshes: document.meshes.clone(),
        }
    }

    /// If the GPU runs out of memory, this frees all that it can and tries again. If that fails too
    /// and the choice is `Auto`, it tries on the CPU. Also tells whether it came to that.
    pub fn run<T>(
        &self,
        progress: &Progress,
        work: impl Fn(&mut Job, &Safeguards) -> Result<T>,
    ) -> Result<(T, bool)> {
        let attempt =
            |backend: &Backend| work(&mut Job::watched(backend, progress), &self.safeguards);
        let is_short =
            |result: &Result<T>| result.as_ref().is_err_and(|e| e.is_out_of_gpu_memory());
        let backend = self.backend.open()?;
        let mut result = attempt(&backend);
        if is_short(&result) {
            self.release(&backend)?;
            result = attempt(&backend);
        }
        if is_short(&result) {
            self.release(&backend)?;
            if self.backend == BackendChoice::Auto {
                return Ok((attempt(&Backend::Cpu)?, true));
            }
        }
        Ok((result?, false))
    }

    fn release(&self, backend: &Backend) -> Result<()> {
        self.safeguards.worker.iter().for_each(|worker| worker.stop_idle());
        let histories = self.meshes.entries().iter().map(|entry| &entry.history);
        let mut meshes =
            histories.flat_map(|history| history.meshes().chain(history.held_meshes()));
        meshes.try_for_each(|mesh| mesh.release_gpu_memory())?;
        backend.synchronize()
    }
}
