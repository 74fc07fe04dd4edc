//! What the word at the cursor could become: a name in the file, an attribute of the mesh, or a word of
//! the language.

use std::ops::Range;

use egui::{Pos2, RichText, Ui};

use super::edits::{line_start, replace};
use super::manual::{Scope, WORDS};
use crate::kernel::{Token, tokenize};
use crate::mesh::Mesh;

const MOST_LISTED: usize = 8;

pub struct Candidate {
    name: String,
    usage: String,
    help: String,
    /// For an attribute that the file has yet to declare.
    declaration: Option<String>,
}

pub struct Completion {
    /// What has been typed of the word.
    word: Range<usize>,
    pub candidates: Vec<Candidate>,
}

fn is_in_word(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

impl Completion {
    /// `None` if nothing is to be offered. Unless it `is_asked` for, that takes two letters or a dot.
    pub fn at(text: &str, cursor: usize, mesh: Option<&Mesh>, is_asked: bool) -> Option<Self> {
        let before = text[..cursor].trim_end_matches(is_in_word);
        let (typed, line) =
            (&text[before.len()..cursor], &before[line_start(text, before.len())..]);
        let receiver =
            before.strip_suffix('.').map(|rest| &rest[rest.trim_end_matches(is_in_word).len()..]);
        let is_number = |word: &str| word.starts_with(|c: char| c.is_ascii_digit());
        if line.contains("//") || is_number(typed) || receiver.is_some_and(is_number) {
            return None;
        }
        let scope = match receiver {
            Some("context") => Scope::Context,
            Some(_) => Scope::Member,
            None => Scope::Free,
        };
        if !is_asked && typed.len() < 2 && scope != Scope::Context {
            return None;
        }
        let mut candidates = Vec::new();
        if scope == Scope::Free {
            let mut tokens = tokenize(text);
            tokens.retain(|token| token.start != before.len());
            candidates.extend(declared(text, &tokens));
            candidates.extend(mesh.into_iter().flat_map(attributes));
        }
        candidates.extend(WORDS.iter().filter(|word| word.scope == scope).map(|word| Candidate {
            name: word.name.clone(),
            usage: word.usage.clone(),
            help: word.help.clone(),
            declaration: None,
        }));
        let mut seen = std::collections::HashSet::new();
        let lower = typed.to_lowercase();
        candidates.retain(|own| {
            own.name.to_lowercase().starts_with(&lower) && seen.insert(own.name.clone())
        });
        candidates.sort_by_key(|own| (own.name != typed, !own.name.starts_with(typed)));
        let is_done =
            matches!(&candidates[..], [only] if only.name == typed && only.declaration.is_none());
        (!candidates.is_empty() && (is_asked || !is_done))
            .then_some(Self { word: before.len()..cursor, candidates })
    }

    /// Gives the new cursor. An attribute of the mesh is also declared.
    pub fn accept(&self, text: &mut String, index: usize) -> Range<usize> {
        let Candidate { name, declaration, .. } = &self.candidates[index];
        let (word, start) = (self.word.clone(), line_start(text, self.word.start));
        let tokens = tokenize(&text[..word.start]);
        let count = |mark| tokens.iter().filter(|token| token.text == mark).count();
        let (is_within, first) = (
            count("{") > count("}"),
            tokens.first().map_or(start, |token| line_start(text, token.start)),
        );
        let line = &text[start..word.start];
        match declaration {
            Some(declaration) if !is_within && line.trim().is_empty() => {
                replace(text, word, declaration)
            }
            Some(declaration) if is_within && !line.ends_with('"') => {
                let cursor = replace(text, word, name).end + declaration.len() + 1;
                text.insert_str(first, &format!("{declaration}\n"));
                cursor..cursor
            }
            _ => replace(text, word, name),
        }
    }

    /// Under `place`. Gives the one that was clicked.
    pub fn show(&self, ui: &Ui, place: Pos2, chosen: usize) -> Option<usize> {
        let is_low = place.y + 260.0 > ui.ctx().content_rect().bottom();
        let (pivot, lift) =
            if is_low { (egui::Align2::LEFT_BOTTOM, 18.0) } else { (egui::Align2::LEFT_TOP, -2.0) };
        let area = egui::Area::new(egui::Id::unique("completions"))
            .order(egui::Order::Foreground)
            .fade_in(false);
        let shown =
            area.pivot(pivot).fixed_pos(place - egui::vec2(0.0, lift)).show(ui.ctx(), |ui| {
                egui::Frame::popup(ui.style()).show(ui, |ui| {
                    ui.set_width(340.0);
                    ui.spacing_mut().item_spacing.y = 0.0;
                    let mut clicked = None;
                    let listed = self
                        .candidates
                        .iter()
                        .enumerate()
                        .skip((chosen + 1).saturating_sub(MOST_LISTED));
                    for (at, candidate) in listed.take(MOST_LISTED) {
                        let row = egui::Button::selectable(
                            at == chosen,
                            RichText::new(&candidate.usage).monospace(),
                        );
                        let row =
                            ui.add(row.right_text("").truncate().min_size(egui::vec2(340.0, 0.0)));
                        // On the press, as by the release the editor has lost the focus.
                        clicked = clicked.or(row.is_pointer_button_down_on().then_some(at));
                    }
                    ui.add(egui::Separator::default().spacing(8.0));
                    ui.label(RichText::new(&self.candidates[chosen].help).size(12.5));
                    ui.label(RichText::new("Tab completes").small().weak());
                    clicked
                })
            });
        shown.inner.inner
    }
}

/// The words that follow a type, or stand in the header of a pass.
fn declared(text: &str, tokens: &[Token]) -> Vec<Candidate> {
    let candidate = |three: &[Token]| {
        let [before, name, after] = three else { return None };
        let line = text[line_start(text, name.start)..].lines().next().unwrap_or_default().trim();
        let is_listed = before.text == "," && line.starts_with(|c: char| c.is_uppercase());
        let follows_type =
            before.is_word() && !["return", "else"].contains(&before.text) || before.text == ">";
        (name.is_word() && (follows_type || is_listed) && "=;,{(:)".contains(after.text)).then(
            || Candidate {
                name: name.text.into(),
                usage: name.text.into(),
                help: format!("Line {}: {line}", name.line),
                declaration: None,
            },
        )
    };
    tokens.windows(3).filter_map(candidate).collect()
}

fn attributes(mesh: &Mesh) -> impl Iterator<Item = Candidate> {
    mesh.attributes().iter().filter(|found| found.name().chars().all(is_in_word)).map(|found| {
        let declaration = format!(
            "In<{:?}, {}> {};",
            found.domain(),
            found.value_type().cpp_name(),
            found.name()
        );
        Candidate {
            name: found.name().into(),
            usage: found.name().into(),
            help: format!("An attribute of the mesh, which is declared as {declaration}"),
            declaration: Some(declaration),
        }
    })
}
