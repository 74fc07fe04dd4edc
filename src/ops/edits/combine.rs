//! Edits that involve a second mesh, or make one.

use glam::DMat4;

use super::transform::moved;
use super::trimmed;
use crate::Result;
use crate::compute::Job;
use crate::edit::{self, Aligned};
use crate::kernel::{Arguments, Outcome, Parameter, ParameterKind};
use crate::mesh::{Domain, MacroProperty, Mesh, Role};
use crate::ops::{Operator, other_mesh, shading_normals, significant};

pub(super) fn operators() -> Vec<Operator> {
    vec![
        Operator::new(
            "align",
            "Moves the whole mesh onto another, from wherever it lies. Parts that only one of them \
             has are left out of the fit. `macro.transform` gets the 4×4 matrix.",
            vec![
                other_mesh("to", "The mesh that stays where it is."),
                Parameter::with_default("scale", false, "Also changes its size, evenly."),
            ],
            align,
        ),
        Operator::new(
            "merge",
            "Appends the vertices and faces of another mesh, with its attributes and materials. \
             Nothing is welded.",
            vec![other_mesh("with", "The mesh to append.")],
            merge,
        ),
        Operator::new(
            "crop",
            "Deletes everything but the selection.",
            Vec::new(),
            |job, mesh, _| Ok(trimmed(mesh, edit::crop(job, mesh)?)),
        ),
        Operator::new(
            "extract",
            "Adds a copy of the selection to the list of meshes. This mesh stays as it is.",
            vec![Parameter::new(
                "name",
                ParameterKind::Output,
                Some("part"),
                "The new mesh's name.",
            )],
            // The document adds the mesh, as a copy that it crops.
            |job, mesh, _| edit::crop(job, mesh).map(|_| Outcome::new(mesh.clone())),
        ),
    ]
}

fn align(job: &mut Job, mesh: &Mesh, arguments: &Arguments) -> Result<Outcome> {
    let Aligned { mesh: aligned, transform, medians } =
        edit::align(job, mesh, arguments.mesh("to", mesh), arguments.flag("scale"))?;
    let mut outcome = moved(mesh, aligned, true);
    let rows = DMat4::from(transform).transpose().to_cols_array();
    outcome.add_macro(MacroProperty::new("transform", &[4, 4], rows.to_vec())?);
    let (scale, rotation, _) = transform.to_scale_rotation_translation();
    let degrees = rotation.angle_between(Default::default()).to_degrees();
    let [before, after] = medians.map(significant);
    let scaled =
        arguments.flag("scale").then(|| format!(" and scaled by {}", significant(scale.x)));
    let scaled = scaled.unwrap_or_default();
    let note = format!(
        "turned by {degrees:.2}°{scaled}; the median distance went from {before} to {after}"
    );
    outcome.notes.push(note.into());
    Ok(outcome)
}

fn merge(job: &mut Job, mesh: &Mesh, arguments: &Arguments) -> Result<Outcome> {
    let mut parts = [mesh.clone(), arguments.mesh("with", mesh).clone()];
    // Where only one has normals, the other gets those that it is shaded with.
    for (own, other) in [(0, 1), (1, 0)] {
        let has = |at: usize, domain| parts[at].standard(domain, Role::Normal).is_some();
        let domain =
            [Domain::Corner, Domain::Vertex].into_iter().find(|&domain| has(other, domain));
        if let Some(domain) =
            domain.filter(|_| !has(own, Domain::Corner) && !has(own, Domain::Vertex))
        {
            let normals = shading_normals(job, &parts[own], domain == Domain::Corner)?;
            parts[own].insert(normals)?;
        }
    }
    Ok(trimmed(mesh, edit::merge(job, &parts[0], &parts[1])?))
}
