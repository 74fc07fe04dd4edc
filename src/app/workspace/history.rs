//! Undoing, revising and renewing, and asking before a scene's code is run for that.

use super::{Done, Mode, Queued, Workspace};
use crate::Result;
use crate::compute::Job;
use crate::document::{Document, Move};
use crate::kernel::Safeguards;
use crate::mesh::AttributeId;
use crate::ops::Invocation;

/// Something that may need earlier steps to be run again.
#[derive(Clone)]
pub(in crate::app) enum Intent {
    Move(Move),
    Revise(usize, Invocation),
    /// Runs again what made a stale attribute, after what made its stale inputs.
    Renew(AttributeId),
    /// Brings a step into the form, from where its code could be run.
    Edit(usize),
}

impl Workspace {
    pub(in crate::app) fn can(&self, wanted: Move) -> bool {
        !self.is_working() && self.document().is_some_and(|document| document.can(wanted))
    }

    pub(in crate::app) fn attempt(&mut self, intent: Intent) {
        let Some(mut document) = self.document.clone().filter(|_| !self.is_working()) else {
            return;
        };
        self.intent = Some(intent.clone());
        match intent {
            Intent::Move(wanted) if !document.can(wanted) => {}
            Intent::Move(wanted) if document.go(wanted) => {
                self.document = Some(document);
                self.present();
            }
            Intent::Move(_) => {
                self.replay("Running earlier steps again", document, Document::restore)
            }
            Intent::Revise(index, invocation) => self.replay(
                "Running the later steps again",
                document,
                move |document, job, safeguards| {
                    document.revise(job, safeguards, index, invocation)
                },
            ),
            Intent::Renew(id) => {
                let runs =
                    document.current().lineage.renewal(std::slice::from_ref(&id), document.mesh());
                let runs: Vec<_> = match runs {
                    Ok(runs) => runs.into_iter().map(|run| run.invocation).collect(),
                    Err(input) => {
                        return self.warn(format!(
                            "{id} cannot be recomputed: no step gives {input} anew"
                        ));
                    }
                };
                if let Some((first, rest)) = runs.split_first() {
                    self.run(first.clone(), Mode::Add);
                    self.queued = Queued { runs: rest.to_vec().into(), show: Some(id.to_string()) };
                }
            }
            Intent::Edit(index) => {
                match document.steps()[index].recipe.single_run().map(Invocation::check_trusted) {
                    Some(Err(error)) => self.fail(error),
                    _ => self.step_to_edit = Some(index),
                }
            }
        }
    }

    fn replay(
        &mut self,
        label: &str,
        mut document: Document,
        work: impl FnOnce(&mut Document, &mut Job, &Safeguards) -> Result<()> + Send + 'static,
    ) {
        let (backend, safeguards) = (self.backend, self.safeguards.clone());
        self.start(label.into(), move |progress| {
            work(&mut document, &mut Job::watched(&backend.open()?, progress), &safeguards)?;
            Ok(Done::Replayed(document))
        });
    }

    pub(in crate::app) fn trust_and_attempt(&mut self, intent: Intent) {
        if let Some(document) = &mut self.document {
            document.trust();
        }
        self.attempt(intent);
    }
}
