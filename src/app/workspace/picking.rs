//! The picked element, the jumps to one, and what is highlighted.

use std::sync::Arc;

use super::picked::Picked;
use crate::Result;
use crate::compute::{Backend, Job, Wanted};
use crate::document::{Document, MeshId, Task};
use crate::edit::Selection;
use crate::kernel::Argument;
use crate::mesh::{Domain, Mesh};
use crate::render::{Element, Highlight, LayerPicks, Marks, Shown};

#[derive(Default)]
pub struct Picker {
    pub picked: Option<Picked>,
    /// `None` picks in the domain of what is shown.
    pub domain: Option<Domain>,
    /// How many elements have been picked with the mouse.
    pub clicks: u64,
    reading: Option<Task<Option<(MeshId, Picked)>>>,
    /// What the pick that is being read comes from.
    cause: Cause,
    /// The mesh that all this is about.
    active: MeshId,
    /// Whether the view is to turn to the pick that is being read.
    is_jumping: bool,
    /// The mode in which the pick that is being read is to be selected instead.
    selecting: Option<&'static str>,
    /// With the numbering that it holds for.
    highlight: Option<(u64, Arc<Highlight>)>,
}

#[derive(Clone, Copy, Default)]
enum Cause {
    #[default]
    Search,
    Click,
    Element(Domain, u32),
}

impl Picker {
    pub fn clear(&mut self) {
        *self = Self {
            domain: self.domain,
            clicks: self.clicks,
            active: self.active,
            ..Self::default()
        };
    }

    pub fn is_reading(&self) -> bool {
        self.reading.is_some()
    }

    pub fn element(&self) -> Option<(Domain, u32)> {
        self.picked.as_ref().map(|picked| (picked.element.domain, picked.element.index))
    }

    /// The same, or the one that is about to be picked.
    pub fn newest(&self) -> Option<(Domain, u32)> {
        match self.cause {
            Cause::Element(domain, index) if self.is_reading() => Some((domain, index)),
            _ => self.element(),
        }
    }

    /// The number of the pick, if that is of this domain.
    pub fn index_in(&self, domain: Domain) -> Option<u32> {
        self.element().filter(|found| found.0 == domain).map(|found| found.1)
    }

    /// What a click on the active mesh picks.
    pub fn clicked_domain(&self, document: &Document) -> Domain {
        self.domain.or(document.shown().map(|id| id.domain)).unwrap_or(Domain::Vertex)
    }

