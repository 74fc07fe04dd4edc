//! A helical gear with a hub and a keyway: flat faces, sharp creases, and long thin triangles.

use std::f64::consts::TAU;

use meshlens::glam::DVec3;
use meshlens::mesh::{Attribute, Domain, Mesh};

use crate::surface::Surface;

const TEETH: usize = 22;
/// The radius at each of one tooth's evenly spaced points.
const TOOTH: [f64; 12] = [0.85, 0.85, 0.85, 0.915, 0.968, 1.0, 1.0, 1.0, 0.968, 0.915, 0.85, 0.85];
const HALF_HEIGHT: f64 = 0.17;
/// Turns for each unit of height.
const TWIST: f64 = 0.085;
const BORE: f64 = 0.2;
/// Radius and height of the turned profile, from the bore out to the rim.
const PROFILE: [(f64, f64); 9] = [
    (0.31, 0.3),
    (0.34, 0.27),
    (0.34, 0.18),
    (0.34, 0.09),
    (0.38, 0.05),
    (0.51, 0.05),
    (0.64, 0.05),
    (0.7, 0.17),
    (0.78, 0.17),
];

/// The part that lies just inside each point of the profile: hub, web, rim, and then the teeth.
const PARTS: [u32; 10] = [1, 1, 1, 1, 1, 2, 2, 3, 3, 4];

pub fn mesh() -> meshlens::Result<Mesh> {
    let (mut surface, mut parts) = (Surface::default(), Vec::new());
    let mut label = |surface: &Surface, part: u32| parts.resize(surface.faces.len(), part);
    let circle = |surface: &mut Surface, (radius, height): (f64, f64)| {
        let turn = TWIST * height.clamp(-HALF_HEIGHT, HALF_HEIGHT);
        surface.add_ring(4 * TEETH, 0.0, |place| polar(radius, place + turn, height));
    };

    let first = surface.add_ring(4 * TEETH, 0.0, |place| bore(place, -0.3));
    for ((radius, height), part) in PROFILE.into_iter().zip(PARTS) {
        circle(&mut surface, (radius, -height));
        label(&surface, part);
    }
    let points = TEETH * TOOTH.len();
    for layer in -4..=4 {
        let height = HALF_HEIGHT * f64::from(layer) / 4.0;
        let radius = |place: f64| TOOTH[(place * points as f64).round() as usize % TOOTH.len()];
        surface.add_ring(points, 0.0, |place| polar(radius(place), place + TWIST * height, height));
    }
    for (index, place) in PROFILE.into_iter().enumerate().rev() {
        circle(&mut surface, place);
        label(&surface, PARTS[index + 1]);
    }
    surface.add_ring(4 * TEETH, 0.0, |place| bore(place, 0.3));
    label(&surface, 1);
    surface.join(first);
    label(&surface, 0);

    // On its edge, facing the camera.
    for point in &mut surface.points {
        *point = DVec3::new(point.x, -point.z, point.y);
    }
    let mut mesh = surface.into_mesh()?;
    mesh.insert(Attribute::new(Domain::Face, "part", parts))?;
    Ok(mesh)
}

fn polar(radius: f64, turn: f64, height: f64) -> DVec3 {
    let (sine, cosine) = (TAU * turn).sin_cos();
    DVec3::new(radius * sine, height, radius * cosine)
}

/// A circle, but for the square keyway at half a turn.
fn bore(place: f64, height: f64) -> DVec3 {
    let steps_from_middle = (place - 0.5) * (4 * TEETH) as f64;
    if steps_from_middle.abs() > 3.5 {
        return polar(BORE, place, height);
    }
    let half_width = polar(BORE, 4.0 / (4 * TEETH) as f64, 0.0).x;
    DVec3::new(-half_width * steps_from_middle / 3.0, height, -0.255)
}
