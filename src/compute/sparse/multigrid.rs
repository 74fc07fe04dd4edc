//! The levels of multigrid, and the V-cycle over them. `multigrid.cu` has the method.

use super::Matrix;
use super::system::in_warps;
use crate::Result;
use crate::compute::passes::{lists, multigrid, sparse};
use crate::compute::{Buffer, Graph, Job, Lists, Writable, offsets_of};

/// These leave few rows without a root.
const ELECTIONS: usize = 4;
/// Two steps of Jacobi's method, as the inverse roots of Chebyshev's polynomial for the upper part of
/// the spectrum.
const STEPS: [f64; 2] = [1.15, 3.2];

struct Level {
    matrix: Matrix,
    /// What the smoother multiplies each row by.
    inverses: Buffer,
    /// Each row's in the next level, and the rows of each of those.
    aggregates: Buffer,
    members: Lists,
}

/// From the finest level on.
pub(super) struct Hierarchy(Vec<Level>);

impl Hierarchy {
    pub fn new(job: &mut Job, finest: &Matrix) -> Result<Self> {
        let mut levels = vec![Level::new(job, finest.clone())?];
        // Rows that no longer find each other are left to the smoother.
        while let Some(last) = levels
            .last()
            .filter(|last| (1..=last.matrix.rows() * 9 / 10).contains(&last.coarse_rows()))
        {
            let matrix = last.coarsened(job)?;
            levels.push(Level::new(job, matrix)?);
        }
        Ok(Self(levels))
    }

    pub fn buffers(&self) -> impl Iterator<Item = &Buffer> {
        self.0.iter().flat_map(|level| {
            let own =
                [&level.inverses, &level.aggregates, &level.members.offsets, &level.members.items];
            level.matrix.buffers().into_iter().chain(own)
        })
    }
}

impl Level {
    fn new(job: &mut Job, matrix: Matrix) -> Result<Self> {
        let (rows, arrays) = (matrix.rows(), matrix.arrays());
        let (mut inverses, mut strong) =
            (Writable::words(job, 2 * rows)?, Writable::words(job, 2 * rows)?);
        let mut roots = multigrid::survey(job, rows, arrays, &mut inverses, &mut strong)?;
        let strong = strong.freeze();
        for round in 1..=ELECTIONS {
            roots = multigrid::elect(job, rows, arrays, &strong, &roots)?;
            roots = multigrid::join(job, rows, arrays, &strong, &roots, round == ELECTIONS)?;
        }
        let mut is_joined = Writable::zeros(job, rows)?;
        multigrid::mark_joined(job, rows, &roots, &mut is_joined)?;
        let roots = multigrid::adopt(job, rows, arrays, &strong, &roots, &is_joined.freeze())?;
        let own = lists::is_own(job, rows, &roots)?;
        let aggregates = multigrid::aggregate(job, rows, &roots, &own)?;
        let members = Lists::by_key(job, own.count()?, &aggregates)?;
        Ok(Self { matrix, inverses: inverses.freeze(), aggregates, members })
    }

    fn coarse_rows(&self) -> usize {
        self.members.offsets.word_count() - 1
    }

    fn coarsened(&self, job: &mut Job) -> Result<Matrix> {
        let (fine, rows) = (self.matrix.arrays(), self.coarse_rows());
        let entries = self.matrix.neighbours.items.word_count();
        let (mut from, mut to) = (Writable::words(job, entries)?, Writable::words(job, entries)?);
        multigrid::list_ties(job, self.matrix.rows(), fine, &self.aggregates, &mut from, &mut to)?;
        let ties = Lists::grouped(job, rows, &from.freeze(), (1, 0), Some(&to.freeze()))?;
        let counts = lists::count_distinct(job, rows + 1, &ties)?;
        let offsets = offsets_of(job, &counts)?;
        let entries = offsets.item::<u32>(rows)? as usize;
        let (mut items, mut weights) =
            (Writable::words(job, entries)?, Writable::zeros(job, 2 * entries)?);
        multigrid::list_distinct(job, rows, &ties, &offsets, &mut items)?;
        let neighbours = Lists { offsets, items: items.freeze() };
        let diagonal = multigrid::add_up(
            job,
            rows,
            &self.members,
            fine,
            &self.aggregates,
            &neighbours,
            &mut weights,
        )?;
        Ok(Matrix { neighbours, weights: weights.freeze(), diagonal })
    }
}

/// The preconditioner, with its scratch memory.
pub(super) struct Cycle<'a> {
    /// First, as it points into the arrays.
    graph: Option<Graph>,
    levels: &'a [Level],
    width: usize,
    /// For each level its result, a spare vector, and the right side of the next.
    vectors: Vec<[Writable; 3]>,
}

impl<'a> Cycle<'a> {
    pub fn new(job: &mut Job, Hierarchy(levels): &'a Hierarchy, width: usize) -> Result<Self> {
        let mut vector = |rows: usize| Writable::words(job, 2 * width * rows);
        let of_level = |level: &Level| {
            Ok([
                vector(level.matrix.rows())?,
                vector(level.matrix.rows())?,
                vector(level.coarse_rows())?,
            ])
        };
        Ok(Self {
            graph: None,
            levels,
            width,
            vectors: levels.iter().map(of_level).collect::<Result<_>>()?,
        })
    }

    /// About the inverse of the matrix times `right_side`, which must be the same array at each call.
    pub fn apply(&mut self, job: &mut Job, right_side: &mut Writable) -> Result<&mut Writable> {
        let Self { graph, levels, width, vectors } = self;
        job.replay(graph, |job| descend(job, levels, vectors, *width, right_side))?;
        Ok(&mut vectors[0][0])
    }
}

fn descend(
    job: &mut Job,
    levels: &[Level],
    vectors: &mut [[Writable; 3]],
    width: usize,
    right_side: &mut Writable,
) -> Result<()> {
    let ([level, coarser @ ..], [[x, spare, next], others @ ..]) = (levels, vectors) else {
        return Ok(());
    };
    let (rows, matrix, inverses) = (level.matrix.rows(), level.matrix.arrays(), &level.inverses);
    multigrid::start(job, rows, inverses, STEPS[0], width, right_side, spare)?;
    let warps = in_warps(rows);
    multigrid::smooth(job, warps, matrix, inverses, STEPS[1], width, right_side, spare, x)?;
    if !coarser.is_empty() {
        sparse::find_residual(job, warps, matrix, width, right_side, x, spare)?;
        multigrid::restrict_to(
            job,
            in_warps(level.coarse_rows()),
            &level.members,
            width,
            spare,
            next,
        )?;
        descend(job, coarser, others, width, next)?;
        multigrid::prolong(job, rows, &level.aggregates, width, &mut others[0][0], x)?;
    }
    multigrid::smooth(job, warps, matrix, inverses, STEPS[1], width, right_side, x, spare)?;
    multigrid::smooth(job, warps, matrix, inverses, STEPS[0], width, right_side, spare, x)
}
