//! The order of commands: which wait, which replace an older one, and which are cancelled.

use std::time::{Duration, Instant};

use super::work::Done;
use super::{Command, Document, Listener, MeshId, Mode, Reply, Step, Task};
use crate::compute::Progress;
use crate::kernel::Argument;
use crate::ops::Invocation;
use crate::{Error, Result};

/// An update or a change of frame that takes longer counts as work, which can be cancelled.
const FLUENT: Duration = Duration::from_secs(1);

pub(super) struct Pending {
    pub mesh: MeshId,
    pub command: Command,
    /// Whether it is of no use if the one before it fails.
    pub is_chained: bool,
    /// Only if a program has sent it.
    pub listener: Option<Listener>,
}

impl Pending {
    pub fn new(mesh: MeshId, command: Command, is_chained: bool) -> Self {
        Self { mesh, command, is_chained, listener: None }
    }
}

pub(super) struct Running {
    pub request: Pending,
    pub label: String,
    pub task: Task<Done>,
    start: Instant,
}

impl Document {
    pub fn send(&mut self, command: Command) {
        if let Command::Run(new, mode @ (Mode::Replace | Mode::Gesture(_))) = &command {
            let name = new.operator().name();
            let is_played = |old: &&mut Invocation| old.operator().name() == name;
            if let (Some(old), Mode::Replace) = (self.playing.as_mut().filter(is_played), mode) {
                return *old = new.clone();
            }
            // The run of an earlier source may be the endless one that this is to mend.
            let is_mended = |(old, _): (&Invocation, Mode)| old.source() != new.source();
            self.running.take_if(|old| {
                old.request.mesh == self.meshes.active
                    && old.request.command.run_of(name).is_some_and(is_mended)
            });
            self.queue.pop_back_if(|last| {
                last.mesh == self.meshes.active
                    && last.command.run_of(name).is_some_and(|old| old.1 == *mode)
            });
        }
        if let Command::Frame(..) = command {
            self.queue.retain(|old| old.listener.is_some() || !old.command.is_following());
        }
        self.send_chain([command]);
    }

    /// For a program's command. The user's cannot take it out of the queue, and it stops none of theirs.
    pub fn ask(&mut self, mesh: MeshId, command: Command, listener: Listener) {
        self.queue
            .push_back(Pending { listener: Some(listener), ..Pending::new(mesh, command, false) });
        self.advance();
    }

    /// The running one first.
    pub(super) fn requests(&self) -> impl DoubleEndedIterator<Item = &Pending> {
        self.running.iter().map(|running| &running.request).chain(&self.queue)
    }

    /// Those after one that fails are left out.
    pub fn send_chain(&mut self, commands: impl IntoIterator<Item = Command>) {
        let mesh = self.meshes.active;
        let pending = |(at, command)| Pending::new(mesh, command, at > 0);
        self.queue.extend(commands.into_iter().enumerate().map(pending));
        self.playing = None;
        self.advance();
    }

    /// Runs a built-in operator as a step of its own.
    pub fn edit<'a>(
        &mut self,
        operator: &str,
        given: impl IntoIterator<Item = (&'a str, Argument)>,
    ) {
        self.begin_gesture();
        self.continue_gesture(operator, given);
    }

    pub fn begin_gesture(&mut self) {
        self.gestures += 1;
    }

    /// Says what the latest drag has come to so far.
    pub fn continue_gesture<'a>(
        &mut self,
        operator: &str,
        given: impl IntoIterator<Item = (&'a str, Argument)>,
    ) {
        match Invocation::named(operator, given) {
            Ok(invocation) => self.send(Command::Run(invocation, Mode::Gesture(self.gestures))),
            Err(error) => self.fail(error),
        }
    }

    /// Passes on an error that no command is to blame for.
    pub fn fail(&mut self, error: Error) {
        self.reply(Reply::Failed(None, error));
    }

    pub fn warn(&mut self, text: String) {
        self.reply(Reply::Warning(text));
    }

    /// Stops the running command, and drops those that wait.
    pub fn cancel(&mut self) {
        self.cancel_own();
        self.interrupt(|_| !self.is_following());
    }

    /// The same, but for those of a program.
    pub fn cancel_own(&mut self) {
        self.queue.retain(|request| request.listener.is_some());
        (self.playing, self.reloading.task) = (None, None);
        self.playback.set_playing(false);
        self.interrupt(|request| request.listener.is_none() && !request.command.is_following());
    }

    fn interrupt(&self, is_meant: impl Fn(&Pending) -> bool) {
        let running = self.running.iter().filter(|running| is_meant(&running.request));
        running.for_each(|running| running.task.progress().cancel());
    }

    /// Stops the running command if it is a program's, and drops those of it that wait. Its arrays are
    /// still taken.
    pub fn cancel_asked(&mut self) {
        let is_update = |request: &Pending| matches!(request.command, Command::Update(_));
        self.queue.retain(|request| request.listener.is_none() || is_update(request));
        self.interrupt(|request| request.listener.is_some());
    }

    /// Gives up the work on meshes that are about to be replaced, unless a file is to be written from them.
    pub fn abandon(&mut self) {
        if !self.is_writing() {
            self.cancel();
            self.queue.clear();
            self.running = None;
        }
    }

