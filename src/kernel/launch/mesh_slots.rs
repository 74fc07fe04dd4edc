//! The slots that follow from the mesh alone. A relation is built only once a pass that can reach it
//! is to run.

use super::memory::LaunchMemory;
use crate::Result;
use crate::compute::Job;
use crate::kernel::codegen::slots::Slot;
use crate::kernel::syntax::passes::Pass;
use crate::mesh::Mesh;

/// All of a kernel's slots, each with its value once that is known.
pub(crate) struct MeshSlots(Vec<(Slot, Option<u64>)>);

impl MeshSlots {
    pub fn new(slots: &[Slot]) -> Self {
        Self(slots.iter().map(|&slot| (slot, None)).collect())
    }

    /// Leaves out the relations and orders that none of these passes needs.
    pub fn fill(
        &mut self,
        job: &mut Job,
        memory: &mut LaunchMemory,
        mesh: &Mesh,
        passes: &[&Pass],
    ) -> Result<()> {
        for (slot, value) in self.0.iter_mut().filter(|(_, value)| value.is_none()) {
            let is_needed_by = |pass: &&Pass| match *slot {
                Slot::Offsets(query) | Slot::Items(query) => pass.queries.contains(&query),
                Slot::Order(domain) => pass.ordered_domain() == Some(domain),
                _ => true,
            };
            let is_lazy = matches!(slot, Slot::Offsets(_) | Slot::Items(_) | Slot::Order(_));
            if !is_lazy || passes.iter().any(is_needed_by) {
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
        Slot::Positions => ("vertex.position".into(), mesh.positions().buffer().clone()),
        Slot::Residuals => match mesh.residuals() {
            Some(found) => (found.id().to_string(), found.buffer().clone()),
            None => return Ok(0),
        },
        Slot::Order(domain) => (format!("{domain} order"), mesh.spatial_order(job, domain)?),
        Slot::RibbonOffsets => ("ribbon offsets".into(), topology.ribbons(job)?.offsets),
        Slot::RibbonItems => ("ribbons".into(), topology.ribbons(job)?.items),
        _ => return Ok(0),
    };
    memory.input(job, &name, &array)
}
