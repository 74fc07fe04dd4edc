//! Bringing together the items that have a key in common.

use super::lists;
use crate::Result;
use crate::compute::primitives::group::group;
use crate::compute::{
    Buffer, HostArray, Job, Phase, ScanKind, Writable, gather, offsets_of, require_memory, sort,
    sum_in_place,
};

/// For more items than this the CPU groups without atomics, which is much faster there.
const MOST_BY_ATOMICS: usize = 1024;

/// Lists of differing length in two flat arrays, as `Lists` in `prelude.cuh`.
#[derive(Clone, Debug)]
pub(crate) struct Lists {
    pub offsets: Buffer,
    pub items: Buffer,
}

impl Lists {
    /// For each key below `count` the items that have it, ascending. Each item has `width` words of
    /// `keys`, which are shifted right by `shift`; `u32::MAX` is no key. With `values`, the lists
    /// hold those in place of the items' numbers.
    pub fn grouped(
        job: &mut Job,
        count: usize,
        keys: &Buffer,
        (width, shift): (usize, usize),
        values: Option<&Buffer>,
    ) -> Result<Self> {
        let keyed = keys.word_count() / width;
        if !job.is_on_gpu() && keyed > MOST_BY_ATOMICS && values.is_none() {
            require_memory(4 * count + keys.byte_len(), "adjacency")?;
            let keys = job.host("keys", keys)?;
            let group = [group::<1>, group::<2>, group::<3>][width - 1];
            let lists = job.time(Phase::Kernel, "group", || group(count, keys, shift))?;
            let [offsets, items] = lists.map(Buffer::from);
            return Ok(Self { offsets, items });
        }
        let mut ends = Writable::zeros(job, count + 1)?;
        lists::count_keys(job, keyed, keys, width, shift, &mut ends)?;
        sum_in_place(job, &mut ends, ScanKind::Exclusive)?;
        let mut items = Writable::words(job, keys.word_count())?;
        lists::deal(job, keyed, keys, width, shift, values, &mut ends, &mut items)?;
        let offsets = ends.freeze();
        items.set_byte_len(4 * offsets.item::<u32>(count)? as usize);
        Self::sorted(job, offsets, items)
    }

    /// The same for items of one key each.
    pub fn by_key(job: &mut Job, count: usize, keys: &Buffer) -> Result<Self> {
        Self::grouped(job, count, keys, (1, 0), None)
    }

    /// With each list in ascending order.
    pub fn sorted(job: &mut Job, offsets: Buffer, mut items: Writable) -> Result<Self> {
        let long = lists::sort_short(job, offsets.word_count() - 1, &offsets, &mut items)?;
        if long.count()? > 0 {
            // Packed end to end, and sorted by value and then by list.
            let chosen = long.list(job)?;
            let sizes = lists::list_size(job, long.count()? + 1, &offsets, Some(&chosen))?;
            let starts = offsets_of(job, &sizes)?;
            let total = starts.item::<u32>(long.count()?)? as usize;
            let owners = lists::list_holding(job, total, &starts)?;
            let places = lists::unpacked_place(job, total, &owners, &chosen, &starts, &offsets)?;
            let values = lists::fetch(job, total, &places, &mut items)?;
            let order = order_within(job, &owners, &values)?;
            lists::put_back(job, total, &places, &values, &order, &mut items)?;
        }
        Ok(Self { offsets, items: items.freeze() })
    }

    pub fn on_host(self) -> Result<HostLists> {
        let (offsets, items) =
            (HostArray::download(self.offsets)?, HostArray::download(self.items)?);
        Ok(HostLists { offsets, items })
    }
}

/// The order that sorts items by their owners, and those of one owner by their values.
pub(crate) fn order_within(job: &mut Job, owners: &Buffer, values: &Buffer) -> Result<Buffer> {
    let by_value = sort(job, values)?.order;
    let owners = gather(job, owners, 4, &by_value)?;
    let by_owner = sort(job, &owners)?.order;
    gather(job, &by_value, 4, &by_owner)
}

#[derive(Clone, Debug)]
pub(crate) struct HostLists {
    pub offsets: HostArray<u32>,
    pub items: HostArray<u32>,
}

impl HostLists {
    #[inline]
    pub fn of(&self, list: usize) -> &[u32] {
        let offsets = &*self.offsets;
        &self.items[offsets[list] as usize..offsets[list + 1] as usize]
    }
}

/// For each item the first that is equal to it. `insert` runs a pass that calls `insert_lowest` on
/// the table for at most `entries` items, and gives each item's slot.
pub(crate) fn first_equal(
    job: &mut Job,
    entries: usize,
    insert: impl FnOnce(&mut Job, &mut Writable) -> Result<Buffer>,
) -> Result<Buffer> {
    let mut table = Writable::nones(job, entries + entries / 2 + 1)?;
    let slots = insert(job, &mut table)?;
    lists::holder_of(job, slots.word_count(), &slots, &table.freeze())
}
