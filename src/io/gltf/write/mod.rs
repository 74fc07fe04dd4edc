//! GLB: one node and one mesh, with a primitive for each run of faces of one material.

mod attributes;
mod materials;

use std::collections::HashMap;
use std::io::{self, Write};

use glam::Vec3;
use serde_json::{Value as Json, json};

use super::data::{FLOAT, UNSIGNED_INT};
use super::schema::{POINTS, SHAPES};
use crate::compute::Value;
use crate::io::materials::UsedMaterials;
use crate::io::omissions::Omissions;
use crate::io::rows::{Values, box_around};
use crate::mesh::{Attribute, Domain, Mesh};

/// Some readers give each primitive a copy of all vertices.
const MOST_RUNS: usize = 1000;
/// What a buffer view is for.
const VERTEX_DATA: u32 = 34962;
const INDEX_DATA: u32 = 34963;

#[derive(Default)]
struct File {
    binary: Vec<u8>,
    views: Vec<Json>,
    accessors: Vec<Json>,
}

impl File {
    fn view(&mut self, bytes: &[u8]) -> usize {
        self.views.push(
            json!({ "buffer": 0, "byteOffset": self.binary.len(), "byteLength": bytes.len() }),
        );
        self.binary.extend(bytes);
        self.binary.resize(self.binary.len().next_multiple_of(4), 0);
        self.views.len() - 1
    }

    /// With the box around them, as glTF asks.
    fn positions(&mut self, floats: &[f32]) -> usize {
        let accessor = self.accessor(FLOAT, 3, bytemuck::cast_slice(floats));
        let [low, high] = box_around(bytemuck::cast_slice::<_, Vec3>(floats)).unwrap_or_default();
        (self.accessors[accessor]["min"], self.accessors[accessor]["max"]) =
            (json!(low), json!(high));
        accessor
    }

    fn accessor(&mut self, component_type: u32, width: usize, bytes: &[u8]) -> usize {
        let view = self.view(bytes);
        self.views[view]["target"] =
            if component_type == FLOAT { VERTEX_DATA } else { INDEX_DATA }.into();
        self.accessors.push(json!({
            "bufferView": view,
            "componentType": component_type,
            "type": SHAPES[width - 1],
            "count": bytes.len() / 4 / width,
        }));
        self.accessors.len() - 1
    }
}

/// glTF has values on vertices alone. Those of the mesh come first, and then a copy of one for each
/// further set of values that its corners have.
struct Vertices {
    /// For each: the mesh's vertex, and a corner at it if there is any.
    sources: Vec<(usize, usize)>,
    indices: Vec<u32>,
}

impl Vertices {
    fn new(mesh: &Mesh, of_corners: &[Values]) -> Self {
        let mut indices = mesh.topology().faces().as_flattened().to_vec();
        let mut sources: Vec<_> =
            (0..mesh.count(Domain::Vertex)).map(|vertex| (vertex, 0)).collect();
        let mut copies = HashMap::new();
        for (corner, &vertex) in indices.iter().enumerate().rev() {
            sources[vertex as usize].1 = corner;
        }
        for (corner, index) in indices.iter_mut().enumerate() {
            let first = sources[*index as usize].1;
            if of_corners.iter().any(|values| values.bytes_at(corner) != values.bytes_at(first)) {
                let own: Vec<_> = of_corners.iter().map(|values| values.bytes_at(corner)).collect();
                *index = *copies.entry((*index, own)).or_insert_with(|| {
                    sources.push((*index as usize, corner));
                    sources.len() as u32 - 1
                });
            }
        }
        Self { sources, indices }
    }

    fn floats(&self, attribute: &Attribute) -> io::Result<Vec<f32>> {
        let all = attribute.buffer().host::<f32>()?;
        let width = attribute.value_type().components();
        let element = |&(vertex, corner): &(usize, usize)| {
            if attribute.domain() == Domain::Corner { corner } else { vertex }
        };
        Ok(self
            .sources
            .iter()
            .flat_map(|source| &all[element(source) * width..][..width])
            .copied()
            .collect())
    }
}

