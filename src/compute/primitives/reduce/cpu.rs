//! Reductions over fixed chunks, merged in order, so that a sum is the same in every run.

use rayon::prelude::*;

use super::Bins;
use crate::compute::primitives::CHUNK;
use crate::compute::{Channel, Extreme, Number, Summary};

pub(crate) fn summarize<T: Number>(values: &[T], components: usize, channel: Channel) -> Summary {
    let summarize_chunk = |(number, chunk): (usize, &[T])| {
        let mut summary = Summary::default();
        let mut min = Extreme { value: f64::INFINITY, index: 0 };
        let mut max = Extreme { value: f64::NEG_INFINITY, index: 0 };
        for (index, element) in ((number * CHUNK) as u32..).zip(chunk.chunks_exact(components)) {
            let value = channel.of(element);
            if !value.is_finite() {
                *(if value.is_nan() { &mut summary.nan } else { &mut summary.infinite }) += 1;
                continue;
            }
            summary.finite += 1;
            summary.sum += value;
            if value < min.value {
                min = Extreme { value, index };
            }
            if value > max.value {
                max = Extreme { value, index };
            }
        }
        let any = summary.finite > 0;
        Summary { min: any.then_some(min), max: any.then_some(max), ..summary }
    };
    let parts: Vec<_> =
        values.par_chunks(CHUNK * components).enumerate().map(summarize_chunk).collect();
    parts.into_iter().fold(Summary::default(), Summary::merge)
}

pub(crate) fn histogram<T: Number>(
    values: &[T],
    components: usize,
    channel: Channel,
    bins: Bins,
) -> Vec<u32> {
    let tally = |chunk: &[T]| {
        let mut counts = vec![0; bins.count];
        let places = chunk.chunks_exact(components).filter_map(|at| bins.holding(channel.of(at)));
        places.for_each(|bin| counts[bin] += 1);
        counts
    };
    let merge = |a: Vec<u32>, b: Vec<u32>| a.iter().zip(b).map(|(a, b)| a + b).collect();
    let chunks = values.par_chunks(CHUNK.max(16 * bins.count) * components);
    chunks.map(tally).reduce_with(merge).unwrap_or_else(|| vec![0; bins.count])
}
