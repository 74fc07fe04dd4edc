//! Finding the holes of a mesh.

use crate::edit::{Map, has_repeats};
use crate::mesh::{Mesh, edge_uses, next_corner};

/// One vertex of a rim, in the order in which the new faces must run.
#[derive(Clone, Copy)]
pub(super) struct Post {
    pub vertex: u32,
    /// Its corner in the face on the edge to the next.
    pub corner: u32,
}

/// The cycles of boundary edges that run against their faces all the way: no other can be closed
/// without a miswound edge. None passes a vertex twice.
pub(super) fn rims(mesh: &Mesh) -> Vec<Vec<Post>> {
    let vertex_of = |corner: u32| mesh.topology().faces().as_flattened()[corner as usize];
    let sides = open_sides(mesh);
    // For each vertex, the sides that end there and have not been walked.
    let mut arrivals = Map::<u32, Vec<u32>>::default();
    for &side in &sides {
        arrivals.entry(vertex_of(next_corner(side))).or_default().push(side);
    }
    let mut rims = Vec::new();
    let mut path = Vec::<Post>::new();
    let mut places_in_path = Map::default();
    for &start in &sides {
        let mut vertex = vertex_of(start);
        loop {
            if let Some(&place) = places_in_path.get(&vertex) {
                let rim = path.split_off(place);
                for post in &rim {
                    places_in_path.remove(&post.vertex);
                }
                // Closing a lone face would only double it.
                if rim.iter().any(|post| post.corner / 3 != rim[0].corner / 3) {
                    rims.push(rim);
                }
            }
            if let Some(side) = arrivals.get_mut(&vertex).and_then(Vec::pop) {
                places_in_path.insert(vertex, path.len());
                path.push(Post { vertex, corner: next_corner(side) });
                vertex = vertex_of(side);
            } else if let Some(post) = path.pop() {
                places_in_path.remove(&post.vertex);
                vertex = post.vertex;
            } else {
                break;
            }
        }
    }
    rims
}

/// The sides of proper faces that are alone on their edge.
fn open_sides(mesh: &Mesh) -> Vec<u32> {
    let topology = mesh.topology();
    let uses = edge_uses(topology);
    let edges = topology.face_edges().as_flattened();
    let is_open = |&side: &u32| {
        uses[(edges[side as usize] >> 1) as usize].faces == 1
            && !has_repeats(&topology.faces()[side as usize / 3])
    };
    (0..edges.len() as u32).filter(is_open).collect()
}
