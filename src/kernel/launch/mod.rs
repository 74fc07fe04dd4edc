//! A kernel bound to a mesh: its arrays in place, its passes ready to run again and again.

pub(super) mod binding;
pub(super) mod checks;
mod loops;
pub(super) mod macros;
pub(super) mod memory;
pub(super) mod mesh_slots;
pub(super) mod scan;
mod solve;
mod stages;
pub(super) mod streams;
pub(super) mod surfaces;
mod tracing;
mod watches;

use std::sync::Arc;

use super::codegen::slots::{OWN_SLOTS, Slot, Stage};
use super::syntax::members::Access;
use super::syntax::parameter::{Argument, ParameterKind};
use super::syntax::passes::{Guard, Numbers, Pass};
use super::{Arguments, Kernel, Outcome};
use crate::compute::Job;
use crate::mesh::{Domain, Mesh, Seams};
use crate::{Error, Result, error::refuse};
use binding::{Binding, Bindings, id_of};
use checks::Checks;
use loops::LoopRun;
use macros::Macros;
use memory::LaunchMemory;
use mesh_slots::MeshSlots;
use scan::ScanPlan;
use solve::SolveRun;
use stages::parameter_bits;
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
}

pub(super) fn is_skipped(kernel: &Kernel, arguments: &Arguments, pass: &Pass) -> bool {
    let file = kernel.file();
    let of_loops = file.loops_around(pass).filter_map(|index| file.loops[index].guard);
    of_loops.chain(pass.guard).any(|Guard { parameter, value, skips_if_equal }| {
        (parameter_bits(kernel, arguments, parameter, 0) == value) == skips_if_equal
    })
}
