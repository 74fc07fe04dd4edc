//! Bending a patch so that it continues the surface. Its new points go where they make the sum of the
//! squared mean curvatures least, with those at the rim counted (Kobbelt, 1997; Liepa, 2003).

use glam::DVec3;

use super::rims::area_vector;
use super::{Patch, rotations};
use crate::Result;
use crate::compute::sparse::Cholesky;

/// Where the mean cosine between a patch and the faces at its rim is below this, that of 75°, the hole
/// ends at a sharp edge, as the mouth of a pipe does. The patch is then a lid.
const LEAST_COSINE: f64 = 0.26;
/// The weights come from the patch as it is, so a second and a third solve get closer.
const SOLVES: usize = 3;

/// Whether it is neither a lid nor in one plane with the faces around it.
pub(super) fn would_bend(patch: &Patch) -> bool {
    (LEAST_COSINE..1.0 - 1e-12).contains(&patch.mean_cosine_at_rims())
}

/// `beside` gives, for a vertex of the rim, the other two corners of each of the mesh's faces there.
pub(super) fn fair(patch: &mut Patch, beside: impl Fn(u32) -> Vec<[DVec3; 2]>) -> Result<()> {
    let posts = patch.posts.len();
    if patch.points.len() == posts || !would_bend(patch) {
        return Ok(());
    }
    let outside = Vec::from_iter(patch.posts.iter().map(|post| beside(post.vertex)));
    for _ in 0..SOLVES {
        let Some(points) = bent(patch, &outside)? else { break };
        let normal =
            |points: &[DVec3], face: [usize; 3]| area_vector(face.map(|place| points[place]));
        // A rim that is frayed or folded may ask for anything.
        let is_folded =
            |&face: &[usize; 3]| normal(&points, face).dot(normal(&patch.points, face)) < 0.0;
        let is_near =
            |(new, old): (&DVec3, &DVec3)| new.distance(*old) < patch.rims[0].bounds.diagonal();
        if patch.faces.iter().any(is_folded) || !points.iter().zip(&patch.points).all(is_near) {
            break;
        }
        patch.points = points;
    }
    Ok(())
}

/// The cotangent Laplacian at one point.
#[derive(Clone, Default)]
struct Curvature {
    vector: DVec3,
    area: f64,
    /// How the vector changes with each new point, by that one's number among them.
    slopes: Vec<(u32, f64)>,
}

impl Curvature {
    /// Adds the face to the points that are so far away, and gives their weights.
    fn add(&mut self, [a, b]: [DVec3; 2]) -> [f64; 2] {
        let twice_area = a.cross(b).length();
        if twice_area <= 1e-5 * a.length_squared().max(b.length_squared()) {
            return [0.0; 2];
        }
        let weights = [b.dot(b - a), a.dot(a - b)].map(|product| product / twice_area);
        self.vector += weights[0] * a + weights[1] * b;
        self.area += twice_area;
        weights
    }
}

/// Sums the entries of each column.
fn merged(mut entries: Vec<(u32, f64)>) -> Vec<(u32, f64)> {
    entries.sort_by_key(|entry| entry.0);
    entries
        .chunk_by(|a, b| a.0 == b.0)
        .map(|run| (run[0].0, run.iter().map(|entry| entry.1).sum()))
        .collect()
}

/// The patch's points after one solve of the normal equations, unless those are singular.
fn bent(patch: &Patch, outside: &[Vec<[DVec3; 2]>]) -> Result<Option<Vec<DVec3>>> {
    let (points, posts) = (&patch.points, outside.len());
    let mut curvatures = vec![Curvature::default(); points.len()];
    for (post, faces) in outside.iter().enumerate() {
        faces
            .iter()
            .for_each(|others| _ = curvatures[post].add(others.map(|other| other - points[post])));
    }
    for [own, a, b] in patch.faces.iter().copied().flat_map(rotations) {
        let [to_a, to_b] = curvatures[own].add([a, b].map(|other| points[other] - points[own]));
        let slopes = [(a, to_a), (b, to_b), (own, -to_a - to_b)]
            .into_iter()
            .filter(|slope| slope.0 >= posts);
        curvatures[own].slopes.extend(slopes.map(|(place, slope)| ((place - posts) as u32, slope)));
    }
    let (mut rows, mut shifts) =
        (vec![Vec::new(); points.len() - posts], vec![DVec3::ZERO; points.len() - posts]);
    for Curvature { vector, area, slopes } in curvatures.into_iter().filter(|own| own.area > 0.0) {
        let slopes = merged(slopes);
        for (at, &(row, slope)) in slopes.iter().enumerate() {
            shifts[row as usize] -= vector * slope / area;
            rows[row as usize].extend(
                slopes[..=at].iter().map(|&(column, other)| (column, slope * other / area)),
            );
        }
    }
    let rows = Vec::from_iter(rows.into_iter().map(merged));
    let Ok(factor) = Cholesky::new(rows.len(), |row| rows[row].iter().copied())? else {
        return Ok(None);
    };
    factor.solve(bytemuck::cast_slice_mut(&mut shifts), 3)?;
    let shifts = std::iter::repeat_n(DVec3::ZERO, posts).chain(shifts);
    Ok(Some(points.iter().zip(shifts).map(|(point, shift)| point + shift).collect()))
}
