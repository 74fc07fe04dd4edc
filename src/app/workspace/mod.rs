//! The state behind the window: the document, the work being done on it, and what is shown of it.

mod analysis;
mod files;
mod history;
mod picking;
mod runs;
mod view;

use std::collections::{HashMap, VecDeque};
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use analysis::Records;
pub(super) use files::Leaving;
pub(super) use history::Intent;
use runs::{Gestures, Next};
pub(super) use runs::{Mode, source_of};

use super::Launch;
use super::log::{Entry, Log, Severity};
use super::look::Look;
use super::picked::Picked;
use crate::compute::{Cuda, Progress};
use crate::document::{BackendChoice, Document, Measurement, Source, Step, Task};
use crate::kernel::Safeguards;
use crate::mesh::{AttributeId, Domain, Mesh};
use crate::ops::Invocation;
use crate::render::{Highlight, Marks, Presenter, Scene};
use crate::{Error, Finding, Result};

struct Work {
    label: String,
    task: Task<Done>,
    invocation: Option<Invocation>,
    /// Whether its step takes the place of the current one.
    replaces: bool,
    /// Whether it is one of a series, each of which is to be seen.
    is_live: bool,
    /// The gesture that it is part of.
    gesture: Option<u64>,
}

#[expect(clippy::large_enum_variant, reason = "there is one at a time")]
enum Done {
    Opened(Source, Document),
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

/// What the user has yet to decide.
#[derive(Clone)]
pub(super) enum Question {
    Unsaved(Leaving),
    Trust(Intent),
}

pub struct Workspace {
    context: egui::Context,
    pub(super) backend: BackendChoice,
    pub(super) safeguards: Safeguards,
    probe: Option<Task<Cuda>>,
    cuda: Option<Result<Cuda>>,

    document: Option<Document>,
    work: Option<Work>,
    next: Option<Next>,
    /// What the command line asked for, and is still to come.
    queued: (VecDeque<Invocation>, Option<String>),

    gestures: Gestures,
    /// The latest, which may have to be tried again once its code is trusted.
    intent: Option<Intent>,
    pub(super) question: Option<Question>,
    pub(super) step_to_edit: Option<usize>,
    pub(super) after_saving: Option<Leaving>,
    pub(super) is_quitting: bool,
    /// The mesh file, while a change to it is to be followed.
    followed_file: Option<PathBuf>,
    /// Whether the document is one whose files are followed: a scene stands alone.
    follows_files: bool,

    pub(super) looks: HashMap<AttributeId, Look>,
    presenter: Arc<Mutex<Presenter>>,
    presenting: Option<Task<(Scene, String)>>,
    scene: Option<Arc<Scene>>,
    /// The scene is, or the next one will be, the first of its document.
    is_first_scene: bool,

    /// `None` picks in the domain of what is shown.
    pub(super) pick_domain: Option<Domain>,
    picking: Option<Task<Option<Picked>>>,
    picked: Option<Picked>,
    /// Whether the view is to turn to the pick that is being read.
    is_jumping: bool,
    /// The mode in which the pick that is being read is also to be selected.
    selecting: Option<&'static str>,
    /// With the numbering that it holds for.
    highlight: Option<(u64, Arc<Highlight>)>,
    pub(super) shows_patches: bool,
    presented_marks: Marks,

    pub records: Records,
    /// Every task holds a clone.
    busy: Arc<()>,

    log: Log,
    /// Of the latest run.
    pub(super) compile_error: Option<String>,
}

impl Workspace {
    pub(super) fn new(context: &egui::Context, presenter: Presenter, launch: Launch) -> Self {
        let mut workspace = Self {
            context: context.clone(),
            backend: launch.backend,
            safeguards: launch.safeguards,
            probe: None,
            cuda: None,
            document: None,
            work: None,
            next: None,
            queued: Default::default(),
            gestures: Gestures::default(),
            intent: None,
            question: None,
            step_to_edit: None,
            after_saving: None,
            is_quitting: false,
            followed_file: None,
            follows_files: false,
            looks: HashMap::new(),
            presenter: Arc::new(Mutex::new(presenter)),
            presenting: None,
            scene: None,
            is_first_scene: true,
            pick_domain: None,
            picking: None,
            picked: None,
            is_jumping: false,
            selecting: None,
            highlight: None,
            shows_patches: false,
            presented_marks: Marks::default(),
            records: Records::default(),
            busy: Arc::default(),
            log: Log::default(),
            compile_error: None,
        };
        workspace.probe = Some(workspace.spawn(|_| Cuda::open()));
        workspace.open(launch.source);
        workspace.queued = (launch.operators.into(), launch.show);
        workspace
    }

