//! Which macro properties a pass may touch, and which of them it only adds to.

use super::Declarations;
use super::lexer::Token;
use super::parser::closing;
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

/// Whether any indices and then `+=` or `-=` start at `at`.
fn is_added_to(tokens: &[Token], mut at: usize) -> bool {
    while tokens.get(at).is_some_and(|token| token.text == "[") {
        at = closing(tokens, at).map_or(tokens.len(), |end| end + 1);
    }
    matches!(&tokens[at..], [sign, equals, ..] if matches!((sign.text, equals.text), ("+" | "-", "=")))
}
