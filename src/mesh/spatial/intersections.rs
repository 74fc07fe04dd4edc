//! Faces that meet other faces of their own mesh. `cuda/arrays/intersections.cu` has the method.

use crate::Result;
use crate::compute::passes::{intersections, lists};
use crate::compute::{Buffer, Job, Phase, Writable};
use crate::mesh::{Domain, Health, HealthLine, Mesh, Query};

impl Mesh {
    /// The faces that pass through or touch another face, other than one with which they share an
    /// edge, and other than at a shared vertex. They come in ascending order. Faces without area take
    /// no part. It runs on the GPU if the mesh is there.
    pub fn self_intersecting_faces(&self) -> Result<Vec<u32>> {
        Ok(self.beside(|job| self.intersection_line(job))?.elements.host()?.to_vec())
    }

    /// The same, as a line for the health report. It takes longer than all the others together.
    pub(crate) fn intersection_line(&self, job: &mut Job) -> Result<HealthLine<Buffer>> {
        let flags = self.intersection_flags(job)?;
        let elements = lists::is_not_zero(job, flags.word_count(), &flags)?.list(job)?;
        Ok(HealthLine {
            key: Health::INTERSECTIONS,
            title: Health::INTERSECTIONS_TITLE,
            count: elements.word_count(),
            is_defect: true,
            domain: Domain::Face,
            elements,
        })
    }

    /// 0 or 1 for each face.
    pub(crate) fn intersection_flags(&self, job: &mut Job) -> Result<Buffer> {
        let (tree, sides) = (self.tree(job, Domain::Face)?, &self.topology.items(job, Query::FE)?);
        let (count, points) = (self.count(Domain::Face), self.point_arrays());
        job.stage(Phase::Kernel, "self_intersections", |job| {
            let (order, firsts) = (&tree.layout.order, self.first_equal_points(job)?);
            let corners = self.topology.corners();
            let faces = &intersections::vertices_of(job, count, order, corners, &firsts, points)?;
            let mut hubs = Writable::words(job, 3 * 4 * tree.layout.node_count())?;
            for slots in tree.layout.slots_by_level() {
                let links = &tree.layout.links;
                intersections::find_hubs(job, slots.len(), slots.start, links, faces, &mut hubs)?;
            }
            let mut owners = Writable::nones(job, self.count(Domain::Edge))?;
            intersections::claim_edge(job, 3 * count, order, faces, sides, &mut owners)?;
            let (hubs, owners) = (&hubs.freeze(), &owners.freeze());
            let owning =
                &intersections::owns_edge(job, 3 * count, order, sides, owners)?.list(job)?;

            let mut met_sides = Writable::words(job, 3 * count)?;
            let mut met_faces = Writable::zeros(job, count)?;
            let (edges, tree) = (owning.word_count(), tree.arrays());
            intersections::search(
                job,
                edges,
                owning,
                tree,
                faces,
                hubs,
                points,
                &mut met_sides,
                &mut met_faces,
            )?;
            let (met_sides, met_faces) = (&met_sides.freeze(), &met_faces.freeze());
            let mut flags = Writable::words(job, count)?;
            intersections::flag_face(
                job, count, order, faces, sides, owners, met_sides, met_faces, &mut flags,
            )?;
            Ok(flags.freeze())
        })
    }
}
