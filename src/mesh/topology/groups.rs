//! Lists of differing length in two flat arrays, built in parallel by counting.

use std::sync::atomic::Ordering::Relaxed;

use rayon::prelude::*;

use crate::compute::{atomic_view, split_at_offsets};

/// Groups for one task.
pub(crate) const BATCH: usize = 4096;

/// Group `i` is `items[offsets[i]..offsets[i + 1]]`.
#[derive(Default)]
pub(crate) struct Groups {
    pub offsets: Vec<u32>,
    pub items: Vec<u32>,
}

impl Groups {
    /// Deals the numbers `0..count` into `groups` by `group_of`, in no particular order within each.
    pub fn deal(groups: usize, count: usize, group_of: impl Fn(u32) -> Option<u32> + Sync) -> Self {
        let members = || {
            let numbers = (0..count as u32).into_par_iter().with_min_len(BATCH);
            numbers.filter_map(|number| Some((group_of(number)? as usize, number)))
        };
        let mut offsets = vec![0; groups + 1];
        let sizes = atomic_view(&mut offsets[1..]);
        members().for_each(|(group, _)| _ = sizes[group].fetch_add(1, Relaxed));

        // Each entry now becomes its group's start, and has grown to its end once the group is full.
        let mut items = vec![0; exclusive_sum(&mut offsets[1..])];
        let next = atomic_view(&mut offsets[1..]);
        let places = atomic_view(&mut items);
        members().for_each(|(group, number)| {
            places[next[group].fetch_add(1, Relaxed) as usize].store(number, Relaxed);
        });
        Self { offsets, items }
    }

    /// Groups of these sizes, full of zeros.
    pub fn sized(groups: usize, size_of: impl Fn(usize) -> usize + Sync) -> Self {
        let size = |group| if group < groups { size_of(group) as u32 } else { 0 };
        let mut offsets: Vec<_> = (0..groups + 1).into_par_iter().map(size).collect();
        Self { items: vec![0; exclusive_sum(&mut offsets)], offsets }
    }

    pub fn of(&self, group: usize) -> &[u32] {
        &self.items[self.offsets[group] as usize..self.offsets[group + 1] as usize]
    }

    /// Calls `visit(scratch, group, items)` for every group.
    pub fn for_each_mut<S: Default>(&mut self, visit: impl Fn(&mut S, usize, &mut [u32]) + Sync) {
        for_each_group(&self.offsets, &mut self.items, visit);
    }

    /// Replaces every item by `map(item)`, and sorts each group.
    pub fn map_and_sort(mut self, map: impl Fn(u32) -> u32 + Sync) -> Self {
        self.for_each_mut(|_: &mut (), _, items| {
            items.iter_mut().for_each(|item| *item = map(*item));
            items.sort_unstable();
        });
        self
    }
}

/// As [`Groups::for_each_mut`], for borrowed offsets.
pub(crate) fn for_each_group<S: Default>(
    offsets: &[u32],
    items: &mut [u32],
    visit: impl Fn(&mut S, usize, &mut [u32]) + Sync,
) {
    let groups = offsets.len() - 1;
    let batch = |number: usize| number * BATCH..groups.min((number + 1) * BATCH);
    let ends = (0..groups.div_ceil(BATCH)).map(|number| offsets[batch(number).end] as usize);
    split_at_offsets(items, ends).into_par_iter().enumerate().for_each(|(number, items)| {
        let mut scratch = S::default();
        let base = offsets[number * BATCH];
        for group in batch(number) {
            let range = (offsets[group] - base) as usize..(offsets[group + 1] - base) as usize;
            visit(&mut scratch, group, &mut items[range]);
        }
    });
}

/// Replaces each size by the sum of those before it, and returns the total.
pub(crate) fn exclusive_sum(sizes: &mut [u32]) -> usize {
    sizes.iter_mut().fold(0, |total, size| total + std::mem::replace(size, total)) as usize
}
