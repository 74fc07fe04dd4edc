//! Giving a history another mesh to start from, a frame or a program's newest arrays, and running
//! again the steps that depend on what has changed.
//!
//! Steps keep their serials, as they are still the same work: nothing becomes unsaved, and a drag
//! goes on. One that fails is marked, and is tried again the next time.

use super::references::{changed_mesh, rebind};
use super::{History, MeshId, Meshes, Recipe, Step};
use crate::Result;
use crate::compute::Job;
use crate::edit::{PINNED, SELECTION};
use crate::kernel::Safeguards;
use crate::mesh::{Attribute, AttributeId, Mesh};

/// By their names, the other meshes that have changed.
type Others<'a> = &'a [(String, Mesh)];

impl Meshes {
    pub fn at_frame(&self, job: &mut Job, safeguards: &Safeguards, frame: usize) -> Result<Self> {
        let mut sources = Vec::new();
        let mut meshes = self.clone();
        for entry in &mut meshes.entries {
            let history = &mut entry.history;
            let Some(sequence) = &history.sequence else { continue };
            let frame = frame.min(sequence.count() - 1);
            if frame != history.frame {
                sources.push((entry.id, sequence.frame(job, frame, &history.steps[0])?));
                history.frame = frame;
            }
        }
        meshes.rebase(job, safeguards, sources).map(|()| meshes)
    }

    /// Puts these in place of the first steps.
    pub(super) fn rebase(
        &mut self,
        job: &mut Job,
        safeguards: &Safeguards,
        mut sources: Vec<(MeshId, Step)>,
    ) -> Result<()> {
        // A mesh that uses another comes after it, so that its steps run once.
        sources
            .sort_by_key(|source| self.get(source.0).map(|own| own.history.held_meshes().count()));
        let mut changed = Vec::new();
        for (id, opened) in sources {
            let entry = self.get_mut(id).expect("its command was started");
            entry.history.rebase(job, safeguards, opened, &changed)?;
            changed.push((entry.name.clone(), entry.history.mesh().clone()));
        }
        self.follow(job, safeguards, changed)
    }

    /// Runs again the steps that use one of these meshes as it was before.
    pub(super) fn follow(
        &mut self,
        job: &mut Job,
        safeguards: &Safeguards,
        mut changed: Vec<(String, Mesh)>,
    ) -> Result<()> {
        for entry in &mut self.entries {
            let uses = |step: &Step| uses_changed(step, &changed);
            if let Some(first) = entry.history.done_steps().iter().position(uses) {
                let old = entry.history.clone();
                entry.history.run_dependents(job, safeguards, &old, first, &changed)?;
                changed.retain(|other| other.0 != entry.name);
                changed.push((entry.name.clone(), entry.history.mesh().clone()));
            }
        }
        self.update_staleness();
        Ok(())
    }
}

fn find<'a>(others: Others<'a>, name: &str) -> Option<&'a Mesh> {
    others.iter().find(|other| other.0 == name).map(|other| &other.1)
}

fn uses_changed(step: &Step, others: Others) -> bool {
    let uses = |run| changed_mesh(run, |name| find(others, name)).is_some();
    step.recipe.invocations().into_iter().any(uses)
}

impl History {
    fn rebase(
        &mut self,
        job: &mut Job,
        safeguards: &Safeguards,
        mut opened: Step,
        others: Others,
    ) -> Result<()> {
        let old = self.clone();
        opened.mesh.iter_mut().try_for_each(|mesh| mesh.share_numbering(old.source_mesh()))?;
        self.steps[0] = opened.in_place_of(&old.steps[0]);
        for timeline in self.before_revisions.iter_mut().chain(&mut self.after_revisions) {
            timeline.steps.iter_mut().for_each(|step| step.mesh = None);
            timeline.steps[0] = self.steps[0].clone();
        }
        self.run_dependents(job, safeguards, &old, 1, others)
    }

