//! Everything about a frame apart from its arrays, and the form in which the shaders take it.

use bytemuck::{Pod, Zeroable};
use glam::{DVec2, UVec2, Vec2, Vec3};
use serde::{Deserialize, Serialize};

use super::camera::{NEAR, focal_length};
use super::{Camera, ColorMap, Coloring, Reading, Scene, Shown};
use crate::compute::Channel;

/// As in `frame.wgsl`.
const NOWHERE: u32 = 4;

/// How the surface is drawn.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
pub enum Style {
    #[default]
    Smooth,
    Flat,
    /// The edges alone, without those that the surface hides.
    Wireframe,
}

/// The sRGB colours of all that is not an attribute.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Backdrop {
    pub sky: [u8; 3],
    pub ground: [u8; 3],
    pub surface: [u8; 3],
    /// Wireframes and points.
    pub ink: [u8; 3],
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct View {
    pub camera: Camera,
    /// In pixels.
    pub size: [u32; 2],
    pub pixels_per_point: f32,
    pub style: Style,
    /// Whether edges are drawn over the surface.
    pub draws_edges: bool,
    pub backdrop: Backdrop,
    /// `None` for the attribute's default.
    pub coloring: Option<Coloring>,
}

/// `Frame` of `frame.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Uniforms {
    right: Vec3,
    focal_x: f32,
    up: Vec3,
    focal_y: f32,
    back: Vec3,
    near: f32,
    centre: Vec3,
    inverse_distance: f32,
    size: Vec2,
    pixels_per_point: f32,
    style: u32,
    sky: Vec3,
    draws_edges: u32,
    ground: Vec3,
    normal_domain: u32,
    plain: Vec3,
    unused: u32,
    ink: Vec3,
    value_domain: u32,
    values: Values,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Values {
    scalar: u32,
    components: u32,
    reading: u32,
    component: u32,
    low: Vec2,
    inverse_span: f32,
    exponent: i32,
    palette: [[u8; 4]; 256],
}

impl Uniforms {
    pub fn new(scene: &Scene, view: &View) -> Self {
        let View { camera, backdrop, .. } = view;
        let (axes, size) = (camera.axes().as_mat3(), UVec2::from(view.size).as_dvec2());
        let focal = DVec2::splat(2.0 * focal_length(size)) / size;
        let shown = scene.shown.as_ref();
        let values = |shown: &Shown| {
            Values::new(shown, view.coloring.unwrap_or_else(|| shown.default_coloring()))
        };
        Self {
            right: axes.x_axis,
            focal_x: focal.x as f32,
            up: axes.y_axis,
            focal_y: focal.y as f32,
            back: axes.z_axis,
            near: NEAR as f32,
            centre: camera.centre.as_vec3(),
            inverse_distance: camera.distance.recip() as f32,
            size: size.as_vec2(),
            pixels_per_point: view.pixels_per_point,
            style: view.style as u32,
            sky: unit_color(backdrop.sky),
            draws_edges: view.draws_edges.into(),
            ground: unit_color(backdrop.ground),
            normal_domain: scene.normals.as_ref().map_or(NOWHERE, |normals| normals.0 as u32),
            plain: unit_color(backdrop.surface),
            unused: 0,
            ink: unit_color(backdrop.ink),
            value_domain: shown.map_or(NOWHERE, |shown| shown.attribute.domain() as u32),
            values: shown.map_or(Values::zeroed(), values),
        }
    }
}

impl Values {
    fn new(shown: &Shown, Coloring { map, range: [low, high] }: Coloring) -> Self {
        let (reading, component) = match shown.reading {
            Reading::Color => (0, 0),
            Reading::Direction => (1, 0),
            Reading::Mapped(Channel::Component(i)) if map == ColorMap::Labels => (4, i as u32),
            Reading::Mapped(Channel::Component(i)) => (2, i as u32),
            Reading::Mapped(Channel::Magnitude) => (3, 0),
        };
        let size = match shown.reading {
            Reading::Color => 1.0,
            Reading::Direction => shown.extent().map_or(1.0, |[_, longest]| longest),
            Reading::Mapped(_) => low.abs().max(high.abs()),
        };
        let exponent = if size > 0.0 { (size.log2() as i32).clamp(-1000, 1000) } else { 0 };
        let [low, high] = [low, high].map(|end| end * 2f64.powi(-exponent));
        // A range of one value puts it in the middle, and all others at an end.
        let [low, high] = if low == high { [low - 1e-6, high + 1e-6] } else { [low, high] };
        let value_type = shown.attribute.value_type();
        Self {
            scalar: value_type.scalar() as u32,
            components: value_type.components() as u32,
            reading,
            component,
            low: Vec2::new(low as f32, (low - f64::from(low as f32)) as f32),
            inverse_span: (high - low).recip() as f32,
            exponent,
            palette: std::array::from_fn(|entry| {
                let [red, green, blue] = map.color(entry as f64 / 255.0);
                [red, green, blue, 255]
            }),
        }
    }
}

pub(super) fn unit_color(color: [u8; 3]) -> Vec3 {
    Vec3::from(color.map(f32::from)) / 255.0
}
