//! Cutting each face into four. `subdivide.cu` has the rules.

use super::{Remap, Sources, check_size};
use crate::Result;
use crate::compute::passes::subdivide;
use crate::compute::{Buffer, Job, Value, gather};
use crate::mesh::{Attribute, Domain, Mesh, Query, Topology};

/// Vertices keep their numbers, and the one on edge `e` comes `e` after them.
pub fn subdivide(job: &mut Job, mesh: &Mesh, levels: u32, is_smooth: bool) -> Result<Mesh> {
    let host_bytes = if job.is_on_gpu() { 0 } else { 48 };
    check_size(mesh.count(Domain::Face) as f64 * 4f64.powi(levels as i32), host_bytes)?;
    let mut finer = (0..levels).try_fold(mesh.clone(), |mesh, level| {
        job.progress().report("subdividing", 1 << (2 * level), 1 << (2 * levels))?;
        once(job, &mesh, is_smooth)
    })?;
    if levels > 1 {
        let parents = subdivide::parent(job, finer.count(Domain::Face), levels as usize)?;
        finer.insert(Attribute::from_buffer(Domain::Face, "source_face", u32::TYPE, parents))?;
    }
    Ok(finer)
}

fn once(job: &mut Job, old: &Mesh, is_smooth: bool) -> Result<Mesh> {
    old.check_finite(job)?;
    let (topology, first_new) = (old.topology(), old.count(Domain::Vertex));
    let (ends, sides) = (topology.items(job, Query::EV)?, topology.items(job, Query::FE)?);
    let (vertices, faces) = (first_new + old.count(Domain::Edge), 4 * old.count(Domain::Face));
    let positions = match is_smooth {
        true => by_loop_across_seams(job, old)?,
        false => subdivide::by_midpoints(job, vertices, old.positions().buffer(), &ends)?,
    };
    let has_values = old.attributes()[1..].iter().any(|found| found.domain() == Domain::Vertex);
    let vertex = has_values.then(|| subdivide::vertex_source(job, vertices, &ends, first_new));
    let corner = Remap::needs_corners(old).then(|| subdivide::corner_source(job, 3 * faces));
    let remap = Remap {
        vertex: vertex.transpose()?.map_or(Sources::Same, Sources::Blends),
        face: Sources::Copies(subdivide::parent(job, faces, 1)?),
        corner: corner.transpose()?.map(Sources::Blends),
        positions: Some(positions),
        renumbers: [false, true],
    };
    let corners = subdivide::child(job, faces, topology.corners(), &sides, first_new)?;
    remap.rebuild(job, old, Topology::trusted(vertices, corners)?)
}

/// Both sides of a seam get the very same points, and so it stays one.
fn by_loop_across_seams(job: &mut Job, old: &Mesh) -> Result<Buffer> {
    let positions = old.positions().buffer();
    let Some(seams) = old.seams(job)? else { return by_loop(job, old.topology(), positions) };
    let joined = by_loop(job, &seams.topology, positions)?;
    let edges = old.topology().edges_in(job, &seams.topology)?;
    let count = old.count(Domain::Vertex) + edges.word_count();
    let sources = subdivide::joined_vertex(job, count, &seams.first_copy, &edges)?;
    gather(job, &joined, 12, &sources)
}

fn by_loop(job: &mut Job, topology: &Topology, positions: &Buffer) -> Result<Buffer> {
    let (ends, edges_at) = (topology.items(job, Query::EV)?, topology.relation(job, Query::VE)?);
    let faces_on = topology.edge_faces(job, false)?;
    let count = topology.count(Domain::Vertex) + topology.count(Domain::Edge);
    subdivide::by_loop(
        job,
        count,
        positions,
        topology.corners(),
        &ends,
        &edges_at,
        faces_on.arrays(),
    )
}
