//! Patches: runs of consecutive elements, of a size that suits one CUDA block.

use std::sync::OnceLock;

use super::adjacency::faces_by;
use super::get_or_build;
use super::relation::Relation;
use crate::compute::{Buffer, HostArray};
use crate::mesh::{Domain, Topology};
use crate::{Result, error::refuse};

const PATCH_VERTICES: usize = 256;
const PATCH_FACES: usize = 512;

#[derive(Debug, Default)]
pub(crate) struct Patches {
    /// By domain.
    pub prefixes: [OnceLock<HostArray<u32>>; 4],
    ribbons: OnceLock<Relation>,
}

impl Topology {
    /// The number of patches, which is at least one.
    pub(crate) fn patch_count(&self) -> usize {
        let by_faces = self.count(Domain::Face).div_ceil(PATCH_FACES);
        self.count(Domain::Vertex).div_ceil(PATCH_VERTICES).max(by_faces).max(1)
    }

    /// Where each patch's elements start, followed by their total. Vertices and faces are cut
    /// evenly, unless `partition` has dealt the faces; an edge goes with its lower vertex.
    pub fn patch_offsets(&self, domain: Domain) -> &[u32] {
        self.prefix(domain)
    }

    /// With the faces dealt to patches as these offsets say.
    pub(crate) fn with_face_patches(self, offsets: Buffer) -> Result<Self> {
        let offsets = HostArray::<u32>::download(offsets)?;
        let ends = [offsets.first(), offsets.last()].map(|end| end.map(|&end| end as usize));
        if offsets.len() != self.patch_count() + 1
            || ends != [Some(0), Some(self.faces().len())]
            || !offsets.is_sorted()
        {
            refuse!("the patches do not fit the faces");
        }
        self.patches.prefixes[Domain::Face as usize].get_or_init(|| offsets);
        Ok(self)
    }

    pub(crate) fn prefix(&self, domain: Domain) -> &HostArray<u32> {
        let patches = self.patch_count();
        let offset = |patch: usize| match domain {
            Domain::Vertex | Domain::Face => (patch * self.count(domain) / patches) as u32,
            Domain::Corner => 3 * self.prefix(Domain::Face)[patch],
            Domain::Edge => {
                let vertex = self.prefix(Domain::Vertex)[patch];
                self.edges().partition_point(|&[lower, _]| lower < vertex) as u32
            }
        };
        let build = || (0..=patches).map(offset).collect::<Vec<_>>().into();
        get_or_build(&self.patches.prefixes[domain as usize], build)
    }

    /// For each patch, the faces that touch its vertices but belong to another, ascending.
    pub(crate) fn ribbons(&self) -> &Relation {
        get_or_build(&self.patches.ribbons, || {
            let [of_vertex, of_face] = [Domain::Vertex, Domain::Face].map(|domain| {
                let runs = self.prefix(domain).windows(2).zip(0u32..);
                runs.flat_map(|(ends, patch)| (ends[0]..ends[1]).map(move |_| patch))
                    .collect::<Vec<_>>()
            });
            let corners: &[u32] = self.corners();
            let foreign_patch = |corner: u32| {
                let patch = of_vertex[corners[corner as usize] as usize];
                (patch != of_face[corner as usize / 3]).then_some(patch)
            };
            faces_by(self.patch_count(), corners.len(), foreign_patch).into()
        })
    }
}
