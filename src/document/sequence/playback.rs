//! The timeline, which all sequences of a document share. One that is shorter stays at its last frame.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::Sequence;
use super::files::ReadAhead;
use crate::compute::{Backend, Channel, Job, Wanted};
use crate::document::{Command, Document, MeshId, Meshes, Reply, Task, Tasks, Watch};
use crate::kernel::Safeguards;
use crate::mesh::{Attribute, AttributeId};
use crate::{Error, Result, error::refuse};

/// Frames a second, for playing and for animations.
pub const USUAL_RATE: f64 = 25.0;
/// A folder into which frames are being written is listed again after so long a pause.
const QUIET: Duration = Duration::from_millis(100);

/// Where to go if a frame is broken.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Seek {
    /// Nowhere: it is an error.
    Exact,
    Forward,
    Backward,
}

pub struct Playback {
    /// Frames a second.
    pub rate: f64,
    /// The bytes that all frames that are read ahead may take.
    pub budget: usize,
    /// When the next frame is to come, while it plays.
    due: Option<Instant>,
    /// Whether the user has left the last frame, so that a recording goes on unseen.
    pub(in crate::document) is_pinned: bool,
    pub(in crate::document) is_backward: bool,
    /// What the reading was last aimed at, and for how many frames.
    aimed: Option<(ReadAhead, usize)>,
    reading: Option<Task<()>>,
    needs_reading: bool,
    watch: Watch,
}

impl Playback {
    pub(in crate::document) fn new(tasks: &Tasks) -> Self {
        Self {
            rate: USUAL_RATE,
            budget: 512 << 20,
            due: None,
            is_pinned: false,
            is_backward: false,
            aimed: None,
            reading: None,
            needs_reading: false,
            watch: Watch::new(tasks, QUIET),
        }
    }

    pub fn is_playing(&self) -> bool {
        self.due.is_some()
    }

    pub fn set_playing(&mut self, plays: bool) {
        self.due = plays.then(Instant::now);
    }
}

/// The first NaN of a sequence.
#[derive(Clone, Debug, PartialEq)]
pub struct FoundNan {
    pub frame: usize,
    pub attribute: AttributeId,
    pub index: u32,
}

impl Meshes {
    pub fn sequences(&self) -> impl Iterator<Item = &Arc<Sequence>> {
        self.entries.iter().filter_map(|entry| entry.history.sequence.as_ref())
    }

    /// Zero without a sequence.
    pub fn frame_count(&self) -> usize {
        self.sequences().map(|sequence| sequence.count()).max().unwrap_or(0)
    }

    pub fn frame(&self) -> usize {
        self.entries.iter().map(|entry| entry.history.frame).max().unwrap_or(0)
    }

    /// The frames that are known to be broken, each with the cause.
    pub fn broken_frames(&self) -> BTreeMap<usize, String> {
        self.sequences().flat_map(|sequence| sequence.broken()).collect()
    }

    /// At this frame or, if that is broken, at the next that is not. `None` if there is none.
    pub(in crate::document) fn seek(
        &self,
        job: &mut Job,
        safeguards: &Safeguards,
        wanted: usize,
        seek: Seek,
    ) -> Result<Option<Self>> {
        let count = self.frame_count();
        if count == 0 {
            refuse!("no sequence is open");
        } else if wanted >= count {
            refuse!("there is no frame {wanted}: they run from 0 to {}", count - 1);
        }
        let frames = match seek {
            Seek::Exact => return self.at_frame(job, safeguards, wanted).map(Some),
            Seek::Forward => Vec::from_iter(wanted..count),
            Seek::Backward => Vec::from_iter((0..=wanted).rev()),
        };
        let mut attempts =
            frames.into_iter().map(|frame| self.unless_broken(job, safeguards, frame));
        attempts.find_map(Result::transpose).transpose()
    }

    pub fn unless_broken(
        &self,
        job: &mut Job,
        safeguards: &Safeguards,
        frame: usize,
    ) -> Result<Option<Self>> {
        match self.at_frame(job, safeguards, frame) {
            Err(Error::File { .. }) if self.broken_frames().contains_key(&frame) => Ok(None),
            result => result.map(Some),
        }
    }

    /// Calls `visit` for each frame that is not broken, until that gives something.
    pub fn find_in_frames<T>(
        &self,
        job: &mut Job,
        safeguards: &Safeguards,
        mut visit: impl FnMut(&mut Job, usize, &Self) -> Result<Option<T>>,
    ) -> Result<Option<T>> {
        let (count, progress) = (self.frame_count(), job.progress().outermost());
        for frame in 0..count {
            progress.report(&format!("frame {frame} of {count}"), frame, count)?;
            let Some(meshes) = self.unless_broken(job, safeguards, frame)? else { continue };
            // Or the steps that were cancelled would pass for ones that do not apply.
            job.progress().check()?;
            if let Some(found) = visit(job, frame, &meshes)? {
                return Ok(Some(found));
            }
            job.finish()?;
        }
        Ok(None)
    }

