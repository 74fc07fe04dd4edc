//! A system's matrix as it is given, and without the rows whose values are known.

use super::{Attempt, Cause, unsolvable};
use crate::Result;
use crate::compute::passes::sparse;
use crate::compute::{Buffer, Job, Lists, Subset, Writable};

/// As `System` in `sparse.cu`.
pub(crate) struct System {
    neighbours: Lists,
    /// The edge to each neighbour.
    edges: Buffer,
    /// The diagonal and the edges' weights as `f64`, and a flag for each row that is fixed.
    values: [Buffer; 3],
    /// Of those values, and of the method that the job takes. A kernel writes them anew at each run,
    /// so no id could tell that they are the same.
    pub(super) fingerprint: u64,
}

impl System {
    pub fn new(
        job: &mut Job,
        neighbours: Lists,
        edges: Buffer,
        values: [Buffer; 3],
    ) -> Result<Self> {
        let mut fingerprint = u64::from(job.takes_gpu_methods());
        for (salt, words) in values.iter().enumerate() {
            fingerprint =
                fingerprint.wrapping_add(sparse::hash_word(job, words.word_count(), words, salt)?);
        }
        Ok(Self { neighbours, edges, values, fingerprint })
    }

    pub(super) fn arrays(&self) -> (&Lists, &Buffer, &[Buffer; 3]) {
        (&self.neighbours, &self.edges, &self.values)
    }

    pub(super) fn fixed(&self) -> &Buffer {
        &self.values[2]
    }

    pub(super) fn rows(&self) -> usize {
        self.fixed().word_count()
    }

    /// Looks at the numbers that the free rows use. `vectors` are the start and the right side.
    pub(super) fn check_finite(
        &self,
        job: &mut Job,
        vectors: Option<[&Buffer; 2]>,
        width: usize,
    ) -> Attempt<()> {
        let ([start, right_side], mut first) =
            (vectors.map_or([None; 2], |both| both.map(Some)), Writable::nones(job, 2)?);
        sparse::find_not_finite(
            job,
            self.rows(),
            self.arrays(),
            start,
            right_side,
            width,
            &mut first,
        )?;
        let [index, cause]: [u32; 2] = first.freeze().item(0)?;
        let causes = [Cause::Diagonal, Cause::Weight, Cause::RightSide, Cause::FixedValue];
        causes.get(cause as usize).map_or(Ok(Ok(())), |&cause| unsolvable(cause, index))
    }

    /// With the identity in the rows that are fixed or `pinned`.
    pub(super) fn reduced(&self, job: &mut Job, pinned: &Subset) -> Attempt<Matrix> {
        let mut weights = Writable::zeros(job, 2 * self.edges.word_count())?;
        let mut diagonal = Writable::words(job, 2 * self.rows())?;
        let negative =
            sparse::reduce(job, self.rows(), self.arrays(), pinned, &mut weights, &mut diagonal)?;
        if let Some(row) = negative.first(job)? {
            return unsolvable(Cause::Indefinite, row);
        }
        Ok(Ok(Matrix {
            neighbours: self.neighbours.clone(),
            weights: weights.freeze(),
            diagonal: diagonal.freeze(),
        }))
    }
}

/// As `SparseMatrix` in `sparse.cuh`.
#[derive(Clone)]
pub(super) struct Matrix {
    pub neighbours: Lists,
    /// For each of those.
    pub weights: Buffer,
    pub diagonal: Buffer,
}

impl Matrix {
    pub fn arrays(&self) -> (&Lists, &Buffer, &Buffer) {
        (&self.neighbours, &self.weights, &self.diagonal)
    }

    pub fn rows(&self) -> usize {
        self.diagonal.byte_len() / 8
    }

    pub fn buffers(&self) -> [&Buffer; 4] {
        [&self.neighbours.offsets, &self.neighbours.items, &self.weights, &self.diagonal]
    }
}

/// The count for a pass that uses `sum_over` in `sparse.cuh`.
pub(super) fn in_warps(rows: usize) -> usize {
    rows.next_multiple_of(32)
}
