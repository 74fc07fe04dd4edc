//! Closing holes with faces that are wound as those around them.

mod fairing;
mod islands;
mod overlap;
mod patch;
mod refining;
mod rims;
mod triangulation;

use std::sync::atomic::{AtomicUsize, Ordering};

use glam::DVec3;
use patch::{Mix, Patch, rotations, sides};
use rayon::prelude::*;
use rims::{Post, Rim, area_vector, cycles};

use super::remap::{Blend, Remap, Sources};
use super::{Cleaning, Edited, Map, SELECTION, Set, clean, counted, finite_points, orient};
use crate::Result;
use crate::compute::{Job, Progress};
use crate::mesh::{Attribute, Domain, Mesh, Points, Topology};

/// The patches may have as many faces as the mesh, or this many. Beyond that they grow coarser inwards.
const FREE_FACES: usize = 50_000;
const LEAST_ROWS: f64 = 3.0;
/// The face attribute that is 1 on the patches.
const FILLED: &str = "filled";

/// What is to be filled.
pub struct Filling {
    /// Of a hole, its islands included.
    pub most_edges: usize,
    /// Whether the outer rim of a sheet is closed too, and a patch may lie on other faces.
    pub overlaps: bool,
    /// Whether patches get vertices of their own, and continue the surface.
    pub fairs: bool,
}

/// New vertices and faces come last.
pub fn fill_holes(job: &mut Job, mesh: &Mesh, filling: &Filling) -> Result<Edited> {
    mesh.check_finite(job)?;
    let (points, joined) = (mesh.points()?, mesh.joined_topology(job)?);
    let (cycles, off_rims) = rims_of(job, &joined)?;
    let components = (!cycles.is_empty()).then(|| joined.components(job)).transpose()?;
    let (parts, count) = match &components {
        Some(found) => (found.labels.host::<u32>()?, found.count),
        None => (&[][..], 0),
    };
    let mut areas = vec![0.0; count];
    for (face, &part) in joined.faces().iter().zip(parts) {
        areas[part as usize] += area_vector(face.map(|vertex| points.at(vertex))).length();
    }
    let rim = |posts: Vec<Post>| {
        let area = areas[parts[posts[0].corner as usize / 3] as usize];
        Rim::new(posts, &joined, points, area)
    };
    let rims: Vec<_> = cycles.into_par_iter().map(rim).collect();
    let (mut holes, sheets) = holes_among(&rims, filling.overlaps);
    let found = holes.len();
    holes
        .retain(|hole| hole.iter().map(|rim| rim.posts.len()).sum::<usize>() <= filling.most_edges);

    let mut patches = patches_for(&holes, &joined, job.progress())?;
    if !filling.overlaps && !patches.is_empty() {
        let mut overlaps =
            overlap::overlapping(&patches, (joined.faces(), points), parts).into_iter();
        patches.retain(|patch| overlaps.next() == Some(false) && !patch.lies_on_sheet());
    }
    if filling.fairs {
        refine_and_fair(&mut patches, (joined.faces(), points), job.progress())?;
    }
    let faces = counted(patches.iter().map(|patch| patch.faces.len()).sum(), Domain::Face);
    let note = match patches.len() {
        0 if found > 0 && holes.is_empty() => {
            format!("no hole has as few as {}", counted(filling.most_edges, Domain::Edge))
        }
        0 if found > 0 => "filled no hole".into(),
        0 => "no hole to fill".into(),
        1 => format!("filled 1 hole with {faces}"),
        count => format!("filled {count} holes with {faces}"),
    };
    let mut edited = Edited::noted(marked(mesh, with_patches(job, mesh, &patches)?)?, note);
    if !patches.is_empty() {
        edited.warnings.extend(guessed_values(mesh));
    }
    let unfilled = holes.iter().map(Vec::len).sum::<usize>()
        - patches.iter().map(|patch| patch.rims.len()).sum::<usize>();
    let edited = edited.warning(sheets + unfilled, |count| {
        let rims = if count == 1 { "rim is" } else { "rims are" };
        format!(
            "{count} {rims} left open, as a patch there would lie on existing faces, like the back \
             of a sheet; `overlap=true` allows that"
        )
    });
    Ok(edited.warning(off_rims, |left| advice(job, mesh, left)))
}

