//! What an operator can be told, and how its `key=value` words are read.

use std::fmt;
use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::sync::Arc;

use crate::compute::ValueType;
use crate::mesh::Domain;

/// What a mesh parameter calls the mesh that the operator runs on.
pub const THIS_MESH: &str = "this";

/// The values that a [`Parameter`] takes.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum ParameterKind {
    /// `true` or `false`.
    Bool,
    /// A whole number.
    Int,
    /// A finite number.
    Float,
    /// Three numbers, as `x,y,z`; one stands for all three.
    Float3,
    /// One of these words.
    Choice(Vec<String>),
    /// The name of an attribute to read, or one of `keywords`.
    #[non_exhaustive]
    Input {
        /// The domain and type that it must have, if any.
        accepts: Option<(Domain, ValueType)>,
        /// Words that stand for something other than an attribute.
        keywords: Vec<String>,
    },
    /// The name to give a result.
    Output,
    /// Any text, such as an expression.
    Text,
    /// The number of an element, or a negative number for none.
    Element,
    /// Numbers and ranges of elements, as in `3,10-20`.
    Elements,
    /// A list of so many numbers, which may be infinite or NaN. The empty list is spelt `none`.
    Numbers(RangeInclusive<usize>),
    /// The path of a file to read.
    File,
    /// Another mesh: its name, the path of its file, `@N` for this mesh after step N, or `this`.
    Mesh,
    /// The name of an attribute of the mesh that the parameter with this key names.
    InputOf(String),
}

/// One `key=value` of an operator.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Parameter {
    /// The key.
    pub name: String,
    /// What values it takes.
    pub kind: ParameterKind,
    /// The value when none is given, as a user would type it; `None` if one must be given.
    pub default: Option<String>,
    /// The least and greatest value of a number.
    pub range: Option<[f64; 2]>,
    /// What it does.
    pub help: String,
    /// Whether only the viewport's tools fill it in, so that forms and labels leave it out.
    pub(crate) is_hidden: bool,
    /// Whether a stale attribute that it names must be recomputed first.
    pub(crate) reads_values: bool,
    /// Whether it is a share of the mesh's faces, so that a form can offer a slider up to their number.
    pub(crate) counts_faces: bool,
}

/// The value of a [`Parameter`]. Text is also accepted for any other kind, and is then parsed.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Argument {
    /// A flag.
    Bool(bool),
    /// A whole number, or an element's.
    Int(i32),
    /// A number. Only a kernel gets it rounded to `f32`.
    Float(f64),
    /// A vector.
    Float3([f64; 3]),
    /// A choice's word, an attribute's name, or an expression.
    Text(String),
    /// A list of numbers.
    Numbers(Vec<f64>),
    /// The first and the last element of each range.
    Elements(Vec<[u32; 2]>),
    /// A file's path, and its contents once a step of a history has read them.
    File(PathBuf, Option<Arc<Vec<u8>>>),
    /// What a mesh is called. [`Arguments::mesh`](crate::kernel::Arguments::mesh) gives the mesh.
    Mesh(String),
}

macro_rules! argument_from {
    ($($type:ty => $variant:ident),*) => {$(
        impl From<$type> for Argument {
            fn from(value: $type) -> Self {
                Self::$variant(value.into())
            }
        }
    )*};
}
argument_from!(bool => Bool, i32 => Int, f64 => Float, [f64; 3] => Float3, &str => Text, String => Text, Vec<f64> => Numbers);

/// As a user would type it.
impl fmt::Display for Argument {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let range = |&[a, b]: &[u32; 2]| if a == b { a.to_string() } else { format!("{a}-{b}") };
        let words: Vec<_> = match self {
            Self::Bool(value) => return value.fmt(f),
            Self::Int(value) => return value.fmt(f),
            Self::Float(value) => return value.fmt(f),
            Self::Text(text) | Self::Mesh(text) => return text.fmt(f),
            Self::File(path, _) => return path.display().fmt(f),
            Self::Numbers(numbers) if numbers.is_empty() => return "none".fmt(f),
            Self::Float3(numbers) => numbers.iter().map(f64::to_string).collect(),
            Self::Numbers(numbers) => numbers.iter().map(f64::to_string).collect(),
            Self::Elements(ranges) => ranges.iter().map(range).collect(),
        };
        words.join(",").fmt(f)
    }
}

