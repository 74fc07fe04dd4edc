//! What a running program does to a history.
//!
//! Its loop gives new arrays, and then runs the same operators as in the turn before. The arrays have
//! made those steps run again already, so each such run takes its earlier step's place, and the
//! history does not grow.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::{History, MeshId, Meshes, Recipe, Sequence, Source, State, Step};
use crate::Result;
use crate::compute::Job;
use crate::edit::SELECTION;
use crate::kernel::Safeguards;
use crate::mesh::{Attribute, AttributeId, Mesh, RESIDUAL};
use crate::ops::Invocation;

/// A sequence, and the index that a mesh has in it.
type Frames = (Arc<Sequence>, usize);

/// All that a program has given a mesh since the document last looked.
#[derive(Default)]
pub struct Update {
    /// The mesh to start from.
    pub source: Option<(Mesh, Option<Frames>)>,
    /// Each in place of the latest values that a step has attached under its name, or else as a new step.
    pub attached: Vec<Attribute>,
}

/// Holds an update until its command starts, so that the newest arrays take the place of older ones.
#[derive(Clone, Default)]
pub struct Feed(Arc<Mutex<Option<Update>>>);

impl Feed {
    fn slot(&self) -> MutexGuard<'_, Option<Update>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Tells whether a [`Command::Update`](super::Command::Update) must be sent, as none is waiting.
    #[must_use]
    pub fn add(&self, new: Update) -> bool {
        let mut slot = self.slot();
        let was_empty = slot.is_none();
        let waiting = slot.get_or_insert_default();
        waiting.source = new.source.or(waiting.source.take());
        waiting.attached.retain(|old| new.attached.iter().all(|own| own.id() != old.id()));
        waiting.attached.extend(new.attached);
        was_empty
    }

    pub(super) fn take(&self) -> Update {
        self.slot().take().unwrap_or_default()
    }
}

impl Meshes {
    pub(super) fn updated(
        &self,
        job: &mut Job,
        safeguards: &Safeguards,
        id: MeshId,
        update: &Update,
    ) -> Result<Self> {
        let mut meshes = self.clone();
        if let Some((mesh, frames)) = &update.source {
            let history = &mut meshes.get_mut(id).expect("its command was started").history;
            history.followed_source = None;
            history.set_frames(frames.clone());
            let opened = Step::given(history.steps[0].label.clone(), mesh.clone());
            meshes.rebase(job, safeguards, vec![(id, opened)])?;
        }
        for attribute in &update.attached {
            let entry = meshes.get_mut(id).expect("its command was started");
            let holder =
                entry.history.done_steps().iter().rposition(|step| step.attaches(attribute.id()));
            entry.history.attach_at(job, safeguards, holder, attribute)?;
            let changed = vec![(entry.name.clone(), entry.history.mesh().clone())];
            meshes.follow(job, safeguards, changed)?;
        }
        Ok(meshes)
    }
}

/// Whether it comes with the positions and faces, or is drawn over them, and so is not worth showing.
pub(super) fn is_implied(id: &AttributeId) -> bool {
    ["position", RESIDUAL, "polygon", "normal", SELECTION].contains(&id.name.as_str())
}

impl Step {
    fn attaches(&self, id: &AttributeId) -> bool {
        matches!(&self.recipe, Recipe::Values(attribute) if attribute.id() == id)
    }

    /// Whether running `invocation` in its place would give the same again.
    fn is_result_of(&self, invocation: &Invocation) -> bool {
        let meshes = |run: &Invocation| {
            Vec::from_iter(
                run.arguments().meshes.iter().map(|held| (held.0.clone(), held.1.fingerprint())),
            )
        };
        let is_same =
            |run: &Invocation| run.is_same(invocation) && meshes(run) == meshes(invocation);
        self.mesh.is_some()
            && self.failure.is_none()
            && invocation.file().is_none()
            && self.recipe.single_run().is_some_and(is_same)
    }
}

impl History {
    /// Of a program's mesh, which shows its first attribute.
    pub fn given(name: &str, mesh: Mesh, frames: Option<Frames>) -> Self {
        let shown = mesh.attributes().iter().map(Attribute::id).find(|id| !is_implied(id)).cloned();
        let opened = Step { shown, ..Step::given(format!("arrays of {name}"), mesh) };
        let mut history = Self::new(Source::Arrays(name.into()), opened);
        history.set_frames(frames);
        history
    }

