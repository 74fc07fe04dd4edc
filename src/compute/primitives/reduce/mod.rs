//! Reductions, computed on the side that holds the data.

pub(super) mod cpu;
pub(super) mod cuda;

use super::item_count;
use crate::compute::{Buffer, Column, Job, Phase, Value, ValueType, with_scalar};
use crate::{Result, error::refuse};

/// One number out of each element.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Channel {
    /// One component; 0 for a scalar.
    Component(usize),
    /// The Euclidean length, which for a matrix is the Frobenius norm.
    Magnitude,
    /// Of a matrix.
    Determinant,
}

impl Channel {
    #[inline]
    pub(crate) fn of<T: Copy + Into<f64>>(self, element: &[T]) -> f64 {
        match self {
            Self::Component(index) => element[index].into(),
            Self::Magnitude => element.iter().map(|&x| x.into() * x.into()).sum::<f64>().sqrt(),
            Self::Determinant => determinant(element),
        }
    }

    /// What users call it, in a value of this type.
    pub(crate) fn name(self, value_type: ValueType) -> String {
        match self {
            Self::Component(index) => value_type.component_name(index),
            Self::Magnitude if value_type.is_number_or_vector() => "magnitude".into(),
            Self::Magnitude => "norm".into(),
            Self::Determinant => "determinant".into(),
        }
    }
}

fn determinant<T: Copy + Into<f64>>(entries: &[T]) -> f64 {
    let rows = entries.len().isqrt();
    let padded = |at: usize| match (at / 4, at % 4) {
        (i, j) if i < rows && j < rows => entries[i * rows + j].into(),
        (i, j) => f64::from(i == j),
    };
    glam::DMat4::from_cols_array(&std::array::from_fn(padded)).determinant()
}

/// A least or greatest value, and the first element that has it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Extreme {
    /// The value.
    pub value: f64,
    /// The element's index.
    pub index: u32,
}

/// What one pass over an array tells. NaN and infinities are counted, and left out of the rest.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Summary {
    /// The least finite value.
    pub min: Option<Extreme>,
    /// The greatest finite value.
    pub max: Option<Extreme>,
    /// The sum of the finite values.
    pub sum: f64,
    /// How many values are finite.
    pub finite: usize,
    /// How many are NaN.
    pub nan: usize,
    /// How many are infinite.
    pub infinite: usize,
}

impl Summary {
    /// The mean of the finite values; `None` if there are none.
    pub fn mean(&self) -> Option<f64> {
        (self.finite > 0).then(|| self.sum / self.finite as f64)
    }

    pub(crate) fn merge(self, other: Self) -> Self {
        let best = |a: Option<Extreme>, b: Option<Extreme>, sign: f64| match (a, b) {
            (Some(a), Some(b)) if (sign * b.value, b.index) < (sign * a.value, a.index) => Some(b),
            _ => a.or(b),
        };
        Self {
            min: best(self.min, other.min, 1.0),
            max: best(self.max, other.max, -1.0),
            sum: self.sum + other.sum,
            finite: self.finite + other.finite,
            nan: self.nan + other.nan,
            infinite: self.infinite + other.infinite,
        }
    }
}

/// Summarizes one channel of `values`. A CUDA job does so on the GPU if that has the array.
///
/// Fails if `value_type` has no such channel, or the array is no whole number of such values.
pub fn summarize(
    job: &mut Job,
    values: &Buffer,
    value_type: ValueType,
    channel: Channel,
) -> Result<Summary> {
    let count = checked_count(values, value_type, channel)?;
    if channel == Channel::Determinant {
        let numbers = Column { values, value_type, channel }.numbers(job)?;
        return summarize(job, &numbers, f64::TYPE, Channel::Component(0));
    }
    if let Some(mut gpu) = job.gpu().filter(|_| values.is_on_device()) {
        return cuda::summarize(&mut gpu, values, count, value_type, channel);
    }
    with_scalar!(value_type.scalar(), T => {
        let values: &[T] = job.host("values", values)?;
        let components = value_type.components();
        job.time(Phase::Kernel, "summarize", || cpu::summarize(values, components, channel))
    })
}

/// How many values of one channel fall into each of `bins` equal parts of `range`, as `u32`. The
/// last bin includes its upper end; values outside the range, and NaN, are not counted. A CUDA job
/// counts on the GPU if that has the array.
///
/// Fails as [`summarize`] does, and unless `range` is finite and in order and `bins` is 1 to 2²⁰.
pub fn histogram(
    job: &mut Job,
    values: &Buffer,
    value_type: ValueType,
    channel: Channel,
    range: [f64; 2],
    bins: usize,
) -> Result<Buffer> {
    let count = checked_count(values, value_type, channel)?;
    if !(1..=MOST_BINS).contains(&bins) {
        refuse!("a histogram can have 1 to {MOST_BINS} bins, not {bins}");
    }
    if !(range[0] <= range[1] && range.iter().all(|end| end.is_finite())) {
        refuse!("a histogram needs a finite range, not {} to {}", range[0], range[1]);
    }
    if channel == Channel::Determinant {
        let numbers = Column { values, value_type, channel }.numbers(job)?;
        return histogram(job, &numbers, f64::TYPE, Channel::Component(0), range, bins);
    }
    let bins = Bins::new(range, bins);
    if let Some(mut gpu) = job.gpu().filter(|_| values.is_on_device()) {
        return cuda::histogram(&mut gpu, values, count, value_type, channel, bins);
    }
    with_scalar!(value_type.scalar(), T => {
        let values = job.host::<T>("values", values)?;
        let components = value_type.components();
        let tally = || cpu::histogram(values, components, channel, bins).into();
        job.time(Phase::Kernel, "histogram", tally)
    })
}

pub(crate) const MOST_BINS: usize = 1 << 20;

/// Equal parts of a range. `reduce.cu` finds a value's bin by the same arithmetic.
#[derive(Clone, Copy)]
pub(crate) struct Bins {
    pub range: [f64; 2],
    pub count: usize,
    /// A power of two that keeps the arithmetic from overflowing.
    pub scale: f64,
}

impl Bins {
    fn new(range: [f64; 2], count: usize) -> Self {
        let is_huge = range.iter().any(|end| end.abs() > 1e290);
        Self { range, count, scale: if is_huge { 2f64.powi(-64) } else { 1.0 } }
    }

    /// Multiplies before dividing, so that an integer on a border is in the upper bin.
    #[inline]
    pub fn holding(self, value: f64) -> Option<usize> {
        let [low, high, at] = [self.range[0], self.range[1], value].map(|x| x * self.scale);
        let bin = ((at - low) * self.count as f64 / (high - low)) as usize;
        (self.range[0]..=self.range[1]).contains(&value).then_some(bin.min(self.count - 1))
    }
}

fn checked_count(values: &Buffer, value_type: ValueType, channel: Channel) -> Result<usize> {
    if matches!(channel, Channel::Component(index) if index >= value_type.components()) {
        refuse!("{value_type} has no such component");
    }
    if channel == Channel::Determinant && value_type.rows().is_none() {
        refuse!("{value_type} is no matrix, and has no determinant");
    }
    item_count(values, value_type.size())
}
