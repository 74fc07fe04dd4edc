//! What is irregular about a mesh, and where.

use super::{Domain, EdgeFaces, Mesh, Query, Seams, Topology, roots};
use crate::Result;
use crate::compute::passes::{components, health, lists, points, seams};
use crate::compute::{Buffer, Column, Job, Scalar, Subset, Writable, first_equal};

/// The result of [`Mesh::health`]. Two border edges that coincide exactly and run opposite ways are a
/// seam, and the surface counts as joined there.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Health<Elements = Vec<u32>> {
    /// One for each thing that is looked for, in the same order for every mesh.
    pub lines: Vec<HealthLine<Elements>>,
    /// The sum over all components, if the mesh has faces and is a consistently wound manifold.
    pub genus: Option<usize>,
    /// Whether the mesh has faces, and no border but at seams.
    pub is_closed: bool,
}

/// One count, and the elements behind it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct HealthLine<Elements = Vec<u32>> {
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
    pub elements: Elements,
}

impl Health {
    pub(crate) const INTERSECTIONS: &str = "self_intersecting_faces";
    pub(crate) const INTERSECTIONS_TITLE: &str = "self-intersecting faces";
    pub(crate) const KEYS: [&str; 11] = [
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
        Self::INTERSECTIONS,
    ];
}

impl<Elements> Health<Elements> {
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
    /// Examines the mesh, on the GPU if it is there. Fails only for want of memory, or if the GPU does.
    pub fn health(&self) -> Result<Health> {
        let Health { lines, genus, is_closed } = self.beside(|job| self.examine(job))?;
        let on_host = |HealthLine { key, title, count, is_defect, domain, elements }| {
            let elements = Buffer::host(&elements)?.to_vec();
            Ok(HealthLine { key, title, count, is_defect, domain, elements })
        };
        Ok(Health {
            lines: lines.into_iter().map(on_host).collect::<Result<_>>()?,
            genus,
            is_closed,
        })
    }

    /// As [`Self::health`], with the elements left where the job runs.
    #[doc(hidden)]
    pub fn examine(&self, job: &mut Job) -> Result<Health<Buffer>> {
        let own = self.topology();
        if !job.is_on_gpu() {
            own.require_memory(110, "the health report")?;
        }
        let [vertices, faces] = [Domain::Vertex, Domain::Face].map(|domain| own.count(domain));
        let seams = self.seams(job)?;
        let first_copy = seams.as_ref().map(|seams| &seams.first_copy);
        let edges = EdgeReport::new(job, own, seams.as_deref())?;
        let pinched = pinched_vertices(job, own, &edges.faces, seams.as_deref())?.list(job)?;
        let (parts, lesser_parts) =
            lesser_components(job, seams.as_ref().map_or(own, |s| &s.topology))?;
        let unused = own.unreferenced(job)?;
        let equals = self.first_equal_points(job)?;
        let duplicates = lists::is_not_own(job, vertices, &equals)?;
        let count_copies = |firsts| health::count_copies(job, vertices, &duplicates, firsts);
        let copies = first_copy.map_or(Ok(0), count_copies)? as usize;
        let duplicates = duplicates.list(job)?;

        let EdgeReport { boundary, crowded, miswound, at_seams, loops, .. } = edges;
        let is_surface = [&crowded, &pinched, &miswound].iter().all(|found| found.byte_len() == 0)
            && health::count_repeating(job, faces, own.corners())? == 0;
        let seam_count = seams.as_ref().map_or(0, |seams| seams.count);
        // The Euler characteristic is 2 for each component, less 2 for each handle and 1 for each hole.
        let twice_genus =
            (2 * parts + own.count(Domain::Edge) - seam_count + unused.word_count() + copies)
                .checked_sub(loops + vertices + faces);
        let genus = twice_genus.filter(|_| is_surface && faces > 0).map(|twice| twice / 2);
        let is_closed = boundary.byte_len() == 0 && faces > 0;

        let defect = |key, title, domain, elements: Buffer| {
            let count = elements.word_count();
            HealthLine { key, title, count, is_defect: true, domain, elements }
        };
        let neutral = |count, line| HealthLine { count, is_defect: false, ..line };
        let are_seams = copies > 0 && copies == duplicates.word_count();
        let repeated = own.duplicate_faces(job)?.list(job)?;
        let flat = self.degenerate_faces(job)?.list(job)?;
        let lines = vec![
            neutral(loops, defect("boundary_loops", "boundary loops", Domain::Edge, boundary)),
            defect("nonmanifold_edges", "non-manifold edges", Domain::Edge, crowded),
            defect("nonmanifold_vertices", "non-manifold vertices", Domain::Vertex, pinched),
            HealthLine {
                is_defect: !are_seams,
                ..defect("duplicate_vertices", "duplicate vertices", Domain::Vertex, duplicates)
            },
            defect("unreferenced_vertices", "unreferenced vertices", Domain::Vertex, unused),
            defect("duplicate_faces", "duplicate faces", Domain::Face, repeated),
            defect("degenerate_faces", "degenerate faces", Domain::Face, flat),
            defect("miswound_edges", "inconsistently wound edges", Domain::Edge, miswound),
            neutral(parts, defect("components", "components", Domain::Face, lesser_parts)),
            neutral(
                seam_count,
                defect("seam_edges", "edges split at seams", Domain::Edge, at_seams),
            ),
        ];
        Ok(Health { lines, genus, is_closed })
    }

