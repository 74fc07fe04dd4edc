//! What is shown of the document: the attribute and its look, the scene, and the pick.

use std::sync::PoisonError;

use glam::DVec3;

use super::{Showing, Workspace};
use crate::app::look::Look;
use crate::app::picked::Picked;
use crate::compute::{Backend, Job, Phase, Timing};
use crate::mesh::{AttributeId, Domain, Mesh};
use crate::render::{Element, PendingPick, Scene};
use crate::{Error, Result};

impl Workspace {
    fn showing(&self) -> Option<&Showing> {
        self.showings.get(self.document()?.position())
    }

    /// The attribute that is chosen to be shown.
    pub(in crate::app) fn shown(&self) -> Option<&AttributeId> {
        self.showing()?.attribute.as_ref()
    }

    /// What it cost to show the current step, and on which device.
    pub(in crate::app) fn display_cost(&self) -> Option<&(Vec<Timing>, String)> {
        self.showing()?.cost.as_ref()
    }

    pub(in crate::app) fn show(&mut self, attribute: Option<AttributeId>) {
        if let Some(document) = &self.document {
            self.showings[document.position()].attribute = attribute;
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
        let reading = attribute.as_ref().map(|found| self.look(found.id()).reading(&mesh, found));
        let (presenter, backend) = (self.presenter.clone(), self.backend);
        self.presenting = Some(self.spawn(move |progress| {
            let mut presenter = presenter.lock().unwrap_or_else(PoisonError::into_inner);
            progress.check()?;
            // A stream of its own keeps this work out of the timings of an operator that is running.
            let backend = match backend.open()? {
                Backend::Cuda(cuda) => Backend::Cuda(cuda.with_new_stream()?),
                Backend::Cpu => Backend::Cpu,
            };
            let job = &mut Job::watched(&backend, progress);
            let scene = presenter.present(job, &mesh, attribute.as_ref().zip(reading))?;
            Ok((scene, backend.device_name()))
        }));
    }

    pub(super) fn take_scene(&mut self, result: Result<(Scene, String)>) {
        // After a failure nothing is drawn: the earlier scene would pass for the current one.
        let (earlier, picked) = (self.scene.take(), self.picked.take());
        self.picking = None;
        let (scene, device) = match result {
            Ok(made) => made,
            Err(error) => return self.fail(error),
        };
        if let Some(document) = &self.document
            && scene.timings.iter().any(|timing| timing.phase == Phase::HandOver)
        {
            self.showings[document.position()].cost = Some((scene.timings.clone(), device));
        }
        let has_same_elements =
            earlier.is_some_and(|old| std::ptr::eq(old.mesh.topology(), scene.mesh.topology()));
        // It stays while its values are read again, or it would flicker at every frame of Play.
        self.picked = picked.filter(|_| has_same_elements);
        if let Some(&Element { domain, index, .. }) =
            self.picked.as_ref().map(|picked| &picked.element)
        {
            self.read_element(scene.mesh.clone(), domain, index);
        }
        self.scene = Some(scene);
    }

    fn read_element(&mut self, mesh: Mesh, domain: Domain, index: u32) {
        let read = move |_: &_| Picked::read(&mesh, Element::new(&mesh, domain, index)?).map(Some);
        self.picking = Some(self.spawn(read));
    }

    /// Picks an element of the current mesh, and has the view turn to it.
    pub(in crate::app) fn jump_to(&mut self, (domain, index): (Domain, u32)) {
        if let Some(mesh) = self.mesh().cloned() {
            (self.picked, self.wants_pick_centred) = (None, true);
            self.read_element(mesh, domain, index);
        }
    }

    /// The point to turn to, once after each jump.
    pub(in crate::app) fn take_jump(&mut self) -> Option<DVec3> {
        let points = &self.picked.as_ref()?.element.points;
        std::mem::take(&mut self.wants_pick_centred)
            .then(|| points.iter().sum::<DVec3>() / points.len() as f64)
    }

    /// True once for each document, when there is first something of it to frame.
    pub(in crate::app) fn take_first_scene(&mut self) -> bool {
        self.scene.is_some() && std::mem::take(&mut self.is_first_scene)
    }

    /// For a scene that turned out not to be drawable.
    pub(in crate::app) fn drop_scene(&mut self, error: Error) {
        self.take_scene(Err(error));
    }

    pub(in crate::app) fn pick(&mut self, pending: PendingPick) {
        let Some(scene) = &self.scene else { return };
        let shown = scene.shown.as_ref().map(|shown| shown.attribute.domain());
        let (mesh, domain) =
            (scene.mesh.clone(), self.pick_domain.or(shown).unwrap_or(Domain::Vertex));
        self.picking = Some(self.spawn(move |_| {
            pending
                .wait()?
                .map(|click| Picked::read(&mesh, click.element(&mesh, domain)?))
                .transpose()
        }));
    }
}
