//! Which lines the compiler will see, and what each `#define` stands for there.
//!
//! A condition on what the compiler or the prelude defines, such as `__CUDACC__`, can come out either
//! way. Both its branches are then *undecided*, and nothing that the host must know may stand in them.

use std::collections::{BTreeSet, HashMap};

use super::constant::{Number, evaluate};
use super::lexer::{Token, directive_length};
use super::{Fault, PRELUDE};

/// Tokens that one expression may expand to.
const MOST_EXPANDED: usize = 4096;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Compiled {
    No,
    Undecided,
    Yes,
}

#[derive(Clone, Copy)]
enum Meaning<'a> {
    Undefined,
    Tokens(&'a [Token<'a>]),
    Function,
    Undecided,
}

/// An `#if` whose `#endif` is still to come.
struct Conditional {
    around: Compiled,
    /// Whether no branch so far was taken.
    is_open: Compiled,
}

#[derive(Default)]
pub struct Preprocessed<'a> {
    /// Without directives, and without the branches that are not taken.
    pub code: Vec<Token<'a>>,
    /// Where each undecided token of the code starts.
    undecided: BTreeSet<usize>,
    /// What each name means, from which place in the source on.
    macros: HashMap<&'a str, Vec<(usize, Meaning<'a>)>>,
    /// Names that a condition took for undefined. The wrapper has the compiler confirm that.
    pub assumed_undefined: BTreeSet<String>,
}

