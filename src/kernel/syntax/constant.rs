//! Constant expressions, with the types and the arithmetic that C++ gives them. Whatever this cannot
//! work out has no value, and never a wrong one.

use super::lexer::Token;

/// In the order of the usual arithmetic conversions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Type {
    Bool,
    Int,
    Unsigned,
    Long,
    UnsignedLong,
    Float,
    Double,
}

impl Type {
    pub fn named(words: &[&str]) -> Option<Self> {
        Some(match words {
            ["bool"] => Self::Bool,
            ["int" | "int32_t" | "signed"] => Self::Int,
            ["unsigned" | "uint" | "uint32_t"] | ["unsigned", "int"] => Self::Unsigned,
            ["int64_t"] | ["long", "long"] => Self::Long,
            ["uint64_t" | "size_t"] | ["unsigned", "long", "long"] => Self::UnsignedLong,
            ["float"] => Self::Float,
            ["double"] => Self::Double,
            _ => return None,
        })
    }

    pub fn is_integer(self) -> bool {
        self < Self::Float
    }
}

/// Integers are known only up to 2⁵³.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Number {
    pub kind: Type,
    pub value: f64,
}

impl Number {
    pub const PI: Self = Self { kind: Type::Float, value: std::f32::consts::PI as f64 };

    pub fn truth(is_true: bool) -> Self {
        Self { kind: Type::Bool, value: u8::from(is_true).into() }
    }

    /// Unsigned integers wrap. For the others, overflow is undefined.
    fn whole(kind: Type, value: i128) -> Option<Self> {
        let value = match kind {
            Type::Int => i32::try_from(value).ok()?.into(),
            Type::Unsigned => (value as u32).into(),
            Type::UnsignedLong => (value as u64).into(),
            _ => value,
        };
        (value.abs() <= 1 << 53).then_some(Self { kind, value: value as f64 })
    }

    pub fn converted(self, kind: Type) -> Option<Self> {
        let value = match kind {
            Type::Bool => return Some(Self::truth(self.value != 0.0)),
            Type::Float => (self.value as f32).into(),
            Type::Double => self.value,
            _ => {
                let whole = Self::whole(kind, self.value as i128)?;
                return (self.kind.is_integer() || whole.value == self.value.trunc())
                    .then_some(whole);
            }
        };
        value.is_finite().then_some(Self { kind, value })
    }

    /// As an array's size or an index.
    pub fn count(self) -> Option<u32> {
        u32::try_from(self.value as i64).ok().filter(|_| self.kind.is_integer())
    }

    fn literal(text: &str) -> Option<Self> {
        let text = text.replace('\'', "").to_lowercase();
        let prefixed = |prefix, radix| Some((text.strip_prefix(prefix)?, radix));
        let radix = prefixed("0x", 16).or(prefixed("0b", 2));
        if radix.is_none() && text.contains(['.', 'e']) {
            let number = match text.strip_suffix('f') {
                Some(digits) => {
                    Self { kind: Type::Float, value: digits.parse::<f32>().ok()?.into() }
                }
                None => Self { kind: Type::Double, value: text.parse().ok()? },
            };
            return number.converted(number.kind);
        }
        let (rest, radix) = radix.unwrap_or((&text, if text.starts_with('0') { 8 } else { 10 }));
        let digits = rest.trim_end_matches(['u', 'l']);
        let value = i128::from_str_radix(digits, radix).ok()?;
        let (is_unsigned, is_long) = (rest.contains('u'), rest.contains('l'));
        let kind = match value {
            ..=0x7fff_ffff if !is_unsigned && !is_long => Type::Int,
            ..=0xffff_ffff if !is_long && (is_unsigned || radix != 10) => Type::Unsigned,
            _ if is_unsigned => Type::UnsignedLong,
            _ => Type::Long,
        };
        Self::whole(kind, value).filter(|found| found.value as i128 == value)
    }

    fn combined(self, operator: &str, other: Self) -> Option<Self> {
        let kind = match operator {
            "&&" => return Some(Self::truth(self.value != 0.0 && other.value != 0.0)),
            "||" => return Some(Self::truth(self.value != 0.0 || other.value != 0.0)),
            "<<" | ">>" => self.kind.max(Type::Int),
            _ => self.kind.max(other.kind).max(Type::Int),
        };
        let [a, b] = [self.converted(kind)?.value, other.converted(kind)?.value];
        let [m, n] = [a as i128, b as i128];
        let bits = if kind < Type::Long { 32 } else { 64 };
        let real = |value| Self { kind, value }.converted(kind);
        match (operator, kind.is_integer()) {
            ("==", _) => Some(Self::truth(a == b)),
            ("!=", _) => Some(Self::truth(a != b)),
            ("<", _) => Some(Self::truth(a < b)),
            (">", _) => Some(Self::truth(a > b)),
            ("<=", _) => Some(Self::truth(a <= b)),
            (">=", _) => Some(Self::truth(a >= b)),
            // A double holds the result for two floats well enough to be rounded once more.
            ("+", false) => real(a + b),
            ("-", false) => real(a - b),
            ("*", false) => real(a * b),
            ("/", false) => real(a / b),
            ("+", true) => Self::whole(kind, m + n),
            ("-", true) => Self::whole(kind, m - n),
            ("*", true) => Self::whole(kind, m * n),
            ("/", true) => Self::whole(kind, m.checked_div(n)?),
            ("%", true) => Self::whole(kind, m.checked_rem(n)?),
            ("&", true) => Self::whole(kind, m & n),
            ("|", true) => Self::whole(kind, m | n),
            ("^", true) => Self::whole(kind, m ^ n),
            ("<<", true) if (0..bits).contains(&n) => Self::whole(kind, m << n),
            (">>", true) if (0..bits).contains(&n) => Self::whole(kind, m >> n),
            _ => None,
        }
    }
}

