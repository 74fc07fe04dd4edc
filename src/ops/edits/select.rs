//! Operators that change the selection.

use glam::{DMat4, DVec2, DVec4};

use super::{domain_to_select, number, numbers, one_number, operator, selection_domain, text};
use crate::compute::{Channel, Progress, Scalar};
use crate::edit::{self, Region, SELECTION, Selection, Sight};
use crate::kernel::{Arguments, Outcome, Parameter};
use crate::mesh::{Attribute, AttributeId, Domain, Health, Mesh};
use crate::ops::{RustOperator, choice, flag, input};
use crate::{Error, Result, error::refuse};

pub(super) fn operators() -> Vec<RustOperator> {
    let mode = || {
        choice(
            "mode",
            &["replace", "add", "subtract", "intersect"],
            "What becomes of the selection so far.",
        )
    };
    let range = vec![
        input("attribute", &[], "Its elements are selected; for corners, their faces."),
        text("min", "-inf", "The least value that is selected. With nan, just the NaN are."),
        text("max", "inf", "The greatest value that is selected."),
        channel_parameter(),
        mode(),
    ];
    let listed = vec![
        text("indices", "0", "Numbers and ranges, as in 3,10-20."),
        selection_domain(),
        mode(),
    ];
    let actions = ["all", "none", "invert", "grow", "shrink", "component", "keep"];
    let action = choice(
        "action",
        &actions,
        "Component adds all that is connected. Keep only changes the domain.",
    );
    let seen = [vec![selection_domain(), mode()], view_parameters()].concat();
    vec![
        operator(
            "select",
            "Selects the elements whose value lies within a range.",
            range,
            by_range,
        ),
        operator("select_elements", "Selects elements by their numbers.", listed, by_number),
        operator(
            "select_health",
            "Selects the elements of one line of the health report.",
            vec![
                choice(
                    "line",
                    &Health::KEYS,
                    "Of duplicates all but the first, of components all but the largest.",
                ),
                mode(),
            ],
            by_health,
        ),
        operator(
            "select_view",
            "Selects within a box or a brush stroke, as seen by a camera.",
            seen,
            by_view,
        ),
        operator(
            "selection",
            "Changes the selection as a whole.",
            vec![action, selection_domain()],
            as_whole,
        ),
    ]
}

pub(super) fn channel_parameter() -> Parameter {
    choice(
        "component",
        &["auto", "x", "y", "z", "w", "magnitude"],
        "Auto is a scalar's value, and a vector's magnitude.",
    )
}

/// The numbers that `component` asks for.
pub(super) fn chosen_numbers(attribute: &Attribute, arguments: &Arguments) -> Result<Vec<f64>> {
    let [x, y, z, w] = [0, 1, 2, 3].map(Channel::Component);
    let width = attribute.value_type().components();
    let auto = if width == 1 { x } else { Channel::Magnitude };
    match arguments.choice("component", &[auto, x, y, z, w, Channel::Magnitude]) {
        Channel::Component(index) if index >= width => {
            refuse!("{} has only {width} components", attribute.id())
        }
        channel => edit::numbers(attribute, channel),
    }
}

pub(super) fn view_parameters() -> Vec<Parameter> {
    vec![
        text(
            "camera",
            "none",
            "Sixteen numbers: the rows that take a position to x w, y w, the depth, and w.",
        ),
        text(
            "path",
            "none",
            "Points of the picture, as x,y,x,y: a stroke, or two corners of a box.",
        ),
        number("radius", 0.0, [0.0, 1e4], "Of the brush. With 0, the path is a box."),
        text("clip", "none", "Four numbers of a plane, on whose positive side nothing counts."),
        flag("through", false, "Also reaches what is hidden."),
    ]
}

pub(super) fn coverage(mesh: &Mesh, domain: Domain, arguments: &Arguments) -> Result<Vec<f32>> {
    let finite = |key, has_length: &dyn Fn(usize) -> bool, expected| {
        numbers(
            arguments,
            key,
            |all| has_length(all.len()) && all.iter().all(|x| x.is_finite()),
            expected,
        )
    };
    let camera = DMat4::from_cols_slice(&finite("camera", &|n| n == 16, "16 numbers")?).transpose();
    let clip = finite("clip", &|n| n == 0 || n == 4, "none or 4 numbers")?;
    let path = finite("path", &|n| n > 0 && n.is_multiple_of(2), "pairs of numbers")?;
    let path: Vec<_> = path.chunks(2).map(DVec2::from_slice).collect();
    let region = match arguments.float("radius") {
        0.0 => Region::Box([path[0], path[path.len() - 1]]),
        radius => Region::Stroke(path, radius),
    };
    let sight = Sight {
        camera,
        clip: if clip.is_empty() { DVec4::ZERO } else { DVec4::from_slice(&clip) },
    };
    sight.coverage(mesh, domain, &region, arguments.flag("through"))
}

