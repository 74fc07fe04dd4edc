//! The manual's page on kernels, which the window shows, and whose tables give completions their help.

use std::sync::LazyLock;

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

#[derive(Clone, Default)]
pub struct Span {
    pub text: String,
    pub is_code: bool,
    pub is_emphasised: bool,
}

pub type Text = Vec<Span>;

pub enum Block {
    Heading(String),
    /// With its bullet or number, if it is an item of a list.
    Paragraph(String, Text),
    /// With whether it is C++.
    Code(String, bool),
    /// The first row has the headings.
    Table(Vec<Vec<Text>>),
}

pub fn plain(text: &[Span]) -> String {
    text.iter().map(|span| span.text.as_str()).collect()
}

pub static BLOCKS: LazyLock<Vec<Block>> = LazyLock::new(|| {
    let (mut blocks, mut text, mut rows) = (Vec::new(), Text::new(), vec![Vec::new()]);
    let (mut is_emphasised, mut is_cpp, mut number, mut bullet) =
        (false, false, None, String::new());
    for event in Parser::new_ext(include_str!("../../../docs/kernels.md"), Options::ENABLE_TABLES) {
        match event {
            Event::Text(own) => text.push(Span { text: own.into(), is_code: false, is_emphasised }),
            Event::Code(own) => text.push(Span { text: own.into(), is_code: true, is_emphasised }),
            Event::SoftBreak => text.push(Span { text: " ".into(), ..Span::default() }),
            Event::Start(Tag::Emphasis) | Event::End(TagEnd::Emphasis) => is_emphasised ^= true,
            Event::Start(Tag::CodeBlock(kind)) => {
                is_cpp = kind == pulldown_cmark::CodeBlockKind::Fenced("cpp".into())
            }
            Event::Start(Tag::List(first)) => number = first,
            Event::Start(Tag::Item) => {
                bullet = number.map_or("•".into(), |number| format!("{number}."));
                number = number.map(|number| number + 1);
            }
            Event::End(end) => match end {
                TagEnd::Image => text.clear(),
                TagEnd::Heading(_) => {
                    blocks.push(Block::Heading(plain(&std::mem::take(&mut text))))
                }
                TagEnd::CodeBlock => blocks
                    .push(Block::Code(plain(&std::mem::take(&mut text)).trim_end().into(), is_cpp)),
                TagEnd::Paragraph | TagEnd::Item if !text.is_empty() => blocks
                    .push(Block::Paragraph(std::mem::take(&mut bullet), std::mem::take(&mut text))),
                TagEnd::TableCell => {
                    rows.last_mut().into_iter().for_each(|row| row.push(std::mem::take(&mut text)))
                }
                TagEnd::TableHead | TagEnd::TableRow => rows.push(Vec::new()),
                TagEnd::Table => blocks.push(Block::Table(rows.drain(..rows.len() - 1).collect())),
                _ => {}
            },
            _ => {}
        }
    }
    blocks
});

/// What a word can follow.
#[derive(Clone, Copy, PartialEq)]
pub enum Scope {
    Free,
    Context,
    /// Any other dot.
    Member,
}

pub struct Word {
    pub name: String,
    /// As the manual shows it.
    pub usage: String,
    pub help: String,
    pub scope: Scope,
}

pub static WORDS: LazyLock<Vec<Word>> = LazyLock::new(|| {
    let mut words: Vec<Word> = Vec::new();
    for block in BLOCKS.iter() {
        let Block::Table(rows) = block else { continue };
        let scope = match plain(&rows[0][0]).as_str() {
            "Declaration" | "Pass" | "Query" | "Name" | "For matrices" => Scope::Free,
            "Method of context" => Scope::Context,
            "Method of a Surface" | "Member" | "Atomic operation" => Scope::Member,
            _ => continue,
        };
        for row in &rows[1..] {
            for Span { text: usage, .. } in row[0].iter().filter(|span| span.is_code) {
                let head = usage.split(['(', '<', ';']).next().unwrap_or_default();
                let head = head.split(' ').next().unwrap_or_default();
                let name = head.rsplit(['.', ':']).next().unwrap_or_default();
                let scope = if name == head { scope } else { Scope::Member };
                let is_new =
                    words.iter().all(|known| (known.name.as_str(), known.scope) != (name, scope));
                if is_new
                    && name.len() > 1
                    && name.starts_with(|c: char| c.is_alphabetic() || c == '_')
                {
                    let help = plain(&row[row.len() - 1]);
                    words.push(Word { name: name.into(), usage: usage.clone(), help, scope });
                }
            }
        }
    }
    words
});
