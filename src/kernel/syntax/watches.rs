//! `WATCH(name, value);`, which keeps a local as an attribute.

use std::ops::Range;

use super::lexer::Token;
use super::passes::PassKind;
use super::preprocessor::Preprocessed;
use super::{Declarations, Fault};
use crate::mesh::Domain;

#[derive(Clone, Debug, PartialEq)]
pub struct Watch {
    pub name: String,
    pub domain: Domain,
}

#[derive(Clone, Debug)]
pub struct WatchCall {
    /// Several calls may keep their values in one.
    pub watch: usize,
    /// Of `WATCH(name,`.
    pub span: Range<usize>,
    pub line: usize,
}

impl Watch {
    pub fn attribute_name(&self) -> String {
        format!("watch_{}", self.name)
    }
}

impl Declarations {
    /// The room for one watched value: a `double4x4` if there may be one, and else a `double4`.
    pub fn watch_bytes(&self) -> usize {
        if self.has_entries() { 128 } else { 32 }
    }
}

pub fn find(source: &Preprocessed, file: &mut Declarations) -> Result<(), Fault> {
    let tokens = &source.code;
    let is_call = |&at: &usize| {
        let is_opened = tokens.get(at + 1).is_some_and(|next| next.text == "(");
        tokens[at].text == "WATCH" && is_opened && !source.is_macro(tokens[at])
    };
    let calls = Vec::from_iter((1..tokens.len()).filter(is_call));
    let follows_type = |before: Token| before.is_word() && !["else", "do"].contains(&before.text);
    if calls.iter().any(|&at| follows_type(tokens[at - 1])) {
        // The file has a function of that name.
        return Ok(());
    }
    for at in calls {
        let Token { start, line, .. } = tokens[at];
        let pass = file.passes.iter().find(|pass| (pass.header.end..pass.end).contains(&start));
        let Some(&PassKind::Each { domain, .. }) = pass.map(|pass| &pass.kind) else {
            return Err((line, "WATCH needs an element: put it in the body of a FOR_EACH".into()));
        };
        let (name, comma) = match &tokens[at + 2..] {
            [name, comma, ..] if name.is_word() && comma.text == "," => (name.text, comma),
            _ => {
                return Err((
                    line,
                    "WATCH takes a name and a value, as in WATCH(area, a * b)".into(),
                ));
            }
        };
        let own = Watch { name: name.into(), domain };
        let watch = file.watches.iter().position(|known| *known == own).unwrap_or_else(|| {
            file.watches.push(own);
            file.watches.len() - 1
        });
        file.watch_calls.push(WatchCall { watch, span: start..comma.end(), line });
    }
    Ok(())
}
