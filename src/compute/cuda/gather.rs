//! Drives `gather.cu`.

use super::{Gpu, Grid, source::GATHER};
use crate::Result;
use crate::compute::Buffer;

pub(in crate::compute) fn gather(
    gpu: &mut Gpu,
    items: &Buffer,
    available: usize,
    words: usize,
    indices: &Buffer,
    wanted: usize,
) -> Result<Buffer> {
    let (items, indices) = (gpu.input("items", items)?, gpu.input("indices", indices)?);
    let result = gpu.allocate(wanted * words * 4)?;
    let slots = [items, available as u64, words as u64, indices, wanted as u64, result.address()];
    gpu.launch(&GATHER, "gather", Grid::each(wanted), &slots)?;
    Ok(Buffer::from_device(result))
}
