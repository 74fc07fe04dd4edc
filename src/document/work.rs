//! What each command does: starting it, and taking in what it made.

use std::path::{Path, PathBuf};

use super::gpu_memory::{RAN_ON_CPU, Runner};
use super::opening::open;
use super::queue::Pending;
use super::{Command, Document, History, Mode, Reloading, Reply, Source, Step, Task};
use crate::analysis::Measurement;
use crate::compute::{Job, Timing};
use crate::io::{self, FileVersion};
use crate::kernel::Safeguards;
use crate::mesh::AttributeId;
use crate::ops::Invocation;
use crate::{Result, error::refuse};

pub(super) enum Done {
    /// With the version that its file had before it was read.
    Opened(History, Option<FileVersion>, Vec<Timing>),
    /// With whether it takes the place of the current step.
    Stepped(Box<Step>, bool),
    Replayed(History),
    /// The same, made by the CPU for want of GPU memory.
    FellBack(Box<Done>),
    Measured(Vec<Measurement>),
    /// With its warnings, and the edits that it holds if it holds them all.
    Written(Vec<String>, Option<Vec<u64>>),
}

/// The words for a command that has gone to another thread, and its task.
type Started = Option<(String, Task<Done>)>;

impl Document {
    fn spawn(
        &self,
        label: String,
        work: impl Fn(&mut Job, &Safeguards) -> Result<Done> + Send + 'static,
    ) -> Started {
        let runner = Runner::of(self);
        let run = move |progress: &_| match runner.run(progress, work)? {
            (Done::Stepped(mut step, replaces), true) => {
                step.warnings.push(RAN_ON_CPU.to_owned().into());
                Ok(Done::Stepped(step, replaces))
            }
            (done, true) => Ok(Done::FellBack(done.into())),
            (done, false) => Ok(done),
        };
        Some((label, self.tasks.spawn(run)))
    }

    fn replaying(
        &self,
        history: History,
        work: impl Fn(&mut History, &mut Job, &Safeguards) -> Result<()> + Send + 'static,
    ) -> Result<Started> {
        Ok(self.spawn("Running steps again".into(), move |job, safeguards| {
            let mut history = history.clone();
            work(&mut history, job, safeguards).map(|()| Done::Replayed(history))
        }))
    }

    pub(super) fn start(&mut self, request: &Pending) -> Result<Started> {
        let &Pending { mesh, ref command, .. } = request;
        if command.destination().is_some_and(|path| self.has_changed(path)) {
            self.reply(Reply::Conflict(command.clone().into()));
            return Ok(None);
        }
        let mut history = match (command, &self.histories[mesh]) {
            (Command::Open(source), _) => return Ok(self.open(source.clone())),
            (_, Some(history)) => history.clone(),
            (_, None) => refuse!("no mesh is open"),
        };
        let writing = command.destination().map(|path| format!("Writing {}", path.display()));
        let writing = writing.unwrap_or_default();
        match command.clone() {
            Command::Open(_) => unreachable!("it has been started"),
            Command::Go(wanted) if !history.can(wanted) => return Ok(None),
            Command::Go(wanted) if history.go(wanted) => {}
            Command::Trust => history.trust(),
            Command::Show(name) => {
                history.current_mut().shown = Some(history.mesh().attribute(&name)?.id().clone())
            }
            Command::Recompute(id) => return self.recompute(mesh, &history, id).map(|()| None),
            Command::Run(invocation, mode) => return Ok(self.run(&history, invocation, mode)),
            Command::Go(_) => return self.replaying(history, History::restore),
            Command::Replay => return self.replaying(history, History::replay),
            Command::Revise(index, invocation) => {
                return self.replaying(history, move |history, job, safeguards| {
                    history.revise(job, safeguards, index, invocation.clone())
                });
            }
            Command::Compare(id, with) => {
                return Ok(self.spawn(format!("Comparing {id}"), move |job, safeguards| {
                    let earlier = history.clone().mesh_of(job, safeguards, with)?;
                    let step = Step::change_since(job, history.mesh(), (with, &earlier), &id)?;
                    Ok(Done::Stepped(step.into(), false))
                }));
            }
            Command::Benchmark { invocation, sweep, redoes } => {
                let label = format!("Timing {}", invocation.label());
                return Ok(self.spawn(label, move |job, safeguards| {
                    let before = history.state_before().filter(|_| redoes);
                    let index = history.position() - usize::from(before.is_some());
                    let after = Some(format!("{} {}", index + 1, history.steps()[index].label));
                    let invocation =
                        invocation.clone().with_safeguards(safeguards.clone().with_checks(false));
                    let mesh = before.unwrap_or(history.state()).fit_for(job, &invocation)?.mesh;
                    let mut found = sweep.run(job.backend(), job.progress(), &invocation, &mesh)?;
                    found.iter_mut().for_each(|measured| measured.after.clone_from(&after));
                    Ok(Done::Measured(found))
                }));
            }
            Command::Save(path, view) => {
                (history.saved_view, history.scene_path) = (view, Some(path.clone()));
                let save = move |progress: &_| {
                    history.write_scene(&path, progress)?;
                    Ok(Done::Written(Vec::new(), Some(history.edits())))
                };
                return Ok(Some((writing, self.tasks.spawn(save))));
            }
            Command::Export { path, with_selection } => {
                return Ok(self.spawn(writing, move |job, safeguards| {
                    let fresh = history.state().fit_for_export(job, safeguards)?;
                    let write = if with_selection { io::write_with_selection } else { io::write };
                    let mut warnings = write(job, &path, &fresh.mesh)?;
                    let holds_all = warnings.is_empty() && history.scene_path.is_none();
                    warnings.extend(fresh.notes.into_iter().map(|note| note.message));
                    Ok(Done::Written(warnings, holds_all.then(|| history.edits())))
                }));
            }
            Command::Write(path, write) => {
                let write = move |_: &_| write(&path).map(|()| Done::Written(Vec::new(), None));
                return Ok(Some((writing, self.tasks.spawn(write))));
            }
        }
        self.histories[mesh] = Some(history);
        self.reply(Reply::Changed);
        Ok(None)
    }

