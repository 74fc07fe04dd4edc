//! The faces and edges around each vertex in winding order.
//!
//! Seen from a vertex, a face is a wedge from one neighbour to the next. A wedge is followed by one
//! that starts where it ends. Wedges are found by binary search, so a hub of any size is no trouble.

use super::relation::Relation;
use crate::mesh::{Query, Topology};

/// The first corner of `face` that is at `vertex`.
fn corner_at(face: &[u32; 3], vertex: usize) -> usize {
    face.iter().position(|&at| at as usize == vertex).expect("the face is one of the vertex's")
}

#[derive(Default)]
struct Wedges {
    /// The neighbours at which each starts and ends.
    spans: Vec<[u32; 2]>,
    is_taken: Vec<bool>,
    /// Each start with its wedge, sorted.
    by_start: Vec<(u32, usize)>,
    /// At the first entry of each start in `by_start`, how many of its wedges are known to be taken.
    skips: Vec<usize>,
    ends: Vec<u32>,
}

impl Wedges {
    fn reset(&mut self, spans: impl Iterator<Item = [u32; 2]>) {
        fn refill<T>(list: &mut Vec<T>, items: impl Iterator<Item = T>) {
            list.clear();
            list.extend(items);
        }
        refill(&mut self.spans, spans);
        refill(&mut self.is_taken, self.spans.iter().map(|_| false));
        refill(&mut self.skips, self.spans.iter().map(|_| 0));
        refill(&mut self.by_start, self.spans.iter().map(|span| span[0]).zip(0..));
        refill(&mut self.ends, self.spans.iter().map(|span| span[1]));
        self.by_start.sort_unstable();
        self.ends.sort_unstable();
    }

    /// The lowest free wedge that starts at `neighbour`.
    fn starting_at(&mut self, neighbour: u32) -> Option<usize> {
        let first = self.by_start.partition_point(|entry| entry.0 < neighbour);
        loop {
            let skip = self.skips.get_mut(first)?;
            let &(_, wedge) = self.by_start.get(first + *skip).filter(|e| e.0 == neighbour)?;
            if !self.is_taken[wedge] {
                return Some(wedge);
            }
            *skip += 1;
        }
    }

    /// Whether more wedges start at this one's start than end there.
    fn is_at_boundary(&self, wedge: usize) -> bool {
        let at = self.spans[wedge][0];
        let starts_below = |bound| self.by_start.partition_point(|entry| entry.0 < bound);
        let ends_below = |bound| self.ends.partition_point(|&end| end < bound);
        starts_below(at + 1) - starts_below(at) > ends_below(at + 1) - ends_below(at)
    }

    fn walk(&mut self, mut visit: impl FnMut(usize)) {
        for open_only in [true, false] {
            for first in 0..self.spans.len() {
                let is_start = !self.is_taken[first] && (!open_only || self.is_at_boundary(first));
                let mut next = is_start.then_some(first);
                while let Some(wedge) = next {
                    self.is_taken[wedge] = true;
                    visit(wedge);
                    next = self.starting_at(self.spans[wedge][1]);
                }
            }
        }
    }
}

pub(crate) fn faces(topology: &Topology) -> Relation {
    let unordered = topology.relation(Query::VF);
    let faces = topology.faces();
    let lists = unordered.lists();
    unordered.refilled(|wedges: &mut Wedges, vertex, ordered| {
        let around = lists.of(vertex);
        let mut places = ordered.iter_mut();
        wedges.reset(around.iter().map(|&face| {
            let face = &faces[face as usize];
            [1, 2].map(|step| face[(corner_at(face, vertex) + step) % 3])
        }));
        wedges.walk(|wedge| *places.next().expect("each is visited once") = around[wedge]);
    })
}

pub(crate) fn edges(topology: &Topology) -> Relation {
    let unordered = topology.relation(Query::VE);
    let faces = topology.faces();
    let sides = topology.face_edges();
    let lists = unordered.lists();
    let fans = topology.relation(Query::OrientedVF).lists();
    unordered.refilled(|is_listed: &mut Vec<bool>, vertex, ordered| {
        let around = lists.of(vertex);
        is_listed.clear();
        is_listed.resize(around.len(), false);
        let met = fans.of(vertex).iter().flat_map(|&face| {
            let corner = corner_at(&faces[face as usize], vertex);
            [corner, (corner + 2) % 3].map(|side| sides[face as usize][side] >> 1)
        });
        let is_new = |edge: &u32| {
            around.binary_search(edge).is_ok_and(|at| !std::mem::replace(&mut is_listed[at], true))
        };
        ordered.iter_mut().zip(met.filter(is_new)).for_each(|(place, edge)| *place = edge);
    })
}
