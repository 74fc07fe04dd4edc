//! The sparse Cholesky factorisation, by faer, on the host.

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::cholesky::llt::factor::LltError;
use faer::sparse::linalg::cholesky::{
    LltRef, SymbolicCholesky, SymbolicCholeskyRaw, SymmetricOrdering, factorize_symbolic_cholesky,
};
use faer::sparse::{SparseColMatRef, SymbolicSparseColMatRef};
use faer::{Conj, MatMut, Par, Side};
use rayon::prelude::*;

use super::{Attempt, Cause, Matrix, unsolvable};
use crate::compute::{Buffer, Job, Phase, Writable, require_memory};
use crate::{Error, Result};

pub(crate) struct Cholesky {
    pattern: SymbolicCholesky<u32>,
    values: Buffer,
}

impl Cholesky {
    /// Of a symmetric matrix. `row_of` gives the entries of a row up to the diagonal, by column, each
    /// column once.
    pub fn new<I: Iterator<Item = (u32, f64)>>(
        rows: usize,
        row_of: impl Fn(usize) -> I,
    ) -> Attempt<Self> {
        let (mut offsets, mut columns, mut entries) = (vec![0], Vec::new(), Vec::new());
        for row in 0..rows {
            for (column, entry) in row_of(row) {
                columns.push(column);
                entries.push(entry);
            }
            offsets.push(columns.len() as u32);
        }
        // The rows of the lower triangle are the columns of the upper.
        let places = SymbolicSparseColMatRef::new_checked(rows, rows, &offsets, None, &columns);
        Self::of_upper(SparseColMatRef::new(places, &entries))
    }

    fn of_upper(matrix: SparseColMatRef<u32, f64>) -> Attempt<Self> {
        let too_large =
            |cause| Error::Invalid(format!("the matrix is too large to be factored ({cause})"));
        let pattern = factorize_symbolic_cholesky(
            matrix.symbolic(),
            Side::Upper,
            SymmetricOrdering::Amd,
            Default::default(),
        )
        .map_err(too_large)?;
        let scratch =
            pattern.factorize_numeric_llt_scratch::<f64>(Par::rayon(0), Default::default());
        require_memory(8 * pattern.len_val() + scratch.size_bytes(), "the factor of the matrix")?;
        let (mut values, mut scratch) = (vec![0.0; pattern.len_val()], MemBuffer::new(scratch));
        let stack = MemStack::new(&mut scratch);
        let factored = pattern.factorize_numeric_llt(
            &mut values,
            matrix,
            Side::Upper,
            Default::default(),
            Par::rayon(0),
            stack,
            Default::default(),
        );
        if let Err(LltError::NonPositivePivot { index }) = factored {
            // faer's method for small matrices counts from 1, and the other from 0.
            let place =
                index - usize::from(matches!(pattern.raw(), SymbolicCholeskyRaw::Simplicial(_)));
            return unsolvable(
                Cause::Indefinite,
                pattern.perm().map_or(place as u32, |order| order.arrays().0[place]),
            );
        }
        Ok(Ok(Self { pattern, values: values.into() }))
    }

    pub(super) fn of_matrix(job: &mut Job, matrix: &Matrix) -> Attempt<Self> {
        let offsets: &[u32] = job.host("the matrix", &matrix.neighbours.offsets)?;
        let neighbours: &[u32] = job.host("the matrix", &matrix.neighbours.items)?;
        let weights: &[f64] = job.host("the matrix", &matrix.weights)?;
        let diagonal: &[f64] = job.host("the matrix", &matrix.diagonal)?;
        let row_of = |row: usize| {
            let own = offsets[row] as usize..offsets[row + 1] as usize;
            let sum = diagonal[row] + weights[own.clone()].iter().sum::<f64>();
            let before =
                own.filter(move |&at| (neighbours[at] as usize) < row && weights[at] != 0.0);
            before.map(|at| (neighbours[at], -weights[at])).chain([(row as u32, sum)])
        };
        job.on_host("Cholesky factorisation", |_| Self::new(matrix.rows(), row_of))
    }

    /// Turns right sides into solutions. There are `width` of them, which lie row by row.
    pub fn solve(&self, numbers: &mut [f64], width: usize) -> Result<()> {
        let sides = MatMut::from_row_major_slice_mut(numbers, self.pattern.nrows(), width);
        let factor = LltRef::new(&self.pattern, self.values.host::<f64>()?);
        // One substitution has too little to share out, but the columns are independent.
        sides.par_col_partition_mut(width.min(rayon::current_num_threads())).for_each(|own| {
            let mut scratch =
                MemBuffer::new(self.pattern.solve_in_place_scratch::<f64>(own.ncols(), Par::Seq));
            factor.solve_in_place_with_conj(Conj::No, own, Par::Seq, MemStack::new(&mut scratch));
        });
        Ok(())
    }

    /// The same for an array on the job's side.
    pub(super) fn solve_in_place(
        &self,
        job: &mut Job,
        array: &mut Writable,
        width: usize,
    ) -> Result<()> {
        if !job.is_on_gpu() {
            return self.solve(bytemuck::cast_slice_mut(array.bytes_mut()), width);
        }
        let mut numbers = array.to_host(job, "the residual")?.host::<f64>()?.to_vec();
        job.time(Phase::Kernel, "substitution", || self.solve(&mut numbers, width))??;
        array.load(job, "the correction", &numbers.into())
    }

    pub(super) fn buffer(&self) -> &Buffer {
        &self.values
    }
}
