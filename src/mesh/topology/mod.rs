//! Connectivity: the faces, and all that is derived from them. Each derived array is built on first
//! use by the job that needs it, and stays on that job's side until the other asks for it.

pub(super) mod adjacency;
pub(super) mod border;
pub(super) mod components;
pub(super) mod edges;
mod host;
mod patches;
pub(super) mod query_kind;

use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use rayon::prelude::*;

use super::spatial::tree::KnownTrees;
use super::{Domain, Query};
use crate::compute::passes::{self, lists};
use crate::compute::sparse::KnownSolvers;
use crate::compute::{Buffer, Job, Lists, MAX_ELEMENTS, Phase, Subset, Writable};
use crate::{Result, error::refuse};
use border::KnownSeams;
use host::HostViews;

/// The most faces in one mesh, so that its corners fit in one array.
const MAX_FACES: usize = MAX_ELEMENTS / 3;

/// Which vertices make up which faces, and all that follows from it. Any triangles will do: open,
/// non-manifold, inconsistently wound, repeating a vertex or leaving some unused.
///
/// Its arrays may be on the GPU only. A method that gives a slice downloads the array first, and
/// panics if the GPU has failed or the host has no room for it.
#[derive(Debug)]
pub struct Topology {
    vertex_count: usize,
    corners: Buffer,
    /// Where each patch's faces start, if they are not cut evenly.
    face_patches: Option<Buffer>,
    /// These can be let go, and are then built again.
    derived: Mutex<HashMap<Derived, Lists>>,
    edge_count: OnceLock<usize>,
    hash: OnceLock<u64>,
    views: HostViews,
    pub(crate) seams: KnownSeams,
    pub(crate) trees: KnownTrees,
    pub(crate) solvers: KnownSolvers,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Derived {
    /// The offsets of `EV` tell where each vertex's edges to higher ones start. Those of the other
    /// queries of fixed width are empty, as they are for the last three.
    Relation(Query),
    Ribbons,
    Border,
    Prefix(Domain),
    Order(Domain),
}

/// An array that needs no offsets.
fn flat(items: Buffer) -> Lists {
    Lists { offsets: Vec::<u32>::new().into(), items }
}

impl Topology {
    /// Checks that `faces` holds triples of `u32` below `vertex_count`.
    pub(crate) fn new(vertex_count: usize, faces: Buffer) -> Result<Self> {
        let topology = Self::trusted(vertex_count, faces)?;
        let corners = topology.corners.host::<[u32; 3]>()?.as_flattened();
        if corners.par_iter().max().is_some_and(|&highest| highest as usize >= vertex_count) {
            let corner = corners.iter().take_while(|&&v| (v as usize) < vertex_count).count();
            let (face, vertex) = (corner / 3, corners[corner]);
            refuse!("face {face} refers to vertex {vertex}, but there are only {vertex_count}");
        }
        Ok(topology)
    }

    /// For faces that were built to be valid, and may be on the GPU only.
    pub(crate) fn trusted(vertex_count: usize, corners: Buffer) -> Result<Self> {
        if vertex_count > MAX_ELEMENTS || corners.word_count() / 3 > MAX_FACES {
            refuse!("a mesh can have {MAX_ELEMENTS} vertices and {MAX_FACES} faces at most");
        }
        Ok(Self {
            vertex_count,
            corners,
            face_patches: None,
            derived: Mutex::default(),
            edge_count: OnceLock::new(),
            hash: OnceLock::new(),
            views: HostViews::default(),
            seams: KnownSeams::default(),
            trees: KnownTrees::default(),
            solvers: KnownSolvers::default(),
        })
    }

    /// The number of elements. Counting edges builds them.
    pub fn count(&self, domain: Domain) -> usize {
        match domain {
            Domain::Vertex => self.vertex_count,
            Domain::Edge => self.known_count(domain).unwrap_or_else(|| {
                let counted = Job::beside([&self.corners], |job| self.counted(job, domain));
                counted.expect("the edges could not be built")
            }),
            Domain::Face => self.corners.word_count() / 3,
            Domain::Corner => self.corners.word_count(),
        }
    }

    /// The same, with any edges built by this job.
    pub(crate) fn counted(&self, job: &mut Job, domain: Domain) -> Result<usize> {
        let edges = || Ok(self.items(job, Query::EV)?.word_count() / 2);
        self.known_count(domain).map_or_else(edges, Ok)
    }

    /// The same, if nothing has to be built for it.
    pub(crate) fn known_count(&self, domain: Domain) -> Option<usize> {
        if domain == Domain::Edge {
            self.edge_count.get().copied()
        } else {
            Some(self.count(domain))
        }
    }

    /// The vertex of each corner.
    pub(crate) fn corners(&self) -> &Buffer {
        &self.corners
    }

    /// The query's answers. Where it has a fixed width, only the items are of use.
    pub(crate) fn relation(&self, job: &mut Job, query: Query) -> Result<Lists> {
        if query == Query::FV {
            return Ok(flat(self.corners.clone()));
        }
        self.derive(job, Derived::Relation(query), |job| adjacency::build(job, self, query))
    }

