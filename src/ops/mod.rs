//! The catalogue of operators: the built-in kernel files, those written in Rust, and the user's own.

mod analysis;
mod catalogue;
mod edits;
mod far_parts;
mod indexing;
mod invocation;
mod operator;
mod personal;
mod solving;
mod verify;

use std::path::Path;
use std::sync::LazyLock;

pub(crate) use analysis::{difference, shading_normals};
pub(crate) use catalogue::{GROUPS, Wording, search};
pub(crate) use edits::follow_result;
pub use invocation::Invocation;
pub use operator::Operator;
#[doc(hidden)]
pub use personal::KernelFolder;
pub use verify::compare;

use crate::kernel::{Kernel, Parameter, ParameterKind};
use crate::mesh::{Attribute, Domain, Mesh};
use crate::{Error, Result, error::refuse};

impl Operator {
    /// Every built-in operator, in the order of their names.
    pub fn all() -> &'static [Self] {
        static ALL: LazyLock<Vec<Operator>> = LazyLock::new(|| {
            let mut all = [
                analysis::operators(),
                indexing::operators(),
                edits::operators(),
                solving::operators(),
            ]
            .concat();
            for kernel in Kernel::built_in() {
                match kernel.name() {
                    name if all.iter().any(|around| around.name() == name) => {}
                    "distance" => {
                        all.push(analysis::completed_distance(Operator::of_built_in(kernel)))
                    }
                    _ => all.push(Operator::of_built_in(kernel)),
                }
            }
            all.iter_mut().for_each(|operator| operator.is_built_in = true);
            all.sort_by(|a, b| a.name().cmp(b.name()));
            all
        });
        &ALL
    }

    /// The built-in operator of this name, or an error that names the nearest.
    pub fn named(name: &str) -> Result<&'static Self> {
        Self::all().iter().find(|operator| operator.name() == name).ok_or_else(|| {
            let guess = match Self::nearest(name).join(", ") {
                none if none.is_empty() => none,
                nearest => format!(" The nearest are: {nearest}."),
            };
            Error::Usage(format!(
                "there is no operator `{name}`.{guess} `meshlens ops` lists them all, and the path of a .cu file works too"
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
}

/// `auto`, or the name of a domain.
fn domain_or_auto(help: &str) -> Parameter {
    Parameter::choice(
        "domain",
        &[["auto"].as_slice(), &Domain::ALL.map(Domain::name)].concat(),
        help,
    )
}

/// A mesh that must be named.
fn other_mesh(key: &str, help: &str) -> Parameter {
    Parameter::new(key, ParameterKind::Mesh, None, help)
}

/// With five digits, for a note.
fn significant(value: f64) -> String {
    let rounded: f64 = format!("{value:.4e}").parse().unwrap_or(value);
    let is_plain = rounded == 0.0 || (1e-4..1e9).contains(&rounded.abs());
    if is_plain { rounded.to_string() } else { format!("{rounded:e}") }
}

/// The attribute `name`, which was given for `key`.
fn scalar_on<'a>(mesh: &'a Mesh, domain: Domain, key: &str, name: &str) -> Result<&'a Attribute> {
    let found = mesh.attribute_preferring(name, Some(domain))?;
    if found.domain() != domain || found.value_type().components() != 1 {
        refuse!(
            "`{key}` needs one number for each {domain}, but {} holds {}",
            found.id(),
            found.value_type()
        );
    }
    Ok(found)
}
