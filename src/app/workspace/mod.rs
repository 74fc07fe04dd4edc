//! The state behind the window: the document, what is shown of it, and what the user is told or asked.

pub(super) mod display;
pub(super) mod fetch;
pub(super) mod log;
pub(super) mod picked;
pub(super) mod picking;
pub(super) mod records;
pub(super) mod style;
pub(super) mod survey;

pub use display::Display;
pub use picking::Picker;
pub use records::Records;

use std::time::Instant;

use super::{Remote, Startup};
use crate::compute::{Cuda, Progress};
use crate::document::{
    Addition, Command, Document, Entry, FoundNan, History, Mode, RELOAD_FAILURE, Reply, Source,
    Step, Task, Tasks,
};
use crate::kernel::Trace;
use crate::mesh::Domain;
use crate::render::Presenter;
use crate::{Error, Finding, Result};
use log::{Log, Severity};
use survey::Survey;

/// Something that would lose unsaved edits.
#[derive(Clone)]
pub enum Leaving {
    /// The first in the place of all meshes, and any others beside it.
    Open(Vec<Source>),
    Quit,
}

/// What the user has yet to decide.
#[derive(Clone)]
pub enum Question {
    Unsaved(Leaving),
    /// Whether a scene's code may run, with the command that needs it.
    Trust(Option<Box<Command>>),
    /// Whether the command may write over a file that another program has changed.
    Overwrite(Box<Command>),
}

/// What went wrong in the latest run of a kernel.
#[derive(Clone)]
pub struct Mistakes {
    pub kernel: String,
    pub error: Error,
    pub found: Vec<Finding>,
}

/// An element, a step's serial and arrays, and the arguments.
type TraceRequest = ((Domain, u32), u64, Vec<u64>, String);

/// While Trace is on.
#[derive(Default)]
pub struct Tracing {
    /// Of the kernel. Only this may be run.
    pub source: String,
    pub asked: Option<TraceRequest>,
    pub trace: Option<Trace>,
    /// Why the latest has failed. The one before then stays.
    pub refusal: Option<String>,
}

pub struct Workspace {
    pub document: Document,
    pub display: Display,
    pub picker: Picker,
    pub log: Log,
    pub records: Records,
    pub survey: Survey,
    /// The program that gives the meshes, if one does.
    pub remote: Option<Remote>,
    /// `None` while it is being looked for.
    pub cuda: Option<Result<Cuda>>,
    cuda_search: Option<Task<Cuda>>,
    /// Until when this frame waits for the scene of an update.
    scene_due: Option<Instant>,
    pub mistakes: Option<Mistakes>,
    pub tracing: Option<Tracing>,
    pub question: Option<Question>,
    pub step_to_edit: Option<usize>,
    pub after_saving: Option<Leaving>,
    pub is_quitting: bool,
}

impl Workspace {
    pub fn new(tasks: Tasks, presenter: Presenter, launch: Startup) -> Self {
        let cuda_search = Some(tasks.spawn(|_| Cuda::open()));
        let mut document = Document::new(launch.backend, launch.safeguards, tasks);
        document.follows_files = true;
        let runs = launch.operators.into_iter().map(|run| Command::Run(run, Mode::Add));
        document.send_chain(
            launch
                .source
                .map(Command::Open)
                .into_iter()
                .chain(launch.others.into_iter().map(Command::Add))
                .chain(runs)
                .chain(launch.show.map(Command::Show)),
        );
        Self {
            document,
            display: Display::new(presenter),
            picker: Picker::default(),
            log: Log::default(),
            records: Records::default(),
            survey: Survey::default(),
            remote: launch.remote,
            cuda: None,
            cuda_search,
            scene_due: None,
            mistakes: None,
            tracing: None,
            question: None,
            step_to_edit: None,
            after_saving: None,
            is_quitting: false,
        }
    }

    /// Whether nothing is left to wait for.
    pub fn is_idle(&self) -> bool {
        self.cuda.is_some()
            && self.is_settled()
            && !self.picker.is_reading()
            && self.document.tasks.is_idle()
    }

    /// Whether the scene shows the current step, and no other is to come.
    pub fn is_settled(&self) -> bool {
        self.document.is_idle() && self.display.progress().is_none()
    }

