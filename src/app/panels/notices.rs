//! Cards over the viewport: running work with its Cancel button, and messages not yet dismissed.

use std::time::Duration;

use egui::{Align2, Rect, RichText, Ui, vec2};

use super::{from_left, from_right, set_label, truncated};
use crate::app::workspace::log::{Entry, Severity};
use crate::app::{Action, Workspace};
use crate::mesh::{Domain, Mesh};

/// Work that is over sooner gets no card, which would only flicker.
const PATIENCE: f64 = 0.15;
const NOTE_SECONDS: f64 = 8.0;
const MOST_MESSAGES: usize = 4;
const MOST_LINES: usize = 6;

pub fn notices(ui: &Ui, area: Rect, workspace: &mut Workspace) {
    let is_slow = is_slow(ui, workspace);
    fade_notes(ui, workspace);
    if is_slow || !workspace.log.unread().is_empty() {
        let card = egui::Area::new(egui::Id::unique("notices"))
            .pivot(Align2::CENTER_BOTTOM)
            .fade_in(false);
        let card = card.fixed_pos(area.center_bottom() - vec2(0.0, 8.0)).show(ui.ctx(), |ui| {
            egui::Frame::popup(ui.style()).inner_margin(8).show(ui, |ui| {
                let width = (area.width() - 60.0).clamp(160.0, 560.0);
                if is_slow {
                    ui.set_width(width.min(420.0));
                    progress(ui, workspace);
                } else {
                    messages(ui, width, workspace);
                }
            });
        });
        // egui has placed it by the size that it had before.
        if super::has_changed(ui, "notices size", card.response.rect.size()) {
            ui.ctx().request_discard("the card has another size");
        }
    }

    drop_hint(ui, area, workspace);
}

/// Whether work has gone on for long enough to get a card.
fn is_slow(ui: &Ui, workspace: &Workspace) -> bool {
    let key = egui::Id::unique("idle until");
    let is_live = workspace.remote.is_some() || workspace.document.meshes().frame_count() > 0;
    // There, something is being prepared nearly all the time.
    if workspace.is_settled() || is_live && !workspace.is_busy() {
        // An update that takes long becomes work to wait for.
        if workspace.document.is_working() {
            ui.ctx().request_repaint_after(Duration::from_millis(500));
        }
        ui.data_mut(|data| data.remove::<f64>(key));
        return false;
    }
    ui.ctx().request_repaint_after(Duration::from_millis(100));
    let now = ui.input(|input| input.time);
    now - ui.data_mut(|data| *data.get_temp_mut_or(key, now)) > PATIENCE
}

fn drop_hint(ui: &Ui, area: Rect, workspace: &Workspace) {
    let hint = if ui.input(|input| !input.raw.hovered_files.is_empty()) {
        "Drop the file to open it"
    } else if workspace.document.history().is_none()
        && !workspace.document.is_working()
        && workspace.remote.is_none()
    {
        "Open a mesh from the File menu"
    } else {
        return;
    };
    let (font, color) = (egui::FontId::proportional(20.0), ui.visuals().strong_text_color());
    ui.painter().rect_filled(area, 0.0, ui.visuals().panel_fill.gamma_multiply(0.6));
    ui.painter().text(area.center(), Align2::CENTER_CENTER, hint, font, color);
}

fn progress(ui: &mut Ui, workspace: &mut Workspace) {
    let Some((label, progress)) = workspace.activity() else { return };
    let label = label.to_owned();
    let (stage, share) = progress.stage();
    ui.horizontal(|ui| {
        from_right(ui, |ui| {
            let cancel = Action::Cancel;
            if workspace.document.is_working()
                && ui.button(cancel.label()).on_hover_text(cancel.tooltip(ui.ctx())).clicked()
            {
                workspace.cancel();
            }
            from_left(ui, |ui| {
                truncated(ui, RichText::new(label).strong());
                truncated(ui, RichText::new(stage).weak());
            });
        });
    });
    if let Some(share) = share {
        let bar = ui.add(
            egui::ProgressBar::new(share).desired_height(6.0).fill(crate::app::theme::accent(ui)),
        );
        set_label(&bar, "Progress");
    }
}

