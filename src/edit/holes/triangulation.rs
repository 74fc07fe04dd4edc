//! Faces between the vertices of one rim. Of all triangulations, dynamic programming finds one that
//! bends little, from the rim inwards (after Liepa, 2003).

use glam::DVec3;

use super::patch::sides;
use crate::edit::Map;
use crate::mesh::cut_polygon;

/// The search is cubic. Longer rims are cut up as flat polygons are.
const LONGEST_SEARCHED: usize = 400;
/// Bending at the rim counts for less, as a hole may well end at a sharp edge.
const RIM_WEIGHT: f64 = 0.25;
/// Among equally flat triangulations, this picks the one with short edges.
const LENGTH_WEIGHT: f64 = 0.02;

/// Each face as three places in `outline`; `None` if that takes an edge that is not free.
/// `beside` has the normal of the face at each edge of the rim.
pub(super) fn triangulate(
    outline: &[DVec3],
    beside: &[DVec3],
    is_free: impl Fn(usize, usize) -> bool,
) -> Option<Vec<[usize; 3]>> {
    if outline.len() <= LONGEST_SEARCHED {
        return least_bent(outline, beside, is_free);
    }
    let mut patch = Vec::new();
    cut_polygon(outline, |face| patch.push(face));
    flip_flat_faces(outline, &mut patch, &is_free);
    patch.iter().all(|&[i, j, k]| is_free(i, j) && is_free(j, k) && is_free(k, i)).then_some(patch)
}

pub(super) fn has_area(outline: &[DVec3], face: [usize; 3]) -> bool {
    let [a, b, c] = face.map(|place| outline[place]);
    (b - a).cross(c - a) != DVec3::ZERO
}

/// Whether all faces of a fan about `centre` would have area, and face the same way.
pub(super) fn can_fan(outline: &[DVec3], centre: DVec3) -> bool {
    let sides = outline.iter().zip(outline.iter().cycle().skip(1));
    let mut normals = sides.map(|(&a, &b)| (b - a).cross(centre - a));
    let mean: DVec3 = normals.clone().sum();
    normals.all(|normal| normal.dot(mean) > 0.0)
}

/// A face without area lies along its longest side, and can split the face beyond that.
fn flip_flat_faces(
    outline: &[DVec3],
    patch: &mut [[usize; 3]],
    is_free: impl Fn(usize, usize) -> bool,
) {
    let mut face_on = Map::default();
    for (face, &places) in patch.iter().enumerate() {
        face_on.extend(sides(places).map(|side| (side, face)));
    }
    let length = |&[a, b]: &[usize; 2]| outline[a].distance_squared(outline[b]);
    let apex = |places: [usize; 3], [a, b]: [usize; 2]| places.iter().sum::<usize>() - a - b;
    let mut open: Vec<_> = (0..patch.len()).collect();
    while let Some(face) = open.pop() {
        if has_area(outline, patch[face]) {
            continue;
        }
        let mut by_length = sides(patch[face]);
        by_length.sort_by(|p, q| length(p).total_cmp(&length(q)));
        let [a, b] = by_length[2];
        let Some(&beyond) = face_on.get(&[b, a]) else { continue };
        let [c, d] = [face, beyond].map(|face| apex(patch[face], [a, b]));
        let halves = [[a, d, c], [d, b, c]];
        if is_free(c, d) && halves.iter().all(|&half| has_area(outline, half)) {
            for (face, half) in [face, beyond].into_iter().zip(halves) {
                patch[face] = half;
                face_on.extend(sides(half).map(|side| (side, face)));
            }
            // A flat neighbour may have been waiting for this one.
            open.extend([[a, c], [c, b]].iter().filter_map(|side| face_on.get(side)));
        }
    }
}

fn least_bent(
    outline: &[DVec3],
    beside: &[DVec3],
    is_free: impl Fn(usize, usize) -> bool,
) -> Option<Vec<[usize; 3]>> {
    /// The best way to fill from one vertex to a later one, and its face on the edge between them.
    #[derive(Clone, Copy)]
    struct Span {
        cost: f64,
        apex: usize,
        normal: DVec3,
        /// Of bending at that edge.
        weight: f64,
    }
    let n = outline.len();
    let length = |i: usize, j: usize| outline[i].distance(outline[j]);
    // More than any triangulation costs otherwise, so that the fewest faces are without area.
    let flat_cost = 3.0 * n as f64 * (0..n).map(|i| length(i, (i + 1) % n)).sum::<f64>();
    let mut spans =
        vec![Span { cost: f64::INFINITY, apex: 0, normal: DVec3::ZERO, weight: 0.0 }; n * n];
    // The costs again, at `i * n + j` and `j * n + i`, so that the search reads two plain rows.
    let mut costs = vec![f64::INFINITY; n * n];
    for i in 0..n - 1 {
        spans[i * n + i + 1] =
            Span { cost: 0.0, apex: i, normal: beside[i], weight: RIM_WEIGHT * length(i, i + 1) };
        (costs[i * n + i + 1], costs[(i + 1) * n + i]) = (0.0, 0.0);
    }
    let rows_upwards = (0..n - 2).rev().flat_map(|i| (i + 2..n).map(move |j| (i, j)));
    for (i, j) in rows_upwards.filter(|&(i, j)| is_free(i, j)) {
        let weight = length(i, j);
        let through = |apex: usize| {
            let normal =
                (outline[apex] - outline[i]).cross(outline[j] - outline[i]).normalize_or_zero();
            let bend =
                |span: &Span| span.cost + span.weight * (1.0 - span.normal.dot(normal)).max(0.0);
            let closing =
                if j - i == n - 1 { RIM_WEIGHT * (1.0 - beside[n - 1].dot(normal)) } else { 0.0 };
            let cost = bend(&spans[i * n + apex])
                + bend(&spans[apex * n + j])
                + closing * weight
                + if normal == DVec3::ZERO { flat_cost } else { 0.0 };
            Span { cost, apex, normal, weight }
        };
        // Bending only adds to the cost of the two halves. So a good guess, the apex of a span
        // that is one shorter, rules out most others before their faces are looked at.
        let mut best = through(spans[i * n + j - 1].apex.max(i + 1));
        let (left, right) = (&costs[i * n..][i + 1..j], &costs[j * n..][i + 1..j]);
        for (apex, (left, right)) in (i + 1..).zip(left.iter().zip(right)) {
            if left + right < best.cost {
                best = Some(through(apex)).filter(|span| span.cost < best.cost).unwrap_or(best);
            }
        }
        best.cost += LENGTH_WEIGHT * weight;
        (spans[i * n + j], costs[i * n + j], costs[j * n + i]) = (best, best.cost, best.cost);
    }
    let mut patch = Vec::new();
    let mut open = vec![(0, n - 1)];
    while let Some((i, j)) = open.pop() {
        let Span { apex, .. } = Some(spans[i * n + j]).filter(|span| span.cost.is_finite())?;
        if j - i > 1 {
            patch.push([i, apex, j]);
            open.extend([(i, apex), (apex, j)]);
        }
    }
    Some(patch)
}
