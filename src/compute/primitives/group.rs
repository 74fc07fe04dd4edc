//! Grouping items by key on the CPU, where atomics are slow. Each thread owns a range of the keys,
//! and reads all the items to find its own, which thus arrive in ascending order.

use rayon::prelude::*;

use super::split_at_offsets;

/// More threads than this would only read the keys more often.
const MOST_THREADS: usize = 8;

/// The offsets and items of `Lists::grouped`.
pub(crate) fn group<const WIDTH: usize>(count: usize, keys: &[u32], shift: usize) -> [Vec<u32>; 2] {
    let keys = keys.as_chunks::<WIDTH>().0;
    let range = count.div_ceil(rayon::current_num_threads().min(MOST_THREADS)).max(1);
    let mut offsets = vec![0u32; count + 1];
    offsets[1..].par_chunks_mut(range).enumerate().for_each(|(part, sizes)| {
        visit_own(keys, shift, part * range, sizes, |size, _| *size += 1);
    });
    // Each entry becomes the start of its list, and has grown to its end once the list is full.
    let total = offsets[1..].iter_mut().fold(0, |sum, size| sum + std::mem::replace(size, sum));
    let mut items = vec![0; total as usize];
    let ends = offsets[1..].iter().step_by(range).skip(1).chain([&total]);
    let pieces = split_at_offsets(&mut items, ends.map(|&end| end as usize));
    offsets[1..].par_chunks_mut(range).zip(pieces).enumerate().for_each(|(part, (ends, piece))| {
        let start = ends[0];
        visit_own(keys, shift, part * range, ends, |end, item| {
            piece[(*end - start) as usize] = item;
            *end += 1;
        });
    });
    [offsets, items]
}

/// Visits each item with the counter of each distinct key that it has among those from `first` on.
fn visit_own<const WIDTH: usize>(
    keys: &[[u32; WIDTH]],
    shift: usize,
    first: usize,
    counters: &mut [u32],
    mut visit: impl FnMut(&mut u32, u32),
) {
    for (item, words) in (0..).zip(keys) {
        let own = words.map(|word| (word as usize >> shift).wrapping_sub(first));
        for (i, key) in own.iter().enumerate() {
            if let Some(counter) = counters.get_mut(*key).filter(|_| !own[..i].contains(key)) {
                visit(counter, item);
            }
        }
    }
}
