//! Carrying attributes over to a mesh with other elements: floats are interpolated, and integers
//! come from the nearest source.

use glam::Vec3;
use rayon::prelude::*;

use super::{Selection, widened};
use crate::Result;
use crate::compute::with_scalar;
use crate::mesh::{Attribute, Domain, Mesh, Role, Topology, next_corner};

/// A weighted mean of up to three old elements.
#[derive(Clone, Copy)]
pub(super) struct Blend {
    pub sources: [u32; 3],
    pub weights: [f32; 3],
}

impl Blend {
    pub fn of(source: u32) -> Self {
        Self { sources: [source; 3], weights: [1.0, 0.0, 0.0] }
    }

    pub fn between(a: u32, b: u32) -> Self {
        Self { sources: [a, b, b], weights: [0.5, 0.5, 0.0] }
    }

    fn parts(self) -> impl Iterator<Item = (u32, f32)> {
        self.sources.into_iter().zip(self.weights).filter(|part| part.1 > 0.0)
    }

    fn nearest(self) -> u32 {
        let heavier =
            |best: (u32, f32), part: (u32, f32)| if part.1 > best.1 { part } else { best };
        self.parts().fold((self.sources[0], 0.0), heavier).0
    }

    fn is_copy(self) -> bool {
        self.parts().count() == 1
    }
}

type Lookup<'a, T> = &'a (dyn Fn(usize) -> T + Sync);

/// Where each new element takes its values from.
pub(super) struct Origins<'a> {
    pub vertex: Lookup<'a, Blend>,
    pub face: Lookup<'a, u32>,
    /// Asked only if [`needs_corners`].
    pub corner: Lookup<'a, Blend>,
    /// Whether old vertices, and old faces, have other numbers now.
    pub renumbers: [bool; 2],
}

pub(super) fn needs_corners(old: &Mesh) -> bool {
    let on_corners = |found: &Attribute| matches!(found.domain(), Domain::Edge | Domain::Corner);
    old.attributes().iter().any(on_corners) || old.polygons().is_some()
}

pub(super) fn rebuilt(
    old: &Mesh,
    points: Vec<Vec3>,
    faces: Vec<[u32; 3]>,
    origins: Origins,
) -> Result<Mesh> {
    let topology = Topology::new(points.len(), faces.into())?;
    let mut mesh = old.with_elements(Attribute::new(Domain::Vertex, "position", points), topology);
    let has_edge_values = old.attributes().iter().any(|found| found.domain() == Domain::Edge);
    let edges = if has_edge_values { source_edges(old, &mesh, &origins) } else { Vec::new() };
    let of_edge = |edge: usize| Blend::of(edges[edge]);
    let of_face = |face| Blend::of((origins.face)(face));
    let by_domain: [Lookup<Blend>; 4] = [origins.vertex, &of_edge, &of_face, origins.corner];
    for attribute in &old.attributes()[1..] {
        let domain = attribute.domain();
        mesh.insert(blended(attribute, domain, mesh.count(domain), by_domain[domain as usize])?)?;
    }
    if let Some(polygons) = old.polygons() {
        mesh.insert(surviving_polygons(polygons, mesh.count(Domain::Face), &origins))?;
    }
    for (domain, is_renumbered) in [Domain::Vertex, Domain::Face].into_iter().zip(origins.renumbers)
    {
        if !is_renumbered {
            continue;
        }
        let source = |element| by_domain[domain as usize](element).nearest();
        let sources: Vec<_> = (0..mesh.count(domain)).into_par_iter().map(source).collect();
        mesh.insert(Attribute::new(domain, &format!("source_{domain}"), sources))?;
    }
    Selection::brought_in_step(mesh)
}

/// These vertices of `old`, and faces that each stand for an old one, corner by corner.
pub(super) fn subset(
    old: &Mesh,
    vertices: &[u32],
    faces: Vec<[u32; 3]>,
    source_faces: &[u32],
) -> Result<Mesh> {
    let points = old.positions().values::<Vec3>()?;
    let origins = Origins {
        vertex: &|vertex| Blend::of(vertices[vertex]),
        face: &|face| source_faces[face],
        corner: &|corner| Blend::of(3 * source_faces[corner / 3] + corner as u32 % 3),
        renumbers: [vertices.len() != points.len(), faces.len() < old.count(Domain::Face)],
    };
    rebuilt(old, vertices.par_iter().map(|&v| points[v as usize]).collect(), faces, origins)
}