impl Parameter {
    /// One of any kind. Without a `default`, as a user would type it, a value must be given.
    pub fn new(name: &str, kind: ParameterKind, default: Option<&str>, help: &str) -> Self {
        let (name, default, help) = (name.into(), default.map(String::from), help.into());
        Self {
            name,
            kind,
            default,
            range: None,
            help,
            is_hidden: false,
            reads_values: true,
            counts_faces: false,
        }
    }

    /// One of the kind that its default has.
    pub fn with_default(name: &str, default: impl Into<Argument>, help: &str) -> Self {
        let default = default.into();
        let kind = match &default {
            Argument::Bool(_) => ParameterKind::Bool,
            Argument::Int(_) => ParameterKind::Int,
            Argument::Float(_) => ParameterKind::Float,
            Argument::Float3(_) => ParameterKind::Float3,
            Argument::Text(_) => ParameterKind::Text,
            Argument::Numbers(numbers) => ParameterKind::Numbers(numbers.len()..=numbers.len()),
            Argument::Elements(_) => ParameterKind::Elements,
            Argument::File(..) => ParameterKind::File,
            Argument::Mesh(_) => ParameterKind::Mesh,
        };
        Self::new(name, kind, Some(&default.to_string()), help)
    }

    /// One of these words, of which the first is the default.
    pub fn choice(name: &str, words: &[&str], help: &str) -> Self {
        let kind = ParameterKind::Choice(words.iter().map(|&word| word.into()).collect());
        Self::new(name, kind, words.first().copied(), help)
    }

    /// An attribute to read, or one of `keywords`, of which the first is the default.
    pub fn input(name: &str, keywords: &[&str], help: &str) -> Self {
        let words = keywords.iter().map(|&word| word.into()).collect();
        let kind = ParameterKind::Input { accepts: None, keywords: words };
        Self::new(name, kind, keywords.first().copied(), help)
    }

    /// The same, for numbers from `low` to `high` only.
    pub fn within(self, low: f64, high: f64) -> Self {
        Self { range: Some([low, high]), ..self }
    }

    /// Whether it names an attribute or a mesh, and is no value that a kernel receives.
    pub(crate) fn is_binding(&self) -> bool {
        use ParameterKind::*;
        matches!(self.kind, Input { .. } | InputOf(_) | Output | Mesh)
    }

    /// The valid values, in words.
    pub(crate) fn expects(&self) -> String {
        let range = match self.range {
            Some([low, f64::INFINITY]) => format!(" from {low} up"),
            Some([low, high]) => format!(" from {low} to {high}"),
            None => String::new(),
        };
        match &self.kind {
            ParameterKind::Bool => "true or false".into(),
            ParameterKind::Int | ParameterKind::Element => format!("a whole number{range}"),
            ParameterKind::Float => format!("a number{range}"),
            ParameterKind::Float3 => format!("three numbers{range}, as x,y,z"),
            ParameterKind::Choice(words) => format!("one of {}", words.join(", ")),
            ParameterKind::Input { accepts: Some((domain, value_type)), .. } => {
                format!("an attribute of {} that holds {value_type}", domain.plural())
            }
            ParameterKind::Input { keywords, .. } if keywords.is_empty() => "an attribute".into(),
            ParameterKind::Input { keywords, .. } => {
                format!("{} or an attribute", keywords.join(", "))
            }
            ParameterKind::Output => "a name for the result".into(),
            ParameterKind::Text => "some text".into(),
            ParameterKind::Elements => "numbers and ranges, as in 3,10-20".into(),
            ParameterKind::Numbers(counts) => match (counts.start(), counts.end()) {
                (1, 1) => "one number, with a decimal point".into(),
                (least, most) if least == most => format!("{most} numbers with commas between"),
                (_, &usize::MAX) => "numbers with commas between".into(),
                (least, most) => format!("{least} to {most} numbers with commas between"),
            },
            ParameterKind::File => "the path of a file".into(),
            ParameterKind::Mesh => "a mesh's name, a file, or @N for this mesh after step N".into(),
            ParameterKind::InputOf(key) => format!("an attribute of the mesh `{key}`"),
        }
    }

