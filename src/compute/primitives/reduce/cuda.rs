//! Drives `reduce.cu`.

use super::Bins;
use crate::Result;
use crate::compute::cuda::TranslationUnit;
use crate::compute::{Buffer, Channel, Extreme, Gpu, Grid, Phase, Summary, ValueType};

/// Enough to fill a large GPU, and few enough to merge on the host.
const MOST_BLOCKS: usize = 1024;

pub(crate) fn summarize(
    gpu: &mut Gpu,
    values: &Buffer,
    count: usize,
    value_type: ValueType,
    channel: Channel,
) -> Result<Summary> {
    let grid = grid(count);
    let parts = gpu.allocate(grid.blocks * size_of::<[f64; 8]>())?;
    let values = gpu.input("values", values)?;
    let components = value_type.components() as u64;
    let slots = [values, count as u64, components, slot_of(channel), parts.address()];
    gpu.launch(TranslationUnit::reduce(value_type.scalar()), "summarize", grid, &slots)?;

    let unpack = |&[min, min_at, max, max_at, sum, finite, nan, infinite]: &[f64; 8]| {
        let extreme =
            |value, at: f64| (finite > 0.0).then_some(Extreme { value, index: at as u32 });
        let [finite, nan, infinite] = [finite, nan, infinite].map(|count| count as usize);
        Summary { min: extreme(min, min_at), max: extreme(max, max_at), sum, finite, nan, infinite }
    };
    let parts = Buffer::from_device(parts);
    Ok(parts.host()?.iter().map(unpack).fold(Summary::default(), Summary::merge))
}

pub(crate) fn histogram(
    gpu: &mut Gpu,
    values: &Buffer,
    count: usize,
    value_type: ValueType,
    channel: Channel,
    bins: Bins,
) -> Result<Buffer> {
    let values = gpu.input("values", values)?;
    let components = value_type.components() as u64;
    let counts = gpu.filled(Phase::Allocate, "histogram", 4 * bins.count, 0)?;
    let [low, high, scale] = [bins.range[0], bins.range[1], bins.scale].map(f64::to_bits);
    let inputs = [values, count as u64, components, slot_of(channel)];
    let slots = [&inputs[..], &[low, high, scale, bins.count as u64, counts.address()]].concat();
    gpu.launch(TranslationUnit::reduce(value_type.scalar()), "histogram", grid(count), &slots)?;
    Ok(Buffer::from_device(counts))
}

fn grid(count: usize) -> Grid {
    Grid { blocks: count.div_ceil(1024).min(MOST_BLOCKS), threads: 256 }
}

fn slot_of(channel: Channel) -> u64 {
    match channel {
        Channel::Component(index) => index as u64,
        Channel::Magnitude => u32::MAX.into(),
        Channel::Determinant => unreachable!("determinants are worked out first"),
    }
}
