//! What a kernel file declares. `build/main.rs` shares this folder: use only `std`.

mod constant;
pub mod lexer;
pub mod loops;
pub mod members;
pub mod parameter;
mod parser;
pub mod passes;
mod preprocessor;
pub mod solves;
pub mod surfaces;
mod tallies;
mod uses;
mod values;
pub mod watches;

use std::collections::BTreeSet;
use std::ops::Range;

use lexer::{Token, tokenize};
use loops::Loop;
use members::{Access, AttributeUse, MacroUse};
use parameter::Parameter;
use parser::Parser;
use passes::{Pass, PassKind};
use preprocessor::Preprocessed;
use watches::{Watch, WatchCall};

use crate::mesh::Query;

#[derive(Clone, Debug, Default)]
pub struct Declarations {
    pub description: String,
    pub attributes: Vec<AttributeUse>,
    pub macros: Vec<MacroUse>,
    /// `Param`s, and the names of attributes, in file order.
    pub parameters: Vec<Parameter>,
    pub passes: Vec<Pass>,
    /// In the order in which they start.
    pub loops: Vec<Loop>,
    /// The names of its `Surface`s, each of which is also a parameter.
    pub surfaces: Vec<String>,
    /// Each `Param` with a key in braces: its index, its variable, and where the braces stand.
    pub keyed: Vec<(usize, String, Range<usize>)>,
    /// Where a `constexpr` variable starts that, as a member, needs `static` before it.
    pub lacking_static: Vec<usize>,
    /// Parts of the source, with what a checked kernel has before and after each.
    pub wrappers: Vec<(Range<usize>, [String; 2])>,
    pub watches: Vec<Watch>,
    pub watch_calls: Vec<WatchCall>,
    /// Whether its queries see the surface with its seams joined.
    pub joins_seams: bool,
    /// Whether it asks the context for positions.
    pub reads_precise_positions: bool,
    /// Names that its `#if` lines were decided without.
    pub assumed_undefined: BTreeSet<String>,
    /// Whether the generated code has checks.
    pub is_checked: bool,
    /// Whether it also logs what one thread does.
    pub is_traced: bool,
    /// Those of the passes, and those asked for with `query<...>`.
    pub queries: BTreeSet<Query>,
    /// Every word outside the passes' headers, to tell what the context must hold.
    pub words: BTreeSet<String>,
}

impl Declarations {
    pub fn describe_pass(&self, index: usize) -> String {
        let line = self.passes[index].line;
        match self.passes[index].kind {
            PassKind::Until => format!("UNTIL (line {line})"),
            PassKind::Solve(_) => format!("SOLVE (line {line})"),
            _ => format!("pass {} (line {line})", self.pass_number(index)),
        }
    }

    /// From 1, as users count them.
    pub fn pass_number(&self, index: usize) -> usize {
        self.passes[..=index].iter().filter(|pass| !matches!(pass.kind, PassKind::Until)).count()
    }

    /// Whether it could give an array or a matrix a bad index.
    pub fn has_entries(&self) -> bool {
        let matrices =
            ["float", "double"].map(|scalar| [2, 3, 4].map(|n| format!("{scalar}{n}x{n}")));
        let others = ["Array", "Matrix", "outer", "cotangents", "face_cotangents"];
        matrices
            .as_flattened()
            .iter()
            .map(String::as_str)
            .chain(others)
            .any(|word| self.words.contains(word))
    }
}

/// What precedes every kernel. `lines.cuh` explains its line numbers.
pub const PRELUDE: &str = concat!(
    "#line 1000000 \"meshlens prelude\"\n",
    include_str!("../../../cuda/include/target.cuh"),
    include_str!("../../../cuda/include/intrinsics.cuh"),
    include_str!("../../../cuda/include/maths.cuh"),
    include_str!("../../../cuda/include/float_pairs.cuh"),
    include_str!("../../../cuda/include/lines.cuh"),
    include_str!("../../../cuda/include/matrices.cuh"),
    include_str!("../../../cuda/include/decompositions.cuh"),
    include_str!("../../../cuda/include/cotangents.cuh"),
    include_str!("../../../cuda/include/atomics.cuh"),
    include_str!("../../../cuda/include/trace.cuh"),
    include_str!("../../../cuda/include/checks.cuh"),
    include_str!("../../../cuda/include/elements.cuh"),
    include_str!("../../../cuda/include/audits.cuh"),
    include_str!("../../../cuda/include/context.cuh"),
    include_str!("../../../cuda/include/attributes.cuh"),
    include_str!("../../../cuda/include/launch.cuh"),
    include_str!("../../../cuda/include/macros.cuh"),
    include_str!("../../../cuda/include/gathering.cuh"),
    include_str!("../../../cuda/include/scans.cuh"),
    include_str!("../../../cuda/include/loops.cuh"),
    include_str!("../../../cuda/include/watches.cuh"),
);

/// What follows that for a kernel with a `Surface`.
pub const SURFACE_PRELUDE: &str = concat!(
    include_str!("../../../cuda/include/lanes.cuh"),
    include_str!("../../../cuda/include/triangles.cuh"),
    include_str!("../../../cuda/include/bvh.cuh"),
    include_str!("../../../cuda/include/surface.cuh"),
);

/// A line number and what is wrong there.
pub type Fault = (usize, String);

