//! The state behind the window: the document, the work being done on it, and what is shown of it.

use std::collections::{HashMap, VecDeque};
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};

use super::Launch;
use super::look::Look;
use super::picked::Picked;
use crate::compute::{Backend, Cuda, Job, Phase, Progress, Timing};
use crate::document::{BackendChoice, Document, Source, Step, Task};
use crate::mesh::{AttributeId, Domain, Mesh};
use crate::ops::Invocation;
use crate::render::{Element, PendingPick, Presenter, Scene};
use crate::{Error, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    Note,
    Warning,
    Error,
}

enum Done {
    Opened(Source, Step),
    Applied(Step),
    Exported(PathBuf, Vec<String>),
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
    probe: Option<Task<Cuda>>,
    cuda: Option<Result<Cuda>>,

    document: Option<Document>,
    work: Option<(String, Task<Done>)>,
    /// What the command line asked for, and is still to come.
    queued: (VecDeque<Invocation>, Option<String>),

    /// One for each step.
    showings: Vec<Showing>,
    looks: HashMap<AttributeId, Look>,
    presenter: Arc<Mutex<Presenter>>,
    presenting: Option<Task<(Scene, String)>>,
    scene: Option<Scene>,
    /// The scene is, or the next one will be, the first of its document.
    is_first_scene: bool,

    /// `None` picks in the domain of what is shown.
    pub(super) pick_domain: Option<Domain>,
    picking: Option<Task<Option<Picked>>>,
    picked: Option<Picked>,

    log: Vec<(Severity, String)>,
    /// The messages from this one on have not been dismissed.
    first_unread: usize,
}

impl Workspace {
    pub(super) fn new(context: &egui::Context, presenter: Presenter, launch: Launch) -> Self {
        let mut workspace = Self {
            context: context.clone(),
            backend: launch.backend,
            probe: None,
            cuda: None,
            document: None,
            work: None,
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
            log: Vec::new(),
            first_unread: 0,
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
    pub fn scene(&self) -> Option<&Scene> {
        self.scene.as_ref()
    }

    pub fn picked(&self) -> Option<&Picked> {
        self.picked.as_ref()
    }

    /// `None` while it is being looked for.
    pub(super) fn cuda(&self) -> Option<&Result<Cuda>> {
        self.cuda.as_ref()
    }

    /// Whether nothing is left to wait for.
    pub fn is_idle(&self) -> bool {
        self.probe.is_none() && self.activity().is_none() && self.picking.is_none()
    }

    /// Whether the document is about to change, or is being written.
    pub(super) fn is_working(&self) -> bool {
        self.work.is_some()
    }

    /// What is being done, and how far it is.
    pub(super) fn activity(&self) -> Option<(&str, &Progress)> {
        let work = self.work.as_ref().map(|(label, task)| (label.as_str(), task.progress()));
        work.or(self.presenting.as_ref().map(|task| ("Preparing the view", task.progress())))
    }

    fn spawn<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Progress) -> Result<T> + Send + 'static,
    ) -> Task<T> {
        let context = self.context.clone();
        Task::spawn(work, move || context.request_repaint())
    }

    fn start(
        &mut self,
        label: String,
        work: impl FnOnce(&Progress) -> Result<Done> + Send + 'static,
    ) {
        self.dismiss();
        self.work = Some((label, self.spawn(work)));
    }

    /// Takes the place of any work that is running.
    pub(super) fn open(&mut self, source: Source) {
        self.queued = Default::default();
        self.start(format!("Opening {}", source.name()), move |progress| {
            let step = Step::open(&mut Job::watched(&Backend::Cpu, progress), &source)?;
            Ok(Done::Opened(source, step))
        });
    }

    pub(super) fn run(&mut self, invocation: Invocation) {
        let (Some(mesh), None) = (self.mesh().cloned(), &self.work) else { return };
        let backend = self.backend;
        self.start(format!("Running {invocation}"), move |progress| {
            let job = &mut Job::watched(&backend.open()?, progress);
            Step::apply(job, &invocation, &mesh).map(Done::Applied)
        });
    }

    pub(super) fn export(&mut self, path: PathBuf) {
        let (Some(mesh), None) = (self.mesh().cloned(), &self.work) else {
            return self
                .report(Severity::Error, "nothing was exported: the mesh is not ready".into());
        };
        self.start(format!("Writing {}", path.display()), move |progress| {
            let warnings =
                crate::io::write(&mut Job::watched(&Backend::Cpu, progress), &path, &mesh)?;
            Ok(Done::Exported(path, warnings))
        });
    }

