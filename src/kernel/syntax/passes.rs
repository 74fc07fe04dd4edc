//! The headers of passes.

use std::ops::Range;

use super::lexer::Token;
use super::parameter::ParameterKind;
use super::parser::{Parser, spelt};
use super::solves::SolveHeader;
use super::{Declarations, Fault};
use crate::mesh::{Domain, MacroType, Query};

#[derive(Clone, Debug)]
pub struct Pass {
    pub kind: PassKind,
    /// The names that the body uses for the seed, and for the neighbours if there are any.
    pub variables: Vec<String>,
    /// Where `FOR_EACH(...)` stands in the source, `SCAN(` up to its first lambda, `ONCE`,
    /// `UNTIL(`, or a whole `SOLVE`.
    pub header: Range<usize>,
    /// Where the pass ends.
    pub end: usize,
    pub line: usize,
    pub guard: Option<Guard>,
    /// The innermost loop that it lies in.
    pub within: Option<usize>,
    /// The attributes that it can reach.
    pub attributes: Vec<usize>,
    /// The queries that it can reach: its own, and those named in it or outside all passes.
    pub queries: Vec<Query>,
    /// The macro properties that it may touch, and whether their `+=` are gathered.
    pub macros: Vec<(usize, bool)>,
    /// The surfaces that it can reach.
    pub surfaces: Vec<super::surfaces::SurfaceUse>,
    /// The attributes in which one of its seeds might read what another writes.
    pub contested: Vec<usize>,
    /// Whether its body does more with its neighbours than count them.
    pub visits_neighbours: bool,
    /// For each macro property, where it is read and where it is changed. Some operators cannot tell.
    pub macro_lines: Vec<[usize; 2]>,
}

impl Pass {
    /// The next pass of `file`, before it is known what it uses.
    pub(super) fn new(
        kind: PassKind,
        line: usize,
        header: Range<usize>,
        end: usize,
        file: &Declarations,
    ) -> Self {
        Self {
            kind,
            variables: Vec::new(),
            header,
            end,
            line,
            guard: None,
            within: file.open_loop(),
            attributes: Vec::new(),
            queries: Vec::new(),
            macros: Vec::new(),
            surfaces: Vec::new(),
            contested: Vec::new(),
            visits_neighbours: false,
            macro_lines: Vec::new(),
        }
    }

    pub fn has_one_thread(&self) -> bool {
        matches!(self.kind, PassKind::Once | PassKind::Until)
    }

    pub fn is_per_patch(&self) -> bool {
        matches!(self.kind, PassKind::Patch)
    }

    /// The domain of its seeds, if they are to be visited along a curve through space. Threads
    /// that run together then search the same part of a surface.
    pub fn ordered_domain(&self) -> Option<Domain> {
        let PassKind::Each { domain, .. } = self.kind else { return None };
        self.surfaces.iter().any(|used| used.needs_faces || used.needs_vertices).then_some(domain)
    }

    pub fn gathers(&self) -> bool {
        self.macros.iter().any(|used| used.1)
    }
}

#[derive(Clone, Debug)]
pub enum PassKind {
    Each { domain: Domain, query: Option<Query> },
    Patch,
    Scan(ScanHeader),
    Once,
    Until,
    Solve(SolveHeader),
}

/// `if (parameter == value) return;` at the top of a pass, which the host can decide.
#[derive(Clone, Copy, Debug)]
pub struct Guard {
    pub parameter: usize,
    pub value: u64,
    pub skips_if_equal: bool,
}

#[derive(Clone, Debug)]
pub struct ScanHeader {
    pub is_exclusive: bool,
    /// An index into [`REDUCTIONS`].
    pub reduction: usize,
    pub segments: SegmentSource,
    pub subset: Option<Subset>,
    pub has_condition: bool,
}

const REDUCTIONS: [&str; 4] = ["Plus", "Multiplies", "Min", "Max"];

#[derive(Clone, Debug)]
pub enum SegmentSource {
    Whole(Domain),
    Patches(Domain),
    Neighbours(Query),
    Offsets(Vec<Numbers>),
}

impl SegmentSource {
    /// The domains of the segments and of their elements, where they have one.
    pub fn domains(&self) -> [Option<Domain>; 2] {
        match *self {
            Self::Whole(domain) | Self::Patches(domain) => [None, Some(domain)],
            Self::Neighbours(Query::FV | Query::FE) => [Some(Domain::Face), Some(Domain::Corner)],
            Self::Neighbours(query) => [Some(query.seed()), None],
            Self::Offsets(_) => [None, None],
        }
    }
}

