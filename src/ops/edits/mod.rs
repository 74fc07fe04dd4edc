//! The operators of the editor.

mod attributes;
mod combine;
mod rebuild;
mod repair;
mod select;
mod transform;

use std::ops::RangeInclusive;

pub(crate) use select::follow_result;

use super::Operator;
use crate::Finding;
use crate::edit::{Edited, Selection};
use crate::kernel::{Arguments, Outcome, Parameter, ParameterKind};
use crate::mesh::{Domain, Mesh};

pub(super) fn operators() -> Vec<Operator> {
    let groups = [
        select::operators,
        transform::operators,
        attributes::operators,
        repair::operators,
        rebuild::operators,
        combine::operators,
    ];
    let mut all = groups.map(|group| group()).concat();
    all.iter_mut().for_each(|operator| operator.is_edit = true);
    all
}

/// The outcome of an edit that only takes away, merges or cuts, and leaves the rest of the surface be.
fn trimmed(old: &Mesh, edited: impl Into<Edited>) -> Outcome {
    let Edited { mesh, warnings, note } = edited.into();
    Outcome {
        reconnects: mesh.numbering() != old.numbering(),
        warnings: warnings.into_iter().map(Finding::from).collect(),
        notes: note.into_iter().map(Finding::from).collect(),
        ..Outcome::new(mesh)
    }
}

/// The outcome of an edit after which normals no longer hold.
fn reshaped(old: &Mesh, edited: impl Into<Edited>) -> Outcome {
    let outcome = trimmed(old, edited);
    Outcome {
        results: Vec::from_iter(outcome.reconnects.then(|| old.positions().id().clone())),
        ..outcome
    }
}

/// Any size from zero up.
fn distance(name: &str, help: &str) -> Parameter {
    Parameter::with_default(name, 0.0, help).within(0.0, f64::INFINITY)
}

fn count(name: &str, help: &str) -> Parameter {
    Parameter::with_default(name, 0, help).within(0.0, f64::INFINITY)
}

fn element(name: &str, help: &str) -> Parameter {
    Parameter { kind: ParameterKind::Element, ..count(name, help) }
}

fn numbers(name: &str, counts: RangeInclusive<usize>, default: &str, help: &str) -> Parameter {
    Parameter::new(name, ParameterKind::Numbers(counts), Some(default), help)
}

/// An attribute that is only handled, and may be stale.
fn handled(help: &str) -> Parameter {
    Parameter { reads_values: false, ..Parameter::input("attribute", &[], help) }
}

/// `auto` is the selection's, or else vertices.
fn selection_domain() -> Parameter {
    Parameter::choice(
        "domain",
        &["auto", "vertex", "edge", "face"],
        "What is selected. Auto keeps to what is selected now.",
    )
}

fn domain_to_select(mesh: &Mesh, arguments: &Arguments) -> Domain {
    let current = Selection::attribute(mesh).map_or(Domain::Vertex, |found| found.domain());
    Domain::named(arguments.text("domain")).unwrap_or(current)
}
