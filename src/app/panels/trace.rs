//! The kernel's source, with what the picked element's thread did at each line.

use std::collections::HashSet;

use egui::text::LayoutJob;
use egui::{FontId, Label, RichText, Ui};

use super::{describe, from_left, from_right, set_label};
use crate::analysis::format;
use crate::app::editor::highlighted;
use crate::app::{Workspace, theme};
use crate::kernel::{Trace, TraceEvent, TraceKind, TracePart};
use crate::mesh::Domain;

/// Of one line, until the user asks for all.
const MOST_SHOWN: usize = 14;
/// What events need beside the source. With less room they stand under their lines.
const EVENTS_WIDTH: f32 = 380.0;
const ROW: f32 = 16.0;

#[derive(Default)]
pub struct TraceView {
    is_in_order: bool,
    unfolded: HashSet<usize>,
    clicked_element: Option<(Domain, u32)>,
    clicked_line: Option<usize>,
}

impl TraceView {
    /// A click on a line of the source ends the trace, and gives that line.
    pub fn show(&mut self, ui: &mut Ui, workspace: &mut Workspace) -> Option<usize> {
        let tracing = workspace.tracing.as_ref()?;
        let trace = tracing.trace.as_ref();
        let is_running = workspace.picker.picked.is_some() && tracing.refusal.is_none();
        ui.horizontal(|ui| self.heading(ui, trace, is_running));
        let failure = trace.and_then(|trace| trace.failure.as_ref());
        for (text, element) in tracing
            .refusal
            .iter()
            .map(|text| (text, None))
            .chain(failure.map(|own| (&own.message, own.element)))
        {
            ui.colored_label(ui.visuals().error_fg_color, text);
            if let Some((domain, index)) =
                element.filter(|&own| Some(own) != trace.map(|trace| trace.element))
            {
                self.clicked_element =
                    ui.link(format!("Trace {domain} {index}")).clicked().then_some((domain, index));
            }
        }
        let events = trace.map_or(&[][..], |trace| &trace.events);
        egui::Frame::new()
            .fill(ui.visuals().extreme_bg_color)
            .corner_radius(4)
            .inner_margin(6)
            .show(ui, |ui| {
                let room = ui.available_width();
                ui.spacing_mut().item_spacing = egui::Vec2::ZERO;
                ui.spacing_mut().interact_size.y = ROW;
                let area = egui::ScrollArea::both()
                    .id_salt(self.is_in_order)
                    .auto_shrink(false)
                    .min_scrolled_height(0.0);
                match self.is_in_order {
                    true => {
                        _ = area.show_rows(ui, ROW, events.len(), |ui, rows| {
                            rows.for_each(|at| self.event(ui, at, &events[at]))
                        })
                    }
                    false => {
                        _ = area.show(ui, |ui| self.by_line(ui, &tracing.source, events, room))
                    }
                }
            });
        if let Some(element) = self.clicked_element.take() {
            workspace.picker.pick(&workspace.document, element);
        }
        workspace.tracing.take_if(|_| self.clicked_line.is_some());
        self.clicked_line.take()
    }

    fn heading(&mut self, ui: &mut Ui, trace: Option<&Trace>, is_running: bool) {
        let Some(Trace { element: (domain, index), events, omitted, .. }) = trace else {
            ui.weak(if is_running {
                "Tracing…"
            } else {
                "Click the mesh to pick the element whose thread is traced."
            });
            return;
        };
        from_right(ui, |ui| {
            ui.spacing_mut().item_spacing.x = 2.0;
            ui.selectable_value(&mut self.is_in_order, true, "In order");
            ui.selectable_value(&mut self.is_in_order, false, "By line");
            from_left(ui, |ui| {
                ui.strong(format!("Trace of {domain} {index}"));
                let count = match omitted {
                    0 => format!("  {} events", format::count(events.len())),
                    _ => format!(
                        "  the first {} of {} events",
                        format::count(events.len()),
                        format::count(events.len() + omitted)
                    ),
                };
                super::truncated(ui, RichText::new(count).weak());
            });
        });
    }

