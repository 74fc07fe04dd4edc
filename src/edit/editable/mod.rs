//! A mesh whose edges can be split, collapsed and flipped in parallel, on either back end.
//! `corner_table.cuh` has the structure, and `edge_edits.cuh` the rules.
//!
//! An edit gives edges their ranks with a pass of its own. It then splits all of them, or collapses
//! or flips them in [`Rounds`].

mod features;
mod finishing;
mod rounds;

pub(super) use features::Features;
pub(super) use rounds::{Order, Rounds};

use crate::compute::passes::{editable, lists, rounds as listing, splitting};
use crate::compute::{Buffer, Job, Lists, Writable};
use crate::mesh::{Domain, Mesh, Query};
use crate::{Result, error::refuse};

/// A side's number shares a word with the kind of its edge.
const MOST_FACES: usize = (1 << 29) / 3;
const SIDES: usize = 0;
const NODES: usize = 1;
const STATES: usize = 2;
const ORIGINS: usize = 3;
const RANKS: usize = 4;

pub(super) struct Editable<'a> {
    old: &'a Mesh,
    /// As `Editable` and `Original` in `corner_table.cuh`.
    pub table: [Writable; 5],
    pub original: [Buffer; 3],
    /// A flag for each original face that may change, unless all may.
    pub selected: Option<Buffer>,
    /// What lengths in the table are multiplied by.
    pub scale: f64,
    /// Without those that are gone.
    pub face_count: usize,
    has_collapsed: bool,
}

impl<'a> Editable<'a> {
    /// About the most that an edit takes.
    pub const BYTES_PER_FACE: usize = 240;

    /// Of the surface with its seams joined.
    pub fn new(job: &mut Job, old: &'a Mesh, features: Features) -> Result<Self> {
        let [vertices, faces] = [Domain::Vertex, Domain::Face].map(|domain| old.count(domain));
        if faces > MOST_FACES {
            refuse!("this edit takes {MOST_FACES} faces at most");
        }
        if !job.is_on_gpu() {
            old.topology().require_memory(Self::BYTES_PER_FACE, "this edit")?;
        }
        old.check_finite(job)?;
        let (joined, scale) = (old.joined_topology(job)?, scale_of(job, old)?);
        let sides = joined.items(job, Query::FE)?;
        let edges = editable::proper_edge(job, 3 * faces, joined.corners(), &sides)?;
        let sides_on = Lists::by_key(job, joined.count(Domain::Edge), &edges)?;
        let mut table = [
            Writable::words(job, 6 * faces)?,
            Writable::words(job, 4 * vertices)?,
            Writable::words(job, vertices)?,
            Writable::words(job, 3 * faces)?,
            Writable::nones(job, 3 * faces)?,
        ];
        editable::add_vertex(job, vertices, &mut table, old.positions().buffer(), scale)?;
        editable::add_side(job, 3 * faces, &mut table, joined.corners(), &edges, &sides_on)?;
        drop((edges, sides_on));
        features.mark(job, old, &mut table)?;
        let mut copy =
            |index: usize| table[index].duplicate(job, "the surface").map(Writable::freeze);
        let original = [copy(SIDES)?, copy(NODES)?, copy(STATES)?];
        let selected = features.selected;
        Ok(Self { old, table, original, selected, scale, face_count: faces, has_collapsed: false })
    }

    /// With those that are gone.
    pub fn vertex_slots(&self) -> usize {
        self.table[STATES].byte_len() / 4
    }

    pub fn side_slots(&self) -> usize {
        self.table[RANKS].byte_len() / 4
    }

    pub fn clear_ranks(&mut self, job: &mut Job) -> Result<()> {
        self.table[RANKS].fill(job, "ranks", 0xff)
    }

    /// A `Candidate` for each edge that has a rank.
    fn ranked_edges(&mut self, job: &mut Job) -> Result<Buffer> {
        let leaders = listing::is_ranked(job, self.side_slots(), &mut self.table)?.list(job)?;
        listing::of_side(job, leaders.word_count(), &mut self.table, &leaders)
    }