    fn set_frames(&mut self, frames: Option<Frames>) {
        self.frame = frames.as_ref().map_or(0, |found| found.1);
        self.sequence = frames.map(|found| found.0);
    }

    /// The first step that an update has run again, and that this would only repeat.
    fn awaiting(&self, is_repeated: impl Fn(&Step) -> bool) -> Option<usize> {
        self.done_steps().iter().position(|step| step.awaits_script && is_repeated(step))
    }

    /// Gives the step that holds its result.
    pub(super) fn run_scripted(
        &mut self,
        job: &mut Job,
        safeguards: &Safeguards,
        mut invocation: Invocation,
    ) -> Result<Step> {
        let is_like = |step: &Step| {
            step.recipe.single_run().is_some_and(|run| run.has_same_purpose(&invocation))
        };
        let place = self.awaiting(is_like);
        place.into_iter().for_each(|index| self.drop_rest_of_turn(index, is_like));
        let last = place.map_or(self.position, |index| index - 1);
        let apart = &mut Job::watched(job.backend(), job.progress());
        self.bind_steps(apart, safeguards, &mut invocation, last)?;
        let invocation = invocation.with_safeguards(safeguards.clone());
        let index = self.put(job, safeguards, place, |job, before, earlier| match earlier {
            Some(earlier) if earlier.is_result_of(&invocation) => Ok(earlier.clone()),
            _ => Step::apply(job, &invocation, before),
        })?;
        Ok(self.steps[index].clone())
    }

    /// As a new step, unless the program is only repeating one.
    pub(super) fn attach_scripted(
        &mut self,
        job: &mut Job,
        safeguards: &Safeguards,
        attribute: &Attribute,
    ) -> Result<()> {
        let is_like = |step: &Step| step.attaches(attribute.id());
        let place = self.awaiting(is_like);
        place.into_iter().for_each(|index| self.drop_rest_of_turn(index, is_like));
        let place = place.or(is_like(self.current()).then_some(self.position));
        self.attach_at(job, safeguards, place, attribute)
    }

    fn attach_at(
        &mut self,
        job: &mut Job,
        safeguards: &Safeguards,
        place: Option<usize>,
        attribute: &Attribute,
    ) -> Result<()> {
        self.put(job, safeguards, place, |job, before, _| Step::attach(job, attribute, before))
            .map(drop)
    }

    /// The program has yet to come to the later steps of its turn, so neither their edits nor what
    /// followed those may show. A user's steps may name steps by their numbers, so nothing before those is taken out.
    fn drop_rest_of_turn(&mut self, index: usize, is_like: impl Fn(&Step) -> bool) {
        let is_early = |step: &Step| step.awaits_script && (step.change.is_edit() || is_like(step));
        let first =
            self.steps.iter().rposition(|step| !step.is_scripted).unwrap_or(0).max(index) + 1;
        let Some(gap) = (first..=self.position).find(|&at| is_early(&self.steps[at])) else {
            return;
        };
        self.steps.truncate(self.position + 1);
        self.steps.extract_if(gap.., |step| step.awaits_script).for_each(drop);
        self.steps[gap..].iter_mut().for_each(|step| step.mesh = None);
        self.position = self.steps.len() - 1;
        self.before_revisions.clear();
        self.after_revisions.clear();
    }

    /// Puts what `make` gives in this place, or else at the end. Gives its index.
    fn put(
        &mut self,
        job: &mut Job,
        safeguards: &Safeguards,
        place: Option<usize>,
        make: impl FnOnce(&mut Job, &State, Option<&Step>) -> Result<Step>,
    ) -> Result<usize> {
        let index = place.unwrap_or(self.position + 1);
        let mesh = self.mesh_of(job, safeguards, index - 1)?;
        let before = State { mesh, lineage: self.steps[index - 1].lineage.clone() };
        let mut step = make(job, &before, place.map(|index| &self.steps[index]))?;
        if place.is_some() {
            let old = self.clone();
            step.follow(&self.steps[index - 1]);
            self.steps[index] = step.in_place_of(&old.steps[index]);
            self.run_dependents(job, safeguards, &old, index + 1, &[])?;
        } else {
            self.push(Step { is_scripted: true, ..step });
        }
        self.steps[..=index].iter_mut().for_each(|step| step.awaits_script = false);
        Ok(index)
    }
}
