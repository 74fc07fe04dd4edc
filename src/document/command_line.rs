//! A history as a command for a POSIX shell.

use super::{Entry, History, Meshes, Recipe, Source, Step};
use crate::kernel::Kernel;
use crate::ops::Invocation;

/// Linux takes arguments of up to 128 KiB.
const LONGEST_ARGUMENT: usize = 100_000;
const MOST_RUNS: usize = 100;

impl History {
    /// Of the file that it opened.
    fn path_text(&self) -> Option<String> {
        let path = self.source.path()?;
        // A scene knows only the name of its source.
        let whole = std::path::absolute(path).ok().filter(|_| !self.stands_alone);
        Some(whole.unwrap_or(path.into()).to_string_lossy().into())
    }
}

impl Meshes {
    /// For the active mesh up to its current step, and what it leaves out. That also stands before it,
    /// in comments.
    pub fn command_line(&self) -> Option<(String, Vec<String>)> {
        let Entry { id, history, .. } = self.active()?;
        let mut words = vec!["meshlens".to_owned(), "run".into()];
        let mut omissions = Vec::new();
        words.push(history.path_text().unwrap_or_else(|| {
            let name = history.source.name();
            let what = if let Source::Sample(_) = history.source { "a sample" } else { "arrays" };
            omissions.push(format!("step 1 opens {what}: export that as {name}.ply first"));
            format!("{name}.ply")
        }));
        let steps = &history.steps[1..=history.position];
        let is_named = |other: &&Entry| {
            let runs = steps.iter().flat_map(|step| step.recipe.invocations());
            let mut references = runs.flat_map(|run| run.arguments().mesh_references());
            other.id != *id && references.any(|found| found.1 == other.name)
        };
        for Entry { name, history, .. } in self.entries.iter().filter(is_named) {
            let file = history.path_text().filter(|_| history.position == 0).unwrap_or_else(|| {
                omissions.push(format!(
                    "the mesh `{name}` is in no file: export it as {name}.ply first"
                ));
                format!("{name}.ply")
            });
            words.extend(["--mesh".into(), format!("{name}={file}")]);
        }
        for (number, step) in (2..).zip(steps) {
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
        Some((comments.collect::<String>() + &command, omissions))
    }
}

fn operators_of(step: &Step) -> Result<Vec<String>, &'static str> {
    let runs = match &step.recipe {
        _ if step.failure.is_some() => return Err("it no longer applies"),
        Recipe::Runs(runs) => runs,
        Recipe::Verify(_) => return Err("--verify is for all steps or none"),
        Recipe::Values(_) => return Err("its values are in no file"),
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
