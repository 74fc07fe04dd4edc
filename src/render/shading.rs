//! The second pass: a colour for each pixel. An array longer than one storage binding is bound in
//! pieces, behind a generated function that picks the piece.

use std::collections::HashMap;
use std::num::NonZero;
use std::sync::{Arc, Mutex, PoisonError};

use wgpu::BindingResource;

use super::uniforms::unit_color;
use super::{Graphics, INFINITY_COLOR, LABEL_COLORS, MARK_COLOR, NAN_COLOR, Scene};
use crate::{Error, Result};

/// What the shaders call [`Scene::arrays`].
const ARRAY_NAMES: [&str; 9] = [
    "positions",
    "corners",
    "sides",
    "normals",
    "values",
    "marks",
    "materials",
    "texels",
    "vectors",
];
/// The uniforms and two textures come before the arrays.
const FIRST_ARRAY_BINDING: usize = 3;
/// The textures that only some pictures have. They are bound after the arrays.
const EFFECT_NAMES: [&str; 2] = ["shadow", "occlusion"];

/// The number of pieces of each array, and which effects there are. A shader has no code for what
/// its picture lacks.
type Variant = ([usize; ARRAY_NAMES.len()], [bool; EFFECT_NAMES.len()]);

/// Clones share their pipelines.
#[derive(Clone)]
pub(super) struct Shading {
    graphics: Graphics,
    /// A power of two.
    piece_bytes: u64,
    pipelines: Arc<Mutex<HashMap<Variant, wgpu::ComputePipeline>>>,
    /// Bound in place of an array that the scene lacks.
    nothing: wgpu::Buffer,
}

impl Shading {
    pub fn new(graphics: &Graphics, binding_limit: u64) -> Self {
        Self {
            graphics: graphics.clone(),
            piece_bytes: 1 << binding_limit.min(1 << 31).ilog2(),
            pipelines: Arc::default(),
            nothing: graphics.buffer(4, wgpu::BufferUsages::STORAGE),
        }
    }

    /// `fixed` are the uniforms, the ids and the picture.
    pub fn encode(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        scene: &Scene,
        fixed: [BindingResource; FIRST_ARRAY_BINDING],
        effects: [Option<&wgpu::TextureView>; EFFECT_NAMES.len()],
        size: [u32; 2],
        timestamp_writes: Option<wgpu::ComputePassTimestampWrites>,
    ) -> Result<()> {
        let mut pieces =
            scene.arrays().map(|array| match array.filter(|array| array.byte_len > 0) {
                Some(array) => cut(&array.buffer, array.byte_len, self.piece_bytes),
                None => vec![self.nothing.as_entire_binding()],
            });
        if scene.arrows.is_none() {
            pieces[ARRAY_NAMES.len() - 1].clear();
        }
        let counts = pieces.each_ref().map(Vec::len);
        let most = self.graphics.device.limits().max_storage_buffers_per_shader_stage as usize
            - usize::from(self.graphics.is_software());
        if counts.iter().sum::<usize>() > most {
            let (adapter, size) = (self.graphics.name(), self.piece_bytes >> 20);
            let cause = format!(
                "the mesh is too large for {adapter}, which binds {most} arrays of {size} MiB"
            );
            return Err(Error::Graphics(cause));
        }
        let variant = (counts, effects.map(|found| found.is_some()));
        let mut pipelines = self.pipelines.lock().unwrap_or_else(PoisonError::into_inner);
        let pipeline = pipelines.entry(variant).or_insert_with(|| {
            self.graphics.compute_pipeline(&[
                &frame_binding(&self.graphics),
                &format!("const HAS_ARROWS = {};\n", scene.arrows.is_some()),
                &declarations(variant, (self.piece_bytes / 4).ilog2()),
                include_str!("../../shaders/frame.wgsl"),
                include_str!("../../shaders/values.wgsl"),
                include_str!("../../shaders/shade.wgsl"),
                include_str!("../../shaders/light.wgsl"),
                include_str!("../../shaders/marks.wgsl"),
                include_str!("../../shaders/texture.wgsl"),
                include_str!("../../shaders/arrows.wgsl"),
            ])
        });
        let effects = effects.into_iter().flatten().map(BindingResource::TextureView);
        let resources = fixed.into_iter().chain(pieces.into_iter().flatten()).chain(effects);
        let mut pass = encoder
            .begin_compute_pass(&wgpu::ComputePassDescriptor { label: None, timestamp_writes });
        self.graphics.dispatch(&mut pass, pipeline, resources, size);
        Ok(())
    }
}

/// Given uniforms, Mesa 22's software driver compiles their values into a compute shader anew for every
/// view, which takes up to a second, and never frees the result.
pub(super) fn frame_binding(graphics: &Graphics) -> String {
    let space = if graphics.is_software() { "storage" } else { "uniform" };
    format!("@group(0) @binding(0) var<{space}> frame: Frame;\n")
}

fn cut(buffer: &wgpu::Buffer, byte_len: u64, piece_bytes: u64) -> Vec<BindingResource<'_>> {
    let piece = |offset: u64| {
        let size = NonZero::new(piece_bytes.min(byte_len - offset));
        BindingResource::Buffer(wgpu::BufferBinding { buffer, offset, size })
    };
    (0..byte_len).step_by(piece_bytes as usize).map(piece).collect()
}

/// The constants that Rust owns, and a function for each array whose pieces have `2^shift` words.
fn declarations((counts, effects): Variant, shift: u32) -> String {
    let mut text = format!("const LABEL_COLORS = {LABEL_COLORS}u;\n");
    for (name, color) in
        [("NAN_COLOR", NAN_COLOR), ("INFINITY_COLOR", INFINITY_COLOR), ("MARK_COLOR", MARK_COLOR)]
    {
        let [red, green, blue] = unit_color(color).to_array();
        text += &format!("const {name} = vec3f({red:?}, {green:?}, {blue:?});\n");
    }
    let mut bindings = FIRST_ARRAY_BINDING..;
    for (name, count) in ARRAY_NAMES.into_iter().zip(counts) {
        let mut body = String::from(if count == 0 { "return 0u;" } else { "" });
        for (piece, binding) in (0..count).zip(&mut bindings) {
            text += &format!(
                "@group(0) @binding({binding}) var<storage, read> {name}_{piece}: array<u32>;\n"
            );
            let read = format!("return {name}_{piece}[i - {}u];", piece << shift);
            if piece + 1 < count {
                body += &format!("if i < {}u {{ {read} }} ", (piece + 1) << shift);
            } else {
                body += &read;
            }
        }
        text += &format!("fn {name}(i: u32) -> u32 {{ {body} }}\n");
    }
    for (name, is_there) in EFFECT_NAMES.into_iter().zip(effects) {
        let mut bodies = ["vec2i(1)".to_owned(), "vec4f(0.0)".into()];
        if let Some(binding) = is_there.then(|| bindings.next()).flatten() {
            text +=
                &format!("@group(0) @binding({binding}) var {name}_texture: texture_2d<f32>;\n");
            bodies = [
                format!("vec2i(textureDimensions({name}_texture))"),
                format!("textureLoad({name}_texture, clamp(at, vec2i(0), {name}_size() - 1), 0)"),
            ];
        }
        let [size, texel] = bodies;
        text += &format!(
            "const HAS_{} = {is_there};
            fn {name}_size() -> vec2i {{ return {size}; }}
            fn {name}_texel(at: vec2i) -> vec4f {{ return {texel}; }}\n",
            name.to_uppercase()
        );
    }
    text
}
