//! Keeping the digits that `f32` positions would lose: an `f64` origin for a mesh that lies far out,
//! and a residual for each vertex where no single origin will do.

use glam::{DVec3, Vec3};
use rayon::prelude::*;

use super::{Attribute, Domain, Mesh};
use crate::Result;
use crate::compute::Value;

/// The vertex attribute that holds what rounding took from each position.
pub(crate) const RESIDUAL: &str = "position_residual";
/// A mesh this many diagonals away from its origin would lose six bits to `f32`.
const FAR: f64 = 64.0;
/// The share of a typical edge by which reading may round a vertex, and writing may again.
const ROUNDING: f64 = 1.0 / 2000.0;
/// Faces or vertices from which typical sizes are judged.
const SAMPLE: usize = 4096;

pub(crate) fn lies_far([low, high]: [DVec3; 2]) -> bool {
    low.midpoint(high).length() > FAR * low.distance(high)
}

/// Ascending places in `0..count`, one from each of [`SAMPLE`] equal stretches. They are jittered by
/// the golden ratio, so that no pattern in a mesh can bias them.
pub(crate) fn sample(count: usize) -> impl Iterator<Item = usize> {
    let taken = count.min(SAMPLE);
    (0..taken).map(move |i| {
        let [start, end] = [i, i + 1].map(|i| i * count / taken);
        start + (((i as u32).wrapping_mul(0x9e37_79b9) as usize * (end - start)) >> 32)
    })
}

fn lower_quartile(mut values: Vec<f64>) -> f64 {
    values.sort_unstable_by(f64::total_cmp);
    values.get(values.len() / 4).copied().unwrap_or(0.0)
}

/// A vertex in the midst of the others, and the distance within which a quarter of them lie. No
/// outlier changes either.
fn bulk(count: usize, point: impl Fn(u32) -> DVec3) -> (DVec3, f64) {
    let mut some: Vec<_> = sample(count).map(|vertex| point(vertex as u32)).collect();
    some.sort_unstable_by(|a, b| a.element_sum().total_cmp(&b.element_sum()));
    let middle = some.get(some.len() / 2).copied().unwrap_or_default();
    let distances = some.iter().map(|point| point.distance(middle));
    (middle, lower_quartile(distances.filter(|&distance| distance > 0.0).collect()))
}

/// How far rounding may move one of `count` vertices, given a sample of the edges. The lower
/// quartile stands for their median, which a sample could overestimate.
fn tolerance(count: usize, point: impl Fn(u32) -> DVec3, edges: &[[u32; 2]]) -> f64 {
    let spacing = match edges {
        [] => bulk(count, point).1 / (count as f64).sqrt(),
        _ => lower_quartile(edges.iter().map(|&[a, b]| point(a).distance(point(b))).collect()),
    };
    ROUNDING * spacing
}

/// Points as a mesh holds them.
pub(crate) struct Placement {
    pub origin: DVec3,
    pub positions: Vec<Vec3>,
    /// Empty unless rounding moves a vertex too far.
    pub residuals: Vec<[f64; 3]>,
    /// The farthest that rounding moves a vertex, in typical edges.
    pub rounding: f64,
}

impl Placement {
    /// The origin is zero if that will do, else `current` if that will. `edges` gives a sample.
    pub fn new(
        points: &[[f64; 3]],
        edges: impl FnOnce() -> Vec<[u32; 2]>,
        current: Option<DVec3>,
    ) -> Self {
        let all = || points.par_iter().map(|&point| DVec3::from(point));
        let round = |point: DVec3, origin: DVec3| (point - origin).as_vec3();
        let residual = |point, origin| point - (round(point, origin).as_dvec3() + origin);
        let worst = |origin| {
            let squares = all().map(|point| residual(point, origin).length_squared());
            squares.reduce(|| 0.0, f64::max).sqrt()
        };
        let point = |vertex: u32| DVec3::from(points[vertex as usize]);
        let (mut origin, mut error, mut allowed) = (DVec3::ZERO, worst(DVec3::ZERO), 0.0);
        if error > 0.0 {
            allowed = tolerance(points.len(), point, &edges());
            let nothing = || [DVec3::INFINITY, DVec3::NEG_INFINITY];
            let merge = |a: [DVec3; 2], b: [DVec3; 2]| [a[0].min(b[0]), a[1].max(b[1])];
            let mut bounds = all().map(|point| [point; 2]).reduce(nothing, merge);
            if error > allowed && !lies_far(bounds) {
                let (middle, reach) = bulk(points.len(), point);
                bounds = [middle - reach, middle + reach];
            }
            if lies_far(bounds) {
                let is_near = |&origin: &DVec3| !lies_far(bounds.map(|corner| corner - origin));
                origin = current.filter(is_near).unwrap_or(bounds[0].midpoint(bounds[1]));
                error = worst(origin);
            }
        }
        let residuals = match error > allowed {
            true => all().map(|point| residual(point, origin).to_array()).collect(),
            false => Vec::new(),
        };
        let positions = all().map(|point| round(point, origin)).collect();
        Self {
            origin,
            positions,
            residuals,
            rounding: if allowed > 0.0 { ROUNDING * error / allowed } else { 0.0 },
        }
    }

