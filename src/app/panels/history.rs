//! The steps so far. A click goes to one.

use egui::{RichText, Ui};

use super::{entry, section};
use crate::app::Workspace;
use crate::app::commands::Command;
use crate::document::format;

pub(in crate::app) fn history(ui: &mut Ui, workspace: &mut Workspace) -> Option<Command> {
    section(ui, "History");
    let document = workspace.document()?;
    let (position, mut wanted, mut command) = (document.position(), None, None);
    ui.add_enabled_ui(!workspace.is_working(), |ui| {
        ui.horizontal(|ui| {
            for (button, is_possible) in [
                (Command::Undo, position > 0),
                (Command::Redo, position + 1 < document.steps().len()),
            ] {
                let response = ui.add_enabled(is_possible, egui::Button::new(button.label()));
                if response.on_hover_text(button.tooltip(ui.ctx())).clicked() {
                    command = Some(button);
                }
            }
        });
        ui.spacing_mut().item_spacing.y = 1.0;
        for (index, step) in document.steps().iter().enumerate() {
            let text = RichText::new(format!("{}  {}", index + 1, step.label));
            let text = if index > position { text.weak().italics() } else { text };
            let time = step.kernel_milliseconds().map(format::milliseconds).unwrap_or_default();
            let response = entry(ui, index == position, text, &time);
            if response.on_hover_text(format!("{}\non {}", step.label, step.device)).clicked() {
                wanted = Some(index);
            }
        }
    });
    if let Some(index) = wanted {
        workspace.go_to(index);
    }
    command
}
