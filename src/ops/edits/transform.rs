//! `transform` and `delete`: what is done to the selection.

use glam::{DQuat, EulerRot};

use super::{distance, trimmed};
use crate::Result;
use crate::compute::Job;
use crate::edit::{self, Motion, Selection};
use crate::kernel::{Arguments, Outcome, Parameter};
use crate::mesh::{Mesh, Role};
use crate::ops::Operator;

pub(super) fn operators() -> Vec<Operator> {
    let parameters = vec![
        Parameter::with_default("translate", [0.0; 3], "How far to move along x, y and z."),
        Parameter::with_default("rotate", [0.0; 3], "Degrees about x, then y, then z."),
        Parameter::with_default("scale", [1.0; 3], "The factors along x, y and z, before turning."),
        Parameter::choice(
            "pivot",
            &["centre", "origin"],
            "What stays still: the centre of the box around what moves, or the origin.",
        ),
        distance(
            "falloff",
            "How far from the selection, along the surface, vertices are drawn along.",
        ),
    ];
    vec![
        Operator::new(
            "transform",
            "Moves, turns and scales the selection, or else the whole mesh.",
            parameters,
            transform,
        ),
        Operator::new(
            "delete",
            "Deletes the selection, with the faces at it and the vertices that this leaves unused.",
            Vec::new(),
            |job, mesh, _| Ok(trimmed(mesh, edit::delete(job, mesh)?)),
        ),
    ]
}

fn transform(job: &mut Job, mesh: &Mesh, arguments: &Arguments) -> Result<Outcome> {
    let [x, y, z] = arguments.vector("rotate").to_array().map(f64::to_radians);
    let motion = Motion {
        scale: arguments.vector("scale"),
        rotation: DQuat::from_euler(EulerRot::ZYX, z, y, x),
        translation: arguments.vector("translate"),
        is_about_origin: arguments.text("pivot") == "origin",
        falloff: arguments.float("falloff"),
    };
    Ok(moved(mesh, edit::transform(job, mesh, &motion)?, Selection::attribute(mesh).is_none()))
}

/// The outcome of moving vertices. A whole mesh has taken its normals along.
pub(super) fn moved(mesh: &Mesh, new: Mesh, is_whole: bool) -> Outcome {
    let mut outcome = trimmed(mesh, new);
    outcome.results.push(mesh.positions().id().clone());
    if is_whole {
        let normals = mesh.attributes().iter().filter(|found| found.is_standard(Role::Normal));
        outcome
            .inherited
            .extend(normals.map(|found| (found.id().clone(), Some(found.id().clone()))));
    }
    outcome
}
