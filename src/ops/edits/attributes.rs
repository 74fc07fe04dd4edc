//! Operators that edit an attribute.

use super::select::{channel_parameters, chosen_channel, coverage, view_parameters};
use super::{element, handled, numbers};
use crate::color_map::{ColorMap, Coloring};
use crate::compute::{Channel, Job, Scalar};
use crate::edit::{self, Selection};
use crate::kernel::{Argument, Arguments, Outcome, Parameter, ParameterKind};
use crate::mesh::{Attribute, AttributeId, Domain, Mesh};
use crate::ops::{Operator, domain_or_auto};
use crate::{Result, error::refuse};

/// What a new colour is painted over.
const PRIMER: [f32; 3] = [0.8; 3];

pub(super) fn operators() -> Vec<Operator> {
    let attribute = || Parameter::input("attribute", &[], "The attribute.");
    let name = |default, help| Parameter::new("name", ParameterKind::Output, Some(default), help);
    let brush = vec![
        name("color", "The attribute to paint. If there is none, it is made on the vertices."),
        numbers("value", 1..=4, "1,0,0", "One number for a scalar, or three for a colour."),
        Parameter::with_default("strength", 1.0, "The share of the way to that value.")
            .within(0.0, 1.0),
    ];
    let [component, entry] = channel_parameters();
    let baking = vec![
        attribute(),
        Parameter::choice("map", &ColorMap::ALL.map(ColorMap::name), "The colour map."),
        numbers(
            "range",
            2..=2,
            "none",
            "The values at the map's ends, as low,high; without them, the least and the greatest.",
        ),
        Parameter::with_default("log", false, "Uses a logarithmic scale."),
        component,
        entry,
    ];
    let domain =
        Parameter::choice("domain", &Domain::ALL.map(Domain::name), "Where it is to live.");
    let one = vec![
        handled("The attribute."),
        element("index", "The element's number."),
        Parameter::with_default(
            "component",
            0,
            "Of a vector or an array, or of a matrix row by row.",
        )
        .within(0.0, 63.0),
        numbers("value", 1..=1, "0", "The new value."),
    ];
    let attachment = vec![
        Parameter::new(
            "file",
            ParameterKind::File,
            Some("values.npy"),
            "An NPY or CSV file with a row for each element.",
        ),
        name("auto", "What to call it. Auto takes a table's headings, or else the file's name."),
        domain_or_auto("Auto is the one with as many elements as there are rows."),
    ];
    vec![
        Operator::new("attach", "Adds the values of a file as an attribute.", attachment, attach)
            .on_host(),
        Operator::new(
            "paint",
            "Paints a value on the selection, or else everywhere; or along a stroke.",
            [brush, view_parameters()].concat(),
            paint,
        )
        .on_host(),
        Operator::new("set_value", "Changes one value.", one, set_value).on_host(),
        Operator::new(
            "rename",
            "Gives an attribute another name.",
            vec![handled("The attribute."), name("renamed", "The new name.")],
            rename,
        ),
        Operator::new(
            "freeze",
            "Keeps an attribute's values as they are, so that they never go stale and are never recomputed.",
            vec![handled("The attribute.")],
            |_, mesh, arguments| {
                let id = mesh.attribute(arguments.text("attribute"))?.id().clone();
                Ok(Outcome { inherited: vec![(id, None)], ..Outcome::new(mesh.clone()) })
            },
        ),
        Operator::new("remove", "Deletes an attribute.", vec![handled("The attribute.")], remove),
        Operator::new(
            "convert",
            "Copies an attribute to another domain: the mean of the values that touch each \
             element or, of integers, the commonest.",
            vec![attribute(), domain],
            convert,
        ),
        Operator::new("bake", "Stores a colour map's colours in vertex.color.", baking, bake)
            .on_host(),
    ]
}

/// For values that take over from those of `source`.
fn inheriting(mesh: &Mesh, result: Attribute, source: Option<&Attribute>) -> Result<Outcome> {
    let inherited = vec![(result.id().clone(), source.map(|found| found.id().clone()))];
    Ok(Outcome { inherited, ..Outcome::with(mesh.clone(), result)? })
}

