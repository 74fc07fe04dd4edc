//! Cutting each face into four. `subdivide.cu` has the rules.

use super::remap::Blend;
use super::selection::{count_selected, selected_faces};
use super::{Remap, Sources, check_size};
use crate::Result;
use crate::compute::passes::subdivide;
use crate::compute::{Buffer, Job, Value, Writable, gather};
use crate::mesh::{Attribute, Domain, Mesh, Query, Topology};

/// Vertices keep their numbers, and new ones follow in the order of their edges.
pub fn subdivide(job: &mut Job, mesh: &Mesh, levels: u32, is_smooth: bool) -> Result<Mesh> {
    let mut selected = selected_faces(job, mesh)?;
    let faces = count_selected(job, mesh.count(Domain::Face), selected.as_ref())?;
    let host_bytes = if job.is_on_gpu() { 0 } else { 48 };
    check_size(faces as f64 * 4f64.powi(levels as i32), host_bytes)?;
    let (mut finer, mut parents) = (mesh.clone(), None);
    for level in 0..levels {
        job.progress().report("subdividing", 1 << (2 * level), 1 << (2 * levels))?;
        finer.check_finite(job)?;
        let Some(flags) = &selected else {
            finer = once(job, &finer, is_smooth)?;
            continue;
        };
        let own;
        (finer, own) = once_within(job, &finer, flags, is_smooth)?;
        selected = Some(gather(job, flags, 4, &own)?);
        parents = Some(parents.map_or(Ok(own.clone()), |earlier| gather(job, &earlier, 4, &own))?);
    }
    if levels > 1 {
        let count = finer.count(Domain::Face);
        let parents = parents.map_or_else(|| subdivide::parent(job, count, levels as usize), Ok)?;
        finer.insert(Attribute::from_buffer(Domain::Face, "source_face", u32::TYPE, parents))?;
    }
    Ok(finer)
}

fn once(job: &mut Job, old: &Mesh, is_smooth: bool) -> Result<Mesh> {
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

/// Also gives the old face of each new one.
fn once_within(
    job: &mut Job,
    old: &Mesh,
    selected: &Buffer,
    is_smooth: bool,
) -> Result<(Mesh, Buffer)> {
    let (topology, positions) = (old.topology(), old.positions().buffer());
    let (ends, sides) = (topology.items(job, Query::EV)?, topology.items(job, Query::FE)?);
    let [vertices, edges, faces, corners] = Domain::ALL.map(|domain| old.count(domain));
    let [vertex_touches, edge_touches] = touches(job, old, selected)?;
    let split_edges = subdivide::is_split(job, edges, &edge_touches, None)?;
    let split_sides = subdivide::is_split(job, corners, &edge_touches, Some(&sides))?;
    let listed = split_edges.list(job)?;
    let ends = gather(job, &ends, 8, &listed)?;
    let (new_vertices, new_faces) = (vertices + listed.word_count(), faces + split_sides.count()?);

    let mut points = subdivide::by_midpoints(job, new_vertices, positions, &ends)?;
    if is_smooth {
        let smooth = by_loop_across_seams(job, old)?;
        points = subdivide::within_selection(
            job,
            new_vertices,
            &points,
            &smooth,
            &vertex_touches,
            &edge_touches,
            &listed,
        )?;
    }
    let [mut new_corners, mut blends, mut parents] = [
        Writable::words(job, 3 * new_faces)?,
        Writable::words(job, 3 * new_faces * size_of::<Blend>() / 4)?,
        Writable::words(job, new_faces)?,
    ];
    subdivide::cut_selected(
        job,
        faces,
        topology.corners(),
        &sides,
        positions,
        &split_edges,
        &split_sides,
        &mut new_corners,
        &mut blends,
        &mut parents,
    )?;
    let parents = parents.freeze();
    let remap = Remap {
        vertex: Sources::Blends(subdivide::vertex_source(job, new_vertices, &ends, vertices)?),
        face: Sources::Copies(parents.clone()),
        corner: Some(Sources::Blends(blends.freeze())),
        positions: Some(points),
        renumbers: [false, true],
    };
    let finer = Topology::trusted(new_vertices, new_corners.freeze())?;
    Ok((remap.rebuild(job, old, finer)?, parents))
}

/// For each vertex and each edge, which kinds of face touch it on either side of a seam.
fn touches(job: &mut Job, mesh: &Mesh, selected: &Buffer) -> Result<[Buffer; 2]> {
    let joined = mesh.joined_topology(job)?;
    let (corners, sides) = (joined.corners(), joined.items(job, Query::FE)?);
    let mut vertices = Writable::zeros(job, joined.count(Domain::Vertex))?;
    let mut edges = Writable::zeros(job, joined.count(Domain::Edge))?;
    let count = corners.word_count();
    subdivide::mark_touched(job, count, selected, corners, &sides, &mut edges, &mut vertices)?;
    let (vertices, edges) = (vertices.freeze(), edges.freeze());
    let Some(seams) = mesh.seams(job)? else { return Ok([vertices, edges]) };
    let joined_edges = mesh.topology().edges_in(job, &joined)?;
    Ok([gather(job, &vertices, 4, &seams.first_copy)?, gather(job, &edges, 4, &joined_edges)?])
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
