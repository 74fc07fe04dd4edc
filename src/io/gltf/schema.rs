//! The part of glTF 2.0's JSON that is read. The gltf crate is not used: its readers panic on
//! offsets that lie outside a buffer.

use std::collections::BTreeMap;

use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};

/// The modes of a primitive. Those between the first two are lines.
pub(super) const POINTS: u32 = 0;
pub(super) const TRIANGLES: u32 = 4;
pub(super) const TRIANGLE_STRIP: u32 = 5;
pub(super) const TRIANGLE_FAN: u32 = 6;

/// An accessor's types of one to four components.
pub(super) const SHAPES: [&str; 4] = ["SCALAR", "VEC2", "VEC3", "VEC4"];

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Root {
    pub asset: Asset,
    pub extensions_used: Vec<String>,
    pub extensions_required: Vec<String>,
    pub scene: Option<usize>,
    pub scenes: Vec<Scene>,
    pub nodes: Vec<Node>,
    pub meshes: Vec<Mesh>,
    pub accessors: Vec<Accessor>,
    pub buffer_views: Vec<BufferView>,
    pub buffers: Vec<Resource>,
    pub materials: Vec<serde_json::Map<String, serde_json::Value>>,
    pub textures: Vec<Texture>,
    pub samplers: Vec<Sampler>,
    pub images: Vec<Resource>,
    pub animations: Vec<IgnoredAny>,
    pub skins: Vec<Skin>,
    pub cameras: Vec<IgnoredAny>,
}

#[derive(Default, Deserialize)]
pub(super) struct Asset {
    pub version: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Scene {
    pub nodes: Vec<usize>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Node {
    pub name: Option<String>,
    pub children: Vec<usize>,
    pub mesh: Option<usize>,
    pub matrix: Option<[f64; 16]>,
    pub translation: [f64; 3],
    pub rotation: Option<[f64; 4]>,
    pub scale: Option<[f64; 3]>,
    pub skin: Option<usize>,
    pub weights: Option<Vec<f64>>,
    pub extensions: NodeExtensions,
}

#[derive(Default, Deserialize)]
pub(super) struct NodeExtensions {
    #[serde(rename = "EXT_mesh_gpu_instancing")]
    pub instancing: Option<Instancing>,
}

#[derive(Deserialize)]
pub(super) struct Instancing {
    pub attributes: Accessors,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Skin {
    pub joints: Vec<usize>,
    pub inverse_bind_matrices: Option<usize>,
}

/// By semantic.
type Accessors = BTreeMap<String, usize>;

#[derive(Deserialize)]
pub(super) struct Mesh {
    pub primitives: Vec<Primitive>,
    #[serde(default)]
    pub weights: Vec<f64>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Primitive {
    pub attributes: Accessors,
    pub indices: Option<usize>,
    pub material: Option<usize>,
    mode: Option<u32>,
    pub targets: Vec<Accessors>,
    pub extensions: PrimitiveExtensions,
}

#[derive(Default, Deserialize)]
pub(super) struct PrimitiveExtensions {
    #[serde(rename = "KHR_draco_mesh_compression")]
    pub draco: Option<DracoSource>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct DracoSource {
    pub buffer_view: usize,
    /// Draco's own ids, by semantic.
    pub attributes: BTreeMap<String, u32>,
}

impl Primitive {
    /// Equal for primitives that have the same vertices.
    pub fn vertex_source(&self) -> (&Accessors, &[Accessors], Option<usize>) {
        (
            &self.attributes,
            &self.targets,
            self.extensions.draco.as_ref().map(|draco| draco.buffer_view),
        )
    }

    pub fn mode(&self) -> u32 {
        self.mode.unwrap_or(TRIANGLES)
    }
}

/// Where some values lie, and of what type they are.
#[derive(Clone, Copy, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Place {
    pub buffer_view: Option<usize>,
    pub byte_offset: usize,
    pub component_type: u32,
}

#[derive(Deserialize)]
pub(super) struct Accessor {
    #[serde(flatten)]
    pub place: Place,
    #[serde(default)]
    pub normalized: bool,
    pub count: u32,
    #[serde(rename = "type")]
    pub shape: String,
    pub sparse: Option<Sparse>,
}

#[derive(Deserialize)]
pub(super) struct Sparse {
    pub count: u32,
    pub indices: Place,
    pub values: Place,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct BufferView {
    pub buffer: usize,
    #[serde(default)]
    pub byte_offset: usize,
    pub byte_length: usize,
    pub byte_stride: Option<u8>,
    #[serde(default)]
    pub extensions: ViewExtensions,
}

#[derive(Default, Deserialize)]
pub(super) struct ViewExtensions {
    #[serde(rename = "EXT_meshopt_compression", alias = "KHR_meshopt_compression")]
    pub meshopt: Option<Meshopt>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Meshopt {
    pub buffer: usize,
    #[serde(default)]
    pub byte_offset: usize,
    pub byte_length: usize,
    pub byte_stride: u16,
    pub count: u32,
    pub mode: String,
    pub filter: Option<String>,
}

/// A buffer or an image.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Resource {
    pub uri: Option<String>,
    pub buffer_view: Option<usize>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Texture {
    pub source: Option<usize>,
    pub sampler: Option<usize>,
    /// Images in other formats, such as WebP.
    pub extensions: BTreeMap<String, ImageSource>,
}

#[derive(Deserialize)]
pub(super) struct ImageSource {
    pub source: Option<usize>,
}

#[derive(Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Sampler {
    #[serde(skip_serializing_if = "Option::is_none")]
    mag_filter: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    min_filter: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    wrap_s: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    wrap_t: Option<u32>,
}
