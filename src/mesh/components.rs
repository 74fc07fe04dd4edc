//! Groups of faces that are connected through shared vertices.

use super::{Domain, Topology};

/// Each face's component, numbered in order of first appearance, and how many there are.
pub(crate) fn components(topology: &Topology) -> (Vec<u32>, usize) {
    let roots = roots(topology);
    let (mut numbers, mut count) = (vec![u32::MAX; roots.len()], 0);
    let label = |face: &[u32; 3]| {
        let number = &mut numbers[roots[face[0] as usize] as usize];
        if *number == u32::MAX {
            (*number, count) = (count, count + 1);
        }
        *number
    };
    (topology.faces().iter().map(label).collect(), count as usize)
}

/// For each vertex the lowest vertex connected to it, by union-find with path halving.
fn roots(topology: &Topology) -> Vec<u32> {
    let mut parents: Vec<u32> = (0..topology.count(Domain::Vertex) as u32).collect();
    for face in topology.faces() {
        let roots = face.map(|mut vertex| {
            while parents[vertex as usize] != vertex {
                parents[vertex as usize] = parents[parents[vertex as usize] as usize];
                vertex = parents[vertex as usize];
            }
            vertex
        });
        let lowest = roots[0].min(roots[1]).min(roots[2]);
        roots.iter().for_each(|&root| parents[root as usize] = lowest);
    }
    for vertex in 0..parents.len() {
        parents[vertex] = parents[parents[vertex] as usize];
    }
    parents
}
