//! Collapsing the edges of least quadric error, which `decimate.cu` defines. In place of one priority
//! queue, each round collapses those of the cheapest edges that are not next to a cheaper one.

use super::Edited;
use super::editable::{Editable, Features, Order, Rounds};
use super::selection::{count_selected, selected_faces};
use crate::compute::passes::decimate;
use crate::compute::{Channel, Column, Job, Scalar, Writable};
use crate::mesh::{Attribute, Domain, Mesh, Role};
use crate::{Result, error::refuse};

/// The share of the edges that may be candidates at once.
const SHARE: f64 = 0.5;
/// At the two ends of an edge. More would make a fan of slivers.
pub(super) const MOST_FACES_AT_ENDS: usize = 48;
/// For `keeps_shape`: the least cosine by which a face may turn, and the width below which it counts
/// as thin. The second pair applies once nothing more can be collapsed within the first.
const SHAPE_LIMITS: [[f64; 2]; 2] = [[0.5, 0.02], [0.05, 1e-5]];
/// A refused edge may be freed by changes around it, so all are ranked anew this often.
const LISTS_PER_RANKING: usize = 16;
/// The greatest distance is about this many times the root mean square that a quadric measures.
const PEAK_TO_MEAN: f64 = 3.0;
/// The share of the diagonal that counts as much as the step from black to white.
const COLOR_DISTANCE: f64 = 0.02;

/// When to stop. With neither `faces` nor `error`, half of the faces go.
pub struct Decimation<'a> {
    pub faces: Option<usize>,
    pub error: Option<f64>,
    /// What multiplies the cost at each vertex.
    pub weight: Option<&'a Attribute>,
}

/// As in `decimate.cu`.
struct Errors {
    quadrics: Writable,
    trends: Writable,
    limit: f64,
}

struct Collapsing<'a, 'b> {
    mesh: &'a mut Editable<'b>,
    errors: Errors,
    /// The number of faces at first, and the number to reach.
    start: usize,
    target: usize,
    /// One of [`SHAPE_LIMITS`].
    limits: [f64; 2],
    /// Whether to follow where on the old surface each vertex is, as only attributes need.
    tracks: bool,
}

pub fn decimate(job: &mut Job, old: &Mesh, goal: &Decimation) -> Result<Edited> {
    let (selected, start) = (selected_faces(job, old)?, old.count(Domain::Face));
    let target = match (goal.faces, goal.error) {
        (Some(faces), _) => faces,
        (None, Some(_)) => 0,
        (None, None) => start - count_selected(job, start, selected.as_ref())?.div_ceil(2),
    };
    let mut mesh =
        Editable::new(job, old, Features { keeps_parts: true, selected, ..Features::default() })?;
    let errors = Errors::new(job, old, &mut mesh, goal)?;
    let (tracks, limits) = (old.attributes().len() > 1, SHAPE_LIMITS[0]);
    let mut work = Collapsing { mesh: &mut mesh, errors, start, target, limits, tracks };
    for limits in SHAPE_LIMITS {
        work.limits = limits;
        while work.needed() > 0 && work.stage(job)? {}
    }
    drop(work);
    if mesh.face_count < target.min(start) {
        // The last collapse took two faces. Splitting a border edge gives one back, and moves nothing.
        let (sides, mut longest) = (mesh.side_slots(), Writable::zeros(job, 2)?);
        decimate::find_longest_border(job, sides, &mut mesh.table, &mut longest)?;
        decimate::rank_longest(job, sides, &mut mesh.table, &longest.freeze())?;
        mesh.split(job)?;
    }
    let (left, within) =
        (mesh.face_count, if mesh.selected.is_some() { ", or leave the selection" } else { "" });
    let excess = if goal.error.is_some() { 0 } else { left.saturating_sub(target) };
    Ok(Edited::from(mesh.finish(job)?).warning(excess, |_| {
        format!(
            "stopped at {left} faces: any further collapse would break the surface or a seam, \
             or turn a face over{within}"
        )
    }))
}

impl Collapsing<'_, '_> {
    /// Ranks all edges, and goes on until a quarter of the faces is left. Gives whether it is worth
    /// repeating.
    fn stage(&mut self, job: &mut Job) -> Result<bool> {
        let (before, mesh) = (self.mesh.face_count, &mut *self.mesh);
        mesh.compact(job)?;
        decimate::rank_edge(job, mesh.side_slots(), &mut mesh.table, self.errors.arguments())?;
        let mut rounds = Rounds::of_collapses(job, mesh, Order::Rough, MOST_FACES_AT_ENDS)?;
        let mut lists = 0;
        while self.needed() > 0 {
            if rounds.is_between_lists() {
                let (left, wanted) = (self.mesh.face_count, 2 * self.needed());
                lists += 1;
                if 4 * left < before || lists > LISTS_PER_RANKING && left < before {
                    break;
                }
                job.progress().report("decimating", self.start - left, self.start - self.target)?;
                rounds.highest_rank = self.mesh.rank_of(job, wanted, SHARE)?;
                // While blocks do well, what lies between them can wait for the next ones.
                if self.in_blocks(job, rounds.highest_rank)? > left / 64 {
                    continue;
                }
            }
            let Some(count) = rounds.next(job, self.mesh)? else { break };
            self.in_a_round(job, &mut rounds, count)?;
        }
        Ok(self.mesh.face_count < before)
    }

