//! An operator with its arguments: one `--op`, or one step of a history.

use std::fmt;
use std::str::FromStr;

use super::Operator;
use crate::compute::Job;
use crate::kernel::{Arguments, Kernel, Outcome, Safeguards};
use crate::mesh::Mesh;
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
}

impl Invocation {
    /// Finds the operator as [`Operator::find`] does, and checks the `(key, value)` pairs.
    pub fn new(name: &str, given: Vec<(String, String)>) -> Result<Self> {
        Self::of(Operator::find(name)?, given)
    }

    /// Checks the `(key, value)` pairs.
    pub fn of(operator: Operator, given: Vec<(String, String)>) -> Result<Self> {
        let arguments = Arguments::new(operator.name(), operator.parameters(), &given)?;
        Ok(Self { operator, given, arguments, safeguards: Safeguards::default() })
    }

    /// For a user's kernel or expression. Built-in operators need none.
    pub fn with_safeguards(self, safeguards: Safeguards) -> Self {
        Self { safeguards, ..self }
    }

    /// The operator.
    pub fn operator(&self) -> &Operator {
        &self.operator
    }

    /// The `(key, value)` pairs.
    pub fn given(&self) -> &[(String, String)] {
        &self.given
    }

    /// Runs it on the job's back end.
    pub fn run(&self, job: &mut Job, mesh: &Mesh) -> Result<Outcome> {
        self.operator.run(job, mesh, &self.arguments, &self.safeguards)
    }

    /// As it displays, but with a kernel file's name in place of its path.
    pub fn label(&self) -> String {
        self.spelt_with(self.operator.name())
    }

    fn spelt_with(&self, name: &str) -> String {
        let quoter = shlex::Quoter::new().allow_nul(true);
        let quoted = |text| quoter.quote(text).expect("NUL is allowed");
        self.given.iter().fold(quoted(name).into(), |text, (key, value)| {
            format!("{text} {key}={}", quoted(value))
        })
    }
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
        f.write_str(&self.spelt_with(path.unwrap_or(self.operator.name())))
    }
}
