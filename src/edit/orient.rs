//! Winding neighbouring faces alike.

use glam::DVec3;

use super::carry::{Blend, Origins, rebuilt};
use super::nesting::{Part, containers};
use super::{Edited, NONE, counted, finite_points, has_repeats};
use crate::Result;
use crate::mesh::{Domain, Mesh, Points};

/// Closed parts face outwards, those inside them inwards, and so on by turns. Open parts, and closed
/// ones inside those, face the way that most of their faces did. All face the other way if `reverses`.
pub fn orient(mesh: &Mesh, reverses: bool) -> Result<Edited> {
    finite_points(mesh)?;
    let (points, faces) = (mesh.points()?, mesh.topology().faces());
    let Winding { mut turns, parts, one_sided } = Winding::new(mesh, points)?;
    let outward = |part: &Part, face: u32| {
        let [a, b, c] = faces[face as usize].map(|vertex| points.at(vertex));
        if turns[face as usize] == (part.volume < Some(0.0)) { [a, b, c] } else { [a, c, b] }
    };
    let containers = match parts.len() {
        0 | 1 => vec![None; parts.len()],
        _ => containers(&parts, (faces, points), outward),
    };
    for (number, part) in parts.iter().enumerate() {
        let chain = std::iter::successors(Some(number), |&inner| containers[inner]);
        let depth = chain.clone().skip(1).count();
        let is_inside_out = match chain.map(|at| parts[at].volume).collect::<Option<Vec<_>>>() {
            Some(volumes) => (volumes[0] < 0.0) != (depth % 2 == 1),
            None => {
                2 * part.faces.iter().filter(|&&face| turns[face as usize]).count()
                    > part.faces.len()
            }
        };
        part.faces.iter().for_each(|&face| turns[face as usize] ^= is_inside_out ^ reverses);
    }
    let oriented = turned(mesh, |face| turns[face])?;
    let note = match turns.iter().filter(|&&turn| turn).count() {
        0 => "no face to turn over".into(),
        faces => format!("turned over {}", counted(faces, Domain::Face)),
    };
    Ok(Edited::noted(oriented, note).warning(one_sided, |parts| {
        format!("{parts} parts have only one side, like a Möbius strip, and cannot be wound alike everywhere")
    }))
}

/// The parts of a mesh, and which faces must be turned over to be wound as the first of their part.
struct Winding {
    turns: Vec<bool>,
    parts: Vec<Part>,
    one_sided: usize,
}

impl Winding {
    fn new(mesh: &Mesh, points: Points) -> Result<Self> {
        let (faces, twins) = (mesh.topology().faces(), twins(mesh)?);
        let (mut turns, mut parts, mut one_sided) = (vec![None; faces.len()], Vec::new(), 0);
        for start in 0..faces.len() {
            if turns[start].is_some() {
                continue;
            }
            turns[start] = Some(false);
            let mut part = vec![start as u32];
            let (mut is_closed, mut is_one_sided) = (true, false);
            let anchor = points.at(faces[start][0]);
            let (mut volume, mut next) = (0.0, 0);
            while let Some(face) = part.get(next).map(|&face| face as usize) {
                let is_turned = turns[face] == Some(true);
                let [a, b, c] = faces[face].map(|vertex| points.at(vertex) - anchor);
                volume += DVec3::dot(a, b.cross(c)) * if is_turned { -1.0 } else { 1.0 };
                for &twin in &twins[3 * face..][..3] {
                    is_closed &= twin != NONE;
                    if twin != NONE {
                        let (other, wanted) = (twin >> 1, is_turned != (twin & 1 == 1));
                        if turns[other as usize].is_none() {
                            part.push(other);
                        }
                        is_one_sided |= *turns[other as usize].get_or_insert(wanted) != wanted;
                    }
                }
                next += 1;
            }
            parts
                .push(Part { faces: part, volume: (is_closed && !is_one_sided).then_some(volume) });
            one_sided += usize::from(is_one_sided);
        }
        Ok(Self {
            turns: turns.into_iter().map(|turn| turn == Some(true)).collect(),
            parts,
            one_sided,
        })
    }
}

/// For each side the one other face on its edge or beyond its seam, as `face << 1 | runs_alike`.
fn twins(mesh: &Mesh) -> Result<Vec<u32>> {
    let faces = mesh.topology().faces();
    let sides = mesh.topology().face_edges().as_flattened();
    let mut on_edges = vec![(0u32, [NONE; 2]); mesh.count(Domain::Edge)];
    for (side, edge) in
        (0..).zip(sides).filter(|&(side, _)| !has_repeats(&faces[side as usize / 3]))
    {
        let (count, pair) = &mut on_edges[(edge >> 1) as usize];
        (*count, *pair) = (*count + 1, [side, pair[0]]);
    }
    let mut twins = vec![NONE; sides.len()];
    let mut join = |[a, b]: [u32; 2], runs_alike: bool| {
        for (own, other) in [(a, b), (b, a)] {
            twins[own as usize] = (other / 3) << 1 | u32::from(runs_alike);
        }
    };
    for (_, [a, b]) in on_edges.into_iter().filter(|found| found.0 == 2) {
        join([a, b], sides[a as usize] == sides[b as usize]);
    }
    mesh.seams()?.iter().flat_map(|seams| &seams.pairs).for_each(|&pair| join(pair, false));
    mesh.miswound_seams()?.into_iter().for_each(|pair| join(pair, true));
    Ok(twins)
}

/// With the last two corners of some faces swapped.
pub(super) fn turned(mesh: &Mesh, is_turned: impl Fn(usize) -> bool + Sync) -> Result<Mesh> {
    let corners = mesh.topology().faces().as_flattened();
    if !(0..corners.len() / 3).any(&is_turned) {
        return Ok(mesh.clone());
    }
    let source = |at: usize| if is_turned(at / 3) { at - at % 3 + (3 - at % 3) % 3 } else { at };
    let faces = (0..corners.len() / 3).map(|face| [0, 1, 2].map(|i| corners[source(3 * face + i)]));
    let origins = Origins {
        vertex: &|vertex| Blend::of(vertex as u32),
        face: &|face| face as u32,
        corner: &|corner| Blend::of(source(corner) as u32),
        renumbers: [false, false],
    };
    rebuilt(mesh, mesh.positions().values()?.to_vec(), faces.collect(), origins)
}
