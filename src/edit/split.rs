//! Making a mesh a manifold by cutting: faces stay joined only across edges
//! that have two, and each fan that this leaves at a vertex gets a copy of it.

use super::{Edited, Remap, Sources, counted};
use crate::Result;
use crate::compute::passes::{components, health, lists};
use crate::compute::{Job, Writable, gather};
use crate::mesh::{Domain, Mesh, Topology};

/// The first fan at each vertex keeps it, and the copies come last. No face moves.
pub fn split_nonmanifold(job: &mut Job, mesh: &Mesh) -> Result<Edited> {
    let (topology, corners) = (mesh.topology(), mesh.topology().corners());
    let (vertices, count) = (mesh.count(Domain::Vertex), corners.word_count());
    let edges = topology.edge_faces(job, false)?;
    let fans = topology.fans(job, &edges, true)?;
    let mut firsts = Writable::nones(job, vertices)?;
    components::find_first_fans(job, count, corners, &fans, &mut firsts)?;
    let later = components::starts_later_fan(job, count, corners, &fans, &firsts.freeze())?;
    let edited = match later.count()? {
        0 => Edited::noted(mesh.clone(), "nothing to split".into()),
        added => {
            let split = components::vertex_of_fan(job, count, corners, &fans, &later, vertices)?;
            let (own, starts) = (Writable::counting(job, vertices)?.freeze(), later.list(job)?);
            let copied = gather(job, corners, 4, &starts)?;
            let vertex =
                Sources::Copies(lists::joined(job, vertices + added, &own, Some(&copied))?);
            let remap = Remap { vertex, renumbers: [true, false], ..Remap::default() };
            let new = remap.rebuild(job, mesh, Topology::trusted(vertices + added, split)?)?;
            Edited::noted(new, format!("added {}", counted(added, Domain::Vertex)))
        }
    };
    let repeating = health::count_repeating(job, count / 3, corners)? as usize;
    Ok(edited.warning(repeating, |count| {
        format!("a vertex is repeated in {}: run `clean` first", counted(count, Domain::Face))
    }))
}
