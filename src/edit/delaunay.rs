//! Flipping edges until no two opposite angles sum to more than π (Dyer, Zhang and Möller, 2007).

use super::{Edited, Surgery};
use crate::Result;
use crate::compute::Progress;
use crate::mesh::Mesh;

/// Radians. Four points on a circle must not be flipped back and forth.
const TOLERANCE: f64 = 1e-6;
/// For each face. It bounds the work on any mesh, and is never reached on an ordinary one.
const MOST_FLIPS: usize = 100;

/// Edges that are sharper than `crease` stay.
pub fn delaunay(mesh: &Mesh, crease: f64, progress: &Progress) -> Result<Edited> {
    let mut surgery = Surgery::new(mesh)?;
    surgery.keep_creases(crease)?;
    let mut open = surgery.map_edges(|edge| is_illegal(&surgery, edge).then_some(edge));
    let mut flips = 0;
    while let Some(edge) = open.pop().filter(|_| flips < MOST_FLIPS * surgery.face_count) {
        if let Ok(diamond @ [a, b, c, d]) = surgery.diamond(edge)
            && is_illegal(&surgery, edge)
            && surgery.flip(diamond).is_ok()
        {
            open.extend([[a, c], [c, b], [b, d], [d, a]]);
            flips += 1;
            progress.check()?;
        }
    }
    let left = surgery.map_edges(|edge| is_illegal(&surgery, edge).then_some(())).len();
    Ok(Edited::from(surgery.finish()?).warning(left, |left| {
        format!("{left} edges are still not Delaunay: flipping them would break a seam, a crease or the surface")
    }))
}

fn is_illegal(surgery: &Surgery, edge: [u32; 2]) -> bool {
    let angle = |side| {
        let [a, b, apex] = surgery.face_from(side).map(|vertex| surgery.point(vertex));
        (a - apex).cross(b - apex).length().atan2((a - apex).dot(b - apex))
    };
    let sides = surgery.sides_on(edge);
    sides.clone().take(3).count() == 2
        && sides.map(angle).sum::<f64>() > std::f64::consts::PI + TOLERANCE
}
