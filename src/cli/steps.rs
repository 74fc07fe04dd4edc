//! Opening a file and applying operators, with progress and warnings on standard error.

use std::fmt::Write;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};

use serde::Serialize;

use super::arguments::{Input, Options};
use crate::compute::{Backend, Job, Progress, Timing};
use crate::document::{Lineage, Source, Step, format, summed};
use crate::mesh::{AttributeId, Mesh};
use crate::ops::Invocation;
use crate::{Finding, Result};

pub(super) fn parse(operators: &[String]) -> Result<Vec<Invocation>> {
    operators.iter().map(|text| text.parse()).collect()
}

/// Runs `work` with a job. On a terminal, work that takes a while gets a progress bar. What
/// kernels print goes to standard error.
pub(super) fn watched<T>(backend: &Backend, work: impl FnOnce(&mut Job) -> Result<T>) -> Result<T> {
    let (progress, (running, finished)) = (&Progress::default(), mpsc::channel::<()>());
    std::thread::scope(|scope| {
        scope.spawn(move || {
            let style =
                ProgressStyle::with_template("{bar:24} {wide_msg}").expect("a valid template");
            let bar = ProgressBar::new(1000).with_style(style);
            while finished.recv_timeout(Duration::from_millis(200))
                == Err(RecvTimeoutError::Timeout)
            {
                let (stage, share) = progress.stage();
                bar.set_position((share.unwrap_or(0.0) * 1000.0) as u64);
                bar.set_message(stage);
            }
            bar.finish_and_clear();
        });
        let _running = running;
        let result = work(&mut Job::watched(backend, progress));
        let printed = progress.take_printed();
        if !printed.is_empty() {
            eprintln!("{}", printed.trim_end_matches('\n'));
        }
        result
    })
}

pub(super) fn warn<'a>(warnings: impl IntoIterator<Item = &'a String>) {
    warnings.into_iter().for_each(|warning| eprintln!("warning: {warning}"));
}

/// What one step cost.
pub(super) struct Cost {
    pub label: String,
    pub device: String,
    pub timings: Vec<Timing>,
}

impl Cost {
    pub fn table(&self) -> String {
        let mut text = format!("{}, on {}\n", self.label, self.device);
        for Timing { phase, name, milliseconds, clock } in &summed(&self.timings) {
            let (phase, time, clock) =
                (phase.name(), format::milliseconds(*milliseconds), clock.name());
            _ = writeln!(text, "  {phase:<10} {name:<34} {time:>13}  {clock}");
        }
        text
    }
}

/// The mesh after the last step. Earlier meshes are let go, as nothing can be undone here.
pub(super) struct Applied {
    pub backend: Backend,
    pub mesh: Mesh,
    /// The latest result that is still there.
    pub result: Option<AttributeId>,
    pub costs: Vec<Cost>,
    pub findings: Vec<Found>,
    pub lineage: Lineage,
}

/// A step's warning, or what verifying it showed.
#[derive(Serialize)]
pub(super) struct Found {
    step: usize,
    pub kind: &'static str,
    pub message: String,
    domain: Option<&'static str>,
    index: Option<u32>,
}

impl Applied {
    pub fn new(input: Input, options: Options) -> Result<Self> {
        Self::by(Step::apply, input, options)
    }

    pub fn by(
        apply: fn(&mut Job, &Invocation, &Mesh) -> Result<Step>,
        input: Input,
        options: Options,
    ) -> Result<Self> {
        let (operators, backend) = (parse(&input.operators)?, options.backend.open()?);
        let opened = watched(&backend, |job| Step::open(job, &Source::File(input.file)))?;
        let mut applied = Self {
            backend,
            mesh: opened.mesh.clone(),
            result: None,
            costs: Vec::new(),
            findings: Vec::new(),
            lineage: opened.lineage.clone(),
        };
        applied.take(opened);
        let safeguards = options.safeguards();
        for operator in operators {
            let operator = operator.with_safeguards(safeguards.clone());
            applied.take(watched(&applied.backend, |job| apply(job, &operator, &applied.mesh))?);
        }
        Ok(applied)
    }

    fn take(&mut self, mut step: Step) {
        step.follow(&self.lineage);
        self.result = step.worth_showing(self.result.as_ref());
        let Step { label, mesh, warnings, notes, timings, device, lineage, .. } = step;
        warn(warnings.iter().map(|warning| &warning.message));
        for (kind, findings) in [("warning", warnings), ("difference", notes)] {
            self.findings.extend(findings.into_iter().map(|Finding { message, element }| {
                let (domain, index) = element.map(|(domain, index)| (domain.name(), index)).unzip();
                Found { step: self.costs.len(), kind, message, domain, index }
            }));
        }
        (self.mesh, self.lineage) = (mesh, lineage);
        self.costs.push(Cost { label, device, timings });
    }
}
