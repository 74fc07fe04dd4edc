//! Seams: where a file has split its vertices, as glTF must wherever uv or normals jump.
//!
//! Two border edges that coincide exactly and run opposite ways are one edge of the surface. The
//! joined surface keeps the mesh's numbering: its faces use the first copy of each vertex, and leave
//! the others unused.

use std::sync::Arc;

use glam::DVec3;
use rayon::prelude::*;

use super::{Attribute, Domain, Mesh, Role, Seams, Topology, edge_sources, next_corner};
use crate::Result;
use crate::compute::{Job, Phase};

/// A border side, by the two places that it joins.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct BorderSide {
    places: [u32; 2],
    runs_up: bool,
    side: u32,
}

impl Mesh {
    /// `None` if there are none.
    pub(crate) fn seams(&self) -> Result<Option<Arc<Seams>>> {
        if let Some(seams) = self.known_seams() {
            return Ok(seams);
        }
        let pairs = opposite_pairs(&self.border_sides()?);
        // Moving the vertices seldom changes the seams, and the joined adjacency is worth keeping.
        let seams = match self.topology.seams.latest().filter(|latest| latest.pairs == pairs) {
            None if !pairs.is_empty() => Some(Arc::new(Seams::new(&self.topology, pairs)?)),
            same => same,
        };
        self.set_seams(seams.clone());
        Ok(seams)
    }

    pub(crate) fn set_seams(&self, seams: Option<Arc<Seams>>) {
        *self.topology.seams.lock() = Some((self.position_ids(), seams));
    }

    /// The same, with a timing if they had to be looked for.
    pub(crate) fn prepare_seams(&self, job: &mut Job) -> Result<Option<Arc<Seams>>> {
        self.known_seams().map_or_else(|| job.time(Phase::Adjacency, "seams", || self.seams())?, Ok)
    }

    fn position_ids(&self) -> [Option<u64>; 2] {
        [Some(self.positions()), self.residuals()].map(|found| Some(found?.buffer().id()))
    }

    fn known_seams(&self) -> Option<Option<Arc<Seams>>> {
        let known = self.topology.seams.lock();
        let (ids, seams) = known.as_ref()?;
        (*ids == self.position_ids() || self.topology.border().is_empty()).then(|| seams.clone())
    }

    /// The connectivity of the surface, with its seams joined.
    pub(crate) fn joined_topology(&self) -> Result<Arc<Topology>> {
        Ok(self.seams()?.map_or(self.topology.clone(), |seams| seams.topology.clone()))
    }

    /// The pairs of border sides that would be seams if one of their faces were turned over.
    pub(crate) fn miswound_seams(&self) -> Result<Vec<[u32; 2]>> {
        let (points, corners) = (self.points()?, self.topology.corners());
        let apex = |side| points.at(corners[next_corner(next_corner(side)) as usize]);
        let pair = |group: &[BorderSide]| match *group {
            // A second copy of a face is no neighbour of it.
            [a, b] if a.runs_up == b.runs_up && apex(a.side) != apex(b.side) => {
                Some([a.side, b.side])
            }
            _ => None,
        };
        Ok(self.border_sides()?.chunk_by(|a, b| a.places == b.places).filter_map(pair).collect())
    }

    /// Sorted. Only the border's positions leave the GPU.
    fn border_sides(&self) -> Result<Vec<BorderSide>> {
        let (sides, corners) = (self.topology.border(), self.topology.corners());
        if sides.is_empty() {
            return Ok(Vec::new());
        }
        let ends = |&side: &u32| [side, next_corner(side)].map(|corner| corners[corner as usize]);
        let mut vertices: Vec<_> = sides.par_iter().flat_map_iter(ends).collect();
        vertices.par_sort_unstable();
        vertices.dedup();
        let mut coordinates = self.positions().values_at(&vertices)?;
        if let Some(residuals) = self.residuals() {
            coordinates.iter_mut().zip(residuals.values_at(&vertices)?).for_each(|(x, r)| *x += r);
        }
        let points = coordinates.as_chunks::<3>().0;
        // Adding zero turns -0 into 0.
        let bits = |point: &[f64; 3]| point.map(|x| (x + 0.0).to_bits());
        let mut sorted: Vec<_> = points.par_iter().map(bits).zip(&vertices).collect();
        sorted.par_sort_unstable();
        let mut place_of = Vec::from_iter(0..self.count(Domain::Vertex) as u32);
        for copies in sorted.chunk_by(|a, b| a.0 == b.0) {
            if DVec3::from(copies[0].0.map(f64::from_bits)).is_finite() {
                copies.iter().for_each(|copy| place_of[*copy.1 as usize] = *copies[0].1);
            }
        }
        let placed = |side: &u32| {
            let [from, to] = ends(side).map(|vertex| place_of[vertex as usize]);
            let places = [from.min(to), from.max(to)];
            (from != to).then_some(BorderSide { places, runs_up: from < to, side: *side })
        };
        let mut sides: Vec<_> = sides.par_iter().filter_map(placed).collect();
        sides.par_sort_unstable();
        Ok(sides)
    }
}

/// Where solids touch, several sides run each way. Those are paired in the order of their faces, as
/// files list one part after another. Where more run one way than the other, as along a cut of
/// `split_nonmanifold`, none is joined.
fn opposite_pairs(sides: &[BorderSide]) -> Vec<[u32; 2]> {
    let groups = sides.chunk_by(|a, b| a.places == b.places);
    let halves = groups.map(|group| group.split_at(group.partition_point(|side| !side.runs_up)));
    let balanced = halves.filter(|(down, up)| down.len() == up.len());
    balanced.flat_map(|(down, up)| down.iter().zip(up)).map(|(a, b)| [a.side, b.side]).collect()
}

impl Seams {
    /// `mesh` as one surface, with those of its attributes that are `wanted`. A vertex is selected
    /// if any of its copies is.
    pub fn join(
        &self,
        job: &mut Job,
        mesh: &Mesh,
        is_wanted: impl Fn(&Attribute) -> bool,
    ) -> Result<Mesh> {
        let mut joined = Mesh { topology: self.topology.clone(), ..mesh.clone() };
        joined.attributes.retain(|found| found.domain() != Domain::Edge);
        for found in mesh.attributes().iter().filter(|found| is_wanted(found)) {
            if found.domain() == Domain::Edge {
                let sources = edge_sources(&self.topology, mesh.topology());
                joined.insert(found.gathered(job, Domain::Edge, &sources)?)?;
            } else if (found.domain(), found.role()) == (Domain::Vertex, Role::Selection)
                && let Ok(flags) = found.values::<i32>()
            {
                let mut flags = flags.to_vec();
                for (vertex, &first) in self.first_copy.iter().enumerate() {
                    flags[first as usize] |= flags[vertex];
                }
                joined.insert(Attribute::new(Domain::Vertex, found.name(), flags))?;
            }
        }
        Ok(joined)
    }

    /// An attribute of the joined surface, for the mesh of `split`: every copy gets the same value.
    pub fn spread(&self, job: &mut Job, split: &Topology, joined: &Attribute) -> Result<Attribute> {
        match joined.domain() {
            Domain::Vertex => joined.gathered(job, Domain::Vertex, self.first_copy.buffer()),
            Domain::Edge => {
                joined.gathered(job, Domain::Edge, &edge_sources(split, &self.topology))
            }
            Domain::Face | Domain::Corner => Ok(joined.clone()),
        }
    }
}
