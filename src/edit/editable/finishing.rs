//! From the end of an edit back to a mesh. Vertices and faces keep their order, and new ones come last.

use super::Editable;
use crate::Result;
use crate::compute::passes::{finishing, lists};
use crate::compute::{Job, Writable};
use crate::edit::{Remap, Sources};
use crate::mesh::{Domain, Mesh, Topology};

impl Editable<'_> {
    pub fn finish(mut self, job: &mut Job) -> Result<Mesh> {
        self.compact(job)?;
        let (slots, faces, old) = (self.vertex_slots(), self.face_count, self.old);
        let (table, original) = (&mut self.table, &self.original);
        finishing::update_origins(job, faces, table, original)?;
        let sources = finishing::source_face(job, faces, table, original)?;

        let (copies, is_split) = (old.topology().corners(), old.seams(job)?.is_some());
        let numbers = if is_split { 2 * slots } else { slots };
        let mut users = Writable::nones(job, numbers)?;
        let split = Some(copies).filter(|_| is_split);
        let corners =
            finishing::copy_at(job, 3 * faces, table, original, &sources, split, &mut users)?;
        let (users, uses) = (users.freeze(), old.topology().vertex_uses(job, None)?);
        let kept = finishing::keeps_copy(job, numbers, &users, &uses)?;
        let corners = lists::rank_in(job, 3 * faces, &kept, Some(&corners))?;
        let (count, kept) = (kept.count()?, kept.list(job)?);

        let blends =
            finishing::vertex_blend(job, count, table, original, &sources, copies, &kept, &users)?;
        let corner = Remap::needs_corners(old)
            .then(|| finishing::corner_blend(job, 3 * faces, table, original, &sources));
        let positions = old.positions().buffer();
        let points = finishing::position(job, count, table, positions, self.scale, &kept, &users)?;
        // Without a collapse, only a copy on a seam can fall out of use.
        let last = old.count(Domain::Vertex).saturating_sub(1);
        let loses_copies = is_split && (count <= last || kept.item::<u32>(last)? as usize != last);
        let remap = Remap {
            vertex: Sources::Blends(blends),
            face: Sources::Copies(sources),
            corner: corner.transpose()?.map(Sources::Blends),
            positions: Some(points),
            renumbers: [self.has_collapsed || loses_copies, self.has_collapsed],
        };
        drop(self);
        remap.rebuild(job, old, Topology::trusted(count, corners)?)
    }
}
