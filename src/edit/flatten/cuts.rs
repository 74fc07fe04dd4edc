//! A surface that has been cut along some edges, what kind of parts that leaves, and further cuts that
//! make each a disc.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::DVec3;

use crate::Result;
use crate::compute::{Job, Lists};
use crate::edit::NONE;
use crate::mesh::{Domain, Query, Topology, next_corner};

#[derive(Clone)]
pub(super) struct Part {
    /// In the mesh that was cut.
    pub first_face: u32,
    pub faces: usize,
    pub borders: usize,
    pub is_manifold: bool,
    /// Twice Euler's characteristic.
    twice_euler: i64,
}

impl Part {
    pub fn is_disc(&self) -> bool {
        self.is_manifold && (self.twice_euler, self.borders) == (2, 1)
    }

    pub fn handles(&self) -> usize {
        ((4 - self.twice_euler - 2 * self.borders as i64) / 4).max(0) as usize
    }
}

/// Sets that keep their lowest member as the root.
struct Sets(Vec<u32>);

impl Sets {
    fn new(count: usize) -> Self {
        Self((0..count as u32).collect())
    }

    fn root(&mut self, mut item: u32) -> u32 {
        while self.0[item as usize] != item {
            self.0[item as usize] = self.0[self.0[item as usize] as usize];
            item = self.0[item as usize];
        }
        item
    }

    /// Whether they were apart.
    fn unite(&mut self, a: u32, b: u32) -> bool {
        let (a, b) = (self.root(a), self.root(b));
        self.0[a.max(b) as usize] = a.min(b);
        a != b
    }
}

/// For each side the one that runs back along it, if those two are alone on their edge. Also whether
/// a side is alone on its edge.
fn twins(job: &mut Job, topology: &Topology) -> Result<(Vec<u32>, Vec<bool>)> {
    let (edges, sides) = (topology.edge_faces(job, true)?, topology.items(job, Query::FE)?);
    let (counts, pairs, sides) =
        (edges.counts.host::<u32>()?, edges.pairs.host::<[u32; 2]>()?, sides.host::<u32>()?);
    let mut twins = vec![NONE; sides.len()];
    for (&count, &[a, b]) in counts.iter().zip(pairs) {
        if count == 2 && sides[a as usize] != sides[b as usize] {
            (twins[a as usize], twins[b as usize]) = (b, a);
        }
    }
    Ok((twins, sides.iter().map(|&side| counts[side as usize >> 1] == 1).collect()))
}

pub(super) struct CutSurface {
    /// It lacks the faces that repeat a vertex, and has a vertex for each fan of corners.
    pub topology: Topology,
    /// What each of its vertices and faces was before.
    pub sources: Vec<u32>,
    pub source_faces: Vec<u32>,
    pub part_of: Vec<u32>,
    pub parts: Vec<Part>,
    twins: Vec<u32>,
}

impl CutSurface {
    /// `is_cut` has a flag for each side.
    pub fn new(job: &mut Job, whole: &Topology, is_cut: &[bool]) -> Result<Self> {
        let (mut fans, corners) = (Sets::new(is_cut.len()), whole.faces().as_flattened());
        for (side, twin) in (0..).zip(twins(job, whole)?.0) {
            if twin != NONE && !is_cut[side as usize] && !is_cut[twin as usize] {
                fans.unite(side, next_corner(twin));
            }
        }
        let is_proper = |&face: &u32| matches!(whole.faces()[face as usize], [a, b, c] if a != b && b != c && c != a);
        let source_faces = Vec::from_iter((0..whole.count(Domain::Face) as u32).filter(is_proper));
        let (mut numbers, mut sources, mut own) =
            (vec![NONE; corners.len()], Vec::new(), Vec::new());
        for corner in source_faces.iter().flat_map(|face| 3 * face..3 * face + 3) {
            let number = &mut numbers[fans.root(corner) as usize];
            if *number == NONE {
                *number = sources.len() as u32;
                sources.push(corners[corner as usize]);
            }
            own.push(*number);
        }
        let topology = Topology::trusted(sources.len(), own.into())?;
        let (twins, is_alone) = twins(job, &topology)?;
        let mut surface =
            Self { topology, sources, source_faces, part_of: Vec::new(), parts: Vec::new(), twins };
        surface.find_parts(job, &is_alone).map(|()| surface)
    }

    fn ends(&self, side: u32) -> [u32; 2] {
        [side, next_corner(side)]
            .map(|corner| self.topology.faces().as_flattened()[corner as usize])
    }

