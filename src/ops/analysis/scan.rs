//! `scan`: running totals of an attribute.

use crate::compute::{self, Arrangement, Buffer, Job, Reduction, ScanKind, Segments};
use crate::kernel::{Arguments, Outcome, Parameter};
use crate::mesh::{Attribute, Domain, Mesh};
use crate::ops::{Operator, scalar_on};
use crate::{Result, error::refuse};

const KEYWORDS: [&str; 4] = ["all", "patch", "vertex", "face"];

pub(super) fn operator() -> Operator {
    Operator::new(
        "scan",
        "The running sum, product, minimum or maximum of an attribute in index order, \
            as <attribute>_scan. Each component of a vector is scanned on its own.",
        vec![
            Parameter::input("attribute", &[], "What to scan."),
            Parameter::choice("op", &["sum", "product", "min", "max"], "How values are combined."),
            Parameter::with_default(
                "exclusive",
                false,
                "Leaves each element out of its own result.",
            ),
            Parameter::input(
                "segments",
                &KEYWORDS,
                "Which elements are scanned together: all, each patch, the corners of each vertex \
                 or face, or those with equal values of an integer attribute.",
            ),
            Parameter::input(
                "where",
                &["all"],
                "Where this is zero, an element is left out and keeps its value.",
            ),
        ],
        run,
    )
}

fn run(job: &mut Job, mesh: &Mesh, arguments: &Arguments) -> Result<Outcome> {
    let source = mesh.attribute(arguments.text("attribute"))?;
    let (domain, value_type) = (source.domain(), source.value_type());
    let mask = match arguments.text("where") {
        "all" => None,
        name => Some(scalar_on(mesh, domain, "where", name)?),
    };
    let (segments, order) = segments(job, mesh, domain, arguments.text("segments"))?;
    let labels = Some(arguments.text("segments")).filter(|name| !KEYWORDS.contains(name));
    let labels = labels.map(|name| mesh.attribute_preferring(name, Some(domain))).transpose()?;
    let inputs = [Some(source), mask, labels];
    let mask = mask.map(|mask| (mask.buffer(), mask.value_type().scalar()));
    let arrangement = Arrangement { segments: &segments, order: order.as_ref(), mask };
    let reduction = match arguments.text("op") {
        "sum" => Reduction::Plus,
        "product" => Reduction::Multiplies,
        "min" => Reduction::Min,
        _ => Reduction::Max,
    };
    let kind = if arguments.flag("exclusive") { ScanKind::Exclusive } else { ScanKind::Inclusive };
    let totals =
        compute::scan_arranged(job, source.buffer(), value_type, &arrangement, reduction, kind)?;

    let result =
        Attribute::from_buffer(domain, &format!("{}_scan", source.name()), value_type, totals);
    Ok(Outcome::with(mesh.clone(), result)?.reading(inputs.into_iter().flatten()))
}

/// The segments, and the order that makes them consecutive if they are not.
fn segments(
    job: &mut Job,
    mesh: &Mesh,
    domain: Domain,
    name: &str,
) -> Result<(Segments, Option<Buffer>)> {
    let count = mesh.count(domain) as u32;
    let keys = match (name, domain) {
        ("all", _) => return Ok((Segments::whole(count), None)),
        ("patch", _) => {
            return Ok((
                Segments::trusted(mesh.topology().prefix(job, domain)?, count as usize),
                None,
            ));
        }
        ("face", Domain::Corner) => {
            return Ok((Segments::even(job, count as usize, 3)?, None));
        }
        ("vertex", Domain::Corner) => mesh.topology().corners(),
        ("vertex" | "face", _) => {
            refuse!("segments={name} is for corners; use all, patch or an integer attribute")
        }
        _ => {
            let labels = scalar_on(mesh, domain, "segments", name)?;
            if !labels.value_type().scalar().is_integer() {
                refuse!(
                    "`segments` needs integers, but {} holds {}",
                    labels.id(),
                    labels.value_type()
                );
            }
            labels.buffer()
        }
    };
    let sorted = compute::sort(job, keys)?;
    let offsets = compute::run_offsets(job, &sorted.keys)?;
    Ok((Segments::trusted(offsets, count as usize), Some(sorted.order)))
}
