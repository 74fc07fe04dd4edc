//! The read-out of what is under the pointer.

use egui::{Pos2, Ui};

use super::overlay::precise;
use crate::Result;
use crate::analysis::format;
use crate::app::{Fetch, Workspace};
use crate::mesh::{Attribute, Domain, Mesh};
use crate::render::{Appearance, Camera, PendingPick, Renderer, View};

#[derive(PartialEq)]
struct Key {
    pixel: Pos2,
    camera: Camera,
    /// It decides what is cut away or hidden.
    appearance: Appearance,
    /// With the mesh's numbering.
    projection: (egui::Vec2, u64),
    domain: Domain,
    values: Vec<u64>,
    shown: Option<u64>,
}

#[derive(Default)]
pub struct Hover(Fetch<Key, Option<String>>);

impl Hover {
    /// `pixel` is where `pointer` is in the picture that `renderer` drew last.
    pub fn show(
        &mut self,
        ui: &Ui,
        workspace: &Workspace,
        renderer: &Renderer,
        view: &View,
        pointer: Pos2,
        pixel: Pos2,
    ) {
        let Some(scene) = workspace.display.scene() else { return };
        let camera = view.camera;
        let domain = workspace.picker.clicked_domain(&workspace.document);
        let attribute = scene.shown.as_ref().map(|shown| &shown.attribute);
        let projection = (ui.max_rect().size(), scene.mesh.numbering());
        let key = Key {
            pixel,
            camera,
            appearance: view.appearance,
            projection,
            domain,
            values: scene.mesh.fingerprint(),
            shown: attribute.map(|found| found.buffer().id()),
        };
        self.0.want(&workspace.document.tasks, key, || {
            let pending = renderer.pick(precise(pixel.to_vec2()));
            let (mesh, attribute) = (scene.mesh.clone(), attribute.cloned());
            move || describe(pending?, &mesh, domain, attribute)
        });
        // An answer for a place a little way back keeps the read-out from blinking as the pointer moves.
        let is_near = |key: &Key| {
            key.pixel.distance(pixel) < 40.0
                && (key.camera, key.projection, key.domain) == (camera, projection, domain)
        };
        if let Some((_, Some(text))) = self.0.latest().filter(|(key, _)| is_near(key)) {
            let area = egui::Area::new(egui::Id::unique("read-out"))
                .order(egui::Order::Tooltip)
                .interactable(false)
                .fade_in(false);
            area.fixed_pos(pointer + egui::vec2(14.0, 16.0)).show(ui.ctx(), |ui| {
                let label = egui::Label::new(egui::RichText::new(text).monospace()).extend();
                egui::Frame::popup(ui.style())
                    .inner_margin(egui::Margin::symmetric(6, 3))
                    .show(ui, |ui| ui.add(label));
            });
        }
    }
}

/// The element that is found, with its value if the attribute has one for it.
fn describe(
    pending: Option<PendingPick>,
    mesh: &Mesh,
    domain: Domain,
    attribute: Option<Attribute>,
) -> Result<Option<String>> {
    let Some(click) = pending.map(PendingPick::wait).transpose()?.flatten() else {
        return Ok(None);
    };
    let element = click.element(mesh, domain)?;
    let mut text = format!("{} {}", element.domain, element.index);
    if let Some(found) = attribute.filter(|found| found.domain() == element.domain) {
        let components = format::components(mesh, &found, &found.value_at(element.index)?);
        text += &format!("   {}", components.join(", "));
    }
    Ok(Some(text))
}
