//! The rayon twins of the CUDA primitives.

pub(super) mod dedup;
pub(super) mod reduce;
pub(super) mod scan;
pub(super) mod sort;

use std::sync::atomic::AtomicU32;

use rayon::prelude::*;

use super::Buffer;

/// Elements for one task: enough to hide rayon's overhead, few enough to stay in the cache.
pub(super) const CHUNK: usize = 1 << 14;

/// Lets several threads scatter into one array. Relaxed stores cost no more than plain ones.
#[expect(unsafe_code, reason = "`AtomicU32::from_mut_slice` is not stable")]
pub(crate) fn atomic_view(values: &mut [u32]) -> &[AtomicU32] {
    const { assert!(align_of::<u32>() == align_of::<AtomicU32>()) };
    // SAFETY: the two types have one layout, and the exclusive borrow rules out plain access
    // while the view lives.
    unsafe { &*(std::ptr::from_mut(values) as *const [AtomicU32]) }
}

/// Cuts `items` into consecutive pieces, each ending at the next of `ends`.
pub(crate) fn split_at_offsets<T>(
    mut items: &mut [T],
    ends: impl IntoIterator<Item = usize>,
) -> Vec<&mut [T]> {
    let mut start = 0;
    let cut = |end: usize| {
        let length = end - std::mem::replace(&mut start, end);
        items.split_off_mut(..length).expect("offsets lie within the items")
    };
    ends.into_iter().map(cut).collect()
}

pub(super) fn gather(items: &[u32], words: usize, indices: &[u32]) -> Buffer {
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
