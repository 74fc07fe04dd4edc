//! Where each mesh stands in the picture, and what is written beside it.

use std::sync::Arc;

use egui::{Align2, FontId, Painter, Rect, Stroke, StrokeKind, Visuals, vec2};
use glam::DVec3;
use serde::{Deserialize, Serialize};

use super::legend::{self, Captions, Legend, Subject};
use super::overlay;
use crate::app::AttributeStyle;
use crate::document::{Entry, MeshId, MeshStyle};
use crate::render::{Backdrop, Camera, ColorMap, Coloring, Layer, Reading, Scene, Stack, View};

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, clap::ValueEnum)]
pub enum Layout {
    /// In one space
    #[default]
    Overlaid,
    /// Each in a part of the picture, all seen by the same camera
    SideBySide,
}

/// How several meshes are shown.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Together {
    pub layout: Layout,
    /// Whether all that show numbers use one colour map and range.
    pub shares_range: bool,
}

#[derive(Clone)]
pub struct Member {
    id: MeshId,
    name: String,
    style: MeshStyle,
    scene: Arc<Scene>,
    /// These two are of the attribute that is shown.
    attribute_style: AttributeStyle,
    is_stale: bool,
}

impl Member {
    pub fn new(entry: &Entry, scene: Arc<Scene>, attribute_style: AttributeStyle) -> Self {
        let lineage = &entry.history.current().lineage;
        let is_stale =
            scene.shown.iter().any(|shown| lineage.staleness(shown.attribute.id()).is_some());
        Self {
            id: entry.id,
            name: entry.name.clone(),
            style: entry.style,
            scene,
            attribute_style,
            is_stale,
        }
    }

    fn coloring(&self) -> Option<Coloring> {
        self.scene.shown.as_ref().map(|shown| self.attribute_style.coloring(shown))
    }

    /// Its colouring if that has a range, and what was taken off its values.
    fn scale(&self) -> Option<(Coloring, f64)> {
        let shown = self
            .scene
            .shown
            .as_ref()
            .filter(|shown| matches!(shown.reading, Reading::Mapped(_)))?;
        Some((self.coloring().filter(|coloring| coloring.map != ColorMap::Labels)?, shown.offset))
    }
}

#[derive(Clone)]
pub struct Arrangement {
    pub members: Vec<Member>,
    pub active: MeshId,
    pub together: Together,
    pub captions: Captions,
}

impl Arrangement {
    /// The centre and radius of a sphere around all, for a camera about `origin`.
    pub fn sphere(&self, origin: DVec3) -> Option<(DVec3, f64)> {
        let sphere = |Member { scene, .. }: &Member| {
            (scene.sphere.0 + (scene.mesh.origin() - origin), scene.sphere.1)
        };
        enclosing(self.members.iter().map(sphere))
    }

    /// Of the whole `view`, whose camera is placed about `origin`. The active mesh comes first.
    pub fn stack(&self, view: &View, origin: DVec3) -> Stack {
        let count =
            if self.together.layout == Layout::SideBySide { self.members.len().max(1) } else { 1 };
        let cell = |columns: u32| {
            [view.size[0] / columns, view.size[1] / (count as u32).div_ceil(columns)]
        };
        let columns =
            (1..=count as u32).max_by_key(|&columns| cell(columns).into_iter().min()).unwrap_or(1);
        let size = cell(columns).map(|side| side.max(1));
        let active = self.members.iter().find(|member| member.id == self.active);
        let bounds = |member: &Member| {
            member.scene.bounds.map(|end| end + (member.scene.mesh.origin() - origin))
        };
        let floor = |member: &Member| bounds(member)[0][view.camera.up_axis as usize];
        let ground = self.members.iter().map(floor).fold(f64::INFINITY, f64::min);
        let layer = |(place, member): (u32, &Member)| {
            let mut own = View { size, coloring: self.coloring(member), ..*view };
            own.camera.shift(origin - member.scene.mesh.origin());
            own.clearance = if count == 1 { floor(member) - ground } else { 0.0 };
            if let Some(color) = member.style.color {
                own.backdrop = Backdrop { surface: color, ink: color, ..view.backdrop };
            }
            if let Some((clip, active)) =
                view.appearance.clip.zip(active.filter(|own| own.id != member.id))
            {
                own.appearance.clip = Some(clip.moved(bounds(active), bounds(member)));
            }
            let place = place % count as u32;
            Layer {
                key: member.id.0,
                scene: member.scene.clone(),
                view: own,
                corner: [place % columns * size[0], place / columns * size[1]],
                opacity: member.style.opacity,
            }
        };
        let mut layers: Vec<_> = (0..).zip(&self.members).map(layer).collect();
        layers.sort_by_key(|layer| layer.key != self.active.0);
        Stack { layers, size: view.size, backdrop: view.backdrop }
    }

