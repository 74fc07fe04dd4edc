//! Operators that edit an attribute.

use super::select::{channel_parameter, chosen_numbers, coverage, view_parameters};
use super::{count, number, numbers, one_number, operator, text};
use crate::color_map::{ColorMap, Coloring};
use crate::compute::{Channel, Progress, Scalar};
use crate::edit::{self, Selection};
use crate::kernel::{Arguments, Outcome, Parameter, ParameterKind};
use crate::mesh::{Attribute, AttributeId, Domain, Mesh};
use crate::ops::{RustOperator, choice, chosen_domain, domain_or_auto, flag, input, whole_number};
use crate::{Result, error::refuse};

/// What a new colour is painted over.
const PRIMER: [f32; 3] = [0.8; 3];

pub(super) fn operators() -> Vec<RustOperator> {
    let attribute = || input("attribute", &[], "The attribute.");
    let name = |default, help| Parameter::new("name", ParameterKind::Output, Some(default), help);
    let brush = vec![
        name("color", "The attribute to paint. If there is none, it is made on the vertices."),
        text("value", "1,0,0", "One number for a scalar, or three for a colour."),
        number("strength", 1.0, [0.0, 1.0], "The share of the way to that value."),
    ];
    let baking = vec![
        attribute(),
        choice("map", &ColorMap::ALL.map(ColorMap::name), "The colour map."),
        text(
            "range",
            "none",
            "The values at the map's ends, as low,high; without them, the least and the greatest.",
        ),
        flag("log", false, "Uses a logarithmic scale."),
        channel_parameter(),
    ];
    let domain = choice("domain", &Domain::ALL.map(Domain::name), "Where it is to live.");
    let one = vec![
        attribute(),
        count("index", "The element's number."),
        whole_number("component", 0, Some([0.0, 3.0]), "Of a vector."),
        text("value", "0", "The new value."),
    ];
    let attachment = vec![
        text("file", "values.npy", "An NPY or CSV file with a row for each element."),
        name("auto", "What to call it. Auto takes a table's headings, or else the file's name."),
        domain_or_auto("Auto is the one with as many elements as there are rows."),
    ];
    vec![
        operator("attach", "Adds the values of a file as an attribute.", attachment, attach),
        operator(
            "paint",
            "Paints a value on the selection, or else everywhere; or along a stroke.",
            [brush, view_parameters()].concat(),
            paint,
        ),
        operator("set_value", "Changes one value.", one, set_value),
        operator(
            "rename",
            "Gives an attribute another name.",
            vec![attribute(), name("renamed", "The new name.")],
            rename,
        ),
        operator(
            "freeze",
            "Keeps an attribute's values as they are, so that they never go stale and are never recomputed.",
            vec![attribute()],
            |mesh, arguments, _| {
                let id = mesh.attribute(arguments.name("attribute"))?.id().clone();
                Ok(Outcome { heirs: vec![(id, None)], ..Outcome::new(mesh.clone()) })
            },
        ),
        operator("remove", "Deletes an attribute.", vec![attribute()], remove),
        operator(
            "convert",
            "Copies an attribute to another domain: the mean of the values that touch each \
             element or, of integers, the commonest.",
            vec![attribute(), domain],
            convert,
        ),
        operator("bake", "Stores a colour map's colours in vertex.color.", baking, bake),
    ]
}

fn inheriting(mesh: &Mesh, result: Attribute, source: Option<&Attribute>) -> Result<Outcome> {
    let mut outcome = Outcome::new(mesh.clone());
    outcome.add_heir(result, source).map(|()| outcome)
}

fn paint(mesh: &Mesh, arguments: &Arguments, _: &Progress) -> Result<Outcome> {
    let value =
        numbers(arguments, "value", |all| (1..=4).contains(&all.len()), "one to four numbers")?;
    let name = arguments.name("name");
    let vertices = mesh.count(Domain::Vertex);
    let existing = match mesh.attribute_preferring(name, Some(Domain::Vertex)) {
        Err(crate::Error::Missing { .. }) => None,
        found => Some(found?),
    };
    let name = name.strip_prefix("vertex.").unwrap_or(name);
    let canvas = match (existing, value.len()) {
        (Some(found), _) => found.clone(),
        (None, 1) => Attribute::new(Domain::Vertex, name, vec![0f32; vertices]),
        (None, _) => Attribute::new(Domain::Vertex, name, vec![PRIMER; vertices]),
    };
    let domain = canvas.domain();
    let width = canvas.value_type().components();
    if canvas.is_position() || value.len() != width && (value.len(), width) != (3, 4) {
        refuse!(
            "{} holds {}, and cannot be painted with {} numbers",
            canvas.id(),
            canvas.value_type(),
            value.len()
        );
    }
    let mut weights = match (arguments.name("path"), Selection::of(mesh)?) {
        ("none", None) => vec![1.0; canvas.count()],
        ("none", Some(selection)) if domain == Domain::Corner => selection
            .on(mesh, Domain::Face)
            .flags
            .iter()
            .flat_map(|&flag| [f32::from(flag); 3])
            .collect(),
        ("none", Some(selection)) => {
            selection.on(mesh, domain).flags.into_iter().map(f32::from).collect()
        }
        _ => coverage(mesh, domain, arguments)?,
    };
    let strength = arguments.float("strength") as f32;
    for weight in &mut weights {
        *weight *= strength;
    }
    inheriting(mesh, edit::painted(&canvas, &value, &weights)?, existing)
}

