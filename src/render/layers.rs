//! Several meshes in one picture. Each is drawn by a renderer of its own, and the pictures are then
//! put together by their depths. A mesh that is not opaque thus shows its nearest surface, and the
//! other meshes through it.

use std::collections::HashMap;
use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use glam::{DVec2, UVec2, Vec4};
use wgpu::{BindingResource, BufferUsages, TextureFormat, TextureUsages};

use super::renderer::COARSENESS;
use super::uniforms::unit_color;
use super::{Backdrop, Click, Frame, Graphics, PendingPick, Renderer, Scene, View};
use crate::{Error, Result};

/// A mesh that is fainter than this is picked only where no other is.
const SOLID: f32 = 0.5;

/// One mesh in a picture. All layers of a picture have views of one size.
#[derive(Clone)]
pub struct Layer {
    /// Tells it from the others, from frame to frame.
    pub key: usize,
    pub scene: Arc<Scene>,
    pub view: View,
    /// Where its view starts in the picture.
    pub corner: [u32; 2],
    pub opacity: f32,
}

/// The layers of a picture. Where two have the same depth, the earlier is seen.
#[derive(Clone)]
pub struct Stack {
    pub layers: Vec<Layer>,
    pub size: [u32; 2],
    pub backdrop: Backdrop,
}

impl Stack {
    /// The layer that is the whole picture, if one is.
    fn only(&self) -> Option<&Layer> {
        let [only] = &self.layers[..] else { return None };
        (only.opacity >= 1.0 && only.view.size == self.size).then_some(only)
    }

    pub fn primitives(&self) -> u32 {
        self.layers.iter().fold(0, |sum, layer| sum.saturating_add(layer.scene.primitives()))
    }
}

/// `Layer` of `layers.wgsl`.
#[derive(Clone, Copy, PartialEq, Pod, Zeroable)]
#[repr(C)]
struct Placing {
    corner: UVec2,
    opacity: f32,
    depth_factor: f32,
}

/// A layer's key, its renderer's count of frames, and its place.
type Drawn = (usize, u64, Placing);

struct Target {
    pixels: wgpu::Texture,
    picture: wgpu::TextureView,
    contents: Option<(Vec<Drawn>, Backdrop)>,
}

pub struct Compositor {
    graphics: Graphics,
    /// The others are copies of it, and share its pipelines.
    first: Renderer,
    renderers: HashMap<usize, Renderer>,
    /// Made only once there is more than one mesh.
    pipelines: Option<[wgpu::ComputePipeline; 2]>,
    /// For exact pictures, and for rough ones.
    targets: [Option<Target>; 2],
}

impl Compositor {
    pub fn new(graphics: &Graphics) -> Result<Self> {
        Ok(Self {
            graphics: graphics.clone(),
            first: Renderer::new(graphics)?,
            renderers: HashMap::new(),
            pipelines: None,
            targets: [None, None],
        })
    }

    /// As [`Renderer::draw_slice`]. One layer is finished before the next is begun.
    pub fn draw_slice(&mut self, stack: &Stack, most: u32) -> Result<Frame> {
        let (mut pictures, mut done) = (Vec::new(), 0.0);
        for layer in &stack.layers {
            let share = layer.scene.primitives() as f32 / stack.primitives().max(1) as f32;
            match self.renderer(stack, layer).draw_slice(
                &layer.scene,
                &view_of(stack, layer),
                most,
            )? {
                Frame::Whole(picture) => pictures.push(picture),
                Frame::Partial(part) => return Ok(Frame::Partial(done + part * share)),
            }
            done += share;
        }
        self.put_together(stack, pictures, 1).map(Frame::Whole)
    }

    pub fn draw_rough(&mut self, stack: &Stack) -> Result<wgpu::TextureView> {
        let draw =
            |layer| self.renderer(stack, layer).draw_rough(&layer.scene, &view_of(stack, layer));
        let pictures = stack.layers.iter().map(draw).collect::<Result<_>>()?;
        self.put_together(stack, pictures, COARSENESS)
    }

