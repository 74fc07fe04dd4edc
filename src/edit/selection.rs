//! The selection: an integer attribute `selection` on vertices, edges or faces, which is 1 where
//! they are selected. With edges or faces, `vertex.selection` holds their vertices.

use crate::compute::passes::{lists, selection};
use crate::compute::{Buffer, Channel, Job, Subset, Value, Writable, gather};
use crate::mesh::{Attribute, Domain, Mesh, Role};
use crate::{Result, error::refuse};

pub const SELECTION: &str = Role::Selection.name();
/// The vertex attribute that `pin` writes, and that `deform` holds still.
pub const PINNED: &str = "pinned";

/// A flag for each face that an edit may change, or `None` if it may change all.
pub(super) fn selected_faces(job: &mut Job, mesh: &Mesh) -> Result<Option<Buffer>> {
    let Some(selection) = Selection::unless_empty(job, mesh)? else { return Ok(None) };
    let faces = selection.on(job, mesh, Domain::Face)?;
    match faces.members(job)?.count()? {
        0 => refuse!(
            "the selection holds no whole face. Select more, or run `selection action=none` to \
             change the whole mesh"
        ),
        count => Ok((count < mesh.count(Domain::Face)).then_some(faces.flags)),
    }
}

/// How many of so many faces may change, given what [`selected_faces`] gave.
pub(super) fn count_selected(
    job: &mut Job,
    faces: usize,
    selected: Option<&Buffer>,
) -> Result<usize> {
    selected.map_or(Ok(faces), |flags| lists::is_not_zero(job, faces, flags)?.count())
}

#[derive(Clone)]
pub struct Selection {
    pub domain: Domain,
    /// 0 or 1 for each element.
    pub flags: Buffer,
}

impl Selection {
    pub const DOMAINS: [Domain; 3] = [Domain::Vertex, Domain::Edge, Domain::Face];

    /// The one that the others follow.
    pub fn attribute(mesh: &Mesh) -> Option<&Attribute> {
        Self::DOMAINS.into_iter().rev().find_map(|domain| mesh.get(domain, SELECTION))
    }

    pub fn of(job: &mut Job, mesh: &Mesh) -> Result<Option<Self>> {
        Self::attribute(mesh).map(|found| Self::where_not_zero(job, found)).transpose()
    }

    pub(super) fn unless_empty(job: &mut Job, mesh: &Mesh) -> Result<Option<Self>> {
        let Some(selection) = Self::of(job, mesh)? else { return Ok(None) };
        Ok((selection.members(job)?.count()? > 0).then_some(selection))
    }

    /// `None` if there are none.
    pub fn selected_vertices(job: &mut Job, mesh: &Mesh) -> Result<Option<Self>> {
        Self::unless_empty(job, mesh)?.map(|found| found.on(job, mesh, Domain::Vertex)).transpose()
    }

    pub fn where_not_zero(job: &mut Job, attribute: &Attribute) -> Result<Self> {
        let column = attribute.column(Channel::Component(0));
        let flags = selection::where_not_zero(job, attribute.count(), column)?;
        Self::new(job, attribute.domain(), flags)
    }

    /// A corner stands for its face.
    pub fn new(job: &mut Job, domain: Domain, flags: Buffer) -> Result<Self> {
        if domain != Domain::Corner {
            return Ok(Self { domain, flags });
        }
        let flags = selection::any_corner(job, flags.word_count() / 3, &flags)?;
        Ok(Self { domain: Domain::Face, flags })
    }

    /// Of any domain, corners too.
    pub fn listed(job: &mut Job, mesh: &Mesh, domain: Domain, elements: &Buffer) -> Result<Self> {
        let count = mesh.topology().counted(job, domain)?;
        let mut flags = Writable::zeros(job, count)?;
        selection::mark_listed(job, elements.word_count(), elements, &mut flags)?;
        Ok(Self { domain, flags: flags.freeze() })
    }

    /// The elements from the first to the last of each of `ranges`.
    pub fn in_ranges(
        job: &mut Job,
        mesh: &Mesh,
        domain: Domain,
        ranges: &[[u32; 2]],
    ) -> Result<Self> {
        let (count, mut ranges) = (mesh.topology().counted(job, domain)?, ranges.to_vec());
        ranges.sort_unstable();
        let mut reach = 0;
        for [_, last] in &mut ranges {
            reach = reach.max(*last);
            *last = reach;
        }
        Ok(Self { domain, flags: selection::in_ranges(job, count, &ranges.into())? })
    }

