//! What makes the view a figure for a paper: its light, what is written on it, and its camera.

use clap::ValueEnum;
use egui::Ui;
use glam::DVec3;

use super::{drop_down, field, from_right, set_label};
use crate::app::{Action, Legend, Settings, Workspace};
use crate::render::{Camera, Finish};

pub fn figure(
    ui: &mut Ui,
    workspace: &mut Workspace,
    settings: &mut Settings,
    camera: &mut Camera,
    origin: Option<DVec3>,
) {
    let (appearance, captions) = (&mut settings.appearance, &mut workspace.display.captions);
    field(ui, "Material", "How the surface takes the light", |ui, label| {
        let all = Finish::value_variants().iter().copied();
        drop_down(ui, label, &mut appearance.finish, all, |finish| {
            format!("{finish:?}").to_lowercase()
        })
    });
    ui.horizontal_wrapped(|ui| {
        ui.checkbox(&mut appearance.casts_shadow, "Shadow")
            .on_hover_text("A soft shadow on the ground");
        ui.checkbox(&mut appearance.has_occlusion, "Occlusion").on_hover_text("Darken the hollows");
        let mut has_axes = !captions.hides_axes;
        ui.checkbox(&mut has_axes, "Axes");
        captions.hides_axes = !has_axes;
    });
    field(ui, "Legend", "", |ui, _| {
        ui.spacing_mut().item_spacing.x = 2.0;
        for (legend, name) in
            [(Legend::Card, "Card"), (Legend::Plain, "Plain"), (Legend::None, "Hidden")]
        {
            ui.selectable_value(&mut captions.legend, legend, name);
        }
    });
    field(ui, "Title", "It takes the place of the attribute's name", |ui, label| {
        ui.add(egui::TextEdit::singleline(&mut captions.title).desired_width(f32::INFINITY))
            .labelled_by(label)
    });
    let Some(origin) = origin else { return };
    field(
        ui,
        "Camera",
        "The eye, the target and up, as `render --camera` takes them. Paste others here",
        |ui, label| {
            from_right(ui, |ui| {
                let copy = ui.button("Copy");
                set_label(&copy, Action::CopyCamera.label());
                Action::CopyCamera.bind(copy);
                let (key, own) =
                    (egui::Id::unique("typed camera"), camera.pose(origin).to_string());
                let mut text =
                    ui.data_mut(|data| data.remove_temp(key)).unwrap_or_else(|| own.clone());
                let field = egui::TextEdit::singleline(&mut text).font(egui::TextStyle::Monospace);
                let field = ui.add(field.desired_width(f32::INFINITY)).labelled_by(label);
                if field.has_focus() {
                    ui.data_mut(|data| data.insert_temp(key, text));
                } else if field.lost_focus() && text != own {
                    match text.parse() {
                        Ok(pose) => camera.set_pose(pose, origin),
                        Err(cause) => {
                            workspace.document.warn(format!("the camera has not moved: {cause}"))
                        }
                    }
                    settings.up_axis = camera.up_axis;
                }
            })
        },
    );
}