    pub(crate) fn items(&self, job: &mut Job, query: Query) -> Result<Buffer> {
        Ok(self.relation(job, query)?.items)
    }

    /// The vertices of each element of a domain, as `Elements` in `geometry.cuh`.
    pub(crate) fn vertices_of(
        &self,
        job: &mut Job,
        domain: Domain,
    ) -> Result<(Option<Buffer>, usize)> {
        Ok(match domain {
            Domain::Vertex => (None, 1),
            Domain::Edge => (Some(self.items(job, Query::EV)?), 2),
            Domain::Face => (Some(self.corners.clone()), 3),
            Domain::Corner => (Some(self.corners.clone()), 1),
        })
    }

    /// The order that `sort` first gave. It only has to keep neighbours together, and goes on doing
    /// that when the vertices move.
    pub(super) fn spatial_order(
        &self,
        job: &mut Job,
        domain: Domain,
        sort: impl FnOnce(&mut Job) -> Result<Buffer>,
    ) -> Result<Buffer> {
        Ok(self.derive(job, Derived::Order(domain), |job| sort(job).map(flat))?.items)
    }

    /// Two bytes for each vertex: whether one of the `kept` faces uses it, and whether another does.
    pub(crate) fn vertex_uses(&self, job: &mut Job, kept: Option<&Subset>) -> Result<Buffer> {
        let mut marks = Writable::zeroed(job, "the vertices in use", 2 * self.vertex_count)?;
        passes::adjacency::mark_used(
            job,
            self.count(Domain::Face),
            &self.corners,
            kept,
            &mut marks,
        )?;
        Ok(marks.freeze())
    }

    /// The vertices that no face uses, ascending.
    pub(crate) fn unreferenced(&self, job: &mut Job) -> Result<Buffer> {
        let marks = self.vertex_uses(job, None)?;
        passes::adjacency::is_unused(job, self.vertex_count, &marks)?.list(job)
    }

    /// The same in any process, and on either back end.
    pub(crate) fn hash(&self, job: &mut Job) -> Result<u64> {
        if let Some(&hash) = self.hash.get() {
            return Ok(hash);
        }
        let hash = passes::adjacency::hash_face(job, self.count(Domain::Face), &self.corners)?;
        Ok(*self.hash.get_or_init(|| hash))
    }

    pub(crate) fn has_same_elements(&self, other: &Self) -> Result<bool> {
        let (a, b) = (&self.corners, &other.corners);
        let compare = |job: &mut Job| lists::count_differences(job, a.word_count(), a, b);
        Ok((self.vertex_count, a.byte_len()) == (other.vertex_count, b.byte_len())
            && (a.id() == b.id() || Job::beside([a, b], compare)? == 0))
    }

    /// For work on the host that takes so many bytes for each face, or for half as many vertices.
    pub(crate) fn require_memory(&self, bytes_per_face: usize, purpose: &str) -> Result<()> {
        let size = self.count(Domain::Face).max(self.vertex_count / 2);
        crate::compute::require_memory(bytes_per_face * size, purpose)
    }

    /// The bytes of the relations that have been built, the faces included.
    pub(crate) fn adjacency_bytes(&self) -> usize {
        let sizes = self.buffers().into_iter().map(|buffer| (buffer.id(), buffer.byte_len()));
        sizes.collect::<HashMap<_, _>>().values().sum()
    }

    /// All that it holds, some of them more than once.
    pub(crate) fn buffers(&self) -> Vec<Buffer> {
        let mut all = vec![self.corners.clone()];
        all.extend(
            self.derived().values().flat_map(|lists| [&lists.offsets, &lists.items]).cloned(),
        );
        all.extend(self.views.buffers().cloned());
        all.extend(self.seams.latest().map_or_else(Vec::new, |seams| seams.topology.buffers()));
        all.extend(self.trees.lock().iter().flatten().flat_map(|tree| tree.buffers()).cloned());
        all.extend(self.solvers.buffers());
        all
    }

    /// Lets go of all that can be built again.
    pub(crate) fn release_derived(&self) {
        self.derived().clear();
        self.seams.lock().take();
        self.solvers.clear();
        *self.trees.lock() = Default::default();
    }

    fn derived(&self) -> MutexGuard<'_, HashMap<Derived, Lists>> {
        self.derived.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Builds outside the lock: a rayon thread that waited there could be the very one that the
    /// builder is waiting for.
    fn derive(
        &self,
        job: &mut Job,
        key: Derived,
        build: impl FnOnce(&mut Job) -> Result<Lists>,
    ) -> Result<Lists> {
        if let Some(known) = self.derived().get(&key) {
            return Ok(known.clone());
        }
        let name = match key {
            Derived::Relation(query) => format!("{query:?}"),
            Derived::Ribbons => "ribbons".into(),
            Derived::Border => "border".into(),
            Derived::Prefix(domain) => format!("{domain} patches"),
            Derived::Order(domain) => format!("{domain} order"),
        };
        let built = job.stage(Phase::Adjacency, &name, build)?;
        Ok(self.derived().entry(key).or_insert(built).clone())
    }
}
