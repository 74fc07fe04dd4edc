//! glTF 2.0 and GLB. Every instance in the default scene is placed, and all become one mesh.

mod data;
mod schema;
mod write;

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use data::Data;
use glam::{DMat3, DMat4, DQuat, DVec3};
use schema::{Node, Primitive, Root};
pub(super) use write::write;

use super::draft::{Draft, check_point};
use super::labels::{Labels, add_material_colors, texture};
use super::polygons::Polygons;
use super::words::{decode, quote};
use crate::compute::require_memory;
use crate::compute::{Progress, Scalar, ValueType};
use crate::mesh::{Attribute, Domain};
use crate::{Error, Result, error::refuse};

/// With all instances: vertices, faces, and primitives.
const MOST_ELEMENTS: usize = 1 << 27;
/// Vertex attributes of different names.
const MOST_ATTRIBUTES: usize = 64;
/// Required extensions that start like this leave the geometry as it is read here.
const HARMLESS: [&str; 5] =
    ["KHR_mesh_quantization", "KHR_materials_", "KHR_texture_", "EXT_texture_", "KHR_lights_"];

fn item<'a, T>(all: &'a [T], index: usize, what: &str) -> Result<&'a T> {
    all.get(index).ok_or_else(|| {
        Error::Invalid(format!("{what} {index} is out of range: the file has {}", all.len()))
    })
}

fn reserve<T>(values: &mut Vec<T>, more: usize) -> Result<()> {
    if values.capacity() - values.len() < more {
        require_memory(more.max(values.len()) * size_of::<T>(), "its instances")?;
    }
    values.reserve(more);
    Ok(())
}

pub(super) fn read(bytes: &[u8], path: &Path, progress: &Progress) -> Result<Draft> {
    let (json, binary) = data::chunks(bytes)?;
    let root: Root = serde_json::from_str(decode(json).trim_end_matches('\0'))
        .map_err(|cause| Error::Invalid(format!("its JSON is not glTF 2: {cause}")))?;
    if !root.asset.version.starts_with("2.") {
        refuse!("it is glTF version {}, and only version 2 is read", quote(&root.asset.version));
    }
    if let Some(name) = root
        .extensions_required
        .iter()
        .find(|name| !HARMLESS.iter().any(|start| name.starts_with(start)))
    {
        refuse!(
            "it requires the extension {}, which is not supported: export it without that",
            quote(name)
        );
    }
    let instances = instances(&root)?;
    let mut builder = Builder {
        root: &root,
        data: Data::new(&root, binary, path, progress),
        parts: Parts::default(),
    };
    builder.check_size(&instances)?;
    for (done, instance) in instances.iter().enumerate() {
        progress.report("placing", done, instances.len())?;
        builder.place(instance)?;
    }
    Ok(builder.finish())
}

struct Instance<'a> {
    name: String,
    primitives: &'a [Primitive],
    matrix: DMat4,
}

fn local_matrix(node: &Node) -> DMat4 {
    let rotation =
        node.rotation.map_or(DQuat::IDENTITY, |parts| DQuat::from_array(parts).normalize());
    let composed = DMat4::from_scale_rotation_translation(
        node.scale.map_or(DVec3::ONE, DVec3::from),
        rotation,
        node.translation.into(),
    );
    node.matrix.as_ref().map_or(composed, DMat4::from_cols_array)
}

