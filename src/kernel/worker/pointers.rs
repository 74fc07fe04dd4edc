//! Telling whether a kernel could write to memory by a way that the checks do not guard.

use crate::kernel::{Token, tokenize};

/// Words that give access to raw memory, or that could hide it.
const RAW: [&str; 17] = [
    "asm",
    "__asm",
    "__asm__",
    "new",
    "this",
    "union",
    "memcpy",
    "memset",
    "memmove",
    "bit_cast",
    "const_cast",
    "reinterpret_cast",
    "define",
    "include",
    "extern",
    "__shared__",
    "data_",
];
/// After these, `*` and `&` take or follow an address.
const BEFORE_OPERAND: [&str; 4] = ["return", "else", "do", "const"];

/// True wherever there may be a pointer or a plain array. It errs towards true, which only costs a
/// copy.
pub(super) fn can_evade_checks(source: &str) -> bool {
    let tokens = tokenize(source);
    let text = |at: usize| tokens.get(at).map_or("", |token| token.text);
    let is_name = |at: usize| tokens.get(at).is_some_and(Token::is_word);
    let ends_value = |at: usize| {
        let is_word = text(at).starts_with(|c: char| c.is_alphanumeric() || c == '_');
        let is_number = text(at).starts_with('.') && text(at).len() > 1;
        is_word && !BEFORE_OPERAND.contains(&text(at))
            || is_number
            || [")", "]"].contains(&text(at))
    };
    let is_doubled = |at: usize| text(at) == "&" && text(at + 1) == "&";
    (0..tokens.len()).any(|at| {
        let before = at.wrapping_sub(1);
        match text(at) {
            // A cast ends in `*)` or `*>`, and a declaration goes on with `name =`.
            "*" => {
                !ends_value(before)
                    || [")", ">", "*"].contains(&text(at + 1))
                    || is_name(at + 1) && text(at + 2) == "=" && text(at + 3) != "="
            }
            "&" if text(before) == "[" || is_doubled(before) => false,
            // A cast to a reference ends in `&)`.
            "&" => !ends_value(before) || text(at + 1) == ")",
            "-" => text(at + 1) == ">",
            "[" => {
                let kind = at.wrapping_sub(2);
                is_name(before) && is_name(kind) && !BEFORE_OPERAND[..3].contains(&text(kind))
            }
            word => RAW.contains(&word) || word.starts_with("__builtin"),
        }
    })
}