    pub fn points(&self) -> Points<'_> {
        Points { positions: &self.positions, residuals: &self.residuals }
    }

    /// `mesh` with these in place of its own.
    pub fn apply_to(self, mut mesh: Mesh) -> Result<Mesh> {
        if let Some(id) = mesh.residuals().map(|found| found.id().clone()) {
            mesh.remove(&id)?;
        }
        mesh.insert(Attribute::new(Domain::Vertex, "position", self.positions))?;
        if !self.residuals.is_empty() {
            mesh.insert(Attribute::new(Domain::Vertex, RESIDUAL, self.residuals))?;
        }
        Ok(mesh.with_origin(self.origin))
    }
}

/// The positions about the origin, with all their digits.
#[derive(Clone, Copy)]
pub(crate) struct Points<'a> {
    positions: &'a [Vec3],
    residuals: &'a [[f64; 3]],
}

impl Points<'_> {
    pub fn count(self) -> usize {
        self.positions.len()
    }

    #[inline]
    pub fn at(self, vertex: u32) -> DVec3 {
        self.plus(vertex, DVec3::ZERO)
    }

    #[inline]
    fn plus(self, vertex: u32, origin: DVec3) -> DVec3 {
        let rounded = self.positions[vertex as usize].as_dvec3() + origin;
        self.residuals.get(vertex as usize).map_or(rounded, |&rest| rounded + DVec3::from(rest))
    }
}

impl Mesh {
    pub(crate) fn residuals(&self) -> Option<&Attribute> {
        self.get(Domain::Vertex, RESIDUAL).filter(|found| found.value_type() == <[f64; 3]>::TYPE)
    }

    pub(crate) fn points(&self) -> Result<Points<'_>> {
        let residuals = self.residuals().map_or(Ok(&[][..]), Attribute::values)?;
        Ok(Points { positions: self.positions().values()?, residuals })
    }

    /// Whether `vertex.position` alone does not say where the vertices are.
    pub(crate) fn needs_doubles(&self) -> bool {
        self.origin != DVec3::ZERO || self.residuals().is_some()
    }

    /// The attribute as it is exported: positions in `f64`, if they [need](Self::needs_doubles) that.
    pub(crate) fn absolute(&self, attribute: &Attribute) -> Result<Attribute> {
        if !attribute.is_position() || !self.needs_doubles() {
            return Ok(attribute.clone());
        }
        let points = self.points()?;
        let vertices = (0..points.count() as u32).into_par_iter();
        let all = vertices.map(|vertex| points.plus(vertex, self.origin).to_array());
        Ok(Attribute::new(Domain::Vertex, "position", all.collect()))
    }

    /// What to add to a component of `attribute` to report it: the origin, for positions.
    pub(crate) fn report_offset(&self, attribute: &Attribute, component: usize) -> f64 {
        if attribute.is_position() { self.origin[component] } else { 0.0 }
    }

    /// With its vertices at these absolute points.
    pub(crate) fn placed_at(&self, points: &[[f64; 3]]) -> Result<Self> {
        Placement::new(points, || self.some_edges(), Some(self.origin)).apply_to(self.clone())
    }

    /// With its vertices at these points about its origin.
    pub(crate) fn with_points(&self, points: &[DVec3]) -> Result<Self> {
        let positions: Vec<_> = points.par_iter().map(|point| point.as_vec3()).collect();
        let rests = points.par_iter().zip(&positions).map(|(point, near)| point - near.as_dvec3());
        let allowed = self.rounding_tolerance()?;
        let is_needed = rests.clone().any(|rest| rest.length() > allowed);
        let residuals =
            if is_needed { rests.map(|rest| rest.to_array()).collect() } else { Vec::new() };
        Placement { origin: self.origin, positions, residuals, rounding: 0.0 }
            .apply_to(self.clone())
    }

    /// With each part moved so that its first vertex is at the origin, and with no residuals.
    pub(crate) fn with_parts_at_origin(&self) -> Result<Self> {
        let (points, seams) = (self.points()?, self.seams()?);
        let sides = self.topology().faces().iter().flat_map(|&[a, b, c]| [[a, b], [a, c]]);
        let copies = seams.iter().flat_map(|seams| (0..).zip(seams.first_copy.iter().copied()));
        let firsts = super::roots(points.count(), sides.chain(copies.map(Into::into)));
        let offset = |(vertex, first)| (points.at(vertex) - points.at(first)).as_vec3();
        let positions = (0..).zip(firsts).map(offset).collect();
        let placement =
            Placement { origin: self.origin, positions, residuals: Vec::new(), rounding: 0.0 };
        let centred = placement.apply_to(self.clone())?;
        // Parts that only meet now must not be joined.
        centred.set_seams(seams);
        Ok(centred)
    }

    /// How far writing may move a vertex.
    pub(crate) fn rounding_tolerance(&self) -> Result<f64> {
        let points = self.points()?;
        Ok(tolerance(points.count(), |vertex| points.at(vertex), &self.some_edges()))
    }

    fn some_edges(&self) -> Vec<[u32; 2]> {
        let faces = self.topology().faces();
        let sides = |[a, b, c]: [u32; 3]| [[a, b], [b, c], [c, a]];
        sample(faces.len()).flat_map(|face| sides(faces[face])).collect()
    }
}
