//! The host's views of the connectivity, each made when it is first asked for.

use std::sync::OnceLock;

use crate::Result;
use crate::compute::{Buffer, HostLists, Job, Lists};
use crate::mesh::{Domain, Query, Topology};

const FAILURE: &str = "the connectivity could not be brought to the host";

#[derive(Debug, Default)]
pub(super) struct HostViews {
    relations: [OnceLock<HostLists>; Query::ALL.len()],
    prefixes: [OnceLock<HostLists>; Domain::ALL.len()],
    ribbons: OnceLock<HostLists>,
}

impl HostViews {
    pub fn buffers(&self) -> impl Iterator<Item = &Buffer> {
        let all = self.relations.iter().chain(&self.prefixes).chain([&self.ribbons]);
        all.filter_map(OnceLock::get).flat_map(|view| [view.offsets.buffer(), view.items.buffer()])
    }
}

impl Topology {
    /// The vertices of each face.
    pub fn faces(&self) -> &[[u32; 3]] {
        self.corners.host().expect(FAILURE)
    }

    /// The lower and higher vertex of each edge.
    pub fn edges(&self) -> &[[u32; 2]] {
        self.host_relation(Query::EV).expect(FAILURE).items.as_chunks().0
    }

    /// The sides of each face, as `edge << 1 | dir`.
    pub fn face_edges(&self) -> &[[u32; 3]] {
        self.host_relation(Query::FE).expect(FAILURE).items.as_chunks().0
    }

    /// The edge between two vertices, in either order, if a face has one there.
    pub fn find_edge(&self, a: u32, b: u32) -> Option<u32> {
        self.edges().binary_search(&[a.min(b), a.max(b)]).ok().map(|edge| edge as u32)
    }

    /// Where each patch's elements start, followed by their total. Vertices and faces are cut
    /// evenly, unless `partition` has dealt the faces; an edge goes with its lower vertex.
    pub fn patch_offsets(&self, domain: Domain) -> &[u32] {
        let slot = &self.views.prefixes[domain as usize];
        &self.view(slot, |job| self.prefix(job, domain).map(super::flat)).expect(FAILURE).items
    }

    pub(crate) fn host_relation(&self, query: Query) -> Result<&HostLists> {
        self.view(&self.views.relations[query as usize], |job| self.relation(job, query))
    }

    pub(crate) fn host_ribbons(&self) -> &HostLists {
        self.view(&self.views.ribbons, |job| self.ribbons(job)).expect(FAILURE)
    }

    /// Builds outside the lock, as `derive` does.
    fn view<'a>(
        &self,
        slot: &'a OnceLock<HostLists>,
        build: impl FnMut(&mut Job) -> Result<Lists>,
    ) -> Result<&'a HostLists> {
        if let Some(view) = slot.get() {
            return Ok(view);
        }
        let view = Job::beside([&self.corners], build)?.on_host()?;
        Ok(slot.get_or_init(|| view))
    }
}
