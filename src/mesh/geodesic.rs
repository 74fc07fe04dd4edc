//! Distances along the surface, by fast marching with virtual sources (Novotni and Klein, 2002).
//!
//! As in Dijkstra's algorithm, vertices are settled nearest first. But a path may also cross a face:
//! two settled corners and their distances place the source in the face's plane, and the third
//! corner is then a straight line away. On a flat mesh that is exact.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::{DVec2, DVec3};

use super::{Mesh, Points, Query, Topology};
use crate::Result;
use crate::compute::Progress;

/// Beside an obtuse angle a vertex is settled before the one that shows it the shorter way. It is
/// then settled again, but only so often, which bounds the work on any mesh.
const MOST_VISITS: u8 = 4;
/// A smaller gain is only rounding.
const WORTHWHILE: f64 = 1.0 - 1e-7;

#[derive(Clone, Copy)]
struct Label {
    distance: f64,
    source: u32,
    visits: u8,
}

/// From the nearest of `sources`; infinite where none is connected. Beyond `reach`, a distance is
/// only known to be greater than that.
pub(crate) fn geodesic_distances(
    mesh: &Mesh,
    sources: &[u32],
    reach: f64,
    progress: &Progress,
) -> Result<Vec<f32>> {
    let Some(seams) = mesh.seams()? else {
        return march(mesh.topology(), mesh.points()?, sources, reach, progress);
    };
    let sources: Vec<_> = sources.iter().map(|&source| seams.first_copy[source as usize]).collect();
    let joined = march(&seams.topology, mesh.points()?, &sources, reach, progress)?;
    Ok(seams.first_copy.iter().map(|&first| joined[first as usize]).collect())
}

fn march(
    topology: &Topology,
    points: Points,
    sources: &[u32],
    reach: f64,
    progress: &Progress,
) -> Result<Vec<f32>> {
    let around = topology.relation(Query::VF).lists();
    let faces = topology.faces();
    let point = |vertex: u32| points.at(vertex);
    let mut labels = vec![Label { distance: f64::INFINITY, source: 0, visits: 0 }; points.count()];
    // Floats that are not negative rise with their bits.
    let mut front: BinaryHeap<_> = sources.iter().map(|&source| Reverse((0, source))).collect();
    for &source in sources {
        labels[source as usize] = Label { distance: 0.0, source, visits: 0 };
    }
    let mut settled = 0usize;
    while let Some(Reverse((bits, vertex))) = front.pop().filter(|next| next.0.0 <= reach.to_bits())
    {
        let own = labels[vertex as usize];
        if bits != own.distance.to_bits() || own.visits == MOST_VISITS {
            continue;
        }
        labels[vertex as usize].visits += 1;
        if own.visits == 0 {
            if settled.is_multiple_of(1 << 14) {
                progress.report("geodesic", settled, points.count())?;
            }
            settled += 1;
        }
        for &face in around.of(vertex as usize) {
            let [a, b, c] = faces[face as usize];
            let [a, b] = if a == vertex {
                [b, c]
            } else if b == vertex {
                [c, a]
            } else {
                [a, b]
            };
            for (target, helper) in [(a, b), (b, a)] {
                let side = point(target) - point(vertex);
                let other = labels[helper as usize];
                let is_usable = other.visits > 0 && other.source == own.source;
                let base = point(helper) - point(vertex);
                let across = is_usable.then(|| across(base, side, own.distance, other.distance));
                let distance = across.flatten().unwrap_or(own.distance + side.length());
                let label = &mut labels[target as usize];
                if distance < label.distance * WORTHWHILE {
                    (label.distance, label.source) = (distance, own.source);
                    front.push(Reverse((distance.to_bits(), target)));
                }
            }
        }
    }
    Ok(labels.iter().map(|label| label.distance as f32).collect())
}

/// In the triangle of the origin, `base` and `target`, whose first two corners are `near` and `far`
/// from the source: the distance of `target`, if the straight way to it enters between those two.
fn across(base: DVec3, target: DVec3, near: f64, far: f64) -> Option<f64> {
    let width = base.length();
    let target = DVec2::new(target.dot(base), target.cross(base).length()) / width;
    let along = (near * near - far * far + width * width) / (2.0 * width);
    let source = DVec2::new(along, -(near * near - along * along).sqrt());
    let entry = source.x + (target.x - source.x) * source.y / (source.y - target.y);
    // Distances that no point of the plane has, and faces without area, give NaN and end here.
    (0.0..=width).contains(&entry).then(|| source.distance(target))
}
