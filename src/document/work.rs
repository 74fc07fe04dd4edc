//! What each command does: starting it, and taking in what it made.

use std::path::{Path, PathBuf};

use super::gpu_memory::{RAN_ON_CPU, Runner};
use super::opening::open;
use super::queue::Pending;
use super::{
    Addition, Command, Document, Entry, FoundNan, History, MeshId, Meshes, Mode, Move, Reloading,
    Reply, Source, Step, Task,
};
use crate::analysis::Measurement;
use crate::compute::{Job, Timing};
use crate::io::FileVersion;
use crate::kernel::{Safeguards, Trace};
use crate::mesh::AttributeId;
use crate::ops::Invocation;
use crate::{Finding, Result, error::refuse};

pub(super) enum Done {
    /// With the version that its file had before it was read.
    Opened(Meshes, Option<FileVersion>, Vec<Timing>),
    /// With whether it takes the place of the current step.
    Stepped(Box<Step>, bool),
    /// A new mesh with the name that it should have, and any step of the old one that made it.
    Copied(String, History, Option<Box<Step>>),
    /// With the step that a program has asked for, if it has.
    Replayed(History, Option<Box<Step>>),
    /// All meshes, as they are at another frame or with a program's arrays.
    Rebased(Meshes),
    /// With the meshes at that frame.
    Searched(Option<(FoundNan, Meshes)>),
    /// The same, made by the CPU for want of GPU memory.
    FellBack(Box<Done>),
    Measured(Vec<Measurement>),
    Traced(Trace),
    /// With the step that shows a difference, if there is any.
    Compared(Vec<Finding>, Option<Box<Step>>),
    /// With its warnings, and the edits that it holds if it holds them all.
    Written(Vec<String>, Option<Vec<u64>>),
    Saved,
}

/// The words for a command that has gone to another thread, and its task.
pub(super) type Started = Option<(String, Task<Done>)>;

