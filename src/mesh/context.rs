//! What a kernel's `context` offers, for closures on the host.

use glam::Vec3;
use rayon::prelude::*;

use super::query::{Adjacency, Neighbours, TypedQuery};
use super::{Attribute, Corner, Edge, Face, Handle, Mesh, Vertex};
use crate::Result;
use crate::compute::{Backend, Cells, Job, Value};

/// Elements for one task.
const BATCH: u32 = 4096;

/// Counts, patches and queries of one mesh, and passes over it on all cores.
///
/// ```
/// use meshlens::glam::Vec3;
/// use meshlens::mesh::{Mesh, Vertex, query::EV};
///
/// let mut mesh = Mesh::new(vec![[0., 0., 0.], [3., 0., 0.], [0., 4., 0.]], vec![[0, 1, 2]])?;
/// let (context, position) = (mesh.context(), mesh.values::<Vertex, Vec3>("position")?);
/// let reach = context.cells::<Vertex, f32>();
/// context.for_each::<EV>(|_, ends| {
///     let length = position[ends.at(0)].distance(position[ends.at(1)]);
///     ends.iter().for_each(|vertex| reach.add(vertex, length));
/// })?;
/// mesh.insert_cells("reach", reach)?;
/// assert_eq!(mesh.values::<Vertex, f32>("reach")?.as_slice(), [7., 8., 9.]);
/// # Ok::<(), meshlens::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Context<'a>(pub(crate) &'a Mesh);

impl<'a> Context<'a> {
    /// The number of elements.
    pub fn get_num<H: Handle>(self) -> u32 {
        self.0.count(H::DOMAIN) as u32
    }

    /// The number of patches, which is at least one.
    pub fn get_num_patches(self) -> u32 {
        self.0.topology().patch_count() as u32
    }

    /// Where each patch's elements start, followed by their total.
    pub fn prefix<H: Handle>(self) -> &'a [u32] {
        self.0.topology().patch_offsets(H::DOMAIN)
    }

    /// The element's index, which is `prefix[patch_id] + local_id`.
    pub fn linear_id<H: Handle>(self, handle: H) -> u32 {
        handle.into()
    }

    /// The same as [`Self::linear_id`]: a neighbour in a ribbon already names its owner.
    pub fn linear_id_fast<H: Handle>(self, handle: H) -> u32 {
        handle.into()
    }

    /// The element of this index, which is not checked.
    pub fn get_handle<H: Handle>(self, index: u32) -> H {
        index.into()
    }

    /// The patch that owns the element, which must be one of the mesh's.
    pub fn patch_id<H: Handle>(self, handle: H) -> u32 {
        self.prefix::<H>().partition_point(|&start| start <= handle.into()) as u32 - 1
    }

    /// The element's place in its patch.
    pub fn local_id<H: Handle>(self, handle: H) -> u32 {
        handle.into() - self.prefix::<H>()[self.patch_id(handle) as usize]
    }

    /// The faces that touch the patch's vertices but belong to another, ascending. Panics unless
    /// there is such a patch.
    pub fn ribbon(self, patch: u32) -> impl ExactSizeIterator<Item = Face> {
        self.0.topology().host_ribbons().of(patch as usize).iter().map(|&face| Face(face))
    }

    /// The edge of an entry of `FE`, and 0 if the face runs from its lower vertex to its higher.
    pub fn unpack_edge_dir(self, packed: u32) -> (Edge, u32) {
        (Edge(packed >> 1), packed & 1)
    }

    /// The lowest corner of the box around the finite positions; zero if there are none.
    pub fn bbox_min(self) -> Result<Vec3> {
        Ok(self.0.bounds(&mut Job::new(&Backend::Cpu))?.unwrap_or_default()[0])
    }

    /// The highest corner of that box.
    pub fn bbox_max(self) -> Result<Vec3> {
        Ok(self.0.bounds(&mut Job::new(&Backend::Cpu))?.unwrap_or_default()[1])
    }

    /// The query's answers, built if this is their first use. Only `FF` can be refused, on a mesh
    /// with thousands of faces on one edge.
    pub fn query<Q: TypedQuery>(self) -> Result<Adjacency<'a, Q>> {
        self.0.topology().host_relation(Q::QUERY).map(Adjacency::new)
    }

    /// Calls `body` with every seed and its neighbours, in no particular order. Fails as
    /// [`Self::query`] does.
    pub fn for_each<Q: TypedQuery>(
        self,
        body: impl Fn(Q::Seed, Neighbours<'a, Q>) + Sync,
    ) -> Result<()> {
        let adjacency = self.query::<Q>()?;
        self.for_each_element(|seed| body(seed, adjacency.of(seed)));
        Ok(())
    }

    /// Calls `body` with every vertex, in no particular order.
    pub fn for_each_vertex(self, body: impl Fn(Vertex) + Sync) {
        self.for_each_element(body);
    }

    /// Calls `body` with every edge, in no particular order.
    pub fn for_each_edge(self, body: impl Fn(Edge) + Sync) {
        self.for_each_element(body);
    }

    /// Calls `body` with every face, in no particular order.
    pub fn for_each_face(self, body: impl Fn(Face) + Sync) {
        self.for_each_element(body);
    }

    /// Calls `body` with every corner, in no particular order.
    pub fn for_each_corner(self, body: impl Fn(Corner) + Sync) {
        self.for_each_element(body);
    }

    fn for_each_element<H: Handle>(self, body: impl Fn(H) + Sync) {
        let count = self.get_num::<H>();
        (0..count.div_ceil(BATCH)).into_par_iter().for_each(|batch| {
            (batch * BATCH..count.min((batch + 1) * BATCH)).for_each(|index| body(index.into()));
        });
    }

    /// An attribute that holds `value_of` each element.
    pub fn map<H: Handle, T: Value>(
        self,
        name: &str,
        value_of: impl Fn(H) -> T + Sync,
    ) -> Attribute {
        let values = (0..self.get_num::<H>()).into_par_iter().map(|index| value_of(index.into()));
        Attribute::new(H::DOMAIN, name, values.collect())
    }

    /// A zero for each element, which passes can write and add to.
    pub fn cells<H: Handle, T: Value>(self) -> Cells<T, H> {
        Cells::zeroed(self.get_num::<H>() as usize)
    }
}
