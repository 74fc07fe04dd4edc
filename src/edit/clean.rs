//! Taking things away: what is selected, and what is of no use.

use super::carry::{renumbered, subset};
use super::surgery::Line;
use super::{Edited, SELECTION, Selection, Surgery, counted, has_repeats, removed};
use crate::mesh::{
    Domain, Mesh, component_sizes, components, degenerate_faces, duplicate_faces, edge_uses,
};
use crate::{Result, error::refuse};

/// What is to go.
pub struct Cleaning {
    pub degenerate: bool,
    pub duplicate: bool,
    pub unreferenced: bool,
    /// Faces that hang by a non-manifold edge alone.
    pub fins: bool,
    /// Components with fewer faces.
    pub least_faces: usize,
}

/// With the faces at the selected vertices or edges, and the vertices that this leaves unused.
pub fn delete(mesh: &Mesh) -> Result<Mesh> {
    let Some(selection) = Selection::of(mesh)?.filter(|found| found.flags.contains(&true)) else {
        refuse!("nothing is selected");
    };
    let topology = mesh.topology();
    let is_selected = |element: u32| selection.flags[element as usize];
    let is_kept = |face: usize| match selection.domain {
        Domain::Vertex => !topology.faces()[face].into_iter().any(is_selected),
        Domain::Edge => !topology.face_edges()[face].iter().any(|side| is_selected(side >> 1)),
        _ => !selection.flags[face],
    };
    let mut strays = topology.unreferenced();
    strays.retain(|&vertex| selection.domain != Domain::Vertex || !is_selected(vertex));
    let mut bare = mesh.clone();
    for found in mesh.attributes().iter().filter(|found| found.name() == SELECTION) {
        bare.remove(found.id())?;
    }
    keeping(&bare, is_kept, &strays)
}

/// The faces that pass, their vertices, and `strays`.
fn keeping(mesh: &Mesh, is_kept: impl Fn(usize) -> bool, strays: &[u32]) -> Result<Mesh> {
    let faces = mesh.topology().faces();
    let (kept, _) = renumbered(faces.len(), is_kept);
    let mut is_used = vec![false; mesh.count(Domain::Vertex)];
    let used = kept.iter().flat_map(|&face| &faces[face as usize]).chain(strays);
    for &vertex in used {
        is_used[vertex as usize] = true;
    }
    let (vertices, places) = renumbered(is_used.len(), |vertex| is_used[vertex]);
    if vertices.is_empty() {
        refuse!("nothing would be left");
    }
    if (kept.len(), vertices.len()) == (faces.len(), is_used.len()) {
        return Ok(mesh.clone());
    }
    let renumber = |&face: &u32| faces[face as usize].map(|vertex| places[vertex as usize]);
    subset(mesh, &vertices, kept.iter().map(renumber).collect(), &kept)
}

/// A face without area that holds a surface together is collapsed or flipped away, not cut out.
pub fn clean(old: &Mesh, cleaning: &Cleaning) -> Result<Edited> {
    let (mesh, flips) =
        if cleaning.degenerate { dissolve_flat_faces(old)? } else { (old.clone(), 0) };
    let topology = mesh.topology();
    let mut is_kept = vec![true; topology.faces().len()];
    if cleaning.least_faces > 1 {
        let (labels, count) = components(&*mesh.joined_topology()?);
        let sizes = component_sizes(&labels, count);
        is_kept =
            labels.iter().map(|&label| sizes[label as usize] >= cleaning.least_faces).collect();
    }
    if cleaning.duplicate {
        for face in duplicate_faces(topology.faces()) {
            is_kept[face as usize] = false;
        }
    }
    let uses = edge_uses(topology);
    if cleaning.fins {
        let joined = mesh.joined_topology()?;
        let uses = edge_uses(&joined);
        for (is_kept, sides) in is_kept.iter_mut().zip(joined.face_edges()) {
            let mut counts = sides.map(|side| uses[(side >> 1) as usize].faces);
            counts.sort_unstable();
            let is_fin = counts[1] <= 1 && counts[2] >= 3;
            *is_kept &= !is_fin;
        }
    }
    let mut needed = 0;
    if cleaning.degenerate {
        for face in degenerate_faces(&mesh)?.into_iter().map(|face| face as usize) {
            let is_inner = topology.face_edges()[face]
                .iter()
                .all(|side| uses[(side >> 1) as usize].faces == 2);
            is_kept[face] &= is_inner && !has_repeats(&topology.faces()[face]);
            needed += usize::from(is_kept[face]);
        }
    }
    let strays = if cleaning.unreferenced { 0 } else { mesh.count(Domain::Vertex) as u32 };
    let cleaned = keeping(&mesh, |face| is_kept[face], &Vec::from_iter(0..strays))?;
    let flipped = format!("flipped {}", counted(flips, Domain::Edge));
    let note = match (removed(old, &cleaned), flips) {
        (None, 0) if needed > 0 => "removed nothing".into(),
        (None, 0) => "nothing to clean".into(),
        (None, _) => flipped,
        (Some(removed), 0) => removed,
        (Some(removed), _) => format!("{removed}, and {flipped}"),
    };
    Ok(Edited::noted(cleaned, note).warning(needed, |needed| {
        format!(
            "{needed} faces without area were kept, as the surface would have holes without them"
        )
    }))
}

/// Also how many edges were flipped.
fn dissolve_flat_faces(mesh: &Mesh) -> Result<(Mesh, usize)> {
    let mut flat = degenerate_faces(mesh)?;
    flat.retain(|&face| !has_repeats(&mesh.topology().faces()[face as usize]));
    if flat.is_empty() {
        return Ok((mesh.clone(), 0));
    }
    let mut surgery = Surgery::new(mesh)?;
    let mut flips = 0;
    // Dissolving one can free its neighbour.
    for &face in flat.iter().cycle().take(4 * flat.len()) {
        let vertices @ [a, b, c] = surgery.faces()[face as usize];
        if has_repeats(&vertices) || surgery.normal(vertices) != glam::DVec3::ZERO {
            continue;
        }
        let mut sides = [[a, b], [b, c], [c, a]];
        sides.sort_by(|&p, &q| surgery.squared_length(p).total_cmp(&surgery.squared_length(q)));
        if surgery.squared_length(sides[0]) == 0.0 {
            _ = surgery
                .collapsible(sides[0])
                .and_then(|(ends, _)| surgery.collapse(ends, surgery.point(ends[1])));
        } else if surgery.line(sides[2]) != Some(Line::Border) {
            let flip = surgery.diamond(sides[2]).and_then(|diamond| surgery.flip(diamond));
            flips += usize::from(flip.is_ok());
        }
    }
    Ok((surgery.finish()?, flips))
}
