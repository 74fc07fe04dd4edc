//! The kernel editor: its tabs and buttons, what it can start from, and the compiler's complaints.

use egui::{RichText, Ui, vec2};

use super::{entry, from_left, from_right, has_changed, set_label};
use crate::Error;
use crate::app::editor::{CodeView, KernelText};
use crate::app::shell::icons::{Icon, action_button, icon_button};
use crate::app::{Action, Live, Workspace};
use crate::kernel::Template;
use crate::ops::Operator;

/// With less room, the tabs get a row of their own.
const ONE_ROW: f32 = 660.0;

pub fn bars(ui: &mut Ui, is_beside: bool, live: &mut Live, workspace: &mut Workspace) {
    let is_one_row = ui.available_width() > ONE_ROW;
    ui.horizontal(|ui| {
        from_right(ui, |ui| {
            let icon = if is_beside { Icon::BottomPanel } else { Icon::LeftPanel };
            action_button(ui, icon, Action::ToggleEditorBeside, vec2(26.0, 21.0), false);
            if is_one_row {
                buttons(ui, live, workspace);
            }
            from_left(ui, |ui| {
                egui::ScrollArea::horizontal()
                    .id_salt("files")
                    .show(ui, |ui| tabs(ui, live, workspace))
            });
        })
    });
    if !is_one_row {
        ui.horizontal_wrapped(|ui| buttons(ui, live, workspace));
    }
    questions(ui, live, workspace);
}

fn tabs(ui: &mut Ui, live: &mut Live, workspace: &mut Workspace) {
    ui.spacing_mut().item_spacing.x = 0.0;
    let title = |tab: &KernelText| {
        let (extension, mark) =
            (if tab.path.is_some() { ".cu" } else { "" }, if tab.is_edited() { " •" } else { "" });
        let place =
            tab.path.as_ref().map_or("In no file yet".into(), |path| path.to_string_lossy());
        (
            tab.name.clone(),
            format!("{}{extension}{mark}", tab.name),
            format!("{place}{}", if tab.is_edited() { "\nIt has unsaved changes" } else { "" }),
        )
    };
    let has_moved = has_changed(ui, "open kernel", live.place);
    for (place, (name, title, tip)) in
        Vec::from_iter(live.tabs().map(title)).into_iter().enumerate()
    {
        let tab = ui.selectable_label(place == live.place, title).on_hover_text(tip);
        set_label(&tab, &format!("Tab {name}"));
        if has_moved && place == live.place {
            tab.scroll_to_me(None);
        }
        let closes =
            icon_button(ui, Icon::Close, &format!("Close {name}"), vec2(18.0, 21.0), false)
                .clicked();
        ui.add_space(4.0);
        if (tab.clicked() || closes) && place != live.place {
            live.go_to_tab(place, workspace);
        }
        match closes {
            true if live.editor.is_edited() => live.is_closing = true,
            true => live.close_tab(workspace),
            false => {}
        }
    }
}

/// In the same order whichever way the row is filled.
fn buttons(ui: &mut Ui, live: &mut Live, workspace: &mut Workspace) {
    ui.spacing_mut().item_spacing.x = 4.0;
    let (has_mesh, is_reversed) =
        (workspace.document.mesh().is_some(), ui.layout().prefer_right_to_left());
    for place in 0..6 {
        match if is_reversed { 5 - place } else { place } {
            0 => {
                let menu = ui.menu_button("New", |ui| starts(ui, live, workspace));
                menu.response.on_hover_text("Start from a template or a built-in kernel");
            }
            1 => Action::OpenKernel.bind(ui.button("Open…")),
            2 if live.editor.path.is_none() => name_field(ui, live),
            2 => {}
            3 => Action::SaveKernel.bind(ui.button("Save")),
            4 => {
                let run = ui.add_enabled(has_mesh, egui::Button::new("Run kernel"));
                if run.clicked() {
                    live.choose_editor();
                }
                Action::Run.bind(run);
            }
            _ => {
                let trace =
                    egui::Button::new(Action::Trace.label()).selected(workspace.tracing.is_some());
                Action::Trace.bind(ui.add_enabled(has_mesh, trace));
            }
        }
    }
}

fn name_field(ui: &mut Ui, live: &mut Live) {
    let name = ui.add(egui::TextEdit::singleline(&mut live.editor.name).desired_width(96.0));
    set_label(&name, "Kernel name");
    if name
        .on_hover_text(format!("Its name. Save puts it in {}", live.folder.path().display()))
        .changed()
    {
        live.choose_editor();
    }
}

fn questions(ui: &mut Ui, live: &mut Live, workspace: &mut Workspace) {
    let question = match (live.is_closing, &live.offered) {
        (true, _) => "Closing this tab would lose its unsaved changes.",
        (_, Some(_)) => "The file differs from your unsaved changes here.",
        _ => return,
    };
    ui.horizontal_wrapped(|ui| {
        ui.colored_label(ui.visuals().warn_fg_color, question);
        match (
            ui.button("Discard mine").clicked(),
            ui.button("Keep mine").clicked(),
            live.is_closing,
        ) {
            (true, _, true) => live.close_tab(workspace),
            (true, ..) => live.accept_offer(workspace),
            (_, true, true) => live.is_closing = false,
            (_, true, _) => live.decline_offer(),
            _ => {}
        }
    });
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
    let mistakes = workspace.mistakes.clone().filter(|all| all.kernel == live.editor.name);
    let found = mistakes.iter().flat_map(|all| &all.found);
    let found: Vec<_> = found.filter_map(|one| Some((one.line?, one.message.as_str()))).collect();
    let list_height = if found.is_empty() { 0.0 } else { 6.0 + 22.0 * found.len().min(3) as f32 };
    let lines = live.editor.text.matches('\n').count();
    if view.show(ui, list_height, &mut live.editor, &found, workspace.document.mesh()) {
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
        view.wanted_line = view.wanted_line.or(mistake_list(ui, &found));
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