/// Each hole's own rim, followed by those of its islands. Also how many rims bound sheets.
fn holes_among(rims: &[Rim], closes_sheets: bool) -> (Vec<Vec<&Rim>>, usize) {
    let is_sheet: Vec<_> = rims.par_iter().map(Rim::bounds_sheet).collect();
    let surrounding = islands::surrounding_holes(rims, &is_sheet);
    let mut largest_first = Vec::from_iter(0..rims.len());
    largest_first.sort_by(|&a, &b| rims[b].area.length().total_cmp(&rims[a].area.length()));
    let (mut holes, mut sheets) = (vec![Vec::new(); rims.len()], 0);
    for rim in largest_first {
        // What lies within an island is a hole again.
        match surrounding[rim].filter(|&hole| !holes[hole].is_empty()) {
            Some(hole) => holes[hole].push(&rims[rim]),
            // Closing a lone face would only double it.
            None if is_sheet[rim] && (!closes_sheets || rims[rim].is_of_lone_face()) => sheets += 1,
            None => holes[rim].push(&rims[rim]),
        }
    }
    holes.retain(|hole| !hole.is_empty());
    (holes, sheets)
}

fn refine_and_fair(
    patches: &mut [Patch],
    (faces, points): (&[[u32; 3]], Points),
    progress: &Progress,
) -> Result<()> {
    // A patch that is even for so many rows of faces, and then grows coarser, has about five faces to
    // each of those rows and each edge of its rim.
    let rows_for = |patches: &[&mut Patch]| {
        let edges: usize = patches.iter().map(|patch| patch.posts.len()).sum();
        faces.len().max(FREE_FACES) as f64 / (5 * edges) as f64
    };
    let mut patches = Vec::from_iter(patches);
    // Where there is no room for all, those that are to stay flat can do without new vertices.
    if rows_for(&patches) < LEAST_ROWS {
        patches.retain(|patch| fairing::would_bend(patch));
    }
    let rows = rows_for(&patches).max(LEAST_ROWS);
    patches
        .par_iter_mut()
        .try_for_each(|patch| progress.check().map(|()| refining::refine(patch, rows)))?;

    let mut is_post = vec![false; points.count()];
    let refined = patches.iter().filter(|patch| !patch.mixes.is_empty());
    refined.flat_map(|patch| &patch.posts).for_each(|post| is_post[post.vertex as usize] = true);
    let mut beside = Map::<u32, Vec<[DVec3; 2]>>::default();
    for [own, next, last] in faces.iter().copied().flat_map(rotations) {
        if is_post[own as usize] {
            beside.entry(own).or_default().push([next, last].map(|vertex| points.at(vertex)));
        }
    }
    patches.par_iter_mut().try_for_each(|patch| {
        progress.check()?;
        fairing::fair(patch, |vertex| beside[&vertex].clone())
    })
}

fn patches_for<'a>(
    holes: &'a [Vec<&'a Rim>],
    topology: &Topology,
    progress: &Progress,
) -> Result<Vec<Patch<'a>>> {
    let exists = |[a, b]: [u32; 2]| topology.find_edge(a, b).is_some();
    let done = AtomicUsize::new(0);
    let alone = |hole: &'a Vec<&Rim>| {
        progress.report("filling holes", done.fetch_add(1, Ordering::Relaxed), holes.len())?;
        Ok(Patch::new(hole, exists))
    };
    let patches: Vec<_> = holes.par_iter().map(alone).collect::<Result<_>>()?;
    // Holes that touch in two vertices may both have joined them.
    let mut added = Set::default();
    let agreed = |mut patch: Patch<'a>| {
        if patch.inner_edges().any(|edge| added.contains(&edge)) {
            patch = Patch::new(patch.rims, |edge| exists(edge) || added.contains(&edge))?;
        }
        added.extend(patch.inner_edges());
        Some(patch)
    };
    Ok(patches.into_iter().flatten().filter_map(agreed).collect())
}