/// Depth first, without recursion. A node has one parent, so there are no more instances than nodes.
fn instances(root: &Root) -> Result<Vec<Instance<'_>>> {
    if root.scenes.is_empty() {
        let meshes = root.meshes.iter().enumerate();
        return Ok(meshes
            .map(|(index, mesh)| Instance {
                name: format!("mesh_{index}"),
                primitives: &mesh.primitives,
                matrix: DMat4::IDENTITY,
            })
            .collect());
    }
    let scene = item(&root.scenes, root.scene.unwrap_or(0), "scene")?;
    let mut open: Vec<_> =
        scene.nodes.iter().rev().map(|&index| (index, DMat4::IDENTITY)).collect();
    let (mut instances, mut is_seen) = (Vec::new(), vec![false; root.nodes.len()]);
    while let Some((index, outer)) = open.pop() {
        let node = item(&root.nodes, index, "node")?;
        if std::mem::replace(&mut is_seen[index], true) {
            refuse!("node {index} has two parents, or is its own ancestor");
        }
        let matrix = outer * local_matrix(node);
        open.extend(node.children.iter().rev().map(|&child| (child, matrix)));
        if let Some(mesh) = node.mesh {
            let name = node.name.clone().unwrap_or(format!("node_{index}"));
            instances.push(Instance {
                name,
                primitives: &item(&root.meshes, mesh, "mesh")?.primitives,
                matrix,
            });
        }
    }
    Ok(instances)
}

struct Builder<'a> {
    root: &'a Root,
    data: Data<'a>,
    parts: Parts,
}

#[derive(Default)]
struct Parts {
    draft: Draft,
    corners: Vec<u32>,
    /// By attribute: the components, and four numbers for each vertex so far.
    values: BTreeMap<String, (usize, Vec<[f32; 4]>)>,
    materials: Vec<i32>,
    objects: Labels,
    has_lines: bool,
}

