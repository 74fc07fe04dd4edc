//! `histogram`: how an attribute's values are spread.

use crate::compute::{Channel, Job, MOST_BINS, histogram};
use crate::kernel::{Arguments, Outcome, Parameter};
use crate::mesh::{MacroProperty, MacroType, Mesh};
use crate::ops::Operator;
use crate::{Result, error::refuse};

pub(super) fn operator() -> Operator {
    Operator::new(
        "histogram",
        "Counts an attribute's finite values in equal bins from the least to the \
            greatest, as macro.histogram. Those two go into macro.histogram_range.",
        vec![
            Parameter::input("attribute", &[], "What to count. Of a vector, its length."),
            Parameter::with_default("bins", 32, "The number of bins.")
                .within(1.0, MOST_BINS as f64),
        ],
        run,
    )
}

fn run(job: &mut Job, mesh: &Mesh, arguments: &Arguments) -> Result<Outcome> {
    let source = mesh.absolute(mesh.attribute(arguments.text("attribute"))?)?;
    let value_type = source.value_type();
    let bins = arguments.int("bins") as usize;
    let channel =
        if value_type.components() == 1 { Channel::Component(0) } else { Channel::Magnitude };
    let summary = source.summary(job, channel)?;
    let Some((min, max)) = summary.min.zip(summary.max) else {
        refuse!("{} has no finite value to count", source.id());
    };
    let range = [min.value, max.value];
    let counts = histogram(job, source.buffer(), value_type, channel, range, bins)?;
    job.host::<u32>("macro.histogram", &counts)?;
    let mut outcome = Outcome::new(mesh.clone());
    outcome.add_macro(MacroProperty::from_buffer("histogram", MacroType::U32, &[bins], counts)?);
    outcome.add_macro(MacroProperty::new("histogram_range", &[2], range.into())?);
    Ok(outcome.reading([&source]))
}
