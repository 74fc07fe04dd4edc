//! Picking items out of an array by index.

use super::{Buffer, Job, Phase, cpu, cuda, item_count};
use crate::{Result, error::refuse};

/// `result[i] = items[indices[i]]`, for items of `item_bytes` each and `u32` indices.
///
/// An index past the end gives an item of zeros. `item_bytes` must be a multiple of four.
pub fn gather(
    job: &mut Job,
    items: &Buffer,
    item_bytes: usize,
    indices: &Buffer,
) -> Result<Buffer> {
    if item_bytes == 0 || !item_bytes.is_multiple_of(4) {
        refuse!("items of {item_bytes} bytes cannot be gathered: use a multiple of 4");
    }
    let (available, wanted) = (item_count(items, item_bytes)?, item_count(indices, 4)?);
    let words = item_bytes / 4;
    if let Some(mut gpu) = job.gpu() {
        return cuda::gather::gather(&mut gpu, items, available, words, indices, wanted);
    }
    let (items, indices) = (job.host("items", items)?, job.host("indices", indices)?);
    job.time(Phase::Kernel, "gather", || cpu::gather(items, words, indices))
}