    /// Fails with the first step of a mesh that did not apply to this frame.
    pub fn check_steps(&self, mesh: MeshId) -> Result<()> {
        match self.history_of(mesh).done_steps().iter().find_map(|step| step.failure.as_ref()) {
            Some(cause) => refuse!("frame {}: {cause}", self.frame()),
            None => Ok(()),
        }
    }

    /// An attribute that has NaN from the start, as a curvature may at a border, counts only if it is
    /// shown or no other ever has any.
    pub(in crate::document) fn first_nan(
        &self,
        job: &mut Job,
        safeguards: &Safeguards,
        mesh: MeshId,
    ) -> Result<Option<FoundNan>> {
        let mut from_start = None;
        let found = self.find_in_frames(job, safeguards, |job, frame, meshes| {
            let history = meshes.history_of(mesh);
            let floats = history.mesh().attributes().iter();
            let mut all = Vec::new();
            for own in floats.filter(|own| !own.value_type().scalar().is_integer()) {
                let index = own.column(Channel::Magnitude).find_next(job, Wanted::NotANumber, 0)?;
                all.extend(index.map(|index| (own, index)));
            }
            let nan = |&(own, index): &(&Attribute, u32)| FoundNan {
                frame,
                attribute: own.id().clone(),
                index,
            };
            let known: &Vec<_> = from_start.get_or_insert_with(|| all.iter().map(nan).collect());
            let counts = |(own, _): &&(&Attribute, u32)| {
                own.is_position()
                    || history.shown() == Some(own.id())
                    || known.iter().all(|known| known.attribute != *own.id())
            };
            Ok(all.iter().find(counts).map(nan))
        })?;
        Ok(found.or(from_start.into_iter().flatten().next()))
    }
}

impl Document {
    /// The frame that was last asked for, which may not be there yet.
    pub fn wanted_frame(&self) -> usize {
        self.awaited_frame().unwrap_or(self.meshes.frame())
    }

    fn awaited_frame(&self) -> Option<usize> {
        self.requests().rev().find_map(|request| match request.command {
            Command::Frame(frame, _) => Some(frame),
            _ => None,
        })
    }

    /// Stops playing, and passes over broken frames in the direction that it goes.
    pub fn go_to_frame(&mut self, frame: usize) {
        let Some(last) = self.meshes.frame_count().checked_sub(1) else { return };
        let is_forward = frame == 0 || frame > self.wanted_frame() && frame < last;
        self.playback.set_playing(false);
        if frame.min(last) != self.wanted_frame() {
            let seek = if is_forward { Seek::Forward } else { Seek::Backward };
            self.send(Command::Frame(frame.min(last), seek));
        }
    }

    pub(in crate::document) fn poll_frames(&mut self) {
        let (count, frame) = (self.meshes.frame_count(), self.meshes.frame());
        if let Some(due) = self.playback.due.filter(|_| self.awaited_frame().is_none()) {
            let (now, broken) = (Instant::now(), self.meshes.broken_frames());
            let mut later = (1..count).map(|steps| (frame + steps) % count);
            match later.find(|next| !broken.contains_key(next)) {
                None => self.playback.due = None,
                Some(_) if now < due => self.tasks.wake(due - now),
                Some(next) => {
                    let period = Duration::from_secs_f64(1.0 / self.playback.rate);
                    self.playback.due = Some((due + period).max(now));
                    self.send(Command::Frame(next, Seek::Forward));
                }
            }
        }
        self.read_ahead();
    }

    fn read_ahead(&mut self) {
        let of_files = self.meshes.sequences().filter(|sequence| sequence.files().is_some());
        let sequences: Vec<_> = of_files.cloned().collect();
        let (playback, frame) = (&mut self.playback, self.meshes.frame());
        if sequences.is_empty() {
            return (playback.aimed, playback.reading) = (None, None);
        }
        let budget = playback.budget / sequences.len();
        let aim = ReadAhead { from: frame, is_backward: playback.is_backward, budget };
        let aimed = Some((aim, sequences.iter().map(|sequence| sequence.count()).sum()));
        if std::mem::replace(&mut playback.aimed, aimed) != aimed {
            for files in sequences.iter().flat_map(|sequence| sequence.files()) {
                files.aim(ReadAhead { from: frame.min(files.count() - 1), ..aim });
            }
            playback.needs_reading = true;
        }
        let folders = sequences.iter().filter(|_| self.follows_files);
        let folders: BTreeSet<_> =
            folders.filter_map(|own| Some(own.path(0)?.parent()?.into())).collect();
        let watched = playback.watch.cover(folders, |_| true);
        Task::take_finished(&mut playback.reading);
        let looks_again = playback.reading.is_none() && playback.watch.has_new_version();
        if playback.reading.is_none()
            && (std::mem::take(&mut playback.needs_reading) || looks_again)
        {
            playback.reading = Some(self.tasks.spawn(move |progress| {
                sequences.iter().flat_map(|sequence| sequence.files()).try_for_each(|files| {
                    looks_again.then(|| files.look_again()).transpose()?;
                    files.read_ahead(&mut Job::watched(&Backend::Cpu, progress))
                })
            }));
        }
        watched.unwrap_or_else(|error| self.reply(Reply::Warning(error.to_string())));
    }
}
