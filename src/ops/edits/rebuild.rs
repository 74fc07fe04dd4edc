//! Operators that give a surface other faces.

use super::{count, distance, element, reshaped};
use crate::compute::Job;
use crate::edit::{self, Surgery};
use crate::kernel::{Arguments, Outcome, Parameter};
use crate::mesh::{Domain, Mesh};
use crate::ops::Operator;
use crate::{Result, error::refuse};

pub(super) fn operators() -> Vec<Operator> {
    let crease = |default: f64| {
        Parameter::with_default(
            "crease",
            default,
            "Edges that are sharper, in degrees, keep their course.",
        )
        .within(0.0, 180.0)
    };
    let edge = || vec![element("edge", "The edge's number.")];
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
            "Collapses the edges of least quadric error. Borders and uv seams keep their course.",
            vec![count("faces", "How many are to be left. With 0, half of them.")],
            |job, mesh, arguments| {
                let faces = Some(arguments.int("faces") as usize).filter(|&faces| faces > 0);
                Ok(reshaped(
                    mesh,
                    edit::decimate(
                        mesh,
                        faces.unwrap_or(mesh.count(Domain::Face) / 2),
                        job.progress(),
                    )?,
                ))
            },
        ).on_host(),
        Operator::new(
            "remesh",
            "Covers the surface with nearly equilateral faces. Borders, creases and uv seams keep their course.",
            vec![
                distance("length", "Of the new edges. With 0, the mean of the old."),
                crease(40.0),
            ],
            remesh,
        ).on_host(),
        Operator::new(
            "delaunay",
            "Flips edges until no two opposite angles sum to more than 180°. Seams stay.",
            vec![crease(180.0)],
            |job, mesh, arguments| {
                Ok(reshaped(
                    mesh,
                    edit::delaunay(mesh, arguments.float("crease").to_radians(), job.progress())?,
                ))
            },
        ).on_host(),
        Operator::new(
            "flip_edge",
            "Turns an edge to join the two vertices opposite it.",
            edge(),
            |_, mesh, arguments| at_edge(mesh, arguments, Surgery::with_flipped),
        ).on_host(),
        Operator::new(
            "split_edge",
            "Puts a vertex in the middle of an edge.",
            edge(),
            |_, mesh, arguments| at_edge(mesh, arguments, Surgery::with_split),
        ).on_host(),
        Operator::new(
            "collapse_edge",
            "Merges an edge's ends, unless that would break the surface.",
            edge(),
            |_, mesh, arguments| at_edge(mesh, arguments, Surgery::with_collapsed),
        ).on_host(),
    ]
}

fn remesh(job: &mut Job, mesh: &Mesh, arguments: &Arguments) -> Result<Outcome> {
    let length = match arguments.float("length") {
        0.0 => mesh.measure(job)?.edge_length.map_or(0.0, |lengths| lengths.mean),
        length => length,
    };
    if length == 0.0 {
        refuse!("the mesh has no edges of any length");
    }
    Ok(reshaped(
        mesh,
        edit::remesh(mesh, length, arguments.float("crease").to_radians(), job.progress())?,
    ))
}

fn at_edge<'a>(
    mesh: &'a Mesh,
    arguments: &Arguments,
    change: fn(Surgery<'a>, u32) -> Result<Mesh>,
) -> Result<Outcome> {
    let edge = mesh.checked_index(Domain::Edge, arguments.int("edge").into())?;
    Ok(reshaped(mesh, change(Surgery::new(mesh)?, edge)?))
}