fn with_patches(job: &mut Job, old: &Mesh, patches: &[Patch]) -> Result<Mesh> {
    if patches.is_empty() {
        return Ok(old.clone());
    }
    let (known, mut faces) = (old.points()?, old.topology().faces().to_vec());
    let mut points = Vec::from_iter((0..known.count() as u32).map(|vertex| known.at(vertex)));
    let own_corners = old.topology().faces().as_flattened();
    // Where each vertex, and each corner, takes its values from.
    let mut vertices = Vec::from_iter((0..points.len() as u32).map(Blend::of));
    let mut corners = Vec::from_iter(0..own_corners.len() as u32);
    for patch @ Patch { posts, .. } in patches {
        let own = |post: usize| own_corners[posts[post].corner as usize];
        let vertex = |place: usize| {
            place
                .checked_sub(posts.len())
                .map_or_else(|| own(place), |new| (points.len() + new) as u32)
        };
        for face in &patch.faces {
            faces.push(face.map(vertex));
            corners.extend(face.map(|place| posts[patch.mix_at(place).0[0].0].corner));
        }
        vertices.extend(patch.mixes.iter().map(|mix| Blend {
            sources: mix.0.map(|share| own(share.0)),
            weights: mix.0.map(|share| share.1),
        }));
        points.extend(&patch.points[posts.len()..]);
    }
    let topology = Topology::new(points.len(), faces.into())?;
    let rounded = finite_points(old)?
        .iter()
        .copied()
        .chain(points[known.count()..].iter().map(|point| point.as_vec3()));
    let remap = Remap {
        vertex: Sources::Blends(vertices.into()),
        face: Sources::Copies(Vec::from_iter(corners.iter().step_by(3).map(|at| at / 3)).into()),
        corner: Some(Sources::Copies(corners.into())),
        positions: Some(Vec::from_iter(rounded).into()),
        renumbers: [false, false],
    };
    let filled = remap.rebuild(job, old, topology)?;
    match old.residuals() {
        Some(_) => filled.local_placement_at(job, &points.into())?.apply_to(filled),
        None => Ok(filled),
    }
}

/// Flags the faces that `old` lacked, beside those that were flagged before.
fn marked(old: &Mesh, mut filled: Mesh) -> Result<Mesh> {
    let earlier = old.get(Domain::Face, FILLED).and_then(|found| found.values::<i32>().ok());
    let mut flags = earlier.map_or_else(|| vec![0; old.count(Domain::Face)], <[_]>::to_vec);
    flags.resize(filled.count(Domain::Face), 1);
    filled.insert(Attribute::new(Domain::Face, FILLED, flags)).map(|()| filled)
}

fn guessed_values(mesh: &Mesh) -> Option<String> {
    let guessed: Vec<_> = mesh
        .attributes()
        .iter()
        .filter(|found| found.domain() != Domain::Vertex)
        .filter(|found| !["polygon", "source_face", SELECTION, FILLED].contains(&found.name()))
        .map(|found| found.id().to_string())
        .collect();
    let names = guessed.join(", ");
    (!guessed.is_empty()).then(|| {
        format!("the new faces have no values of their own for {names}, and got those at the rim")
    })
}

/// Also how many edges of the border lie on none.
fn rims_of(job: &mut Job, joined: &Topology) -> Result<(Vec<Vec<Post>>, usize)> {
    let border = joined.border(job)?;
    let cycles = cycles(joined, border.host()?);
    let left = border.word_count() - cycles.iter().map(Vec::len).sum::<usize>();
    Ok((cycles, left))
}

/// Each remedy is tried, so that none is named that would not help.
fn advice(job: &mut Job, mesh: &Mesh, left: usize) -> String {
    let cleaning = Cleaning {
        degenerate: true,
        duplicate: true,
        unreferenced: true,
        fins: true,
        least_faces: 2,
    };
    let left_after = |job: &mut Job, remedy: Result<Edited>| {
        let joined = remedy.and_then(|edited| edited.mesh.joined_topology(job));
        joined.and_then(|joined| rims_of(job, &joined)).map_or(left, |found| found.1)
    };
    let (oriented, cleaned) = (orient(job, mesh, false), clean(job, mesh, &cleaning));
    let by_orienting = (left_after(job, oriented), "orient");
    let by_cleaning = (left_after(job, cleaned), "clean fins=true min_faces=2");
    let (fewest, remedy) = by_orienting.min(by_cleaning);
    let edges = if left == 1 { "edge is" } else { "edges are" };
    let found = format!("{left} boundary {edges} left open");
    if fewest < left {
        format!("{found}: run `{remedy}` first, which brings that to {fewest}")
    } else {
        format!(
            "{found}, on rims that break off or change direction: \
             `select_health line=boundary_loops` shows where"
        )
    }
}
