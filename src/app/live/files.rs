//! The live loop's files: opening and saving kernels, and running one again once it is saved.

use std::path::{Path, PathBuf};

use super::Live;
use crate::app::Workspace;
use crate::app::editor::KernelText;
use crate::kernel::Kernel;
use crate::ops::Operator;

/// The user's kernel that was run last.
pub struct Followed {
    name: String,
    path: Option<PathBuf>,
    /// The file's text when it was last looked at.
    text: String,
}

impl Live {
    pub fn open(&mut self, path: &Path, workspace: &mut Workspace) {
        match KernelText::open(path) {
            Ok(text) => self.edit(text, workspace),
            Err(error) => workspace.document.fail(error),
        }
    }

    /// Opens a user's kernel, or a copy of a built-in one.
    pub fn edit_operator(&mut self, operator: &Operator, workspace: &mut Workspace) {
        let Some(kernel) = operator.source() else { return };
        if let Some(path) = kernel.path() {
            self.open(path, workspace);
        } else if operator.is_built_in {
            let copy = KernelText::new(&format!("my_{}", kernel.name()), kernel.source());
            self.edit(copy, workspace);
        }
    }

    pub fn accept_offer(&mut self, workspace: &mut Workspace) {
        if let Some(text) = self.offered.take() {
            self.editor = text;
            workspace.mistakes = None;
            self.choose_editor();
            self.watch_folders(workspace);
        }
    }

    pub fn decline_offer(&mut self) {
        if let Some(offered) = self.offered.take() {
            self.editor.overrule(&offered);
        }
    }

    pub fn save(&mut self, workspace: &mut Workspace) {
        if let Some(newer) = self.editor.newer_on_disk() {
            self.offered = Some(newer);
            return workspace.document.warn(
                "nothing was saved, as the file has changed: choose which text to keep".into(),
            );
        }
        if let Err(error) = self.editor.save(&self.folder) {
            return workspace.document.fail(error);
        }
        if let Some(followed) = &mut self.followed
            && followed.name == self.editor.name
        {
            followed.path.clone_from(&self.editor.path);
        }
        self.offered = None;
        self.look_at_files(workspace);
    }

    /// From now on, saving the chosen kernel runs it again.
    pub fn follow(&mut self, workspace: &mut Workspace) {
        let (name, path) = if self.is_editor_chosen {
            (self.editor.name.as_str(), self.editor.path.as_deref())
        } else {
            (self.form.operator.name(), self.form.operator.kernel().and_then(Kernel::path))
        };
        let text = path
            .and_then(|path| Kernel::read_source(path).ok())
            .unwrap_or(self.editor.text.clone());
        self.followed = Some(Followed { name: name.into(), path: path.map(Path::to_owned), text });
        self.watch_folders(workspace);
    }

    pub fn look_at_files(&mut self, workspace: &mut Workspace) {
        self.personal = self.folder.kernels();
        self.watch_folders(workspace);
        match self.editor.newer_on_disk() {
            Some(newer) if self.editor.is_edited() => self.offered = Some(newer),
            Some(newer) => {
                self.editor = newer;
                if self.is_editor_chosen {
                    self.choose_editor();
                }
            }
            None => {}
        }
        self.rerun_if_saved(workspace);
    }

    fn rerun_if_saved(&mut self, workspace: &mut Workspace) {
        let Some(Followed { path: Some(path), text, name }) = &mut self.followed else { return };
        match Kernel::read_source(path) {
            Ok(saved) if saved != *text && !saved.is_empty() => *text = saved,
            _ => return,
        }
        let operator = Kernel::load(path).map(Operator::from);
        if let Ok(operator) = &operator
            && !self.is_editor_chosen
            && self.form.operator.name() == name
        {
            self.form.operator = operator.clone();
        }
        self.replace_with(operator, workspace);
    }

    fn watch_folders(&mut self, workspace: &mut Workspace) {
        let files =
            self.editor.path.iter().chain(self.followed.iter().flat_map(|found| &found.path));
        let folders = files.filter_map(|file| {
            let target = file.canonicalize().or_else(|_| std::path::absolute(file)).ok()?;
            target.parent().map(Path::to_owned)
        });
        let folders = folders.chain([self.folder.path().into()]).filter(|folder| folder.is_dir());
        if let Err(error) =
            self.watch.cover(folders.collect(), |path| crate::io::extension(path) == "cu")
        {
            workspace.document.fail(error);
        }
    }
}
