//! Counts and sizes of a whole mesh, computed in `f64`.

use glam::DVec3;
use serde::Serialize;

use super::{Domain, Mesh, Query, Topology};
use crate::Result;
use crate::compute::passes::{health, lists, points};
use crate::compute::{Buffer, Column, Extreme, Job, Scalar, Summary, Writable};

/// What `meshlens info` reports. `None` stands where a value is undefined.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Measures {
    /// Unreferenced ones included.
    pub vertices: usize,
    /// Distinct undirected edges.
    pub edges: usize,
    /// Triangles.
    pub faces: usize,
    /// Edges with exactly one face.
    pub boundary_edges: usize,
    /// Edges with more than two faces.
    pub nonmanifold_edges: usize,
    /// Groups of faces connected through shared vertices.
    pub components: usize,
    /// Surface area.
    pub area: f64,
    /// Signed volume, for a closed and consistently wound mesh.
    pub volume: Option<f64>,
    /// The lowest corner of the box around all vertices.
    pub bbox_min: Option<[f64; 3]>,
    /// Its highest corner.
    pub bbox_max: Option<[f64; 3]>,
    /// Over the distinct edges.
    pub edge_length: Option<Spread>,
}

/// The range and mean of some lengths.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Spread {
    /// The least.
    pub min: f64,
    /// The greatest.
    pub max: f64,
    /// The mean.
    pub mean: f64,
}

impl Mesh {
    /// Measures the mesh, on the GPU if it is there. Fails only for want of memory, or if the GPU does.
    pub fn measures(&self) -> Result<Measures> {
        self.beside(|job| self.measure(job))
    }

    pub(crate) fn measure(&self, job: &mut Job) -> Result<Measures> {
        let (topology, points) = (self.topology(), self.point_arrays());
        if !job.is_on_gpu() {
            topology.require_memory(64, "measuring the mesh")?;
        }
        let (corners, faces) = (topology.corners(), topology.count(Domain::Face));
        let ends = topology.items(job, Query::EV)?;
        let edges = topology.count(Domain::Edge);
        let bounds = self.bounds_of(job, None)?;
        let centre = bounds.map_or(DVec3::ZERO, |[low, high]| low.midpoint(high));
        let area = summary_of(job, |job| health::area(job, faces, corners, points))?;
        let lengths = summary_of(job, |job| points::edge_length(job, edges, points, &ends))?;

        let (counts, is_closed) = topology.edge_uses(job)?;
        let volume = |job: &mut Job| health::volume(job, faces, corners, points, centre);
        let volume = is_closed.then(|| summary_of(job, volume)).transpose()?;

        let absolute = |corner: usize| Some((bounds?[corner] + self.origin()).to_array());
        let spread = |(min, max): (Extreme, Extreme)| Spread {
            min: min.value,
            max: max.value,
            mean: total(lengths) / edges as f64,
        };
        Ok(Measures {
            vertices: self.count(Domain::Vertex),
            edges,
            faces,
            boundary_edges: edges - lists::is_above(job, edges, &counts, 1)?.count()?,
            nonmanifold_edges: lists::is_above(job, edges, &counts, 2)?.count()?,
            components: topology.components(job)?.count,
            area: total(area),
            volume: volume.map(total),
            bbox_min: absolute(0),
            bbox_max: absolute(1),
            edge_length: lengths.min.zip(lengths.max).map(spread),
        })
    }
}

impl Topology {
    /// The number of faces on each edge, and whether there are edges and each is run along equally
    /// often in both directions.
    pub(super) fn edge_uses(&self, job: &mut Job) -> Result<(Buffer, bool)> {
        let (sides, edges) = (self.items(job, Query::FE)?, self.counted(job, Domain::Edge)?);
        let (mut counts, mut windings) =
            (Writable::zeros(job, edges)?, Writable::zeros(job, edges)?);
        let faces = self.count(Domain::Face);
        health::count_uses(job, faces, self.corners(), &sides, &mut counts, &mut windings)?;
        let unpaired = lists::is_not_zero(job, edges, &windings.freeze())?.count()?;
        Ok((counts.freeze(), edges > 0 && unpaired == 0))
    }
}

/// Of the doubles that `pass` gives.
fn summary_of(job: &mut Job, pass: impl FnOnce(&mut Job) -> Result<Buffer>) -> Result<Summary> {
    Column::of(&pass(job)?, Scalar::F64).summary(job)
}

/// NaN unless all the terms are finite.
fn total(terms: Summary) -> f64 {
    if terms.nan + terms.infinite == 0 { terms.sum } else { f64::NAN }
}
