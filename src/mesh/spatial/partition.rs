//! An order of vertices and faces in which every patch is compact in space.
//!
//! The vertices are split at a median along their longest side, again and again, as for a k-d tree.
//! A space-filling curve would be simpler, but it jumps across the surface within some patches, and
//! one distant vertex would make its grid too coarse for all the others.
//! Splitting goes on inside each patch, so that the threads of a warp get neighbours too.

use std::sync::atomic::Ordering::Relaxed;

use glam::Vec3;
use rayon::prelude::*;

use crate::Result;
use crate::compute::atomic_view;
use crate::mesh::topology::groups::Groups;
use crate::mesh::{Domain, Topology};

/// So few vertices are left in the order of their indices.
const LEAF: usize = 8;

pub(crate) struct Partition {
    pub topology: Topology,
    pub source_vertex: Vec<u32>,
    pub source_face: Vec<u32>,
}

impl Partition {
    pub fn new(old: &Topology, positions: &[Vec3]) -> Result<Self> {
        let cuts = old.patch_offsets(Domain::Vertex);
        let old_faces = old.faces();
        let mut points: Vec<Point> =
            positions.par_iter().enumerate().map(|(index, &at)| (at, index as u32)).collect();
        order_patches(&mut points, cuts);
        let source_vertex: Vec<u32> = points.into_par_iter().map(|point| point.1).collect();

        let mut new_vertex = vec![0; positions.len()];
        let shared = atomic_view(&mut new_vertex);
        (source_vertex.par_iter().enumerate())
            .for_each(|(new, &old)| shared[old as usize].store(new as u32, Relaxed));
        let renumbered = |face: u32| old_faces[face as usize].map(|old| new_vertex[old as usize]);

        // A face goes with its lowest vertex, as an edge does.
        let lowest = |face| renumbered(face).into_iter().min();
        let groups = Groups::deal(positions.len(), old_faces.len(), lowest).map_and_sort(|f| f);
        let faces: Vec<_> = groups.items.par_iter().map(|&face| renumbered(face)).collect();
        let face_cuts: Vec<_> = cuts.iter().map(|&cut| groups.offsets[cut as usize]).collect();
        let topology =
            Topology::new(positions.len(), faces.into())?.with_face_patches(face_cuts.into())?;
        Ok(Self { topology, source_vertex, source_face: groups.items })
    }
}

/// A position and its vertex.
type Point = (Vec3, u32);

/// `cuts` are the offsets of the patches that `points` fills.
fn order_patches(points: &mut [Point], cuts: &[u32]) {
    if cuts.len() <= 2 {
        return order_within_patch(points);
    }
    let middle = cuts.len() / 2;
    let (low, high) = split(points, (cuts[middle] - cuts[0]) as usize);
    rayon::join(|| order_patches(low, &cuts[..=middle]), || order_patches(high, &cuts[middle..]));
}

fn order_within_patch(points: &mut [Point]) {
    if points.len() <= LEAF {
        return points.sort_unstable_by_key(|point| point.1);
    }
    let (low, high) = split(points, points.len() / 2);
    order_within_patch(low);
    order_within_patch(high);
}

/// The `count` points that come first along the longest side of their box, and the others.
fn split(points: &mut [Point], count: usize) -> (&mut [Point], &mut [Point]) {
    if count < points.len() {
        let grow = |(low, high): (Vec3, Vec3), point: &Point| (low.min(point.0), high.max(point.0));
        let (low, high) = points.iter().fold((Vec3::INFINITY, Vec3::NEG_INFINITY), grow);
        let axis = (high - low).max_position();
        points.select_nth_unstable_by_key(count, |(at, index)| {
            let bits = at.as_ref()[axis].to_bits();
            let rising = bits ^ ((bits.cast_signed() >> 31).cast_unsigned() | 1 << 31);
            u64::from(rising) << 32 | u64::from(*index)
        });
    }
    points.split_at_mut(count)
}
