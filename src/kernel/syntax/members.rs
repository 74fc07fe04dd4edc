//! The declarations of attributes, macro properties, parameters and constants.

use std::ops::Range;

use super::lexer::Token;
use super::parameter::{Parameter, ParameterKind};
use super::parser::Parser;
use super::{Declarations, Fault};
use crate::compute::{Scalar, ValueType};
use crate::mesh::{Domain, MAX_MACRO_ENTRIES, MacroType};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    In,
    OptionalIn,
    Out,
    InOut,
    Temp,
}

impl Access {
    pub fn is_input(self) -> bool {
        matches!(self, Self::In | Self::OptionalIn)
    }

    pub fn is_result(self) -> bool {
        matches!(self, Self::Out | Self::InOut)
    }
}

#[derive(Clone, Debug)]
pub struct AttributeUse {
    pub access: Access,
    pub domain: Domain,
    pub value_type: ValueType,
    /// Also the key of the parameter that names the attribute, except for `Temp`.
    pub variable: String,
    /// Where the variable is named in its declaration.
    pub span: Range<usize>,
}

#[derive(Clone, Debug)]
pub struct MacroUse {
    pub variable: String,
    pub name: String,
    pub is_writable: bool,
    /// As the file spells it.
    pub cpp_type: String,
    pub macro_type: MacroType,
    pub sizes: Vec<usize>,
    /// Whether an entry is two numbers, as `float2` is.
    pub is_pair: bool,
    /// The C++ expression with which every entry starts, if not zero.
    pub initial: Option<Range<usize>>,
    /// Its share of the declaration, up to and including the `,` or `;`.
    pub span: Range<usize>,
}

impl MacroUse {
    pub fn entries(&self) -> usize {
        self.sizes.iter().fold(1, |product, &size| product.saturating_mul(size))
    }

    /// As the host sees it.
    pub fn shape(&self) -> Vec<usize> {
        self.sizes.iter().copied().chain(self.is_pair.then_some(2)).collect()
    }

    pub fn byte_len(&self) -> usize {
        self.shape().iter().product::<usize>() * self.macro_type.size()
    }
}

impl Parser<'_> {
    pub fn attribute(&mut self, access: Access, found: &mut Declarations) -> Result<(), Fault> {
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
            let span = self.previous().start..self.previous().end();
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
            found.attributes.push(AttributeUse { access, domain, value_type, variable, span });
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
        let (stem, components) = split_vector(word);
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
        Ok(ValueType::new(scalar, components))
    }

    pub fn param(&mut self) -> Result<Parameter, Fault> {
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

    pub fn enumeration(&mut self) -> Result<(), Fault> {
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

    pub fn macro_property(
        &mut self,
        keyword: Token,
        found: &mut Declarations,
    ) -> Result<(), Fault> {
        self.expect("<")?;
        let mut arguments = vec![String::new()];
        while !self.accept(">") {
            match (self.take()?.text, arguments.last_mut()) {
                (";", _) => return Err(self.fault("expected `>` after the type and its sizes")),
                (",", _) | (_, None) => arguments.push(String::new()),
                (text, Some(last)) => *last = format!("{last} {text}").trim().into(),
            }
        }
        let mut start = keyword.start;
        loop {
            let declared = self.macro_variable(keyword.text == "Macro", &arguments, start)?;
            if found.macros.iter().any(|earlier| earlier.name == declared.name) {
                return Err(
                    self.fault(format!("macro property `{}` is declared twice", declared.name))
                );
            }
            start = declared.span.end;
            found.macros.push(declared);
            if self.previous().text == ";" {
                return Ok(());
            }
        }
    }

    /// `arguments` are the type and the sizes.
    fn macro_variable(
        &mut self,
        is_writable: bool,
        arguments: &[String],
        start: usize,
    ) -> Result<MacroUse, Fault> {
        let variable = self.word()?;
        let line = self.previous().line;
        let first = self.next;
        let fault = |what: String| (line, format!("macro property `{variable}` {what}"));
        while !(self.accept(",") || self.accept(";")) {
            if matches!(self.take()?.text, "{" | "(") {
                self.close_bracket()?;
            }
        }
        let (name, initial) = match &self.tokens[first..self.next - 1] {
            [_, name, _] if name.text.starts_with('"') => (name.text.trim_matches('"'), None),
            [] => (variable, None),
            _ if !is_writable => {
                return Err(fault("is read-only, and has no initial value".into()));
            }
            tokens => (variable, Some(tokens[0].start..tokens[tokens.len() - 1].end())),
        };
        let cpp_type = arguments[0].clone();
        let Some((macro_type, is_pair)) = macro_type(&cpp_type) else {
            return Err(fault(format!(
                "cannot hold `{cpp_type}`: use int, uint32_t, uint64_t, int64_t, uint16_t, float, \
                 double, or a pair such as float2"
            )));
        };
        let size = |text: &String| {
            let advice = "use a whole number above 0, or a constant that is given one";
            let size = self.number_of(text).filter(|&size| size > 0);
            Ok(size.ok_or_else(|| fault(format!("cannot have the size `{text}`: {advice}")))?
                as usize)
        };
        let sizes = arguments[1..].iter().map(size).collect::<Result<_, Fault>>()?;
        let variable = variable.into();
        let name = name.into();
        let span = start..self.previous().end();
        let declared = MacroUse {
            variable,
            name,
            is_writable,
            cpp_type,
            macro_type,
            sizes,
            is_pair,
            initial,
            span,
        };
        if declared.shape().len() > 4 || declared.entries() > MAX_MACRO_ENTRIES {
            return Err(fault(format!(
                "can have up to 4 dimensions and {MAX_MACRO_ENTRIES} entries"
            )));
        }
        Ok(declared)
    }

    /// Notes `constexpr TYPE NAME = NUMBER;`, or the same with `const`, and leaves the rest to the
    /// compiler.
    pub fn constant(&mut self, keyword: Token, found: &mut Declarations) {
        let mut ahead = self.tokens[self.next..].iter().map(|token| token.text);
        let is_variable = ahead
            .find(|text| matches!(*text, "=" | "{" | "(" | "static"))
            .is_some_and(|text| matches!(text, "=" | "{"));
        let follows_static = self.next > 1 && self.tokens[self.next - 2].text == "static";
        if keyword.text == "constexpr" && is_variable && !follows_static {
            found.lacking_static.push(keyword.start);
        }
        if let [_, name, equals, value, end, ..] = self.tokens[self.next..]
            && (equals.text, end.text) == ("=", ";")
            && let Some(number) = self.number_of(value.text)
        {
            self.constants.insert(name.text, number);
        }
    }
}

/// `float3` is three of `float`.
fn split_vector(word: &str) -> (&str, usize) {
    match word.as_bytes() {
        [.., b't' | b'e', digit @ b'2'..=b'4'] => (&word[..word.len() - 1], (digit - b'0').into()),
        _ => (word, 1),
    }
}

/// Also whether it is a pair of that.
fn macro_type(word: &str) -> Option<(MacroType, bool)> {
    let (stem, components) = split_vector(word);
    let macro_type = match stem {
        "uint16_t" => MacroType::U16,
        "int" | "int32_t" => MacroType::I32,
        "uint" | "uint32_t" | "unsigned" | "unsigned int" => MacroType::U32,
        "int64_t" => MacroType::I64,
        "uint64_t" => MacroType::U64,
        "float" => MacroType::F32,
        "double" => MacroType::F64,
        _ => return None,
    };
    (components * macro_type.size() <= 8).then_some((macro_type, components == 2))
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