    pub fn document(&self) -> Option<&Document> {
        self.document.as_ref()
    }

    pub fn mesh(&self) -> Option<&Mesh> {
        self.document().map(Document::mesh)
    }

    /// What the viewport draws. For a moment after a change it is still the earlier one.
    pub fn scene(&self) -> Option<&Arc<Scene>> {
        self.scene.as_ref()
    }

    /// `None` while it is being looked for.
    pub(super) fn cuda(&self) -> Option<&Result<Cuda>> {
        self.cuda.as_ref()
    }

    /// Whether nothing is left to wait for.
    pub fn is_idle(&self) -> bool {
        self.probe.is_none()
            && self.activity().is_none()
            && self.picking.is_none()
            && Arc::strong_count(&self.busy) == 1
    }

    /// Whether the scene shows the current step, and no other is to come.
    pub(super) fn is_settled(&self) -> bool {
        self.activity().is_none()
    }

    /// Whether the document is about to change, or is being written.
    pub(super) fn is_working(&self) -> bool {
        self.work.is_some()
    }

    /// What is being done, and how far it is.
    pub(super) fn activity(&self) -> Option<(&str, &Progress)> {
        let work = self.work.as_ref().map(|work| (work.label.as_str(), work.task.progress()));
        work.or(self.presenting.as_ref().map(|task| ("Preparing the view", task.progress())))
    }

