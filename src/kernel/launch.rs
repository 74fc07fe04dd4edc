//! A kernel bound to a mesh: its arrays in place, its passes ready to run again and again.

use super::binding::{Bindings, address_of};
use super::macros::Macros;
use super::scan::{ScanPlan, ScanSlots};
use super::syntax::parameter::{ParameterKind, Setting};
use super::syntax::passes::{Guard, Pass, PassKind};
use super::syntax::slots::{Slot, Stage};
use super::{Arguments, Kernel, Outcome};
use crate::compute::{Backend, Job, Scalar, Writable};
use crate::mesh::{Domain, Mesh, Query};
use crate::{Error, Result, error::refuse};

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
    /// Keeps alive every array that the slots point to and that the launch does not own.
    mesh: Mesh,
    arguments: Arguments,
    bindings: Bindings,
    macros: Macros,
    /// By pass, once it has been planned.
    scans: Vec<Option<ScanPlan>>,
    /// The slots that never change; the others are zero.
    fixed: Vec<u64>,
    /// Whether a run has begun, and whether one has reached its passes.
    has_run: bool,
    has_written: bool,
}

impl Launch {
    pub(super) fn new(
        kernel: &Kernel,
        job: &mut Job,
        mesh: &Mesh,
        arguments: Arguments,
    ) -> Result<Self> {
        let file = kernel.file();
        kernel.compile(job)?;
        if kernel.slots().contains(&Slot::Count(Domain::Edge)) {
            mesh.topology().prepare(job, Query::EV)?;
        }
        let bindings = Bindings::new(job, mesh, &file.attributes, &arguments)?;
        let fixed = kernel.slots().iter().map(|&slot| mesh_slot(job, mesh, slot));
        Ok(Self {
            fixed: fixed.collect::<Result<_>>()?,
            macros: Macros::new(job, mesh, file)?,
            streams: Streams { home: job.backend().clone(), latest: job.backend().clone() },
            kernel: kernel.clone(),
            mesh: mesh.clone(),
            arguments,
            bindings,
            scans: file.passes.iter().map(|_| None).collect(),
            has_run: false,
            has_written: false,
        })
    }

