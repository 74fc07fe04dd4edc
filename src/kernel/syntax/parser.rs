//! A cursor over the tokens of a kernel file, and the names that it has met.

use std::collections::HashMap;

use super::Fault;
use super::constant::Number;
use super::lexer::Token;
use super::preprocessor::Preprocessed;
use super::values::Enumerators;

pub struct Parser<'a> {
    pub source: &'a str,
    pub file: &'a Preprocessed<'a>,
    pub tokens: &'a [Token<'a>],
    pub next: usize,
    pub enums: HashMap<&'a str, Enumerators<'a>>,
    /// The numbers that `constexpr` and `const` have named, where their values are known.
    pub constants: HashMap<&'a str, Number>,
}

impl<'a> Parser<'a> {
    pub fn new(source: &'a str, file: &'a Preprocessed<'a>) -> Self {
        let redeclares_pi =
            |pair: &[Token]| pair[0].text == "PI" && matches!(pair[1].text, "=" | "{");
        let mut depth = 0;
        let mut members = file.code.windows(2).filter(|pair| {
            depth += i32::from(pair[0].text == "{") - i32::from(pair[0].text == "}");
            depth == 0
        });
        let pi = (!members.any(redeclares_pi)).then_some(("PI", Number::PI));
        let constants = pi.into_iter().collect();
        Self { source, file, tokens: &file.code, next: 0, enums: HashMap::new(), constants }
    }

    /// Moves past the bracket that closes the one just taken.
    pub fn close_bracket(&mut self) -> Result<(), Fault> {
        let opening = self.previous();
        let unclosed = || (opening.line, format!("this `{}` is never closed", opening.text));
        self.next = closing(self.tokens, self.next - 1).ok_or_else(unclosed)? + 1;
        Ok(())
    }

    /// Whether the token just taken starts a statement of ours, and is no name of the user's.
    pub fn starts_statement(&self) -> bool {
        let token = self.previous();
        let is_opened = match token.text {
            "ONCE" => self.is_at("{"),
            word => ["if", "REPEAT", "UNTIL", "SOLVE"].contains(&word) && self.is_at("("),
        };
        let before = self.next.checked_sub(2).map_or(";", |at| self.tokens[at].text);
        is_opened && [";", "}"].contains(&before) && !self.file.is_macro(token)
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
        let token @ Token { text, .. } = self.take()?;
        token
            .is_word()
            .then_some(text)
            .ok_or_else(|| self.fault(format!("expected a name, not `{text}`")))
    }

    /// A word that the compiler must read as it stands.
    pub fn type_name(&mut self) -> Result<&'a str, Fault> {
        let word = self.word()?;
        let hidden = || self.fault(format!("`{word}` is a #define: write the type out"));
        (!self.file.is_macro(self.previous())).then_some(word).ok_or_else(hidden)
    }

    /// The tokens up to the first of `ends` outside all brackets, which is not moved past.
    pub fn expression(&mut self, ends: [&str; 2]) -> Result<&'a [Token<'a>], Fault> {
        let start = self.next;
        while !ends.iter().any(|end| self.is_at(end)) {
            match self.take()?.text {
                "(" | "{" => self.close_bracket()?,
                ";" => return Err(self.fault(format!("expected `{}`", ends[1]))),
                _ => {}
            }
        }
        Ok(&self.tokens[start..self.next])
    }

    /// The attribute's name in `"name"`.
    pub fn quoted_name(&self, token: Token<'a>) -> Result<&'a str, Fault> {
        let name = token.text.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
        let wrong = || self.fault("expected a name in quotation marks, without backslashes");
        name.filter(|name| !name.contains('\\')).ok_or_else(wrong)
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

/// As the file spells them, with single blanks.
pub fn spelt(tokens: &[Token]) -> String {
    let gaps = tokens.windows(2).map(|pair| if pair[0].end() == pair[1].start { "" } else { " " });
    tokens.iter().zip(gaps.chain([""])).flat_map(|(token, gap)| [token.text, gap]).collect()
}