    /// Stops the running work; without any, clears the messages and the pick.
    pub(super) fn cancel(&mut self) {
        self.queued = Default::default();
        match &self.work {
            Some((_, task)) => task.progress().cancel(),
            None => {
                self.dismiss();
                (self.picking, self.picked) = (None, None);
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
        match Task::take_finished(&mut self.picking) {
            Some(Ok(picked)) => self.picked = picked,
            Some(Err(error)) => self.fail(error),
            None => {}
        }
        if let Some(result) = Task::take_finished(&mut self.presenting) {
            self.take_scene(result);
        }
        let result = self.work.as_ref()?.1.try_take()?;
        self.work = None;
        let opened = result.and_then(|done| self.take_work(done));
        opened.map_err(|error| self.fail(error)).ok().flatten()
    }

    fn take_work(&mut self, done: Done) -> Result<Option<Source>> {
        let (step, opened) = match done {
            Done::Opened(source, step) => (step, Some(source)),
            Done::Applied(step) => (step, None),
            Done::Exported(path, warnings) => {
                self.report(Severity::Note, format!("wrote {}", path.display()));
                warnings.into_iter().for_each(|warning| self.report(Severity::Warning, warning));
                return Ok(None);
            }
        };
        let attribute = step.worth_showing(self.shown().filter(|_| opened.is_none()));
        let warnings = step.warnings.clone();
        let document = match (&opened, self.document.take()) {
            (None, Some(mut document)) => {
                document.push(step);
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
        self.go_on_with_queue()?;
        Ok(opened)
    }

    fn go_on_with_queue(&mut self) -> Result<()> {
        self.present();
        if let Some(next) = self.queued.0.pop_front() {
            let unread = self.first_unread;
            self.run(next);
            self.first_unread = unread;
        } else if let Some((name, mesh)) = self.queued.1.take().zip(self.mesh()) {
            self.show(Some(mesh.attribute(&name)?.id().clone()));
        }
        Ok(())
    }

    fn showing(&self) -> Option<&Showing> {
        self.showings.get(self.document()?.position())
    }

    /// The attribute that is chosen to be shown.
    pub(super) fn shown(&self) -> Option<&AttributeId> {
        self.showing()?.attribute.as_ref()
    }

    /// What it cost to show the current step, and on which device.
    pub(super) fn display_cost(&self) -> Option<&(Vec<Timing>, String)> {
        self.showing()?.cost.as_ref()
    }

    pub(super) fn show(&mut self, attribute: Option<AttributeId>) {
        if let Some(document) = &self.document {
            self.showings[document.position()].attribute = attribute;
            self.present();
        }
    }

    pub(super) fn look(&self, attribute: &AttributeId) -> Look {
        self.looks.get(attribute).copied().unwrap_or_default()
    }

    pub(super) fn set_look(&mut self, attribute: AttributeId, look: Look) {
        if self.looks.insert(attribute, look).unwrap_or_default().reading != look.reading {
            self.present();
        }
    }

    /// Starts on a scene of the current step, in place of any that is under way.
    fn present(&mut self) {
        let Some(mesh) = self.mesh().cloned() else { return };
        let attribute = self.shown().and_then(|id| mesh.get(id.domain, &id.name)).cloned();
        let reading = attribute.as_ref().map(|found| self.look(found.id()).reading(&mesh, found));
        let (presenter, backend) = (self.presenter.clone(), self.backend);
        self.presenting = Some(self.spawn(move |progress| {
            let mut presenter = presenter.lock().unwrap_or_else(PoisonError::into_inner);
            progress.check()?;
            // A stream of its own keeps this work out of the timings of an operator that is running.
            let backend = match backend.open()? {
                Backend::Cuda(cuda) => Backend::Cuda(cuda.with_new_stream()?),
                Backend::Cpu => Backend::Cpu,
            };
            let job = &mut Job::watched(&backend, progress);
            let scene = presenter.present(job, &mesh, attribute.as_ref().zip(reading))?;
            Ok((scene, backend.device_name()))
        }));
    }

    fn take_scene(&mut self, result: Result<(Scene, String)>) {
        // After a failure nothing is drawn: the earlier scene would pass for the current one.
        let (earlier, picked) = (self.scene.take(), self.picked.take());
        self.picking = None;
        let (scene, device) = match result {
            Ok(made) => made,
            Err(error) => return self.fail(error),
        };
        if let Some(document) = &self.document
            && scene.timings.iter().any(|timing| timing.phase == Phase::HandOver)
        {
            self.showings[document.position()].cost = Some((scene.timings.clone(), device));
        }
        let has_same_elements =
            earlier.is_some_and(|old| std::ptr::eq(old.mesh.topology(), scene.mesh.topology()));
        if let Some(Picked { element, .. }) = picked.filter(|_| has_same_elements) {
            let (mesh, Element { domain, index, .. }) = (scene.mesh.clone(), element);
            let read =
                move |_: &_| Picked::read(&mesh, Element::new(&mesh, domain, index)?).map(Some);
            self.picking = Some(self.spawn(read));
        }
        self.scene = Some(scene);
    }

    /// True once for each document, when there is first something of it to frame.
    pub(super) fn take_first_scene(&mut self) -> bool {
        self.scene.is_some() && std::mem::take(&mut self.is_first_scene)
    }

    /// For a scene that turned out not to be drawable.
    pub(super) fn drop_scene(&mut self, error: Error) {
        self.take_scene(Err(error));
    }

    pub(super) fn pick(&mut self, pending: PendingPick) {
        let Some(scene) = &self.scene else { return };
        let shown = scene.shown.as_ref().map(|shown| shown.attribute.domain());
        let (mesh, domain) =
            (scene.mesh.clone(), self.pick_domain.or(shown).unwrap_or(Domain::Vertex));
        self.picking = Some(self.spawn(move |_| {
            pending
                .wait()?
                .map(|click| Picked::read(&mesh, click.element(&mesh, domain)?))
                .transpose()
        }));
    }

    pub(super) fn fail(&mut self, error: Error) {
        self.queued = Default::default();
        let severity = if error == Error::Cancelled { Severity::Note } else { Severity::Error };
        self.report(severity, error.to_string());
    }

    fn report(&mut self, severity: Severity, message: String) {
        self.log.push((severity, message));
        self.context.request_repaint();
    }

    pub fn log(&self) -> &[(Severity, String)] {
        &self.log
    }

    pub(super) fn unread(&self) -> &[(Severity, String)] {
        &self.log[self.first_unread..]
    }

    pub(super) fn dismiss(&mut self) {
        self.first_unread = self.log.len();
    }
}
