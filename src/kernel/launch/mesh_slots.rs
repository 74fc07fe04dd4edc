//! The slots that follow from the mesh alone. A relation is built only once a pass that can reach it
//! is to run.

use super::memory::LaunchMemory;
use crate::Result;
use crate::compute::Job;
use crate::kernel::codegen::slots::Slot;
use crate::mesh::{Mesh, Query};

/// All of a kernel's slots, each with its value once that is known.
pub(crate) struct MeshSlots(Vec<(Slot, Option<u64>)>);

impl MeshSlots {
    pub fn new(slots: &[Slot]) -> Self {
        Self(slots.iter().map(|&slot| (slot, None)).collect())
    }

    /// Leaves out the relations of all but these queries.
    pub fn fill(
        &mut self,
        job: &mut Job,
        memory: &mut LaunchMemory,
        mesh: &Mesh,
        queries: &[Query],
    ) -> Result<()> {
        for (slot, value) in self.0.iter_mut().filter(|(_, value)| value.is_none()) {
            if !matches!(slot, Slot::Offsets(query) | Slot::Items(query) if !queries.contains(query))
            {
                *value = Some(value_of(job, memory, mesh, *slot)?);
            }
        }
        Ok(())
    }

    /// Zero stands for what was left out, and for what does not follow from the mesh.
    pub fn iter(&self) -> impl Iterator<Item = (Slot, u64)> {
        self.0.iter().map(|&(slot, value)| (slot, value.unwrap_or(0)))
    }
}

fn value_of(job: &mut Job, memory: &mut LaunchMemory, mesh: &Mesh, slot: Slot) -> Result<u64> {
    let topology = mesh.topology();
    let (name, array) = match slot {
        Slot::Count(domain) => return Ok(topology.counted(job, domain)? as u64),
        Slot::PatchCount => return Ok(topology.patch_count() as u64),
        Slot::Bound(corner, axis) => {
            return Ok(mesh.bounds(job)?.unwrap_or_default()[corner][axis].to_bits().into());
        }
        Slot::Offsets(query) => {
            (format!("{query:?} offsets"), topology.relation(job, query)?.offsets)
        }
        Slot::Items(query) => (format!("{query:?}"), topology.items(job, query)?),
        Slot::Prefix(domain) => (format!("{domain} prefix"), topology.prefix(job, domain)?),
        Slot::RibbonOffsets => ("ribbon offsets".into(), topology.ribbons(job)?.offsets),
        Slot::RibbonItems => ("ribbons".into(), topology.ribbons(job)?.items),
        _ => return Ok(0),
    };
    memory.input(job, &name, &array)
}
