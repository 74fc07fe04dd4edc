//! Segmented scans over buffers.

pub(crate) mod closures;
pub(super) mod cpu;
pub(super) mod cuda;

use std::ops::Range;

use super::item_count;
use crate::compute::{
    Buffer, Job, MAX_ELEMENTS, Number, Phase, Scalar, ValueType, Writable, with_scalar,
};
use crate::{Result, error::refuse};

/// How a scan combines two values. Integers wrap, and a NaN spreads to all later results.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Reduction {
    /// The sum, starting from 0.
    Plus,
    /// The product, starting from 1.
    Multiplies,
    /// The least, starting from infinity or the largest integer.
    Min,
    /// The greatest, starting from minus infinity or the smallest integer.
    Max,
}

impl Reduction {
    pub(crate) const ALL: [Self; 4] = [Self::Plus, Self::Multiplies, Self::Min, Self::Max];

    /// The value that changes nothing, with which an exclusive scan starts.
    pub fn identity<T: Number>(self) -> T {
        T::narrow(T::IDENTITIES[self as usize])
    }
}

/// Whether an element's result includes the element itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ScanKind {
    /// It does.
    Inclusive,
    /// It covers only the elements before it.
    Exclusive,
}

/// Consecutive runs of elements, each scanned on its own. Runs may be empty.
#[derive(Clone, Debug)]
pub struct Segments {
    offsets: Buffer,
    elements: usize,
}

impl Segments {
    /// Segment `i` is `offsets[i]..offsets[i + 1]`. Fails unless the offsets start at 0, never
    /// fall, and stay below 2³⁰.
    pub fn new(offsets: Vec<u32>) -> Result<Self> {
        if offsets.first() != Some(&0) || !offsets.is_sorted() {
            refuse!("segment offsets must start at 0 and never fall");
        }
        let elements = offsets[offsets.len() - 1] as usize;
        if elements.max(offsets.len()) > MAX_ELEMENTS {
            refuse!("there can be {MAX_ELEMENTS} segments, and as many elements in them");
        }
        Ok(Self::trusted(offsets.into(), elements))
    }

    /// One segment of `elements`.
    pub fn whole(elements: u32) -> Self {
        Self::trusted(vec![0, elements].into(), elements as usize)
    }

    /// For offsets that were built to be valid, and may be on the GPU only.
    pub(crate) fn trusted(offsets: Buffer, elements: usize) -> Self {
        Self { offsets, elements }
    }

    /// Segments of `width` that cover `elements`.
    pub(crate) fn even(job: &mut Job, elements: usize, width: usize) -> Result<Self> {
        let mut offsets = Writable::words(job, elements / width + 1)?;
        crate::compute::passes::lists::count_up(job, elements / width + 1, width, &mut offsets)?;
        Ok(Self::trusted(offsets.freeze(), elements))
    }

    /// The number of segments.
    pub fn count(&self) -> usize {
        self.offsets.byte_len() / 4 - 1
    }

    /// The number of elements in all segments.
    pub fn elements(&self) -> usize {
        self.elements
    }

    /// The `u32` offsets, one more than there are segments.
    pub fn offsets(&self) -> &Buffer {
        &self.offsets
    }

    pub(crate) fn numbers_in(&self, range: Range<u32>) -> Result<Vec<u32>> {
        if range.start > range.end || range.end as usize > self.count() {
            refuse!("{range:?} is not a range within the {} segments", self.count());
        }
        Ok(range.collect())
    }

    /// Ascending, and each once.
    pub(crate) fn numbers_among(&self, list: &[u32]) -> Result<Vec<u32>> {
        let mut numbers = list.to_vec();
        numbers.sort_unstable();
        numbers.dedup();
        match numbers.last() {
            Some(&last) if last as usize >= self.count() => {
                refuse!("segment {last} is listed, but there are only {}", self.count())
            }
            _ => Ok(numbers),
        }
    }

    /// The segments of these numbers, or all of them, with no gaps between.
    pub(crate) fn packed(&self, numbers: Option<&[u32]>) -> Result<Self> {
        let Some(numbers) = numbers else { return Ok(self.clone()) };
        let offsets: &[u32] = self.offsets.host()?;
        let ends = numbers.iter().scan(0, |end, &number| {
            *end += offsets[number as usize + 1] - offsets[number as usize];
            Some(*end)
        });
        Self::new([0].into_iter().chain(ends).collect())
    }
}

