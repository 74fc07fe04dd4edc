//! The editor's bar for finding and replacing.

use std::ops::Range;

use egui::{Key, Response, TextEdit, Ui, vec2};

use crate::app::shell::icons::{Icon, icon_button};
use crate::app::shell::widgets::{is_entered, set_label};

#[derive(Default)]
pub struct Search {
    pub is_open: bool,
    pub wants_focus: bool,
    pub wanted: String,
    replacement: String,
    minds_case: bool,
    /// The current match is the first from here on.
    pub from: usize,
}

/// What the user has just done in the bar.
#[derive(Default)]
pub struct Searched {
    pub has_moved: bool,
    pub has_replaced: bool,
    pub has_closed: bool,
}

impl Search {
    /// In bytes, with the index of the current one.
    pub fn matches(&self, text: &str) -> (Vec<Range<usize>>, usize) {
        if !self.is_open || self.wanted.is_empty() {
            return (Vec::new(), 0);
        }
        // This keeps every byte in its place.
        let fold =
            |text: &str| if self.minds_case { text.into() } else { text.to_ascii_lowercase() };
        let all = Vec::from_iter(
            fold(text).match_indices(&fold(&self.wanted)).map(|(at, found)| at..at + found.len()),
        );
        let current = all.iter().position(|found| found.start >= self.from).unwrap_or(0);
        (all, current)
    }

    pub fn show(&mut self, ui: &mut Ui, text: &mut String) -> Searched {
        let mut searched = Searched::default();
        if self.is_open {
            ui.horizontal_wrapped(|ui| {
                ui.spacing_mut().item_spacing.x = 4.0;
                let fields = [
                    self.finding(ui, text, &mut searched),
                    self.replacing(ui, text, &mut searched),
                ];
                let is_escaped = fields.iter().any(Response::lost_focus)
                    && ui.input(|input| input.key_pressed(Key::Escape));
                searched.has_closed =
                    icon_button(ui, Icon::Close, "Close the search", vec2(20.0, 21.0), false)
                        .clicked()
                        || is_escaped;
            });
        }
        searched
    }

    fn finding(&mut self, ui: &mut Ui, text: &str, searched: &mut Searched) -> Response {
        let mut field =
            TextEdit::singleline(&mut self.wanted).hint_text("Find").desired_width(130.0).show(ui);
        set_label(&field.response, "Text to find");
        if std::mem::take(&mut self.wants_focus) {
            field.response.request_focus();
            field
                .state
                .cursor
                .set_char_range(Some(egui::text::CCursorRange::select_all(&field.galley)));
            field.state.store(ui.ctx(), field.response.id);
        }
        let field = field.response.response;
        let (all, current) = self.matches(text);
        let count = if all.is_empty() {
            "none".into()
        } else {
            format!("{} of {}", current + 1, all.len())
        };
        ui.add_sized([52.0, 21.0], egui::Label::new(egui::RichText::new(count).weak()));
        let (is_entered, goes_back) = (is_entered(&field), ui.input(|input| input.modifiers.shift));
        let previous = ui.button("Previous").clicked() || is_entered && goes_back;
        if (ui.button("Next").clicked() || is_entered || previous) && !all.is_empty() {
            self.from = all[(current + if previous { all.len() - 1 } else { 1 }) % all.len()].start;
            searched.has_moved = true;
        }
        if is_entered {
            field.request_focus();
        }
        searched.has_moved |= field.changed()
            | ui.toggle_value(&mut self.minds_case, "Aa").on_hover_text("Match case").changed();
        field
    }

    fn replacing(&mut self, ui: &mut Ui, text: &mut String, searched: &mut Searched) -> Response {
        let field = ui.add(
            TextEdit::singleline(&mut self.replacement)
                .hint_text("Replace with")
                .desired_width(130.0),
        );
        set_label(&field, "Replacement");
        let (all, current) = self.matches(text);
        let [one, every] = ["Replace", "Replace all"]
            .map(|label| ui.add_enabled(!all.is_empty(), egui::Button::new(label)).clicked());
        if is_entered(&field) {
            field.request_focus();
        }
        let chosen = all
            .iter()
            .enumerate()
            .filter(|found| every || found.0 == current && (one || is_entered(&field)));
        for (_, found) in chosen.rev() {
            text.replace_range(found.clone(), &self.replacement);
            self.from = found.start + self.replacement.len();
            (searched.has_replaced, searched.has_moved) = (true, true);
        }
        field
    }
}
