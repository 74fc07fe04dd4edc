//! The selection: an integer attribute `selection` on vertices, edges or faces, which is 1 where
//! they are selected. With edges or faces, `vertex.selection` holds their vertices.

use rayon::prelude::*;

use super::numbers;
use crate::Result;
use crate::compute::Channel;
use crate::mesh::{Attribute, Domain, Mesh, Role, roots};

pub const SELECTION: &str = Role::Selection.name();

#[derive(Clone)]
pub struct Selection {
    pub domain: Domain,
    pub flags: Vec<bool>,
}

impl Selection {
    pub const DOMAINS: [Domain; 3] = [Domain::Vertex, Domain::Edge, Domain::Face];

    /// The one that the others follow.
    pub fn attribute(mesh: &Mesh) -> Option<&Attribute> {
        Self::DOMAINS.into_iter().rev().find_map(|domain| mesh.get(domain, SELECTION))
    }

    pub fn of(mesh: &Mesh) -> Result<Option<Self>> {
        Self::attribute(mesh).map(Self::where_not_zero).transpose()
    }

    pub fn where_not_zero(attribute: &Attribute) -> Result<Self> {
        let flags = numbers(attribute, Channel::Component(0))?.iter().map(|&x| x != 0.0).collect();
        Ok(Self::new(attribute.domain(), flags))
    }

    /// A corner stands for its face.
    pub fn new(domain: Domain, flags: Vec<bool>) -> Self {
        match domain {
            Domain::Corner => {
                Self::new(Domain::Face, flags.chunks(3).map(|face| face.contains(&true)).collect())
            }
            _ => Self { domain, flags },
        }
    }

    pub fn listed(mesh: &Mesh, domain: Domain, elements: impl IntoIterator<Item = u32>) -> Self {
        let mut flags = vec![false; mesh.count(domain)];
        for element in elements {
            flags[element as usize] = true;
        }
        Self::new(domain, flags)
    }

    pub fn elements(&self) -> impl Iterator<Item = u32> {
        (0..).zip(&self.flags).filter(|found| *found.1).map(|found| found.0)
    }

    /// The mesh with this in place of its selection; `None` takes that away.
    pub fn put(selection: Option<&Self>, mesh: &Mesh) -> Result<Mesh> {
        let mut result = mesh.clone();
        for found in Self::DOMAINS.into_iter().filter_map(|domain| mesh.get(domain, SELECTION)) {
            result.remove(found.id())?;
        }
        let Some(selection) = selection else { return Ok(result) };
        for Self { domain, flags } in [selection.on(mesh, Domain::Vertex), selection.clone()] {
            let values = flags.into_iter().map(i32::from).collect();
            result.insert(Attribute::new(domain, SELECTION, values))?;
        }
        Ok(result)
    }

    pub(super) fn brought_in_step(mesh: Mesh) -> Result<Mesh> {
        match Self::of(&mesh)? {
            Some(found) => Self::put(Some(&found), &mesh),
            None => Ok(mesh),
        }
    }

    /// The same in another domain: the elements all of whose vertices it has.
    pub fn on(&self, mesh: &Mesh, domain: Domain) -> Self {
        if domain == self.domain {
            return self.clone();
        }
        let vertices = self.vertices(mesh);
        Self::by_vertices(mesh, domain, |own| own.iter().all(|&vertex| vertices[vertex as usize]))
    }

    fn vertices(&self, mesh: &Mesh) -> Vec<bool> {
        let mut flags = vec![false; mesh.count(Domain::Vertex)];
        for element in self.elements() {
            for &vertex in vertices_of(mesh, self.domain, &element) {
                flags[vertex as usize] = true;
            }
        }
        flags
    }

    fn by_vertices(mesh: &Mesh, domain: Domain, test: impl Fn(&[u32]) -> bool + Sync) -> Self {
        let elements = (0..mesh.count(domain) as u32).into_par_iter();
        Self {
            domain,
            flags: elements.map(|element| test(vertices_of(mesh, domain, &element))).collect(),
        }
    }

    pub fn inverted(mut self) -> Self {
        for flag in &mut self.flags {
            *flag ^= true;
        }
        self
    }

    /// With the elements that touch it; for vertices, their neighbours.
    pub fn grown(&self, mesh: &Mesh) -> Self {
        let vertices = self.vertices(mesh);
        let touching = |domain| {
            Self::by_vertices(mesh, domain, |own| own.iter().any(|&v| vertices[v as usize]))
        };
        if self.domain != Domain::Vertex {
            return touching(self.domain);
        }
        let flags = touching(Domain::Face)
            .vertices(mesh)
            .iter()
            .zip(&vertices)
            .map(|(a, b)| a | b)
            .collect();
        Self { domain: self.domain, flags }
    }

    /// With the rest of every component that it touches.
    pub fn connected(&self, mesh: &Mesh) -> Self {
        let roots = roots(mesh.count(Domain::Vertex), mesh.topology().faces().iter().copied());
        let mut is_touched = vec![false; roots.len()];
        for (&flag, &root) in self.vertices(mesh).iter().zip(&roots) {
            is_touched[root as usize] |= flag;
        }
        Self::by_vertices(mesh, self.domain, |own| is_touched[roots[own[0] as usize] as usize])
    }
}

pub(super) fn vertices_of<'a>(mesh: &'a Mesh, domain: Domain, element: &'a u32) -> &'a [u32] {
    match domain {
        Domain::Vertex => std::slice::from_ref(element),
        Domain::Edge => &mesh.topology().edges()[*element as usize],
        Domain::Face => &mesh.topology().faces()[*element as usize],
        Domain::Corner => {
            std::slice::from_ref(&mesh.topology().faces().as_flattened()[*element as usize])
        }
    }
}
