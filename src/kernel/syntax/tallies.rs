//! Which macro properties a pass may touch, and which of them it only adds to.

use super::Declarations;
use super::lexer::Token;
use super::parser::{closing, spelt};
use super::uses::mentions;

/// For all the tallies of one pass. Eight blocks of that size fit on a multiprocessor of an H100.
const TALLY_BYTES: usize = 16 << 10;
/// As in `gathering.cuh`: so small a tally may have a copy for each of a block's warps.
const COPIED_BYTES: usize = 512;
const WARPS: usize = 8;

pub fn macros_of_pass(tokens: &[Token], file: &Declarations, pass: usize) -> Vec<(usize, bool)> {
    let (mut used, mut room) = (Vec::new(), TALLY_BYTES);
    for (index, declared) in file.macros.iter().enumerate() {
        let mentions = mentions(tokens, file, pass, &declared.variable);
        if mentions.is_empty() {
            continue;
        }
        let bytes = declared.byte_len();
        let bytes = if bytes <= COPIED_BYTES { bytes * WARPS } else { bytes };
        let gathers = !file.passes[pass].has_one_thread()
            && bytes <= room
            && mentions.iter().all(|at| is_added_to(tokens, at + 1));
        room -= if gathers { bytes } else { 0 };
        used.push((index, gathers));
    }
    used
}

/// Each is the pass's own line, unless only one other is possible.
pub fn macro_lines(tokens: &[Token], file: &Declarations, pass: usize) -> Vec<[usize; 2]> {
    let lines = |declared: &super::members::MacroUse| {
        let all = mentions(tokens, file, pass, &declared.variable);
        [false, true].map(|changes| {
            let own = all.iter().filter(|&&at| is_changed(tokens, at) == changes);
            let mut lines = own.map(|&at| tokens[at].line);
            let only = lines.next().filter(|&first| lines.all(|line| line == first));
            only.unwrap_or(file.passes[pass].line)
        })
    };
    file.macros.iter().map(lines).collect()
}

fn is_changed(tokens: &[Token], name: usize) -> bool {
    let rest = &tokens[past_indices(tokens, name + 1)..];
    let after = spelt(&rest[..rest.len().min(2)]);
    let is_step = |text: &str| ["++", "--"].contains(&text);
    is_step(&spelt(&tokens[name.saturating_sub(2)..name]))
        || is_step(&after)
        || ["=", ".", "+=", "-=", "*=", "/="].iter().any(|start| after.starts_with(start))
            && after != "=="
}

fn past_indices(tokens: &[Token], mut at: usize) -> usize {
    while tokens.get(at).is_some_and(|token| token.text == "[") {
        at = closing(tokens, at).map_or(tokens.len(), |end| end + 1);
    }
    at
}

/// Whether any indices and then `+=` or `-=` start at `at`.
fn is_added_to(tokens: &[Token], at: usize) -> bool {
    let rest = &tokens[past_indices(tokens, at)..];
    matches!(rest, [sign, equals, ..] if matches!((sign.text, equals.text), ("+" | "-", "=")))
}
