//! What an operator can be told, and how its `key=value` words are read.

use crate::compute::ValueType;
use crate::mesh::Domain;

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
}

/// A value that fits its [`Parameter`].
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Setting {
    Bool(bool),
    Int(i32),
    /// As it was typed. Only a kernel gets it rounded to `f32`.
    Float(f64),
    Float3([f64; 3]),
    /// The index of the word.
    Choice(usize),
    Name(String),
}

impl Setting {
    /// One component, as a kernel receives it.
    pub(crate) fn bits(&self, component: usize) -> u64 {
        match *self {
            Self::Bool(value) => value.into(),
            Self::Int(value) => value.cast_unsigned().into(),
            Self::Float(value) => (value as f32).to_bits().into(),
            Self::Float3(value) => (value[component] as f32).to_bits().into(),
            Self::Choice(index) => index as u64,
            Self::Name(_) => unreachable!("a name never reaches a kernel"),
        }
    }
}

impl Parameter {
    pub(crate) fn new(name: &str, kind: ParameterKind, default: Option<&str>, help: &str) -> Self {
        let default = default.map(String::from);
        Self { name: name.into(), kind, default, range: None, help: help.into() }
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
            ParameterKind::Int => format!("a whole number{range}"),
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
        }
    }

    pub(crate) fn parse(&self, text: &str) -> Result<Setting, String> {
        let in_range = |x: f64| self.range.is_none_or(|[low, high]| (low..=high).contains(&x));
        let float = |text: &str| {
            let value = text.trim().parse::<f64>().ok().filter(|&x| in_range(x))?;
            (value as f32).is_finite().then_some(value)
        };
        let setting = match &self.kind {
            ParameterKind::Bool => match text.to_lowercase().as_str() {
                "true" | "1" | "yes" | "on" => Some(Setting::Bool(true)),
                "false" | "0" | "no" | "off" => Some(Setting::Bool(false)),
                _ => None,
            },
            ParameterKind::Int => {
                text.parse::<i32>().ok().filter(|&x| in_range(x.into())).map(Setting::Int)
            }
            ParameterKind::Float => float(text).map(Setting::Float),
            ParameterKind::Float3 => (text.split(',').map(float).collect::<Option<Vec<_>>>())
                .map(|numbers| if numbers.len() == 1 { numbers.repeat(3) } else { numbers })
                .and_then(|numbers| numbers.try_into().ok().map(Setting::Float3)),
            ParameterKind::Choice(words) => (words.iter().position(|word| word == text))
                .or_else(|| words.iter().position(|word| word.eq_ignore_ascii_case(text)))
                .map(Setting::Choice),
            ParameterKind::Input { .. } | ParameterKind::Output | ParameterKind::Text => {
                (!text.is_empty()).then(|| Setting::Name(text.into()))
            }
        };
        setting.ok_or_else(|| format!("`{}` must be {}, not `{text}`", self.name, self.expects()))
    }
}
