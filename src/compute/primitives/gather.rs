//! Picking items out of an array by index.

use rayon::prelude::*;

use super::{CHUNK, item_count};
use crate::compute::cuda::unit::GATHER;
use crate::compute::{Buffer, Grid, Job, Phase};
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
        let (items, indices) = (gpu.input("items", items)?, gpu.input("indices", indices)?);
        let result = gpu.allocate(wanted * item_bytes)?;
        let slots =
            [items, available as u64, words as u64, indices, wanted as u64, result.address()];
        gpu.launch(&GATHER, "gather", Grid::each(wanted), &slots)?;
        return Ok(Buffer::from_device(result));
    }
    let (items, indices) = (job.host("items", items)?, job.host("indices", indices)?);
    job.time(Phase::Kernel, "gather", || on_host(items, words, indices))
}

fn on_host(items: &[u32], words: usize, indices: &[u32]) -> Buffer {
    let length = indices.len() * words;
    let mut storage = vec![0u64; length.div_ceil(2)];
    let result = &mut bytemuck::cast_slice_mut::<_, u32>(&mut storage)[..length];
    result.par_chunks_mut(CHUNK * words).zip(indices.par_chunks(CHUNK)).for_each(
        |(result, indices)| {
            for (target, &index) in result.chunks_exact_mut(words).zip(indices) {
                // A short loop, as a call to `memcpy` costs more than these few words.
                let source = items.get(index as usize * words..).unwrap_or_default();
                target.iter_mut().zip(source).for_each(|(to, from)| *to = *from);
            }
        },
    );
    Buffer::from_words(storage, length * 4)
}
