//! Operators that give a surface other faces.

use super::{count, distance, number, operator, reshaped};
use crate::compute::Progress;
use crate::edit::{self, Surgery};
use crate::kernel::{Arguments, Outcome};
use crate::mesh::{Domain, Mesh};
use crate::ops::{RustOperator, choice, whole_number};
use crate::{Result, error::refuse};

pub(super) fn operators() -> Vec<RustOperator> {
    let crease = |default| {
        number(
            "crease",
            default,
            [0.0, 180.0],
            "Edges that are sharper, in degrees, keep their course.",
        )
    };
    let edge = || vec![count("edge", "The edge's number.")];
    vec![
        operator(
            "subdivide",
            "Cuts each face into four.",
            vec![
                whole_number("levels", 1, Some([0.0, 12.0]), "How many times."),
                choice(
                    "scheme",
                    &["midpoint", "loop"],
                    "Midpoint keeps the shape, and Loop's rounds it.",
                ),
            ],
            |mesh, arguments, progress| {
                let levels = arguments.int("levels") as u32;
                let is_smooth = arguments.choice("scheme", &[false, true]);
                Ok(reshaped(mesh, edit::subdivide(mesh, levels, is_smooth, progress)?))
            },
        ),
        operator(
            "decimate",
            "Collapses the edges of least quadric error. Borders and uv seams keep their course.",
            vec![count("faces", "How many are to be left. With 0, half of them.")],
            |mesh, arguments, progress| {
                let faces = Some(arguments.int("faces") as usize).filter(|&faces| faces > 0);
                Ok(reshaped(
                    mesh,
                    edit::decimate(mesh, faces.unwrap_or(mesh.count(Domain::Face) / 2), progress)?,
                ))
            },
        ),
        operator(
            "remesh",
            "Covers the surface with nearly equilateral faces. Borders, creases and uv seams keep their course.",
            vec![
                distance("length", "Of the new edges. With 0, the mean of the old."),
                crease(40.0),
            ],
            remesh,
        ),
        operator(
            "delaunay",
            "Flips edges until no two opposite angles sum to more than 180°. Seams stay.",
            vec![crease(180.0)],
            |mesh, arguments, progress| {
                Ok(reshaped(
                    mesh,
                    edit::delaunay(mesh, arguments.float("crease").to_radians(), progress)?,
                ))
            },
        ),
        operator(
            "flip_edge",
            "Turns an edge to join the two vertices opposite it.",
            edge(),
            |mesh, arguments, _| at_edge(mesh, arguments, Surgery::with_flipped),
        ),
        operator(
            "split_edge",
            "Puts a vertex in the middle of an edge.",
            edge(),
            |mesh, arguments, _| at_edge(mesh, arguments, Surgery::with_split),
        ),
        operator(
            "collapse_edge",
            "Merges an edge's ends, unless that would break the surface.",
            edge(),
            |mesh, arguments, _| at_edge(mesh, arguments, Surgery::with_collapsed),
        ),
    ]
}

fn remesh(mesh: &Mesh, arguments: &Arguments, progress: &Progress) -> Result<Outcome> {
    let length = match arguments.float("length") {
        0.0 => mesh.measures()?.edge_length.map_or(0.0, |lengths| lengths.mean),
        length => length,
    };
    if length == 0.0 {
        refuse!("the mesh has no edges of any length");
    }
    Ok(reshaped(
        mesh,
        edit::remesh(mesh, length, arguments.float("crease").to_radians(), progress)?,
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
