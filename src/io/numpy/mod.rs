//! NumPy's NPZ: a ZIP archive with an NPY file for each array.

mod array;
mod stack;
mod values;
mod write;

use std::collections::HashSet;
use std::io::{Cursor, Read};

pub(crate) use array::NpyArray;
pub(crate) use stack::Stack;
pub(super) use write::write;

use super::colors::full_scale;
use super::draft::{Draft, check_point};
use super::polygons::Polygons;
use super::words::quote;
use crate::compute::{Progress, Scalar};
use crate::mesh::{Attribute, AttributeId, Domain, Role};
use crate::{Error, Result, error::refuse};

/// An archive may expand to this many bytes, or to so many times its own size.
const FREE_BYTES: u64 = 256 << 20;
const MOST_EXPANSION: u64 = 200;

/// What people call the two arrays, in any case.
const POSITION_KEYS: [&str; 6] =
    ["vertex.position", "vertices", "v", "verts", "points", "positions"];
const FACE_KEYS: [&str; 4] = ["faces", "f", "triangles", "tris"];

pub(super) fn read_mesh(bytes: &[u8], progress: &Progress) -> Result<Draft> {
    let mut draft = Draft::default();
    let mut arrays = arrays(bytes, progress)?;
    let listed: Vec<_> = arrays.iter().take(20).map(|found| quote(&found.0)).collect();
    let mut take = |names: &[&str]| {
        let mut named = |wanted: &&str| {
            arrays.extract_if(.., |found| found.0.eq_ignore_ascii_case(wanted)).next()
        };
        names
            .iter()
            .find_map(&mut named)
            .map(|(name, array)| Ok::<_, Error>((name, array?)))
            .transpose()
    };
    let Some((name, points)) = take(&POSITION_KEYS)? else {
        refuse!("it has no array `{}`, but only {}", POSITION_KEYS.join("`, `"), listed.join(", "))
    };
    let faces = take(&FACE_KEYS)?;
    let edges = take(&["edges"])?;
    let frames = stack::frame_count(&points, faces.as_ref().map(|found| &found.1));
    let points = match frames {
        Some(_) => draft.stacked.push_mut((POSITION_KEYS[0].into(), points)).1.slice(0)?,
        None => points,
    };
    let points = points.numbers_in_rows_of(3..=3).map_err(|error| within(&name, error))?;
    let check = |(vertex, &point)| {
        check_point(point).map_err(|cause| Error::Invalid(format!("vertex {vertex}: {cause}")))
    };
    draft.points = points.as_chunks().0.iter().enumerate().map(check).collect::<Result<_>>()?;
    let indices = |(name, array): &(String, NpyArray), widths| {
        array.indices_below(draft.points.len(), widths).map_err(|error| within(name, error))
    };
    if let Some(faces) = faces {
        let corners = indices(&faces, 3..=super::polygons::MAX_CORNERS)?;
        draft.polygons = Polygons::of_equal_size(corners, faces.1.rows());
    }
    let edges = edges.map(|edges| indices(&edges, 2..=2)).transpose()?;
    draft.edges = edges.map(|ends| ends.as_chunks().0.to_vec());
    for (name, array) in arrays {
        let is_stacked = |array: &&NpyArray| {
            let fits = |rows| Domain::ALL.iter().any(|&own| rows_of(&draft, own) == Some(rows));
            !name.starts_with("macro.") && frames.is_some_and(|all| stack::holds(array, all, fits))
        };
        if let Some(array) = array.as_ref().ok().filter(is_stacked) {
            draft.stacked.push((name, array.clone()));
            continue;
        }
        match (AttributeId::try_from(name.clone()), name.strip_prefix("macro.")) {
            (_, Some(own)) => {
                draft.macros.push(array?.into_macro(own).map_err(|error| within(&name, error))?)
            }
            (Ok(id), _) => {
                let attribute =
                    attribute(&draft, array?, id).map_err(|error| within(&name, error))?;
                draft.attributes.push(attribute);
            }
            _ => match array.and_then(|array| by_its_rows(&draft, array, &name)) {
                Ok(attribute) => draft.attributes.push(attribute),
                Err(cause) => draft.warn(format!("ignored the array {cause}")),
            },
        }
    }
    Ok(draft)
}

fn rows_of(draft: &Draft, domain: Domain) -> Option<usize> {
    match domain {
        Domain::Vertex => Some(draft.points.len()),
        Domain::Edge => draft.edges.as_ref().map(Vec::len),
        Domain::Face => Some(draft.polygons.count()),
        Domain::Corner => Some(draft.polygons.corners.len()),
    }
}

