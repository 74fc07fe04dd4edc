//! Dialogs that must be answered before anything else happens.

use egui::{RichText, Ui};

use crate::app::workspace::{Leaving, Question};
use crate::app::{Recovery, Workspace, theme};
use crate::document::{Command, Source};
use crate::ops::Invocation;

/// Gives what is to follow once the scene has been saved, if the user wants that.
pub fn questions(
    context: &egui::Context,
    workspace: &mut Workspace,
    recovery: &mut Recovery,
) -> Option<Leaving> {
    match workspace.question.clone() {
        Some(Question::Unsaved(leaving)) => return unsaved(context, workspace, leaving),
        Some(Question::Trust(command)) => trust(context, workspace, command),
        Some(Question::Overwrite(command)) => overwrite(context, workspace, *command),
        None if !recovery.orphans.is_empty() && recovery.restoring.is_none() => {
            restore(context, workspace, recovery)
        }
        None => {}
    }
    None
}

/// The index of the answer. Escape gives the last.
fn ask(
    context: &egui::Context,
    title: &str,
    answers: &[&str],
    body: impl FnOnce(&mut Ui),
) -> Option<usize> {
    let modal = theme::modal(context, "question").show(context, |ui| {
        ui.set_width(460.0);
        ui.label(RichText::new(title).strong().size(15.0));
        body(ui);
        ui.add_space(6.0);
        let buttons = ui.horizontal(|ui| {
            answers.iter().map(|&answer| ui.button(answer).clicked()).collect::<Vec<_>>()
        });
        buttons.inner.iter().position(|&is_clicked| is_clicked)
    });
    modal.inner.or(modal.should_close().then_some(answers.len() - 1))
}

fn unsaved(
    context: &egui::Context,
    workspace: &mut Workspace,
    leaving: Leaving,
) -> Option<Leaving> {
    let name = workspace.document.history()?.name();
    let answers = ["Save scene", "Discard edits", "Go back"];
    let answer = ask(context, "Save your edits first?", &answers, |ui| {
        ui.label(format!("{name} has edits that are in no file."));
    })?;
    workspace.question = None;
    if answer == 1 {
        workspace.leave(leaving.clone());
    }
    (answer == 0).then_some(leaving)
}

fn overwrite(context: &egui::Context, workspace: &mut Workspace, command: Command) {
    let path = command.destination().expect("it writes").to_owned();
    let answer = ask(context, "Overwrite a changed file?", &["Overwrite it", "Go back"], |ui| {
        ui.label(format!(
            "Another program or window has changed {} since it was last read or written here. To keep \
             both versions, go back and save under another name.",
            path.display()
        ));
    });
    if let Some(answer) = answer {
        workspace.question = None;
        if answer == 0 {
            workspace.document.accept_version(&path);
            workspace.send(command);
        } else {
            workspace.after_saving = None;
        }
    }
}

fn trust(context: &egui::Context, workspace: &mut Workspace, command: Option<Box<Command>>) {
    let code = |found: &Invocation| match found.operator().kernel() {
        Some(kernel) => format!("// {}.cu\n{}", kernel.name(), kernel.source()),
        None => found.to_string(),
    };
    let answer = ask(context, "Run the code in this scene?", &["Run it", "Don't run"], |ui| {
        ui.label("Its kernels and expressions are native code, which can do whatever you can. Run them only if you trust where the file came from.");
        let mut all: Vec<_> = workspace
            .document
            .history()
            .into_iter()
            .flat_map(|found| found.foreign_code())
            .map(code)
            .collect();
        all.dedup();
        egui::Frame::canvas(ui.style()).inner_margin(6).show(ui, |ui| {
            egui::ScrollArea::vertical()
                .max_height(240.0)
                .auto_shrink([false, true])
                .show(ui, |ui| ui.monospace(all.join("\n\n")));
        });
    });
    if let Some(answer) = answer {
        workspace.question = None;
        if answer == 0 {
            workspace
                .document
                .send_chain([Command::Trust].into_iter().chain(command.map(|command| *command)));
        }
    }
}

fn restore(context: &egui::Context, workspace: &mut Workspace, recovery: &mut Recovery) {
    let modified = recovery
        .orphans
        .last()
        .and_then(|slot| slot.scene().metadata().ok()?.modified().ok()?.elapsed().ok());
    let answer =
        ask(context, "Restore your edits?", &["Restore", "Discard them", "Ask next time"], |ui| {
            let age = indicatif::HumanDuration(modified.unwrap_or_default());
            ui.label(format!(
                "meshlens ended with edits that were not saved. The last was made {age} ago."
            ));
        });
    match answer.and_then(|answer| Some((answer, recovery.orphans.pop()?))) {
        Some((0, slot)) => {
            workspace.ask_to_leave(Leaving::Open(Source::File(slot.scene())));
            // Any others wait for the next start, as there is only one window.
            recovery.orphans.clear();
            recovery.restoring = Some(slot);
        }
        Some((1, slot)) => slot.discard(),
        _ => {}
    }
}
