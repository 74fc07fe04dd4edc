//! `transform` and `delete`: what is done to the selection.

use glam::{DQuat, EulerRot};

use super::{distance, operator, trimmed};
use crate::Result;
use crate::compute::Progress;
use crate::edit::{self, Motion, Selection};
use crate::kernel::{Arguments, Outcome, Parameter, ParameterKind};
use crate::mesh::{Domain, Mesh};
use crate::ops::{RustOperator, choice};

pub(super) fn operators() -> Vec<RustOperator> {
    let vector =
        |name, default, help| Parameter::new(name, ParameterKind::Float3, Some(default), help);
    let parameters = vec![
        vector("translate", "0,0,0", "How far to move along x, y and z."),
        vector("rotate", "0,0,0", "Degrees about x, then y, then z."),
        vector("scale", "1,1,1", "The factors along x, y and z, before turning."),
        choice(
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
        operator(
            "transform",
            "Moves, turns and scales the selection, or else the whole mesh.",
            parameters,
            transform,
        ),
        operator(
            "delete",
            "Deletes the selection, with the faces at it and the vertices that this leaves unused.",
            Vec::new(),
            |mesh, _, _| Ok(trimmed(mesh, edit::delete(mesh)?)),
        ),
    ]
}

fn transform(mesh: &Mesh, arguments: &Arguments, progress: &Progress) -> Result<Outcome> {
    let [x, y, z] = arguments.vector("rotate").to_array().map(f64::to_radians);
    let motion = Motion {
        scale: arguments.vector("scale"),
        rotation: DQuat::from_euler(EulerRot::ZYX, z, y, x),
        translation: arguments.vector("translate"),
        is_about_origin: arguments.choice("pivot", &[false, true]),
        falloff: arguments.float("falloff"),
    };
    let mut outcome = trimmed(mesh, edit::transform(mesh, &motion, progress)?);
    outcome.results.push(mesh.positions().id().clone());
    if Selection::attribute(mesh).is_none() {
        let normals = Domain::ALL.into_iter().filter_map(|domain| mesh.get(domain, "normal"));
        outcome.heirs.extend(normals.map(|found| (found.id().clone(), Some(found.id().clone()))));
    }
    Ok(outcome)
}
