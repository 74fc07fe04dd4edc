//! Making a patch as fine as its rim (after Liepa, 2003): its largest face is split at the centre, and
//! the edges around are flipped until they are Delaunay, over and over.

use std::collections::BinaryHeap;

use glam::DVec3;

use super::rims::area_vector;
use super::{Mix, Patch, rotations, sides};
use crate::edit::Map;

/// A face is split if its centre is farther from each corner than this share of the wanted length.
const SPACING: f64 = 0.62;
/// No length is wanted below this share of the rim's mean, as some edges of a scan are all but points.
const LEAST_LENGTH: f64 = 0.125;
const RELAXATIONS: usize = 4;
/// For each face. This bounds the work where a bent patch would keep it going.
const MOST_FLIPS: usize = 64;

/// What is known of a point of the patch.
#[derive(Clone, Copy)]
struct Scale {
    /// Of the edges along the rim nearby.
    length: f64,
    nearest_post: usize,
}

struct Refinement<'p, 'a> {
    patch: &'p mut Patch<'a>,
    scales: Vec<Scale>,
    face_on: Map<[usize; 2], usize>,
    /// The faces that have changed since they were last looked at, by the bits of their areas.
    open: BinaryHeap<(u64, usize)>,
    flips: usize,
}

/// Within `rows` edges of the rim, the edges are as long as its own. Farther in they grow.
pub(super) fn refine(patch: &mut Patch, rows: f64) {
    let mut lengths = Vec::new();
    for outline in patch.rims.iter().map(|rim| &rim.outline) {
        let n = outline.len();
        lengths.extend((0..n).map(|i| {
            outline[i]
                .distance(outline[(i + 1) % n])
                .midpoint(outline[i].distance(outline[(i + n - 1) % n]))
        }));
    }
    let mean = lengths.iter().sum::<f64>() / lengths.len() as f64;
    let at_post = |(nearest_post, &length): (usize, &f64)| Scale {
        length: length.max(LEAST_LENGTH * mean),
        nearest_post,
    };
    let mut scales = Vec::from_iter(lengths.iter().enumerate().map(at_post));
    scales.resize(patch.points.len(), Scale { length: mean, nearest_post: 0 });
    let mut own =
        Refinement { patch, scales, face_on: Map::default(), open: BinaryHeap::new(), flips: 0 };
    (0..own.patch.faces.len()).for_each(|face| own.set(face, own.patch.faces[face]));
    while let Some((bits, face)) = own.open.pop() {
        if bits != 0 && bits == own.normal(own.patch.faces[face]).length().to_bits() {
            own.split(face, rows);
        }
    }
    for _ in 0..RELAXATIONS {
        own.relax();
        own.flip_all(
            own.patch.faces.iter().flat_map(|&face| sides(face)).filter(|[a, b]| a < b).collect(),
        );
    }
}

impl Refinement<'_, '_> {
    fn normal(&self, face: [usize; 3]) -> DVec3 {
        area_vector(face.map(|place| self.patch.points[place]))
    }

    fn set(&mut self, face: usize, places: [usize; 3]) {
        self.patch.faces.resize(self.patch.faces.len().max(face + 1), places);
        self.patch.faces[face] = places;
        self.face_on.extend(sides(places).map(|side| (side, face)));
        self.open.push((self.normal(places).length().to_bits(), face));
    }

    fn split(&mut self, face: usize, rows: f64) {
        let (places @ [a, b, c], points, posts) =
            (self.patch.faces[face], &self.patch.points, self.patch.posts.len());
        let centre = (points[a] + points[b] + points[c]) / 3.0;
        let away = |post: usize| points[post].distance(centre);
        let nearest_of = |posts: [usize; 3]| {
            posts.into_iter().min_by(|&p, &q| away(p).total_cmp(&away(q))).unwrap_or(0)
        };
        let mut nearest_post = nearest_of(places.map(|place| self.scales[place].nearest_post));
        loop {
            let better = nearest_of([
                nearest_post,
                (nearest_post + 1) % posts,
                (nearest_post + posts - 1) % posts,
            ]);
            if std::mem::replace(&mut nearest_post, better) == better {
                break;
            }
        }
        let length = places.map(|place| self.scales[place].length).iter().sum::<f64>() / 3.0;
        let wanted = SPACING * length.max(away(nearest_post) / rows);
        // The centre of a sliver may be far from its corners, and yet all but on its sides.
        if places.iter().any(|&place| away(place) <= wanted)
            || self.normal(places).length() <= (SPACING * length).powi(2)
        {
            return;
        }
        let (new, count) = (points.len(), self.patch.faces.len());
        let mix = Mix::mean(places.map(|place| self.patch.mix_at(place)));
        self.patch.points.push(centre);
        self.patch.mixes.push(mix);
        self.scales.push(Scale { length, nearest_post });
        for (face, [from, to]) in [face, count, count + 1].into_iter().zip(sides(places)) {
            self.set(face, [from, to, new]);
        }
        self.flip_all(sides(places).into());
    }

    fn flip_all(&mut self, mut pending: Vec<[usize; 2]>) {
        while let Some([a, b]) = pending.pop() {
            let (Some(&own), Some(&other)) = (self.face_on.get(&[a, b]), self.face_on.get(&[b, a]))
            else {
                continue;
            };
            let [c, d] =
                [own, other].map(|face| self.patch.faces[face].iter().sum::<usize>() - a - b);
            // An edge between two vertices of the rim might be in the mesh already.
            let is_free =
                c.max(d) >= self.patch.posts.len() && c != d && !self.face_on.contains_key(&[c, d]);
            let points = &self.patch.points;
            let cosine = |apex: usize| {
                (points[a] - points[apex])
                    .normalize_or_zero()
                    .dot((points[b] - points[apex]).normalize_or_zero())
            };
            let (halves, up) =
                ([[a, d, c], [d, b, c]], self.normal([a, b, c]) + self.normal([b, a, d]));
            if is_free
                && cosine(c) + cosine(d) < -1e-9
                && self.flips < MOST_FLIPS * self.patch.faces.len()
                && halves.iter().all(|&half| self.normal(half).dot(up) > 0.0)
            {
                self.flips += 1;
                self.face_on.remove(&[a, b]);
                self.face_on.remove(&[b, a]);
                self.set(own, halves[0]);
                self.set(other, halves[1]);
                pending.extend([[a, d], [d, b], [b, c], [c, a]]);
            }
        }
    }

    /// Moves each new point to the mean of its neighbours, unless that turns a face over.
    fn relax(&mut self) {
        let first = self.patch.posts.len();
        let mut rings = vec![Vec::new(); self.patch.points.len() - first];
        for &face in &self.patch.faces {
            for [own, next, last] in rotations(face).into_iter().filter(|face| face[0] >= first) {
                rings[own - first].push([next, last]);
            }
        }
        for (own, ring) in (first..).zip(rings) {
            let points = &mut self.patch.points;
            let mean = ring.iter().map(|side| points[side[0]]).sum::<DVec3>() / ring.len() as f64;
            let normal = |from: DVec3, side: &[usize; 2]| {
                area_vector([from, points[side[0]], points[side[1]]])
            };
            if ring.iter().all(|side| {
                normal(mean, side).dot(normal(points[own], side))
                    > 0.1 * normal(points[own], side).length_squared()
            }) {
                points[own] = mean;
            }
        }
    }
}
