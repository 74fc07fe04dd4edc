//! Pictures and animations of a document's meshes, drawn without a window.

mod animation;
pub(super) mod canvas;
pub(super) mod options;

use std::collections::HashMap;
use std::sync::Arc;

use canvas::{Canvas, Picture};
use glam::DVec3;
use image::RgbaImage;
use options::PictureOptions;

use super::viewport::arrangement::enclosing;
use super::{Arrangement, Member, SavedView};
use crate::compute::Job;
use crate::document::{Entry, MeshId, Meshes};
use crate::render::{Embedding, Extent, Graphics, Presenter, Scene};
use crate::{Result, error::refuse};

/// Keeps what one picture can share with the next.
pub struct Offscreen {
    pub graphics: Graphics,
    canvas: Canvas,
    presenters: HashMap<MeshId, Presenter>,
    /// That of the active mesh in the last picture, if that is visible.
    pub scene: Option<Arc<Scene>>,
}

impl Offscreen {
    pub fn new(graphics: &Graphics) -> Result<Self> {
        let (canvas, presenters) = (Canvas::new(graphics)?, HashMap::new());
        Ok(Self { graphics: graphics.clone(), canvas, presenters, scene: None })
    }

    /// The adapter's time for the last picture, if it can tell.
    pub fn frame_milliseconds(&mut self) -> Option<f64> {
        self.canvas.renderer.frame_milliseconds()
    }

    /// Frames the meshes first, if the view has yet to.
    pub fn draw(
        &mut self,
        job: &mut Job,
        meshes: &Meshes,
        view: &mut SavedView,
        options: &PictureOptions,
    ) -> Result<RgbaImage> {
        let Some(active) = meshes.active() else { refuse!("no mesh is open") };
        view.frame_if_wanted(job, meshes)?;
        self.presenters.retain(|&id, _| meshes.get(id).is_some());
        self.scene = None;
        let mut members = Vec::new();
        for entry in meshes.entries().iter().filter(|entry| entry.style.is_visible) {
            let (scene, style) = self.present(job, entry, view)?;
            self.scene = self.scene.take().or((entry.id == active.id).then(|| scene.clone()));
            members.push(Member::new(entry, scene, style));
        }
        let arrangement = Arrangement {
            members,
            active: active.id,
            together: view.together,
            captions: view.captions.clone(),
        };
        let origin = active.history.mesh().origin();
        view.place_about(origin);
        let picture = Picture {
            size: options.size,
            camera: view.camera,
            appearance: view.appearance(),
            origin,
            is_light: options.light,
            is_transparent: options.transparent,
        };
        self.canvas.draw(&picture, &arrangement)
    }

    fn present(
        &mut self,
        job: &mut Job,
        entry @ Entry { id, history, .. }: &Entry,
        view: &SavedView,
    ) -> Result<(Arc<Scene>, super::AttributeStyle)> {
        let (mesh, attribute, style) =
            (history.mesh(), history.shown_attribute(), view.style_of(entry));
        let reading = attribute.map(|found| style.reading(job, mesh, found)).transpose()?;
        let presenter =
            self.presenters.entry(*id).or_insert_with(|| Presenter::new(&self.graphics));
        presenter.overlays = view.overlays_of(entry);
        presenter.marks.patch_borders = view.shows_patches;
        presenter.stale_normals = history.current().lineage.stale_normals();
        Ok((presenter.present(job, mesh, attribute.zip(reading))?.into(), style))
    }
}

/// Around the visible ones, and about the origin zero.
fn sphere_around(job: &mut Job, meshes: &Meshes, view: &SavedView) -> Result<Option<(DVec3, f64)>> {
    let visible = meshes.entries().iter().filter(|entry| entry.style.is_visible);
    let own = |entry: &Entry| {
        let mesh = entry.history.mesh();
        let positions = view.overlays_of(entry).positions_in(mesh);
        let embedding = positions.map(|found| Embedding::new(job, mesh, found)).transpose()?;
        let drawn = embedding.as_ref().map_or(mesh, |found| &found.mesh);
        let (centre, radius) = Extent::of(job, drawn)?.sphere;
        Ok((centre + mesh.origin(), radius))
    };
    Ok(enclosing(visible.map(own).collect::<Result<Vec<_>>>()?))
}

impl SavedView {
    pub fn frame_if_wanted(&mut self, job: &mut Job, meshes: &Meshes) -> Result<()> {
        let sphere = self.wants_framing.then(|| sphere_around(job, meshes, self)).transpose()?;
        sphere.flatten().into_iter().for_each(|sphere| self.frame(sphere));
        Ok(())
    }

    /// A sphere about the origin zero.
    fn frame(&mut self, (centre, radius): (DVec3, f64)) {
        self.camera.frame(DVec3::ZERO, radius);
        (self.origin, self.wants_framing) = (Some(centre), false);
    }
}
