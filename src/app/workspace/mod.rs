//! The state behind the window: the document, the work being done on it, and what is shown of it.

mod analysis;
mod picking;
mod runs;
mod view;

use std::collections::{HashMap, VecDeque};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use analysis::Records;
use runs::Next;
pub(super) use runs::{Mode, source_of};

use super::Launch;
use super::log::{Entry, Log, Severity};
use super::look::Look;
use super::picked::Picked;
use crate::compute::{Backend, Cuda, Job, Progress, Timing};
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
}

enum Done {
    Opened(Source, Step),
    Applied(Step),
    Exported(PathBuf, Vec<String>),
    Measured(Vec<Measurement>),
}

/// What goes with one step of the history.
#[derive(Default)]
struct Showing {
    attribute: Option<AttributeId>,
    /// Of the last time that an array had to be handed over for this step, and what did it.
    cost: Option<(Vec<Timing>, String)>,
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

    /// One for each step.
    showings: Vec<Showing>,
    looks: HashMap<AttributeId, Look>,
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
            showings: Vec::new(),
            looks: HashMap::new(),
            presenter: Arc::new(Mutex::new(presenter)),
            presenting: None,
            scene: None,
            is_first_scene: true,
            pick_domain: None,
            picking: None,
            picked: None,
            is_jumping: false,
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
        Some(&self.document()?.current().mesh)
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
        (self.work, self.next) =
            (Some(Work { label, task, invocation: None, replaces: false, is_live: false }), None);
    }

    /// Takes the place of any work that is running.
    pub(super) fn open(&mut self, source: Source) {
        self.queued = Default::default();
        self.start(format!("Opening {}", source.name()), move |progress| {
            let step = Step::open(&mut Job::watched(&Backend::Cpu, progress), &source)?;
            Ok(Done::Opened(source, step))
        });
    }

    pub(super) fn export(&mut self, path: PathBuf) {
        let Some(mesh) = self.mesh().cloned() else { return };
        self.write(path, move |path, progress| {
            crate::io::write(&mut Job::watched(&Backend::Cpu, progress), path, &mesh)
        });
    }

    /// Has `write` make the file, and reports the warnings that it gives.
    pub(super) fn write(
        &mut self,
        path: PathBuf,
        write: impl FnOnce(&Path, &Progress) -> Result<Vec<String>> + Send + 'static,
    ) {
        if self.is_working() {
            return self.fail(Error::file(&path, "nothing was written, as other work is running"));
        }
        self.start(format!("Writing {}", path.display()), move |progress| {
            write(&path, progress).map(|warnings| Done::Exported(path, warnings))
        });
    }

    /// Stops the running work; without any, clears the messages and the pick.
    pub(super) fn cancel(&mut self) {
        (self.queued, self.next) = Default::default();
        match &self.work {
            Some(work) => work.task.progress().cancel(),
            None => {
                self.dismiss();
                (self.picking, self.picked, self.highlight) = (None, None, None);
            }
        }
    }

    /// Undoes or redoes up to the step at `position`.
    pub(super) fn go_to(&mut self, position: usize) {
        let Some(document) = self.document.as_mut().filter(|_| self.work.is_none()) else { return };
        if position != document.position() && position < document.steps().len() {
            document.go_to(position);
            self.present();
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
        let Work { task, replaces, is_live, invocation, .. } = self.work.take()?;
        if is_live {
            self.dismiss();
        }
        self.compile_error.take_if(|_| invocation.is_some());
        match task.progress().take_printed().trim_end() {
            "" => {}
            printed => self.report(Severity::Printed, printed.to_owned().into()),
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
        let (step, opened) = match done {
            Done::Opened(source, step) => (step, Some(source)),
            Done::Applied(step) => (step, None),
            Done::Measured(measurements) => {
                self.records.measurements.extend(measurements);
                return Ok(None);
            }
            Done::Exported(path, warnings) => {
                self.report(Severity::Note, format!("wrote {}", path.display()).into());
                warnings
                    .into_iter()
                    .for_each(|warning| self.report(Severity::Warning, warning.into()));
                return Ok(None);
            }
        };
        self.records.note(&step);
        let before = self.shown().filter(|_| opened.is_none());
        // A rerun leaves in view what the user chose to see, unless that was only its old result.
        let old_result = self.document().and_then(|document| document.current().result.as_ref());
        let kept = before.filter(|&id| {
            replaces && Some(id) != old_result && step.mesh.get(id.domain, &id.name).is_some()
        });
        let attribute = kept.cloned().or(step.worth_showing(before));
        let (warnings, notes) = (step.warnings.clone(), step.notes.clone());
        let document = match (&opened, self.document.take()) {
            (None, Some(mut document)) => {
                if replaces {
                    document.replace(step)
                } else {
                    document.push(step)
                }
                document
            }
            (source, _) => {
                (self.scene, self.picking, self.picked, self.is_first_scene) =
                    (None, None, None, true);
                self.looks.clear();
                Document::new(source.clone().expect("operators run only on a document"), step)
            }
        };
        self.showings.truncate(document.position());
        self.showings.push(Showing { attribute, cost: None });
        self.document = Some(document);
        warnings.into_iter().for_each(|warning| self.report(Severity::Warning, warning));
        notes.into_iter().for_each(|note| self.report(Severity::Note, note));
        self.go_on_with_queue()?;
        Ok(opened)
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
        self.queued = Default::default();
        match error {
            Error::Cancelled => self.report(Severity::Note, error.to_string().into()),
            Error::Check(finding) => self.report(Severity::Error, finding),
            Error::Compile(log) => {
                self.compile_error = Some(log.clone());
                self.report(Severity::Error, log.into());
            }
            _ => self.report(Severity::Error, error.to_string().into()),
        }
    }

    fn report(&mut self, severity: Severity, finding: Finding) {
        let mesh = self.document.as_ref().map(|document| &document.current().mesh);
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
