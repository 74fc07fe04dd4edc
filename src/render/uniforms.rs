//! Everything about a frame apart from its arrays, and the form in which the shaders take it.

use bytemuck::{Pod, Zeroable};
use glam::{DVec2, DVec4, UVec2, Vec2, Vec3};

use super::camera::{NEAR, focal_length};
use super::shadow::ground_axes;
use super::{
    Appearance, ArrowStyle, Backdrop, Camera, Clip, ColorMap, Coloring, Reading, Scene, Shown,
};
use crate::compute::Channel;
use crate::mesh::Domain;

/// As in `frame.wgsl`.
const NOWHERE: u32 = 4;
/// How far a surface darkens another, as a share of the mesh's radius.
const OCCLUSION_RADIUS: f64 = 0.25;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct View {
    pub camera: Camera,
    /// In pixels.
    pub size: [u32; 2],
    pub pixels_per_point: f32,
    pub appearance: Appearance,
    pub backdrop: Backdrop,
    /// `None` for the attribute's default.
    pub coloring: Option<Coloring>,
    /// How far below the mesh the ground lies, for its shadow.
    pub clearance: f64,
}

impl View {
    /// `depth_scale` of `frame.wgsl`.
    fn depth_scale(&self, scene: &Scene) -> f64 {
        let ([low, high], Camera { centre, distance, .. }) = (scene.bounds, self.camera);
        let reach = (centre.distance(low) + low.distance(high)).max(f64::MIN_POSITIVE) / distance;
        if self.camera.is_orthographic { (0.49 / reach).min(1e6) } else { NEAR }
    }

    /// `depth_factor` of `layers.wgsl`.
    pub(super) fn depth_factor(&self, scene: &Scene) -> f32 {
        if self.camera.is_orthographic { self.depth_scale(scene).recip() as f32 } else { 0.0 }
    }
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
    depth_scale: f32,
    centre: Vec3,
    inverse_distance: f32,
    size: Vec2,
    pixels_per_point: f32,
    style: u32,
    sky: Vec3,
    flags: u32,
    ground: Vec3,
    normal_domain: u32,
    plain: Vec3,
    face_count: u32,
    ink: Vec3,
    value_domain: u32,
    clip: [f32; 4],
    first_face: u32,
    finish: u32,
    occlusion_radius: f32,
    arrow_domain: u32,
    arrows: [f32; 4],
    ground_axes: [[f32; 4]; 3],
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
    isolines: f32,
    checks: [f32; 3],
    palette: [[u8; 4]; 256],
}

impl Uniforms {
    pub fn new(scene: &Scene, view: &View, first_face: u32) -> Self {
        let View { camera, backdrop, appearance, .. } = view;
        let axes = camera.axes().as_mat3();
        let size = UVec2::from(view.size).as_dvec2();
        let focal = DVec2::splat(2.0 * focal_length(size)) / size;
        let shown = scene.shown.as_ref();
        let coloring =
            shown.map(|shown| view.coloring.unwrap_or_else(|| shown.default_coloring(false)));
        let mapping = coloring
            .filter(|_| shown.is_some_and(|shown| matches!(shown.reading, Reading::Mapped(_))));
        // In the order of their bits.
        let flags = [
            appearance.draws_edges,
            appearance.tints_backs,
            camera.is_orthographic,
            backdrop.is_transparent,
            scene.marks.is_some(),
            mapping.is_some_and(|found| found.is_logarithmic),
            mapping.is_some_and(|found| found.map == ColorMap::Cyclic),
            appearance.arrows.has_heads,
        ];
        Self {
            right: axes.x_axis,
            focal_x: focal.x as f32,
            up: axes.y_axis,
            focal_y: focal.y as f32,
            back: axes.z_axis,
            depth_scale: view.depth_scale(scene) as f32,
            centre: camera.centre.as_vec3(),
            inverse_distance: camera.distance.recip() as f32,
            size: size.as_vec2(),
            pixels_per_point: view.pixels_per_point,
            style: appearance.style as u32,
            sky: unit_color(backdrop.sky),
            flags: flags.iter().rev().fold(0, |bits, &flag| bits << 1 | u32::from(flag)),
            ground: unit_color(backdrop.ground),
            normal_domain: scene.normals.as_ref().map_or(NOWHERE, |normals| normals.0 as u32),
            plain: unit_color(backdrop.surface),
            face_count: scene.mesh.count(Domain::Face) as u32,
            ink: unit_color(backdrop.ink),
            value_domain: shown.map_or(NOWHERE, |shown| shown.attribute.domain() as u32),
            clip: appearance.clip.map_or([0.0; 4], |clip| plane_in_view(clip, scene, camera)),
            first_face,
            finish: appearance.finish as u32,
            occlusion_radius: (OCCLUSION_RADIUS * scene.sphere.1 / camera.distance) as f32,
            arrow_domain: scene.arrows.as_ref().map_or(NOWHERE, |found| found.id.domain as u32),
            arrows: [
                within(appearance.arrows.spacing, ArrowStyle::SPACINGS),
                within(appearance.arrows.length, ArrowStyle::LENGTHS),
                0.0,
                0.0,
            ],
            ground_axes: ground_axes(scene, view)
                .map(|plane| in_view(plane, camera).as_vec4().to_array()),
            values: shown
                .zip(coloring)
                .map_or(Values::zeroed(), |(shown, coloring)| Values::new(shown, coloring)),
        }
    }
}

