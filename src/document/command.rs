//! What a [`Document`](super::Document) can be asked, and what it answers.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{Feed, FoundNan, MeshId, Meshes, Move, Seek, Source, Step};
use crate::analysis::{Measurement, Sweep};
use crate::compute::{Job, Timing};
use crate::kernel::{Safeguards, Trace};
use crate::mesh::{Attribute, AttributeId, Domain};
use crate::ops::Invocation;
use crate::{Error, Finding, Result};

/// Gives its warnings.
pub type Writer =
    Arc<dyn Fn(&Path, &mut Job, &Safeguards, &Meshes) -> Result<Vec<String>> + Send + Sync>;

/// Is told the replies to one command, and the meshes after it.
pub type Listener = Box<dyn FnOnce(&[Reply], &Meshes) + Send>;

/// Each acts on the mesh that is active when it is sent.
#[derive(Clone)]
pub enum Command {
    /// Opens a mesh or a scene in the place of all meshes.
    Open(Source),
    /// Opens one beside them.
    Add(Addition),
    /// Adds a copy of the mesh as it is at the step of this index.
    Keep(usize),
    Rename(MeshId, String),
    /// The next undo brings it back.
    Remove(MeshId),
    Run(Invocation, Mode),
    /// Takes a program's newest arrays, and runs again the steps that depend on them.
    Update(Feed),
    /// Adds a program's values to the mesh as it is now.
    Attach(Attribute),
    /// Takes all sequences to this frame.
    Frame(usize, Seek),
    /// Takes them to the first frame in which the mesh has a NaN, and shows that attribute.
    FindNan,
    /// Does nothing, once all earlier commands are done.
    Wait,
    Go(Move),
    /// Changes the step of this index, and runs the later ones again.
    Revise(usize, Invocation),
    /// Runs all steps again.
    Replay,
    /// Lets the code that came in a scene run.
    Trust,
    /// Runs again what made a stale attribute, after what made its stale inputs.
    Recompute(AttributeId),
    /// Adds the attribute's change since the step of this index.
    Compare(AttributeId, usize),
    /// Chooses the attribute of this name to be shown.
    Show(String),
    /// With `redoes`, it is timed on what the last step started from.
    Benchmark {
        invocation: Invocation,
        sweep: Sweep,
        redoes: bool,
    },
    /// Runs a kernel on the mesh that its step would be given, and logs the threads of one element.
    Trace(Invocation, (Domain, u32)),
    /// Runs both on what the last step started from, and tells how the first's results differ. If they
    /// do, the difference of this attribute becomes a step.
    CompareRuns(Box<[Invocation; 2]>, Option<AttributeId>),
    /// Writes a scene, with a view whose form only the window knows.
    Save(PathBuf, serde_json::Value),
    /// With `{frame}` in the path, it writes every frame.
    Export {
        path: PathBuf,
        with_selection: bool,
    },
    /// Writes a file that does not hold the mesh, such as a screenshot.
    Write(PathBuf, Writer),
}

#[derive(Clone)]
pub struct Addition {
    pub source: Source,
    /// `None` for that of its file.
    pub name: Option<String>,
    pub becomes_active: bool,
}

impl From<Source> for Addition {
    fn from(source: Source) -> Self {
        Self { source, name: None, becomes_active: false }
    }
}

impl Command {
    /// The file that it writes.
    pub fn destination(&self) -> Option<&Path> {
        match self {
            Self::Save(path, _) | Self::Export { path, .. } | Self::Write(path, _) => Some(path),
            _ => None,
        }
    }

    /// Whether the meshes follow something that goes on by itself: a program, or a timeline.
    pub(super) fn is_following(&self) -> bool {
        matches!(self, Self::Update(_) | Self::Frame(..))
    }

    /// If it is a run of an operator of this name.
    pub(super) fn run_of(&self, operator: &str) -> Option<(&Invocation, Mode)> {
        let Self::Run(invocation, mode) = self else { return None };
        (invocation.operator().name() == operator).then_some((invocation, *mode))
    }
}

/// Where a run goes in the history.
#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    Add,
    /// In place of the last step if that was a single run of the same operator, else as a new one.
    Replace,
    /// As a new step, on both back ends.
    Verify,
    /// Again and again, each time on the last result, as one step.
    Play,
    /// In place of the last step if this drag made that, else as a new one.
    Gesture(u64),
    /// In place of the step that the program's last turn made with it, else as a new one.
    Script,
}

impl Mode {
    /// Whether such runs come in a series, each of which is to be seen.
    pub fn is_live(self) -> bool {
        matches!(self, Self::Replace | Self::Play | Self::Gesture(_))
    }
}

pub enum Reply {
    /// With the time that reading a scene took. That of a mesh is in its first step.
    Opened(Source, Vec<Timing>),
    /// The same for one beside the others.
    Added(Source, Vec<Timing>, MeshId),
    /// A run has ended, well or not. The replies that follow tell how.
    Ran(Mode),
    /// This step is now the current one.
    Stepped(Box<Step>),
    /// The current step, or what is shown of it, is another one.
    Changed,
    /// The files have changed, and were read again.
    Reloaded,
    /// What [`Command::FindNan`] found.
    Searched(Option<FoundNan>),
    Saved,
    Wrote(PathBuf),
    /// With what was timed.
    Measured(Vec<Measurement>, Box<Invocation>),
    Traced(Trace),
    /// What [`Command::CompareRuns`] found.
    Compared(Vec<Finding>),
    Warning(String),
    /// By a kernel.
    Printed(String),
    /// Nothing was written, as another program has changed the file since it was read or written here.
    Conflict(Box<Command>),
    /// Without the command, if none was to blame.
    Failed(Option<Box<Command>>, Error),
}
