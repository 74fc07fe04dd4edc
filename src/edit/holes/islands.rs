//! Holes with islands in them, as the missing end of a tube is. Such a hole is bridged by the
//! constrained Delaunay triangulation of its rims, as they are seen along its normal.

use glam::{DVec2, DVec3};
use rayon::prelude::*;
use spade::handles::FixedVertexHandle;
use spade::{ConstrainedDelaunayTriangulation, Point2, Triangulation};

use super::rims::Rim;
use crate::mesh::{Bounds, Bvh};

/// How far off a hole's plane its island may lie, as a share of the hole's size: a piece of sheet,
const SHEET_OFFSET: f64 = 0.05;
/// the inner wall of a tube, or an island that the surface around the hole leads up to,
const WALL_OFFSET: f64 = 0.25;
/// and the rim of anything else, which might as well be a hole in the far wall.
const RIM_OFFSET: f64 = 1e-4;
/// The sine of 30°. Within that angle, a direction counts as lying in a face.
const TANGENT: f64 = 0.5;

/// For each rim, the smallest hole that it is an island of.
pub(super) fn surrounding_holes(rims: &[Rim], is_sheet: &[bool]) -> Vec<Option<usize>> {
    let holes = (0..rims.len()).filter(|&hole| !is_sheet[hole] && rims[hole].area != DVec3::ZERO);
    let reach = |hole: &Rim| hole.bounds.grown(WALL_OFFSET * hole.bounds.diagonal());
    let tree = Bvh::new(holes.map(|hole| (reach(&rims[hole]), hole as u32)).collect());
    let surrounding = |(rim, &is_sheet): (&Rim, &bool)| {
        let mut found = Vec::new();
        tree.for_each(
            |bounds: Bounds| bounds.contains(rim.bounds),
            |hole| found.push(hole as usize),
        );
        found.sort_by(|&a, &b| rims[a].area.length().total_cmp(&rims[b].area.length()));
        found.into_iter().find(|&hole| surrounds(&rims[hole], rim, is_sheet))
    };
    rims.par_iter().zip(is_sheet).map(surrounding).collect()
}

fn surrounds(hole: &Rim, island: &Rim, is_sheet: bool) -> bool {
    let normal = hole.area.normalize();
    let is_smaller = island.area.length() < (1.0 - RIM_OFFSET) * hole.area.length();
    if !is_smaller || normal.dot(island.area.normalize_or_zero()) > -0.7 {
        return false;
    }
    let flat = projection(hole);
    // Not at a vertex, which the two rims may share.
    let point = flat(island.outline[0].midpoint(island.outline[1 % island.outline.len()]));
    let sides = hole.outline.iter().zip(hole.outline.iter().cycle().skip(1));
    let crossed = sides
        .map(|(&a, &b)| [flat(a) - point, flat(b) - point])
        .filter(|[a, b]| (a.y > 0.0) != (b.y > 0.0) && (a.perp_dot(*b) > 0.0) == (b.y > a.y));
    if crossed.count() % 2 == 0 {
        return false;
    }
    let heights = |rim: &Rim| Bounds::around(rim.outline.iter().map(|&at| normal * normal.dot(at)));
    let margin = |offset: f64| offset * hole.bounds.diagonal();
    let is_within = |offset| heights(hole).grown(margin(offset)).contains(heights(island));
    let is_wall = |rim: &Rim| rim.beside.iter().all(|face| face.dot(normal).abs() < TANGENT);
    is_sheet && is_within(SHEET_OFFSET)
        || is_within(RIM_OFFSET) && heights(hole).diagonal() <= 2.0 * margin(RIM_OFFSET)
        || is_wall(hole) && is_wall(island) && is_within(WALL_OFFSET)
        || continues(hole, island)
}

/// Whether, in most of some places, the shortest way from the island to the hole's rim lies in the
/// faces at both its ends, and those face the same side.
fn continues(hole: &Rim, island: &Rim) -> bool {
    let places = (0..island.outline.len()).step_by(island.outline.len().div_ceil(16));
    let is_smooth = |&at: &usize| {
        let way = |to: usize| hole.outline[to] - island.outline[at];
        let nearest = (0..hole.outline.len())
            .min_by(|&a, &b| way(a).length_squared().total_cmp(&way(b).length_squared()))
            .expect("a rim has vertices");
        let (way, faces) =
            (way(nearest).normalize_or_zero(), [hole.beside[nearest], island.beside[at]]);
        faces[0].dot(faces[1]) > 0.0 && faces.iter().all(|face| face.dot(way).abs() < TANGENT)
    };
    2 * places.clone().filter(is_smooth).count() > places.len()
}

/// Onto the hole's plane, in which it runs anticlockwise.
fn projection(hole: &Rim) -> impl Fn(DVec3) -> DVec2 {
    let normal = hole.area.normalize();
    let across = normal.any_orthonormal_vector();
    let (up, start) = (normal.cross(across), hole.outline[0]);
    move |point| DVec2::new(across.dot(point - start), up.dot(point - start))
}

/// Each face as three places in the outlines of `rims`, end to end. The first is the hole's own.
/// `None` if they cross or touch.
pub(super) fn bridge(rims: &[&Rim]) -> Option<Vec<[usize; 3]>> {
    let flat = projection(rims[0]);
    let corners = rims.iter().flat_map(|rim| &rim.outline).map(|&point| flat(point));
    let corners: Vec<_> =
        corners.map(|at| spade::mitigate_underflow(Point2::new(at.x, at.y))).collect();
    let mut sides = Vec::new();
    for rim in rims {
        let (first, count) = (sides.len(), rim.outline.len());
        sides.extend((0..count).map(|i| [first + i, first + (i + 1) % count]));
    }
    let mut crosses = false;
    let plane =
        ConstrainedDelaunayTriangulation::<_>::try_bulk_load_cdt(corners, sides.clone(), |_| {
            crosses = true
        });
    let plane = plane.ok().filter(|plane| !crosses && plane.num_vertices() == sides.len())?;
    let edge = |&[a, b]: &[usize; 2]| {
        plane.get_edge_from_neighbors(
            FixedVertexHandle::from_index(a),
            FixedVertexHandle::from_index(b),
        )
    };
    let mut open = sides.iter().map(edge).collect::<Option<Vec<_>>>()?;
    let (mut faces, mut is_taken) = (Vec::new(), vec![false; plane.num_all_faces()]);
    while let Some(edge) = open.pop() {
        let face = edge.face().as_inner()?;
        if !std::mem::replace(&mut is_taken[face.index()], true) {
            faces.push(face.vertices().map(|vertex| vertex.index()));
            let inner = face.adjacent_edges().into_iter().filter(|edge| !edge.is_constraint_edge());
            open.extend(inner.map(|edge| edge.rev()));
        }
    }
    // By Euler's formula, unless an island lies in another.
    (faces.len() + 4 == sides.len() + 2 * rims.len()).then_some(faces)
}
