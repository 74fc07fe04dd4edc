//! The line from a program that drives meshlens to whoever holds the document: the window, or the
//! loop that stands in for it.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::Thread;
use std::time::Duration;

use super::{App, SavedView};
use crate::document::{BackendChoice, Document, Tasks};

/// A quarter of a frame at 60 Hz.
const UPDATE_WAIT: Duration = Duration::from_millis(4);

pub trait Host {
    fn document(&mut self) -> &mut Document;
    fn view(&self) -> SavedView;
    fn set_view(&mut self, view: SavedView);
}

type Call = Box<dyn FnOnce(&mut dyn Host) + Send>;

/// Clones share everything.
#[derive(Clone)]
pub struct Remote {
    /// The host's.
    thread: Thread,
    /// How long a frame waits for an update, so as to show it.
    pub update_wait: Duration,
    shared: Arc<Mutex<Shared>>,
}

#[derive(Default)]
struct Shared {
    calls: Vec<Call>,
    window: Option<egui::Context>,
    /// What the window left when it was closed.
    left: Option<(Document, SavedView)>,
    clicks: u64,
    has_ended: bool,
}

impl Remote {
    /// For a host on the calling thread, which is unparked whenever there is something to do.
    pub fn for_this_thread() -> Self {
        Self { thread: std::thread::current(), update_wait: UPDATE_WAIT, shared: Arc::default() }
    }

    fn shared(&self) -> MutexGuard<'_, Shared> {
        self.shared.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn wake(&self, delay: Duration) {
        let window = self.shared().window.clone();
        window.map_or_else(|| self.thread.unpark(), |window| window.request_repaint_after(delay));
    }

    /// Those of a document that is to outlive the window.
    pub fn tasks(&self) -> Tasks {
        let own = self.clone();
        Tasks::new(move |delay| own.wake(delay))
    }

    /// The host makes the calls in the order in which they came, and none after the end.
    pub fn post(&self, call: impl FnOnce(&mut dyn Host) + Send + 'static) {
        let mut shared = self.shared();
        if !shared.has_ended {
            shared.calls.push(Box::new(call));
        }
        drop(shared);
        self.wake(Duration::ZERO);
    }

    pub fn serve(&self, host: &mut dyn Host) {
        let calls = std::mem::take(&mut self.shared().calls);
        calls.into_iter().for_each(|call| call(host));
    }

    /// The program is done, or dead.
    pub fn end(&self) {
        let mut shared = self.shared();
        (shared.has_ended, shared.calls) = (true, Vec::new());
        drop(shared);
        self.wake(Duration::ZERO);
    }

    pub fn has_ended(&self) -> bool {
        self.shared().has_ended
    }

    /// How many elements the user has picked with the mouse.
    pub fn clicks(&self) -> u64 {
        self.shared().clicks
    }

    pub(super) fn attach(&self, window: &egui::Context) {
        self.shared().window = Some(window.clone());
    }

    /// Call once there is no window. Gives what it left, if there was one.
    pub fn detach(&self) -> Option<(Document, SavedView)> {
        let mut shared = self.shared();
        shared.window = None;
        shared.left.take()
    }
}

impl App {
    /// Call at every frame, even while the window is hidden.
    pub(super) fn serve_remote(&mut self) {
        let Some(remote) = self.workspace.remote.clone() else { return };
        remote.shared().clicks = self.workspace.picker.clicks;
        remote.serve(self);
        if remote.has_ended() && !self.workspace.is_quitting {
            self.workspace.document.abandon();
            self.workspace.document.tasks.wake(Duration::ZERO);
        }
    }

    /// Whether the window is to close without a question, as nobody may be there to answer.
    pub(super) fn is_orphaned(&self) -> bool {
        self.workspace.remote.as_ref().is_some_and(Remote::has_ended)
    }

    /// The program can go on without the window.
    pub(super) fn hand_document_back(&mut self) {
        let Some(remote) = self.workspace.remote.take() else { return };
        let view = self.view();
        let empty = Document::new(BackendChoice::Cpu, Default::default(), Tasks::new(drop));
        let mut document = std::mem::replace(&mut self.workspace.document, empty);
        document.follows_files = false;
        document.playback.set_playing(false);
        document.stop_playing();
        remote.shared().left = Some((document, view));
    }
}
