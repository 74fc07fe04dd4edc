//! A text field for code, with line numbers and the compiler's complaints on their lines.

use egui::text::{CCursor, CCursorRange};
use egui::text_edit::TextEditOutput;
use egui::{Align2, FontId, Margin, Rect, TextBuffer, TextEdit, Ui, pos2, vec2};

use super::highlight::highlighted;
use crate::app::shell::widgets::set_label;

const GUTTER: i8 = 44;

#[derive(Default)]
pub struct CodeView {
    /// The line to put the cursor on at the next frame.
    pub wanted_line: Option<usize>,
    pub wants_focus: bool,
    pub has_focus: bool,
}

impl CodeView {
    /// Whether the text was changed. `mistakes` are lines, from 1, with their messages.
    pub fn show(
        &mut self,
        ui: &mut Ui,
        height: f32,
        text: &mut String,
        mistakes: &[(usize, &str)],
    ) -> bool {
        let frame = egui::Frame::new().fill(ui.visuals().extreme_bg_color).corner_radius(4);
        let area = egui::ScrollArea::both()
            .id_salt("code")
            .max_height(height)
            .min_scrolled_height(0.0)
            .auto_shrink(false);
        frame.show(ui, |ui| area.show(ui, |ui| self.field(ui, text, mistakes)).inner).inner
    }

    fn field(&mut self, ui: &mut Ui, text: &mut String, mistakes: &[(usize, &str)]) -> bool {
        let font = FontId::monospace(13.0);
        let mut layouter = |ui: &Ui, text: &dyn TextBuffer, _| {
            let job = highlighted(text.as_str(), &font, ui.visuals());
            ui.fonts_mut(|fonts| fonts.layout_job(job))
        };
        let margin = Margin { left: GUTTER, right: 6, top: 6, bottom: 6 };
        let field = TextEdit::multiline(text)
            .id(egui::Id::unique("kernel source"))
            .code_editor()
            .font(font.clone())
            .layouter(&mut layouter);
        let field =
            field.frame(egui::Frame::new().inner_margin(margin)).min_size(ui.available_size());
        let mut output = field.desired_width(ui.available_width()).show(ui);
        let is_changed = output.response.changed();
        set_label(&output.response, "Kernel source");
        if std::mem::take(&mut self.wants_focus) {
            output.response.request_focus();
        }
        self.has_focus = output.response.has_focus();
        annotate(ui, &output, &font, mistakes);

        let is_new_line = is_changed && ui.input(|input| input.key_pressed(egui::Key::Enter));
        let mut cursor =
            output.cursor_range.filter(|_| is_new_line).map(|at| indent(text, at.primary));
        if let Some(line) = self.wanted_line.take() {
            let before = text.split_inclusive('\n').take(line - 1).map(|line| line.chars().count());
            let start = *cursor.insert(CCursor::new(before.sum::<usize>()));
            let place = output.galley.pos_from_cursor(start).translate(output.galley_pos.to_vec2());
            ui.scroll_to_rect(place.expand(GUTTER.into()), None);
            output.response.request_focus();
        }
        if let Some(cursor) = cursor {
            output.state.cursor.set_char_range(Some(CCursorRange::one(cursor)));
            output.state.store(ui.ctx(), output.response.id);
        }
        is_changed
    }
}

/// Indents the line that starts at `cursor` as the one before, and gives the cursor after that.
fn indent(text: &mut String, cursor: CCursor) -> CCursor {
    let at = text.char_indices().nth(cursor.index.0).map_or(text.len(), |found| found.0);
    let previous = text[..at]
        .strip_suffix('\n')
        .and_then(|before| before.rsplit('\n').next())
        .unwrap_or_default();
    let mut space: String = previous.chars().take_while(|c| matches!(c, ' ' | '\t')).collect();
    if previous.trim_end().ends_with('{') {
        space += "    ";
    }
    text.insert_str(at, &space);
    cursor + space.len()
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
