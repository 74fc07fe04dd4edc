//! The polygons of a file, and the triangles that they become.

use crate::Result;
use crate::compute::Progress;
use crate::mesh::{Points, cut_polygon, sample};

/// Ear clipping is quadratic at worst.
pub(super) const MAX_CORNERS: usize = 100_000;

/// Polygons in the file's order. Triangles take no room beyond their corners.
#[derive(Default)]
pub(super) struct Polygons {
    /// The vertex at each corner. Push a polygon's corners, then [`close`](Self::close) it.
    pub corners: Vec<u32>,
    /// The first corner and the size of each polygon that is not a triangle.
    irregular: Vec<(usize, usize)>,
    closed_corners: usize,
    count: usize,
}

type Sources = [Vec<u32>; 2];

impl Polygons {
    pub fn of_triangles(corners: Vec<u32>) -> Self {
        Self {
            irregular: Vec::new(),
            closed_corners: corners.len(),
            count: corners.len() / 3,
            corners,
        }
    }

    pub fn of_equal_size(corners: Vec<u32>, count: usize) -> Self {
        let size = corners.len().checked_div(count).unwrap_or(3);
        let irregular =
            (0..if size > 3 { count } else { 0 }).map(|polygon| (polygon * size, size)).collect();
        Self { irregular, count, ..Self::of_triangles(corners) }
    }

    /// Each polygon's range of corners.
    pub fn ranges(&self) -> impl Iterator<Item = std::ops::Range<usize>> {
        let (mut irregular, mut end) = (self.irregular.iter().peekable(), 0);
        (0..self.count).map(move |_| {
            let start = end;
            end += irregular.next_if(|next| next.0 == start).map_or(3, |next| next.1);
            start..end
        })
    }

    pub fn count(&self) -> usize {
        self.count
    }

    /// Points and lines, which some exporters write as faces. They give no triangle.
    pub fn without_area(&self) -> usize {
        self.irregular.iter().filter(|polygon| polygon.1 < 3).count()
    }

    /// The first sides of a sample of the polygons.
    pub fn some_edges(&self) -> Vec<[u32; 2]> {
        let (mut ranges, mut next, mut edges) = (self.ranges(), 0, Vec::new());
        for polygon in sample(self.count) {
            let range = match self.irregular.is_empty() {
                true => 3 * polygon..3 * polygon + 3,
                false => ranges
                    .nth(polygon - std::mem::replace(&mut next, polygon + 1))
                    .expect("they ascend"),
            };
            let corners = &self.corners[range];
            edges.extend(
                corners.iter().zip(corners.iter().cycle().skip(1)).take(4).map(|(&a, &b)| [a, b]),
            );
        }
        edges
    }

    /// Of the polygon that is being read.
    #[inline]
    pub fn open_corners(&self) -> usize {
        self.corners.len() - self.closed_corners
    }

    /// Ends a polygon, or says what is wrong with it.
    #[inline]
    pub fn close(&mut self) -> Result<(), String> {
        let size = self.open_corners();
        match size {
            3 => {}
            ..=MAX_CORNERS => self.irregular.push((self.closed_corners, size)),
            _ => {
                return Err(format!(
                    "a face can have {MAX_CORNERS} corners at most, but has {size}"
                ));
            }
        }
        self.closed_corners = self.corners.len();
        self.count += 1;
        Ok(())
    }

    /// The polygon that each triangle came from, and the corner that each of its corners did, unless
    /// all polygons are triangles already. Every corner must be in `points`.
    pub fn triangulate(&self, points: Points, progress: &Progress) -> Result<Option<Sources>> {
        if self.irregular.is_empty() {
            return Ok(None);
        }
        let [mut of_faces, mut of_corners] = Sources::default();
        let mut outline = Vec::new();
        for (polygon, corners) in self.ranges().enumerate() {
            let (start, size) = (corners.start, corners.len());
            if size > 64 || polygon.is_multiple_of(1 << 16) {
                progress.report("triangulating", polygon, self.count)?;
            }
            if size < 3 {
                continue;
            }
            let point = |&vertex: &u32| points.at(vertex);
            outline.clear();
            outline.extend(self.corners[start..start + size].iter().map(point));
            cut_polygon(&outline, |triangle| {
                of_faces.push(polygon as u32);
                of_corners.extend(triangle.map(|corner| (start + corner) as u32));
            });
        }
        Ok(Some([of_faces, of_corners]))
    }
}
