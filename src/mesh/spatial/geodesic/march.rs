//! Fast marching: as in Dijkstra's algorithm, vertices are settled one by one, nearest first. The rule
//! is that of `spread` in `geodesic.cu`, which a CPU would apply several times as often.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::DVec2;

use super::Intrinsic;
use crate::Result;
use crate::compute::{Buffer, Job};
use crate::mesh::next_corner;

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

/// Gives the distances as the labels of `geodesic.cu`.
pub(super) fn march(
    job: &mut Job,
    surface: &Intrinsic,
    sources: &Buffer,
    first_copy: Option<&Buffer>,
    reach: f64,
) -> Result<Buffer> {
    let (corners, lengths) = (surface.corners.host::<u32>()?, surface.lengths.host::<f64>()?);
    let (around, progress) = (surface.around.clone().on_host()?, job.progress());
    let first_copy = first_copy.map(Buffer::host::<u32>).transpose()?;
    let first = |&vertex: &u32| first_copy.map_or(vertex, |firsts| firsts[vertex as usize]);
    let (sources, vertices) =
        (Vec::from_iter(sources.host()?.iter().map(first)), around.offsets.len() - 1);
    let mut labels = vec![Label { distance: f64::INFINITY, source: 0, visits: 0 }; vertices];
    // Floats that are not negative rise with their bits.
    let mut front: BinaryHeap<_> = sources.iter().map(|&source| Reverse((0, source))).collect();
    for &source in &sources {
        labels[source as usize] = Label { distance: 0.0, source, visits: 0 };
    }
    let (mut settled, mut faces) = (0usize, Vec::new());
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
        // Reading all the faces before any test lets their cache misses overlap.
        faces.clear();
        faces.extend(around.of(vertex as usize).iter().map(|&corner| {
            let own = [corner, next_corner(corner), next_corner(next_corner(corner))]
                .map(|at| at as usize);
            ([corners[own[1]], corners[own[2]]], own.map(|at| lengths[at]))
        }));
        for &([a, b], [to_a, between, to_b]) in &faces {
            for (target, helper, side, base) in [(a, b, to_a, to_b), (b, a, to_b, to_a)] {
                let other = labels[helper as usize];
                if labels[target as usize].distance <= own.distance.min(other.distance) {
                    continue;
                }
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
    Ok(Vec::from_iter(labels.iter().map(|label| label.distance)).into())
}

/// From a source to a target on the other side of an edge, each given by its distances from the
/// edge's ends. `None` unless the straight way passes through the edge.
fn across(width: f64, target: [f64; 2], source: [f64; 2]) -> Option<f64> {
    let apex = |base: f64, [near, far]: [f64; 2]| {
        let x = (near * near - far * far + base * base) / (2.0 * base);
        DVec2::new(x, (near * near - x * x).sqrt())
    };
    let (target, source) = (apex(width, target), apex(width, source));
    let entry = source.x + (target.x - source.x) * source.y / (source.y + target.y);
    // Distances that no point of the plane has, and faces without area, give NaN and end here.
    (0.0..=width).contains(&entry).then(|| target.distance(source.with_y(-source.y)))
}
