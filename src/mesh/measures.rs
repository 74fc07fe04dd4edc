//! Counts and sizes of a whole mesh, computed on the host in `f64`.

use glam::DVec3;
use rayon::prelude::*;
use serde::Serialize;

use super::topology::groups::BATCH;
use super::{Mesh, components, edge_uses};
use crate::Result;
use crate::compute::{Backend, Job};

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
    /// Measures the mesh, on the host. Fails only for want of memory, or if a download does.
    pub fn measures(&self) -> Result<Measures> {
        self.topology().require_memory(64, "measuring the mesh")?;
        let topology = self.topology();
        let points = self.points()?;
        let bounds = self.bounds(&mut Job::new(&Backend::Cpu))?;
        // Volume is summed about a nearby point, as far ones cancel away its digits.
        let centre =
            bounds.map_or(DVec3::ZERO, |[low, high]| (low.as_dvec3() + high.as_dvec3()) / 2.0);
        let point = |vertex: u32| points.at(vertex) - centre;

        let [area, volume] = in_batches(
            topology.faces(),
            [0.0; 2],
            |a, b| [a[0] + b[0], a[1] + b[1]],
            |face| {
                let [a, b, c] = face.map(point);
                [(b - a).cross(c - a).length() / 2.0, a.dot(b.cross(c)) / 6.0]
            },
        );
        let nothing = Spread { min: f64::INFINITY, max: 0.0, mean: 0.0 };
        let merge = |a: Spread, b: Spread| Spread {
            min: a.min.min(b.min),
            max: a.max.max(b.max),
            mean: a.mean + b.mean,
        };
        let edges = topology.edges();
        let lengths = in_batches(edges, nothing, merge, |&[a, b]| {
            let length = point(a).distance(point(b));
            Spread { min: length, max: length, mean: length / edges.len() as f64 }
        });

        let (uses, components) = rayon::join(|| edge_uses(topology), || components(topology).1);
        let is_closed = !uses.is_empty() && uses.iter().all(|edge| edge.winding == 0);
        let absolute =
            |corner: usize| Some((bounds?[corner].as_dvec3() + self.origin()).to_array());
        Ok(Measures {
            vertices: points.count(),
            edges: edges.len(),
            faces: topology.faces().len(),
            boundary_edges: uses.iter().filter(|edge| edge.faces == 1).count(),
            nonmanifold_edges: uses.iter().filter(|edge| edge.faces > 2).count(),
            components,
            area,
            volume: is_closed.then_some(volume),
            bbox_min: absolute(0),
            bbox_max: absolute(1),
            edge_length: (!edges.is_empty()).then_some(lengths),
        })
    }
}

/// A parallel fold whose rounding does not depend on how the threads were scheduled.
fn in_batches<T: Sync, R: Copy + Send + Sync>(
    items: &[T],
    nothing: R,
    merge: impl Fn(R, R) -> R + Sync,
    measure: impl Fn(&T) -> R + Sync,
) -> R {
    let fold = |batch: &[T]| batch.iter().map(&measure).fold(nothing, &merge);
    items.par_chunks(BATCH).map(fold).collect::<Vec<_>>().into_iter().fold(nothing, &merge)
}