    /// `given` as a value of this parameter's kind, if it is a valid one.
    pub(crate) fn checked(&self, given: Argument) -> Result<Argument, String> {
        use {Argument as A, ParameterKind as Kind};
        let in_range = |x: f64| self.range.is_none_or(|[low, high]| (low..=high).contains(&x));
        let is_float = |&x: &f64| in_range(x) && (x as f32).is_finite();
        let is_valid = |value: &Argument| match (&self.kind, value) {
            (Kind::Bool, A::Bool(_)) | (Kind::File, A::File(..)) => true,
            (Kind::Mesh, A::Mesh(_)) | (Kind::InputOf(_), A::Text(_)) => true,
            (Kind::Int | Kind::Element, &A::Int(x)) => in_range(x.into()),
            (Kind::Float, A::Float(x)) => is_float(x),
            (Kind::Float3, A::Float3(all)) => all.iter().all(is_float),
            (Kind::Numbers(counts), A::Numbers(all)) => {
                counts.contains(&all.len())
                    || all.is_empty() && self.default.as_deref() == Some("none")
            }
            (Kind::Elements, A::Elements(ranges)) => ranges.iter().all(|[a, b]| a <= b),
            (Kind::Choice(_) | Kind::Input { .. } | Kind::Output | Kind::Text, A::Text(_)) => true,
            _ => false,
        };
        let value =
            if let A::Text(text) = &given { self.parsed(text) } else { Some(given.clone()) };
        let refusal = || format!("`{}` must be {}, not `{given}`", self.name, self.expects());
        value.filter(is_valid).ok_or_else(refusal)
    }

    /// The one place where an argument's text is read.
    fn parsed(&self, text: &str) -> Option<Argument> {
        let numbers =
            || text.split(',').map(|x| x.trim().parse().ok()).collect::<Option<Vec<f64>>>();
        let range = |word: &str| {
            let (first, last) = word.split_once('-').unwrap_or((word, word));
            Some([first.parse().ok()?, last.parse().ok()?])
        };
        Some(match &self.kind {
            _ if text.is_empty() => return None,
            ParameterKind::Bool => match text.to_lowercase().as_str() {
                "true" | "1" | "yes" | "on" => true.into(),
                "false" | "0" | "no" | "off" => false.into(),
                _ => return None,
            },
            ParameterKind::Int | ParameterKind::Element => Argument::Int(text.parse().ok()?),
            ParameterKind::Float => Argument::Float(text.trim().parse().ok()?),
            ParameterKind::Float3 => match numbers()?[..] {
                [x] => [x; 3].into(),
                ref all => Argument::Float3(all.try_into().ok()?),
            },
            ParameterKind::Numbers(_) if text == "none" => Vec::new().into(),
            ParameterKind::Numbers(_) => numbers()?.into(),
            ParameterKind::Elements => {
                let words = text.split([',', ' ']).filter(|word| !word.is_empty());
                Argument::Elements(words.map(range).collect::<Option<_>>()?)
            }
            ParameterKind::Choice(words) => {
                let in_any_case = || words.iter().find(|word| word.eq_ignore_ascii_case(text));
                words.iter().find(|word| *word == text).or_else(in_any_case)?.clone().into()
            }
            ParameterKind::File => Argument::File(text.into(), None),
            ParameterKind::Mesh => Argument::Mesh(text.into()),
            ParameterKind::Input { .. }
            | ParameterKind::InputOf(_)
            | ParameterKind::Output
            | ParameterKind::Text => text.into(),
        })
    }

    /// One component of its argument, as a kernel receives it.
    pub(crate) fn bits(&self, argument: &Argument, component: usize) -> u64 {
        match (argument, &self.kind) {
            (&Argument::Bool(value), _) => value.into(),
            (Argument::Int(value), _) => value.cast_unsigned().into(),
            (&Argument::Float(value), _) => (value as f32).to_bits().into(),
            (Argument::Float3(value), _) => (value[component] as f32).to_bits().into(),
            (Argument::Text(word), ParameterKind::Choice(words)) => {
                words.iter().take_while(|other| *other != word).count() as u64
            }
            _ => unreachable!("a kernel has no other kind of `Param`"),
        }
    }
}
