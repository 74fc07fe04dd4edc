//! Operators that mend a mesh.

use super::{count, distance, operator, reshaped, trimmed};
use crate::edit::{self, Cleaning, Filling};
use crate::kernel::Outcome;
use crate::ops::{RustOperator, flag, input};

pub(super) fn operators() -> Vec<RustOperator> {
    vec![
        operator(
            "weld",
            "Merges each vertex into the first one near it, and drops the faces that lose a side.",
            vec![distance("tolerance", "The greatest distance. With 0, positions must be equal.")],
            |mesh, arguments, progress| {
                Ok(trimmed(mesh, edit::weld(mesh, arguments.float("tolerance"), progress)?))
            },
        ),
        operator(
            "clean",
            "Removes what is of no use. Faces without area are dissolved, so that no hole opens.",
            vec![
                flag("degenerate", true, "Removes faces without area."),
                flag("duplicate", true, "Removes faces with the vertices of an earlier one."),
                flag("unreferenced", true, "Removes vertices that no face uses."),
                flag("fins", false, "Removes faces that hang by a non-manifold edge alone."),
                count("min_faces", "Removes components with fewer faces."),
            ],
            |mesh, arguments, _| {
                let cleaning = Cleaning {
                    degenerate: arguments.flag("degenerate"),
                    duplicate: arguments.flag("duplicate"),
                    unreferenced: arguments.flag("unreferenced"),
                    fins: arguments.flag("fins"),
                    least_faces: arguments.int("min_faces") as usize,
                };
                Ok(trimmed(mesh, edit::clean(mesh, &cleaning)?))
            },
        ),
        operator(
            "split_nonmanifold",
            "Cuts the mesh apart at non-manifold edges and vertices, by copying vertices. Every face stays.",
            Vec::new(),
            |mesh, _, _| Ok(trimmed(mesh, edit::split_nonmanifold(mesh)?)),
        ),
        operator(
            "orient",
            "Winds neighbouring faces alike: closed parts outwards, cavities inwards, and open parts as most of their faces are.",
            vec![flag("reverse", false, "Has everything face the other way.")],
            |mesh, arguments, _| Ok(reshaped(mesh, edit::orient(mesh, arguments.flag("reverse"))?)),
        ),
        operator(
            "fill_holes",
            "Closes holes with faces between the vertices of their rims, bending as little as it can.",
            vec![
                count("max_edges", "Leaves holes with more edges open. With 0, all are filled."),
                flag(
                    "overlap",
                    false,
                    "Also closes rims where the patch lies on other faces, as on the back of a sheet.",
                ),
            ],
            |mesh, arguments, progress| {
                let most = Some(arguments.int("max_edges") as usize).filter(|&most| most > 0);
                let filling = Filling {
                    most_edges: most.unwrap_or(usize::MAX),
                    overlaps: arguments.flag("overlap"),
                };
                Ok(reshaped(mesh, edit::fill_holes(mesh, &filling, progress)?))
            },
        ),
        operator(
            "refit_normals",
            "Computes normals anew for a surface that has changed, keeping its sharp edges sharp.",
            vec![input("attribute", &[], "The normals, on vertices, faces or corners.")],
            |mesh, arguments, _| {
                let normals =
                    edit::refitted_normals(mesh, mesh.attribute(arguments.name("attribute"))?)?;
                Ok(Outcome::with(mesh.clone(), normals)?.reading([mesh.positions()]))
            },
        ),
    ]
}
