//! A kernel bound to a mesh: its arrays in place, its passes ready to run again and again.

pub(super) mod binding;
pub(super) mod checks;
pub(super) mod macros;
pub(super) mod memory;
pub(super) mod mesh_slots;
pub(super) mod scan;
pub(super) mod streams;
pub(super) mod surfaces;

use std::sync::Arc;

use super::codegen::slots::{OWN_SLOTS, Slot, Stage};
use super::syntax::parameter::{Argument, ParameterKind};
use super::syntax::passes::{Guard, Pass, PassKind};
use super::{Arguments, Kernel, Outcome};
use crate::compute::{Job, Lists, Scalar, ValueType};
use crate::mesh::{Domain, Mesh, Seams};
use crate::{Error, Finding, Result, error::refuse};
use binding::{Binding, Bindings, id_of};
use checks::Checks;
use macros::Macros;
use memory::LaunchMemory;
use mesh_slots::MeshSlots;
use scan::ScanPlan;
use streams::Streams;
use surfaces::Surface;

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
    mesh_slots: MeshSlots,
    /// Whether a run has begun, and whether one has reached its passes.
    has_run: bool,
    has_written: bool,
    /// The least that the latest run had to read and write, in bytes.
    traffic: usize,
    checks: Option<Checks>,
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
        let mut surfaces = Surface::all(job, &mut memory, &file.surfaces, &arguments, mesh)?;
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
        mesh_slots.fill(job, &mut memory, mesh, &running)?;
        for &used in running.iter().flat_map(|pass| &pass.surfaces) {
            surfaces[used.index].prepare(job, &mut memory, used)?;
        }
        Ok(Self {
            mesh_slots,
            macros: Macros::new(job, &mut memory, mesh, file)?,
            checks: file
                .is_checked
                .then(|| Checks::new(job, &mut memory, mesh, file, &bindings))
                .transpose()?,
            streams: Streams::new(job.backend()),
            kernel: kernel.clone(),
            mesh: mesh.clone(),
            split,
            arguments,
            bindings,
            surfaces,
            scans: file.passes.iter().map(|_| None).collect(),
            has_run: false,
            has_written: false,
            traffic: 0,
            pass: 0,
            memory,
        })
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
    /// `Param`. On CUDA, and without a worker, that only queues them on the job's stream; if the
    /// last run was on another stream, it is waited for first. Fails on another back end than the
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
        let iterations = match self.arguments.get("iterations") {
            Some(&Argument::Int(iterations)) => iterations,
            _ => 1,
        };
        if iterations < 0 {
            refuse!("`iterations` cannot be negative");
        }
        self.traffic = iterations as usize * self.bindings.traffic(&self.mesh);
        for _ in 0..iterations {
            job.progress().check()?;
            if std::mem::replace(&mut self.has_written, true) {
                self.bindings.advance(job, &mut self.memory, &self.arguments)?;
            }
            for (index, pass) in kernel.file().passes.iter().enumerate() {
                self.run_pass(job, index, pass)?;
            }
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
        let mut outcome =
            Outcome::new(self.split.as_ref().map_or(&self.mesh, |split| &split.0).clone());
        let kernel = self.kernel.clone();
        let is_placed =
            [Slot::Bound(0, 0), Slot::Positions].iter().any(|s| kernel.slots().contains(s))
                || kernel.file().surfaces.iter().any(|name| self.arguments.is_this_mesh(name));
        let positions = is_placed.then(|| self.mesh.positions().id().clone());
        outcome.inputs = self.bindings.inputs().chain(positions).collect();
        outcome.traffic = Some(self.traffic);
        if let Some(checks) = &self.checks {
            checks.verdict(job, &mut self.memory, kernel.file())?;
        }
        for property in self.macros.results(job, &mut self.memory, kernel.file())? {
            outcome.add_macro(property);
        }
        for (index, declared) in kernel.file().attributes.iter().enumerate() {
            if declared.access.is_result() {
                outcome.warnings.extend(self.inspect(job, index)?);
            }
        }
        for attribute in self.bindings.results(job, &mut self.memory, is_last)? {
            outcome.add(match &self.split {
                Some((split, seams)) => seams.spread(job, split.topology(), &attribute)?,
                None => attribute,
            })?;
        }
        Ok(outcome)
    }

    /// Of the attribute of this index.
    fn inspect(&mut self, job: &mut Job, index: usize) -> Result<Vec<Finding>> {
        let Some(checks) = &self.checks else { return Ok(Vec::new()) };
        let totals = self.memory.zeroed(job, "checks", 16)?;
        let Binding { declared, address, .. } = &self.bindings.0[index];
        let written = checks.address(Slot::Written(index));
        let (scalar, components) = (declared.value_type.scalar(), declared.value_type.components());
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
        self.mesh_slots.fill(job, &mut self.memory, &self.mesh, &[pass])?;
        for &used in &pass.surfaces {
            self.surfaces[used.index].prepare(job, &mut self.memory, used)?;
        }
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
        self.launch_audited(job, Stage::Run(index), seeds, OwnSlots::default())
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
        let job = &mut Job::watched(job.backend(), job.progress());
        let answer = self.memory.zeroed(job, "type", 4)?;
        let mut own = OwnSlots::default();
        own[0] = answer.address;
        self.launch(job, Stage::Describe(pass), 1, own)?;
        Ok(ValueType::from_code(self.memory.read(job, "type", &answer)?.host()?[0]).scalar())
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

    #[expect(unsafe_code, reason = "only here is it known that the slots fit the kernel")]
    fn launch(&mut self, job: &mut Job, stage: Stage, seeds: usize, own: OwnSlots) -> Result<()> {
        self.pass = stage.pass_index().unwrap_or(self.pass);
        let rank = self.checks.as_mut().map_or(0, |checks| checks.next_rank(self.pass));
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
            (Slot::LaunchRank, _) => rank,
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

fn is_skipped(kernel: &Kernel, arguments: &Arguments, pass: &Pass) -> bool {
    pass.guard.is_some_and(|Guard { parameter, value, skips_if_equal }| {
        (parameter_bits(kernel, arguments, parameter, 0) == value) == skips_if_equal
    })
}
