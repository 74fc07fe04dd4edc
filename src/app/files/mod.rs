//! Asking for a path: with the desktop's dialog, or by typing where there is none.

pub(super) mod recovery;
pub(super) mod saved_view;
pub(super) mod saving;

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use super::shell::widgets::is_entered;
use crate::document::{SCENE_EXTENSION, Task, Tasks};
use crate::io::{ANIMATION_EXTENSIONS, ATTRIBUTE_EXTENSIONS, READ_EXTENSIONS, WRITE_EXTENSIONS};

/// rfd answers "no file" both when the user cancels and when it has no dialog to show. Nobody
/// cancels this quickly.
const NO_DIALOG: Duration = Duration::from_millis(700);

#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    Open,
    OpenFrames,
    Add,
    OpenKernel,
    Attach,
    SaveScene,
    Export,
    Screenshot,
    Animation,
    Timings,
}

impl Purpose {
    /// A file that is to be written gets the usual extension if it has none.
    fn completed(self, path: PathBuf) -> PathBuf {
        match self.suggestion().and_then(|name| Path::new(name).extension()) {
            Some(usual) if path.extension().is_none() => path.with_extension(usual),
            _ => path,
        }
    }

    /// The dialog's title, what the files are called, and their extensions.
    fn dialog(self) -> (&'static str, &'static str, Vec<&'static str>) {
        let readable = [READ_EXTENSIONS, &[SCENE_EXTENSION]].concat();
        match self {
            Self::Open => ("Open a mesh or a scene", "Meshes and scenes", readable),
            Self::OpenFrames => {
                ("Open a folder or a pattern of frames", "Meshes", READ_EXTENSIONS.into())
            }
            Self::Animation => ("Save an animation", "GIF or APNG", ANIMATION_EXTENSIONS.into()),
            Self::Add => ("Add a mesh", "Meshes and scenes", readable),
            Self::OpenKernel => ("Open a kernel", "Kernels", vec!["cu"]),
            Self::Attach => ("Attach values", "NPY or CSV", ATTRIBUTE_EXTENSIONS.into()),
            Self::SaveScene => ("Save the scene", "Scenes", vec![SCENE_EXTENSION]),
            Self::Export => ("Export the mesh", "Meshes", WRITE_EXTENSIONS.into()),
            Self::Screenshot => ("Save a screenshot", "Pictures", vec!["png"]),
            Self::Timings => ("Export the benchmarks", "CSV or JSON", vec!["csv", "json"]),
        }
    }

    /// A name for the file, if it is to be written.
    fn suggestion(self) -> Option<&'static str> {
        match self {
            Self::Open | Self::OpenFrames | Self::Add | Self::Attach | Self::OpenKernel => None,
            Self::SaveScene => Some("scene.meshlens"),
            Self::Export => Some("mesh.ply"),
            Self::Screenshot => Some("screenshot.png"),
            Self::Animation => Some("animation.gif"),
            Self::Timings => Some("timings.csv"),
        }
    }
}

type Dialog<T> = std::pin::Pin<Box<dyn Future<Output = Option<T>> + Send>>;

enum Answer {
    Chosen(Purpose, Vec<PathBuf>),
    NoDialog(Purpose),
    Cancelled,
}

#[derive(Default)]
pub struct FileChooser {
    /// A window that is on no desktop, as in a test, must open no dialog there.
    pub is_on_desktop: bool,
    /// Where a dialog starts: beside the file that was last opened or chosen.
    folder: Option<PathBuf>,
    dialog: Option<Task<Answer>>,
    typing_for: Option<Purpose>,
    text: String,
    /// Whether the field has yet to get the focus, with its text selected.
    is_fresh: bool,
}

impl FileChooser {
    pub fn choose(&mut self, context: &egui::Context, purpose: Purpose) {
        if !self.is_on_desktop {
            return self.ask_for_path(purpose);
        }
        if self.dialog.is_some() {
            return;
        }
        // Made on this thread, as macOS demands, and awaited on another.
        let (title, kind, extensions) = purpose.dialog();
        let cases: Vec<String> =
            extensions.iter().flat_map(|&end| [end.into(), end.to_uppercase()]).collect();
        let mut dialog = rfd::AsyncFileDialog::new().set_title(title).add_filter(kind, &cases);
        if let Some(folder) = &self.folder {
            dialog = dialog.set_directory(folder);
        }
        let as_list = |answer: Dialog<_>| Box::pin(async { Some(vec![answer.await?]) });
        let answer: Dialog<Vec<rfd::FileHandle>> = match (purpose, purpose.suggestion()) {
            (_, Some(name)) => as_list(Box::pin(dialog.set_file_name(name).save_file())),
            (Purpose::Open | Purpose::Add, _) => Box::pin(dialog.pick_files()),
            (Purpose::OpenFrames, _) => as_list(Box::pin(dialog.pick_folder())),
            _ => as_list(Box::pin(dialog.pick_file())),
        };
        let start = Instant::now();
        let context = context.clone();
        let wait = move |_: &_| {
            Ok(match pollster::block_on(answer) {
                Some(files) => {
                    Answer::Chosen(purpose, files.iter().map(|file| file.path().into()).collect())
                }
                None if start.elapsed() < NO_DIALOG => Answer::NoDialog(purpose),
                None => Answer::Cancelled,
            })
        };
        self.dialog = Some(Tasks::new(move |_| context.request_repaint()).spawn(wait));
    }

