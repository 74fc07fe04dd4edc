//! Frames that are files, and reading them before they are needed.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::compute::Job;
use crate::document::{Source, Step};
use crate::io::{FileVersion, FrameFiles};
use crate::mesh::Mesh;
use crate::{Error, Result};

const MOST_AHEAD: usize = 64;
/// A frame that lies behind is as likely to be needed as one so many times farther ahead.
const BEHIND: usize = 4;

#[derive(Debug)]
pub(in crate::document) struct Files {
    pattern: FrameFiles,
    state: Mutex<State>,
    /// Held while a file is read, so that none is read twice at once.
    reading: Mutex<()>,
}

#[derive(Debug, Default)]
struct State {
    paths: Vec<PathBuf>,
    /// Each with its bytes.
    kept: BTreeMap<usize, (Step, usize)>,
    broken: BTreeMap<usize, (String, Option<FileVersion>)>,
    aim: ReadAhead,
}

/// Which frames are worth keeping in memory.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct ReadAhead {
    pub from: usize,
    pub is_backward: bool,
    pub budget: usize,
}

impl State {
    /// The least for the frame that is needed soonest. Playing starts again after the last.
    fn distance(&self, index: usize) -> usize {
        let (count, ReadAhead { from, is_backward, .. }) = (self.paths.len(), self.aim);
        let (after, before) = ((index + count - from) % count, (from + count - index) % count);
        if is_backward { before.min(BEHIND * after) } else { after.min(BEHIND * before) }
    }

    fn bytes(&self) -> usize {
        self.kept.values().map(|kept| kept.1).sum()
    }

    fn trim(&mut self) {
        while self.bytes() > self.aim.budget {
            let farthest = self.kept.keys().copied().max_by_key(|&index| self.distance(index));
            self.kept.remove(&farthest.expect("something takes those bytes"));
        }
    }

    /// The nearest frame ahead that is not kept, if one of the usual size would be.
    fn next_to_read(&self) -> Option<usize> {
        let (count, ReadAhead { from, is_backward, budget }) = (self.paths.len(), self.aim);
        let ahead = |steps| (from + if is_backward { count - steps } else { steps }) % count;
        let is_lacking =
            |index: &_| !self.kept.contains_key(index) && !self.broken.contains_key(index);
        let next = (1..count.min(MOST_AHEAD)).map(ahead).find(is_lacking)?;
        let nearer = self.kept.iter().filter(|kept| self.distance(*kept.0) <= self.distance(next));
        let usual = self.bytes().checked_div(self.kept.len()).unwrap_or(1);
        (nearer.map(|kept| kept.1.1).sum::<usize>() + usual <= budget).then_some(next)
    }
}

impl Files {
    pub fn new(pattern: FrameFiles) -> Result<Self> {
        let state = State { paths: pattern.list()?, ..State::default() };
        Ok(Self { pattern, state: state.into(), reading: Mutex::default() })
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn count(&self) -> usize {
        self.state().paths.len()
    }

    pub fn paths(&self) -> Vec<PathBuf> {
        self.state().paths.clone()
    }

    pub fn path(&self, index: usize) -> PathBuf {
        self.state().paths[index].clone()
    }

    pub fn broken(&self) -> Vec<(usize, String)> {
        self.state().broken.iter().map(|(&index, found)| (index, found.0.clone())).collect()
    }

    pub fn kept_bytes(&self) -> usize {
        self.state().bytes()
    }

    pub fn frame(&self, job: &mut Job, index: usize) -> Result<Step> {
        let path = self.path(index);
        let version = FileVersion::of(&path);
        let kept = || {
            Some(self.state().kept.get(&index)?.0.clone()).filter(|kept| kept.version == version)
        };
        let step = kept().map_or_else(
            || {
                let _reading = self.reading.lock().unwrap_or_else(PoisonError::into_inner);
                kept().map_or_else(|| self.read(job, index, version), Ok)
            },
            Ok,
        )?;
        Ok(Step { mesh: step.mesh.as_ref().map(Mesh::alias).transpose()?, ..step })
    }

    fn read(&self, job: &mut Job, index: usize, version: Option<FileVersion>) -> Result<Step> {
        let result = Step::open(job, &Source::File(self.path(index)));
        let mut state = self.state();
        match &result {
            Ok(step) => {
                let bytes =
                    step.mesh.iter().flat_map(Mesh::buffers).map(|own| own.byte_len()).sum();
                state.broken.remove(&index);
                state.kept.insert(index, (step.clone(), bytes));
                state.trim();
            }
            Err(Error::Cancelled) => {}
            Err(error) => {
                state.kept.remove(&index);
                state.broken.insert(index, (error.to_string(), version));
            }
        }
        result
    }

    pub(super) fn aim(&self, aim: ReadAhead) {
        let mut state = self.state();
        state.aim = aim;
        state.trim();
    }

    /// Until the budget is used, or enough frames are ready.
    pub(super) fn read_ahead(&self, job: &mut Job) -> Result<()> {
        let mut last = None;
        // A frame that comes up twice is too large to be kept.
        while let Some(next) = { self.state().next_to_read() }.filter(|&next| last != Some(next)) {
            last = Some(next);
            _ = self.frame(job, next);
            job.progress().check()?;
        }
        Ok(())
    }

    /// Takes in the files that have come after the last one, and gives those another chance that were
    /// broken and have changed. Numbers that frames have are never given to others.
    pub(super) fn look_again(&self) -> Result<()> {
        let listed = self.pattern.list()?;
        let State { paths, broken, .. } = &mut *self.state();
        let last = paths.last().expect("there is a frame").clone();
        let is_later = |path: &PathBuf| alphanumeric_sort::compare_path(path, &last).is_gt();
        paths.extend(listed.into_iter().filter(is_later));
        broken.retain(|&index, found| found.1 == FileVersion::of(&paths[index]));
        Ok(())
    }
}
