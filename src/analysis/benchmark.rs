//! The same work again and again, after its one-off costs have been paid.

use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use super::time_in;
use crate::Result;
use crate::compute::{Clock, Job, Phase, Timing};

const WARM_UP_RUNS: usize = 3;
/// Without a count of repeats, they go on until the median is known to within this share of itself,
const PRECISION: f64 = 0.005;
/// judged from at least so many runs; or else for this long, within these bounds.
const CONVINCING_RUNS: usize = 30;
const PATIENCE: Duration = Duration::from_secs(2);
const REPEATS: std::ops::RangeInclusive<usize> = 7..=1000;

/// Times in milliseconds, over all repeats.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Statistics {
    pub median: f64,
    pub min: f64,
    pub max: f64,
    /// The distance between the quartiles.
    pub spread: f64,
}

impl Statistics {
    pub fn of(times: impl Iterator<Item = f64>) -> Self {
        let mut times: Vec<_> = times.collect();
        times.sort_by(f64::total_cmp);
        let quantile = |share: f64| {
            let place = share * (times.len() - 1) as f64;
            (times[place.floor() as usize] + times[place.ceil() as usize]) / 2.0
        };
        Self {
            median: quantile(0.5),
            min: quantile(0.0),
            max: quantile(1.0),
            spread: quantile(0.75) - quantile(0.25),
        }
    }
}

/// All stretches of one phase and name in a run, taken together.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Part {
    pub phase: Phase,
    pub name: String,
    pub clock: Clock,
    pub calls: usize,
    pub ms: Statistics,
}

#[derive(Clone, Debug)]
pub struct Benchmark {
    pub repeats: usize,
    /// Whether more repeats would hardly move the median.
    pub is_settled: bool,
    /// The sum of each run's kernels.
    pub kernel_ms: Statistics,
    /// Each whole run, by the host's clock.
    pub wall_ms: Statistics,
    pub timings: Vec<Part>,
}

struct Run {
    timings: Vec<Timing>,
    wall_ms: f64,
}

impl Benchmark {
    /// Times `work`, and gives what it returned last. `repeats` must not be zero.
    pub fn run<T>(
        job: &mut Job,
        repeats: Option<usize>,
        mut work: impl FnMut(&mut Job) -> Result<T>,
    ) -> Result<(Self, T)> {
        let mut once = || -> Result<_> {
            let start = Instant::now();
            let result = work(job)?;
            let timings = job.finish()?;
            Ok((result, Run { timings, wall_ms: start.elapsed().as_secs_f64() * 1e3 }))
        };
        for _ in 0..WARM_UP_RUNS {
            once()?;
        }
        let start = Instant::now();
        let mut runs = Vec::new();
        loop {
            let (result, run) = once()?;
            runs.push(run);
            let has_waited = start.elapsed() > PATIENCE && runs.len() >= *REPEATS.start();
            let is_enough = has_waited || runs.len() >= *REPEATS.end() || is_settled(&runs);
            if repeats.map_or(is_enough, |repeats| runs.len() >= repeats) {
                return Ok((Self::summarize(&runs), result));
            }
        }
    }

    fn summarize(runs: &[Run]) -> Self {
        let mut timings = Vec::<Part>::new();
        for &Timing { phase, ref name, clock, .. } in &runs[0].timings {
            match timings.iter_mut().find(|part| (part.phase, &part.name) == (phase, name)) {
                Some(part) => part.calls += 1,
                None => {
                    let is_part = |timing: &&Timing| (timing.phase, &timing.name) == (phase, name);
                    let sum = |run: &Run| {
                        run.timings.iter().filter(is_part).map(|t| t.milliseconds).sum()
                    };
                    let ms = Statistics::of(runs.iter().map(sum));
                    timings.push(Part { phase, name: name.clone(), clock, calls: 1, ms });
                }
            }
        }

        Self {
            repeats: runs.len(),
            is_settled: is_settled(runs),
            kernel_ms: kernel_totals(runs),
            wall_ms: Statistics::of(runs.iter().map(|run| run.wall_ms)),
            timings,
        }
    }
}

fn kernel_totals(runs: &[Run]) -> Statistics {
    Statistics::of(runs.iter().map(|run| time_in(Phase::Kernel, &run.timings).unwrap_or(0.0)))
}

/// By the notch of a box plot, which is about a 95% interval for the median.
fn is_settled(runs: &[Run]) -> bool {
    let Statistics { median, spread, .. } = kernel_totals(runs);
    runs.len() >= CONVINCING_RUNS
        && 1.58 * spread / (runs.len() as f64).sqrt() <= PRECISION * median
}