/// A scene file may hold anything.
fn within(value: f32, range: std::ops::RangeInclusive<f32>) -> f32 {
    value.clamp(*range.start(), *range.end())
}

/// The same function of a point, for points in view space.
fn in_view(plane: DVec4, camera: &Camera) -> DVec4 {
    let normal = camera.axes().transpose() * plane.truncate() * camera.distance;
    normal.extend(normal.z + plane.dot(camera.centre.extend(1.0)))
}

fn plane_in_view(clip: Clip, scene: &Scene, camera: &Camera) -> [f32; 4] {
    let plane = in_view(clip.plane(scene.bounds), camera) / camera.distance;
    // What lies in the plane stays, however it is rounded.
    (plane - 1e-6 * DVec4::W).as_vec4().to_array()
}

impl Values {
    fn new(
        shown: &Shown,
        Coloring { map, range: [low, high], is_logarithmic, isoline_steps, checks }: Coloring,
    ) -> Self {
        let (value_type, reading) = shown.layout();
        let (reading, component) = match reading {
            Reading::Color => (0, 0),
            Reading::Direction => (1, 0),
            Reading::Mapped(Channel::Component(i)) if map == ColorMap::Labels => (4, i as u32),
            Reading::Mapped(Channel::Component(i)) => (2, i as u32),
            Reading::Mapped(_) => (3, 0),
            Reading::Checker => (5, 0),
            Reading::Arrows => (6, 0),
            Reading::Texture => (7, 0),
        };
        let size = match shown.reading {
            Reading::Color | Reading::Checker | Reading::Texture => 1.0,
            Reading::Direction | Reading::Arrows => {
                shown.extent().map_or(1.0, |[_, longest]| longest)
            }
            Reading::Mapped(_) => low.abs().max(high.abs()),
        };
        let exponent = if size > 0.0 { (size.log2() as i32).clamp(-1000, 1000) } else { 0 };
        let [low, high] = match is_logarithmic {
            true => [low, high].map(f64::log2),
            false => [low, high].map(|end| end * 2f64.powi(-exponent)),
        };
        // A range of one value puts it and its rounding errors in the middle, and all others at an end.
        let [low, high] = if low == high {
            let margin = if is_logarithmic { 1e-2 } else { 1e-4 };
            [low - margin, high + margin]
        } else {
            [low, high]
        };
        Self {
            scalar: value_type.scalar() as u32,
            components: value_type.components() as u32,
            reading,
            component,
            low: Vec2::new(low as f32, (low - f64::from(low as f32)) as f32),
            inverse_span: (high - low).recip() as f32,
            exponent,
            isolines: isoline_steps.unwrap_or(0) as f32,
            checks: [checks as f32; 3],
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
