//! The neighbours of every seed of one query, in flat arrays.

use super::groups::{Groups, for_each_group};
use crate::compute::HostArray;
use crate::mesh::Query;

#[derive(Clone, Debug)]
pub(crate) struct Relation {
    /// Where each seed's neighbours start; `None` where the query has a fixed width.
    pub offsets: Option<HostArray<u32>>,
    pub items: HostArray<u32>,
}

impl Relation {
    /// For a query of no fixed width.
    pub fn starts(&self) -> &HostArray<u32> {
        self.offsets.as_ref().expect("the query has no fixed width")
    }

    /// For a query of no fixed width.
    pub(crate) fn lists(&self) -> Lists<'_> {
        Lists { offsets: self.starts(), items: &self.items }
    }

    /// Those of one seed, if this is the relation of `query`.
    pub fn neighbours(&self, query: Query, seed: u32) -> impl ExactSizeIterator<Item = u32> {
        let items = match query.width() {
            Some(width) => &self.items[width * seed as usize..][..width],
            None => self.lists().of(seed as usize),
        };
        items.iter().map(move |item| item >> u32::from(query == Query::FE))
    }

    /// A relation that shares these offsets, with each list written by `fill(scratch, seed, list)`.
    pub(crate) fn refilled<S: Default>(
        &self,
        fill: impl Fn(&mut S, usize, &mut [u32]) + Sync,
    ) -> Self {
        let mut items = vec![0; self.items.len()];
        for_each_group(self.starts(), &mut items, fill);
        Self { offsets: self.offsets.clone(), items: items.into() }
    }
}

impl From<Vec<u32>> for Relation {
    fn from(items: Vec<u32>) -> Self {
        Self { offsets: None, items: items.into() }
    }
}

impl From<Groups> for Relation {
    fn from(groups: Groups) -> Self {
        Self { offsets: Some(groups.offsets.into()), items: groups.items.into() }
    }
}

/// A relation as plain slices, for inner loops.
#[derive(Clone, Copy)]
pub(crate) struct Lists<'a> {
    offsets: &'a [u32],
    items: &'a [u32],
}

impl<'a> Lists<'a> {
    #[inline]
    pub fn of(self, seed: usize) -> &'a [u32] {
        &self.items[self.offsets[seed] as usize..self.offsets[seed + 1] as usize]
    }
}
