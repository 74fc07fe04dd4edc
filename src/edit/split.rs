//! Making a mesh a manifold by cutting: faces stay joined only across edges
//! that have two, and each fan that this leaves at a vertex gets a copy of it.

use super::carry::subset;
use super::{Edited, NONE, counted, has_repeats};
use crate::Result;
use crate::mesh::{Domain, Mesh, edge_uses, next_corner, roots};

/// The first fan at each vertex keeps it, and the copies come last. No face moves.
pub fn split_nonmanifold(mesh: &Mesh) -> Result<Edited> {
    let faces = mesh.topology().faces();
    let corners = faces.as_flattened();
    let fans = roots(corners.len(), joined_corners(mesh).into_iter());
    let mut sources = Vec::from_iter(0..mesh.count(Domain::Vertex) as u32);
    let mut is_taken = vec![false; sources.len()];
    let mut split = corners.to_vec();
    for (corner, (&vertex, fan)) in corners.iter().zip(fans).enumerate() {
        if fan as usize != corner {
            split[corner] = split[fan as usize];
        } else if std::mem::replace(&mut is_taken[vertex as usize], true) {
            split[corner] = sources.len() as u32;
            sources.push(vertex);
        }
    }
    let edited = match sources.len() - is_taken.len() {
        0 => Edited::noted(mesh.clone(), "nothing to split".into()),
        added => {
            let all = Vec::from_iter(0..faces.len() as u32);
            let new = subset(mesh, &sources, split.as_chunks().0.to_vec(), &all)?;
            Edited::noted(new, format!("added {}", counted(added, Domain::Vertex)))
        }
    };
    let repeating = faces.iter().filter(|face| has_repeats(face)).count();
    Ok(edited.warning(repeating, |count| {
        format!("a vertex is repeated in {}: run `clean` first", counted(count, Domain::Face))
    }))
}

/// Pairs of corners that go on sharing their vertex.
fn joined_corners(mesh: &Mesh) -> Vec<[u32; 2]> {
    let topology = mesh.topology();
    let (corners, uses) = (topology.faces().as_flattened(), edge_uses(topology));
    let mut first_sides = vec![NONE; uses.len()];
    let mut pairs = Vec::new();
    for (start, &side) in (0..).zip(topology.face_edges().as_flattened()) {
        let edge = (side >> 1) as usize;
        let [a, b] = [start, next_corner(start)];
        if corners[a as usize] == corners[b as usize] {
            pairs.push([a, b]);
        } else if first_sides[edge] == NONE {
            first_sides[edge] = start;
        } else if uses[edge].faces == 2 {
            let [c, d] = [first_sides[edge], next_corner(first_sides[edge])];
            let runs_alike = corners[a as usize] == corners[c as usize];
            pairs.extend(if runs_alike { [[a, c], [b, d]] } else { [[a, d], [b, c]] });
        }
    }
    pairs
}