    fn by_line(&mut self, ui: &mut Ui, source: &str, events: &[TraceEvent], room: f32) {
        let font = FontId::monospace(13.0);
        let (whole, mut start) = (highlighted(source, &font, ui.visuals()), 0);
        let mut of_lines = vec![Vec::new(); source.lines().count()];
        for (at, event) in events.iter().enumerate() {
            of_lines.get_mut(event.line - 1).into_iter().for_each(|own| own.push(at));
        }
        let busy = source.lines().zip(&of_lines).filter(|line| !line.1.is_empty());
        let letter = ui.fonts_mut(|fonts| fonts.glyph_width(&font, ' '));
        let column =
            letter * (busy.map(|line| line.0.chars().count()).max().unwrap_or(0) + 7) as f32;
        let is_beside = column + EVENTS_WIDTH < room;
        for ((number, line), own) in (1..).zip(source.split_inclusive('\n')).zip(&of_lines) {
            let mut job = LayoutJob::default();
            job.append(
                &format!("{number:>3}  "),
                0.0,
                egui::TextFormat::simple(font.clone(), ui.visuals().weak_text_color()),
            );
            let end = start + line.trim_end().len();
            let first = whole.sections.partition_point(|section| section.byte_range.end.0 <= start);
            for section in whole.sections[first..]
                .iter()
                .take_while(|section| section.byte_range.start.0 < end)
            {
                let range =
                    section.byte_range.start.0.max(start)..section.byte_range.end.0.min(end);
                job.append(&source[range], 0.0, section.format.clone());
            }
            start += line.len();
            let background = ui.painter().add(egui::Shape::Noop);
            let layout = if is_beside {
                egui::Layout::left_to_right(egui::Align::Min)
            } else {
                egui::Layout::top_down(egui::Align::Min)
            };
            let row = ui.allocate_ui_with_layout(egui::vec2(room, ROW), layout, |ui| {
                let code = ui.add(Label::new(job).extend().sense(egui::Sense::click()));
                self.clicked_line = self.clicked_line.or(code.clicked().then_some(number));
                if !own.is_empty() {
                    let gap = if is_beside { column - code.rect.width() } else { 3.0 * letter };
                    ui.horizontal_top(|ui| {
                        ui.add_space(gap);
                        ui.vertical(|ui| self.events_of(ui, number, own, events));
                    });
                }
            });
            if !own.is_empty() {
                let area = row.response.rect.with_max_x(ui.clip_rect().right());
                ui.painter().set(
                    background,
                    egui::Shape::rect_filled(area, 2.0, theme::accent(ui).gamma_multiply(0.07)),
                );
                ui.add_space(2.0);
            }
        }
    }

    fn events_of(&mut self, ui: &mut Ui, line: usize, own: &[usize], events: &[TraceEvent]) {
        let most = if self.unfolded.contains(&line) { usize::MAX } else { MOST_SHOWN };
        // A fault must not be among those that are folded away.
        let shown = own
            .iter()
            .enumerate()
            .filter(|&(place, &at)| place < most || events[at].kind == TraceKind::Fault);
        let count = shown.map(|(_, &at)| self.event(ui, at, &events[at])).count();
        if count < own.len()
            && ui
                .link(RichText::new(format!("     and {} more", own.len() - count)).monospace())
                .clicked()
        {
            self.unfolded.insert(line);
        }
    }

    fn event(&mut self, ui: &mut Ui, at: usize, event: &TraceEvent) {
        let visuals = ui.visuals();
        let color = match event.kind {
            TraceKind::Fault => visuals.error_fg_color,
            TraceKind::Write | TraceKind::Watch => visuals.warn_fg_color,
            _ => visuals.weak_text_color(),
        };
        let text = |text: String| RichText::new(text).monospace();
        ui.horizontal(|ui| {
            ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
            let line =
                if self.is_in_order { format!("line {:<4}", event.line) } else { String::new() };
            let number = ui.label(text(format!("{:>4} {line}", at + 1)).weak());
            describe(&number, egui::Role::Label, &format!("Line {}: {event}", event.line));
            ui.label(text(format!("{:<6}", event.kind.name())).color(color));
            for part in &event.parts {
                match *part {
                    TracePart::Text(ref own) if event.kind == TraceKind::Fault => {
                        _ = ui.label(text(own.clone()).color(color))
                    }
                    TracePart::Text(ref own) => _ = ui.label(text(own.clone())),
                    TracePart::Element(domain, index) => {
                        let link = ui.link(text(index.to_string()));
                        set_label(&link, &format!("Go to {domain} {index}, of event {}", at + 1));
                        self.clicked_element =
                            self.clicked_element.or(link.clicked().then_some((domain, index)));
                    }
                }
            }
        });
    }
}
