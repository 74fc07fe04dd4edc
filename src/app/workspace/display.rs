//! What is shown of the document: each attribute's display settings, and the scene.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use super::style::AttributeStyle;
use crate::compute::{Backend, Job, Phase, Progress};
use crate::document::{Document, Task};
use crate::mesh::AttributeId;
use crate::render::{Coloring, Marks, Presenter, Scene, Shown};

pub struct Display {
    pub styles: HashMap<AttributeId, AttributeStyle>,
    pub shows_patches: bool,
    /// What the viewport draws. For a moment after a change it is still the earlier one.
    pub scene: Option<Arc<Scene>>,
    /// Whether the camera is to frame the scene, which is the first of its mesh.
    pub wants_framing: bool,
    pub is_outdated: bool,
    presenter: Arc<Mutex<Presenter>>,
    /// Gives the next scene, and the name of the device that prepared it.
    presenting: Option<Task<(Scene, String)>>,
    marks: Marks,
}

impl Display {
    pub fn new(presenter: Presenter) -> Self {
        Self {
            styles: HashMap::new(),
            shows_patches: false,
            scene: None,
            wants_framing: true,
            is_outdated: false,
            presenter: Arc::new(Mutex::new(presenter)),
            presenting: None,
            marks: Marks::default(),
        }
    }

    pub fn scene(&self) -> Option<&Arc<Scene>> {
        self.scene.as_ref()
    }

    /// For another mesh.
    pub fn reset(&mut self) {
        (self.scene, self.presenting, self.wants_framing) = (None, None, true);
        self.styles.clear();
    }

    pub fn style(&self, attribute: &AttributeId) -> AttributeStyle {
        self.styles.get(attribute).copied().unwrap_or_default()
    }

    pub fn coloring(&self, shown: &Shown) -> Coloring {
        self.style(shown.attribute.id()).coloring(shown)
    }

    pub fn set_style(&mut self, attribute: AttributeId, style: AttributeStyle) {
        self.is_outdated |=
            self.styles.insert(attribute, style).unwrap_or_default().reading != style.reading;
    }

    pub fn progress(&self) -> Option<&Progress> {
        self.presenting.as_ref().map(Task::progress)
    }

    /// If anything has changed, starts on a new scene in place of any that is under way.
    pub fn present(&mut self, document: &Document, marks: Marks) {
        let is_due = self.is_outdated || marks != self.marks;
        let Some(history) = document.history().filter(|_| is_due) else { return };
        (self.is_outdated, self.marks) = (false, marks.clone());
        let (mesh, stale_normals) =
            (history.mesh().clone(), history.current().lineage.stale_normals());
        let attribute = history.shown().and_then(|id| mesh.get(id.domain, &id.name)).cloned();
        let style = history.shown().map(|id| self.style(id)).unwrap_or_default();
        let (presenter, backend) = (self.presenter.clone(), document.backend);
        self.presenting = Some(document.tasks.spawn(move |progress| {
            let mut presenter = presenter.lock().unwrap_or_else(PoisonError::into_inner);
            progress.check()?;
            (presenter.marks, presenter.stale_normals) = (marks, stale_normals);
            // A stream of its own keeps this work out of the timings of an operator that is running.
            let backend = match backend.open()? {
                Backend::Cuda(cuda) => Backend::Cuda(cuda.with_new_stream()?),
                Backend::Cpu => Backend::Cpu,
            };
            let job = &mut Job::watched(&backend, progress);
            let reading =
                attribute.as_ref().map(|found| style.reading(job, &mesh, found)).transpose()?;
            let scene = presenter.present(job, &mesh, attribute.as_ref().zip(reading))?;
            Ok((scene, backend.device_name()))
        }));
    }

    pub fn take_scene(&mut self, document: &mut Document) {
        let Some(result) = Task::take_finished(&mut self.presenting) else { return };
        // After a failure nothing is drawn: the earlier scene would pass for the current one.
        self.scene = None;
        let Ok((scene, device)) = result.map_err(|error| document.fail(error)) else { return };
        if let Some(history) = document.history_mut()
            && scene.timings.iter().any(|timing| timing.phase == Phase::HandOver)
        {
            history.current_mut().display_cost = Some((scene.timings.clone(), device));
        }
        self.scene = Some(Arc::new(scene));
    }
}
