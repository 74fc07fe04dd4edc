//! A compiler's log, cut down to the user's own mistakes. Knows the logs of g++, clang and NVRTC.

use crate::mesh::Domain;
use crate::{Error, Finding};

/// What compilers are told that the file is called, whatever characters its real name has.
pub(super) const ALIAS: &str = "kernel.cu";
const MOST_MISTAKES: usize = 8;

/// Each mistake as `NAME.cu:LINE: message`, with that line of `source` below it.
pub(super) fn tidy(log: &str, name: &str, source: &str) -> String {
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
    text.join("\n")
}

/// The lines of the kernel of this name that the error blames, each with its message.
pub(crate) fn mistakes<'a>(error: &'a Error, name: &str) -> Vec<(usize, &'a str)> {
    let located = |line: &'a str| {
        let (number, message) = line.strip_prefix(name)?.strip_prefix(".cu:")?.split_once(": ")?;
        Some((number.parse().ok()?, message))
    };
    match error {
        Error::Compile(log) => log.lines().filter_map(located).collect(),
        Error::Check(Finding { message, line, .. }) => {
            Vec::from_iter(line.zip(message.strip_prefix(&format!("{name}: "))))
        }
        _ => Vec::new(),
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
        text =
            (1..8).fold(text, |text, flags| text.replace(&format!("Used<{name}, {flags}>"), &name));
    }
    text
}
