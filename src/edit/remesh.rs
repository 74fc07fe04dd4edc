//! Covering a surface with nearly equilateral faces. `remesh.cu` has the steps.

use super::check_size;
use super::decimate::MOST_FACES_AT_ENDS;
use super::delaunay::flip_illegal;
use super::editable::{Editable, Features, Order, Rounds};
use super::selection::{count_selected, selected_faces};
use crate::compute::passes::remesh;
use crate::compute::{Buffer, Channel, Column, Job, Scalar, Writable};
use crate::mesh::{Attribute, Domain, Mesh};
use crate::{Result, error::refuse};

const ITERATIONS: usize = 5;
/// No edge between floats can be halved more often.
const MOST_LEVELS: usize = 32;
/// Between the faces that a flip makes and those that it replaces.
const FLIP_COSINE: f64 = 0.8;
/// Of an equilateral face, over the square of its side.
const FACE_AREA: f64 = 0.433;
/// The angle in radians that an edge of the default length spans on a cylinder. That loses about
/// half a percent of its volume.
const DEFAULT_ANGLE: f64 = 0.18;
/// The default length gives at least the first number of faces. It gives more than the second only
/// to a mesh that has more.
const DEFAULT_FACES: [f64; 2] = [2_000.0, 50_000.0];

struct Remeshing<'a> {
    mesh: Editable<'a>,
    /// The wanted length at each original vertex, and at each present one.
    wanted: Buffer,
    sizes: Buffer,
}

/// Edges, corners and tips that are sharper than `crease` stay.
pub fn remesh(
    job: &mut Job,
    old: &Mesh,
    length: Option<f64>,
    sizing: Option<&Attribute>,
    crease: f64,
) -> Result<Mesh> {
    if let Some(sizing) = sizing {
        let summary = sizing.summary(job, Channel::Component(0))?;
        if length.is_some() {
            refuse!("give `length` or `sizing`, but not both");
        } else if summary.finite < sizing.count()
            || summary.min.is_some_and(|least| least.value <= 0.0)
        {
            refuse!(
                "`{}` must be finite and above zero, to give the lengths of edges",
                sizing.id()
            );
        }
    }
    let selected = selected_faces(job, old)?;
    let features =
        Features { keeps_parts: true, crease: Some(crease), keeps_corners: true, selected };
    let mut mesh = Editable::new(job, old, features)?;
    let factor = match length.or(sizing.map(|_| 1.0)) {
        Some(length) => length * mesh.scale,
        None => default_length(job, &mut mesh, crease)?,
    };
    let sizing = sizing.map(|found| found.column(Channel::Component(0)));
    let wanted = remesh::wanted_size(job, mesh.vertex_slots(), sizing, factor)?;
    let (faces, selected) = (old.count(Domain::Face), mesh.selected.as_ref());
    let predicted = remesh::predicted_faces(job, faces, &mut mesh.table, &wanted, selected)?;
    let predicted = Column::of(&predicted, Scalar::F64).summary(job)?;
    let host_bytes = if job.is_on_gpu() { 0 } else { Editable::BYTES_PER_FACE };
    check_size(if predicted.finite < faces { f64::INFINITY } else { predicted.sum }, host_bytes)?;

    let mut work = Remeshing { mesh, sizes: wanted.clone(), wanted };
    for iteration in 0..ITERATIONS {
        job.progress().report("remeshing", iteration, ITERATIONS)?;
        // Long edges are halved one level at a time. Without the collapses and flips in between,
        // each level would cut a sliver into three thinner ones.
        for _ in 0..MOST_LEVELS {
            work.collapse_short(job)?;
            work.flip(job)?;
            if !work.split_long(job)? {
                break;
            }
        }
        work.collapse_short(job)?;
        work.flip(job)?;
        work.relax(job)?;
    }
    work.flip(job)?;
    work.relax(job)?;
    work.mesh.finish(job)
}

