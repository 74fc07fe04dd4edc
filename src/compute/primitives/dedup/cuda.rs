//! Drives `dedup.cu`.

use super::FIELD_WIDTHS;
use crate::Result;
use crate::compute::cuda::unit::DEDUP;
use crate::compute::primitives::select;
use crate::compute::primitives::sort::cuda::sort;
use crate::compute::{Buffer, DedupMethod, Duplicates, Field, Gpu, Grid, Phase};

pub(crate) fn dedup(
    gpu: &mut Gpu,
    records: &Buffer,
    count: usize,
    method: DedupMethod,
    hash_mask: u32,
) -> Result<Duplicates> {
    let records = gpu.input("records", records)?;
    let first = gpu.allocate(count * 4)?;
    let matcher = Matcher { records, first: first.address() };
    match method {
        DedupMethod::Sort => matcher.by_sorting(gpu, count, hash_mask)?,
        DedupMethod::Hash => matcher.in_table(gpu, 0, count, hash_mask)?,
    }
    let (distinct, old_to_new) = select::renumber(gpu, first.address(), count)?;
    Ok(Duplicates { distinct, old_to_new, first: Buffer::from_device(first) })
}

/// Fills `first` with the index of each record's first equal.
struct Matcher {
    records: u64,
    first: u64,
}

impl Matcher {
    fn by_sorting(&self, gpu: &mut Gpu, count: usize, hash_mask: u32) -> Result<()> {
        let hashes = gpu.allocate(count * 4)?;
        let slots = [self.records, count as u64, hash_mask.into(), hashes.address()];
        gpu.launch(&DEDUP, "hash_records", Grid::each(count), &slots)?;
        let (keys, order) = sort(gpu, hashes.address(), count)?;

        // The sort has copied the hashes, so their memory is free for the list.
        let strays = hashes;
        let stray_count = gpu.filled(Phase::Kernel, "match_clear", 4, 0)?;
        let inputs = [self.records, count as u64, keys.address(), order.address()];
        let slots = [&inputs[..], &[self.first, strays.address(), stray_count.address()]].concat();
        gpu.launch(&DEDUP, "match_runs", Grid::each(count), &slots)?;
        self.in_table(gpu, strays.address(), stray_count.read::<u32>(0)? as usize, u32::MAX)
    }

    /// For the `count` records listed at `members`, or the first `count` if that is null.
    fn in_table(&self, gpu: &mut Gpu, members: u64, count: usize, hash_mask: u32) -> Result<()> {
        if count == 0 {
            return Ok(());
        }
        let capacity = count + count / 2 + 1;
        let table = gpu.filled(Phase::Kernel, "table_clear", capacity * 4, 0xff)?;
        let common = [members, count as u64, table.address(), self.first];
        let slots = [&common[..], &[self.records, capacity as u64, hash_mask.into()]].concat();
        gpu.launch(&DEDUP, "table_insert", Grid::each(count), &slots)?;
        gpu.launch(&DEDUP, "table_read", Grid::each(count), &common)
    }
}

pub(crate) fn pack(gpu: &mut Gpu, fields: &[Option<Field>; 3], count: usize) -> Result<Buffer> {
    let records = gpu.allocate(count * 32)?;
    let mut slots = vec![records.address(), count as u64];
    for (field, width) in fields.iter().zip(FIELD_WIDTHS) {
        slots.extend(match field {
            Some(Field { values, indices }) => [
                gpu.input("records", values)?,
                (values.byte_len() / (4 * width)) as u64,
                gpu.optional_input("indices", indices.as_ref())?,
            ],
            None => [0; 3],
        });
    }
    gpu.launch(&DEDUP, "pack_records", Grid::each(count), &slots)?;
    Ok(Buffer::from_device(records))
}

pub(crate) fn count_keys(gpu: &mut Gpu, keys: &Buffer, distinct: usize) -> Result<Buffer> {
    let (count, keys) = (keys.byte_len() / 4, gpu.input("keys", keys)?);
    let counts = gpu.filled(Phase::Kernel, "count_clear", distinct * 4, 0)?;
    gpu.launch(&DEDUP, "count_keys", Grid::each(count), &[keys, count as u64, counts.address()])?;
    Ok(Buffer::from_device(counts))
}
