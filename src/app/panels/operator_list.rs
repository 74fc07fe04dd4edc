//! The operators to choose from, and their search field.

use std::path::PathBuf;

use egui::Ui;

use super::{entry, is_entered, section, set_label};
use crate::app::{Action, Live, Workspace};
use crate::ops::Operator;

#[derive(Default)]
pub struct OperatorList {
    search: String,
}

enum Origin {
    Editor,
    Personal(PathBuf),
    BuiltIn(&'static Operator),
}

struct Item {
    name: String,
    remark: &'static str,
    help: String,
    origin: Origin,
    is_chosen: bool,
}

impl Item {
    /// Lower is better.
    fn rank(&self, wanted: &str) -> Option<u8> {
        let name = self.name.to_lowercase();
        let is_described = || {
            matches!(self.origin, Origin::BuiltIn(_)) && self.help.to_lowercase().contains(wanted)
        };
        match name.find(wanted) {
            Some(0) => Some(0),
            Some(_) => Some(1),
            None => is_described().then_some(2),
        }
    }
}

impl OperatorList {
    pub fn show(&mut self, ui: &mut Ui, live: &mut Live, workspace: &mut Workspace) {
        section(ui, "Operators");
        let search = egui::TextEdit::singleline(&mut self.search).hint_text("Search");
        let search = ui.add(search.desired_width(f32::INFINITY));
        set_label(&search, "Search operators");
        let wanted = self.search.trim().to_lowercase();
        let mut found: Vec<_> =
            items(live).filter_map(|item| Some((item.rank(&wanted)?, item))).collect();
        found.sort_by_key(|(rank, _)| *rank);
        if found.is_empty() {
            ui.weak("No operator matches.");
        }

        let is_entered = is_entered(&search) && ui.input(|input| input.modifiers.is_none());
        let mut taken =
            found.first().map(|(_, item)| item).filter(|_| is_entered && !wanted.is_empty());
        let is_newly_chosen =
            super::has_changed(ui, "chosen operator", live.form.operator.name().to_owned());
        let height = (0.36 * ui.ctx().content_rect().height() - 100.0).max(110.0);
        egui::ScrollArea::vertical().id_salt("list").max_height(height).show(ui, |ui| {
            ui.spacing_mut().item_spacing.y = 1.0;
            for (_, item) in &found {
                let response =
                    entry(ui, item.is_chosen, &item.name, item.remark).on_hover_text(&item.help);
                if item.is_chosen && is_newly_chosen {
                    response.scroll_to_me(None);
                }
                if response.clicked() {
                    taken = Some(item);
                }
            }
        });
        match taken.map(|item| &item.origin) {
            Some(Origin::Editor) => live.choose_editor(),
            Some(Origin::Personal(path)) => {
                let needs_mending = live.choose_file(path, workspace);
                if needs_mending {
                    Action::ShowKernel.request(ui.ctx());
                }
            }
            Some(Origin::BuiltIn(operator)) => live.choose((*operator).clone()),
            None => {}
        }
    }
}

/// The user's own, then those that compute, then the edits.
fn items(live: &Live) -> impl Iterator<Item = Item> {
    let chosen = Some(&live.form.operator).filter(|_| !live.is_editor_chosen);
    let has_editor = live.is_editor_chosen || live.editor.is_edited() || live.editor.path.is_some();
    let editor = has_editor.then(|| Item {
        name: live.editor.name.clone(),
        remark: "editor",
        help: "The text in the Kernel tab".into(),
        origin: Origin::Editor,
        is_chosen: live.is_editor_chosen,
    });
    let personal = live.personal.iter().filter(|(_, path)| Some(path) != live.editor.path.as_ref());
    let personal = personal.map(move |(name, path)| Item {
        name: name.clone(),
        remark: "yours",
        help: path.to_string_lossy().into(),
        origin: Origin::Personal(path.clone()),
        is_chosen: chosen.and_then(|chosen| chosen.kernel()?.path()) == Some(path),
    });
    // Only the viewport's tools can fill in that one.
    let mut built_in: Vec<_> =
        Operator::all().iter().filter(|found| found.name() != "select_view").collect();
    built_in.sort_by_key(|operator| operator.is_edit);
    let built_in = built_in.into_iter().map(move |operator| Item {
        name: operator.name().into(),
        remark: if operator.is_edit { "edit" } else { "" },
        help: operator.description().into(),
        origin: Origin::BuiltIn(operator),
        is_chosen: chosen
            .is_some_and(|chosen| chosen.is_built_in && chosen.name() == operator.name()),
    });
    editor.into_iter().chain(personal).chain(built_in)
}
