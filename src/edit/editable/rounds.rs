//! Choosing edges that can be collapsed or flipped together.
//!
//! Candidates are listed once for a few rounds. In each round they claim their surroundings, the
//! edit's own pass decides on those that hold their claims, and the winners change.

use super::Editable;
use crate::Result;
use crate::compute::passes::rounds;
use crate::compute::{Buffer, Job, Subset, Writable};

/// Ranks that are floats count as equal if they agree in the first two bits of the mantissa.
const IGNORED_BITS: usize = 21;
/// In a strict order, edges can wait on one another in a chain as long as the mesh. After this many
/// rounds, ever more of the lowest bits of their ranks are ignored.
const STRICT_ROUNDS: usize = 128;
const ROUNDS_PER_LIST: usize = 3;
/// As `Block::FACES` in `edge_edits.cuh`.
const BLOCK_FACES: usize = 16_384;
const SAMPLE: usize = 4096;

#[derive(Clone, Copy, PartialEq)]
pub(in crate::edit) enum Order {
    /// As if the edges went one by one.
    Strict,
    Rough,
}

pub(in crate::edit) struct Rounds {
    order: Order,
    /// For collapses, the most faces that the two ends may have. `None` for flips.
    most_faces: Option<usize>,
    candidates: Buffer,
    rounds_left: usize,
    number: usize,
    claims: Writable,
    claimed: Option<Buffer>,
    /// Edges of a higher rank wait.
    pub highest_rank: u32,
}

impl Rounds {
    pub fn of_collapses(
        job: &mut Job,
        mesh: &Editable,
        order: Order,
        most_faces: usize,
    ) -> Result<Self> {
        Self::new(job, order, Some(most_faces), mesh.vertex_slots())
    }

    pub fn of_flips(job: &mut Job, mesh: &Editable, order: Order) -> Result<Self> {
        Self::new(job, order, None, mesh.side_slots() / 3 * 2)
    }

    fn new(job: &mut Job, order: Order, most_faces: Option<usize>, places: usize) -> Result<Self> {
        Ok(Self {
            order,
            most_faces,
            candidates: Vec::<u32>::new().into(),
            rounds_left: 0,
            number: 0,
            claims: Writable::nones(job, 2 * places)?,
            claimed: None,
            highest_rank: u32::MAX,
        })
    }

    /// Whether the next round lists its candidates anew.
    pub fn is_between_lists(&self) -> bool {
        self.rounds_left == 0
    }

    /// Makes the claims of another round, and gives the number of its candidates, if any are left.
    pub fn next(&mut self, job: &mut Job, mesh: &mut Editable) -> Result<Option<usize>> {
        job.progress().check()?;
        if let Some(places) = self.claimed.take() {
            rounds::release(job, places.word_count(), &places, &mut self.claims)?;
        }
        self.number += 1;
        if self.is_between_lists() {
            self.candidates = self.list(job, mesh)?;
            self.rounds_left = ROUNDS_PER_LIST;
        }
        let (count, table) = (self.candidates.word_count() / 4, &mut mesh.table);
        if count == 0 {
            self.rounds_left = 0;
            return Ok(None);
        }
        self.rounds_left -= 1;
        self.claimed = Some(match self.most_faces {
            Some(most) => rounds::claim_ends(job, count, table, self.round(), most)?,
            None => rounds::claim_faces(job, count, table, self.round())?,
        });
        Ok(Some(count))
    }

    fn list(&self, job: &mut Job, mesh: &mut Editable) -> Result<Buffer> {
        if self.order == Order::Strict {
            return mesh.ranked_edges(job);
        }
        let (faces, table, most) =
            (mesh.side_slots() / 3, &mut mesh.table, self.highest_rank as usize);
        let faces = rounds::has_candidate(job, faces, table, most, IGNORED_BITS, self.number)?;
        let faces = faces.list(job)?;
        rounds::of_face(job, faces.word_count(), table, &faces, IGNORED_BITS, self.number)
    }

    /// As a pass takes it.
    pub fn round(&mut self) -> (&Buffer, &mut Writable, [usize; 2]) {
        let ignored_bits = match self.order {
            Order::Strict => (self.number.saturating_sub(STRICT_ROUNDS) / 4).min(32),
            Order::Rough => IGNORED_BITS,
        };
        (&self.candidates, &mut self.claims, [ignored_bits, self.number])
    }

    /// Room for a `Decision` on each candidate.
    pub fn decisions(&self, job: &mut Job) -> Result<Writable> {
        Writable::words(job, self.candidates.word_count())
    }

    pub fn collapse(
        &mut self,
        job: &mut Job,
        mesh: &mut Editable,
        winners: &Subset,
        decisions: &Buffer,
    ) -> Result<()> {
        let (count, mut on_border) = (decisions.word_count() / 4, Writable::zeros(job, 1)?);
        let (table, original) = (&mut mesh.table, &mesh.original);
        rounds::collapse_winners(
            job,
            count,
            table,
            original,
            self.round(),
            winners,
            decisions,
            &mut on_border,
        )?;
        self.end(winners.count()?);
        mesh.count_collapses(winners.count()?, &on_border)
    }

    pub fn flip(&mut self, job: &mut Job, mesh: &mut Editable, winners: &Subset) -> Result<()> {
        let count = self.candidates.word_count() / 4;
        rounds::flip_winners(job, count, &mut mesh.table, self.round(), winners)?;
        self.end(winners.count()?);
        Ok(())
    }

    /// Ends a round. A list that has been mostly used up is not worth another.
    pub fn end(&mut self, winners: usize) {
        let candidates = self.candidates.word_count() / 4;
        if winners == 0 || 2 * winners > candidates {
            self.rounds_left = 0;
        }
    }
}

impl Editable<'_> {
    /// The number of blocks that are to be edited before a round, if that pays.
    pub fn blocks(&self, job: &Job) -> Option<usize> {
        let count = self.side_slots().div_ceil(3 * BLOCK_FACES);
        (!job.is_on_gpu() && count > 2).then_some(count)
    }

    /// After so many collapses, of which the one number in `on_border` were on a border.
    pub fn count_collapses(&mut self, count: usize, on_border: &Writable) -> Result<()> {
        self.face_count -= 2 * count - on_border.word(0)? as usize;
        self.has_collapsed |= count > 0;
        Ok(())
    }

    /// About the rank below which `count` edges lie, but no more than a `share` of the ranked ones.
    pub fn rank_of(&mut self, job: &mut Job, count: usize, share: f64) -> Result<u32> {
        let slots = self.side_slots();
        let (mut ranks, mut edges_each) =
            (self.sample(job, None, slots)?, 0.5 * slots as f64 / SAMPLE as f64);
        if ranks.len() < SAMPLE / 16 {
            let ranked = rounds::is_ranked(job, slots, &mut self.table)?.list(job)?;
            ranks = self.sample(job, Some(&ranked), ranked.word_count())?;
            edges_each = ranked.word_count() as f64 / ranks.len() as f64;
        }
        let place = (count as f64 / edges_each.max(0.5)).min(share * ranks.len() as f64) as usize;
        Ok(if place < ranks.len() { *ranks.select_nth_unstable(place).1 } else { u32::MAX })
    }

    fn sample(&mut self, job: &mut Job, among: Option<&Buffer>, size: usize) -> Result<Vec<u32>> {
        let count = size.min(SAMPLE);
        let mut ranks =
            rounds::sample_rank(job, count, &mut self.table, among, count)?.read(0..count)?;
        ranks.retain(|&rank| rank != u32::MAX);
        Ok(ranks)
    }
}
