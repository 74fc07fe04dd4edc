//! Numbering the edges. A side is the part of a face from corner `c` to the next, and has that
//! corner's number. Sides are dealt to their lower vertex, which leaves only short lists to sort.

use std::sync::atomic::Ordering::Relaxed;

use super::groups::{Groups, exclusive_sum};
use crate::compute::atomic_view;

/// The corner after `corner` in its face.
#[inline]
pub(crate) fn next_corner(corner: u32) -> u32 {
    if corner % 3 == 2 { corner - 2 } else { corner + 1 }
}

/// The items of `EV` and of `FE`, given the vertex of each corner.
pub(crate) fn build(vertex_count: usize, corners: &[u32]) -> (Vec<u32>, Vec<u32>) {
    let ends = |side: u32| (corners[side as usize], corners[next_corner(side) as usize]);
    let lower = |side| ends(side).0.min(ends(side).1);
    let higher = |side| ends(side).0.max(ends(side).1);
    let mut sides = Groups::deal(vertex_count, corners.len(), |side| Some(lower(side)));

    let mut first_edges = vec![0; vertex_count];
    let counts = atomic_view(&mut first_edges);
    sides.for_each_mut(|keyed: &mut Vec<u64>, vertex, sides| {
        keyed.clear();
        keyed.extend(sides.iter().map(|&side| u64::from(higher(side)) << 32 | u64::from(side)));
        keyed.sort_unstable();
        sides.iter_mut().zip(keyed.iter()).for_each(|(side, &key)| *side = key as u32);
        let distinct = keyed.chunk_by(|a, b| a >> 32 == b >> 32).count();
        counts[vertex].store(distinct as u32, Relaxed);
    });

    let mut edge_vertices = vec![0; 2 * exclusive_sum(&mut first_edges)];
    let mut face_edges = vec![0; corners.len()];
    let (pairs, packed) = (atomic_view(&mut edge_vertices), atomic_view(&mut face_edges));
    sides.for_each_mut(|_: &mut (), vertex, sides| {
        let (mut next_edge, mut previous) = (first_edges[vertex], None);
        for &side in sides.iter() {
            let (from, to) = ends(side);
            if previous.replace(from.max(to)) != Some(from.max(to)) {
                pairs[2 * next_edge as usize].store(vertex as u32, Relaxed);
                pairs[2 * next_edge as usize + 1].store(from.max(to), Relaxed);
                next_edge += 1;
            }
            packed[side as usize].store((next_edge - 1) << 1 | u32::from(from > to), Relaxed);
        }
    });
    (edge_vertices, face_edges)
}
