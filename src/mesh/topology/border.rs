//! The border of a surface, and the connectivity that results from joining it at its seams.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rayon::prelude::*;

use crate::Result;
use crate::compute::{Buffer, HostArray};
use crate::mesh::{Domain, Topology, next_corner, roots};

#[derive(Debug)]
pub(crate) struct Seams {
    /// The two sides of each seam edge. A side has the number of the corner that it starts from.
    pub pairs: Vec<[u32; 2]>,
    /// For each vertex, the one that stands for it in the joined surface.
    pub first_copy: HostArray<u32>,
    pub topology: Arc<Topology>,
}

/// The seams that were last found, with the ids of the positions that they were found for.
#[derive(Debug, Default)]
pub(crate) struct KnownSeams(Mutex<Option<Found>>);

type Found = ([Option<u64>; 2], Option<Arc<Seams>>);

impl KnownSeams {
    pub fn lock(&self) -> MutexGuard<'_, Option<Found>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn latest(&self) -> Option<Arc<Seams>> {
        self.lock().as_ref()?.1.clone()
    }
}

impl Seams {
    pub fn new(split: &Topology, pairs: Vec<[u32; 2]>) -> Result<Self> {
        let corners: &[u32] = split.corners();
        let copies = pairs.iter().flat_map(|&[a, b]| [[a, next_corner(b)], [next_corner(a), b]]);
        let count = split.count(Domain::Vertex);
        let first_copy = roots(count, copies.map(|pair| pair.map(|at| corners[at as usize])));
        let joined: Vec<_> =
            corners.par_iter().map(|&vertex| first_copy[vertex as usize]).collect();
        let patches = split.prefix(Domain::Face).buffer().clone();
        let topology = Topology::new(count, joined.into())?.with_face_patches(patches)?;
        Ok(Self { pairs, first_copy: first_copy.into(), topology: topology.into() })
    }
}

/// For each edge of `to`, the edge of `from` at its first side. Both have the same faces.
pub(crate) fn edge_sources(to: &Topology, from: &Topology) -> Buffer {
    let mut sources = vec![0; to.count(Domain::Edge)];
    let sides = to.face_edges().as_flattened().iter().zip(from.face_edges().as_flattened());
    sides.rev().for_each(|(own, other)| sources[(own >> 1) as usize] = other >> 1);
    sources.into()
}

/// The sides of proper faces that are alone on their edge, ascending.
pub(crate) fn border(topology: &Topology) -> Vec<u32> {
    if is_balanced(topology.faces()) {
        return Vec::new();
    }
    let (uses, edges) = (edge_uses(topology), topology.face_edges().as_flattened());
    let faces = topology.faces();
    let is_open = |&side: &u32| {
        let [a, b, c] = faces[side as usize / 3];
        uses[(edges[side as usize] >> 1) as usize].faces == 1 && a != b && b != c && c != a
    };
    (0..edges.len() as u32).into_par_iter().filter(is_open).collect()
}

/// Whether as many sides run each way along every edge, so that there is no border. The 64-bit
/// hashes of opposite sides cancel, which spares a closed mesh the building of its edges.
fn is_balanced(faces: &[[u32; 3]]) -> bool {
    let hash = |vertex: u32| {
        let mixed = (u64::from(vertex) + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        (mixed ^ mixed >> 29).wrapping_mul(0xbf58_476d_1ce4_e5b9)
    };
    let side = |a: u64, b: u64| {
        a.wrapping_mul(b.rotate_left(32)).wrapping_sub(b.wrapping_mul(a.rotate_left(32)))
    };
    let of_face = |face: &[u32; 3]| {
        let [a, b, c] = face.map(hash);
        side(a, b).wrapping_add(side(b, c)).wrapping_add(side(c, a))
    };
    faces.par_iter().with_min_len(1 << 14).map(of_face).reduce(|| 0, u64::wrapping_add) == 0
}

#[derive(Clone, Copy, Default)]
pub(crate) struct EdgeUse {
    pub faces: u32,
    /// Sides that run up the edge, less those that run down.
    pub winding: i32,
}

pub(crate) fn edge_uses(topology: &Topology) -> Vec<EdgeUse> {
    let mut uses = vec![EdgeUse::default(); topology.count(Domain::Edge)];
    for (sides, face) in topology.face_edges().iter().zip(topology.faces()) {
        for (i, side) in sides.iter().enumerate() {
            let edge = &mut uses[(side >> 1) as usize];
            edge.faces += u32::from(sides[..i].iter().all(|earlier| earlier >> 1 != side >> 1));
            edge.winding += face[(i + 1) % 3].cmp(&face[i]) as i32;
        }
    }
    uses
}
