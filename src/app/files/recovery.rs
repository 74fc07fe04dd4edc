//! Unsaved edits, kept on disk so that they outlive a crash.
//!
//! Each window has a folder of its own, with a scene and a file that it keeps locked. A scene whose
//! lock is free was left by a window that died.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use crate::document::{Document, Meshes, Task};
use crate::{Error, Result};

const SCENE: &str = "edits.meshlens";
/// Between two writes; and at least four times as long as the last one took.
const PAUSE: Duration = Duration::from_secs(1);

pub struct RecoveryFolder {
    folder: PathBuf,
    lock: File,
}

impl RecoveryFolder {
    fn claim(folder: PathBuf) -> std::io::Result<Self> {
        let lock = File::create(folder.join("lock"))?;
        lock.try_lock()?;
        Ok(Self { folder, lock })
    }

    pub fn scene(&self) -> PathBuf {
        self.folder.join(SCENE)
    }

    pub fn discard(self) {
        drop(self.lock);
        _ = std::fs::remove_dir_all(self.folder);
    }
}

#[derive(Default)]
pub struct Recovery {
    folder: Option<PathBuf>,
    /// Left by others, newest last.
    pub orphans: Vec<RecoveryFolder>,
    /// The one that is being opened.
    pub restoring: Option<RecoveryFolder>,
    own: Option<RecoveryFolder>,
    /// The edits that were last written, or tried.
    written: Option<Vec<(String, Vec<u64>)>>,
    writing: Option<(Instant, Task<()>)>,
    next_write: Option<Instant>,
    /// What came of [`Self::rescue`], for whoever outlives the window.
    pub rescued: Arc<OnceLock<Result<PathBuf>>>,
}

impl Recovery {
    pub fn new(folder: Option<PathBuf>) -> Self {
        let entries = folder.iter().flat_map(|folder| folder.read_dir()).flatten().flatten();
        let paths = entries.map(|entry| entry.path()).filter(|path| path.join(SCENE).is_file());
        let mut orphans: Vec<_> =
            paths.filter_map(|path| RecoveryFolder::claim(path).ok()).collect();
        orphans.sort_by_key(|slot| slot.scene().metadata().and_then(|found| found.modified()).ok());
        Self { folder, orphans, ..Self::default() }
    }

    /// Call when a file has been opened. Tells whether it was a recovered one.
    pub fn adopt(&mut self, path: &Path) -> bool {
        let restored = self.restoring.take().filter(|slot| slot.scene() == path);
        self.clear();
        self.own = restored;
        self.own.is_some()
    }

    /// For edits that are saved or given up.
    pub fn clear(&mut self) {
        self.writing = None;
        self.written = None;
        if let Some(slot) = self.own.take() {
            slot.discard();
        }
    }

    /// Call at every frame. Tells whether it is time to [`Self::write`].
    pub fn is_due(&mut self, context: &egui::Context, document: &mut Document) -> bool {
        if let Some((start, task)) = &self.writing
            && let Some(result) = task.try_take()
        {
            self.next_write = Some(Instant::now() + PAUSE.max(4 * start.elapsed()));
            self.writing = None;
            if let Err(error) = result {
                warn(document, error);
            }
        }
        if !document.is_unsaved() {
            self.clear();
            return false;
        }
        let is_behind = self.folder.is_some()
            && self.writing.is_none()
            && self.written != Some(document.meshes().edits());
        let wait = self
            .next_write
            .map_or(Duration::ZERO, |time| time.saturating_duration_since(Instant::now()));
        if is_behind && !wait.is_zero() {
            context.request_repaint_after(wait);
        }
        is_behind && wait.is_zero() && (!document.is_working() || document.is_following())
    }

    pub fn write(&mut self, meshes: Meshes, document: &mut Document) {
        self.written = Some(meshes.edits());
        match self.scene() {
            Ok(path) => {
                let task =
                    document.tasks.spawn(move |progress| meshes.write_scene(&path, progress));
                self.writing = Some((Instant::now(), task));
            }
            Err(error) => warn(document, error),
        }
    }

    /// Writes at once, as the window is about to die.
    pub fn rescue(&mut self, meshes: &Meshes) {
        if self.folder.is_none() {
            return;
        }
        // Or it could finish later, and put older edits in the place of these.
        if let Some((_, task)) = self.writing.take() {
            _ = task.wait(Duration::MAX);
        }
        let written = self
            .scene()
            .and_then(|path| meshes.write_scene(&path, &Default::default()).map(|()| path));
        _ = self.rescued.set(written);
    }

    fn scene(&mut self) -> Result<PathBuf> {
        let folder = self.folder.as_ref().expect("nothing is due without one");
        let create = || {
            std::fs::create_dir_all(folder)?;
            RecoveryFolder::claim(
                tempfile::Builder::new().prefix("window-").tempdir_in(folder)?.keep(),
            )
        };
        let slot =
            self.own.take().map_or_else(create, Ok).map_err(|cause| Error::file(folder, cause))?;
        Ok(self.own.insert(slot).scene())
    }
}

fn warn(document: &mut Document, error: Error) {
    document.warn(format!("these edits would not outlive a crash, so save them soon: {error}"));
}
