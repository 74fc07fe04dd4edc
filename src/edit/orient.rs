//! Winding neighbouring faces alike. `orient.cu` has the method.

use bytemuck::{Pod, Zeroable};

use super::nesting::{Part, containers};
use super::{Edited, NONE, Remap, Sources, counted};
use crate::Result;
use crate::compute::passes::{chunks, lists, orient};
use crate::compute::{Buffer, Job, Subset, Writable};
use crate::mesh::{Domain, Mesh, Query, Topology};

/// Closed parts face outwards, those inside them inwards, and so on by turns. Open parts, and closed
/// ones inside those, face the way that most of their faces did. All face the other way if `reverses`.
pub fn orient(job: &mut Job, mesh: &Mesh, reverses: bool) -> Result<Edited> {
    mesh.check_finite(job)?;
    let (count, twins) = (mesh.count(Domain::Face), twins(job, mesh)?);
    let mut links = Writable::words(job, count)?;
    lists::count_up(job, count, 2, &mut links)?;
    orient::join_twins(job, count, &twins, &mut links)?;
    let windings = orient::winding_of(job, count, &mut links)?;
    let mut parts = Parts::new(job, mesh, &twins, windings)?;
    if parts.one_sided > 0 {
        let windings = job.on_host("one-sided parts", |job| parts.rewound(job, &twins))?;
        parts = Parts::new(job, mesh, &twins, windings)?;
    }
    let may_nest = parts.closed > 0 && parts.firsts.count()? > 1;
    let depths =
        may_nest.then(|| job.on_host("nesting", |job| parts.depths(job, mesh))).transpose()?;
    let Parts { windings, firsts, tallies, one_sided, .. } = parts;
    let turns =
        orient::must_turn(job, count, &windings, &firsts, &tallies, depths.as_ref(), reverses)?;
    let note = match turns.count()? {
        0 => "no face to turn over".into(),
        faces => format!("turned over {}", counted(faces, Domain::Face)),
    };
    Ok(Edited::noted(turned(job, mesh, &turns)?, note).warning(one_sided, |parts| {
        format!(
            "{parts} parts have only one side, like a Möbius strip, and cannot be wound alike \
             everywhere"
        )
    }))
}

/// For each side the one other face on its edge or beyond its seam, as `face << 1 | runs_alike`.
fn twins(job: &mut Job, mesh: &Mesh) -> Result<Buffer> {
    let (topology, count) = (mesh.topology(), mesh.count(Domain::Corner));
    let (sides, edges) = (topology.items(job, Query::FE)?, topology.edge_faces(job, true)?);
    let mut twins = Writable::words(job, count)?;
    orient::find_twin(job, count, topology.corners(), &sides, edges.arrays(), &mut twins)?;
    let border = topology.border(job)?;
    if border.byte_len() > 0 {
        let partners = mesh.border_partners(job)?;
        orient::add_partner(job, border.word_count(), &border, &partners, &mut twins)?;
    }
    Ok(twins.freeze())
}

/// What is known of one part, as in `orient.cu`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Tally {
    largest_term: f64,
    /// In fractions of that term.
    volume: i64,
    faces: u32,
    turned: u32,
    is_open: u32,
    is_one_sided: u32,
}

/// The groups of faces that twins connect.
struct Parts {
    /// Of each face, as `first face of its part << 1 | is_turned`.
    windings: Buffer,
    firsts: Subset,
    tallies: Buffer,
    closed: usize,
    one_sided: usize,
}

