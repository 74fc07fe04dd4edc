//! Running the passes in order, with their loops. `loops.cuh` has the kernel's side.

use std::time::{Duration, Instant};

use super::memory::KernelArray;
use super::{Launch, is_skipped, scan};
use crate::compute::Job;
use crate::kernel::syntax::passes::{Pass, PassKind};
use crate::kernel::worker::Turns;
use crate::kernel::{LoopReport, Series};
use crate::{Finding, Result, error::refuse};

/// These four are as in `LoopState`.
const RUNNING: u32 = 0;
const MET: u32 = 1;
const EXHAUSTED: u32 = 2;
const REMEMBERED: u32 = 1024;
/// The turns that are queued at first. Their number doubles while they take less than this.
const FIRST_TURNS: u32 = 8;
const BETWEEN_REPORTS: Duration = Duration::from_millis(25);
const MOST_POINTS: usize = 4096;

pub(super) struct LoopRun {
    state: KernelArray,
    pub report: LoopReport,
    /// Of the turns that the series keep.
    spacing: u32,
    /// The latest run that used up its turns.
    exhausted: Option<LoopReport>,
}

impl LoopRun {
    pub fn address(&self) -> u64 {
        self.state.address
    }

    pub fn warning(&self) -> Option<Finding> {
        let report @ LoopReport { line, .. } = self.exhausted.as_ref()?;
        let message = format!("the loop (line {line}) ended before its condition held: {report}");
        Some(Finding { line: Some(*line), ..message.into() })
    }

    /// `values` has those of the latest turns, in a ring.
    fn note(&mut self, turns: u32, values: &[f64], is_over: bool) {
        let LoopReport { series, turns: known, .. } = &mut self.report;
        let count = series.len();
        for turn in std::mem::replace(known, turns)..turns {
            let is_last = is_over && turn + 1 == turns;
            if !is_last && series.first().is_some_and(|own| own.points.len() == MOST_POINTS) {
                self.spacing *= 2;
                series.iter_mut().for_each(|own| {
                    own.points.retain(|point| point.0.is_multiple_of(self.spacing))
                });
            }
            if is_last || turn.is_multiple_of(self.spacing) {
                let own = series.iter_mut().zip(&values[(turn % REMEMBERED) as usize * count..]);
                own.for_each(|(series, &value)| series.points.push((turn, value)));
            }
        }
    }
}

impl Launch {
    pub(super) fn loop_of(&self, pass: &Pass) -> Option<&LoopRun> {
        self.loops[pass.within?].as_ref()
    }

    /// One turn of a loop, or else the whole file.
    pub(super) fn run_passes(&mut self, job: &mut Job, within: Option<usize>) -> Result<()> {
        let kernel = self.kernel.clone();
        let file = kernel.file();
        for index in within.map_or(0..file.passes.len(), |own| file.loops[own].passes.clone()) {
            let pass = &file.passes[index];
            match file.loops_around(pass).take_while(|&own| Some(own) != within).last() {
                None => self.run_pass(job, index, pass)?,
                Some(inner) if file.loops[inner].passes.start == index => {
                    self.run_loop(job, inner)?
                }
                Some(_) => {}
            }
        }
        Ok(())
    }

    fn run_loop(&mut self, job: &mut Job, index: usize) -> Result<()> {
        let kernel = self.kernel.clone();
        let (file, declared) = (kernel.file(), &kernel.file().loops[index]);
        let line = declared.line;
        let [most] = scan::resolve(&[declared.most], &self.mesh, file, &self.arguments)?[..] else {
            refuse!("REPEAT (line {line}) takes one number")
        };
        let until = &file.passes[declared.passes.end - 1];
        if most == 0 || is_skipped(&kernel, &self.arguments, until) {
            return Ok(());
        }
        let series =
            declared.watched.iter().map(|name| Series { name: name.clone(), points: Vec::new() });
        self.loops[index] = Some(LoopRun {
            exhausted: self.loops[index].take().and_then(|earlier| earlier.exhausted),
            state: self.memory.zeroed(job, "loop", 8 + 8 * REMEMBERED as usize * series.len())?,
            report: LoopReport { line, turns: 0, most, is_met: false, series: series.collect() },
            spacing: 1,
        });
        let mut queued = self.recorded_turn(job, index)?;
        let progress = job.progress().outermost();
        let mut done = 0;
        loop {
            progress.report(
                &format!("{}: turn {done} of at most {most}", kernel.name()),
                done as usize,
                most as usize,
            )?;
            match &mut queued {
                Some(turns) => self.run_turns(job, turns, most - done)?,
                None => self.run_passes(job, Some(index))?,
            }
            let own = self.loops[index].as_mut().expect("it has begun");
            let state = self.memory.read(job, "loop", &own.state)?;
            let [turns, status]: [u32; 2] = state.item(0)?;
            if !(done + 1..=most.min(done + REMEMBERED)).contains(&turns) {
                refuse!("the loop (line {line}) has lost count: something wrote over its memory");
            }
            own.note(turns, &state.host::<f64>()?[1..], status != RUNNING);
            own.report.is_met = status == MET;
            done = turns;
            match status {
                RUNNING => continue,
                EXHAUSTED if !declared.is_counted => own.exhausted = Some(own.report.clone()),
                _ => {}
            }
            return self.check_so_far(job);
        }
    }

    /// The stages of one turn, unless the host has a part in it.
    fn recorded_turn(&mut self, job: &mut Job, index: usize) -> Result<Option<Turns>> {
        let kernel = self.kernel.clone();
        let declared = &kernel.file().loops[index];
        for pass in &kernel.file().passes[declared.passes.clone()] {
            if is_skipped(&kernel, &self.arguments, pass) {
                continue;
            }
            if pass.within != Some(index)
                || matches!(pass.kind, PassKind::Scan(_) | PassKind::Solve(_))
            {
                return Ok(None);
            }
            self.provide_for(job, pass)?;
        }
        self.memory.recorded = Some(Vec::new());
        let recorded = self.run_passes(job, Some(index));
        let calls = self.memory.recorded.take().unwrap_or_default();
        recorded.map(|()| Some(Turns { line: declared.line, calls, count: FIRST_TURNS }))
    }

    #[expect(unsafe_code, reason = "only here is it known that the arrays of the turn still live")]
    fn run_turns(&mut self, job: &mut Job, turns: &mut Turns, left: u32) -> Result<()> {
        turns.count = turns.count.min(left);
        let start = Instant::now();
        // SAFETY: no array of the launch has been replaced since the turn was recorded.
        unsafe { self.memory.repeat(job, turns) }?;
        job.backend().synchronize()?;
        if start.elapsed() < BETWEEN_REPORTS {
            turns.count = REMEMBERED.min(2 * turns.count);
        }
        Ok(())
    }
}
