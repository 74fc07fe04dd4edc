//! Searching, ordering and subtracting arrays of any attribute type, where the job runs.

use rayon::prelude::*;

use crate::Result;
use crate::compute::cuda::unit::COLUMNS;
use crate::compute::{
    Buffer, Channel, Gpu, Grid, Job, Phase, Scalar, ValueType, gather, sort, with_scalar,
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
    fn accepts(self, value: f64) -> bool {
        match self {
            Self::Between(low, high) => (low..=high).contains(&value),
            Self::NotANumber => value.is_nan(),
        }
    }

    fn slots(self) -> [u64; 2] {
        match self {
            Self::Between(low, high) => [low, high].map(f64::to_bits),
            Self::NotANumber => [f64::NAN.to_bits(); 2],
        }
    }
}

impl Column<'_> {
    fn count(&self) -> usize {
        self.values.byte_len() / self.value_type.size()
    }

    fn slots(&self, gpu: &mut Gpu) -> Result<[u64; 5]> {
        let channel = if let Channel::Component(index) = self.channel { index } else { 4 };
        let scalar = self.value_type.scalar() as u64;
        let components = self.value_type.components() as u64;
        Ok([
            gpu.input("values", self.values)?,
            scalar,
            components,
            channel as u64,
            self.count() as u64,
        ])
    }

    /// The first wanted element from `from` on, going round at the end.
    pub fn find_next(&self, job: &mut Job, wanted: Wanted, from: u32) -> Result<Option<u32>> {
        let count = self.count();
        let components = self.value_type.components();
        let element = |steps: usize| (from as usize + steps) % count;
        let steps = match job.gpu() {
            Some(mut gpu) => {
                let steps = gpu.filled(Phase::Allocate, "steps", 4, 0xff)?;
                let slots =
                    [&self.slots(&mut gpu)?[..], &wanted.slots(), &[from.into(), steps.address()]]
                        .concat();
                gpu.launch(&COLUMNS, "find_next", Grid::each(count), &slots)?;
                Some(steps.read::<u32>(0)? as usize).filter(|&steps| steps < count)
            }
            None => with_scalar!(self.value_type.scalar(), T => {
                let values: &[T] = job.host("values", self.values)?;
                let value = |steps| self.channel.of(&values[element(steps) * components..][..components]);
                (0..count).into_par_iter().find_first(|&steps| wanted.accepts(value(steps)))
            }),
        };
        Ok(steps.map(|steps| element(steps) as u32))
    }

    /// All elements by value, with NaN last, and equal ones by index.
    pub fn order(&self, job: &mut Job, descends: bool) -> Result<Buffer> {
        let rising = move |value: f64| {
            let bits = (if descends { -value } else { value } + 0.0).to_bits().cast_signed();
            if value.is_nan() { u64::MAX } else { (bits ^ (bits >> 63 | i64::MIN)).cast_unsigned() }
        };
        let mut order = None;
        for shift in [0, 32] {
            let key = |value| (rising(value) >> shift) as u32;
            let keys =
                self.keys(job, order.as_ref(), ("order_keys", [shift, descends.into()]), key)?;
            let sorted = sort(job, &keys)?.order;
            order = Some(reordered(job, order.as_ref(), sorted)?);
        }
        Ok(order.expect("there were two rounds"))
    }

    /// The elements of `order`, or all, with the wanted ones first; and how many those are.
    pub fn filter(
        &self,
        job: &mut Job,
        order: Option<&Buffer>,
        wanted: Wanted,
    ) -> Result<(Buffer, usize)> {
        let keys = self.keys(job, order, ("filter_keys", wanted.slots()), |value| {
            u32::from(!wanted.accepts(value))
        })?;
        let sorted = sort(job, &keys)?;
        let first_refused =
            Column::of_indices(&sorted.keys).find_next(job, Wanted::Between(1.0, 1.0), 0)?;
        Ok((
            reordered(job, order, sorted.order)?,
            first_refused.map_or(self.count(), |at| at as usize),
        ))
    }

    pub fn of_indices(values: &Buffer) -> Column<'_> {
        Column {
            values,
            value_type: ValueType::new(Scalar::U32, 1),
            channel: Channel::Component(0),
        }
    }

    /// The kernel with its last two arguments does on the GPU what `key` does on the host.
    fn keys(
        &self,
        job: &mut Job,
        order: Option<&Buffer>,
        (kernel, arguments): (&str, [u64; 2]),
        key: impl Fn(f64) -> u32 + Sync,
    ) -> Result<Buffer> {
        let count = self.count();
        let components = self.value_type.components();
        if let Some(mut gpu) = job.gpu() {
            let keys = gpu.allocate(4 * count)?;
            let order = gpu.optional_input("order", order)?;
            let slots = [&self.slots(&mut gpu)?[..], &[order, keys.address()], &arguments].concat();
            return gpu
                .launch(&COLUMNS, kernel, Grid::each(count), &slots)
                .map(|()| Buffer::from_device(keys));
        }
        let order = order.map(|order| job.host::<u32>("order", order)).transpose()?;
        with_scalar!(self.value_type.scalar(), T => {
            let values: &[T] = job.host("values", self.values)?;
            let element = |i: usize| order.map_or(i, |order| order[i] as usize);
            let key_at = |i| key(self.channel.of(&values[element(i) * components..][..components]));
            job.time(Phase::Kernel, kernel, || (0..count).into_par_iter().map(key_at).collect::<Vec<_>>().into())
        })
    }
}

fn reordered(job: &mut Job, earlier: Option<&Buffer>, later: Buffer) -> Result<Buffer> {
    earlier.map_or(Ok(later.clone()), |earlier| gather(job, earlier, 4, &later))
}

/// `a - b`, number by number, for arrays of as many. The result is `f64` unless both are `f32`.
pub(crate) fn subtract(
    job: &mut Job,
    [(a, a_scalar), (b, b_scalar)]: [(&Buffer, Scalar); 2],
) -> Result<(Buffer, Scalar)> {
    let scalar = if [a_scalar, b_scalar] == [Scalar::F32; 2] { Scalar::F32 } else { Scalar::F64 };
    let count = a.byte_len() / a_scalar.size();
    if let Some(mut gpu) = job.gpu() {
        let result = gpu.allocate(count * scalar.size())?;
        let a = gpu.input("a", a)?;
        let b = gpu.input("b", b)?;
        let slots = [
            a,
            a_scalar as u64,
            b,
            b_scalar as u64,
            count as u64,
            (scalar == Scalar::F64).into(),
            result.address(),
        ];
        gpu.launch(&COLUMNS, "subtract", Grid::each(count), &slots)?;
        return Ok((Buffer::from_device(result), scalar));
    }
    fn on_host<A: Copy + Into<f64> + Sync, B: Copy + Into<f64> + Sync>(
        a: &[A],
        b: &[B],
        scalar: Scalar,
    ) -> Buffer {
        let differences = a.par_iter().zip(b).map(|(&a, &b)| a.into() - b.into());
        match scalar {
            Scalar::F32 => differences.map(|exact| exact as f32).collect::<Vec<_>>().into(),
            _ => differences.collect::<Vec<_>>().into(),
        }
    }
    with_scalar!(a_scalar, A => with_scalar!(b_scalar, B => {
        let (a, b) = (job.host::<A>("a", a)?, job.host::<B>("b", b)?);
        job.time(Phase::Kernel, "subtract", || (on_host(a, b, scalar), scalar))
    }))
}
