//! The catalogue of operators: every built-in kernel file, and those written in Rust that drive
//! the primitives or change connectivity.

mod components;
mod dedup;
mod geodesic;
mod histogram;
mod invocation;
mod partition;
mod reindex;
mod scan;
mod unweld;

use std::sync::LazyLock;

pub use invocation::Invocation;

use crate::compute::Job;
use crate::kernel::{Arguments, Kernel, Outcome, Parameter, ParameterKind};
use crate::mesh::Mesh;
use crate::{Error, Result};

/// Something that can be done to a mesh.
#[derive(Debug)]
pub struct Operator {
    name: &'static str,
    description: &'static str,
    parameters: Vec<Parameter>,
    body: Body,
}

#[derive(Debug)]
enum Body {
    Kernel(&'static Kernel),
    Rust(fn(&mut Job, &Mesh, &Arguments) -> Result<Outcome>),
}

impl Operator {
    /// Every operator, by name.
    pub fn all() -> &'static [Self] {
        static ALL: LazyLock<Vec<Operator>> = LazyLock::new(|| {
            let mut all = vec![
                components::operator(),
                dedup::operator(),
                geodesic::operator(),
                histogram::operator(),
                partition::operator(),
                scan::operator(),
                unweld::operator(),
            ];
            all.extend(Kernel::built_in().iter().map(|kernel| Operator {
                name: kernel.name(),
                description: kernel.description(),
                parameters: kernel.parameters().to_vec(),
                body: Body::Kernel(kernel),
            }));
            all.sort_by_key(|operator| operator.name);
            all
        });
        &ALL
    }

    /// The operator of this name, or an error that lists them all.
    pub fn named(name: &str) -> Result<&'static Self> {
        Self::all().iter().find(|operator| operator.name == name).ok_or_else(|| {
            let valid = Self::all().iter().map(Self::name).collect::<Vec<_>>().join(", ");
            Error::Usage(format!("there is no operator `{name}`; choose one of {valid}"))
        })
    }

    /// What `--op` calls it.
    pub fn name(&self) -> &str {
        self.name
    }

    /// What it does.
    pub fn description(&self) -> &str {
        self.description
    }

    /// The keys that it takes.
    pub fn parameters(&self) -> &[Parameter] {
        &self.parameters
    }

    /// Its kernel file, if it is one.
    pub fn kernel(&self) -> Option<&'static Kernel> {
        match self.body {
            Body::Kernel(kernel) => Some(kernel),
            Body::Rust(_) => None,
        }
    }

    fn run(&self, job: &mut Job, mesh: &Mesh, arguments: &Arguments) -> Result<Outcome> {
        let outcome = match self.body {
            Body::Kernel(kernel) => kernel.run_checked(job, mesh, arguments),
            Body::Rust(run) => run(job, mesh, arguments),
        };
        outcome.map_err(|error| match error {
            Error::Invalid(cause) => Error::Invalid(format!("{}: {cause}", self.name)),
            other => other,
        })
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

/// The first keyword is the default; without any, an attribute must be named.
fn input(name: &str, keywords: &[&str], help: &str) -> Parameter {
    let words = keywords.iter().map(|&word| word.into()).collect();
    let kind = ParameterKind::Input { accepts: None, keywords: words };
    Parameter::new(name, kind, keywords.first().copied(), help)
}
