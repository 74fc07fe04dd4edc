//! A kernel bound to a mesh: its arrays in place, its passes ready to run again and again.

pub(super) mod binding;
pub(super) mod checks;
mod loops;
pub(super) mod macros;
pub(super) mod memory;
pub(super) mod mesh_slots;
pub(super) mod scan;
mod solve;
pub(super) mod streams;
pub(super) mod surfaces;
mod tracing;
mod watches;

use std::sync::Arc;

use super::codegen::slots::{OWN_SLOTS, Slot, Stage};
use super::syntax::members::Access;
use super::syntax::parameter::{Argument, ParameterKind};
use super::syntax::passes::{Guard, Numbers, Pass, PassKind};
use super::{Arguments, Kernel, Outcome};
use crate::compute::{Job, Lists, Scalar, ValueType};
use crate::mesh::{Domain, Mesh, Seams};
use crate::{Error, Finding, Result, error::refuse};
use binding::{Binding, Bindings, id_of};
use checks::Checks;
use loops::LoopRun;
use macros::Macros;
use memory::LaunchMemory;
use mesh_slots::MeshSlots;
use scan::ScanPlan;
use solve::SolveRun;
use streams::Streams;
use surfaces::Surface;
use tracing::Tracing;
use watches::Watches;

type OwnSlots = [u64; OWN_SLOTS];

/// A [`Kernel`] that is compiled, with its adjacency built and its arrays where it runs, so that
/// [`run`](Self::run) does little but launch. Each run goes on from what the last one wrote.
///
/// ```
/// use meshlens::compute::{Backend, Job};
/// use meshlens::kernel::Kernel;
/// use meshlens::mesh::Mesh;
///
/// let source = "InOut<Vertex, int> total; Param<int> step = 1; FOR_EACH(V, v) { total[v] += step; }";
/// let mesh = Mesh::new(vec![[0.; 3]; 2], vec![])?;
/// let job = &mut Job::new(&Backend::auto());
/// let mut launch = Kernel::from_source("count", source)?.prepare(job, &mesh, &[])?;
/// launch.run(job)?;
/// launch.set("step", "10")?;
/// launch.run(job)?;
/// assert_eq!(launch.finish(job)?.mesh.attribute("total")?.values::<i32>()?, [11, 11]);
/// # Ok::<(), meshlens::Error>(())
/// ```
pub struct Launch {
    /// First, so that it has waited before any array is freed.
    streams: Streams,
    kernel: Kernel,
    mesh: Mesh,
    /// If that is joined at seams: the mesh as it was given, and those.
    split: Option<(Mesh, Arc<Seams>)>,
    arguments: Arguments,
    bindings: Bindings,
    surfaces: Vec<Surface>,
    macros: Macros,
    /// By pass, once it has been planned.
    scans: Vec<Option<ScanPlan>>,
    /// By loop, and by pass, once they have begun in this run.
    loops: Vec<Option<LoopRun>>,
    solves: Vec<Option<SolveRun>>,
    /// Of each attribute's values, once the compiler has had to tell.
    sizes: Vec<u32>,
    /// How often all the passes have run in this run.
    iteration: u32,
    mesh_slots: MeshSlots,
    /// Whether a run has begun, and whether one has reached its passes.
    has_run: bool,
    has_written: bool,
    /// The least that the latest run had to read and write, in bytes.
    traffic: usize,
    checks: Option<Checks>,
    watches: Option<Watches>,
    tracing: Option<Tracing>,
    /// The pass that was launched last.
    pass: usize,
    /// Last, so that a worker has its memory back before another launch can take it.
    memory: LaunchMemory,
}