    /// What has happened since the last call. Until `is_view_ready`, the next result of a series is
    /// held back, so that each is seen.
    pub fn poll(&mut self, is_view_ready: bool) -> Vec<Reply> {
        let is_live = |running: &&Running| match &running.request.command {
            Command::Run(_, mode) => mode.is_live(),
            other => other.is_following(),
        };
        let running = self.running.as_ref().filter(|running| is_view_ready || !is_live(running));
        if let Some(result) = running.and_then(|running| running.task.try_take()) {
            self.finish(result);
        }
        self.poll_files(is_view_ready);
        self.poll_frames();
        std::mem::take(&mut self.replies)
    }

    /// As [`Self::poll`], but it first waits up to `timeout` for the running command.
    pub fn wait(&mut self, timeout: Duration) -> Vec<Reply> {
        if let Some(result) = self.running.as_ref().and_then(|running| running.task.wait(timeout)) {
            self.finish(result);
        }
        std::mem::take(&mut self.replies)
    }

    fn finish(&mut self, result: Result<Done>) {
        let Running { request, task, .. } = self.running.take().expect("it gave the result");
        let first_reply = self.replies.len();
        if let Command::Run(_, mode) = request.command {
            self.reply(Reply::Ran(mode));
        }
        match task.progress().take_printed().trim_end_matches('\n') {
            "" => {}
            printed => self.reply(Reply::Printed(printed.into())),
        }
        let result = result.map(|done| self.take(&request, done));
        self.conclude(request, result, first_reply);
        self.advance();
    }

    /// The replies from `first_reply` on are to this request.
    fn conclude(&mut self, request: Pending, result: Result<()>, first_reply: usize) {
        if let Err(error) = result {
            while self.queue.pop_front_if(|next| next.is_chained).is_some() {}
            self.playing = None;
            self.playback.set_playing(false);
            self.reply(Reply::Failed(Some(request.command.into()), error));
        }
        request
            .listener
            .into_iter()
            .for_each(|tell| tell(&self.replies[first_reply..], &self.meshes));
    }

    /// Starts commands until one is running or none is left.
    fn advance(&mut self) {
        while self.running.is_none() {
            let request = match (self.queue.pop_front(), self.playing.clone()) {
                (Some(request), _) => {
                    if let Command::Run(invocation, Mode::Play) = &request.command {
                        (self.playing, self.last_run) =
                            (self.queue.is_empty().then(|| invocation.clone()), None);
                    }
                    request
                }
                (None, Some(played)) => {
                    Pending::new(self.meshes.active, Command::Run(played, Mode::Play), false)
                }
                (None, None) => return,
            };
            let first_reply = self.replies.len();
            match self.start(&request) {
                Ok(Some((label, task))) => {
                    self.running = Some(Running { request, label, task, start: Instant::now() })
                }
                result => self.conclude(request, result.map(drop), first_reply),
            }
        }
    }

    pub fn is_working(&self) -> bool {
        self.running.is_some()
    }

    /// Whether a file is being written, or is yet to be.
    pub fn is_writing(&self) -> bool {
        self.requests().any(|request| request.command.destination().is_some())
    }

    /// Whether all that it does is keep up with a program or the timeline, which it may do for hours.
    pub fn is_following(&self) -> bool {
        let is_fluent = |running: &Running| running.start.elapsed() < FLUENT;
        let is_brief =
            |request: &Pending| request.listener.is_some() || request.command.is_following();
        self.running
            .as_ref()
            .is_some_and(|running| is_fluent(running) && is_brief(&running.request))
    }

    /// When the running command began, if that takes a program's arrays.
    pub fn update_start(&self) -> Option<Instant> {
        let is_update = |running: &&Running| matches!(running.request.command, Command::Update(_));
        self.running.as_ref().filter(is_update).map(|running| running.start)
    }

    /// Whether nothing is being done, and no reply waits to be taken.
    pub fn is_idle(&self) -> bool {
        self.activity().is_none() && self.replies.is_empty()
    }

    /// What is being done, and how far it is.
    pub fn activity(&self) -> Option<(&str, &Progress)> {
        let work = self.running.as_ref().map(|work| (work.label.as_str(), work.task.progress()));
        let reloading = self.reloading.task.as_ref();
        work.or(reloading.map(|task| ("Reading the changed file", task.progress())))
    }

    pub fn playing(&self) -> Option<&Invocation> {
        self.playing.as_ref()
    }

    /// The run that is under way still counts.
    pub fn stop_playing(&mut self) {
        self.playing = None;
    }

    /// What [`Mode::Replace`] of an operator of this name would take over from, be it played or run.
    pub fn predecessor(&self, operator: &str) -> Option<&Invocation> {
        let is_same = |found: &&Invocation| found.operator().name() == operator;
        let running = self.running.as_ref().filter(|work| work.request.mesh == self.meshes.active);
        let running = running.and_then(|work| work.request.command.run_of(operator));
        let running = running.map(|(invocation, _)| invocation);
        self.playing().or(running).filter(is_same).or(self.history()?.replaceable(operator))
    }

    /// The current step, if a drag has just made it.
    pub fn gesture_step(&self) -> Option<&Step> {
        let step = self.history()?.current();
        matches!(self.last_run?, (Mode::Gesture(_), serial) if serial == step.serial)
            .then_some(step)
    }
}
