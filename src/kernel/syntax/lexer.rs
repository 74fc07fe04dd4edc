//! Just enough of C++'s lexical grammar to find declarations.

/// A word, number, literal or single punctuation mark.
#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    pub text: &'a str,
    pub start: usize,
    /// From 1.
    pub line: usize,
    /// Whether it is part of a preprocessor line.
    pub is_directive: bool,
}

impl Token<'_> {
    pub fn end(&self) -> usize {
        self.start + self.text.len()
    }
}

/// The tokens of `source`, without comments.
pub fn tokenize(source: &str) -> Vec<Token<'_>> {
    let mut tokens = Vec::new();
    let mut start = 0;
    let mut line = 1;
    let mut directive_end = 0;
    while let Some(first) = source[start..].chars().next() {
        let rest = &source[start..];
        if first == '#' && start >= directive_end {
            directive_end = start + until_unescaped(rest, '\n');
        }
        let (length, is_token) = match first {
            '/' if rest.starts_with("/*") => {
                (rest[2..].find("*/").map_or(rest.len(), |n| n + 4), false)
            }
            '/' if rest.starts_with("//") => (until_unescaped(rest, '\n'), false),
            '"' | '\'' => (1 + until_unescaped(&rest[1..], first), true),
            _ if first.is_whitespace() => (first.len_utf8(), false),
            _ if first.is_alphanumeric() || first == '_' => {
                // Numbers may hold a point, and ' between digits.
                let in_number = |c| first.is_ascii_digit() && matches!(c, '.' | '\'');
                let ends = |c: char| !(c.is_alphanumeric() || c == '_' || in_number(c));
                (rest.find(ends).unwrap_or(rest.len()), true)
            }
            _ => (first.len_utf8(), true),
        };
        if is_token {
            tokens.push(Token {
                text: &rest[..length],
                start,
                line,
                is_directive: start < directive_end,
            });
        }
        line += rest[..length].matches('\n').count();
        start += length;
    }
    tokens
}

/// The length of `text` up to and including the first `end` that no backslash precedes.
fn until_unescaped(text: &str, end: char) -> usize {
    let mut escaped = false;
    let found = text.find(|c| {
        let ends = c == end && !escaped;
        escaped = c == '\\' && !escaped;
        ends
    });
    found.map_or(text.len(), |at| at + 1)
}
