//! Connectivity: the faces, and each relation derived from them on first use.

use std::sync::OnceLock;

use rayon::prelude::*;

use super::groups::Groups;
use super::{Domain, Query, edges};
use crate::compute::{Buffer, HostArray, Job, MAX_ELEMENTS, Phase};
use crate::{Result, error::refuse};

/// The most faces in one mesh, so that its corners fit in one array.
pub const MAX_FACES: usize = MAX_ELEMENTS / 3;

const PATCH_VERTICES: usize = 256;
const PATCH_FACES: usize = 512;

/// The neighbours of every seed of one [`Query`], in flat arrays.
#[derive(Clone, Debug)]
pub(crate) struct Relation {
    /// Where each seed's neighbours start; `None` where the query has a fixed width.
    pub offsets: Option<HostArray<u32>>,
    pub items: HostArray<u32>,
}

impl From<Vec<u32>> for Relation {
    fn from(items: Vec<u32>) -> Self {
        Self { offsets: None, items: items.into() }
    }
}

impl From<Groups> for Relation {
    fn from(groups: Groups) -> Self {
        Self { offsets: Some(groups.offsets.into()), items: groups.items.into() }
    }
}

/// Which vertices make up which faces, and all that follows from it. Any triangles will do: open,
/// non-manifold, inconsistently wound, repeating a vertex or leaving some unused.
#[derive(Debug)]
pub struct Topology {
    vertex_count: usize,
    relations: [OnceLock<Relation>; Query::ALL.len()],
}

impl Topology {
    /// Checks that `faces` holds triples of `u32` below `vertex_count`.
    pub(crate) fn new(vertex_count: usize, faces: Buffer) -> Result<Self> {
        let corners = HostArray::<u32>::download(faces)?;
        if vertex_count > MAX_ELEMENTS || corners.len() / 3 > MAX_FACES {
            refuse!("a mesh can have {MAX_ELEMENTS} vertices and {MAX_FACES} faces at most");
        }
        if corners.par_iter().max().is_some_and(|&highest| highest as usize >= vertex_count) {
            let corner = corners.iter().take_while(|&&v| (v as usize) < vertex_count).count();
            let (face, vertex) = (corner / 3, corners[corner]);
            refuse!("face {face} refers to vertex {vertex}, but there are only {vertex_count}");
        }
        let topology = Self { vertex_count, relations: Default::default() };
        topology.slot(Query::FV).get_or_init(|| Relation { offsets: None, items: corners });
        Ok(topology)
    }

    /// The number of elements. Counting edges builds them.
    pub fn count(&self, domain: Domain) -> usize {
        match domain {
            Domain::Vertex => self.vertex_count,
            Domain::Edge => self.edges().len(),
            Domain::Face => self.faces().len(),
            Domain::Corner => 3 * self.faces().len(),
        }
    }

    /// The vertices of each face.
    pub fn faces(&self) -> &[[u32; 3]] {
        self.relation(Query::FV).items.as_chunks().0
    }

    /// The lower and higher vertex of each edge.
    pub fn edges(&self) -> &[[u32; 2]] {
        self.relation(Query::EV).items.as_chunks().0
    }

    /// The sides of each face, as `edge << 1 | dir`.
    pub fn face_edges(&self) -> &[[u32; 3]] {
        self.relation(Query::FE).items.as_chunks().0
    }

    /// The edge between two vertices.
    pub fn find_edge(&self, a: u32, b: u32) -> Option<u32> {
        self.edges().binary_search(&[a.min(b), a.max(b)]).ok().map(|edge| edge as u32)
    }

    /// Where each patch's elements start, followed by their total.
    pub fn patch_offsets(&self, domain: Domain) -> Vec<u32> {
        let by_faces = self.faces().len().div_ceil(PATCH_FACES);
        let patches = self.vertex_count.div_ceil(PATCH_VERTICES).max(by_faces).max(1);
        let start = |patch: usize, domain| (patch * self.count(domain) / patches) as u32;
        let offset = |patch| match domain {
            Domain::Vertex | Domain::Face => start(patch, domain),
            Domain::Corner => 3 * start(patch, Domain::Face),
            Domain::Edge => {
                let vertex = start(patch, Domain::Vertex);
                self.edges().partition_point(|&[lower, _]| lower < vertex) as u32
            }
        };
        (0..=patches).map(offset).collect()
    }

    /// The vertex of each corner.
    pub(crate) fn corners(&self) -> &HostArray<u32> {
        &self.relation(Query::FV).items
    }

    pub(crate) fn is_built(&self, query: Query) -> bool {
        self.slot(query).get().is_some()
    }

    /// The relation, with a timing if it had to be built.
    pub(crate) fn prepare(&self, job: &mut Job, query: Query) -> Result<&Relation> {
        if self.is_built(query) {
            return Ok(self.relation(query));
        }
        job.time(Phase::Adjacency, &format!("{query:?}"), || self.relation(query))
    }

    /// Building happens outside the lock: a rayon thread that waited there could be the very one
    /// that the builder is waiting for.
    pub(crate) fn relation(&self, query: Query) -> &Relation {
        if let Some(relation) = self.slot(query).get() {
            return relation;
        }
        let relation = self.build(query);
        self.slot(query).get_or_init(|| relation)
    }

    fn slot(&self, query: Query) -> &OnceLock<Relation> {
        &self.relations[query as usize]
    }

    fn build(&self, query: Query) -> Relation {
        let corners: &[u32] = self.corners();
        match query {
            Query::FV => unreachable!("the faces are given"),
            Query::EV | Query::FE => {
                let (ev, fe) = edges::build(self.vertex_count, corners);
                self.slot(Query::EV).get_or_init(|| ev.into());
                self.slot(Query::FE).get_or_init(|| fe.into());
                self.relation(query).clone()
            }
            Query::VF => faces_by(self.vertex_count, corners.len(), |c| corners[c as usize]).into(),
        }
    }
}

/// The faces at each of `groups` elements, given the element at each corner. A face that has the
/// same element twice is listed once.
fn faces_by(groups: usize, corners: usize, element_at: impl Fn(u32) -> u32 + Sync) -> Groups {
    let group_of = |corner: u32| {
        let element = element_at(corner);
        (corner / 3 * 3..corner).all(|earlier| element_at(earlier) != element).then_some(element)
    };
    Groups::deal(groups, corners, group_of).map_and_sort(|corner| corner / 3)
}