#[derive(Clone, Debug)]
pub enum Subset {
    Range(Vec<Numbers>),
    List(Vec<Numbers>),
}

/// One or more whole numbers that the host knows before the pass.
#[derive(Clone, Copy, Debug)]
pub enum Numbers {
    Literal(u32),
    Parameter(usize),
    Macro(usize),
}

impl Parser<'_> {
    pub fn pass(&mut self, keyword: Token, found: &Declarations) -> Result<Pass, Fault> {
        let is_once = keyword.text == "ONCE";
        if !is_once {
            self.expect("(")?;
        }
        let (mut kind, variables) = match keyword.text {
            "ONCE" => (PassKind::Once, Vec::new()),
            "SCAN" => (PassKind::Scan(self.scan_header(found)?), Vec::new()),
            "FOR_EACH_PATCH" => (PassKind::Patch, vec![self.word()?.to_owned()]),
            other => self.each_header(other == "FOR_EACH_ORIENTED")?,
        };
        let (header, mut guard);
        if let PassKind::Scan(scan) = &mut kind {
            header = keyword.start..self.previous().end();
            guard = None;
            scan.has_condition = self.count_functions()? == 3;
        } else {
            if !is_once {
                self.expect(")")?;
            }
            header = keyword.start..self.previous().end();
            self.expect("{")?;
            guard = self.guard(found);
            // The pass's own variables hide a parameter of their name.
            guard.take_if(|guard| variables.contains(&found.parameters[guard.parameter].name));
            self.close_bracket()?;
        }
        let (end, line) = (self.previous().end(), keyword.line);
        let mut body =
            self.tokens[..self.next].windows(3).filter(|three| three[0].start >= header.end);
        let visits_neighbours = body.any(|three| {
            variables.get(1).is_some_and(|name| name == three[0].text) && three[2].text != "size"
        });
        Ok(Pass {
            variables,
            guard,
            visits_neighbours,
            ..Pass::new(kind, line, header, end, found)
        })
    }

    fn each_header(&mut self, is_oriented: bool) -> Result<(PassKind, Vec<String>), Fault> {
        let word = self.word()?;
        let name = if is_oriented { format!("Oriented{word}") } else { word.into() };
        let query = query_named(&name);
        let Some(domain) = query.map(Query::seed).or(domain_named(&name)) else {
            return Err(self.fault(match is_oriented {
                true => format!("`{word}` has no oriented form: use VV, VE or VF"),
                false => format!("`{word}` is not V, E, F, C or one of {:?}", &Query::ALL[..9]),
            }));
        };
        let mut variables = Vec::new();
        for _ in 0..1 + usize::from(query.is_some()) {
            self.expect(",")?;
            variables.push(self.word()?.to_owned());
        }
        Ok((PassKind::Each { domain, query }, variables))
    }

    fn guard(&self, found: &Declarations) -> Option<Guard> {
        let opening =
            self.tokens[self.next..].iter().take(12).take_while(|token| token.text != ";");
        let opening = &self.tokens[self.next..][..opening.count()];
        let [keyword, open, condition @ .., close, end] = opening else { return None };
        let is_test =
            [keyword, open, close, end].map(|token| token.text) == ["if", "(", ")", "return"];
        let is_plain = is_test && opening.iter().all(|token| self.is_plain(token));
        self.skipping_if(condition, found).filter(|_| is_plain)
    }

    fn is_plain(&self, token: &Token) -> bool {
        !self.file.is_undecided(token) && !self.file.is_macro(*token)
    }

    /// Moves past the condition of an `if` that stands before `SOLVE` or `REPEAT`.
    pub fn precondition(&mut self, found: &Declarations) -> Result<Guard, Fault> {
        self.expect("(")?;
        let start = self.next;
        self.close_bracket()?;
        let condition = &self.tokens[start..self.next - 1];
        let guard = self
            .skipping_if(condition, found)
            .filter(|_| condition.iter().all(|token| self.is_plain(token)));
        let valid =
            "a Param declared above, as `flag`, `!flag`, `mode == Mode::x` or `mode != Mode::x`";
        let guard = guard.ok_or_else(|| self.fault(format!("this `if` must test {valid}")))?;
        Ok(Guard { skips_if_equal: !guard.skips_if_equal, ..guard })
    }

    fn skipping_if(&self, condition: &[Token], found: &Declarations) -> Option<Guard> {
        let condition = Vec::from_iter(condition.iter().map(|token| token.text));
        let (name, word, skips_if_equal) = match *condition {
            [name] => (name, None, true),
            ["!", name] => (name, None, false),
            [name, sign @ ("=" | "!"), "=", _, ":", ":", word] => (name, Some(word), sign == "="),
            _ => return None,
        };
        let keyed = found.keyed.iter().find(|keyed| keyed.1 == name).map(|keyed| keyed.0);
        let parameter =
            keyed.or(found.parameters.iter().position(|parameter| parameter.name == name))?;
        let value = match (&found.parameters[parameter].kind, word) {
            (ParameterKind::Bool, None) => 1,
            (ParameterKind::Choice(words), Some(word)) => words.iter().position(|w| w == word)?,
            _ => return None,
        };
        Some(Guard { parameter, value: value as u64, skips_if_equal })
    }

    fn scan_header(&mut self, found: &Declarations) -> Result<ScanHeader, Fault> {
        let is_exclusive = self.one_of(&["Inclusive", "Exclusive"])? == 1;
        self.expect(",")?;
        let reduction = self.one_of(&REDUCTIONS)?;
        self.expect(",")?;
        let is_range = self.accept("range");
        let has_subset = is_range || self.accept("list");
        if has_subset {
            self.expect("(")?;
        }
        let (segments, mut subset) = (self.segment_source(found)?, None);
        if has_subset {
            self.expect(",")?;
            let numbers = self.numbers(found)?;
            subset = Some(if is_range { Subset::Range(numbers) } else { Subset::List(numbers) });
        }
        self.expect(",")?;
        Ok(ScanHeader { is_exclusive, reduction, segments, subset, has_condition: false })
    }

    fn segment_source(&mut self, found: &Declarations) -> Result<SegmentSource, Fault> {
        let word = self.word()?;
        if word == "offsets" {
            self.expect("(")?;
            return self.numbers(found).map(SegmentSource::Offsets);
        }
        if word == "patches" {
            self.expect("(")?;
            let domain = Domain::ALL[self.one_of(&DOMAIN_LETTERS)?];
            return self.expect(")").map(|()| SegmentSource::Patches(domain));
        }
        let whole = domain_named(word).map(SegmentSource::Whole);
        whole.or(query_named(word).map(SegmentSource::Neighbours)).ok_or_else(|| {
            self.fault(format!(
                "`{word}` gives no segments: use V, E, F, C, a query, patches(V) or \
                 offsets(0, 3, 5), alone or in range(..., first, end) or list(..., 1, 4)"
            ))
        })
    }

    /// Up to and including the closing bracket.
    pub(super) fn numbers(&mut self, found: &Declarations) -> Result<Vec<Numbers>, Fault> {
        let mut all = Vec::new();
        loop {
            let tokens = self.expression([",", ")"])?;
            let text = spelt(tokens);
            let literal = self.value_of(tokens).and_then(|value| value.count());
            let parameter = (found.parameters.iter())
                .position(|found| found.name == text && found.kind == ParameterKind::Int);
            let property = found.macros.iter().position(|found| {
                found.variable == text && !found.is_writable && found.macro_type == MacroType::U32
            });
            let named = parameter.map(Numbers::Parameter).or(property.map(Numbers::Macro));
            all.push(named.or(literal.map(Numbers::Literal)).ok_or_else(|| {
                let valid = "a whole number, a Param<int> or a ReadOnlyMacro<uint32_t, N>";
                self.fault(format!("`{text}` is not {valid} declared above"))
            })?);
            if !self.accept(",") {
                return self.expect(")").map(|()| all);
            }
        }
    }

    /// Moves past the rest of a `SCAN`.
    fn count_functions(&mut self) -> Result<usize, Fault> {
        let mut count = 1;
        while !self.accept(")") {
            match self.take()?.text {
                "{" | "(" | "[" => self.close_bracket()?,
                "," => count += 1,
                _ => {}
            }
        }
        let wrong = || self.fault("a SCAN ends with fetch, write and perhaps a condition");
        (2..=3).contains(&count).then_some(count).ok_or_else(wrong)
    }

    fn one_of(&mut self, words: &[&str]) -> Result<usize, Fault> {
        let word = self.word()?;
        let wrong = || self.fault(format!("`{word}` is not one of {}", words.join(", ")));
        words.iter().position(|&valid| valid == word).ok_or_else(wrong)
    }
}

const DOMAIN_LETTERS: [&str; 4] = ["V", "E", "F", "C"];

fn domain_named(word: &str) -> Option<Domain> {
    DOMAIN_LETTERS.iter().position(|&letter| letter == word).map(|index| Domain::ALL[index])
}

fn query_named(word: &str) -> Option<Query> {
    Query::ALL.iter().copied().find(|query| format!("{query:?}") == word)
}
