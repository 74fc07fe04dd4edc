//! Moving through a history and revising it, which may mean running steps again.
//!
//! A failure can leave a document half changed, so call these on a clone, which is cheap.

use super::basis::fits;
use super::history::Timeline;
use super::{History, Lineage, Recipe, State, Step};
use crate::compute::Job;
use crate::kernel::Safeguards;
use crate::mesh::Mesh;
use crate::ops::Invocation;
use crate::{Error, Result, error::refuse};

/// A move through the history.
#[derive(Clone, Copy, Debug)]
pub enum Move {
    Undo,
    Redo,
    To(usize),
}

impl History {
    pub fn can(&self, wanted: Move) -> bool {
        match wanted {
            Move::Undo => self.position > 0 || self.is_at(&self.before_revisions),
            Move::Redo => self.position + 1 < self.steps.len() || self.is_at(&self.after_revisions),
            Move::To(position) => position != self.position && position < self.steps.len(),
        }
    }

    fn is_at(&self, revisions: &[Timeline]) -> bool {
        revisions.last().is_some_and(|timeline| timeline.position == self.position)
    }

    /// Makes a move that it [`can`](Self::can). Unless this gives `true`, [`Self::restore`] must follow.
    #[must_use]
    pub fn go(&mut self, wanted: Move) -> bool {
        match wanted {
            Move::Undo if self.is_at(&self.before_revisions) => {
                let left = self.before_revisions.pop().map(|timeline| self.swap(timeline.steps));
                self.after_revisions.extend(left);
            }
            Move::Redo if self.is_at(&self.after_revisions) => {
                let left = self.after_revisions.pop().map(|timeline| self.swap(timeline.steps));
                self.before_revisions.extend(left);
            }
            Move::Undo => self.position -= 1,
            Move::Redo => self.position += 1,
            Move::To(position) => self.position = position,
        }
        self.current().mesh.is_some()
    }

    fn swap(&mut self, steps: Vec<Step>) -> Timeline {
        Timeline { steps: std::mem::replace(&mut self.steps, steps), position: self.position }
    }

    /// Gives the current step its mesh again, from the nearest earlier one that is kept.
    pub fn restore(&mut self, job: &mut Job, safeguards: &Safeguards) -> Result<()> {
        self.mesh_of(job, safeguards, self.position).map(drop)
    }

    pub(super) fn mesh_of(
        &mut self,
        job: &mut Job,
        safeguards: &Safeguards,
        index: usize,
    ) -> Result<Mesh> {
        let kept = (0..=index).rev().find_map(|at| Some((at, self.steps[at].mesh.clone()?)));
        let (start, mut mesh) = kept.expect("the first step keeps its mesh");
        for at in start + 1..=index {
            if self.steps[at].failure.is_none() {
                // A step that recomputed nothing when it was made is to give the same mesh again.
                let renews = !self.steps[at].change.renewed.is_empty();
                mesh =
                    self.rerun(job, safeguards, at, &mesh, renews)?.mesh.expect("it was just made");
            }
            self.steps[at].mesh = Some(mesh.clone());
            self.trim(at);
        }
        Ok(mesh)
    }

    fn rerun(
        &mut self,
        job: &mut Job,
        safeguards: &Safeguards,
        index: usize,
        mesh: &Mesh,
        renews: bool,
    ) -> Result<Step> {
        let Step { recipe, basis, .. } = self.steps[index].clone();
        if let Some(basis) = basis
            && !fits(&basis, mesh)?
        {
            refuse!("it names elements by their numbers, and those have changed");
        }
        let guarded = |run: &Invocation| run.clone().with_safeguards(safeguards.clone());
        let earlier = self.steps[index - 1].lineage.clone();
        let state = |mesh: &Mesh, lineage| State {
            mesh: mesh.clone(),
            lineage: if renews { lineage } else { Lineage::default() },
        };
        let before = state(mesh, earlier.clone());
        match recipe {
            Recipe::Open => refuse!("only the first step can open a mesh"),
            Recipe::Verify(invocation) => Step::verify(job, &guarded(&invocation), &before),
            Recipe::Values(attribute) => Step::attach(job, &attribute, &before),
            Recipe::Comparison(id, with) => {
                let earlier = self.mesh_of(job, safeguards, with)?;
                Step::change_since(job, mesh, (with, &earlier), &id)
            }
            Recipe::Runs(runs) => {
                let mut all = runs
                    .iter()
                    .flat_map(|(invocation, times)| std::iter::repeat_n(invocation, *times));
                let first = all.next().expect("there is at least one");
                let mut step = Step::apply(job, &guarded(first), &before)?;
                for invocation in all {
                    let input = state(step.mesh.as_ref().unwrap_or(mesh), earlier.after(&step));
                    step = Step::apply(job, &guarded(invocation), &input)?.continuing(&step);
                }
                Ok(step)
            }
        }
    }

    /// Puts `invocation` in place of an earlier step's, and runs all later steps again. One of those
    /// that fails is marked, and changes nothing.
    pub fn revise(
        &mut self,
        job: &mut Job,
        safeguards: &Safeguards,
        index: usize,
        mut invocation: Invocation,
    ) -> Result<()> {
        if let Some((_, path, held)) =
            self.steps[index].recipe.single_run().and_then(Invocation::file)
            && invocation.file().is_some_and(|new| new.1 == path)
        {
            invocation.hold(held.cloned());
        }
        let mut steps = self.steps.clone();
        steps[index].recipe = Recipe::Runs(vec![(invocation, 1)]);
        steps[index].basis = None;
        let before = self.swap(steps);
        self.before_revisions.push(before);
        self.after_revisions.clear();
        self.replay_from(job, safeguards, index, index)
    }

