//! Reductions, computed on the side that holds the data.

use super::{Buffer, Job, Phase, ValueType, cpu, cuda, item_count, with_scalar};
use crate::{Result, error::refuse};

/// One number out of each element.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Channel {
    /// One component; 0 for a scalar.
    Component(usize),
    /// The Euclidean length.
    Magnitude,
}

impl Channel {
    #[inline]
    pub(crate) fn of<T: Copy + Into<f64>>(self, element: &[T]) -> f64 {
        match self {
            Self::Component(index) => element[index].into(),
            Self::Magnitude => element.iter().map(|&x| x.into() * x.into()).sum::<f64>().sqrt(),
        }
    }
}

/// A least or greatest value, and the first element that has it.
#[derive(Clone, Copy, Debug, PartialEq)]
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
    /// The mean of the finite values.
    pub fn mean(&self) -> Option<f64> {
        (self.finite > 0).then(|| self.sum / self.finite as f64)
    }

    pub(super) fn merge(self, other: Self) -> Self {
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
pub fn summarize(
    job: &mut Job,
    values: &Buffer,
    value_type: ValueType,
    channel: Channel,
) -> Result<Summary> {
    let count = item_count(values, value_type.size())?;
    if matches!(channel, Channel::Component(index) if index >= value_type.components()) {
        refuse!("{value_type} has no such component");
    }
    if let Some(mut gpu) = job.gpu().filter(|_| values.is_on_device()) {
        return cuda::reduce::summarize(&mut gpu, values, count, value_type, channel);
    }
    with_scalar!(value_type.scalar(), T => {
        let values: &[T] = job.host("values", values)?;
        let components = value_type.components();
        job.time(Phase::Kernel, "summarize", || cpu::reduce::summarize(values, components, channel))
    })
}
