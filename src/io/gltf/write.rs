//! GLB: one node and one mesh, with a primitive for each run of faces of one material.

use std::collections::{BTreeMap, HashMap};
use std::io::{self, Write};

use serde_json::{Value as Json, json};

use super::data::{FLOAT, UNSIGNED_INT};
use super::schema::{POINTS, SHAPES};
use crate::compute::{Scalar, Value};
use crate::io::labels::{first_faces, material_colors, texture_kind};
use crate::io::omissions::Omissions;
use crate::io::rows::{Values, box_around};
use crate::mesh::{Attribute, Domain, Mesh};

/// Some readers give each primitive a copy of all vertices.
const MOST_RUNS: usize = 1000;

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

    fn accessor(&mut self, component_type: u32, width: usize, bytes: &[u8]) -> usize {
        let view = self.view(bytes);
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
    let attributes = attributes(mesh, omissions);
    let of_corners = attributes
        .iter()
        .filter(|found| found.1.domain() == Domain::Corner)
        .map(|found| Values::of(found.1));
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
    let mut accessors = serde_json::Map::new();
    for (semantic, attribute) in attributes {
        let mut floats = vertices.floats(attribute)?;
        if semantic == "TEXCOORD_0" {
            for uv in floats.chunks_mut(2) {
                uv[1] = 1.0 - uv[1];
            }
        }
        let width = attribute.value_type().components();
        let accessor = file.accessor(FLOAT, width, bytemuck::cast_slice(&floats));
        accessors.insert(semantic, accessor.into());
    }
    let [low, high] = box_around(mesh.positions().values()?)
        .ok_or(io::Error::other("the mesh has no vertices"))?;
    (file.accessors[0]["min"], file.accessors[0]["max"]) = (json!(low), json!(high));

    let labels = mesh
        .get(Domain::Face, "material")
        .and_then(|found| Some((found, found.values::<i32>().ok()?)));
    let labels = labels.filter(|(_, all)| all.chunk_by(i32::eq).count() <= MOST_RUNS);
    let mut root = json!({
        "asset": { "version": "2.0", "generator": "meshlens" },
        "scene": 0,
        "scenes": [{ "nodes": [0] }],
        "nodes": [{ "mesh": 0, "translation": mesh.origin() }],
    });
    let numbers = labels
        .map(|labels| add_materials(&mut root, &mut file, mesh, labels, omissions))
        .transpose()?
        .unwrap_or_default();
    let runs: Vec<_> = labels.map_or(vec![(vertices.indices.len() / 3, -1)], |(_, all)| {
        all.chunk_by(i32::eq).map(|run| (run.len(), run[0])).collect()
    });
    let (mut primitives, mut rest) = (Vec::new(), &vertices.indices[..]);
    for (faces, label) in runs.into_iter().filter(|run| run.0 > 0) {
        let run = rest.split_off(..3 * faces).expect("the runs cover the faces");
        let indices = file.accessor(UNSIGNED_INT, 1, bytemuck::cast_slice(run));
        let mut primitive = json!({ "attributes": accessors, "indices": indices });
        if let Some(number) = numbers.get(&label) {
            primitive["material"] = json!(number);
        }
        primitives.push(primitive);
    }
    if primitives.is_empty() {
        primitives.push(json!({ "attributes": accessors, "mode": POINTS }));
    }
    root["meshes"] = json!([{ "primitives": primitives }]);
    (root["accessors"], root["bufferViews"]) = (file.accessors.into(), file.views.into());
    root["buffers"] = json!([{ "byteLength": file.binary.len() }]);
    container(out, serde_json::to_vec(&root)?, &file.binary)
}

/// By glTF's names, positions first.
fn attributes<'a>(mesh: &'a Mesh, omissions: &mut Omissions<'a>) -> Vec<(String, &'a Attribute)> {
    let shared = &[Domain::Corner, Domain::Vertex][usize::from(mesh.count(Domain::Face) == 0)..];
    let color = omissions
        .take(shared, "color", <[f32; 3]>::TYPE)
        .or_else(|| omissions.take(shared, "color", <[f32; 4]>::TYPE));
    let known = [
        ("POSITION", Some(mesh.positions())),
        ("NORMAL", omissions.take(shared, "normal", <[f32; 3]>::TYPE)),
        ("TEXCOORD_0", omissions.take(shared, "uv", <[f32; 2]>::TYPE)),
        ("COLOR_0", color),
    ];
    let others = omissions.take_all(|found| {
        (found.domain(), found.value_type().scalar()) == (Domain::Vertex, Scalar::F32)
            && !["color", "normal", "uv"].contains(&found.name())
    });
    let known = known.into_iter().filter_map(|(semantic, found)| Some((semantic.into(), found?)));
    known.chain(others.into_iter().map(|found| (format!("_{}", found.name()), found))).collect()
}

/// Gives the number of each label's material.
fn add_materials(
    root: &mut Json,
    file: &mut File,
    mesh: &Mesh,
    (attribute, labels): (&Attribute, &[i32]),
    omissions: &mut Omissions,
) -> io::Result<BTreeMap<i32, usize>> {
    omissions.take(&[Domain::Face], "material", i32::TYPE);
    omissions.has_names = mesh.dressing().names.keys().any(|name| name != "material");
    let first_faces = first_faces(labels);
    let colors = material_colors(mesh, labels, &first_faces, omissions);
    let mut materials = Vec::new();
    let mut images = Vec::new();
    let mut numbers = BTreeMap::new();
    for (&label, &face) in first_faces.range(0..) {
        let mut surface = json!({ "metallicFactor": 0 });
        if let Some([red, green, blue]) = colors.map(|all| all[face]) {
            surface["baseColorFactor"] = json!([red, green, blue, 1]);
        }
        if let Some(image) = mesh.dressing().textures.get(&label) {
            surface["baseColorTexture"] = json!({ "index": images.len() });
            let bytes = image.host()?;
            let mime_type = format!("image/{}", texture_kind(bytes));
            images.push(json!({ "bufferView": file.view(bytes), "mimeType": mime_type }));
        }
        numbers.insert(label, materials.len());
        let name = mesh.dressing().name_of(attribute, label.into()).unwrap_or_default();
        materials.push(json!({ "name": name, "pbrMetallicRoughness": surface }));
    }
    omissions.has_textures = false;
    let textures = (0..images.len()).map(|source| json!({ "source": source })).collect();
    for (key, all) in [("materials", materials), ("textures", textures), ("images", images)] {
        if !all.is_empty() {
            root[key] = all.into();
        }
    }
    Ok(numbers)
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
