//! Draws scenes into a texture of its own, and only when something has changed.

use std::sync::{Arc, OnceLock};

use glam::{DVec2, DVec4, UVec2};
use wgpu::{BindingResource, BufferUsages};

use super::culling::{Culling, Kept};
use super::occlusion::Occlusion;
use super::pick::{Aim, PendingPick};
use super::shading::Shading;
use super::shadow::{Caster, Shadowing};
use super::timer::{FrameTimer, Place};
use super::uniforms::Uniforms;
use super::visibility::{Portion, Samples, Visibility};
use super::{Camera, Clip, Graphics, Scene, Style, View};
use crate::edit::ScreenView;
use crate::{Error, Result};

/// A rough picture has this many times fewer pixels along each side.
pub(super) const COARSENESS: u32 = 2;

pub struct Renderer {
    graphics: Graphics,
    uniforms: wgpu::Buffer,
    visibility: Visibility,
    shading: Shading,
    picker: wgpu::ComputePipeline,
    /// Whether faces that cover no sample are left out beforehand, which changes no picture. It is on
    /// for a card with memory of its own, as only those draw a large mesh whole at every frame.
    pub culls: bool,
    kept: Option<Kept>,
    /// These three are made when they are first needed.
    culling: Arc<OnceLock<Culling>>,
    shadowing: Arc<OnceLock<Shadowing>>,
    occlusion: Arc<OnceLock<Occlusion>>,
    shadow: Option<(Caster, wgpu::TextureView)>,
    timer: Option<FrameTimer>,
    exact: Option<Drawn>,
    rough: Option<Drawn>,
    /// Which of the two was given out last.
    is_rough: bool,
    /// The exact view, if the rough picture shows a preview.
    previewed: Option<ScreenView>,
    /// How often it has drawn.
    frames: u64,
}

/// The textures, and what they show.
struct Drawn {
    samples: Samples,
    picture: wgpu::TextureView,
    occlusion: OnceLock<wgpu::TextureView>,
    view: View,
    /// What the samples see, and how many of its primitives are in them.
    seen: Option<(Geometry, u32)>,
    /// The scene in the picture.
    shaded: Option<u64>,
}

impl Drawn {
    fn blank(graphics: &Graphics, view: &View) -> Self {
        Self {
            samples: Samples::new(graphics, view.size),
            picture: graphics.picture(view.size),
            occlusion: OnceLock::new(),
            view: *view,
            seen: None,
            shaded: None,
        }
    }
}

/// All that decides what a sample sees. While it stays the same, a frame is only shaded again.
#[derive(Clone, Copy, PartialEq)]
struct Geometry {
    arrays: [u64; 2],
    camera: Camera,
    pixels_per_point: f32,
    clip: Option<Clip>,
    draws_points: bool,
}

/// How far [`Renderer::draw_slice`] has come.
pub enum Frame {
    Whole(wgpu::TextureView),
    /// The share that is done.
    Partial(f32),
}

impl Renderer {
    pub fn new(graphics: &Graphics) -> Result<Self> {
        Self::with_binding_limit(graphics, graphics.device.limits().max_storage_buffer_binding_size)
    }

    /// Binds at most `bytes` of an array at once, as a smaller adapter would.
    pub fn with_binding_limit(graphics: &Graphics, bytes: u64) -> Result<Self> {
        graphics.guarded(|| {
            let usage = BufferUsages::UNIFORM | BufferUsages::STORAGE | BufferUsages::COPY_DST;
            let uniforms = graphics.buffer(size_of::<Uniforms>() as u64, usage);
            Self {
                graphics: graphics.clone(),
                visibility: Visibility::new(graphics, &uniforms),
                shading: Shading::new(graphics, bytes),
                picker: graphics.compute_pipeline(&[include_str!("../../shaders/pick.wgsl")]),
                culls: graphics.is_discrete(),
                kept: None,
                culling: Arc::default(),
                shadowing: Arc::default(),
                occlusion: Arc::default(),
                shadow: None,
                timer: FrameTimer::new(graphics),
                exact: None,
                rough: None,
                is_rough: false,
                previewed: None,
                frames: 0,
                uniforms,
            }
        })
    }

