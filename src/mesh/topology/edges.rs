//! Numbering the edges, and finding the faces on each. `edges.cu` has the method.

use crate::Result;
use crate::compute::passes::{edges, lists};
use crate::compute::{Buffer, Job, Lists, ScanKind, Writable, offsets_of, sum_in_place};
use crate::mesh::{Domain, Query, Topology};

/// The corner after `corner` in its face.
#[inline]
pub(crate) fn next_corner(corner: u32) -> u32 {
    if corner % 3 == 2 { corner - 2 } else { corner + 1 }
}

/// `EV`, with the first edge of each lower vertex as its offsets.
pub(super) fn number(job: &mut Job, topology: &Topology) -> Result<Lists> {
    let [vertices, faces] = [Domain::Vertex, Domain::Face].map(|domain| topology.count(domain));
    let corners = topology.corners();
    let mut ends = Writable::zeros(job, vertices + 1)?;
    edges::count_sides(job, faces, corners, &mut ends)?;
    sum_in_place(job, &mut ends, ScanKind::Exclusive)?;
    let mut highers = Writable::words(job, 3 * faces)?;
    edges::deal_sides(job, faces, corners, &mut ends, &mut highers)?;
    let highers = Lists::sorted(job, ends.freeze(), highers)?;
    let counts = lists::count_distinct(job, vertices + 1, &highers)?;
    let offsets = offsets_of(job, &counts)?;
    let count = offsets.item::<u32>(vertices)? as usize;
    let mut pairs = Writable::words(job, 2 * count)?;
    edges::list_edges(job, vertices, &highers, &offsets, &mut pairs)?;
    topology.edge_count.get_or_init(|| count);
    Ok(Lists { offsets, items: pairs.freeze() })
}

/// For each edge the number of its faces, and a side of up to two of them.
pub(crate) struct EdgeFaces {
    pub counts: Buffer,
    pub pairs: Buffer,
}

impl EdgeFaces {
    /// As a pass takes it.
    pub fn arrays(&self) -> [Option<&Buffer>; 2] {
        [Some(&self.counts), Some(&self.pairs)]
    }
}

impl Topology {
    /// With `proper_only`, a face that repeats a vertex does not count.
    pub(crate) fn edge_faces(&self, job: &mut Job, proper_only: bool) -> Result<EdgeFaces> {
        let (sides, count) = (self.items(job, Query::FE)?, self.counted(job, Domain::Edge)?);
        let (mut counts, mut pairs) =
            (Writable::zeros(job, count)?, Writable::words(job, 2 * count)?);
        let faces = self.count(Domain::Face);
        edges::pair_sides(job, faces, &self.corners, &sides, proper_only, &mut counts, &mut pairs)?;
        Ok(EdgeFaces { counts: counts.freeze(), pairs: pairs.freeze() })
    }

    /// The lowest side on each edge. A side has the number of the corner that it starts from.
    pub(crate) fn first_sides(&self, job: &mut Job) -> Result<Buffer> {
        let (sides, count) = (self.items(job, Query::FE)?, self.counted(job, Domain::Edge)?);
        let mut firsts = Writable::nones(job, count)?;
        edges::find_first_sides(job, sides.word_count(), &sides, &mut firsts)?;
        Ok(firsts.freeze())
    }

    /// For each edge, the edge of `other` at its first side. Both have the same faces.
    pub(crate) fn edges_in(&self, job: &mut Job, other: &Self) -> Result<Buffer> {
        let (firsts, sides) = (self.first_sides(job)?, other.items(job, Query::FE)?);
        edges::edge_at(job, firsts.word_count(), &firsts, &sides)
    }
}