/// Those of `0..count` that pass, and for each of them its place among those.
pub(super) fn renumbered(count: usize, is_kept: impl Fn(usize) -> bool) -> (Vec<u32>, Vec<u32>) {
    let kept: Vec<_> = (0..count as u32).filter(|&index| is_kept(index as usize)).collect();
    let mut places = vec![u32::MAX; count];
    for (place, &index) in (0..).zip(&kept) {
        places[index as usize] = place;
    }
    (kept, places)
}

pub(super) fn blended(
    attribute: &Attribute,
    domain: Domain,
    count: usize,
    blend_of: Lookup<Blend>,
) -> Result<Attribute> {
    let value_type = attribute.value_type();
    let width = value_type.components();
    let is_label = value_type.scalar().is_integer();
    let is_normal = attribute.is_standard(Role::Normal);
    let values = with_scalar!(value_type.scalar(), T => {
        let old: &[T] = attribute.buffer().host()?;
        let row = |element: u32| &old[element as usize * width..][..width];
        let mut new = vec![T::default(); count * width];
        new.par_chunks_mut(width).enumerate().for_each(|(element, value)| {
            let blend = blend_of(element);
            value.copy_from_slice(row(blend.nearest()));
            if !is_label && !blend.is_copy() {
                let mean = mean(blend, width, is_normal, |source, i| widened(row(source)[i]));
                for (x, mean) in value.iter_mut().zip(mean) { *x = mean as T; }
            }
        });
        new.into()
    });
    Ok(attribute.with_values(domain, values))
}

/// As offsets from the nearest source, so that equal values stay exactly as they are.
fn mean(blend: Blend, width: usize, is_unit: bool, value: impl Fn(u32, usize) -> f64) -> [f64; 4] {
    let mut mean = glam::DVec4::ZERO;
    for component in 0..width {
        let base = value(blend.nearest(), component);
        let parts = blend.parts().map(|(source, weight)| (value(source, component), weight));
        let differing = parts.filter(|part| part.0 != base && base.is_finite());
        mean[component] =
            differing.fold(base, |sum, (x, weight)| sum + f64::from(weight) * (x - base));
    }
    if is_unit { mean.normalize_or(mean) } else { mean }.to_array()
}

/// Each takes after the old edge between the two old vertices that weigh most at its ends.
fn source_edges(old: &Mesh, new: &Mesh, origins: &Origins) -> Vec<u32> {
    let mut first_sides = vec![0; new.count(Domain::Edge)];
    for (side, edge) in new.topology().face_edges().as_flattened().iter().enumerate().rev() {
        first_sides[(edge >> 1) as usize] = side;
    }
    let corners = old.topology().faces().as_flattened();
    let old = old.topology();
    let source = |side: usize| {
        let ends = [side, next_corner(side as u32) as usize].map(origins.corner);
        let parts =
            || ends.iter().flat_map(|end| end.parts()).map(|(at, w)| (corners[at as usize], w));
        let weight =
            |vertex| parts().filter(|part| part.0 == vertex).map(|part| part.1).sum::<f32>();
        let heaviest = |except| {
            let others = parts().map(|part| part.0).filter(|&vertex| Some(vertex) != except);
            others.max_by(|&a, &b| weight(a).total_cmp(&weight(b)))
        };
        let edge = heaviest(None).and_then(|a| old.find_edge(a, heaviest(Some(a)).unwrap_or(a)));
        edge.unwrap_or(old.face_edges()[(origins.face)(side / 3) as usize][side % 3] >> 1)
    };
    first_sides.into_par_iter().map(source).collect()
}

/// A face that is no longer a piece of its polygon as it was becomes a polygon of its own.
fn surviving_polygons(old: &[u32], count: usize, origins: &Origins) -> Attribute {
    let first_free = old.iter().max().map_or(0, |last| last.wrapping_add(1));
    let number = |face: usize| {
        let source = (origins.face)(face);
        let corners = [0, 1, 2].map(|i| (origins.corner)(3 * face + i));
        let is_whole =
            corners.iter().all(|corner| corner.is_copy() && corner.nearest() / 3 == source);
        if is_whole { old[source as usize] } else { first_free.wrapping_add(face as u32) }
    };
    Attribute::new(Domain::Face, "polygon", (0..count).into_par_iter().map(number).collect())
}
