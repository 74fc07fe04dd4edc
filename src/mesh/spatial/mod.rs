//! Trees of boxes, distances along the surface, and orders in space.

pub(super) mod bvh;
pub(super) mod geodesic;
mod intersections;
pub(super) mod partition;
pub(super) mod polygon;
pub(super) mod tree;
