//! Merging vertices that lie close together. Each joins the first earlier survivor within the
//! tolerance, so none moves farther than that, and no two survivors are that close.

use std::hash::BuildHasher;

use foldhash::fast::FixedState;
use glam::DVec3;

use super::remap::subset;
use super::{Edited, Map, NONE, removed};
use crate::compute::passes::{lists, weld};
use crate::compute::{Buffer, Job, Progress, Writable, gather};
use crate::mesh::{Domain, Mesh, Points, RESIDUAL, Role};
use crate::{Result, error::refuse};

/// For more vertices than this the CPU takes them in turn, which is faster there than rounds.
const MOST_BY_ROUNDS: usize = 4096;
/// Rounds give up once they have looked at each vertex so often, as taking them in turn is then
/// faster. A round counts as at least [`LEAST_ROUND`] vertices.
const MOST_VISITS: usize = 128;
const LEAST_ROUND: usize = 32 << 10;
/// A grid cell's side, in tolerances. Survivors keep their distance, so a cell holds few.
const CELL: f64 = 8.0;

/// Faces that lose a side go too.
pub fn weld(job: &mut Job, mesh: &Mesh, tolerance: f64) -> Result<Edited> {
    mesh.check_finite(job)?;
    let survivors = survivors(job, mesh, tolerance)?;
    let [vertices, faces] = [Domain::Vertex, Domain::Face].map(|domain| mesh.count(domain));
    let corners = mesh.topology().corners();
    let kept = weld::keeps_face(job, faces, corners, &survivors)?.list(job)?;
    if kept.byte_len() == 0 && faces > 0 {
        refuse!("no face would be left: choose a smaller tolerance");
    }
    let (mut old, mut warnings) = (mesh.clone(), Vec::new());
    for attribute in mesh.attributes()[1..].iter().filter(|found| found.domain() == Domain::Vertex)
    {
        let (name, width) = (attribute.name(), attribute.value_type().size() / 4);
        if [super::SELECTION, "source_vertex", RESIDUAL].contains(&name)
            || weld::count_disagreements(job, vertices, &survivors, attribute.buffer(), width)? == 0
        {
            continue;
        }
        // On corners, the two sides of a seam can keep their own values.
        if matches!(attribute.role(), Role::Uv | Role::Normal)
            && faces > 0
            && mesh.get(Domain::Corner, name).is_none()
        {
            old.insert(attribute.gathered(job, Domain::Corner, corners)?)?;
            old.remove(attribute.id())?;
        } else {
            warnings.push(format!(
                "merged vertices differed in {}, and the first one's value was kept",
                attribute.id()
            ));
        }
    }
    let staying = lists::is_own(job, vertices, &survivors)?;
    let places = lists::rank_in(job, vertices, &staying, Some(&survivors))?;
    let lists = [staying.list(job)?, kept];
    let new = subset(job, &old, lists, &places)?;
    let note = removed(mesh, &new).unwrap_or("nothing to weld".into());
    Ok(Edited { warnings, ..Edited::noted(new, note) })
}

/// For each vertex the one that it joins, which may be itself.
fn survivors(job: &mut Job, mesh: &Mesh, tolerance: f64) -> Result<Buffer> {
    if tolerance == 0.0 {
        return mesh.first_equal_points(job);
    }
    if (job.is_on_gpu() || mesh.count(Domain::Vertex) <= MOST_BY_ROUNDS)
        && let Some(survivors) = by_rounds(job, mesh, tolerance)?
    {
        return Ok(survivors);
    }
    job.on_host("weld, in turn", |job| {
        Ok(in_turn(mesh.points()?, tolerance, job.progress())?.into())
    })
}

/// As `weld.cu` describes it. `None` where the tolerance spans so many vertices that they crowd the
/// cells, or wait on each other in long chains.
fn by_rounds(job: &mut Job, mesh: &Mesh, tolerance: f64) -> Result<Option<Buffer>> {
    let (count, points) = (mesh.count(Domain::Vertex), mesh.point_arrays());
    let firsts = mesh.first_equal_points(job)?;
    let mut unsettled = lists::is_own(job, count, &firsts)?.list(job)?;
    let mut heads = Writable::nones(job, 2 * unsettled.word_count())?;
    let links = weld::link(job, count, points, &firsts, tolerance, &mut heads)?;
    let heads = heads.freeze();
    let (mut survivors, mut is_crowded) = (Writable::nones(job, count)?, Writable::zeros(job, 1)?);
    let mut visits = 0;
    while let left @ 1.. = unsettled.word_count() {
        job.progress().report("welding", count - left, count)?;
        let (state, flag) = (&mut survivors, &mut is_crowded);
        let still =
            weld::settle(job, left, &unsettled, points, tolerance, &heads, &links, state, flag)?;
        visits += left.max(LEAST_ROUND);
        if is_crowded.word(0)? != 0 || visits > MOST_VISITS * count.max(LEAST_ROUND) {
            return Ok(None);
        }
        let places = still.list(job)?;
        unsettled = gather(job, &unsettled, 4, &places)?;
    }
    gather(job, &survivors.freeze(), 4, &firsts).map(Some)
}

fn in_turn(points: Points, tolerance: f64, progress: &Progress) -> Result<Vec<u32>> {
    let cell_of = |point: DVec3| {
        let cell = (point / (CELL * tolerance) + 0.5).floor();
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
