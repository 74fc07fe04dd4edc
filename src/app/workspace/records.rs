//! The timings that the window remembers.

use crate::analysis::Measurement;
use crate::document::Step;

/// Runs of one operator that its plot remembers.
const MOST_RUNS: usize = 100;

/// The adapter's time for the latest frame.
#[derive(Default)]
pub struct FrameTime {
    pub milliseconds: Option<f64>,
    pub adapter: String,
}

/// What has been timed since the window opened.
#[derive(Default)]
pub struct Records {
    pub frame: FrameTime,
    pub measurements: Vec<Measurement>,
    /// An index into the measurements.
    pub baseline: Option<usize>,
    /// By operator: each run's kernel time, and what ran it.
    runs: std::collections::HashMap<String, Vec<(f64, String)>>,
}

impl Records {
    pub fn note(&mut self, step: &Step) {
        if let Some((invocation, time)) =
            step.recipe.invocations().pop().zip(step.kernel_milliseconds())
        {
            let runs = self.runs.entry(invocation.operator().name().into()).or_default();
            runs.drain(..runs.len().saturating_sub(MOST_RUNS - 1));
            runs.push((time, step.device.clone()));
        }
    }

    pub fn runs_of(&self, operator: &str) -> &[(f64, String)] {
        self.runs.get(operator).map_or(&[], Vec::as_slice)
    }

    /// As CSV, or as `bench --json` has them.
    pub fn export(&self, as_csv: bool) -> String {
        let baseline = self.baseline.map(|index| &self.measurements[index]);
        let records: Vec<_> = self.measurements.iter().map(|found| found.json(baseline)).collect();
        if as_csv {
            Measurement::csv(&records)
        } else {
            format!("{:#}\n", serde_json::json!({ "benchmarks": records }))
        }
    }
}