impl Document {
    pub(super) fn spawn(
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
            work(&mut history, job, safeguards).map(|()| Done::Replayed(history, None))
        }))
    }

    pub(super) fn start(&mut self, request: &Pending) -> Result<Started> {
        let &Pending { mesh, ref command, .. } = request;
        // A program cannot be asked, and means what it says.
        if request.listener.is_none()
            && command.destination().is_some_and(|path| self.has_changed(path))
        {
            self.reply(Reply::Conflict(command.clone().into()));
            return Ok(None);
        }
        let (name, mut history) = match (command, self.meshes.get(mesh)) {
            (Command::Open(source) | Command::Add(Addition { source, .. }), _) => {
                return Ok(self.open(source.clone()));
            }
            (Command::Wait, _) => return Ok(None),
            (Command::Update(feed), _) => return Ok(self.update(mesh, feed.take())),
            (&Command::Frame(frame, seek), _) => return Ok(self.seek(frame, seek)),
            (_, Some(Entry { name, history, .. })) => (name.clone(), history.clone()),
            (_, None) if self.meshes.entries.is_empty() => refuse!("no mesh is open"),
            (_, None) => refuse!("this mesh has been removed"),
        };
        let writing = command.destination().map(|path| format!("Writing {}", path.display()));
        let writing = writing.unwrap_or_default();
        match command.clone() {
            Command::Open(_)
            | Command::Add(_)
            | Command::Wait
            | Command::Update(_)
            | Command::Frame(..) => {
                unreachable!("it has been started")
            }
            Command::FindNan => return Ok(self.find_nan(mesh)),
            Command::Attach(values) => {
                return self.replaying(history, move |history, job, safeguards| {
                    history.attach_scripted(job, safeguards, &values)
                });
            }
            Command::Keep(index) if index >= history.steps().len() => {
                refuse!("there is no such step")
            }
            Command::Keep(index) => {
                let is_current = index == history.position();
                let name = if is_current { name } else { format!("{name}_step{}", index + 1) };
                return Ok(self.spawn(format!("Copying {name}"), move |job, safeguards| {
                    let mut copy = history.copy_up_to(index);
                    copy.restore(job, safeguards).map(|()| Done::Copied(name.clone(), copy, None))
                }));
            }
            Command::Rename(mesh, name) => {
                self.meshes.rename(mesh, &name)?;
                self.reply(Reply::Changed);
                return Ok(None);
            }
            Command::Remove(mesh) => return self.remove(mesh).map(|()| None),
            Command::Go(Move::Undo) if self.would_restore(mesh) => {
                self.restore_removed();
                return Ok(None);
            }
            Command::Go(wanted) if !history.can(wanted) => return Ok(None),
            Command::Go(wanted) if history.go(wanted) => {}
            Command::Trust => history.trust(),
            Command::Show(name) => {
                history.current_mut().shown = Some(history.mesh().attribute(&name)?.id().clone())
            }
            Command::Recompute(id) => return self.recompute(mesh, &history, id).map(|()| None),
            Command::Run(invocation, mode) => return Ok(self.run(mesh, history, invocation, mode)),
            Command::Go(_) => return self.replaying(history, History::restore),
            Command::Replay => return self.replaying(history, History::replay),
            Command::Revise(index, invocation) => {
                let meshes = self.meshes.clone();
                return self.replaying(history, move |history, job, safeguards| {
                    let earlier = history.steps()[index].recipe.single_run();
                    let invocation = meshes.bind(job, mesh, &invocation, earlier)?;
                    history.revise(job, safeguards, index, invocation)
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
                return Ok(self.benchmark(mesh, invocation, sweep, redoes));
            }
            Command::Trace(invocation, element) => return Ok(self.trace(mesh, invocation, element)),
            Command::CompareRuns(both, shown) => return Ok(self.compare_runs(mesh, *both, shown)),
            Command::Save(path, view) => {
                let mut meshes = self.meshes.clone();
                (meshes.saved_view, meshes.active) = (view, mesh);
                let save =
                    move |progress: &_| meshes.write_scene(&path, progress).map(|()| Done::Saved);
                return Ok(Some((writing, self.tasks.spawn(save))));
            }
            Command::Export { path, with_selection } => {
                let meshes = self.meshes.clone();
                return Ok(self.spawn(writing, move |job, safeguards| {
                    meshes.export(job, safeguards, mesh, &path, with_selection)
                }));
            }
            Command::Write(path, write) => {
                let meshes = self.meshes.clone().with_active(mesh);
                return Ok(self.spawn(writing, move |job, safeguards| {
                    write(&path, job, safeguards, &meshes)
                        .map(|warnings| Done::Written(warnings, None))
                }));
            }
        }
        *self.history_mut(mesh).expect("it was found above") = history;
        self.reply(Reply::Changed);
        Ok(None)
    }

    fn open(&self, source: Source) -> Started {
        let label = format!("Opening {}", source.name());
        let choice = self.backend;
        let read = move |progress: &_| {
            let version = source.path().and_then(FileVersion::of);
            let (meshes, timings) = open(choice, progress, &source)?;
            Ok(Done::Opened(meshes, version, timings))
        };
        Some((label, self.tasks.spawn(read)))
    }

    fn run(&self, mesh: MeshId, history: History, invocation: Invocation, mode: Mode) -> Started {
        let goes_on = self.last_run == Some((mode, history.current().serial));
        let redoes = match mode {
            Mode::Gesture(_) => goes_on,
            Mode::Replace => history.replaceable(invocation.operator().name()).is_some(),
            _ => false,
        };
        let before = history.state_before().filter(|_| redoes).unwrap_or_else(|| history.state());
        let index = history.position() - usize::from(redoes && history.state_before().is_some());
        let played = (mode == Mode::Play && goes_on).then(|| history.current().clone());
        let verb = if mode == Mode::Play { "Playing" } else { "Running" };
        let meshes = self.meshes.clone();
        self.spawn(format!("{verb} {}", invocation.label()), move |job, safeguards| {
            let make = if mode == Mode::Verify { Step::verify } else { Step::apply };
            let earlier = history
                .current()
                .recipe
                .invocations()
                .pop()
                .filter(|_| redoes || goes_on && mode == Mode::Play);
            let mut bound = meshes.bind(job, mesh, &invocation, earlier)?;
            let operator = invocation.operator();
            let is_extracting = operator.is_built_in && operator.name() == "extract";
            if mode == Mode::Script && !is_extracting {
                let mut history = history.clone();
                let mut step = history.run_scripted(job, safeguards, bound)?;
                step.warnings.extend(meshes.stale_warnings(&invocation));
                return Ok(Done::Replayed(history, Some(step.into())));
            }
            // What has to be made again for it is no part of the step's time.
            let apart = &mut Job::watched(job.backend(), job.progress());
            history.clone().bind_steps(apart, safeguards, &mut bound, index)?;
            let mut step = make(job, &bound.with_safeguards(safeguards.clone()), &before)?;
            step.warnings.extend(meshes.stale_warnings(&invocation));
            if is_extracting && !mode.is_live() {
                let name = invocation.arguments().text("name");
                super::check_name(name)?;
                let mut copy = history.copy_up_to(index);
                copy.push(Step::apply(apart, &Invocation::named("crop", [])?, &before)?);
                return Ok(Done::Copied(name.into(), copy, Some(step.into())));
            }
            Ok(match &played {
                Some(earlier) => Done::Stepped(step.continuing(earlier).into(), true),
                None => Done::Stepped(step.into(), redoes),
            })
        })
    }

    /// Puts its runs at the head of the queue.
    fn recompute(&mut self, mesh: MeshId, history: &History, id: AttributeId) -> Result<()> {
        let runs = history.current().lineage.renewal(std::slice::from_ref(&id), history.mesh());
        let runs =
            runs.or_else(|input| refuse!("{id} cannot be recomputed: no step gives {input} anew"))?;
        runs.iter().try_for_each(|run| run.invocation.check_trusted())?;
        let runs = runs.into_iter().map(|run| Command::Run(run.invocation, Mode::Add));
        for command in runs.chain([Command::Show(id.to_string())]).rev() {
            self.queue.push_front(Pending::new(mesh, command, true));
        }
        Ok(())
    }

    pub(super) fn take(&mut self, request: &Pending, done: Done) {
        let &Pending { mesh, ref command, .. } = request;
        match (done, command, self.meshes.get_mut(mesh).map(|entry| &mut entry.history)) {
            (Done::Opened(meshes, version, timings), ..) => {
                self.take_opened(request, meshes, version, timings)
            }
            (Done::Copied(name, copy, step), ..) => {
                step.into_iter().for_each(|step| self.take(request, Done::Stepped(step, false)));
                self.meshes.add(&name, copy);
                self.reply(Reply::Changed);
            }
            (Done::Saved, Command::Save(path, view), _) => {
                self.meshes.note_saved(path.clone());
                self.meshes.saved_view = view.clone();
                self.accept_version(path);
                self.reply(Reply::Saved);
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
            (Done::Replayed(history, step), ..) => {
                self.take_replayed(mesh, history);
                step.into_iter().for_each(|step| self.reply(Reply::Stepped(step)));
            }
            (Done::Rebased(meshes), ..) => self.take_rebased(request, meshes),
            (Done::Searched(found), ..) => self.take_searched(request, found),
            (Done::Measured(measurements), Command::Benchmark { invocation, .. }, _) => {
                self.reply(Reply::Measured(measurements, invocation.clone().into()))
            }
            (Done::Traced(trace), ..) => self.reply(Reply::Traced(trace)),
            (Done::Compared(findings, step), ..) => {
                step.into_iter().for_each(|step| self.take(request, Done::Stepped(step, false)));
                self.reply(Reply::Compared(findings));
            }
            (Done::Written(warnings, edits), _, Some(history)) => {
                let path = PathBuf::from(command.destination().expect("it wrote a file"));
                history.saved = edits.or(history.saved.take());
                // It now holds the result, on which the steps must not be run a second time.
                history
                    .followed_source
                    .take_if(|file| file.canonicalize().ok() == path.canonicalize().ok());
                self.accept_version(&path);
                self.reply(Reply::Wrote(path));
                warnings.into_iter().for_each(|warning| self.warn(warning));
            }
            _ => unreachable!("each command gives its own kind of result"),
        }
    }

    fn take_opened(
        &mut self,
        &Pending { mesh, ref command, .. }: &Pending,
        mut meshes: Meshes,
        version: Option<FileVersion>,
        timings: Vec<Timing>,
    ) {
        meshes.entries.iter_mut().for_each(|entry| entry.history.budget = self.budget);
        let first = meshes.active().filter(|_| meshes.scene_path.is_none());
        let first = first.map(|entry| Box::new(entry.history.current().clone()));
        let source = match command {
            Command::Add(Addition { source, name, becomes_active }) => {
                let added = self.meshes.absorb(meshes, name.as_deref());
                if *becomes_active || self.meshes.active().is_none() {
                    self.activate(added);
                }
                self.reply(Reply::Added(source.clone(), timings, added));
                source
            }
            Command::Open(source) => {
                self.meshes = meshes.succeed(mesh);
                self.playback.set_playing(false);
                (self.reloading, self.removed) = (Reloading::new(&self.tasks), Vec::new());
                self.reply(Reply::Opened(source.clone(), timings));
                source
            }
            _ => unreachable!("no other command opens a file"),
        };
        source.path().into_iter().for_each(|path| self.note_version(path, version));
        self.reply(first.map_or(Reply::Changed, Reply::Stepped));
    }

    pub(super) fn take_replayed(&mut self, mesh: MeshId, history: History) {
        self.put_history(mesh, history);
        self.reply(Reply::Changed);
    }

    /// Warns of the steps that have ceased to apply.
    pub(super) fn put_history(&mut self, mesh: MeshId, history: History) {
        let old = self.history_mut(mesh).map(|own| std::mem::replace(own, history.clone()));
        for (number, Step { serial, label, failure, .. }) in (1..).zip(history.steps()) {
            let is_known = |old: &Step| old.serial == *serial && old.failure.is_some();
            if let Some(cause) = failure
                && !old.iter().flat_map(History::steps).any(is_known)
            {
                self.warn(format!(
                    "step {number}, {label}, no longer applies and was skipped: {cause}"
                ));
            }
        }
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
