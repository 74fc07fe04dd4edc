//! Opening and writing, and asking before unsaved edits are left.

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

impl Workspace {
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
            let document = Document::open(&mut Job::watched(&Backend::Cpu, progress), &source)?;
            Ok(Done::Opened(source, document))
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

    pub(in crate::app) fn export(&mut self, path: PathBuf) {
        let Some(mesh) = self.mesh().cloned() else { return };
        self.start_writing(path, move |path, progress| {
            let warnings =
                crate::io::write(&mut Job::watched(&Backend::Cpu, progress), path, &mesh)?;
            Ok(Done::Written { path: path.into(), holds_all: warnings.is_empty(), warnings })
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
        self.start(format!("Writing {}", path.display()), move |progress| write(&path, progress));
    }
}
