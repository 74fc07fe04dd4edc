//! Splitting, collapsing and flipping the edges that the user has chosen.

use super::editable::{Editable, Features, Order, Rounds};
use super::{Edited, Selection, counted};
use crate::compute::passes::chosen_edges;
use crate::compute::{Channel, Job, Subset, Writable};
use crate::mesh::{Attribute, Domain, Mesh, Query};
use crate::{Result, error::refuse};

/// At the two ends of an edge that is to be collapsed.
const MOST_FACES_AT_ENDS: usize = 1000;

/// Why an edge stays. The first stands where `Verdict` in `edge_edits.cuh` has none, and the last
/// after all of those.
const CAUSES: [&str; 12] = [
    "it is part of no proper face",
    "it has only one face",
    "it does not have two faces that are wound alike",
    "it touches a non-manifold place",
    "that would tear a seam or the border of a material",
    "the two vertices opposite it are joined already",
    "its ends have more than 1,000 faces",
    "that would pinch together two borders or seams",
    "its ends have another neighbour in common, where the surface would be pinched",
    "that would flatten a part of the surface to nothing",
    "that would turn a face over",
    "an edge next to it went first",
];

#[derive(Clone, Copy, PartialEq)]
pub enum EdgeEdit {
    Split,
    Collapse,
    Flip,
}

impl EdgeEdit {
    fn participle(self) -> &'static str {
        match self {
            Self::Split => "split",
            Self::Collapse => "collapsed",
            Self::Flip => "flipped",
        }
    }
}

#[derive(Default)]
struct Tally {
    done: usize,
    /// For each of [`CAUSES`].
    refused: [usize; CAUSES.len()],
}

impl Tally {
    fn refusals(&self) -> impl Iterator<Item = (usize, &'static str)> {
        self.refused.into_iter().zip(CAUSES).filter(|found| found.0 > 0)
    }
}

/// Whatever becomes of the shape, so long as the topology and the seams hold.
pub fn edit_edge(job: &mut Job, old: &Mesh, change: EdgeEdit, edge: u32) -> Result<Mesh> {
    let chosen = Selection::listed(job, old, Domain::Edge, &vec![edge].into())?;
    let (mesh, tally) = edit_chosen(job, old, change, &chosen, None, false)?;
    if let Some((_, cause)) = tally.refusals().next() {
        refuse!("edge {edge} cannot be {}: {cause}", change.participle());
    }
    mesh.finish(job)
}

/// Those that are selected, and on which `mask` is not zero.
pub fn edit_edges(
    job: &mut Job,
    old: &Mesh,
    change: EdgeEdit,
    mask: Option<&Attribute>,
    priority: Option<&Attribute>,
) -> Result<Edited> {
    let selected = Selection::unless_empty(job, old)?.map(|found| found.on(job, old, Domain::Edge));
    let marked = mask.map(|mask| Selection::where_not_zero(job, mask));
    let chosen = match (selected.transpose()?, marked.transpose()?) {
        (Some(selected), Some(marked)) => selected.combined(job, &marked, |a, b| a & b)?,
        (Some(chosen), None) | (None, Some(chosen)) => chosen,
        (None, None) => {
            refuse!("nothing is selected. Select edges, or name an edge attribute with `where`")
        }
    };
    let (mesh, tally) = edit_chosen(job, old, change, &chosen, priority, true)?;
    let mut note = format!("{} {}", change.participle(), counted(tally.done, Domain::Edge));
    for (count, cause) in tally.refusals() {
        note += &format!("; refused {count} where {cause}");
    }
    Ok(Edited::noted(if tally.done > 0 { mesh.finish(job)? } else { old.clone() }, note))
}