    /// Gives a `Param` another value for the runs to come.
    pub fn set(&mut self, key: &str, value: &str) -> Result<()> {
        let (name, parameters) = (self.kernel.name(), self.kernel.parameters());
        let parameter = Arguments::parameter(name, parameters, key)?;
        if matches!(parameter.kind, ParameterKind::Input { .. } | ParameterKind::Output) {
            return Err(Error::Usage(format!(
                "{name}: `{key}` names an attribute: prepare another launch"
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
    /// `Param`. On CUDA that only queues them, on the job's stream; if the last run was on another
    /// stream, it is waited for first.
    pub fn run(&mut self, job: &mut Job) -> Result<()> {
        self.streams.enter(job.backend())?;
        let kernel = self.kernel.clone();
        if std::mem::replace(&mut self.has_run, true) {
            self.macros = Macros::new(job, &self.mesh, kernel.file())?;
        }
        for (index, declared) in kernel.file().macros.iter().enumerate() {
            if declared.initial.is_some() {
                self.launch(job, Stage::Reset(index), declared.entries(), ScanSlots::default())?;
            }
        }
        let iterations = match self.arguments.get("iterations") {
            Some(&Setting::Int(iterations)) => iterations,
            _ => 1,
        };
        if iterations < 0 {
            refuse!("`iterations` cannot be negative");
        }
        for _ in 0..iterations {
            job.progress().check()?;
            if std::mem::replace(&mut self.has_written, true) {
                self.bindings.advance(job, &self.arguments)?;
            }
            for (index, pass) in kernel.file().passes.iter().enumerate() {
                self.run_pass(job, index, pass)?;
            }
        }
        Ok(())
    }

    /// The mesh as the runs so far have left it, in copies. Fails if the last run misused a macro
    /// property.
    pub fn snapshot(&mut self, job: &mut Job) -> Result<Outcome> {
        self.outcome(job, |job, name, array| {
            array.as_ref().expect("an output").duplicate(job, name)
        })
    }

    /// As [`Self::snapshot`], without copying.
    pub fn finish(mut self, job: &mut Job) -> Result<Outcome> {
        self.outcome(job, |_, _, array| Ok(array.take().expect("an output")))
    }

    fn outcome(
        &mut self,
        job: &mut Job,
        keep: impl Fn(&mut Job, &str, &mut Option<Writable>) -> Result<Writable>,
    ) -> Result<Outcome> {
        self.streams.enter(job.backend())?;
        self.streams.settle()?;
        let mut outcome = Outcome::new(self.mesh.clone());
        for property in self.macros.results(job, self.kernel.file())? {
            outcome.add_macro(property);
        }
        for attribute in self.bindings.results(|name, array| keep(job, name, array))? {
            outcome.add(attribute)?;
        }
        Ok(outcome)
    }

    fn run_pass(&mut self, job: &mut Job, index: usize, pass: &Pass) -> Result<()> {
        let skips = |Guard { parameter, value, skips_if_equal }| {
            (self.parameter_bits(parameter, 0) == value) == skips_if_equal
        };
        if pass.guard.is_some_and(skips) {
            return Ok(());
        }
        let seeds = match &pass.kind {
            PassKind::Each { domain, .. } => self.mesh.count(*domain),
            PassKind::Patch => self.mesh.topology().patch_count(),
            PassKind::Scan(header) => {
                if self.scans[index].is_none() {
                    let scalar = self.scanned_type(job, index)?;
                    let inputs = (&self.mesh, self.kernel.file(), &self.arguments);
                    self.scans[index] = Some(ScanPlan::new(job, inputs, header, scalar)?);
                }
                return self.run_scan(job, index);
            }
        };
        self.launch(job, Stage::Run(index), seeds, ScanSlots::default())
    }

    fn run_scan(&mut self, job: &mut Job, index: usize) -> Result<()> {
        let plan = self.scans[index].as_ref().expect("it has been planned");
        let (elements, slots) = (plan.elements(), plan.slots);
        self.launch(job, Stage::Fetch(index), elements, slots)?;
        self.scans[index].iter_mut().try_for_each(|plan| plan.scan(job))?;
        self.launch(job, Stage::Write(index), elements, slots)
    }

    /// Only the compiler knows what a fetch gives, so the compiled kernel is asked.
    fn scanned_type(&mut self, job: &mut Job, pass: usize) -> Result<Scalar> {
        let job = &mut Job::new(job.backend());
        let (mut answer, mut slots) = (Writable::zeroed(job, "type", 4)?, ScanSlots::default());
        slots.fields[0] = answer.address();
        self.launch(job, Stage::Describe(pass), 1, slots)?;
        Ok(Scalar::ALL[answer.freeze().host::<u32>()?[0] as usize])
    }

    #[expect(unsafe_code, reason = "only here is it known that the slots fit the kernel")]
    fn launch(&mut self, job: &mut Job, stage: Stage, seeds: usize, scan: ScanSlots) -> Result<()> {
        let reports = self.macros.reports_address();
        let fill = |(&slot, &fixed)| match slot {
            Slot::Seeds => seeds as u64,
            Slot::Attribute(index) => self.bindings.address(index),
            Slot::Macro(index) => self.macros.address(index),
            Slot::Reports => reports,
            Slot::Parameter(index, component) => self.parameter_bits(index, component),
            Slot::Scan(field) => scan.fields[field],
            Slot::Identity => scan.identity,
            _ => fixed,
        };
        let slots: Vec<_> = self.kernel.slots().iter().zip(&self.fixed).map(fill).collect();
        // SAFETY: the slots follow this kernel's layout, and point to arrays of the mesh's sizes
        // that `self` keeps, on the side where `Streams` has found the job to run.
        unsafe { self.kernel.launch(job, stage, seeds, &slots) }
    }

    fn parameter_bits(&self, index: usize, component: usize) -> u64 {
        let setting = self.arguments.get(&self.kernel.parameters()[index].name);
        setting.expect("every parameter has a value").bits(component)
    }
}

/// What a slot holds if that follows from the mesh alone, else zero.
fn mesh_slot(job: &mut Job, mesh: &Mesh, slot: Slot) -> Result<u64> {
    let topology = mesh.topology();
    let (name, array) = match slot {
        Slot::Count(domain) => return Ok(mesh.count(domain) as u64),
        Slot::PatchCount => return Ok(topology.patch_count() as u64),
        Slot::Bound(corner, axis) => {
            return Ok(mesh.bounds(job)?.unwrap_or_default()[corner][axis].to_bits().into());
        }
        Slot::Offsets(query) => {
            (format!("{query:?} offsets"), topology.prepare(job, query)?.starts())
        }
        Slot::Items(query) => (format!("{query:?}"), &topology.prepare(job, query)?.items),
        Slot::Prefix(domain) => (format!("{domain} prefix"), topology.prefix(domain)),
        Slot::RibbonOffsets => ("ribbon offsets".into(), topology.ribbons().starts()),
        Slot::RibbonItems => ("ribbons".into(), &topology.ribbons().items),
        _ => return Ok(0),
    };
    address_of(job, &name, array.buffer())
}

/// Memory is read back and freed in the order of the stream that allocated it, which knows nothing
/// of work on any other.
struct Streams {
    home: Backend,
    latest: Backend,
}

impl Streams {
    fn enter(&mut self, backend: &Backend) -> Result<()> {
        match (&self.latest, backend) {
            (Backend::Cpu, Backend::Cpu) => {}
            (Backend::Cuda(latest), Backend::Cuda(next)) if latest.shares_stream_with(next) => {}
            (Backend::Cuda(latest), Backend::Cuda(_)) => latest.synchronize()?,
            _ => refuse!("the launch was prepared for the {} back end", self.home.name()),
        }
        self.latest = backend.clone();
        Ok(())
    }

    /// Waits for any work that is not on the stream of preparation.
    fn settle(&self) -> Result<()> {
        match (&self.home, &self.latest) {
            (Backend::Cuda(home), Backend::Cuda(latest)) if !home.shares_stream_with(latest) => {
                latest.synchronize()
            }
            _ => Ok(()),
        }
    }
}

impl Drop for Streams {
    fn drop(&mut self) {
        // A stream that cannot be waited for has stopped, and touches no memory any more.
        self.settle().ok();
    }
}
