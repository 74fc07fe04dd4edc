//! Distances along the surface, by fast marching with virtual sources (Novotni and Klein, 2002).
//!
//! As in Dijkstra's algorithm, vertices are settled nearest first. But a path may also cross a face:
//! two settled corners and their distances place the source in the face's plane, and the third
//! corner is then a straight line away. On a flat mesh that is exact, unless a corner is nearer than
//! one of the two that it depends on. That happens among obtuse faces, so those are unfolded into the
//! plane, and the line is followed through several (as in Kimmel and Sethian, 1998).

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::{DVec2, DVec3};

use super::relation::Lists;
use super::{Mesh, Points, Query, Topology};
use crate::Result;
use crate::compute::Progress;

/// A settled vertex that is shown a shorter way is settled again, but only so often, which bounds the
/// work on any mesh.
const MOST_VISITS: u8 = 4;
const MOST_UNFOLDED: u32 = 8;
/// The cosine of about 102°. Faces with no wider angle need no unfolding.
const OBTUSE: f64 = -0.2;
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
    mesh: &Mesh,
    sources: &[u32],
    reach: f64,
    progress: &Progress,
) -> Result<Vec<f32>> {
    let Some(seams) = mesh.seams()? else {
        return march(mesh.topology(), mesh.points()?, sources, reach, progress);
    };
    let sources: Vec<_> = sources.iter().map(|&source| seams.first_copy[source as usize]).collect();
    let joined = march(&seams.topology, mesh.points()?, &sources, reach, progress)?;
    Ok(seams.first_copy.iter().map(|&first| joined[first as usize]).collect())
}

fn march(
    topology: &Topology,
    points: Points,
    sources: &[u32],
    reach: f64,
    progress: &Progress,
) -> Result<Vec<f32>> {
    let mut march = March {
        faces: topology.faces(),
        around: topology.relation(Query::VF).lists(),
        labels: vec![Label { distance: f64::INFINITY, source: 0, visits: 0 }; points.count()],
        front: BinaryHeap::new(),
        points,
    };
    sources.iter().for_each(|&source| march.offer(source, 0.0, source));
    let mut settled = 0usize;
    while let Some(Reverse((bits, vertex))) =
        march.front.pop().filter(|next| next.0.0 <= reach.to_bits())
    {
        let own = march.labels[vertex as usize];
        if bits != own.distance.to_bits() || own.visits == MOST_VISITS {
            continue;
        }
        if own.visits == 0 {
            if settled.is_multiple_of(1 << 14) {
                progress.report("geodesic", settled, march.labels.len())?;
            }
            settled += 1;
        }
        march.settle(vertex);
    }
    Ok(march.labels.iter().map(|label| label.distance as f32).collect())
}

struct March<'a> {
    faces: &'a [[u32; 3]],
    around: Lists<'a>,
    points: Points<'a>,
    labels: Vec<Label>,
    /// Distances as bits: floats that are not negative rise with them.
    front: BinaryHeap<Reverse<(u64, u32)>>,
}

/// The part of an edge through which straight lines from a source enter a face.
#[derive(Clone, Copy)]
struct Window {
    face: u32,
    ends: [u32; 2],
    distances: [f64; 2],
    /// As shares of the way from the first end to the second.
    span: [f64; 2],
    source: u32,
}

