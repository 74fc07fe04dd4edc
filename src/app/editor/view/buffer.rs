//! The field's cursor, which egui counts in characters, as a range of bytes.

use std::ops::Range;

use egui::text::{CCursor, CCursorRange};
use egui::text_edit::{TextEditOutput, TextEditState};
use egui::{Id, Rect, Ui};

/// The text of one tab, with its selection in bytes.
pub(super) struct Buffer<'a> {
    pub id: Id,
    pub text: &'a mut String,
    pub selection: Range<usize>,
}

impl<'a> Buffer<'a> {
    pub fn load(ui: &Ui, id: Id, text: &'a mut String) -> Self {
        let range = TextEditState::load(ui.ctx(), id).and_then(|state| state.cursor.char_range());
        let byte =
            |at: CCursor| text.char_indices().nth(at.index.0).map_or(text.len(), |found| found.0);
        let [start, end] = range.map_or([0; 2], |range| range.sorted_cursors().map(byte));
        Self { id, text, selection: start..end }
    }

    pub fn cursor(&self, byte: usize) -> CCursor {
        CCursor::new(self.text[..byte].chars().count())
    }

    pub fn select(&mut self, ui: &Ui, selection: Range<usize>) {
        let mut state = TextEditState::load(ui.ctx(), self.id).unwrap_or_default();
        state.cursor.set_char_range(Some(CCursorRange::two(
            self.cursor(selection.start),
            self.cursor(selection.end),
        )));
        state.store(ui.ctx(), self.id);
        self.selection = selection;
    }

    pub fn edit(&mut self, ui: &Ui, edit: impl FnOnce(&mut String, Range<usize>) -> Range<usize>) {
        let selection = edit(self.text, self.selection.clone());
        self.select(ui, selection);
    }

    pub fn place(&self, output: &TextEditOutput, range: &Range<usize>) -> Rect {
        let [start, end] =
            [range.start, range.end].map(|at| output.galley.pos_from_cursor(self.cursor(at)));
        start.union(end).translate(output.galley_pos.to_vec2())
    }
}