impl Launch {
    pub(crate) fn new(
        kernel: &Kernel,
        job: &mut Job,
        mesh: &Mesh,
        mut arguments: Arguments,
    ) -> Result<Self> {
        arguments.read_meshes(job)?;
        let kernel = &kernel.tuned_for(job);
        let file = kernel.file();
        let mut memory = LaunchMemory::open(job, kernel)?;
        let surfaces = Surface::all(job, &mut memory, &file.surfaces, &arguments, mesh)?;
        let seams = if file.joins_seams { mesh.seams(job)? } else { None };
        let split = seams.map(|seams| (mesh.clone(), seams));
        let is_declared =
            |id: &_| file.attributes.iter().any(|declared| id_of(declared, &arguments) == *id);
        let mesh = &match &split {
            Some((_, seams)) => seams.join(job, mesh, |found| is_declared(found.id()))?,
            None => mesh.clone(),
        };
        if kernel.slots().contains(&Slot::Count(Domain::Edge)) {
            mesh.topology().counted(job, Domain::Edge)?;
        }
        let bindings = Bindings::new(job, &mut memory, (mesh, &surfaces), file, &arguments)?;
        let running = file.passes.iter().filter(|pass| !is_skipped(kernel, &arguments, pass));
        let running: Vec<_> = running.collect();
        let mut mesh_slots = MeshSlots::new(kernel.slots());
        mesh_slots.fill(job, &mut memory, mesh, &[])?;
        let mut launch = Self {
            mesh_slots,
            macros: Macros::new(job, &mut memory, mesh, file)?,
            checks: file
                .is_checked
                .then(|| Checks::new(job, &mut memory, mesh, file, &bindings))
                .transpose()?,
            watches: Watches::new(job, &mut memory, mesh, file)?,
            tracing: None,
            streams: Streams::new(job.backend()),
            kernel: kernel.clone(),
            mesh: mesh.clone(),
            split,
            arguments,
            bindings,
            surfaces,
            scans: file.passes.iter().map(|_| None).collect(),
            loops: file.loops.iter().map(|_| None).collect(),
            solves: file.passes.iter().map(|_| None).collect(),
            sizes: Vec::new(),
            iteration: 0,
            has_run: false,
            has_written: false,
            traffic: 0,
            pass: 0,
            memory,
        };
        running.into_iter().try_for_each(|pass| launch.provide_for(job, pass))?;
        Ok(launch)
    }

    /// Builds and allocates what only some passes need.
    fn provide_for(&mut self, job: &mut Job, pass: &Pass) -> Result<()> {
        self.mesh_slots.fill(job, &mut self.memory, &self.mesh, &[pass])?;
        for &used in &pass.surfaces {
            self.surfaces[used.index].prepare(job, &mut self.memory, used)?;
        }
        for &index in &pass.attributes {
            let Binding { declared, array, .. } = &self.bindings.0[index];
            if declared.access != Access::Temp || array.is_some() {
                continue;
            }
            let size = match declared.value_type {
                Some(value_type) => value_type.size(),
                None => self.size_of(job, index)?,
            };
            let Binding { id, array, address, .. } = &mut self.bindings.0[index];
            let byte_len = size * self.mesh.topology().counted(job, id.domain)?;
            *address = array.insert(self.memory.zeroed(job, &id.to_string(), byte_len)?).address;
        }
        Ok(())
    }

    /// Gives a `Param` another value for the runs to come. Any other key, or a value that does not
    /// fit, is an [`Error::Usage`].
    pub fn set(&mut self, key: &str, value: &str) -> Result<()> {
        let (name, parameters) = (self.kernel.name(), self.kernel.parameters());
        let parameter = Arguments::parameter(name, parameters, key)?;
        if parameter.is_binding() {
            return Err(Error::Usage(format!(
                "{name}: `{key}` names an attribute or a mesh: prepare another launch"
            )));
        }
        self.arguments.set(name, parameter, value)?;
        if parameter.kind == ParameterKind::Int {
            self.streams.settle()?;
            self.scans.fill_with(|| None);
        }
        Ok(())
    }

