//! What is shown of the document: the attribute and its look, and the scene.

use std::collections::HashMap;
use std::sync::{Arc, PoisonError};

use super::Workspace;
use crate::app::look::Look;
use crate::compute::{Backend, Job, Phase, Timing};
use crate::mesh::AttributeId;
use crate::render::Scene;
use crate::{Error, Result};

impl Workspace {
    /// The attribute that is chosen to be shown.
    pub(in crate::app) fn shown(&self) -> Option<&AttributeId> {
        self.document()?.shown()
    }

    pub(in crate::app) fn is_stale(&self, id: &AttributeId) -> bool {
        self.document().is_some_and(|document| document.current().lineage.staleness(id).is_some())
    }

    /// What it cost to show the current step, and on which device.
    pub(in crate::app) fn display_cost(&self) -> Option<&(Vec<Timing>, String)> {
        self.document()?.current().display_cost.as_ref()
    }

    pub(in crate::app) fn show(&mut self, attribute: Option<AttributeId>) {
        if let Some(document) = &mut self.document {
            document.current_mut().shown = attribute;
            self.present();
        }
    }

    pub(in crate::app) fn look(&self, attribute: &AttributeId) -> Look {
        self.looks.get(attribute).copied().unwrap_or_default()
    }

    pub(in crate::app) fn set_look(&mut self, attribute: AttributeId, look: Look) {
        if self.looks.insert(attribute, look).unwrap_or_default().reading != look.reading {
            self.present();
        }
    }

    /// Starts on a scene of the current step, in place of any that is under way.
    pub(super) fn present(&mut self) {
        let Some(mesh) = self.mesh().cloned() else { return };
        let attribute = self.shown().and_then(|id| mesh.get(id.domain, &id.name)).cloned();
        let look = self.shown().map(|id| self.look(id)).unwrap_or_default();
        let (presenter, backend) = (self.presenter.clone(), self.backend);
        let stale_normals = self
            .document()
            .map(|found| found.current().lineage.stale_normals())
            .unwrap_or_default();
        self.presented_marks = self.marks();
        let marks = self.presented_marks.clone();
        self.presenting = Some(self.spawn(move |progress| {
            let mut presenter = presenter.lock().unwrap_or_else(PoisonError::into_inner);
            progress.check()?;
            presenter.marks = marks;
            presenter.stale_normals = stale_normals;
            // A stream of its own keeps this work out of the timings of an operator that is running.
            let backend = match backend.open()? {
                Backend::Cuda(cuda) => Backend::Cuda(cuda.with_new_stream()?),
                Backend::Cpu => Backend::Cpu,
            };
            let job = &mut Job::watched(&backend, progress);
            let reading =
                attribute.as_ref().map(|found| look.reading(job, &mesh, found)).transpose()?;
            let scene = presenter.present(job, &mesh, attribute.as_ref().zip(reading))?;
            Ok((scene, backend.device_name()))
        }));
    }

    pub(super) fn take_scene(&mut self, result: Result<(Scene, String)>) {
        // After a failure nothing is drawn: the earlier scene would pass for the current one.
        self.scene = None;
        let (scene, device) = match result {
            Ok(made) => made,
            Err(error) => return self.fail(error),
        };
        if let Some(document) = &mut self.document
            && scene.timings.iter().any(|timing| timing.phase == Phase::HandOver)
        {
            document.current_mut().display_cost = Some((scene.timings.clone(), device));
        }
        self.scene = Some(Arc::new(scene));
    }

    /// For a document that comes with a view of its own.
    pub(in crate::app) fn keep_view(&mut self, looks: HashMap<AttributeId, Look>) {
        self.looks = looks;
        self.is_first_scene = false;
        self.present();
    }

    /// True once for each document, when there is first something of it to frame.
    pub(in crate::app) fn take_first_scene(&mut self) -> bool {
        self.scene.is_some() && std::mem::take(&mut self.is_first_scene)
    }

    /// For a scene that turned out not to be drawable.
    pub(in crate::app) fn drop_scene(&mut self, error: Error) {
        self.take_scene(Err(error));
    }
}
