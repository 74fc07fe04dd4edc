//! A mesh with its history, and the threads that do work on it.

mod backend_choice;
mod bench;
pub mod format;
mod lineage;
mod step;
mod study;
pub mod table;
mod task;

pub use backend_choice::BackendChoice;
pub use bench::{Benchmark, Statistics};
pub use lineage::Lineage;
pub use step::{Source, Step, device_of, summed};
pub use study::{Measurement, Study};
pub use task::Task;

/// Every state that a mesh has been in. Steps share what they did not change, so this costs only
/// what each one made.
#[derive(Clone, Debug)]
pub struct Document {
    source: Source,
    /// The first is the mesh as it was opened.
    steps: Vec<Step>,
    position: usize,
}

impl Document {
    pub fn new(source: Source, opened: Step) -> Self {
        Self { source, steps: vec![opened], position: 0 }
    }

    pub fn source(&self) -> &Source {
        &self.source
    }

    /// Those that are undone included.
    pub fn steps(&self) -> &[Step] {
        &self.steps
    }

    /// The index of the current step.
    pub fn position(&self) -> usize {
        self.position
    }

    pub fn current(&self) -> &Step {
        &self.steps[self.position]
    }

    /// Adds a step after the current one, in place of any that are undone.
    pub fn push(&mut self, mut step: Step) {
        step.follow(&self.current().lineage);
        self.steps.truncate(self.position + 1);
        self.steps.push(step);
        self.position += 1;
    }

    /// Puts a step in place of the current one, unless that is the first.
    pub fn replace(&mut self, step: Step) {
        self.position = self.position.saturating_sub(1);
        self.push(step);
    }

    /// Undoes or redoes as far as the step at `position`, if there is one.
    pub fn go_to(&mut self, position: usize) {
        if position < self.steps.len() {
            self.position = position;
        }
    }
}