    pub(super) fn spawn<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Progress) -> Result<T> + Send + 'static,
    ) -> Task<T> {
        let (context, busy) = (self.context.clone(), self.busy.clone());
        Task::spawn(work, move || {
            drop(busy);
            context.request_repaint();
        })
    }

    fn start(
        &mut self,
        label: String,
        work: impl FnOnce(&Progress) -> Result<Done> + Send + 'static,
    ) {
        self.dismiss();
        let task = self.spawn(work);
        (self.work, self.next) = (
            Some(Work {
                label,
                task,
                invocation: None,
                replaces: false,
                is_live: false,
                gesture: None,
            }),
            None,
        );
    }

    /// Stops the running work; without any, clears the messages and the pick.
    pub(super) fn cancel(&mut self) {
        (self.queued, self.next) = Default::default();
        self.gestures.waiting.clear();
        match &self.work {
            Some(work) => work.task.progress().cancel(),
            None => {
                self.dismiss();
                (self.picking, self.picked, self.highlight) = (None, None, None);
            }
        }
    }

    /// Takes in what has finished. Gives the source of a mesh that has just been opened.
    pub(super) fn poll(&mut self) -> Option<Source> {
        self.cuda = Task::take_finished(&mut self.probe).or(self.cuda.take());
        self.poll_pick();
        if let Some(result) = Task::take_finished(&mut self.presenting) {
            self.take_scene(result);
        }
        let result = self
            .work
            .as_ref()
            .filter(|work| !work.is_live || self.presenting.is_none())?
            .task
            .try_take()?;
        let Work { task, replaces, is_live, invocation, gesture, .. } = self.work.take()?;
        if is_live {
            self.dismiss();
        }
        self.compile_error.take_if(|_| invocation.is_some());
        match task.progress().take_printed().trim_end() {
            "" => {}
            printed => self.report(Severity::Printed, printed.to_owned().into()),
        }
        if let Ok(Done::Applied(step)) = &result {
            self.gestures.last_step = gesture.map(|gesture| (gesture, step.serial));
        }
        let opened = result.and_then(|done| self.take_work(done, replaces));
        let opened = opened.map_err(|error| self.fail(error));
        if opened.is_err() {
            self.stop_playing();
        }
        self.start_next();
        opened.ok().flatten()
    }

    fn take_work(&mut self, done: Done, replaces: bool) -> Result<Option<Source>> {
        match done {
            Done::Opened(source, document) => {
                (self.scene, self.picking, self.picked, self.is_first_scene) =
                    (None, None, None, true);
                self.looks.clear();
                self.gestures.waiting.clear();
                self.follows_files = document.scene_path.is_none();
                self.followed_file =
                    if let Source::File(path) = &source { Some(path.clone()) } else { None };
                self.document = Some(document);
                self.announce_step()?;
                return Ok(Some(source));
            }
            Done::Applied(step) => self.take_step(step, replaces)?,
            Done::Replayed(document) => {
                let is_new = |step: &Step| {
                    self.document()
                        .is_none_or(|old| old.steps().iter().all(|old| old.serial != step.serial))
                };
                let steps = (1..).zip(document.steps()).filter(|(_, step)| is_new(step));
                let failures = steps.filter_map(|(number, step)| {
                    Some(format!(
                        "step {number}, {}, no longer applies and was skipped: {}",
                        step.label,
                        step.failure.as_ref()?
                    ))
                });
                failures.collect::<Vec<_>>().into_iter().for_each(|text| self.warn(text));
                self.document = Some(document);
                self.present();
            }
            Done::Saved(path, edits) => {
                if let Some(document) = &mut self.document {
                    (document.scene_path, document.saved) = (Some(path), Some(edits));
                }
                self.after_saving.take().into_iter().for_each(|leaving| self.leave(leaving));
            }
            Done::Written { path, holds_all, warnings } => {
                if let Some(document) =
                    self.document.as_mut().filter(|found| holds_all && found.scene_path.is_none())
                {
                    document.saved = Some(document.edits());
                }
                // It now holds the result, on which the steps must not be run a second time.
                self.followed_file
                    .take_if(|file| file.canonicalize().ok() == path.canonicalize().ok());
                self.report(Severity::Note, format!("wrote {}", path.display()).into());
                warnings.into_iter().for_each(|warning| self.warn(warning));
            }
            Done::Measured(measurements) => self.records.measurements.extend(measurements),
        }
        Ok(None)
    }

    fn take_step(&mut self, step: Step, replaces: bool) -> Result<()> {
        self.records.note(&step);
        let document = self.document.as_mut().expect("operators run only on a document");
        // A rerun leaves in view what the user chose to see, unless that was only its old result.
        let chosen = document
            .shown()
            .filter(|&id| replaces && Some(id) != document.current().result.as_ref())
            .cloned();
        match replaces {
            true => document.replace(step),
            false => document.push(step),
        }
        if let Some(id) = chosen.filter(|id| document.mesh().get(id.domain, &id.name).is_some()) {
            document.current_mut().shown = Some(id);
        }
        self.announce_step()
    }

    fn announce_step(&mut self) -> Result<()> {
        let step = self.document.as_ref().expect("it has just been set").current();
        let (warnings, notes) = (step.warnings.clone(), step.notes.clone());
        warnings.into_iter().for_each(|warning| self.report(Severity::Warning, warning));
        notes.into_iter().for_each(|note| self.report(Severity::Note, note));
        self.go_on_with_queue()
    }

    fn go_on_with_queue(&mut self) -> Result<()> {
        self.present();
        if let Some(next) = self.queued.0.pop_front() {
            self.start_run(next, Mode::Add, 0);
        } else if let Some((name, mesh)) = self.queued.1.take().zip(self.mesh()) {
            self.show(Some(mesh.attribute(&name)?.id().clone()));
        }
        Ok(())
    }

    pub(super) fn fail(&mut self, error: Error) {
        (self.queued, self.after_saving) = Default::default();
        match error {
            Error::Untrusted(_) if self.intent.is_some() => {
                self.question = self.intent.take().map(Question::Trust)
            }
            Error::Cancelled => self.report(Severity::Note, error.to_string().into()),
            Error::Check(finding) => self.report(Severity::Error, finding),
            Error::Compile(log) => {
                self.compile_error = Some(log.clone());
                self.report(Severity::Error, log.into());
            }
            _ => self.report(Severity::Error, error.to_string().into()),
        }
    }

    pub(super) fn warn(&mut self, text: String) {
        self.report(Severity::Warning, text.into());
    }

    fn report(&mut self, severity: Severity, finding: Finding) {
        let mesh = self.document.as_ref().map(Document::mesh);
        self.log.add(severity, finding, mesh);
        self.context.request_repaint();
    }

    pub fn log(&self) -> &[Entry] {
        self.log.entries()
    }

    pub(super) fn unread(&self) -> &[Entry] {
        self.log.unread()
    }

    pub(super) fn dismiss(&mut self) {
        self.log.dismiss();
    }

    /// If the newest message passes the test.
    pub(super) fn dismiss_if(&mut self, test: impl Fn(&str) -> bool) {
        if self.unread().last().is_some_and(|entry| test(&entry.text)) {
            self.dismiss();
        }
    }
}