/// If it `is_careful`, no face turns over and the borders of materials keep their course.
fn edit_chosen<'a>(
    job: &mut Job,
    old: &'a Mesh,
    change: EdgeEdit,
    chosen: &Selection,
    priority: Option<&Attribute>,
    is_careful: bool,
) -> Result<(Editable<'a>, Tally)> {
    let mut mesh =
        Editable::new(job, old, Features { keeps_parts: is_careful, ..Features::default() })?;
    let (sides, flags) = (old.topology().items(job, Query::FE)?, &chosen.flags);
    let priorities = priority.map(|found| found.column(Channel::Component(0)));
    chosen_edges::rank_chosen(job, mesh.side_slots(), &mut mesh.table, &sides, flags, priorities)?;
    let mut tally = edit_ranked(job, &mut mesh, change, is_careful)?;
    let proper = old.topology().edge_faces(job, true)?;
    tally.refused[0] =
        chosen_edges::count_without_face(job, flags.word_count(), flags, proper.arrays())? as usize;
    Ok((mesh, tally))
}

fn edit_ranked(
    job: &mut Job,
    mesh: &mut Editable,
    change: EdgeEdit,
    keeps_upright: bool,
) -> Result<Tally> {
    let (ranked, sides) = (mesh.count_ranked(job)?, mesh.side_slots());
    let (mut tally, mut verdicts) = (Tally::default(), Writable::zeros(job, CAUSES.len())?);
    match change {
        EdgeEdit::Split => tally.done = mesh.split(job)?.map_or(0, |_| ranked),
        EdgeEdit::Collapse => {
            chosen_edges::screen_collapse(
                job,
                sides,
                &mut mesh.table,
                MOST_FACES_AT_ENDS,
                &mut verdicts,
            )?;
            let mut rounds = Rounds::of_collapses(job, mesh, Order::Strict, MOST_FACES_AT_ENDS)?;
            while let Some(count) = rounds.next(job, mesh)? {
                job.progress().report("collapsing", ranked - count, ranked)?;
                let mut decisions = rounds.decisions(job)?;
                let winners = chosen_edges::decide_collapse(
                    job,
                    count,
                    &mut mesh.table,
                    rounds.round(),
                    keeps_upright,
                    &mut decisions,
                    &mut verdicts,
                )?;
                rounds.collapse(job, mesh, &winners, &decisions.freeze())?;
                tally.done += winners.count()?;
            }
        }
        EdgeEdit::Flip => {
            chosen_edges::screen_flip(job, sides, &mut mesh.table, &mut verdicts)?;
            let mut rounds = Rounds::of_flips(job, mesh, Order::Strict)?;
            while let Some(count) = rounds.next(job, mesh)? {
                job.progress().report("flipping", ranked - count, ranked)?;
                let (table, round) = (&mut mesh.table, rounds.round());
                let winners = chosen_edges::decide_flip(
                    job,
                    count,
                    table,
                    round,
                    keeps_upright,
                    &mut verdicts,
                )?;
                rounds.flip(job, mesh, &winners)?;
                tally.done += winners.count()?;
            }
        }
    }
    let verdicts = verdicts.freeze().read::<u32>(0..CAUSES.len())?;
    tally.refused = std::array::from_fn(|cause| verdicts[cause] as usize);
    tally.refused[CAUSES.len() - 1] = ranked - tally.done - tally.refused.iter().sum::<usize>();
    Ok(tally)
}

/// Collapses or flips away these faces without area. Also gives how many edges were flipped.
pub(super) fn dissolve(job: &mut Job, old: &Mesh, flat: &Subset) -> Result<(Mesh, usize)> {
    /// Dissolving one face can free its neighbour.
    const TRIES: usize = 8;
    let (mut mesh, mut flips) = (Editable::new(job, old, Features::default())?, 0);
    let mut step = |job: &mut Job, change| {
        chosen_edges::rank_flat(
            job,
            mesh.side_slots(),
            &mut mesh.table,
            flat,
            change == EdgeEdit::Flip,
        )?;
        edit_ranked(job, &mut mesh, change, false).map(|tally| tally.done)
    };
    for _ in 0..TRIES {
        while step(job, EdgeEdit::Collapse)? > 0 {}
        match step(job, EdgeEdit::Flip)? {
            0 => break,
            count => flips += count,
        }
    }
    Ok((mesh.finish(job)?, flips))
}
