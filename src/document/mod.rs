//! Meshes with their histories, and the queue of work on them. It knows no window.
//!
//! A client sends [`Command`]s and takes [`Reply`]s. Commands run one at a time, in the order in which
//! they were sent, and on another thread if they may take long.

mod backend_choice;
mod basis;
mod command;
mod command_line;
mod export;
mod following;
mod gpu_memory;
mod history;
mod lineage;
mod listing;
mod meshes;
mod opening;
mod queue;
mod rebase;
mod recipe;
mod references;
mod reloading;
mod replay;
mod scene;
mod scripting;
mod sequence;
mod state;
mod step;
mod task;
mod trials;
mod watch;
mod work;

use std::collections::{HashMap, VecDeque};
use std::path::PathBuf;

pub use backend_choice::BackendChoice;
pub use command::{Addition, Command, Listener, Mode, Reply};
pub(crate) use gpu_memory::Runner;
pub use history::History;
pub use lineage::Lineage;
use listing::Removed;
pub use meshes::{Entry, MeshId, MeshStyle, Meshes, check_name};
use queue::{Pending, Running};
pub use recipe::Recipe;
pub(crate) use reloading::RELOAD_FAILURE;
use reloading::Reloading;
pub use replay::Move;
pub use scene::{SCENE_EXTENSION, is_scene};
pub use scripting::{Feed, Update};
pub use sequence::playback::{FoundNan, Playback, Seek, USUAL_RATE};
pub use sequence::{Recording, Sequence};
pub use state::State;
pub use step::{Source, Step};
pub use task::{Task, Tasks};
pub(crate) use watch::Watch;

use crate::io::FileVersion;
use crate::kernel::Safeguards;
use crate::mesh::{AttributeId, Mesh};
use crate::ops::Invocation;

pub struct Document {
    pub backend: BackendChoice,
    pub safeguards: Safeguards,
    pub tasks: Tasks,
    /// The bytes that each mesh's earlier states may take.
    pub budget: usize,
    /// Whether the active mesh is read again when its files change.
    pub follows_files: bool,
    pub playback: Playback,
    meshes: Meshes,
    /// Those that an undo can bring back, the latest last.
    removed: Vec<Removed>,

    queue: VecDeque<Pending>,
    running: Option<Running>,
    replies: Vec<Reply>,
    /// What runs again whenever nothing else waits.
    playing: Option<Invocation>,
    /// How the latest run was made, and the serial of its step.
    last_run: Option<(Mode, u64)>,
    gestures: u64,
    reloading: Reloading,
    /// The version in which each file was last read or written here.
    known_files: HashMap<PathBuf, Option<FileVersion>>,
}

impl Document {
    pub fn new(backend: BackendChoice, safeguards: Safeguards, tasks: Tasks) -> Self {
        Self {
            backend,
            safeguards,
            budget: history::BUDGET,
            follows_files: false,
            playback: Playback::new(&tasks),
            meshes: Meshes::default(),
            removed: Vec::new(),
            queue: VecDeque::new(),
            running: None,
            replies: Vec::new(),
            playing: None,
            last_run: None,
            gestures: 0,
            reloading: Reloading::new(&tasks),
            known_files: HashMap::new(),
            tasks,
        }
    }

    pub fn meshes(&self) -> &Meshes {
        &self.meshes
    }

    /// That of the active mesh.
    pub fn history(&self) -> Option<&History> {
        self.meshes.active().map(|entry| &entry.history)
    }

    pub(crate) fn history_mut(&mut self, mesh: MeshId) -> Option<&mut History> {
        self.meshes.get_mut(mesh).map(|entry| &mut entry.history)
    }

    pub fn mesh(&self) -> Option<&Mesh> {
        self.history().map(History::mesh)
    }

    /// The attribute that is chosen to be shown.
    pub fn shown(&self) -> Option<&AttributeId> {
        self.history()?.shown()
    }

    /// Unlike [`Command::Show`], this does not wait for running work.
    pub fn show(&mut self, attribute: Option<AttributeId>) {
        if let Some(history) = self.history_mut(self.meshes.active) {
            history.current_mut().shown = attribute;
            self.reply(Reply::Changed);
        }
    }

    pub fn is_stale(&self, id: &AttributeId) -> bool {
        self.history().is_some_and(|history| history.current().lineage.staleness(id).is_some())
    }

    pub fn is_unsaved(&self) -> bool {
        self.meshes.is_unsaved()
    }

    pub fn can(&self, wanted: Move) -> bool {
        self.history().is_some_and(|history| history.can(wanted))
            || matches!(wanted, Move::Undo) && self.would_restore(self.meshes.active)
    }

    fn reply(&mut self, reply: Reply) {
        self.meshes.update_staleness();
        self.replies.push(reply);
        self.tasks.wake(Default::default());
    }
}
