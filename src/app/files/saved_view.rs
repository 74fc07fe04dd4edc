//! The view as a scene file holds it.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use crate::app::workspace::display::Styles;
use crate::app::{App, Together};
use crate::document::{Entry, Meshes};
use crate::mesh::Domain;
use crate::render::{Appearance, Camera, Clip};

#[derive(Serialize, Deserialize)]
pub struct SavedView {
    pub camera: Camera,
    appearance: Appearance,
    clip: Option<Clip>,
    /// Those of the one mesh of version 1.
    #[serde(default, skip_serializing)]
    looks: Styles,
    /// By the name of each mesh.
    #[serde(default)]
    styles: HashMap<String, Styles>,
    #[serde(default)]
    pub together: Together,
    pub shows_patches: bool,
    picked: Option<(String, u32)>,
}

impl SavedView {
    /// A scene that was made on the command line has none.
    pub fn of(meshes: &Meshes) -> Option<Self> {
        Self::deserialize(&meshes.saved_view).ok()
    }

    pub fn styles_of(&self, entry: &Entry) -> Styles {
        self.styles.get(&entry.name).unwrap_or(&self.looks).clone()
    }

    pub fn appearance(&self) -> Appearance {
        Appearance { clip: self.clip, ..self.appearance }
    }
}

impl App {
    pub fn saved_view(&self) -> serde_json::Value {
        let picked = self.workspace.picker.element();
        let styles_of =
            |entry: &Entry| (entry.name.clone(), self.workspace.display.styles_of(entry.id));
        serde_json::json!(SavedView {
            camera: self.viewport.camera,
            appearance: self.settings.appearance,
            clip: self.settings.appearance.clip,
            looks: Styles::new(),
            styles: self.workspace.document.meshes().entries().iter().map(styles_of).collect(),
            together: self.workspace.display.together,
            shows_patches: self.workspace.display.shows_patches,
            picked: picked.map(|(domain, index)| (domain.name().into(), index)),
        })
    }

    /// Of a document that has just been opened.
    pub fn adopt_saved_view(&mut self) {
        let Some(saved_view) = SavedView::of(self.workspace.document.meshes()) else {
            return;
        };
        self.viewport.camera = saved_view.camera;
        self.settings.up_axis = saved_view.camera.up_axis;
        self.settings.is_orthographic = saved_view.camera.is_orthographic;
        self.settings.appearance = saved_view.appearance();
        self.workspace.display.shows_patches = saved_view.shows_patches;
        self.workspace.display.together = saved_view.together;
        for entry in self.workspace.document.meshes().entries() {
            self.workspace.display.set_styles_of(entry.id, saved_view.styles_of(entry));
        }
        self.workspace.display.wants_framing = false;
        if let Some(element) =
            saved_view.picked.and_then(|(domain, index)| Some((Domain::named(&domain)?, index)))
        {
            self.workspace.picker.pick(&self.workspace.document, element);
        }
    }
}
