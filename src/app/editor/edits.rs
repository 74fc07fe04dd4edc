//! What the editor's keys do to the text. Each takes the selection, in bytes, and gives the new one.

use std::ops::Range;

const INDENT: &str = "    ";

pub fn line_start(text: &str, at: usize) -> usize {
    text[..at].rfind('\n').map_or(0, |end| end + 1)
}

fn leading_space(line: &str) -> &str {
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}

/// The cursor then stands after `new`.
pub fn replace(text: &mut String, old: Range<usize>, new: &str) -> Range<usize> {
    let end = old.start + new.len();
    text.replace_range(old, new);
    end..end
}

/// The new line is indented as the last, and one step more after `{`.
pub fn break_line(text: &mut String, selection: Range<usize>) -> Range<usize> {
    let before = &text[line_start(text, selection.start)..selection.start];
    let outer = format!("\n{}", leading_space(before));
    if !before.trim_end().ends_with('{') {
        return replace(text, selection, &outer);
    }
    let is_closed = text[selection.end..].starts_with('}');
    let cursor = replace(text, selection, &format!("{outer}{INDENT}"));
    text.insert_str(cursor.end, if is_closed { &outer } else { "" });
    cursor
}

/// A `}` that starts its line is indented as the line of its `{`.
pub fn close_block(text: &mut String, selection: Range<usize>) -> Range<usize> {
    let start = line_start(text, selection.start);
    let mut open = Vec::new();
    for token in crate::kernel::tokenize(&text[..start]) {
        match token.text {
            "{" => open.push(token.start),
            "}" => _ = open.pop(),
            _ => {}
        }
    }
    match open.pop().filter(|_| text[start..selection.start].trim().is_empty()) {
        Some(at) => {
            let closing = format!("{}}}", leading_space(&text[line_start(text, at)..]));
            replace(text, start..selection.end, &closing)
        }
        None => replace(text, selection, "}"),
    }
}

/// Without a selection, it only moves on to the next stop.
pub fn indent(text: &mut String, selection: Range<usize>) -> Range<usize> {
    if selection.is_empty() {
        let column = text[line_start(text, selection.start)..selection.start].chars().count();
        return replace(text, selection, &INDENT[column % INDENT.len()..]);
    }
    change_lines(text, selection, |line| format!("{INDENT}{line}"))
}

pub fn outdent(text: &mut String, selection: Range<usize>) -> Range<usize> {
    change_lines(text, selection, |line| {
        let spaces = line.bytes().take(INDENT.len()).take_while(|&byte| byte == b' ').count();
        line.strip_prefix('\t').unwrap_or(&line[spaces..]).into()
    })
}

pub fn toggle_comment(text: &mut String, selection: Range<usize>) -> Range<usize> {
    let lines =
        || text[whole_lines(text, &selection)].lines().filter(|line| !line.trim().is_empty());
    let are_comments = lines().all(|line| line.trim_start().starts_with("//"));
    let column = lines().map(|line| leading_space(line).len()).min().unwrap_or(0);
    change_lines(text, selection, |line| match line.split_once("//").filter(|_| are_comments) {
        Some((space, rest)) => format!("{space}{}", rest.strip_prefix(' ').unwrap_or(rest)),
        None => format!("{}// {}", &line[..column], &line[column..]),
    })
}

/// A selection that ends at the start of a line does not take that in.
fn whole_lines(text: &str, selection: &Range<usize>) -> Range<usize> {
    let last = selection.end - usize::from(text[selection.clone()].ends_with('\n'));
    line_start(text, selection.start)..text[last..].find('\n').map_or(text.len(), |end| last + end)
}

/// Blank lines stay as they are.
fn change_lines(
    text: &mut String,
    selection: Range<usize>,
    change: impl Fn(&str) -> String,
) -> Range<usize> {
    let old = whole_lines(text, &selection);
    let lines = text[old.clone()]
        .split('\n')
        .map(|line| if line.trim().is_empty() { line.into() } else { change(line) });
    let new = Vec::from_iter(lines).join("\n");
    let end = replace(text, old.clone(), &new).end;
    if !selection.is_empty() {
        return old.start..end;
    }
    let cursor =
        text.floor_char_boundary(end.saturating_sub(old.end - selection.end).max(old.start));
    cursor..cursor
}
