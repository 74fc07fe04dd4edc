//! What is irregular about a mesh, and where.

use rayon::prelude::*;

use super::{Domain, Mesh, Query, Topology, component_sizes, components, edge_uses, roots};
use crate::compute::{Backend, DedupMethod, Field, Job};
use crate::{Result, compute};

/// The result of [`Mesh::health`]. Two border edges that coincide exactly and run opposite ways are a
/// seam, and the surface counts as joined there.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Health {
    /// One for each thing that is looked for, in the same order for every mesh.
    pub lines: Vec<HealthLine>,
    /// The sum over all components, if the mesh has faces and is a consistently wound manifold.
    pub genus: Option<usize>,
    /// Whether the mesh has faces, and no border but at seams.
    pub is_closed: bool,
}

/// One count, and the elements behind it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct HealthLine {
    /// In `snake_case`.
    pub key: &'static str,
    /// In words.
    pub title: &'static str,
    /// How many were found.
    pub count: usize,
    /// Whether any at all is a defect. Boundaries, seams and components are not.
    pub is_defect: bool,
    /// The domain of `elements`.
    pub domain: Domain,
    /// Ascending. Of duplicates, all but the first; of components, all but the largest.
    pub elements: Vec<u32>,
}

impl Health {
    pub(crate) const KEYS: [&str; 10] = [
        "boundary_loops",
        "nonmanifold_edges",
        "nonmanifold_vertices",
        "duplicate_vertices",
        "unreferenced_vertices",
        "duplicate_faces",
        "degenerate_faces",
        "miswound_edges",
        "components",
        "seam_edges",
    ];

    /// What the counts come to, as in "closed, but split at seams".
    pub fn verdict(&self) -> &'static str {
        let has = |key| self.lines.iter().any(|line| line.key == key && line.count > 0);
        match (has("components"), self.is_closed, has("seam_edges")) {
            (false, ..) => "without faces",
            (_, true, false) => "closed",
            (_, true, true) => "closed, but split at seams",
            (_, false, false) => "open",
            (_, false, true) => "open, and split at seams",
        }
    }
}

impl Mesh {
    /// Examines the mesh, on the host. Fails only for want of memory, or if a download does.
    pub fn health(&self) -> Result<Health> {
        self.topology().require_memory(110, "the health report")?;
        let (own, seams, joined) = (self.topology(), self.seams()?, self.joined_topology()?);
        let (faces, uses) = (own.faces(), edge_uses(own));
        let pairs = seams.as_ref().map_or(&[][..], |seams| &seams.pairs);
        let mut is_seam = vec![false; uses.len()];
        for &side in pairs.as_flattened() {
            is_seam[(own.face_edges().as_flattened()[side as usize] >> 1) as usize] = true;
        }
        let boundary = those(uses.len(), |edge| uses[edge].faces == 1 && !is_seam[edge]);
        let crowded = those(uses.len(), |edge| uses[edge].faces > 2);
        let miswound =
            those(uses.len(), |edge| uses[edge].faces == 2 && uses[edge].winding.abs() == 2);
        let first_copy =
            |vertex: u32| seams.as_ref().map_or(vertex, |seams| seams.first_copy[vertex as usize]);
        let mut pinched = pinched_vertices(own);
        if seams.is_some() && !pinched.is_empty() {
            // A chart may touch itself at a vertex around which the whole surface is sound.
            let still = pinched_vertices(&joined);
            pinched.retain(|&vertex| still.binary_search(&first_copy(vertex)).is_ok());
        }
        let vertices = self.count(Domain::Vertex);
        let ends = boundary.iter().map(|&edge| own.edges()[edge as usize].map(first_copy));
        let loops = loops_among(vertices, ends);
        let (parts, lesser_parts) = lesser_components(&joined);
        let unused = own.unreferenced();
        let duplicates = duplicate_vertices(self)?;
        let copies = duplicates.iter().filter(|&&vertex| first_copy(vertex) != vertex).count();

        let is_surface = [&crowded, &pinched, &miswound].iter().all(|found| found.is_empty())
            && own.edges().iter().all(|[a, b]| a != b);
        // The Euler characteristic is 2 for each component, less 2 for each handle and 1 for each hole.
        let twice_genus = (2 * parts + uses.len() - pairs.len() + unused.len() + copies)
            .checked_sub(loops + vertices + faces.len());
        let genus = twice_genus.filter(|_| is_surface && !faces.is_empty()).map(|twice| twice / 2);
        let is_closed = boundary.is_empty() && !faces.is_empty();

        let defect = |key, title, domain, elements: Vec<u32>| HealthLine {
            key,
            title,
            count: elements.len(),
            is_defect: true,
            domain,
            elements,
        };
        let lines = vec![
            HealthLine {
                count: loops,
                is_defect: false,
                ..defect("boundary_loops", "boundary loops", Domain::Edge, boundary)
            },
            defect("nonmanifold_edges", "non-manifold edges", Domain::Edge, crowded),
            defect("nonmanifold_vertices", "non-manifold vertices", Domain::Vertex, pinched),
            HealthLine {
                is_defect: duplicates.is_empty() || duplicates.len() > copies,
                ..defect("duplicate_vertices", "duplicate vertices", Domain::Vertex, duplicates)
            },
            defect("unreferenced_vertices", "unreferenced vertices", Domain::Vertex, unused),
            defect("duplicate_faces", "duplicate faces", Domain::Face, duplicate_faces(faces)),
            defect("degenerate_faces", "degenerate faces", Domain::Face, degenerate_faces(self)?),
            defect("miswound_edges", "inconsistently wound edges", Domain::Edge, miswound),
            HealthLine {
                count: parts,
                is_defect: false,
                ..defect("components", "components", Domain::Face, lesser_parts)
            },
            HealthLine {
                count: pairs.len(),
                is_defect: false,
                ..defect(
                    "seam_edges",
                    "edges split at seams",
                    Domain::Edge,
                    those(uses.len(), |edge| is_seam[edge]),
                )
            },
        ];
        Ok(Health { lines, genus, is_closed })
    }
}

