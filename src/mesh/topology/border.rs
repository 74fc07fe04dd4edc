//! The border of a surface, and the connectivity that results from joining it at its seams.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::components::roots;
use super::{Derived, flat};
use crate::Result;
use crate::compute::passes::seams;
use crate::compute::{Buffer, Job, gather};
use crate::mesh::{Domain, Query, Topology};

#[derive(Debug)]
pub(crate) struct Seams {
    /// For each side of the border, as `partner` in `seams.cu` gives it.
    pub partners: Buffer,
    /// The number of seam edges, each of which is two edges of the mesh.
    pub count: usize,
    /// For each vertex, the one that stands for it in the joined surface.
    pub first_copy: Buffer,
    pub topology: Arc<Topology>,
}

/// The seams that were last found, with the ids of the positions that they were found for.
#[derive(Debug, Default)]
pub(crate) struct KnownSeams(Mutex<Option<Found>>);

type Found = ([Option<u64>; 2], Option<Arc<Seams>>);

impl KnownSeams {
    pub fn lock(&self) -> MutexGuard<'_, Option<Found>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn latest(&self) -> Option<Arc<Seams>> {
        self.lock().as_ref()?.1.clone()
    }
}

impl Seams {
    /// `None` if no side has an opposite partner.
    pub fn new(job: &mut Job, split: &Topology, partners: Buffer) -> Result<Option<Self>> {
        let (border, corners) = (split.border(job)?, split.corners());
        let count = seams::count_seam_sides(job, border.word_count(), &partners)? as usize / 2;
        if count == 0 {
            return Ok(None);
        }
        let first_copy = roots(job, split.vertex_count, |job, parents| {
            seams::unite_copies(job, border.word_count(), &border, &partners, corners, parents)
        })?;
        let joined = Topology::trusted(split.vertex_count, gather(job, &first_copy, 4, corners)?)?;
        let topology = Topology { face_patches: split.face_patches.clone(), ..joined }.into();
        Ok(Some(Self { partners, count, first_copy, topology }))
    }
}

impl Topology {
    /// The sides of proper faces that are alone on their edge, ascending.
    pub(crate) fn border(&self, job: &mut Job) -> Result<Buffer> {
        let build = |job: &mut Job| {
            if seams::imbalance(job, self.count(Domain::Face), &self.corners)? == 0 {
                return Ok(Vec::<u32>::new().into());
            }
            let (sides, edges) = (self.items(job, Query::FE)?, self.edge_faces(job, false)?);
            let count = self.count(Domain::Corner);
            seams::is_border(job, count, &self.corners, &sides, edges.arrays())?.list(job)
        };
        Ok(self.derive(job, Derived::Border, |job| build(job).map(flat))?.items)
    }
}
