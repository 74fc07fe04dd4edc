//! Each [`Query`] as a type, for [`Context::query`](super::Context::query) and
//! [`Context::for_each`](super::Context::for_each).

use std::marker::PhantomData;

use super::{Edge, Face, Handle, Query, Vertex};
use crate::compute::HostLists;
use crate::sealed::Sealed;

/// One of the types of this module.
pub trait TypedQuery: Sealed + Copy + Send + Sync {
    /// The same query, as data.
    const QUERY: Query;
    /// What it starts from.
    type Seed: Handle;
    /// What it gives.
    type Neighbour: Handle;
}

macro_rules! queries {
    ($($name:ident $seed:ident $neighbour:ident),*) => {$(
        #[doc = concat!("[`Query::", stringify!($name), "`].")]
        #[derive(Clone, Copy, Debug)]
        pub struct $name;

        impl Sealed for $name {}

        impl TypedQuery for $name {
            const QUERY: Query = Query::$name;
            type Seed = $seed;
            type Neighbour = $neighbour;
        }
    )*};
}
queries!(VV Vertex Vertex, VE Vertex Edge, VF Vertex Face);
queries!(EV Edge Vertex, EF Edge Face, EVDiamond Edge Vertex);
queries!(FV Face Vertex, FE Face Edge, FF Face Face);
queries!(OrientedVV Vertex Vertex, OrientedVE Vertex Edge, OrientedVF Vertex Face);

/// The answers to one query, for every seed.
#[derive(Clone, Copy, Debug)]
pub struct Adjacency<'a, Q> {
    offsets: &'a [u32],
    items: &'a [u32],
    query: PhantomData<Q>,
}

impl<'a, Q: TypedQuery> Adjacency<'a, Q> {
    pub(crate) fn new(relation: &'a HostLists) -> Self {
        Self { offsets: &relation.offsets, items: &relation.items, query: PhantomData }
    }

    /// The neighbours of `seed`. Panics unless that is one of the mesh's.
    #[inline]
    pub fn of(&self, seed: Q::Seed) -> Neighbours<'a, Q> {
        let seed = seed.into() as usize;
        let range = match Q::QUERY.width() {
            Some(width) => width * seed..width * (seed + 1),
            None => self.offsets[seed] as usize..self.offsets[seed + 1] as usize,
        };
        Neighbours(&self.items[range], PhantomData)
    }
}

/// The neighbours of one seed.
#[derive(Clone, Copy, Debug)]
pub struct Neighbours<'a, Q>(&'a [u32], PhantomData<Q>);

impl<'a, Q: TypedQuery> Neighbours<'a, Q> {
    /// How many there are.
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Number `i`. Panics unless that is less than [`Self::len`].
    #[inline]
    pub fn at(&self, i: usize) -> Q::Neighbour {
        (self.0[i] >> u32::from(Q::QUERY == Query::FE)).into()
    }

    /// All of them, in order.
    pub fn iter(self) -> impl ExactSizeIterator<Item = Q::Neighbour> + Clone {
        (0..self.len()).map(move |i| self.at(i))
    }
}

impl Neighbours<'_, FE> {
    /// Entry `i` as it is stored, for [`Context::unpack_edge_dir`](super::Context::unpack_edge_dir).
    pub fn packed(&self, i: usize) -> u32 {
        self.0[i]
    }
}
