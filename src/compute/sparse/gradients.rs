//! Preconditioned conjugate gradients (Hestenes and Stiefel, 1952).

use glam::DVec4;

use super::multigrid::{Cycle, Hierarchy};
use super::system::in_warps;
use super::vectors::{Vectors, ratio};
use super::{Attempt, Cause, unsolvable};
use crate::compute::passes::sparse;
use crate::compute::{Job, Writable};

/// Multigrid seldom needs a tenth of this. For a large matrix the limit is the root of its rows, as
/// factoring that costs all the more.
const MOST_ITERATIONS: usize = 300;

pub(super) struct Goal {
    /// Of the residual.
    pub norms: DVec4,
    /// For the error, which the preconditioned residual estimates, relative to the largest value.
    pub tolerance: f64,
}

pub(super) struct Descent {
    pub iterations: usize,
    /// A bound on how far a number of `x` has moved. `None` if the goal was not reached.
    pub change: Option<DVec4>,
}

/// `residual` must be that of `x`.
pub(super) fn descend(
    job: &mut Job,
    space: &Vectors,
    hierarchy: &Hierarchy,
    [residual, x]: [&mut Writable; 2],
    goal: Goal,
) -> Attempt<Descent> {
    let (rows, most) = (space.matrix.rows(), MOST_ITERATIONS.max(space.matrix.rows().isqrt()));
    let (mut direction, mut image) = (space.vector(job)?, space.vector(job)?);
    direction.fill(job, "", 0)?;
    let mut cycle = Cycle::new(job, hierarchy, space.width)?;
    let (mut last_products, mut change) = (DVec4::ZERO, DVec4::ZERO);
    for iterations in 0..most {
        let error = cycle.apply(job, residual)?;
        let sizes = space.measure(job, residual, error)?;
        if !sizes.products.is_finite() {
            return unsolvable(Cause::Unconverged, space.largest_row(job, direction)?);
        }
        if sizes.norms.cmple(goal.norms).all()
            && sizes.largest.cmple(goal.tolerance * space.measure(job, residual, x)?.largest).all()
        {
            return Ok(Ok(Descent { iterations, change: Some(change) }));
        }
        space.combine(
            job,
            (ratio(sizes.products, last_products), &mut direction),
            (DVec4::ONE, error),
        )?;
        last_products = sizes.products;
        sparse::multiply(
            job,
            in_warps(rows),
            space.matrix.arrays(),
            space.width,
            &mut direction,
            &mut image,
        )?;
        let along = space.measure(job, &mut image, &mut direction)?;
        if (along.products.min(sizes.products).cmplt(DVec4::ZERO)).any() {
            return unsolvable(Cause::Indefinite, space.largest_row(job, direction)?);
        }
        let step = ratio(sizes.products, along.products);
        change += step * along.largest;
        space.combine(job, (DVec4::ONE, x), (step, &mut direction))?;
        space.combine(job, (DVec4::ONE, residual), (-step, &mut image))?;
    }
    Ok(Ok(Descent { iterations: most, change: None }))
}
