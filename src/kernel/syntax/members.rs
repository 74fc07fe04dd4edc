//! The declarations of attributes and macro properties.

use std::ops::Range;

use super::lexer::Token;
use super::parameter::{Parameter, ParameterKind};
use super::parser::{Parser, spelt};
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
    /// The index of the `Surface` that it is read from, if not from the running mesh.
    pub surface: Option<usize>,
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

impl<'a> Parser<'a> {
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
                name = self.take().and_then(|token| self.quoted_name(token))?;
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
            found.attributes.push(AttributeUse {
                access,
                domain,
                value_type,
                variable,
                surface: None,
                span,
            });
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
        let word = self.type_name()?;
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

    pub fn macro_property(
        &mut self,
        keyword: Token,
        found: &mut Declarations,
    ) -> Result<(), Fault> {
        self.expect("<")?;
        let mut arguments = vec![self.expression([",", ">"])?];
        while self.take()?.text == "," {
            arguments.push(self.expression([",", ">"])?);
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
        arguments: &[&[Token<'a>]],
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
            [_, name, _] if name.text.starts_with('"') => (self.quoted_name(*name)?, None),
            [] => (variable, None),
            _ if !is_writable => {
                return Err(fault("is read-only, and has no initial value".into()));
            }
            tokens => (variable, Some(tokens[0].start..tokens[tokens.len() - 1].end())),
        };
        let cpp_type = spelt(arguments[0]);
        let is_plain = !arguments[0].iter().any(|&token| self.file.is_macro(token));
        let Some((macro_type, is_pair)) = macro_type(&cpp_type).filter(|_| is_plain) else {
            return Err(fault(format!(
                "cannot hold `{cpp_type}`: use int, uint32_t, uint64_t, int64_t, uint16_t, float, \
                 double, or a pair such as float2"
            )));
        };
        let size = |tokens: &&[Token<'a>]| {
            let advice =
                "use a whole number above 0, or constants that are the same on both back ends";
            let (text, size) = (spelt(tokens), self.value_of(tokens));
            let size = size.and_then(|size| size.count()).filter(|&size| size > 0);
            Ok(size.ok_or_else(|| fault(format!("cannot have the size `{text}`: {advice}")))?
                as usize)
        };
        let declared = MacroUse {
            variable: variable.into(),
            name: name.into(),
            is_writable,
            cpp_type,
            macro_type,
            sizes: arguments[1..].iter().map(size).collect::<Result<_, Fault>>()?,
            is_pair,
            initial,
            span: start..self.previous().end(),
        };
        if declared.shape().len() > 4 || declared.entries() > MAX_MACRO_ENTRIES {
            return Err(fault(format!(
                "can have up to 4 dimensions and {MAX_MACRO_ENTRIES} entries"
            )));
        }
        Ok(declared)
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
