//! Cutting each face into four, at the midpoints or by Loop's rules (1987). An edge that does not
//! have two faces is a crease, and follows a cubic spline.

use glam::{DVec3, Vec3};
use rayon::prelude::*;

use super::carry::{Blend, Origins, rebuilt};
use super::{check_size, finite_points};
use crate::Result;
use crate::compute::Progress;
use crate::mesh::{Attribute, Domain, Mesh, Topology, edge_sources, edge_uses};

/// Each child's corners, as two of its parent's that they lie between.
const CHILDREN: [[[usize; 2]; 3]; 4] = [
    [[0, 0], [0, 1], [2, 0]],
    [[1, 1], [1, 2], [0, 1]],
    [[2, 2], [2, 0], [1, 2]],
    [[0, 1], [1, 2], [2, 0]],
];

/// Vertices keep their numbers, and the one on edge `e` comes `e` after them.
pub fn subdivide(mesh: &Mesh, levels: u32, is_smooth: bool, progress: &Progress) -> Result<Mesh> {
    check_size(mesh.count(Domain::Face) as f64 * 4f64.powi(levels as i32), 48)?;
    let mut finer = (0..levels).try_fold(mesh.clone(), |mesh, level| {
        progress.report("subdividing", 1 << (2 * level), 1 << (2 * levels))?;
        once(&mesh, is_smooth)
    })?;
    if levels > 1 {
        let parents = (0..finer.count(Domain::Face) as u32).map(|face| face >> (2 * levels));
        finer.insert(Attribute::new(Domain::Face, "source_face", parents.collect()))?;
    }
    Ok(finer)
}

fn once(old: &Mesh, is_smooth: bool) -> Result<Mesh> {
    let (points, topology) = (finite_points(old)?, old.topology());
    let (edges, first_new) = (topology.edges(), points.len());
    let middle = |&[a, b]: &[u32; 2]| {
        points[a as usize].as_dvec3().midpoint(points[b as usize].as_dvec3()).as_vec3()
    };
    let new_points = match is_smooth {
        true => by_loop_across_seams(old, points)?,
        false => points.par_iter().copied().chain(edges.par_iter().map(middle)).collect(),
    };
    let children = |(face, sides): (&[u32; 3], &[u32; 3])| {
        let vertex =
            |[i, j]: [usize; 2]| if i == j { face[i] } else { first_new as u32 + (sides[i] >> 1) };
        CHILDREN.map(|child| child.map(vertex))
    };
    let faces: Vec<_> =
        topology.faces().par_iter().zip(topology.face_edges()).map(children).collect();
    let between = |[a, b]: [u32; 2]| if a == b { Blend::of(a) } else { Blend::between(a, b) };
    let origins = Origins {
        vertex: &|vertex| {
            between(vertex.checked_sub(first_new).map_or([vertex as u32; 2], |edge| edges[edge]))
        },
        face: &|face| face as u32 / 4,
        corner: &|corner| {
            between(CHILDREN[corner / 3 % 4][corner % 3].map(|i| (corner / 12 * 3 + i) as u32))
        },
        renumbers: [false, true],
    };
    rebuilt(old, new_points, faces.into_flattened(), origins)
}

/// Both sides of a seam get the very same points, and so it stays one.
fn by_loop_across_seams(old: &Mesh, points: &[Vec3]) -> Result<Vec<Vec3>> {
    let Some(seams) = old.seams()? else { return Ok(by_loop(old.topology(), points)) };
    let joined = by_loop(&seams.topology, points);
    let edges = edge_sources(old.topology(), &seams.topology);
    let on_edges = edges.host::<u32>()?.iter().map(|&edge| joined[points.len() + edge as usize]);
    Ok(seams.first_copy.iter().map(|&first| joined[first as usize]).chain(on_edges).collect())
}

fn by_loop(topology: &Topology, points: &[Vec3]) -> Vec<Vec3> {
    let point = |vertex: u32| points[vertex as usize].as_dvec3();
    let (edges, uses) = (topology.edges(), edge_uses(topology));
    let mut apexes = vec![[0; 2]; edges.len()];
    for (face, sides) in topology.faces().iter().zip(topology.face_edges()) {
        for (i, side) in sides.iter().enumerate() {
            let pair = &mut apexes[(side >> 1) as usize];
            *pair = [face[(i + 2) % 3], pair[0]];
        }
    }
    // The sum of the offsets to the neighbours, and their number: all, and those along creases.
    let mut pulls = vec![[glam::Vec4::ZERO; 2]; points.len()];
    for (&[a, b], edge) in edges.iter().zip(&uses).filter(|([a, b], _)| a != b) {
        for (own, other) in [(a as usize, b as usize), (b as usize, a as usize)] {
            pulls[own][usize::from(edge.faces != 2)] += (points[other] - points[own]).extend(1.0);
        }
    }
    let moved = |(&own, [inner, crease]): (&Vec3, &[glam::Vec4; 2])| match (crease.w, inner.w) {
        (0.0, count @ 1.0..) => {
            let kept = (0.375 + 0.25 * (std::f32::consts::TAU / count).cos()).powi(2);
            own + (0.625 - kept) / count * inner.truncate()
        }
        (2.0, _) => own + crease.truncate() / 8.0,
        _ => own,
    };
    let inserted = |edge: usize| {
        let mean = |[a, b]: [u32; 2]| point(a).midpoint(point(b));
        let share = if uses[edge].faces == 2 { 0.25 } else { 0.0 };
        DVec3::lerp(mean(edges[edge]), mean(apexes[edge]), share).as_vec3()
    };
    points
        .par_iter()
        .zip(&pulls)
        .map(moved)
        .chain((0..edges.len()).into_par_iter().map(inserted))
        .collect()
}
