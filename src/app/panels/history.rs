//! The steps so far. A click goes to one.

use egui::{RichText, Ui};

use super::{entry_with, from_left, from_right, section, set_label};
use crate::app::{Action, Workspace};
use crate::document::{Command, Move, Step};

pub fn history(ui: &mut Ui, workspace: &mut Workspace) {
    section(ui, "History");
    let Some(history) = workspace.document.history() else { return };
    let position = history.position();
    let mut clicked = None;
    ui.horizontal(|ui| {
        Action::Undo.bind(ui.add_enabled(history.can(Move::Undo), egui::Button::new("Undo")));
        Action::Redo.bind(ui.add_enabled(history.can(Move::Redo), egui::Button::new("Redo")));
        Action::CopyCommandLine.bind(ui.button("Copy"));
        Action::Duplicate.bind(ui.button("Keep"));
    });
    let has_moved = super::has_changed(ui, "current step", history.current().serial);
    egui::ScrollArea::vertical().id_salt("steps").auto_shrink(false).min_scrolled_height(0.0).show(
        ui,
        |ui| {
            ui.spacing_mut().item_spacing = egui::vec2(5.0, 1.0);
            for (index, step) in history.steps().iter().enumerate() {
                let row = ui.horizontal(|ui| from_right(ui, |ui| row(ui, step, index, position)));
                if has_moved && index == position {
                    row.response.scroll_to_me(None);
                }
                clicked = clicked.or(row.inner.map(|wish| (index, wish)));
            }
        },
    );
    match clicked {
        Some((index, Wish::Edit)) => workspace.edit_step(index),
        Some((index, Wish::Keep)) => workspace.send(Command::Keep(index)),
        Some((index, Wish::Go)) => workspace.document.send(Command::Go(Move::To(index))),
        None => {}
    }
}

#[derive(Clone, Copy)]
enum Wish {
    Go,
    Edit,
    Keep,
}

fn row(ui: &mut Ui, step: &Step, index: usize, position: usize) -> Option<Wish> {
    let has_parameters =
        step.recipe.single_run().is_some_and(|run| !run.operator().parameters().is_empty());
    let edit = ui.add_visible(has_parameters, egui::Link::new(RichText::new("edit").small()));
    set_label(&edit, &format!("Edit step {}", index + 1));
    let edit = edit.on_hover_text("Change its parameters, and run the later steps again");

    let mut text = RichText::new(format!("{}  {}", index + 1, step.label));
    let time = step.kernel_milliseconds().map(|_| step.milliseconds());
    let mut remark = time
        .map(|time| format!("{time:.*} ms", usize::from(time < 100.0) + usize::from(time < 10.0)))
        .unwrap_or_default();
    let mut tip = format!("{}\non {}", step.label, step.device);
    if let Some(cause) = &step.failure {
        text = text.strikethrough().color(ui.visuals().error_fg_color);
        remark = "skipped".into();
        tip = format!("{}\nno longer applies: {cause}", step.label);
    } else if step.mesh.is_none() {
        tip += "\nIts mesh is not in memory: going there runs steps again";
    }
    let text = if index > position { text.weak().italics() } else { text };
    let entry = from_left(ui, |ui| {
        entry_with(ui, index == position, text, &remark, egui::TextWrapMode::Wrap)
    });
    let mut wish = edit.clicked().then_some(Wish::Edit);
    entry.context_menu(|ui| wish = ui.button("Keep as a mesh").clicked().then_some(Wish::Keep));
    wish.or(entry.on_hover_text(tip).clicked().then_some(Wish::Go))
}