    pub(crate) fn members(&self, job: &mut Job) -> Result<Subset> {
        lists::is_not_zero(job, self.flags.word_count(), &self.flags)
    }

    pub fn removed_from(mesh: &Mesh) -> Result<Mesh> {
        let mut result = mesh.clone();
        for found in Self::DOMAINS.into_iter().filter_map(|domain| mesh.get(domain, SELECTION)) {
            result.remove(found.id())?;
        }
        Ok(result)
    }

    /// The mesh with this in place of its selection.
    pub fn put(&self, job: &mut Job, mesh: &Mesh) -> Result<Mesh> {
        let mut result = Self::removed_from(mesh)?;
        for Self { domain, flags } in [self.on(job, mesh, Domain::Vertex)?, self.clone()] {
            result.insert(Attribute::from_buffer(domain, SELECTION, i32::TYPE, flags))?;
        }
        Ok(result)
    }

    /// The same in another domain: the elements all of whose vertices it has.
    pub fn on(&self, job: &mut Job, mesh: &Mesh, domain: Domain) -> Result<Self> {
        if domain == self.domain {
            return Ok(self.clone());
        }
        let vertices = self.vertices(job, mesh)?;
        Self::by_vertices(job, mesh, domain, &vertices, true)
    }

    fn vertices(&self, job: &mut Job, mesh: &Mesh) -> Result<Buffer> {
        if self.domain == Domain::Vertex {
            return Ok(self.flags.clone());
        }
        let elements = mesh.topology().vertices_of(job, self.domain)?;
        let mut vertices = Writable::zeros(job, mesh.count(Domain::Vertex))?;
        selection::mark_vertices(
            job,
            self.flags.word_count(),
            &self.flags,
            &elements,
            &mut vertices,
        )?;
        Ok(vertices.freeze())
    }

    /// The elements that have all of their vertices, or else any, among those that are flagged.
    fn by_vertices(
        job: &mut Job,
        mesh: &Mesh,
        domain: Domain,
        vertices: &Buffer,
        needs_all: bool,
    ) -> Result<Self> {
        if domain == Domain::Vertex {
            return Ok(Self { domain, flags: vertices.clone() });
        }
        let elements = mesh.topology().vertices_of(job, domain)?;
        let flags =
            selection::by_vertices(job, mesh.count(domain), vertices, &elements, needs_all)?;
        Ok(Self { domain, flags })
    }

    /// `rule` of each element's flag here and in `other`, which is of the same domain.
    pub fn combined(
        &self,
        job: &mut Job,
        other: &Self,
        rule: fn(bool, bool) -> bool,
    ) -> Result<Self> {
        let table = (0..4).map(|bit| usize::from(rule(bit >= 2, bit % 2 == 1)) << bit).sum();
        let flags =
            selection::combined(job, self.flags.word_count(), &self.flags, &other.flags, table)?;
        Ok(Self { flags, ..*self })
    }

    pub fn inverted(&self, job: &mut Job) -> Result<Self> {
        self.combined(job, self, |own, _| !own)
    }

    /// With the elements that touch it; for vertices, their neighbours.
    pub fn grown(&self, job: &mut Job, mesh: &Mesh) -> Result<Self> {
        let vertices = self.vertices(job, mesh)?;
        if self.domain != Domain::Vertex {
            return Self::by_vertices(job, mesh, self.domain, &vertices, false);
        }
        let faces = Self::by_vertices(job, mesh, Domain::Face, &vertices, false)?;
        faces.on(job, mesh, Domain::Vertex)?.combined(job, self, |a, b| a | b)
    }

    /// With the rest of every component that it touches.
    pub fn connected(&self, job: &mut Job, mesh: &Mesh) -> Result<Self> {
        let (roots, own) = (mesh.topology().vertex_roots(job)?, self.vertices(job, mesh)?);
        let mut is_touched = Writable::zeros(job, roots.word_count())?;
        selection::mark_roots(job, roots.word_count(), &own, &roots, &mut is_touched)?;
        let vertices = gather(job, &is_touched.freeze(), 4, &roots)?;
        Self::by_vertices(job, mesh, self.domain, &vertices, true)
    }
}
