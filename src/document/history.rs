//! The steps of a mesh, which of them is current, and which keep their mesh in memory.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use super::sequence::Files;
use super::{Lineage, Sequence, Source, State, Step};
use crate::compute::Job;
use crate::io::FrameFiles;
use crate::mesh::{Attribute, AttributeId, Mesh};
use crate::ops::Invocation;
use crate::{Error, Result};

/// Bytes that steps may hold beyond what the first and the current one do.
pub(super) const BUDGET: usize = 2 << 30;

/// Every state that a mesh has been in. Steps share what they did not change. Beyond the budget,
/// those farthest from the current one give up their mesh, and are run again when it is needed.
#[derive(Clone, Debug)]
pub struct History {
    pub(super) source: Source,
    /// The first is the mesh as it was opened.
    pub(super) steps: Vec<Step>,
    pub(super) position: usize,
    /// The steps as they were before each revision, and after each that has been undone.
    pub(super) before_revisions: Vec<Timeline>,
    pub(super) after_revisions: Vec<Timeline>,
    pub budget: usize,
    /// Whether a scene file holds it.
    pub(super) is_in_scene: bool,
    /// The [edits](Self::edits) that are in a file.
    pub saved: Option<Vec<u64>>,
    /// The mesh's file, for as long as a change to it is to be followed.
    pub(super) followed_source: Option<PathBuf>,
    /// Whether it was read from a scene, which follows no files at all.
    pub(super) stands_alone: bool,
    pub(super) sequence: Option<Arc<Sequence>>,
    /// The index of the frame that the first step holds.
    pub(super) frame: usize,
}

#[derive(Clone, Debug)]
pub(super) struct Timeline {
    pub steps: Vec<Step>,
    pub position: usize,
}

impl History {
    pub fn new(source: Source, opened: Step) -> Self {
        Self {
            followed_source: source.path().map(PathBuf::from),
            stands_alone: false,
            sequence: None,
            frame: 0,
            source,
            steps: vec![opened],
            position: 0,
            before_revisions: Vec::new(),
            after_revisions: Vec::new(),
            budget: BUDGET,
            is_in_scene: false,
            saved: Some(Vec::new()),
        }
    }

    /// A sequence opens at its first frame that is not broken.
    pub(super) fn open(job: &mut Job, source: &Source) -> Result<Self> {
        let (opened, frame, sequence) = match source.path().and_then(FrameFiles::of) {
            Some(pattern) => {
                let files = Files::new(pattern)?;
                let mut attempts =
                    (0..files.count()).map(|frame| Ok((files.frame(job, frame)?, frame)));
                let first = attempts.next().expect("there is a file");
                let is_final = |attempt: &Result<_>| !matches!(attempt, Err(Error::File { .. }));
                let (opened, frame) = if is_final(&first) {
                    first
                } else {
                    attempts.find(is_final).unwrap_or(first)
                }?;
                (opened, frame, Some(Sequence::of_files(files)))
            }
            None => {
                let (opened, stack) = Step::open_with_frames(job, source)?;
                (opened, 0, stack.map(Sequence::of_stack))
            }
        };
        let mut history = Self::new(source.clone(), opened);
        history.followed_source.take_if(|_| sequence.is_some());
        Ok(Self { sequence: sequence.map(Arc::new), frame, ..history })
    }

    pub fn sequence(&self) -> Option<&Arc<Sequence>> {
        self.sequence.as_ref()
    }

    /// Of its sequence.
    pub fn frame(&self) -> usize {
        self.frame
    }

    pub fn source(&self) -> &Source {
        &self.source
    }

    /// Those that are undone included.
    pub fn steps(&self) -> &[Step] {
        &self.steps
    }

    /// Up to the current one.
    pub fn done_steps(&self) -> &[Step] {
        &self.steps[..=self.position]
    }

    /// The index of the current step.
    pub fn position(&self) -> usize {
        self.position
    }

    pub fn current(&self) -> &Step {
        &self.steps[self.position]
    }

    pub fn current_mut(&mut self) -> &mut Step {
        &mut self.steps[self.position]
    }

    pub fn mesh(&self) -> &Mesh {
        self.current().mesh.as_ref().expect("the current step keeps its mesh")
    }

    pub fn source_mesh(&self) -> &Mesh {
        self.steps[0].mesh.as_ref().expect("the first step keeps its mesh")
    }

    /// What the next step would start from.
    pub fn state(&self) -> State {
        self.current().state().expect("the current step keeps its mesh")
    }

    /// What the current step started from, if that is kept.
    pub fn state_before(&self) -> Option<State> {
        self.steps[self.position.checked_sub(1)?].state()
    }

    /// The attribute that is chosen to be shown.
    pub fn shown(&self) -> Option<&AttributeId> {
        self.current().shown.as_ref()
    }

    /// The same, unless this frame of the mesh lacks it.
    pub fn shown_attribute(&self) -> Option<&Attribute> {
        self.shown().and_then(|id| self.mesh().get(id.domain, &id.name))
    }

    /// Adds a step after the current one, in place of any that are undone.
    pub fn push(&mut self, mut step: Step) {
        step.follow(self.current());
        self.steps.truncate(self.position + 1);
        self.steps.push(step);
        self.before_revisions.retain(|timeline| timeline.position <= self.position);
        self.after_revisions.clear();
        self.position += 1;
        self.trim(self.position);
    }

