//! The view as a scene file holds it, and as a picture without a window is drawn from.

use std::collections::HashMap;

use glam::DVec3;
use serde::{Deserialize, Serialize};

use crate::app::workspace::display::Styles;
use crate::app::{App, AttributeStyle, Captions, Host, Together, Workspace};
use crate::document::{Document, Entry, Meshes};
use crate::mesh::Domain;
use crate::render::{Appearance, Camera, Clip, Overlays};

#[derive(Clone, Serialize, Deserialize)]
pub struct SavedView {
    pub camera: Camera,
    /// What the camera is placed about, if that may not be the origin of the active mesh.
    #[serde(skip)]
    pub origin: Option<DVec3>,
    /// Whether the camera has yet to be aimed at the meshes.
    #[serde(default)]
    pub wants_framing: bool,
    pub appearance: Appearance,
    pub clip: Option<Clip>,
    /// Those of the one mesh of version 1.
    #[serde(default, skip_serializing)]
    looks: Styles,
    /// By the name of each mesh.
    #[serde(default)]
    pub styles: HashMap<String, Styles>,
    #[serde(default)]
    pub overlays: HashMap<String, Overlays>,
    #[serde(default)]
    pub together: Together,
    #[serde(default)]
    pub captions: Captions,
    #[serde(default)]
    shows_uv: bool,
    pub shows_patches: bool,
    picked: Option<(String, u32)>,
}

impl Default for SavedView {
    fn default() -> Self {
        Self {
            camera: Camera::new(Default::default()),
            origin: None,
            wants_framing: true,
            appearance: Appearance::default(),
            clip: None,
            looks: Styles::new(),
            styles: HashMap::new(),
            overlays: HashMap::new(),
            together: Together::default(),
            captions: Captions::default(),
            shows_uv: false,
            shows_patches: false,
            picked: None,
        }
    }
}

impl SavedView {
    /// A scene that was made on the command line has none.
    pub fn of(meshes: &Meshes) -> Option<Self> {
        Self::deserialize(&meshes.saved_view).ok()
    }

    /// As a scene of these meshes holds it.
    pub fn to_json(mut self, meshes: &Meshes) -> serde_json::Value {
        meshes
            .active()
            .into_iter()
            .for_each(|active| self.place_about(active.history.mesh().origin()));
        serde_json::json!(self)
    }

    /// The picture stays as it is.
    pub fn place_about(&mut self, origin: DVec3) {
        self.camera.shift(self.origin.replace(origin).unwrap_or(origin) - origin);
    }

    pub fn styles_of(&self, entry: &Entry) -> Styles {
        self.styles.get(&entry.name).unwrap_or(&self.looks).clone()
    }

    pub fn overlays_of(&self, entry: &Entry) -> Overlays {
        self.overlays.get(&entry.name).cloned().unwrap_or_default()
    }

    /// Of the attribute that it shows.
    pub fn style_of(&self, entry: &Entry) -> AttributeStyle {
        entry.history.shown().and_then(|id| self.styles_of(entry).remove(id)).unwrap_or_default()
    }

    /// An element of the active mesh.
    pub fn picked(&self) -> Option<(Domain, u32)> {
        self.picked.as_ref().and_then(|(domain, index)| Some((Domain::named(domain)?, *index)))
    }

    pub fn set_picked(&mut self, element: Option<(Domain, u32)>) {
        self.picked = element.map(|(domain, index)| (domain.name().into(), index));
    }

    pub fn appearance(&self) -> Appearance {
        Appearance { clip: self.clip, ..self.appearance }
    }
}

impl Host for App {
    fn document(&mut self) -> &mut Document {
        &mut self.workspace.document
    }

    fn view(&self) -> SavedView {
        let Workspace { document, display, picker, .. } = &self.workspace;
        let styles_of = |entry: &Entry| (entry.name.clone(), display.styles_of(entry.id));
        let overlays_of = |entry: &Entry| (entry.name.clone(), display.overlays_of(entry.id));
        let mut view = SavedView {
            camera: self.viewport.camera,
            origin: self.viewport.origin,
            wants_framing: display.wants_framing,
            appearance: self.settings.appearance,
            clip: self.settings.appearance.clip,
            styles: document.meshes().entries().iter().map(styles_of).collect(),
            overlays: document.meshes().entries().iter().map(overlays_of).collect(),
            together: display.together,
            captions: display.captions.clone(),
            shows_uv: display.shows_uv,
            shows_patches: display.shows_patches,
            ..SavedView::default()
        };
        view.set_picked(picker.newest());
        view
    }

    fn set_view(&mut self, view: SavedView) {
        let Workspace { document, display, picker, .. } = &mut self.workspace;
        (self.viewport.camera, self.viewport.origin) = (view.camera, view.origin);
        self.settings.up_axis = view.camera.up_axis;
        self.settings.is_orthographic = view.camera.is_orthographic;
        self.settings.appearance = view.appearance();
        display.shows_patches = view.shows_patches;
        display.together = view.together;
        (display.captions, display.shows_uv) = (view.captions.clone(), view.shows_uv);
        display.wants_framing = view.wants_framing;
        for entry in document.meshes().entries() {
            display.set_styles_of(entry.id, view.styles_of(entry));
            display.set_overlays_of(entry.id, view.overlays_of(entry));
        }
        match view.picked() {
            Some(element) => picker.pick(document, element),
            None if picker.newest().is_some() => picker.clear(),
            None => {}
        }
    }
}

impl App {
    pub fn saved_view(&self) -> serde_json::Value {
        self.view().to_json(self.workspace.document.meshes())
    }
}
