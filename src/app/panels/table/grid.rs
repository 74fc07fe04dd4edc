//! The table's heading, its rows in view, and a scroll bar that can tell millions of rows apart.

use std::ops::Range;

use egui::{Align2, FontId, Rect, Sense, Ui, UiBuilder, pos2, vec2};

use super::Page;
use crate::app::widgets::{is_entered, set_label};
use crate::document::table::ColumnId;
use crate::mesh::Domain;

const ROW: f32 = 19.0;
const INDEX_WIDTH: f32 = 76.0;
const BAR_WIDTH: f32 = 12.0;
const CHARACTER: f32 = 7.3;

/// Below the heading, and above room for a horizontal scroll bar.
pub(super) fn rows_that_fit(ui: &Ui) -> usize {
    (((ui.available_height() - ROW - 6.0) / ROW) as usize).max(1)
}

pub(super) struct View<'a> {
    pub domain: Domain,
    pub columns: &'a [ColumnId],
    pub rows: usize,
    /// With its first row.
    pub page: Option<(usize, &'a Page)>,
    pub selected: Range<usize>,
    pub picked: Option<u32>,
}

/// A cell whose value is being typed.
pub(super) struct Typing {
    pub element: u32,
    pub column: ColumnId,
    pub text: String,
    pub is_entered: bool,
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
        let (whole, visible) = (ui.available_rect_before_wrap(), rows_that_fit(ui));
        let (area, bar) = whole.split_left_right_at_x(whole.right() - BAR_WIDTH);
        if ui.rect_contains_pointer(whole) {
            *top -= f64::from(
                ui.input_mut(|input| std::mem::take(&mut input.smooth_scroll_delta.y)) / ROW,
            );
        }
        self.scroll_bar(ui, bar.with_min_y(bar.top() + ROW), top, visible);
        let body = ui.scope_builder(UiBuilder::new().max_rect(area), |ui| {
            egui::ScrollArea::horizontal()
                .auto_shrink(false)
                .show(ui, |ui| self.cells(ui, visible, top, sort, typing))
                .inner
        });
        body.inner
    }

    fn scroll_bar(&self, ui: &Ui, track: Rect, top: &mut f64, visible: usize) {
        let hidden = self.rows.saturating_sub(visible) as f64;
        let length = (track.height() * visible as f32 / self.rows.max(1) as f32)
            .clamp(24f32.min(track.height()), track.height().max(24.0));
        let (response, travel) = (
            ui.interact(track, ui.scope_id().with("bar"), Sense::click_and_drag()),
            (track.height() - length).max(1.0),
        );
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

    fn cells(
        &self,
        ui: &mut Ui,
        visible: usize,
        top: &mut f64,
        sort: &mut Option<(ColumnId, bool)>,
        typing: &mut Option<Typing>,
    ) -> Option<(usize, u32)> {
        let (first, (elements, cells)) = self.page?;
        let width_of = |(at, column): (usize, &ColumnId)| {
            let longest = cells.iter().map(|row| row[at].len()).max().unwrap_or(0);
            // Most numbers are no longer than this, so columns hold still while the rows scroll.
            CHARACTER * longest.max(column.title.chars().count() + 2).max(13) as f32 + 14.0
        };
        let widths: Vec<_> = [INDEX_WIDTH]
            .into_iter()
            .chain(self.columns.iter().enumerate().map(width_of))
            .collect();
        let size =
            vec2(widths.iter().sum::<f32>().max(ui.available_width()), ROW * (visible + 1) as f32);
        let (area, _) = ui.allocate_exact_size(size, Sense::hover());
        let (painter, visuals, font) =
            (ui.painter_at(area), ui.visuals().clone(), FontId::monospace(12.0));
        let cell_of = |line: usize, column: usize| {
            Rect::from_min_size(
                area.min + vec2(widths[..column].iter().sum(), ROW * line as f32),
                vec2(widths[column], ROW),
            )
        };
        let write = |cell: Rect, text: &str, color| {
            painter.text(
                cell.right_center() - vec2(8.0, 0.0),
                Align2::RIGHT_CENTER,
                text,
                font.clone(),
                color,
            )
        };

        for (at, column) in [None].into_iter().chain(self.columns.iter().map(Some)).enumerate() {
            let title = column.map_or(self.domain.name(), |column| &column.title);
            let response =
                ui.interact(cell_of(0, at), ui.scope_id().with(("heading", at)), Sense::click());
            response.widget_info(|| {
                egui::WidgetInfo::labeled(egui::Role::Button, true, format!("Sort by {title}"))
            });
            let descends =
                sort.as_ref().filter(|found| Some(&found.0) == column).map(|found| found.1);
            let color = if descends.is_some() || response.hovered() {
                visuals.strong_text_color()
            } else {
                visuals.weak_text_color()
            };
            write(
                response.rect,
                &format!(
                    "{}{title}",
                    descends.map_or("", |descends| if descends { "↓ " } else { "↑ " })
                ),
                color,
            );
            if response.on_hover_text("Sort: rising, then falling").clicked() {
                (*sort, *top) =
                    (column.map(|column| (column.clone(), descends == Some(false))), 0.0);
            }
        }
        painter.hline(area.x_range(), area.top() + ROW, visuals.widgets.noninteractive.bg_stroke);

        let mut clicked = None;
        for (line, (&element, row)) in (1..=visible).zip(elements.iter().zip(cells)) {
            let (number, strip) = (
                first + line - 1,
                Rect::from_min_size(pos2(area.left(), cell_of(line, 0).top()), vec2(size.x, ROW)),
            );
            let response = ui.interact(strip, ui.scope_id().with(("row", line)), Sense::click());
            response.widget_info(|| {
                egui::WidgetInfo::labeled(
                    egui::Role::Button,
                    true,
                    format!("Row of {} {element}: {}", self.domain, row.join(", ")),
                )
            });
            let fill = match (self.picked == Some(element), self.selected.contains(&number)) {
                (true, _) => visuals.selection.bg_fill,
                (_, true) => visuals.selection.bg_fill.gamma_multiply(0.5),
                _ if response.hovered() => visuals.widgets.inactive.bg_fill,
                _ => visuals.faint_bg_color.gamma_multiply((number % 2) as f32),
            };
            painter.rect_filled(strip, 0.0, fill);
            write(cell_of(line, 0), &element.to_string(), visuals.weak_text_color());
            for (at, text) in row.iter().enumerate() {
                write(
                    cell_of(line, at + 1),
                    text,
                    if text == "NaN" { visuals.warn_fg_color } else { visuals.text_color() },
                );
            }
            for (at, (column, text)) in self.columns.iter().zip(row).enumerate() {
                let cell = cell_of(line, at + 1);
                if response.double_clicked()
                    && response.interact_pointer_pos().is_some_and(|pointer| cell.contains(pointer))
                {
                    *typing = Some(Typing {
                        element,
                        column: column.clone(),
                        text: text.clone(),
                        is_entered: false,
                    });
                }
                if let Some(own) =
                    typing.as_mut().filter(|own| (own.element, &own.column) == (element, column))
                    && !type_in(ui, cell, own, response.double_clicked())
                {
                    *typing = None;
                }
            }
            clicked = clicked.or(response.clicked().then_some((number, element)));
        }
        clicked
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