    /// Another one with the same pipelines, which has drawn nothing yet.
    pub(super) fn sibling(&self) -> Self {
        Self {
            graphics: self.graphics.clone(),
            uniforms: self.uniforms.clone(),
            visibility: self.visibility.clone(),
            shading: self.shading.clone(),
            picker: self.picker.clone(),
            culls: self.culls,
            kept: None,
            culling: self.culling.clone(),
            shadowing: self.shadowing.clone(),
            occlusion: self.occlusion.clone(),
            shadow: None,
            timer: FrameTimer::new(&self.graphics),
            exact: None,
            rough: None,
            is_rough: false,
            previewed: None,
            frames: 0,
        }
    }

    pub(super) fn frames(&self) -> u64 {
        self.frames
    }

    /// Of the picture that was given out last.
    pub(super) fn depth(&self) -> Option<&wgpu::TextureView> {
        let drawn = if self.is_rough { &self.rough } else { &self.exact };
        drawn.as_ref().map(|drawn| &drawn.samples.depth)
    }

    /// The picture: 8-bit sRGB values in a linear format. It is overwritten by the next call.
    pub fn draw(&mut self, scene: &Scene, view: &View) -> Result<wgpu::TextureView> {
        match self.draw_slice(scene, view, u32::MAX)? {
            Frame::Whole(picture) => Ok(picture),
            Frame::Partial(_) => unreachable!("no scene has more primitives"),
        }
    }

    /// Goes on with the picture that [`Self::draw`] gives, by at most `most` faces and points.
    pub fn draw_slice(&mut self, scene: &Scene, view: &View, most: u32) -> Result<Frame> {
        let known = self.exact.take();
        let mut drawn = self.canvas(known, view)?;
        let geometry = Geometry {
            arrays: [scene.positions.source, scene.corners.source],
            camera: view.camera,
            pixels_per_point: view.pixels_per_point,
            clip: view.appearance.clip,
            draws_points: view.appearance.draws_points,
        };
        let total = scene.primitives();
        let done = drawn.seen.filter(|seen| seen.0 == geometry).map(|seen| seen.1);
        let start = done.unwrap_or(0);
        let end = start.saturating_add(most).min(total);
        let portion = (done != Some(total)).then_some(Portion::Slice(start..end));
        if portion.is_some() || drawn.shaded != Some(scene.serial) {
            self.submit(scene, &drawn, portion, end == total)?;
            drawn.seen = Some((geometry, end));
            drawn.shaded = (end == total).then_some(scene.serial);
        }
        let picture = self.exact.insert(drawn).picture.clone();
        self.is_rough = end < total;
        Ok(if end == total {
            Frame::Whole(picture)
        } else {
            Frame::Partial(end as f32 / total as f32)
        })
    }

    /// A quick likeness: fewer pixels, and the scene's preview if it has one.
    pub fn draw_rough(&mut self, scene: &Scene, view: &View) -> Result<wgpu::TextureView> {
        self.previewed = scene.preview.as_ref().map(|_| ScreenView {
            camera: view.camera.matrix(UVec2::from(view.size).as_dvec2()),
            clip: view.appearance.clip.map_or(DVec4::ZERO, |clip| clip.plane(scene.bounds)),
        });
        let mut view = View {
            size: view.size.map(|side| side.div_ceil(COARSENESS)),
            pixels_per_point: view.pixels_per_point / COARSENESS as f32,
            ..*view
        };
        // A preview's edges are not the mesh's.
        if scene.preview.is_some() && view.appearance.style == Style::Wireframe {
            view.appearance.style = Style::Flat;
        }
        let known = self.rough.take();
        let mut drawn = self.canvas(known, &view)?;
        if drawn.shaded != Some(scene.serial) {
            self.submit(scene, &drawn, Some(Portion::Preview), true)?;
            drawn.shaded = Some(scene.serial);
        }
        self.is_rough = true;
        Ok(self.rough.insert(drawn).picture.clone())
    }

    /// Textures for `view`: the known ones if they have its size.
    fn canvas(&self, known: Option<Drawn>, view: &View) -> Result<Drawn> {
        let graphics = &self.graphics;
        let longest = graphics.device.limits().max_texture_dimension_2d;
        if view.size.iter().any(|side| !(1..=longest).contains(side)) {
            let adapter = graphics.name();
            return Err(Error::Graphics(format!(
                "{adapter} draws pictures of 1 to {longest} pixels a side"
            )));
        }
        match known.filter(|known| known.view.size == view.size) {
            Some(known) => Ok(Drawn {
                view: *view,
                shaded: known.shaded.filter(|_| known.view == *view),
                ..known
            }),
            None => graphics.guarded(|| Drawn::blank(graphics, view)),
        }
    }

