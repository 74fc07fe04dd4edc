//! An order of vertices and faces in which every patch is compact in space.
//!
//! The vertices are split at a median along their longest side, again and again, as for a k-d tree.
//! A space-filling curve would be simpler, but it jumps across the surface within some patches, and
//! one distant vertex would make its grid too coarse for all the others.
//! Splitting goes on inside each patch, so that the threads of a warp get neighbours too.

use glam::{UVec3, Vec3};
use rayon::prelude::*;

use crate::Result;
use crate::compute::passes::{lists, partition, remap};
use crate::compute::{Buffer, Job, Lists, Writable, gather, sort};
use crate::mesh::{Domain, Topology};

/// So few vertices are left in the order of their indices.
const LEAF: usize = 8;
/// For more vertices than this the CPU selects medians, which is several times faster there than
/// splitting by levels, and gives the same order.
const MOST_BY_LEVELS: usize = 4096;

pub(crate) struct Partition {
    pub topology: Topology,
    pub source_vertex: Buffer,
    pub source_face: Buffer,
}

impl Partition {
    pub fn new(job: &mut Job, old: &Topology, positions: &Buffer) -> Result<Self> {
        let [vertices, faces] = [Domain::Vertex, Domain::Face].map(|domain| old.count(domain));
        let cuts = old.prefix(job, Domain::Vertex)?;
        let source_vertex = match job.is_on_gpu() || vertices <= MOST_BY_LEVELS {
            true => by_levels(job, positions, &cuts)?,
            false => by_selection(job.host("vertex.position", positions)?, cuts.host()?),
        };
        let mut places = Writable::words(job, vertices)?;
        lists::invert(job, vertices, &source_vertex, &mut places)?;
        let places = places.freeze();
        // A face goes with its lowest vertex, as an edge does.
        let lowest = partition::lowest_vertex(job, faces, old.corners(), &places)?;
        let Lists { offsets, items } = Lists::by_key(job, vertices, &lowest)?;
        let corners = remap::renumbered(job, faces, Some(&items), old.corners(), &places)?;
        let topology = Topology::trusted(vertices, corners)?;
        let topology = topology.with_face_patches(gather(job, &offsets, 4, &cuts)?);
        Ok(Self { topology, source_vertex, source_face: items })
    }
}

/// As `partition.cu` describes it. `cuts` are the offsets of the patches.
fn by_levels(job: &mut Job, positions: &Buffer, cuts: &Buffer) -> Result<Buffer> {
    let (count, patches) = (positions.word_count() / 3, cuts.word_count() - 1);
    let mut sorted = Buffer::from(Vec::<u32>::new());
    for axis in 0..3 {
        let keys = partition::axis_key(job, count, positions, axis)?;
        let order = sort(job, &keys)?.order;
        sorted = lists::joined(job, (axis + 1) * count, &sorted, Some(&order))?;
    }
    let depth = |leaves: usize| leaves.next_power_of_two().ilog2();
    let levels = depth(patches) + depth(count.div_ceil(patches).div_ceil(LEAF));
    let mut nodes = Buffer::from(vec![0, count as u32, 0, patches as u32]);
    let mut owners = Writable::zeros(job, count)?.freeze();
    for level in 0..levels {
        let splits = partition::split(job, 1 << level, &nodes, cuts, &sorted, positions)?;
        let mut is_upper = Writable::unfilled(job, "the partition", count)?;
        partition::mark_upper(job, count, &owners, &splits, &sorted, &mut is_upper)?;
        let upper = partition::goes_up(job, 3 * count, &sorted, &is_upper.freeze())?;
        let mut divided = Writable::words(job, 3 * count)?;
        owners = partition::divide(job, count, &owners, &splits, &sorted, &upper, &mut divided)?;
        sorted = divided.freeze();
        nodes = partition::child(job, 2 << level, &nodes, cuts)?;
    }
    let order = lists::joined(job, count, &sorted, None)?;
    Ok(Lists::grouped(job, 1 << levels, &owners, (1, 0), Some(&order))?.items)
}

fn by_selection(positions: &[Vec3], cuts: &[u32]) -> Buffer {
    let point = |(index, at): (usize, &Vec3)| (at.to_array().map(key_of).into(), index as u32);
    let mut points: Vec<Point> = positions.par_iter().enumerate().map(point).collect();
    order_patches(&mut points, cuts);
    points.into_par_iter().map(|point| point.1).collect::<Vec<_>>().into()
}

/// The keys of a position, and its vertex.
type Point = (UVec3, u32);

/// It rises with the coordinate, as `axis_key` in `partition.cu` does.
fn key_of(coordinate: f32) -> u32 {
    let bits = coordinate.to_bits();
    bits ^ ((bits.cast_signed() >> 31).cast_unsigned() | 1 << 31)
}

fn coordinate_of(key: u32) -> f32 {
    f32::from_bits(if key >> 31 == 1 { key ^ 1 << 31 } else { !key })
}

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
        let grow = |(low, high): (UVec3, UVec3), at: &Point| (low.min(at.0), high.max(at.0));
        let (low, high) = points.iter().fold((UVec3::MAX, UVec3::MIN), grow);
        let extents = [0, 1, 2].map(|axis| coordinate_of(high[axis]) - coordinate_of(low[axis]));
        let longer = |best: (usize, f32), axis| match extents[axis] {
            extent if extent > best.1 => (axis, extent),
            _ => best,
        };
        let axis = (0..3).fold((0, 0.0), longer).0;
        points.select_nth_unstable_by_key(count, |(keys, index)| {
            u64::from(keys.as_ref()[axis]) << 32 | u64::from(*index)
        });
    }
    points.split_at_mut(count)
}
