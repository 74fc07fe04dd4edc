//! Searching, ordering and subtracting arrays of any attribute type, where the job runs.

use crate::Result;
use crate::compute::passes::columns;
use crate::compute::{
    Buffer, Channel, Job, Scalar, Summary, ValueType, Writable, gather, sort, summarize,
};

/// One number of each element of an array.
#[derive(Clone, Copy)]
pub(crate) struct Column<'a> {
    pub values: &'a Buffer,
    pub value_type: ValueType,
    pub channel: Channel,
}

/// Which numbers are wanted.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Wanted {
    /// From the first to the second, both included.
    Between(f64, f64),
    /// NaN.
    NotANumber,
}

impl Wanted {
    /// As `columns.cu` takes it.
    fn range(self) -> [f64; 2] {
        match self {
            Self::Between(low, high) if low <= high => [low, high],
            Self::Between(..) => [1.0, 0.0],
            Self::NotANumber => [f64::NAN; 2],
        }
    }
}

impl<'a> Column<'a> {
    /// Of an array of single numbers.
    pub fn of(values: &'a Buffer, scalar: Scalar) -> Self {
        Self { values, value_type: ValueType::new(scalar, 1), channel: Channel::Component(0) }
    }

    pub fn count(self) -> usize {
        self.values.byte_len() / self.value_type.size()
    }

    /// As an array of `f64`.
    pub fn numbers(self, job: &mut Job) -> Result<Buffer> {
        columns::number(job, self.count(), self)
    }

    /// The first three components of each element less `origin`, times `scale`, as `f32`. Those that it
    /// lacks are zero.
    pub fn vectors(self, job: &mut Job, origin: [f64; 3], scale: f64) -> Result<Buffer> {
        let mut vectors = Writable::zeros(job, 3 * self.count())?;
        for (axis, shift) in origin.into_iter().enumerate().take(self.value_type.components()) {
            let own = Self { channel: Channel::Component(axis), ..self };
            columns::put_axis(job, self.count(), own, axis, shift, scale, &mut vectors)?;
        }
        Ok(vectors.freeze())
    }

    pub fn summary(self, job: &mut Job) -> Result<Summary> {
        summarize(job, self.values, self.value_type, self.channel)
    }

    /// The first wanted element from `from` on, going round at the end.
    pub fn find_next(self, job: &mut Job, wanted: Wanted, from: u32) -> Result<Option<u32>> {
        let (count, from, [low, high]) = (self.count(), from as usize, wanted.range());
        let mut steps = Writable::nones(job, 1)?;
        columns::find_next(job, count, self, count, low, high, from, &mut steps)?;
        let steps = steps.word(0)? as usize;
        Ok((steps < count).then(|| ((from + steps) % count) as u32))
    }

    /// All elements by value, with NaN last, and equal ones by index.
    pub fn order(self, job: &mut Job, descends: bool) -> Result<Buffer> {
        let mut order = None;
        for shift in [0, 32] {
            let keys =
                columns::order_key(job, self.count(), self, order.as_ref(), shift, descends)?;
            let sorted = sort(job, &keys)?.order;
            order = Some(reordered(job, order.as_ref(), sorted)?);
        }
        Ok(order.expect("there were two rounds"))
    }

    /// The wanted elements of `order`, or of all.
    pub fn filter(self, job: &mut Job, order: Option<&Buffer>, wanted: Wanted) -> Result<Buffer> {
        let [low, high] = wanted.range();
        let places = columns::is_wanted(job, self.count(), self, order, low, high)?.list(job)?;
        reordered(job, order, places)
    }
}

fn reordered(job: &mut Job, earlier: Option<&Buffer>, later: Buffer) -> Result<Buffer> {
    earlier.map_or(Ok(later.clone()), |earlier| gather(job, earlier, 4, &later))
}

/// `a - b`, number by number, for arrays of as many. The result is `f64` unless both are `f32`.
pub(crate) fn subtract(job: &mut Job, [a, b]: [Column; 2]) -> Result<(Buffer, Scalar)> {
    let is_double = [a, b].iter().any(|found| found.value_type.scalar() != Scalar::F32);
    let scalar = if is_double { Scalar::F64 } else { Scalar::F32 };
    let mut result = Writable::unfilled(job, "the difference", a.count() * scalar.size())?;
    columns::subtract(job, a.count(), a, b, is_double, &mut result)?;
    Ok((result.freeze(), scalar))
}