    fn submit(
        &mut self,
        scene: &Scene,
        drawn: &Drawn,
        portion: Option<Portion>,
        shades: bool,
    ) -> Result<()> {
        let Drawn { samples, picture, view, .. } = drawn;
        let graphics = self.graphics.clone();
        self.frames += 1;
        let start = portion.as_ref().map_or(0, Portion::start);
        let place = Place { is_first: start == 0, is_last: shades };
        // The time of a frame is that of drawing and shading the whole mesh.
        let timer = self.timer.as_mut().filter(|_| matches!(portion, Some(Portion::Slice(_))));
        let submission = graphics.guarded(|| {
            let uniforms = Uniforms::new(scene, view, start);
            graphics.queue.write_buffer(&self.uniforms, 0, bytemuck::bytes_of(&uniforms));
            let mut encoder = graphics.device.create_command_encoder(&Default::default());
            if let Some(portion) = portion {
                let culls =
                    self.culls && portion.is_whole(scene) && Culling::suits(&graphics, scene, view);
                let known = self.kept.take();
                self.kept = culls.then(|| {
                    let timestamp_writes = timer.as_ref().map(|timer| timer.start_of_culling());
                    let pass = wgpu::ComputePassDescriptor { label: None, timestamp_writes };
                    let pass = encoder.begin_compute_pass(&pass);
                    let culling = self.culling.get_or_init(|| Culling::new(&graphics));
                    culling.encode(&graphics, pass, (scene, &self.uniforms), known)
                });
                let stamps = timer.as_ref().filter(|_| !culls).map(|timer| timer.start(place));
                let portion = (portion, self.kept.as_ref());
                self.visibility.encode(&mut encoder, scene, view, samples, portion, stamps);
            }
            if shades {
                let [ids, picture] = [&samples.ids, picture].map(BindingResource::TextureView);
                let fixed = [self.uniforms.as_entire_binding(), ids, picture];
                let caster = (
                    [scene.positions.source, scene.corners.source],
                    view.camera.up_axis,
                    view.clearance,
                    view.appearance.clip,
                );
                let known = self.shadow.take().filter(|known| known.0 == caster);
                self.shadow = view.appearance.casts_shadow.then(|| {
                    known.unwrap_or_else(|| {
                        let shadowing = self.shadowing.get_or_init(|| Shadowing::new(&graphics));
                        (caster, shadowing.encode(&graphics, &mut encoder, scene, &self.uniforms))
                    })
                });
                let occlusion = view.appearance.has_occlusion.then(|| {
                    let target =
                        drawn.occlusion.get_or_init(|| Occlusion::texture(&graphics, view.size));
                    let occlusion = self.occlusion.get_or_init(|| Occlusion::new(&graphics));
                    occlusion.encode(
                        &graphics,
                        &mut encoder,
                        &self.uniforms,
                        [&samples.depth, target],
                    );
                    target
                });
                let effects = [self.shadow.as_ref().map(|shadow| &shadow.1), occlusion];
                let stamps = timer.as_ref().map(|timer| timer.end());
                self.shading.encode(&mut encoder, scene, fixed, effects, view.size, stamps)?;
            }
            if let Some(timer) = timer {
                timer.resolve(&mut encoder, place);
            }
            Ok::<_, Error>(graphics.submit([encoder.finish()]))
        })??;
        scene.mark_read(&submission);
        Ok(())
    }

    /// What the latest finished frame took by the adapter's timestamps, if it has them.
    pub fn frame_milliseconds(&mut self) -> Option<f64> {
        self.timer.as_mut()?.milliseconds()
    }

    /// Whether [`Self::frame_milliseconds`] has a newer time to come.
    pub fn is_timing(&self) -> bool {
        self.timer.as_ref().is_some_and(FrameTimer::is_waiting)
    }

    /// Starts finding what the last picture shows at a position in its pixels.
    pub fn pick(&self, pixel: DVec2) -> Result<Option<PendingPick>> {
        let behind_preview = self.previewed.filter(|_| self.is_rough).map(|view| (view, pixel));
        let (drawn, pixel) = if self.is_rough {
            (&self.rough, pixel / f64::from(COARSENESS))
        } else {
            (&self.exact, pixel)
        };
        let start = |drawn: &Drawn| {
            let aim = Aim { view: drawn.view, pixel, behind_preview };
            PendingPick::start(&self.graphics, &self.picker, &drawn.samples, aim)
        };
        self.graphics.guarded(|| drawn.as_ref().map(start))
    }
}
