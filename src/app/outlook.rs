//! The view as a scene file holds it.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use super::{App, Look};
use crate::document::Document;
use crate::mesh::{AttributeId, Domain};
use crate::render::{Appearance, Camera, Clip};

#[derive(Serialize, Deserialize)]
pub struct Outlook {
    pub camera: Camera,
    appearance: Appearance,
    clip: Option<Clip>,
    pub looks: HashMap<AttributeId, Look>,
    pub shows_patches: bool,
    picked: Option<(String, u32)>,
}

impl Outlook {
    /// A scene that was made on the command line has none.
    pub fn of(document: &Document) -> Option<Self> {
        Self::deserialize(&document.outlook).ok()
    }

    pub fn appearance(&self) -> Appearance {
        Appearance { clip: self.clip, ..self.appearance }
    }
}

impl App {
    pub(super) fn outlook(&self) -> serde_json::Value {
        let picked = self.workspace.picked().map(|picked| &picked.element);
        serde_json::json!(Outlook {
            camera: self.viewport.camera,
            appearance: self.settings.appearance,
            clip: self.settings.appearance.clip,
            looks: self.workspace.looks.clone(),
            shows_patches: self.workspace.shows_patches,
            picked: picked.map(|element| (element.domain.name().into(), element.index)),
        })
    }

    /// Of a document that has just been opened.
    pub(super) fn adopt_outlook(&mut self) {
        let Some(outlook) = self.workspace.document().and_then(Outlook::of) else { return };
        self.viewport.camera = outlook.camera;
        self.settings.up_axis = outlook.camera.up_axis;
        self.settings.is_orthographic = outlook.camera.is_orthographic;
        self.settings.appearance = outlook.appearance();
        self.workspace.shows_patches = outlook.shows_patches;
        self.workspace.keep_view(outlook.looks);
        if let Some(element) =
            outlook.picked.and_then(|(domain, index)| Some((Domain::named(&domain)?, index)))
        {
            self.workspace.select(element);
        }
    }
}
