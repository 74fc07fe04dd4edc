//! The words and lines of a text format, with line numbers for messages.

use std::borrow::Cow;
use std::fmt::Display;

use crate::compute::Progress;
use crate::{Error, Result};

/// Lines between two reports of progress.
const LINES_PER_REPORT: usize = 1 << 15;

/// UTF-8, or what a byte-order mark says.
pub(super) fn decode(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

/// A cursor over text. `#` starts a comment, and a backslash joins a line to the next.
pub(super) struct Words<'a> {
    text: &'a str,
    at: usize,
    line: usize,
    progress: &'a Progress,
}

impl<'a> Words<'a> {
    pub fn new(text: &'a str, progress: &'a Progress) -> Self {
        Self { text, at: 0, line: 1, progress }
    }

    pub fn line(&self) -> usize {
        self.line
    }

    pub fn remaining(&self) -> usize {
        self.text.len() - self.at
    }

    /// The next word of this line.
    #[inline]
    pub fn word(&mut self) -> Option<&'a str> {
        if self.is_at_line_end() {
            return None;
        }
        let rest = &self.text.as_bytes()[self.at..];
        let mut length = rest.iter().position(|&b| b <= b' ' || b == b'#').unwrap_or(rest.len());
        if rest[length - 1] == b'\\' && self.continuation(self.at + length - 1).is_some() {
            length -= 1;
        }
        self.at += length;
        Some(&self.text[self.at - length..self.at])
    }

    /// Skips blanks, and tells whether this line has no more words.
    #[inline]
    pub fn is_at_line_end(&mut self) -> bool {
        loop {
            match self.text.as_bytes().get(self.at) {
                None | Some(b'\n' | b'\r' | b'#') => return true,
                Some(..=b' ') => self.at += 1,
                Some(b'\\') => match self.continuation(self.at) {
                    Some(next) => (self.at, self.line) = (next, self.line + 1),
                    None => return false,
                },
                // Joining files leaves their byte-order marks in the middle.
                Some(0xef) if self.text[self.at..].starts_with('\u{feff}') => self.at += 3,
                Some(_) => return false,
            }
        }
    }

    /// Where the next line starts, if the backslash at `at` is the last thing on this one.
    fn continuation(&self, at: usize) -> Option<usize> {
        let rest = self.text[at + 1..].trim_start_matches([' ', '\t']);
        let ending = line_ending(rest.as_bytes());
        (ending > 0).then(|| self.text.len() - rest.len() + ending)
    }

    /// The rest of this line as it stands: a name, which may hold blanks and `#`.
    pub fn rest(&mut self) -> &'a str {
        let rest = &self.text[self.at..];
        let length = memchr::memchr2(b'\n', b'\r', rest.as_bytes()).unwrap_or(rest.len());
        self.at += length;
        rest[..length].split(" # ").next().unwrap_or_default().trim()
    }

    /// Skips what is left of this line as it stands, or only up to two words that pass.
    pub fn skip_line_until(&mut self, passes: impl Fn(&str, &str) -> bool) {
        let rest = &self.text[self.at..];
        let line = &rest[..memchr::memchr2(b'\n', b'\r', rest.as_bytes()).unwrap_or(rest.len())];
        let words = line.split_ascii_whitespace();
        let found = words.clone().zip(words.skip(1)).find(|&(word, next)| passes(word, next));
        self.at +=
            found.map_or(line.len(), |(word, _)| word.as_ptr().addr() - line.as_ptr().addr());
    }

    /// Skips what is left of this line.
    #[inline]
    pub fn finish_line(&mut self) {
        while self.word().is_some() {}
    }

    /// Skips blank lines and comments, and tells whether there is a word ahead.
    #[inline]
    pub fn advance(&mut self) -> Result<bool> {
        while self.is_at_line_end() {
            let rest = &self.text.as_bytes()[self.at..];
            let Some(end) = rest.iter().position(|&b| b == b'\n' || b == b'\r') else {
                self.at = self.text.len();
                return Ok(false);
            };
            self.at += end + line_ending(&rest[end..]);
            self.line += 1;
            if self.line.is_multiple_of(LINES_PER_REPORT) {
                self.progress.report("parsing", self.at, self.text.len())?;
            }
        }
        Ok(true)
    }

    /// Moves to the line of record `index`, of the `total` that the file declares.
    #[inline]
    pub fn start_record(&mut self, kind: &str, index: usize, total: usize) -> Result<()> {
        match self.advance()? {
            true => Ok(()),
            false => Err(self.missing(&format!("{kind} {index} of the {total} declared"))),
        }
    }

    /// The next word, on this line or a later one.
    #[inline]
    pub fn next_word(&mut self) -> Result<Option<&'a str>> {
        Ok(if self.advance()? { self.word() } else { None })
    }

    /// The next number of this line, if it has more words.
    #[inline]
    pub fn optional_number(&mut self) -> Result<Option<f64>> {
        let Some(word) = self.word() else { return Ok(None) };
        let number = fast_float2::parse(word).ok().or_else(|| unusual_number(word));
        number.map(Some).ok_or_else(|| self.fault(format_args!("{} is not a number", quote(word))))
    }

    #[inline]
    pub fn number(&mut self, what: &str) -> Result<f64> {
        self.optional_number()?.ok_or_else(|| self.missing(what))
    }

    /// As many of this line's numbers as fit in `numbers`.
    #[inline]
    pub fn numbers<'b>(&mut self, numbers: &'b mut [f64]) -> Result<&'b [f64]> {
        let mut count = 0;
        while count < numbers.len()
            && let Some(number) = self.optional_number()?
        {
            numbers[count] = number;
            count += 1;
        }
        Ok(&numbers[..count])
    }

    /// Three finite coordinates.
    #[inline]
    pub fn point(&mut self) -> Result<[f64; 3]> {
        let mut point = [0.0; 3];
        for (coordinate, what) in point.iter_mut().zip(["x", "y", "z"]) {
            *coordinate = self.number(what)?;
        }
        super::draft::check_point(point).map_err(|cause| self.fault(cause))
    }

    pub fn count(&mut self, what: &str) -> Result<usize> {
        let word = self.word().ok_or_else(|| self.missing(what))?;
        word.parse().map_err(|_| self.fault(format_args!("{} is not valid as {what}", quote(word))))
    }

    #[cold]
    pub fn missing(&self, what: &str) -> Error {
        let ending = if self.text[self.at..].trim().is_empty() { "file" } else { "line" };
        self.fault(format_args!("the {ending} ends before {what}"))
    }

    #[cold]
    pub fn fault(&self, cause: impl Display) -> Error {
        Error::Invalid(format!("line {}: {cause}", self.line))
    }
}

fn line_ending(text: &[u8]) -> usize {
    match text {
        [b'\r', b'\n', ..] => 2,
        [b'\r' | b'\n', ..] => 1,
        _ => 0,
    }
}

/// A number with a decimal comma, as exporters write it in some locales.
#[cold]
fn unusual_number(word: &str) -> Option<f64> {
    fast_float2::parse(word.replacen(',', ".", 1)).ok()
}

/// A word from a file, made safe and short for a message.
pub(super) fn quote(word: &str) -> String {
    let shown: String = word.chars().take(40).flat_map(char::escape_debug).collect();
    format!("`{shown}{}`", if word.chars().nth(40).is_some() { "…" } else { "" })
}
