//! Writing scenes, screenshots and timings, and seeing to it that no edit is lost.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::Purpose;
use crate::app::offscreen::canvas::{Canvas, Picture, write_png};
use crate::app::{App, Host, Leaving, Offscreen, SavedView};
use crate::document::{Command, Meshes, Source, is_scene};
use crate::{Error, Result, io};

impl App {
    pub fn save_scene(&mut self, context: &egui::Context, then: Option<Leaving>) {
        self.workspace.after_saving = then;
        match self.workspace.document.meshes().scene_path.clone() {
            Some(path) => self.save_scene_as(path),
            None if self.workspace.document.mesh().is_some() => {
                self.files.choose(context, Purpose::SaveScene)
            }
            None => {}
        }
    }

    pub fn save_scene_as(&mut self, path: PathBuf) {
        if !is_scene(&path) {
            let cause = "nothing was written: the extension must be .meshlens";
            return self.workspace.document.fail(Error::file(&path, cause));
        }
        self.settings.remember(&path);
        self.workspace.send(Command::Save(path, self.saved_view()));
        if let Some(warning) = self.workspace.document.meshes().scene_warning() {
            self.workspace.document.warn(warning);
        }
    }

    pub fn take_opened(&mut self, source: Source, is_alone: bool) {
        if is_alone {
            self.viewport.origin = None;
            SavedView::of(self.workspace.document.meshes())
                .into_iter()
                .for_each(|view| self.set_view(view));
        }
        match source {
            Source::File(path) if is_alone && self.recovery.adopt(&path) => {
                self.workspace.document.forget_scene()
            }
            Source::File(path) => {
                self.settings.remember(&path);
                self.files.start_beside(&path);
            }
            Source::Sample(_) | Source::Arrays(_) => {}
        }
    }

    /// Call at every frame.
    pub fn guard_edits(&mut self, context: &egui::Context) {
        let Some(name) = self.workspace.document.meshes().title() else { return };
        let mark = if self.workspace.document.is_unsaved() { " (edited)" } else { "" };
        let title = format!("{name}{mark} - meshlens");
        if self.title != title {
            self.title.clone_from(&title);
            context.send_viewport_cmd(egui::ViewportCommand::Title(title));
        }
        if self.workspace.is_quitting {
            self.recovery.clear();
        } else if self.recovery.is_due(context, &mut self.workspace.document) {
            self.recovery.write(self.snapshot(), &mut self.workspace.document);
        }
    }

    /// The document, with the view as it is now.
    fn snapshot(&self) -> Meshes {
        let mut meshes = self.workspace.document.meshes().clone();
        meshes.saved_view = self.saved_view();
        meshes
    }

    /// Call at every frame, even while the window is hidden.
    pub fn guard_closing(&mut self, context: &egui::Context) {
        if !context.input(|input| input.viewport().close_requested()) {
            return;
        }
        if self.workspace.is_quitting || !self.workspace.has_edits_to_lose() {
            return self.recovery.clear();
        }
        context.send_viewport_cmd(egui::ViewportCommand::CancelClose);
        context.send_viewport_cmd(egui::ViewportCommand::Minimized(false));
        self.workspace.ask_to_leave(Leaving::Quit);
    }

    pub fn save_screenshot(&mut self, path: PathBuf) {
        let Some(origin) = self.viewport.origin else { return };
        let meshes = self.workspace.display.arrangement(&self.workspace.document);
        let picture = Picture {
            size: self.screenshot.size,
            camera: self.viewport.camera,
            appearance: self.settings.appearance,
            origin,
            is_light: self.settings.is_light,
            is_transparent: self.screenshot.is_transparent,
        };
        let graphics = self.graphics.clone();
        self.write(path, move |path| {
            write_png(path, &Canvas::new(&graphics)?.draw(&picture, &meshes)?)
        });
    }

    pub fn save_animation(&mut self, path: PathBuf) {
        let rate = self.workspace.document.playback.rate;
        let options = self.screenshot.animation_options(self.settings.is_light, rate);
        let (graphics, view) = (self.graphics.clone(), self.view());
        let save = move |path: &Path, job: &mut _, safeguards: &_, meshes: &_| {
            Offscreen::new(&graphics)?.save(
                job,
                safeguards,
                meshes,
                &mut view.clone(),
                &options,
                path,
            )
        };
        self.workspace.send(Command::Write(path, Arc::new(save)));
    }

    /// For a file that needs nothing of the document.
    fn write(
        &mut self,
        path: PathBuf,
        write: impl Fn(&Path) -> Result<()> + Send + Sync + 'static,
    ) {
        let save = move |path: &Path, _: &mut _, _: &_, _: &_| write(path).map(|()| Vec::new());
        self.workspace.send(Command::Write(path, Arc::new(save)));
    }

    pub fn export_timings(&mut self, path: PathBuf) {
        let text = match io::extension(&path).as_str() {
            kind @ ("csv" | "json") => self.workspace.records.export(kind == "csv"),
            _ => {
                let cause = "the extension must be .csv or .json";
                return self.workspace.document.fail(Error::file(&path, cause));
            }
        };
        self.write(path, move |path| io::replace_file(path, |out| out.write_all(text.as_bytes())));
    }
}

impl Drop for App {
    fn drop(&mut self) {
        let is_dying =
            std::thread::panicking() || self.graphics.loss().is_some() || self.is_orphaned();
        let is_at_risk =
            is_dying && self.workspace.document.is_unsaved() && !self.workspace.is_quitting;
        if is_at_risk {
            self.recovery.rescue(&self.snapshot());
        }
        self.hand_document_back();
    }
}