    /// Whether there is work to wait for. Keeping up with a program or the timeline is none.
    pub fn is_busy(&self) -> bool {
        self.document.is_working() && !self.document.is_following()
    }

    /// What is being done, and how far it is.
    pub fn activity(&self) -> Option<(&str, &Progress)> {
        self.document
            .activity()
            .or(self.display.progress().map(|found| ("Preparing the view", found)))
    }

    /// As a new request of the user's, which clears the messages about earlier ones.
    pub fn send(&mut self, command: Command) {
        if !matches!(command, Command::Run(_, mode) if mode.is_live()) {
            self.log.dismiss();
        }
        self.document.send(command);
    }

    /// Stops the running work; without any, clears the messages and the pick.
    pub fn cancel(&mut self) {
        if !self.is_busy() && !self.document.playback.is_playing() {
            self.log.dismiss();
            self.picker.clear();
        }
        self.document.cancel();
    }

    /// Opens them beside the meshes that there are, unless those are just a sample that was not edited.
    pub fn add(&mut self, sources: Vec<Source>) {
        let meshes = self.document.meshes();
        let is_sample = |entry: &Entry| matches!(entry.history.source(), Source::Sample(_));
        if matches!(meshes.entries(), [only] if is_sample(only))
            && meshes.scene_path.is_none()
            && self.remote.is_none()
            && !meshes.is_unsaved()
        {
            return self.leave(Leaving::Open(sources));
        }
        for (place, source) in sources.into_iter().enumerate() {
            self.send(Command::Add(Addition { becomes_active: place == 0, ..source.into() }));
        }
    }

    /// A selection is not lost while a script is there to read it.
    pub fn has_edits_to_lose(&self) -> bool {
        let is_read = |history: &History| self.remote.is_some() && history.only_selects();
        let mut histories = self.document.meshes().entries().iter().map(|entry| &entry.history);
        histories.any(|history| history.is_unsaved() && !is_read(history))
    }

    pub fn ask_to_leave(&mut self, leaving: Leaving) {
        match leaving {
            // A running program still needs its meshes.
            Leaving::Open(sources) if self.remote.is_some() => self.add(sources),
            _ if self.has_edits_to_lose() => self.question = Some(Question::Unsaved(leaving)),
            _ => self.leave(leaving),
        }
    }

    pub fn leave(&mut self, leaving: Leaving) {
        match self.remote {
            Some(_) if self.document.is_writing() => {}
            Some(_) => self.document.cancel_own(),
            None => self.document.abandon(),
        }
        match leaving {
            Leaving::Open(sources) => {
                let mut sources = sources.into_iter();
                sources.next().into_iter().for_each(|first| self.send(Command::Open(first)));
                sources.for_each(|source| self.document.send(Command::Add(source.into())));
            }
            Leaving::Quit => self.is_quitting = true,
        }
    }

    /// Brings a step into the form, from where its code could be run.
    pub fn edit_step(&mut self, index: usize) {
        self.step_to_edit = Some(index);
        let run =
            self.document.history().and_then(|found| found.steps()[index].recipe.single_run());
        if run.is_some_and(|run| run.is_foreign) {
            self.question = Some(Question::Trust(None));
        }
    }

    /// Call at every frame. Gives each source that has just been opened, with whether it has taken
    /// the place of all meshes.
    pub fn poll(&mut self) -> Vec<(Source, bool)> {
        self.document.tasks.begin_turn();
        self.cuda = Task::take_finished(&mut self.cuda_search).or(self.cuda.take());
        self.picker.poll(&mut self.document);
        self.display.take_scenes(&mut self.document, Instant::now());
        self.survey.poll(&mut self.document, &mut self.display);
        let replies = self.document.poll(self.display.progress().is_none());
        replies.into_iter().filter_map(|reply| self.take(reply)).collect()
    }

    /// Waits a moment for a program's update, and starts on its scene. Otherwise each of the two would
    /// take a frame, before a third draws it. Gives what [`Self::poll`] does.
    pub fn catch_up(&mut self) -> Vec<(Source, bool)> {
        let start = self.document.update_start().filter(|_| self.display.progress().is_none());
        self.scene_due =
            start.zip(self.remote.as_ref()).map(|(start, own)| start + own.update_wait);
        let Some(due) = self.scene_due else { return Vec::new() };
        let replies = self.document.wait(due - Instant::now());
        let opened = replies.into_iter().filter_map(|reply| self.take(reply)).collect();
        self.present();
        opened
    }