impl Builder<'_> {
    fn check_size(&mut self, instances: &[Instance]) -> Result<()> {
        let count = |accessor: Option<&usize>| {
            accessor
                .and_then(|&index| self.root.accessors.get(index))
                .map(|found| found.count as usize)
        };
        let (mut sizes, mut total) = (HashMap::new(), [0; 3]);
        for Instance { primitives, .. } in instances {
            let size = sizes.entry(primitives.as_ptr()).or_insert_with(|| {
                let mut seen = std::collections::HashSet::new();
                primitives.iter().fold([0; 3], |[vertices, faces, pieces], primitive| {
                    let own = count(primitive.attributes.get("POSITION")).unwrap_or(0);
                    let corners = count(primitive.indices.as_ref()).unwrap_or(own);
                    let triangles =
                        if primitive.mode.unwrap_or(4) == 4 { corners / 3 } else { corners };
                    [
                        vertices + own * usize::from(seen.insert(&primitive.attributes)),
                        faces + triangles,
                        pieces + 1,
                    ]
                })
            });
            total = [0, 1, 2].map(|i| total[i] + size[i]);
            if total.iter().any(|&count| count > MOST_ELEMENTS) {
                refuse!(
                    "with all its instances it has more than {MOST_ELEMENTS} vertices, faces or primitives, which is the limit"
                );
            }
        }
        let [vertices, faces, _] = total;
        require_memory(48 * vertices + 32 * faces, "its instances")
    }

    /// Primitives with the same attributes share their vertices.
    fn place(&mut self, Instance { name, primitives, matrix }: &Instance) -> Result<()> {
        self.parts.objects.switch(name, self.parts.materials.len());
        let mut placed = HashMap::new();
        for primitive in
            primitives.iter().filter(|primitive| primitive.attributes.contains_key("POSITION"))
        {
            let vertices = match placed.get(&primitive.attributes) {
                Some(known) => std::ops::Range::clone(known),
                None => self.add_vertices(&primitive.attributes, matrix)?,
            };
            placed.insert(&primitive.attributes, vertices.clone());
            self.add_faces(primitive, vertices, matrix.determinant() < 0.0)?;
        }
        Ok(())
    }

    fn add_vertices(
        &mut self,
        attributes: &BTreeMap<String, usize>,
        matrix: &DMat4,
    ) -> Result<std::ops::Range<usize>> {
        let ((positions, width), points) =
            (self.data.numbers(attributes["POSITION"])?, &mut self.parts.draft.points);
        if width != 3 {
            refuse!("accessor {}: positions must be VEC3", attributes["POSITION"]);
        }
        let (first, is_placed) = (points.len(), *matrix != DMat4::IDENTITY);
        reserve(points, positions.len() / 3)?;
        for (index, &point) in positions.as_chunks().0.iter().enumerate() {
            let point = check_point(if is_placed {
                matrix.transform_point3(point.into()).into()
            } else {
                point
            });
            points.push(point.map_err(|cause| {
                Error::Invalid(format!(
                    "accessor {}, vertex {index}: {cause}",
                    attributes["POSITION"]
                ))
            })?);
        }
        let (vertices, linear) = (first..points.len(), DMat3::from_mat4(*matrix));
        for (semantic, &accessor) in attributes.iter().filter(|found| found.0 != "POSITION") {
            let name = match semantic.as_str() {
                "TEXCOORD_0" => "uv".into(),
                "COLOR_0" => "color".into(),
                other => other.strip_prefix('_').map_or(other.to_lowercase(), String::from),
            };
            let count = item(&self.root.accessors, accessor, "accessor")?.count as usize;
            if count != vertices.len() {
                refuse!(
                    "accessor {accessor} has {count} values of {}, for {} positions",
                    quote(semantic),
                    vertices.len()
                );
            }
            let ((numbers, width), blank) = (self.data.numbers(accessor)?, blank_of(&name));
            let (widest, values) = self.parts.values.entry(name).or_default();
            reserve(values, vertices.end - values.len().min(first))?;
            values.resize(first, blank);
            *widest = width.max(*widest);
            values.extend(numbers.chunks(width).map(|element| {
                let mut value = blank;
                value.iter_mut().zip(element).for_each(|(own, &x)| *own = x as f32);
                match (semantic.as_str(), element) {
                    // Here v runs upwards, as in the other formats.
                    ("TEXCOORD_0", _) => value[1] = 1.0 - value[1],
                    ("NORMAL", &[x, y, z]) if linear != DMat3::IDENTITY => {
                        value = (linear.inverse().transpose() * DVec3::new(x, y, z))
                            .normalize_or_zero()
                            .as_vec3()
                            .extend(0.0)
                            .into()
                    }
                    _ => {}
                }
                value
            }));
            if self.parts.values.len() > MOST_ATTRIBUTES {
                refuse!("it has more than {MOST_ATTRIBUTES} kinds of vertex attribute");
            }
        }
        Ok(vertices)
    }

    fn add_faces(
        &mut self,
        primitive: &Primitive,
        vertices: std::ops::Range<usize>,
        is_mirrored: bool,
    ) -> Result<()> {
        let indices = primitive
            .indices
            .map(|accessor| self.data.numbers(accessor))
            .transpose()?
            .map(|found| found.0);
        if let Some(index) =
            indices.iter().flatten().find(|&index| !(0.0..vertices.len() as f64).contains(index))
        {
            refuse!(
                "accessor {}: vertex index {index} is out of range: the primitive has {}",
                primitive.indices.unwrap_or(0),
                vertices.len()
            );
        }
        let count = indices.as_ref().map_or(vertices.len(), Vec::len);
        let (faces, corners): (_, fn(usize) -> [usize; 3]) = match primitive.mode.unwrap_or(4) {
            mode @ 0..=3 => {
                self.parts.has_lines |= mode > 0;
                return Ok(());
            }
            4 if count.is_multiple_of(3) => (count / 3, |i| [3 * i, 3 * i + 1, 3 * i + 2]),
            4 => refuse!("a primitive of triangles has {count} corners"),
            5 => (count.saturating_sub(2), |i| [i, i + 1 + i % 2, i + 2 - i % 2]),
            6 => (count.saturating_sub(2), |i| [i + 1, i + 2, 0]),
            mode => refuse!("there is no primitive mode {mode}"),
        };
        let material = primitive
            .material
            .map(|index| item(&self.root.materials, index, "material").map(|_| index as i32));
        reserve(&mut self.parts.corners, 3 * faces)?;
        reserve(&mut self.parts.materials, faces)?;
        self.parts
            .materials
            .extend(std::iter::repeat_n(material.transpose()?.unwrap_or(-1), faces));
        let vertex = |place: usize| {
            (vertices.start + indices.as_ref().map_or(place, |all| all[place] as usize)) as u32
        };
        let wound = (0..faces)
            .map(corners)
            .flat_map(|[a, b, c]| if is_mirrored { [a, c, b] } else { [a, b, c] });
        self.parts.corners.extend(wound.map(vertex));
        Ok(())
    }

    fn finish(self) -> Draft {
        let Self {
            root,
            mut data,
            parts: Parts { mut draft, corners, values, materials, objects, has_lines },
        } = self;
        draft.polygons = Polygons::of_triangles(corners);
        for (name, (width, mut values)) in values {
            values.resize(draft.points.len(), blank_of(&name));
            let name = if name == "position" { "position_2" } else { &name };
            let packed: Vec<f32> =
                values.iter().flat_map(|value| &value[..width]).copied().collect();
            draft.attributes.push(Attribute::from_buffer(
                Domain::Vertex,
                name,
                ValueType::new(Scalar::F32, width),
                packed.into(),
            ));
        }
        if objects.numbers.len() > 1 {
            objects.add_to(&mut draft, "object");
        }
        if materials.iter().any(|&material| material >= 0) {
            add_materials(&mut draft, root, &mut data, materials);
        }
        let has_targets = root
            .meshes
            .iter()
            .flat_map(|mesh| &mesh.primitives)
            .any(|primitive| !primitive.targets.is_empty());
        let features = [
            (has_lines, "lines"),
            (has_targets, "morph targets"),
            (!root.animations.is_empty(), "animations"),
            (!root.skins.is_empty(), "skins"),
            (!root.cameras.is_empty(), "cameras"),
            (root.scenes.len() > 1, "the other scenes"),
        ];
        let extensions = root
            .extensions_used
            .iter()
            .filter(|name| *name != HARMLESS[0])
            .take(8)
            .map(|name| quote(name));
        let ignored: Vec<_> = features
            .into_iter()
            .filter(|found| found.0)
            .map(|found| found.1.into())
            .chain(extensions)
            .collect();
        draft
            .warnings
            .extend((!ignored.is_empty()).then(|| format!("ignored {}", ignored.join(", "))));
        draft
    }
}

