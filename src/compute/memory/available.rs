//! Asking for memory before it is taken. Linux grants more than it has, and kills the process that
//! then uses it, so a failed allocation comes too late to be reported.

use sysinfo::{CGroupLimits, ProcessRefreshKind, ProcessesToUpdate, System};

use crate::{Result, error::refuse};

/// Less than this is not worth the system calls.
const SMALL: usize = 8 << 20;

/// Fails unless about `bytes` more can be had for `purpose`.
pub(crate) fn require_memory(bytes: usize, purpose: &str) -> Result<()> {
    if bytes < SMALL {
        return Ok(());
    }
    let shortage = match free_bytes() {
        Some(free) if free < bytes as u64 => format!("{} MiB are free", free >> 20),
        // Untouched pages cost nothing, but count against `ulimit -v` and its like.
        _ if memmap2::MmapMut::map_anon(bytes).is_err() => "this process may not have them".into(),
        _ => return Ok(()),
    };
    refuse!("not enough memory for {purpose}: about {} MiB are needed, and {shortage}", bytes >> 20)
}

/// Room for `bytes`, aligned for any element type.
pub(crate) fn zeroed_words(bytes: usize, purpose: &str) -> Result<Vec<u64>> {
    require_memory(bytes, purpose)?;
    Ok(vec![0; bytes.div_ceil(8)])
}

fn free_bytes() -> Option<u64> {
    let mut system = System::new().ok()?;
    system.refresh_memory();
    let in_machine = system.available_memory() + system.free_swap();
    let own = sysinfo::get_current_pid().ok()?;
    let nothing = ProcessRefreshKind::nothing().without_tasks();
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[own]), false, nothing);
    // Slurm and systemd limit the process's own group, and a container may show only the root.
    let groups = [system.process(own).and_then(|own| own.cgroup_limits()), system.cgroup_limits()];
    // A group's own figure of free memory counts cached files as used.
    let free = |group: CGroupLimits| group.total_memory.saturating_sub(group.rss) + group.free_swap;
    (system.total_memory() > 0)
        .then(|| groups.into_iter().flatten().map(free).fold(in_machine, u64::min))
}
