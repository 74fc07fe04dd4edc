//! A text field for code, with line numbers and the compiler's complaints on their lines.

mod buffer;
mod keys;

use std::collections::VecDeque;
use std::ops::Range;

use buffer::Buffer;
use egui::text_edit::TextEditOutput;
use egui::{Align2, Event, FontId, Id, Margin, Rect, TextBuffer, TextEdit, Ui, pos2, vec2};

use super::completion::Completion;
use super::highlight::highlighted;
use super::search::Search;
use super::{KernelText, edits};
use crate::app::shell::widgets::set_label;
use crate::mesh::Mesh;

const GUTTER: i8 = 44;

#[derive(Default)]
pub struct CodeView {
    /// The line to put the cursor on at the next frame.
    pub wanted_line: Option<usize>,
    pub wants_focus: bool,
    pub wants_comment: bool,
    pub has_focus: bool,
    pub is_visible: bool,
    search: Search,
    /// Keys that were pressed after one that the field has yet to act on.
    waiting: VecDeque<Event>,
    offer: Option<Offer>,
}

/// While completions are offered.
#[derive(Clone, Copy, Default)]
struct Offer {
    is_asked: bool,
    /// Enter takes it only if the arrows have chosen it.
    chosen: Option<usize>,
}

impl CodeView {
    pub fn open_search(&mut self) {
        (self.search.is_open, self.search.wants_focus) = (true, true);
    }

    /// Whether some keys have yet to reach the text.
    pub fn is_behind(&self) -> bool {
        self.is_visible && !self.waiting.is_empty()
    }

    /// Leaves `room_below`, and tells whether the text was changed. `mistakes` are lines, from 1, with
    /// their messages.
    pub fn show(
        &mut self,
        ui: &mut Ui,
        room_below: f32,
        kernel: &mut KernelText,
        mistakes: &[(usize, &str)],
        mesh: Option<&Mesh>,
    ) -> bool {
        self.is_visible = true;
        let before = kernel.text.clone();
        let mut buffer =
            Buffer::load(ui, Id::unique(("kernel source", kernel.serial)), &mut kernel.text);
        let mut revealed = self.find(ui, &mut buffer);
        let (selection, length) = (buffer.selection.clone(), buffer.text.len());
        self.take_keys(ui, &mut buffer, mesh);
        if std::mem::take(&mut self.wants_comment) {
            buffer.edit(ui, edits::toggle_comment);
            self.wants_focus = true;
        }
        if let Some(line) = self.wanted_line.take() {
            let start = buffer.text.split_inclusive('\n').take(line - 1).map(str::len).sum();
            buffer.select(ui, start..start);
            (self.wants_focus, revealed) = (true, Some(start..start));
        }
        if (&selection, length) != (&buffer.selection, buffer.text.len()) {
            revealed = Some(buffer.selection.end..buffer.selection.end);
        }
        let frame = egui::Frame::new().fill(ui.visuals().extreme_bg_color).corner_radius(4);
        let area = egui::ScrollArea::both()
            .id_salt(("code", kernel.serial))
            .max_height(ui.available_height() - room_below)
            .min_scrolled_height(0.0)
            .auto_shrink(false);
        frame.show(ui, |ui| area.show(ui, |ui| self.field(ui, buffer, revealed, mistakes, mesh)));
        kernel.text != before
    }

    /// Shows the search bar, and gives the match to scroll to.
    fn find(&mut self, ui: &mut Ui, buffer: &mut Buffer) -> Option<Range<usize>> {
        if self.search.wants_focus {
            let selected = &buffer.text[buffer.selection.clone()];
            if !selected.is_empty() && !selected.contains('\n') {
                self.search.wanted = selected.into();
            }
            self.search.from = buffer.selection.start;
        }
        let searched = self.search.show(ui, buffer.text);
        let (all, current) = self.search.matches(buffer.text);
        if searched.has_replaced {
            buffer.select(ui, self.search.from..self.search.from);
        }
        if searched.has_closed {
            (self.search.is_open, self.wants_focus) = (false, true);
            all.get(current).into_iter().for_each(|found| buffer.select(ui, found.clone()));
        }
        all.get(current).cloned().filter(|_| searched.has_moved)
    }

    fn completion(&self, buffer: &Buffer, mesh: Option<&Mesh>) -> Option<(Completion, usize)> {
        let Offer { is_asked, chosen } = self.offer.filter(|_| buffer.selection.is_empty())?;
        let completion = Completion::at(buffer.text, buffer.selection.end, mesh, is_asked)?;
        let chosen = chosen.unwrap_or(0).min(completion.candidates.len() - 1);
        Some((completion, chosen))
    }

