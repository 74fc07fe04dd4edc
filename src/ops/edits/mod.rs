//! The operators of the editor. All run on the host.

mod attributes;
mod rebuild;
mod repair;
mod select;
mod transform;

use super::{Run, RustOperator};
use crate::compute::{Job, Phase, Progress};
use crate::edit::{Edited, Selection};
use crate::kernel::{Arguments, Outcome, Parameter, ParameterKind};
use crate::mesh::{Domain, Mesh};
use crate::{Error, Finding, Result};

pub(super) use select::follow_result;

type Edit = fn(&Mesh, &Arguments, &Progress) -> Result<Outcome>;

pub(super) fn operators() -> impl Iterator<Item = RustOperator> {
    let groups = [
        select::operators,
        transform::operators,
        attributes::operators,
        repair::operators,
        rebuild::operators,
    ];
    groups.into_iter().flat_map(|group| group())
}

fn operator(
    name: &'static str,
    description: &'static str,
    parameters: Vec<Parameter>,
    edit: Edit,
) -> RustOperator {
    RustOperator { name, description, parameters, results: &[], run: Run::Edit(edit) }
}

/// Any download that the edit needs is part of its time.
pub(super) fn run(
    job: &mut Job,
    name: &str,
    edit: Edit,
    mesh: &Mesh,
    arguments: &Arguments,
) -> Result<Outcome> {
    let progress = job.progress().clone();
    job.time(Phase::Kernel, name, || edit(mesh, arguments, &progress))?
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

fn number(name: &str, default: f64, range: [f64; 2], help: &str) -> Parameter {
    Parameter {
        range: Some(range),
        ..Parameter::new(name, ParameterKind::Float, Some(&default.to_string()), help)
    }
}

/// Any size from zero up.
fn distance(name: &str, help: &str) -> Parameter {
    number(name, 0.0, [0.0, f64::INFINITY], help)
}

fn count(name: &str, help: &str) -> Parameter {
    super::whole_number(name, 0, Some([0.0, f64::INFINITY]), help)
}

fn text(name: &str, default: &str, help: &str) -> Parameter {
    Parameter::new(name, ParameterKind::Text, Some(default), help)
}

/// A text of numbers with commas between, or `none`. It keeps all digits, and allows NaN and infinities.
fn numbers(
    arguments: &Arguments,
    key: &str,
    is_fit: impl Fn(&[f64]) -> bool,
    expected: &str,
) -> Result<Vec<f64>> {
    let text = arguments.name(key);
    let parsed = text
        .split(',')
        .filter(|_| text != "none")
        .map(|word| word.trim().parse().ok())
        .collect::<Option<Vec<_>>>();
    parsed
        .filter(|numbers| is_fit(numbers))
        .ok_or_else(|| Error::Usage(format!("`{key}` must be {expected}, not `{text}`")))
}

fn one_number(arguments: &Arguments, key: &str) -> Result<f64> {
    Ok(numbers(arguments, key, |all| all.len() == 1, "one number, with a decimal point")?[0])
}

/// `auto` is the selection's, or else vertices.
fn selection_domain() -> Parameter {
    super::choice(
        "domain",
        &["auto", "vertex", "edge", "face"],
        "What is selected. Auto keeps to what is selected now.",
    )
}

fn domain_to_select(mesh: &Mesh, arguments: &Arguments) -> Domain {
    let current = Selection::attribute(mesh).map_or(Domain::Vertex, |found| found.domain());
    arguments.choice("domain", &[current, Domain::Vertex, Domain::Edge, Domain::Face])
}