fn attach(mesh: &Mesh, arguments: &Arguments, _: &Progress) -> Result<Outcome> {
    let domain = chosen_domain(arguments);
    let name = Some(arguments.name("name")).filter(|&name| name != "auto");
    let id = name.and_then(|name| AttributeId::try_from(name.to_owned()).ok());
    let (domain, name) = id.as_ref().map_or((domain, name), |id| (Some(id.domain), Some(&id.name)));
    let mut outcome = Outcome::new(mesh.clone());
    let file = arguments.name("file");
    let loaded = crate::io::read_attributes(file.as_ref(), mesh, domain, name)?;
    outcome.warnings.extend(loaded.warnings.iter().map(|text| format!("{file}: {text}").into()));
    for found in loaded.attributes {
        if found.is_position() {
            refuse!("vertex.position cannot be attached: give it another name");
        }
        outcome.add(found)?;
    }
    Ok(outcome)
}

fn set_value(mesh: &Mesh, arguments: &Arguments, _: &Progress) -> Result<Outcome> {
    let attribute = mesh.attribute(arguments.name("attribute"))?;
    let index = mesh.checked_index(attribute.domain(), arguments.int("index").into())? as usize;
    let component = arguments.int("component") as usize;
    let width = attribute.value_type().components();
    if component >= width {
        refuse!("{} has only {width} components", attribute.id());
    }
    let value = one_number(arguments, "value")? - mesh.report_offset(attribute, component);
    inheriting(
        mesh,
        edit::with_value(attribute, index * width + component, value)?,
        Some(attribute),
    )
}

fn check_free(mesh: &Mesh, domain: Domain, name: &str) -> Result<()> {
    match mesh.get(domain, name) {
        Some(found) => refuse!("{} exists already: rename or remove that first", found.id()),
        None => Ok(()),
    }
}

fn rename(mesh: &Mesh, arguments: &Arguments, _: &Progress) -> Result<Outcome> {
    let old = mesh.attribute(arguments.name("attribute"))?;
    let name = arguments.name("name").trim();
    let name = name.strip_prefix(&format!("{}.", old.domain())).unwrap_or(name);
    if name.is_empty() {
        refuse!("the new name is empty");
    }
    check_free(mesh, old.domain(), name)?;
    let renamed =
        Attribute::from_buffer(old.domain(), name, old.value_type(), old.buffer().clone());
    let mut outcome = inheriting(mesh, renamed, Some(old))?;
    outcome.mesh.remove(old.id()).map(|()| outcome)
}

fn remove(mesh: &Mesh, arguments: &Arguments, _: &Progress) -> Result<Outcome> {
    let id = mesh.attribute(arguments.name("attribute"))?.id();
    let mut outcome = Outcome::new(mesh.clone());
    outcome.heirs.push((id.clone(), None));
    outcome.mesh.remove(id).map(|()| outcome)
}

fn convert(mesh: &Mesh, arguments: &Arguments, _: &Progress) -> Result<Outcome> {
    let old = mesh.attribute(arguments.name("attribute"))?;
    let domain = arguments.choice("domain", &Domain::ALL);
    check_free(mesh, domain, old.name())?;
    inheriting(mesh, edit::converted(mesh, &mesh.absolute(old)?, domain, old.name())?, Some(old))
}

fn bake(mesh: &Mesh, arguments: &Arguments, _: &Progress) -> Result<Outcome> {
    let attribute = mesh.attribute(arguments.name("attribute"))?;
    let map = arguments.choice("map", &ColorMap::ALL);
    let is_logarithmic = arguments.flag("log");
    let values = chosen_numbers(&mesh.absolute(attribute)?, arguments)?;
    let values = match attribute.value_type().scalar() {
        Scalar::I32 | Scalar::U32 if map == ColorMap::Labels => Attribute::new(
            attribute.domain(),
            "",
            values.iter().map(|&x| x as i64 as i32).collect(),
        ),
        _ => Attribute::new(attribute.domain(), "", values),
    };
    let values =
        edit::numbers(&edit::converted(mesh, &values, Domain::Vertex, "")?, Channel::Component(0))?;
    let usable = values.iter().filter(|&&x| x.is_finite() && (x > 0.0 || !is_logarithmic));
    let is_range = |all: &[f64]| {
        all.is_empty() || matches!(all, [low, high] if low <= high && (high - low).is_finite())
    };
    let given = numbers(arguments, "range", is_range, "the lower and the higher end, as in 0,2.5")?;
    let range = match given[..] {
        [low, high] => [low, high],
        _ => usable.fold([f64::MAX, f64::MIN], |[low, high], &x| [low.min(x), high.max(x)]),
    };
    if is_logarithmic && range[0] <= 0.0 {
        refuse!("a logarithmic scale needs a range above zero");
    }
    let coloring = Coloring { is_logarithmic, ..Coloring::new(map, range) };
    let colors =
        values.iter().map(|&value| coloring.color_of(value).map(|byte| f32::from(byte) / 255.0));
    inheriting(mesh, Attribute::new(Domain::Vertex, "color", colors.collect()), None)
}
