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

    pub fn is_word(&self) -> bool {
        self.text.starts_with(|c: char| c.is_alphabetic() || c == '_')
    }
}

/// Of the preprocessor line that `text` starts with.
pub fn directive_length(text: &str) -> usize {
    until_unescaped(text, '\n')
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
            directive_end = start + directive_length(rest);
        }
        let is_number =
            rest.strip_prefix('.').unwrap_or(rest).starts_with(|c: char| c.is_ascii_digit());
        let (length, is_token) = match first {
            '/' if rest.starts_with("/*") => {
                (rest[2..].find("*/").map_or(rest.len(), |n| n + 4), false)
            }
            '/' if rest.starts_with("//") => (until_unescaped(rest, '\n'), false),
            '"' | '\'' => (1 + until_unescaped(&rest[1..], first), true),
            _ if first.is_whitespace() => (first.len_utf8(), false),
            'R' if rest.starts_with("R\"") => (raw_string_length(rest), true),
            _ if is_number => (number_length(rest), true),
            _ if first.is_alphanumeric() || first == '_' => {
                let ends = |c: char| !(c.is_alphanumeric() || c == '_');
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

/// A number may hold a point, a signed exponent, and `'` between digits.
fn number_length(text: &str) -> usize {
    let mut previous = ' ';
    let ends = |c: char| {
        let is_sign = "+-".contains(c) && "eEpP".contains(previous);
        previous = c;
        !(c.is_alphanumeric() || "_.'".contains(c) || is_sign)
    };
    text.find(ends).unwrap_or(text.len())
}

/// Of `R"tag(...)tag"`.
fn raw_string_length(text: &str) -> usize {
    let closing = text.split_once('(').map(|(opening, _)| format!("){}\"", &opening[2..]));
    closing.and_then(|closing| Some(text.find(&closing)? + closing.len())).unwrap_or(text.len())
}
