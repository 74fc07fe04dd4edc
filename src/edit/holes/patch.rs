//! The faces that close one hole, and how they sit on its rims.

use glam::DVec3;

use super::rims::{Post, Rim, area_vector};
use super::{islands, triangulation};
use crate::edit::{Set, edge_key};

/// For a rim of so few edges, the search for the best patch costs next to nothing.
const SHORT_RIM: usize = 32;

/// The posts that a point takes its values from, with their weights, the greatest first.
#[derive(Clone, Copy)]
pub(super) struct Mix(pub [(usize, f32); 3]);

impl Mix {
    /// Of the three posts that weigh most in these.
    pub fn mean(all: [Self; 3]) -> Self {
        let shares = all.map(|mix| mix.0);
        let total = |post| {
            shares
                .as_flattened()
                .iter()
                .filter(|share| share.0 == post)
                .map(|share| share.1)
                .sum::<f32>()
        };
        let mut sums =
            Vec::from_iter(shares.as_flattened().iter().map(|share| (share.0, total(share.0))));
        sums.sort_by(|a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)));
        sums.dedup_by_key(|sum| sum.0);
        sums.resize(3, (sums[0].0, 0.0));
        let whole: f32 = sums.iter().map(|sum| sum.1).sum();
        Self([0, 1, 2].map(|at| (sums[at].0, sums[at].1 / whole)))
    }
}

pub(super) fn sides([a, b, c]: [usize; 3]) -> [[usize; 2]; 3] {
    [[a, b], [b, c], [c, a]]
}

/// The face, starting from each of its corners.
pub(super) fn rotations<T: Copy>([a, b, c]: [T; 3]) -> [[T; 3]; 3] {
    [[a, b, c], [b, c, a], [c, a, b]]
}

/// The faces for one hole.
pub(super) struct Patch<'a> {
    pub rims: &'a [&'a Rim],
    /// Those of the rims, end to end.
    pub posts: Vec<Post>,
    /// Their positions, and then those of the new vertices.
    pub points: Vec<DVec3>,
    /// For each new vertex.
    pub mixes: Vec<Mix>,
    /// As places in `points`.
    pub faces: Vec<[usize; 3]>,
}

impl<'a> Patch<'a> {
    /// `is_taken` tells the edges that exist. `None` if its islands cannot be bridged.
    pub fn new(rims: &'a [&'a Rim], is_taken: impl Fn([u32; 2]) -> bool) -> Option<Self> {
        let posts: Vec<_> = rims.iter().flat_map(|rim| &rim.posts).copied().collect();
        let points = rims.iter().flat_map(|rim| &rim.outline).copied().collect();
        let mut patch = Self { rims, posts, points, mixes: Vec::new(), faces: Vec::new() };
        let [Rim { outline, beside, posts, .. }] = rims else {
            patch.faces = islands::bridge(rims)?;
            let is_free = !patch.inner_edges().any(is_taken);
            return is_free.then_some(patch);
        };
        let n = outline.len();
        let is_free = |i: usize, j: usize| {
            [1, n - 1].contains(&i.abs_diff(j))
                || !is_taken(edge_key([posts[i].vertex, posts[j].vertex]))
        };
        let centre = (outline.iter().sum::<DVec3>() / n as f64).as_vec3().as_dvec3();
        let is_no_worse_than_fan = |faces: &Vec<[usize; 3]>| {
            faces.iter().all(|&face| triangulation::has_area(outline, face))
                || !triangulation::can_fan(outline, centre)
        };
        // No patch of a flat rim bends, so it needs no search.
        let is_sound = |faces: &Vec<[usize; 3]>| {
            let are_free =
                |&[i, j, k]: &[usize; 3]| is_free(i, j) && is_free(j, k) && is_free(k, i);
            faces.iter().all(|face| are_free(face) && triangulation::has_area(outline, *face))
        };
        let flat = (n > SHORT_RIM && rims[0].is_flat()).then(|| islands::bridge(rims)).flatten();
        let faces =
            flat.filter(is_sound).or_else(|| triangulation::triangulate(outline, beside, is_free));
        match faces.filter(is_no_worse_than_fan) {
            Some(faces) => patch.faces = faces,
            // About a new vertex, it can double no edge that is there.
            None => {
                patch.points.push(centre);
                patch.mixes.push(Mix([(0, 0.5), (n / 2, 0.5), (0, 0.0)]));
                patch.faces = (0..n).map(|i| [i, (i + 1) % n, n]).collect();
            }
        }
        Some(patch)
    }

    pub fn mix_at(&self, place: usize) -> Mix {
        let own = Mix([(place, 1.0), (place, 0.0), (place, 0.0)]);
        place.checked_sub(self.posts.len()).map_or(own, |new| self.mixes[new])
    }

    pub fn sides(&self) -> impl Iterator<Item = [usize; 2]> {
        self.faces.iter().copied().flat_map(sides)
    }

    /// The edges that it adds between old vertices.
    pub fn inner_edges(&self) -> impl Iterator<Item = [u32; 2]> {
        let sides: Set<_> = self.sides().collect();
        let inner = self.sides().filter(move |&[i, j]| i < j && sides.contains(&[j, i]));
        inner.filter_map(|[i, j]| Some(edge_key([self.posts[i].vertex, self.posts.get(j)?.vertex])))
    }

    pub fn triangles(&self) -> impl Iterator<Item = [DVec3; 3]> {
        self.faces.iter().map(|face| face.map(|place| self.points[place]))
    }

    pub fn area(&self) -> f64 {
        self.triangles().map(|triangle| area_vector(triangle).length()).sum()
    }

    /// For each post, the area vector of the face on its edge of the rim.
    pub fn normals_at_rims(&self) -> Vec<DVec3> {
        let mut following = Vec::new();
        for rim in self.rims {
            let (first, count) = (following.len(), rim.posts.len());
            following.extend((1..=count).map(|step| first + step % count));
        }
        let mut normals = vec![DVec3::ZERO; following.len()];
        let of_sides = self.triangles().flat_map(|triangle| [area_vector(triangle); 3]);
        for ([i, j], normal) in self.sides().zip(of_sides) {
            if following.get(i) == Some(&j) {
                normals[i] = normal;
            }
        }
        normals
    }

    /// As the patch of a bent sheet does, which follows the bend.
    pub fn lies_on_sheet(&self) -> bool {
        let normals = self.normals_at_rims();
        self.rims[0].lies_under(|edge| normals[edge], self.area())
    }

    /// Between its faces and the mesh's, where both have area.
    pub fn mean_cosine_at_rims(&self) -> f64 {
        let beside = self.rims.iter().flat_map(|rim| &rim.beside);
        let pairs = beside
            .zip(self.normals_at_rims())
            .filter(|(theirs, own)| **theirs != DVec3::ZERO && *own != DVec3::ZERO);
        let cosines = Vec::from_iter(pairs.map(|(theirs, own)| theirs.dot(own.normalize())));
        cosines.iter().sum::<f64>() / cosines.len() as f64
    }
}
