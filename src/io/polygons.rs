//! Polygons, and cutting them into triangles: always two fewer than they have corners.

use glam::DVec3;

use crate::Result;
use crate::compute::Progress;

/// Ear clipping is quadratic at worst.
pub(super) const MAX_CORNERS: usize = 100_000;

/// Polygons in the file's order. Triangles take no room beyond their corners.
#[derive(Default)]
pub(super) struct Polygons {
    /// The vertex at each corner. Push a polygon's corners, then [`close`](Self::close) it.
    pub corners: Vec<u32>,
    /// The first corner and the size of each polygon that is not a triangle.
    larger: Vec<(usize, usize)>,
    closed_corners: usize,
    count: usize,
}

/// Where each triangle, and each of its corners, came from.
pub(super) struct Sources {
    pub polygons: Vec<u32>,
    pub corners: Vec<u32>,
}

impl Polygons {
    pub fn count(&self) -> usize {
        self.count
    }

    /// Ends a polygon, and gives its size or what is wrong with it.
    #[inline]
    pub fn close(&mut self) -> Result<usize, String> {
        let size = self.corners.len() - self.closed_corners;
        match size {
            3 => {}
            4..=MAX_CORNERS => self.larger.push((self.closed_corners, size)),
            _ => return Err(format!("a face needs 3 to {MAX_CORNERS} corners, but has {size}")),
        }
        (self.closed_corners, self.count) = (self.corners.len(), self.count + 1);
        Ok(size)
    }

    /// The triangles, unless all polygons are triangles already. Every corner must be in `points`.
    pub fn triangulate(&self, points: &[[f64; 3]], progress: &Progress) -> Result<Option<Sources>> {
        if self.larger.is_empty() {
            return Ok(None);
        }
        let mut sources = Sources { polygons: Vec::new(), corners: Vec::new() };
        let (mut larger, mut outline, mut start) = (self.larger.iter().peekable(), Vec::new(), 0);
        for polygon in 0..self.count {
            let size = larger.next_if(|next| next.0 == start).map_or(3, |next| next.1);
            if size > 64 || polygon.is_multiple_of(1 << 16) {
                progress.report("triangulating", polygon, self.count)?;
            }
            let point = |&vertex: &u32| DVec3::from(points[vertex as usize]);
            outline.clear();
            outline.extend(self.corners[start..start + size].iter().map(point));
            cut(&outline, |triangle| {
                sources.polygons.push(polygon as u32);
                sources.corners.extend(triangle.map(|corner| (start + corner) as u32));
            });
            start += size;
        }
        Ok(Some(sources))
    }
}

fn cut(outline: &[DVec3], mut emit: impl FnMut([usize; 3])) {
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
