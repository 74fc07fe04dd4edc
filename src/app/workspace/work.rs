//! The one piece of work that may change the document: starting it, and taking in what it made.

use std::path::PathBuf;

use super::{Mode, Reloading, Workspace};
use crate::Result;
use crate::app::log::Severity;
use crate::compute::Progress;
use crate::document::{Document, Measurement, Source, Step, Task};
use crate::io::FileVersion;
use crate::ops::Invocation;

pub(super) struct Work {
    pub label: String,
    pub task: Task<Done>,
    pub invocation: Option<Invocation>,
    /// Whether its step takes the place of the current one.
    pub replaces: bool,
    /// Whether it is one of a series, each of which is to be seen.
    pub is_live: bool,
    /// The gesture that it is part of.
    pub gesture: Option<u64>,
}

#[expect(clippy::large_enum_variant, reason = "there is one at a time")]
pub(super) enum Done {
    /// With the version that its file had before it was read.
    Opened(Source, Document, Option<FileVersion>),
    Applied(Step),
    Replayed(Document),
    /// With the edits that the scene holds.
    Saved(PathBuf, Vec<u64>),
    Written {
        path: PathBuf,
        holds_all: bool,
        warnings: Vec<String>,
    },
    Measured(Vec<Measurement>),
}

impl Workspace {
    pub(super) fn start(
        &mut self,
        label: String,
        work: impl FnOnce(&Progress) -> Result<Done> + Send + 'static,
    ) {
        self.dismiss();
        let task = self.spawn(work);
        self.next = None;
        self.work = Some(Work {
            label,
            task,
            invocation: None,
            replaces: false,
            is_live: false,
            gesture: None,
        });
    }

    /// Stops the running work; without any, clears the messages and the pick.
    pub(in crate::app) fn cancel(&mut self) {
        self.queued = Default::default();
        self.next = None;
        self.gestures.waiting.clear();
        self.reloading.task = None;
        match &self.work {
            Some(work) => work.task.progress().cancel(),
            None => {
                self.dismiss();
                self.picking = None;
                self.picked = None;
                self.highlight = None;
            }
        }
    }

    /// Takes in what has finished. Gives the source of a mesh that has just been opened.
    pub(in crate::app) fn poll(&mut self) -> Option<Source> {
        self.has_spawned.set(false);
        self.cuda = Task::take_finished(&mut self.probe).or(self.cuda.take());
        self.poll_pick();
        if let Some(result) = Task::take_finished(&mut self.presenting) {
            self.take_scene(result);
        }
        self.notice_replaced_scene();
        let opened = self.poll_work();
        self.poll_reload();
        opened
    }

    fn poll_work(&mut self) -> Option<Source> {
        // Each result of a series is seen before the next takes its place.
        let work = self.work.as_ref().filter(|work| !work.is_live || self.presenting.is_none())?;
        let result = work.task.try_take()?;
        let Work { task, replaces, is_live, invocation, gesture, .. } = self.work.take()?;
        if is_live {
            self.dismiss();
        }
        self.kernel_error.take_if(|_| invocation.is_some());
        match task.progress().take_printed().trim_end() {
            "" => {}
            printed => self.report(Severity::Printed, printed.to_owned().into()),
        }
        if let Ok(Done::Applied(step)) = &result {
            self.gestures.last_step = gesture.map(|gesture| (gesture, step.serial));
        }
        let opened =
            result.and_then(|done| self.take_work(done, replaces)).unwrap_or_else(|error| {
                self.fail(error);
                self.stop_playing();
                None
            });
        self.start_next();
        opened
    }

    fn take_work(&mut self, done: Done, replaces: bool) -> Result<Option<Source>> {
        match done {
            Done::Opened(source, document, version) => {
                if let Source::File(path) = &source {
                    self.known_files.note(path, version);
                }
                self.take_opened(&source, document)?;
                return Ok(Some(source));
            }
            Done::Applied(step) => self.take_step(step, replaces)?,
            Done::Replayed(document) => self.take_replayed(document),
            Done::Saved(path, edits) => {
                self.known_files.note(&path, FileVersion::of(&path));
                if let Some(document) = &mut self.document {
                    document.scene_path = Some(path);
                    document.saved = Some(edits);
                }
                if let Some(leaving) = self.after_saving.take() {
                    self.leave(leaving);
                }
            }
            Done::Written { path, holds_all, warnings } => {
                self.known_files.note(&path, FileVersion::of(&path));
                if holds_all
                    && let Some(document) = &mut self.document
                    && document.scene_path.is_none()
                {
                    document.saved = Some(document.edits());
                }
                // It now holds the result, on which the steps must not be run a second time.
                self.followed_file
                    .take_if(|file| file.canonicalize().ok() == path.canonicalize().ok());
                self.report(Severity::Note, format!("wrote {}", path.display()).into());
                for warning in warnings {
                    self.warn(warning);
                }
            }
            Done::Measured(measurements) => self.records.measurements.extend(measurements),
        }
        Ok(None)
    }

    fn take_opened(&mut self, source: &Source, document: Document) -> Result<()> {
        self.scene = None;
        self.picking = None;
        self.picked = None;
        self.is_first_scene = true;
        self.looks.clear();
        self.reloading = Reloading::new(&self.context);
        self.gestures.waiting.clear();
        self.follows_files = document.scene_path.is_none();
        self.followed_file =
            if let Source::File(path) = source { Some(path.clone()) } else { None };
        self.document = Some(document);
        self.announce_step()
    }

    pub(super) fn take_replayed(&mut self, document: Document) {
        for (number, Step { serial, label, failure, .. }) in (1..).zip(document.steps()) {
            let mut known = self.document().into_iter().flat_map(Document::steps);
            if let Some(cause) = failure
                && known.all(|old| old.serial != *serial)
            {
                self.warn(format!(
                    "step {number}, {label}, no longer applies and was skipped: {cause}"
                ));
            }
        }
        self.document = Some(document);
        self.present();
    }

    fn take_step(&mut self, step: Step, replaces: bool) -> Result<()> {
        self.records.note(&step);
        let document = self.document.as_mut().expect("operators run only on a document");
        // A rerun leaves in view what the user chose to see, unless that was only its old result.
        let chosen = document
            .shown()
            .filter(|&id| replaces && Some(id) != document.current().result.as_ref())
            .cloned();
        if replaces {
            document.replace(step);
        } else {
            document.push(step);
        }
        if let Some(id) = chosen.filter(|id| document.mesh().get(id.domain, &id.name).is_some()) {
            document.current_mut().shown = Some(id);
        }
        self.announce_step()
    }

    fn announce_step(&mut self) -> Result<()> {
        let step = self.document.as_ref().expect("it has just been set").current();
        let warnings = step.warnings.clone();
        let notes = [&step.notes[..], &step.differences].concat();
        for warning in warnings {
            self.report(Severity::Warning, warning);
        }
        for note in notes {
            self.report(Severity::Note, note);
        }
        self.go_on_with_queue()
    }

    fn go_on_with_queue(&mut self) -> Result<()> {
        self.present();
        if let Some(next) = self.queued.runs.pop_front() {
            self.start_run(next, Mode::Add, 0);
        } else if let Some((name, mesh)) = self.queued.show.take().zip(self.mesh()) {
            self.show(Some(mesh.attribute(&name)?.id().clone()));
        }
        Ok(())
    }
}
