//! Cutting a polygon into triangles: always two fewer than it has corners.

use glam::DVec3;

/// Gives each triangle as three places in `outline`, wound as that is.
pub(crate) fn cut_polygon(outline: &[DVec3], mut emit: impl FnMut([usize; 3])) {
    let fan_normal = |i: usize| (outline[i] - outline[0]).cross(outline[i + 1] - outline[0]);
    let fan = 1..outline.len() - 1;
    let normal: DVec3 = fan.clone().map(fan_normal).sum();
    if outline.len() == 3 || fan.clone().all(|i| fan_normal(i).dot(normal) > 0.0) {
        return fan.for_each(|i| emit([0, i, i + 1]));
    }

    // Ear clipping finds the diagonals, but leaves out triangles without area. Filling in between
    // its diagonals puts those back, so that no side of the polygon is lost.
    let diagonals = diagonals(outline, normal);
    let mut open = vec![(0, outline.len() - 1)];
    while let Some((first, last)) = open.pop() {
        if last - first > 1 {
            let below = diagonals[..diagonals.partition_point(|&d| d < (first, last))].last();
            let apex = below.filter(|d| d.0 == first).map_or(first + 1, |d| d.1);
            emit([first, apex, last]);
            open.extend([(apex, last), (first, apex)]);
        }
    }
}

/// The sides of the ears, as sorted pairs of a lower and a higher corner.
fn diagonals(outline: &[DVec3], normal: DVec3) -> Vec<(usize, usize)> {
    let (across, up) = normal.try_normalize().unwrap_or(DVec3::Z).any_orthonormal_pair();
    let flat = outline.iter().map(|&point| [across, up].map(|axis| axis.dot(point - outline[0])));
    let mut ears = Vec::<usize>::new();
    earcut::Earcut::new().earcut(flat, &[], &mut ears);
    let sides = ears.as_chunks().0.iter().flat_map(|&[a, b, c]| [(a, b), (b, c), (c, a)]);
    let mut sides: Vec<_> = sides.map(|(a, b)| (a.min(b), a.max(b))).collect();
    sides.sort_unstable();
    sides
}
