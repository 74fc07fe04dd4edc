//! One state of a mesh, with how it came about and what that cost.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Instant;

use super::basis::basis_of;
use super::lineage::{Change, Lineage};
use super::state::Renewed;
use super::{Recipe, State};
use crate::analysis::{device_of, time_in};
use crate::compute::{Backend, Clock, Job, Phase, Timing};
use crate::edit::SELECTION;
use crate::io::{self, Sample, Stack};
use crate::kernel::{LoopReport, Outcome, SolveReport};
use crate::mesh::{Attribute, AttributeId, Domain, Material, Mesh, Role};
use crate::ops::{Invocation, compare, difference, follow_result};
use crate::{Error, Finding, Result, error::refuse};

/// Where a mesh comes from.
#[derive(Clone, Debug)]
pub enum Source {
    /// A mesh, a scene, or a folder or a pattern of frames.
    File(PathBuf),
    Sample(Sample),
    /// Those of a running program, under this name.
    Arrays(String),
}

impl Source {
    pub fn path(&self) -> Option<&Path> {
        if let Self::File(path) = self { Some(path) } else { None }
    }

    /// Its name without an extension.
    pub(super) fn stem(&self) -> String {
        Path::new(&self.name()).file_stem().unwrap_or_default().to_string_lossy().into()
    }

