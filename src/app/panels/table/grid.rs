//! The table's heading, its rows in view, and a scroll bar that can tell millions of rows apart.

use std::ops::Range;

use egui::{Align2, Color32, FontId, Painter, Rect, Sense, Ui, UiBuilder, vec2};

use super::Page;
use crate::analysis::table::ColumnId;
use crate::app::panels::{describe, is_entered, set_label};
use crate::mesh::Domain;

const ROW: f32 = 19.0;
const INDEX_WIDTH: f32 = 76.0;
const BAR_WIDTH: f32 = 12.0;
const CHARACTER: f32 = 7.3;

/// Below the heading, and above room for a horizontal scroll bar.
pub fn rows_that_fit(ui: &Ui) -> usize {
    (((ui.available_height() - ROW - 6.0) / ROW) as usize).max(1)
}

pub struct View<'a> {
    pub domain: Domain,
    pub columns: &'a [ColumnId],
    pub rows: usize,
    /// With its first row.
    pub page: Option<(usize, &'a Page)>,
    pub selected: Range<usize>,
    pub picked: Option<u32>,
}

/// A cell whose value is being typed.
pub struct Typing {
    pub element: u32,
    pub column: ColumnId,
    pub text: String,
    pub is_entered: bool,
}

#[derive(Clone, Copy)]
struct Row<'a> {
    /// On the sheet.
    line: usize,
    /// Among all rows.
    number: usize,
    element: u32,
    texts: &'a [String],
}

/// Where the cells lie. Line 0 is the heading, and column 0 holds the elements' numbers.
struct Sheet {
    area: Rect,
    widths: Vec<f32>,
    painter: Painter,
}

impl Sheet {
    fn new(ui: &mut Ui, columns: &[ColumnId], page: &Page, visible: usize) -> Self {
        let mut widths = vec![INDEX_WIDTH];
        for (at, column) in columns.iter().enumerate() {
            let longest = page.cells.iter().map(|row| row[at].len()).max().unwrap_or(0);
            // Most numbers are no longer than this, so columns hold still while the rows scroll.
            let characters = longest.max(column.title.chars().count() + 2).max(13);
            widths.push(CHARACTER * characters as f32 + 14.0);
        }
        let width = widths.iter().sum::<f32>().max(ui.available_width());
        let (area, _) =
            ui.allocate_exact_size(vec2(width, ROW * (visible + 1) as f32), Sense::hover());
        Self { area, widths, painter: ui.painter_at(area) }
    }

    fn cell(&self, line: usize, column: usize) -> Rect {
        let offset = vec2(self.widths[..column].iter().sum(), ROW * line as f32);
        Rect::from_min_size(self.area.min + offset, vec2(self.widths[column], ROW))
    }

    fn write(&self, line: usize, column: usize, text: &str, color: Color32) {
        let end = self.cell(line, column).right_center() - vec2(8.0, 0.0);
        self.painter.text(end, Align2::RIGHT_CENTER, text, FontId::monospace(12.0), color);
    }
}

