//! A part of the window that shows a renderer's picture.

use std::time::Duration;

use eframe::egui_wgpu::RenderState;
use egui::{Color32, Pos2, Rect, Response, Shape, TextureId, Ui, pos2};

use super::overlay::precise;
use super::pacing::{Paced, Pacing};
use crate::Result;
use crate::app::{Fetch, Workspace};
use crate::mesh::Domain;
use crate::render::{Camera, Compositor, Element, Graphics, Scene, Stack};

/// Scrolling this far magnifies by e.
const POINTS_PER_FOLD: f32 = 300.0;

pub struct Screen {
    pub renderer: Compositor,
    pub pacing: Pacing,
    egui: RenderState,
    texture: Option<(TextureId, wgpu::TextureView)>,
    copies: Fetch<([u64; 2], Domain, u32), Vec<Element>>,
}

impl Screen {
    pub fn new(graphics: &Graphics, egui: RenderState) -> Result<Self> {
        let (renderer, pacing) = (Compositor::new(graphics)?, Pacing::new(graphics));
        Ok(Self { renderer, pacing, egui, texture: None, copies: Fetch::default() })
    }

    /// The picture for `area`, and what the user must be told if it is not the exact one.
    pub fn draw(
        &mut self,
        ui: &Ui,
        stack: &Stack,
        area: Rect,
        workspace: &mut Workspace,
    ) -> Option<(Shape, Option<String>)> {
        let Paced { picture, caveat } = match self.pacing.draw(ui.ctx(), &mut self.renderer, stack)
        {
            Ok(paced) => paced,
            Err(error) => {
                workspace.display.drop_scenes();
                workspace.document.fail(error);
                return None;
            }
        };
        self.wake_for_timer(ui.ctx());
        let texture = self.register(picture, caveat.is_some());
        let whole = Rect::from_min_max(Pos2::ZERO, pos2(1.0, 1.0));
        Some((Shape::image(texture, area, whole, Color32::WHITE), caveat))
    }

    pub fn wake_for_timer(&self, context: &egui::Context) {
        if self.renderer.is_timing() {
            context.request_repaint_after(Duration::from_millis(50));
        }
    }

    /// Where the pick is drawn in `scene`. `None` until that is known.
    pub fn pick_in(&mut self, scene: &Scene, workspace: &Workspace) -> Option<Vec<Element>> {
        let picked = workspace.picker.picked.as_ref();
        let Some(picked) = picked.filter(|own| own.mesh.numbering() == scene.mesh.numbering())
        else {
            return Some(Vec::new());
        };
        let element = picked.element.clone();
        let Some(embedding) = &scene.embedding else { return Some(vec![element]) };
        let place = (element.domain, element.index);
        self.copies.want(&workspace.document.tasks, (embedding.sources, place.0, place.1), || {
            let (embedding, mesh) = (embedding.clone(), scene.mesh.clone());
            move || embedding.copies(&mesh, &element)
        });
        // The earlier places stay while the positions are changing, or the pick would flicker.
        self.copies.latest().filter(|(key, _)| (key.1, key.2) == place).map(|found| found.1.clone())
    }

    fn register(&mut self, picture: wgpu::TextureView, is_enlarged: bool) -> TextureId {
        let mut renderer = self.egui.renderer.write();
        let device = &self.egui.device;
        let filter = if is_enlarged { wgpu::FilterMode::Linear } else { wgpu::FilterMode::Nearest };
        let id = match &self.texture {
            Some((id, known)) if *known == picture => *id,
            Some((id, _)) => {
                renderer.update_egui_texture_from_wgpu_texture(device, &picture, filter, *id);
                *id
            }
            None => renderer.register_native_texture(device, &picture, filter),
        };
        self.texture = Some((id, picture));
        id
    }
}

/// By the wheel or a pinch, towards the pointer in `area`.
pub fn zoom(ui: &Ui, response: &Response, area: Rect, camera: &mut Camera) {
    let factor = ui
        .input(|input| input.zoom_delta() * (input.smooth_scroll_delta.y / POINTS_PER_FOLD).exp());
    if let Some(cursor) = response.hover_pos().filter(|_| factor != 1.0) {
        camera.zoom(factor.into(), precise(cursor - area.min), precise(area.size()));
    }
}