    /// Puts a step in place of the current one, unless that is the first.
    pub fn replace(&mut self, step: Step) {
        // A rerun leaves in view what the user chose to see, unless that was only its old result.
        let chosen = self.shown().filter(|&id| Some(id) != self.current().result.as_ref()).cloned();
        self.position = self.position.saturating_sub(1);
        self.push(step);
        if let Some(id) = chosen.filter(|id| self.mesh().get(id.domain, &id.name).is_some()) {
            self.current_mut().shown = Some(id);
        }
    }

    /// What made the last step, if a new run of an operator of this name could take its place.
    pub fn replaceable(&self, operator: &str) -> Option<&Invocation> {
        let invocation = self.state_before().and(self.current().recipe.single_run())?;
        let is_last = self.position + 1 == self.steps.len();
        (is_last && invocation.operator().name() == operator && !invocation.is_foreign)
            .then_some(invocation)
    }

    /// The latest earlier step in which the attribute had other values for the same elements.
    pub fn earlier_version(&self, id: &AttributeId) -> Option<usize> {
        let values = |mesh: &Mesh| mesh.get(id.domain, &id.name).map(|found| found.buffer().id());
        let differs = |old: &Mesh| {
            old.numbering() == self.mesh().numbering()
                && values(old).is_some_and(|old| Some(old) != values(self.mesh()))
        };
        self.steps[..self.position].iter().rposition(|step| step.mesh.as_ref().is_some_and(differs))
    }

    /// The steps so far that would be work to do again. In a scene, all are.
    pub fn edits(&self) -> Vec<u64> {
        let steps = self.steps[1..=self.position].iter();
        steps
            .filter(|step| step.change.is_edit() && !step.is_scripted || self.is_in_scene)
            .map(|step| step.serial)
            .collect()
    }

    pub fn is_unsaved(&self) -> bool {
        let edits = self.edits();
        // With every edit undone, the mesh is as in its own file.
        self.saved
            .as_ref()
            .is_none_or(|saved| *saved != edits && (!edits.is_empty() || self.is_in_scene))
    }

    /// Whether none of its edits does more than to select.
    pub fn only_selects(&self) -> bool {
        let edits = self.edits();
        let mut changes = self.steps.iter().filter(|step| edits.contains(&step.serial));
        changes.all(|step| step.change.only_selects())
    }

    pub(super) fn renew_lineage(&mut self) {
        let mut lineage = Lineage::of_file(self.source_mesh());
        self.steps[0].lineage = lineage.clone();
        for step in &mut self.steps[1..] {
            lineage = lineage.after(step);
            step.lineage = lineage.clone();
        }
    }

    /// Another history that ends at the step of this index, and follows no file. Unless that step
    /// keeps its mesh, [`Self::restore`] must follow.
    pub(super) fn copy_up_to(&self, index: usize) -> Self {
        let mut copy = Self::new(self.source.clone(), self.steps[0].clone());
        (copy.steps, copy.position) = (self.steps[..=index].to_vec(), index);
        Self { budget: self.budget, followed_source: None, stands_alone: true, ..copy }
    }

    /// The other meshes that its steps hold.
    pub(super) fn held_meshes(&self) -> impl Iterator<Item = &Mesh> {
        let runs = self.steps.iter().flat_map(|step| step.recipe.invocations());
        runs.flat_map(|run| &run.arguments().meshes).map(|held| &held.1)
    }

    /// All that it keeps, those from before a revision included.
    pub(super) fn meshes(&self) -> impl Iterator<Item = &Mesh> {
        let timelines = self.before_revisions.iter().chain(&self.after_revisions);
        let steps = timelines.flat_map(|timeline| &timeline.steps).chain(&self.steps);
        steps.flat_map(|step| &step.mesh)
    }

    /// The bytes of each array that it keeps, by its id. One on both the host and the GPU counts twice.
    pub(super) fn sizes(&self) -> HashMap<u64, usize> {
        let all = self.meshes().flat_map(Mesh::buffers);
        all.map(|buffer| (buffer.id(), buffer.footprint())).collect()
    }

    /// What the budget is held against.
    pub fn spare_bytes(&self) -> usize {
        let mut sizes = self.sizes();
        let needed = [0, self.position].into_iter().flat_map(|index| &self.steps[index].mesh);
        for buffer in needed.flat_map(Mesh::buffers) {
            sizes.remove(&buffer.id());
        }
        sizes.values().sum()
    }

    /// Lets go of meshes until the budget is met, but never of that of step `wanted`.
    pub(super) fn trim(&mut self, wanted: usize) {
        // A slider or a drag makes the current step anew from the one before.
        let needed =
            [0, wanted, self.position, self.position.saturating_sub(usize::from(self.budget > 0))];
        while self.spare_bytes() > self.budget {
            let timelines = self.before_revisions.iter_mut().chain(&mut self.after_revisions);
            let mut revised = timelines.flat_map(|timeline| &mut timeline.steps[1..]);
            let own = self.steps.iter_mut().enumerate();
            let own = own.filter(|(index, step)| step.mesh.is_some() && !needed.contains(index));
            let farthest =
                own.max_by_key(|(index, _)| index.abs_diff(self.position)).map(|found| found.1);
            match revised.find(|step| step.mesh.is_some()).or(farthest) {
                Some(step) => step.mesh = None,
                None => break,
            }
        }
    }
}
