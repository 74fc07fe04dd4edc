//! The edges that must keep their course, and the vertices that must stay.

use glam::Vec2;
use rayon::prelude::*;

use super::Surgery;
use crate::Result;
use crate::compute::Value;
use crate::edit::locate::Original;
use crate::edit::{Map, NONE, edge_key, has_repeats};
use crate::mesh::{Attribute, Domain, next_corner};

#[derive(Clone, Copy, PartialEq)]
pub(in crate::edit) enum Line {
    /// Sharp, or between two materials.
    Crease,
    /// Its faces give it different texture coordinates.
    Seam,
    Border,
    /// It has more than two faces, or two that are wound against each other.
    Tangle,
}

impl Surgery<'_> {
    pub(in crate::edit) fn line(&self, edge: [u32; 2]) -> Option<Line> {
        let can_be = edge.iter().all(|&end| self.node(end).line_count > 0);
        can_be.then(|| self.lines.get(&edge_key(edge)).copied()).flatten()
    }

    pub(super) fn add_line(&mut self, edge: [u32; 2], line: Line) {
        let is_new = self.lines.insert(edge_key(edge), line).is_none();
        for end in edge {
            let node = &mut self.nodes[end as usize];
            node.line_count += u32::from(is_new);
            node.is_on_border |= line == Line::Border;
            node.is_pinned |= line == Line::Tangle;
        }
    }

    pub(super) fn take_line(&mut self, edge: [u32; 2]) -> Option<Line> {
        let line = self.line(edge)?;
        self.lines.remove(&edge_key(edge));
        for &end in &edge {
            self.nodes[end as usize].line_count -= 1;
        }
        Some(line)
    }

    pub(super) fn find_lines(&mut self) -> Result<()> {
        let is_uv = |found: &&Attribute| {
            (found.domain(), found.value_type()) == (Domain::Corner, Vec2::TYPE)
        };
        let uvs = self.old.attributes().iter().filter(is_uv).map(|found| found.values::<Vec2>());
        let uvs = uvs.collect::<Result<Vec<_>>>()?;
        let twin = |side: u32| {
            let [a, b, _] = self.face_from(side);
            let mut others = self.sides_on([a, b]).filter(|&other| other != side);
            let twin = others.next().ok_or(Line::Border)?;
            if others.next().is_some() || self.corners[twin as usize] == a {
                return Err(Line::Tangle);
            }
            let pairs = [[side, next_corner(twin)], [next_corner(side), twin]];
            let is_whole =
                |uv: &&[Vec2]| pairs.iter().all(|&[p, q]| uv[p as usize] == uv[q as usize]);
            if uvs.iter().all(is_whole) { Ok(twin) } else { Err(Line::Seam) }
        };
        let Original { points, faces, .. } = self.original;
        let is_linked = |side: u32| !has_repeats(&faces[side as usize / 3]);
        let original =
            Original::new(points, faces, |side| is_linked(side).then(|| twin(side).ok())?);
        let stops =
            (0..).zip(&original.beyond).filter(|&(side, &face)| face == NONE && is_linked(side));
        let lines: Vec<_> =
            stops.filter_map(|(side, _)| Some((self.face_from(side), twin(side).err()?))).collect();
        for ([a, b, _], line) in lines {
            self.add_line([a, b], line);
        }
        self.original = original;
        Ok(())
    }

    /// Makes lines of the borders between materials, and of edges sharper than `angle`. Call first.
    pub(in crate::edit) fn keep_creases(&mut self, angle: f64) -> Result<()> {
        let material =
            self.old.get(Domain::Face, "material").map(|found| found.buffer().host::<u32>());
        let material = material.transpose()?.filter(|words| words.len() == self.faces().len());
        let least_cosine = if angle < std::f64::consts::PI { angle.cos() } else { f64::MIN };
        let crease = |(side, &beyond): (usize, &u32)| {
            let (face, beyond) = (side / 3, beyond as usize);
            // Each edge once, and none that has no face beyond.
            if beyond >= face {
                return None;
            }
            let [p, q] = [face, beyond].map(|face| self.normal(self.faces()[face]));
            let is_sharp = p.dot(q) < least_cosine * p.length() * q.length();
            let parts_materials = material.is_some_and(|all| all[face] != all[beyond]);
            (is_sharp || parts_materials).then(|| self.face_from(side as u32))
        };
        let creases: Vec<_> =
            self.original.beyond.par_iter().enumerate().filter_map(crease).collect();
        for [a, b, _] in creases {
            self.add_line([a, b], Line::Crease);
        }
        Ok(())
    }

    /// Pins where a line turns by more than `angle`.
    pub(in crate::edit) fn pin_bends(&mut self, angle: f64) {
        let mut directions = Map::default();
        for (a, b) in self.lines.keys().flat_map(|&[a, b]| [(a, b), (b, a)]) {
            let direction = (self.point(b) - self.point(a)).normalize_or_zero();
            if let Some(other) = directions.insert(a, direction) {
                self.nodes[a as usize].is_pinned |= -direction.dot(other) < angle.cos();
            }
        }
    }

    /// Pins border vertices that lie on another, as along a seam that was cut open: if either side
    /// changed alone, a crack would open.
    pub(in crate::edit) fn pin_twins(&mut self) {
        let mut seen = Map::default();
        for vertex in 0..self.nodes.len() {
            let place = (self.points[vertex] + 0.0).to_array().map(f32::to_bits);
            if self.nodes[vertex].is_on_border
                && let Some(twin) = seen.insert(place, vertex)
            {
                self.nodes[vertex].is_pinned = true;
                self.nodes[twin].is_pinned = true;
            }
        }
    }

    /// Whether `from` can go along its edge to `to` without bending a line.
    pub(in crate::edit) fn may_slide(&self, from: u32, to: u32) -> bool {
        let node = self.node(from);
        let is_on_course = node.line_count == 2 && self.line([from, to]).is_some();
        !node.is_pinned && (node.line_count == 0 || is_on_course)
    }
}
