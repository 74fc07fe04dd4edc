//! Asking for a path: with the desktop's dialog, or by typing where there is none.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use crate::document::{SCENE_EXTENSION, Task};
use crate::io::{READ_EXTENSIONS, WRITE_EXTENSIONS};

/// rfd answers "no file" both when the user cancels and when it has no dialog to show. Nobody
/// cancels this quickly.
const NO_DIALOG: Duration = Duration::from_millis(700);

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Purpose {
    Open,
    OpenKernel,
    Attach,
    SaveScene,
    Export,
    Screenshot,
    Timings,
}

impl Purpose {
    /// What the files are called, their extensions, and for one that is to be written a name.
    fn files(self) -> (&'static str, Vec<&'static str>, Option<&'static str>) {
        match self {
            Self::Open => {
                ("Meshes and scenes", [READ_EXTENSIONS, &[SCENE_EXTENSION]].concat(), None)
            }
            Self::Attach => ("NPY or CSV", crate::io::ATTRIBUTE_EXTENSIONS.into(), None),
            Self::OpenKernel => ("Kernels", vec!["cu"], None),
            Self::SaveScene => ("Scenes", vec![SCENE_EXTENSION], Some("scene.meshlens")),
            Self::Export => ("Meshes", WRITE_EXTENSIONS.into(), Some("mesh.ply")),
            Self::Screenshot => ("Pictures", vec!["png"], Some("screenshot.png")),
            Self::Timings => ("CSV or JSON", vec!["csv", "json"], Some("timings.csv")),
        }
    }
}

enum Answer {
    Chosen(Purpose, PathBuf),
    NoDialog(Purpose),
    Cancelled,
}

#[derive(Default)]
pub(super) struct FileChooser {
    dialog: Option<Task<Answer>>,
    typing_for: Option<Purpose>,
    text: String,
}

impl FileChooser {
    pub fn choose(&mut self, context: &egui::Context, purpose: Purpose) {
        if self.dialog.is_some() {
            return;
        }
        // Made on this thread, as macOS demands, and awaited on another.
        let (title, extensions, suggestion) = purpose.files();
        let cases: Vec<String> =
            extensions.iter().flat_map(|&end| [end.into(), end.to_uppercase()]).collect();
        let dialog = rfd::AsyncFileDialog::new().add_filter(title, &cases);
        let answer: std::pin::Pin<Box<dyn Future<Output = _> + Send>> = match suggestion {
            Some(name) => Box::pin(dialog.set_file_name(name).save_file()),
            None => Box::pin(dialog.pick_file()),
        };
        let (start, context) = (Instant::now(), context.clone());
        let wait = move |_: &_| {
            Ok(match pollster::block_on(answer) {
                Some(file) => Answer::Chosen(purpose, file.path().into()),
                None if start.elapsed() < NO_DIALOG => Answer::NoDialog(purpose),
                None => Answer::Cancelled,
            })
        };
        self.dialog = Some(Task::spawn(wait, move || context.request_repaint()));
    }

    pub fn ask_for_path(&mut self, purpose: Purpose) {
        self.typing_for = Some(purpose);
        self.text.clear();
    }

    /// Shows the field if it is open, and gives the path once there is one.
    pub fn poll(&mut self, context: &egui::Context) -> Option<(Purpose, PathBuf)> {
        match Task::take_finished(&mut self.dialog) {
            Some(Ok(Answer::Chosen(purpose, path))) => return Some((purpose, path)),
            Some(Ok(Answer::NoDialog(purpose))) => self.ask_for_path(purpose),
            _ => {}
        }
        let purpose = self.typing_for?;
        let modal = super::theme::modal(context, "path").show(context, |ui| self.form(ui, purpose));
        let is_accepted = modal.inner;
        if is_accepted || modal.should_close() {
            self.typing_for = None;
        }
        is_accepted.then(|| (purpose, typed_path(&self.text)))
    }

    fn form(&mut self, ui: &mut egui::Ui, purpose: Purpose) -> bool {
        let (_, extensions, suggestion) = purpose.files();
        let action = match suggestion {
            None => "Open",
            Some(_) if typed_path(&self.text).is_file() => "Replace the file",
            Some(_) => "Write",
        };
        ui.set_width(480.0);
        let label = ui.label(format!("Path of the file (.{})", extensions.join(", .")));
        let field = egui::TextEdit::singleline(&mut self.text).desired_width(f32::INFINITY);
        let field = ui.add(field).labelled_by(label.id);
        let is_entered =
            field.lost_focus() && ui.input(|input| input.key_pressed(egui::Key::Enter));
        if ui.memory(|memory| memory.focused().is_none()) {
            field.request_focus();
        }
        let buttons = ui.horizontal(|ui| {
            let is_clicked = ui.button(action).clicked();
            if ui.button("Cancel").clicked() {
                ui.close();
            }
            is_clicked
        });
        (is_entered || buttons.inner) && !self.text.trim().is_empty()
    }
}

/// As pasted from a shell or a file manager: perhaps quoted, perhaps starting with `~/`.
fn typed_path(text: &str) -> PathBuf {
    let text = text.trim().trim_matches(['"', '\'']);
    let in_home = text.strip_prefix("~/").zip(std::env::home_dir());
    in_home.map_or_else(|| text.into(), |(rest, home)| home.join(rest))
}
