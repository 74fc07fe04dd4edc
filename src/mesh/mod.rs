//! Positions, faces, typed attributes and adjacency.

mod attributes;
mod context;
mod handle;
mod health;
mod measures;
mod origin;
pub mod query;
mod seams;
mod spatial;
mod topology;

use std::marker::PhantomData;
use std::sync::Arc;

pub(crate) use attributes::macro_property::with_entries;
pub use attributes::macro_property::{MacroProperty, MacroValue};
pub(crate) use attributes::macro_type::MAX_MACRO_ENTRIES;
pub use attributes::macro_type::MacroType;
pub(crate) use attributes::material::{
    Definition, Image, Material, TextureMap, Wrap, linear_from_srgb, srgb_from_linear,
    turned_tangent,
};
pub(crate) use attributes::materials::Materials;
pub use attributes::role::Role;
pub use attributes::{Attribute, AttributeId};
pub use context::Context;
use glam::{DVec3, Vec3};
pub use handle::{Corner, Edge, Face, Handle, Values, Vertex};
pub use health::{Health, HealthLine};
pub use measures::{Measures, Spread};
pub(crate) use origin::{Placement, Points, RESIDUAL, lies_far, quantile, sample};
pub(crate) use spatial::bvh::{Bounds, Bvh, crosses, line_through};
pub(crate) use spatial::geodesic::geodesic_distances;
pub(crate) use spatial::partition::Partition;
pub(crate) use spatial::polygon::cut_polygon;
pub use topology::Topology;
pub(crate) use topology::border::Seams;
pub(crate) use topology::components::roots;
pub(crate) use topology::edges::{EdgeFaces, next_corner};
pub use topology::query_kind::Query;

pub use crate::domain::Domain;

use crate::compute::{Backend, Buffer, Cells, Channel, Job, Phase, Value};
use crate::{Error, Result, error::refuse};

/// A triangle mesh with its attributes. Cloning is cheap: clones share every array.
///
/// Positions are the attribute `vertex.position`, in `f32` about the `f64` [`origin`](Self::origin).
#[derive(Clone, Debug)]
pub struct Mesh {
    topology: Arc<Topology>,
    /// Positions first, then in the order they were added.
    attributes: Vec<Attribute>,
    macros: Vec<MacroProperty>,
    origin: DVec3,
    materials: Arc<Materials>,
}

impl Mesh {
    /// A mesh about the origin zero. Fails if a face refers to a vertex that is not there, or if
    /// there are 2³⁰ vertices or corners, or more.
    pub fn new(positions: Vec<[f32; 3]>, faces: Vec<[u32; 3]>) -> Result<Self> {
        let topology = Topology::new(positions.len(), faces.into())?;
        let mut mesh = Self::without_positions(topology);
        mesh.insert(Attribute::new(Domain::Vertex, "position", positions)).map(|()| mesh)
    }

    /// They must be inserted next.
    pub(crate) fn without_positions(topology: Topology) -> Self {
        Self {
            topology: Arc::new(topology),
            attributes: Vec::new(),
            macros: Vec::new(),
            origin: DVec3::ZERO,
            materials: Arc::default(),
        }
    }

    pub(crate) fn from_corners(placement: Placement, corners: Buffer) -> Result<Self> {
        let topology = Topology::new(placement.positions.word_count() / 3, corners)?;
        placement.apply_to(Self::without_positions(topology))
    }

    /// Other elements, with this mesh's origin, macro properties and materials.
    pub(crate) fn with_elements(&self, positions: Attribute, topology: Topology) -> Self {
        let topology = Arc::new(topology);
        let attributes = vec![positions];
        Self {
            topology,
            attributes,
            macros: self.macros.clone(),
            origin: self.origin,
            materials: self.materials.clone(),
        }
    }

    /// With only where its vertices are, for a kernel whose names could clash with the user's.
    pub(crate) fn without_attributes(&self) -> Self {
        let attributes = [self.positions()].into_iter().chain(self.residuals()).cloned().collect();
        Self { attributes, macros: Vec::new(), ..self.clone() }
    }

    /// The same elements at other positions, with no other attributes.
    pub(crate) fn with_only_positions(&self, positions: Attribute) -> Self {
        Self { attributes: vec![positions], macros: Vec::new(), ..self.clone() }
    }

    /// The same mesh, with its positions taken as offsets from `origin`.
    pub fn with_origin(self, origin: DVec3) -> Self {
        Self { origin, ..self }
    }

    /// Zero, unless the mesh lies so far out that `f32` would damage it.
    pub fn origin(&self) -> DVec3 {
        self.origin
    }

    pub(crate) fn with_materials(self, materials: Materials) -> Self {
        Self { materials: materials.into(), ..self }
    }

    pub(crate) fn materials(&self) -> &Materials {
        &self.materials
    }

