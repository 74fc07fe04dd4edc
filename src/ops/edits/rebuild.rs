//! Operators that give a surface other faces.

use super::{count, distance, element, reshaped};
use crate::Result;
use crate::edit::{self, Decimation, EdgeEdit};
use crate::kernel::{Arguments, Parameter};
use crate::mesh::{Attribute, Domain, Mesh};
use crate::ops::{Operator, scalar_on};

pub(super) fn operators() -> Vec<Operator> {
    let crease = |default: f64| {
        Parameter::with_default(
            "crease",
            default,
            "Edges that are sharper, in degrees, keep their course.",
        )
        .within(0.0, 180.0)
    };
    vec![
        Operator::new(
            "subdivide",
            "Cuts each face into four.",
            vec![
                Parameter::with_default("levels", 1, "How many times.").within(0.0, 12.0),
                Parameter::choice(
                    "scheme",
                    &["midpoint", "loop"],
                    "Midpoint keeps the shape, and Loop's rounds it.",
                ),
            ],
            |job, mesh, arguments| {
                let levels = arguments.int("levels") as u32;
                let is_smooth = arguments.text("scheme") == "loop";
                Ok(reshaped(mesh, edit::subdivide(job, mesh, levels, is_smooth)?))
            },
        ),
        Operator::new(
            "decimate",
            "Collapses the edges that change the shape, uv and colours least. Borders and seams \
             keep their course.",
            vec![
                Parameter {
                    counts_faces: true,
                    ..count(
                        "faces",
                        "How many are to be left. With 0, half of them go, unless `error` is set.",
                    )
                },
                distance(
                    "error",
                    "Stops before the surface would move further than about this. With 0, there is no limit.",
                ),
                optional(
                    "weight",
                    "A vertex attribute that multiplies the cost. More faces stay where it is high.",
                ),
            ],
            |job, mesh, arguments| {
                let goal = Decimation {
                    faces: Some(arguments.int("faces") as usize).filter(|&faces| faces > 0),
                    error: Some(arguments.float("error")).filter(|&error| error > 0.0),
                    weight: given(mesh, arguments, "weight", Domain::Vertex)?,
                };
                Ok(reshaped(mesh, edit::decimate(job, mesh, &goal)?))
            },
        ),
        Operator::new(
            "remesh",
            "Covers the surface with nearly equilateral faces. Borders, creases and seams keep \
             their course, and corners and tips stay.",
            vec![
                distance("length", "Of the new edges. With 0, it is chosen to suit the shape."),
                crease(40.0),
                optional("sizing", "A vertex attribute of wanted lengths, in place of `length`."),
            ],
            |job, mesh, arguments| {
                let length = Some(arguments.float("length")).filter(|&length| length > 0.0);
                let sizing = given(mesh, arguments, "sizing", Domain::Vertex)?;
                let crease = arguments.float("crease").to_radians();
                Ok(reshaped(mesh, edit::remesh(job, mesh, length, sizing, crease)?))
            },
        ),
        Operator::new(
            "delaunay",
            "Flips edges until no two opposite angles sum to more than 180°. Seams stay.",
            vec![crease(180.0)],
            |job, mesh, arguments| {
                Ok(reshaped(
                    mesh,
                    edit::delaunay(job, mesh, arguments.float("crease").to_radians())?,
                ))
            },
        ),
        at_edge("flip_edge", "Turns an edge to join the two vertices opposite it.", EdgeEdit::Flip),
        at_edge("split_edge", "Puts a vertex in the middle of an edge.", EdgeEdit::Split),
        at_edge(
            "collapse_edge",
            "Merges an edge's ends, unless that would break the surface.",
            EdgeEdit::Collapse,
        ),
        at_edges(
            "flip_edges",
            "Flips as many of the chosen edges as it can, and at most one of each face.",
            EdgeEdit::Flip,
        ),
        at_edges(
            "split_edges",
            "Puts a vertex in the middle of each chosen edge.",
            EdgeEdit::Split,
        ),
        at_edges(
            "collapse_edges",
            "Collapses as many of the chosen edges as it can, and at most one at each vertex.",
            EdgeEdit::Collapse,
        ),
    ]
}

fn optional(name: &str, help: &str) -> Parameter {
    Parameter::input(name, &["none"], help)
}

/// The attribute that a parameter names, unless it has its default.
fn given<'a>(
    mesh: &'a Mesh,
    arguments: &Arguments,
    key: &str,
    domain: Domain,
) -> Result<Option<&'a Attribute>> {
    let default = if key == "where" { "selection" } else { "none" };
    let name = Some(arguments.text(key)).filter(|&name| name != default);
    name.map(|name| scalar_on(mesh, domain, key, name)).transpose()
}

fn at_edge(name: &str, description: &str, change: EdgeEdit) -> Operator {
    let edge = element("edge", "The edge's number.");
    Operator::new(name, description, vec![edge], move |job, mesh, arguments| {
        mesh.topology().counted(job, Domain::Edge)?;
        let edge = mesh.checked_index(Domain::Edge, arguments.int("edge").into())?;
        Ok(reshaped(mesh, edit::edit_edge(job, mesh, change, edge)?))
    })
}

fn at_edges(name: &str, description: &str, change: EdgeEdit) -> Operator {
    let parameters = vec![
        Parameter::input(
            "where",
            &["selection"],
            "An edge attribute that is not zero on the chosen edges.",
        ),
        optional("priority", "An edge attribute. Edges with lower values go first."),
    ];
    Operator::new(name, description, parameters, move |job, mesh, arguments| {
        let chosen = given(mesh, arguments, "where", Domain::Edge)?;
        let priority = given(mesh, arguments, "priority", Domain::Edge)?;
        Ok(reshaped(mesh, edit::edit_edges(job, mesh, change, chosen, priority)?))
    })
}
