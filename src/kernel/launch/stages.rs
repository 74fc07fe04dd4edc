//! Launching the stages of one pass, with their slots filled and their checks around them.

use super::binding::Binding;
use super::loops::LoopRun;
use super::scan::ScanPlan;
use super::{Launch, OwnSlots, checks, is_skipped};
use crate::compute::{Job, Lists, Scalar, ValueType};
use crate::kernel::codegen::slots::{Slot, Stage};
use crate::kernel::syntax::passes::{Pass, PassKind};
use crate::kernel::{Arguments, Kernel};
use crate::{Finding, Result};

impl Launch {
    /// Fails if a pass has failed a check.
    pub(super) fn check_so_far(&mut self, job: &mut Job) -> Result<()> {
        let mut checks = self.checks.iter();
        checks.try_for_each(|checks| checks.verdict(job, &mut self.memory, self.kernel.file()))
    }

    /// Of the attribute of this index.
    pub(super) fn inspect(&mut self, job: &mut Job, index: usize) -> Result<Vec<Finding>> {
        let Some(checks) = &self.checks else { return Ok(Vec::new()) };
        let totals = self.memory.zeroed(job, "checks", 16)?;
        let Binding { declared, address, .. } = &self.bindings.0[index];
        let written = checks.address(Slot::Written(index));
        let (scalar, components) =
            (declared.known_type().scalar(), declared.known_type().components());
        // As `audits.cuh` reads them.
        let own = [*address, written, scalar as u64, components as u64, totals.address, 0, 0];
        self.launch(job, Stage::Inspect, self.mesh.count(declared.domain), own)?;
        self.streams.settle()?;
        let totals = self.memory.read(job, "checks", &totals)?;
        Ok(checks::warnings(&self.bindings.0[index], totals.host()?))
    }

    pub(super) fn run_pass(&mut self, job: &mut Job, index: usize, pass: &Pass) -> Result<()> {
        if is_skipped(&self.kernel, &self.arguments, pass) {
            return Ok(());
        }
        // `set` may have let in a pass that was skipped so far.
        self.provide_for(job, pass)?;
        let mut own = OwnSlots::default();
        let seeds = match &pass.kind {
            PassKind::Each { domain, query } => {
                if let Some(query) = *query {
                    let Lists { offsets, items } = self.mesh.topology().relation(job, query)?;
                    self.traffic += usize::from(query.width().is_none()) * offsets.byte_len();
                    self.traffic += usize::from(pass.visits_neighbours) * items.byte_len();
                }
                self.mesh.count(*domain)
            }
            PassKind::Patch => self.mesh.topology().patch_count(),
            PassKind::Once => 1,
            PassKind::Until => {
                own[0] = self.loop_of(pass).map_or(0, |found| found.report.most).into();
                1
            }
            PassKind::Solve(header) => return self.run_solve(job, index, header),
            PassKind::Scan(header) => {
                if self.scans[index].is_none() {
                    let scalar = self.scanned_type(job, index)?;
                    let inputs = (&self.mesh, self.kernel.file(), &self.arguments);
                    self.scans[index] =
                        Some(ScanPlan::new(job, &mut self.memory, inputs, header, scalar)?);
                }
                return self.run_scan(job, index);
            }
        };
        self.launch_audited(job, Stage::Run(index), seeds, own)
    }

    pub(super) fn run_scan(&mut self, job: &mut Job, index: usize) -> Result<()> {
        let plan = self.scans[index].as_ref().expect("it has been planned");
        let (elements, slots) = (plan.packed.elements(), plan.slots);
        self.launch_audited(job, Stage::Fetch(index), elements, slots)?;
        self.scans[index].as_mut().expect("it has been planned").scan(job, &mut self.memory)?;
        self.launch_audited(job, Stage::Write(index), elements, slots)
    }

    /// Only the compiler knows what a fetch gives, so the compiled kernel is asked.
    pub(super) fn scanned_type(&mut self, job: &mut Job, pass: usize) -> Result<Scalar> {
        Ok(ValueType::from_code(self.ask(job, Stage::Describe(pass), 1)?[0]).scalar())
    }

    /// The same goes for the size of a struct.
    pub(super) fn size_of(&mut self, job: &mut Job, attribute: usize) -> Result<usize> {
        if self.sizes.is_empty() {
            self.sizes = self.ask(job, Stage::Sizes, self.bindings.0.len())?;
        }
        Ok(self.sizes[attribute] as usize)
    }

