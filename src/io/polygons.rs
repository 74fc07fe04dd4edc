//! The polygons of a file, and the triangles that they become.

use glam::DVec3;

use crate::Result;
use crate::compute::Progress;
use crate::mesh::cut_polygon;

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
            cut_polygon(&outline, |triangle| {
                sources.polygons.push(polygon as u32);
                sources.corners.extend(triangle.map(|corner| (start + corner) as u32));
            });
            start += size;
        }
        Ok(Some(sources))
    }
}
