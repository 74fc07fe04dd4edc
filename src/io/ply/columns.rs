//! From PLY's scalar properties to attributes: which of them together make a vector.

use super::header::Kind;
use super::{CORNER, SIDE};
use crate::compute::{Scalar, Value, ValueType, with_scalar};
use crate::io::colors::{color_attribute, full_scale};
use crate::io::draft::Draft;
use crate::io::polygons::Polygons;
use crate::io::words::quote;
use crate::mesh::{Attribute, Domain};

const NORMALS: [[&str; 3]; 1] = [["nx", "ny", "nz"]];
const UVS: [[&str; 2]; 4] =
    [["s", "t"], ["u", "v"], ["texture_u", "texture_v"], ["texture_s", "texture_t"]];
const COLORS: [[&str; 3]; 3] =
    [["red", "green", "blue"], ["diffuse_red", "diffuse_green", "diffuse_blue"], ["r", "g", "b"]];

/// A Gaussian splat has its colour as the coefficients of the first spherical harmonic, 1 / (2√π).
const SPLAT_COLOR: [&str; 3] = ["f_dc_0", "f_dc_1", "f_dc_2"];
const FIRST_HARMONIC: f64 = std::f64::consts::FRAC_2_SQRT_PI / 4.0;

/// All values of one property.
pub(super) struct Column {
    name: String,
    kind: Kind,
    pub values: Vec<f64>,
}

impl Column {
    pub fn new(name: &str, kind: Kind) -> Self {
        Self { name: name.into(), kind, values: Vec::new() }
    }

    fn scalar(&self) -> Scalar {
        match self.kind {
            Kind::I8 | Kind::I16 | Kind::I32 => Scalar::I32,
            Kind::U8 | Kind::U16 | Kind::U32 => Scalar::U32,
            Kind::F32 => Scalar::F32,
            Kind::F64 => Scalar::F64,
            Kind::I64 | Kind::U64 if self.values.iter().all(|&x| f64::from(x as i32) == x) => {
                Scalar::I32
            }
            Kind::I64 | Kind::U64 => Scalar::F64,
        }
    }

    fn floats(&self) -> impl Iterator<Item = f32> + Clone {
        self.values.iter().map(|&value| value as f32)
    }

    /// The value of full brightness in the channels `all`, which this is one of. Integers run to 255,
    /// or to 65,535 if they have sixteen bits.
    fn full_scale(&self, all: &[Self]) -> f32 {
        match self.kind {
            Kind::F32 | Kind::F64 => full_scale(all.iter().flat_map(Self::floats)),
            Kind::U16 => 65535.0,
            _ => 255.0,
        }
    }
}

pub(super) fn add_attributes(draft: &mut Draft, domain: Domain, mut columns: Vec<Column>) {
    if domain == Domain::Edge {
        let Some([from, to]) =
            take(&mut columns, &[["vertex1", "vertex2"]]).filter(|_| draft.edges.is_none())
        else {
            return draft
                .warn("ignored edges that have no vertex1 and vertex2, or are given twice");
        };
        // A negative index wraps to one that no vertex has.
        let ends = from.values.iter().zip(&to.values);
        draft.edges = Some(ends.map(|(&a, &b)| [a, b].map(|end| end as i64 as u32)).collect());
    }
    if domain == Domain::Face {
        let of_corners = take_by_corner(&mut columns, CORNER, &draft.polygons);
        let of_sides = match draft.edges {
            None => take_by_corner(&mut columns, SIDE, &draft.polygons),
            Some(_) => Vec::new(),
        };
        add_columns(draft, Domain::Corner, of_corners);
        if !of_sides.is_empty() {
            let corners = &draft.polygons.corners;
            let sides =
                draft.polygons.ranges().flat_map(|range| range.clone().zip(range.cycle().skip(1)));
            draft.edges = Some(sides.map(|(from, to)| [corners[from], corners[to]]).collect());
            add_columns(draft, Domain::Edge, of_sides);
        }
    }
    add_columns(draft, domain, columns);
}

/// Removes each run of `{word}0_name`, `{word}1_name` and so on that covers the largest polygon, and
/// gives it as one column with a value for each corner.
fn take_by_corner(columns: &mut Vec<Column>, word: &str, polygons: &Polygons) -> Vec<Column> {
    let names = columns
        .iter()
        .filter_map(|column| column.name.strip_prefix(&format!("{word}0_")).map(String::from));
    let names: Vec<_> = names.collect();
    let largest =
        names.first().and_then(|_| polygons.ranges().map(|range| range.len()).max()).unwrap_or(0);
    let take = |name: String| {
        let place = |corner| {
            columns.iter().position(|column| column.name == format!("{word}{corner}_{name}"))
        };
        let places: Vec<_> = (0..largest).map(place).collect::<Option<_>>()?;
        let cells = polygons
            .ranges()
            .enumerate()
            .flat_map(|(face, range)| places[..range.len()].iter().map(move |&at| (at, face)));
        let kind = columns[*places.first()?].kind;
        let values = cells.map(|(at, face)| columns[at].values[face]).collect();
        let mut index = 0..;
        columns.retain(|_| index.next().is_some_and(|at| !places.contains(&at)));
        Some(Column { name, kind, values })
    };
    names.into_iter().filter_map(take).collect()
}

