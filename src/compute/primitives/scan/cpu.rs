//! Segmented scan in two passes over equal chunks, whatever the segments' lengths: reduce the tail
//! of each chunk, carry those totals forward, then scan each chunk from its carry.

use rayon::prelude::*;

use crate::compute::primitives::CHUNK;
use crate::compute::{Number, Reduction, ScanKind};

pub(crate) struct Layout<'a> {
    pub components: usize,
    pub order: Option<&'a [u32]>,
    pub mask: Option<Vec<bool>>,
}

pub(crate) fn nonzero<T: Number>(mask: &[T]) -> Vec<bool> {
    mask.par_iter().map(|&value| value.into() != 0.0).collect()
}

pub(crate) fn scan_arranged<T: Number>(
    values: &[T],
    offsets: &[u32],
    layout: &Layout,
    reduction: Reduction,
    kind: ScanKind,
) -> Vec<T> {
    let Layout { components, order, mask } = layout;
    if *components == 1 && order.is_none() && mask.is_none() {
        return scan(values, offsets, reduction, kind);
    }
    let place = |component: usize, position: usize| {
        let element = order.map_or(position, |order| order[position] as usize);
        mask.as_ref().is_none_or(|mask| mask[element]).then_some(element * components + component)
    };
    let mut result = values.to_vec();
    for component in 0..*components {
        let fetch = |i| place(component, i).map_or(reduction.identity(), |at| values[at]);
        let column: Vec<T> = (0..values.len() / components).into_par_iter().map(fetch).collect();
        for (position, total) in scan(&column, offsets, reduction, kind).into_iter().enumerate() {
            if let Some(at) = place(component, position) {
                result[at] = total;
            }
        }
    }
    result
}

fn scan<T: Number>(values: &[T], offsets: &[u32], reduction: Reduction, kind: ScanKind) -> Vec<T> {
    let mut result = bytemuck::zeroed_vec(values.len());
    scan_into(Some(values), &mut result, offsets, reduction, kind);
    result
}

/// Scans `source` into `result`, or without one scans `result` in place.
pub(crate) fn scan_into<T: Number>(
    source: Option<&[T]>,
    result: &mut [T],
    offsets: &[u32],
    reduction: Reduction,
    kind: ScanKind,
) {
    let identity = T::IDENTITIES[reduction as usize];
    let is_nan = |a: T::Wide| a.partial_cmp(&a).is_none();
    let min = |a, b| if a < b || is_nan(a) { a } else { b };
    let max = |a, b| if a > b || is_nan(a) { a } else { b };
    match reduction {
        Reduction::Plus => scan_with(source, result, offsets, kind, identity, T::add),
        Reduction::Multiplies => scan_with(source, result, offsets, kind, identity, T::multiply),
        Reduction::Min => scan_with(source, result, offsets, kind, identity, min),
        Reduction::Max => scan_with(source, result, offsets, kind, identity, max),
    }
}

fn scan_with<T: Number>(
    source: Option<&[T]>,
    result: &mut [T],
    offsets: &[u32],
    kind: ScanKind,
    identity: T::Wide,
    combine: impl Fn(T::Wide, T::Wide) -> T::Wide + Sync,
) {
    let heads_in = |start: usize, length: usize| {
        let first_from = |at: usize| offsets.partition_point(|&offset| (offset as usize) < at);
        offsets[first_from(start)..first_from(start + length)]
            .iter()
            .map(move |&offset| offset as usize - start)
    };
    // Eight totals at once, which the compiler turns into vector instructions.
    let reduce = |values: &[T]| {
        let (rows, rest) = values.as_chunks::<8>();
        let lanes = rows.iter().fold([identity; 8], |lanes, row| {
            std::array::from_fn(|i| combine(lanes[i], row[i].widen()))
        });
        lanes.into_iter().chain(rest.iter().map(|value| value.widen())).fold(identity, &combine)
    };
    let tails: Vec<_> = (source.unwrap_or(result).par_chunks(CHUNK).enumerate())
        .map(|(number, chunk)| {
            let head = heads_in(number * CHUNK, chunk.len()).next_back();
            (head.is_some(), reduce(&chunk[head.unwrap_or(0)..]))
        })
        .collect();
    let carries: Vec<_> = (tails.into_iter())
        .scan(identity, |carry, (restarts, tail)| {
            let next = if restarts { tail } else { combine(*carry, tail) };
            Some(std::mem::replace(carry, next))
        })
        .collect();

    let chunks = result.par_chunks_mut(CHUNK).zip(carries).enumerate();
    chunks.for_each(|(number, (chunk, mut total))| {
        if let Some(source) = source {
            chunk.copy_from_slice(&source[number * CHUNK..][..chunk.len()]);
        }
        // With flags there is no branch to mispredict at the end of each short segment.
        let mut is_head = [false; CHUNK];
        heads_in(number * CHUNK, chunk.len()).for_each(|head| is_head[head] = true);
        for (value, is_head) in chunk.iter_mut().zip(is_head) {
            let before = std::hint::select_unpredictable(is_head, identity, total);
            total = combine(before, value.widen());
            *value = T::narrow(if kind == ScanKind::Inclusive { total } else { before });
        }
    });
}
