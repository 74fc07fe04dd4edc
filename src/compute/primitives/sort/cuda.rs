//! Drives `sort.cu`.

use crate::Result;
use crate::compute::cuda::DeviceMemory;
use crate::compute::cuda::unit::SORT;
use crate::compute::{Gpu, Grid, Phase};

/// As in `sort.cu`.
const TILE: usize = 4096;
const DIGITS: usize = 256;
const PASSES: usize = 4;

/// The `count` keys at `keys`, sorted, and where each came from.
pub(crate) fn sort(gpu: &mut Gpu, keys: u64, count: usize) -> Result<(DeviceMemory, DeviceMemory)> {
    let tiles = Grid::tiles(count, TILE);
    // For each pass: the digit totals, then each tile's status of each digit, then the ticket.
    let pass_words = DIGITS + tiles.blocks * DIGITS + 1;
    let scratch = gpu.filled(Phase::Kernel, "sort_clear", PASSES * pass_words * 4, 0)?;
    let counting = Grid { blocks: tiles.blocks.min(1024), ..tiles };
    let slots = [keys, count as u64, scratch.address(), pass_words as u64];
    gpu.launch(&SORT, "sort_count", counting, &slots)?;

    let pair = || Ok::<_, crate::Error>((gpu.allocate(count * 4)?, gpu.allocate(count * 4)?));
    let (mut sorted, mut spare) = (pair()?, pair()?);
    let mut from = (keys, 0);
    for pass in 0..PASSES {
        let to = (spare.0.address(), spare.1.address());
        let state = scratch.address() + (pass * pass_words * 4) as u64;
        let slots = [from.0, from.1, to.0, to.1, count as u64, 8 * pass as u64, state];
        gpu.launch(&SORT, "sort_pass", tiles, &slots)?;
        std::mem::swap(&mut sorted, &mut spare);
        from = to;
    }
    Ok(sorted)
}
