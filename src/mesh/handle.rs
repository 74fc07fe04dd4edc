//! Indices that know their domain, so that a face cannot index vertex data.

use std::fmt::Debug;
use std::hash::Hash;
use std::marker::PhantomData;
use std::ops::Index;

use super::Domain;
use crate::sealed::Sealed;

pub(crate) const INVALID: u32 = u32::MAX;

/// [`Vertex`], [`Edge`], [`Face`] or [`Corner`].
pub trait Handle: Sealed + Copy + Debug + Ord + Hash + Send + Sync + From<u32> + Into<u32> {
    /// The kind of element.
    const DOMAIN: Domain;

    /// False for the empty slot of an [`EVDiamond`](super::query::EVDiamond).
    fn is_valid(self) -> bool {
        self.into() != INVALID
    }
}

macro_rules! handle {
    ($($name:ident),*) => {$(
        #[doc = concat!("The index of one element of [`Domain::", stringify!($name), "`].")]
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(pub u32);

        impl Sealed for $name {}

        impl Handle for $name {
            const DOMAIN: Domain = Domain::$name;
        }

        impl From<u32> for $name {
            #[inline]
            fn from(index: u32) -> Self {
                Self(index)
            }
        }

        impl From<$name> for u32 {
            #[inline]
            fn from(handle: $name) -> Self {
                handle.0
            }
        }
    )*};
}
handle!(Vertex, Edge, Face, Corner);

impl Face {
    /// Its corner 0, 1 or 2.
    pub fn corner(self, i: u32) -> Corner {
        Corner(3 * self.0 + i)
    }
}

/// The values of an attribute, indexed by the handles of its domain. One past the end panics.
#[derive(Clone, Copy, Debug)]
pub struct Values<'a, H, T>(pub(crate) &'a [T], pub(crate) PhantomData<H>);

impl<'a, H, T> Values<'a, H, T> {
    /// All of them, in index order.
    pub fn as_slice(&self) -> &'a [T] {
        self.0
    }
}

impl<H: Handle, T> Index<H> for Values<'_, H, T> {
    type Output = T;

    #[inline]
    fn index(&self, handle: H) -> &T {
        &self.0[handle.into() as usize]
    }
}