    fn field(
        &mut self,
        ui: &mut Ui,
        buffer: Buffer,
        revealed: Option<Range<usize>>,
        mistakes: &[(usize, &str)],
        mesh: Option<&Mesh>,
    ) {
        let font = FontId::monospace(13.0);
        let mut layouter = |ui: &Ui, text: &dyn TextBuffer, _| {
            let job = highlighted(text.as_str(), &font, ui.visuals());
            ui.fonts_mut(|fonts| fonts.layout_job(job))
        };
        let margin = Margin { left: GUTTER, right: 6, top: 6, bottom: 6 };
        let field = TextEdit::multiline(buffer.text)
            .id(buffer.id)
            .code_editor()
            .font(font.clone())
            .layouter(&mut layouter);
        let field =
            field.frame(egui::Frame::new().inner_margin(margin)).min_size(ui.available_size());
        let output = field.desired_width(ui.available_width()).show(ui);
        set_label(&output.response, "Kernel source");
        if std::mem::take(&mut self.wants_focus) {
            output.response.request_focus();
        }
        self.has_focus = output.response.has_focus();
        annotate(ui, &output, &font, mistakes);

        let mut buffer = Buffer::load(ui, buffer.id, buffer.text);
        if let Some(range) = revealed {
            let range = if output.response.changed() { buffer.selection.clone() } else { range };
            let mut place = buffer.place(&output, &range).expand2(vec2(GUTTER.into(), 18.0));
            // The line numbers come back into view if they fit.
            if place.right() - output.response.rect.left() < ui.clip_rect().width() {
                place.min.x = output.response.rect.left();
            }
            ui.scroll_to_rect(place, None);
        }
        self.mark_matches(ui, &buffer, &output);
        self.offer
            .take_if(|_| output.response.is_pointer_button_down_on() || output.response.clicked());
        if let Some((completion, chosen)) = self.completion(&buffer, mesh) {
            let place = buffer.place(&output, &buffer.selection).left_bottom();
            if let Some(clicked) = completion.show(ui, place, chosen) {
                buffer.edit(ui, |text, _| completion.accept(text, clicked));
                (self.offer, self.wants_focus) = (None, true);
                ui.ctx().request_repaint();
            }
            // Escape is to close the list, and not to leave the editor.
            let kept = egui::EventFilter {
                tab: true,
                horizontal_arrows: true,
                vertical_arrows: true,
                escape: true,
            };
            ui.memory_mut(|memory| memory.set_focus_lock_filter(buffer.id, kept));
        }
        self.offer.take_if(|_| !self.has_focus);
    }

    fn mark_matches(&self, ui: &Ui, buffer: &Buffer, output: &TextEditOutput) {
        const MOST_MARKED: usize = 500;
        let (all, current) = self.search.matches(buffer.text);
        for (at, found) in
            all.iter().enumerate().skip(current.saturating_sub(MOST_MARKED / 2)).take(MOST_MARKED)
        {
            let color =
                ui.visuals().warn_fg_color.gamma_multiply(if at == current { 0.45 } else { 0.18 });
            ui.painter().rect_filled(buffer.place(output, found), 2.0, color);
        }
    }
}

fn annotate(ui: &Ui, output: &TextEditOutput, font: &FontId, mistakes: &[(usize, &str)]) {
    let (painter, visuals, whole) = (ui.painter(), ui.visuals(), output.response.rect);
    // Lines never wrap, so each is one row.
    for (line, row) in (1..).zip(&output.galley.rows) {
        let row = row.rect().translate(output.galley_pos.to_vec2());
        if !ui.clip_rect().y_range().intersects(row.y_range()) {
            continue;
        }
        let mut color = visuals.weak_text_color().gamma_multiply(0.7);
        if let Some((_, message)) = mistakes.iter().find(|mistake| mistake.0 == line) {
            color = visuals.error_fg_color;
            painter.rect_filled(
                Rect::from_x_y_ranges(whole.x_range(), row.y_range()),
                0.0,
                color.gamma_multiply(0.14),
            );
            painter.text(
                row.right_center() + vec2(24.0, 0.0),
                Align2::LEFT_CENTER,
                message,
                FontId::proportional(12.0),
                color,
            );
        }
        let place = pos2(whole.left() + f32::from(GUTTER) - 12.0, row.center().y);
        painter.text(place, Align2::RIGHT_CENTER, line, font.clone(), color);
    }
}
