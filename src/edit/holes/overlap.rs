//! Finding the patches that would lie on faces that are there already.

use glam::DVec3;
use rayon::prelude::*;

use super::Patch;
use super::rims::area_vector;
use crate::mesh::{Bounds, Bvh, Points, crosses};

/// A face this near to a patch lies on it, as a share of the patch's size.
const CONTACT: f64 = 1e-4;
/// The least cosine between two faces that lie on each other.
const PARALLEL: f64 = 0.99;
/// The share of a patch that may lie on other faces, as it does along a sharp edge.
const MOST_COVERED: f64 = 0.01;

/// For each patch, whether it lies on the mesh, or is the back of a sheet that passes through it.
/// `parts` has the component of each face.
pub(super) fn overlapping(
    patches: &[Patch],
    (faces, points): (&[[u32; 3]], Points),
    parts: &[u32],
) -> Vec<bool> {
    let margin = |patch: &Patch| {
        let bounds @ Bounds(low, high) = patch.rims[0].bounds;
        CONTACT * bounds.diagonal() + f64::from(f32::EPSILON) * low.abs().max(high.abs()).length()
    };
    let margins: Vec<_> = patches.iter().map(margin).collect();
    let backs: Vec<_> = patches.iter().map(|patch| patch.rims[0].may_bound_sheet()).collect();
    let triangles: Vec<_> = (patches.iter().enumerate())
        .flat_map(|(number, patch)| patch.triangles().map(move |triangle| (number, triangle)))
        .collect();
    let boxes =
        triangles.iter().map(|&(patch, triangle)| Bounds::around(triangle).grown(margins[patch]));
    let tree = Bvh::new(boxes.zip(0..).collect());

    let covered_by = |(face, &part): (&[u32; 3], &u32)| {
        let own @ [a, b, c] = face.map(|vertex| points.at(vertex));
        let (bounds, mut found) = (Bounds::around(own), Vec::new());
        let normal = area_vector(own).normalize_or_zero();
        let visit = |item: u32| {
            let (patch, triangle) = triangles[item as usize];
            let passes = |side| crosses(side, triangle, margins[patch]);
            if backs[patch]
                && part == parts[patches[patch].posts[0].corner as usize / 3]
                && [[a, b], [b, c], [c, a]].into_iter().any(passes)
            {
                found.push((patch, f64::INFINITY));
            } else if area_vector(triangle).normalize_or_zero().dot(normal).abs() > PARALLEL {
                let area = shared_area(own, triangle, margins[patch]);
                found.extend((area > 0.0).then_some((patch, area)));
            }
        };
        tree.for_each(|other| other.meets(bounds), visit);
        found
    };
    let found: Vec<_> = faces.par_iter().zip(parts).flat_map_iter(covered_by).collect();
    let mut covered = vec![0.0; patches.len()];
    found.into_iter().for_each(|(patch, area)| covered[patch] += area);
    patches.iter().zip(covered).map(|(patch, area)| area > MOST_COVERED * patch.area()).collect()
}

/// Of the part of `face` that is within `margin` above or below `triangle`, by clipping it.
fn shared_area(face: [DVec3; 3], triangle @ [a, b, c]: [DVec3; 3], margin: f64) -> f64 {
    let normal = area_vector(triangle).normalize();
    let walls = [(a, b), (b, c), (c, a)].map(|(from, to)| (from, normal.cross(to - from)));
    let lids = [normal, -normal].map(|inwards| (a - margin * inwards, inwards));
    let mut polygon = face.to_vec();
    for (point, inwards) in lids.into_iter().chain(walls) {
        let depth = |corner: DVec3| inwards.dot(corner - point);
        let mut kept = Vec::new();
        for (&from, &to) in polygon.iter().zip(polygon.iter().cycle().skip(1)) {
            kept.extend((depth(from) > 0.0).then_some(from));
            if (depth(from) > 0.0) != (depth(to) > 0.0) {
                kept.push(from.lerp(to, depth(from) / (depth(from) - depth(to))));
            }
        }
        polygon = kept;
    }
    polygon.windows(2).map(|side| area_vector([polygon[0], side[0], side[1]]).length()).sum()
}
