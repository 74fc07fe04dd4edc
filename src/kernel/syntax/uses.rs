//! Whether each `attribute[...]` reads or writes, judged from the text around it. The checks need to
//! know, and C++ cannot tell them: both uses get the same reference.

use std::ops::Range;

use super::Declarations;
use super::lexer::Token;
use super::parser::{closing, spelt};
use super::passes::{Pass, PassKind};
use super::values::listed;
use crate::mesh::Query;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Use {
    Read,
    Write,
    Atomic,
    /// As by `+=`.
    Update,
}

impl Use {
    /// As in `audits.cuh`.
    fn cpp_flags(self) -> &'static str {
        match self {
            Self::Read => "READS",
            Self::Write => "WRITES",
            Self::Atomic => "WRITES | ATOMIC",
            Self::Update => "READS | WRITES",
        }
    }
}

/// A pass can reach its own body, every helper and every `#define`.
fn reachable_from(file: &Declarations, pass: usize) -> impl Fn(&Token) -> bool {
    let others = file.passes.iter().enumerate().filter(|other| other.0 != pass);
    let unreachable: Vec<_> = (others.map(|(_, other)| other.header.start..other.end))
        .chain([file.passes[pass].header.clone()])
        .chain(file.macros.iter().map(|declared| declared.span.clone()))
        .chain(file.attributes.iter().map(|declared| declared.span.clone()))
        .collect();
    move |token| token.is_directive || !unreachable.iter().any(|span| span.contains(&token.start))
}

/// The places of the tokens that say `word`, and that the pass can reach.
pub fn mentions(tokens: &[Token], file: &Declarations, pass: usize, word: &str) -> Vec<usize> {
    let is_reachable = reachable_from(file, pass);
    (0..tokens.len()).filter(|&at| tokens[at].text == word && is_reachable(&tokens[at])).collect()
}

pub fn attributes_of_pass(tokens: &[Token], file: &Declarations, pass: usize) -> Vec<usize> {
    if let PassKind::Solve(header) = &file.passes[pass].kind {
        return header.attributes();
    }
    // A `#define` can paste a name together.
    let pastes = tokens.windows(2).any(|pair| pair[0].text == "#" && pair[1].text == "#");
    let is_used = |&at: &usize| {
        pastes || !mentions(tokens, file, pass, &file.attributes[at].variable).is_empty()
    };
    (0..file.attributes.len()).filter(is_used).collect()
}

/// The methods of the context that ask queries of their own.
const ASKING: [(&str, &[Query]); 4] = [
    ("normal_ray", &[Query::FV]),
    ("face_cotangents", &[Query::FV]),
    ("cotan_weight", &[Query::FV, Query::FE, Query::EF]),
    ("vertex_area", &[Query::FV, Query::VF]),
];

fn is_method(tokens: &[Token], at: usize) -> bool {
    at > 0 && tokens[at - 1].text == "." && tokens.get(at + 1).is_some_and(|next| next.text == "(")
}

pub fn queries_of_pass(tokens: &[Token], file: &Declarations, pass: usize) -> Vec<Query> {
    let calls =
        |name| mentions(tokens, file, pass, name).into_iter().any(|at| is_method(tokens, at));
    let is_used = |query: &Query| {
        matches!(file.passes[pass].kind, PassKind::Each { query: Some(own), .. } if own == *query)
            || !mentions(tokens, file, pass, &format!("{query:?}")).is_empty()
            || ASKING.iter().any(|(name, asked)| asked.contains(query) && calls(name))
    };
    Query::ALL.iter().copied().filter(is_used).collect()
}

/// Whether a method of the context is called that is given no positions, and needs some.
pub fn reads_precise_positions(tokens: &[Token]) -> bool {
    (0..tokens.len()).filter(|&at| is_method(tokens, at)).any(|at| match tokens[at].text {
        "precise_position" | "span" | "normal_ray" => true,
        name => {
            ASKING.iter().any(|known| known.0 == name)
                && closing(tokens, at + 1)
                    .is_some_and(|end| listed(&tokens[at + 2..end]).len() == 1)
        }
    })
}

