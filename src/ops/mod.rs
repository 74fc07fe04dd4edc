//! The catalogue of operators: every built-in kernel file, those written in Rust that drive the
//! primitives or change connectivity, and the user's own files.

mod components;
mod dedup;
mod difference;
mod edits;
mod expr;
mod far_parts;
mod geodesic;
mod histogram;
mod invocation;
mod partition;
mod personal;
mod reindex;
mod scan;
mod unweld;
mod verify;

use std::path::Path;
use std::sync::LazyLock;

pub(crate) use difference::difference;
pub use invocation::Invocation;
#[doc(hidden)]
pub use personal::KernelFolder;
pub use verify::compare;

use crate::compute::{Job, Progress};
use crate::kernel::{Arguments, Kernel, Outcome, Parameter, ParameterKind, Safeguards};
use crate::mesh::{Attribute, AttributeId, Domain, Mesh};
use crate::{Error, Finding, Result};

/// Something that can be done to a mesh.
#[derive(Clone, Debug)]
pub struct Operator(Body);

#[derive(Clone, Debug)]
enum Body {
    BuiltIn(&'static Kernel),
    Own(Kernel),
    Rust(RustOperator),
}

#[derive(Clone, Debug)]
struct RustOperator {
    name: &'static str,
    description: &'static str,
    parameters: Vec<Parameter>,
    /// The attributes that it makes, as `domain.name`, where that is always the same.
    results: &'static [&'static str],
    run: Run,
}

#[derive(Clone, Debug)]
enum Run {
    Plain(fn(&mut Job, &Mesh, &Arguments) -> Result<Outcome>),
    /// It works on the host alone.
    Edit(fn(&Mesh, &Arguments, &Progress) -> Result<Outcome>),
    /// It compiles code that the user typed.
    Guarded(fn(&mut Job, &Mesh, &Arguments, &Safeguards) -> Result<Outcome>),
}

impl From<Kernel> for Operator {
    fn from(kernel: Kernel) -> Self {
        Self(Body::Own(kernel))
    }
}