    /// The collapses that are still to be made, if each takes two faces.
    fn needed(&self) -> usize {
        self.mesh.face_count.saturating_sub(self.target).div_ceil(2)
    }

    fn in_blocks(&mut self, job: &mut Job, highest_rank: u32) -> Result<usize> {
        let Some(blocks) = self.mesh.blocks(job) else { return Ok(0) };
        let (most, mesh) = (self.needed() / blocks, &mut *self.mesh);
        let ([cosine, thin], mut on_border) = (self.limits, Writable::zeros(job, 1)?);
        let count = decimate::collapse_in_blocks(
            job,
            mesh.side_slots() / 3,
            &mut mesh.table,
            &mesh.original,
            self.errors.arguments(),
            cosine,
            thin,
            MOST_FACES_AT_ENDS,
            highest_rank as usize,
            most,
            self.tracks,
            &mut on_border,
        )? as usize;
        mesh.count_collapses(count, &on_border).map(|()| count)
    }

    fn in_a_round(&mut self, job: &mut Job, rounds: &mut Rounds, count: usize) -> Result<()> {
        let (most, [cosine, thin], mesh) = (self.needed(), self.limits, &mut *self.mesh);
        let (mut decisions, mut on_border) = (rounds.decisions(job)?, Writable::zeros(job, 1)?);
        let (table, round, errors) = (&mut mesh.table, rounds.round(), self.errors.arguments());
        let winners =
            decimate::decide(job, count, table, round, errors, cosine, thin, &mut decisions)?;
        decimate::collapse_winners(
            job,
            count,
            table,
            &mesh.original,
            rounds.round(),
            &winners,
            &decisions.freeze(),
            &mut on_border,
            self.errors.arguments(),
            most,
            self.tracks,
        )?;
        rounds.end(winners.count()?);
        mesh.count_collapses(winners.count()?.min(most), &on_border)
    }
}

impl Errors {
    fn new(job: &mut Job, old: &Mesh, mesh: &mut Editable, goal: &Decimation) -> Result<Self> {
        let (vertices, by_distance) = (mesh.vertex_slots(), goal.error.is_some());
        let mut quadrics = Writable::zeros(job, 12 * vertices)?;
        decimate::add_planes(job, mesh.face_count, &mut mesh.table, by_distance, &mut quadrics)?;
        if let Some(weight) = goal.weight {
            let values = weight.column(Channel::Component(0));
            let summary = values.summary(job)?;
            if summary.finite < vertices || summary.min.is_some_and(|least| least.value < 0.0) {
                refuse!("`{}` must be finite and not negative, to be a weight", weight.id());
            }
            decimate::set_importance(job, vertices, values, &mut quadrics)?;
        }

        let counts = |found: &&Attribute| {
            found.domain() != Domain::Edge
                && (found.role() == Role::Uv || found.is_standard(Role::Color))
        };
        let counted = Vec::from_iter(old.attributes().iter().filter(counts));
        let channels = |found: &Attribute| found.value_type().components();
        let total: usize = counted.iter().map(|found| channels(found)).sum();
        let mut trends = Writable::zeros(job, 4 * total * vertices)?;
        let mut channel = 0;
        for found in counted {
            let copies =
                Some(old.topology().corners()).filter(|_| found.domain() == Domain::Vertex);
            let divisor = if found.domain() == Domain::Face { 3 } else { 1 };
            let diagonal = old.bounds_of(job, None)?.map_or(0.0, |[low, high]| low.distance(high));
            let mut scale = mesh.scale * diagonal;
            if found.role() == Role::Uv {
                // An error in uv counts as the distance by which the texture slides.
                let (faces, uv) = (mesh.face_count, found.column(Channel::Magnitude));
                let areas = decimate::face_area(job, faces, &mut mesh.table)?;
                let uv_areas = decimate::uv_area(job, faces, uv, copies, divisor)?;
                let mut sum =
                    |areas| Column::of(areas, Scalar::F64).summary(job).map(|found| found.sum);
                scale = scale.min((sum(&areas)? / sum(&uv_areas)?).sqrt());
            } else {
                scale *= COLOR_DISTANCE;
            }
            for component in 0..channels(found) {
                decimate::add_trend(
                    job,
                    mesh.face_count,
                    &mut mesh.table,
                    by_distance,
                    found.column(Channel::Component(component)),
                    copies,
                    divisor,
                    scale,
                    channel,
                    &mut quadrics,
                    &mut trends,
                )?;
                channel += 1;
            }
        }
        let limit = goal.error.map_or(0.0, |error| mesh.scale * error / PEAK_TO_MEAN);
        Ok(Self { quadrics, trends, limit })
    }

    fn arguments(&mut self) -> (&mut Writable, &mut Writable, f64) {
        (&mut self.quadrics, &mut self.trends, self.limit)
    }
}
