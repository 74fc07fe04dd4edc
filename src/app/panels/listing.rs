//! A small window with code to read: a pass's PTX, or what has changed between two revisions.

use egui::{Color32, RichText, TextStyle};
use similar::{ChangeTag, TextDiff};

pub struct Listing {
    title: String,
    lines: Vec<(ChangeTag, String)>,
}

impl Listing {
    pub fn plain(title: String, text: &str) -> Self {
        let lines = text.lines().map(|line| (ChangeTag::Equal, line.replace('\t', "    ")));
        Self { title, lines: lines.collect() }
    }

    pub fn difference(title: String, old: &str, new: &str) -> Self {
        let (difference, mut lines) = (TextDiff::from_lines(old, new), Vec::new());
        for hunk in difference.grouped_ops(3) {
            lines.extend((!lines.is_empty()).then(|| (ChangeTag::Equal, "   …".into())));
            for change in hunk.iter().flat_map(|part| difference.iter_changes(part)) {
                let number =
                    change.new_index().map(|index| (index + 1).to_string()).unwrap_or_default();
                lines.push((
                    change.tag(),
                    format!("{number:>4} {} {}", change.tag(), change.value().trim_end()),
                ));
            }
        }
        Self { title, lines }
    }

    /// Tells whether it is still open.
    pub fn show(&self, context: &egui::Context) -> bool {
        let mut is_open = true;
        let window = egui::Window::new(&self.title)
            .id(egui::Id::unique(("listing", &self.title)))
            .collapsible(false);
        let size = egui::vec2(
            680.0,
            (16.0 * self.lines.len() as f32 + 50.0).min(0.6 * context.content_rect().height()),
        );
        let window = window
            .default_size(size)
            .default_pos(context.content_rect().center() - egui::vec2(340.0, 260.0));
        window.open(&mut is_open).show(context, |ui| {
            if ui.button("Copy all").clicked() {
                context.copy_text(self.lines.iter().flat_map(|line| [&line.1, "\n"]).collect());
            }
            ui.spacing_mut().item_spacing.y = 1.0;
            let (height, area) = (
                ui.text_style_height(&TextStyle::Monospace),
                egui::ScrollArea::both().auto_shrink(false),
            );
            area.show_rows(ui, height, self.lines.len(), |ui, rows| {
                for (tag, line) in &self.lines[rows] {
                    let text = RichText::new(line).monospace();
                    let text =
                        match tag {
                            ChangeTag::Delete => text
                                .background_color(Color32::from_rgba_unmultiplied(230, 70, 70, 60)),
                            ChangeTag::Insert => text
                                .background_color(Color32::from_rgba_unmultiplied(60, 190, 90, 60)),
                            ChangeTag::Equal if line.starts_with("//") => {
                                text.color(ui.visuals().hyperlink_color)
                            }
                            ChangeTag::Equal => text,
                        };
                    ui.add(egui::Label::new(text).extend().selectable(true));
                }
            });
        });
        is_open
    }
}