impl<'a> Preprocessed<'a> {
    pub fn new(source: &str, mut rest: &'a [Token<'a>]) -> Result<Self, Fault> {
        let (mut found, mut open, mut state) = (Self::default(), Vec::new(), Compiled::Yes);
        while let Some(&first) = rest.first() {
            let mut length = 1;
            if first.is_directive {
                let end = first.start + directive_length(&source[first.start..]);
                length = rest.partition_point(|token| token.start < end);
                state = found.directive(&rest[1..length], &mut open, state)?;
            } else if state != Compiled::No {
                found.code.push(first);
                found.undecided.extend((state == Compiled::Undecided).then_some(first.start));
            }
            rest = &rest[length..];
        }
        Ok(found)
    }

    /// Gives the state after it.
    fn directive(
        &mut self,
        words: &'a [Token<'a>],
        open: &mut Vec<Conditional>,
        state: Compiled,
    ) -> Result<Compiled, Fault> {
        let [keyword, rest @ ..] = words else { return Ok(state) };
        match (keyword.text, rest) {
            ("if" | "ifdef" | "ifndef" | "elif" | "else", _) => {
                if keyword.text.starts_with("if") {
                    open.push(Conditional { around: state, is_open: Compiled::Yes });
                }
                let Some(Conditional { around, is_open }) = open.last_mut() else {
                    return Ok(state);
                };
                let reached = Compiled::min(*around, *is_open);
                let holds = match (keyword.text, rest) {
                    _ if reached == Compiled::No => Some(false),
                    ("else", _) => Some(true),
                    ("ifdef", [name, ..]) => self.is_defined(*name),
                    ("ifndef", [name, ..]) => self.is_defined(*name).map(|is_defined| !is_defined),
                    _ => self.condition(rest),
                };
                let [taken, passed] = match holds {
                    Some(true) => [Compiled::Yes, Compiled::No],
                    Some(false) => [Compiled::No, Compiled::Yes],
                    None => [Compiled::Undecided; 2],
                };
                *is_open = passed.min(*is_open);
                return Ok(reached.min(taken));
            }
            ("endif", _) => return Ok(open.pop().map_or(state, |closed| closed.around)),
            _ if state == Compiled::No => {}
            ("include", _) => {
                let cause = "there is no #include: the prelude has the maths and printf";
                return Err((keyword.line, cause.into()));
            }
            ("define" | "undef", [name, body @ ..]) => {
                if let Some(hidden) =
                    body.windows(2).find(|pair| super::declares(pair[0].text, pair[1].text))
                {
                    let cause =
                        format!("`{}` cannot stand in a #define: write it out", hidden[0].text);
                    return Err((hidden[0].line, cause));
                }
                let meaning = match body.first() {
                    _ if state == Compiled::Undecided => Meaning::Undecided,
                    _ if keyword.text == "undef" => Meaning::Undefined,
                    Some(next) if (next.text, next.start) == ("(", name.end()) => Meaning::Function,
                    _ => Meaning::Tokens(body),
                };
                self.macros.entry(name.text).or_default().push((name.start, meaning));
            }
            _ => {}
        }
        Ok(state)
    }

    /// `None` if the file has said nothing of it before `place`.
    fn meaning(&self, name: &str, place: usize) -> Option<Meaning<'a>> {
        let all = self.macros.get(name)?;
        Some(all[..all.partition_point(|found| found.0 < place)].last()?.1)
    }

    pub fn is_macro(&self, token: Token) -> bool {
        !matches!(self.meaning(token.text, token.start), None | Some(Meaning::Undefined))
    }

    pub fn is_undecided(&self, token: &Token) -> bool {
        self.undecided.contains(&token.start)
    }

    fn is_defined(&mut self, name: Token) -> Option<bool> {
        let is_reserved =
            ["_", "MESHLENS", "CUDA"].iter().any(|start| name.text.starts_with(start));
        match self.meaning(name.text, name.start) {
            Some(Meaning::Undecided) => None,
            Some(meaning) => Some(!matches!(meaning, Meaning::Undefined)),
            None if is_reserved || !name.is_word() => None,
            None if self.assumed_undefined.contains(name.text) => Some(false),
            None if is_in_prelude(name.text) => None,
            None => {
                self.assumed_undefined.insert(name.text.into());
                Some(false)
            }
        }
    }

    fn condition(&mut self, mut rest: &[Token<'a>]) -> Option<bool> {
        let (place, mut plain) = (rest.first()?.start, Vec::new());
        while let [token, after @ ..] = rest {
            rest = after;
            if token.text == "defined" {
                let bracketed = usize::from(after.first()?.text == "(");
                let text = if self.is_defined(*after.get(bracketed)?)? { "1" } else { "0" };
                plain.push(Token { text, ..*token });
                rest = after.get(1 + 2 * bracketed..)?;
            } else {
                plain.push(*token);
            }
        }
        let mut tokens = self.expanded(&plain)?;
        for token in tokens.iter_mut().filter(|token| token.is_word()) {
            if !["true", "false"].contains(&token.text) {
                self.is_defined(Token { start: place, ..*token })
                    .filter(|is_defined| !is_defined)?;
                token.text = "0";
            }
        }
        evaluate(&tokens, &|_| None, true).map(|Number { value, .. }| value != 0.0)
    }

    /// With each macro replaced by what it stands for. `None` if that cannot be known.
    pub fn expanded(&self, tokens: &[Token<'a>]) -> Option<Vec<Token<'a>>> {
        let place = tokens.first().map_or(0, |token| token.start);
        let (mut open, mut plain) = (Vec::from_iter(tokens.iter().rev()), Vec::new());
        for _ in 0..MOST_EXPANDED {
            let Some(token) = open.pop() else { return Some(plain) };
            match self.meaning(token.text, place) {
                _ if token.text == "\\" => {}
                None | Some(Meaning::Undefined) => plain.push(*token),
                Some(Meaning::Tokens(body)) => open.extend(body.iter().rev().take(MOST_EXPANDED)),
                Some(Meaning::Function | Meaning::Undecided) => break,
            }
            if open.len() > MOST_EXPANDED {
                break;
            }
        }
        None
    }
}

fn is_in_prelude(name: &str) -> bool {
    static DEFINED: std::sync::LazyLock<BTreeSet<&str>> = std::sync::LazyLock::new(|| {
        let definitions = PRELUDE.split("#define ").skip(1);
        definitions.filter_map(|rest| rest.split([' ', '(', '\n']).next()).collect()
    });
    DEFINED.contains(name)
}
