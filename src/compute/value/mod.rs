//! The Rust types behind each [`ValueType`].

pub(super) mod value_type;

use std::fmt;

use bytemuck::Pod;

use super::{Scalar, ValueType};
use crate::sealed::Sealed;

/// A Rust type that an attribute can hold: a [`Number`], an array of them, a square matrix as an
/// array of its rows, or a glam vector.
///
/// To implement it for a type of your own, lay that out as just the components that `TYPE` names.
pub trait Value: Pod + Send + Sync {
    /// The same type, as data.
    const TYPE: ValueType;
}

/// `f32`, `f64`, `i32` or `u32`, and no other.
pub trait Number: Sealed + Value + PartialOrd + Into<f64> + fmt::Debug {
    /// What scans accumulate in: `f64` for floats, so that long sums do not stall.
    #[doc(hidden)]
    type Wide: Copy + Send + Sync + PartialOrd;
    /// The identities of sum, product, min and max.
    #[doc(hidden)]
    const IDENTITIES: [Self::Wide; 4];
    #[doc(hidden)]
    fn widen(self) -> Self::Wide;
    #[doc(hidden)]
    fn narrow(wide: Self::Wide) -> Self;
    #[doc(hidden)]
    fn add(a: Self::Wide, b: Self::Wide) -> Self::Wide;
    #[doc(hidden)]
    fn multiply(a: Self::Wide, b: Self::Wide) -> Self::Wide;
}

macro_rules! number {
    ($type:ty, $scalar:ident, $wide:ty, $identities:expr, $add:path, $multiply:path) => {
        impl Value for $type {
            const TYPE: ValueType = ValueType::new(Scalar::$scalar, 1);
        }
        impl<const N: usize> Value for [$type; N]
        where
            Self: Pod,
        {
            const TYPE: ValueType = ValueType::new(Scalar::$scalar, N);
        }
        impl Number for $type {
            type Wide = $wide;
            const IDENTITIES: [$wide; 4] = $identities;
            #[inline]
            fn widen(self) -> $wide {
                self.into()
            }
            #[inline]
            fn narrow(wide: $wide) -> Self {
                wide as Self
            }
            #[inline]
            fn add(a: $wide, b: $wide) -> $wide {
                $add(a, b)
            }
            #[inline]
            fn multiply(a: $wide, b: $wide) -> $wide {
                $multiply(a, b)
            }
        }
    };
}

const FLOAT_IDENTITIES: [f64; 4] = [0.0, 1.0, f64::INFINITY, f64::NEG_INFINITY];
number!(f32, F32, f64, FLOAT_IDENTITIES, std::ops::Add::add, std::ops::Mul::mul);
number!(f64, F64, f64, FLOAT_IDENTITIES, std::ops::Add::add, std::ops::Mul::mul);
number!(i32, I32, i32, [0, 1, i32::MAX, i32::MIN], i32::wrapping_add, i32::wrapping_mul);
number!(u32, U32, u32, [0, 1, u32::MAX, u32::MIN], u32::wrapping_add, u32::wrapping_mul);

impl<const N: usize> Value for [[f32; N]; N]
where
    Self: Pod,
{
    const TYPE: ValueType = ValueType::matrix(Scalar::F32, N);
}

impl<const N: usize> Value for [[f64; N]; N]
where
    Self: Pod,
{
    const TYPE: ValueType = ValueType::matrix(Scalar::F64, N);
}

impl Value for glam::Vec2 {
    const TYPE: ValueType = ValueType::new(Scalar::F32, 2);
}

impl Value for glam::Vec3 {
    const TYPE: ValueType = ValueType::new(Scalar::F32, 3);
}

/// Evaluates `$body` with `$T` naming the Rust type of `$scalar`.
macro_rules! with_scalar {
    ($scalar:expr, $T:ident => $body:expr) => {
        with_scalar!($scalar, $T => $body; F32 f32, F64 f64, I32 i32, U32 u32)
    };
    ($scalar:expr, $T:ident => $body:expr; $($variant:ident $type:ty),*) => {
        match $scalar {
            $($crate::compute::Scalar::$variant => {
                type $T = $type;
                $body
            })*
        }
    };
}
pub(crate) use with_scalar;
