//! Building each relation from the faces, and from the relations before it.

use super::{edges, flat};
use crate::compute::passes::{self, adjacency, lists};
use crate::compute::{Column, Job, Lists, MAX_ELEMENTS, Scalar, Writable, offsets_of};
use crate::mesh::{Domain, Query, Topology};
use crate::{Result, error::refuse};

/// `FF` grows with the square of the faces on an edge. It may always have this many entries,
const FF_ALLOWANCE: usize = 1 << 24;
/// and otherwise this many for each face, where a manifold mesh has three.
const FF_PER_FACE: usize = 48;

pub(super) fn build(job: &mut Job, topology: &Topology, query: Query) -> Result<Lists> {
    if !job.is_on_gpu() {
        topology.require_memory(48, "adjacency")?;
    }
    let (corners, seeds) = (topology.corners(), query.seed());
    let seeds = if query == Query::EV { 0 } else { topology.counted(job, seeds)? };
    match query {
        Query::FV => unreachable!("the faces are given"),
        Query::EV => edges::number(job, topology),
        Query::FE => {
            let Lists { offsets, items } = topology.relation(job, Query::EV)?;
            passes::edges::find_sides(job, seeds, corners, &offsets, &items).map(flat)
        }
        Query::VE => {
            let ends = topology.items(job, Query::EV)?;
            Lists::grouped(job, seeds, &ends, (2, 0), None)
        }
        Query::VF => Lists::grouped(job, seeds, corners, (3, 0), None),
        Query::EF => {
            let sides = topology.items(job, Query::FE)?;
            Lists::grouped(job, seeds, &sides, (3, 1), None)
        }
        Query::EVDiamond => {
            let (ends, sides) = (topology.items(job, Query::EV)?, topology.items(job, Query::FE)?);
            let faces_on = topology.relation(job, Query::EF)?;
            adjacency::diamond(job, seeds, &faces_on, &ends, corners, &sides).map(flat)
        }
        Query::FF => face_faces(job, topology),
        Query::VV => far_ends(job, topology, Query::VE),
        Query::OrientedVV => far_ends(job, topology, Query::OrientedVE),
        Query::OrientedVE => oriented_edges(job, topology),
        Query::OrientedVF => oriented_faces(job, topology),
    }
}

/// The other vertex of each edge that `query` lists at a vertex.
fn far_ends(job: &mut Job, topology: &Topology, query: Query) -> Result<Lists> {
    let (ends, edges_at) = (topology.items(job, Query::EV)?, topology.relation(job, query)?);
    let mut items = Writable::words(job, edges_at.items.word_count())?;
    adjacency::find_far_ends(job, topology.count(Domain::Vertex), &edges_at, &ends, &mut items)?;
    Ok(Lists { items: items.freeze(), ..edges_at })
}

fn face_faces(job: &mut Job, topology: &Topology) -> Result<Lists> {
    let faces = topology.count(Domain::Face);
    let (sides, faces_on) = (topology.items(job, Query::FE)?, topology.relation(job, Query::EF)?);
    let sizes = adjacency::count_beside(job, faces + 1, &faces_on, &sides)?;
    let entries = adjacency::sum_words(job, faces, &sizes)? as usize;
    let limit = (FF_PER_FACE * faces).clamp(FF_ALLOWANCE, MAX_ELEMENTS);
    if entries > limit {
        let crowds = lists::list_size(job, topology.count(Domain::Edge), &faces_on.offsets, None)?;
        let most = Column::of(&crowds, Scalar::U32).summary(job)?.max.expect("there are edges");
        refuse!(
            "FF would have {entries} entries, and the limit for this mesh is {limit}: edge {} \
             alone has {} faces. Go through FE and EF instead",
            most.index,
            most.value
        );
    }
    let (offsets, mut items) = (offsets_of(job, &sizes)?, Writable::words(job, entries)?);
    adjacency::list_beside(job, faces, &faces_on, &sides, &offsets, &mut items)?;
    Ok(Lists { offsets, items: items.freeze() })
}

fn oriented_faces(job: &mut Job, topology: &Topology) -> Result<Lists> {
    let (corners, sides) = (topology.corners(), topology.items(job, Query::FE)?);
    let faces_at = topology.relation(job, Query::VF)?;
    let faces_on = topology.relation(job, Query::EF)?;
    let ends = 2 * topology.count(Domain::Edge);
    let (mut surplus, mut skips) = (Writable::zeros(job, ends)?, Writable::zeros(job, ends)?);
    let mut is_taken = Writable::zeroed(job, "adjacency", corners.word_count())?;
    let mut items = Writable::words(job, faces_at.items.word_count())?;
    adjacency::walk_fans(
        job,
        topology.count(Domain::Vertex),
        &faces_at,
        &faces_on,
        corners,
        &sides,
        &mut surplus,
        &mut skips,
        &mut is_taken,
        &mut items,
    )?;
    Ok(Lists { items: items.freeze(), ..faces_at })
}

fn oriented_edges(job: &mut Job, topology: &Topology) -> Result<Lists> {
    let (corners, sides) = (topology.corners(), topology.items(job, Query::FE)?);
    let fans = topology.relation(job, Query::OrientedVF)?;
    let Lists { offsets, items } = topology.relation(job, Query::VE)?;
    let mut is_listed = Writable::zeroed(job, "adjacency", 2 * topology.count(Domain::Edge))?;
    let mut items = Writable::words(job, items.word_count())?;
    let count = topology.count(Domain::Vertex);
    adjacency::order_edges(
        job,
        count,
        &fans,
        corners,
        &sides,
        &offsets,
        &mut is_listed,
        &mut items,
    )?;
    Ok(Lists { offsets, items: items.freeze() })
}
