//! Dedup on the host, step for step as `cuda/primitives/dedup.cu` describes it.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use rayon::prelude::*;

use super::FIELD_WIDTHS;
use crate::Result;
use crate::compute::primitives::sort::cpu::sort;
use crate::compute::primitives::{CHUNK, atomic_view};
use crate::compute::{DedupMethod, Duplicates, Job, Phase};

type Record = [u32; 8];

const EMPTY: u32 = u32::MAX;

/// The record with one bit pattern for both zeros, and one for all NaNs.
#[inline]
fn canonical(record: &Record) -> Record {
    record.map(|bits| match bits & 0x7fff_ffff {
        0 => 0,
        0x7f80_0001.. => 0x7fc0_0000,
        _ => bits,
    })
}

/// The sort takes the low half, and the table the high half.
#[inline]
fn hash(record: &Record) -> u64 {
    record.as_chunks::<2>().0.iter().fold(0, |state: u64, &[low, high]| {
        let word = u64::from(high) << 32 | u64::from(low);
        let product = u128::from(state ^ word ^ 0x2545_f491_4f6c_dd1d) * 0x9e37_79b9_7f4a_7c15;
        (product >> 64) as u64 ^ product as u64
    })
}

pub(crate) fn dedup(
    job: &mut Job,
    records: &[Record],
    method: DedupMethod,
    hash_mask: u32,
) -> Result<Duplicates> {
    let mut first = vec![0; records.len()];
    let shared = atomic_view(&mut first);
    match method {
        DedupMethod::Sort => {
            let key = |index: usize| hash(&canonical(&records[index])) as u32 & hash_mask;
            let sorted = job.time(Phase::Kernel, "sort", || sort(records.len(), key))?;
            job.time(Phase::Kernel, "match_runs", || {
                let strays = match_runs(records, &sorted, shared);
                match_in_table(records, strays.len(), |i| strays[i], u32::MAX, shared);
            })?;
        }
        DedupMethod::Hash => job.time(Phase::Kernel, "table_insert", || {
            match_in_table(records, records.len(), |i| i as u32, hash_mask, shared);
        })?,
    }
    job.time(Phase::Kernel, "renumber", || {
        let is_first = |&index: &u32| first[index as usize] == index;
        let distinct: Vec<u32> = (0..first.len() as u32).into_par_iter().filter(is_first).collect();
        let mut rank = vec![0; first.len()];
        (0..).zip(&distinct).for_each(|(new, &old)| rank[old as usize] = new);
        let old_to_new: Vec<u32> = first.par_iter().map(|&first| rank[first as usize]).collect();
        Duplicates { distinct: distinct.into(), old_to_new: old_to_new.into(), first: first.into() }
    })
}

/// Matches each record to the head of its run of equal hashes, and returns those that differ.
fn match_runs(records: &[Record], sorted: &[[u32; 2]], first: &[AtomicU32]) -> Vec<u32> {
    let match_chunk = |chunk: &[[u32; 2]]| {
        let mut head = sorted[sorted.partition_point(|pair| pair[0] < chunk[0][0])];
        let mut strays = Vec::new();
        for &[key, index] in chunk {
            if key != head[0] {
                head = [key, index];
            }
            if canonical(&records[index as usize]) == canonical(&records[head[1] as usize]) {
                first[index as usize].store(head[1], Relaxed);
            } else {
                strays.push(index);
            }
        }
        strays
    };
    sorted.par_chunks(CHUNK).flat_map_iter(match_chunk).collect()
}

/// Sets `first` for the records `member(0..count)`, among which must be all their equals.
fn match_in_table(
    records: &[Record],
    count: usize,
    member: impl Fn(usize) -> u32 + Sync,
    hash_mask: u32,
    first: &[AtomicU32],
) {
    let mut table = vec![EMPTY; count + count / 2 + 1];
    let table = atomic_view(&mut table);
    let members = || (0..count).into_par_iter().with_min_len(CHUNK).map(&member);
    members().for_each(|index| {
        let record = canonical(&records[index as usize]);
        let hash = u64::from((hash(&record) >> 32) as u32 & hash_mask);
        let mut slot = ((hash * table.len() as u64) >> 32) as usize;
        loop {
            let holder = match table[slot].load(Relaxed) {
                EMPTY => match table[slot].compare_exchange(EMPTY, index, Relaxed, Relaxed) {
                    Ok(_) => break,
                    Err(holder) => holder,
                },
                holder => holder,
            };
            if canonical(&records[holder as usize]) == record {
                if index < holder {
                    table[slot].fetch_min(index, Relaxed);
                }
                break;
            }
            slot = if slot + 1 == table.len() { 0 } else { slot + 1 };
        }
        first[index as usize].store(slot as u32, Relaxed);
    });
    members().for_each(|index| {
        let entry = &first[index as usize];
        entry.store(table[entry.load(Relaxed) as usize].load(Relaxed), Relaxed);
    });
}

pub(crate) fn pack(fields: [(&[u32], Option<&[u32]>); 3], count: usize) -> Vec<Record> {
    let pack_one = |index: usize| {
        let (mut record, mut start) = ([0; 8], 0);
        for ((values, indices), width) in fields.into_iter().zip(FIELD_WIDTHS) {
            let item = indices.map_or(index, |indices| indices[index] as usize);
            if let Some(source) = values.get(item * width..(item + 1) * width) {
                record[start..start + width].copy_from_slice(source);
            }
            start += width;
        }
        record
    };
    (0..count).into_par_iter().map(pack_one).collect()
}
