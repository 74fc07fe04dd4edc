//! `harmonic`: the kernel, for each component of an attribute of any type.

use crate::compute::passes::{columns, seams};
use crate::compute::{Channel, Job, Scalar, Value, Writable};
use crate::edit::{SELECTION, Selection};
use crate::kernel::{Arguments, Kernel, Outcome, Parameter, SolveReport};
use crate::mesh::{Attribute, Domain, Mesh};
use crate::ops::Operator;
use crate::{Finding, Result, error::refuse};

pub(super) fn operator() -> Operator {
    Operator::around(
        "harmonic",
        "Keeps an attribute's values at the selected vertices, and fills in the others as smoothly as can be. Integers become floats.",
        vec![Parameter::input("attribute", &[], "A vertex attribute, which is changed.")],
        run,
    )
}

fn run(job: &mut Job, mesh: &Mesh, arguments: &Arguments, kernel: &Kernel) -> Result<Outcome> {
    let old = mesh.attribute_preferring(arguments.text("attribute"), Some(Domain::Vertex))?;
    if old.domain() != Domain::Vertex || old.name() == SELECTION {
        refuse!(
            "{} cannot be filled in: it takes a vertex attribute other than the selection",
            old.id()
        );
    }
    let Some(selected) = Selection::selected_vertices(job, mesh)? else {
        refuse!("nothing is selected: select the vertices whose values are to stay");
    };
    let (count, width) = (old.count(), old.value_type().components());
    // At a seam, the copy that is selected has the say.
    let known = match mesh.seams(job)? {
        Some(seams) => {
            let mut lowest = Writable::nones(job, count)?;
            seams::find_flagged_copy(job, count, &selected.flags, &seams.first_copy, &mut lowest)?;
            old.gathered(job, Domain::Vertex, &lowest.freeze())?
        }
        None => old.clone(),
    };
    let scalar = if old.value_type().scalar() == Scalar::F64 { Scalar::F64 } else { Scalar::F32 };
    let value_type = old.value_type().with_scalar(scalar);
    let mut values = Writable::unfilled(job, old.name(), count * value_type.size())?;
    let (mut bare, mut solves, mut unreached) =
        (mesh.without_attributes(), Vec::<SolveReport>::new(), None);
    bare.insert(Attribute::from_buffer(
        Domain::Vertex,
        SELECTION,
        i32::TYPE,
        selected.flags.clone(),
    ))?;
    for component in 0..width {
        let channel = Channel::Component(component);
        bare.insert(Attribute::from_buffer(
            Domain::Vertex,
            "value",
            f64::TYPE,
            known.column(channel).numbers(job)?,
        ))?;
        let solved = kernel.run(job, &bare, &[])?;
        let (filled, reached) =
            (solved.mesh.attribute("value")?, solved.mesh.attribute("reached")?);
        let (filled, reached) = (filled.buffer(), reached.buffer());
        unreached = Some(columns::fill_in(
            job,
            count,
            old.column(channel),
            &selected.flags,
            filled,
            reached,
            &mut values,
        )?);
        solves.resize_with(solved.solves.len(), SolveReport::default);
        solves.iter_mut().zip(&solved.solves).for_each(|(sum, report)| sum.add(report));
    }
    let result = Attribute::from_buffer(Domain::Vertex, old.name(), value_type, values.freeze());
    let inputs = [old, mesh.positions()].into_iter().chain(mesh.get(Domain::Vertex, SELECTION));
    let mut outcome = Outcome::with(mesh.clone(), result.with_role(old.role()))?.reading(inputs);
    if let Some(unreached) = unreached
        && let Some(first) = unreached.first(job)?
    {
        let message = format!(
            "vertices that are not connected to the selection keep their values: {} of them, first vertex {first}",
            unreached.count()?
        );
        outcome.warnings.push(Finding::at(Domain::Vertex, first, message));
    }
    // What was filled in is the user's own, as what is painted is.
    outcome.inherited.extend((!old.is_position()).then(|| (old.id().clone(), None)));
    Ok(Outcome { solves, traffic: None, ..outcome })
}
