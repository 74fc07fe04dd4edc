//! The read-out of what is under the pointer.

use egui::{Pos2, Ui};

use super::overlay::precise;
use crate::Result;
use crate::analysis::format;
use crate::app::{Fetch, Workspace};
use crate::document::{MeshId, Meshes};
use crate::mesh::Domain;
use crate::render::{Appearance, Camera, Compositor, LayerPicks, Stack};

#[derive(PartialEq)]
struct Key {
    pixel: Pos2,
    camera: Camera,
    /// It decides what is cut away or hidden.
    appearance: Appearance,
    /// With each mesh's place and numbering.
    projection: (egui::Vec2, Vec<([u32; 2], u64)>),
    domain: Option<Domain>,
    /// Of each mesh, and of what it shows.
    values: Vec<(Vec<u64>, Option<u64>)>,
}

#[derive(Default)]
pub struct Hover(Fetch<Key, Option<String>>);

impl Hover {
    /// `pixel` is where `pointer` is in the picture that `renderer` drew last.
    pub fn show(
        &mut self,
        ui: &Ui,
        workspace: &Workspace,
        renderer: &Compositor,
        stack: &Stack,
        pointer: Pos2,
        pixel: Pos2,
    ) {
        let Some(view) = stack.layers.first().map(|layer| layer.view) else { return };
        let (camera, domain) = (view.camera, workspace.picker.domain);
        let places = stack.layers.iter().map(|layer| (layer.corner, layer.scene.mesh.numbering()));
        let projection = (ui.max_rect().size(), places.collect::<Vec<_>>());
        let values = stack.layers.iter().map(|layer| {
            let shown = layer.scene.shown.as_ref().map(|shown| shown.attribute.buffer().id());
            (layer.scene.mesh.fingerprint(), shown)
        });
        let key = Key {
            pixel,
            camera,
            appearance: view.appearance,
            projection: projection.clone(),
            domain,
            values: values.collect(),
        };
        self.0.want(&workspace.document.tasks, key, || {
            let pending = renderer.pick(&stack.layers, precise(pixel.to_vec2()));
            let names = names_of(workspace.document.meshes());
            move || describe(pending?, domain, &names)
        });
        // An answer for a place a little way back keeps the read-out from blinking as the pointer moves.
        let is_near = |key: &Key| {
            key.pixel.distance(pixel) < 40.0
                && (key.camera, &key.projection, key.domain) == (camera, &projection, domain)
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

/// A single mesh needs none.
fn names_of(meshes: &Meshes) -> Vec<(MeshId, String)> {
    let all = meshes.entries().iter().filter(|_| meshes.entries().len() > 1);
    all.map(|entry| (entry.id, format!("{}: ", entry.name))).collect()
}

/// The element that is found, with its value if the shown attribute has one for it.
fn describe(
    pending: LayerPicks,
    domain: Option<Domain>,
    names: &[(MeshId, String)],
) -> Result<Option<String>> {
    let Some((layer, click)) = pending.wait()? else { return Ok(None) };
    let (mesh, attribute) =
        (&layer.scene.mesh, layer.scene.shown.as_ref().map(|shown| &shown.attribute));
    let element = click.element(mesh, domain.unwrap_or(layer.scene.shown_domain()))?;
    let name = names.iter().find(|found| found.0.0 == layer.key).map_or("", |found| &found.1);
    let mut text = format!("{name}{} {}", element.domain, element.index);
    if let Some(found) = attribute.filter(|found| found.domain() == element.domain) {
        let components = format::components(mesh, found, &found.value_at(element.index)?);
        text += &format!("   {}", components.join(", "));
    }
    Ok(Some(text))
}
