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
    /// `None` for a `Temp` of a type that only the compiler knows.
    pub value_type: Option<ValueType>,
    /// Also the key of the parameter that names the attribute, except for `Temp`.
    pub variable: String,
    /// The index of the `Surface` that it is read from, if not from the running mesh.
    pub surface: Option<usize>,
    /// Where the variable is named in its declaration.
    pub span: Range<usize>,
}

impl AttributeUse {
    /// For any but a `Temp`.
    pub fn known_type(&self) -> ValueType {
        self.value_type.expect("only a Temp can hold a struct")
    }
}

#[derive(Clone, Debug)]
pub struct MacroUse {
    pub variable: String,
    pub name: String,
    pub is_writable: bool,
    /// Whether it is stored with the mesh after the run.
    pub is_result: bool,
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
        let value_type = self.value_type(access)?;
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
                    ParameterKind::Input { accepts: Some(domain).zip(value_type), keywords: vec![] }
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

    /// Moves past the `>` after it.
    fn value_type(&mut self, access: Access) -> Result<Option<ValueType>, Fault> {
        let (start, mut depth) = (self.next, 1);
        while depth > 0 {
            match self.take()?.text {
                "<" => depth += 1,
                ">" => depth -= 1,
                "(" => self.close_bracket()?,
                ";" => return Err(self.fault("expected `>` after the type")),
                _ => {}
            }
        }
        let tokens = &self.tokens[start..self.next - 1];
        let (text, known) = (spelt(tokens), self.known_type(tokens));
        if known.is_some() || access == Access::Temp && !tokens.is_empty() {
            return Ok(known);
        }
        Err(self.fault(match tokens {
            [word] if self.file.is_macro(*word) => format!("`{text}` is a #define: write the type out"),
            _ => format!(
                "an attribute cannot hold `{text}`: use float, double, int, uint32_t, a vector such \
                 as float3, a matrix such as float3x3, or Array<float, N> with N up to 64"
            ),
        }))
    }

    fn known_type(&self, tokens: &[Token<'a>]) -> Option<ValueType> {
        let named = |token: &Token| {
            let word = Some(token.text).filter(|_| !self.file.is_macro(*token))?;
            let (stem, components) = split_vector(word);
            let word = match stem {
                "int32_t" => "int",
                "uint" if components == 1 => "uint32_t",
                _ => word,
            };
            Scalar::ALL.into_iter().flat_map(ValueType::all_of).find(|kind| kind.cpp_name() == word)
        };
        match tokens {
            [word] => named(word),
            [array, _, entry, comma, length @ .., _]
                if (array.text, comma.text) == ("Array", ",") =>
            {
                let (entry, length) = (named(entry)?, self.value_of(length)?.count()? as usize);
                let fits =
                    entry.components() == 1 && (1..=ValueType::MOST_COMPONENTS).contains(&length);
                fits.then(|| ValueType::new(entry.scalar(), length))
            }
            _ => None,
        }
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
            let declared = self.macro_variable(keyword.text, &arguments, start)?;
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
        keyword: &str,
        arguments: &[&[Token<'a>]],
        start: usize,
    ) -> Result<MacroUse, Fault> {
        let is_writable = keyword != "ReadOnlyMacro";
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
            is_result: keyword == "Macro",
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