    /// Without any folder.
    pub fn name(&self) -> String {
        match self {
            Self::File(path) => {
                path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into()
            }
            Self::Sample(sample) => sample.name().into(),
            Self::Arrays(name) => name.clone(),
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Step {
    /// No two steps have the same. It stays when the mesh that the history starts from changes.
    pub serial: u64,
    /// `open NAME`, or the text of an `--op`.
    pub label: String,
    /// `None` once the history has let go of it.
    pub mesh: Option<Mesh>,
    pub recipe: Recipe,
    /// If the recipe names elements by number, the hash of the faces that it was meant for.
    pub(super) basis: Option<String>,
    /// Of the file that it opened.
    pub(crate) version: Option<io::FileVersion>,
    /// Whether a program made it, and so can make it again.
    pub(super) is_scripted: bool,
    /// Whether that program's arrays have changed since it last asked for this step.
    pub(super) awaits_script: bool,
    /// Why it no longer applies, since an earlier step or the mesh has changed.
    pub failure: Option<String>,
    /// What is worth showing of it: an operator's main result, or a file's colours.
    pub result: Option<AttributeId>,
    pub shown: Option<AttributeId>,
    pub warnings: Vec<Finding>,
    /// What a repair did.
    pub notes: Vec<Finding>,
    /// How the back ends differ, if that was asked.
    pub differences: Vec<Finding>,
    pub loops: Vec<LoopReport>,
    pub solves: Vec<SolveReport>,
    pub(super) change: Change,
    /// Complete once the step is in a history.
    pub lineage: Lineage,
    pub timings: Vec<Timing>,
    /// What ran it, in words.
    pub device: String,
    /// Of the last time that an array had to be handed to the renderer for it, and what did that.
    pub display_cost: Option<(Vec<Timing>, String)>,
}

/// The timings add up to the time that `work` took.
fn finished<T>(
    job: &mut Job,
    work: impl FnOnce(&mut Job) -> Result<T>,
) -> Result<(T, Vec<Timing>)> {
    let (start, result) = (Instant::now(), work(job));
    // Even after a failure, the GPU must be done with the inputs before they can be let go.
    let timings = job.finish();
    let (result, mut timings) = (result?, timings?);
    let measured: f64 = timings.iter().map(|timing| timing.milliseconds).sum();
    let milliseconds = (start.elapsed().as_secs_f64() * 1e3 - measured).max(0.0);
    let name = "between the other timings".into();
    timings.push(Timing { phase: Phase::Other, name, milliseconds, clock: Clock::Host });
    Ok((result, timings))
}

/// So that the step can be run again without them.
fn holding_its_files(job: &mut Job, invocation: &Invocation) -> Result<Invocation> {
    let mut own = invocation.clone();
    if let Some((_, path, None)) = invocation.file() {
        own.hold(Some(io::attribute_file(path)?.into()));
    }
    own.arguments_mut().read_meshes(job)?;
    Ok(own)
}

/// The mesh that `invocation` was given, with its stale inputs recomputed, and what it made of that.
fn run(job: &mut Job, invocation: &Invocation, before: &State) -> Result<(Renewed, Outcome)> {
    let fresh = before.fit_for(job, invocation)?;
    let outcome = invocation.run(job, &fresh.mesh)?;
    Ok((fresh, outcome))
}

impl Step {
    /// One that has done nothing.
    pub(super) fn new(label: String, recipe: Recipe) -> Self {
        static NEXT_SERIAL: AtomicU64 = AtomicU64::new(0);
        let serial = NEXT_SERIAL.fetch_add(1, Ordering::Relaxed);
        Self { serial, label, recipe, device: Backend::Cpu.device_name(), ..Self::default() }
    }

    pub fn open(job: &mut Job, source: &Source) -> Result<Self> {
        Self::open_with_frames(job, source).map(|found| found.0)
    }

    /// Also gives all frames, if the file holds several.
    pub(super) fn open_with_frames(
        job: &mut Job,
        source: &Source,
    ) -> Result<(Self, Option<Stack>)> {
        let io::Loaded { mesh, warnings, version, stack } = match source {
            Source::File(path) => io::read(job, path)?,
            Source::Sample(sample) => sample.load(job)?,
            Source::Arrays(name) => refuse!("the arrays of {name} are in no file"),
        };
        let first = |name: &str| Domain::ALL.into_iter().find_map(|domain| mesh.get(domain, name));
        let textured =
            mesh.materials().color_maps().find_map(|map| first(&Material::uv_name(map.uv_set)));
        let colors = textured.or(first(Role::Color.name()));
        let result = colors.map(|found| found.id().clone());
        let step = Self {
            version,
            shown: result.clone(),
            result,
            warnings: warnings.into_iter().map(Finding::from).collect(),
            timings: job.finish()?,
            ..Self::given(format!("open {}", source.name()), mesh)
        };
        Ok((step, stack))
    }

    /// The first of a history, for a mesh that has not been read from a file.
    pub(super) fn given(label: String, mesh: Mesh) -> Self {
        Self {
            lineage: Lineage::of_file(&mesh),
            mesh: Some(mesh),
            ..Self::new(label, Recipe::Open)
        }
    }

    /// Adds a program's values, which are meant for the elements as they are numbered now.
    pub(super) fn attach(job: &mut Job, attribute: &Attribute, before: &State) -> Result<Self> {
        let id = attribute.id();
        let ((basis, outcome), timings) = finished(job, |job| {
            let mut outcome = Outcome::new(before.mesh.clone());
            outcome.mesh.assign(job, attribute.clone())?;
            (outcome.results, outcome.inherited) = (vec![id.clone()], vec![(id.clone(), None)]);
            Ok((basis_of(job, &before.mesh)?, follow_result(job, outcome)?))
        })?;
        let step = Self::new(format!("array {id}"), Recipe::Values(attribute.clone()));
        Ok(Self { basis: Some(basis), ..step.giving(outcome, timings, job.backend()) })
    }

    /// Stale inputs are recomputed first, as part of the step.
    pub fn apply(job: &mut Job, invocation: &Invocation, before: &State) -> Result<Self> {
        let ((invocation, basis, (fresh, outcome)), timings) = finished(job, |job| {
            let invocation = holding_its_files(job, invocation)?;
            let hash = |job: &mut Job| basis_of(job, &before.mesh);
            let basis =
                invocation.names_elements().then(|| job.stage(Phase::Adjacency, "hash", hash));
            let result = run(job, &invocation, before)?;
            Ok((invocation, basis.transpose()?, result))
        })?;
        let step = Self::new(invocation.label(), Recipe::Runs(vec![(invocation, 1)]));
        Ok(Self { basis, ..step.giving(outcome, timings, job.backend()) }.after_renewing(fresh))
    }

    fn after_renewing(mut self, Renewed { ids, notes, .. }: Renewed) -> Self {
        self.change.renewed = ids;
        // A script may have meant the old values, so this must not pass unseen.
        self.warnings.splice(..0, notes);
        self
    }

    /// Runs on both back ends. The mesh is that of the job's own, with the differences added.
    pub fn verify(job: &mut Job, invocation: &Invocation, before: &State) -> Result<Self> {
        let invocation = &holding_its_files(job, invocation)?;
        let cuda = Backend::cuda()
            .map_err(|cause| Error::Cuda(format!("verifying needs both back ends, but {cause}")))?;
        let other = if matches!(job.backend(), Backend::Cpu) { cuda.clone() } else { Backend::Cpu };
        let ((fresh, own), mut timings) = finished(job, |job| run(job, invocation, before))?;
        let (other, other_timings) = finished(&mut Job::watched(&other, job.progress()), |job| {
            invocation.run(job, &fresh.mesh)
        })?;
        timings.extend(other_timings);
        let mut change = Change::of(&own);
        let (outcome, differences) = compare(own, &other)?;
        change.results.extend(outcome.results.iter().map(|id| (id.clone(), false)));
        change.survivors = Change::of(&outcome).survivors;
        let step = Self::new(invocation.label(), Recipe::Verify(invocation.clone().into()));
        Ok(Self { differences, change, ..step.giving(outcome, timings, &cuda) }
            .after_renewing(fresh))
    }

    /// Adds `<name>_change`: how much the attribute has changed since the step of this index and mesh.
    pub fn change_since(
        job: &mut Job,
        mesh: &Mesh,
        (index, earlier): (usize, &Mesh),
        id: &AttributeId,
    ) -> Result<Self> {
        if !mesh.topology().has_same_elements(earlier.topology())? {
            refuse!("{id} cannot be compared: the elements have been renumbered since");
        }
        let (now, then) = (mesh.attribute(&id.to_string())?, earlier.attribute(&id.to_string())?);
        let values = if mesh.origin() == earlier.origin() {
            [now.clone(), then.clone()]
        } else {
            [mesh.absolute(now)?, earlier.absolute(then)?]
        };
        let result = difference(job, values.each_ref(), &format!("{}_change", id.name))?;
        let outcome = Outcome::with(mesh.clone(), result)?.reading([now]);
        let step = Self::new(format!("change of {id}"), Recipe::Comparison(id.clone(), index));
        Ok(step.giving(outcome, job.finish()?, job.backend()))
    }

    fn giving(self, outcome: Outcome, timings: Vec<Timing>, backend: &Backend) -> Self {
        let kernels = timings.iter().filter(|timing| timing.phase == Phase::Kernel);
        let device = device_of(backend, &kernels.map(|timing| timing.clock).collect::<Vec<_>>());
        let change = Change::of(&outcome);
        let Outcome { mesh, results, warnings, notes, loops, solves, .. } = outcome;
        // Moved vertices show in the shape itself, and the selection is drawn over it.
        let result =
            results.into_iter().find(|id| id != mesh.positions().id() && id.name != SELECTION);
        Self {
            mesh: Some(mesh),
            result,
            warnings,
            notes,
            loops,
            solves,
            change,
            timings,
            device,
            ..self
        }
    }

    /// The same step, as one that passes `mesh` on unchanged.
    pub(super) fn failed(&self, mesh: &Mesh, cause: String) -> Self {
        Self {
            change: Change::of(&Outcome::new(mesh.clone())),
            mesh: Some(mesh.clone()),
            basis: self.basis.clone(),
            failure: Some(cause),
            ..Self::new(self.label.clone(), self.recipe.clone())
        }
    }

    /// Works out what is stale now. It shows its own result, or else what was shown before.
    pub(super) fn follow(&mut self, before: &Self) {
        self.lineage = before.lineage.after(self);
        let survivor = before.shown.as_ref().filter(|id| self.change.survivors.contains(id));
        self.shown = self.result.as_ref().or(survivor).cloned();
    }

    /// As one step with `earlier`, on whose result it was run.
    pub fn continuing(mut self, earlier: &Self) -> Self {
        if let (Recipe::Runs(own), Recipe::Runs(before)) = (&mut self.recipe, &earlier.recipe) {
            let mut runs = before.clone();
            match runs.last_mut().filter(|last| last.0.is_same(&own[0].0)) {
                Some(last) => last.1 += 1,
                None => runs.append(own),
            }
            self.label += &format!(" × {}", runs.iter().map(|run| run.1).sum::<usize>());
            *own = runs;
            self.basis = earlier.basis.clone();
            let renewed = &mut self.change.renewed;
            renewed.retain(|id| !earlier.change.renewed.contains(id));
            renewed.extend(earlier.change.renewed.iter().cloned());
        }
        self
    }

    /// `None` once the history has let go of its mesh.
    pub fn state(&self) -> Option<State> {
        Some(State { mesh: self.mesh.clone()?, lineage: self.lineage.clone() })
    }

    /// The time of the whole step.
    pub fn milliseconds(&self) -> f64 {
        self.timings.iter().map(|timing| timing.milliseconds).sum()
    }

    /// The time in all its kernels together, if it ran any.
    pub fn kernel_milliseconds(&self) -> Option<f64> {
        time_in(Phase::Kernel, &self.timings)
    }
}
