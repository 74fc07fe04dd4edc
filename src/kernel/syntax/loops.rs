//! `REPEAT` and `UNTIL`.

use std::ops::Range;

use super::lexer::Token;
use super::parser::{Parser, closing, spelt};
use super::passes::{Guard, Numbers, Pass, PassKind};
use super::{Declarations, Fault};

#[derive(Clone, Debug)]
pub struct Loop {
    /// Its passes, of which the last is its `UNTIL`. Empty until that has been read.
    pub passes: Range<usize>,
    pub most: Numbers,
    pub line: usize,
    /// Where `REPEAT(...)` stands in the source, with any `if` before it.
    pub span: Range<usize>,
    pub guard: Option<Guard>,
    /// The loop that it lies in.
    pub outer: Option<usize>,
    /// Whether its condition is just `false`.
    pub is_counted: bool,
    /// The entries of macro properties in its condition, as the file spells them.
    pub watched: Vec<String>,
}

impl Declarations {
    /// The innermost loop that has no `UNTIL` yet.
    pub(super) fn open_loop(&self) -> Option<usize> {
        self.loops.iter().rposition(|found| found.passes.is_empty())
    }

    /// The loops around a pass, from the innermost outwards.
    pub fn loops_around(&self, pass: &Pass) -> impl Iterator<Item = usize> {
        std::iter::successors(pass.within, |&index| self.loops[index].outer)
    }
}

impl Parser<'_> {
    /// `first` is the keyword, or the `if` before it.
    pub fn repeat(
        &mut self,
        first: Token,
        guard: Option<Guard>,
        found: &mut Declarations,
    ) -> Result<(), Fault> {
        let line = self.previous().line;
        self.expect("(")?;
        let [most] = self.numbers(found)?[..] else {
            return Err(self.fault("REPEAT takes one number: the most turns"));
        };
        let (span, next) = (first.start..self.previous().end(), found.passes.len());
        self.expect(";")?;
        found.loops.push(Loop {
            passes: next..next,
            most,
            line,
            span,
            guard,
            outer: found.open_loop(),
            is_counted: false,
            watched: Vec::new(),
        });
        Ok(())
    }

    pub fn until(&mut self, keyword: Token, found: &mut Declarations) -> Result<(), Fault> {
        let unopened =
            || self.fault("this UNTIL ends no loop: put REPEAT(most); before its passes");
        let index = found.open_loop().ok_or_else(unopened)?;
        self.expect("(")?;
        let (header, first) = (keyword.start..self.previous().end(), self.next);
        self.close_bracket()?;
        let condition = &self.tokens[first..self.next - 1];
        if condition.is_empty() {
            return Err(self.fault("UNTIL needs a condition, which may be `false`"));
        }
        if let Some(token) = condition.windows(2).find(|pair| {
            pair[1].text == "[" && found.attributes.iter().any(|own| own.variable == pair[0].text)
        }) {
            return Err(self.fault(format!(
                "UNTIL cannot read the attribute `{}`: gather what it needs in a macro property",
                token[0].text
            )));
        }
        let watched = watched_in(condition, found);
        let pass = Pass::new(PassKind::Until, keyword.line, header, self.previous().end(), found);
        self.expect(";")?;
        found.passes.push(pass);
        let own = &mut found.loops[index];
        own.passes.end = found.passes.len();
        (own.is_counted, own.watched) = (spelt(condition) == "false", watched);
        Ok(())
    }
}

fn watched_in(condition: &[Token], file: &Declarations) -> Vec<String> {
    let entry_at = |at: usize| {
        let declared = file.macros.iter().find(|found| found.variable == condition[at].text)?;
        let mut last = at;
        for _ in &declared.sizes {
            condition.get(last + 1).filter(|token| token.text == "[")?;
            last = closing(condition, last + 1)?;
        }
        let is_member = at > 0 && condition[at - 1].text == ".";
        (!declared.is_pair && !is_member).then(|| spelt(&condition[at..=last]))
    };
    let mut watched = Vec::new();
    for entry in (0..condition.len()).filter_map(entry_at) {
        if !watched.contains(&entry) {
            watched.push(entry);
        }
    }
    watched
}
