//! A cursor over the tokens of a kernel file, and the names that it has met.

use std::collections::HashMap;

use super::Fault;
use super::lexer::Token;

pub struct Parser<'a> {
    pub source: &'a str,
    pub tokens: &'a [Token<'a>],
    pub next: usize,
    /// The words of each `enum class`.
    pub enums: HashMap<&'a str, Vec<String>>,
    /// Names for whole numbers, from `constexpr` or `#define`.
    pub constants: HashMap<&'a str, u32>,
}

impl<'a> Parser<'a> {
    /// A literal, or a constant that was given one.
    pub fn number_of(&self, text: &str) -> Option<u32> {
        let digits = text.trim_end_matches(['u', 'U', 'l', 'L']).replace('\'', "");
        let literal = match digits.strip_prefix("0x") {
            Some(hex) => u32::from_str_radix(hex, 16),
            None => u32::from_str_radix(&digits, if digits.starts_with('0') { 8 } else { 10 }),
        };
        literal.ok().or_else(|| self.constants.get(text).copied())
    }

    /// Moves past the bracket that closes the one just taken.
    pub fn close_bracket(&mut self) -> Result<(), Fault> {
        let opening = self.previous();
        let unclosed = || (opening.line, format!("this `{}` is never closed", opening.text));
        self.next = closing(self.tokens, self.next - 1).ok_or_else(unclosed)? + 1;
        Ok(())
    }

    /// The `//` comment that follows the last token on its line.
    pub fn trailing_comment(&self) -> &'a str {
        let rest = self.source[self.previous().end()..].lines().next().unwrap_or_default();
        rest.trim_start().strip_prefix("//").unwrap_or_default().trim()
    }

    pub fn previous(&self) -> Token<'a> {
        self.tokens[self.next - 1]
    }

    pub fn is_at(&self, text: &str) -> bool {
        self.tokens.get(self.next).is_some_and(|token| token.text == text)
    }

    pub fn accept(&mut self, text: &str) -> bool {
        let found = self.is_at(text);
        self.next += usize::from(found);
        found
    }

    pub fn expect(&mut self, text: &str) -> Result<(), Fault> {
        if self.accept(text) {
            return Ok(());
        }
        Err(self.fault(format!("expected `{text}` after `{}`", self.previous().text)))
    }

    pub fn take(&mut self) -> Result<Token<'a>, Fault> {
        let token =
            self.tokens.get(self.next).ok_or_else(|| self.fault("the file ends too soon"))?;
        self.next += 1;
        Ok(*token)
    }

    pub fn word(&mut self) -> Result<&'a str, Fault> {
        let text = self.take()?.text;
        let is_word = text.starts_with(|c: char| c.is_alphabetic() || c == '_');
        is_word.then_some(text).ok_or_else(|| self.fault(format!("expected a name, not `{text}`")))
    }

    pub fn fault(&self, message: impl Into<String>) -> Fault {
        (self.tokens[..self.next].last().map_or(1, |token| token.line), message.into())
    }
}

/// Where the bracket at `opening` is closed.
pub fn closing(tokens: &[Token], opening: usize) -> Option<usize> {
    let mut depth = 0;
    (opening..tokens.len()).find(|&at| {
        depth += i32::from(matches!(tokens[at].text, "{" | "(" | "["));
        depth -= i32::from(matches!(tokens[at].text, "}" | ")" | "]"));
        depth == 0
    })
}