impl March<'_> {
    fn offer(&mut self, vertex: u32, distance: f64, source: u32) {
        let label = &mut self.labels[vertex as usize];
        if distance < label.distance * WORTHWHILE {
            (label.distance, label.source) = (distance, source);
            self.front.push(Reverse((distance.to_bits(), vertex)));
        }
    }

    fn settle(&mut self, vertex: u32) {
        self.labels[vertex as usize].visits += 1;
        let Label { distance, source, .. } = self.labels[vertex as usize];
        for &face in self.around.of(vertex as usize) {
            let [a, b] = match self.faces[face as usize] {
                [own, a, b] | [b, own, a] | [a, b, own] if own == vertex => [a, b],
                _ => unreachable!("the face is listed at this vertex"),
            };
            let window =
                |face, ends, distances| Window { face, ends, distances, span: [0.0, 1.0], source };
            let length = |to| self.points.at(to).distance(self.points.at(vertex));
            let lengths = [length(a), length(b)];
            for (target, helper, length) in [(a, b, lengths[0]), (b, a, lengths[1])] {
                let other = self.labels[helper as usize];
                let is_usable = other.visits > 0 && other.source == source;
                if !(is_usable
                    && self.cross(
                        window(face, [vertex, helper], [distance, other.distance]),
                        MOST_UNFOLDED,
                    ))
                {
                    self.offer(target, distance + length, source);
                }
            }
            // From the source itself the whole opposite edge is in sight.
            if vertex == source
                && let Some(next) = self.beyond(face, [a, b])
            {
                self.cross(window(next, [a, b], lengths), MOST_UNFOLDED);
            }
        }
    }

    /// Offers the face's third corner its distance, and tells whether that corner was in sight.
    fn cross(
        &mut self,
        Window { face, ends, distances: [near, far], span, source }: Window,
        unfoldings: u32,
    ) -> bool {
        let [a, b, c] = self.faces[face as usize];
        let third = a ^ b ^ c ^ ends[0] ^ ends[1];
        let [base, side] = [ends[1], third].map(|to| self.points.at(to) - self.points.at(ends[0]));
        // In the face's plane, with the edge along x and the source below it.
        let width = base.length();
        let apex = DVec2::new(side.dot(base), side.cross(base).length()) / width;
        let along = (near * near - far * far + width * width) / (2.0 * width);
        let origin = DVec2::new(along, -(near * near - along * along).sqrt());
        let entry = origin.x + (apex.x - origin.x) * origin.y / (origin.y - apex.y);
        let [low, high] = span.map(|share| share * width);
        // Distances that no point of the plane has, and faces without area, give NaN and end here.
        let (is_in_sight, distance) = ((low..=high).contains(&entry), origin.distance(apex));
        if is_in_sight {
            self.offer(third, distance, source);
        }
        if unfoldings == 0 || !(origin.y < 0.0 && apex.y > 0.0) || !self.is_obtuse(face) {
            return is_in_sight;
        }
        let sides = [
            (ends[0], 0.0, near, [low, high.min(entry)]),
            (ends[1], width, far, [low.max(entry), high]),
        ];
        for (end, x, to_end, lit) in sides.into_iter().filter(|side| side.3[0] < side.3[1]) {
            let Some(next) = self.beyond(face, [end, third]).filter(|&next| self.is_obtuse(next))
            else {
                continue;
            };
            let [first, second] = lit.map(|through| {
                let (ray, start) = (DVec2::X * through - origin, DVec2::X * x);
                ((origin - start).perp_dot(ray) / (apex - start).perp_dot(ray)).clamp(0.0, 1.0)
            });
            let span = [first.min(second), first.max(second)];
            self.cross(
                Window {
                    face: next,
                    ends: [end, third],
                    distances: [to_end, distance],
                    span,
                    source,
                },
                unfoldings - 1,
            );
        }
        is_in_sight
    }

    /// The face on the other side of an edge.
    fn beyond(&self, face: u32, ends: [u32; 2]) -> Option<u32> {
        let [a, b] = ends.map(|end| self.around.of(end as usize));
        let (list, other) = if a.len() <= b.len() { (a, ends[1]) } else { (b, ends[0]) };
        list.iter()
            .copied()
            .find(|&next| next != face && self.faces[next as usize].contains(&other))
    }

    fn is_obtuse(&self, face: u32) -> bool {
        let [a, b, c] = self.faces[face as usize].map(|corner| self.points.at(corner));
        let is_wide = |u: DVec3, v: DVec3| {
            u.dot(v) < 0.0
                && u.dot(v).powi(2) > OBTUSE * OBTUSE * u.length_squared() * v.length_squared()
        };
        is_wide(b - a, c - a) || is_wide(c - b, a - b) || is_wide(a - c, b - c)
    }
}
