//! Joining the primitives of all instances into one mesh.

use std::collections::hash_map::Entry;
use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

use glam::{DAffine2, DVec2};

use super::compression::Draco;
use super::data::{Data, Numbers};
use super::instances::Instance;
use super::schema::{POINTS, Primitive, Root, TRIANGLE_FAN, TRIANGLE_STRIP, TRIANGLES};
use super::vertices::Vertices;
use super::{item, materials, reserve};
use crate::compute::{Scalar, ValueType};
use crate::io::draft::{Draft, check_point};
use crate::io::labels::Labels;
use crate::io::materials::add_material_colors;
use crate::io::polygons::Polygons;
use crate::mesh::{Attribute, Domain, srgb_from_linear};
use crate::{Error, Result, error::refuse};

pub(super) struct Builder<'a> {
    root: &'a Root,
    draft: Draft,
    corners: Vec<u32>,
    /// By attribute: the components, and four numbers for each vertex so far.
    values: BTreeMap<String, (usize, Vec<[f32; 4]>)>,
    materials: Vec<i32>,
    /// By material: what gives quantised uv their true values.
    dequantizations: Vec<Option<DAffine2>>,
    objects: Labels,
    pub has_lines: bool,
}

impl<'a> Builder<'a> {
    pub fn new(root: &'a Root, data: &mut Data) -> Self {
        let mut draft = Draft::default();
        Self {
            root,
            dequantizations: materials::read(&mut draft, root, data),
            draft,
            corners: Vec::new(),
            values: BTreeMap::new(),
            materials: Vec::new(),
            objects: Labels::default(),
            has_lines: false,
        }
    }

    /// Primitives with the same attributes share their vertices.
    pub fn place(&mut self, data: &mut Data, instance: &Instance) -> Result<()> {
        self.objects.switch(&instance.name, self.materials.len());
        let mut placed = HashMap::new();
        for primitive in instance.primitives {
            let Some(&positions) = primitive.attributes.get("POSITION") else { continue };
            let draco = data.draco(primitive)?;
            let dequantization =
                primitive.material.and_then(|index| *self.dequantizations.get(index)?);
            let key = (
                primitive.vertex_source(),
                dequantization.map(|found| found.to_cols_array().map(f64::to_bits)),
            );
            if let Entry::Vacant(entry) = placed.entry(key) {
                let mut vertices = Vertices::read(data, primitive, draco.as_ref(), instance)?;
                let points = vertices.attributes.remove("POSITION").expect("it was looked for");
                let range = self.add_points(positions, &points)?;
                for (semantic, numbers) in &vertices.attributes {
                    self.add_values(semantic, numbers, &range, dequantization)?;
                }
                entry.insert((range, vertices.is_mirrored));
            }
            let (vertices, is_mirrored) = &placed[&key];
            let indices = indices(data, primitive, draco.as_ref(), vertices.len())?;
            self.add_faces(primitive, indices, vertices, *is_mirrored)?;
        }
        Ok(())
    }

    /// Gives the new vertices.
    fn add_points(&mut self, accessor: usize, numbers: &Numbers) -> Result<Range<usize>> {
        let points = &mut self.draft.points;
        let first = points.len();
        reserve(points, numbers.count())?;
        for (index, &point) in numbers.values.as_chunks().0.iter().enumerate() {
            let fault =
                |cause| Error::Invalid(format!("accessor {accessor}, vertex {index}: {cause}"));
            points.push(check_point(point).map_err(fault)?);
        }
        Ok(first..points.len())
    }

    fn add_values(
        &mut self,
        semantic: &str,
        numbers: &Numbers,
        vertices: &Range<usize>,
        dequantization: Option<DAffine2>,
    ) -> Result<()> {
        let name = match semantic {
            "TEXCOORD_0" => "uv".into(),
            "COLOR_0" => "color".into(),
            other => other.strip_prefix('_').map_or(other.to_lowercase(), String::from),
        };
        let blank = blank_of(&name);
        let dequantization = dequantization.filter(|_| semantic == "TEXCOORD_0");
        let (is_uv, is_color) = (semantic.starts_with("TEXCOORD_"), semantic.starts_with("COLOR_"));
        let convert = |element: &[f64]| {
            let mut value = blank;
            value.iter_mut().zip(element).for_each(|(own, &number)| *own = number as f32);
            if let (true, &[u, v]) = (is_uv, element) {
                // Here v runs upwards, as in the other formats.
                let uv = DVec2::new(u, 1.0 - v);
                dequantization
                    .map_or(uv, |found| found.transform_point2(uv))
                    .as_vec2()
                    .write_to_slice(&mut value);
            } else if is_color {
                value[..3].iter_mut().for_each(|part| *part = srgb_from_linear(*part));
            }
            value
        };
        let (widest, values) = self.values.entry(name).or_default();
        *widest = numbers.width.max(*widest);
        reserve(values, vertices.end - values.len().min(vertices.start))?;
        values.resize(vertices.start, blank);
        values.extend(numbers.elements().map(convert));
        Ok(())
    }

