//! The one form that every operator has.

use std::sync::Arc;

use super::{edits, far_parts};
use crate::compute::{Job, Phase};
use crate::kernel::{Arguments, Kernel, Outcome, Parameter, ParameterKind};
use crate::mesh::{Attribute, AttributeId, Mesh};
use crate::{Error, Finding, Result};

type Run = dyn Fn(&mut Job, &Mesh, &Arguments) -> Result<Outcome> + Send + Sync;
type Inputs = for<'a> fn(&'a Mesh, &Arguments) -> Vec<&'a Attribute>;

/// Something that can be done to a mesh.
///
/// ```
/// use meshlens::compute::{Backend, Job};
/// use meshlens::kernel::{Outcome, Parameter};
/// use meshlens::mesh::{Attribute, Domain, Mesh};
/// use meshlens::ops::{Invocation, Operator};
///
/// let scale = Parameter::with_default("scale", 1.0, "What to multiply by.").within(0.0, 9.0);
/// let height = Operator::new("height", "Copies z.", vec![scale], |_job, mesh, arguments| {
///     let points = mesh.positions().values::<[f32; 3]>()?.iter();
///     let heights = points.map(|point| f64::from(point[2]) * arguments.float("scale"));
///     Outcome::with(mesh.clone(), Attribute::new(Domain::Vertex, "height", heights.collect()))
/// });
/// let mesh = Mesh::new(vec![[0., 0., 3.]], Vec::new())?;
/// let twice = Invocation::with(height, [("scale", 2.0.into())])?;
/// let mesh = twice.run(&mut Job::new(&Backend::Cpu), &mesh)?.mesh;
/// assert_eq!(mesh.attribute("height")?.values::<f64>()?, [6.0]);
/// # Ok::<(), meshlens::Error>(())
/// ```
#[derive(Clone)]
pub struct Operator {
    name: Arc<str>,
    description: Arc<str>,
    parameters: Arc<[Parameter]>,
    run: Arc<Run>,
    kernel: Option<Kernel>,
    /// For one in Rust, the built-in kernel file that does its arithmetic.
    core: Option<&'static Kernel>,
    /// The attributes that it makes, as `domain.name`, where those are always the same.
    pub(super) results: &'static [&'static str],
    /// The attributes that it reads, where its parameters do not name them.
    pub(super) inputs: Option<Inputs>,
    pub(crate) is_built_in: bool,
    /// Edits are timed as a whole.
    pub(crate) is_edit: bool,
    /// Whether its algorithm runs on the CPU whatever the back end.
    runs_on_host: bool,
    /// Whether it runs native code that a user wrote.
    pub(crate) runs_code: bool,
}

impl std::fmt::Debug for Operator {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Operator").field(&self.name).finish()
    }
}

impl From<Kernel> for Operator {
    fn from(kernel: Kernel) -> Self {
        let own = kernel.clone();
        let run = move |job: &mut Job, mesh: &Mesh, arguments: &Arguments| {
            own.clone().with_safeguards(arguments.safeguards.clone()).run_with(job, mesh, arguments)
        };
        let operator =
            Self::new(kernel.name(), kernel.description(), kernel.parameters().into(), run);
        Self { kernel: Some(kernel), runs_code: true, ..operator }
    }
}

impl Operator {
    /// An operator that calls `run` with a valid argument for each of `parameters`.
    pub fn new(
        name: &str,
        description: &str,
        parameters: Vec<Parameter>,
        run: impl Fn(&mut Job, &Mesh, &Arguments) -> Result<Outcome> + Send + Sync + 'static,
    ) -> Self {
        Self {
            name: name.into(),
            description: description.into(),
            parameters: parameters.into(),
            run: Arc::new(run),
            kernel: None,
            core: None,
            results: &[],
            inputs: None,
            is_built_in: false,
            is_edit: false,
            runs_on_host: false,
            runs_code: false,
        }
    }

    /// A built-in kernel needs no safeguards, and so no compiler.
    pub(super) fn of_built_in(kernel: &'static Kernel) -> Self {
        let run: Arc<Run> =
            Arc::new(|job, mesh, arguments| far_parts::run(job, kernel, mesh, arguments));
        Self { run, runs_code: false, ..kernel.clone().into() }
    }

    /// One that prepares for the built-in kernel of its name, runs that, and finishes after it.
    pub(super) fn around(
        name: &str,
        description: &str,
        parameters: Vec<Parameter>,
        run: fn(&mut Job, &Mesh, &Arguments, &Kernel) -> Result<Outcome>,
    ) -> Self {
        let core = Kernel::built_in()
            .iter()
            .find(|kernel| kernel.name() == name)
            .expect("it is in cuda/ops");
        let run = move |job: &mut Job, mesh: &Mesh, arguments: &Arguments| {
            job.stage(Phase::Kernel, core.name(), |job| run(job, mesh, arguments, core))
        };
        Self { core: Some(core), ..Self::new(name, description, parameters, run) }
    }

