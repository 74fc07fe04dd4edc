//! Arithmetic on vectors that have up to four columns, each of which is a problem of its own.

use glam::DVec4;

use super::Matrix;
use super::system::in_warps;
use crate::Result;
use crate::compute::passes::sparse;
use crate::compute::{Channel, Job, Scalar, ValueType, Writable, summarize};

/// The partial sums that the host adds up, at most, and the fewest rows that a thread takes.
const MOST_PARTS: usize = 2048;
const LEAST_ROWS: usize = 8;

/// For each column of two vectors.
#[derive(Clone, Copy, Default)]
pub(super) struct Sizes {
    pub products: DVec4,
    /// Of the first.
    pub norms: DVec4,
    /// The largest size of a number of the second.
    pub largest: DVec4,
}

/// Zero for a column that has nothing to divide by.
pub(super) fn ratio(a: DVec4, b: DVec4) -> DVec4 {
    DVec4::select(b.cmpgt(DVec4::ZERO), a / b, DVec4::ZERO)
}

/// The vectors that one matrix acts on.
pub(super) struct Vectors<'a> {
    pub matrix: &'a Matrix,
    pub width: usize,
    shares: usize,
}

impl<'a> Vectors<'a> {
    pub fn new(job: &Job, matrix: &'a Matrix, width: usize) -> Self {
        let lanes = Self::lanes(job);
        let shares = lanes * matrix.rows().div_ceil(lanes * LEAST_ROWS).clamp(1, MOST_PARTS);
        Self { matrix, width, shares }
    }

    /// The threads that leave one partial sum.
    fn lanes(job: &Job) -> usize {
        if job.is_on_gpu() { 32 } else { 1 }
    }

    /// With arbitrary contents.
    pub fn vector(&self, job: &mut Job) -> Result<Writable> {
        Writable::words(job, 2 * self.width * self.matrix.rows())
    }

    /// Waits for the GPU.
    pub fn measure(&self, job: &mut Job, a: &mut Writable, b: &mut Writable) -> Result<Sizes> {
        let count = self.shares / Self::lanes(job) * self.width;
        let mut parts = Writable::words(job, 6 * count)?;
        sparse::measure(
            job,
            self.shares,
            self.shares,
            self.matrix.rows(),
            self.width,
            a,
            b,
            &mut parts,
        )?;
        let mut sizes = Sizes::default();
        for (at, [product, square, largest]) in
            parts.freeze().read::<[f64; 3]>(0..count)?.into_iter().enumerate()
        {
            let column = at % self.width;
            sizes.products[column] += product;
            sizes.norms[column] += square;
            sizes.largest[column] = sizes.largest[column].max(largest);
        }
        Ok(Sizes { norms: sizes.norms.map(f64::sqrt), ..sizes })
    }

    /// Gives the norms of the residual, and the largest numbers of `x`.
    pub fn find_residual(
        &self,
        job: &mut Job,
        right_side: &mut Writable,
        x: &mut Writable,
        residual: &mut Writable,
    ) -> Result<Sizes> {
        sparse::find_residual(
            job,
            in_warps(self.matrix.rows()),
            self.matrix.arrays(),
            self.width,
            right_side,
            x,
            residual,
        )?;
        self.measure(job, residual, x)
    }

    /// Sets the first to the weighted sum of both.
    pub fn combine(
        &self,
        job: &mut Job,
        (keep, y): (DVec4, &mut Writable),
        (scale, x): (DVec4, &mut Writable),
    ) -> Result<()> {
        sparse::combine(job, self.matrix.rows(), self.width, keep, y, scale, x)
    }

    pub fn largest_row(&self, job: &mut Job, vector: Writable) -> Result<u32> {
        let value_type = ValueType::new(Scalar::F64, self.width);
        Ok(summarize(job, &vector.freeze(), value_type, Channel::Magnitude)?
            .max
            .map_or(0, |found| found.index))
    }
}
