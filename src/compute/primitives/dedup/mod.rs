//! Finding the equal ones among packed vertices of eight floats.

pub(super) mod cpu;
pub(super) mod cuda;

use super::item_count;
use crate::Result;
use crate::compute::{Buffer, Job, Phase};

const RECORD_BYTES: usize = 32;

/// How equal records are brought together. The results are identical.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum DedupMethod {
    /// Radix sort by a hash of the record.
    Sort,
    /// An open-addressing hash table.
    Hash,
}

/// The result of [`dedup`]; all three arrays hold `u32`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Duplicates {
    /// The index of each distinct record's first appearance, ascending.
    pub distinct: Buffer,
    /// For each record, its place in `distinct`.
    pub old_to_new: Buffer,
    /// For each record, the index of the first record equal to it.
    pub first: Buffer,
}

/// Finds the distinct ones among records of eight `f32`.
///
/// All eight decide. `-0` equals `0`, and every NaN equals every other. Fails unless the array is a
/// whole number of records, fewer than 2³⁰.
pub fn dedup(job: &mut Job, records: &Buffer, method: DedupMethod) -> Result<Duplicates> {
    dedup_with_hash_mask(job, records, method, u32::MAX)
}

/// [`dedup`] with only the bits of `hash_mask` left of each hash, so tests can force collisions.
pub fn dedup_with_hash_mask(
    job: &mut Job,
    records: &Buffer,
    method: DedupMethod,
    hash_mask: u32,
) -> Result<Duplicates> {
    let count = item_count(records, RECORD_BYTES)?;
    if let Some(mut gpu) = job.gpu() {
        return cuda::dedup(&mut gpu, records, count, method, hash_mask);
    }
    let records = job.host("records", records)?;
    cpu::dedup(job, records, method, hash_mask)
}

/// One part of a packed vertex: two or three floats for each record.
#[derive(Clone)]
pub(crate) struct Field {
    pub values: Buffer,
    /// Which item each record takes; its own if `None`. An item past the end is zero.
    pub indices: Option<Buffer>,
}

/// The floats in the fields of a packed vertex: position, uv, normal.
pub(crate) const FIELD_WIDTHS: [usize; 3] = [3, 2, 3];

/// Packs position, uv and normal into `count` records. A missing field is zero.
pub(crate) fn pack_records(
    job: &mut Job,
    fields: &[Option<Field>; 3],
    count: usize,
) -> Result<Buffer> {
    if let Some(mut gpu) = job.gpu() {
        return cuda::pack(&mut gpu, fields, count);
    }
    let mut columns = [(&[][..], None); 3];
    for (column, field) in columns.iter_mut().zip(fields) {
        if let Some(Field { values, indices }) = field {
            let indices = indices.as_ref().map(|indices| job.host("indices", indices));
            *column = (job.host("records", values)?, indices.transpose()?);
        }
    }
    job.time(Phase::Kernel, "pack_records", || cpu::pack(columns, count).into())
}

/// How often each of `0..distinct` occurs among the `u32` keys.
pub(crate) fn count_keys(job: &mut Job, keys: &Buffer, distinct: usize) -> Result<Buffer> {
    if let Some(mut gpu) = job.gpu() {
        return cuda::count_keys(&mut gpu, keys, distinct);
    }
    let keys: &[u32] = job.host("keys", keys)?;
    job.time(Phase::Kernel, "count_keys", || {
        let mut counts = vec![0u32; distinct];
        for &key in keys {
            counts[key as usize] += 1;
        }
        counts.into()
    })
}
