//! The arguments of `SOLVE`.

use super::lexer::Token;
use super::members::Access;
use super::parser::{Parser, spelt};
use super::passes::{Guard, Pass, PassKind};
use super::values::listed;
use super::{Declarations, Fault};
use crate::compute::{Scalar, ValueType};
use crate::mesh::Domain;

#[derive(Clone, Copy, Debug)]
pub enum Operand {
    /// An index into the declared attributes.
    Attribute(usize),
    /// The same for every element.
    Number(f64),
}

#[derive(Clone, Debug)]
pub struct SolveHeader {
    /// The index of the attribute `x`.
    pub unknown: usize,
    pub value_type: ValueType,
    pub diagonal: Operand,
    pub weight: Operand,
    pub right_side: Operand,
    pub fixed: Operand,
    pub tolerance: f64,
}

impl SolveHeader {
    pub fn attributes(&self) -> Vec<usize> {
        let index = |operand| if let Operand::Attribute(at) = operand { Some(at) } else { None };
        let others = [self.diagonal, self.weight, self.right_side, self.fixed].map(index);
        others.into_iter().flatten().chain([self.unknown]).collect()
    }
}

impl<'a> Parser<'a> {
    /// `first` is the keyword, or the `if` before it.
    pub fn solve(
        &mut self,
        first: Token,
        guard: Option<Guard>,
        found: &mut Declarations,
    ) -> Result<(), Fault> {
        let line = self.previous().line;
        self.expect("(")?;
        let start = self.next;
        self.close_bracket()?;
        let header = self.solve_header(&listed(&self.tokens[start..self.next - 1]), found);
        let kind = PassKind::Solve(header.map_err(|cause| (line, cause))?);
        let end = self.previous().end();
        self.expect(";")?;
        found.passes.push(Pass { guard, ..Pass::new(kind, line, first.start..end, end, found) });
        Ok(())
    }

    fn solve_header(
        &self,
        given: &[&[Token<'a>]],
        file: &Declarations,
    ) -> Result<SolveHeader, String> {
        if !(4..=6).contains(&given.len()) {
            return Err(
                "SOLVE takes x, diagonal, weight and rhs, and perhaps fixed and a tolerance".into(),
            );
        }
        let named =
            |at: usize| file.attributes.iter().position(|own| own.variable == spelt(given[at]));
        let misfit = |at: usize, role: &str, valid: &str| {
            format!("`{}` cannot be the {role} of SOLVE: use {valid}", spelt(given[at]))
        };
        let unknown = named(0).and_then(|index| {
            let own = &file.attributes[index];
            let kind = own
                .value_type
                .filter(|kind| kind.is_number_or_vector() && !kind.scalar().is_integer())?;
            (own.domain == Domain::Vertex && !own.access.is_input()).then_some((index, kind))
        });
        let valid =
            "an Out, InOut or Temp of vertices, declared above, with one to four floats or doubles";
        let (unknown, value_type) = unknown.ok_or_else(|| misfit(0, "x", valid))?;
        let number = |at: usize| self.value_of(given[at]).map(|number| number.value);
        let operand = |at: usize, role: &str, domain: Domain, width: usize| {
            let fits = |&index: &usize| {
                let own = &file.attributes[index];
                own.domain == domain
                    && own.value_type.is_some_and(|kind| {
                        kind.is_number_or_vector() && kind.components() == width
                    })
                    && (own.access != Access::OptionalIn || role == "fixed")
            };
            let numbers = if width == 1 { "one number".into() } else { format!("{width} numbers") };
            let valid = format!(
                "a constant, or an attribute declared above with {numbers} for each {domain}"
            );
            let attribute = named(at).filter(fits).map(Operand::Attribute);
            attribute.or(number(at).map(Operand::Number)).ok_or_else(|| misfit(at, role, &valid))
        };
        let tolerance = match given.len() {
            6 => number(5)
                .filter(|tolerance| (1e-14..=0.1).contains(tolerance))
                .ok_or_else(|| misfit(5, "tolerance", "a constant from 1e-14 to 0.1"))?,
            _ if value_type.scalar() == Scalar::F64 => 1e-11,
            _ => 1e-6,
        };
        Ok(SolveHeader {
            unknown,
            value_type,
            diagonal: operand(1, "diagonal", Domain::Vertex, 1)?,
            weight: operand(2, "weight", Domain::Edge, 1)?,
            right_side: operand(3, "rhs", Domain::Vertex, value_type.components())?,
            fixed: if given.len() > 4 {
                operand(4, "fixed", Domain::Vertex, 1)?
            } else {
                Operand::Number(0.0)
            },
            tolerance,
        })
    }
}