impl Operator {
    /// Every built-in operator, in the order of their names.
    pub fn all() -> &'static [Self] {
        static ALL: LazyLock<Vec<Operator>> = LazyLock::new(|| {
            let in_rust = [
                components::operator,
                dedup::operator,
                difference::operator,
                expr::operator,
                geodesic::operator,
                histogram::operator,
                partition::operator,
                scan::operator,
                unweld::operator,
            ];
            let kernels = Kernel::built_in().iter().map(Body::BuiltIn);
            let mut all: Vec<_> = in_rust
                .into_iter()
                .map(|make| make())
                .chain(edits::operators())
                .map(Body::Rust)
                .chain(kernels)
                .map(Operator)
                .collect();
            all.sort_by(|a, b| a.name().cmp(b.name()));
            all
        });
        &ALL
    }

    /// The built-in operator of this name, or an error that lists them all.
    pub fn named(name: &str) -> Result<&'static Self> {
        Self::all().iter().find(|operator| operator.name() == name).ok_or_else(|| {
            let valid = Self::all().iter().map(Self::name).collect::<Vec<_>>().join(", ");
            Error::Usage(format!(
                "there is no operator `{name}`; give the path of a .cu file, or choose \
                 one of {valid}"
            ))
        })
    }

    /// What `--op` means by `word`: a `.cu` file, a built-in operator, or else a kernel in the
    /// folder that `MESHLENS_KERNELS` names, by default `meshlens/kernels` among the user's settings.
    pub fn find(word: &str) -> Result<Self> {
        if crate::io::extension(Path::new(word)) == "cu" {
            return Kernel::load(word).map(Self::from);
        }
        Self::named(word).cloned().or_else(|unknown| {
            let found =
                KernelFolder::personal().kernels().into_iter().find(|found| found.0 == word);
            Kernel::load(found.ok_or(unknown)?.1).map(Self::from)
        })
    }

    /// What `--op` calls it.
    pub fn name(&self) -> &str {
        match &self.0 {
            Body::Rust(operator) => operator.name,
            Body::BuiltIn(kernel) => kernel.name(),
            Body::Own(kernel) => kernel.name(),
        }
    }

    /// What it does.
    pub fn description(&self) -> &str {
        match &self.0 {
            Body::Rust(operator) => operator.description,
            Body::BuiltIn(kernel) => kernel.description(),
            Body::Own(kernel) => kernel.description(),
        }
    }

    /// The keys that it takes.
    pub fn parameters(&self) -> &[Parameter] {
        match &self.0 {
            Body::Rust(operator) => &operator.parameters,
            Body::BuiltIn(kernel) => kernel.parameters(),
            Body::Own(kernel) => kernel.parameters(),
        }
    }

    /// Its kernel file, if it is one.
    pub fn kernel(&self) -> Option<&Kernel> {
        match &self.0 {
            Body::Rust(_) => None,
            Body::BuiltIn(kernel) => Some(kernel),
            Body::Own(kernel) => Some(kernel),
        }
    }

    /// Whether it is part of meshlens.
    pub(crate) fn is_built_in(&self) -> bool {
        !matches!(self.0, Body::Own(_))
    }

    /// Whether it is one of the editor's, which all run on the host.
    pub(crate) fn is_edit(&self) -> bool {
        matches!(self.0, Body::Rust(RustOperator { run: Run::Edit(_), .. }))
    }

    /// Whether it runs code that is not part of meshlens.
    pub(crate) fn runs_code(&self) -> bool {
        matches!(self.0, Body::Own(_) | Body::Rust(RustOperator { run: Run::Guarded(_), .. }))
    }

    /// Whether it makes the attribute `domain.name`, or `name`.
    fn makes(&self, wanted: &str) -> bool {
        let of_kernel =
            |kernel: &Kernel| kernel.results().iter().map(ToString::to_string).collect();
        let results: Vec<_> = match &self.0 {
            Body::Rust(operator) => operator.results.iter().map(ToString::to_string).collect(),
            Body::BuiltIn(kernel) => of_kernel(kernel),
            Body::Own(kernel) => of_kernel(kernel),
        };
        let is_wanted = |id: &String| {
            id == wanted || id.split_once('.').is_some_and(|(_, name)| name == wanted)
        };
        results.iter().any(|id| id != "vertex.position" && is_wanted(id))
    }

    /// The attributes of `mesh` whose values a run would use, each with whether it would go on from
    /// them, as an `InOut` does.
    fn inputs(&self, mesh: &Mesh, arguments: &Arguments) -> Vec<(AttributeId, bool)> {
        let ids: Vec<_> = match (self.kernel(), self.name()) {
            (Some(kernel), _) => return kernel.inputs(arguments),
            (_, "expr") => expr::inputs(mesh, arguments),
            // These only handle an attribute.
            (_, "rename" | "remove" | "freeze" | "set_value" | "refit_normals") => Vec::new(),
            (_, "dedup") if arguments.choice("key", &[true, false]) => {
                let normals = [Domain::Corner, Domain::Vertex].into_iter();
                normals.filter_map(|domain| mesh.get(domain, "normal")).take(1).collect()
            }
            _ => {
                let mut found = Vec::<&Attribute>::new();
                for Parameter { name, kind, .. } in self.parameters() {
                    if let ParameterKind::Input { keywords, .. } = kind
                        && !keywords.iter().any(|word| word == arguments.name(name))
                    {
                        let domain = found.first().map(|first| first.domain());
                        found.extend(mesh.attribute_preferring(arguments.name(name), domain));
                    }
                }
                found
            }
        };
        ids.into_iter().map(|found| (found.id().clone(), false)).collect()
    }

    fn run(
        &self,
        job: &mut Job,
        mesh: &Mesh,
        arguments: &Arguments,
        safeguards: &Safeguards,
    ) -> Result<Outcome> {
        if let Body::Rust(operator) = &self.0 {
            mesh.topology().require_memory(64, operator.name)?;
        }
        let outcome = match &self.0 {
            Body::BuiltIn(kernel) if far_parts::applies(kernel, mesh, arguments) => {
                far_parts::run(job, kernel, mesh, arguments)
            }
            Body::BuiltIn(kernel) => kernel.run_with(job, mesh, arguments),
            Body::Own(kernel) => {
                kernel.clone().with_safeguards(safeguards.clone()).run_with(job, mesh, arguments)
            }
            Body::Rust(RustOperator { run: Run::Plain(run), .. }) => run(job, mesh, arguments),
            Body::Rust(RustOperator { run: Run::Edit(edit), name, .. }) => {
                edits::run(job, name, *edit, mesh, arguments)
            }
            Body::Rust(RustOperator { run: Run::Guarded(run), .. }) => {
                run(job, mesh, arguments, safeguards)
            }
        };
        let signed = |message: String| format!("{}: {message}", self.name());
        outcome.and_then(edits::follow_result).map_err(|error| match error {
            Error::Usage(cause) if self.is_edit() => Error::Usage(signed(cause)),
            Error::Invalid(cause) => Error::Invalid(signed(cause)),
            Error::Crash(cause) => Error::Crash(signed(cause)),
            Error::Check(found) => {
                Error::Check(Finding { message: signed(found.message), ..found })
            }
            Error::Missing { message, name } => {
                Error::Missing { message: signed(message + &advice_on(&name)), name }
            }
            other => other,
        })
    }
}

/// Which operators make the attribute, as a further sentence.
fn advice_on(attribute: &str) -> String {
    let makers: Vec<_> =
        Operator::all().iter().filter(|found| found.makes(attribute)).map(Operator::name).collect();
    if makers.is_empty() {
        String::new()
    } else {
        format!(". To make `{attribute}`, run {}", makers.join(" or "))
    }
}

fn flag(name: &str, default: bool, help: &str) -> Parameter {
    Parameter::new(name, ParameterKind::Bool, Some(&default.to_string()), help)
}

fn whole_number(name: &str, default: i32, range: Option<[f64; 2]>, help: &str) -> Parameter {
    Parameter {
        range,
        ..Parameter::new(name, ParameterKind::Int, Some(&default.to_string()), help)
    }
}

/// The first word is the default.
fn choice(name: &str, words: &[&str], help: &str) -> Parameter {
    let kind = ParameterKind::Choice(words.iter().map(|&word| word.into()).collect());
    Parameter::new(name, kind, Some(words[0]), help)
}

/// `auto`, or the name of a domain. [`chosen_domain`] reads it.
fn domain_or_auto(help: &str) -> Parameter {
    choice("domain", &[["auto"].as_slice(), &Domain::ALL.map(Domain::name)].concat(), help)
}

/// `None` for `auto`.
fn chosen_domain(arguments: &Arguments) -> Option<Domain> {
    arguments.choice("domain", &[[None].as_slice(), &Domain::ALL.map(Some)].concat())
}

/// The first keyword is the default; without any, an attribute must be named.
fn input(name: &str, keywords: &[&str], help: &str) -> Parameter {
    let words = keywords.iter().map(|&word| word.into()).collect();
    let kind = ParameterKind::Input { accepts: None, keywords: words };
    Parameter::new(name, kind, keywords.first().copied(), help)
}
