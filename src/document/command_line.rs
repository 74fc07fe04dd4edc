//! A history as a command for a POSIX shell.

use super::{History, Recipe, Source, Step};
use crate::kernel::Kernel;
use crate::ops::Invocation;

/// Linux takes arguments of up to 128 KiB.
const LONGEST_ARGUMENT: usize = 100_000;
const MOST_RUNS: usize = 100;

impl History {
    /// Up to the current step, and what it leaves out. That also stands before it, in comments.
    pub fn command_line(&self) -> (String, Vec<String>) {
        let mut words = vec!["meshlens".to_owned(), "run".into()];
        let mut omissions = Vec::new();
        match &self.source {
            Source::File(path) => {
                // A scene knows only the name of its source.
                let whole = std::path::absolute(path).ok().filter(|_| !self.stands_alone);
                words.push(whole.unwrap_or(path.clone()).to_string_lossy().into())
            }
            Source::Sample(sample) => {
                words.push(format!("{}.ply", sample.name()));
                omissions.push(format!(
                    "step 1 opens a sample: export that as {}.ply first",
                    sample.name()
                ));
            }
        }
        for (number, step) in (2..).zip(&self.steps[1..=self.position]) {
            match operators_of(step) {
                Ok(operators) => {
                    words.extend(operators.into_iter().flat_map(|text| ["--op".into(), text]))
                }
                Err(cause) => {
                    omissions.push(format!("step {number}, {}, is left out: {cause}", step.label))
                }
            }
        }
        let quoter = shlex::Quoter::new().allow_nul(true);
        let command = quoter.join(words.iter().map(String::as_str)).expect("NUL is allowed");
        let comments =
            omissions.iter().map(|text| format!("# {}\n", text.replace(char::is_control, " ")));
        (comments.collect::<String>() + &command, omissions)
    }
}

fn operators_of(step: &Step) -> Result<Vec<String>, &'static str> {
    let runs = match &step.recipe {
        _ if step.failure.is_some() => return Err("it no longer applies"),
        Recipe::Runs(runs) => runs,
        Recipe::Verify(_) => return Err("--verify is for all steps or none"),
        _ => return Err("only the window compares with an earlier step"),
    };
    let all = runs.iter().flat_map(|(invocation, times)| std::iter::repeat_n(invocation, *times));
    if all.clone().nth(MOST_RUNS).is_some() {
        return Err("it was played too often");
    }
    all.map(text_of).collect()
}

fn text_of(invocation: &Invocation) -> Result<String, &'static str> {
    let is_on_disk = |kernel: &Kernel| {
        kernel
            .path()
            .is_some_and(|path| Kernel::read_source(path).is_ok_and(|text| text == kernel.source()))
    };
    let (operator, text) = (invocation.operator(), invocation.to_string());
    if !operator.is_built_in && !operator.kernel().is_some_and(is_on_disk) {
        return Err("its kernel, as it was run, is in no file");
    }
    if text.len() > LONGEST_ARGUMENT {
        return Err("it is too long");
    }
    Ok(text)
}
