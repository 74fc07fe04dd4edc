//! From the end of a surgery back to a mesh, with every value looked up on the old surface.

use rayon::prelude::*;

use super::{Line, Surgery};
use crate::Result;
use crate::compute::{Backend, Job};
use crate::edit::locate::Spot;
use crate::edit::remap::{Blend, Remap, Sources};
use crate::edit::{NONE, Set};
use crate::mesh::{Mesh, Topology, next_corner};

impl Surgery<'_> {
    fn is_unmoved(&self, vertex: u32) -> bool {
        self.original.points.get(vertex as usize) == Some(&self.points[vertex as usize])
    }

    /// The old surface's nearest point, searched for from a corner's face.
    pub(in crate::edit) fn spot_from(&self, corner: u32, point: glam::Vec3) -> Spot {
        self.original.locate(self.sources[corner as usize / 3], point)
    }

    fn spot_of(&self, corner: u32) -> Spot {
        self.spot_from(corner, self.points[self.corners[corner as usize] as usize])
    }

    /// Makes each face's source the old face under its centre.
    pub(in crate::edit) fn renew_sources(&mut self) {
        let source = |(face, &source): (&[u32; 3], &u32)| {
            let is_same = *face == self.original.faces[source as usize]
                && face.iter().all(|&v| self.is_unmoved(v));
            if face[0] == NONE || is_same {
                return source;
            }
            let centre = face.iter().map(|&vertex| self.point(vertex)).sum::<glam::DVec3>() / 3.0;
            self.original.locate(source, centre.as_vec3()).face
        };
        self.sources = self.faces().par_iter().zip(&self.sources).map(source).collect();
    }

    /// Vertices and faces keep their order, and new ones come last.
    pub(in crate::edit) fn finish(mut self) -> Result<Mesh> {
        self.renew_sources();
        let (vertices, places) = renumbered(self.nodes.len(), |vertex| !self.nodes[vertex].is_gone);
        let (kept, _) = renumbered(self.sources.len(), |face| self.faces()[face][0] != NONE);
        let blend = |&vertex: &u32| match self.corners_at(vertex).next() {
            Some(corner) if !self.is_unmoved(vertex) => {
                self.original.of_vertices(self.spot_of(corner))
            }
            _ => Blend::of(vertex),
        };
        let blends: Vec<_> = vertices.par_iter().map(blend).collect();
        let corner = Remap::needs_corners(self.old).then(|| {
            let all = self.corner_blends();
            let of_face = |&face: &u32| all.as_chunks::<3>().0[face as usize];
            Sources::Blends(Vec::from_iter(kept.iter().map(of_face)).into())
        });
        let points = vertices.iter().map(|&vertex| self.points[vertex as usize]);
        let sources = kept.iter().map(|&face| self.sources[face as usize]);
        let remap = Remap {
            vertex: Sources::Blends(blends.into()),
            face: Sources::Copies(Vec::from_iter(sources).into()),
            corner,
            positions: Some(Vec::from_iter(points).into()),
            renumbers: [vertices.len() < self.nodes.len(), kept.len() < self.sources.len()],
        };
        let renumber =
            |&face: &u32| self.faces()[face as usize].map(|vertex| places[vertex as usize]);
        let topology =
            Topology::new(vertices.len(), Vec::from_iter(kept.iter().map(renumber)).into())?;
        remap.rebuild(&mut Job::new(&Backend::Cpu), self.old, topology)
    }

    /// The corners of a vertex that no seam parts share one lookup, so no new seam can open.
    fn corner_blends(&self) -> Vec<Blend> {
        let own = |corner: usize| {
            let vertex = self.corners[corner];
            let source = self.sources[corner / 3];
            let face = self.original.faces[source as usize];
            let place = [corner % 3, 0, 1, 2].into_iter().find(|&i| face[i] == vertex)?;
            self.is_unmoved(vertex).then_some(Blend::of(3 * source + place as u32))
        };
        let mut blends: Vec<_> = (0..self.corners.len()).into_par_iter().map(own).collect();
        for corner in (0..self.corners.len()).filter(|&corner| self.corners[corner] != NONE) {
            if blends[corner].is_none() {
                let blend = self.spot_of(corner as u32).of_corners();
                for at in self.wedge(corner as u32) {
                    blends[at as usize].get_or_insert(blend);
                }
            }
        }
        blends.into_iter().map(|blend| blend.unwrap_or(Blend::of(0))).collect()
    }

    /// The corners at the same vertex that can be reached without crossing a seam or a tangle.
    fn wedge(&self, start: u32) -> Set<u32> {
        let mut wedge = Set::from_iter([start]);
        let mut open = vec![start];
        while let Some(corner) = open.pop() {
            let [vertex, b, c] = self.face_from(corner);
            let is_open = |edge: &[u32; 2]| matches!(self.line(*edge), None | Some(Line::Crease));
            let edges = [[vertex, b], [vertex, c]].into_iter().filter(is_open);
            for side in edges.flat_map(|edge| self.sides_on(edge)) {
                let at =
                    if self.corners[side as usize] == vertex { side } else { next_corner(side) };
                if wedge.insert(at) {
                    open.push(at);
                }
            }
        }
        wedge
    }
}

/// Those of `0..count` that pass, and for each of them its place among those.
fn renumbered(count: usize, is_kept: impl Fn(usize) -> bool) -> (Vec<u32>, Vec<u32>) {
    let kept: Vec<_> = (0..count as u32).filter(|&index| is_kept(index as usize)).collect();
    let mut places = vec![NONE; count];
    for (place, &index) in (0..).zip(&kept) {
        places[index as usize] = place;
    }
    (kept, places)
}