/// For vertices whose primitive lacks the attribute.
fn blank_of(name: &str) -> [f32; 4] {
    [if name == "color" { 1.0 } else { 0.0 }; 4]
}

fn add_materials(draft: &mut Draft, root: &Root, data: &mut Data, materials: Vec<i32>) {
    let surfaces = root.materials.iter().map(|material| &material.pbr_metallic_roughness);
    let colors: Vec<_> = surfaces
        .clone()
        .map(|surface| surface.base_color_factor.map(|[r, g, b, _]| [r, g, b]))
        .collect();
    if colors.iter().any(Option::is_some) {
        add_material_colors(
            draft,
            &materials,
            &colors.iter().map(|color| color.or(Some([1.0; 3]))).collect::<Vec<_>>(),
        );
    }
    draft.attributes.push(Attribute::new(Domain::Face, "material", materials));
    draft.dressing.names.insert(
        "material".into(),
        root.materials.iter().map(|material| material.name.clone()).collect(),
    );
    let mut images = HashMap::new();
    for (number, used) in (0..)
        .zip(surfaces)
        .filter_map(|(number, surface)| Some((number, surface.base_color_texture.as_ref()?)))
    {
        let source = root
            .textures
            .get(used.index)
            .and_then(|found| root.images.get(found.source?))
            .filter(|_| used.tex_coord == 0);
        let image = images
            .entry(source.map(|image| (&image.uri, image.buffer_view)))
            .or_insert_with(|| {
                let image = source
                    .ok_or(Error::Invalid("it has no image, or uses a second set of uv".into()));
                let image = image.and_then(|image| data.image(image)).and_then(texture);
                image
                    .map_err(|cause| {
                        draft.warnings.push(format!("texture {} is not shown: {cause}", used.index))
                    })
                    .ok()
            });
        draft.dressing.textures.extend(image.clone().map(|image| (number, image)));
    }
}