impl View<'_> {
    /// Gives the row and element that were clicked.
    pub fn show(
        &self,
        ui: &mut Ui,
        top: &mut f64,
        sort: &mut Option<(ColumnId, bool)>,
        typing: &mut Option<Typing>,
    ) -> Option<(usize, u32)> {
        let whole = ui.available_rect_before_wrap();
        let visible = rows_that_fit(ui);
        let (area, bar) = whole.split_left_right_at_x(whole.right() - BAR_WIDTH);
        if ui.rect_contains_pointer(whole) {
            *top -= f64::from(
                ui.input_mut(|input| std::mem::take(&mut input.smooth_scroll_delta.y)) / ROW,
            );
        }
        self.scroll_bar(ui, bar.with_min_y(bar.top() + ROW), top, visible);
        let cells = |ui: &mut Ui| {
            let (first, page) = self.page?;
            let sheet = Sheet::new(ui, self.columns, page, visible);
            if self.heading(ui, &sheet, sort) {
                *top = 0.0;
            }
            let mut clicked = None;
            for (line, (&element, texts)) in
                (1..=visible).zip(page.elements.iter().zip(&page.cells))
            {
                let row = Row { line, number: first + line - 1, element, texts };
                if self.row(ui, &sheet, row, typing) {
                    clicked = Some((row.number, element));
                }
            }
            clicked
        };
        let body = ui.scope_builder(UiBuilder::new().max_rect(area), |ui| {
            egui::ScrollArea::horizontal().auto_shrink(false).show(ui, cells).inner
        });
        body.inner
    }

    fn scroll_bar(&self, ui: &Ui, track: Rect, top: &mut f64, visible: usize) {
        let hidden = self.rows.saturating_sub(visible) as f64;
        let length = (track.height() * visible as f32 / self.rows.max(1) as f32)
            .clamp(24f32.min(track.height()), track.height().max(24.0));
        let response = ui.interact(track, ui.scope_id().with("bar"), Sense::click_and_drag());
        let travel = (track.height() - length).max(1.0);
        if let Some(pointer) = response.interact_pointer_pos() {
            *top = hidden * f64::from((pointer.y - track.top() - length / 2.0) / travel);
        }
        *top = top.clamp(0.0, hidden);
        if hidden > 0.0 {
            let handle = Rect::from_min_size(
                track.min + vec2(3.0, travel * (*top / hidden) as f32),
                vec2(BAR_WIDTH - 4.0, length),
            );
            ui.painter().rect_filled(
                handle,
                4.0,
                ui.style().interact(&response).fg_stroke.color.gamma_multiply(0.4),
            );
        }
    }

    /// Whether the order was changed.
    fn heading(&self, ui: &Ui, sheet: &Sheet, sort: &mut Option<(ColumnId, bool)>) -> bool {
        let visuals = ui.visuals();
        let mut is_changed = false;
        for (at, column) in [None].into_iter().chain(self.columns.iter().map(Some)).enumerate() {
            let title = column.map_or(self.domain.name(), |column| &column.title);
            let response =
                ui.interact(sheet.cell(0, at), ui.scope_id().with(("heading", at)), Sense::click());
            describe(&response, egui::Role::Button, &format!("Sort by {title}"));
            let descends =
                sort.as_ref().filter(|found| Some(&found.0) == column).map(|found| found.1);
            let color = if descends.is_some() || response.hovered() {
                visuals.strong_text_color()
            } else {
                visuals.weak_text_color()
            };
            let arrow = descends.map_or("", |descends| if descends { "↓ " } else { "↑ " });
            sheet.write(0, at, &format!("{arrow}{title}"), color);
            if response.on_hover_text("Sort: rising, then falling").clicked() {
                *sort = column.map(|column| (column.clone(), descends == Some(false)));
                is_changed = true;
            }
        }
        let rule = visuals.widgets.noninteractive.bg_stroke;
        sheet.painter.hline(sheet.area.x_range(), sheet.area.top() + ROW, rule);
        is_changed
    }

    /// Whether it was clicked.
    fn row(&self, ui: &mut Ui, sheet: &Sheet, row: Row, typing: &mut Option<Typing>) -> bool {
        let Row { line, number, element, texts } = row;
        let strip = sheet.cell(line, 0).with_max_x(sheet.area.right());
        let response = ui.interact(strip, ui.scope_id().with(("row", line)), Sense::click());
        let label = format!("Row of {} {element}: {}", self.domain, texts.join(", "));
        describe(&response, egui::Role::Button, &label);
        let visuals = ui.visuals();
        let fill = if self.picked == Some(element) {
            visuals.selection.bg_fill
        } else if self.selected.contains(&number) {
            visuals.selection.bg_fill.gamma_multiply(0.5)
        } else if response.hovered() {
            visuals.widgets.inactive.bg_fill
        } else {
            visuals.faint_bg_color.gamma_multiply((number % 2) as f32)
        };
        sheet.painter.rect_filled(strip, 0.0, fill);
        sheet.write(line, 0, &element.to_string(), visuals.weak_text_color());
        for (at, text) in (1..).zip(texts) {
            let color = if text == "NaN" { visuals.warn_fg_color } else { visuals.text_color() };
            sheet.write(line, at, text, color);
        }

        let double_click = response.interact_pointer_pos().filter(|_| response.double_clicked());
        for (at, (column, text)) in (1..).zip(self.columns.iter().zip(texts)) {
            let cell = sheet.cell(line, at);
            if double_click.is_some_and(|pointer| cell.contains(pointer)) {
                *typing = Some(Typing {
                    element,
                    column: column.clone(),
                    text: text.clone(),
                    is_entered: false,
                });
            }
            if let Some(own) = typing
                && (own.element, &own.column) == (element, column)
                && !type_in(ui, cell, own, response.double_clicked())
            {
                *typing = None;
            }
        }
        response.clicked()
    }
}

/// Whether the cell is still being typed in, or has just been entered.
fn type_in(ui: &mut Ui, cell: Rect, typing: &mut Typing, is_new: bool) -> bool {
    let field = egui::TextEdit::singleline(&mut typing.text)
        .id(egui::Id::unique("cell"))
        .font(FontId::monospace(12.0));
    let field = ui.place(cell, field.align(Align2::RIGHT_CENTER));
    set_label(&field, "Cell value");
    if is_new {
        field.request_focus();
    }
    typing.is_entered = is_entered(&field);
    is_new || typing.is_entered || field.has_focus()
}
