//! The meshes that are open. A click makes one the active mesh.

use egui::{Slider, Ui};

use super::{entry, field, from_left, from_right, set_label};
use crate::analysis::format::count;
use crate::app::{Action, Layout, Workspace};
use crate::document::{Command, Entry, MeshId, MeshStyle};
use crate::mesh::Domain;

#[derive(Default)]
pub struct MeshList {
    /// The mesh whose name is being typed, and the text so far.
    renaming: Option<(MeshId, String)>,
}

/// What the user asked of one mesh.
enum Wish {
    Activate,
    Style(MeshStyle),
    Rename(String),
    Remove,
    Duplicate,
}

impl MeshList {
    /// `plain` is the colour of a mesh that has none of its own.
    pub fn show(&mut self, ui: &mut Ui, workspace: &mut Workspace, plain: [u8; 3]) {
        let (meshes, active) = (workspace.document.meshes(), workspace.document.active());
        let (has_several, mut wished) = (meshes.entries().len() > 1, None);
        egui::ScrollArea::vertical().id_salt("meshes").max_height(150.0).show(ui, |ui| {
            ui.spacing_mut().item_spacing = egui::vec2(4.0, 1.0);
            for own in meshes.entries() {
                let row = |ui: &mut Ui| self.row(ui, own, [own.id == active, has_several], plain);
                let wish = ui.push_id(own.id, |ui| ui.horizontal(row).inner).inner;
                wished = wish.map(|wish| (own.id, wish)).or(wished.take());
            }
        });
        if let Some(&Entry { id, mut style, .. }) = meshes.active().filter(|_| has_several) {
            field(ui, "Opacity", "Of the active mesh", |ui, label| {
                ui.spacing_mut().slider_width = (ui.available_width() - 62.0).max(30.0);
                let slider = Slider::new(&mut style.opacity, 0.05..=1.0).fixed_decimals(2);
                if ui.add(slider).labelled_by(label).changed() {
                    wished = Some((id, Wish::Style(style)));
                }
            });
            together(ui, workspace);
        }
        match wished {
            Some((id, Wish::Activate)) => workspace.document.activate(id),
            Some((id, Wish::Style(style))) => workspace.document.set_style(id, style),
            Some((id, Wish::Rename(name))) => workspace.send(Command::Rename(id, name)),
            Some((id, Wish::Remove)) => workspace.send(Command::Remove(id)),
            Some((id, Wish::Duplicate)) => {
                workspace.document.activate(id);
                Action::Duplicate.request(ui.ctx());
            }
            None => {}
        }
    }

    fn row(
        &mut self,
        ui: &mut Ui,
        own: &Entry,
        [is_active, has_several]: [bool; 2],
        plain: [u8; 3],
    ) -> Option<Wish> {
        let (mut style, mut color) = (own.style, own.style.color.unwrap_or(plain));
        let visible = ui.checkbox(&mut style.is_visible, "").on_hover_text("Show or hide it");
        set_label(&visible, &format!("Show {}", own.name));
        ui.spacing_mut().interact_size = egui::vec2(16.0, 16.0);
        let swatch = ui
            .color_edit_button_srgb(&mut color)
            .on_hover_text("Its colour where it shows no attribute");
        set_label(&swatch, &format!("Colour of {}", own.name));
        style.color = swatch.changed().then_some(color).or(style.color);
        let wish = from_right(ui, |ui| {
            let menu = ui.menu_button("…", |ui| self.menu(ui, own, has_several));
            set_label(&menu.response, &format!("More for {}", own.name));
            menu.inner.flatten().or(from_left(ui, |ui| self.name(ui, own, is_active)))
        });
        wish.or((style != own.style).then_some(Wish::Style(style)))
    }

    fn name(&mut self, ui: &mut Ui, own: &Entry, is_active: bool) -> Option<Wish> {
        let Some((_, text)) = self.renaming.as_mut().filter(|typed| typed.0 == own.id) else {
            let mesh = own.history.mesh();
            let domain = if mesh.count(Domain::Face) > 0 { Domain::Face } else { Domain::Vertex };
            let size = count(mesh.count(domain));
            let noun = domain.noun(mesh.count(domain));
            let tip = format!("{}, {size} {noun}", own.history.source().name());
            let response = entry(ui, is_active, &own.name, &size).on_hover_text(tip);
            if response.double_clicked() {
                self.renaming = Some((own.id, own.name.clone()));
            }
            return response.clicked().then_some(Wish::Activate);
        };
        let field = ui.add(egui::TextEdit::singleline(text).desired_width(f32::INFINITY));
        set_label(&field, "Name of the mesh");
        if !field.lost_focus() {
            field.request_focus();
            return None;
        }
        let name = self.renaming.take()?.1.trim().to_owned();
        let is_kept = name != own.name && !ui.input(|input| input.key_pressed(egui::Key::Escape));
        is_kept.then_some(Wish::Rename(name))
    }

    fn menu(&mut self, ui: &mut Ui, own: &Entry, has_several: bool) -> Option<Wish> {
        if ui.button("Rename").clicked() {
            self.renaming = Some((own.id, own.name.clone()));
        }
        let duplicates =
            ui.button("Duplicate").on_hover_text(Action::Duplicate.tooltip(ui.ctx())).clicked();
        let remove = ui.add_enabled(has_several, egui::Button::new("Remove"));
        let removes = remove.on_hover_text("Undo brings it back").clicked();
        ui.separator();
        Action::Add.bind(ui.button(Action::Add.label()));
        duplicates.then_some(Wish::Duplicate).or(removes.then_some(Wish::Remove))
    }
}

fn together(ui: &mut Ui, workspace: &mut Workspace) {
    let together = &mut workspace.display.together;
    ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = 2.0;
        for (layout, label) in
            [(Layout::Overlaid, "Overlaid"), (Layout::SideBySide, "Side by side")]
        {
            let tip = Action::ToggleSideBySide.tooltip(ui.ctx());
            ui.selectable_value(&mut together.layout, layout, label).on_hover_text(tip);
        }
    });
    ui.checkbox(&mut together.shares_range, "One colour range").on_hover_text(
        "All meshes use the active one's colour map, over a range that takes in all",
    );
}