    fn open(&self, source: Source) -> Started {
        let label = format!("Opening {}", source.name());
        let choice = self.backend;
        let read = move |progress: &_| {
            let version = source.path().and_then(FileVersion::of);
            let (history, timings) = open(choice, progress, &source)?;
            Ok(Done::Opened(history, version, timings))
        };
        Some((label, self.tasks.spawn(read)))
    }

    fn run(&self, history: &History, invocation: Invocation, mode: Mode) -> Started {
        let goes_on = self.last_run == Some((mode, history.current().serial));
        let redoes = match mode {
            Mode::Gesture(_) => goes_on,
            Mode::Replace => history.replaceable(invocation.operator().name()).is_some(),
            _ => false,
        };
        let before = history.state_before().filter(|_| redoes).unwrap_or_else(|| history.state());
        let played = (mode == Mode::Play && goes_on).then(|| history.current().clone());
        let verb = if mode == Mode::Play { "Playing" } else { "Running" };
        self.spawn(format!("{verb} {}", invocation.label()), move |job, safeguards| {
            let make = if mode == Mode::Verify { Step::verify } else { Step::apply };
            let step = make(job, &invocation.clone().with_safeguards(safeguards.clone()), &before)?;
            Ok(match &played {
                Some(earlier) => Done::Stepped(step.continuing(earlier).into(), true),
                None => Done::Stepped(step.into(), redoes),
            })
        })
    }

    /// Puts its runs at the head of the queue.
    fn recompute(&mut self, mesh: usize, history: &History, id: AttributeId) -> Result<()> {
        let runs = history.current().lineage.renewal(std::slice::from_ref(&id), history.mesh());
        let runs =
            runs.or_else(|input| refuse!("{id} cannot be recomputed: no step gives {input} anew"))?;
        runs.iter().try_for_each(|run| run.invocation.check_trusted())?;
        let runs = runs.into_iter().map(|run| Command::Run(run.invocation, Mode::Add));
        for command in runs.chain([Command::Show(id.to_string())]).rev() {
            self.queue.push_front(Pending { mesh, command, is_chained: true });
        }
        Ok(())
    }

    pub(super) fn take(&mut self, request: &Pending, done: Done) {
        let &Pending { mesh, ref command, .. } = request;
        match (done, command, &mut self.histories[mesh]) {
            (Done::Opened(history, version, timings), Command::Open(source), place) => {
                let first = history.scene_path.is_none().then(|| history.current().clone());
                *place = Some(History { budget: self.budget, ..history });
                source.path().into_iter().for_each(|path| self.note_version(path, version));
                self.reloading = Reloading::new(&self.tasks);
                self.reply(Reply::Opened(source.clone(), timings));
                self.reply(first.map_or(Reply::Changed, |step| Reply::Stepped(step.into())));
            }
            (Done::Stepped(step, replaces), _, Some(history)) => {
                if let Command::Run(_, mode) = command {
                    self.last_run = Some((*mode, step.serial));
                }
                if replaces {
                    history.replace(*step)
                } else {
                    history.push(*step)
                }
                let step = history.current().clone();
                self.reply(Reply::Stepped(step.into()));
            }
            (Done::FellBack(done), ..) => {
                self.take(request, *done);
                self.warn(RAN_ON_CPU.into());
            }
            (Done::Replayed(history), ..) => self.take_replayed(mesh, history),
            (Done::Measured(measurements), ..) => self.reply(Reply::Measured(measurements)),
            (Done::Written(warnings, edits), _, Some(history)) => {
                let path = PathBuf::from(command.destination().expect("it wrote a file"));
                history.saved = edits.or(history.saved.take());
                // It now holds the result, on which the steps must not be run a second time.
                history
                    .followed_source
                    .take_if(|file| file.canonicalize().ok() == path.canonicalize().ok());
                let is_scene = matches!(command, Command::Save(..));
                history.scene_path = is_scene.then(|| path.clone()).or(history.scene_path.take());
                self.accept_version(&path);
                self.reply(if is_scene { Reply::Saved } else { Reply::Wrote(path) });
                warnings.into_iter().for_each(|warning| self.warn(warning));
            }
            _ => unreachable!("each command gives its own kind of result"),
        }
    }

    pub(super) fn take_replayed(&mut self, mesh: usize, history: History) {
        let old = self.histories[mesh].replace(history.clone());
        for (number, Step { serial, label, failure, .. }) in (1..).zip(history.steps()) {
            if let Some(cause) = failure
                && old.iter().flat_map(History::steps).all(|old| old.serial != *serial)
            {
                self.warn(format!(
                    "step {number}, {label}, no longer applies and was skipped: {cause}"
                ));
            }
        }
        self.reply(Reply::Changed);
    }

    pub(super) fn note_version(&mut self, path: &Path, version: Option<FileVersion>) {
        self.known_files.extend(path.canonicalize().map(|path| (path, version)));
    }

    /// From now on, the file may be replaced as long as it stays what it is now.
    pub fn accept_version(&mut self, path: &Path) {
        self.note_version(path, FileVersion::of(path));
    }

    pub(super) fn has_changed(&self, path: &Path) -> bool {
        let known = path.canonicalize().ok().and_then(|path| self.known_files.get(&path));
        known.is_some_and(|&version| version != FileVersion::of(path))
    }
}