    /// Waits for that scene. Call just before drawing, so that it is made while the panels are laid out.
    pub fn take_due_scene(&mut self) {
        if let Some(due) = self.scene_due.take() {
            self.display.take_scenes(&mut self.document, due);
        }
    }

    /// Call at the end of every frame.
    pub fn present(&mut self) {
        let marks = self.picker.marks(&self.document, self.display.shows_patches);
        self.display.present(&self.document, marks);
    }

    fn take(&mut self, reply: Reply) -> Option<(Source, bool)> {
        match reply {
            Reply::Opened(source, _) => {
                self.display.reset();
                self.picker.clear();
                self.tracing = None;
                return Some((source, true));
            }
            Reply::Added(source, ..) => {
                self.display.wants_framing = true;
                return Some((source, false));
            }
            Reply::Ran(mode) => {
                self.mistakes = None;
                self.log.dismiss_if(|_| mode.is_live());
            }
            Reply::Stepped(step) => {
                self.records.note(&step);
                let Step { mesh, warnings, notes, differences, .. } = *step;
                for (severity, all) in [
                    (Severity::Warning, warnings),
                    (Severity::Note, notes),
                    (Severity::Note, differences),
                ] {
                    all.into_iter().for_each(|found| self.log.add(severity, found, mesh.as_ref()));
                }
                self.display.is_outdated = true;
            }
            Reply::Changed => self.display.is_outdated = true,
            Reply::Reloaded => self.log.dismiss_if(|text| text.starts_with(RELOAD_FAILURE)),
            Reply::Searched(Some(FoundNan { frame, attribute, index })) => {
                let text = format!(
                    "frame {frame} has the first NaN, in {attribute} at {} {index}",
                    attribute.domain
                );
                self.log.add(
                    Severity::Note,
                    Finding::at(attribute.domain, index, text),
                    self.document.mesh(),
                );
                self.picker.jump_to(&self.document, (attribute.domain, index));
            }
            Reply::Searched(None) => {
                self.log.add(Severity::Note, "no frame has a NaN".to_owned().into(), None)
            }
            Reply::Saved => self.after_saving.take().into_iter().for_each(|next| self.leave(next)),
            Reply::Wrote(path) => {
                self.log.add(Severity::Note, format!("wrote {}", path.display()).into(), None)
            }
            Reply::Measured(measurements, timed) => {
                self.records.note_measurements(measurements, timed.operator())
            }
            Reply::Traced(trace) => {
                if let Some(tracing) = &mut self.tracing {
                    (tracing.trace, tracing.refusal) = (Some(trace), None);
                }
            }
            Reply::Compared(findings) => findings
                .into_iter()
                .for_each(|found| self.log.add(Severity::Note, found, self.document.mesh())),
            Reply::Warning(text) => self.log.add(Severity::Warning, text.into(), None),
            Reply::Printed(text) => self.log.add(Severity::Printed, text.into(), None),
            Reply::Conflict(command) => self.question = Some(Question::Overwrite(command)),
            Reply::Failed(command @ Some(_), Error::Untrusted(_)) => {
                self.question = Some(Question::Trust(command))
            }
            Reply::Failed(command, error) => self.take_failure(command.as_deref(), error),
        }
        None
    }

    fn take_failure(&mut self, command: Option<&Command>, error: Error) {
        self.after_saving = None;
        if let Some(Command::Trace(..)) = command {
            match (&mut self.tracing, &error) {
                (Some(tracing), Error::Invalid(cause)) => {
                    return tracing.refusal = Some(cause.clone());
                }
                _ => self.tracing = None,
            }
        }
        if let Some(
            Command::Run(invocation, _)
            | Command::Revise(_, invocation)
            | Command::Trace(invocation, _)
            | Command::Benchmark { invocation, .. },
        ) = command
            && let Some(kernel) = invocation.operator().kernel()
        {
            let found = kernel.mistakes(&error);
            self.mistakes =
                Some(Mistakes { kernel: kernel.name().into(), error: error.clone(), found });
        }
        let severity = if error == Error::Cancelled { Severity::Note } else { Severity::Error };
        let finding =
            if let Error::Check(found) = error { found } else { error.to_string().into() };
        self.log.add(severity, finding, self.document.mesh());
    }
}
