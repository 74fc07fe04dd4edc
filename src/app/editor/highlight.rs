//! Colours for a kernel's text, from the lexer that finds its declarations.

use egui::text::LayoutJob;
use egui::{Color32, FontId, TextFormat, Visuals};

use crate::kernel::{Token, tokenize};

const OURS: &str = "In OptionalIn Out InOut Temp Param Surface Macro ReadOnlyMacro FOR_EACH \
    FOR_EACH_ORIENTED FOR_EACH_PATCH SCAN JOIN_SEAMS TempMacro REPEAT UNTIL ONCE SOLVE WATCH context";
const KEYWORDS: &str = "if else for while do return break continue switch case default const \
    constexpr static struct class enum template using true false sizeof volatile __shared__";
const TYPES: &str = "Vertex Edge Face Corner Hit Array V E F C VV VE VF EV EF EVDiamond FV FE FF auto void \
    bool float double int uint unsigned uint16_t uint32_t uint64_t int64_t";

pub fn highlighted(text: &str, font: &FontId, visuals: &Visuals) -> LayoutJob {
    let mut job = LayoutJob::default();
    let mut done = 0;
    let mut append =
        |piece: &str, color| job.append(piece, 0.0, TextFormat::simple(font.clone(), color));
    for token in tokenize(text) {
        // What lies between tokens is space or comment.
        append(&text[done..token.start], visuals.weak_text_color());
        append(token.text, color_of(&token, visuals));
        done = token.end();
    }
    append(&text[done..], visuals.weak_text_color());
    job
}

fn color_of(token: &Token, visuals: &Visuals) -> Color32 {
    let is_among = |words: &str, word: &str| words.split(' ').any(|known| known == word);
    let scalar = token.text.strip_suffix(['2', '3', '4']).filter(|stem| stem.len() > 2);
    let scalar = scalar.map(|stem| stem.trim_end_matches(['2', '3', '4', 'x']));
    let [dark, light] = match token.text {
        word if is_among(OURS, word) => [(240, 178, 98), (166, 84, 0)],
        word if is_among(KEYWORDS, word) || token.is_directive => [(199, 146, 234), (136, 57, 190)],
        word if is_among(TYPES, scalar.unwrap_or(word)) => [(108, 182, 255), (9, 96, 196)],
        word if word.starts_with(|c: char| c.is_ascii_digit() || "\"'".contains(c)) => {
            [(152, 206, 132), (30, 122, 52)]
        }
        _ => return visuals.text_color(),
    };
    let (red, green, blue) = if visuals.dark_mode { dark } else { light };
    Color32::from_rgb(red, green, blue)
}
