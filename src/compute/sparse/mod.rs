//! Linear systems in the form of a graph Laplacian: conjugate gradients with multigrid on a GPU, and
//! Cholesky's factorisation on the CPU.
//!
//! Either method only proposes a correction. An answer is given out once its true residual, or the
//! next correction, has been seen to be small.

mod cholesky;
mod floating;
mod gradients;
mod multigrid;
mod system;
mod vectors;

use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

pub(crate) use cholesky::Cholesky;
use floating::FloatingParts;
use glam::DVec4;
use multigrid::Hierarchy;
use system::Matrix;
pub(crate) use system::System;
use vectors::Vectors;

use super::passes::sparse;
use super::{Buffer, Job, Subset, Writable};
use crate::Result;

/// Each gains the digits that the method can, so few are enough for any system that has a solution.
const MOST_CORRECTIONS: usize = 6;
/// A factorisation whose residual is this share of the tolerance needs no second look.
const CLEARLY_MET: f64 = 1e-3;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Cause {
    /// These four are not finite, and are numbered as in `sparse.cu`.
    Diagonal,
    Weight,
    RightSide,
    FixedValue,
    Indefinite,
    /// The right side does not sum to zero over a part that nothing anchors.
    Unbalanced,
    Unconverged,
}

/// Why there is no answer. The index is that of a row, or for a weight that of an edge.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Unsolvable {
    pub cause: Cause,
    pub index: u32,
}

/// The outer error is the job's, and the inner one the system's.
type Attempt<T> = Result<std::result::Result<T, Unsolvable>>;

/// As `?`, for both errors of an [`Attempt`].
macro_rules! attempt {
    ($attempt:expr) => {
        match $attempt? {
            Ok(value) => value,
            Err(unsolvable) => return Ok(Err(unsolvable)),
        }
    };
}

fn unsolvable<T>(cause: Cause, index: u32) -> Attempt<T> {
    Ok(Err(Unsolvable { cause, index }))
}

pub(crate) struct Solution {
    pub values: Buffer,
    pub method: &'static str,
    pub iterations: usize,
    /// Relative to the right side, for the worst column.
    pub residual: f64,
}

/// All that depends on the matrix alone.
pub(crate) struct Solver {
    fingerprint: u64,
    /// The first row of each part that nothing anchors.
    pinned: Subset,
    floating: Option<FloatingParts>,
    matrix: Matrix,
    hierarchy: Option<Hierarchy>,
    /// Where there is a hierarchy, this is made only if conjugate gradients do not converge.
    factor: OnceLock<Cholesky>,
}

impl Solver {
    pub fn new(job: &mut Job, system: &System) -> Attempt<Self> {
        attempt!(system.check_finite(job, None, 0));
        let (pinned, floating) = FloatingParts::find(job, system)?;
        let matrix = attempt!(system.reduced(job, &pinned));
        let hierarchy =
            job.takes_gpu_methods().then(|| Hierarchy::new(job, &matrix)).transpose()?;
        let solver = Self {
            fingerprint: system.fingerprint,
            pinned,
            floating,
            matrix,
            hierarchy,
            factor: OnceLock::new(),
        };
        if solver.hierarchy.is_none() {
            attempt!(solver.factor(job));
        }
        Ok(Ok(solver))
    }

    /// `system` must be on the same graph.
    pub fn is_for(&self, system: &System) -> bool {
        self.fingerprint == system.fingerprint
    }

    fn factor(&self, job: &mut Job) -> Attempt<&Cholesky> {
        if let Some(known) = self.factor.get() {
            return Ok(Ok(known));
        }
        let factor = attempt!(Cholesky::of_matrix(job, &self.matrix));
        Ok(Ok(self.factor.get_or_init(|| factor)))
    }

    /// Both arrays have `width` doubles for each row. `start` has the fixed values, and a guess at the
    /// others. The tolerance is for the relative residual, and for the error relative to the largest value.
    pub fn solve(
        &self,
        job: &mut Job,
        system: &System,
        [start, given]: [&Buffer; 2],
        width: usize,
        tolerance: f64,
    ) -> Attempt<Solution> {
        attempt!(system.check_finite(job, Some([start, given]), width));
        let rows = self.matrix.rows();
        let means = match &self.floating {
            Some(floating) => Some(attempt!(floating.excess(job, given, width))),
            None => None,
        };
        let [parts, pins] =
            self.floating.as_ref().map_or([None; 2], |own| [Some(&own.parts), Some(&own.pins)]);
        let space = Vectors::new(job, &self.matrix, width);
        let (mut right_side, mut x) = (space.vector(job)?, space.vector(job)?);
        sparse::prepare(
            job,
            rows,
            system.arrays(),
            &self.pinned,
            start,
            given,
            width,
            parts,
            pins,
            means.as_ref(),
            &mut right_side,
            &mut x,
        )?;
        let (method, iterations, residual) =
            attempt!(self.correct(job, &space, [&mut right_side, &mut x], tolerance));
        let x = x.freeze();
        let means = self.floating.as_ref().map(|own| own.means(job, &x, width)).transpose()?;
        let values = sparse::finished(
            job,
            rows * width,
            system.fixed(),
            start,
            &x,
            width,
            parts,
            means.as_ref(),
        )?;
        Ok(Ok(Solution { values, method, iterations, residual }))
    }

