//! Opening and writing, and asking before unsaved edits are left.

use crate::io::{self, FileVersion};
use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::{Done, Question, Workspace};
use crate::compute::{Backend, Job, Progress};
use crate::document::{Document, Source};
use crate::{Error, Result};

/// Something that would lose unsaved edits.
#[derive(Clone)]
pub(in crate::app) enum Leaving {
    Open(Source),
    Quit,
}

/// The version in which each file was last read or written here.
#[derive(Default)]
pub(super) struct KnownFiles(HashMap<PathBuf, Option<FileVersion>>);

impl KnownFiles {
    pub fn note(&mut self, path: &Path, version: Option<FileVersion>) {
        self.0.extend(path.canonicalize().map(|path| (path, version)));
    }

    fn has_changed(&self, path: &Path) -> bool {
        let known = path.canonicalize().ok().and_then(|path| self.0.get(&path));
        known.is_some_and(|&version| version != FileVersion::of(path))
    }
}

pub(super) type Writing = Box<dyn FnOnce(&Path, &Progress) -> Result<Done> + Send>;

impl Workspace {
    /// Once its file is gone or holds another scene, this one is in no file.
    pub(super) fn notice_replaced_scene(&mut self) {
        if let Some(document) = self.document.as_mut().filter(|_| self.work.is_none())
            && let Some(path) = &document.scene_path
            && (self.known_files.has_changed(path) || !path.exists())
        {
            document.saved = None;
        }
    }

    pub fn is_unsaved(&self) -> bool {
        self.document().is_some_and(Document::is_unsaved)
    }

    pub(in crate::app) fn open(&mut self, source: Source) {
        self.ask_to_leave(Leaving::Open(source));
    }

    pub(in crate::app) fn ask_to_leave(&mut self, leaving: Leaving) {
        if self.is_unsaved() {
            self.question = Some(Question::Unsaved(leaving));
        } else {
            self.leave(leaving);
        }
    }

    /// Takes the place of any work that is running.
    pub(in crate::app) fn leave(&mut self, leaving: Leaving) {
        let Leaving::Open(source) = leaving else {
            self.is_quitting = true;
            return self.context.send_viewport_cmd(egui::ViewportCommand::Close);
        };
        self.queued = Default::default();
        self.start(format!("Opening {}", source.name()), move |progress| {
            let version =
                if let Source::File(path) = &source { FileVersion::of(path) } else { None };
            let document = Document::open(&mut Job::watched(&Backend::Cpu, progress), &source)?;
            Ok(Done::Opened(source, document, version))
        });
    }

    /// For a scene that was only kept against a crash.
    pub(in crate::app) fn disown_scene(&mut self) {
        if let Some(document) = &mut self.document {
            document.scene_path = None;
            document.saved = None;
        }
    }

    pub(in crate::app) fn save(&mut self, path: PathBuf, outlook: serde_json::Value) {
        let Some(mut document) = self.document.clone() else { return };
        document.outlook = outlook;
        document.scene_path = Some(path.clone());
        self.start_writing(path, move |path, progress| {
            document.write_scene(path, progress)?;
            Ok(Done::Saved(path.into(), document.edits()))
        });
    }

    pub(in crate::app) fn export(&mut self, path: PathBuf, with_selection: bool) {
        let Some(state) = self.document().map(Document::state) else { return };
        let (backend, safeguards) = (self.backend, self.safeguards.clone());
        self.start_writing(path, move |path, progress| {
            let job = &mut Job::watched(&backend.open()?, progress);
            let fresh = state.fit_for_export(job, &safeguards)?;
            let write = if with_selection { io::write_with_selection } else { io::write };
            let mut warnings = write(job, path, &fresh.mesh)?;
            let holds_all = warnings.is_empty();
            warnings.extend(fresh.notes.into_iter().map(|note| note.message));
            Ok(Done::Written { path: path.into(), holds_all, warnings })
        });
    }

    /// Has `write` make a file that does not hold the mesh.
    pub(in crate::app) fn write(
        &mut self,
        path: PathBuf,
        write: impl FnOnce(&Path) -> Result<()> + Send + 'static,
    ) {
        self.start_writing(path, move |path, _| {
            write(path)?;
            Ok(Done::Written { path: path.into(), holds_all: false, warnings: Vec::new() })
        });
    }

    fn start_writing(
        &mut self,
        path: PathBuf,
        write: impl FnOnce(&Path, &Progress) -> Result<Done> + Send + 'static,
    ) {
        if self.is_working() {
            return self.fail(Error::file(&path, "nothing was written, as other work is running"));
        }
        if self.known_files.has_changed(&path) {
            self.held_writing = Some(Box::new(write));
            self.question = Some(Question::Overwrite(path));
            return;
        }
        self.start(format!("Writing {}", path.display()), move |progress| write(&path, progress));
    }

    /// Answers [`Question::Overwrite`].
    pub(in crate::app) fn overwrite(&mut self, path: PathBuf, is_wanted: bool) {
        match self.held_writing.take().filter(|_| is_wanted) {
            Some(write) => {
                self.known_files.note(&path, FileVersion::of(&path));
                self.start_writing(path, write);
            }
            None => self.after_saving = None,
        }
    }
}
