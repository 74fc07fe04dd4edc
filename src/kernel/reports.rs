//! How a kernel's loops and solves went.

use serde::Serialize;

use crate::domain::plural;

/// The latest run of one `REPEAT`.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct LoopReport {
    /// Of the `REPEAT`, from 1.
    pub line: usize,
    /// How many turns it took.
    pub turns: u32,
    /// How many it was allowed.
    pub most: u32,
    /// Whether its condition held at the end.
    pub is_met: bool,
    /// The entries of macro properties in its condition.
    pub series: Vec<Series>,
}

/// One value at the end of each turn.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Series {
    /// As the condition spells it.
    pub name: String,
    /// Each iteration, from 0, with its value. Of a long loop there are at most 4,096, evenly spaced,
    /// and the last.
    pub points: Vec<(u32, f64)>,
}

/// All runs of one `SOLVE`.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct SolveReport {
    /// Of the `SOLVE`, from 1.
    pub line: usize,
    /// `multigrid` or `Cholesky`, for the latest.
    pub method: &'static str,
    /// How often it ran.
    pub solves: usize,
    /// How many of those had to set up a new matrix.
    pub set_ups: usize,
    /// The steps of conjugate gradients and the substitutions, in all.
    pub iterations: usize,
    /// The largest final residual, relative to the right side.
    pub residual: f64,
}

impl SolveReport {
    /// Counts another run of the same `SOLVE`.
    pub(crate) fn add(&mut self, other: &Self) {
        (self.line, self.method) = (other.line, other.method);
        self.solves += other.solves;
        self.set_ups += other.set_ups;
        self.iterations += other.iterations;
        self.residual = self.residual.max(other.residual);
    }
}

impl std::fmt::Display for LoopReport {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} of at most {} turns", self.turns, self.most)?;
        let mut ends = self.series.iter().filter_map(|own| Some((&own.name, own.points.last()?.1)));
        ends.try_for_each(|(name, value)| write!(f, ", {name} {value:.2e}"))
    }
}

impl std::fmt::Display for SolveReport {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self { method, solves, set_ups, iterations, residual, .. } = *self;
        let set_up = if set_ups == 0 { "set-up kept".into() } else { plural(set_ups, "set-up") };
        let runs = if solves == 1 { String::new() } else { format!(" in {solves} solves") };
        write!(
            f,
            "{method}, {set_up}, {}{runs}, residual {residual:.1e}",
            plural(iterations, "iteration")
        )
    }
}
