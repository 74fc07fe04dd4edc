//! Named runs of faces, such as groups and materials, and a material's texture.

use std::collections::{BTreeMap, HashMap};

use super::colors::PLAIN;
use super::draft::Draft;
use super::omissions::Omissions;
use crate::Result;
use crate::compute::{Buffer, Value};
use crate::error::refuse;
use crate::mesh::{Attribute, Domain, Mesh};

#[derive(Default)]
pub(super) struct Labels {
    /// Numbered in order of first use.
    pub numbers: HashMap<String, i32>,
    /// The polygon from which each holds.
    switches: Vec<(usize, i32)>,
}

impl Labels {
    pub fn switch(&mut self, name: &str, first_polygon: usize) {
        let next = self.numbers.len() as i32;
        self.switches.push((first_polygon, *self.numbers.entry(name.into()).or_insert(next)));
    }

    /// For each polygon; -1 before the first name. `None` if no polygon has one.
    pub fn of_polygons(&self, polygons: usize) -> Option<Vec<i32>> {
        self.switches.first().filter(|first| first.0 < polygons)?;
        let mut labels = Vec::with_capacity(polygons);
        let mut current = -1;
        for &(first, label) in self.switches.iter().chain(&[(polygons, -1)]) {
            labels.resize(first, std::mem::replace(&mut current, label));
        }
        Some(labels)
    }

    pub fn add_to(self, draft: &mut Draft, attribute: &str) {
        let Some(labels) = self.of_polygons(draft.polygons.count()) else { return };
        let mut names = vec![String::new(); self.numbers.len()];
        for (name, number) in self.numbers {
            names[number as usize] = name;
        }
        draft.attributes.push(Attribute::new(Domain::Face, attribute, labels));
        draft.dressing.names.insert(attribute.into(), names);
    }
}

/// Adds `face.color`, if any of the materials has one.
pub(super) fn add_material_colors(
    draft: &mut Draft,
    materials: &[i32],
    colors: &[Option<[f32; 3]>],
) {
    if colors.iter().all(Option::is_none) {
        return;
    }
    let color = |&material: &i32| *colors.get(usize::try_from(material).ok()?)?;
    match materials.iter().filter(|material| color(material).is_none()).count() {
        0 => {}
        bare => draft.warnings.push(format!("{bare} faces have no material colour, and got grey")),
    }
    let colors = materials.iter().map(|material| color(material).unwrap_or(PLAIN));
    draft.attributes.push(Attribute::new::<[f32; 3]>(Domain::Face, "color", colors.collect()));
}

/// Only its header is read here.
pub(super) fn texture(bytes: Vec<u8>) -> Result<Buffer> {
    let reader = image::ImageReader::new(std::io::Cursor::new(&bytes)).with_guessed_format();
    match reader.ok().and_then(|reader| reader.into_dimensions().ok()) {
        Some((1..=16384, 1..=16384)) => Ok(bytes.into()),
        _ => refuse!("it is no PNG or JPEG file of up to 16,384 pixels a side"),
    }
}

/// `png` or `jpeg`.
pub(super) fn texture_kind(bytes: &[u8]) -> &'static str {
    if image::guess_format(bytes).is_ok_and(|format| format == image::ImageFormat::Png) {
        "png"
    } else {
        "jpeg"
    }
}

/// The first face of each material.
pub(super) fn first_faces(materials: &[i32]) -> BTreeMap<i32, usize> {
    materials.iter().enumerate().rev().map(|(face, &label)| (label, face)).collect()
}

/// `face.color` if it is the same throughout each material, whose first face is given. It then counts
/// as written.
pub(super) fn material_colors<'a>(
    mesh: &'a Mesh,
    materials: &[i32],
    first_faces: &BTreeMap<i32, usize>,
    omissions: &mut Omissions,
) -> Option<&'a [[f32; 3]]> {
    let all = mesh.get(Domain::Face, "color")?.values::<[f32; 3]>().ok()?;
    let is_even = |(color, label): (&[f32; 3], &i32)| {
        *color == if *label < 0 { PLAIN } else { all[first_faces[label]] }
    };
    if !all.iter().zip(materials).all(is_even) {
        return None;
    }
    omissions.take(&[Domain::Face], "color", <[f32; 3]>::TYPE).and(Some(all))
}