impl Parts {
    fn new(job: &mut Job, mesh: &Mesh, twins: &Buffer, windings: Buffer) -> Result<Self> {
        let (count, faces, points) =
            (windings.word_count(), mesh.topology().corners(), mesh.point_arrays());
        let firsts = orient::is_first(job, count, &windings)?;
        let mut tallies = Writable::zeroed(job, "the parts", firsts.count()? * size_of::<Tally>())?;
        let terms = orient::volume_term(
            job,
            count,
            &windings,
            &firsts,
            twins,
            faces,
            points,
            &mut tallies,
        )?;
        orient::find_largest_terms(job, chunks(count), &windings, &firsts, &terms, &mut tallies)?;
        // No sum of so many terms overflows.
        let scale = 2f64.powi(62) / count as f64;
        orient::sum_parts(job, chunks(count), &windings, &firsts, &terms, scale, &mut tallies)?;
        let tallies = tallies.freeze();
        let kinds = orient::count_kinds(job, firsts.count()?, &tallies)?;
        let (closed, one_sided) = (kinds as u32 as usize, (kinds >> 32) as usize);
        Ok(Self { windings, firsts, tallies, closed, one_sided })
    }

    /// A part with one side must be wound against itself somewhere. Going outwards from its first
    /// face puts that in the same place in every run.
    fn rewound(&self, job: &mut Job, twins: &Buffer) -> Result<Buffer> {
        let twins = job.host::<[u32; 3]>("twins", twins)?;
        let mut windings = vec![NONE; twins.len()];
        let mut open = std::collections::VecDeque::new();
        for &first in self.firsts.list(job)?.host::<u32>()? {
            windings[first as usize] = first << 1;
            open.push_back(first as usize);
            while let Some(face) = open.pop_front() {
                for &twin in twins[face].iter().filter(|&&twin| twin != NONE) {
                    let other = twin as usize >> 1;
                    if windings[other] == NONE {
                        windings[other] = windings[face] ^ (twin % 2);
                        open.push_back(other);
                    }
                }
            }
        }
        Ok(windings.into())
    }

    /// For each part the number of those around it, or `NONE` if one of them is open.
    fn depths(&self, job: &mut Job, mesh: &Mesh) -> Result<Buffer> {
        let windings = job.host::<u32>("windings", &self.windings)?;
        let faces = job.host::<[u32; 3]>("faces", mesh.topology().corners())?;
        let part = |tally: &Tally| Part {
            faces: Vec::with_capacity(tally.faces as usize),
            volume: (tally.is_open | tally.is_one_sided == 0)
                .then_some(tally.volume as f64 * tally.largest_term),
        };
        let mut parts: Vec<_> = self.tallies.host()?.iter().map(part).collect();
        let (mut numbers, mut count) = (vec![NONE; faces.len()], 0);
        for (face, winding) in (0..).zip(windings) {
            if winding >> 1 == face {
                (numbers[face as usize], count) = (count, count + 1);
            }
            parts[numbers[*winding as usize >> 1] as usize].faces.push(face);
        }
        let points = mesh.points()?;
        let outward = |part: &Part, face: u32| {
            let [a, b, c] = faces[face as usize].map(|vertex| points.at(vertex));
            let is_turned = windings[face as usize] % 2 == 1;
            if is_turned == (part.volume < Some(0.0)) { [a, b, c] } else { [a, c, b] }
        };
        let containers = containers(&parts, (faces, points), outward);
        let depth = |part: usize| {
            let mut around = std::iter::successors(containers[part], |&inner| containers[inner]);
            around
                .try_fold(0, |depth, outer| parts[outer].volume.map(|_| depth + 1))
                .unwrap_or(NONE)
        };
        Ok((0..parts.len()).map(depth).collect::<Vec<_>>().into())
    }
}

/// With the last two corners of some faces swapped.
pub(super) fn turned(job: &mut Job, mesh: &Mesh, turns: &Subset) -> Result<Mesh> {
    if turns.count()? == 0 {
        return Ok(mesh.clone());
    }
    let count = mesh.count(Domain::Face);
    let corners = orient::turned_face(job, count, turns, mesh.topology().corners())?;
    let sources = Remap::needs_corners(mesh).then(|| orient::turned_corners(job, count, turns));
    let remap = Remap { corner: sources.transpose()?.map(Sources::Copies), ..Remap::default() };
    remap.rebuild(job, mesh, Topology::trusted(mesh.count(Domain::Vertex), corners)?)
}
