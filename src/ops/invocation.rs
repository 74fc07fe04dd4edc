//! An operator with its arguments: one `--op`, or one step of a history.

use std::fmt;
use std::str::FromStr;

use super::Operator;
use crate::compute::Job;
use crate::kernel::{Arguments, Outcome};
use crate::mesh::Mesh;
use crate::{Error, Result};

/// An operator with valid arguments. It is parsed from, and displays as, `name key=value ...`, with
/// a shell's quoting.
#[derive(Clone, Debug)]
pub struct Invocation {
    operator: &'static Operator,
    given: Vec<(String, String)>,
    arguments: Arguments,
}

impl Invocation {
    /// Checks the name and the `(key, value)` pairs.
    pub fn new(name: &str, given: Vec<(String, String)>) -> Result<Self> {
        let operator = Operator::named(name)?;
        let arguments = Arguments::new(name, operator.parameters(), &given)?;
        Ok(Self { operator, given, arguments })
    }

    /// The operator.
    pub fn operator(&self) -> &Operator {
        self.operator
    }

    /// Runs it on the job's back end.
    pub fn run(&self, job: &mut Job, mesh: &Mesh) -> Result<Outcome> {
        self.operator.run(job, mesh, &self.arguments)
    }
}

impl FromStr for Invocation {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let words = shlex::split(text)
            .ok_or_else(|| Error::Usage(format!("a quotation mark is not closed in `{text}`")))?;
        let name = words.first().map_or("", String::as_str);
        Operator::named(name)?;
        let pair = |word: &String| match word.split_once('=') {
            Some((key, value)) => Ok((key.to_owned(), value.to_owned())),
            None => Err(Error::Usage(format!("{name}: `{word}` is not of the form key=value"))),
        };
        Self::new(name, words[1..].iter().map(pair).collect::<Result<_>>()?)
    }
}

impl fmt::Display for Invocation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let quoter = shlex::Quoter::new().allow_nul(true);
        f.write_str(self.operator.name())?;
        for (key, value) in &self.given {
            write!(f, " {key}={}", quoter.quote(value).map_err(|_| fmt::Error)?)?;
        }
        Ok(())
    }
}
