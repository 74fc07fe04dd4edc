//! A ribbed tube along a logarithmic spiral: closed, smooth, and with edges of many lengths.

use std::f64::consts::TAU;

use meshlens::glam::{DQuat, DVec3};
use meshlens::mesh::{Attribute, Domain, Mesh};

use crate::surface::Surface;

const TURNS: f64 = 3.6;
/// Each whorl is this many times as wide as the one before.
const GROWTH: f64 = 2.15;
/// The tube's radius, as a share of the spiral's.
const THICKNESS: f64 = 0.385;
const RIBS_PER_TURN: f64 = 34.0;

pub fn mesh() -> meshlens::Result<Mesh> {
    let (mut surface, mut ages) = (Surface::default(), Vec::new());
    let mut ring = |turn: f64, width: f64, depth: f64, shift: f64| {
        let count = ((around(turn) * width).round() as usize).max(1);
        surface.add_ring(count, shift, |place| point(turn, place, width, depth));
        ages.resize(surface.points.len(), (1.0 + turn / TURNS).min(1.0) as f32);
    };
    ring(-TURNS, 0.0, -0.5, 0.0);
    let (mut turn, mut shift) = (-TURNS, 0.0);
    while turn < 0.0 {
        ring(turn, 1.0, 0.0, shift);
        (turn, shift) = (turn + 0.3 / around(turn), 0.5 - shift);
    }
    // A rounded lip, and then the hollow of the living chamber.
    for step in 0..=4 {
        let angle = f64::from(step) * TAU / 8.0;
        ring(turn, 0.94 + 0.06 * angle.cos(), 0.06 * angle.sin(), 0.5 * f64::from(step % 2));
    }
    for step in 1..=16 {
        let angle = f64::from(step) * TAU / 64.0;
        ring(turn - 0.035 * angle.sin(), 0.88 * angle.cos(), 0.0, 0.5 * f64::from(step % 2));
    }
    let mut mesh = surface.into_mesh()?;
    mesh.insert(Attribute::new(Domain::Vertex, "age", ages))?;
    Ok(mesh)
}

/// Points around the tube. They grow more slowly than it does, so edges grow too.
fn around(turn: f64) -> f64 {
    84.0 * GROWTH.powf(0.5 * turn)
}

/// `turn` counts up to 0 at the mouth, and `place` goes round the tube from its outer side.
fn point(turn: f64, place: f64, width: f64, depth: f64) -> DVec3 {
    let (across, outwards) = (TAU * place).sin_cos();
    let sweep = 0.016 * outwards + 0.008 * outwards * outwards;
    let rib = (TAU * RIBS_PER_TURN * (turn - sweep)).cos();
    let relief = 0.05 * (1.0 + outwards) / 2.0 * width.powi(8) * ((turn + TURNS) / 1.6).min(1.0);
    let radius = THICKNESS * width * (1.0 + relief * rib);
    let local = DVec3::new(1.0 + radius * outwards, THICKNESS * depth, -0.82 * radius * across);
    DQuat::from_rotation_z(TAU * (turn - 0.2)) * local * GROWTH.powf(turn)
}