pub fn parse(source: &str) -> Result<Declarations, Fault> {
    let all = tokenize(source);
    let file = Preprocessed::new(source, &all)?;
    let mut parser = Parser::new(source, &file);
    let mut found = Declarations {
        description: first_comment(source),
        assumed_undefined: file.assumed_undefined.clone(),
        ..Default::default()
    };
    while let Ok(token) = parser.take() {
        member(&mut parser, token, &mut found)?;
    }
    if let Some(index) = found.open_loop() {
        let cause = "this loop never ends: put UNTIL(condition); or UNTIL(false); after its passes";
        return Err((found.loops[index].line, cause.into()));
    }
    if found.passes.is_empty() {
        return Err((1, "there is no pass: add one, such as FOR_EACH(V, v) { ... }".into()));
    }

    surfaces::assign_attributes(source, &mut found)?;

    let in_header =
        |token: &&Token| found.passes.iter().any(|pass| pass.header.contains(&token.start));
    found.words =
        all.iter().filter(|token| !in_header(token)).map(|token| token.text.to_owned()).collect();
    for index in 0..found.passes.len() {
        found.passes[index].attributes = uses::attributes_of_pass(&all, &found, index);
        if let PassKind::Solve(_) = found.passes[index].kind {
            // The host solves, and runs none of the file's code for that.
            let is_foreign = |at: &&usize| found.attributes[**at].surface.is_some();
            if let Some(&at) = found.passes[index].attributes.iter().find(is_foreign) {
                let cause = format!(
                    "SOLVE cannot take `{}`, which is of another mesh",
                    found.attributes[at].variable
                );
                return Err((found.passes[index].line, cause));
            }
            continue;
        }
        found.passes[index].queries = uses::queries_of_pass(&all, &found, index);
        found.passes[index].surfaces = surfaces::uses_of_pass(&all, &found, index);
        found.passes[index].macros = tallies::macros_of_pass(&all, &found, index);
        found.passes[index].contested = uses::contested_in(&all, &found, index);
        found.passes[index].macro_lines = tallies::macro_lines(&all, &found, index);
    }
    found.queries = found.passes.iter().flat_map(|pass| &pass.queries).copied().collect();
    found.reads_precise_positions = uses::reads_precise_positions(&all);
    found.wrappers = uses::wrappers(&all, &found);
    watches::find(&file, &mut found)?;
    Ok(found)
}

/// Whether these two tokens start something that the host must know of.
fn declares(keyword: &str, next: &str) -> bool {
    let is_type = [
        "In",
        "OptionalIn",
        "Out",
        "InOut",
        "Temp",
        "Macro",
        "ReadOnlyMacro",
        "TempMacro",
        "Param",
    ];
    let is_pass = keyword.starts_with("FOR_EACH") || keyword == "SCAN";
    is_type.contains(&keyword) && next == "<" || is_pass && next == "(" || keyword == "JOIN_SEAMS"
}

/// Reads what starts with `token`, if that is one of ours or a bracket.
fn member(parser: &mut Parser, token: Token, found: &mut Declarations) -> Result<(), Fault> {
    let (start, passes, surfaces) = (parser.next - 1, found.passes.len(), found.surfaces.len());
    let is_statement = parser.starts_statement();
    read_member(parser, token, found)?;
    // A pass's body is the compiler's alone.
    let end = found.passes.get(passes).map_or(usize::MAX, |pass| pass.header.end);
    let mut own = parser.tokens[start..parser.next].iter().take_while(|token| token.start < end);
    let next = parser.tokens.get(start + 1).map_or("", |next| next.text);
    let is_ours = is_statement || declares(token.text, next) || found.surfaces.len() > surfaces;
    if is_ours && own.any(|token| parser.file.is_undecided(token)) {
        let cause = "stands under an #if that only the compiler can decide: declarations and passes \
                     must be the same on both back ends, so move the #if into a pass or a function";
        return Err((token.line, format!("this `{}` {cause}", token.text)));
    }
    Ok(())
}

fn read_member(parser: &mut Parser, token: Token, found: &mut Declarations) -> Result<(), Fault> {
    match token.text {
        "ONCE" if parser.starts_statement() => found.passes.push(parser.pass(token, found)?),
        "UNTIL" if parser.starts_statement() => parser.until(token, found)?,
        "if" | "REPEAT" | "SOLVE" if parser.starts_statement() => {
            let guard = (token.text == "if").then(|| parser.precondition(found)).transpose()?;
            match if guard.is_some() { parser.take()? } else { token }.text {
                "REPEAT" => parser.repeat(token, guard, found)?,
                "SOLVE" => parser.solve(token, guard, found)?,
                _ => {
                    return Err(
                        parser.fault("outside a pass, `if` can stand only before REPEAT or SOLVE")
                    );
                }
            }
        }
        "TempMacro" if parser.is_at("<") => parser.macro_property(token, found)?,
        "In" => parser.attribute(Access::In, found)?,
        "OptionalIn" => parser.attribute(Access::OptionalIn, found)?,
        "Out" => parser.attribute(Access::Out, found)?,
        "InOut" => parser.attribute(Access::InOut, found)?,
        "Temp" => parser.attribute(Access::Temp, found)?,
        "Macro" | "ReadOnlyMacro" => parser.macro_property(token, found)?,
        "Param" => parser.params(found)?,
        "Surface" if parser.is_surface_ours() => parser.surfaces(found)?,
        "JOIN_SEAMS" => found.joins_seams = true,
        "FOR_EACH" | "FOR_EACH_ORIENTED" | "FOR_EACH_PATCH" | "SCAN" => {
            found.passes.push(parser.pass(token, found)?);
        }
        "enum" => parser.enumeration(),
        "const" | "constexpr" => parser.constant(token, found),
        "{" | "(" => parser.close_bracket()?,
        "}" | ")" => return Err((token.line, format!("stray `{}`", token.text))),
        _ => {}
    }
    Ok(())
}

fn first_comment(source: &str) -> String {
    let lines = source.trim_start().lines().map_while(|line| line.trim().strip_prefix("//"));
    lines.map(str::trim).take_while(|line| !line.is_empty()).collect::<Vec<_>>().join(" ")
}
