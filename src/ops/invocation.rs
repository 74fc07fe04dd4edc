//! An operator with its arguments: one `--op`, or one step of a history.

use std::fmt;
use std::path::Path;
use std::str::FromStr;

use super::Operator;
use crate::compute::Job;
use crate::kernel::{
    Argument, Arguments, Kernel, Outcome, Parameter, ParameterKind, Safeguards, Trace,
};
use crate::mesh::{AttributeId, Domain, Mesh};
use crate::{Error, Result, error::refuse};

type Contents = std::sync::Arc<Vec<u8>>;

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
        Self::with(operator, given.iter().map(|(key, text)| (key.as_str(), text.as_str().into())))
    }

    /// As [`Self::of`], with typed values.
    pub fn with<'a>(
        operator: Operator,
        given: impl IntoIterator<Item = (&'a str, Argument)>,
    ) -> Result<Self> {
        let given = Vec::from_iter(given);
        let arguments = Arguments::new(operator.name(), operator.parameters(), &given)?;
        let given = given.iter().map(|(key, value)| (key.to_string(), value.to_string())).collect();
        Ok(Self { operator, given, arguments, is_foreign: false })
    }

    /// Of a built-in operator.
    pub(crate) fn named<'a>(
        name: &str,
        given: impl IntoIterator<Item = (&'a str, Argument)>,
    ) -> Result<Self> {
        Self::with(Operator::named(name)?.clone(), given)
    }

    /// For a user's kernel or expression. Built-in operators need none.
    pub fn with_safeguards(mut self, safeguards: Safeguards) -> Self {
        self.arguments.safeguards = safeguards;
        self
    }

    /// Has the mesh parameter `key` stand for `mesh`, whatever name it was given. Otherwise its value is
    /// taken as the path of a file.
    pub fn with_mesh(mut self, key: &str, mesh: Mesh) -> Self {
        self.arguments.hold_mesh(key, mesh);
        self
    }

    pub(crate) fn arguments(&self) -> &Arguments {
        &self.arguments
    }

    pub(crate) fn arguments_mut(&mut self) -> &mut Arguments {
        &mut self.arguments
    }

    /// The names of the attributes that it reads from the mesh parameter `key`.
    pub(crate) fn inputs_of<'a>(&'a self, key: &str) -> impl Iterator<Item = &'a str> + use<'a> {
        let kind = ParameterKind::InputOf(key.into());
        let all = self.operator.parameters().iter().filter(move |found| found.kind == kind);
        all.map(|found| self.arguments.text(&found.name))
    }

    /// Where it calls a mesh `old`, it now calls it `new`.
    pub(crate) fn rename_mesh(&mut self, old: &str, new: &str) {
        for (key, value) in &mut self.arguments.values {
            if *value == Argument::Mesh(old.into()) {
                *value = Argument::Mesh(new.into());
                self.given
                    .iter_mut()
                    .filter(|pair| pair.0 == *key)
                    .for_each(|pair| pair.1 = new.into());
            }
        }
    }

    /// For another revision of its kernel, with those of its arguments that that takes.
    pub(crate) fn with_operator(&self, operator: Operator) -> Result<Self> {
        let is_taken =
            |(key, _): &&(String, String)| operator.parameters().iter().any(|own| own.name == *key);
        let given = self.given.iter().filter(is_taken).cloned().collect();
        Self::of(operator, given)
    }

    /// The operator.
    pub fn operator(&self) -> &Operator {
        &self.operator
    }

    /// The `(key, value)` pairs as they were given, without defaults.
    pub fn given(&self) -> &[(String, String)] {
        &self.given
    }

    /// Runs it on the job's back end, unless its description says that it runs on the CPU. Fails as [`Kernel::run`] does,
    /// or with [`Error::Invalid`] if it does not apply to this mesh.
    pub fn run(&self, job: &mut Job, mesh: &Mesh) -> Result<Outcome> {
        self.check_trusted()?;
        self.operator.run(job, mesh, &self.arguments)
    }

    /// As [`Kernel::trace`].
    pub(crate) fn trace(
        &self,
        job: &mut Job,
        mesh: &Mesh,
        element: (Domain, u32),
    ) -> Result<Trace> {
        self.check_trusted()?;
        let Some(kernel) = self.operator.kernel() else {
            refuse!("{} is no kernel file, and so cannot be traced", self.operator.name())
        };
        let kernel = kernel.clone().with_safeguards(self.safeguards().clone());
        kernel.trace_with(job, mesh, self.arguments.clone(), element)
    }

    /// The attributes whose values a run on `mesh` would use, each with whether it would go on from them.
    pub(crate) fn inputs(&self, mesh: &Mesh) -> Vec<(AttributeId, bool)> {
        self.operator.inputs(mesh, &self.arguments)
    }

    pub(crate) fn safeguards(&self) -> &Safeguards {
        &self.arguments.safeguards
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
        self.operator.parameters().iter().any(|Parameter { name, kind, .. }| match kind {
            ParameterKind::Element => self.arguments.int(name) >= 0,
            other => *other == ParameterKind::Elements,
        })
    }

    /// For a file of values, under `name` or else its own.
    pub(crate) fn attaching(path: &Path, name: Option<&str>) -> Result<Self> {
        let path = std::path::absolute(path).map_err(|cause| Error::file(path, cause))?;
        let name = name.map(|name| ("name", name.into()));
        Self::named("attach", name.into_iter().chain([("file", Argument::File(path, None))]))
    }

    /// For normals that no longer fit the surface.
    pub(crate) fn refitting(normals: &AttributeId) -> Self {
        let given = [("attribute", normals.to_string().into())];
        Self::named("refit_normals", given).expect("the operator takes any name")
    }

    /// The key and the path of the file that it reads, and the contents if it holds them.
    pub(crate) fn file(&self) -> Option<(&str, &Path, Option<&Contents>)> {
        self.arguments.values.iter().find_map(|(key, value)| match value {
            Argument::File(path, held) => Some((key.as_str(), path.as_path(), held.as_ref())),
            _ => None,
        })
    }

    /// From now on it uses these in place of what its file holds.
    pub(crate) fn hold(&mut self, contents: Option<Contents>) {
        for (_, value) in &mut self.arguments.values {
            if let Argument::File(_, held) = value {
                held.clone_from(&contents);
            }
        }
    }

    /// As [`Self::given`], but with a file's name in place of its path.
    pub(crate) fn given_without_folders(&self) -> Vec<(String, String)> {
        let name = |key: &str| match self.arguments.get(key)? {
            Argument::File(path, _) => path.file_name(),
            Argument::Mesh(text) => Path::new(text).file_name(),
            _ => None,
        };
        let value = |(key, text): &(String, String)| {
            (key.clone(), name(key).map_or(text.clone(), |name| name.to_string_lossy().into()))
        };
        self.given.iter().map(value).collect()
    }

    /// Of its kernel file.
    pub(crate) fn source(&self) -> Option<&str> {
        self.operator.kernel().map(Kernel::source)
    }

    pub(crate) fn is_same(&self, other: &Self) -> bool {
        let [own, others] =
            [self, other].map(|found| (found.operator.name(), found.source(), &found.given));
        own == others
    }

    /// Whether it is the same operator, with the same names for its results.
    pub(crate) fn has_same_purpose(&self, other: &Self) -> bool {
        let mut outputs = self.operator.parameters().iter();
        self.operator.name() == other.operator.name()
            && outputs.all(|Parameter { name, kind, .. }| {
                *kind != ParameterKind::Output
                    || self.arguments.get(name) == other.arguments.get(name)
            })
    }

    /// As it displays, but without folders, a stroke's coordinates or a long list of elements.
    pub(crate) fn label(&self) -> String {
        let is_wanted = |(key, text): &&(String, String)| {
            let is_long =
                |found: &Parameter| found.kind == ParameterKind::Elements && text.len() > 40;
            let mut own = self.operator.parameters().iter().filter(|found| found.name == *key);
            !own.any(|found| found.is_hidden || is_long(found))
        };
        spelt(self.operator.name(), self.given_without_folders().iter().filter(is_wanted))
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

/// Doubles each backslash outside quotes that is part of a Windows path: one that stands before a
/// character which needs no escape or, on Windows itself, any.
fn with_paths_escaped(text: &str) -> String {
    let (mut escaped, mut quote, mut rest) = (String::new(), None, text.chars().peekable());
    let is_in_name = |c: &char| cfg!(windows) || c.is_alphanumeric() || "._".contains(*c);
    while let Some(own) = rest.next() {
        escaped.push(own);
        match (own, quote) {
            ('\\', None) if rest.peek().is_none_or(is_in_name) => escaped.push(own),
            ('\\', None | Some('"')) => escaped.extend(rest.next()),
            ('"' | '\'', None) => quote = Some(own),
            _ => _ = quote.take_if(|open| *open == own),
        }
    }
    escaped
}

impl FromStr for Invocation {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        // A shell has already taken the quotes off a path with spaces.
        if crate::io::extension(text.as_ref()) == "cu" && Path::new(text).is_file() {
            return Self::new(text, Vec::new());
        }
        let words = shlex::split(&with_paths_escaped(text))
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
