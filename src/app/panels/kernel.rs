//! The Kernel tab: the editor, what it can start from, and the compiler's complaints.

use egui::{RichText, Ui};

use super::{entry, set_label, truncated};
use crate::Error;
use crate::app::editor::{CodeView, KernelText};
use crate::app::{Action, Live, Workspace};
use crate::kernel::Template;
use crate::ops::Operator;

pub fn toolbar(ui: &mut Ui, live: &mut Live, workspace: &mut Workspace) {
    ui.menu_button("New", |ui| starts(ui, live, workspace))
        .response
        .on_hover_text("Start from a template or a built-in kernel");
    Action::OpenKernel.bind(ui.button("Open…"));
    Action::SaveKernel.bind(ui.button("Save"));
    let run = ui.add_enabled(workspace.document.mesh().is_some(), egui::Button::new("Run kernel"));
    if run.clicked() {
        live.choose_editor();
    }
    Action::Run.bind(run);
    match &live.editor.path {
        Some(path) => {
            truncated(ui, format!("{}.cu", live.editor.name)).on_hover_text(path.to_string_lossy());
        }
        None => {
            let name = ui.add(
                egui::TextEdit::singleline(&mut live.editor.name)
                    .desired_width(ui.available_width().min(130.0)),
            );
            set_label(&name, "Kernel name");
            let tip = format!("Save puts it in {}", live.folder.path().display());
            if name.on_hover_text(tip).changed() {
                live.choose_editor();
            }
        }
    }
    if live.editor.is_edited() {
        truncated(ui, RichText::new("not saved").weak());
    }
}

fn starts(ui: &mut Ui, live: &mut Live, workspace: &mut Workspace) {
    ui.set_min_width(170.0);
    let templates: Vec<_> = Template::all().collect();
    let (passes, others) =
        templates.split_at(templates.iter().take_while(|found| found.is_one_pass).count());
    let mut items = |ui: &mut Ui, templates: &[Template]| {
        for Template { title, source, .. } in templates {
            let description = source.lines().next().unwrap_or_default().trim_start_matches("// ");
            if ui.button(*title).on_hover_text(description).clicked() {
                live.edit(KernelText::new("my_kernel", source), workspace);
            }
        }
    };
    ui.menu_button("Pass over", |ui| items(ui, passes));
    items(ui, others);
    ui.separator();
    ui.menu_button("Copy of", |ui| {
        for operator in Operator::all().iter().filter(|found| found.source().is_some()) {
            if ui.button(operator.name()).on_hover_text(operator.description()).clicked() {
                live.edit_operator(operator, workspace);
            }
        }
    });
}

pub fn editor(ui: &mut Ui, view: &mut CodeView, live: &mut Live, workspace: &mut Workspace) {
    if let Some(offered) = &live.offered {
        let question = if offered.path.is_some() && offered.path == live.editor.path {
            "The file differs from your unsaved changes here.".into()
        } else {
            format!("Opening {} would lose the unsaved changes here.", offered.name)
        };
        ui.horizontal(|ui| {
            ui.colored_label(ui.visuals().warn_fg_color, question);
            if ui.button("Discard mine").clicked() {
                live.accept_offer(workspace);
            }
            if ui.button("Keep mine").clicked() {
                live.decline_offer();
            }
        });
    }
    let mistakes = workspace.mistakes.clone().filter(|all| all.kernel == live.editor.name);
    let found = mistakes.iter().flat_map(|all| &all.found);
    let found: Vec<_> = found.filter_map(|one| Some((one.line?, one.message.as_str()))).collect();
    let list_height = if found.is_empty() { 0.0 } else { 6.0 + 22.0 * found.len().min(3) as f32 };
    let height = ui.available_height() - list_height;
    let lines = live.editor.text.matches('\n').count();
    if view.show(ui, height, &mut live.editor.text, &found) {
        live.choose_editor();
        // The marks would now be on the wrong lines.
        if live.editor.text.matches('\n').count() != lines {
            workspace.mistakes = None;
        }
    }
    if !found.is_empty() {
        // They are in plain view here, and need not cover the mesh too.
        workspace
            .log
            .dismiss_if(|text| mistakes.iter().any(|all| all.error == Error::Compile(text.into())));
        view.wanted_line = mistake_list(ui, &found);
    }
}

/// Gives the line of the one that was clicked.
fn mistake_list(ui: &mut Ui, found: &[(usize, &str)]) -> Option<usize> {
    ui.spacing_mut().item_spacing.y = 1.0;
    let mut clicked = None;
    egui::ScrollArea::vertical().id_salt("mistakes").min_scrolled_height(0.0).show(ui, |ui| {
        for &(line, message) in found {
            let text =
                RichText::new(format!("Line {line}: {message}")).color(ui.visuals().error_fg_color);
            if entry(ui, false, text, "").on_hover_text(message).clicked() {
                clicked = Some(line);
            }
        }
    });
    clicked
}
