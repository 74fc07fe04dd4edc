//! An operator with its arguments: one `--op`, or one step of a history.

use std::fmt;
use std::str::FromStr;

use super::Operator;
use crate::compute::Job;
use crate::kernel::{Arguments, Kernel, Outcome, Parameter, Safeguards};
use crate::mesh::{AttributeId, Mesh};
use crate::{Error, Result};

/// An operator with valid arguments. It is parsed from, and displays as, `name key=value ...`, with
/// a shell's quoting.
///
/// The name may be that of a kernel file, and `expr` takes C++: both are native code, so run no text
/// that you do not trust.
#[derive(Clone, Debug)]
pub struct Invocation {
    operator: Operator,
    given: Vec<(String, String)>,
    arguments: Arguments,
    safeguards: Safeguards,
    /// Whether its code came in a scene file, and has not been allowed to run.
    pub(crate) is_foreign: bool,
}

impl Invocation {
    /// Finds the operator as [`Operator::find`] does, and checks the `(key, value)` pairs.
    pub fn new(name: &str, given: Vec<(String, String)>) -> Result<Self> {
        Self::of(Operator::find(name)?, given)
    }

    /// Checks the `(key, value)` pairs. A key that is unknown, repeated or lacking, or a value that
    /// does not fit, is an [`Error::Usage`].
    pub fn of(operator: Operator, given: Vec<(String, String)>) -> Result<Self> {
        let arguments = Arguments::new(operator.name(), operator.parameters(), &given)?;
        Ok(Self {
            operator,
            given,
            arguments,
            safeguards: Safeguards::default(),
            is_foreign: false,
        })
    }

    /// For a user's kernel or expression. Built-in operators need none.
    pub fn with_safeguards(self, safeguards: Safeguards) -> Self {
        Self { safeguards, ..self }
    }

    /// The operator.
    pub fn operator(&self) -> &Operator {
        &self.operator
    }

    /// The `(key, value)` pairs as they were given, without defaults.
    pub fn given(&self) -> &[(String, String)] {
        &self.given
    }

    /// Runs it on the job's back end; edits always run on the host. Fails as [`Kernel::run`] does,
    /// or with [`Error::Invalid`] if it does not apply to this mesh.
    pub fn run(&self, job: &mut Job, mesh: &Mesh) -> Result<Outcome> {
        self.check_trusted()?;
        self.operator.run(job, mesh, &self.arguments, &self.safeguards)
    }

    /// The attributes whose values a run on `mesh` would use, each with whether it would go on from them.
    pub(crate) fn inputs(&self, mesh: &Mesh) -> Vec<(AttributeId, bool)> {
        self.operator.inputs(mesh, &self.arguments)
    }

    pub(crate) fn safeguards(&self) -> &Safeguards {
        &self.safeguards
    }

    pub(crate) fn check_trusted(&self) -> Result<()> {
        if self.is_foreign {
            let name = self.operator.name();
            return Err(Error::Untrusted(format!(
                "`{name}` is native code from the scene file; if you trust that, add --trust"
            )));
        }
        Ok(())
    }

    /// Whether it means something else once the elements are renumbered.
    pub(crate) fn names_elements(&self) -> bool {
        let is_number =
            |found: &Parameter| ["indices", "index", "edge"].contains(&found.name.as_str());
        match self.operator.name() {
            _ if self.operator.is_edit() => self.operator.parameters().iter().any(is_number),
            "geodesic" => self.operator.is_built_in() && self.arguments.int("source") >= 0,
            _ => false,
        }
    }

    /// For a file of values, under `name` or else its own.
    pub(crate) fn attaching(path: &std::path::Path, name: Option<&str>) -> Result<Self> {
        let path = std::path::absolute(path).map_err(|cause| Error::file(path, cause))?;
        let file = path.to_str().ok_or_else(|| Error::file(&path, "its path is not Unicode"))?;
        let given = name.map(|name| ("name", name)).into_iter().chain([("file", file)]);
        Self::new("attach", given.map(|(key, value)| (key.into(), value.into())).collect())
    }

    /// For normals that no longer fit the surface.
    pub(crate) fn refitting(normals: &AttributeId) -> Self {
        let given = vec![("attribute".into(), normals.to_string())];
        Self::new("refit_normals", given).expect("the operator takes any name")
    }

    pub(crate) fn attached_file(&self) -> Option<&std::path::Path> {
        (self.operator.is_edit() && self.operator.name() == "attach")
            .then(|| self.arguments.name("file").as_ref())
    }

    pub(crate) fn is_same(&self, other: &Self) -> bool {
        let [own, others] = [self, other].map(|found| {
            (found.operator.name(), found.operator.kernel().map(Kernel::source), &found.given)
        });
        own == others
    }

    /// As it displays, but with a kernel file's name in place of its path, and without long lists of numbers.
    pub(crate) fn label(&self) -> String {
        let is_list = |value: &str| {
            value.len() > 40 && value.chars().all(|c| c.is_ascii_digit() || ",.-e".contains(c))
        };
        let is_wanted = |(key, value): &&(String, String)| {
            !is_list(value) && (key != "path" || !self.operator.is_edit())
        };
        spelt(self.operator.name(), self.given.iter().filter(is_wanted))
    }
}

fn spelt<'a>(name: &str, given: impl Iterator<Item = &'a (String, String)>) -> String {
    let is_plain = |c: char| c.is_alphanumeric() || ",._-/".contains(c);
    let quoted = |text: &str| match !text.is_empty() && text.chars().all(is_plain) {
        true => text.to_owned(),
        false => shlex::Quoter::new().allow_nul(true).quote(text).expect("NUL is allowed").into(),
    };
    given.fold(quoted(name), |text, (key, value)| format!("{text} {key}={}", quoted(value)))
}

impl FromStr for Invocation {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        // A shell has already taken the quotes off a path with spaces.
        if crate::io::extension(text.as_ref()) == "cu" && std::path::Path::new(text).is_file() {
            return Self::new(text, Vec::new());
        }
        let words = shlex::split(text)
            .ok_or_else(|| Error::Usage(format!("a quotation mark is not closed in `{text}`")))?;
        let operator = Operator::find(words.first().map_or("", String::as_str))?;
        let pair = |word: &String| match word.split_once('=').filter(|(key, _)| !key.is_empty()) {
            Some((key, value)) => Ok((key.to_owned(), value.to_owned())),
            None => Err(Error::Usage(format!(
                "{}: `{word}` is not of the form key=value; put a value that has spaces in quotes",
                operator.name()
            ))),
        };
        let given = words[1..].iter().map(pair).collect::<Result<_>>()?;
        Self::of(operator, given)
    }
}

impl fmt::Display for Invocation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let path = self.operator.kernel().and_then(Kernel::path).and_then(|path| path.to_str());
        f.write_str(&spelt(path.unwrap_or(self.operator.name()), self.given.iter()))
    }
}
