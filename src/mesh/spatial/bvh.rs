//! A bounding volume hierarchy over boxes, on the host, split at medians.

use glam::DVec3;

/// So few items are not split further.
const LEAF: usize = 4;

/// The lowest and the highest corner.
#[derive(Clone, Copy)]
pub(crate) struct Bounds(pub DVec3, pub DVec3);

impl Bounds {
    const EMPTY: Self = Self(DVec3::INFINITY, DVec3::NEG_INFINITY);

    pub fn around(points: impl IntoIterator<Item = DVec3>) -> Self {
        points.into_iter().map(|point| Self(point, point)).fold(Self::EMPTY, Self::union)
    }

    pub fn union(self, other: Self) -> Self {
        Self(self.0.min(other.0), self.1.max(other.1))
    }

    pub fn grown(self, margin: f64) -> Self {
        Self(self.0 - margin, self.1 + margin)
    }

    pub fn diagonal(self) -> f64 {
        self.0.distance(self.1)
    }

    pub fn meets(self, other: Self) -> bool {
        self.0.cmple(other.1).all() && other.0.cmple(self.1).all()
    }

    pub fn contains(self, other: Self) -> bool {
        self.0.cmple(other.0).all() && other.1.cmple(self.1).all()
    }

    /// Whether the ray from `start` reaches it. No component of `direction` may be zero.
    pub fn meets_ray(self, start: DVec3, direction: DVec3) -> bool {
        let [a, b] = [self.0, self.1].map(|corner| (corner - start) / direction);
        a.min(b).max_element().max(0.0) <= a.max(b).min_element()
    }
}

pub(crate) struct Bvh {
    /// A node covers a range of them, and its children a half each.
    items: Vec<(Bounds, u32)>,
    /// Depth first, with room for a full tree.
    nodes: Vec<Bounds>,
}

impl Bvh {
    /// Of boxes, each with a number of the caller's.
    pub fn new(mut items: Vec<(Bounds, u32)>) -> Self {
        let mut nodes = vec![Bounds::EMPTY; 2 * items.len().div_ceil(LEAF).next_power_of_two() - 1];
        build(&mut items, &mut nodes);
        Self { items, nodes }
    }

    /// Visits each item whose box passes. Any box around one that passes must pass too.
    pub fn for_each(&self, passes: impl Fn(Bounds) -> bool, mut visit: impl FnMut(u32)) {
        search(&self.items, &self.nodes, &passes, &mut visit);
    }
}

fn build(items: &mut [(Bounds, u32)], nodes: &mut [Bounds]) {
    let (own, below) = nodes.split_first_mut().expect("the tree is full");
    *own = items.iter().map(|item| item.0).fold(Bounds::EMPTY, Bounds::union);
    if below.is_empty() {
        return;
    }
    let centre = |item: &(Bounds, u32)| item.0.0 + item.0.1;
    let spread = Bounds::around(items.iter().map(centre));
    let axis = (spread.1 - spread.0).max_position();
    let half = items.len() / 2;
    items.select_nth_unstable_by(half, |a, b| centre(a)[axis].total_cmp(&centre(b)[axis]));
    let ((low, high), (left, right)) =
        (items.split_at_mut(half), below.split_at_mut(below.len() / 2));
    rayon::join(|| build(low, left), || build(high, right));
}

fn search(
    items: &[(Bounds, u32)],
    nodes: &[Bounds],
    passes: &impl Fn(Bounds) -> bool,
    visit: &mut impl FnMut(u32),
) {
    match nodes {
        [own, ..] if items.is_empty() || !passes(*own) => {}
        [] | [_] => items.iter().filter(|item| passes(item.0)).for_each(|item| visit(item.1)),
        [_, below @ ..] => {
            let ((low, high), (left, right)) =
                (items.split_at(items.len() / 2), below.split_at(below.len() / 2));
            search(low, left, passes, visit);
            search(high, right, passes, visit);
        }
    }
}

/// Where the line from `start` along `direction` passes through the triangle, in multiples of
/// `direction` (Möller and Trumbore, 1997). A line in the triangle's plane does not.
pub(crate) fn line_through(start: DVec3, direction: DVec3, [a, b, c]: [DVec3; 3]) -> Option<f64> {
    let (ab, ac, offset) = (b - a, c - a, start - a);
    let (p, q) = (direction.cross(ac), offset.cross(ab));
    let determinant = ab.dot(p);
    let [u, v] = [offset.dot(p), direction.dot(q)].map(|weight| weight / determinant);
    (u >= 0.0 && v >= 0.0 && u + v <= 1.0).then(|| ac.dot(q) / determinant)
}

/// Whether the segment passes through the triangle, with both ends farther than `margin` from its
/// plane.
pub(crate) fn crosses(
    [from, to]: [DVec3; 2],
    triangle @ [a, b, c]: [DVec3; 3],
    margin: f64,
) -> bool {
    let normal = (b - a).cross(c - a);
    let [near, far] = [from, to].map(|end| normal.dot(end - a));
    near * far < 0.0
        && near.abs().min(far.abs()) > margin * normal.length()
        && line_through(from, to - from, triangle).is_some()
}
