//! The difference between two runs of one operator, as on the two back ends.

use rayon::prelude::*;

use crate::compute::{Backend, Buffer, Channel, Job, ValueType, with_scalar};
use crate::kernel::Outcome;
use crate::mesh::{Attribute, MacroProperty, with_entries};
use crate::{Finding, Result, error::refuse};

/// `own`, with `<name>_difference` from `other` for each of its results, which become the results.
/// Also a finding on each of those, with its worst element, and one on each macro property.
///
/// A difference is that of the component that differs most. NaN equals NaN, and is infinitely far
/// from any number. Fails unless both meshes have the same faces and number of vertices.
pub fn compare(own: Outcome, other: &Outcome) -> Result<(Outcome, Vec<Finding>)> {
    if !own.mesh.topology().has_same_elements(other.mesh.topology())? {
        refuse!(
            "the two runs gave different vertices or faces, so their values cannot be compared"
        );
    }
    let mut outcome = Outcome { results: Vec::new(), ..own.clone() };
    let mut findings = Vec::new();
    // An operator without results has moved the vertices, if anything.
    let positions =
        (own.results.is_empty() && own.macros.is_empty()).then(|| own.mesh.positions().id());
    for id in own.results.iter().chain(positions) {
        let [a, b] = [&own, other].map(|outcome| outcome.mesh.attribute(&id.to_string()));
        let (a, b) = (a?, b?);
        let differences = differences(a.value_type(), a.buffer(), b.buffer())?;
        let count = differences.iter().filter(|&&difference| difference != 0.0).count();
        let worst = (0..)
            .zip(&differences)
            .reduce(|worst, next| if next.1 > worst.1 { next } else { worst });
        findings.push(match worst.filter(|_| count > 0) {
            None => format!("{id} is identical in both runs").into(),
            Some((index, most)) => {
                let summary = a.summary(&mut Job::new(&Backend::Cpu), Channel::Magnitude)?;
                let scale = summary.max.map_or(0.0, |max| max.value);
                let (domain, all) = (id.domain, differences.len());
                let message = format!(
                    "{id} differs at {count} of {all} {}, most at {domain} {index}: by \
                     {most:.2e}, among values of up to {scale:.2e}",
                    domain.plural()
                );
                Finding::at(domain, index, message)
            }
        });
        outcome.add(Attribute::new(id.domain, &format!("{}_difference", id.name), differences))?;
    }
    for name in &own.macros {
        let pairs = entries(own.mesh.macro_property(name)?)
            .into_iter()
            .zip(entries(other.mesh.macro_property(name)?));
        let most =
            pairs.filter(|(a, b)| a.0 != b.0).map(|(a, b)| distance(a.1, b.1)).reduce(f64::max);
        let verdict = most.map_or("is identical in both runs".into(), |most| {
            format!("differs by up to {most:.2e}")
        });
        findings.push(format!("macro.{name} {verdict}").into());
    }
    Ok((outcome, findings))
}

fn differences(value_type: ValueType, a: &Buffer, b: &Buffer) -> Result<Vec<f64>> {
    fn of<T: Copy + Into<f64> + Sync>(a: &[T], b: &[T], components: usize) -> Vec<f64> {
        let widest = |(a, b): (&[T], &[T])| {
            a.iter().zip(b).map(|(&a, &b)| distance(a.into(), b.into())).fold(0.0, f64::max)
        };
        a.par_chunks(components).zip(b.par_chunks(components)).map(widest).collect()
    }
    Ok(
        with_scalar!(value_type.scalar(), T => of::<T>(a.host()?, b.host()?, value_type.components())),
    )
}

/// The bits of each, as `f64` cannot tell all 64-bit integers apart, and its value.
#[allow(clippy::unnecessary_cast, reason = "one of the types is f64 already")]
fn entries(property: &MacroProperty) -> Vec<(u64, f64)> {
    let bits = |bytes: &[u8]| bytes.iter().fold(0, |bits, &byte| bits << 8 | u64::from(byte));
    with_entries!(property, values => {
        values.iter().map(|value| (bits(bytemuck::bytes_of(value)), *value as f64)).collect()
    })
}

fn distance(a: f64, b: f64) -> f64 {
    match (a.is_nan(), b.is_nan()) {
        (true, true) => 0.0,
        (false, false) if a == b => 0.0,
        (false, false) => (a - b).abs(),
        _ => f64::INFINITY,
    }
}