impl Topology {
    /// The vertices that no face uses, ascending.
    pub(crate) fn unreferenced(&self) -> Vec<u32> {
        let mut is_used = vec![false; self.count(Domain::Vertex)];
        for &vertex in self.corners().iter() {
            is_used[vertex as usize] = true;
        }
        those(is_used.len(), |vertex| !is_used[vertex])
    }
}

fn those(count: usize, test: impl Fn(usize) -> bool + Sync) -> Vec<u32> {
    (0..count as u32).into_par_iter().filter(|&index| test(index as usize)).collect()
}

/// The independent cycles of these edges: their number, less that of a spanning forest's.
fn loops_among(vertices: usize, edges: impl ExactSizeIterator<Item = [u32; 2]>) -> usize {
    let count = edges.len();
    count - (0..).zip(roots(vertices, edges)).filter(|(vertex, root)| vertex != root).count()
}

/// Those whose faces fall into several groups that share no edge there.
fn pinched_vertices(topology: &Topology) -> Vec<u32> {
    let [faces_at, edges_at, faces_on] =
        [Query::VF, Query::VE, Query::EF].map(|query| topology.relation(query).lists());
    those(topology.count(Domain::Vertex), |vertex| {
        let around = faces_at.of(vertex);
        let place = |face| {
            around.binary_search(face).expect("a face on an edge is at both its ends") as u32
        };
        let pairs =
            edges_at.of(vertex).iter().flat_map(|&edge| faces_on.of(edge as usize).windows(2));
        roots(around.len(), pairs.map(|pair| [place(&pair[0]), place(&pair[1])]))
            .iter()
            .any(|&root| root != 0)
    })
}

fn duplicate_vertices(mesh: &Mesh) -> Result<Vec<u32>> {
    let job = &mut Job::new(&Backend::Cpu);
    let count = mesh.count(Domain::Vertex);
    let field = |values| Field { values, indices: None };
    let narrowed = |all: &[[f64; 3]]| Vec::from_iter(all.iter().map(|rest| rest.map(|x| x as f32)));
    let residuals = mesh.residuals().map(|found| found.values().map(narrowed)).transpose()?;
    let fields = [Some(mesh.positions().buffer().clone()), None, residuals.map(Into::into)];
    let records = compute::pack_records(job, &fields.map(|found| found.map(field)), count)?;
    let first = compute::dedup(job, &records, DedupMethod::Hash)?.first;
    let first: &[u32] = first.host()?;
    Ok(those(count, |vertex| first[vertex] as usize != vertex))
}

/// Those without any area.
pub(crate) fn degenerate_faces(mesh: &Mesh) -> Result<Vec<u32>> {
    let points = mesh.points()?;
    let faces = mesh.topology().faces();
    Ok(those(faces.len(), |face| {
        let [a, b, c] = faces[face].map(|vertex| points.at(vertex));
        (b - a).cross(c - a) == glam::DVec3::ZERO
    }))
}

/// Those with the vertices of an earlier one, in any order.
pub(crate) fn duplicate_faces(faces: &[[u32; 3]]) -> Vec<u32> {
    let keyed = |(index, &face): (usize, &[u32; 3])| {
        let mut vertices = face;
        vertices.sort_unstable();
        (vertices, index as u32)
    };
    let mut sorted: Vec<_> = faces.par_iter().enumerate().map(keyed).collect();
    sorted.par_sort_unstable();
    let mut repeats: Vec<_> =
        sorted.windows(2).filter(|pair| pair[0].0 == pair[1].0).map(|pair| pair[1].1).collect();
    repeats.par_sort_unstable();
    repeats
}

/// The number of components, and the faces outside the largest.
fn lesser_components(topology: &Topology) -> (usize, Vec<u32>) {
    let (labels, count) = components(topology);
    let sizes = component_sizes(&labels, count);
    let largest = (0..count).rev().max_by_key(|&label| sizes[label]);
    (count, those(labels.len(), |face| Some(labels[face] as usize) != largest))
}