    /// Resets the macro properties and runs the passes, `iterations` times if there is such a
    /// `Param`. On CUDA that only queues them on the job's stream, unless there is a worker, a loop
    /// or a solve. If the last run was on another stream, it is waited for first. Fails on another back end than the
    /// one that it was prepared for.
    pub fn run(&mut self, job: &mut Job) -> Result<()> {
        self.streams.enter(job.backend())?;
        let kernel = self.kernel.clone();
        if std::mem::replace(&mut self.has_run, true) {
            self.macros = Macros::new(job, &mut self.memory, &self.mesh, kernel.file())?;
        }
        self.memory.begin_run(job)?;
        for (index, declared) in kernel.file().macros.iter().enumerate() {
            if declared.initial.is_some() {
                self.launch(job, Stage::Reset(index), declared.entries(), OwnSlots::default())?;
            }
        }
        self.loops.fill_with(|| None);
        self.solves.iter_mut().flatten().for_each(SolveRun::restart);
        let is_for_a_loop = kernel.file().loops.iter().any(|found| {
            matches!(found.most, Numbers::Parameter(at) if kernel.parameters()[at].name == "iterations")
        });
        let iterations = match self.arguments.get("iterations") {
            Some(&Argument::Int(iterations)) if !is_for_a_loop => iterations,
            _ => 1,
        };
        if iterations < 0 {
            refuse!("`iterations` cannot be negative");
        }
        self.traffic = iterations as usize * self.bindings.traffic(&self.mesh);
        for iteration in 0..iterations as u32 {
            self.iteration = iteration;
            job.progress().check()?;
            if std::mem::replace(&mut self.has_written, true) {
                self.bindings.advance(job, &mut self.memory, &self.arguments)?;
            }
            self.run_passes(job, None)?;
        }
        self.memory.flush(job)
    }

    /// The mesh as the runs so far have left it, in copies. Fails if they have failed a check.
    pub fn snapshot(&mut self, job: &mut Job) -> Result<Outcome> {
        self.outcome(job, false)
    }

    /// As [`Self::snapshot`], without copying unless there is a worker.
    pub fn finish(mut self, job: &mut Job) -> Result<Outcome> {
        self.outcome(job, true)
    }

    fn outcome(&mut self, job: &mut Job, is_last: bool) -> Result<Outcome> {
        self.streams.enter(job.backend())?;
        self.streams.settle()?;
        let mut outcome = Outcome::new(self.mesh.clone());
        let kernel = self.kernel.clone();
        let is_placed =
            [Slot::Bound(0, 0), Slot::Positions].iter().any(|s| kernel.slots().contains(s))
                || kernel.file().surfaces.iter().any(|name| self.arguments.is_this_mesh(name));
        let positions = is_placed.then(|| self.mesh.positions().id().clone());
        outcome.inputs = self.bindings.inputs().chain(positions).collect();
        outcome.traffic = Some(self.traffic);
        self.check_so_far(job)?;
        for property in self.macros.results(job, &mut self.memory, kernel.file())? {
            outcome.add_macro(property);
        }
        outcome.warnings.extend(self.loops.iter().flatten().filter_map(LoopRun::warning));
        outcome.loops.extend(self.loops.iter().flatten().map(|own| own.report.clone()));
        outcome.solves.extend(self.solves.iter().flatten().filter_map(SolveRun::report));
        for (index, declared) in kernel.file().attributes.iter().enumerate() {
            if declared.access.is_result() {
                outcome.warnings.extend(self.inspect(job, index)?);
            }
        }
        // First, as the first result is the one that is shown.
        if let Some(watches) = &mut self.watches {
            watches.add_results(job, &mut self.memory, kernel.file(), &mut outcome)?;
        }
        for attribute in self.bindings.results(job, &mut self.memory, is_last)? {
            outcome.add(attribute)?;
        }
        if kernel.safeguards.keeps_temps {
            self.bindings.keep_temps(job, &mut self.memory, &mut outcome)?;
        }
        let Some((split, seams)) = &self.split else { return Ok(outcome) };
        let joined = std::mem::replace(&mut outcome.mesh, split.clone());
        for name in &outcome.macros {
            outcome.mesh.insert_macro(joined.macro_property(name)?.clone());
        }
        for found in outcome.results.iter().flat_map(|id| joined.get(id.domain, &id.name)) {
            outcome.mesh.insert(seams.spread(job, split.topology(), found)?)?;
        }
        Ok(outcome)
    }

