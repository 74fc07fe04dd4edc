//! Patches: runs of consecutive elements, of a size that suits one CUDA block.

use super::{Derived, flat};
use crate::compute::passes::{adjacency, lists};
use crate::compute::{Buffer, Job, Lists, gather};
use crate::mesh::{Domain, Query, Topology};
use crate::{Result, error::refuse};

const PATCH_VERTICES: usize = 256;
const PATCH_FACES: usize = 512;

impl Topology {
    /// The number of patches, which is at least one.
    pub(crate) fn patch_count(&self) -> usize {
        let by_faces = self.count(Domain::Face).div_ceil(PATCH_FACES);
        self.count(Domain::Vertex).div_ceil(PATCH_VERTICES).max(by_faces).max(1)
    }

    /// With the faces dealt to patches as these offsets say.
    pub(crate) fn with_face_patches(self, offsets: Buffer) -> Self {
        Self { face_patches: Some(offsets), ..self }
    }

    /// The same, for offsets from a file.
    pub(crate) fn with_checked_face_patches(self, buffer: Buffer) -> Result<Self> {
        let offsets = buffer.host::<u32>()?;
        let ends = [offsets.first(), offsets.last()].map(|end| end.map(|&end| end as usize));
        if offsets.len() != self.patch_count() + 1
            || ends != [Some(0), Some(self.count(Domain::Face))]
            || !offsets.is_sorted()
        {
            refuse!("the patches do not fit the faces");
        }
        Ok(self.with_face_patches(buffer))
    }

    /// As [`Self::patch_offsets`].
    pub(crate) fn prefix(&self, job: &mut Job, domain: Domain) -> Result<Buffer> {
        if let (Domain::Face, Some(offsets)) = (domain, &self.face_patches) {
            return Ok(offsets.clone());
        }
        let patches = self.patch_count();
        let build = |job: &mut Job| match domain {
            Domain::Vertex | Domain::Face => {
                adjacency::even_cut(job, patches + 1, self.count(domain), patches)
            }
            Domain::Edge => {
                let firsts = self.relation(job, Query::EV)?.offsets;
                let vertices = self.prefix(job, Domain::Vertex)?;
                gather(job, &firsts, 4, &vertices)
            }
            Domain::Corner => {
                let faces = self.prefix(job, Domain::Face)?;
                adjacency::first_corner(job, patches + 1, &faces)
            }
        };
        Ok(self.derive(job, Derived::Prefix(domain), |job| build(job).map(flat))?.items)
    }

    /// The patch of each element.
    pub(crate) fn patch_owners(&self, job: &mut Job, domain: Domain) -> Result<Buffer> {
        let prefix = self.prefix(job, domain)?;
        lists::list_holding(job, self.count(domain), &prefix)
    }

    /// For each patch, the faces that touch its vertices but belong to another, ascending.
    pub(crate) fn ribbons(&self, job: &mut Job) -> Result<Lists> {
        self.derive(job, Derived::Ribbons, |job| {
            let of_vertex = self.patch_owners(job, Domain::Vertex)?;
            let of_face = self.patch_owners(job, Domain::Face)?;
            let count = self.count(Domain::Corner);
            let keys = adjacency::foreign_patch(job, count, &self.corners, &of_vertex, &of_face)?;
            Lists::grouped(job, self.patch_count(), &keys, (3, 0), None)
        })
    }
}