pub(in crate::io) fn write<'a>(
    out: &mut impl Write,
    mesh: &'a Mesh,
    omissions: &mut Omissions<'a>,
) -> io::Result<()> {
    if mesh.count(Domain::Vertex) == 0 {
        return Err(io::Error::other("the mesh has no vertices"));
    }
    let attributes = attributes::attributes(mesh, omissions)?;
    let of_corners = attributes
        .iter()
        .filter(|found| found.1.domain() == Domain::Corner)
        .map(|found| Values::of(&found.1));
    let vertices = Vertices::new(mesh, &of_corners.collect::<io::Result<Vec<_>>>()?);
    let copies = vertices.sources.len() - mesh.count(Domain::Vertex);
    if copies > 0 {
        let note = format!("GLB has no corners, so {copies} vertices were added along the seams");
        omissions.notes.push(note);
    }
    if mesh.polygons().is_some() {
        omissions.notes.push("GLB has no polygons, so they are written as triangles".into());
    }

    let mut file = File::default();
    let (mut accessors, mut normals) = (serde_json::Map::new(), Vec::new());
    for (semantic, attribute) in &attributes {
        let (mut floats, width) =
            (vertices.floats(attribute)?, attribute.value_type().components());
        attributes::convert(semantic, &mut floats, width, &normals);
        let accessor = match semantic.as_str() {
            "POSITION" => file.positions(&floats),
            _ => file.accessor(FLOAT, width, bytemuck::cast_slice(&floats)),
        };
        accessors.insert(semantic.clone(), accessor.into());
        if semantic == "NORMAL" {
            normals = floats;
        }
    }
    let mut root = json!({
        "asset": { "version": "2.0", "generator": "meshlens" },
        "scene": 0,
        "scenes": [{ "nodes": [0] }],
        "nodes": [{ "mesh": 0, "translation": mesh.origin() }],
        "meshes": [{}],
    });
    let mut shared = json!({ "attributes": accessors });
    // glTF has no doubles, but a morph target that is always applied adds what rounding took.
    if let Some(residuals) = mesh.residuals() {
        let residuals = residuals.values::<[f64; 3]>()?;
        let floats =
            vertices.sources.iter().flat_map(|source| residuals[source.0].map(|x| x as f32));
        shared["targets"] = json!([{ "POSITION": file.positions(&floats.collect::<Vec<_>>()) }]);
        root["meshes"][0]["weights"] = json!([1]);
    }

    let materials = UsedMaterials::of(mesh, omissions);
    let mut numbers = Default::default();
    if let Some(materials) = &materials {
        omissions.take(&[Domain::Face], "material", i32::TYPE);
        omissions.has_names = mesh.materials().names.keys().any(|name| name != "material");
        omissions.has_materials = false;
        let uv_sets = attributes.iter().filter(|found| found.0.starts_with("TEXCOORD_")).count();
        numbers = materials::add_materials(
            &mut root,
            &mut file,
            (mesh, materials),
            uv_sets as u32,
            omissions,
        )?;
    }
    let mut primitives = Vec::new();
    for (label, indices) in
        runs(&vertices.indices, materials.map(|found| found.of_faces), &mut omissions.notes)
    {
        let mut primitive = shared.clone();
        primitive["indices"] =
            file.accessor(UNSIGNED_INT, 1, bytemuck::cast_slice(&indices)).into();
        if let Some(number) = numbers.get(&label) {
            primitive["material"] = json!(number);
        }
        primitives.push(primitive);
    }
    if primitives.is_empty() {
        shared["mode"] = POINTS.into();
        primitives.push(shared);
    }
    root["meshes"][0]["primitives"] = primitives.into();
    (root["accessors"], root["bufferViews"]) = (file.accessors.into(), file.views.into());
    root["buffers"] = json!([{ "byteLength": file.binary.len() }]);
    container(out, serde_json::to_vec(&root)?, &file.binary)
}

/// The material and the indices of each primitive.
fn runs(indices: &[u32], labels: Option<&[i32]>, notes: &mut Vec<String>) -> Vec<(i32, Vec<u32>)> {
    let label = |face: usize| labels.map_or(-1, |all| all[face]);
    let mut faces = Vec::from_iter(0..indices.len() / 3);
    let is_same = |a: &usize, b: &usize| label(*a) == label(*b);
    if faces.chunk_by(is_same).count() > MOST_RUNS && !faces.is_sorted_by_key(|&face| label(face)) {
        faces.sort_by_key(|&face| label(face));
        notes.push(format!(
            "the material changes over {MOST_RUNS} times, so the faces are written sorted by it"
        ));
    }
    let run = |faces: &[usize]| {
        (
            label(faces[0]),
            faces.iter().flat_map(|face| &indices[3 * face..][..3]).copied().collect(),
        )
    };
    faces.chunk_by(is_same).map(run).collect()
}

fn container(out: &mut impl Write, mut json: Vec<u8>, binary: &[u8]) -> io::Result<()> {
    json.resize(json.len().next_multiple_of(4), b' ');
    let total = u32::try_from(28 + json.len() + binary.len())
        .map_err(|_| io::Error::other("a GLB file can have 4 GiB at most"))?;
    out.write_all(&[*b"glTF", 2u32.to_le_bytes(), total.to_le_bytes()].concat())?;
    for (kind, bytes) in [(b"JSON", &json[..]), (b"BIN\0", binary)] {
        out.write_all(&[(bytes.len() as u32).to_le_bytes(), *kind].concat())?;
        out.write_all(bytes)?;
    }
    Ok(())
}
