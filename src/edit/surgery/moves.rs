//! Flip, split and collapse. None changes the surface's topology: what would is refused.

use glam::DVec3;

use super::{Line, Node, Surgery};
use crate::mesh::{Mesh, next_corner};
use crate::{Result, error::refuse};

/// A collapse takes time in proportion to the faces at both ends.
const MOST_FACES_AROUND: u32 = 1000;

type Verdict<T = ()> = Result<T, &'static str>;

impl Surgery<'_> {
    /// The edge's ends `a` and `b`, and the third vertices of the faces that run `a b` and `b a`.
    pub(in crate::edit) fn diamond(&self, edge: [u32; 2]) -> Verdict<[u32; 4]> {
        match self.line(edge) {
            Some(Line::Border) => return Err("it has only one face"),
            Some(Line::Tangle) => return Err("it does not have two faces that are wound alike"),
            Some(Line::Seam | Line::Crease) => return Err("that would tear a uv seam"),
            None => {}
        }
        let mut faces = self.sides_on(edge).map(|side| self.face_from(side));
        let ([a, b, c], [.., d]) =
            faces.next().zip(faces.next()).ok_or("it is part of no proper face")?;
        Ok([a, b, c, d])
    }

    /// Replaces `a b` of a [`Self::diamond`] by `c d`.
    pub(in crate::edit) fn flip(&mut self, [a, b, c, d]: [u32; 4]) -> Verdict {
        if c == d || self.has_edge([c, d]) {
            return Err("the two vertices opposite it are joined already");
        }
        for side in self.sides_on([a, b]).collect::<Vec<_>>() {
            self.reattach(next_corner(side), if self.corners[side as usize] == a { d } else { c });
        }
        Ok(())
    }

    /// At its middle.
    pub(in crate::edit) fn split(&mut self, [a, b]: [u32; 2]) {
        let middle = self.points.len() as u32;
        self.points.push(self.point(a).midpoint(self.point(b)).as_vec3());
        self.nodes.push(Node::UNUSED);
        for side in self.sides_on([a, b]).collect::<Vec<_>>() {
            let [_, end, apex] = self.face_from(side);
            let first = self.corners.len() as u32;
            self.reattach(next_corner(side), middle);
            self.corners.extend([middle, end, apex]);
            self.links.extend([[0; 2]; 3]);
            for corner in first..first + 3 {
                self.link(corner);
            }
            self.sources.push(self.sources[side as usize / 3]);
            self.face_count += 1;
            if self.sides_on([middle, apex]).nth(2).is_some() {
                self.add_line([middle, apex], Line::Tangle);
            }
        }
        if let Some(line) = self.take_line([a, b]) {
            self.nodes[middle as usize].is_pinned |=
                self.node(a).is_pinned && self.node(b).is_pinned;
            self.add_line([a, middle], line);
            self.add_line([middle, b], line);
        }
    }

    /// Which end of an edge goes and which stays, and whether that may move too.
    pub(in crate::edit) fn collapsible(&self, [a, b]: [u32; 2]) -> Verdict<([u32; 2], bool)> {
        if self.node(a).face_count + self.node(b).face_count > MOST_FACES_AROUND {
            return Err("its ends have more than 1,000 faces");
        }
        match (self.may_slide(a, b), self.may_slide(b, a)) {
            (is_free, true) => Ok(([b, a], is_free)),
            (true, false) => Ok(([a, b], false)),
            (false, false) => {
                Err("that would pinch together two borders, seams or non-manifold places")
            }
        }
    }

    /// Whether no face that remains would turn over or become a sliver, were the edge at `point`.
    pub(in crate::edit) fn keeps_shape(&self, edge: [u32; 2], point: DVec3) -> bool {
        let faces = edge.iter().flat_map(|&end| self.corners_at(end)).map(|at| self.face_from(at));
        faces.filter(|[_, b, c]| !edge.contains(b) && !edge.contains(c)).all(|face| {
            let [own, b, c] = face.map(|vertex| self.point(vertex));
            let shape = |apex: DVec3| {
                let normal = (b - apex).cross(c - apex);
                let size = apex.distance_squared(b) + apex.distance_squared(c);
                (normal, normal.length() / size)
            };
            let (before, old_quality) = shape(own);
            let (after, quality) = shape(point);
            let is_upright = before.dot(after) >= 0.3 * before.length() * after.length();
            is_upright && quality >= 0.005f64.min(old_quality)
        })
    }

    /// Merges `gone` into `kept`, as [`Self::collapsible`] names them, and puts that at `point`.
    pub(in crate::edit) fn collapse(&mut self, [gone, kept]: [u32; 2], point: DVec3) -> Verdict {
        let sides: Vec<_> = self.sides_on([gone, kept]).collect();
        let apexes: Vec<_> = sides.iter().map(|&side| self.face_from(side)[2]).collect();
        let faces = self.corners_at(gone).map(|corner| self.face_from(corner));
        let mut ring =
            faces.flat_map(|[_, b, c]| [b, c]).filter(|v| *v != kept && !apexes.contains(v));
        if sides.is_empty() || ring.any(|other| self.has_edge([kept, other])) {
            return Err(
                "its ends have another neighbour in common, where the surface would be pinched",
            );
        }
        drop(ring);
        let is_squashed =
            |&apex: &u32| [gone, kept].iter().all(|&end| self.line([end, apex]).is_some());
        let has_face =
            |end, base: [u32; 2]| self.sides_on(base).any(|side| self.face_from(side)[2] == end);
        let is_last = matches!(apexes[..], [c, d] if c == d || has_face(gone, [c, d]) && has_face(kept, [c, d]));
        if is_last || apexes.iter().any(is_squashed) {
            return Err("that would flatten a part of the surface to nothing");
        }

        self.take_line([gone, kept]);
        if self.node(gone).line_count > 0 {
            let ring: Vec<_> = self.corners_at(gone).flat_map(|at| self.face_from(at)).collect();
            for other in ring {
                if let Some(line) = self.take_line([gone, other]) {
                    self.add_line([kept, other], line);
                }
            }
        }
        for side in sides {
            self.remove_face(side / 3);
        }
        while self.node(gone).face_count > 0 {
            self.reattach(self.node(gone).first_corner, kept);
        }
        self.nodes[gone as usize].is_gone = true;
        self.points[kept as usize] = point.as_vec3();
        Ok(())
    }

    pub fn with_flipped(self, edge: u32) -> Result<Mesh> {
        self.once(edge, "flipped", |surgery, ends| surgery.flip(surgery.diamond(ends)?))
    }

    pub fn with_split(self, edge: u32) -> Result<Mesh> {
        self.once(edge, "split", |surgery, ends| {
            surgery.split(ends);
            Ok(())
        })
    }

    /// To its middle, unless one end has to stay.
    pub fn with_collapsed(self, edge: u32) -> Result<Mesh> {
        self.once(edge, "collapsed", |surgery, ends| {
            let (ends, is_free) = surgery.collapsible(ends)?;
            let [gone, kept] = ends.map(|end| surgery.point(end));
            surgery.collapse(ends, if is_free { gone.midpoint(kept) } else { kept })
        })
    }

    fn once(
        mut self,
        edge: u32,
        done: &str,
        work: fn(&mut Self, [u32; 2]) -> Verdict,
    ) -> Result<Mesh> {
        let ends = self.old.topology().edges()[edge as usize];
        let is_proper = ends[0] != ends[1] && self.has_edge(ends);
        let verdict =
            if is_proper { work(&mut self, ends) } else { Err("it is part of no proper face") };
        match verdict {
            Ok(()) => self.finish(),
            Err(cause) => refuse!("edge {edge} cannot be {done}: {cause}"),
        }
    }
}