    pub fn start_beside(&mut self, file: &Path) {
        self.folder = std::path::absolute(file).ok().and_then(|file| Some(file.parent()?.into()));
    }

    pub fn ask_for_path(&mut self, purpose: Purpose) {
        let suggestion = purpose.suggestion().and_then(|name| std::path::absolute(name).ok());
        self.offer(purpose, &suggestion.unwrap_or_default());
    }

    fn offer(&mut self, purpose: Purpose, path: &Path) {
        self.typing_for = Some(purpose);
        self.text = path.to_string_lossy().into();
        self.is_fresh = true;
    }

    /// Shows the field if it is open, and gives the paths once there are any.
    pub fn poll(&mut self, context: &egui::Context) -> Option<(Purpose, Vec<PathBuf>)> {
        match Task::take_finished(&mut self.dialog) {
            Some(Ok(Answer::Chosen(purpose, paths))) => {
                let completed: Vec<_> =
                    paths.iter().map(|path| purpose.completed(path.clone())).collect();
                match &completed[..] {
                    // The dialog did not ask about replacing this one.
                    [only] if completed != paths && only.exists() => self.offer(purpose, only),
                    _ => return Some((purpose, completed)),
                }
            }
            Some(Ok(Answer::NoDialog(purpose))) => self.ask_for_path(purpose),
            _ => {}
        }
        let purpose = self.typing_for?;
        let modal =
            super::shell::theme::modal(context, "path").show(context, |ui| self.form(ui, purpose));
        let is_accepted = modal.inner;
        if is_accepted || modal.should_close() {
            self.typing_for = None;
        }
        is_accepted.then(|| (purpose, vec![purpose.completed(typed_path(&self.text))]))
    }

    fn form(&mut self, ui: &mut egui::Ui, purpose: Purpose) -> bool {
        let (title, _, extensions) = purpose.dialog();
        ui.set_width(520.0);
        ui.strong(title);
        let label = ui.weak(format!("Path of the file (.{})", extensions.join(", .")));
        let is_entered = self.field(ui, label.id);
        let path = purpose.completed(typed_path(&self.text));
        let is_writing = purpose.suggestion().is_some();
        let is_typed = !self.text.trim().is_empty();
        let is_known = extensions.contains(&crate::io::extension(&path).as_str());
        let is_fit = is_typed && (is_known || !is_writing);
        let replaces = is_fit && is_writing && path.is_file();
        let action = match (is_writing, replaces) {
            (false, _) => "Open",
            (true, false) => "Write",
            (true, true) => "Replace the file",
        };
        let buttons = ui.horizontal(|ui| {
            let is_clicked = ui.add_enabled(is_fit, egui::Button::new(action)).clicked();
            if ui.button("Cancel").clicked() {
                ui.close();
            }
            let color = ui.visuals().warn_fg_color;
            if replaces {
                ui.colored_label(color, "That file exists.");
            } else if is_typed && !is_fit {
                ui.colored_label(color, "The extension must be one of those above.");
            }
            is_clicked
        });
        buttons.inner || (is_entered && is_fit && !replaces)
    }

    /// Whether Enter was pressed in it.
    fn field(&mut self, ui: &mut egui::Ui, label: egui::Id) -> bool {
        let mut output =
            egui::TextEdit::singleline(&mut self.text).desired_width(f32::INFINITY).show(ui);
        let field = output.response.response.clone().labelled_by(label);
        let is_entered = is_entered(&field);
        if field.has_focus() && std::mem::take(&mut self.is_fresh) {
            let all = egui::text::CCursorRange::select_all(&output.galley);
            output.state.cursor.set_char_range(Some(all));
            output.state.store(ui.ctx(), field.id);
        }
        if ui.memory(|memory| memory.focused().is_none()) {
            field.request_focus();
        }
        is_entered
    }
}

/// As pasted from a shell or a file manager: perhaps quoted, perhaps starting with `~/`.
fn typed_path(text: &str) -> PathBuf {
    let text = text.trim().trim_matches(['"', '\'']);
    let in_home = text.strip_prefix("~/").zip(std::env::home_dir());
    in_home.map_or_else(|| text.into(), |(rest, home)| home.join(rest))
}
