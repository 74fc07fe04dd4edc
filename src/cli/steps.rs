//! Opening a file and applying operators, with progress and warnings on standard error.

use std::fmt::Write;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};
use serde::Serialize;

use super::arguments::{Input, Options};
use crate::compute::{Backend, Job, Progress, Timing};
use crate::document::{Document, Source, State, Step, format, summed};
use crate::ops::Invocation;
use crate::{Finding, Result};

pub(super) fn parse(attachments: &[String], operators: &[String]) -> Result<Vec<Invocation>> {
    let attaching = |text: &String| match text.split_once('=') {
        Some((name, file)) => Invocation::attaching(file.as_ref(), Some(name)),
        None => Invocation::attaching(text.as_ref(), None),
    };
    attachments.iter().map(attaching).chain(operators.iter().map(|text| text.parse())).collect()
}

/// Runs `work` with a job. On a terminal, work that takes a while gets a progress bar. What
/// kernels print goes to standard error.
pub(super) fn watched<T>(backend: &Backend, work: impl FnOnce(&mut Job) -> Result<T>) -> Result<T> {
    let progress = &Progress::default();
    let (running, finished) = mpsc::channel::<()>();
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

pub(super) fn warn(warning: &str) {
    eprintln!("warning: {warning}");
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
            let time = format::milliseconds(*milliseconds);
            _ = writeln!(text, "  {:<10} {name:<34} {time:>13}  {}", phase.name(), clock.name());
        }
        text
    }
}

/// The mesh after the last step. Those in between are let go, as nothing can be undone here.
pub(super) struct Applied {
    pub backend: Backend,
    pub document: Document,
    /// Of what was done in this process.
    pub costs: Vec<Cost>,
    pub findings: Vec<Found>,
}

/// A step's warning, or what verifying it showed.
#[derive(Serialize)]
pub(super) struct Found {
    pub step: usize,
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
        apply: fn(&mut Job, &Invocation, &State) -> Result<Step>,
        input: Input,
        options: Options,
    ) -> Result<Self> {
        let operators = parse(&input.attachments, &input.operators)?;
        let backend = options.backend.open()?;
        let source = Source::File(input.file);
        let safeguards = options.safeguards();
        let (mut document, timings) =
            watched(&backend, |job| Ok((Document::open(job, &source)?, job.finish()?)))?;
        document.budget = 0;
        if options.trust {
            document.trust();
        }
        let mut applied = Self { backend, document, costs: Vec::new(), findings: Vec::new() };
        if applied.document.scene_path.is_some() {
            let label = format!("open {}", source.name());
            applied.costs.push(Cost { label, device: Backend::Cpu.device_name(), timings });
        } else {
            applied.note(0);
        }
        if options.replay {
            watched(&applied.backend, |job| applied.document.replay(job, &safeguards))?;
            for index in 1..=applied.document.position() {
                applied.note(index);
            }
        }
        for operator in operators {
            let operator = operator.with_safeguards(safeguards.clone());
            let step =
                watched(&applied.backend, |job| apply(job, &operator, &applied.document.state()))?;
            applied.document.push(step);
            applied.note(applied.document.position());
        }
        Ok(applied)
    }

    fn note(&mut self, index: usize) {
        let Step { label, warnings, notes, differences, timings, device, .. } =
            self.document.steps()[index].clone();
        for warning in &warnings {
            warn(&warning.message);
        }
        for (kind, findings) in
            [("warning", warnings), ("note", notes), ("difference", differences)]
        {
            self.findings.extend(findings.into_iter().map(
                |Finding { message, element, .. }| {
                    let (domain, index) =
                        element.map(|(domain, index)| (domain.name(), index)).unzip();
                    Found { step: self.costs.len(), kind, message, domain, index }
                },
            ));
        }
        self.costs.push(Cost { label, device, timings });
    }
}