    fn find_parts(&mut self, job: &mut Job, is_alone: &[bool]) -> Result<()> {
        let components = self.topology.components(job)?;
        let blank =
            Part { first_face: NONE, faces: 0, borders: 0, is_manifold: true, twice_euler: 0 };
        let (mut parts, mut part_of) =
            (vec![blank; components.count], vec![NONE; self.sources.len()]);
        let mut next = vec![NONE; self.sources.len()];
        for (face, &label) in components.labels.host::<u32>()?.iter().enumerate() {
            let part = &mut parts[label as usize];
            part.first_face = part.first_face.min(self.source_faces[face]);
            (part.faces, part.twice_euler) = (part.faces + 1, part.twice_euler + 2);
            for side in [0, 1, 2].map(|corner| 3 * face + corner) {
                let [from, to] = self.ends(side as u32);
                let is_new = std::mem::replace(&mut part_of[from as usize], label) == NONE;
                part.twice_euler += 2 * i64::from(is_new) - 1 - i64::from(is_alone[side]);
                part.is_manifold &= match is_alone[side] {
                    true => std::mem::replace(&mut next[from as usize], to) == NONE,
                    false => self.twins[side] != NONE,
                };
            }
        }
        for first in 0..next.len() {
            parts[part_of[first] as usize].borders += usize::from(next[first] != NONE);
            let mut vertex = first;
            while let Some(after) = next.get_mut(vertex) {
                vertex = std::mem::replace(after, NONE) as usize;
            }
        }
        (self.parts, self.part_of) = (parts, part_of);
        Ok(())
    }

    /// Adds cuts for the parts that are not discs, by tree and cotree (Erickson and Whittlesey, 2005).
    /// Each vertex gets its shortest way to a border, and the faces are joined across as many other
    /// edges as leaves them a disc. Each edge that is left over is cut, with the ways from its ends.
    pub fn cut_open(
        &self,
        job: &mut Job,
        point: impl Fn(u32) -> DVec3,
        is_cut: &mut [bool],
    ) -> Result<()> {
        let (count, sides) = (self.sources.len(), 0..self.twins.len() as u32);
        let length = |side: u32| {
            let [a, b] = self.ends(side).map(|end| point(self.sources[end as usize]));
            a.distance(b)
        };
        let leaving = Lists::by_key(job, count, self.topology.corners())?.on_host()?;
        // For each vertex its distance, and the side by which that way arrives.
        let ways_from = |starts: &[u32]| {
            let mut ways = vec![(f64::INFINITY, NONE); count];
            starts.iter().for_each(|&start| ways[start as usize].0 = 0.0);
            // Floats that are not negative rise with their bits.
            let mut front = BinaryHeap::from_iter(starts.iter().map(|&start| Reverse((0, start))));
            while let Some(Reverse((bits, vertex))) = front.pop() {
                let own = ways[vertex as usize].0;
                for &side in leaving.of(vertex as usize).iter().filter(|_| own.to_bits() == bits) {
                    let (target, distance) = (self.ends(side)[1], own + length(side));
                    if distance < ways[target as usize].0 {
                        ways[target as usize] = (distance, side);
                        front.push(Reverse((distance.to_bits(), target)));
                    }
                }
            }
            ways
        };
        let farthest = |ways: &[(f64, u32)]| {
            let mut best = vec![NONE; self.parts.len()];
            for (vertex, &part) in self
                .part_of
                .iter()
                .enumerate()
                .filter(|found| self.parts[*found.1 as usize].borders == 0)
            {
                if ways.get(best[part as usize] as usize).is_none_or(|way| ways[vertex].0 > way.0) {
                    best[part as usize] = vertex as u32;
                }
            }
            Vec::from_iter(best.into_iter().filter(|&vertex| vertex != NONE))
        };
        // A closed part starts from one of its ends.
        let ends = farthest(&ways_from(&farthest(&vec![(0.0, NONE); count])));
        let on_border = sides
            .clone()
            .filter(|&side| self.twins[side as usize] == NONE)
            .map(|side| self.ends(side)[0]);
        let ways = ways_from(&Vec::from_iter(on_border.chain(ends)));

        let is_way = |side: u32| ways[self.ends(side)[1] as usize].1 == side;
        let is_free = |&side: &u32| matches!(self.twins[side as usize], twin if twin != NONE && side < twin && !is_way(side) && !is_way(twin));
        let round_trip = |side: u32| {
            length(side) + self.ends(side).map(|end| ways[end as usize].0).iter().sum::<f64>()
        };
        let mut free = Vec::from_iter(sides.filter(is_free).map(|side| (round_trip(side), side)));
        free.sort_by(|a, b| b.0.total_cmp(&a.0));
        let mut joined = Sets::new(self.source_faces.len());
        let left_over = free
            .into_iter()
            .map(|found| found.1)
            .filter(|&side| !joined.unite(side / 3, self.twins[side as usize] / 3));
        let mut cut = Vec::from_iter(left_over);

        let source_of = |side: u32| (3 * self.source_faces[side as usize / 3] + side % 3) as usize;
        let mut is_done = vec![false; self.twins.len()];
        // A sphere has no edge left over, and is slit from end to end. One edge alone opens nothing.
        for end in farthest(&ways)
            .into_iter()
            .filter(|&end| self.parts[self.part_of[end as usize] as usize].handles() == 0)
        {
            let last = ways[end as usize].1;
            if last != NONE && ways[self.ends(last)[0] as usize].1 == NONE {
                let onwards = leaving
                    .of(end as usize)
                    .iter()
                    .filter(|&&side| self.twins[side as usize] != last);
                onwards.take(1).for_each(|&side| is_cut[source_of(side)] = true);
            }
            cut.push(last);
        }
        while let Some(side) = cut.pop() {
            if side != NONE && !std::mem::replace(&mut is_done[side as usize], true) {
                is_cut[source_of(side)] = true;
                cut.extend(self.ends(side).map(|end| ways[end as usize].1));
            }
        }
        Ok(())
    }
}
