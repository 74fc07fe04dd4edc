//! Operators that search a mesh's tree, and what `distance` does beyond its kernel.

use crate::Result;
use crate::compute::passes::{columns, points};
use crate::compute::{Channel, Column, Job, Phase, Scalar, Value};
use crate::kernel::{Arguments, Outcome, Parameter, ParameterKind};
use crate::mesh::{Attribute, Domain, Mesh};
use crate::ops::{Operator, other_mesh, significant};
use crate::{Error, Finding, edit};

/// For `name`, where the attribute is to keep its own.
const SAME_NAME: &str = "same";

pub(super) fn operators() -> [Operator; 2] {
    let transfer_parameters = vec![
        other_mesh("from", "The mesh that has the attribute."),
        Parameter::new("attribute", ParameterKind::InputOf("from".into()), None, "What to take."),
        Parameter::new(
            "name",
            ParameterKind::Output,
            Some(SAME_NAME),
            "The result's name. With `same`, it is that of the attribute.",
        ),
    ];
    [
        Operator::new(
            "self_intersections",
            "Marks the faces that pass through or touch another face of the mesh. Faces that share \
             an edge, or that have only a vertex in common, do not count.",
            Vec::new(),
            self_intersections,
        )
        .making(&["face.self_intersecting"]),
        Operator::new(
            "transfer",
            "Takes an attribute of another mesh from the nearest point. Floats are interpolated \
             there, and integers come from the nearest element.",
            transfer_parameters,
            transfer,
        ),
    ]
}

fn self_intersections(job: &mut Job, mesh: &Mesh, _: &Arguments) -> Result<Outcome> {
    let flags = mesh.intersection_flags(job)?;
    let result = Attribute::from_buffer(Domain::Face, "self_intersecting", i32::TYPE, flags);
    let summary = result.summary(job, Channel::Component(0))?;
    let mut outcome = Outcome::with(mesh.clone(), result)?.reading([mesh.positions()]);
    outcome.notes.push(match summary.max.filter(|first| first.value > 0.0) {
        Some(first) => {
            let message =
                format!("{} faces meet others; first at face {}", summary.sum, first.index);
            Finding::at(Domain::Face, first.index, message)
        }
        None => "no face meets another".to_owned().into(),
    });
    Ok(Outcome { traffic: None, ..outcome })
}

fn transfer(job: &mut Job, mesh: &Mesh, arguments: &Arguments) -> Result<Outcome> {
    let other = arguments.mesh("from", mesh);
    let old = other.attribute(arguments.text("attribute"));
    let old = old.map_err(|error| Error::Invalid(format!("in the mesh `from`, {error}")))?;
    let values =
        job.stage(Phase::Kernel, "transfer", |job| edit::transferred(job, mesh, other, old))?;
    let name = Some(arguments.text("name")).filter(|&name| name != SAME_NAME).unwrap_or(old.name());
    let (domain, buffer) = (values.domain(), values.buffer().clone());
    let name = name.strip_prefix(&format!("{domain}.")).unwrap_or(name);
    let mut result = Attribute::from_buffer(domain, name, values.value_type(), buffer);
    if result.is_position() && old.is_position() {
        let (count, is_double) = (result.count(), other.needs_doubles());
        let arrays = [!is_double, is_double].map(|is_it| is_it.then(|| result.buffer()));
        let points = points::absolute(job, count, arrays, Default::default())?;
        let moved = mesh.placement_at(job, &points)?.apply_to(mesh.clone())?;
        return Ok(Outcome { results: vec![result.id().clone()], ..Outcome::new(moved) });
    }
    if name == old.name() {
        result = result.with_role(old.role());
    }
    let inputs =
        [mesh.positions()].into_iter().chain(arguments.is_this_mesh("from").then_some(old));
    Ok(Outcome { traffic: None, ..Outcome::with(mesh.clone(), result)?.reading(inputs) })
}

/// The kernel's operator, which must be told a mesh, with a note on the distances.
pub(in crate::ops) fn completed_distance(kernel: Operator) -> Operator {
    kernel.requiring("to").followed_by(|job, outcome| {
        let Some(found) =
            outcome.results.first().and_then(|id| outcome.mesh.get(id.domain, &id.name))
        else {
            return Ok(());
        };
        let sizes = found.summary(job, Channel::Magnitude)?;
        let squares = columns::square(job, found.count(), found.column(Channel::Magnitude))?;
        let squares = Column::of(&squares, Scalar::F64).summary(job)?;
        if let (Some(mean), Some(squared), Some(most)) = (sizes.mean(), squares.mean(), sizes.max) {
            let [mean, rms, size] = [mean, squared.sqrt(), most.value].map(significant);
            let message =
                format!("mean {mean}, RMS {rms}, maximum {size} at vertex {}", most.index);
            outcome.notes.push(Finding::at(Domain::Vertex, most.index, message));
        }
        Ok(())
    })
}
