//! Segmented scans over buffers.

use super::{Buffer, Job, Number, Phase, Scalar, ValueType, cpu, cuda, item_count, with_scalar};
use crate::{Result, error::refuse};

/// How a scan combines two values. Integers wrap, and a NaN spreads to all later results.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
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
    /// Segment `i` is `offsets[i]..offsets[i + 1]`. Offsets start at 0 and never fall.
    pub fn new(offsets: Vec<u32>) -> Result<Self> {
        if offsets.first() != Some(&0) || !offsets.is_sorted() {
            refuse!("segment offsets must start at 0 and never fall");
        }
        let elements = offsets[offsets.len() - 1] as usize;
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
}

/// Scans each segment of `values`.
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
    let (count, covered) = (item_count(values, value_type.size())?, arrangement.segments.elements);
    if count != covered {
        refuse!("the segments cover {covered} elements, but there are {count}");
    }
    if let Some(mut gpu) = job.gpu() {
        return cuda::scan::scan_arranged(
            &mut gpu,
            values,
            value_type,
            arrangement,
            reduction,
            kind,
        );
    }
    let offsets = job.host("segments", &arrangement.segments.offsets)?;
    let order = arrangement.order.map(|order| job.host("order", order)).transpose()?;
    let mask = match arrangement.mask {
        Some((mask, scalar)) => Some(with_scalar!(scalar, T => {
            let mask: &[T] = job.host("mask", mask)?;
            job.time(Phase::Kernel, "scan_mask", || cpu::scan::nonzero(mask))?
        })),
        None => None,
    };
    let layout = cpu::scan::Layout { components: value_type.components(), order, mask };
    with_scalar!(value_type.scalar(), T => {
        let values: &[T] = job.host("values", values)?;
        job.time(Phase::Kernel, "scan", || {
            cpu::scan::scan_arranged(values, offsets, &layout, reduction, kind).into()
        })
    })
}
