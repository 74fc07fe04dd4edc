//! Joining the primitives of all instances into one mesh.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

use glam::{DMat3, DMat4, DVec3};

use super::data::Data;
use super::instances::Instance;
use super::materials::add_materials;
use super::schema::{POINTS, Primitive, Root, TRIANGLE_FAN, TRIANGLE_STRIP, TRIANGLES};
use super::{item, reserve};
use crate::compute::{Scalar, ValueType};
use crate::io::draft::{Draft, check_point};
use crate::io::labels::Labels;
use crate::io::polygons::Polygons;
use crate::io::words::quote;
use crate::mesh::{Attribute, Domain};
use crate::{Error, Result, error::refuse};

/// Vertex attributes of different names.
const MOST_ATTRIBUTES: usize = 64;

pub(super) struct Builder<'a> {
    root: &'a Root,
    data: Data<'a>,
    draft: Draft,
    corners: Vec<u32>,
    /// By attribute: the components, and four numbers for each vertex so far.
    values: BTreeMap<String, (usize, Vec<[f32; 4]>)>,
    materials: Vec<i32>,
    objects: Labels,
    pub has_lines: bool,
}

impl<'a> Builder<'a> {
    pub fn new(root: &'a Root, data: Data<'a>) -> Self {
        Self {
            root,
            data,
            draft: Draft::default(),
            corners: Vec::new(),
            values: BTreeMap::new(),
            materials: Vec::new(),
            objects: Labels::default(),
            has_lines: false,
        }
    }

    /// Primitives with the same attributes share their vertices.
    pub fn place(&mut self, Instance { name, primitives, matrix }: &Instance) -> Result<()> {
        self.objects.switch(name, self.materials.len());
        let mut placed = HashMap::new();
        for primitive @ Primitive { attributes, .. } in *primitives {
            let Some(&positions) = attributes.get("POSITION") else { continue };
            if !placed.contains_key(attributes) {
                let vertices = self.add_points(positions, matrix)?;
                for (semantic, &accessor) in attributes {
                    if semantic != "POSITION" {
                        self.add_values(semantic, accessor, &vertices, matrix)?;
                    }
                }
                placed.insert(attributes, vertices);
            }
            self.add_faces(primitive, &placed[attributes], matrix.determinant() < 0.0)?;
        }
        Ok(())
    }

    /// Gives the new vertices.
    fn add_points(&mut self, accessor: usize, matrix: &DMat4) -> Result<Range<usize>> {
        let (numbers, width) = self.data.numbers(accessor)?;
        if width != 3 {
            refuse!("accessor {accessor}: positions must be VEC3");
        }
        let points = &mut self.draft.points;
        let first = points.len();
        let is_moved = *matrix != DMat4::IDENTITY;
        reserve(points, numbers.len() / 3)?;
        for (index, &point) in numbers.as_chunks().0.iter().enumerate() {
            let point = if is_moved { matrix.transform_point3(point.into()).into() } else { point };
            let fault =
                |cause| Error::Invalid(format!("accessor {accessor}, vertex {index}: {cause}"));
            points.push(check_point(point).map_err(fault)?);
        }
        Ok(first..points.len())
    }

    fn add_values(
        &mut self,
        semantic: &str,
        accessor: usize,
        vertices: &Range<usize>,
        matrix: &DMat4,
    ) -> Result<()> {
        let count = item(&self.root.accessors, accessor, "accessor")?.count as usize;
        if count != vertices.len() {
            let semantic = quote(semantic);
            let positions = vertices.len();
            refuse!(
                "accessor {accessor} has {count} values of {semantic}, for {positions} positions"
            );
        }
        let name = match semantic {
            "TEXCOORD_0" => "uv".into(),
            "COLOR_0" => "color".into(),
            other => other.strip_prefix('_').map_or(other.to_lowercase(), String::from),
        };
        let blank = blank_of(&name);
        let linear = DMat3::from_mat4(*matrix);
        let for_normals = (linear != DMat3::IDENTITY).then(|| linear.inverse().transpose());
        let convert = |element: &[f64]| {
            let mut value = blank;
            for (own, &number) in value.iter_mut().zip(element) {
                *own = number as f32;
            }
            match (semantic, element, for_normals) {
                // Here v runs upwards, as in the other formats.
                ("TEXCOORD_0", ..) => value[1] = 1.0 - value[1],
                ("NORMAL", &[x, y, z], Some(turn)) => {
                    let normal = (turn * DVec3::new(x, y, z)).normalize_or_zero();
                    value = normal.as_vec3().extend(0.0).into();
                }
                _ => {}
            }
            value
        };
        let (numbers, width) = self.data.numbers(accessor)?;
        let (widest, values) = self.values.entry(name).or_default();
        *widest = width.max(*widest);
        reserve(values, vertices.end - values.len().min(vertices.start))?;
        values.resize(vertices.start, blank);
        values.extend(numbers.chunks(width).map(convert));
        if self.values.len() > MOST_ATTRIBUTES {
            refuse!("it has more than {MOST_ATTRIBUTES} kinds of vertex attribute");
        }
        Ok(())
    }

    fn indices(&mut self, accessor: usize, vertices: usize) -> Result<Vec<f64>> {
        let (indices, _) = self.data.numbers(accessor)?;
        if let Some(index) = indices.iter().find(|&index| !(0.0..vertices as f64).contains(index)) {
            refuse!(
                "accessor {accessor}: vertex index {index} is out of range: the primitive has \
                 {vertices}"
            );
        }
        Ok(indices)
    }

    fn add_faces(
        &mut self,
        primitive: &Primitive,
        vertices: &Range<usize>,
        is_mirrored: bool,
    ) -> Result<()> {
        let indices =
            primitive.indices.map(|accessor| self.indices(accessor, vertices.len())).transpose()?;
        let count = indices.as_ref().map_or(vertices.len(), Vec::len);
        let (faces, places_of): (_, fn(usize) -> [usize; 3]) = match primitive.mode() {
            mode @ POINTS..TRIANGLES => {
                self.has_lines |= mode != POINTS;
                return Ok(());
            }
            TRIANGLES if count.is_multiple_of(3) => (count / 3, |i| [3 * i, 3 * i + 1, 3 * i + 2]),
            TRIANGLES => refuse!("a primitive of triangles has {count} corners"),
            TRIANGLE_STRIP => (count.saturating_sub(2), |i| [i, i + 1 + i % 2, i + 2 - i % 2]),
            TRIANGLE_FAN => (count.saturating_sub(2), |i| [i + 1, i + 2, 0]),
            mode => refuse!("there is no primitive mode {mode}"),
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

    pub fn finish(mut self) -> Draft {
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
            add_materials(&mut draft, self.root, &mut self.data, self.materials);
        }
        draft
    }
}

/// For vertices whose primitive lacks the attribute.
fn blank_of(name: &str) -> [f32; 4] {
    [if name == "color" { 1.0 } else { 0.0 }; 4]
}
