//! What is shown of the document: for each mesh, its attributes' display settings and its scene.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Instant;

use super::style::AttributeStyle;
use crate::app::viewport::arrangement::{Arrangement, Member, Together};
use crate::app::viewport::legend::Captions;
use crate::compute::{Job, Phase, Progress};
use crate::document::{Document, Entry, MeshId, Task};
use crate::mesh::AttributeId;
use crate::render::{Coloring, Marks, Overlays, Presenter, Reading, Scene, Shown};

pub type Styles = HashMap<AttributeId, AttributeStyle>;

pub struct Display {
    pub shows_patches: bool,
    pub together: Together,
    pub captions: Captions,
    /// Whether the active mesh is also shown flat, at its texture coordinates.
    pub shows_uv: bool,
    /// Whether the camera is to frame the meshes, as one of them is new.
    pub wants_framing: bool,
    pub is_outdated: bool,
    meshes: HashMap<MeshId, MeshDisplay>,
    active: MeshId,
    flat: Option<MeshDisplay>,
    /// Each mesh's presenter is made like this one.
    pattern: Presenter,
    marks: Marks,
}

#[derive(Default)]
struct MeshDisplay {
    styles: Styles,
    overlays: Overlays,
    /// What the viewport draws. For a moment after a change it is still the earlier one.
    scene: Option<Arc<Scene>>,
    presenter: Option<Arc<Mutex<Presenter>>>,
    /// Gives the next scene, and the name of the device that prepared it.
    presenting: Option<Task<(Scene, String)>>,
    wanted: Option<Wanted>,
}

/// What the latest scene was to show: a step's serial and its arrays, an attribute, how that is read,
/// marks and overlays.
type Wanted = ((u64, Vec<u64>), Option<AttributeId>, Option<Reading>, Marks, Overlays);

impl Display {
    pub fn new(presenter: Presenter) -> Self {
        Self {
            shows_patches: false,
            together: Together::default(),
            captions: Captions::default(),
            shows_uv: false,
            flat: None,
            wants_framing: true,
            is_outdated: false,
            meshes: HashMap::new(),
            active: MeshId::default(),
            pattern: presenter,
            marks: Marks::default(),
        }
    }

    /// That of the active mesh.
    pub fn scene(&self) -> Option<&Arc<Scene>> {
        self.meshes.get(&self.active)?.scene.as_ref()
    }

    /// That of the uv view, once there is one.
    pub fn flat_scene(&self) -> Option<&Arc<Scene>> {
        self.flat.as_ref()?.scene.as_ref()
    }

    pub fn overlays_of(&self, mesh: MeshId) -> Overlays {
        self.meshes.get(&mesh).map(|own| own.overlays.clone()).unwrap_or_default()
    }

    pub fn set_overlays_of(&mut self, mesh: MeshId, overlays: Overlays) {
        let own = &mut self.meshes.entry(mesh).or_default().overlays;
        self.is_outdated |= std::mem::replace(own, overlays) != *own;
    }

    /// For other meshes.
    pub fn reset(&mut self) {
        self.flat = None;
        self.meshes.clear();
        self.wants_framing = true;
    }

    /// After a failure nothing is drawn, as the earlier scenes would pass for the current ones.
    pub fn drop_scenes(&mut self) {
        self.meshes
            .values_mut()
            .chain(&mut self.flat)
            .for_each(|own| (own.scene, own.wanted) = (None, None));
    }

    pub fn styles_of(&self, mesh: MeshId) -> Styles {
        self.meshes.get(&mesh).map(|own| own.styles.clone()).unwrap_or_default()
    }

    pub fn set_styles_of(&mut self, mesh: MeshId, styles: Styles) {
        self.meshes.entry(mesh).or_default().styles = styles;
        self.is_outdated = true;
    }

    /// For an attribute of the active mesh.
    pub fn style(&self, attribute: &AttributeId) -> AttributeStyle {
        self.meshes.get(&self.active).map(|own| own.style(attribute)).unwrap_or_default()
    }

    pub fn coloring(&self, shown: &Shown) -> Coloring {
        self.style(shown.attribute.id()).coloring(shown)
    }

    pub fn set_style(&mut self, attribute: AttributeId, style: AttributeStyle) {
        let styles = &mut self.meshes.entry(self.active).or_default().styles;
        self.is_outdated |=
            styles.insert(attribute, style).unwrap_or_default().reading != style.reading;
    }

    pub fn progress(&self) -> Option<&Progress> {
        self.meshes
            .values()
            .chain(&self.flat)
            .find_map(|own| own.presenting.as_ref())
            .map(Task::progress)
    }

