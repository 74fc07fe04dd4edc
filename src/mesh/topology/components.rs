//! What hangs together: faces through shared vertices, and the corners at a vertex through edges.

use super::edges::EdgeFaces;
use crate::Result;
use crate::compute::passes::{components, lists};
use crate::compute::{Buffer, Job, Writable};
use crate::mesh::{Domain, Query, Topology};

/// Groups of faces that are connected through shared vertices.
pub(crate) struct Components {
    /// Of each face, numbered in order of first appearance.
    pub labels: Buffer,
    pub count: usize,
}

impl Components {
    /// The number of faces in each.
    pub fn sizes(&self, job: &mut Job) -> Result<Buffer> {
        let mut sizes = Writable::zeros(job, self.count)?;
        lists::count_labels(job, self.labels.word_count(), &self.labels, &mut sizes)?;
        Ok(sizes.freeze())
    }
}

/// For each of `count` items, the lowest that `unite` joins it to.
pub(crate) fn roots(
    job: &mut Job,
    count: usize,
    unite: impl FnOnce(&mut Job, &mut Writable) -> Result<()>,
) -> Result<Buffer> {
    let mut parents = Writable::counting(job, count)?;
    unite(job, &mut parents)?;
    lists::root_of(job, count, &mut parents)
}

impl Topology {
    /// For each vertex, the lowest that faces connect it to.
    pub(crate) fn vertex_roots(&self, job: &mut Job) -> Result<Buffer> {
        roots(job, self.vertex_count, |job, parents| {
            components::unite_face(job, self.count(Domain::Face), &self.corners, parents)
        })
    }

    pub(crate) fn components(&self, job: &mut Job) -> Result<Components> {
        let (faces, roots) = (self.count(Domain::Face), self.vertex_roots(job)?);
        let mut firsts = Writable::nones(job, self.vertex_count)?;
        components::find_first_faces(job, faces, &self.corners, &roots, &mut firsts)?;
        let firsts = components::first_face(job, faces, &self.corners, &roots, &firsts.freeze())?;
        let leaders = lists::is_own(job, faces, &firsts)?;
        let labels = lists::rank_in(job, faces, &leaders, Some(&firsts))?;
        Ok(Components { labels, count: leaders.count()? })
    }

    /// For each corner, the lowest at its vertex that shared edges connect it to. With
    /// `manifold_only`, an edge connects only if it has two faces.
    pub(crate) fn fans(
        &self,
        job: &mut Job,
        edges: &EdgeFaces,
        manifold_only: bool,
    ) -> Result<Buffer> {
        let (count, sides) = (self.count(Domain::Corner), self.items(job, Query::FE)?);
        roots(job, count, |job, parents| {
            let (corners, edges) = (&self.corners, edges.arrays());
            components::join_fans(job, count, corners, &sides, edges, manifold_only, parents)
        })
    }
}
