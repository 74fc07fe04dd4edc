//! Carrying attributes over to a mesh with other elements: floats are interpolated, and integers
//! come from the nearest source.

use bytemuck::{Pod, Zeroable};

use super::Selection;
use crate::Result;
use crate::compute::passes::remap;
use crate::compute::{Buffer, Channel, Job, Value, Writable, gather};
use crate::mesh::{Attribute, Domain, Mesh, Query, Role, Topology};

/// A weighted mean of up to three old elements, as in `geometry.cuh`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Blend {
    pub sources: [u32; 3],
    pub weights: [f32; 3],
}

impl Blend {
    pub fn of(source: u32) -> Self {
        Self { sources: [source; 3], weights: [1.0, 0.0, 0.0] }
    }
}

/// Where the new elements of one domain take their values from.
#[derive(Clone, Default)]
pub enum Sources {
    /// Each from the old one of its number.
    #[default]
    Same,
    /// An old number for each.
    Copies(Buffer),
    /// A [`Blend`] for each.
    Blends(Buffer),
}

impl Sources {
    /// For an ascending list of some of `count` old elements.
    pub(super) fn kept(list: Buffer, count: usize) -> Self {
        if list.word_count() == count { Self::Same } else { Self::Copies(list) }
    }

    /// As a pass takes it.
    fn arrays(&self) -> [Option<&Buffer>; 2] {
        match self {
            Self::Same => [None, None],
            Self::Copies(copies) => [Some(copies), None],
            Self::Blends(blends) => [None, Some(blends)],
        }
    }

    pub(super) fn nearest(&self, job: &mut Job, count: usize) -> Result<Buffer> {
        match self {
            Self::Copies(copies) => Ok(copies.clone()),
            _ => remap::nearest(job, count, self.arrays()),
        }
    }

    pub(super) fn carry(&self, job: &mut Job, old: &Attribute, count: usize) -> Result<Attribute> {
        let size = old.value_type().size();
        let values = match self {
            Self::Same => return Ok(old.clone()),
            Self::Blends(blends) if !old.value_type().scalar().is_integer() => {
                let mut values = Writable::unfilled(job, old.name(), count * size)?;
                let (column, is_unit) =
                    (old.column(Channel::Magnitude), old.is_standard(Role::Normal));
                remap::interpolate(job, count, blends, column, is_unit, &mut values)?;
                values.freeze()
            }
            _ => {
                let nearest = self.nearest(job, count)?;
                gather(job, old.buffer(), size, &nearest)?
            }
        };
        Ok(old.with_values(old.domain(), values))
    }
}

/// What an edit yields beside its faces. The sources of edges follow from those of corners.
#[derive(Default)]
pub struct Remap {
    pub vertex: Sources,
    pub face: Sources,
    /// `None` if each face keeps the corners of its source, in their order, and if no attribute
    /// [needs](Remap::needs_corners) to know.
    pub corner: Option<Sources>,
    /// The new positions, unless they come from `vertex` as all other values do.
    pub positions: Option<Buffer>,
    /// Whether `source_vertex`, and `source_face`, are to hold the old numbers.
    pub renumbers: [bool; 2],
}

impl Remap {
    pub(super) fn needs_corners(old: &Mesh) -> bool {
        let on_corners =
            |found: &Attribute| matches!(found.domain(), Domain::Edge | Domain::Corner);
        old.attributes().iter().any(on_corners) || old.polygon_numbers().is_some()
    }

    /// A mesh of `topology` with the attributes of `old`, and its selection made consistent again.
    pub(super) fn rebuild(&self, job: &mut Job, old: &Mesh, topology: Topology) -> Result<Mesh> {
        let mesh = self.apply(job, old, topology, Vec::new())?;
        Selection::of(job, &mesh)?.map_or(Ok(mesh.clone()), |found| found.put(job, &mesh))
    }

    /// A mesh of `topology` with the attributes of `old`, and then with `added`.
    pub fn apply(
        &self,
        job: &mut Job,
        old: &Mesh,
        topology: Topology,
        added: Vec<Attribute>,
    ) -> Result<Mesh> {
        let positions = match &self.positions {
            Some(positions) => old.positions().with_values(Domain::Vertex, positions.clone()),
            None => self.vertex.carry(job, old.positions(), topology.count(Domain::Vertex))?,
        };
        let mut mesh = old.with_elements(positions, topology);
        let has = |domain| old.attributes().iter().any(|found| found.domain() == domain);
        let corner = match (&self.corner, &self.face) {
            (Some(sources), _) => sources.clone(),
            (None, Sources::Copies(faces)) if has(Domain::Corner) || has(Domain::Edge) => {
                Sources::Copies(remap::corner_of(job, mesh.count(Domain::Corner), faces)?)
            }
            (None, _) => Sources::Same,
        };
        let edge = has(Domain::Edge).then(|| self.edge_sources(job, old, &mesh, &corner));
        let edge = edge.transpose()?.unwrap_or_default();
        let by_domain = [&self.vertex, &edge, &self.face, &corner];
        for attribute in &old.attributes()[1..] {
            let domain = attribute.domain();
            mesh.insert(by_domain[domain as usize].carry(job, attribute, mesh.count(domain))?)?;
        }
        if let (Some(polygons), Some(_)) = (old.polygon_numbers(), &self.corner) {
            let last = polygons.summary(job, Channel::Component(0))?.max;
            let first_free = last.map_or(0, |last| last.value as usize + 1);
            let (count, faces) = (mesh.count(Domain::Face), self.face.arrays());
            let numbers =
                remap::polygon(job, count, faces, corner.arrays(), polygons.buffer(), first_free)?;
            mesh.insert(polygons.with_values(Domain::Face, numbers))?;
        }
        added.into_iter().try_for_each(|attribute| mesh.insert(attribute))?;
        let domains = [Domain::Vertex, Domain::Face].into_iter().zip(self.renumbers);
        for (domain, _) in domains.filter(|found| found.1) {
            let numbers = by_domain[domain as usize].nearest(job, mesh.count(domain))?;
            let name = format!("source_{domain}");
            mesh.insert(Attribute::from_buffer(domain, &name, u32::TYPE, numbers))?;
        }
        Ok(mesh)
    }

    fn edge_sources(
        &self,
        job: &mut Job,
        old: &Mesh,
        new: &Mesh,
        corner: &Sources,
    ) -> Result<Sources> {
        let (old, firsts) = (old.topology(), new.topology().first_sides(job)?);
        let (ends, sides) = (old.items(job, Query::EV)?, old.items(job, Query::FE)?);
        let (count, faces, corners) = (firsts.word_count(), self.face.arrays(), corner.arrays());
        remap::source_edge(job, count, &firsts, faces, corners, old.corners(), &sides, &ends)
            .map(Sources::Copies)
    }
}

/// Some of the faces of `old` on some of its vertices, both as ascending lists. `places` has the new
/// number of each old vertex that the faces use.
pub(super) fn subset(
    job: &mut Job,
    old: &Mesh,
    [vertices, faces]: [Buffer; 2],
    places: &Buffer,
) -> Result<Mesh> {
    let corners =
        remap::renumbered(job, faces.word_count(), Some(&faces), old.topology().corners(), places)?;
    let topology = Topology::trusted(vertices.word_count(), corners)?;
    let vertex = Sources::kept(vertices, old.count(Domain::Vertex));
    let face = Sources::kept(faces, old.count(Domain::Face));
    let renumbers = [&vertex, &face].map(|sources| !matches!(sources, Sources::Same));
    Remap { vertex, face, renumbers, ..Remap::default() }.rebuild(job, old, topology)
}
