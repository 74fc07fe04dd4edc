//! The manual's page on kernels, in a window of its own.

use egui::text::LayoutJob;
use egui::{FontId, RichText, TextFormat, Ui, vec2};

use super::entry;
use crate::app::Action;
use crate::app::editor::highlighted;
use crate::app::editor::manual::{BLOCKS, Block, Span};

#[derive(Default)]
pub struct Reference {
    pub is_open: bool,
    /// The index of the heading whose section is shown.
    section: usize,
}

impl Reference {
    pub fn show(&mut self, context: &egui::Context) {
        let whole = context.content_rect();
        let size = vec2(860.0_f32.min(whole.width() - 60.0), 0.76 * whole.height());
        let window = egui::Window::new(Action::KernelReference.label()).collapsible(false);
        let window = window
            .default_size(size)
            .min_width(480.0)
            .default_pos(whole.center() - size / 2.0 - vec2(0.0, 20.0));
        window.open(&mut self.is_open).show(context, |ui| {
            egui::Panel::left("sections").exact_size(190.0).resizable(false).show(ui, |ui| {
                super::scrolled(ui, |ui| {
                    ui.spacing_mut().item_spacing.y = 1.0;
                    for (at, block) in BLOCKS.iter().enumerate() {
                        if let Block::Heading(title) = block
                            && entry(ui, at == self.section, title, "").clicked()
                        {
                            self.section = at;
                        }
                    }
                })
            });
            egui::CentralPanel::default().show(ui, |ui| {
                egui::ScrollArea::vertical().id_salt(self.section).auto_shrink(false).show(
                    ui,
                    |ui| {
                        ui.spacing_mut().item_spacing.y = 9.0;
                        ui.style_mut().interaction.selectable_labels = true;
                        let rest = BLOCKS[self.section + 1..]
                            .iter()
                            .take_while(|block| !matches!(block, Block::Heading(_)));
                        for (at, own) in [&BLOCKS[self.section]].into_iter().chain(rest).enumerate()
                        {
                            ui.push_id(at, |ui| block(ui, own));
                        }
                    },
                )
            });
        });
    }
}

fn block(ui: &mut Ui, block: &Block) {
    match block {
        Block::Heading(title) => _ = ui.label(RichText::new(title).size(18.0).strong()),
        Block::Paragraph(bullet, text) if bullet.is_empty() => paragraph(ui, text, false),
        Block::Paragraph(bullet, text) => {
            ui.horizontal_top(|ui| {
                ui.label(bullet);
                ui.vertical(|ui| paragraph(ui, text, false));
            });
        }
        Block::Code(code, is_cpp) => {
            let (font, visuals) = (FontId::monospace(12.0), ui.visuals());
            let job = match is_cpp {
                true => highlighted(code, &font, visuals),
                false => LayoutJob::simple(code.clone(), font, visuals.text_color(), f32::INFINITY),
            };
            egui::Frame::new()
                .fill(visuals.extreme_bg_color)
                .corner_radius(4)
                .inner_margin(8)
                .show(ui, |ui| {
                    egui::ScrollArea::horizontal()
                        .auto_shrink([false, true])
                        .show(ui, |ui| ui.add(egui::Label::new(job).extend()))
                });
        }
        Block::Table(rows) => {
            ui.spacing_mut().item_spacing.y = 2.0;
            let room = ui.available_width() - 8.0 * rows[0].len() as f32;
            for (at, row) in rows.iter().enumerate() {
                ui.horizontal_top(|ui| {
                    for (column, text) in row.iter().enumerate() {
                        let width =
                            room * if column == 0 { 0.38 } else { 0.62 / (row.len() - 1) as f32 };
                        ui.vertical(|ui| {
                            ui.set_width(width);
                            paragraph(ui, text, at == 0);
                        });
                    }
                });
                ui.separator();
            }
        }
    }
}

fn paragraph(ui: &mut Ui, text: &[Span], is_weak: bool) {
    let (mut job, visuals) = (LayoutJob::default(), ui.visuals());
    for Span { text, is_code, is_emphasised } in text {
        let (font, color) = match is_code {
            true => (FontId::monospace(12.0), visuals.hyperlink_color),
            false => (
                FontId::proportional(13.5),
                if is_weak { visuals.weak_text_color() } else { visuals.text_color() },
            ),
        };
        let format = TextFormat {
            italics: *is_emphasised,
            valign: egui::Align::Center,
            ..TextFormat::simple(font, color)
        };
        job.append(text, 0.0, format);
    }
    ui.add(egui::Label::new(job).wrap());
}