    /// The connectivity.
    pub fn topology(&self) -> &Topology {
        &self.topology
    }

    /// Counts, patches, queries and passes, as a kernel has them.
    pub fn context(&self) -> Context<'_> {
        Context(self)
    }

    /// The number of elements. Counting edges builds them.
    pub fn count(&self, domain: Domain) -> usize {
        self.topology.count(domain)
    }

    /// `vertex.position`.
    pub fn positions(&self) -> &Attribute {
        &self.attributes[0]
    }

    /// Every attribute, positions first.
    pub fn attributes(&self) -> &[Attribute] {
        &self.attributes
    }

    /// The attribute of exactly this domain and name.
    pub fn get(&self, domain: Domain, name: &str) -> Option<&Attribute> {
        self.attributes.iter().find(|found| found.domain() == domain && found.name() == name)
    }

    /// The attribute that a user means by `domain.name`, or by `name` where that is unambiguous.
    /// Fails with [`Error::Missing`] if there is none.
    pub fn attribute(&self, name: &str) -> Result<&Attribute> {
        self.attribute_preferring(name, None)
    }

    /// As [`Self::attribute`], but a bare name that exists in `domain` is not ambiguous.
    pub(crate) fn attribute_preferring(
        &self,
        name: &str,
        domain: Option<Domain>,
    ) -> Result<&Attribute> {
        let exact = self.attributes.iter().find(|found| found.id().to_string() == name);
        if let Some(found) = exact.or_else(|| self.get(domain?, name)) {
            return Ok(found);
        }
        let matching: Vec<_> =
            self.attributes.iter().filter(|found| found.name() == name).collect();
        match matching[..] {
            [found] => Ok(found),
            [] => Err(Error::Missing {
                message: format!(
                    "there is no attribute `{name}`; the mesh has {}",
                    list(&self.attributes)
                ),
                name: name.into(),
            }),
            _ => refuse!("`{name}` is ambiguous: it could be any of {}", list(matching)),
        }
    }

    /// Adds the attribute, or replaces the one of its name. Fails unless it has a value for each
    /// element, and if it is `vertex.position` unless that is three `f32`.
    pub fn insert(&mut self, attribute: Attribute) -> Result<()> {
        let id = attribute.id();
        let count = self.count(attribute.domain());
        if attribute.buffer().byte_len() != count * attribute.value_type().size() {
            let values = attribute.count();
            let elements = id.domain.plural();
            refuse!("{id} has {values} values, but the mesh has {count} {elements}");
        }
        if attribute.is_position() && attribute.value_type() != Vec3::TYPE {
            refuse!("vertex.position must hold {}, not {}", Vec3::TYPE, attribute.value_type());
        }
        match self.attributes.iter_mut().find(|existing| existing.id() == id) {
            Some(existing) => *existing = attribute,
            None => self.attributes.push(attribute),
        }
        Ok(())
    }

    /// Takes the attribute away, if it is there. Fails for `vertex.position`.
    pub fn remove(&mut self, id: &AttributeId) -> Result<()> {
        if id == self.positions().id() {
            refuse!("a mesh cannot be without vertex.position");
        }
        self.attributes.retain(|found| found.id() != id);
        Ok(())
    }

    /// The index, if the mesh has such an element.
    pub(crate) fn checked_index(&self, domain: Domain, index: i64) -> Result<u32> {
        let count = self.count(domain);
        if !(0..count as i64).contains(&index) {
            refuse!("there is no {domain} {index}: the mesh has {count}");
        }
        Ok(index as u32)
    }

    /// The normals, uv or colours that files and shading use.
    pub(crate) fn standard(&self, domain: Domain, role: Role) -> Option<&Attribute> {
        self.attributes.iter().find(|found| found.domain() == domain && found.is_standard(role))
    }

    /// The number of each face's polygon in the file, if that had any but triangles.
    pub(crate) fn polygon_numbers(&self) -> Option<&Attribute> {
        self.get(Domain::Face, "polygon").filter(|found| found.value_type() == u32::TYPE)
    }

    /// The same, on the host.
    pub(crate) fn polygons(&self) -> Option<&[u32]> {
        self.polygon_numbers()?.values().ok()
    }

    /// The values of an attribute of `H`'s domain, downloaded first if only the GPU has them.
    /// Fails unless there is one of that name, and it holds `T`.
    pub fn values<H: Handle, T: Value>(&self, name: &str) -> Result<Values<'_, H, T>> {
        let found = self.attribute_preferring(name, Some(H::DOMAIN))?;
        if found.domain() != H::DOMAIN {
            refuse!("{} is not an attribute of {}", found.id(), H::DOMAIN.plural());
        }
        Ok(Values(found.values()?, PhantomData))
    }

    /// As [`Self::insert`], for what a pass has written.
    pub fn insert_cells<H: Handle, T: Value>(
        &mut self,
        name: &str,
        cells: Cells<T, H>,
    ) -> Result<()> {
        self.insert(Attribute::new(H::DOMAIN, name, cells.to_vec()))
    }

    /// Every macro property, in the order they were added.
    pub fn macros(&self) -> &[MacroProperty] {
        &self.macros
    }

    /// The macro property of this name, or an error that lists those that there are.
    pub fn macro_property(&self, name: &str) -> Result<&MacroProperty> {
        let names = || self.macros.iter().map(MacroProperty::name).collect::<Vec<_>>().join(", ");
        match self.macros.iter().find(|found| found.name() == name) {
            Some(found) => Ok(found),
            None if self.macros.is_empty() => refuse!("there is no macro.{name}, nor any other"),
            None => refuse!("there is no macro.{name}; the mesh has {}", names()),
        }
    }

    /// Adds the macro property, or replaces the one of its name.
    pub fn insert_macro(&mut self, property: MacroProperty) {
        match self.macros.iter_mut().find(|existing| existing.name() == property.name()) {
            Some(existing) => *existing = property,
            None => self.macros.push(property),
        }
    }

    /// The lowest and highest corner of the box around the finite positions, about the origin.
    /// `None` if there are none.
    pub fn bounds(&self, job: &mut Job) -> Result<Option<[Vec3; 2]>> {
        let (mut low, mut high) = (Vec3::ZERO, Vec3::ZERO);
        for axis in 0..3 {
            let summary = self.positions().summary(job, Channel::Component(axis))?;
            let Some((min, max)) = summary.min.zip(summary.max) else { return Ok(None) };
            (low[axis], high[axis]) = (min.value as f32, max.value as f32);
        }
        Ok(Some([low, high]))
    }

    /// Equal for meshes whose elements are numbered alike.
    pub(crate) fn numbering(&self) -> u64 {
        self.topology.corners().id()
    }

    /// Takes over the connectivity of `earlier` if that is the same, with all that was built for it.
    pub(crate) fn share_numbering(&mut self, earlier: &Self) -> Result<()> {
        let (own, other) = (&self.topology, &earlier.topology);
        if !Arc::ptr_eq(own, other)
            && own.has_same_elements(other)?
            && own.patch_offsets(Domain::Face) == other.patch_offsets(Domain::Face)
        {
            self.topology = other.clone();
        }
        Ok(())
    }

    /// The same in the same host memory. Whatever is built or uploaded for it goes when it does.
    pub(crate) fn alias(&self) -> Result<Self> {
        let alias = |own: &Attribute| Ok(own.with_values(own.domain(), own.buffer().alias()?));
        let faces = self.topology.corners().alias()?;
        Ok(Self {
            topology: Topology::trusted(self.count(Domain::Vertex), faces)?.into(),
            attributes: self.attributes.iter().map(alias).collect::<Result<_>>()?,
            ..self.clone()
        })
    }

    /// Every array that it holds, some of them more than once.
    pub(crate) fn buffers(&self) -> impl Iterator<Item = Buffer> {
        let attributes = self.attributes.iter().map(Attribute::buffer);
        let own = attributes.chain(self.macros.iter().map(MacroProperty::buffer));
        own.cloned().chain(self.topology.buffers())
    }

    /// Sends the positions and faces to the job's GPU, if it has one, and readies memory there for
    /// the first steps.
    pub(crate) fn upload(&self, job: &mut Job) -> Result<()> {
        const RESERVED_PER_FACE: usize = 200;
        let Backend::Cuda(cuda) = job.backend().clone() else { return Ok(()) };
        let bytes = RESERVED_PER_FACE * self.count(Domain::Face);
        job.time(Phase::Allocate, "memory for the first steps", || cuda.reserve(bytes))??;
        let mut gpu = job.gpu().expect("it has one");
        gpu.input("vertex.position", self.positions().buffer())?;
        gpu.input("faces", self.topology.corners()).map(drop)
    }

    /// Frees all of its GPU memory that no work is using. No value is lost.
    pub(crate) fn release_gpu_memory(&self) -> Result<()> {
        self.topology.release_derived();
        self.buffers().try_for_each(|buffer| buffer.release_device_copy())
    }

    /// As [`Job::beside`] its positions and faces.
    pub(crate) fn beside<T>(&self, work: impl FnMut(&mut Job) -> Result<T>) -> Result<T> {
        Job::beside([self.positions().buffer(), self.topology.corners()], work)
    }

    /// Equal for meshes with the same elements and values.
    pub(crate) fn fingerprint(&self) -> Vec<u64> {
        self.attributes.iter().map(|found| found.buffer().id()).chain([self.numbering()]).collect()
    }
}

fn list<'a>(attributes: impl IntoIterator<Item = &'a Attribute>) -> String {
    attributes.into_iter().map(|found| found.id().to_string()).collect::<Vec<_>>().join(", ")
}
