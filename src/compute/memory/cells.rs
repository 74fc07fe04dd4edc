//! An array that the closures of a parallel pass can write.

use std::marker::PhantomData;
use std::sync::atomic::{AtomicU32, AtomicU64, Ordering::Relaxed};

use rayon::prelude::*;

use crate::compute::{Scalar, Value};

/// Values that any thread can read, write and add to, indexed by `u32` or by a mesh's handles.
///
/// Each component is atomic on its own. An index past the end panics, as with a slice.
#[derive(Debug)]
pub struct Cells<T, I = u32> {
    /// The components of an `f64` type are in `doubles`, and those of any other in `words`.
    words: Vec<AtomicU32>,
    doubles: Vec<AtomicU64>,
    types: PhantomData<fn(I) -> T>,
}

impl<T: Value, I: Into<u32>> Cells<T, I> {
    const IS_DOUBLE: bool = matches!(T::TYPE.scalar(), Scalar::F64);

    /// `count` zeros.
    pub fn zeroed(count: usize) -> Self {
        let components = count * T::TYPE.components();
        let (words, doubles) = if Self::IS_DOUBLE { (0, components) } else { (components, 0) };
        let words = std::iter::repeat_with(AtomicU32::default).take(words).collect();
        let doubles = std::iter::repeat_with(AtomicU64::default).take(doubles).collect();
        Self { words, doubles, types: PhantomData }
    }

    /// The value at `index`.
    #[inline]
    pub fn get(&self, index: I) -> T {
        self.load(index.into() as usize)
    }

    /// Replaces the value at `index`.
    #[inline]
    pub fn set(&self, index: I, value: T) {
        self.store(index.into() as usize, value);
    }

    /// Adds to the value at `index`, losing nothing that other threads add. Integers wrap.
    #[inline]
    pub fn add(&self, index: I, amount: T) {
        let first = index.into() as usize * T::TYPE.components();
        let amount = [amount];
        if Self::IS_DOUBLE {
            for (at, &part) in (first..).zip(bytemuck::cast_slice::<T, f64>(&amount)) {
                self.doubles[at]
                    .update(Relaxed, Relaxed, |old| (f64::from_bits(old) + part).to_bits());
            }
            return;
        }
        for (at, &part) in (first..).zip(bytemuck::cast_slice::<T, u32>(&amount)) {
            let float_sum = |old| (f32::from_bits(old) + f32::from_bits(part)).to_bits();
            match T::TYPE.scalar() {
                Scalar::F32 => self.words[at].update(Relaxed, Relaxed, float_sum),
                _ => self.words[at].fetch_add(part, Relaxed),
            };
        }
    }

    /// All values.
    pub fn to_vec(&self) -> Vec<T> {
        let count = (self.words.len() + self.doubles.len()) / T::TYPE.components();
        (0..count).into_par_iter().map(|index| self.load(index)).collect()
    }

    #[inline]
    fn load(&self, index: usize) -> T {
        let first = index * T::TYPE.components();
        let mut value = [T::zeroed()];
        if Self::IS_DOUBLE {
            let parts = (first..).zip(bytemuck::cast_slice_mut::<T, u64>(&mut value));
            parts.for_each(|(at, part)| *part = self.doubles[at].load(Relaxed));
        } else {
            let parts = (first..).zip(bytemuck::cast_slice_mut::<T, u32>(&mut value));
            parts.for_each(|(at, part)| *part = self.words[at].load(Relaxed));
        }
        value[0]
    }

    #[inline]
    fn store(&self, index: usize, value: T) {
        let (first, value) = (index * T::TYPE.components(), [value]);
        if Self::IS_DOUBLE {
            let parts = (first..).zip(bytemuck::cast_slice::<T, u64>(&value));
            parts.for_each(|(at, &part)| self.doubles[at].store(part, Relaxed));
        } else {
            let parts = (first..).zip(bytemuck::cast_slice::<T, u32>(&value));
            parts.for_each(|(at, &part)| self.words[at].store(part, Relaxed));
        }
    }
}

impl<T: Value, I: Into<u32>> From<&[T]> for Cells<T, I> {
    fn from(values: &[T]) -> Self {
        let cells = Self::zeroed(values.len());
        values.par_iter().enumerate().for_each(|(index, &value)| cells.store(index, value));
        cells
    }
}