    /// The visible meshes that have a scene.
    pub fn arrangement(&self, document: &Document) -> Arrangement {
        let member = |entry: &Entry| {
            let own = self.meshes.get(&entry.id).filter(|_| entry.style.is_visible)?;
            let scene = own.scene.clone()?;
            let style = scene.shown.as_ref().map(|shown| own.style(shown.attribute.id()));
            Some(Member::new(entry, scene, style.unwrap_or_default()))
        };
        let members = document.meshes().entries().iter().filter_map(member).collect();
        Arrangement {
            members,
            active: self.active,
            together: self.together,
            captions: self.captions.clone(),
        }
    }

    /// For each mesh that has changed, starts on a new scene in place of any that is under way.
    pub fn present(&mut self, document: &Document, marks: Marks) {
        self.active = document.active();
        let active = document.meshes().active().filter(|_| self.shows_uv);
        let uv = active
            .and_then(|own| Overlays::uv_of(own.history.mesh(), own.history.shown_attribute()));
        self.is_outdated |= uv.is_some() != self.flat.is_some();
        if !std::mem::take(&mut self.is_outdated) && marks == self.marks {
            return;
        }
        self.marks = marks;
        self.meshes.retain(|&id, _| document.meshes().get(id).is_some());
        for entry in document.meshes().entries() {
            let is_active = entry.id == self.active;
            if is_active || entry.style.is_visible {
                let own = self.meshes.entry(entry.id).or_default();
                own.presenter.get_or_insert_with(|| Arc::new(self.pattern.sibling().into()));
                let others = Marks { patch_borders: self.marks.patch_borders, ..Marks::default() };
                own.present(document, entry, if is_active { self.marks.clone() } else { others });
            }
        }
        self.flat = active.zip(uv).map(|(entry, uv)| {
            let mut flat = self.flat.take().unwrap_or_default();
            flat.presenter.get_or_insert_with(|| Arc::new(self.pattern.sibling().into()));
            (flat.styles, flat.overlays.positions) =
                (self.styles_of(entry.id), Some(uv.id().clone()));
            flat.present(document, entry, self.marks.clone());
            flat
        });
    }

    /// Those that are ready by the `deadline`.
    pub fn take_scenes(&mut self, document: &mut Document, deadline: Instant) {
        self.active = document.active();
        self.flat.iter_mut().for_each(|flat| _ = flat.take_scene(document, deadline));
        for (&id, own) in &mut self.meshes {
            let Some((scene, device)) = own.take_scene(document, deadline) else { continue };
            if let Some(history) = document.history_mut(id)
                && scene.timings.iter().any(|timing| timing.phase == Phase::HandOver)
            {
                history.current_mut().display_cost = Some((scene.timings.clone(), device));
            }
        }
    }
}

impl MeshDisplay {
    fn style(&self, attribute: &AttributeId) -> AttributeStyle {
        self.styles.get(attribute).copied().unwrap_or_default()
    }

    /// The new one, if it has just become ready, with the name of the device that prepared it.
    fn take_scene(
        &mut self,
        document: &mut Document,
        deadline: Instant,
    ) -> Option<(Arc<Scene>, String)> {
        let result = Task::take_within(&mut self.presenting, deadline - Instant::now())?;
        // After a failure nothing is drawn: the earlier scene would pass for the current one.
        self.scene = None;
        let Ok((scene, device)) = result.map_err(|error| document.fail(error)) else {
            self.wanted = None;
            return None;
        };
        Some((self.scene.insert(Arc::new(scene)).clone(), device))
    }

    fn present(&mut self, document: &Document, Entry { history, .. }: &Entry, marks: Marks) {
        let style = history.shown().map(|id| self.style(id)).unwrap_or_default();
        let wanted = Some((
            (history.current().serial, history.mesh().fingerprint()),
            history.shown().cloned(),
            style.reading,
            marks.clone(),
            self.overlays.clone(),
        ));
        let Some(presenter) = self.presenter.clone().filter(|_| self.wanted != wanted) else {
            return;
        };
        self.wanted = wanted;
        let (mesh, stale_normals) =
            (history.mesh().clone(), history.current().lineage.stale_normals());
        let attribute = history.shown_attribute().cloned();
        let (backend, overlays) = (document.backend, self.overlays.clone());
        self.presenting = Some(document.tasks.spawn(move |progress| {
            let mut presenter = presenter.lock().unwrap_or_else(PoisonError::into_inner);
            progress.check()?;
            (presenter.marks, presenter.stale_normals, presenter.overlays) =
                (marks, stale_normals, overlays);
            let backend = backend.open()?.with_new_stream()?;
            let job = &mut Job::watched(&backend, progress);
            let reading =
                attribute.as_ref().map(|found| style.reading(job, &mesh, found)).transpose()?;
            let scene = presenter.present(job, &mesh, attribute.as_ref().zip(reading))?;
            Ok((scene, backend.device_name()))
        }));
    }
}
