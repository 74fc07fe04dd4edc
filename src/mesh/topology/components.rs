//! Groups of faces that are connected through shared vertices.

use crate::mesh::{Domain, Topology};

/// Each face's component, numbered in order of first appearance, and how many there are.
pub(crate) fn components(topology: &Topology) -> (Vec<u32>, usize) {
    let roots = roots(topology.count(Domain::Vertex), topology.faces().iter().copied());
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

/// The number of faces in each of `count` components.
pub(crate) fn component_sizes(labels: &[u32], count: usize) -> Vec<usize> {
    let mut sizes = vec![0; count];
    for &label in labels {
        sizes[label as usize] += 1;
    }
    sizes
}

/// For each of `count` items the lowest that `groups` connect it to, by union-find with path halving.
pub(crate) fn roots<const N: usize>(
    count: usize,
    groups: impl Iterator<Item = [u32; N]>,
) -> Vec<u32> {
    let mut parents: Vec<u32> = (0..count as u32).collect();
    for group in groups {
        let roots = group.map(|mut vertex| {
            while parents[vertex as usize] != vertex {
                parents[vertex as usize] = parents[parents[vertex as usize] as usize];
                vertex = parents[vertex as usize];
            }
            vertex
        });
        let lowest = roots.into_iter().fold(u32::MAX, u32::min);
        for &root in &roots {
            parents[root as usize] = lowest;
        }
    }
    for vertex in 0..parents.len() {
        parents[vertex] = parents[parents[vertex] as usize];
    }
    parents
}
