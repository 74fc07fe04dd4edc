//! Which closed parts of a mesh lie inside which others.

use glam::DVec3;
use rayon::prelude::*;

use crate::mesh::{Bounds, Bvh, Points, crosses, line_through};

/// From as many points of a part, in directions that no grid or machined face follows.
const RAYS: [[f64; 3]; 7] = [
    [0.831, 0.437, 0.344],
    [-0.389, 0.853, 0.348],
    [0.317, -0.421, 0.850],
    [-0.842, -0.359, -0.403],
    [0.409, -0.839, -0.359],
    [-0.331, 0.397, -0.856],
    [0.613, 0.557, -0.560],
];
/// Surfaces that are nearer than this share of a part's size only touch.
const CONTACT: f64 = 1e-5;

/// Faces that hang together.
pub(super) struct Part {
    pub faces: Vec<u32>,
    /// In any one unit, and positive if the faces face outwards once they are wound alike. `None` if
    /// it is open.
    pub volume: Option<f64>,
}

/// For each closed part, the smallest part that it lies in without passing through it. An open part
/// counts if it hides it from most directions. `outward` gives a face of a closed part, so wound.
pub(super) fn containers(
    parts: &[Part],
    (faces, points): (&[[u32; 3]], Points),
    outward: impl Fn(&Part, u32) -> [DVec3; 3] + Sync,
) -> Vec<Option<usize>> {
    let triangle = |face: u32| faces[face as usize].map(|vertex| points.at(vertex));
    let bounds_of =
        |part: &Part| Bounds::around(part.faces.iter().flat_map(|&face| triangle(face)));
    let bounds: Vec<_> = parts.par_iter().map(bounds_of).collect();
    let size = |part: usize| parts[part].volume.map_or(f64::INFINITY, f64::abs);
    let margin = |part: usize| CONTACT * bounds[part].diagonal();
    let boxes =
        Bvh::new((0..parts.len()).map(|at| (bounds[at].grown(margin(at)), at as u32)).collect());
    let candidates_of = |part: usize| {
        let mut found = Vec::new();
        let is_larger = |&other: &usize| size(other) > (1.0 + CONTACT) * size(part);
        if parts[part].volume.is_some() {
            let around = |other: Bounds| other.contains(bounds[part]);
            boxes.for_each(around, |other| found.extend(Some(other as usize).filter(is_larger)));
        }
        found.sort_by(|&a, &b| {
            let by_box = bounds[a].diagonal().total_cmp(&bounds[b].diagonal());
            by_box.then(size(a).total_cmp(&size(b)))
        });
        found
    };
    let candidates: Vec<_> = (0..parts.len()).into_par_iter().map(candidates_of).collect();

    let mut is_needed = vec![false; parts.len()];
    candidates.iter().flatten().for_each(|&part| is_needed[part] = true);
    let tree_of = |(part, is_needed): (&Part, bool)| {
        let boxes = part.faces.iter().map(|&face| (Bounds::around(triangle(face)), face));
        is_needed.then(|| Bvh::new(boxes.collect()))
    };
    let trees: Vec<_> = parts.par_iter().zip(is_needed).map(tree_of).collect();

    let lies_in = |inner: usize, outer: usize| {
        let (own, tree) = (&parts[inner].faces, trees[outer].as_ref().expect("it is a candidate"));
        let is_hidden = |&ray: &usize| {
            let [a, b, c] = outward(&parts[inner], own[ray * own.len() / RAYS.len()]);
            // Just inside the part, as its surface may touch the other's.
            let inwards = margin(inner) * (c - a).cross(b - a).normalize_or_zero();
            let (start, direction) = (0.29 * a + 0.34 * b + 0.37 * c + inwards, RAYS[ray].into());
            let mut is_inside = false;
            let count =
                |face| is_inside ^= line_through(start, direction, triangle(face)) > Some(0.0);
            tree.for_each(|other| other.meets_ray(start, direction), count);
            is_inside
        };
        let passes_through = |&face: &u32| {
            let corners @ [a, b, c] = triangle(face);
            let (bounds, mut is_crossed) = (Bounds::around(corners), false);
            let test = |other| {
                let sides = [[a, b], [b, c], [c, a]].into_iter();
                is_crossed |=
                    sides.clone().any(|side| crosses(side, triangle(other), margin(inner)));
            };
            tree.for_each(|other| other.meets(bounds), test);
            is_crossed
        };
        let needed = if parts[outer].volume.is_some() { RAYS.len() } else { RAYS.len() / 2 + 1 };
        (0..RAYS.len()).filter(is_hidden).count() >= needed && !own.par_iter().any(passes_through)
    };
    let container = |(inner, outers): (usize, &Vec<usize>)| {
        outers.iter().copied().find(|&outer| lies_in(inner, outer))
    };
    candidates.par_iter().enumerate().map(container).collect()
}
