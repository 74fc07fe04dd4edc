//! `expr`: one C++ expression over attributes, made into a kernel.

use std::fmt::Write;
use std::ops::Range;

use glam::DVec3;

use crate::compute::passes::points;
use crate::compute::{Job, Scalar, Value, ValueType};
use crate::kernel::{
    Arguments, Kernel, Outcome, Parameter, ParameterKind, Safeguards, Token, tokenize,
};
use crate::mesh::{Attribute, AttributeId, Domain, Mesh};
use crate::ops::{Operator, domain_or_auto};
use crate::{Error, Finding, Result, error::refuse};

/// While an expression runs, the positions in `f64` with the origin added.
const ABSOLUTE: &str = "absolute position";

pub(super) fn operator() -> Operator {
    let mut operator = Operator::new(
        "expr",
        "Computes a C++ expression for every element. In it, an attribute's name is its \
            value there, and `index` is the element's number.",
        vec![
            Parameter::new(
                "value",
                ParameterKind::Text,
                None,
                "Such as length(position), or face.area > 0.01.",
            ),
            Parameter::new("name", ParameterKind::Output, Some("expr"), "The result's name."),
            domain_or_auto(
                "Auto is the first that has all the attributes named. Edges and faces see the mean \
                 of their vertices' values; corners see their vertex's and their face's.",
            ),
        ],
        run,
    );
    operator.inputs = Some(inputs);
    operator.runs_code = true;
    operator
}

/// A word of the expression that is not a member, with any domain before it.
struct Mention<'a> {
    span: Range<usize>,
    domain: Option<Domain>,
    name: &'a str,
    /// Then it is a function, or else an entry of a matrix.
    is_called: bool,
}

impl Mention<'_> {
    /// The attribute that it means to an element of `domain`.
    fn seen_from<'m>(&self, mesh: &'m Mesh, domain: Domain) -> Option<&'m Attribute> {
        let on = |wanted: Domain| {
            let found =
                mesh.get(wanted, self.name).filter(|_| self.domain.is_none_or(|own| own == wanted));
            found.filter(|found| !self.is_called || found.value_type().rows().is_some())
        };
        let has_mean = |found: &&Attribute| !found.value_type().scalar().is_integer();
        match domain {
            Domain::Corner => on(domain).or(on(Domain::Vertex)).or(on(Domain::Face)),
            _ => on(domain).or(on(Domain::Vertex).filter(has_mean)),
        }
    }
}

fn mentions<'a>(tokens: &[Token<'a>]) -> Vec<Mention<'a>> {
    let text = |at: usize| tokens.get(at).map_or("", |token| token.text);
    let mention = |at: usize| {
        let domain = Domain::named(text(at)).filter(|_| text(at + 1) == ".");
        let last = tokens.get(at + 2 * usize::from(domain.is_some()))?;
        let is_value = last.is_word() && text(at.wrapping_sub(1)) != ".";
        let (span, is_called) = (tokens[at].start..last.end(), text(at + 1) == "(");
        is_value.then_some(Mention { span, domain, name: last.text, is_called })
    };
    (0..tokens.len()).filter_map(mention).collect()
}

/// The expression's text and domain, the attributes that it names, and its other words.
struct Expression<'a> {
    text: &'a str,
    domain: Domain,
    known: Vec<Mention<'a>>,
    unknown: Vec<Mention<'a>>,
}

fn inputs<'m>(mesh: &'m Mesh, arguments: &Arguments) -> Vec<&'m Attribute> {
    let Ok(Expression { domain, known, .. }) = parse(mesh, arguments) else { return Vec::new() };
    known.iter().filter_map(|mention| mention.seen_from(mesh, domain)).collect()
}

fn parse<'a>(mesh: &Mesh, arguments: &'a Arguments) -> Result<Expression<'a>> {
    let text = arguments.text("value").trim().trim_end_matches(';');
    let (known, unknown): (Vec<_>, Vec<_>) =
        mentions(&tokenize(text)).into_iter().partition(|mention| {
            Domain::ALL.iter().any(|&domain| mention.seen_from(mesh, domain).is_some())
        });
    let wanted = Domain::named(arguments.text("domain"));
    let sees_all =
        |&domain: &Domain| known.iter().all(|mention| mention.seen_from(mesh, domain).is_some());
    let Some(domain) = Domain::ALL
        .into_iter()
        .filter(|&domain| wanted.is_none_or(|wanted| wanted == domain))
        .find(sees_all)
    else {
        let names: Vec<_> = known.iter().map(|mention| &text[mention.span.clone()]).collect();
        refuse!(
            "no {} has a value of each of {}",
            wanted.map_or("kind of element", Domain::name),
            names.join(", ")
        );
    };
    Ok(Expression { text, domain, known, unknown })
}

