//! Operators that change the selection.

use glam::{DMat4, DVec2, DVec4};

use super::{domain_to_select, numbers, selection_domain};
use crate::compute::{Channel, Job, Scalar};
use crate::edit::{self, Region, SELECTION, ScreenView, Selection};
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
    let range = vec![
        Parameter::input("attribute", &[], "Its elements are selected; for corners, their faces."),
        numbers(
            "min",
            1..=1,
            "-inf",
            "The least value that is selected. With nan, just the NaN are.",
        ),
        numbers("max", 1..=1, "inf", "The greatest value that is selected."),
        channel_parameter(),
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

pub(super) fn channel_parameter() -> Parameter {
    Parameter::choice(
        "component",
        &["auto", "x", "y", "z", "w", "magnitude"],
        "Auto is a scalar's value, and a vector's magnitude.",
    )
}

/// The numbers that `component` asks for.
pub(super) fn chosen_numbers(attribute: &Attribute, arguments: &Arguments) -> Result<Vec<f64>> {
    let width = attribute.value_type().components();
    let channel = match arguments.text("component") {
        "auto" if width == 1 => Channel::Component(0),
        word => "xyzw".find(word).map_or(Channel::Magnitude, Channel::Component),
    };
    match channel {
        Channel::Component(index) if index >= width => {
            refuse!("{} has only {width} components", attribute.id())
        }
        channel => edit::numbers(attribute, channel),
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

pub(super) fn coverage(mesh: &Mesh, domain: Domain, arguments: &Arguments) -> Result<Vec<f32>> {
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
    view.coverage(mesh, domain, &region, arguments.flag("through"))
}

fn by_range(_: &mut Job, mesh: &Mesh, arguments: &Arguments) -> Result<Outcome> {
    let attribute = &mesh.absolute(mesh.attribute(arguments.text("attribute"))?)?;
    let [low, high] = ["min", "max"].map(|key| arguments.numbers(key)[0]);
    // A typed 0.1 must equal the `f32` that is shown as 0.1.
    let is_single = attribute.value_type().scalar() == Scalar::F32;
    let stored = |x: f64| if is_single { f64::from(x as f32) } else { x };
    let is_wanted = |x: f64| {
        if low.is_nan() { x.is_nan() } else { (stored(low)..=stored(high)).contains(&stored(x)) }
    };
    let flags = chosen_numbers(attribute, arguments)?.into_iter().map(is_wanted).collect();
    let found = Selection::new(attribute.domain(), flags);
    let is_empty = !found.flags.contains(&true);
    let mut outcome = combined(mesh, found, arguments)?;
    if is_empty {
        outcome.warnings.push(format!("no value of {} is in that range", attribute.id()).into());
    }
    Ok(outcome)
}

fn by_number(_: &mut Job, mesh: &Mesh, arguments: &Arguments) -> Result<Outcome> {
    let domain = domain_to_select(mesh, arguments);
    let mut flags = vec![false; mesh.count(domain)];
    for &[first, last] in arguments.elements("indices") {
        mesh.checked_index(domain, last.into())?;
        flags[first as usize..=last as usize].fill(true);
    }
    combined(mesh, Selection::new(domain, flags), arguments)
}

fn by_health(_: &mut Job, mesh: &Mesh, arguments: &Arguments) -> Result<Outcome> {
    let key = arguments.text("line");
    let line =
        mesh.health()?.lines.into_iter().find(|line| line.key == key).expect("each key has a line");
    combined(mesh, Selection::listed(mesh, line.domain, line.elements), arguments)
}

fn by_view(_: &mut Job, mesh: &Mesh, arguments: &Arguments) -> Result<Outcome> {
    let domain = domain_to_select(mesh, arguments);
    let flags = coverage(mesh, domain, arguments)?.into_iter().map(|weight| weight > 0.0).collect();
    combined(mesh, Selection::new(domain, flags), arguments)
}

fn as_whole(_: &mut Job, mesh: &Mesh, arguments: &Arguments) -> Result<Outcome> {
    let domain = domain_to_select(mesh, arguments);
    let own = current(mesh, domain)?;
    let changed = match arguments.text("action") {
        "all" => Selection::new(own.domain, vec![true; own.flags.len()]),
        "none" => return selected(mesh, None),
        "invert" => own.inverted(),
        "grow" => own.grown(mesh),
        "shrink" => own.inverted().grown(mesh).inverted(),
        "component" => own.connected(mesh),
        _ => own,
    };
    selected(mesh, Some(changed))
}

fn current(mesh: &Mesh, domain: Domain) -> Result<Selection> {
    Ok(Selection::of(mesh)?
        .map_or_else(|| Selection::listed(mesh, domain, []), |found| found.on(mesh, domain)))
}

fn combined(mesh: &Mesh, mut found: Selection, arguments: &Arguments) -> Result<Outcome> {
    let mode: fn(bool, bool) -> bool = match arguments.text("mode") {
        "add" => |old, new| old | new,
        "subtract" => |old, new| old & !new,
        "intersect" => |old, new| old & new,
        _ => |_, new| new,
    };
    let before = current(mesh, found.domain)?;
    for (flag, old) in found.flags.iter_mut().zip(before.flags) {
        *flag = mode(old, *flag);
    }
    selected(mesh, Some(found))
}

fn selected(mesh: &Mesh, selection: Option<Selection>) -> Result<Outcome> {
    let results: Vec<_> =
        Selection::DOMAINS.map(|domain| AttributeId { domain, name: SELECTION.into() }).into();
    let inherited = results.iter().map(|id| (id.clone(), None)).collect();
    Ok(Outcome { results, inherited, ..Outcome::new(Selection::put(selection.as_ref(), mesh)?) })
}

/// A result that is called `selection` becomes the selection, whatever made it.
pub(in crate::ops) fn follow_result(outcome: Outcome) -> Result<Outcome> {
    let named =
        outcome.results.iter().filter(|id| id.name == SELECTION && id.domain != Domain::Corner);
    let [id] = named.collect::<Vec<_>>()[..] else { return Ok(outcome) };
    let selection =
        outcome.mesh.get(id.domain, SELECTION).map(Selection::where_not_zero).transpose()?;
    Ok(Outcome { mesh: Selection::put(selection.as_ref(), &outcome.mesh)?, ..outcome })
}