/// Scans each segment of `values`, which hold `scalar`. Fails unless the segments cover just as
/// many elements.
///
/// Floats are accumulated in `f64` and rounded once for each result, so a sum of `f32` is off by
/// no more than that rounding and `n · 2⁻⁵³ · Σ|x|`.
pub fn scan(
    job: &mut Job,
    values: &Buffer,
    scalar: Scalar,
    segments: &Segments,
    reduction: Reduction,
    kind: ScanKind,
) -> Result<Buffer> {
    let arrangement = Arrangement { segments, order: None, mask: None };
    scan_arranged(job, values, ValueType::new(scalar, 1), &arrangement, reduction, kind)
}

/// As [`scan`], for as many values as the segments cover, on the side where the job runs.
pub(crate) fn scan_in_place(
    job: &mut Job,
    values: &mut Writable,
    scalar: Scalar,
    segments: &Segments,
    (reduction, kind): (Reduction, ScanKind),
) -> Result<()> {
    if segments.elements == 0 {
        return Ok(());
    }
    if let Some(mut gpu) = job.gpu() {
        let offsets = cuda::Offsets::upload(&mut gpu, segments)?;
        let scanner = cuda::Scanner::new(&gpu, scalar, reduction);
        let address = values.address();
        return scanner.run(&mut gpu, (address, address), segments.elements, offsets, kind);
    }
    let offsets = job.host("segments", &segments.offsets)?;
    job.time(Phase::Kernel, "scan", || {
        with_scalar!(scalar, T => {
            let values = bytemuck::cast_slice_mut::<u8, T>(values.bytes_mut());
            cpu::scan_into(None, values, offsets, reduction, kind);
        });
    })
}

/// The running sums of a whole array of `u32`.
pub(crate) fn sum_in_place(job: &mut Job, words: &mut Writable, kind: ScanKind) -> Result<()> {
    let all = Segments::whole((words.byte_len() / 4) as u32);
    scan_in_place(job, words, Scalar::U32, &all, (Reduction::Plus, kind))
}

/// For each of these `u32` sizes, the sum of those before it.
pub(crate) fn offsets_of(job: &mut Job, sizes: &Buffer) -> Result<Buffer> {
    let all = Segments::whole(sizes.word_count() as u32);
    scan(job, sizes, Scalar::U32, &all, Reduction::Plus, ScanKind::Exclusive)
}

/// Which elements a scan visits, and in what order.
pub(crate) struct Arrangement<'a> {
    pub segments: &'a Segments,
    /// The permutation that makes each segment's elements consecutive, if they are not already.
    pub order: Option<&'a Buffer>,
    /// An element whose mask is zero adds nothing and keeps its value.
    pub mask: Option<(&'a Buffer, Scalar)>,
}

/// Scans each component of `values` on its own. Results go to the place of their element.
pub(crate) fn scan_arranged(
    job: &mut Job,
    values: &Buffer,
    value_type: ValueType,
    arrangement: &Arrangement,
    reduction: Reduction,
    kind: ScanKind,
) -> Result<Buffer> {
    let count = item_count(values, value_type.size())?;
    let covered = arrangement.segments.elements;
    if count != covered {
        refuse!("the segments cover {covered} elements, but there are {count}");
    }
    if let Some(mut gpu) = job.gpu() {
        return cuda::scan_arranged(&mut gpu, values, value_type, arrangement, reduction, kind);
    }
    let offsets = job.host("segments", &arrangement.segments.offsets)?;
    let order = arrangement.order.map(|order| job.host("order", order)).transpose()?;
    let mask = match arrangement.mask {
        Some((mask, scalar)) => Some(with_scalar!(scalar, T => {
            let mask: &[T] = job.host("mask", mask)?;
            job.time(Phase::Kernel, "scan_mask", || cpu::nonzero(mask))?
        })),
        None => None,
    };
    let layout = cpu::Layout { components: value_type.components(), order, mask };
    with_scalar!(value_type.scalar(), T => {
        let values: &[T] = job.host("values", values)?;
        job.time(Phase::Kernel, "scan", || {
            cpu::scan_arranged(values, offsets, &layout, reduction, kind).into()
        })
    })
}
