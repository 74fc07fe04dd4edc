//! Asking how large a screenshot or an animation is to be, and what the animation is of.

use egui::Ui;

use crate::app::offscreen::options::{MOST_FRAMES, RATES};
use crate::app::{PictureOptions, Purpose};
use crate::document::{Document, Recipe};

/// Of a turntable, and of Play if the step has not been played.
const USUAL_FRAMES: u32 = 100;

#[derive(Clone, Copy, Default, PartialEq)]
enum Motion {
    Sequence,
    Play,
    #[default]
    Turntable,
}

/// The answers stay for the next one.
#[derive(Default)]
pub struct ScreenshotForm {
    /// What it is open for.
    purpose: Option<Purpose>,
    /// In pixels; zero until it has first been opened.
    pub size: [u32; 2],
    pub is_transparent: bool,
    motion: Motion,
    frames: u32,
}

/// How often the current step has run an operator.
fn runs(document: &Document) -> u32 {
    match document.history().map(|history| &history.current().recipe) {
        Some(Recipe::Runs(runs)) => runs.iter().map(|run| run.1 as u32).sum(),
        _ => 0,
    }
}

impl ScreenshotForm {
    pub fn open(&mut self, purpose: Purpose, document: &Document) {
        self.purpose = Some(purpose);
        (self.motion, self.frames) = match runs(document) {
            _ if document.meshes().frame_count() > 1 => (Motion::Sequence, USUAL_FRAMES),
            played @ 2.. => (Motion::Play, played),
            _ => (Motion::Turntable, USUAL_FRAMES),
        };
    }

    pub fn animation_options(&self, is_light: bool, rate: f64) -> PictureOptions {
        let frames = |motion| (self.motion == motion).then_some(self.frames);
        PictureOptions {
            size: self.size,
            light: is_light,
            transparent: self.is_transparent,
            turntable: frames(Motion::Turntable),
            play: frames(Motion::Play),
            fps: rate,
            hold_range: false,
        }
    }

    fn motion(&mut self, ui: &mut Ui, document: &mut Document) {
        ui.horizontal(|ui| {
            for (motion, label, tip, is_possible) in [
                (
                    Motion::Sequence,
                    "Sequence",
                    "Every frame of the timeline",
                    document.meshes().frame_count() > 0,
                ),
                (Motion::Play, "Play", "The last step again, run by run", runs(document) > 0),
                (Motion::Turntable, "Turntable", "Once around the mesh", true),
            ] {
                ui.add_enabled_ui(is_possible, |ui| {
                    ui.selectable_value(&mut self.motion, motion, label).on_hover_text(tip)
                });
            }
        });
        if self.motion != Motion::Sequence {
            super::field(ui, "Frames", "", |ui, label| {
                ui.add(egui::DragValue::new(&mut self.frames).range(1..=MOST_FRAMES))
                    .labelled_by(label)
            });
        }
        super::field(ui, "Speed", "", |ui, label| {
            let rate = egui::DragValue::new(&mut document.playback.rate).range(RATES);
            ui.add(rate.max_decimals(1).min_decimals(0).suffix(" fps")).labelled_by(label)
        });
    }

    /// What the user has just accepted. `longest` is the most pixels that a side can have.
    pub fn show(
        &mut self,
        context: &egui::Context,
        document: &mut Document,
        viewport: [u32; 2],
        longest: u32,
    ) -> Option<Purpose> {
        let purpose = self.purpose?;
        if self.size == [0; 2] {
            self.size = viewport;
        }
        let modal = crate::app::theme::modal(context, "screenshot").show(context, |ui| {
            ui.set_width(300.0);
            if purpose == Purpose::Animation {
                ui.strong("Animation of the view, as a GIF or an APNG");
                self.motion(ui, document);
            } else {
                ui.strong("Screenshot of the view, with its colour bar");
            }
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
        self.purpose.take_if(|_| modal.should_close());
        modal.inner.then_some(purpose)
    }
}
