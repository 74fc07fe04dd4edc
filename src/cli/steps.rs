//! Opening a file and applying operators, with progress and warnings on standard error.

use std::fmt::Write;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};
use serde::Serialize;

use super::arguments::{Input, Options};
use crate::analysis::{Measurement, format, summed};
use crate::compute::{Backend, Timing};
use crate::document::{
    Addition, Command, Document, History, MeshId, Meshes, Mode, Reply, Seek, Source, Step, Tasks,
    check_name,
};
use crate::kernel::{LoopReport, SolveReport};
use crate::ops::Invocation;
use crate::{Error, Finding, Result};

pub(super) fn parse(attachments: &[String], operators: &[String]) -> Result<Vec<Invocation>> {
    let attaching = |text: &String| match text.split_once('=') {
        Some((name, file)) => Invocation::attaching(file.as_ref(), Some(name)),
        None => Invocation::attaching(text.as_ref(), None),
    };
    attachments.iter().map(attaching).chain(operators.iter().map(|text| text.parse())).collect()
}

/// Each is `NAME=FILE`, or a file that is called by its stem.
pub(super) fn parse_meshes(texts: &[String]) -> Result<Vec<Addition>> {
    let mut all = Vec::<Addition>::new();
    for text in texts {
        let (name, file) =
            text.split_once('=').map_or((None, &**text), |(name, file)| (Some(name), file));
        let usage = |cause: String| Error::Usage(format!("--mesh {text}: {cause}"));
        name.map(check_name).transpose().map_err(|error| usage(error.to_string()))?;
        if name.is_some() && all.iter().any(|earlier| earlier.name.as_deref() == name) {
            return Err(usage("that name is given twice".into()));
        }
        all.push(Addition { name: name.map(String::from), ..Source::File(file.into()).into() });
    }
    Ok(all)
}

pub(super) fn warn(warning: &str) {
    eprintln!("warning: {warning}");
}

/// What one step cost.
#[derive(Default)]
pub(super) struct Cost {
    pub label: String,
    pub device: String,
    pub timings: Vec<Timing>,
    pub loops: Vec<LoopReport>,
    pub solves: Vec<SolveReport>,
}

impl Cost {
    pub fn table(&self) -> String {
        let mut text = format!("{}, on {}\n", self.label, self.device);
        for Timing { phase, name, milliseconds, clock } in &summed(&self.timings) {
            let time = format::milliseconds(*milliseconds);
            _ = writeln!(text, "  {:<10} {name:<34} {time:>13}  {}", phase.name(), clock.name());
        }
        for report in &self.loops {
            _ = writeln!(text, "  {:<10} line {}: {report}", "REPEAT", report.line);
        }
        for report in &self.solves {
            _ = writeln!(text, "  {:<10} line {}: {report}", "SOLVE", report.line);
        }
        text
    }
}

/// The mesh after the last step. Those in between are let go, as nothing can be undone here.
pub(super) struct Applied {
    pub backend: Backend,
    document: Document,
    /// The meshes that `--mesh` gave.
    pub given: Vec<MeshId>,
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
    pub fn new(input: Input, options: Options, mode: Mode) -> Result<Self> {
        let operators = parse(&input.attachments, &input.operators)?;
        let others = parse_meshes(&input.meshes)?;
        let mut document = Document::new(options.backend, options.safeguards(), Tasks::new(drop));
        document.budget = 0;
        let mut applied = Self {
            backend: options.backend.open()?,
            document,
            given: Vec::new(),
            costs: Vec::new(),
            findings: Vec::new(),
        };
        applied.execute(Command::Open(Source::File(input.file)))?;
        let own = applied.meshes().entries().len();
        for other in others {
            applied.execute(Command::Add(other))?;
        }
        applied.given = applied.meshes().entries()[own..].iter().map(|entry| entry.id).collect();
        if options.trust {
            applied.execute(Command::Trust)?;
        }
        if options.replay {
            applied.execute(Command::Replay)?;
            let steps = applied.history().steps()[1..].to_vec();
            steps.into_iter().for_each(|step| applied.note(step));
        }
        for operator in operators {
            applied.execute(Command::Run(operator, mode))?;
        }
        Ok(applied)
    }

    pub fn meshes(&self) -> &Meshes {
        self.document.meshes()
    }

    pub fn history(&self) -> &History {
        self.document.history().expect("it has been opened")
    }

    /// From then on, its costs and findings are those of that frame. Tells whether it could be read.
    pub fn go_to_frame(&mut self, frame: usize) -> Result<bool> {
        if frame == self.meshes().frame() {
            return Ok(true);
        }
        match self.execute(Command::Frame(frame, Seek::Exact)) {
            Err(Error::File { .. }) if self.meshes().broken_frames().contains_key(&frame) => {
                return Ok(false);
            }
            result => result?,
        };
        self.meshes().check_steps(self.document.active())?;
        (self.costs, self.findings) = Default::default();
        self.history().done_steps().to_vec().into_iter().for_each(|step| self.note(step));
        Ok(true)
    }

    /// For a command that looks at one mesh only.
    pub fn warn_of_other_frames(&self) {
        if let count @ 2.. = self.meshes().frame_count() {
            warn(&format!("this is for frame {} of a sequence of {count}", self.meshes().frame()));
        }
    }

    /// Waits for the command, with a progress bar on a terminal if that takes a while.
    pub fn execute(&mut self, command: Command) -> Result<Vec<Measurement>> {
        let style = ProgressStyle::with_template("{bar:24} {wide_msg}").expect("a valid template");
        let bar = ProgressBar::new(1000).with_style(style);
        let (mut replies, mut measurements) = (Vec::new(), Vec::new());
        self.document.send(command);
        while !self.document.is_idle() {
            replies.extend(self.document.wait(Duration::from_millis(200)));
            if let Some((stage, share)) = self.document.activity().map(|found| found.1.stage()) {
                bar.set_position((share.unwrap_or(0.0) * 1000.0) as u64);
                bar.set_message(stage);
            }
        }
        bar.finish_and_clear();
        for reply in replies {
            match reply {
                Reply::Opened(source, timings) | Reply::Added(source, timings, _)
                    if !timings.is_empty() =>
                {
                    let label = format!("open {}", source.name());
                    self.costs.push(Cost {
                        label,
                        device: Backend::Cpu.device_name(),
                        timings,
                        ..Cost::default()
                    });
                }
                Reply::Stepped(step) => self.note(*step),
                Reply::Measured(found, _) => measurements = found,
                Reply::Warning(text) => warn(&text),
                Reply::Printed(text) => eprintln!("{text}"),
                Reply::Conflict(command) => {
                    let cause =
                        "nothing was written, as another program has changed it since it was read";
                    return Err(Error::file(command.destination().expect("it writes"), cause));
                }
                Reply::Failed(_, error) => return Err(error),
                _ => {}
            }
        }
        Ok(measurements)
    }

    fn note(&mut self, step: Step) {
        let Step { label, warnings, notes, differences, timings, device, loops, solves, .. } = step;
        for warning in &warnings {
            warn(&warning.message);
        }
        for (kind, findings) in
            [("warning", warnings), ("note", notes), ("difference", differences)]
        {
            for Finding { message, element, .. } in findings {
                let (domain, index) = element.map(|(domain, index)| (domain.name(), index)).unzip();
                self.findings.push(Found { step: self.costs.len(), kind, message, domain, index });
            }
        }
        self.costs.push(Cost { label, device, timings, loops, solves });
    }
}
