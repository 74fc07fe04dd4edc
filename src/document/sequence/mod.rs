//! The frames of a mesh: files, the slices of arrays, or a recording.

mod files;
pub(super) mod playback;
mod recording;

use std::path::PathBuf;

pub(super) use files::Files;
pub use recording::Recording;

use super::Step;
use crate::Result;
use crate::compute::Job;
use crate::io::Stack;

#[derive(Debug)]
pub struct Sequence(Frames);

#[derive(Debug)]
enum Frames {
    Files(Files),
    Stacked(Stack),
    Recorded(Recording),
}

impl Sequence {
    pub(super) fn of_files(files: Files) -> Self {
        Self(Frames::Files(files))
    }

    pub(crate) fn of_stack(stack: Stack) -> Self {
        Self(Frames::Stacked(stack))
    }

    pub(crate) fn of_recording(recording: Recording) -> Self {
        Self(Frames::Recorded(recording))
    }

    pub fn count(&self) -> usize {
        match &self.0 {
            Frames::Files(files) => files.count(),
            Frames::Stacked(stack) => stack.count(),
            Frames::Recorded(recording) => recording.count(),
        }
    }

    fn files(&self) -> Option<&Files> {
        if let Frames::Files(files) = &self.0 { Some(files) } else { None }
    }

    pub(crate) fn recording(&self) -> Option<&Recording> {
        if let Frames::Recorded(recording) = &self.0 { Some(recording) } else { None }
    }

    /// Of its frames, if those are files.
    pub fn paths(&self) -> Vec<PathBuf> {
        self.files().map(Files::paths).unwrap_or_default()
    }

    /// Of a frame, if that is a file.
    pub fn path(&self, index: usize) -> Option<PathBuf> {
        self.files().map(|files| files.path(index))
    }

    /// The frames that could not be read when that was last tried, each with the cause.
    pub fn broken(&self) -> Vec<(usize, String)> {
        self.files().map(Files::broken).unwrap_or_default()
    }

    /// The bytes of the frames that have been read ahead.
    pub fn kept_bytes(&self) -> usize {
        self.files().map_or(0, Files::kept_bytes)
    }

    /// In place of `opened`, the first step of a history.
    pub(super) fn frame(&self, job: &mut Job, index: usize, opened: &Step) -> Result<Step> {
        let mesh = match &self.0 {
            Frames::Files(files) => return files.frame(job, index),
            Frames::Stacked(stack) => stack.frame(job, index)?,
            Frames::Recorded(recording) => recording.frame(index)?,
        };
        Ok(Step { timings: job.finish()?, ..Step::given(opened.label.clone(), mesh) })
    }
}