    /// Takes a click, and makes the mesh under it the active one. With a domain and a mode, what is
    /// found is selected.
    pub fn click(
        &mut self,
        document: &Document,
        pending: LayerPicks,
        selects: Option<(Domain, &'static str)>,
    ) {
        let domain = selects.map(|found| found.0).or(self.domain);
        (self.selecting, self.is_jumping, self.cause) =
            (selects.map(|found| found.1), false, Cause::Click);
        self.reading = Some(document.tasks.spawn(move |_| {
            let Some((layer, click)) = pending.wait()? else { return Ok(None) };
            let (mesh, domain) = (&layer.scene.mesh, domain.unwrap_or(layer.scene.shown_domain()));
            Ok(Some((MeshId(layer.key), Picked::read(mesh, click.element(mesh, domain)?)?)))
        }));
    }

    /// Picks an element of the current mesh, leaving the view alone.
    pub fn pick(&mut self, document: &Document, element: (Domain, u32)) {
        self.find(document, false, move || Ok(Some(element)));
        self.cause = Cause::Element(element.0, element.1);
    }

    /// Picks an element of the current mesh, and has the view turn to it.
    pub fn jump_to(&mut self, document: &Document, element: (Domain, u32)) {
        self.find(document, true, move || Ok(Some(element)));
    }

    /// The first one after the pick.
    pub fn jump_to_next_nan(&mut self, document: &Document, shown: &Shown) {
        let (attribute, channel) = (shown.attribute.clone(), shown.reading.channel());
        let from = self.index_in(attribute.domain()).map_or(0, |index| index + 1);
        self.find(document, true, move || {
            let job = &mut Job::new(&Backend::holding([attribute.buffer()])?);
            let found = attribute.column(channel).find_next(job, Wanted::NotANumber, from)?;
            Ok(found.map(|index| (attribute.domain(), index)))
        });
    }

    fn find(
        &mut self,
        document: &Document,
        is_jump: bool,
        which: impl FnOnce() -> Result<Option<(Domain, u32)>> + Send + 'static,
    ) {
        let Some(mesh) = document.mesh().cloned() else { return };
        let id = document.active();
        self.active = id;
        (self.selecting, self.is_jumping, self.cause) = (None, is_jump, Cause::Search);
        self.reading = Some(document.tasks.spawn(move |_| {
            let Some((domain, index)) = which()? else { return Ok(None) };
            mesh.checked_index(domain, index.into())?;
            let element = Element::new(&mesh, domain, index)?;
            let face = if is_jump { element.face(&mesh)? } else { None };
            Ok(Some((id, Picked { face, ..Picked::read(&mesh, element)? })))
        }));
    }

    /// The pick, once after each jump.
    pub fn take_jump(&mut self) -> Option<&Picked> {
        let picked = self.picked.as_ref()?;
        (self.reading.is_none() && std::mem::take(&mut self.is_jumping)).then_some(picked)
    }

    /// Keeps the pick in step with the mesh.
    pub fn poll(&mut self, document: &mut Document) {
        if std::mem::replace(&mut self.active, document.active()) != document.active() {
            self.clear();
        }
        match Task::take_finished(&mut self.reading) {
            Some(Ok(found)) => {
                let (mesh, picked) = found.unzip();
                mesh.into_iter().for_each(|mesh| document.activate(mesh));
                self.active = document.active();
                match self.selecting.take() {
                    Some(mode) => add_to_selection(document, picked, mode),
                    None => {
                        self.clicks +=
                            u64::from(picked.is_some() && matches!(self.cause, Cause::Click));
                        self.picked = picked
                    }
                }
            }
            Some(Err(error)) => {
                self.is_jumping = false;
                document.fail(error);
            }
            None => {}
        }
        let Some(mesh) = document.mesh() else { return };
        self.picked.take_if(|picked| picked.mesh.numbering() != mesh.numbering());
        // It stays while its values are read again, or it would flicker at every frame of Play.
        if let Some(Picked { element, mesh: seen, .. }) = &self.picked
            && self.reading.is_none()
            && !self.is_jumping
            && seen.fingerprint() != mesh.fingerprint()
        {
            self.pick(document, (element.domain, element.index));
        }
    }

    pub fn highlight(&self, document: &Document) -> Option<&Arc<Highlight>> {
        let (numbering, highlight) = self.highlight.as_ref()?;
        (*numbering == document.mesh()?.numbering()).then_some(highlight)
    }

    /// For elements of the current mesh.
    pub fn set_highlight(&mut self, document: &Document, highlight: Option<Highlight>) {
        self.highlight = document.mesh().map(Mesh::numbering).zip(highlight.map(Arc::new));
    }

    pub fn marks(&self, document: &Document, patch_borders: bool) -> Marks {
        let is_current = |picked: &&Picked| {
            Some(picked.mesh.numbering()) == document.mesh().map(Mesh::numbering)
        };
        let ribbon = self.picked.as_ref().filter(|picked| patch_borders && is_current(picked));
        Marks {
            highlight: self.highlight(document).cloned(),
            patch_borders,
            ribbon: ribbon.map(|picked| picked.patch),
        }
    }
}

fn add_to_selection(document: &mut Document, picked: Option<Picked>, mode: &str) {
    let Some(mesh) = document.mesh() else { return };
    match picked {
        Some(Picked { element, mesh: seen, .. }) if seen.numbering() == mesh.numbering() => {
            let indices = Argument::Elements(vec![[element.index; 2]]);
            let given = [
                ("domain", element.domain.name().into()),
                ("indices", indices),
                ("mode", mode.into()),
            ];
            document.edit("select_elements", given);
        }
        None if mode == "replace" && Selection::attribute(mesh).is_some() => {
            document.edit("selection", [("action", "none".into())])
        }
        _ => {}
    }
}