fn run(job: &mut Job, mesh: &Mesh, arguments: &Arguments) -> Result<Outcome> {
    let read = inputs(mesh, arguments);
    let position = mesh.positions();
    let name = arguments.text("name");
    // Doubles come from the user's own program, which knows nothing of an origin.
    let has_doubles = read.iter().any(|found| found.value_type().scalar() == Scalar::F64);
    let mut extended = mesh.clone();
    if has_doubles && mesh.needs_doubles() {
        let found = mesh.absolute(position)?;
        let values = found.buffer().clone();
        extended.insert(Attribute::from_buffer(
            Domain::Vertex,
            ABSOLUTE,
            found.value_type(),
            values,
        ))?;
    }
    let moves = has_doubles && name.trim_start_matches("vertex.") == "position";
    let expression = parse(mesh, arguments)?;
    let result = if moves && expression.domain == Domain::Vertex { ABSOLUTE } else { name };
    let mut outcome = evaluate(job, &extended, &expression, result, &arguments.safeguards)?;
    let id = AttributeId { domain: Domain::Vertex, name: ABSOLUTE.into() };
    if let Some(moved) = outcome.mesh.get(id.domain, ABSOLUTE).filter(|_| result == ABSOLUTE) {
        let points = match moved.value_type() {
            found if found == position.value_type() => {
                points::absolute(job, moved.count(), [Some(moved.buffer()), None], DVec3::ZERO)?
            }
            found if found == <[f64; 3]>::TYPE => moved.buffer().clone(),
            other => refuse!("vertex.position must hold three floats, not {other}"),
        };
        outcome.mesh = outcome.mesh.placement_at(job, &points)?.apply_to(outcome.mesh)?;
        outcome.results = vec![position.id().clone()];
    }
    outcome.mesh.remove(&id)?;
    outcome
        .inputs
        .iter_mut()
        .filter(|input| **input == id)
        .for_each(|input| *input = position.id().clone());
    Ok(outcome)
}

/// As the attribute `name`.
fn evaluate(
    job: &mut Job,
    mesh: &Mesh,
    Expression { text, domain, known, unknown }: &Expression,
    name: &str,
    safeguards: &Safeguards,
) -> Result<Outcome> {
    let (function, inputs) = function(mesh, *domain, text, known);
    let mut bound: Vec<_> =
        inputs.iter().map(|(key, name)| (key.as_str(), name.as_str())).collect();
    let mut launch = |ending: &str, bound: &[(&str, &str)], checks| {
        let source = format!("{function}\n{ending}");
        let explain = |error, mistake| explained(error, mistake, mesh, text, unknown);
        let kernel = Kernel::from_source("expr", &source)
            .map_err(|error| explain(error, Kernel::syntax_mistake(&source)))?
            .with_safeguards(safeguards.clone().with_checks(checks));
        let outcome = kernel.run(job, mesh, bound);
        outcome.map_err(|error| explain(error.clone(), kernel.mistakes(&error).first().cloned()))
    };
    // Only the compiler knows the expression's type, so a first kernel asks it.
    let question = format!(
        "Macro<uint32_t> type_ = TYPE_CODE<decltype(expression_({domain:?}{{}}))>; FOR_EACH(V, v) {{}}"
    );
    let value_type = ValueType::from_code(
        launch(&question, &bound, false)?.mesh.macro_property("type_")?.get(&[])?,
    );
    let kind = value_type.cpp_name();
    let letter = &domain.name()[..1].to_uppercase();
    bound.push(("result_", name));
    let pass = format!(
        "Out<{domain:?}, {kind}> result_; FOR_EACH({letter}, at) {{ result_[at] = expression_(at); }}"
    );
    launch(&pass, &bound, safeguards.checks)
}

/// The inputs and `expression_(element)`, and the attribute for each input. Names from the mesh reach
/// the kernel only as arguments.
fn function(
    mesh: &Mesh,
    domain: Domain,
    text: &str,
    known: &[Mention],
) -> (String, Vec<(String, String)>) {
    let mut declarations = String::new();
    let mut inputs = Vec::new();
    let mut expression = text.to_owned();
    for (number, mention) in known.iter().enumerate().rev() {
        let found = mention.seen_from(mesh, domain).expect("the domain sees all");
        let found =
            mesh.get(Domain::Vertex, ABSOLUTE).filter(|_| found.is_position()).unwrap_or(found);
        let key = format!("input{number}_");
        _ = writeln!(
            declarations,
            "In<{:?}, {}> {key};",
            found.domain(),
            found.value_type().cpp_name()
        );
        let at_vertex = |query, i| format!("{key}[context.query<{query}>(element)[{i}]]");
        let value = match (found.domain(), domain) {
            (Domain::Vertex, Domain::Edge) => {
                format!("(({} + {}) / 2)", at_vertex("EV", 0), at_vertex("EV", 1))
            }
            (Domain::Vertex, Domain::Face) => {
                format!("(({}) / 3)", [0, 1, 2].map(|i| at_vertex("FV", i)).join(" + "))
            }
            (Domain::Vertex, Domain::Corner) => {
                format!("{key}[context.query<FV>(Face{{element.id / 3}})[element.id % 3]]")
            }
            (Domain::Face, Domain::Corner) => format!("{key}[Face{{element.id / 3}}]"),
            _ => format!("{key}[element]"),
        };
        expression.replace_range(mention.span.clone(), &value);
        inputs.push((key, found.id().to_string()));
    }
    let head = format!(
        "auto expression_({domain:?} element) {{ [[maybe_unused]] const int index = element.id;"
    );
    (format!("{declarations}{head} return (\n{expression}\n); }}"), inputs)
}

/// In terms of what was typed, not of the kernel that was made of it.
fn explained(
    error: Error,
    mistake: Option<Finding>,
    mesh: &Mesh,
    text: &str,
    unknown: &[Mention],
) -> Error {
    let (Error::Compile(_), Some(Finding { message, .. })) = (&error, mistake) else {
        return error;
    };
    let is_blamed = |mention: &&Mention| {
        let first_word = mention.domain.map_or(mention.name, |domain| domain.name());
        let is_undeclared =
            ["not declared", "undefined", "undeclared"].iter().any(|words| message.contains(words));
        is_undeclared && !mention.is_called && message.split(['\'', '"']).nth(1) == Some(first_word)
    };
    let missing = unknown
        .iter()
        .find(is_blamed)
        .and_then(|mention| mesh.attribute(&text[mention.span.clone()]).err());
    missing.unwrap_or_else(|| Error::Compile(format!("expr: `{text}` does not compile: {message}")))
}
