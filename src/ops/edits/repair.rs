//! Operators that mend a mesh.

use super::{count, distance, handled, reshaped, trimmed};
use crate::edit::{self, Cleaning, Filling};
use crate::kernel::{Outcome, Parameter};
use crate::ops::Operator;

pub(super) fn operators() -> Vec<Operator> {
    vec![
        Operator::new(
            "weld",
            "Merges each vertex into the first one near it, and drops the faces that lose a side.",
            vec![distance("tolerance", "The greatest distance. With 0, positions must be equal.")],
            |job, mesh, arguments| {
                Ok(trimmed(mesh, edit::weld(job, mesh, arguments.float("tolerance"))?))
            },
        ),
        Operator::new(
            "clean",
            "Removes what is of no use. Faces without area are dissolved, so that no hole opens.",
            vec![
                Parameter::with_default("degenerate", true, "Removes faces without area."),
                Parameter::with_default(
                    "duplicate",
                    true,
                    "Removes faces with the vertices of an earlier one.",
                ),
                Parameter::with_default(
                    "unreferenced",
                    true,
                    "Removes vertices that no face uses.",
                ),
                Parameter::with_default(
                    "fins",
                    false,
                    "Removes faces that hang by a non-manifold edge alone.",
                ),
                count("min_faces", "Removes components with fewer faces."),
            ],
            |job, mesh, arguments| {
                let cleaning = Cleaning {
                    degenerate: arguments.flag("degenerate"),
                    duplicate: arguments.flag("duplicate"),
                    unreferenced: arguments.flag("unreferenced"),
                    fins: arguments.flag("fins"),
                    least_faces: arguments.int("min_faces") as usize,
                };
                Ok(trimmed(mesh, edit::clean(job, mesh, &cleaning)?))
            },
        ),
        Operator::new(
            "split_nonmanifold",
            "Cuts the mesh apart at non-manifold edges and vertices, by copying vertices. Every face stays.",
            Vec::new(),
            |job, mesh, _| Ok(trimmed(mesh, edit::split_nonmanifold(job, mesh)?)),
        ),
        Operator::new(
            "orient",
            "Winds neighbouring faces alike: closed parts outwards, cavities inwards, and open parts as most of their faces are.",
            vec![Parameter::with_default("reverse", false, "Has everything face the other way.")],
            |job, mesh, arguments| Ok(reshaped(mesh, edit::orient(job, mesh, arguments.flag("reverse"))?)),
        ),
        Operator::new(
            "fill_holes",
            "Closes holes with patches that continue the surface, and marks their faces in face.filled.",
            vec![
                count("max_edges", "Leaves holes with more edges open. With 0, all are filled."),
                Parameter::with_default(
                    "overlap",
                    false,
                    "Also closes rims where the patch lies on other faces, as on the back of a sheet.",
                ),
                Parameter::with_default(
                    "fair",
                    true,
                    "Makes each patch as fine as its rim, and bends it smoothly. Without this, it only joins the vertices of the rim.",
                ),
            ],
            |job, mesh, arguments| {
                let most = Some(arguments.int("max_edges") as usize).filter(|&most| most > 0);
                let filling = Filling {
                    most_edges: most.unwrap_or(usize::MAX),
                    overlaps: arguments.flag("overlap"),
                    fairs: arguments.flag("fair"),
                };
                Ok(reshaped(mesh, edit::fill_holes(job, mesh, &filling)?))
            },
        ).making(&["face.filled"]).on_host(),
        Operator::new(
            "wrap",
            "Replaces the mesh by a closed, manifold surface around it, without self-intersections or inner shells. Attributes come from the nearest point.",
            vec![
                distance("voxel", "The size of the smallest detail. With 0, it is a 200th of the box's diagonal."),
                distance("offset", "How far outside the mesh the new surface lies."),
            ],
            |job, mesh, arguments| {
                Ok(reshaped(mesh, edit::wrap(job, mesh, arguments.float("voxel"), arguments.float("offset"))?))
            },
        ),
        Operator::new(
            "refit_normals",
            "Computes normals anew for a surface that has changed, keeping its sharp edges sharp.",
            vec![handled("The normals, on vertices, faces or corners.")],
            |job, mesh, arguments| {
                let normals =
                    edit::refitted_normals(job, mesh, mesh.attribute(arguments.text("attribute"))?)?;
                Ok(Outcome::with(mesh.clone(), normals)?.reading([mesh.positions()]))
            },
        ).on_host(),
    ]
}
