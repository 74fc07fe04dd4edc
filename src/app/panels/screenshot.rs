//! Asking how large a screenshot is to be.

/// The answers stay for the next one.
#[derive(Default)]
pub struct ScreenshotForm {
    pub is_open: bool,
    /// In pixels; zero until it has first been opened.
    pub size: [u32; 2],
    pub is_transparent: bool,
}

impl ScreenshotForm {
    /// Whether the user has just accepted. `longest` is the most pixels that a side can have.
    pub fn show(&mut self, context: &egui::Context, viewport: [u32; 2], longest: u32) -> bool {
        if !self.is_open {
            return false;
        }
        if self.size == [0; 2] {
            self.size = viewport;
        }
        let modal = crate::app::theme::modal(context, "screenshot").show(context, |ui| {
            ui.set_width(300.0);
            ui.strong("Screenshot of the view, with its colour bar");
            for (side, name) in self.size.iter_mut().zip(["Width", "Height"]) {
                super::field(ui, name, "", |ui, label| {
                    ui.add(egui::DragValue::new(side).range(1..=longest).suffix(" px"))
                        .labelled_by(label)
                });
            }
            ui.horizontal(|ui| {
                for (factor, label) in [(1, "As the view"), (2, "Twice"), (4, "Four times")] {
                    ui.selectable_value(
                        &mut self.size,
                        viewport.map(|side| (factor * side).min(longest)),
                        label,
                    );
                }
            });
            ui.checkbox(&mut self.is_transparent, "Transparent background");
            let buttons = ui.horizontal(|ui| {
                let is_accepted = ui.button("Save as…").clicked();
                if is_accepted | ui.button("Cancel").clicked() {
                    ui.close();
                }
                is_accepted
            });
            buttons.inner
        });
        self.is_open = !modal.should_close();
        modal.inner
    }
}