    /// Reads the followed files again, and runs all steps again, as [`Self::revise`] does.
    pub(super) fn reload(&mut self, job: &mut Job, safeguards: &Safeguards) -> Result<()> {
        for invocation in self.steps.iter_mut().flat_map(|step| step.recipe.invocations_mut()) {
            invocation.hold(None);
        }
        let shown = self.mesh().clone();
        if self.followed_source.is_some() {
            let mut opened = Step::open(job, &self.source)?;
            opened.mesh.iter_mut().try_for_each(|mesh| mesh.share_numbering(self.source_mesh()))?;
            let has = |id: &_| {
                opened.mesh.iter().flat_map(Mesh::attributes).any(|found| found.id() == id)
            };
            opened.shown = self.steps[0].shown.clone().filter(has);
            self.steps[0] = opened;
        }
        self.before_revisions.clear();
        self.after_revisions.clear();
        self.replay_from(job, safeguards, 1, 0)?;
        // So that a pick stays.
        self.current_mut().mesh.iter_mut().try_for_each(|mesh| mesh.share_numbering(&shown))
    }

    /// Runs the steps up to the current one again, and fails if one does.
    pub fn replay(&mut self, job: &mut Job, safeguards: &Safeguards) -> Result<()> {
        self.steps.truncate(self.position + 1);
        self.replay_from(job, safeguards, 1, self.position)
    }

    /// On `mesh`, and with the earlier states that it names as they are now.
    pub(super) fn run_again(
        &mut self,
        job: &mut Job,
        safeguards: &Safeguards,
        index: usize,
        mesh: &Mesh,
    ) -> Result<Step> {
        let mut recipe = self.steps[index].recipe.clone();
        let mut runs = recipe.invocations_mut().into_iter();
        let bound = runs.try_for_each(|run| self.bind_steps(job, safeguards, run, index - 1));
        self.steps[index].recipe = recipe;
        bound.and_then(|()| self.rerun(job, safeguards, index, mesh, true))
    }

    fn replay_from(
        &mut self,
        job: &mut Job,
        safeguards: &Safeguards,
        first: usize,
        last_needed: usize,
    ) -> Result<()> {
        let mut mesh = self.mesh_of(job, safeguards, first - 1)?;
        for step in &mut self.steps[first..] {
            step.mesh = None;
        }
        for index in first..self.steps.len() {
            let outcome = self.run_again(job, safeguards, index, &mesh);
            let old = &self.steps[index];
            let mut step = match outcome {
                Ok(step) => step,
                Err(error @ (Error::Cancelled | Error::Untrusted(_))) => return Err(error),
                Err(error) if error.is_out_of_gpu_memory() => return Err(error),
                Err(error) if index <= last_needed && (index == first || old.failure.is_none()) => {
                    return Err(error);
                }
                // It may be half written.
                Err(error @ Error::File { .. }) if old.failure.is_none() => return Err(error),
                Err(error) => old.failed(&mesh, error.to_string()),
            };
            step.follow(&self.steps[index - 1]);
            mesh = step.mesh.clone().expect("it was just made");
            let survivor = old.shown.clone().filter(|id| mesh.get(id.domain, &id.name).is_some());
            step.shown = survivor.or(step.shown);
            self.steps[index] =
                Step { is_scripted: old.is_scripted && index != last_needed, ..step };
            self.trim(index);
        }
        Ok(())
    }

    /// Makes the current step anew one run at a time, and goes on with its last one until there have
    /// been `count`.
    pub fn play_again(
        &mut self,
        job: &mut Job,
        safeguards: &Safeguards,
        count: usize,
        mut visit: impl FnMut(&mut Job, &Self) -> Result<()>,
    ) -> Result<()> {
        let Step { recipe: Recipe::Runs(runs), shown, .. } = self.current().clone() else {
            refuse!("there is nothing to play, as the last step ran no operator")
        };
        let last = &runs.last().expect("there is at least one").0;
        let all =
            runs.iter().flat_map(|(invocation, times)| std::iter::repeat_n(invocation, *times));
        let (before, progress) = (self.position - 1, job.progress().outermost());
        self.position = before;
        self.restore(job, safeguards)?;
        for (done, invocation) in (0..count).zip(all.chain(std::iter::repeat(last))) {
            progress.report(&format!("run {done} of {count}"), done, count)?;
            let step = Step::apply(
                job,
                &invocation.clone().with_safeguards(safeguards.clone()),
                &self.state(),
            )?;
            self.position = before;
            self.push(step);
            self.current_mut().shown.clone_from(&shown);
            visit(job, self)?;
        }
        Ok(())
    }

    /// The steps whose code came in a scene file, and may not run until [`Self::trust`] is called.
    pub fn foreign_code(&self) -> Vec<&Invocation> {
        let all = self.steps.iter().flat_map(|step| step.recipe.invocations());
        all.filter(|invocation| invocation.is_foreign).collect()
    }

    pub fn trust(&mut self) {
        for invocation in self.steps.iter_mut().flat_map(|step| step.recipe.invocations_mut()) {
            invocation.is_foreign = false;
        }
        self.renew_lineage();
    }
}