    /// Improves `x` until it will do. Gives the method, its iterations and the relative residual.
    fn correct(
        &self,
        job: &mut Job,
        space: &Vectors,
        [right_side, x]: [&mut Writable; 2],
        tolerance: f64,
    ) -> Attempt<(&'static str, usize, f64)> {
        let mut residual = space.vector(job)?;
        let wanted = space.measure(job, right_side, x)?.norms;
        let mut sizes = space.find_residual(job, right_side, x, &mut residual)?;
        // A guess that is worse than none could be so large that it costs digits.
        let is_useful = sizes.norms.cmplt(wanted);
        if (0..space.width).any(|column| !is_useful.test(column) && sizes.largest[column] > 0.0) {
            space.combine(
                job,
                (DVec4::select(is_useful, DVec4::ONE, DVec4::ZERO), x),
                (DVec4::ZERO, right_side),
            )?;
            sizes = space.find_residual(job, right_side, x, &mut residual)?;
        }
        let mut hierarchy = self.hierarchy.as_ref().filter(|_| self.factor.get().is_none());
        let method = |is_iterative| if is_iterative { "multigrid" } else { "Cholesky" };
        let mut iterations = 0;
        if sizes.norms == DVec4::ZERO {
            return Ok(Ok((method(hierarchy.is_some()), 0, 0.0)));
        }
        for _ in 0..MOST_CORRECTIONS {
            let (change, allowed) = match hierarchy {
                Some(own) => {
                    let goal = gradients::Goal { norms: wanted * tolerance / 2.0, tolerance };
                    let descent =
                        attempt!(gradients::descend(job, space, own, [&mut residual, x], goal));
                    iterations += descent.iterations;
                    hierarchy.take_if(|_| descent.change.is_none());
                    (descent.change, tolerance)
                }
                None => {
                    attempt!(self.factor(job)).solve_in_place(job, &mut residual, space.width)?;
                    iterations += 1;
                    space.combine(job, (DVec4::ONE, x), (DVec4::ONE, &mut residual))?;
                    (Some(space.measure(job, x, &mut residual)?.largest), CLEARLY_MET * tolerance)
                }
            };
            sizes = space.find_residual(job, right_side, x, &mut residual)?;
            let Some(change) = change.filter(|_| sizes.norms.is_finite() && wanted.is_finite())
            else {
                continue;
            };
            // Huge weights may leave a residual that only rounding x makes, and that nothing lessens.
            if (sizes.norms.cmple(wanted * allowed) | change.cmple(sizes.largest * tolerance)).all()
            {
                let relative = vectors::ratio(sizes.norms, wanted).max_element();
                return Ok(Ok((method(hierarchy.is_some()), iterations, relative)));
            }
        }
        unsolvable(Cause::Unconverged, space.largest_row(job, residual)?)
    }

    fn buffers(&self) -> Vec<Buffer> {
        let of_levels = self.hierarchy.iter().flat_map(Hierarchy::buffers);
        self.matrix
            .buffers()
            .into_iter()
            .chain(of_levels)
            .chain(self.factor.get().map(Cholesky::buffer))
            .cloned()
            .collect()
    }
}

/// The latest solvers on one graph. Many algorithms go back and forth between two matrices.
#[derive(Default)]
pub(crate) struct KnownSolvers(Mutex<[Option<Arc<Solver>>; 2]>);

impl KnownSolvers {
    fn lock(&self) -> MutexGuard<'_, [Option<Arc<Solver>>; 2]> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn find(&self, system: &System) -> Option<Arc<Solver>> {
        self.lock().iter().flatten().find(|known| known.is_for(system)).cloned()
    }

    pub fn keep(&self, solver: Solver) -> Arc<Solver> {
        let mut known = self.lock();
        known.swap(0, 1);
        known[0].insert(solver.into()).clone()
    }

    pub fn clear(&self) {
        *self.lock() = Default::default();
    }

    pub fn buffers(&self) -> Vec<Buffer> {
        self.lock().iter().flatten().flat_map(|known| known.buffers()).collect()
    }
}

impl std::fmt::Debug for KnownSolvers {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("KnownSolvers").field(&self.lock().iter().flatten().count()).finish()
    }
}
