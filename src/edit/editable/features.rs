//! The edges that must keep their course, and the vertices that must stay.

use std::f64::consts::PI;

use crate::Result;
use crate::compute::passes::{editable, points, seams};
use crate::compute::{Buffer, Channel, Column, Job, Scalar, Value, Writable, first_equal};
use crate::mesh::{Domain, Mesh, Role};

/// What an edit keeps, beside borders and seams.
#[derive(Default)]
pub(in crate::edit) struct Features {
    /// The borders between materials, and borders that lie against others.
    pub keeps_parts: bool,
    /// Edges that are sharper than this angle.
    pub crease: Option<f64>,
    /// Corners and tips that are sharper than that too.
    pub keeps_corners: bool,
    /// A flag for each face that may change, unless all may.
    pub selected: Option<Buffer>,
}

impl Features {
    pub(super) fn mark(&self, job: &mut Job, mesh: &Mesh, table: &mut [Writable; 5]) -> Result<()> {
        let (sides, crease) = (mesh.count(Domain::Corner), self.crease.filter(|&angle| angle < PI));
        if let Some(angle) = crease {
            editable::mark_sharp(job, sides, table, angle.cos())?;
            if self.keeps_corners {
                unmark_zigzags(job, mesh, table)?;
            }
        }
        if let Some(flags) = &self.selected {
            editable::mark_between_faces(job, sides, table, Column::of(flags, Scalar::I32))?;
        }
        let has_copies = mesh.seams(job)?.is_some();
        for found in mesh.attributes() {
            let values = found.column(Channel::Magnitude);
            match (found.domain(), found.role()) {
                (Domain::Face, _) if self.keeps_parts && found.name() == "material" => {
                    editable::mark_between_faces(job, sides, table, values)?;
                }
                (Domain::Corner, _) if found.value_type() == glam::Vec2::TYPE => {
                    editable::mark_seam(job, sides, table, values)?;
                }
                (Domain::Vertex, role @ (Role::Uv | Role::Color | Role::Normal)) if has_copies => {
                    let copies = mesh.topology().corners();
                    editable::mark_cut(job, sides, table, copies, values, role == Role::Normal)?;
                }
                _ => {}
            }
        }
        if self.keeps_parts {
            fix_coinciding_borders(job, mesh, table)?;
        }
        let angle = crease.filter(|_| self.keeps_corners).unwrap_or(PI);
        editable::classify(job, sides / 3, table, self.selected.as_ref(), angle)
    }
}

fn unmark_zigzags(job: &mut Job, mesh: &Mesh, table: &mut [Writable; 5]) -> Result<()> {
    let [vertices, sides] = [Domain::Vertex, Domain::Corner].map(|domain| mesh.count(domain));
    let (mut counts, mut chains) =
        (Writable::zeros(job, vertices)?, Writable::zeros(job, 3 * vertices)?);
    let mut parents = Writable::counting(job, vertices)?;
    editable::count_features(job, sides, table, &mut counts)?;
    editable::join_chains(job, sides, table, &mut parents)?;
    editable::survey_chains(job, sides, table, &counts.freeze(), &mut parents, &mut chains)?;
    editable::unmark_zigzags(job, sides, table, &mut parents, &chains.freeze())
}

fn fix_coinciding_borders(job: &mut Job, mesh: &Mesh, table: &mut [Writable; 5]) -> Result<()> {
    let joined = mesh.joined_topology(job)?;
    let border = joined.border(job)?;
    let (sides, vertices) = (border.word_count(), mesh.count(Domain::Vertex));
    if sides == 0 {
        return Ok(());
    }
    let mut on_border = Writable::zeroed(job, "the border", vertices)?;
    seams::mark_ends(job, sides, &border, joined.corners(), &mut on_border)?;
    let firsts = first_equal(job, vertices.min(2 * sides), |job, slots| {
        points::insert_point(job, vertices, mesh.point_arrays(), Some(&on_border.freeze()), slots)
    })?;
    let mut coinciding = Writable::zeros(job, vertices)?;
    editable::mark_coinciding(job, vertices, &firsts, &mut coinciding)?;
    editable::fix_coinciding(job, sides, table, &border, &coinciding.freeze())
}
