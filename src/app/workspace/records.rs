//! The timings that the window remembers.

use std::collections::HashMap;

use crate::analysis::Measurement;
use crate::document::Step;
use crate::kernel::Kernel;
use crate::ops::Operator;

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
    runs: HashMap<String, Vec<(f64, String)>>,
    /// By name, each source of a user's kernel that has run. They are numbered from 1.
    revisions: HashMap<String, Vec<Operator>>,
    /// The operator of each measurement.
    measured: Vec<String>,
}

impl Records {
    pub fn note(&mut self, step: &Step) {
        if let Some((invocation, time)) =
            step.recipe.invocations().pop().zip(step.kernel_milliseconds())
        {
            let runs = self.runs.entry(invocation.operator().name().into()).or_default();
            runs.drain(..runs.len().saturating_sub(MOST_RUNS - 1));
            runs.push((time, step.device.clone()));
            self.note_revision(invocation.operator());
        }
    }

    /// Gives its number, if it is a user's kernel.
    fn note_revision(&mut self, operator: &Operator) -> Option<usize> {
        let source = source_of(operator)?;
        let all = self.revisions.entry(operator.name().into()).or_default();
        let known = all.iter().position(|known| source_of(known) == Some(source));
        all.extend(known.is_none().then(|| operator.clone()));
        Some(known.map_or(all.len(), |index| index + 1))
    }

    pub fn note_measurements(&mut self, measurements: Vec<Measurement>, operator: &Operator) {
        let revision = self.note_revision(operator);
        self.measurements
            .extend(measurements.into_iter().map(|own| Measurement { revision, ..own }));
        self.measured.resize(self.measurements.len(), operator.name().into());
    }

    pub fn clear_measurements(&mut self) {
        (self.measurements, self.measured, self.baseline) = Default::default();
    }

    /// The other revisions of a kernel, each with its number, the newest first.
    pub fn other_revisions(&self, own: &Operator) -> Vec<(usize, Operator)> {
        let all = self.revisions.get(own.name()).into_iter().flatten().cloned();
        let mut others =
            Vec::from_iter((1..).zip(all).filter(|other| source_of(&other.1) != source_of(own)));
        others.reverse();
        others
    }

    /// The revision that was timed before that of a measurement, or else written before it, and the
    /// sources of that and of its own.
    pub fn changes_of(&self, measurement: usize) -> Option<(usize, [&str; 2])> {
        let (name, own) = (&self.measured[measurement], self.measurements[measurement].revision?);
        let earlier = self
            .measurements
            .iter()
            .zip(&self.measured)
            .take(measurement)
            .filter(|found| found.1 == name);
        let timed = earlier.filter_map(|found| found.0.revision).rfind(|&other| other != own);
        let other = timed.unwrap_or(own - 1);
        let source =
            |number: usize| source_of(self.revisions.get(name)?.get(number.checked_sub(1)?)?);
        Some((other, [source(other)?, source(own)?]))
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

fn source_of(operator: &Operator) -> Option<&str> {
    operator.kernel().filter(|_| operator.runs_code).map(Kernel::source)
}