/// Short enough to follow the curvature, and to make as many faces as there were.
fn default_length(job: &mut Job, mesh: &mut Editable, crease: f64) -> Result<f64> {
    let (count, table, selected) = (mesh.face_count, &mut mesh.table, mesh.selected.as_ref());
    let areas = remesh::face_area(job, count, table, selected)?;
    let bends = remesh::bending(job, count, table, selected, crease.cos())?;
    let area = Column::of(&areas, Scalar::F64).summary(job)?.sum;
    let curvature = Column::of(&bends, Scalar::F64).summary(job)?.sum / area;
    if area == 0.0 {
        refuse!("the surface has no area, so give a `length`");
    }
    let faces = count_selected(job, count, selected)?;
    let by_curvature = area / FACE_AREA * (curvature / DEFAULT_ANGLE).powi(2);
    // A selection gets its share of the limits.
    let [least, most] = DEFAULT_FACES.map(|limit| limit * faces as f64 / count as f64);
    Ok((area / FACE_AREA / by_curvature.clamp(least, most).max(faces as f64)).sqrt())
}

impl Remeshing<'_> {
    /// Whether some are still too long.
    fn split_long(&mut self, job: &mut Job) -> Result<bool> {
        let Self { mesh, wanted, sizes } = self;
        mesh.clear_ranks(job)?;
        let left = remesh::rank_long(
            job,
            mesh.side_slots(),
            &mut mesh.table,
            sizes,
            mesh.selected.as_ref(),
        )?;
        let Some(edges) = mesh.split(job)? else { return Ok(false) };
        let (count, table) = (mesh.vertex_slots(), &mut mesh.table);
        *sizes = remesh::project_new(job, count, table, &mesh.original, wanted, sizes, &edges)?;
        Ok(left > 0)
    }

    fn collapse_short(&mut self, job: &mut Job) -> Result<()> {
        let Self { mesh, sizes, .. } = self;
        mesh.clear_ranks(job)?;
        remesh::rank_short(job, mesh.side_slots(), &mut mesh.table, sizes, MOST_FACES_AT_ENDS)?;
        let mut rounds = Rounds::of_collapses(job, mesh, Order::Rough, MOST_FACES_AT_ENDS)?;
        while let Some(count) = rounds.next(job, mesh)? {
            let mut decisions = rounds.decisions(job)?;
            let winners =
                remesh::decide(job, count, &mut mesh.table, rounds.round(), sizes, &mut decisions)?;
            let decisions = decisions.freeze();
            rounds.collapse(job, mesh, &winners, &decisions)?;
            let (table, round) = (&mut mesh.table, rounds.round());
            remesh::rank_around(
                job,
                count,
                table,
                round,
                &winners,
                &decisions,
                sizes,
                MOST_FACES_AT_ENDS,
            )?;
        }
        Ok(())
    }

    fn flip(&mut self, job: &mut Job) -> Result<()> {
        let most = 4 * self.mesh.face_count;
        flip_illegal(job, &mut self.mesh, FLIP_COSINE, most).map(drop)
    }

    /// All vertices move at once, but for those of faces that would turn over.
    fn relax(&mut self, job: &mut Job) -> Result<()> {
        let Self { mesh, wanted, sizes } = self;
        let (vertices, faces, table) =
            (mesh.vertex_slots(), mesh.side_slots() / 3, &mut mesh.table);
        let (mut moves, mut new_sizes) =
            (Writable::words(job, 4 * vertices)?, Writable::words(job, vertices)?);
        remesh::propose(
            job,
            faces,
            table,
            &mesh.original,
            wanted,
            sizes,
            &mut moves,
            &mut new_sizes,
        )?;
        let (moves, mut vetoes) = (moves.freeze(), Writable::zeros(job, vertices)?);
        let vetoes = loop {
            let earlier = vetoes.duplicate(job, "vetoes")?.freeze();
            if remesh::veto(job, faces, table, &moves, &earlier, &mut vetoes)? == 0 {
                break earlier;
            }
        };
        *sizes = new_sizes.freeze();
        remesh::move_vertex(job, faces, table, &mesh.original, &moves, &vetoes)
    }
}