    /// Fails if a pass has failed a check.
    fn check_so_far(&mut self, job: &mut Job) -> Result<()> {
        let mut checks = self.checks.iter();
        checks.try_for_each(|checks| checks.verdict(job, &mut self.memory, self.kernel.file()))
    }

    /// Of the attribute of this index.
    fn inspect(&mut self, job: &mut Job, index: usize) -> Result<Vec<Finding>> {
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

    fn run_pass(&mut self, job: &mut Job, index: usize, pass: &Pass) -> Result<()> {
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

    fn run_scan(&mut self, job: &mut Job, index: usize) -> Result<()> {
        let plan = self.scans[index].as_ref().expect("it has been planned");
        let (elements, slots) = (plan.packed.elements(), plan.slots);
        self.launch_audited(job, Stage::Fetch(index), elements, slots)?;
        self.scans[index].as_mut().expect("it has been planned").scan(job, &mut self.memory)?;
        self.launch_audited(job, Stage::Write(index), elements, slots)
    }

    /// Only the compiler knows what a fetch gives, so the compiled kernel is asked.
    fn scanned_type(&mut self, job: &mut Job, pass: usize) -> Result<Scalar> {
        Ok(ValueType::from_code(self.ask(job, Stage::Describe(pass), 1)?[0]).scalar())
    }

    /// The same goes for the size of a struct.
    fn size_of(&mut self, job: &mut Job, attribute: usize) -> Result<usize> {
        if self.sizes.is_empty() {
            self.sizes = self.ask(job, Stage::Sizes, self.bindings.0.len())?;
        }
        Ok(self.sizes[attribute] as usize)
    }

    /// Runs a stage that answers with so many words.
    fn ask(&mut self, job: &mut Job, stage: Stage, words: usize) -> Result<Vec<u32>> {
        let job = &mut Job::watched(job.backend(), job.progress());
        let answer = self.memory.zeroed(job, "type", 4 * words)?;
        let mut own = OwnSlots::default();
        own[0] = answer.address;
        self.launch(job, stage, 1, own)?;
        self.memory.read(job, "type", &answer)?.read(0..words)
    }

    /// With checks, also looks for races in what the stage's pass wrote.
    fn launch_audited(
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
    fn launch(&mut self, job: &mut Job, stage: Stage, seeds: usize, own: OwnSlots) -> Result<()> {
        let traced = self.tracing.as_ref().zip(stage.pass(self.kernel.file()));
        let traced =
            traced.and_then(|(all, pass)| Some([all.log.address, all.seed_in(pass)?.into()]));
        if let Some(traced) = traced {
            self.launch_seeds(job, stage, 1, own, traced)?;
        }
        self.launch_seeds(job, stage, seeds, own, [0, traced.map_or(u64::MAX, |traced| traced[1])])
    }

    #[expect(unsafe_code, reason = "only here is it known that the slots fit the kernel")]
    fn launch_seeds(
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

fn parameter_bits(kernel: &Kernel, arguments: &Arguments, index: usize, component: usize) -> u64 {
    let parameter = &kernel.parameters()[index];
    parameter.bits(arguments.get(&parameter.name).expect("each has a value"), component)
}

pub(super) fn is_skipped(kernel: &Kernel, arguments: &Arguments, pass: &Pass) -> bool {
    let file = kernel.file();
    let of_loops = file.loops_around(pass).filter_map(|index| file.loops[index].guard);
    of_loops.chain(pass.guard).any(|Guard { parameter, value, skips_if_equal }| {
        (parameter_bits(kernel, arguments, parameter, 0) == value) == skips_if_equal
    })
}
