//! The declarations whose values the host must know: `Param`s with their defaults, the enumerations
//! that they choose from, and constants.

use super::constant::{Number, Type, evaluate};
use super::lexer::Token;
use super::parameter::{Parameter, ParameterKind};
use super::parser::{Parser, closing};
use super::{Declarations, Fault};

/// The words of an `enum class`, each with its value if that is known.
pub type Enumerators<'a> = Vec<(&'a str, Option<f64>)>;

/// `tokens`, cut at the commas outside all brackets.
pub fn listed<'t, 'a>(tokens: &'t [Token<'a>]) -> Vec<&'t [Token<'a>]> {
    let mut depth = 0;
    let is_comma = |token: &Token| {
        depth += i32::from(matches!(token.text, "{" | "(" | "["));
        depth -= i32::from(matches!(token.text, "}" | ")" | "]"));
        depth == 0 && token.text == ","
    };
    let mut items: Vec<_> = tokens.split(is_comma).collect();
    items.pop_if(|last| last.is_empty());
    items
}

/// What stands between `bracket` and its partner, if those are the first and the last token.
fn within<'t, 'a>(tokens: &'t [Token<'a>], bracket: &str) -> Option<&'t [Token<'a>]> {
    let is_whole = tokens.first()?.text == bracket && closing(tokens, 0)? == tokens.len() - 1;
    is_whole.then(|| &tokens[1..tokens.len() - 1])
}

fn after<'t, 'a>(tokens: &'t [Token<'a>], text: &str) -> Option<&'t [Token<'a>]> {
    Some(tokens.split_first().filter(|(first, _)| first.text == text)?.1)
}