    pub(super) fn making(self, results: &'static [&'static str]) -> Self {
        Self { results, ..self }
    }

    /// The same, but this parameter has no default.
    pub(super) fn requiring(self, key: &str) -> Self {
        let mut parameters = self.parameters.to_vec();
        parameters
            .iter_mut()
            .filter(|found| found.name == key)
            .for_each(|found| found.default = None);
        Self { parameters: parameters.into(), ..self }
    }

    pub(super) fn followed_by(self, finish: fn(&mut Job, &mut Outcome) -> Result<()>) -> Self {
        let first = self.run.clone();
        let run: Arc<Run> = Arc::new(move |job, mesh, arguments| {
            let mut outcome = first(job, mesh, arguments)?;
            job.stage(Phase::Kernel, "note", |job| finish(job, &mut outcome)).map(|()| outcome)
        });
        Self { run, ..self }
    }

    pub(super) fn on_host(self) -> Self {
        let description =
            format!("{} Runs on the CPU with either back end.", self.description).into();
        Self { runs_on_host: true, description, ..self }
    }

    /// What `--op` calls it.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// What it does.
    pub fn description(&self) -> &str {
        &self.description
    }

    /// The keys that it takes.
    pub fn parameters(&self) -> &[Parameter] {
        &self.parameters
    }

    /// What `meshlens ops NAME` prints.
    pub(crate) fn help(&self) -> String {
        let mut text = format!("{}: {}\n", self.name, self.description);
        if !self.synonyms().is_empty() {
            text += &format!("Also known as: {}.\n", self.synonyms());
        }
        for parameter @ Parameter { name, default, help, .. } in self.parameters() {
            let default =
                default.as_ref().map_or("required".into(), |value| format!("default {value}"));
            text += &format!("\n  {name}: {} ({default})\n", parameter.expects());
            if !help.is_empty() {
                text += &format!("      {help}\n");
            }
        }
        text
    }

    /// Its kernel file, if it is one.
    pub fn kernel(&self) -> Option<&Kernel> {
        self.kernel.as_ref()
    }

    /// The kernel file that it is, or that does its arithmetic.
    pub(crate) fn source(&self) -> Option<&Kernel> {
        self.kernel().or(self.core)
    }

    /// The attributes that it makes unless it is told other names, as `domain.name`.
    pub(crate) fn results(&self) -> Vec<String> {
        let of_kernel = self.kernel.iter().flat_map(Kernel::results);
        of_kernel.chain(self.results.iter().map(ToString::to_string)).collect()
    }

    /// The attributes of `mesh` that a run would read, each with whether it is also written.
    pub(super) fn inputs(&self, mesh: &Mesh, arguments: &Arguments) -> Vec<(AttributeId, bool)> {
        if let Some(kernel) = &self.kernel {
            return kernel.inputs(arguments);
        }
        let mut found = self.inputs.map_or(Vec::new(), |inputs| inputs(mesh, arguments));
        for Parameter { name, kind, reads_values, .. } in self.parameters() {
            if let (ParameterKind::Input { keywords, .. }, true) = (kind, reads_values)
                && !keywords.iter().any(|word| word == arguments.text(name))
            {
                let domain = found.first().map(|first| first.domain());
                found.extend(mesh.attribute_preferring(arguments.text(name), domain));
            }
        }
        found.into_iter().map(|found| (found.id().clone(), false)).collect()
    }

    pub(super) fn run(&self, job: &mut Job, mesh: &Mesh, arguments: &Arguments) -> Result<Outcome> {
        if self.kernel.is_none() && (self.runs_on_host || !job.is_on_gpu()) {
            mesh.topology().require_memory(64, &self.name)?;
        }
        let run = |job: &mut Job| {
            let mut arguments = arguments.clone();
            arguments.read_meshes(job)?;
            (self.run)(job, mesh, &arguments)
        };
        let outcome = match (self.runs_on_host, self.is_edit) {
            (true, _) => job.on_host(&self.name, run),
            (false, true) => job.stage(Phase::Kernel, &self.name, run),
            (false, false) => run(job),
        };
        let signed = |message: String| format!("{}: {message}", self.name);
        outcome.and_then(|outcome| edits::follow_result(job, outcome)).map_err(
            |error| match error {
                Error::Usage(cause) if self.is_edit => Error::Usage(signed(cause)),
                Error::Invalid(cause) => Error::Invalid(signed(cause)),
                Error::Crash(cause) => Error::Crash(signed(cause)),
                Error::Check(found) => {
                    Error::Check(Finding { message: signed(found.message), ..found })
                }
                Error::Missing { message, name } => {
                    Error::Missing { message: signed(message + &advice_on(&name)), name }
                }
                other => other,
            },
        )
    }
}

/// Which operators make the attribute `domain.name`, or `name`, as a further sentence.
fn advice_on(attribute: &str) -> String {
    let is_wanted = |id: &String| {
        id != "vertex.position"
            && (id == attribute || id.split_once('.').is_some_and(|(_, name)| name == attribute))
    };
    let makers = Operator::all().iter().filter(|found| found.results().iter().any(is_wanted));
    match makers.map(Operator::name).collect::<Vec<_>>().join(" or ") {
        makers if makers.is_empty() => makers,
        makers => format!(". To make `{attribute}`, run {makers}"),
    }
}