    /// A shared range takes in those of all, unless the user has set that of the active mesh.
    fn coloring(&self, member: &Member) -> Option<Coloring> {
        let Some((_, offset)) = member.scale().filter(|_| self.together.shares_range) else {
            return member.coloring();
        };
        let scaled = || self.members.iter().filter_map(|found| Some((found, found.scale()?)));
        let (leader, (lead, _)) = scaled().min_by_key(|found| found.0.id != self.active)?;
        let counted = scaled()
            .filter(|found| found.0.id == leader.id || leader.attribute_style.range.is_none());
        let ranges = counted.map(|(_, (own, shift))| own.range.map(|end| end + (shift - offset)));
        let range = ranges.reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])])?;
        Some(Coloring { range, is_logarithmic: lead.is_logarithmic && range[0] > 0.0, ..lead })
    }

    /// Paints rings, names, colour bars and the axes over the picture of `stack`, which fills the
    /// painter's clip.
    pub fn annotate(
        &self,
        painter: &Painter,
        visuals: &Visuals,
        stack: &Stack,
        camera: &Camera,
        marks_active: bool,
    ) {
        let whole = painter.clip_rect();
        let is_split = self.together.layout == Layout::SideBySide && self.members.len() > 1;
        let (mut free, mut explained) = (whole, Vec::new());
        for layer in &stack.layers {
            let Some(member) = self.members.iter().find(|member| member.id.0 == layer.key) else {
                continue;
            };
            let area = area_of(layer, whole);
            overlay::rings(&painter.with_clip_rect(area), &layer.view.camera, &layer.scene);
            if is_split {
                let is_marked = marks_active && member.id == self.active;
                let line = visuals.widgets.noninteractive.bg_stroke;
                painter.rect_stroke(area, 0.0, Stroke::new(1.0, line.color), StrokeKind::Middle);
                let color = if is_marked { visuals.hyperlink_color } else { visuals.text_color() };
                let place = area.center_top() + vec2(0.0, 16.0);
                painter.text(
                    place,
                    Align2::CENTER_TOP,
                    &member.name,
                    FontId::proportional(15.0),
                    color,
                );
            }
            let shown = layer.scene.shown.as_ref().filter(|_| self.captions.legend != Legend::None);
            let Some((shown, coloring)) = shown.zip(layer.view.coloring) else {
                continue;
            };
            let key = (shown.attribute.id(), coloring, member.is_stale);
            let room = if is_split { area } else { free };
            // Overlaid meshes have their colour bars in a row, as far as there is room.
            if is_split || !explained.contains(&key) && free.width() > whole.width() / 2.0 {
                let owner = (!is_split && self.members.len() > 1).then_some(&*member.name);
                let (arrows, is_stale) = (layer.scene.arrows.as_ref(), member.is_stale);
                let subject = Subject { shown, arrows, owner, coloring, is_stale };
                let card =
                    legend::paint(&painter.with_clip_rect(room), visuals, subject, &self.captions);
                free.max.x = card.min.x;
                explained.push(key);
            }
        }
        if explained.is_empty() {
            let place = whole.center_top() + vec2(0.0, if is_split { 40.0 } else { 16.0 });
            let (font, color) = (FontId::proportional(17.0), visuals.strong_text_color());
            painter.text(place, Align2::CENTER_TOP, &self.captions.title, font, color);
        }
        if !self.captions.hides_axes {
            overlay::axes(painter, camera, visuals);
        }
    }
}

/// The part of the picture `whole` that the layer fills.
pub fn area_of(layer: &Layer, whole: Rect) -> Rect {
    let points = |[x, y]: [u32; 2]| vec2(x as f32, y as f32) / layer.view.pixels_per_point;
    Rect::from_min_size(whole.min + points(layer.corner), points(layer.view.size))
}

/// The centre and radius of a sphere around all of these.
pub fn enclosing(spheres: impl IntoIterator<Item = (DVec3, f64)>) -> Option<(DVec3, f64)> {
    spheres.into_iter().reduce(|(a, first), (b, second)| {
        let radius = ((a.distance(b) + first + second) / 2.0).max(first).max(second);
        let towards = (b - a).clamp_length_max(radius - first);
        (a + towards, radius)
    })
}
