//! The unoriented relations that follow from the faces and their edges.

use rayon::prelude::*;

use super::groups::Groups;
use super::relation::Relation;
use crate::compute::MAX_ELEMENTS;
use crate::mesh::handle::INVALID;
use crate::mesh::{Domain, Query, Topology};
use crate::{Result, error::refuse};

/// `FF` grows with the square of the faces on an edge. It may always have this many entries,
const FF_ALLOWANCE: usize = 1 << 24;
/// and otherwise this many for each face, where a manifold mesh has three.
const FF_PER_FACE: usize = 48;

pub(crate) fn vertex_edges(topology: &Topology) -> Groups {
    let ends = topology.edges().as_flattened();
    let vertex_at = |end: u32| {
        let end = end as usize;
        (end.is_multiple_of(2) || ends[end] != ends[end - 1]).then_some(ends[end])
    };
    Groups::deal(topology.count(Domain::Vertex), ends.len(), vertex_at).map_and_sort(|end| end / 2)
}

/// The other vertex of each edge that `query` lists at a vertex.
pub(crate) fn far_ends(topology: &Topology, query: Query) -> Relation {
    let (relation, edges) = (topology.relation(query), topology.edges());
    let lists = relation.lists();
    relation.refilled(|_: &mut (), vertex, ends| {
        for (end, &edge) in ends.iter_mut().zip(lists.of(vertex)) {
            let [lower, higher] = edges[edge as usize];
            *end = lower ^ higher ^ vertex as u32;
        }
    })
}

pub(crate) fn vertex_faces(topology: &Topology) -> Groups {
    let corners: &[u32] = topology.corners();
    faces_by(topology.count(Domain::Vertex), corners.len(), |c| Some(corners[c as usize]))
}

pub(crate) fn edge_faces(topology: &Topology) -> Groups {
    let sides = topology.face_edges().as_flattened();
    faces_by(topology.count(Domain::Edge), sides.len(), |c| Some(sides[c as usize] >> 1))
}

/// The faces in each of `groups`, given the group of each corner. None is listed twice.
pub(crate) fn faces_by(
    groups: usize,
    corners: usize,
    group_at: impl Fn(u32) -> Option<u32> + Sync,
) -> Groups {
    let group_of = |corner: u32| {
        let is_new = |&group: &u32| (corner / 3 * 3..corner).all(|c| group_at(c) != Some(group));
        group_at(corner).filter(is_new)
    };
    Groups::deal(groups, corners, group_of).map_and_sort(|corner| corner / 3)
}

pub(crate) fn diamonds(topology: &Topology) -> Vec<u32> {
    let (faces, sides) = (topology.faces(), topology.face_edges());
    let edge_faces = topology.relation(Query::EF).lists();
    let diamond = |(edge, &[lower, higher]): (usize, &[u32; 2])| {
        let (mut wings, mut spare) = ([INVALID; 2], INVALID);
        for &face in edge_faces.of(edge) {
            let (face, mut seen) = (face as usize, [false; 2]);
            for i in (0..3).filter(|&i| sides[face][i] >> 1 == edge as u32) {
                let dir = sides[face][i] as usize % 2;
                let opposite = faces[face][(i + 2) % 3];
                if wings[dir] == INVALID {
                    wings[dir] = opposite;
                } else if spare == INVALID && !seen[dir] {
                    spare = opposite;
                }
                seen[dir] = true;
            }
        }
        let [left, right] = wings.map(|wing| if wing == INVALID { spare } else { wing });
        [lower, left, higher, right]
    };
    topology.edges().par_iter().enumerate().map(diamond).collect::<Vec<_>>().into_flattened()
}

/// The lists of the faces on each side of a face, and so of that face too.
fn faces_beside<'a>(topology: &'a Topology) -> impl Fn(usize) -> [&'a [u32]; 3] + Sync {
    let sides = topology.face_edges();
    let edge_faces = topology.relation(Query::EF).lists();
    move |face| sides[face].map(|side| edge_faces.of(side as usize >> 1))
}

fn others(lists: [&[u32]; 3]) -> usize {
    lists.iter().map(|list| list.len() - 1).sum()
}

pub(crate) fn check_face_faces(topology: &Topology) -> Result<()> {
    let faces = topology.count(Domain::Face);
    let beside = faces_beside(topology);
    let entries: usize = (0..faces).into_par_iter().map(|face| others(beside(face))).sum();
    let limit = (FF_PER_FACE * faces).clamp(FF_ALLOWANCE, MAX_ELEMENTS);
    if entries > limit {
        let lists = topology.relation(Query::EF).lists();
        let crowds = (0..topology.count(Domain::Edge)).map(|edge| (lists.of(edge).len(), edge));
        let (most, edge) = crowds.max().unwrap_or_default();
        refuse!(
            "FF would have {entries} entries, and the limit for this mesh is {limit}: edge {edge} \
             alone has {most} faces. Go through FE and EF instead"
        );
    }
    Ok(())
}

pub(crate) fn face_faces(topology: &Topology) -> Groups {
    let beside = faces_beside(topology);
    let mut groups = Groups::sized(topology.count(Domain::Face), |face| others(beside(face)));
    groups.for_each_mut(|_: &mut (), face, items| {
        let others = beside(face).into_iter().flatten().filter(|&&other| other != face as u32);
        items.iter_mut().zip(others).for_each(|(item, &other)| *item = other);
    });
    groups
}
