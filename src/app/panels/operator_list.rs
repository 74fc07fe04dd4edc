//! The operators to choose from, in their groups, and their search field.

use std::path::PathBuf;

use egui::{Response, RichText, Ui};

use super::{entry, fold_mark, is_entered, section, set_label};
use crate::app::{Action, Live, Workspace};
use crate::ops::{GROUPS, Operator, Wording, search};

const OWN_GROUP: &str = "Your kernels";

#[derive(Default)]
pub struct OperatorList {
    search: String,
    open_groups: Vec<&'static str>,
}

enum Origin {
    Editor,
    Personal(PathBuf),
    BuiltIn(&'static Operator),
}

/// An operator that can be chosen.
pub struct Item {
    name: String,
    group: &'static str,
    origin: Origin,
    is_chosen: bool,
}

impl Item {
    /// The user's own, and then the built-in ones by group.
    pub fn all(live: &Live) -> Vec<Self> {
        let chosen = Some(&live.form.operator).filter(|_| !live.is_editor_chosen);
        let has_editor =
            live.is_editor_chosen || live.editor.is_edited() || live.editor.path.is_some();
        let editor = has_editor.then(|| Self {
            name: live.editor.name.clone(),
            group: OWN_GROUP,
            origin: Origin::Editor,
            is_chosen: live.is_editor_chosen,
        });
        let personal =
            live.personal.iter().filter(|(_, path)| Some(path) != live.editor.path.as_ref());
        let personal = personal.map(|(name, path)| Self {
            name: name.clone(),
            group: OWN_GROUP,
            origin: Origin::Personal(path.clone()),
            is_chosen: chosen.and_then(|chosen| chosen.kernel()?.path()) == Some(path),
        });
        let built_in = GROUPS
            .iter()
            .flat_map(|group| group.operators().map(|operator| (group.title, operator)));
        // Only the viewport's tools can fill in that one.
        let built_in =
            built_in.filter(|found| found.1.name() != "select_view").map(|(group, operator)| {
                Self {
                    name: operator.name().into(),
                    group,
                    origin: Origin::BuiltIn(operator),
                    is_chosen: chosen.is_some_and(|chosen| {
                        chosen.is_built_in && chosen.name() == operator.name()
                    }),
                }
            });
        editor.into_iter().chain(personal).chain(built_in).collect()
    }

    pub fn wording(&self) -> Wording<'_> {
        match self.origin {
            Origin::BuiltIn(operator) => operator.wording(),
            _ => Wording { names: [&self.name, ""], ..Wording::default() },
        }
    }

    pub fn title(&self) -> &str {
        if let Origin::BuiltIn(operator) = self.origin { operator.title() } else { &self.name }
    }

    /// What the history and the command line call it, or where it comes from.
    pub fn remark(&self) -> &str {
        match self.origin {
            Origin::Editor => "editor",
            Origin::Personal(_) => "yours",
            Origin::BuiltIn(_) => &self.name,
        }
    }

    pub fn help(&self) -> String {
        match &self.origin {
            Origin::Editor => "The text in the kernel editor".into(),
            Origin::Personal(path) => path.to_string_lossy().into(),
            Origin::BuiltIn(operator) => match operator.synonyms() {
                "" => operator.description().into(),
                others => format!("{}\nAlso known as: {others}.", operator.description()),
            },
        }
    }

    /// Brings it into the form. Tells whether it could.
    pub fn choose(
        &self,
        context: &egui::Context,
        live: &mut Live,
        workspace: &mut Workspace,
    ) -> bool {
        match &self.origin {
            Origin::Editor => live.choose_editor(),
            Origin::Personal(path) if live.choose_file(path, workspace) => {
                Action::ShowKernel.request(context);
                return false;
            }
            Origin::Personal(_) => {}
            Origin::BuiltIn(operator) => live.choose((*operator).clone()),
        }
        true
    }

    fn row(&self, ui: &mut Ui) -> Response {
        let plain = |text: &str| text.to_lowercase().replace([' ', '-'], "_");
        let is_implied = plain(self.title()).starts_with(self.remark());
        let fits =
            7.0 * (self.title().len() + self.remark().len()) as f32 + 10.0 < ui.available_width();
        let response = entry(
            ui,
            self.is_chosen,
            self.title(),
            if fits && !is_implied { self.remark() } else { "" },
        );
        set_label(&response, &self.name);
        response.on_hover_ui(|ui| _ = ui.label(self.help()))
    }
}

impl OperatorList {
    /// It ends at `bottom`, if that leaves it some rows.
    pub fn show(&mut self, ui: &mut Ui, bottom: f32, live: &mut Live, workspace: &mut Workspace) {
        section(ui, "Operators");
        let field = egui::TextEdit::singleline(&mut self.search)
            .hint_text("Search, as in simplify or repair");
        let field = ui.add(field.desired_width(f32::INFINITY));
        set_label(&field, "Search operators");
        let is_searching = !self.search.trim().is_empty();
        let found = search(&self.search, Item::all(live), Item::wording);
        let is_entered = is_entered(&field) && ui.input(|input| input.modifiers.is_none());
        let mut taken = found.first().filter(|_| is_entered && is_searching);
        let is_newly_chosen = super::has_changed(
            ui,
            "chosen operator",
            (live.form.operator.name().to_owned(), is_searching),
        );
        let height = (bottom - ui.cursor().top()).max(90.0);
        let list = egui::ScrollArea::vertical()
            .id_salt("list")
            .max_height(height)
            .min_scrolled_height(height);
        list.auto_shrink(false).show(ui, |ui| {
            ui.spacing_mut().item_spacing.y = 1.0;
            if found.is_empty() {
                ui.weak("No operator matches.");
            }
            for members in found.chunk_by(|a, b| is_searching || a.group == b.group) {
                // At the start all groups are closed, so that their headings can all be seen.
                let reveals = is_newly_chosen
                    && ui.ctx().cumulative_frame_nr() > 0
                    && members.iter().any(|item| item.is_chosen);
                if !is_searching && !self.heading(ui, members, reveals) {
                    continue;
                }
                for item in members {
                    let row = ui.horizontal(|ui| {
                        ui.add_space(if is_searching { 0.0 } else { 10.0 });
                        item.row(ui)
                    });
                    if item.is_chosen && is_newly_chosen {
                        row.inner.scroll_to_me(None);
                    }
                    taken = taken.or(row.inner.clicked().then_some(item));
                }
            }
        });
        taken.into_iter().for_each(|item| _ = item.choose(ui.ctx(), live, workspace));
    }

    /// Tells whether the group is open.
    fn heading(&mut self, ui: &mut Ui, members: &[Item], opens: bool) -> bool {
        let group = members[0].group;
        let heading = entry(
            ui,
            false,
            RichText::new(format!("   {group}")).strong(),
            &members.len().to_string(),
        );
        set_label(&heading, &format!("Group {group}"));
        let is_open = opens || self.open_groups.contains(&group) != heading.clicked();
        self.open_groups.retain(|&other| other != group);
        self.open_groups.extend(is_open.then_some(group));
        fold_mark(ui, heading.rect.left_center() + egui::vec2(8.0, 0.0), !is_open);
        is_open
    }
}