    /// For each vertex, the first that lies at the very same point.
    pub(crate) fn first_equal_points(&self, job: &mut Job) -> Result<Buffer> {
        let count = self.count(Domain::Vertex);
        first_equal(job, count, |job, table| {
            points::insert_point(job, count, self.point_arrays(), None, table)
        })
    }

    /// Those without any area.
    pub(crate) fn degenerate_faces(&self, job: &mut Job) -> Result<Subset> {
        health::is_flat(job, self.count(Domain::Face), self.topology.corners(), self.point_arrays())
    }
}

impl Topology {
    /// Those with the vertices of an earlier one, in any order.
    pub(crate) fn duplicate_faces(&self, job: &mut Job) -> Result<Subset> {
        let count = self.count(Domain::Face);
        let insert =
            |job: &mut Job, table: &mut _| health::insert_face(job, count, self.corners(), table);
        let firsts = first_equal(job, count, insert)?;
        lists::is_not_own(job, count, &firsts)
    }
}

/// The irregular edges of each kind, ascending.
struct EdgeReport {
    faces: EdgeFaces,
    boundary: Buffer,
    crowded: Buffer,
    miswound: Buffer,
    at_seams: Buffer,
    /// The independent cycles of the boundary: its edges, less those of a spanning forest.
    loops: usize,
}

impl EdgeReport {
    fn new(job: &mut Job, topology: &Topology, seams: Option<&Seams>) -> Result<Self> {
        let (faces, sides) = (topology.edge_faces(job, false)?, topology.items(job, Query::FE)?);
        let [vertices, count] = [Domain::Vertex, Domain::Edge].map(|domain| topology.count(domain));
        let mut marks = Writable::zeros(job, if seams.is_some() { count } else { 0 })?;
        if let Some(Seams { partners, .. }) = seams {
            let border = topology.border(job)?;
            seams::mark_seam_edges(
                job,
                border.word_count(),
                &border,
                partners,
                &sides,
                &mut marks,
            )?;
        }
        let is_seam = marks.freeze();
        let open = health::is_open(job, count, faces.arrays(), Some(&is_seam))?;
        let mut loops = open.count()?;
        if loops > 0 {
            let (ends, firsts) = (topology.items(job, Query::EV)?, seams.map(|s| &s.first_copy));
            let roots = roots(job, vertices, |job, parents| {
                health::unite_ends(job, count, &open, &ends, firsts, parents)
            })?;
            loops -= lists::is_not_own(job, vertices, &roots)?.count()?;
        }
        let miswound = health::is_miswound(job, count, faces.arrays(), topology.corners(), &sides)?;
        Ok(Self {
            boundary: open.list(job)?,
            crowded: lists::is_above(job, count, &faces.counts, 2)?.list(job)?,
            miswound: miswound.list(job)?,
            at_seams: lists::is_not_zero(job, is_seam.word_count(), &is_seam)?.list(job)?,
            loops,
            faces,
        })
    }
}

/// Those whose faces fall into several groups that share no edge there.
fn pinched_vertices(
    job: &mut Job,
    topology: &Topology,
    edges: &EdgeFaces,
    seams: Option<&Seams>,
) -> Result<Subset> {
    let vertices = topology.count(Domain::Vertex);
    let count_fans = |job: &mut Job, topology: &Topology, edges: &EdgeFaces| -> Result<Buffer> {
        let (fans, mut counts) =
            (topology.fans(job, edges, false)?, Writable::zeros(job, vertices)?);
        components::count_fans(job, fans.word_count(), topology.corners(), &fans, &mut counts)?;
        Ok(counts.freeze())
    };
    let fans = count_fans(job, topology, edges)?;
    let pinched = health::is_pinched(job, vertices, &fans, None, None)?;
    match seams {
        Some(Seams { topology, first_copy, .. }) if pinched.count()? > 0 => {
            let edges = topology.edge_faces(job, false)?;
            let joined = count_fans(job, topology, &edges)?;
            health::is_pinched(job, vertices, &fans, Some(first_copy), Some(&joined))
        }
        _ => Ok(pinched),
    }
}

/// The number of components, and the faces outside the largest.
fn lesser_components(job: &mut Job, topology: &Topology) -> Result<(usize, Buffer)> {
    let parts = topology.components(job)?;
    if parts.count < 2 {
        return Ok((parts.count, Vec::<u32>::new().into()));
    }
    let sizes = parts.sizes(job)?;
    let largest = Column::of(&sizes, Scalar::U32).summary(job)?.max.expect("there are some").index;
    let faces = topology.count(Domain::Face);
    Ok((parts.count, lists::differs_from(job, faces, &parts.labels, largest as usize)?.list(job)?))
}
