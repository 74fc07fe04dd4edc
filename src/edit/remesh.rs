//! Isotropic remeshing (Botsch and Kobbelt, 2004): split long edges, collapse short ones, flip
//! towards six neighbours, and relax each vertex along the old surface.

use glam::DVec3;
use rayon::prelude::*;

use super::{Surgery, check_size};
use crate::Result;
use crate::compute::Progress;
use crate::mesh::Mesh;

const ROUNDS: usize = 6;
/// All vertices relax at once, so a full step would overshoot.
const DAMPING: f64 = 0.6;

/// Borders, seams, and edges that are sharper than `crease` keep their course.
pub fn remesh(mesh: &Mesh, length: f64, crease: f64, progress: &Progress) -> Result<Mesh> {
    let mut surgery = Surgery::new(mesh)?;
    let [longest, shortest] = [4.0 / 3.0, 0.8].map(|share| (share * length).powi(2));
    let area: f64 =
        mesh.topology().faces().iter().map(|&face| surgery.normal(face).length() / 2.0).sum();
    let pieces = surgery.map_edges(|edge| Some(surgery.squared_length(edge).sqrt() / length));
    check_size(
        area / (0.433 * length * length) + pieces.iter().sum::<f64>(),
        Surgery::BYTES_PER_FACE,
    )?;
    surgery.keep_creases(crease)?;
    surgery.pin_bends(crease);
    surgery.pin_twins();
    for round in 0..ROUNDS {
        let report = || progress.report("remeshing", round, ROUNDS);
        while split_long(&mut surgery, longest)? {
            report()?;
        }
        while 50 * collapse_short(&mut surgery, shortest, longest) > surgery.face_count {
            report()?;
        }
        even_out_valences(&mut surgery);
        surgery.renew_sources();
        relax(&mut surgery);
        report()?;
    }
    surgery.finish()
}

/// Whether any was too long. The longest go first, which keeps the new faces fat.
fn split_long(surgery: &mut Surgery, longest: f64) -> Result<bool> {
    let rank = |edge: [u32; 2]| {
        let [a, b] = edge.map(|end| surgery.point(end));
        // One between neighbouring floats has no middle.
        let is_long = a.distance_squared(b) > longest.max(1e-12 * a.length_squared());
        is_long.then(|| a.distance_squared(b))
    };
    let ranked = surgery.ranked_edges(rank);
    check_size((surgery.face_count + 2 * ranked.len()) as f64, 64)?;
    for &(_, edge) in ranked.iter().rev() {
        surgery.split(edge);
    }
    Ok(!ranked.is_empty())
}

/// Gives their number.
fn collapse_short(surgery: &mut Surgery, shortest: f64, longest: f64) -> usize {
    let before = surgery.face_count;
    let short = |surgery: &Surgery, edge| {
        Some(surgery.squared_length(edge)).filter(|&found| found < shortest)
    };
    for (_, edge) in surgery.ranked_edges(|edge| short(surgery, edge)) {
        let Ok((ends, is_free)) = surgery.collapsible(edge) else { continue };
        let [gone, kept] = ends.map(|end| surgery.point(end));
        let point =
            if is_free && surgery.line(edge).is_none() { gone.midpoint(kept) } else { kept };
        // A very short edge is worse than the longer ones that its collapse leaves.
        let longest =
            if gone.distance_squared(kept) < shortest / 3.0 { 1.5 * longest } else { longest };
        let stays_short = |&end: &u32| {
            let mut ring = surgery.corners_at(end).flat_map(|corner| surgery.face_from(corner));
            ring.all(|other| surgery.point(other).distance_squared(point) <= longest)
        };
        if short(surgery, edge).is_some()
            && ends.iter().all(stays_short)
            && surgery.keeps_shape(ends, point)
        {
            _ = surgery.collapse(ends, point);
        }
    }
    (before - surgery.face_count) / 2
}

fn even_out_valences(surgery: &mut Surgery) {
    let gain = |surgery: &Surgery, edge| {
        let diamond @ [a, b, c, d] = surgery.diamond(edge).ok()?;
        let excess = diamond.map(|vertex| {
            let node = surgery.node(vertex);
            i64::from(node.face_count) - if node.is_on_border { 3 } else { 6 }
        });
        // The sum of the squares falls just if this holds.
        let is_better = excess[0] + excess[1] - excess[2] - excess[3] > 2;
        let normals = || {
            [[a, b, c], [b, a, d], [a, d, c], [b, c, d]]
                .map(|face| surgery.normal(face).normalize_or_zero())
        };
        let is_flat =
            |[p, q, r, s]: [DVec3; 4]| (p + q).normalize_or_zero().dot(r).min(r.dot(s)) > 0.7;
        (is_better && is_flat(normals())).then_some(diamond)
    };
    for edge in surgery.map_edges(|edge| gain(surgery, edge).map(|_| edge)) {
        if let Some(diamond) = gain(surgery, edge) {
            _ = surgery.flip(diamond);
        }
    }
}

fn relax(surgery: &mut Surgery) {
    let relaxed = |vertex: u32| {
        let (node, own) = (surgery.node(vertex), surgery.point(vertex));
        let first = surgery
            .corners_at(vertex)
            .next()
            .filter(|_| node.line_count == 0 && !node.is_pinned)?;
        let mut normal = DVec3::ZERO;
        let mut pull = DVec3::ZERO;
        let mut total = 0.0;
        for face @ [_, b, c] in surgery.corners_at(vertex).map(|corner| surgery.face_from(corner)) {
            let area = surgery.normal(face);
            pull += area.length() * (surgery.point(b).midpoint(surgery.point(c)) - own);
            normal += area;
            total += area.length();
        }
        let target = own + (DAMPING * pull / total).reject_from_normalized(normal.try_normalize()?);
        let point = surgery.original.point_at(surgery.spot_from(first, target.as_vec3()));
        surgery.keeps_shape([vertex; 2], point.as_dvec3()).then_some(point)
    };
    let point = |(vertex, &point)| relaxed(vertex as u32).unwrap_or(point);
    surgery.points = surgery.points.par_iter().enumerate().map(point).collect();
}