    fn add_faces(
        &mut self,
        primitive: &Primitive,
        indices: Option<Vec<f64>>,
        vertices: &Range<usize>,
        is_mirrored: bool,
    ) -> Result<()> {
        let count = indices.as_ref().map_or(vertices.len(), Vec::len);
        // Draco gives triangles, even for a strip.
        let mode = if primitive.extensions.draco.is_some() { TRIANGLES } else { primitive.mode() };
        let (faces, places_of): (_, fn(usize) -> [usize; 3]) = match mode {
            POINTS..TRIANGLES => {
                self.has_lines |= mode != POINTS;
                return Ok(());
            }
            TRIANGLES if count.is_multiple_of(3) => (count / 3, |i| [3 * i, 3 * i + 1, 3 * i + 2]),
            TRIANGLES => refuse!("a primitive of triangles has {count} corners"),
            TRIANGLE_STRIP => (count.saturating_sub(2), |i| [i, i + 1 + i % 2, i + 2 - i % 2]),
            TRIANGLE_FAN => (count.saturating_sub(2), |i| [i + 1, i + 2, 0]),
            _ => refuse!("there is no primitive mode {mode}"),
        };
        let material = match primitive.material {
            Some(index) => item(&self.root.materials, index, "material").map(|_| index as i32)?,
            None => -1,
        };
        reserve(&mut self.corners, 3 * faces)?;
        reserve(&mut self.materials, faces)?;
        self.materials.extend(std::iter::repeat_n(material, faces));
        let vertex = |place: usize| {
            (vertices.start + indices.as_ref().map_or(place, |all| all[place] as usize)) as u32
        };
        let wound = |[a, b, c]: [usize; 3]| if is_mirrored { [a, c, b] } else { [a, b, c] };
        self.corners.extend((0..faces).map(places_of).flat_map(wound).map(vertex));
        Ok(())
    }

    pub fn finish(self) -> Draft {
        let mut draft = self.draft;
        draft.polygons = Polygons::of_triangles(self.corners);
        for (name, (width, mut values)) in self.values {
            values.resize(draft.points.len(), blank_of(&name));
            let name = if name == "position" { "position_2" } else { &name };
            let packed: Vec<f32> =
                values.iter().flat_map(|value| &value[..width]).copied().collect();
            let value_type = ValueType::new(Scalar::F32, width);
            draft.attributes.push(Attribute::from_buffer(
                Domain::Vertex,
                name,
                value_type,
                packed.into(),
            ));
        }
        if self.objects.numbers.len() > 1 {
            self.objects.add_to(&mut draft, "object");
        }
        if self.materials.iter().any(|&material| material >= 0) {
            add_material_colors(&mut draft, &self.materials, Some([1.0; 3]));
            draft.add(Domain::Face, "material", self.materials);
        } else {
            draft.materials.names.remove("material");
            draft.materials.by_label.clear();
            draft.materials.images.clear();
        }
        draft
    }
}

fn indices(
    data: &mut Data,
    primitive: &Primitive,
    draco: Option<&Draco>,
    vertices: usize,
) -> Result<Option<Vec<f64>>> {
    let (indices, place) = match (draco, primitive.indices) {
        (Some(draco), _) => (draco.indices(), "its Draco data".into()),
        (None, Some(accessor)) => (data.numbers(accessor)?.values, format!("accessor {accessor}")),
        (None, None) => return Ok(None),
    };
    if let Some(index) = indices.iter().find(|&index| !(0.0..vertices as f64).contains(index)) {
        refuse!("{place}: vertex index {index} is out of range: the primitive has {vertices}");
    }
    Ok(Some(indices))
}

/// For vertices whose primitive lacks the attribute.
fn blank_of(name: &str) -> [f32; 4] {
    [if name == "color" { 1.0 } else { 0.0 }; 4]
}
