//! The suite's work on plain arrays: a copy to measure the others by, dedup, scans and atomics.

use std::collections::HashMap;

use rayon::prelude::*;

use super::passes::{time_kernel, unchecked};
use super::row::{Timer, Work};
use crate::Result;
use crate::compute::{
    Buffer, DedupMethod, Job, Reduction, Scalar, ScanKind, Segments, Writable, dedup, scan,
};
use crate::mesh::{Attribute, Domain, Mesh};

/// The same well-mixed bits for the same index in every run. `benches/peers.cu` has them too.
fn noise(index: usize) -> u32 {
    let once = (index as u64 + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    ((once ^ once >> 32).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) as u32
}

fn noises(count: usize) -> impl IndexedParallelIterator<Item = u32> {
    (0..count).into_par_iter().map(noise)
}

pub(super) fn copy(timer: &mut Timer, elements: usize) -> Result<()> {
    let work = Work::new("copy", elements, 8 * elements);
    let words: Vec<_> = noises(elements).collect();
    let mut source = Writable::unfilled(timer.job, "source", 4 * elements)?;
    source.load(timer.job, "source", &words.into())?;
    let mut target = Writable::zeroed(timer.job, "target", 4 * elements)?;
    target.overwrite(timer.job, "copy", &source)?;
    let copied = target.to_host(timer.job, "target")?;
    let words: &[u32] = copied.host()?;
    work.check(elements, |index| words[index] == noise(index))?;
    timer.on_backend(work, |job| target.overwrite(job, "copy", &source))
}

/// Of the mesh's corners, as packed vertices.
pub(super) fn dedups(timer: &mut Timer, mesh: &Mesh) -> Result<()> {
    let positions = mesh.positions().values::<[f32; 3]>()?;
    let corners = mesh.topology().faces().as_flattened();
    let packed = |&vertex: &u32| {
        let [x, y, z] = positions[vertex as usize];
        [x, y, z, 0., 0., 0., 0., 0.]
    };
    let records = Buffer::from(corners.par_iter().map(packed).collect::<Vec<_>>());
    let mut numbers =
        HashMap::with_capacity_and_hasher(positions.len(), foldhash::fast::FixedState::default());
    let number = |&vertex: &u32| {
        let next = numbers.len() as u32;
        *numbers.entry(positions[vertex as usize].map(|x| (x + 0.0).to_bits())).or_insert(next)
    };
    let expected: Vec<u32> = corners.iter().map(number).collect();

    for (name, method) in
        [("dedup by sort", DedupMethod::Sort), ("dedup by hash table", DedupMethod::Hash)]
    {
        let work = Work::new(name, corners.len(), 36 * corners.len() + 4 * numbers.len());
        let found = dedup(timer.job, &records, method)?.old_to_new;
        let found: &[u32] = found.host()?;
        work.check(corners.len(), |corner| found[corner] == expected[corner])?;
        timer.on_backend(work, |job| dedup(job, &records, method))?;
    }
    Ok(())
}

pub(super) fn scans(timer: &mut Timer, elements: usize) -> Result<()> {
    let values = Buffer::from(
        noises(elements).map(|bits| (bits >> 8) as f32 / 16_777_216.0).collect::<Vec<_>>(),
    );
    type LengthOf = fn(u32) -> u32;
    let cuts: [(&str, LengthOf); 4] = [
        ("scan", |_| u32::MAX),
        ("scan, segments of 6", |bits| 1 + bits % 11),
        ("scan, segments of 1,000", |bits| 1 + bits % 1999),
        // Mostly short or empty; a rare one holds some millions.
        ("scan, mixed segments", |bits| {
            if bits % 65_536 == 0 { bits >> 9 } else { (bits >> 24) >> (bits % 9) }
        }),
    ];
    for (name, length_of) in cuts {
        let mut offsets = vec![0u32];
        while let Some(&end) = offsets.last().filter(|&&end| (end as usize) < elements) {
            offsets.push(end.saturating_add(length_of(noise(offsets.len()))).min(elements as u32));
        }
        let work = Work::new(name, elements, 8 * elements + 4 * offsets.len());
        let segments = Segments::new(offsets)?;
        let run = |job: &mut Job| {
            scan(job, &values, Scalar::F32, &segments, Reduction::Plus, ScanKind::Inclusive)
        };
        check_sums(&work, values.host()?, segments.offsets().host()?, run(timer.job)?.host()?)?;
        timer.on_backend(work, run)?;
    }
    Ok(())
}

fn check_sums(work: &Work, values: &[f32], offsets: &[u32], found: &[f32]) -> Result<()> {
    let mut starts = offsets.iter().peekable();
    let mut total = 0.0;
    work.check(values.len(), |index| {
        while starts.next_if(|&&start| start as usize == index).is_some() {
            total = 0.0;
        }
        total += f64::from(values[index]);
        (f64::from(found[index]) - total).abs() <= total * f64::from(f32::EPSILON)
    })
}

/// Each element adds one to an entry of a small macro property.
pub(super) fn tally(timer: &mut Timer, elements: usize) -> Result<()> {
    const SOURCE: &str = "In<Vertex, uint32_t> key; Macro<uint32_t, 64> counts;
        FOR_EACH(V, v) { counts[key[v]] += 1; }";
    let keys: Vec<_> = noises(elements).map(|bits| bits % 64).collect();
    let mut expected = [0; 64];
    for &key in &keys {
        expected[key as usize] += 1;
    }
    let mut cloud = Mesh::new(bytemuck::zeroed_vec(elements), Vec::new())?;
    cloud.insert(Attribute::new(Domain::Vertex, "key", keys))?;
    let work = Work::new("+= into 64 entries", elements, 4 * elements);
    time_kernel(timer, work, &unchecked("tally", SOURCE)?, &[], &cloud, |work, result| {
        let counts: &[u32] = result.macro_property("counts")?.values()?;
        work.check(64, |entry| counts[entry] == expected[entry])
    })
}
