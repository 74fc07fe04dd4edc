//! The second pass: a colour for each pixel. An array longer than one storage binding is bound in
//! pieces, behind a generated function that picks the piece.

use std::collections::HashMap;
use std::num::NonZero;
use std::sync::{Arc, Mutex, PoisonError};

use wgpu::BindingResource;

use super::uniforms::unit_color;
use super::{Graphics, INFINITY_COLOR, LABEL_COLORS, MARK_COLOR, NAN_COLOR, Reading, Scene};
use crate::{Error, Result};

/// What the shaders call [`Scene::arrays`].
const ARRAY_NAMES: [&str; 8] =
    ["positions", "corners", "sides", "normals", "values", "marks", "materials", "texels"];
/// The uniforms and two textures come before the arrays.
const FIRST_ARRAY_BINDING: usize = 3;
const WORKGROUP_SIDE: u32 = 8;

/// The number of pieces of each array, and whether there are arrows.
type Variant = ([usize; ARRAY_NAMES.len()], bool);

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
        size: [u32; 2],
        timestamp_writes: Option<wgpu::ComputePassTimestampWrites>,
    ) -> Result<()> {
        let pieces = scene.arrays().map(|array| match array.filter(|array| array.byte_len > 0) {
            Some(array) => cut(&array.buffer, array.byte_len, self.piece_bytes),
            None => vec![self.nothing.as_entire_binding()],
        });
        let counts = pieces.each_ref().map(Vec::len);
        // Given uniforms, Mesa 22's software driver compiles their values into the shader anew for
        // every view, which takes up to a second, and never frees the result.
        let frame_is_storage = self.graphics.is_software();
        let most = self.graphics.device.limits().max_storage_buffers_per_shader_stage as usize
            - usize::from(frame_is_storage);
        if counts.iter().sum::<usize>() > most {
            let (adapter, size) = (self.graphics.name(), self.piece_bytes >> 20);
            let cause = format!(
                "the mesh is too large for {adapter}, which binds {most} arrays of {size} MiB"
            );
            return Err(Error::Graphics(cause));
        }
        let has_arrows = scene.shown.as_ref().is_some_and(|shown| shown.reading == Reading::Arrows);
        let mut pipelines = self.pipelines.lock().unwrap_or_else(PoisonError::into_inner);
        let pipeline = pipelines.entry((counts, has_arrows)).or_insert_with(|| {
            self.graphics.compute_pipeline(&[
                &format!(
                    "@group(0) @binding(0) var<{}> frame: Frame;\n",
                    if frame_is_storage { "storage" } else { "uniform" }
                ),
                &format!("const HAS_ARROWS = {has_arrows};\n"),
                &declarations(counts, (self.piece_bytes / 4).ilog2()),
                include_str!("../../shaders/frame.wgsl"),
                include_str!("../../shaders/values.wgsl"),
                include_str!("../../shaders/shade.wgsl"),
                include_str!("../../shaders/marks.wgsl"),
                include_str!("../../shaders/texture.wgsl"),
                include_str!("../../shaders/arrows.wgsl"),
            ])
        });
        let resources = fixed.into_iter().chain(pieces.into_iter().flatten());
        let group = self.graphics.bind(&pipeline.get_bind_group_layout(0), resources);
        let mut pass = encoder
            .begin_compute_pass(&wgpu::ComputePassDescriptor { label: None, timestamp_writes });
        pass.set_pipeline(pipeline);
        pass.set_bind_group(0, &group, &[]);
        pass.dispatch_workgroups(
            size[0].div_ceil(WORKGROUP_SIDE),
            size[1].div_ceil(WORKGROUP_SIDE),
            1,
        );
        Ok(())
    }
}

fn cut(buffer: &wgpu::Buffer, byte_len: u64, piece_bytes: u64) -> Vec<BindingResource<'_>> {
    let piece = |offset: u64| {
        let size = NonZero::new(piece_bytes.min(byte_len - offset));
        BindingResource::Buffer(wgpu::BufferBinding { buffer, offset, size })
    };
    (0..byte_len).step_by(piece_bytes as usize).map(piece).collect()
}

/// The constants that Rust owns, and a function for each array whose pieces have `2^shift` words.
fn declarations(counts: [usize; ARRAY_NAMES.len()], shift: u32) -> String {
    let mut text = format!("const LABEL_COLORS = {LABEL_COLORS}u;\n");
    for (name, color) in
        [("NAN_COLOR", NAN_COLOR), ("INFINITY_COLOR", INFINITY_COLOR), ("MARK_COLOR", MARK_COLOR)]
    {
        let [red, green, blue] = unit_color(color).to_array();
        text += &format!("const {name} = vec3f({red:?}, {green:?}, {blue:?});\n");
    }
    let mut bindings = FIRST_ARRAY_BINDING..;
    for (name, count) in ARRAY_NAMES.into_iter().zip(counts) {
        let mut body = String::new();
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
    text
}
