//! The view as a scene file holds it.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use crate::app::{App, AttributeStyle};
use crate::document::History;
use crate::mesh::{AttributeId, Domain};
use crate::render::{Appearance, Camera, Clip};

#[derive(Serialize, Deserialize)]
pub struct SavedView {
    pub camera: Camera,
    appearance: Appearance,
    clip: Option<Clip>,
    #[serde(rename = "looks")]
    pub styles: HashMap<AttributeId, AttributeStyle>,
    pub shows_patches: bool,
    picked: Option<(String, u32)>,
}

impl SavedView {
    /// A scene that was made on the command line has none.
    pub fn of(history: &History) -> Option<Self> {
        Self::deserialize(&history.saved_view).ok()
    }

    pub fn appearance(&self) -> Appearance {
        Appearance { clip: self.clip, ..self.appearance }
    }
}

impl App {
    pub fn saved_view(&self) -> serde_json::Value {
        let picked = self.workspace.picker.element();
        serde_json::json!(SavedView {
            camera: self.viewport.camera,
            appearance: self.settings.appearance,
            clip: self.settings.appearance.clip,
            styles: self.workspace.display.styles.clone(),
            shows_patches: self.workspace.display.shows_patches,
            picked: picked.map(|(domain, index)| (domain.name().into(), index)),
        })
    }

    /// Of a document that has just been opened.
    pub fn adopt_saved_view(&mut self) {
        let Some(saved_view) = self.workspace.document.history().and_then(SavedView::of) else {
            return;
        };
        self.viewport.camera = saved_view.camera;
        self.settings.up_axis = saved_view.camera.up_axis;
        self.settings.is_orthographic = saved_view.camera.is_orthographic;
        self.settings.appearance = saved_view.appearance();
        self.workspace.display.shows_patches = saved_view.shows_patches;
        self.workspace.display.styles = saved_view.styles;
        self.workspace.display.wants_framing = false;
        if let Some(element) =
            saved_view.picked.and_then(|(domain, index)| Some((Domain::named(&domain)?, index)))
        {
            self.workspace.picker.pick(&self.workspace.document, element);
        }
    }
}