fn add_columns(draft: &mut Draft, domain: Domain, mut columns: Vec<Column>) {
    let mut conventional = Vec::new();
    if let Some(normal) = take(&mut columns, &NORMALS) {
        conventional.push(interleave(domain, "normal", <[f32; 3]>::TYPE, &normal));
    }
    if let Some(uv) = take(&mut columns, if domain == Domain::Vertex { &UVS } else { &[] }) {
        conventional.push(interleave(domain, "uv", <[f32; 2]>::TYPE, &uv));
    }
    if let Some(channels) = take(&mut columns, &COLORS) {
        let alpha = take(&mut columns, &[["alpha"], ["diffuse_alpha"]]);
        let alpha = alpha.as_ref().map(|all @ [alpha]| (&alpha.values, alpha.full_scale(all)));
        let full = channels[0].full_scale(&channels);
        let color = |i: usize| {
            let [red, green, blue] =
                channels.each_ref().map(|channel| channel.values[i] as f32 / full);
            [red, green, blue, alpha.map_or(1.0, |(values, full)| values[i] as f32 / full)]
        };
        conventional
            .push(color_attribute(domain, (0..channels[0].values.len()).map(color).collect()));
    } else if let [Some(red), Some(green), Some(blue)] =
        SPLAT_COLOR.map(|name| columns.iter().find(|column| column.name == name))
    {
        let color = |i: usize| {
            [red, green, blue].map(|channel| (0.5 + FIRST_HARMONIC * channel.values[i]) as f32)
        };
        conventional.push(Attribute::new(
            domain,
            "color",
            (0..red.values.len()).map(color).collect(),
        ));
    }
    let is_rounded = |column: &&Column| {
        matches!(column.kind, Kind::I64 | Kind::U64)
            && column.values.iter().any(|x| x.abs() > 2f64.powi(53))
    };
    for column in columns.iter().filter(is_rounded) {
        let name = quote(&column.name);
        draft.warn(format!("{name} has integers beyond 2^53, which were rounded to doubles"));
    }

    let mut found = Vec::<Attribute>::new();
    let mut rest = columns.as_slice();
    while !rest.is_empty() {
        let (wanted, shape) = leading_value(rest).unwrap_or((&rest[0].name, f64::TYPE));
        let width = shape.components();
        // Where bytes cannot hold a colour, `write` adds the exact one as a vector.
        conventional.retain(|other| width == 1 || other.name() != wanted);
        let mut name = wanted.to_owned();
        let is_taken = |name: &str| {
            (domain, name) == (Domain::Vertex, "position")
                || conventional.iter().chain(&found).any(|other| other.name() == name)
        };
        if is_taken(&name) {
            name = (found.len() + 2..)
                .map(|n| format!("{wanted}_{n}"))
                .find(|n| !is_taken(n))
                .unwrap_or(name);
            let [old, new] = [wanted, &name].map(quote);
            draft.warn(format!("the name {old} is taken, so that property is {new}"));
        }
        let scalars = rest[..width].iter().map(Column::scalar);
        let scalar = scalars.max_by_key(|&scalar| scalar == Scalar::F64).expect("it has a column");
        found.push(interleave(domain, &name, shape.with_scalar(scalar), &rest[..width]));
        rest = &rest[width..];
    }
    draft.attributes.extend(conventional.into_iter().chain(found));
}

/// Removes the columns of the first set of names that is complete.
fn take<const N: usize>(columns: &mut Vec<Column>, sets: &[[&str; N]]) -> Option<[Column; N]> {
    let place = |columns: &[Column], name: &str| {
        columns.iter().position(|column| column.name.eq_ignore_ascii_case(name))
    };
    let names =
        sets.iter().find(|names| names.iter().all(|name| place(columns, name).is_some()))?;
    Some(names.map(|name| columns.remove(place(columns, name).expect("found above"))))
}

/// The name and shape of `name_x`, `name_y` and so on, if the columns start with such a run.
fn leading_value(columns: &[Column]) -> Option<(&str, ValueType)> {
    let alike = columns.iter().take_while(|column| column.kind == columns[0].kind);
    ValueType::leading('_', alike.map(|column| column.name.as_str()))
        .filter(|found| !found.0.is_empty())
}

fn interleave(domain: Domain, name: &str, value_type: ValueType, columns: &[Column]) -> Attribute {
    let rows = 0..columns[0].values.len();
    let values = rows.flat_map(|row| columns.iter().map(move |column| column.values[row]));
    let buffer = with_scalar!(value_type.scalar(), T => values.map(|value| value as T).collect::<Vec<_>>().into());
    Attribute::from_buffer(domain, name, value_type, buffer)
}
