//! Radix sort for caches: one parallel pass deals the keys out by their highest digit that varies,
//! then each bucket is finished alone, lowest digit first, while it sits in the cache.

use rayon::prelude::*;

use crate::compute::primitives::{CHUNK, split_at_offsets};

/// A key and its index in the input.
type Pair = [u32; 2];

const DIGITS: usize = 256;
/// Below this a comparison sort beats clearing and summing the counters.
const SMALL_BUCKET: usize = 96;

/// The pairs `[key(index), index]`, ascending.
pub(crate) fn sort(count: usize, key: impl Fn(usize) -> u32 + Sync) -> Vec<Pair> {
    let keys: Vec<u32> = (0..count).into_par_iter().map(&key).collect();
    let varying = keys.par_iter().map(|key| key ^ keys[0]).reduce(|| 0, |a, b| a | b);
    let low_bits = (u32::BITS - varying.leading_zeros()).saturating_sub(8);
    let digit = |key: u32| (key >> low_bits) as usize % DIGITS;

    let chunk = count.div_ceil(4 * rayon::current_num_threads()).max(CHUNK);
    let counts: Vec<_> =
        keys.par_chunks(chunk).map(|keys| count_digits(keys.iter().map(|&k| digit(k)))).collect();

    // The output is ordered by digit and then by chunk, so each chunk owns a piece of each bucket.
    let mut pairs = vec![[0; 2]; count];
    let sizes = (0..DIGITS).flat_map(|digit| counts.iter().map(move |counts| counts[digit]));
    let mut pieces: Vec<Vec<_>> = counts.iter().map(|_| Vec::with_capacity(DIGITS)).collect();
    for (i, piece) in split_at_offsets(&mut pairs, running_total(sizes)).into_iter().enumerate() {
        pieces[i % counts.len()].push(piece.iter_mut());
    }
    keys.par_chunks(chunk).zip(pieces).enumerate().for_each(|(number, (keys, mut pieces))| {
        for (index, &key) in (number * chunk..).zip(keys) {
            *pieces[digit(key)].next().expect("counted above") = [key, index as u32];
        }
    });

    let sizes = (0..DIGITS).map(|digit| counts.iter().map(|counts| counts[digit]).sum());
    split_at_offsets(&mut pairs, running_total(sizes))
        .into_par_iter()
        .for_each_init(Vec::new, |spare, bucket| sort_low_bits(bucket, low_bits, spare));
    pairs
}

fn sort_low_bits(bucket: &mut [Pair], bits: u32, spare: &mut Vec<Pair>) {
    if bucket.len() < SMALL_BUCKET {
        return bucket.sort_unstable();
    }
    spare.resize(bucket.len(), [0; 2]);
    let (mut from, mut to) = (bucket, spare.as_mut_slice());
    for shift in (0..bits).step_by(8) {
        let digit = |pair: &Pair| (pair[0] >> shift) as usize % DIGITS;
        let mut next = count_digits(from.iter().map(digit));
        next.iter_mut().fold(0, |start, slot| start + std::mem::replace(slot, start));
        for pair in from.iter() {
            to[next[digit(pair)]] = *pair;
            next[digit(pair)] += 1;
        }
        std::mem::swap(&mut from, &mut to);
    }
    if bits.div_ceil(8) % 2 == 1 {
        to.copy_from_slice(from);
    }
}

fn count_digits(digits: impl Iterator<Item = usize>) -> [usize; DIGITS] {
    let mut counts = [0; DIGITS];
    digits.for_each(|digit| counts[digit] += 1);
    counts
}

fn running_total(sizes: impl Iterator<Item = usize>) -> impl Iterator<Item = usize> {
    sizes.scan(0, |total, size| {
        *total += size;
        Some(*total)
    })
}
