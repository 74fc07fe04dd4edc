//! The pick, the jumps to one, and what is highlighted.

use std::sync::Arc;

use super::Workspace;
use crate::app::picked::Picked;
use crate::compute::{Backend, Extreme, Job, Summary, Wanted};
use crate::document::Task;
use crate::edit::Selection;
use crate::mesh::{Domain, Mesh};
use crate::render::{Element, Highlight, Marks, PendingPick};

impl Workspace {
    pub fn picked(&self) -> Option<&Picked> {
        self.picked.as_ref()
    }

    /// What a click picks.
    pub(in crate::app) fn picked_domain(&self) -> Domain {
        self.pick_domain.or(self.shown().map(|id| id.domain)).unwrap_or(Domain::Vertex)
    }

    /// With a domain and a mode, what is found is selected.
    pub(in crate::app) fn pick(
        &mut self,
        pending: PendingPick,
        selects: Option<(Domain, &'static str)>,
    ) {
        let Some(mesh) = self.scene().map(|scene| scene.mesh.clone()) else { return };
        let domain = selects.map_or(self.picked_domain(), |found| found.0);
        self.selecting = selects.map(|found| found.1);
        self.is_jumping = false;
        self.picking = Some(self.spawn(move |_| {
            let Some(click) = pending.wait()? else { return Ok(None) };
            Picked::read(&mesh, click.element(&mesh, domain)?).map(Some)
        }));
    }

    /// Picks an element of the current mesh, leaving the view alone.
    pub(in crate::app) fn select(&mut self, element: (Domain, u32)) {
        self.find(false, move |_| Ok(Some(element)));
    }

    /// Picks an element of the current mesh, and has the view turn to it.
    pub(in crate::app) fn jump_to(&mut self, element: (Domain, u32)) {
        self.find(true, move |_| Ok(Some(element)));
    }

    /// Of what is shown.
    pub(in crate::app) fn jump_to_extreme(&mut self, which: fn(&Summary) -> Option<Extreme>) {
        if let Some(shown) = self.scene().and_then(|scene| scene.shown.as_ref())
            && let Some(extreme) = which(&shown.summary)
        {
            self.jump_to((shown.attribute.domain(), extreme.index));
        }
    }

    /// Of what is shown, after the pick.
    pub(in crate::app) fn jump_to_next_nan(&mut self) {
        let shown = self.scene().and_then(|scene| scene.shown.as_ref());
        let Some(shown) = shown.filter(|shown| shown.summary.nan > 0) else { return };
        let (attribute, channel) = (shown.attribute.clone(), shown.reading.channel());
        let picked = self
            .picked()
            .map(|picked| &picked.element)
            .filter(|found| found.domain == attribute.domain());
        let from = picked.map_or(0, |found| found.index + 1);
        self.find(true, move |_| {
            let job = &mut Job::new(&Backend::holding([attribute.buffer()])?);
            let found = attribute.column(channel).find_next(job, Wanted::NotANumber, from)?;
            Ok(found.map(|index| (attribute.domain(), index)))
        });
    }

    fn find(
        &mut self,
        is_jump: bool,
        which: impl FnOnce(&Mesh) -> crate::Result<Option<(Domain, u32)>> + Send + 'static,
    ) {
        let Some(mesh) = self.mesh().cloned() else { return };
        let read = move |_: &_| {
            let Some((domain, index)) = which(&mesh)? else { return Ok(None) };
            mesh.checked_index(domain, index.into())?;
            let element = Element::new(&mesh, domain, index)?;
            let face = if is_jump { element.face(&mesh)? } else { None };
            Ok(Some(Picked { face, ..Picked::read(&mesh, element)? }))
        };
        self.picking = Some(self.spawn(read));
        self.is_jumping = is_jump;
        self.selecting = None;
    }

    /// The pick, once after each jump.
    pub(in crate::app) fn take_jump(&mut self) -> Option<&Picked> {
        let picked = self.picked.as_ref()?;
        (self.picking.is_none() && std::mem::take(&mut self.is_jumping)).then_some(picked)
    }

    fn add_to_selection(&mut self, picked: Option<Picked>, mode: &str) {
        let Some(mesh) = self.mesh() else { return };
        match picked {
            Some(Picked { element, mesh: seen, .. }) if seen.numbering() == mesh.numbering() => {
                let given = [
                    ("domain", element.domain.name().into()),
                    ("indices", element.index.to_string()),
                    ("mode", mode.into()),
                ];
                self.edit("select_elements", &given);
            }
            None if mode == "replace" && Selection::attribute(mesh).is_some() => {
                self.edit("selection", &[("action", "none".into())])
            }
            _ => {}
        }
    }

    /// Keeps the pick and the marks in step with the mesh.
    pub(super) fn poll_pick(&mut self) {
        match Task::take_finished(&mut self.picking) {
            Some(Ok(picked)) => match self.selecting.take() {
                Some(mode) => self.add_to_selection(picked, mode),
                None => self.picked = picked,
            },
            Some(Err(error)) => {
                self.is_jumping = false;
                self.fail(error);
            }
            None => {}
        }
        let Some(mesh) = self.mesh() else { return };
        let (numbering, fingerprint) = (mesh.numbering(), mesh.fingerprint());
        self.picked.take_if(|picked| picked.mesh.numbering() != numbering);
        // It stays while its values are read again, or it would flicker at every frame of Play.
        let outdated = self
            .picked()
            .filter(|picked| self.picking.is_none() && picked.mesh.fingerprint() != fingerprint);
        if let Some(&Element { domain, index, .. }) = outdated.map(|picked| &picked.element) {
            self.select((domain, index));
        }
        if self.marks() != self.presented_marks {
            self.present();
        }
    }

    pub fn highlight(&self) -> Option<&Arc<Highlight>> {
        let (numbering, highlight) = self.highlight.as_ref()?;
        (*numbering == self.mesh()?.numbering()).then_some(highlight)
    }

    /// For elements of the current mesh.
    pub(in crate::app) fn set_highlight(&mut self, highlight: Option<Highlight>) {
        self.highlight = self.mesh().map(Mesh::numbering).zip(highlight.map(Arc::new));
    }

    pub(super) fn marks(&self) -> Marks {
        let is_current =
            |picked: &&Picked| Some(picked.mesh.numbering()) == self.mesh().map(Mesh::numbering);
        let ribbon = self
            .picked()
            .filter(is_current)
            .filter(|_| self.shows_patches)
            .map(|picked| picked.patch);
        Marks { highlight: self.highlight().cloned(), patch_borders: self.shows_patches, ribbon }
    }
}
