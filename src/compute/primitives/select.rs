//! Drives `select.cu`.

use super::scan::cuda::Scanner;
use crate::Result;
use crate::compute::cuda::DeviceMemory;
use crate::compute::cuda::unit::SELECT;
use crate::compute::{Buffer, Gpu, Grid, Reduction, Scalar, ScanKind};

/// Elements for each block, as in `select.cu`.
const TILE: usize = 1024;

/// A bit for each element, and for each word of bits the count of those set up to its end.
struct Marks {
    bits: DeviceMemory,
    totals: DeviceMemory,
    marked: usize,
}

impl Marks {
    fn new(gpu: &mut Gpu, kernel: &str, input: u64, count: usize) -> Result<Self> {
        let words = count.div_ceil(32);
        let (bits, totals) = (gpu.allocate(words * 4)?, gpu.allocate(words * 4)?);
        let slots = [input, count as u64, bits.address(), totals.address()];
        gpu.launch(&SELECT, kernel, Grid::tiles(count, TILE), &slots)?;
        let in_place = (totals.address(), totals.address());
        let scanner = Scanner::new(gpu, Scalar::U32, Reduction::Plus);
        scanner.run(gpu, in_place, words, None, ScanKind::Inclusive)?;
        let marked = if words == 0 { 0 } else { totals.read::<u32>(words - 1)? as usize };
        Ok(Self { bits, totals, marked })
    }
}

pub(crate) fn run_offsets(gpu: &mut Gpu, keys: &Buffer, count: usize) -> Result<Buffer> {
    let keys = gpu.input("keys", keys)?;
    let Marks { bits, totals, marked } = Marks::new(gpu, "mark_run_starts", keys, count + 1)?;
    let offsets = gpu.allocate(marked * 4)?;
    let slots = [bits.address(), totals.address(), count as u64 + 1, offsets.address()];
    gpu.launch(&SELECT, "list_marked", Grid::each(count + 1), &slots)?;
    Ok(Buffer::from_device(offsets))
}

/// The elements that are their own `first`, and each element's place in that list.
pub(crate) fn renumber(gpu: &mut Gpu, first: u64, count: usize) -> Result<(Buffer, Buffer)> {
    let old_to_new = gpu.allocate(count * 4)?;
    let Marks { bits, totals, marked } = Marks::new(gpu, "mark_firsts", first, count)?;
    let distinct = gpu.allocate(marked * 4)?;
    let marks = [bits.address(), totals.address(), count as u64];
    let slots = [marks, [first, distinct.address(), old_to_new.address()]];
    gpu.launch(&SELECT, "renumber", Grid::tiles(count, TILE), slots.as_flattened())?;
    Ok((Buffer::from_device(distinct), Buffer::from_device(old_to_new)))
}
