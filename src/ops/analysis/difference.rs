//! `difference`: one attribute less another.

use crate::compute::{Column, Job, subtract};
use crate::kernel::{Arguments, Outcome, Parameter, ParameterKind};
use crate::mesh::{Attribute, Mesh};
use crate::ops::Operator;
use crate::{Result, error::refuse};

pub(super) fn operator() -> Operator {
    Operator::new(
        "difference",
        "One attribute less another of the same elements, component by component.",
        vec![
            Parameter::input("a", &[], "What to subtract from."),
            Parameter::input("b", &[], "What to subtract."),
            Parameter::new("name", ParameterKind::Output, Some("difference"), "The result's name."),
        ],
        run,
    )
}

fn run(job: &mut Job, mesh: &Mesh, arguments: &Arguments) -> Result<Outcome> {
    let a = mesh.attribute(arguments.text("a"))?;
    let b = mesh.attribute_preferring(arguments.text("b"), Some(a.domain()))?;
    let result = difference(job, [&mesh.absolute(a)?, &mesh.absolute(b)?], arguments.text("name"))?;
    Ok(Outcome::with(mesh.clone(), result)?.reading([a, b]))
}

/// `a - b`, in `f64` unless both hold `f32`.
pub(crate) fn difference(job: &mut Job, [a, b]: [&Attribute; 2], name: &str) -> Result<Attribute> {
    let shape = |found: &Attribute| (found.domain(), found.count(), found.value_type().shape());
    if shape(a) != shape(b) {
        let describe = |found: &Attribute| {
            format!("{} ({} of {})", found.id(), found.count(), found.value_type())
        };
        refuse!("{} and {} do not have the same elements and components", describe(a), describe(b));
    }
    let (values, scalar) =
        subtract(job, [a, b].map(|found| Column::of(found.buffer(), found.value_type().scalar())))?;
    Ok(Attribute::from_buffer(a.domain(), name, a.value_type().with_scalar(scalar), values))
}
