//! Connectivity: the faces, and each relation derived from them on first use.

pub(super) mod adjacency;
pub(super) mod border;
pub(super) mod components;
pub(super) mod edges;
pub(super) mod fans;
pub(super) mod groups;
pub(super) mod patches;
pub(super) mod query_kind;
pub(super) mod relation;

use std::collections::HashMap;
use std::sync::OnceLock;

use rayon::prelude::*;

use super::{Domain, Query};
use crate::compute::{Buffer, HostArray, Job, MAX_ELEMENTS, Phase};
use crate::{Result, error::refuse};
use border::KnownSeams;
use patches::Patches;
use relation::Relation;

/// The most faces in one mesh, so that its corners fit in one array.
const MAX_FACES: usize = MAX_ELEMENTS / 3;

/// Which vertices make up which faces, and all that follows from it. Any triangles will do: open,
/// non-manifold, inconsistently wound, repeating a vertex or leaving some unused.
#[derive(Debug)]
pub struct Topology {
    vertex_count: usize,
    relations: [OnceLock<Relation>; Query::ALL.len()],
    pub(crate) patches: Patches,
    border: OnceLock<Vec<u32>>,
    pub(crate) seams: KnownSeams,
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
        let topology = Self {
            vertex_count,
            relations: Default::default(),
            patches: Patches::default(),
            border: OnceLock::new(),
            seams: KnownSeams::default(),
        };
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

    /// The edge between two vertices, in either order, if a face has one there.
    pub fn find_edge(&self, a: u32, b: u32) -> Option<u32> {
        self.edges().binary_search(&[a.min(b), a.max(b)]).ok().map(|edge| edge as u32)
    }

    /// The vertex of each corner.
    pub(crate) fn corners(&self) -> &HostArray<u32> {
        &self.relation(Query::FV).items
    }

    /// The sides of proper faces that are alone on their edge, ascending.
    pub(crate) fn border(&self) -> &[u32] {
        get_or_build::<Vec<_>>(&self.border, || border::border(self))
    }

    /// For work that takes so many bytes for each face, or for half as many vertices.
    pub(crate) fn require_memory(&self, bytes_per_face: usize, purpose: &str) -> Result<()> {
        let size = self.faces().len().max(self.vertex_count / 2);
        crate::compute::require_memory(bytes_per_face * size, purpose)
    }

    pub(crate) fn is_built(&self, query: Query) -> bool {
        self.slot(query).get().is_some()
    }

    /// The bytes of the relations that have been built, the faces included.
    pub(crate) fn adjacency_bytes(&self) -> usize {
        self.arrays().collect::<HashMap<_, _>>().values().sum()
    }

    /// The id and size of each of their arrays.
    pub(crate) fn arrays(&self) -> impl Iterator<Item = (u64, usize)> {
        let built = self.relations.iter().filter_map(OnceLock::get);
        let arrays = built.flat_map(|relation| relation.offsets.iter().chain([&relation.items]));
        let joined: Vec<_> =
            self.seams.latest().map_or_else(Vec::new, |seams| seams.topology.arrays().collect());
        arrays.map(|array| (array.buffer().id(), array.buffer().byte_len())).chain(joined)
    }

    /// The relation, with a timing if it had to be built.
    pub(crate) fn prepare(&self, job: &mut Job, query: Query) -> Result<&Relation> {
        if self.is_built(query) {
            return Ok(self.relation(query));
        }
        self.require_memory(48, "adjacency")?;
        job.time(Phase::Adjacency, &format!("{query:?}"), || {
            if query == Query::FF {
                adjacency::check_face_faces(self)?;
            }
            Ok(self.relation(query))
        })?
    }

    pub(crate) fn relation(&self, query: Query) -> &Relation {
        get_or_build(self.slot(query), || self.build(query))
    }

    fn slot(&self, query: Query) -> &OnceLock<Relation> {
        &self.relations[query as usize]
    }

    fn build(&self, query: Query) -> Relation {
        match query {
            Query::FV => unreachable!("the faces are given"),
            Query::EV | Query::FE => {
                let (ev, fe) = edges::build(self.vertex_count, self.corners());
                self.slot(Query::EV).get_or_init(|| ev.into());
                self.slot(Query::FE).get_or_init(|| fe.into());
                self.relation(query).clone()
            }
            Query::VV => adjacency::far_ends(self, Query::VE),
            Query::VE => adjacency::vertex_edges(self).into(),
            Query::VF => adjacency::vertex_faces(self).into(),
            Query::EF => adjacency::edge_faces(self).into(),
            Query::EVDiamond => adjacency::diamonds(self).into(),
            Query::FF => adjacency::face_faces(self).into(),
            Query::OrientedVV => adjacency::far_ends(self, Query::OrientedVE),
            Query::OrientedVE => fans::edges(self),
            Query::OrientedVF => fans::faces(self),
        }
    }
}

/// Builds outside the lock: a rayon thread that waited there could be the very one that the builder
/// is waiting for.
pub(crate) fn get_or_build<T>(slot: &OnceLock<T>, build: impl FnOnce() -> T) -> &T {
    slot.get().unwrap_or_else(|| {
        let built = build();
        slot.get_or_init(|| built)
    })
}
