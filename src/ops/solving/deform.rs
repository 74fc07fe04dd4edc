//! `deform`, and `pin`, which chooses what it holds still.

use crate::compute::passes::{points, seams};
use crate::compute::{Job, Phase, Value, Writable};
use crate::edit::{PINNED, SELECTION, Selection};
use crate::kernel::{Argument, Arguments, Kernel, Outcome, Parameter};
use crate::mesh::{Attribute, Domain, Mesh};
use crate::ops::{Operator, scalar_on};
use crate::{Result, error::refuse};

pub(super) fn operators() -> Vec<Operator> {
    let parameters = vec![
        Parameter::with_default(
            "translate",
            [0.0; 3],
            "How far the selection moves along x, y and z.",
        ),
        Parameter::with_default(
            "rotate",
            [0.0; 3],
            "Degrees about x, then y, then z, through the centre of its box.",
        ),
        Parameter::input(
            "fixed",
            &["auto", "none"],
            "A vertex attribute that is not zero where vertices stay. Auto takes those that `pin` has pinned.",
        ),
        Parameter::with_default(
            "iterations",
            20,
            "The most turns to take. More give a more rigid result.",
        )
        .within(1.0, 1e4),
    ];
    let action =
        Parameter::choice("action", &["add", "remove", "clear"], "Clear removes every pin.");
    vec![
        Operator::around(
            "deform",
            "Moves the selection, holds the fixed vertices, and bends the rest as rigidly as possible.",
            parameters,
            deform,
        ),
        Operator::new(
            "pin",
            "Pins the selected vertices, so that `deform` holds them still.",
            vec![action],
            |job, mesh, arguments| job.stage(Phase::Kernel, "pin", |job| pin(job, mesh, arguments)),
        )
        .making(&["vertex.pinned"]),
    ]
}

fn pin(job: &mut Job, mesh: &Mesh, arguments: &Arguments) -> Result<Outcome> {
    let (old, action) = (mesh.get(Domain::Vertex, PINNED), arguments.text("action"));
    let mut outcome = Outcome::new(mesh.clone());
    if action == "clear" {
        old.iter().try_for_each(|found| outcome.mesh.remove(found.id()))?;
        return Ok(outcome);
    }
    let Some(selected) = Selection::selected_vertices(job, mesh)? else {
        refuse!("nothing is selected")
    };
    let old = match old {
        Some(found) => Selection::where_not_zero(job, found)?,
        None => Selection::in_ranges(job, mesh, Domain::Vertex, &[])?,
    };
    let rule: fn(bool, bool) -> bool =
        if action == "add" { |old, new| old | new } else { |old, new| old & !new };
    let pins = Attribute::from_buffer(
        Domain::Vertex,
        PINNED,
        i32::TYPE,
        old.combined(job, &selected, rule)?.flags,
    );
    outcome.inherited.push((pins.id().clone(), None));
    outcome.mesh.insert(pins).map(|()| outcome)
}

fn deform(job: &mut Job, mesh: &Mesh, arguments: &Arguments, kernel: &Kernel) -> Result<Outcome> {
    let Some(selected) = Selection::selected_vertices(job, mesh)? else {
        refuse!("nothing is selected: select the vertices that are to move");
    };
    let fixed = match arguments.text("fixed") {
        "none" => None,
        "auto" => mesh.get(Domain::Vertex, PINNED),
        name => Some(scalar_on(mesh, Domain::Vertex, "fixed", name)?),
    };
    let (count, mut bare) = (mesh.count(Domain::Vertex), mesh.without_attributes());
    bare.insert(Attribute::from_buffer(Domain::Vertex, SELECTION, i32::TYPE, selected.flags))?;
    if let Some(fixed) = fixed {
        let mut flags = Selection::where_not_zero(job, fixed)?.flags;
        if let Some(seams) = mesh.seams(job)? {
            let mut merged = Writable::zeros(job, count)?;
            seams::merge_flags(job, count, &flags, &seams.first_copy, &mut merged)?;
            flags = merged.freeze();
        }
        bare.insert(Attribute::from_buffer(Domain::Vertex, "fixed", i32::TYPE, flags))?;
    }
    let given = ["translate", "rotate", "iterations"]
        .map(|key| (key, arguments.get(key).map(Argument::to_string).unwrap_or_default()));
    let bent =
        kernel.run(job, &bare, &given.each_ref().map(|(key, text)| (*key, text.as_str())))?;
    let shift = bent.mesh.attribute("shift")?.buffer();
    let moved = points::shifted(job, count, mesh.point_arrays(), shift)?;
    let mut outcome = Outcome::new(mesh.local_placement_at(job, &moved)?.apply_to(mesh.clone())?);
    outcome.results.push(mesh.positions().id().clone());
    if fixed.is_none() {
        outcome.notes.push(
            "nothing is pinned, so the parts with a selection have moved as a whole"
                .to_owned()
                .into(),
        );
    }
    Ok(Outcome { loops: bent.loops, solves: bent.solves, ..outcome })
}
