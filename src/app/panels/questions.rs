//! Dialogs that must be answered before anything else happens.

use egui::{RichText, Ui};

use crate::app::workspace::{Leaving, Question};
use crate::app::{Recovery, Workspace, theme};
use crate::document::{Command, History, Meshes, Source};
use crate::ops::Invocation;
use Answer::{Discard, No, Yes};

/// Gives what is to follow once the scene has been saved, if the user wants that.
pub fn questions(
    context: &egui::Context,
    workspace: &mut Workspace,
    recovery: &mut Recovery,
) -> Option<Leaving> {
    let Some(question) = workspace.question.clone() else {
        if !recovery.orphans.is_empty() && recovery.restoring.is_none() {
            restore(context, workspace, recovery);
        }
        return None;
    };
    let answer = match &question {
        Question::Unsaved(_) => unsaved(context, workspace.document.meshes()),
        Question::Trust(_) => trust(context, workspace.document.history()),
        Question::Overwrite(command) => overwrite(context, command.destination()?),
    }?;
    workspace.question = None;
    match (question, answer) {
        (Question::Unsaved(leaving), Yes) => return Some(leaving),
        (Question::Unsaved(leaving), Discard) => workspace.leave(leaving),
        (Question::Trust(command), Yes) => {
            let command = command.map(|command| *command);
            workspace.document.send_chain([Command::Trust].into_iter().chain(command));
        }
        (Question::Overwrite(command), Yes) => {
            workspace.document.accept_version(command.destination()?);
            workspace.send(*command);
        }
        (Question::Overwrite(_), _) => workspace.after_saving = None,
        _ => {}
    }
    None
}

#[derive(Clone, Copy)]
enum Answer {
    Yes,
    Discard,
    No,
}

/// Escape gives [`No`].
fn ask(
    context: &egui::Context,
    title: &str,
    answers: &[(Answer, &str)],
    body: impl FnOnce(&mut Ui),
) -> Option<Answer> {
    let modal = theme::modal(context, "question").show(context, |ui| {
        ui.set_width(460.0);
        ui.label(RichText::new(title).strong().size(15.0));
        body(ui);
        ui.add_space(6.0);
        let buttons =
            ui.horizontal(|ui| answers.iter().filter(|found| ui.button(found.1).clicked()).last());
        buttons.inner.map(|found| found.0)
    });
    modal.inner.or(modal.should_close().then_some(No))
}

fn unsaved(context: &egui::Context, meshes: &Meshes) -> Option<Answer> {
    let answers = [(Yes, "Save scene"), (Discard, "Discard edits"), (No, "Go back")];
    ask(context, "Save your edits first?", &answers, |ui| {
        let edited = meshes.entries().iter().find(|entry| entry.history.is_unsaved());
        let file = edited
            .filter(|_| meshes.scene_path.is_none())
            .map(|entry| entry.history.source().name());
        ui.label(format!(
            "{} has edits that are in no file.",
            file.or(meshes.title()).unwrap_or_default()
        ));
    })
}

fn overwrite(context: &egui::Context, path: &std::path::Path) -> Option<Answer> {
    let answers = [(Yes, "Overwrite it"), (No, "Go back")];
    ask(context, "Overwrite a changed file?", &answers, |ui| {
        ui.label(format!(
            "Another program or window has changed {} since it was last read or written here. To keep \
             both versions, go back and save under another name.",
            path.display()
        ));
    })
}

fn trust(context: &egui::Context, history: Option<&History>) -> Option<Answer> {
    let code = |found: &Invocation| match found.operator().kernel() {
        Some(kernel) => format!("// {}.cu\n{}", kernel.name(), kernel.source()),
        None => found.to_string(),
    };
    let answers = [(Yes, "Run it"), (No, "Don't run")];
    ask(context, "Run the code in this scene?", &answers, |ui| {
        ui.label("Its kernels and expressions are native code, which can do whatever you can. Run them only if you trust where the file came from.");
        let mut all: Vec<_> =
            history.into_iter().flat_map(History::foreign_code).map(code).collect();
        all.dedup();
        egui::Frame::canvas(ui.style()).inner_margin(6).show(ui, |ui| {
            egui::ScrollArea::vertical()
                .max_height(240.0)
                .auto_shrink([false, true])
                .show(ui, |ui| ui.monospace(all.join("\n\n")));
        });
    })
}

fn restore(context: &egui::Context, workspace: &mut Workspace, recovery: &mut Recovery) {
    let modified = recovery
        .orphans
        .last()
        .and_then(|slot| slot.scene().metadata().ok()?.modified().ok()?.elapsed().ok());
    let answers = [(Yes, "Restore"), (Discard, "Discard them"), (No, "Ask next time")];
    let answer = ask(context, "Restore your edits?", &answers, |ui| {
        let age = indicatif::HumanDuration(modified.unwrap_or_default());
        ui.label(format!(
            "meshlens ended with edits that were not saved. The last was made {age} ago."
        ));
    });
    match answer.and_then(|answer| Some((answer, recovery.orphans.pop()?))) {
        Some((Yes, slot)) => {
            workspace.ask_to_leave(Leaving::Open(vec![Source::File(slot.scene())]));
            // Any others wait for the next start, as there is only one window.
            recovery.orphans.clear();
            recovery.restoring = Some(slot);
        }
        Some((Discard, slot)) => slot.discard(),
        _ => {}
    }
}
