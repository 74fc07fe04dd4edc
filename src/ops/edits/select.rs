//! Operators that change the selection.

use glam::{DMat4, DVec2, DVec4};

use super::{domain_to_select, numbers, selection_domain};
use crate::compute::passes::selection;
use crate::compute::{Buffer, Channel, Column, Job, Scalar};
use crate::edit::{Region, SELECTION, ScreenView, Selection};
use crate::kernel::{Arguments, Outcome, Parameter, ParameterKind};
use crate::mesh::{Attribute, AttributeId, Domain, Health, Mesh};
use crate::ops::Operator;
use crate::{Error, Result, error::refuse};

pub(super) fn operators() -> Vec<Operator> {
    let mode = || {
        Parameter::choice(
            "mode",
            &["replace", "add", "subtract", "intersect"],
            "What becomes of the selection so far.",
        )
    };
    let [component, entry] = channel_parameters();
    let range = vec![
        Parameter::input("attribute", &[], "Its elements are selected; for corners, their faces."),
        numbers(
            "min",
            1..=1,
            "-inf",
            "The least value that is selected. With nan, just the NaN are.",
        ),
        numbers("max", 1..=1, "inf", "The greatest value that is selected."),
        component,
        entry,
        mode(),
    ];
    let listed = vec![
        Parameter::new(
            "indices",
            ParameterKind::Elements,
            Some("0"),
            "Numbers and ranges, as in 3,10-20.",
        ),
        selection_domain(),
        mode(),
    ];
    let actions = ["all", "none", "invert", "grow", "shrink", "component", "keep"];
    let action = Parameter::choice(
        "action",
        &actions,
        "Component adds all that is connected. Keep only changes the domain.",
    );
    let seen = [vec![selection_domain(), mode()], view_parameters()].concat();
    vec![
        Operator::new(
            "select",
            "Selects the elements whose value lies within a range.",
            range,
            by_range,
        ),
        Operator::new("select_elements", "Selects elements by their numbers.", listed, by_number),
        Operator::new(
            "select_health",
            "Selects the elements of one line of the health report.",
            vec![
                Parameter::choice(
                    "line",
                    &Health::KEYS,
                    "Of duplicates all but the first, of components all but the largest.",
                ),
                mode(),
            ],
            by_health,
        ),
        Operator::new(
            "select_view",
            "Selects within a box or a brush stroke, as seen by a camera.",
            seen,
            by_view,
        ),
        Operator::new(
            "selection",
            "Changes the selection as a whole.",
            vec![action, selection_domain()],
            as_whole,
        ),
    ]
}

pub(super) fn channel_parameters() -> [Parameter; 2] {
    [
        Parameter::choice(
            "component",
            &["auto", "x", "y", "z", "w", "magnitude", "determinant"],
            "Auto is a scalar's value, and the magnitude of anything else.",
        ),
        Parameter::with_default(
            "entry",
            -1,
            "An entry of an array, or of a matrix row by row, from 0. With -1, `component` counts.",
        )
        .within(-1.0, 63.0),
    ]
}

/// The one that those ask for.
pub(super) fn chosen_channel(attribute: &Attribute, arguments: &Arguments) -> Result<Channel> {
    let (id, value_type) = (attribute.id(), attribute.value_type());
    let width = value_type.components();
    let channel = match (usize::try_from(arguments.int("entry")), arguments.text("component")) {
        (Ok(entry), _) => Channel::Component(entry),
        (_, "auto") if width == 1 => Channel::Component(0),
        (_, "determinant") => Channel::Determinant,
        (_, word) => "xyzw".find(word).map_or(Channel::Magnitude, Channel::Component),
    };
    match channel {
        Channel::Component(index) if index >= width => refuse!("{id} has only {width} components"),
        Channel::Determinant if value_type.rows().is_none() => {
            refuse!("{id} holds {value_type}, and only a matrix has a determinant")
        }
        channel => Ok(channel),
    }
}

pub(super) fn view_parameters() -> Vec<Parameter> {
    let hidden =
        |name, counts, help| Parameter { is_hidden: true, ..numbers(name, counts, "none", help) };
    vec![
        hidden(
            "camera",
            16..=16,
            "The rows of the matrix that takes a position to x·w, y·w, the depth and w.",
        ),
        hidden(
            "path",
            2..=usize::MAX,
            "Points of the picture, as x,y,x,y: a stroke, or two corners of a box.",
        ),
        Parameter::with_default("radius", 0.0, "The brush's radius. With 0, the path is a box.")
            .within(0.0, 1e4),
        hidden("clip", 4..=4, "A plane. Nothing on its positive side is reached."),
        Parameter::with_default("through", false, "Also reaches what is hidden."),
    ]
}

pub(super) fn coverage(
    job: &mut Job,
    mesh: &Mesh,
    domain: Domain,
    arguments: &Arguments,
) -> Result<Buffer> {
    let all @ [camera, clip, path] = ["camera", "clip", "path"].map(|key| arguments.numbers(key));
    let is_finite = all.concat().iter().all(|x| x.is_finite());
    if camera.is_empty() || path.is_empty() || path.len() % 2 == 1 || !is_finite {
        let needs = "`camera` must be 16 numbers and `path` pairs of numbers, all of them finite";
        return Err(Error::Usage(needs.into()));
    }
    let camera = DMat4::from_cols_slice(camera).transpose();
    let path: Vec<_> = path.chunks(2).map(DVec2::from_slice).collect();
    let region = match arguments.float("radius") {
        0.0 => Region::Box([path[0], path[path.len() - 1]]),
        radius => Region::Stroke(path, radius),
    };
    let view = ScreenView {
        camera,
        clip: if clip.is_empty() { DVec4::ZERO } else { DVec4::from_slice(clip) },
    };
    view.coverage(job, mesh, domain, &region, arguments.flag("through"))
}