    /// Runs a stage that answers with so many words.
    pub(super) fn ask(&mut self, job: &mut Job, stage: Stage, words: usize) -> Result<Vec<u32>> {
        let job = &mut Job::watched(job.backend(), job.progress());
        let answer = self.memory.zeroed(job, "type", 4 * words)?;
        let mut own = OwnSlots::default();
        own[0] = answer.address;
        self.launch(job, stage, 1, own)?;
        self.memory.read(job, "type", &answer)?.read(0..words)
    }

    /// With checks, also looks for races in what the stage's pass wrote.
    pub(super) fn launch_audited(
        &mut self,
        job: &mut Job,
        stage: Stage,
        seeds: usize,
        own: OwnSlots,
    ) -> Result<()> {
        self.launch(job, stage, seeds, own)?;
        let kernel = self.kernel.clone();
        for &index in &kernel.file().passes[self.pass].contested {
            let Some(checks) = &self.checks else { break };
            let mut own = OwnSlots::default();
            own[..2].copy_from_slice(&[checks.address(Slot::Touches(index)), index as u64]);
            self.launch(job, Stage::Audit, self.mesh.count(self.bindings.0[index].id.domain), own)?;
        }
        Ok(())
    }

    /// A traced thread runs first, and alone.
    pub(super) fn launch(
        &mut self,
        job: &mut Job,
        stage: Stage,
        seeds: usize,
        own: OwnSlots,
    ) -> Result<()> {
        let traced = self.tracing.as_ref().zip(stage.pass(self.kernel.file()));
        let traced =
            traced.and_then(|(all, pass)| Some([all.log.address, all.seed_in(pass)?.into()]));
        if let Some(traced) = traced {
            self.launch_seeds(job, stage, 1, own, traced)?;
        }
        self.launch_seeds(job, stage, seeds, own, [0, traced.map_or(u64::MAX, |traced| traced[1])])
    }

    #[expect(unsafe_code, reason = "only here is it known that the slots fit the kernel")]
    pub(super) fn launch_seeds(
        &mut self,
        job: &mut Job,
        stage: Stage,
        seeds: usize,
        own: OwnSlots,
        [log, traced_seed]: [u64; 2],
    ) -> Result<()> {
        self.pass = stage.pass_index().unwrap_or(self.pass);
        let rank = self.checks.as_mut().map_or(0, |checks| checks.next_rank(self.pass));
        let turning = stage.pass(self.kernel.file()).and_then(|pass| self.loop_of(pass));
        let fill = |(slot, from_mesh)| match (slot, &self.checks) {
            (Slot::Seeds, _) => seeds as u64,
            (Slot::Attribute(index), _) => self.bindings.0[index].address,
            (Slot::Surface(index, field), _) => self.surfaces[index].fields[field],
            (Slot::Macro(index), _) => self.macros.addresses[index],
            (Slot::Reports, _) => self.macros.reports.as_ref().map_or(0, |all| all.address),
            (Slot::Parameter(index, component), _) => {
                parameter_bits(&self.kernel, &self.arguments, index, component)
            }
            (Slot::Own(index), _) => own[index],
            (Slot::Iteration, _) => self.iteration.into(),
            (Slot::Loop, _) => turning.map_or(0, LoopRun::address),
            (Slot::LaunchRank, _) => rank,
            (Slot::Watched(index), _) => {
                self.watches.as_ref().map_or(0, |all| all.values[index].address)
            }
            (Slot::WatchTypes, _) => self.watches.as_ref().map_or(0, |all| all.types.address),
            (Slot::TraceLog, _) => log,
            (Slot::TracedSeed, _) => traced_seed,
            (Slot::Faults | Slot::Written(_) | Slot::Touches(_), Some(checks)) => {
                checks.address(slot)
            }
            _ => from_mesh,
        };
        let slots = self.mesh_slots.iter().map(fill).collect();
        // SAFETY: the slots follow this kernel's layout, and point to arrays of the mesh's sizes
        // that `self` keeps, on the side where `Streams` has found the job to run.
        unsafe { self.memory.launch(job, stage, seeds, slots) }
    }
}

pub(super) fn parameter_bits(
    kernel: &Kernel,
    arguments: &Arguments,
    index: usize,
    component: usize,
) -> u64 {
    let parameter = &kernel.parameters()[index];
    parameter.bits(arguments.get(&parameter.name).expect("each has a value"), component)
}