    /// For the steps from `first` on, which start from another mesh than they did in `old`. Those that
    /// are undone run once they are needed.
    pub(super) fn run_dependents(
        &mut self,
        job: &mut Job,
        safeguards: &Safeguards,
        old: &Self,
        first: usize,
        others: Others,
    ) -> Result<()> {
        let mut mesh = self.mesh_of(job, safeguards, first - 1)?;
        self.steps[first..].iter_mut().for_each(|step| step.mesh = None);
        for index in first..=self.position {
            let earlier = &old.steps[index];
            let effect = match (&old.steps[index - 1].mesh, &earlier.mesh) {
                (Some(before), Some(after)) if !uses_changed(earlier, others) => {
                    effect_on(earlier, [before, after], &mesh)?
                }
                _ => Effect::Inputs,
            };
            let mut step = match &effect {
                Effect::None(carried) => earlier.carried(carried.clone()),
                _ => {
                    let runs = self.steps[index].recipe.invocations_mut();
                    runs.into_iter().for_each(|run| rebind(run, |name| find(others, name)));
                    match self.run_again(job, safeguards, index, &mesh) {
                        Err(error) if error.is_out_of_gpu_memory() => return Err(error),
                        Err(error) => self.steps[index].failed(&mesh, error.to_string()),
                        Ok(step) => step,
                    }
                }
            };
            step.follow(&self.steps[index - 1]);
            let new = step.mesh.as_mut().expect("it was just made");
            // So that a pick stays, and all that was built for those faces.
            if let Some(shown) =
                earlier.mesh.as_ref().filter(|_| new.numbering() != mesh.numbering())
            {
                new.share_numbering(shown)?;
            }
            // The later steps must not take what it has only made again for a change.
            if let (Effect::Attributes(changed), Some(old)) = (&effect, &earlier.mesh)
                && old.numbering() == new.numbering()
            {
                let is_same = |found: &&Attribute| changed.iter().all(|id| id.name != found.name());
                old.attributes()
                    .iter()
                    .filter(is_same)
                    .try_for_each(|found| new.insert(found.clone()))?;
            }
            mesh = new.clone();
            let mut step = step.in_place_of(earlier);
            step.awaits_script |=
                step.is_scripted && (matches!(effect, Effect::Inputs) || !step.change.is_edit());
            self.steps[index] = step;
            self.trim(index);
        }
        Ok(())
    }
}

/// What the changes to the mesh that a step starts from mean to it.
enum Effect {
    /// Its result is this.
    None(Mesh),
    /// It is an edit, and may have to carry along these attributes, which are new to it.
    Attributes(Vec<AttributeId>),
    Inputs,
}

fn effect_on(step: &Step, [before, after]: [&Mesh; 2], now: &Mesh) -> Result<Effect> {
    let values = |mesh: &Mesh, id: &AttributeId| Some(mesh.get(id.domain, &id.name)?.buffer().id());
    let ids = before.attributes().iter().chain(now.attributes()).map(|found| found.id());
    let changed: Vec<_> = ids.filter(|id| values(before, id) != values(now, id)).collect();
    let shape = |mesh: &Mesh| {
        let macros: Vec<_> = mesh.macros().iter().map(|found| found.buffer().id()).collect();
        (mesh.numbering(), mesh.origin(), mesh.positions().buffer().id(), macros)
    };
    let runs = step.recipe.invocations();
    let read: Vec<_> = runs.iter().flat_map(|run| run.inputs(now)).map(|input| input.0).collect();
    let mut references = runs.iter().flat_map(|run| run.arguments().mesh_references());
    // What these use is not known from the step alone.
    let may_use_all = step.failure.is_some()
        || !step.change.renewed.is_empty()
        || matches!(step.recipe, Recipe::Comparison(..))
        || references.any(|found| found.1.starts_with('@'));
    let is_used = |id: &&AttributeId| {
        may_use_all
            || [SELECTION, PINNED].contains(&id.name.as_str())
            || read.contains(id)
            || step.change.inputs.contains(id)
            || values(before, id) != values(after, id)
    };
    if shape(before) != shape(now) || changed.iter().any(is_used) {
        return Ok(Effect::Inputs);
    }
    let is_new = |id: &&AttributeId| values(before, id).is_none();
    let renumbers = after.numbering() != before.numbering();
    if renumbers && !changed.is_empty() || step.change.is_edit() && changed.iter().any(is_new) {
        return Ok(Effect::Attributes(changed.into_iter().cloned().collect()));
    }
    let mut carried = after.clone();
    for id in changed {
        match now.get(id.domain, &id.name) {
            Some(attribute) => carried.insert(attribute.clone())?,
            None => carried.remove(id)?,
        }
    }
    Ok(Effect::None(carried))
}

impl Step {
    /// As the same work as `earlier`, and showing the same, even if that is missing for now.
    pub(super) fn in_place_of(self, earlier: &Self) -> Self {
        let &Self { serial, is_scripted, awaits_script, ref shown, .. } = earlier;
        Self { serial, is_scripted, awaits_script, shown: shown.clone(), ..self }
    }

    /// With other values of attributes that it did not touch.
    fn carried(&self, mesh: Mesh) -> Self {
        let mut step = self.clone();
        step.change.survivors = mesh.attributes().iter().map(|found| found.id().clone()).collect();
        Self { mesh: Some(mesh), ..step }
    }
}