impl<'a> Parser<'a> {
    pub fn value_of(&self, tokens: &[Token<'a>]) -> Option<Number> {
        let named = |name: &str| self.constants.get(name).copied();
        evaluate(&self.file.expanded(tokens)?, &named, false)
    }

    /// Of `= x`, `{x}` or `= {x}`, and zero without an `x`.
    fn initial_value(&self, initializer: &[Token<'a>]) -> Option<Number> {
        let value = after(initializer, "=").unwrap_or(initializer);
        match within(value, "{").unwrap_or(value) {
            [] => Some(Number::truth(false)),
            value => self.value_of(value),
        }
    }

    /// Up to the next `;`, which is not moved past.
    fn statement(&self) -> &'a [Token<'a>] {
        let rest = &self.tokens[self.next..];
        &rest[..rest.iter().position(|token| token.text == ";").unwrap_or(rest.len())]
    }

    pub fn params(&mut self, found: &mut Declarations) -> Result<(), Fault> {
        self.expect("<")?;
        let type_name = self.type_name()?;
        let kind = match type_name {
            "bool" => ParameterKind::Bool,
            "int" => ParameterKind::Int,
            "float" => ParameterKind::Float,
            "float3" => ParameterKind::Float3,
            other => self.choice(other)?,
        };
        self.expect(">")?;
        let declarators = self.statement();
        self.next += declarators.len();
        self.expect(";")?;
        let (range, help) = split_range(self.trailing_comment());
        for declarator in listed(declarators) {
            let Some((name, initializer)) =
                declarator.split_first().filter(|found| found.0.is_word())
            else {
                return Err(self.fault("expected the parameter's name"));
            };
            let (key, initializer) = match initializer {
                [open, key, close] if key.text.starts_with('"') && open.text == "{" => {
                    let braces = open.start..close.end();
                    found.keyed.push((found.parameters.len(), name.text.into(), braces));
                    (self.quoted_name(*key)?, &[][..])
                }
                other => (name.text, other),
            };
            let Some(default) = self.default_text(&kind, type_name, initializer) else {
                let valid = match kind {
                    ParameterKind::Choice(_) => format!("{type_name}::WORD"),
                    ParameterKind::Float3 => "{x, y, z}".into(),
                    _ => "arithmetic on numbers, PI and constants declared above".into(),
                };
                let cause = format!(
                    "the default of `{}` cannot be worked out: write it as {valid}",
                    name.text
                );
                return Err((name.line, cause));
            };
            let parameter =
                Parameter { range, ..Parameter::new(key, kind.clone(), Some(&default), help) };
            parameter
                .checked(default.into())
                .map_err(|cause| (name.line, format!("the default of {cause}")))?;
            found.parameters.push(parameter);
        }
        Ok(())
    }

    fn choice(&self, name: &str) -> Result<ParameterKind, Fault> {
        let Some(words) = self.enums.get(name) else {
            let valid = "float, int, bool, float3, or an enum class declared above";
            return Err(self.fault(format!("a Param cannot hold `{name}`: use {valid}")));
        };
        // The host tells the words apart by their places, and the kernel by their values.
        let mut values: Vec<_> = words.iter().filter_map(|word| word.1).collect();
        values.sort_by(f64::total_cmp);
        values.dedup();
        if values.len() < words.len() {
            let cause = "must have distinct values, and the same ones on both back ends";
            return Err(self.fault(format!("the words of `{name}` {cause}")));
        }
        Ok(ParameterKind::Choice(words.iter().map(|word| word.0.into()).collect()))
    }

    /// As a user would type it.
    fn default_text(
        &self,
        kind: &ParameterKind,
        type_name: &str,
        initializer: &[Token<'a>],
    ) -> Option<String> {
        let float = |number: Number| {
            let single = number.converted(Type::Float)?.value as f32;
            Some(if number.kind.is_integer() { single.to_string() } else { format!("{single:?}") })
        };
        let expanded = self.file.expanded(initializer)?;
        let value = after(&expanded, "=").unwrap_or(&expanded);
        let braced = within(after(value, type_name).unwrap_or(value), "{");
        match kind {
            ParameterKind::Bool => {
                Some((self.initial_value(initializer)?.value != 0.0).to_string())
            }
            ParameterKind::Int => Some(
                (self.initial_value(initializer)?.converted(Type::Int)?.value as i32).to_string(),
            ),
            ParameterKind::Float3 => {
                let made = after(value, "make_float3").and_then(|rest| within(rest, "("));
                let given = listed(braced.or(made).or(value.is_empty().then_some(value))?);
                let component = |i| {
                    given.get(i).map_or(Some("0".into()), |x: &&[Token]| float(self.value_of(x)?))
                };
                let components: Option<Vec<_>> = (0..given.len().max(3)).map(component).collect();
                Some(components?.join(","))
            }
            ParameterKind::Choice(_) => {
                let words = &self.enums[type_name];
                let found = match braced.or(within(value, "(")).unwrap_or(value) {
                    [] if value.is_empty() => words.first(),
                    [] => words.iter().find(|word| word.1 == Some(0.0)),
                    [scope, _, colon, word] if (scope.text, colon.text) == (type_name, ":") => {
                        words.iter().find(|found| found.0 == word.text)
                    }
                    _ => None,
                };
                found.map(|word| word.0.into())
            }
            _ => float(self.initial_value(initializer)?),
        }
    }

    /// Notes an `enum class`, and leaves its mistakes to the compiler.
    pub fn enumeration(&mut self) {
        let [scoped, name, rest @ ..] = self.statement() else { return };
        let body = rest.iter().position(|token| token.text == "{").map(|at| &rest[at..]);
        let body = body.and_then(|body| within(&body[..=closing(body, 0)?], "{"));
        let Some(body) = body.filter(|_| ["class", "struct"].contains(&scoped.text)) else {
            return;
        };
        let mut next = Some(0.0);
        let enumerator = |tokens: &&[Token<'a>]| {
            let (word, initializer) = tokens.split_first()?;
            let given = || self.initial_value(initializer).map(|number| number.value);
            let value = if initializer.is_empty() { next } else { given() };
            next = value.map(|value| value + 1.0);
            Some((
                word.text,
                value.filter(|_| !tokens.iter().any(|token| self.file.is_undecided(token))),
            ))
        };
        let words: Enumerators = listed(body).iter().filter_map(enumerator).collect();
        if !words.is_empty() {
            self.enums.insert(name.text, words);
        }
    }

    /// Notes the numbers that a `constexpr` or `const` declares, and leaves the rest to the compiler.
    pub fn constant(&mut self, keyword: Token, found: &mut Declarations) {
        let rest = &self.tokens[self.next..];
        let ends_head = |token: &Token| matches!(token.text, "=" | "{" | "(" | ";");
        let end = rest.iter().take(16).position(ends_head);
        let Some(end) = end.filter(|&end| end > 0 && matches!(rest[end].text, "=" | "{")) else {
            return;
        };
        let words = rest[..end - 1].iter().map(|token| token.text);
        let is_static = self.next > 1 && self.tokens[self.next - 2].text == "static"
            || words.clone().any(|word| word == "static");
        if keyword.text == "constexpr" && !is_static {
            found.lacking_static.push(keyword.start);
        }
        let words: Vec<_> =
            words.filter(|word| !["static", "inline", "const"].contains(word)).collect();
        let statement = self.statement();
        let is_known = !statement.iter().any(|token| self.file.is_undecided(token))
            && !rest[..end].iter().any(|&token| self.file.is_macro(token));
        for declarator in listed(&statement[end - 1..]) {
            let Some((name, initializer)) = declarator.split_first() else { continue };
            let value = self.initial_value(initializer).filter(|_| is_known);
            let value = value.and_then(|value| match words[..] {
                ["auto"] => Some(value),
                ["uint8_t"] => {
                    value.converted(Type::Int).filter(|x| (0.0..256.0).contains(&x.value))
                }
                ["uint16_t" | "short"] => {
                    value.converted(Type::Int).filter(|x| (0.0..32768.0).contains(&x.value))
                }
                ["long"] => value.converted(Type::Long),
                _ => value.converted(Type::named(&words)?),
            });
            self.constants.extend(value.map(|value| (name.text, value)));
        }
    }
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
