//! Running operators: as a new step, in place of the last one, or again and again.

use std::collections::VecDeque;

use super::{Done, Work, Workspace};
use crate::compute::Job;
use crate::document::Step;
use crate::kernel::Kernel;
use crate::ops::Invocation;

#[derive(Clone, Copy, PartialEq)]
pub(in crate::app) enum Mode {
    Add,
    /// In place of the last step if that was a single run of the same operator, else as a new one.
    Replace,
    /// As a new step, on both back ends.
    Verify,
    /// At every frame, each time on the last result, as one step.
    Play,
    /// In place of the last step if this gesture made that, else as a new one.
    Gesture(u64),
}

/// What is to be run as soon as nothing else is.
pub(super) enum Next {
    Replace(Invocation),
    /// With the number of runs so far.
    Play(Invocation, usize),
}

/// Edits by hand. Each is one step however often it is remade, and none is lost to running work.
#[derive(Default)]
pub(super) struct Gestures {
    latest: u64,
    pub waiting: VecDeque<(u64, Invocation)>,
    /// The gesture that made a step, and that step's serial.
    pub last_step: Option<(u64, u64)>,
}

pub(in crate::app) fn source_of(invocation: &Invocation) -> Option<&str> {
    invocation.operator().kernel().map(Kernel::source)
}

impl Workspace {
    pub(in crate::app) fn run(&mut self, invocation: Invocation, mode: Mode) {
        let is_working = self.is_working();
        match (mode, &mut self.next) {
            (Mode::Replace, Some(Next::Play(playing, _)))
                if playing.operator().name() == invocation.operator().name() =>
            {
                *playing = invocation
            }
            (Mode::Replace, _) => {
                // The run of an earlier source may be the endless one that this is to mend.
                let is_outdated = |running: &Invocation| {
                    running.operator().name() == invocation.operator().name()
                        && source_of(running) != source_of(&invocation)
                };
                self.work.take_if(|work| work.invocation.as_ref().is_some_and(is_outdated));
                self.next = Some(Next::Replace(invocation));
            }
            _ if is_working => {}
            (Mode::Play, _) => self.next = Some(Next::Play(invocation, 0)),
            _ => {
                self.log.dismiss();
                self.start_run(invocation, mode, 0);
            }
        }
        self.start_next();
    }

    /// What made the last step, if [`Mode::Replace`] of an operator of this name would replace it.
    pub(super) fn replaceable(&self, operator: &str) -> Option<&Invocation> {
        let document =
            self.document().filter(|found| found.position() + 1 == found.steps().len())?;
        let invocation = document.state_before().and(document.current().recipe.single_run())?;
        (invocation.operator().name() == operator && !invocation.is_foreign).then_some(invocation)
    }

    /// Runs a built-in operator as a step of its own, as soon as nothing else is running.
    pub(in crate::app) fn edit(&mut self, operator: &str, given: &[(&str, String)]) {
        self.begin_gesture();
        self.continue_gesture(operator, given);
    }

    pub(in crate::app) fn begin_gesture(&mut self) {
        self.gestures.latest += 1;
    }

    /// Says what the latest gesture has come to so far.
    pub(in crate::app) fn continue_gesture(&mut self, operator: &str, given: &[(&str, String)]) {
        let given = given.iter().map(|(key, value)| (key.to_string(), value.clone())).collect();
        match Invocation::new(operator, given) {
            Ok(invocation) => {
                let Gestures { latest, waiting, .. } = &mut self.gestures;
                waiting.pop_back_if(|last| last.0 == *latest);
                waiting.push_back((*latest, invocation));
                self.stop_playing();
                self.start_next();
            }
            Err(error) => self.fail(error),
        }
    }

    /// The step that a gesture has just made, if that is the current one.
    pub(in crate::app) fn gesture_step(&self) -> Option<&Step> {
        let step = self.document()?.current();
        (self.gestures.last_step?.1 == step.serial).then_some(step)
    }

    /// What is being played.
    pub fn playing(&self) -> Option<&Invocation> {
        let Some(Next::Play(invocation, _)) = &self.next else { return None };
        Some(invocation)
    }

    /// What [`Mode::Replace`] of an operator of this name would take over from, be it played or run.
    pub(in crate::app) fn predecessor(&self, operator: &str) -> Option<&Invocation> {
        let running = self.work.as_ref().and_then(|work| work.invocation.as_ref());
        let is_same = |found: &&Invocation| found.operator().name() == operator;
        self.playing().or(running).filter(is_same).or(self.replaceable(operator))
    }

    /// The run that is under way still counts.
    pub(in crate::app) fn stop_playing(&mut self) {
        self.next.take_if(|next| matches!(next, Next::Play(..)));
    }

    pub(super) fn start_next(&mut self) {
        if let Some((gesture, invocation)) =
            self.gestures.waiting.pop_front_if(|_| self.work.is_none())
        {
            return self.start_run(invocation, Mode::Gesture(gesture), 0);
        }
        match self.next.take_if(|_| self.work.is_none()).filter(|_| self.document.is_some()) {
            Some(Next::Replace(invocation)) => self.start_run(invocation, Mode::Replace, 0),
            Some(Next::Play(invocation, played)) => {
                self.next = Some(Next::Play(invocation.clone(), played + 1));
                self.start_run(invocation, Mode::Play, played);
            }
            None => {}
        }
    }

    pub(super) fn start_run(&mut self, invocation: Invocation, mode: Mode, played: usize) {
        let Some(document) = &self.document else { return };
        let gesture = if let Mode::Gesture(gesture) = mode { Some(gesture) } else { None };
        let redoes = match gesture {
            Some(gesture) => self.gestures.last_step == Some((gesture, document.current().serial)),
            None => {
                mode == Mode::Replace && self.replaceable(invocation.operator().name()).is_some()
            }
        };
        let before = document.state_before().filter(|_| redoes).unwrap_or_else(|| document.state());
        let played_so_far = (played > 0).then(|| document.current().clone());
        let backend = self.backend;
        let guarded = invocation.clone().with_safeguards(self.safeguards.clone());
        let task = self.spawn(move |progress| {
            let job = &mut Job::watched(&backend.open()?, progress);
            let make = if mode == Mode::Verify { Step::verify } else { Step::apply };
            let step = make(job, &guarded, &before)?;
            Ok(Done::Applied(match played_so_far {
                Some(earlier) => step.continuing(&earlier),
                None => step,
            }))
        });
        let verb = if mode == Mode::Play { "Playing" } else { "Running" };
        self.work = Some(Work {
            label: format!("{verb} {}", invocation.label()),
            task,
            invocation: Some(invocation),
            replaces: redoes || played > 0,
            is_live: matches!(mode, Mode::Replace | Mode::Play | Mode::Gesture(_)),
            gesture,
        });
    }
}
