//! A jar as a scanner might leave it: noisy, holed, stitched from two passes that share no
//! vertices, with fins on some edges, unused vertices, and a confidence that is NaN in one patch.

use std::collections::HashMap;
use std::f64::consts::{PI, TAU};

use meshlens::glam::{DVec2, DVec3};
use meshlens::mesh::{Attribute, Domain, Mesh};

use crate::surface::Surface;

const SPACING: f64 = 0.024;
/// Control points of the outline, as radius and height, from the foot up and over the lip.
#[rustfmt::skip]
const OUTLINE: [[f64; 2]; 18] = [
    [0.0, -1.0], [0.0, -1.0], [0.0, -1.0], [0.3, -1.02], [0.28, -0.92], [0.1, -0.88], [0.26, -0.6], [0.52, -0.15],
    [0.6, 0.25], [0.42, 0.47], [0.18, 0.52], [0.16, 0.75], [0.2, 0.92], [0.33, 0.98], [0.28, 1.04], [0.14, 0.95],
    [0.12, 0.8], [0.12, 0.7],
];
/// Centre and radius of what the scanner missed.
const HOLES: [([f64; 3], f64); 4] = [
    ([0.36, 0.08, 0.42], 0.15),
    ([-0.1, -0.42, 0.36], 0.08),
    ([-0.3, 0.2, -0.46], 0.2),
    ([0.03, 0.98, 0.29], 0.09),
];
const GLARE: DVec3 = DVec3::new(-0.12, 0.27, 0.52);

pub fn mesh() -> meshlens::Result<Mesh> {
    let mut surface = body();
    for side in [-1.0, 1.0] {
        add_handle(&mut surface, side);
    }
    for point in &mut surface.points {
        *point +=
            0.0012 * DVec3::new(noise(*point * 90.0), noise(*point * 97.0), noise(*point * 83.0));
    }
    let Surface { points, faces, .. } = &mut surface;
    faces.retain(|face| {
        distance_to_hole(face.iter().map(|&v| points[v as usize]).sum::<DVec3>() / 3.0) > 0.0
    });
    split_into_passes(&mut surface);
    add_fins(&mut surface);

    let confidence = |&point: &DVec3| match point.distance(GLARE) + 0.02 * noise(point * 25.0) {
        ..0.085 => f32::NAN,
        _ => {
            ((0.25 + 2.2 * distance_to_hole(point).max(0.0)).tanh()
                * (0.9 + 0.1 * noise(point * 7.0))) as f32
        }
    };
    let confidence = surface.points.iter().map(confidence).collect();
    let mut mesh = surface.into_mesh()?;
    mesh.insert(Attribute::new::<f32>(Domain::Vertex, "confidence", confidence))?;
    Ok(mesh)
}

/// Rings at even steps along the cubic B-spline of the outline.
fn body() -> Surface {
    let spline = OUTLINE.windows(4).flat_map(|control| {
        (0..400).map(move |step| {
            let t = f64::from(step) / 400.0;
            let s = 1.0 - f64::from(step) / 400.0;
            let weights = [
                s.powi(3),
                4.0 - 3.0 * t * t * (1.0 + s),
                4.0 - 3.0 * s * s * (1.0 + t),
                t.powi(3),
            ];
            control
                .iter()
                .zip(weights)
                .map(|(&point, weight)| DVec2::from(point) * weight / 6.0)
                .sum::<DVec2>()
        })
    });
    let mut surface = Surface::default();
    let mut last = DVec2::INFINITY;
    let mut shift = 0.0;
    for point in spline {
        if point.distance(last) >= 0.87 * SPACING {
            (last, shift) = (point, 0.5 - shift);
            let count = ((TAU * point.x / SPACING).round() as usize).max(1);
            surface.add_ring(count, shift, |place| {
                let fluting =
                    0.014 * (20.0 * TAU * place).cos() * (-((point.y + 0.25) / 0.33).powi(4)).exp();
                let radius = point.x + fluting;
                DVec3::new(radius * (TAU * place).sin(), point.y, radius * (TAU * place).cos())
            });
        }
    }
    surface
}

/// An open tube that merely pokes into the body.
fn add_handle(surface: &mut Surface, side: f64) {
    let mut handle = Surface::default();
    for step in 0..=40 {
        let angle = PI * (-0.2 + 0.93 * f64::from(step) / 40.0);
        let outwards = DVec3::new(side * angle.cos(), angle.sin(), 0.0);
        let centre = DVec3::new(side * 0.3, 0.54, 0.0) + outwards * DVec3::new(0.22, 0.3, 0.0);
        handle.add_ring(12, 0.5 * f64::from(step % 2), |place| {
            centre + 0.034 * outwards * (TAU * place).cos()
                - side * 0.055 * DVec3::Z * (TAU * place).sin()
        });
    }
    let base = surface.points.len() as u32;
    surface.points.extend(handle.points);
    surface.faces.extend(handle.faces.iter().map(|face| face.map(|vertex| base + vertex)));
}

/// Gives the faces above a slanted plane their own copies of the vertices along it.
fn split_into_passes(Surface { points, faces, .. }: &mut Surface) {
    let is_above: Vec<bool> = points.iter().map(|point| point.y + 0.35 * point.x > -0.2).collect();
    let mut copies = HashMap::new();
    for face in faces.iter_mut().filter(|face| face.iter().any(|&vertex| is_above[vertex as usize]))
    {
        for vertex in face.iter_mut().filter(|vertex| !is_above[**vertex as usize]) {
            *vertex = *copies.entry(*vertex).or_insert_with(|| {
                points.push(points[*vertex as usize]);
                points.len() as u32 - 1
            });
        }
    }
}

/// A third face on some edges.
fn add_fins(surface: &mut Surface) {
    for [a, b, c] in surface.faces.iter().copied().skip(700).step_by(1500).collect::<Vec<_>>() {
        let [p, q, r] = [a, b, c].map(|vertex| surface.points[vertex as usize]);
        let tip =
            surface.add_point((p + q) / 2.0 + 1.3 * SPACING * (q - p).cross(r - p).normalize());
        surface.faces.push([a, b, tip]);
    }
}

fn distance_to_hole(point: DVec3) -> f64 {
    let ragged = |&(centre, radius): &([f64; 3], f64)| {
        point.distance(centre.into()) - radius * (1.0 + 0.4 * noise(point * 13.0))
    };
    HOLES.iter().map(ragged).fold(f64::INFINITY, f64::min)
}

/// Smooth, and between -1 and 1.
fn noise(DVec3 { x, y, z }: DVec3) -> f64 {
    ((x + 1.7 * y.sin()).sin() + (1.3 * y + 1.1 * z.cos()).sin() + (0.9 * z + 1.9 * x.cos()).sin())
        / 3.0
}
