//! A compiler's log, cut down to the user's own mistakes. Knows the logs of g++, clang and NVRTC.

use super::Kernel;
use crate::mesh::Domain;
use crate::{Error, Finding};

/// What compilers are told that the file is called, whatever characters its real name has.
pub(super) const ALIAS: &str = "kernel.cu";
const MOST_MISTAKES: usize = 8;

/// Each mistake as `NAME.cu:LINE: message`, with that line of `source` below it.
fn tidy(log: &str, name: &str, source: &str) -> (String, Vec<Finding>) {
    let lines: Vec<_> = log.lines().collect();
    let errors: Vec<_> = (0..lines.len()).filter(|&at| message_of(lines[at]).is_some()).collect();
    let mut mistakes: Vec<(Option<usize>, String)> = Vec::new();
    for (turn, &at) in errors.iter().enumerate() {
        let before = &lines[turn.checked_sub(1).map_or(0, |earlier| errors[earlier] + 1)..at];
        let after = &lines[at + 1..errors.get(turn + 1).copied().unwrap_or(lines.len())];
        let operands = after.iter().find(|line| line.trim_start().starts_with("operand types are"));
        let message = message_of(lines[at]).unwrap_or_default().to_owned()
            + &operands.map(|line| format!("; {}", line.trim())).unwrap_or_default();
        let mistake =
            (own_line(lines[at]).or_else(|| calling_line(before, after)), plain(&message));
        if !mistakes.contains(&mistake) {
            mistakes.push(mistake);
        }
    }
    // What goes wrong in generated code follows from what went wrong in the file.
    if mistakes.iter().any(|mistake| mistake.0.is_some()) {
        mistakes.retain(|mistake| mistake.0.is_some());
    }
    let show = |(line, message): &(Option<usize>, String)| match line {
        Some(line) => {
            let text: String =
                source.lines().nth(line - 1).unwrap_or_default().trim().chars().take(120).collect();
            format!("{name}.cu:{line}: {message}\n    {text}")
        }
        None => format!("{name}.cu: {message}"),
    };
    let mut text: Vec<_> = mistakes.iter().take(MOST_MISTAKES).map(show).collect();
    match mistakes.len() {
        0 => text.extend(lines.iter().take(2 * MOST_MISTAKES).map(|line| plain(line))),
        count if count > MOST_MISTAKES => text.push(format!("and {} more", count - MOST_MISTAKES)),
        _ => {}
    }
    let located = mistakes.into_iter().take(MOST_MISTAKES).filter(|mistake| mistake.0.is_some());
    (text.join("\n"), located.map(|(line, cause)| Finding { line, ..cause.into() }).collect())
}

impl Kernel {
    /// What `error` blames in this kernel, each with its line.
    pub(crate) fn mistakes(&self, error: &Error) -> Vec<Finding> {
        match error {
            Error::Compile(_) => self.parsed.mistakes.get().cloned().unwrap_or_default(),
            Error::Check(found) if found.line.is_some() => {
                let message =
                    found.message.trim_start_matches(&format!("{}: ", self.name())).into();
                vec![Finding { message, ..found.clone() }]
            }
            _ => Vec::new(),
        }
    }

    /// Why [`Self::from_source`] refuses `source`, with the line.
    pub(crate) fn syntax_mistake(source: &str) -> Option<Finding> {
        let (line, cause) = super::syntax::parse(source).err()?;
        Some(Finding { line: Some(line), ..cause.into() })
    }

    /// Cuts a compiler's log down, and remembers the mistakes in it.
    pub(super) fn explained(&self, error: Error) -> Error {
        let Error::Compile(log) = error else { return error };
        let (text, mistakes) = tidy(&log, self.name(), self.source());
        _ = self.parsed.mistakes.set(mistakes);
        Error::Compile(text)
    }
}

fn message_of(line: &str) -> Option<&str> {
    let (_, rest) = line
        .split_once(" error")
        .filter(|(place, _)| !place.starts_with(' ') && place.contains(':'))?;
    rest.split_once(": ")
        .filter(|(code, _)| code.is_empty() || code.starts_with(" #"))
        .map(|found| found.1)
}

/// From `kernel.cu:5:10: ...` or `kernel.cu(5): ...`.
fn own_line(line: &str) -> Option<usize> {
    line.strip_prefix(ALIAS)?.split([':', '(', ')']).nth(1)?.parse().ok().filter(|&line| line > 0)
}

/// For an error in the prelude: g++ tells before it what led there, and the others after it.
fn calling_line(before: &[&str], after: &[&str]) -> Option<usize> {
    let by_nvrtc = |line: &&str| {
        line.strip_suffix(ALIAS)?.strip_suffix(" of ")?.rsplit(' ').next()?.parse().ok()
    };
    let marked = |lines: &[&str], mark: &str| {
        lines.iter().filter(|line| line.contains(mark)).find_map(|line| own_line(line))
    };
    marked(before, "required from")
        .or_else(|| after.iter().find_map(by_nvrtc))
        .or_else(|| marked(after, "note:"))
}

/// With the names that the user knows.
fn plain(message: &str) -> String {
    let mut text = message.replace("meshlens::", "").replace("stage_entry_file::Kernel::", "");
    while let Some(start) = text.find(" {aka ") {
        let end = text[start..].find('}').map_or(text.len(), |length| start + length + 1);
        text.replace_range(start..end, "");
    }
    for domain in Domain::ALL {
        let name = format!("{domain:?}");
        text = text.replace(&format!("Handle<{}>", domain as usize), &name);
        text = (1..16)
            .fold(text, |text, flags| text.replace(&format!("Used<{name}, {flags}>"), &name));
        text = text.replace(&format!("Located<{name}>"), &name);
    }
    text
}
