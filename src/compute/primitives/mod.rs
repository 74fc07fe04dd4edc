//! The parallel primitives. Each has a CUDA version, in `cuda/primitives/`, and one for rayon.

pub(super) mod columns;
pub(crate) mod dedup;
pub(super) mod gather;
pub(super) mod group;
pub(crate) mod reduce;
pub(crate) mod scan;
pub(super) mod select;
pub(crate) mod sort;

use std::sync::atomic::AtomicU32;

use super::{Buffer, MAX_ELEMENTS};
use crate::{Result, error::refuse};

/// Elements for one task: enough to hide rayon's overhead, few enough to stay in the cache.
pub(crate) const CHUNK: usize = 1 << 14;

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

/// How many whole items of `item_bytes` the buffer holds.
pub(crate) fn item_count(buffer: &Buffer, item_bytes: usize) -> Result<usize> {
    let count = buffer.byte_len() / item_bytes;
    if count * item_bytes != buffer.byte_len() {
        refuse!("{} bytes are not a whole number of {item_bytes}-byte items", buffer.byte_len());
    }
    if count > MAX_ELEMENTS {
        refuse!("{count} elements are more than the limit of {MAX_ELEMENTS}");
    }
    Ok(count)
}