    /// Also lets go of the textures of meshes that are no longer drawn.
    fn renderer(&mut self, stack: &Stack, layer: &Layer) -> &mut Renderer {
        self.renderers.retain(|&key, _| stack.layers.iter().any(|layer| layer.key == key));
        self.renderers.entry(layer.key).or_insert_with(|| self.first.sibling())
    }

    /// The sum over all layers.
    pub fn frame_milliseconds(&mut self) -> Option<f64> {
        self.renderers.values_mut().filter_map(Renderer::frame_milliseconds).reduce(|a, b| a + b)
    }

    pub fn is_timing(&self) -> bool {
        self.renderers.values().any(Renderer::is_timing)
    }

    /// Starts finding what these layers of the last picture show at a position in its pixels.
    pub fn pick<'a>(
        &self,
        layers: impl IntoIterator<Item = &'a Layer>,
        pixel: DVec2,
    ) -> Result<LayerPicks> {
        let mut all = Vec::new();
        for layer in layers {
            let own = pixel - UVec2::from(layer.corner).as_dvec2();
            let is_within = own.min_element() >= 0.0
                && own.cmplt(UVec2::from(layer.view.size).as_dvec2()).all();
            if let Some(renderer) = self.renderers.get(&layer.key).filter(|_| is_within) {
                all.extend(renderer.pick(own)?.map(|pending| (layer.clone(), pending)));
            }
        }
        Ok(LayerPicks(all))
    }

    fn put_together(
        &mut self,
        stack: &Stack,
        pictures: Vec<wgpu::TextureView>,
        coarseness: u32,
    ) -> Result<wgpu::TextureView> {
        if stack.only().is_some() {
            self.targets = [None, None];
            return Ok(pictures[0].clone());
        }
        let Self { graphics, renderers, pipelines, targets, .. } = self;
        let limits = graphics.device.limits();
        if stack.size.iter().any(|&side| side > limits.max_texture_dimension_2d)
            || pictures.len() > limits.max_texture_array_layers as usize
        {
            return Err(Error::Graphics(format!(
                "{} draws up to {} meshes at once, in pictures of up to {} pixels a side",
                graphics.name(),
                limits.max_texture_array_layers,
                limits.max_texture_dimension_2d
            )));
        }
        let placed = |layer: &Layer| {
            let corner = UVec2::from(layer.corner) / coarseness;
            let depth_factor = layer.view.depth_factor(&layer.scene);
            let placing = Placing { corner, opacity: layer.opacity, depth_factor };
            (layer.key, renderers[&layer.key].frames(), placing)
        };
        let contents: Vec<_> = stack.layers.iter().map(placed).collect();
        let size = stack.size.map(|side| side.div_ceil(coarseness));
        let cell = pictures.first().map_or([1, 1], size_of_view);
        graphics.guarded(|| {
            let target = Target::fitting(
                graphics,
                &mut targets[usize::from(coarseness > 1)],
                size,
                cell,
                pictures.len(),
            );
            let new = Some((contents.clone(), stack.backdrop));
            if std::mem::replace(&mut target.contents, new.clone()) != new {
                let source = include_str!("../../shaders/layers.wgsl");
                let make = || {
                    ["pack", "blend"].map(|entry| graphics.compute_entry(&[source], Some(entry)))
                };
                let depths = stack.layers.iter().flat_map(|layer| renderers[&layer.key].depth());
                let placings: Vec<_> = contents.iter().map(|layer| layer.2).collect();
                let inputs = pictures.iter().zip(depths);
                target.draw(
                    graphics,
                    pipelines.get_or_insert_with(make),
                    inputs,
                    &placings,
                    stack.backdrop,
                );
            }
            target.picture.clone()
        })
    }
}

fn view_of(stack: &Stack, layer: &Layer) -> View {
    let is_transparent = stack.backdrop.is_transparent || stack.only().is_none();
    View { backdrop: Backdrop { is_transparent, ..layer.view.backdrop }, ..layer.view }
}

fn size_of_view(view: &wgpu::TextureView) -> [u32; 2] {
    [view.texture().width(), view.texture().height()]
}

