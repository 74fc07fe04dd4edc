//! Finding the rims of a mesh, and telling those of holes from those of sheets.

use glam::DVec3;

use crate::edit::Map;
use crate::mesh::{Bounds, Points, Topology, next_corner};

/// The mean cosine between a patch and the faces at its rim, below which it lies back on them. It is
/// just beyond 135°, so that a pyramid with slopes of 45° still gets its base.
const FOLDED_BACK: f64 = -0.72;
/// A part with more area than so many times its patch is no sheet.
const SHEET_AREA: f64 = 3.0;

/// How far a flat rim may leave its plane, as a share of its size.
const FLATNESS: f64 = 1e-5;

/// One vertex of a rim, in the order in which the new faces must run.
#[derive(Clone, Copy)]
pub(super) struct Post {
    /// In the joined surface.
    pub vertex: u32,
    /// Its corner in the face on the edge to the next.
    pub corner: u32,
}

pub(super) struct Rim {
    pub posts: Vec<Post>,
    pub outline: Vec<DVec3>,
    /// The unit normal of the face at each edge.
    pub beside: Vec<DVec3>,
    /// The sum over any patch of its faces' areas along their normals.
    pub area: DVec3,
    pub bounds: Bounds,
    /// The area of the whole part that it belongs to.
    part_area: f64,
}

/// Half the cross product of two sides.
pub(super) fn area_vector([a, b, c]: [DVec3; 3]) -> DVec3 {
    (b - a).cross(c - a) / 2.0
}

impl Rim {
    pub fn new(posts: Vec<Post>, topology: &Topology, points: Points, part_area: f64) -> Self {
        let outline: Vec<_> = posts.iter().map(|post| points.at(post.vertex)).collect();
        let normal = |post: &Post| {
            let face = topology.faces()[post.corner as usize / 3];
            area_vector(face.map(|vertex| points.at(vertex))).normalize_or_zero()
        };
        Self {
            beside: posts.iter().map(normal).collect(),
            area: outline.windows(2).map(|side| area_vector([outline[0], side[0], side[1]])).sum(),
            bounds: Bounds::around(outline.iter().copied()),
            posts,
            outline,
            part_area,
        }
    }

    pub fn is_flat(&self) -> bool {
        let (normal, margin) = (self.area.normalize(), FLATNESS * self.bounds.diagonal());
        self.outline.iter().all(|point| normal.dot(point - self.outline[0]).abs() <= margin)
    }

    pub fn is_of_lone_face(&self) -> bool {
        self.posts.iter().all(|post| post.corner / 3 == self.posts[0].corner / 3)
    }

    /// Whether it is the outer border of a sheet, on which any patch would lie.
    pub fn bounds_sheet(&self) -> bool {
        self.is_of_lone_face() || self.folds_back(|_| self.area, self.area.length(), FOLDED_BACK)
    }

    /// The same for the patch of this area that has these normals along the rim.
    pub fn lies_under(&self, normal_at: impl Fn(usize) -> DVec3, area: f64) -> bool {
        self.folds_back(normal_at, area, FOLDED_BACK)
    }

    /// Whether it may bound a sheet that is too wavy for [`Self::bounds_sheet`] to tell.
    pub fn may_bound_sheet(&self) -> bool {
        self.folds_back(|_| self.area, self.area.length(), -0.1)
    }

    fn folds_back(&self, normal_at: impl Fn(usize) -> DVec3, area: f64, cosine: f64) -> bool {
        let n = self.outline.len();
        let excess = |i: usize| {
            let length = self.outline[i].distance(self.outline[(i + 1) % n]);
            length * (self.beside[i].dot(normal_at(i).normalize_or_zero()) - cosine)
        };
        self.part_area < SHEET_AREA * area && (0..n).map(excess).sum::<f64>() < 0.0
    }
}

/// The cycles of boundary edges that run against their faces all the way: no other can be closed
/// without a miswound edge. None passes a vertex twice.
pub(super) fn cycles(topology: &Topology, border: &[u32]) -> Vec<Vec<Post>> {
    let vertex_of = |corner: u32| topology.faces().as_flattened()[corner as usize];
    // For each vertex, the sides that end there and have not been walked.
    let mut arrivals = Map::<u32, Vec<u32>>::default();
    for &side in border {
        arrivals.entry(vertex_of(next_corner(side))).or_default().push(side);
    }
    let mut cycles = Vec::new();
    let mut path = Vec::<Post>::new();
    let mut places_in_path = Map::default();
    for &start in border {
        let mut vertex = vertex_of(start);
        loop {
            if let Some(&place) = places_in_path.get(&vertex) {
                let cycle = path.split_off(place);
                for post in &cycle {
                    places_in_path.remove(&post.vertex);
                }
                cycles.push(cycle);
            }
            if let Some(side) = arrivals.get_mut(&vertex).and_then(Vec::pop) {
                places_in_path.insert(vertex, path.len());
                path.push(Post { vertex, corner: next_corner(side) });
                vertex = vertex_of(side);
            } else if let Some(post) = path.pop() {
                places_in_path.remove(&post.vertex);
                vertex = post.vertex;
            } else {
                break;
            }
        }
    }
    cycles
}
