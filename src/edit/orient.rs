//! Winding neighbouring faces alike.

use glam::DVec3;

use super::carry::{Blend, Origins, rebuilt};
use super::{Edited, NONE, counted, finite_points, has_repeats};
use crate::Result;
use crate::mesh::{Domain, Mesh};

/// Closed parts face outwards, and open ones the way that most of their faces did; all the other
/// way if `reverses`.
pub fn orient(mesh: &Mesh, reverses: bool) -> Result<Edited> {
    let points = finite_points(mesh)?;
    let faces = mesh.topology().faces();
    let sides = mesh.topology().face_edges().as_flattened();
    let twins = twins(mesh);
    let (mut turns, mut one_sided) = (vec![None; faces.len()], 0);
    for start in 0..faces.len() {
        if turns[start].is_some() {
            continue;
        }
        turns[start] = Some(false);
        let mut part = vec![start];
        let mut is_closed = true;
        let mut is_one_sided = false;
        let anchor = points[faces[start][0] as usize].as_dvec3();
        let mut volume = 0.0;
        let mut next = 0;
        while let Some(&face) = part.get(next) {
            let is_turned = turns[face] == Some(true);
            let [a, b, c] = faces[face].map(|vertex| points[vertex as usize].as_dvec3() - anchor);
            volume += DVec3::dot(a, b.cross(c)) * if is_turned { -1.0 } else { 1.0 };
            for side in 3 * face..3 * face + 3 {
                let twin = twins[side] as usize;
                is_closed &= twins[side] != NONE;
                if twins[side] != NONE {
                    let wanted = is_turned != (sides[side] == sides[twin]);
                    if turns[twin / 3].is_none() {
                        part.push(twin / 3);
                    }
                    is_one_sided |= *turns[twin / 3].get_or_insert(wanted) != wanted;
                }
            }
            next += 1;
        }
        let turned = part.iter().filter(|&&face| turns[face] == Some(true)).count();
        let is_inside_out =
            if is_closed && !is_one_sided { volume < 0.0 } else { 2 * turned > part.len() };
        for &face in &part {
            turns[face] = turns[face].map(|turn| turn ^ is_inside_out ^ reverses);
        }
        one_sided += usize::from(is_one_sided);
    }
    let oriented = turned(mesh, |face| turns[face] == Some(true))?;
    let note = match turns.iter().filter(|&&turn| turn == Some(true)).count() {
        0 => "no face to turn over".into(),
        faces => format!("turned over {}", counted(faces, Domain::Face)),
    };
    Ok(Edited::noted(oriented, note).warning(one_sided, |parts| {
        format!("{parts} parts have only one side, like a Möbius strip, and cannot be wound alike everywhere")
    }))
}

/// For each side the other on its edge, if there are just two.
fn twins(mesh: &Mesh) -> Vec<u32> {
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
    for (_, [a, b]) in on_edges.into_iter().filter(|found| found.0 == 2) {
        (twins[a as usize], twins[b as usize]) = (b, a);
    }
    twins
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
