//! One field that finds every command and operator.

use egui::{Align2, Key, Modifiers, RichText, vec2};

use super::operator_list::Item;
use super::{entry, set_label};
use crate::app::{Action, Live, Workspace, theme};
use crate::ops::{Wording, search};

#[derive(Default)]
pub struct Palette {
    is_open: bool,
    query: String,
    chosen: usize,
}

enum Choice {
    Operator(Item),
    Action(Action),
}

impl Choice {
    fn wording(&self) -> Wording<'_> {
        match self {
            Self::Operator(item) => item.wording(),
            Self::Action(action) => Wording {
                names: [action.label(), ""],
                related: [action.description(), ""],
                description: "",
            },
        }
    }
}

impl Palette {
    pub fn open(&mut self) {
        *self = Self { is_open: true, ..Self::default() };
    }

    pub fn show(&mut self, context: &egui::Context, live: &mut Live, workspace: &mut Workspace) {
        if !self.is_open {
            return;
        }
        let area = egui::Modal::default_area(egui::Id::unique("palette"))
            .anchor(Align2::CENTER_TOP, vec2(0.0, 60.0));
        let modal = theme::modal(context, "palette").area(area).show(context, |ui| {
            ui.set_width(480.0);
            let pressed =
                |modifiers, key| ui.input_mut(|input| input.count_and_consume_key(modifiers, key));
            let [up, down] =
                [Key::ArrowUp, Key::ArrowDown].map(|key| pressed(Modifiers::NONE, key));
            let [runs, is_entered] =
                [Modifiers::COMMAND, Modifiers::NONE].map(|held| pressed(held, Key::Enter) > 0);
            let field =
                egui::TextEdit::singleline(&mut self.query).hint_text("A command or an operator");
            let field = ui.add(field.desired_width(f32::INFINITY).margin(vec2(8.0, 6.0)));
            set_label(&field, "Command or operator");
            field.request_focus();

            let actions =
                Action::all().filter(|&action| action != Action::Palette).map(Choice::Action);
            let all = Item::all(live).into_iter().map(Choice::Operator).chain(actions);
            let mut found = search(&self.query, all, Choice::wording);
            let start = if field.changed() { 0 } else { self.chosen };
            self.chosen = (start + down).saturating_sub(up).min(found.len().saturating_sub(1));
            let clicked = self.list(ui, &found, field.changed() || up + down > 0);
            let taken = clicked
                .or((runs || is_entered).then_some(self.chosen))
                .filter(|&at| at < found.len());
            taken.map(|at| (found.swap_remove(at), runs))
        });
        self.is_open = modal.inner.is_none() && !modal.should_close();
        match modal.inner {
            Some((Choice::Action(action), _)) => action.request(context),
            Some((Choice::Operator(item), runs)) if item.choose(context, live, workspace) => {
                (if runs { Action::Run } else { Action::ShowForm }).request(context)
            }
            _ => {}
        }
    }

    /// Gives the one that was clicked.
    fn list(&self, ui: &mut egui::Ui, found: &[Choice], has_moved: bool) -> Option<usize> {
        let mut clicked = None;
        let list = egui::ScrollArea::vertical().max_height(290.0).min_scrolled_height(290.0);
        list.auto_shrink(false).show(ui, |ui| {
            ui.spacing_mut().item_spacing.y = 1.0;
            for (at, choice) in found.iter().enumerate() {
                let row = match choice {
                    Choice::Operator(item) => {
                        entry(ui, at == self.chosen, item.title(), item.remark())
                    }
                    Choice::Action(action) => {
                        entry(ui, at == self.chosen, action.label(), &action.keys(ui.ctx()))
                    }
                };
                if at == self.chosen && has_moved {
                    row.scroll_to_me(None);
                }
                clicked = clicked.or(row.clicked().then_some(at));
            }
        });
        ui.separator();
        let help = match found.get(self.chosen) {
            Some(Choice::Operator(item)) => {
                item.help() + "\nEnter opens its form, and Ctrl+Enter runs it."
            }
            Some(Choice::Action(action)) => format!("{}.", action.description()),
            None => "Nothing matches.".into(),
        };
        ui.label(RichText::new(help).weak().size(12.5));
        clicked
    }
}
