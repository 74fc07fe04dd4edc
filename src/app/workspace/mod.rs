//! The state behind the window: the document, the work being done on it, and what is shown of it.

mod analysis;
mod files;
mod history;
mod messages;
mod picking;
mod reloading;
mod runs;
mod view;
mod work;

use std::collections::{HashMap, VecDeque};
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use analysis::Records;
pub(super) use files::Leaving;
use files::{KnownFiles, Writing};
pub(super) use history::Intent;
use reloading::Reloading;
use runs::{Gestures, Next};
pub(super) use runs::{Mode, source_of};
use work::{Done, Work};

use super::Launch;
use super::log::Log;
use super::look::Look;
use super::picked::Picked;
use crate::Result;
use crate::compute::{Cuda, Progress};
use crate::document::{BackendChoice, Document, Task};
use crate::kernel::Safeguards;
use crate::mesh::{AttributeId, Domain, Mesh};
use crate::ops::Invocation;
use crate::render::{Highlight, Marks, Presenter, Scene};

/// What the user has yet to decide.
#[derive(Clone)]
pub(super) enum Question {
    Unsaved(Leaving),
    Trust(Intent),
    /// Whether to save over a file that another program has changed.
    Overwrite(PathBuf),
}

/// What the command line or a renewal asked for, and is still to come.
#[derive(Default)]
struct Queued {
    runs: VecDeque<Invocation>,
    /// The attribute to show after them.
    show: Option<String>,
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
    queued: Queued,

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
    reloading: Reloading,
    known_files: KnownFiles,
    /// Waits for the answer to [`Question::Overwrite`].
    held_writing: Option<Writing>,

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
    /// Whether this frame started a task. Even if that is over, its result has yet to be shown.
    has_spawned: std::cell::Cell<bool>,

    log: Log,
    /// The compiler's complaints about the latest run, or the check that it failed.
    pub(super) kernel_error: Option<crate::Error>,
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
            reloading: Reloading::new(context),
            known_files: KnownFiles::default(),
            held_writing: None,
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
            has_spawned: false.into(),
            log: Log::default(),
            kernel_error: None,
        };
        workspace.probe = Some(workspace.spawn(|_| Cuda::open()));
        workspace.open(launch.source);
        workspace.queued = Queued { runs: launch.operators.into(), show: launch.show };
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
            && !self.has_spawned.get()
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
        let reload =
            self.reloading.task.as_ref().map(|task| ("Reading the changed file", task.progress()));
        work.or(reload)
            .or(self.presenting.as_ref().map(|task| ("Preparing the view", task.progress())))
    }

    pub(super) fn spawn<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Progress) -> Result<T> + Send + 'static,
    ) -> Task<T> {
        self.has_spawned.set(true);
        let (context, busy) = (self.context.clone(), self.busy.clone());
        Task::spawn(work, move || {
            drop(busy);
            context.request_repaint();
        })
    }
}
