//! Where an element of the mesh is.

use glam::DVec3;
use rayon::prelude::*;

use crate::Result;
use crate::mesh::{Domain, Mesh};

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
        let topology = mesh.topology();
        let vertices_of = |at: usize| match domain {
            Domain::Vertex => vec![at as u32],
            Domain::Edge => topology.edges()[at].to_vec(),
            Domain::Face => topology.faces()[at].to_vec(),
            Domain::Corner => {
                (at..at + 3).map(|corner| topology.faces()[at / 3][corner % 3]).collect()
            }
        };
        let vertices: Vec<_> = indices.iter().map(|&index| vertices_of(index as usize)).collect();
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
        let holds_it = |face: &[u32; 3]| self.vertices.iter().all(|vertex| face.contains(vertex));
        let face = match self.domain {
            Domain::Face => Some(self.index as usize),
            Domain::Corner => Some(self.index as usize / 3),
            _ => mesh.topology().faces().par_iter().position_first(holds_it),
        };
        face.map(|face| Self::new(mesh, Domain::Face, face as u32)).transpose()
    }
}
