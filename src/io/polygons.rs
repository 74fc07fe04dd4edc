//! The polygons of a file, and the triangles that they become.

use glam::Vec3;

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
    pub fn of_triangles(corners: Vec<u32>) -> Self {
        Self {
            larger: Vec::new(),
            closed_corners: corners.len(),
            count: corners.len() / 3,
            corners,
        }
    }

    pub fn of_equal_size(corners: Vec<u32>, count: usize) -> Self {
        let size = corners.len().checked_div(count).unwrap_or(3);
        let larger =
            (0..if size > 3 { count } else { 0 }).map(|polygon| (polygon * size, size)).collect();
        Self { larger, count, ..Self::of_triangles(corners) }
    }

    /// Each polygon's range of corners.
    pub fn ranges(&self) -> impl Iterator<Item = std::ops::Range<usize>> {
        let (mut larger, mut end) = (self.larger.iter().peekable(), 0);
        (0..self.count).map(move |_| {
            let start = end;
            end += larger.next_if(|next| next.0 == start).map_or(3, |next| next.1);
            start..end
        })
    }

    pub fn count(&self) -> usize {
        self.count
    }

    /// Ends a polygon, or says what is wrong with it.
    #[inline]
    pub fn close(&mut self) -> Result<(), String> {
        let size = self.corners.len() - self.closed_corners;
        match size {
            3 => {}
            4..=MAX_CORNERS => self.larger.push((self.closed_corners, size)),
            _ => return Err(format!("a face needs 3 to {MAX_CORNERS} corners, but has {size}")),
        }
        self.closed_corners = self.corners.len();
        self.count += 1;
        Ok(())
    }

    /// The triangles, unless all polygons are triangles already. Every corner must be in `points`.
    pub fn triangulate(&self, points: &[[f32; 3]], progress: &Progress) -> Result<Option<Sources>> {
        if self.larger.is_empty() {
            return Ok(None);
        }
        let mut sources = Sources { polygons: Vec::new(), corners: Vec::new() };
        let mut outline = Vec::new();
        for (polygon, corners) in self.ranges().enumerate() {
            let (start, size) = (corners.start, corners.len());
            if size > 64 || polygon.is_multiple_of(1 << 16) {
                progress.report("triangulating", polygon, self.count)?;
            }
            let point = |&vertex: &u32| Vec3::from(points[vertex as usize]).as_dvec3();
            outline.clear();
            outline.extend(self.corners[start..start + size].iter().map(point));
            cut_polygon(&outline, |triangle| {
                sources.polygons.push(polygon as u32);
                sources.corners.extend(triangle.map(|corner| (start + corner) as u32));
            });
        }
        Ok(Some(sources))
    }
}
