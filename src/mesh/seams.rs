//! Seams: where a file has split its vertices, as glTF must wherever uv or normals jump.
//!
//! Two border edges that coincide exactly and run opposite ways are one edge of the surface. The
//! joined surface keeps the mesh's numbering: its faces use the first copy of each vertex, and leave
//! the others unused.

use std::sync::Arc;

use super::{Attribute, Domain, Mesh, Role, Seams, Topology};
use crate::Result;
use crate::compute::passes::{lists, points, seams};
use crate::compute::{Buffer, Job, Lists, Phase, Value, Writable, first_equal};

impl Mesh {
    /// `None` if there are none.
    pub(crate) fn seams(&self, job: &mut Job) -> Result<Option<Arc<Seams>>> {
        let known = self.topology.seams.lock().clone();
        if let Some((_, seams)) = known.filter(|known| known.0 == self.position_ids()) {
            return Ok(seams);
        }
        if self.topology.border(job)?.byte_len() == 0 {
            return Ok(None);
        }
        let seams = job.stage(Phase::Adjacency, "seams", |job| {
            let partners = self.border_partners(job)?;
            // Moving the vertices seldom changes the seams, and the joined adjacency is worth keeping.
            if let Some(latest) = self.topology.seams.latest()
                && lists::count_differences(
                    job,
                    partners.word_count(),
                    &partners,
                    &latest.partners,
                )? == 0
            {
                return Ok(Some(latest));
            }
            Ok(Seams::new(job, &self.topology, partners)?.map(Arc::new))
        })?;
        self.set_seams(seams.clone());
        Ok(seams)
    }

    pub(crate) fn set_seams(&self, seams: Option<Arc<Seams>>) {
        *self.topology.seams.lock() = Some((self.position_ids(), seams));
    }

    pub(super) fn position_ids(&self) -> [Option<u64>; 2] {
        self.point_arrays().map(|array| array.map(Buffer::id))
    }

    /// The connectivity of the surface, with its seams joined.
    pub(crate) fn joined_topology(&self, job: &mut Job) -> Result<Arc<Topology>> {
        Ok(self.seams(job)?.map_or(self.topology.clone(), |seams| seams.topology.clone()))
    }

    /// For each side of the border the one that lies against it, as `partner` in `seams.cu` gives it.
    pub(crate) fn border_partners(&self, job: &mut Job) -> Result<Buffer> {
        let (border, corners) = (self.topology.border(job)?, self.topology.corners());
        let (sides, vertices) = (border.word_count(), self.count(Domain::Vertex));
        let mut on_border = Writable::zeroed(job, "the border", vertices)?;
        seams::mark_ends(job, sides, &border, corners, &mut on_border)?;
        let places = first_equal(job, vertices.min(2 * sides), |job, table| {
            let wanted = on_border.freeze();
            points::insert_point(job, vertices, self.point_arrays(), Some(&wanted), table)
        })?;
        let firsts = first_equal(job, sides, |job, table| {
            seams::insert_side(job, sides, &border, corners, &places, table)
        })?;
        let courses = seams::course(job, sides, &border, corners, &places, &firsts)?;
        let groups = Lists::by_key(job, 2 * sides, &courses)?;
        seams::partner(job, sides, &border, corners, self.point_arrays(), &courses, &groups)
    }
}

impl Seams {
    /// `mesh` as one surface, with those of its attributes that are `wanted`. A vertex is selected
    /// if any of its copies is.
    pub fn join(
        &self,
        job: &mut Job,
        mesh: &Mesh,
        is_wanted: impl Fn(&Attribute) -> bool,
    ) -> Result<Mesh> {
        let mut joined = Mesh { topology: self.topology.clone(), ..mesh.clone() };
        joined.attributes.retain(|found| found.domain() != Domain::Edge);
        for found in mesh.attributes().iter().filter(|found| is_wanted(found)) {
            let kind = (found.domain(), found.role(), found.value_type());
            if found.domain() == Domain::Edge {
                let sources = self.topology.edges_in(job, mesh.topology())?;
                joined.insert(found.gathered(job, Domain::Edge, &sources)?)?;
            } else if kind == (Domain::Vertex, Role::Selection, i32::TYPE) {
                let mut flags = Writable::zeros(job, found.count())?;
                seams::merge_flags(
                    job,
                    found.count(),
                    found.buffer(),
                    &self.first_copy,
                    &mut flags,
                )?;
                joined.insert(found.with_values(Domain::Vertex, flags.freeze()))?;
            }
        }
        Ok(joined)
    }

    /// An attribute of the joined surface, for the mesh of `split`: every copy gets the same value.
    pub fn spread(&self, job: &mut Job, split: &Topology, joined: &Attribute) -> Result<Attribute> {
        match joined.domain() {
            Domain::Vertex => joined.gathered(job, Domain::Vertex, &self.first_copy),
            Domain::Edge => {
                let sources = split.edges_in(job, &self.topology)?;
                joined.gathered(job, Domain::Edge, &sources)
            }
            Domain::Face | Domain::Corner => Ok(joined.clone()),
        }
    }
}
