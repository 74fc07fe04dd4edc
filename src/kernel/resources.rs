//! What each pass takes of a CUDA multiprocessor, and the PTX that it is compiled from.

use serde::{Deserialize, Serialize};

use super::{Arguments, ENTRY, Kernel, diagnostics, launch};
use crate::Result;
use crate::compute::Job;

/// Of one pass on CUDA.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct PassResources {
    /// As its timing is called.
    pub name: String,
    /// For each thread.
    pub registers: usize,
    /// The size of the stores by which the code moves registers out to local memory, if the compiler tells.
    pub spill_bytes: Option<usize>,
    /// For each thread: spills, and arrays that are not held in registers.
    pub local_bytes: usize,
    /// For each block.
    pub shared_bytes: usize,
    /// The share of a multiprocessor's threads that can be resident at once.
    pub occupancy: f64,
    /// With the lines of the kernel file as comments.
    #[serde(skip)]
    pub ptx: String,
}

impl std::fmt::Display for PassResources {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self { registers, spill_bytes, local_bytes, shared_bytes, occupancy, .. } = self;
        let spilled = spill_bytes.map(|bytes| format!("{bytes} B spilled, ")).unwrap_or_default();
        let share = 100.0 * occupancy;
        write!(
            f,
            "{registers} registers, {spilled}{local_bytes} B local, {shared_bytes} B shared, {share:.0}% occupancy"
        )
    }
}

impl Kernel {
    /// Of the passes that would run, without checks and for the job's block size. None on the CPU.
    pub(crate) fn resources(
        &self,
        job: &mut Job,
        arguments: &Arguments,
    ) -> Result<Vec<PassResources>> {
        let unchecked = self.safeguards.clone().with_checks(false);
        let kernel = self.tuned_for(job).with_safeguards(unchecked);
        let Some(mut gpu) = job.gpu() else { return Ok(Vec::new()) };
        let (build, mut found) = (kernel.build(), Vec::new());
        let listing = gpu.listing(&build.wrapped)?;
        for (number, &stage) in build.stages.iter().enumerate() {
            if stage
                .pass(&build.file)
                .is_none_or(|pass| launch::is_skipped(&kernel, arguments, pass))
            {
                continue;
            }
            let entry = format!("{ENTRY}_{number}");
            let function = gpu.function(&build.wrapped, &entry)?;
            found.push(PassResources {
                name: kernel.label(stage),
                registers: function.num_regs()? as usize,
                spill_bytes: listing.spill_bytes(&entry),
                local_bytes: function.local_size_bytes()? as usize,
                shared_bytes: function.shared_size_bytes()? as usize,
                occupancy: gpu.occupancy(&function, kernel.block_size)?,
                ptx: listing.ptx_of(&entry, diagnostics::ALIAS, self.source()),
            });
        }
        Ok(found)
    }
}