fn paint(job: &mut Job, mesh: &Mesh, arguments: &Arguments) -> Result<Outcome> {
    let value = arguments.numbers("value");
    let name = arguments.text("name");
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
    let strength = arguments.float("strength") as f32;
    let weights = match (arguments.numbers("path"), Selection::of(job, mesh)?) {
        ([], None) => vec![strength; canvas.count()],
        ([], Some(selection)) => {
            let (own, each) =
                if domain == Domain::Corner { (Domain::Face, 3) } else { (domain, 1) };
            let flags = selection.on(job, mesh, own)?.flags;
            let weight = |&flag: &i32| std::iter::repeat_n(flag as f32 * strength, each);
            flags.host()?.iter().flat_map(weight).collect()
        }
        _ => {
            let shares = coverage(job, mesh, domain, arguments)?;
            shares.host::<f32>()?.iter().map(|share| share * strength).collect()
        }
    };
    inheriting(mesh, edit::painted(&canvas, value, &weights)?, existing)
}

fn attach(_: &mut Job, mesh: &Mesh, arguments: &Arguments) -> Result<Outcome> {
    let domain = Domain::named(arguments.text("domain"));
    let name = Some(arguments.text("name")).filter(|&name| name != "auto");
    let id = name.and_then(|name| AttributeId::try_from(name.to_owned()).ok());
    let (domain, name) = id.as_ref().map_or((domain, name), |id| (Some(id.domain), Some(&id.name)));
    let mut outcome = Outcome::new(mesh.clone());
    let Some(Argument::File(path, contents)) = arguments.get("file") else {
        unreachable!("it is a file")
    };
    let loaded = match contents {
        Some(bytes) => crate::io::parse_attributes(path, bytes, mesh, domain, name)?,
        None => crate::io::read_attributes(path, mesh, domain, name)?,
    };
    let file = path.display();
    outcome.warnings.extend(loaded.warnings.iter().map(|text| format!("{file}: {text}").into()));
    for found in loaded.attributes {
        if found.is_position() {
            refuse!("vertex.position cannot be attached: give it another name");
        }
        outcome.add(found)?;
    }
    Ok(outcome)
}

fn set_value(_: &mut Job, mesh: &Mesh, arguments: &Arguments) -> Result<Outcome> {
    let attribute = mesh.attribute(arguments.text("attribute"))?;
    let index = mesh.checked_index(attribute.domain(), arguments.int("index").into())? as usize;
    let component = arguments.int("component") as usize;
    let width = attribute.value_type().components();
    if component >= width {
        refuse!("{} has only {width} components", attribute.id());
    }
    let value = arguments.numbers("value")[0] - mesh.report_offset(attribute, component);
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

fn rename(_: &mut Job, mesh: &Mesh, arguments: &Arguments) -> Result<Outcome> {
    let old = mesh.attribute(arguments.text("attribute"))?;
    let name = arguments.text("name").trim();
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

fn remove(_: &mut Job, mesh: &Mesh, arguments: &Arguments) -> Result<Outcome> {
    let id = mesh.attribute(arguments.text("attribute"))?.id();
    let mut outcome = Outcome::new(mesh.clone());
    outcome.inherited.push((id.clone(), None));
    outcome.mesh.remove(id).map(|()| outcome)
}

fn convert(job: &mut Job, mesh: &Mesh, arguments: &Arguments) -> Result<Outcome> {
    let old = mesh.attribute(arguments.text("attribute"))?;
    let domain = Domain::named(arguments.text("domain")).expect("it is a choice of domains");
    check_free(mesh, domain, old.name())?;
    inheriting(mesh, edit::converted(job, mesh, &mesh.absolute(old)?, domain)?, Some(old))
}

fn bake(job: &mut Job, mesh: &Mesh, arguments: &Arguments) -> Result<Outcome> {
    let attribute = mesh.attribute(arguments.text("attribute"))?;
    let map = ColorMap::ALL
        .into_iter()
        .find(|map| map.name() == arguments.text("map"))
        .expect("it is a choice of maps");
    let is_logarithmic = arguments.flag("log");
    let values = edit::numbers(&mesh.absolute(attribute)?, chosen_channel(attribute, arguments)?)?;
    let values = match attribute.value_type().scalar() {
        Scalar::I32 | Scalar::U32 if map == ColorMap::Labels => Attribute::new(
            attribute.domain(),
            "",
            values.iter().map(|&x| x as i64 as i32).collect(),
        ),
        _ => Attribute::new(attribute.domain(), "", values),
    };
    let values = edit::numbers(
        &edit::converted(job, mesh, &values, Domain::Vertex)?,
        Channel::Component(0),
    )?;
    let usable = values.iter().filter(|&&x| x.is_finite() && (x > 0.0 || !is_logarithmic));
    let range = match *arguments.numbers("range") {
        [low, high] if low <= high && (high - low).is_finite() => [low, high],
        [_, _] => {
            return Err(crate::Error::Usage(
                "`range` must be the lower and then the higher end".into(),
            ));
        }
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
