//! Distances along the surface, by fast marching with virtual sources (Novotni and Klein, 2002).
//!
//! As in Dijkstra's algorithm, vertices are settled nearest first. But a path may also cross a face:
//! two settled corners and their distances place the source in the face's plane, and the third
//! corner is then a straight line away. On a flat mesh that is exact, unless a corner is nearer than
//! one of the two that it depends on. That happens among obtuse faces, so the march is over the
//! intrinsic Delaunay triangulation.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rayon::prelude::*;

use super::intrinsic::{Intrinsic, apex};
use crate::Result;
use crate::compute::{Job, Progress};
use crate::mesh::{Bounds, Mesh, next_corner};

/// A settled vertex that is shown a shorter way is settled again, but only so often, which bounds the
/// work on any mesh.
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
    job: &mut Job,
    mesh: &Mesh,
    sources: &[u32],
    reach: f64,
) -> Result<Vec<f32>> {
    let (seams, joined, points) = (mesh.seams(job)?, mesh.joined_topology(job)?, mesh.points()?);
    let firsts = seams.as_ref().map(|seams| seams.first_copy.host::<u32>()).transpose()?;
    let first_copy = |vertex| firsts.map_or(vertex, |firsts| firsts[vertex as usize]);
    let sources: Vec<_> = sources.iter().copied().map(first_copy).collect();
    let bounds =
        |vertices: &[u32]| Bounds::around(vertices.iter().map(|&vertex| points.at(vertex)));
    let near = bounds(&sources).grown(reach);
    let nearby = || joined.faces().par_iter().filter(|face| near.meets(bounds(*face))).copied();
    let nearby: Option<Vec<_>> = reach.is_finite().then(|| nearby().collect());
    let corners = nearby.as_deref().unwrap_or(joined.faces()).as_flattened();
    let surface = Intrinsic::delaunay(job, corners, points)?;
    let labels = march(&surface, points.count(), &sources, reach, job.progress())?;
    let distance = |vertex| labels[first_copy(vertex) as usize].distance as f32;
    Ok((0..points.count() as u32).map(distance).collect())
}

fn march(
    surface: &Intrinsic,
    vertices: usize,
    sources: &[u32],
    reach: f64,
    progress: &Progress,
) -> Result<Vec<Label>> {
    let mut labels = vec![Label { distance: f64::INFINITY, source: 0, visits: 0 }; vertices];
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
                progress.report("geodesic", settled, vertices)?;
            }
            settled += 1;
        }
        for &corner in surface.around.of(vertex as usize) {
            let next = next_corner(corner);
            let [a, b] = [next, next_corner(next)].map(|at| surface.corners[at as usize]);
            let (to_a, [to_b, between]) = surface.lengths_from(corner);
            for (target, helper, side, base) in [(a, b, to_a, to_b), (b, a, to_b, to_a)] {
                let other = labels[helper as usize];
                let is_usable = other.visits > 0 && other.source == own.source;
                let across = is_usable
                    .then(|| across(base, [side, between], [own.distance, other.distance]));
                let distance = across.flatten().unwrap_or(own.distance + side);
                let label = &mut labels[target as usize];
                if distance < label.distance * WORTHWHILE {
                    (label.distance, label.source) = (distance, own.source);
                    front.push(Reverse((distance.to_bits(), target)));
                }
            }
        }
    }
    Ok(labels)
}

/// From a source to a target on the other side of an edge, each given by its distances from the
/// edge's ends. `None` unless the straight way passes through the edge.
fn across(width: f64, target: [f64; 2], source: [f64; 2]) -> Option<f64> {
    let (target, source) = (apex(width, target), apex(width, source));
    let entry = source.x + (target.x - source.x) * source.y / (source.y + target.y);
    // Distances that no point of the plane has, and faces without area, give NaN and end here.
    (0.0..=width).contains(&entry).then(|| target.distance(source.with_y(-source.y)))
}
