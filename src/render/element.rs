//! Where an element of the mesh is.

use glam::DVec3;

use crate::Result;
use crate::compute::passes::marks;
use crate::compute::{Backend, Buffer, Job, Lists, gather};
use crate::mesh::{Domain, Mesh, Query};

/// One element, and where it is.
#[derive(Clone, Debug, PartialEq)]
pub struct Element {
    pub domain: Domain,
    pub index: u32,
    /// For a corner those of its face, starting with its own.
    pub vertices: Vec<u32>,
    pub points: Vec<DVec3>,
}

impl Element {
    /// `index` must be one of the mesh's.
    pub fn new(mesh: &Mesh, domain: Domain, index: u32) -> Result<Self> {
        Ok(Self::many(mesh, domain, &[index])?.remove(0))
    }

    /// Their positions cross from the GPU in one go.
    pub fn many(mesh: &Mesh, domain: Domain, indices: &[u32]) -> Result<Vec<Self>> {
        let vertices = vertices_of(mesh, domain, indices)?;
        let coordinates = mesh.positions().values_at(&vertices.concat())?;
        let mut points = coordinates.chunks(3).map(DVec3::from_slice);
        let element = |(&index, vertices): (&u32, Vec<u32>)| Self {
            domain,
            index,
            points: points.by_ref().take(vertices.len()).collect(),
            vertices,
        };
        Ok(indices.iter().zip(vertices).map(element).collect())
    }

    pub fn centre(&self) -> DVec3 {
        match self.domain {
            Domain::Corner => self.points[0],
            _ => self.points.iter().sum::<DVec3>() / self.points.len() as f64,
        }
    }

    /// A face that holds it, if there is any.
    pub fn face(&self, mesh: &Mesh) -> Result<Option<Self>> {
        let ends = [0, self.vertices.len() - 1].map(|i| self.vertices[i] as usize);
        let (count, faces) = (mesh.count(Domain::Face), mesh.topology().corners());
        let face = match self.domain {
            Domain::Face => Some(self.index),
            Domain::Corner => Some(self.index / 3),
            _ => {
                mesh.beside(|job| marks::holds(job, count, faces, ends[0], ends[1])?.first(job))?
            }
        };
        face.map(|face| Self::new(mesh, Domain::Face, face)).transpose()
    }

    /// How many neighbours a query gives it, and the first `most` of them. `None` is an invalid
    /// handle. Only those cross from the GPU.
    pub fn neighbours(
        &self,
        mesh: &Mesh,
        query: Query,
        most: usize,
    ) -> Result<(usize, Vec<Option<Self>>)> {
        let Lists { offsets, items } = mesh.beside(|job| mesh.topology().relation(job, query))?;
        let seed = self.index as usize;
        let [begin, end] = match query.width() {
            Some(width) => [width * seed, width * (seed + 1)],
            None => [offsets.item::<u32>(seed)? as usize, offsets.item::<u32>(seed + 1)? as usize],
        };
        let ids = items.read::<u32>(begin..end.min(begin + most))?;
        let valid = ids.iter().filter(|&&id| id != u32::MAX);
        let valid: Vec<_> = valid.map(|id| id >> u32::from(query == Query::FE)).collect();
        let mut elements = Self::many(mesh, query.neighbour(), &valid)?.into_iter();
        let listed = ids.iter().map(|&id| if id == u32::MAX { None } else { elements.next() });
        Ok((end - begin, listed.collect()))
    }
}

/// As [`Element::vertices`].
fn vertices_of(mesh: &Mesh, domain: Domain, indices: &[u32]) -> Result<Vec<Vec<u32>>> {
    if domain == Domain::Vertex || indices.is_empty() {
        return Ok(indices.iter().map(|&vertex| vec![vertex]).collect());
    }
    let (query, width) = if domain == Domain::Edge { (Query::EV, 2) } else { (Query::FV, 3) };
    let places = |&index: &u32| {
        (0..width).map(move |i| match domain {
            Domain::Corner => index - index % 3 + (index + i) % 3,
            _ => width * index + i,
        })
    };
    let places = Buffer::from(indices.iter().flat_map(places).collect::<Vec<_>>());
    let items = mesh.beside(|job| mesh.topology().items(job, query))?;
    let vertices = gather(&mut Job::new(&Backend::holding([&items])?), &items, 4, &places)?;
    Ok(vertices.host::<u32>()?.chunks(width as usize).map(Vec::from).collect())
}
