//! What a kernel file declares: attributes, parameters and passes. `build.rs` shares this file.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;

use super::lexer::{Token, tokenize};
use super::parameter::{Parameter, ParameterKind};
use crate::compute::{Scalar, ValueType};
use crate::mesh::{Domain, Query};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    In,
    OptionalIn,
    Out,
    InOut,
    Temp,
}

#[derive(Clone, Debug)]
pub struct AttributeUse {
    pub access: Access,
    pub domain: Domain,
    pub value_type: ValueType,
    /// Also the key of the parameter that names the attribute, except for `Temp`.
    pub variable: String,
}

#[derive(Clone, Debug)]
pub struct Pass {
    pub domain: Domain,
    pub query: Option<Query>,
    /// The names that the body uses for the seed, and for the neighbours if there are any.
    pub variables: Vec<String>,
    /// Where `FOR_EACH(...)` stands in the source.
    pub header: Range<usize>,
}

#[derive(Clone, Debug, Default)]
pub struct Declarations {
    pub description: String,
    pub attributes: Vec<AttributeUse>,
    /// `Param`s, and the names of attributes, in file order.
    pub parameters: Vec<Parameter>,
    pub passes: Vec<Pass>,
    /// Those of the passes, and those asked for with `query<...>`.
    pub queries: BTreeSet<Query>,
    /// Every word in the code, to tell what the context must hold.
    pub words: BTreeSet<String>,
}

/// A line number and what is wrong there.
pub type Fault = (usize, String);

pub fn parse(source: &str) -> Result<Declarations, Fault> {
    let tokens = tokenize(source);
    let mut parser = Parser { source, tokens: &tokens, next: 0, enums: HashMap::new() };
    let mut found = Declarations { description: first_comment(source), ..Default::default() };
    let mut depth = 0;
    while let Some(&token) = tokens.get(parser.next) {
        parser.next += 1;
        match token.text {
            "{" | "(" => depth += 1,
            "}" | ")" if depth == 0 => return Err((token.line, format!("stray `{}`", token.text))),
            "}" | ")" => depth -= 1,
            _ if depth == 0 => parser.member(token, &mut found)?,
            _ => {}
        }
    }
    if depth > 0 {
        return Err(parser.fault("the file ends inside a bracket"));
    }
    if found.passes.is_empty() {
        return Err((1, "there is no pass: add one, such as FOR_EACH(V, v) { ... }".into()));
    }
    found.words = tokens.iter().map(|token| token.text.to_owned()).collect();
    let is_named = |query: &&Query| found.words.contains(&format!("{query:?}"));
    found.queries = Query::ALL.iter().filter(is_named).copied().collect();
    Ok(found)
}

fn first_comment(source: &str) -> String {
    let lines = source.trim_start().lines().map_while(|line| line.trim().strip_prefix("//"));
    lines.map(str::trim).take_while(|line| !line.is_empty()).collect::<Vec<_>>().join(" ")
}

struct Parser<'a> {
    source: &'a str,
    tokens: &'a [Token<'a>],
    next: usize,
    enums: HashMap<&'a str, Vec<String>>,
}

impl<'a> Parser<'a> {
    /// Reads the declaration that starts with `keyword`, if it is one of ours.
    fn member(&mut self, keyword: Token, found: &mut Declarations) -> Result<(), Fault> {
        let access = match keyword.text {
            "In" => Access::In,
            "OptionalIn" => Access::OptionalIn,
            "Out" => Access::Out,
            "InOut" => Access::InOut,
            "Temp" => Access::Temp,
            "Param" => return self.param().map(|parameter| found.parameters.push(parameter)),
            "FOR_EACH" => return self.pass(keyword).map(|pass| found.passes.push(pass)),
            "enum" => return self.enumeration(),
            _ => return Ok(()),
        };
        self.attribute(access, found)
    }

    fn attribute(&mut self, access: Access, found: &mut Declarations) -> Result<(), Fault> {
        self.expect("<")?;
        let word = self.word()?;
        let domain = (Domain::ALL.into_iter().find(|domain| format!("{domain:?}") == word))
            .ok_or_else(|| self.fault(format!("`{word}` is not Vertex, Edge, Face or Corner")))?;
        self.expect(",")?;
        let value_type = self.value_type()?;
        self.expect(">")?;
        let first_parameter = found.parameters.len();
        loop {
            let variable = self.word()?;
            let mut name = variable;
            if self.accept("{") {
                name = self.take()?.text.trim_matches('"');
                self.expect("}")?;
            }
            let kind = match access {
                Access::In | Access::OptionalIn => {
                    ParameterKind::Input { accepts: Some((domain, value_type)), keywords: vec![] }
                }
                _ => ParameterKind::Output,
            };
            if access != Access::Temp {
                found.parameters.push(Parameter::new(variable, kind, Some(name), ""));
            }
            let variable = variable.into();
            found.attributes.push(AttributeUse { access, domain, value_type, variable });
            if !self.accept(",") {
                break;
            }
        }
        self.expect(";")?;
        for parameter in &mut found.parameters[first_parameter..] {
            parameter.help = self.trailing_comment().into();
        }
        Ok(())
    }

    fn value_type(&mut self) -> Result<ValueType, Fault> {
        let word = self.word()?;
        let (stem, components) = match word.as_bytes() {
            [.., b't' | b'e', digit @ b'2'..=b'4'] => (&word[..word.len() - 1], digit - b'0'),
            _ => (word, 1),
        };
        let scalar = match stem {
            "float" => Scalar::F32,
            "double" => Scalar::F64,
            "int" | "int32_t" => Scalar::I32,
            "uint" | "uint32_t" => Scalar::U32,
            _ => {
                let valid = "float, double, int, uint32_t, or a vector such as float3 or uint2";
                return Err(self.fault(format!("an attribute cannot hold `{word}`: use {valid}")));
            }
        };
        Ok(ValueType::new(scalar, components.into()))
    }