fn by_range(job: &mut Job, mesh: &Mesh, arguments: &Arguments) -> Result<Outcome> {
    let attribute = &mesh.absolute(mesh.attribute(arguments.text("attribute"))?)?;
    let [low, high] = ["min", "max"].map(|key| arguments.numbers(key)[0]);
    let column = attribute.column(chosen_channel(attribute, arguments)?);
    let flags = selection::within(job, attribute.count(), column, low, high)?;
    let found = Selection::new(job, attribute.domain(), flags)?;
    let is_empty = found.members(job)?.count()? == 0;
    let mut outcome = combined(job, mesh, found, arguments)?;
    if is_empty {
        outcome.warnings.push(format!("no value of {} is in that range", attribute.id()).into());
    }
    Ok(outcome)
}

fn by_number(job: &mut Job, mesh: &Mesh, arguments: &Arguments) -> Result<Outcome> {
    let (domain, ranges) = (domain_to_select(mesh, arguments), arguments.elements("indices"));
    let found = Selection::in_ranges(job, mesh, domain, ranges)?;
    ranges.iter().try_for_each(|&[_, last]| mesh.checked_index(domain, last.into()).map(drop))?;
    combined(job, mesh, found, arguments)
}

fn by_health(job: &mut Job, mesh: &Mesh, arguments: &Arguments) -> Result<Outcome> {
    let key = arguments.text("line");
    let lines = match key {
        Health::INTERSECTIONS => vec![mesh.intersection_line(job)?],
        _ => mesh.examine(job)?.lines,
    };
    let line = lines.iter().find(|line| line.key == key).expect("each key has a line");
    let found = Selection::listed(job, mesh, line.domain, &line.elements)?;
    combined(job, mesh, found, arguments)
}

fn by_view(job: &mut Job, mesh: &Mesh, arguments: &Arguments) -> Result<Outcome> {
    let domain = domain_to_select(mesh, arguments);
    let weights = coverage(job, mesh, domain, arguments)?;
    let flags =
        selection::where_not_zero(job, weights.word_count(), Column::of(&weights, Scalar::F32))?;
    combined(job, mesh, Selection { domain, flags }, arguments)
}

fn as_whole(job: &mut Job, mesh: &Mesh, arguments: &Arguments) -> Result<Outcome> {
    if arguments.text("action") == "none" {
        return Ok(selected(Selection::removed_from(mesh)?));
    }
    let own = current(job, mesh, domain_to_select(mesh, arguments))?;
    let changed = match arguments.text("action") {
        "all" => own.combined(job, &own, |_, _| true)?,
        "invert" => own.inverted(job)?,
        "grow" => own.grown(job, mesh)?,
        "shrink" => own.inverted(job)?.grown(job, mesh)?.inverted(job)?,
        "component" => own.connected(job, mesh)?,
        _ => own,
    };
    changed.put(job, mesh).map(selected)
}

fn current(job: &mut Job, mesh: &Mesh, domain: Domain) -> Result<Selection> {
    match Selection::of(job, mesh)? {
        Some(found) => found.on(job, mesh, domain),
        None => Selection::in_ranges(job, mesh, domain, &[]),
    }
}

fn combined(
    job: &mut Job,
    mesh: &Mesh,
    found: Selection,
    arguments: &Arguments,
) -> Result<Outcome> {
    let rule: fn(bool, bool) -> bool = match arguments.text("mode") {
        "add" => |old, new| old | new,
        "subtract" => |old, new| old & !new,
        "intersect" => |old, new| old & new,
        _ => return found.put(job, mesh).map(selected),
    };
    current(job, mesh, found.domain)?.combined(job, &found, rule)?.put(job, mesh).map(selected)
}

/// For a mesh whose selection has changed.
fn selected(mesh: Mesh) -> Outcome {
    let results: Vec<_> =
        Selection::DOMAINS.map(|domain| AttributeId { domain, name: SELECTION.into() }).into();
    let inherited = results.iter().map(|id| (id.clone(), None)).collect();
    Outcome { results, inherited, ..Outcome::new(mesh) }
}

/// A result that is called `selection` becomes the selection, whatever made it.
pub(crate) fn follow_result(job: &mut Job, outcome: Outcome) -> Result<Outcome> {
    let named =
        outcome.results.iter().filter(|id| id.name == SELECTION && id.domain != Domain::Corner);
    let [id] = named.collect::<Vec<_>>()[..] else { return Ok(outcome) };
    let mesh = match outcome.mesh.get(id.domain, SELECTION) {
        Some(found) => Selection::where_not_zero(job, found)?.put(job, &outcome.mesh)?,
        None => Selection::removed_from(&outcome.mesh)?,
    };
    Ok(Outcome { mesh, ..outcome })
}