impl Target {
    /// The known one if it has these sizes.
    fn fitting<'a>(
        graphics: &Graphics,
        known: &'a mut Option<Self>,
        size: [u32; 2],
        [width, height]: [u32; 2],
        layers: usize,
    ) -> &'a mut Self {
        let extent = wgpu::Extent3d { width, height, depth_or_array_layers: layers.max(1) as u32 };
        known.take_if(|old| old.pixels.size() != extent || size_of_view(&old.picture) != size);
        known.get_or_insert_with(|| {
            let usage = TextureUsages::STORAGE_BINDING | TextureUsages::TEXTURE_BINDING;
            Self {
                pixels: graphics.texture_array(extent, TextureFormat::Rg32Uint, 1, usage),
                picture: graphics.picture(size),
                contents: None,
            }
        })
    }

    /// `inputs` are the picture and the depths of each layer.
    fn draw<'a>(
        &self,
        graphics: &Graphics,
        [pack, blend]: &[wgpu::ComputePipeline; 2],
        inputs: impl Iterator<Item = (&'a wgpu::TextureView, &'a wgpu::TextureView)>,
        placings: &[Placing],
        backdrop: Backdrop,
    ) {
        let ends = [backdrop.sky, backdrop.ground].map(|color| match backdrop.is_transparent {
            true => Vec4::ZERO,
            false => unit_color(color).extend(1.0),
        });
        // A binding cannot be empty, and a layer without opacity draws nothing.
        let placings = if placings.is_empty() { &[Placing::zeroed()] } else { placings };
        let bytes = [bytemuck::cast_slice(&ends), bytemuck::cast_slice::<_, u8>(placings)].concat();
        let layers =
            graphics.buffer(bytes.len() as u64, BufferUsages::STORAGE | BufferUsages::COPY_DST);
        graphics.queue.write_buffer(&layers, 0, &bytes);
        let pixels = |dimension, base_array_layer, array_layer_count| {
            self.pixels.create_view(&wgpu::TextureViewDescriptor {
                dimension: Some(dimension),
                base_array_layer,
                array_layer_count,
                ..Default::default()
            })
        };
        let mut encoder = graphics.device.create_command_encoder(&Default::default());
        let mut pass = encoder.begin_compute_pass(&Default::default());
        for (layer, (colors, depths)) in (0..).zip(inputs) {
            let packed = pixels(wgpu::TextureViewDimension::D2, layer, Some(1));
            graphics.dispatch(
                &mut pass,
                pack,
                [colors, depths, &packed].map(BindingResource::TextureView),
                size_of_view(colors),
            );
        }
        let all = pixels(wgpu::TextureViewDimension::D2Array, 0, None);
        let [all, picture] = [&all, &self.picture].map(BindingResource::TextureView);
        graphics.dispatch(
            &mut pass,
            blend,
            [layers.as_entire_binding(), all, picture],
            size_of_view(&self.picture),
        );
        drop(pass);
        graphics.submit([encoder.finish()]);
    }
}

/// A click that the adapter is still looking up in each layer.
pub struct LayerPicks(Vec<(Layer, PendingPick)>);

impl LayerPicks {
    /// The layer that is seen there, or nearest to there. `None` for a click on the background.
    pub fn wait(self) -> Result<Option<(Layer, Click)>> {
        let mut clicks = Vec::new();
        for (layer, pending) in self.0 {
            if let Some(mut click) = pending.wait()? {
                click.drawn = layer.scene.embedding.as_ref().map(|found| found.mesh.clone());
                clicks.push((layer, click));
            }
        }
        let rank = |(layer, click): &(Layer, Click)| {
            let nearness = match layer.view.depth_factor(&layer.scene) {
                0.0 => click.depth,
                factor => (click.depth - 0.5) * factor,
            };
            (click.miss, layer.opacity < SOLID, -nearness)
        };
        Ok(clicks
            .into_iter()
            .reduce(|best, next| if rank(&next) < rank(&best) { next } else { best }))
    }
}