fn attribute(
    draft: &Draft,
    array: NpyArray,
    AttributeId { domain, name }: AttributeId,
) -> Result<Attribute> {
    let expected = rows_of(draft, domain);
    let array = array.with_rows(draft.polygons.corners.len(), |rows| {
        expected.is_none_or(|expected| expected == rows) && (rows > 1 || expected.is_some())
    });
    if let Some(expected) = expected.filter(|&expected| expected != array.rows()) {
        refuse!("{}, but there are {expected} {}", array.describe(), domain.plural());
    }
    array.into_attribute(domain, &name)
}

/// For an array whose name has no domain.
fn by_its_rows(draft: &Draft, array: NpyArray, name: &str) -> Result<Attribute> {
    let fitting = |rows| {
        [Domain::Vertex, Domain::Face]
            .into_iter()
            .filter(move |&domain| rows_of(draft, domain) == Some(rows))
    };
    let array = array.with_rows(draft.polygons.corners.len(), |rows| fitting(rows).count() > 0);
    let attribute = match Vec::from_iter(fitting(array.rows()))[..] {
        [domain] if name != "position" => {
            array.into_attribute(domain, name).and_then(|found| conventional(draft, found))
        }
        _ => Err(Error::Invalid(format!("{}, and its name is not domain.name", array.describe()))),
    };
    attribute.map_err(|cause| within(name, cause))
}

/// `normals` and `vertex_colors` become `normal` and `color`, as other formats give them.
fn conventional(draft: &Draft, attribute: Attribute) -> Result<Attribute> {
    let (domain, width) = (attribute.domain(), attribute.value_type().components());
    let lower = attribute.name().to_lowercase();
    let name = match (lower.trim_start_matches(&format!("{}_", domain.name())), width) {
        ("normal" | "normals", 3) => "normal",
        ("color" | "colors" | "colours", 3 | 4) => "color",
        _ => return Ok(attribute),
    };
    let is_taken =
        draft.attributes.iter().any(|found| (found.domain(), found.name()) == (domain, name));
    if is_taken || attribute.value_type().rows().is_some() {
        return Ok(attribute);
    }
    in_singles(&attribute, name)
}

/// Under this name, and as the `f32` that files and shaders take. Colours run to 1.
fn in_singles(attribute: &Attribute, name: &str) -> Result<Attribute> {
    let numbers = attribute.values_at(&Vec::from_iter(0..attribute.count() as u32))?;
    let mut floats: Vec<_> = numbers.into_iter().map(|x| x as f32).collect();
    let is_color = Role::of_name(&AttributeId { domain: attribute.domain(), name: name.into() })
        == Role::Color;
    let full = if is_color { full_scale(floats.iter().copied()) } else { 1.0 };
    floats.iter_mut().for_each(|x| *x /= full);
    let value_type = attribute.value_type().with_scalar(Scalar::F32);
    Ok(Attribute::from_buffer(attribute.domain(), name, value_type, floats.into()))
}

fn within(name: &str, cause: impl std::fmt::Display) -> Error {
    Error::Invalid(format!("{}: {cause}", quote(name)))
}

/// One that holds no numbers is a fault only if it is needed.
fn arrays(bytes: &[u8], progress: &Progress) -> Result<Vec<(String, Result<NpyArray>)>> {
    let broken = |cause| {
        Error::Invalid(format!(
            "it is no ZIP archive, or is cut off at byte {}: {cause}",
            bytes.len()
        ))
    };
    let mut archive = zip::ZipArchive::new(Cursor::new(bytes)).map_err(broken)?;
    let sizes = (0..archive.len())
        .map(|index| archive.by_index_raw(index).map(|entry| u128::from(entry.size())));
    let total = sizes.sum::<Result<u128, _>>().map_err(broken)?;
    let allowed = FREE_BYTES.max(MOST_EXPANSION * bytes.len() as u64);
    if total > allowed.into() {
        refuse!(
            "it would expand to {total} bytes, and the limit for a file of its size is {allowed}"
        );
    }
    crate::compute::require_memory(3 * total as usize, "its arrays")?;
    let mut arrays = Vec::new();
    let mut names = HashSet::new();
    let count = archive.len();
    for index in 0..count {
        progress.report("unpacking", index, count)?;
        let entry = archive.by_index(index).map_err(broken)?;
        let name = String::from_utf8_lossy(entry.name_raw()).into_owned();
        let name = name.strip_suffix(".npy").unwrap_or(&name).to_owned();
        let size = entry.size();
        let mut contents = Vec::with_capacity(size as usize + 1);
        entry.take(size + 1).read_to_end(&mut contents).map_err(|cause| within(&name, cause))?;
        if !names.insert(name.clone()) {
            return Err(within(&name, "there are two arrays of this name"));
        }
        arrays
            .push((name.clone(), NpyArray::parse(&contents).map_err(|error| within(&name, error))));
    }
    Ok(arrays)
}
