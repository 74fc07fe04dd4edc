//! How each kind of argument fills the slots of the C++ type that takes it.

use super::{Call, Lists, Subset};
use crate::Result;
use crate::compute::{Buffer, Channel, Column, Writable};

pub(super) trait Argument {
    fn push(self, call: &mut Call) -> Result<()>;
}

macro_rules! argument {
    ($type:ty, |$value:pat_param, $call:ident| $body:expr) => {
        impl Argument for $type {
            fn push(self, $call: &mut Call) -> Result<()> {
                let $value = self;
                $body
            }
        }
    };
}

impl Call<'_> {
    fn extend<const N: usize>(&mut self, slots: [u64; N]) -> Result<()> {
        self.slots.extend(slots);
        Ok(())
    }
}

argument!(&Buffer, |buffer, call| {
    let address = match call.job.gpu() {
        Some(mut gpu) => call.inputs.push_mut(gpu.copy_of("an array", buffer)?).address(),
        None => call.job.host::<u8>("an array", buffer)?.as_ptr().expose_provenance() as u64,
    };
    call.extend([address, buffer.byte_len() as u64])
});
argument!(Option<&Buffer>, |buffer, call| match buffer {
    Some(buffer) => buffer.push(call),
    None => call.extend([0; 2]),
});
argument!(&mut Writable, |array, call| call.extend([array.address(), array.byte_len() as u64]));
argument!(&Subset, |subset, call| Some(subset).push(call));
argument!(Option<&Subset>, |subset, call| {
    [subset.map(|found| &found.bits), subset.map(|found| &found.totals)].push(call)
});
argument!(&Lists, |lists, call| [Some(&lists.offsets), Some(&lists.items)].push(call));
argument!(&(Option<Buffer>, usize), |(vertices, width), call| {
    vertices.as_ref().push(call).and_then(|()| width.push(call))
});
argument!(Column<'_>, |Column { values, value_type, channel }, call| {
    let channel = match channel {
        Channel::Component(index) => index as u64,
        Channel::Magnitude => u64::MAX,
        Channel::Determinant => u64::MAX - 1,
    };
    values.push(call)?;
    call.extend([value_type.scalar() as u64, value_type.components() as u64, channel])
});
argument!(Option<Column<'_>>, |column, call| match column {
    Some(column) => column.push(call),
    None => call.extend([0; 5]),
});
argument!(&[Buffer; 3], |arrays, call| arrays.iter().try_for_each(|one| one.push(call)));
argument!([usize; 2], |numbers, call| call.extend(numbers.map(|number| number as u64)));
argument!(bool, |flag, call| call.extend([flag.into()]));
argument!(usize, |number, call| call.extend([number as u64]));
argument!(f64, |number, call| [number].push(call));
argument!(glam::DVec2, |vector, call| vector.to_array().push(call));
argument!(glam::DVec3, |vector, call| vector.to_array().push(call));
argument!(glam::DVec4, |vector, call| vector.to_array().push(call));
argument!(glam::DMat3, |matrix, call| matrix.transpose().to_cols_array().push(call));

impl<const N: usize> Argument for [Option<&Buffer>; N] {
    fn push(self, call: &mut Call) -> Result<()> {
        self.into_iter().try_for_each(|buffer| buffer.push(call))
    }
}

impl<const N: usize> Argument for &mut [Writable; N] {
    fn push(self, call: &mut Call) -> Result<()> {
        self.iter_mut().try_for_each(|array| array.push(call))
    }
}

impl<const N: usize> Argument for [f64; N] {
    fn push(self, call: &mut Call) -> Result<()> {
        call.extend(self.map(f64::to_bits))
    }
}

impl<A: Argument, B: Argument, C: Argument> Argument for (A, B, C) {
    fn push(self, call: &mut Call) -> Result<()> {
        self.0.push(call)?;
        self.1.push(call)?;
        self.2.push(call)
    }
}