    fn param(&mut self) -> Result<Parameter, Fault> {
        self.expect("<")?;
        let (kind, zero) = match self.word()? {
            "bool" => (ParameterKind::Bool, "false"),
            "int" => (ParameterKind::Int, "0"),
            "float" => (ParameterKind::Float, "0"),
            "float3" => (ParameterKind::Float3, "0,0,0"),
            other => match self.enums.get(other) {
                Some(words) => (ParameterKind::Choice(words.clone()), words[0].as_str()),
                None => {
                    let valid = "float, int, bool, float3, or an enum class declared above";
                    return Err(self.fault(format!("a Param cannot hold `{other}`: use {valid}")));
                }
            },
        };
        let zero = zero.to_owned();
        self.expect(">")?;
        let name = self.word()?;
        let mut initializer = Vec::new();
        while !self.accept(";") {
            initializer.push(self.take()?.text);
        }
        let default = default_text(&kind, &initializer).unwrap_or(zero);
        let (range, help) = split_range(self.trailing_comment());
        let parameter = Parameter { range, ..Parameter::new(name, kind, Some(&default), help) };
        parameter.parse(&default).map_err(|cause| self.fault(format!("the default of {cause}")))?;
        Ok(parameter)
    }

    fn enumeration(&mut self) -> Result<(), Fault> {
        if !self.accept("class") {
            return Ok(());
        }
        let name = self.word()?;
        while self.take()?.text != "{" {}
        let mut words = vec![self.word()?.to_owned()];
        while !self.accept("}") {
            if self.take()?.text == "," && !self.is_at("}") {
                words.push(self.word()?.to_owned());
            }
        }
        self.enums.insert(name, words);
        Ok(())
    }

    fn pass(&mut self, keyword: Token) -> Result<Pass, Fault> {
        self.expect("(")?;
        let word = self.word()?;
        let query = Query::ALL.iter().copied().find(|query| format!("{query:?}") == word);
        let element_wise = ["V", "E", "F", "C"].into_iter().zip(Domain::ALL).find(|d| d.0 == word);
        let Some(domain) = query.map(Query::seed).or(element_wise.map(|found| found.1)) else {
            return Err(
                self.fault(format!("`{word}` is not V, E, F, C or one of {:?}", Query::ALL))
            );
        };
        let mut variables = Vec::new();
        for _ in 0..1 + usize::from(query.is_some()) {
            self.expect(",")?;
            variables.push(self.word()?.to_owned());
        }
        self.expect(")")?;
        Ok(Pass { domain, query, variables, header: keyword.start..self.previous().end() })
    }

    /// The `//` comment that follows the last token on its line.
    fn trailing_comment(&self) -> &'a str {
        let rest = self.source[self.previous().end()..].lines().next().unwrap_or_default();
        rest.trim_start().strip_prefix("//").unwrap_or_default().trim()
    }

    fn previous(&self) -> Token<'a> {
        self.tokens[self.next - 1]
    }

    fn is_at(&self, text: &str) -> bool {
        self.tokens.get(self.next).is_some_and(|token| token.text == text)
    }

    fn accept(&mut self, text: &str) -> bool {
        let found = self.is_at(text);
        self.next += usize::from(found);
        found
    }

    fn expect(&mut self, text: &str) -> Result<(), Fault> {
        let after = self.previous().text;
        self.accept(text)
            .then_some(())
            .ok_or_else(|| self.fault(format!("expected `{text}` after `{after}`")))
    }

    fn take(&mut self) -> Result<Token<'a>, Fault> {
        let token =
            self.tokens.get(self.next).ok_or_else(|| self.fault("the file ends too soon"))?;
        self.next += 1;
        Ok(*token)
    }

    fn word(&mut self) -> Result<&'a str, Fault> {
        let text = self.take()?.text;
        let is_word = text.starts_with(|c: char| c.is_alphabetic() || c == '_');
        is_word.then_some(text).ok_or_else(|| self.fault(format!("expected a name, not `{text}`")))
    }

    fn fault(&self, message: impl Into<String>) -> Fault {
        (self.previous().line, message.into())
    }
}

/// A C++ initializer as a user would type its value: `= {1.0f, 0, 0}` becomes `1.0,0,0`.
fn default_text(kind: &ParameterKind, initializer: &[&str]) -> Option<String> {
    let is_syntax = |text| matches!(text, "=" | "{" | "}" | "(" | ")" | "float3" | "make_float3");
    let mut values = initializer.iter().copied().filter(|&text| !is_syntax(text));
    let text: String = match kind {
        ParameterKind::Choice(_) => values.next_back()?.into(),
        ParameterKind::Bool => values.collect(),
        _ => values.map(|text| text.trim_end_matches(['f', 'F'])).collect(),
    };
    (!text.is_empty()).then_some(text)
}

/// Splits `[0, 10] Help.` into its two parts.
fn split_range(comment: &str) -> (Option<[f64; 2]>, &str) {
    let split = || {
        let (range, help) = comment.strip_prefix('[')?.split_once(']')?;
        let (low, high) = range.split_once(',')?;
        Some((Some([low.trim().parse().ok()?, high.trim().parse().ok()?]), help.trim()))
    };
    split().unwrap_or((None, comment))
}