/// Plain notes go by themselves.
fn fade_notes(ui: &Ui, workspace: &mut Workspace) {
    let unread = workspace.log.unread();
    let now = ui.ctx().time();
    let key = egui::Id::unique("notes since");
    let is_plain = |entry: &Entry| {
        entry.severity == Severity::Note
            && workspace.document.mesh().and_then(|mesh| entry.element_in(mesh)).is_none()
    };
    if super::has_changed(ui, "newest message", unread.last().cloned()) {
        ui.data_mut(|data| data.insert_temp(key, now));
    }
    if !unread.is_empty() && unread.iter().all(is_plain) {
        match NOTE_SECONDS - (now - ui.data(|data| data.get_temp(key)).unwrap_or(now)) {
            left if left > 0.0 => ui.ctx().request_repaint_after(Duration::from_secs_f64(left)),
            _ => workspace.log.dismiss(),
        }
    }
}

fn messages(ui: &mut Ui, widest: f32, workspace: &mut Workspace) {
    const BESIDE_TEXT: f32 = 150.0;
    let unread = workspace.log.unread();
    let earlier = unread.len().saturating_sub(MOST_MESSAGES);
    let font = egui::TextStyle::Body.resolve(ui.style());
    let width_of = |entry: &Entry| {
        let start = entry.text.chars().take(200).collect();
        ui.painter().layout_no_wrap(start, font.clone(), egui::Color32::WHITE).size().x
    };
    let longest = unread[earlier..].iter().map(width_of).fold(100.0, f32::max);
    ui.set_width((longest + BESIDE_TEXT).min(widest));
    let row = ui.with_layout(egui::Layout::right_to_left(egui::Align::Min), |ui| {
        let dismiss = ui.small_button("Dismiss").on_hover_text("The Log keeps these (Escape)");
        let list = ui.vertical(|ui| {
            if earlier > 0 {
                ui.weak(format!("{earlier} more are in the Log."));
            }
            unread[earlier..]
                .iter()
                .filter_map(|entry| message(ui, entry, workspace.document.mesh(), MOST_LINES))
                .last()
        });
        (dismiss.clicked(), list.inner)
    });
    match row.inner {
        (true, _) => workspace.log.dismiss(),
        (_, Some(element)) => workspace.picker.jump_to(&workspace.document, element),
        _ => {}
    }
}

/// Gives the entry's element if its button was clicked.
pub fn message(
    ui: &mut Ui,
    entry: &Entry,
    mesh: Option<&Mesh>,
    most_lines: usize,
) -> Option<(Domain, u32)> {
    let (word, color) = match entry.severity {
        Severity::Printed => ("Printed", ui.visuals().weak_text_color()),
        Severity::Note => ("Note", ui.visuals().weak_text_color()),
        Severity::Warning => ("Warning", ui.visuals().warn_fg_color),
        Severity::Error => ("Error", ui.visuals().error_fg_color),
    };
    let text = match entry.text.match_indices('\n').nth(most_lines - 1) {
        Some((end, _)) => {
            RichText::new(format!("{}\n… (the Log has the rest)", &entry.text[..end]))
        }
        None => RichText::new(&entry.text),
    };
    let text = if entry.severity == Severity::Printed { text.monospace() } else { text };
    let element = mesh.and_then(|mesh| entry.element_in(mesh));
    let row = ui.horizontal_top(|ui| {
        ui.colored_label(color, word);
        let body = ui.vertical(|ui| {
            ui.spacing_mut().item_spacing.y = 1.0;
            ui.add(egui::Label::new(text).wrap().selectable(true));
            element.filter(|(domain, index)| ui.link(format!("Go to {domain} {index}")).clicked())
        });
        body.inner
    });
    row.inner
}