    pub fn count_ranked(&mut self, job: &mut Job) -> Result<usize> {
        listing::is_ranked(job, self.side_slots(), &mut self.table)?.count()
    }

    /// Splits every edge that has a rank, and clears the ranks. Gives a `Candidate` for the edge of
    /// each new vertex, or `None` if there was none.
    pub fn split(&mut self, job: &mut Job) -> Result<Option<Buffer>> {
        let edges = self.ranked_edges(job)?;
        let (first_new, added) = (self.vertex_slots(), edges.word_count() / 4);
        if added == 0 {
            return Ok(None);
        }
        let vertices = first_new + added;
        let mut middles = Writable::nones(job, self.side_slots())?;
        let (mut nodes, mut states) =
            (Writable::words(job, 4 * vertices)?, Writable::words(job, vertices)?);
        let table = &mut self.table;
        splitting::add_middle(job, vertices, table, &edges, &mut nodes, &mut states, &mut middles)?;
        (table[NODES], table[STATES]) = (nodes, states);
        self.rewrite(job, first_new, Some(&middles.freeze())).map(|()| Some(edges))
    }

    /// Closes the gaps that removed faces have left, and clears the ranks.
    pub fn compact(&mut self, job: &mut Job) -> Result<()> {
        if 3 * self.face_count == self.side_slots() {
            return self.clear_ranks(job);
        }
        self.rewrite(job, self.vertex_slots(), None)
    }

    fn rewrite(&mut self, job: &mut Job, first_new: usize, middles: Option<&Buffer>) -> Result<()> {
        let (slots, vertices, table) = (self.side_slots(), self.vertex_slots(), &mut self.table);
        let faces = splitting::is_there(job, slots / 3, table)?;
        let split =
            middles.map(|middles| lists::differs_from(job, slots, middles, u32::MAX as usize));
        let split = split.transpose()?;
        let count = self.face_count + split.as_ref().map_or(Ok(0), |split| split.count())?;
        if count > self.face_count {
            super::check_size(count as f64, 0)?;
        }
        let (mut sides, mut origins) =
            (Writable::words(job, 6 * count)?, Writable::words(job, 3 * count)?);
        let mut halves = Writable::words(job, 2 * slots)?;
        splitting::cut_face(
            job,
            slots / 3,
            table,
            &faces,
            self.face_count,
            middles,
            split.as_ref(),
            &mut sides,
            &mut origins,
            &mut halves,
        )?;
        let halves = halves.freeze();
        splitting::link_halves(job, slots, table, &halves, &mut sides)?;
        splitting::renumber_corner(job, vertices, table, &halves, first_new)?;
        (table[SIDES], table[ORIGINS]) = (sides, origins);
        table[RANKS] = Writable::nones(job, 3 * count)?;
        self.face_count = count;
        Ok(())
    }
}

/// The power of two that brings a typical face near the size 1, but no position beyond 2⁶⁰.
fn scale_of(job: &mut Job, mesh: &Mesh) -> Result<f64> {
    let (faces, positions) = (mesh.count(Domain::Face), mesh.positions().buffer());
    let (corners, stride) = (mesh.topology().corners(), 1 + faces / 10_000);
    let sum = editable::size_exponent(job, faces.div_ceil(stride), corners, positions, stride)?;
    let typical =
        (sum & ((1 << 36) - 1)).checked_div(sum >> 36).map_or(0, |mean| mean as i32 - 127);
    let reach = |[low, high]: [glam::DVec3; 2]| low.abs().max(high.abs()).max_element();
    let furthest = mesh.bounds_of(job, None)?.map_or(0.0, reach).log2().ceil().max(-60.0) as i32;
    Ok(2f64.powi((-typical).min(60 - furthest)))
}
