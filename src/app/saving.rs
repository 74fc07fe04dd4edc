//! Writing scenes, screenshots and timings, and seeing to it that no edit is lost.

use std::io::Write;
use std::path::PathBuf;

use super::files::Purpose;
use super::workspace::Leaving;
use super::{App, Picture};
use crate::document::{Document, Source, is_scene};
use crate::{Error, io};

impl App {
    pub(super) fn save_scene(&mut self, context: &egui::Context, then: Option<Leaving>) {
        self.workspace.after_saving = then;
        match self.workspace.document().map(|document| document.scene_path.clone()) {
            Some(Some(path)) => self.save_scene_as(path),
            Some(None) => self.files.choose(context, Purpose::SaveScene),
            None => {}
        }
    }

    pub(super) fn save_scene_as(&mut self, path: PathBuf) {
        if !is_scene(&path) {
            let cause = "nothing was written: the extension must be .meshlens";
            return self.workspace.fail(Error::file(&path, cause));
        }
        self.settings.remember(&path);
        self.workspace.save(path, self.outlook());
    }

    pub(super) fn take_opened(&mut self, source: Source) {
        self.viewport.origin = None;
        self.adopt_outlook();
        match source {
            Source::File(path) if self.recovery.adopt(&path) => self.workspace.disown_scene(),
            Source::File(path) => {
                self.settings.remember(&path);
                self.files.start_beside(&path);
            }
            Source::Sample(_) => {}
        }
    }

    /// Call at every frame.
    pub(super) fn guard_edits(&mut self, context: &egui::Context) {
        let Some(document) = self.workspace.document() else { return };
        let mark = if document.is_unsaved() { " (edited)" } else { "" };
        let title = format!("{}{mark} - meshlens", document.name());
        if self.title != title {
            self.title.clone_from(&title);
            context.send_viewport_cmd(egui::ViewportCommand::Title(title));
        }
        if self.workspace.is_quitting {
            self.recovery.clear();
        } else if self.recovery.is_due(context, &mut self.workspace)
            && let Some(document) = self.snapshot()
        {
            self.recovery.write(document, &mut self.workspace);
        }
    }

    /// The document, with the view as it is now.
    fn snapshot(&self) -> Option<Document> {
        let mut document = self.workspace.document()?.clone();
        document.outlook = self.outlook();
        Some(document)
    }

    /// Call at every frame, even while the window is hidden.
    pub(super) fn guard_closing(&mut self, context: &egui::Context) {
        if !context.input(|input| input.viewport().close_requested()) {
            return;
        }
        if self.workspace.is_quitting || !self.workspace.is_unsaved() {
            return self.recovery.clear();
        }
        context.send_viewport_cmd(egui::ViewportCommand::CancelClose);
        context.send_viewport_cmd(egui::ViewportCommand::Minimized(false));
        self.workspace.ask_to_leave(Leaving::Quit);
    }

    pub(super) fn save_screenshot(&mut self, path: PathBuf) {
        let Some(scene) = self.workspace.scene().cloned() else { return };
        let shown = scene.shown.as_ref().map(|shown| shown.attribute.id());
        let picture = Picture {
            size: self.screenshot.size,
            camera: self.viewport.camera,
            appearance: self.settings.appearance,
            look: shown.map(|id| self.workspace.look(id)).unwrap_or_default(),
            is_stale: shown.is_some_and(|id| self.workspace.is_stale(id)),
            is_light: self.settings.is_light,
            is_transparent: self.screenshot.is_transparent,
        };
        let graphics = self.graphics.clone();
        self.workspace.write(path, move |path| picture.save(&graphics, &scene, path).map(drop));
    }

    pub(super) fn export_timings(&mut self, path: PathBuf) {
        let text = match io::extension(&path).as_str() {
            kind @ ("csv" | "json") => self.workspace.records.export(kind == "csv"),
            _ => {
                let cause = "the extension must be .csv or .json";
                return self.workspace.fail(Error::file(&path, cause));
            }
        };
        let fill = move |out: &mut io::Output| out.write_all(text.as_bytes());
        self.workspace.write(path, |path| io::replace_file(path, fill));
    }
}

impl Drop for App {
    fn drop(&mut self) {
        let is_dying = std::thread::panicking() || self.graphics.loss().is_some();
        let is_at_risk = is_dying && self.workspace.is_unsaved() && !self.workspace.is_quitting;
        if is_at_risk && let Some(document) = self.snapshot() {
            self.recovery.rescue(&document);
        }
    }
}