fn by_range(mesh: &Mesh, arguments: &Arguments, _: &Progress) -> Result<Outcome> {
    let attribute = &mesh.absolute(mesh.attribute(arguments.name("attribute"))?)?;
    let [low, high] = [one_number(arguments, "min")?, one_number(arguments, "max")?];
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

fn by_number(mesh: &Mesh, arguments: &Arguments, _: &Progress) -> Result<Outcome> {
    let domain = domain_to_select(mesh, arguments);
    let mut flags = vec![false; mesh.count(domain)];
    for word in arguments.name("indices").split([',', ' ']).filter(|word| !word.is_empty()) {
        let (first, last) = word.split_once('-').unwrap_or((word, word));
        let ends =
            first.parse::<i64>().ok().zip(last.parse().ok()).filter(|(first, last)| first <= last);
        let (first, last) = ends.ok_or_else(|| {
            Error::Usage(format!("`{word}` is no number and no range, as in 3,10-20"))
        })?;
        flags[mesh.checked_index(domain, first)? as usize
            ..=mesh.checked_index(domain, last)? as usize]
            .fill(true);
    }
    combined(mesh, Selection::new(domain, flags), arguments)
}

fn by_health(mesh: &Mesh, arguments: &Arguments, _: &Progress) -> Result<Outcome> {
    let key = arguments.choice("line", &Health::KEYS);
    let line =
        mesh.health()?.lines.into_iter().find(|line| line.key == key).expect("each key has a line");
    combined(mesh, Selection::listed(mesh, line.domain, line.elements), arguments)
}

fn by_view(mesh: &Mesh, arguments: &Arguments, _: &Progress) -> Result<Outcome> {
    let domain = domain_to_select(mesh, arguments);
    let flags = coverage(mesh, domain, arguments)?.into_iter().map(|weight| weight > 0.0).collect();
    combined(mesh, Selection::new(domain, flags), arguments)
}

fn as_whole(mesh: &Mesh, arguments: &Arguments, _: &Progress) -> Result<Outcome> {
    let domain = domain_to_select(mesh, arguments);
    let changes: [fn(Selection, &Mesh) -> Option<Selection>; 7] = [
        |own, _| Some(Selection::new(own.domain, vec![true; own.flags.len()])),
        |_, _| None,
        |own, _| Some(own.inverted()),
        |own, mesh| Some(own.grown(mesh)),
        |own, mesh| Some(own.inverted().grown(mesh).inverted()),
        |own, mesh| Some(own.connected(mesh)),
        |own, _| Some(own),
    ];
    selected(mesh, arguments.choice("action", &changes)(current(mesh, domain)?, mesh))
}

fn current(mesh: &Mesh, domain: Domain) -> Result<Selection> {
    Ok(Selection::of(mesh)?
        .map_or_else(|| Selection::listed(mesh, domain, []), |found| found.on(mesh, domain)))
}

fn combined(mesh: &Mesh, mut found: Selection, arguments: &Arguments) -> Result<Outcome> {
    let modes: [fn(bool, bool) -> bool; 4] =
        [|_, new| new, |old, new| old | new, |old, new| old & !new, |old, new| old & new];
    let mode = arguments.choice("mode", &modes);
    let before = current(mesh, found.domain)?;
    for (flag, old) in found.flags.iter_mut().zip(before.flags) {
        *flag = mode(old, *flag);
    }
    selected(mesh, Some(found))
}

fn selected(mesh: &Mesh, selection: Option<Selection>) -> Result<Outcome> {
    let results: Vec<_> =
        Selection::DOMAINS.map(|domain| AttributeId { domain, name: SELECTION.into() }).into();
    let heirs = results.iter().map(|id| (id.clone(), None)).collect();
    Ok(Outcome { results, heirs, ..Outcome::new(Selection::put(selection.as_ref(), mesh)?) })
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
