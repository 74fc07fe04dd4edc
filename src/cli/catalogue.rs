//! `ops`: the operators and their parameters.

use std::fmt::Write;

use crate::Result;
use crate::kernel::Kernel;
use crate::ops::{GROUPS, KernelFolder, Operator};

pub(super) fn describe(name: Option<&str>) -> Result<String> {
    if let Some(name) = name {
        return Ok(Operator::find(name)?.help());
    }
    let mut text = String::new();
    for group in GROUPS {
        _ = writeln!(
            text,
            "{}:\n{}",
            group.title,
            String::from_iter(group.operators().map(summary))
        );
    }
    let folder = KernelFolder::personal();
    _ = writeln!(text, "Your own kernels, from {}:", folder.path().display());
    let kernels = folder.kernels();
    for (name, path) in &kernels {
        text += &match Kernel::load(path) {
            Ok(_) if Operator::named(name).is_ok() => {
                format!("  {name:<19} Has a built-in name: give its path.\n")
            }
            Ok(kernel) => summary(&kernel.into()),
            Err(error) => format!("  {name:<19} {error}\n"),
        };
    }
    if kernels.is_empty() {
        text += "  none yet\n";
    }
    Ok(text + "\n`meshlens ops NAME` says more.\n")
}

fn summary(operator: &Operator) -> String {
    let sentence =
        operator.description().split_inclusive(". ").next().unwrap_or_default().trim_end();
    let keys: Vec<_> =
        operator.parameters().iter().map(|parameter| parameter.name.as_str()).collect();
    let keys = if keys.is_empty() {
        String::new()
    } else {
        format!("{:22}{}\n", "", keys.join("= ") + "=")
    };
    format!("  {:<19} {sentence}\n{keys}", operator.name())
}
