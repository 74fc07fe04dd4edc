//! A mesh whose edges can be flipped, split and collapsed.
//!
//! Each vertex has a linked list of its corners, which holds on any mesh. Edges that must keep
//! their course are *lines*; every other edge has two faces that run it in opposite directions.

mod finish;
mod lines;
mod moves;

use glam::{DVec3, Vec3};
pub(super) use lines::Line;
use rayon::prelude::*;

use super::locate::Original;
use super::{Map, NONE, finite_points, has_repeats};
use crate::Result;
use crate::mesh::{Mesh, next_corner};

#[derive(Clone, Copy)]
pub(super) struct Node {
    first_corner: u32,
    pub face_count: u32,
    pub line_count: u32,
    /// It neither moves nor goes.
    pub is_pinned: bool,
    pub is_on_border: bool,
    is_gone: bool,
}

impl Node {
    const UNUSED: Self = Self {
        first_corner: NONE,
        face_count: 0,
        line_count: 0,
        is_pinned: false,
        is_on_border: false,
        is_gone: false,
    };
}

pub struct Surgery<'a> {
    old: &'a Mesh,
    pub(super) original: Original<'a>,
    pub(super) points: Vec<Vec3>,
    pub(super) nodes: Vec<Node>,
    /// The vertex of each corner; [`NONE`] in a face that is gone.
    corners: Vec<u32>,
    /// The corner before and the one after in its vertex's list. Faces that repeat a vertex are in
    /// no list, and stay as they are.
    links: Vec<[u32; 2]>,
    /// For each face an old one near it, on the same side of every seam.
    sources: Vec<u32>,
    pub(super) face_count: usize,
    lines: Map<[u32; 2], Line>,
}

impl<'a> Surgery<'a> {
    /// About the most that an edit by surgery takes.
    pub(super) const BYTES_PER_FACE: usize = 200;

    pub fn new(old: &'a Mesh) -> Result<Self> {
        old.topology().require_memory(Self::BYTES_PER_FACE, "this edit")?;
        let points = finite_points(old)?;
        let faces = old.topology().faces();
        let mut surgery = Self {
            old,
            original: Original { points, faces, beyond: Vec::new() },
            points: points.to_vec(),
            nodes: vec![Node::UNUSED; points.len()],
            corners: faces.as_flattened().to_vec(),
            links: vec![[NONE; 2]; 3 * faces.len()],
            sources: (0..faces.len() as u32).collect(),
            face_count: faces.len(),
            lines: Map::default(),
        };
        for (face, vertices) in (0..).zip(faces) {
            if has_repeats(vertices) {
                for &vertex in vertices {
                    surgery.nodes[vertex as usize].is_pinned = true;
                }
            } else {
                for corner in 3 * face..3 * face + 3 {
                    surgery.link(corner);
                }
            }
        }
        surgery.find_lines()?;
        Ok(surgery)
    }

    fn link(&mut self, corner: u32) {
        let node = &mut self.nodes[self.corners[corner as usize] as usize];
        let next = std::mem::replace(&mut node.first_corner, corner);
        node.face_count += 1;
        self.links[corner as usize] = [NONE, next];
        if next != NONE {
            self.links[next as usize][0] = corner;
        }
    }

    fn unlink(&mut self, corner: u32) {
        let node = &mut self.nodes[self.corners[corner as usize] as usize];
        let [previous, next] = self.links[corner as usize];
        node.face_count -= 1;
        match previous {
            NONE => node.first_corner = next,
            _ => self.links[previous as usize][1] = next,
        }
        if next != NONE {
            self.links[next as usize][0] = previous;
        }
    }

    fn reattach(&mut self, corner: u32, vertex: u32) {
        self.unlink(corner);
        self.corners[corner as usize] = vertex;
        self.link(corner);
    }

    pub(super) fn remove_face(&mut self, face: u32) {
        for corner in 3 * face..3 * face + 3 {
            self.unlink(corner);
            self.corners[corner as usize] = NONE;
        }
        self.face_count -= 1;
    }

    pub(super) fn node(&self, vertex: u32) -> &Node {
        &self.nodes[vertex as usize]
    }

    pub(super) fn point(&self, vertex: u32) -> DVec3 {
        self.points[vertex as usize].as_dvec3()
    }

    pub(super) fn squared_length(&self, [a, b]: [u32; 2]) -> f64 {
        self.point(a).distance_squared(self.point(b))
    }

    /// Twice the area long.
    pub(super) fn normal(&self, vertices: [u32; 3]) -> DVec3 {
        let [a, b, c] = vertices.map(|vertex| self.point(vertex));
        (b - a).cross(c - a)
    }

    /// The vertices of a corner's face, starting with its own.
    pub(super) fn face_from(&self, corner: u32) -> [u32; 3] {
        let next = next_corner(corner);
        [corner, next, next_corner(next)].map(|corner| self.corners[corner as usize])
    }

    pub(super) fn faces(&self) -> &[[u32; 3]] {
        self.corners.as_chunks().0
    }

    pub(super) fn corners_at(&self, vertex: u32) -> impl Iterator<Item = u32> + Clone {
        let some = |corner: u32| (corner != NONE).then_some(corner);
        let first = some(self.node(vertex).first_corner);
        std::iter::successors(first, move |&corner| some(self.links[corner as usize][1]))
    }

    /// In each face on an edge, the corner from which it runs along that.
    pub(super) fn sides_on(&self, [a, b]: [u32; 2]) -> impl Iterator<Item = u32> + Clone {
        let is_lesser = self.node(a).face_count <= self.node(b).face_count;
        let [near, far] = if is_lesser { [a, b] } else { [b, a] };
        self.corners_at(near).filter_map(move |corner| match self.face_from(corner) {
            [_, next, _] if next == far => Some(corner),
            [_, _, last] if last == far => Some(next_corner(next_corner(corner))),
            _ => None,
        })
    }

    pub(super) fn has_edge(&self, edge: [u32; 2]) -> bool {
        self.sides_on(edge).next().is_some()
    }

    /// What `keep` makes of each edge, given its lower and higher vertex.
    pub(super) fn map_edges<T: Send>(&self, keep: impl Fn([u32; 2]) -> Option<T> + Sync) -> Vec<T> {
        let sides = self.faces().par_iter().filter(|face| !has_repeats(face));
        let sides = sides.flat_map_iter(|&[a, b, c]| [[a, b], [b, c], [c, a]]);
        let mut lines: Vec<_> = self.lines.keys().copied().collect();
        lines.sort_unstable();
        let plain = sides.filter(|&[a, b]| a < b && self.line([a, b]).is_none());
        plain.chain(lines).filter_map(&keep).collect()
    }

    /// The edges that have a rank, lowest first. No rank may be negative.
    pub(super) fn ranked_edges(
        &self,
        rank: impl Fn([u32; 2]) -> Option<f64> + Sync,
    ) -> Vec<(u32, [u32; 2])> {
        let mut ranked = self.map_edges(|edge| Some(((rank(edge)?.to_bits() >> 32) as u32, edge)));
        ranked.par_sort_unstable();
        ranked
    }
}