/// What a checked kernel puts around each of these parts of its source, to tell the checks of their
/// lines and uses.
pub fn wrappers(tokens: &[Token], file: &Declarations) -> Vec<(Range<usize>, [String; 2])> {
    let wrapper = |at: usize| {
        let (token, next) = (tokens[at], tokens.get(at + 1)?);
        if token.text == "context"
            && next.text == "."
            && (at == 0 || !".>:".contains(tokens[at - 1].text))
        {
            return Some((
                token.start..token.end(),
                ["meshlens::on_line(".into(), ", __LINE__)".into()],
            ));
        }
        let end = is_indexed(tokens, at).then(|| closing(tokens, at + 1))??;
        let names_neighbours = |pass: &Pass| {
            (pass.header.end..pass.end).contains(&token.start)
                && pass.variables.get(1).is_some_and(|own| own == token.text)
        };
        let opening = if file.passes.iter().any(names_neighbours) {
            "meshlens::on_line<__LINE__>(".into()
        } else {
            file.attributes.iter().find(|found| found.variable == token.text)?;
            let flags = use_at(tokens, at).map_or("READS | MAY_WRITE", Use::cpp_flags);
            format!("used_as<{flags}, __LINE__>(")
        };
        Some((next.end()..tokens[end].start, [opening, ")".into()]))
    };
    (0..tokens.len()).filter_map(wrapper).collect()
}

/// The attributes that the pass certainly writes, and perhaps reads.
pub fn contested_in(tokens: &[Token], file: &Declarations, pass: usize) -> Vec<usize> {
    let is_contested = |&index: &usize| {
        let mentions = mentions(tokens, file, pass, &file.attributes[index].variable);
        let uses: Vec<_> = mentions.into_iter().map(|at| use_at(tokens, at)).collect();
        uses.iter().any(|found| matches!(found, Some(Use::Write | Use::Atomic | Use::Update)))
            && uses.iter().any(|&found| !matches!(found, Some(Use::Write | Use::Atomic)))
    };
    (0..file.attributes.len())
        .filter(|&index| !file.attributes[index].access.is_input())
        .filter(is_contested)
        .collect()
}

fn is_indexed(tokens: &[Token], name: usize) -> bool {
    let [_, bracket, first, ..] = &tokens[name..] else { return false };
    bracket.text == "[" && !first.is_directive && !matches!(first.text, "{" | "]")
}

/// `None` where a reference may escape, as into a function.
fn use_at(tokens: &[Token], name: usize) -> Option<Use> {
    let mut end = closing(tokens, name + 1).filter(|_| is_indexed(tokens, name))? + 1;
    match tokens.get(end)?.text {
        "." => end += 2,
        "[" | "(" => end = closing(tokens, end)? + 1,
        _ => {}
    }
    // Operators come a character at a time, and belong together only if nothing parts them.
    let after = spelt(tokens.get(end..tokens.len().min(end + 3))?);
    let before: Vec<_> = tokens[..name].iter().rev().take(3).map(|token| token.text).collect();
    let is_after =
        |operators: &str| operators.split(' ').any(|operator| after.starts_with(operator));
    match before[..] {
        ["(", function, _] | ["&", "(", function] if function.starts_with("atomic") => {
            Some(Use::Atomic)
        }
        ["+", "+", _] | ["-", "-", _] => Some(Use::Update),
        _ if is_after("+= -= *= /= %= &= |= ^= <<= >>= ++ --") => Some(Use::Update),
        _ if is_after("=") && !is_after("==") => Some(Use::Write),
        ["&", ..] | ["=", _, "&"] | ["=", "]", _] => None,
        ["+" | "-" | "*" | "/" | "%" | "<" | ">" | "|" | "^" | "!" | "=" | "[", ..] => {
            Some(Use::Read)
        }
        _ => is_after("+ - * / % < > & | ^ == != ?").then_some(Use::Read),
    }
}