/// From the loosest to the tightest.
const OPERATORS: [&str; 10] =
    ["||", "&&", "|", "^", "&", "== !=", "< > <= >=", "<< >>", "+ -", "* / %"];
/// Of brackets and signs, which keeps the stack small.
const DEEPEST: usize = 32;

/// The value of all of `tokens`. `named` gives those of names. If `is_directive`, integers have 64
/// bits, as they have for the preprocessor.
pub fn evaluate(
    tokens: &[Token],
    named: &dyn Fn(&str) -> Option<Number>,
    is_directive: bool,
) -> Option<Number> {
    let mut expression = Expression { rest: tokens, named, is_directive };
    expression.conditional(0).filter(|_| expression.rest.is_empty())
}

struct Expression<'a> {
    rest: &'a [Token<'a>],
    named: &'a dyn Fn(&str) -> Option<Number>,
    is_directive: bool,
}

impl Expression<'_> {
    /// The lexer gives punctuation a character at a time.
    fn next_operator(&self) -> String {
        let is_pair = |text: &String| {
            ["++", "--"].contains(&text.as_str())
                || OPERATORS.iter().flat_map(|level| level.split(' ')).any(|known| known == text)
        };
        let pair = match self.rest {
            [a, b, ..] if a.end() == b.start => Some([a.text, b.text].concat()),
            _ => None,
        };
        pair.filter(is_pair)
            .unwrap_or_else(|| self.rest.first().map_or("", |token| token.text).into())
    }

    fn accept(&mut self, text: &str) -> Option<()> {
        self.rest = self.rest.split_first().filter(|(first, _)| first.text == text)?.1;
        Some(())
    }

    fn conditional(&mut self, depth: usize) -> Option<Number> {
        let condition = self.binary(0, depth)?;
        if self.accept("?").is_none() {
            return Some(condition);
        }
        let then = self.conditional(depth + 1)?;
        self.accept(":")?;
        let otherwise = self.conditional(depth + 1)?;
        (if condition.value != 0.0 { then } else { otherwise })
            .converted(then.kind.max(otherwise.kind))
    }

    fn binary(&mut self, level: usize, depth: usize) -> Option<Number> {
        let Some(operators) = OPERATORS.get(level) else { return self.unary(depth) };
        let mut value = self.binary(level + 1, depth)?;
        loop {
            let operator = self.next_operator();
            if !operators.split(' ').any(|known| known == operator) {
                return Some(value);
            }
            self.rest = &self.rest[operator.len()..];
            value = value.combined(&operator, self.binary(level + 1, depth)?)?;
        }
    }

    fn unary(&mut self, depth: usize) -> Option<Number> {
        let (token, rest) = self.rest.split_first().filter(|_| depth < DEEPEST)?;
        self.rest = rest;
        let int = |value| Number { kind: Type::Int, value };
        let cast_to = |at: usize| Type::named(&[rest.get(at)?.text]);
        match token.text {
            "+" => int(1.0).combined("*", self.unary(depth + 1)?),
            "-" => int(-1.0).combined("*", self.unary(depth + 1)?),
            "~" => int(-1.0).combined("^", self.unary(depth + 1)?),
            "!" => int(0.0).combined("==", self.unary(depth + 1)?),
            "(" | "static_cast" => {
                let opening = usize::from(token.text != "(");
                let closing = rest.get(opening + 1).map(|token| token.text);
                if let Some(kind) = cast_to(opening).filter(|_| matches!(closing, Some(")" | ">")))
                {
                    self.rest = &rest[opening + 2..];
                    return self.unary(depth + 1)?.converted(kind);
                }
                let value = self.conditional(depth + 1).filter(|_| opening == 0)?;
                self.accept(")").map(|()| value)
            }
            "true" | "false" => Some(Number::truth(token.text == "true")),
            text if text.starts_with(|c: char| c.is_ascii_digit() || c == '.') => {
                let number = Number::literal(text)?;
                match number.kind {
                    Type::Unsigned if self.is_directive && text.contains(['u', 'U']) => {
                        number.converted(Type::UnsignedLong)
                    }
                    Type::Int | Type::Unsigned if self.is_directive => number.converted(Type::Long),
                    _ => Some(number),
                }
            }
            word => match Type::named(&[word]) {
                Some(kind) => self.unary(depth + 1)?.converted(kind),
                None => (self.named)(word),
            },
        }
    }
}
