//! Merging vertices that lie close together. Each joins the first earlier survivor within the
//! tolerance, so none moves farther than that, and no two survivors are that close.

use std::hash::BuildHasher;

use foldhash::fast::FixedState;
use glam::DVec3;
use rayon::prelude::*;

use super::carry::{Blend, blended, renumbered, subset};
use super::{Edited, Map, NONE, finite_points, has_repeats, removed};
use crate::compute::Progress;
use crate::mesh::{Attribute, Domain, Mesh, Points, RESIDUAL, Role};
use crate::{Result, error::refuse};

/// A grid cell's side, in tolerances. Survivors keep their distance, so a cell holds few.
const CELL: f64 = 8.0;

/// Faces that lose a side go too.
pub fn weld(mesh: &Mesh, tolerance: f64, progress: &Progress) -> Result<Edited> {
    finite_points(mesh)?;
    let survivors = survivors(mesh.points()?, tolerance, progress)?;
    let (vertices, places) =
        renumbered(survivors.len(), |vertex| survivors[vertex] == vertex as u32);
    let old_faces = mesh.topology().faces();
    let welded = |face: &[u32; 3]| face.map(|vertex| places[survivors[vertex as usize] as usize]);
    let (kept, _) = renumbered(old_faces.len(), |face| {
        has_repeats(&old_faces[face]) || !has_repeats(&welded(&old_faces[face]))
    });
    if kept.is_empty() && !old_faces.is_empty() {
        refuse!("no face would be left: choose a smaller tolerance");
    }

    let (mut old, mut warnings) = (mesh.clone(), Vec::new());
    for attribute in mesh.attributes()[1..].iter().filter(|found| found.domain() == Domain::Vertex)
    {
        let name = attribute.name();
        if [super::SELECTION, "source_vertex", RESIDUAL].contains(&name)
            || agrees(attribute, &survivors)?
        {
            continue;
        }
        // On corners, the two sides of a seam can keep their own values.
        if matches!(attribute.role(), Role::Uv | Role::Normal)
            && !kept.is_empty()
            && mesh.get(Domain::Corner, name).is_none()
        {
            let corners = old_faces.as_flattened();
            old.insert(blended(attribute, Domain::Corner, corners.len(), &|at| {
                Blend::of(corners[at])
            })?)?;
            old.remove(attribute.id())?;
        } else {
            warnings.push(format!(
                "merged vertices differed in {}, and the first one's value was kept",
                attribute.id()
            ));
        }
    }
    let faces = kept.par_iter().map(|&face| welded(&old_faces[face as usize])).collect();
    let new = subset(&old, &vertices, faces, &kept)?;
    let note = removed(mesh, &new).unwrap_or("nothing to weld".into());
    Ok(Edited { warnings, ..Edited::noted(new, note) })
}

fn agrees(attribute: &Attribute, survivors: &[u32]) -> Result<bool> {
    let bytes = attribute.buffer().host::<u8>()?;
    let size = attribute.value_type().size();
    let is_same =
        |(own, &survivor): (&[u8], &u32)| own == &bytes[survivor as usize * size..][..size];
    Ok(bytes.par_chunks(size).zip(survivors).all(is_same))
}

/// For each vertex the one that it joins, which may be itself.
fn survivors(points: Points, tolerance: f64, progress: &Progress) -> Result<Vec<u32>> {
    let cell_of = |point: DVec3| {
        let cell = if tolerance > 0.0 { (point / (CELL * tolerance) + 0.5).floor() } else { point };
        (cell + 0.0).to_array().map(f64::to_bits)
    };
    // A hash stands for its cell: a collision only lengthens a list.
    let hash = |cell: [u64; 3]| FixedState::default().hash_one(cell) as u32;
    let mut last_in_cell = Map::<u32, u32>::default();
    let mut earlier = vec![NONE; points.count()];
    let mut survivors = Vec::with_capacity(points.count());
    for (vertex, point) in (0..points.count() as u32).map(|vertex| (vertex, points.at(vertex))) {
        if vertex.is_multiple_of(1 << 16) {
            progress.report("welding", vertex as usize, points.count())?;
        }
        let ends = [cell_of(point - tolerance), cell_of(point + tolerance)];
        let mut found = vertex;
        let straddled =
            (0..3).fold(0, |bits, axis| bits | usize::from(ends[0][axis] != ends[1][axis]) << axis);
        for choice in (0..8).filter(|choice| choice & !straddled == 0) {
            let cell = [0, 1, 2].map(|axis| ends[choice >> axis & 1][axis]);
            let mut other = last_in_cell.get(&hash(cell)).copied().unwrap_or(NONE);
            while other != NONE {
                if points.at(other).distance_squared(point) <= tolerance * tolerance {
                    found = found.min(other);
                }
                other = earlier[other as usize];
            }
        }
        if found == vertex {
            earlier[vertex as usize] =
                last_in_cell.insert(hash(cell_of(point)), vertex).unwrap_or(NONE);
        }
        survivors.push(found);
    }
    Ok(survivors)
}
