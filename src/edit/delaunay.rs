//! Flipping edges to the Delaunay triangulation. `delaunay.cu` has the test.

use super::Edited;
use super::editable::{Editable, Features, Order, Rounds};
use super::selection::selected_faces;
use crate::Result;
use crate::compute::passes::delaunay;
use crate::compute::{Job, Writable};
use crate::mesh::Mesh;

/// For each face. It bounds the work on any mesh, and is never reached on an ordinary one.
const MOST_FLIPS: usize = 100;

/// Edges that are sharper than `crease` stay.
pub fn delaunay(job: &mut Job, old: &Mesh, crease: f64) -> Result<Edited> {
    let selected = selected_faces(job, old)?;
    let features =
        Features { keeps_parts: true, crease: Some(crease), selected, ..Features::default() };
    let mut mesh = Editable::new(job, old, features)?;
    let mut allowance = MOST_FLIPS * mesh.face_count;
    job.progress().report("flipping", 0, 0)?;
    // An edge that was refused may have been freed by later flips.
    let left = loop {
        let (flips, has_left_some) = flip_illegal(job, &mut mesh, -1.0, allowance)?;
        allowance = allowance.saturating_sub(flips);
        let (sides, selected) = (mesh.side_slots(), mesh.selected.as_ref());
        let left = delaunay::count_illegal(job, sides, &mut mesh.table, selected, has_left_some)?;
        if left == 0 || flips == 0 || !has_left_some {
            break left as usize;
        }
    };
    Ok(Edited::from(mesh.finish(job)?).warning(left, |left| {
        format!("{left} edges are still not Delaunay: flipping them would break a seam, a crease or the surface")
    }))
}

/// Stops after about `most` flips. Gives their number, and whether any had to be left out. The new
/// faces must have more than this `cosine` to the old.
pub(super) fn flip_illegal(
    job: &mut Job,
    mesh: &mut Editable,
    cosine: f64,
    most: usize,
) -> Result<(usize, bool)> {
    mesh.clear_ranks(job)?;
    let (sides, selected) = (mesh.side_slots(), mesh.selected.clone());
    let (selected, mut has_refused) = (selected.as_ref(), Writable::zeros(job, 1)?);
    delaunay::rank_edge(job, sides, &mut mesh.table, selected, cosine)?;
    let (mut rounds, mut flips) = (Rounds::of_flips(job, mesh, Order::Rough)?, 0);
    if let Some(blocks) = mesh.blocks(job) {
        let (table, each) = (&mut mesh.table, most / blocks);
        flips = delaunay::flip_in_blocks(
            job,
            sides / 3,
            table,
            selected,
            cosine,
            each,
            &mut has_refused,
        )? as usize;
    }
    while flips < most
        && let Some(count) = rounds.next(job, mesh)?
    {
        let table = &mut mesh.table;
        let winners = delaunay::decide(job, count, table, rounds.round(), &mut has_refused)?;
        delaunay::flip_winners(job, count, table, rounds.round(), &winners, selected, cosine)?;
        rounds.end(winners.count()?);
        flips += winners.count()?;
    }
    Ok((flips, flips >= most || has_refused.word(0)? != 0))
}
