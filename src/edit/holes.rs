//! Closing holes with faces between the vertices of their rims. Of all triangulations, dynamic
//! programming finds one that bends little, from the rim inwards (after Liepa, 2003).

use glam::{DVec3, Vec3};

use super::carry::{Blend, Origins, rebuilt};
use super::surgery::{Map, Set};
use super::{Edited, finite_points, has_repeats};
use crate::Result;
use crate::compute::Progress;
use crate::mesh::{Domain, Mesh, cut_polygon, edge_uses, next_corner};

/// The search is cubic. Longer rims are cut up as flat polygons are.
const LONGEST_SEARCHED: usize = 400;
/// Bending at the rim counts for less, as a hole may well end at a sharp edge.
const RIM_WEIGHT: f64 = 0.25;
/// Among equally flat triangulations, this picks the one with short edges.
const LENGTH_WEIGHT: f64 = 0.02;

/// One vertex of a rim, in the order in which the new faces must run.
#[derive(Clone, Copy)]
struct Post {
    vertex: u32,
    /// Its corner in the face on the edge to the next.
    corner: u32,
}

/// Those of up to `most_edges`. New vertices and faces come last.
pub fn fill_holes(mesh: &Mesh, most_edges: usize, progress: &Progress) -> Result<Edited> {
    let (mut points, topology) = (finite_points(mesh)?.to_vec(), mesh.topology());
    let (mut faces, old_counts) =
        (topology.faces().to_vec(), [points.len(), topology.faces().len()]);
    let (mut corners, mut centres, mut diagonals) = (Vec::<u32>::new(), Vec::new(), Set::default());
    let rims = rims(mesh);
    for (done, rim) in rims.iter().enumerate().filter(|(_, rim)| rim.len() <= most_edges) {
        progress.report("filling holes", done, rims.len())?;
        // Closing a lone face would only double it.
        if rim.len() == 3 && rim.iter().all(|post| post.corner / 3 == rim[0].corner / 3) {
            continue;
        }
        let point = |vertex: u32| points[vertex as usize].as_dvec3();
        let outline: Vec<_> = rim.iter().map(|post| point(post.vertex)).collect();
        let key = |i: usize, j: usize| {
            [rim[i].vertex.min(rim[j].vertex), rim[i].vertex.max(rim[j].vertex)]
        };
        let is_free = |i: usize, j: usize| {
            let is_rim = i.abs_diff(j) == 1 || i.abs_diff(j) == rim.len() - 1;
            is_rim
                || topology.find_edge(rim[i].vertex, rim[j].vertex).is_none()
                    && !diagonals.contains(&key(i, j))
        };
        let beside = |i: usize| {
            let third =
                topology.faces()[rim[i].corner as usize / 3].into_iter().map(point).sum::<DVec3>();
            let [a, b] = [outline[i], outline[(i + 1) % rim.len()]];
            (a - b).cross(third - a - 2.0 * b).normalize_or_zero()
        };
        let patch = match rim.len() <= LONGEST_SEARCHED {
            true => least_bent(&outline, &(0..rim.len()).map(beside).collect::<Vec<_>>(), is_free),
            false => flattened(&outline, is_free),
        };
        if let Some(patch) = patch {
            diagonals.extend(patch.iter().flat_map(|&[i, j, k]| [key(i, j), key(j, k), key(k, i)]));
            faces.extend(patch.iter().map(|face| face.map(|i| rim[i].vertex)));
            corners.extend(patch.as_flattened().iter().map(|&i| rim[i].corner));
        } else {
            // Every triangulation would double an edge that is there. A fan about a new vertex cannot.
            for (post, next) in rim.iter().zip(rim.iter().cycle().skip(1)) {
                faces.push([post.vertex, next.vertex, points.len() as u32]);
                corners.extend([post.corner, next.corner, rim[0].corner]);
            }
            centres.push(Blend::between(rim[0].vertex, rim[rim.len() / 2].vertex));
            points.push((outline.iter().sum::<DVec3>() / rim.len() as f64).as_vec3());
        }
    }
    let mut edited = Edited::from(extended(mesh, (points, faces), old_counts, &centres, &corners)?);
    let guessed = mesh.attributes().iter().filter(|found| found.domain() != Domain::Vertex);
    let guessed: Vec<_> = guessed
        .filter(|found| !["polygon", "source_face", super::SELECTION].contains(&found.name()))
        .map(|found| found.id().to_string())
        .collect();
    edited = edited.warning(guessed.len().min(corners.len()), |_| {
        format!(
            "the new faces have no values of their own for {}, and got those at the rim",
            guessed.join(", ")
        )
    });
    let uses = edge_uses(edited.mesh.topology());
    let open = uses.iter().filter(|edge| edge.faces == 1).count();
    let skipped: usize = rims.iter().map(Vec::len).filter(|&length| length > most_edges).sum();
    Ok(edited.warning(open.saturating_sub(skipped), |open| {
        format!("{open} boundary edges are left, on lone faces or on fins: try `clean fins=true min_faces=2` first")
    }))
}

fn extended(
    old: &Mesh,
    (points, faces): (Vec<Vec3>, Vec<[u32; 3]>),
    [old_vertices, old_faces]: [usize; 2],
    centres: &[Blend],
    corners: &[u32],
) -> Result<Mesh> {
    if corners.is_empty() {
        return Ok(old.clone());
    }
    let corner = |at: usize| at.checked_sub(3 * old_faces).map_or(at as u32, |new| corners[new]);
    let origins = Origins {
        vertex: &|vertex| {
            vertex.checked_sub(old_vertices).map_or(Blend::of(vertex as u32), |new| centres[new])
        },
        face: &|face| corner(3 * face) / 3,
        corner: &|at| Blend::of(corner(at)),
        renumbers: [false, false],
    };
    rebuilt(old, points, faces, origins)
}

/// The cycles of boundary edges. None passes a vertex twice.
fn rims(mesh: &Mesh) -> Vec<Vec<Post>> {
    let (topology, uses) = (mesh.topology(), edge_uses(mesh.topology()));
    let vertex_of = |corner: u32| topology.faces().as_flattened()[corner as usize];
    let is_open = |&(side, edge): &(u32, &u32)| {
        uses[(edge >> 1) as usize].faces == 1 && !has_repeats(&topology.faces()[side as usize / 3])
    };
    let sides: Vec<_> = (0..)
        .zip(topology.face_edges().as_flattened())
        .filter(is_open)
        .map(|found| found.0)
        .collect();
    // From each vertex: the side, and its corners here and there. The way against a face comes last.
    let mut exits = Map::<u32, Vec<[u32; 3]>>::default();
    let along = sides.iter().map(|&side| [side, side, next_corner(side)]);
    for exit in along.clone().chain(along.map(|[side, here, there]| [side, there, here])) {
        exits.entry(vertex_of(exit[1])).or_default().push(exit);
    }
    let (mut rims, mut used) = (Vec::new(), Set::default());
    for &start in &sides {
        let (mut path, mut places, mut vertex) =
            (Vec::<(Post, bool)>::new(), Map::default(), vertex_of(start));
        loop {
            if let Some(&place) = places.get(&vertex) {
                let cycle = path.split_off(place);
                cycle.iter().for_each(|(post, _)| _ = places.remove(&post.vertex));
                let mut rim: Vec<_> = cycle.iter().map(|step| step.0).collect();
                if 2 * cycle.iter().filter(|step| step.1).count() > cycle.len() {
                    rim.reverse();
                }
                rims.push(rim);
            }
            let mut unused = std::iter::from_fn(|| exits.get_mut(&vertex)?.pop());
            if let Some([side, here, there]) = unused.find(|exit| used.insert(exit[0])) {
                places.insert(vertex, path.len());
                path.push((Post { vertex, corner: here }, here == side));
                vertex = vertex_of(there);
            } else if let Some((post, _)) = path.pop() {
                places.remove(&post.vertex);
                vertex = post.vertex;
            } else {
                break;
            }
        }
    }
    rims
}

fn flattened(outline: &[DVec3], is_free: impl Fn(usize, usize) -> bool) -> Option<Vec<[usize; 3]>> {
    let mut patch = Vec::new();
    cut_polygon(outline, |face| patch.push(face));
    patch.iter().all(|&[i, j, k]| is_free(i, j) && is_free(j, k) && is_free(k, i)).then_some(patch)
}

/// `beside` has the normal of the face at each edge of the rim.
fn least_bent(
    outline: &[DVec3],
    beside: &[DVec3],
    is_free: impl Fn(usize, usize) -> bool,
) -> Option<Vec<[usize; 3]>> {
    /// The best way to fill from one vertex to a later one, and its face on the edge between them.
    #[derive(Clone, Copy)]
    struct Span {
        cost: f64,
        apex: usize,
        normal: DVec3,
        /// Of bending at that edge.
        weight: f64,
    }
    let n = outline.len();
    let length = |i: usize, j: usize| outline[i].distance(outline[j]);
    let mut spans =
        vec![Span { cost: f64::INFINITY, apex: 0, normal: DVec3::ZERO, weight: 0.0 }; n * n];
    for i in 0..n - 1 {
        spans[i * n + i + 1] =
            Span { cost: 0.0, apex: 0, normal: beside[i], weight: RIM_WEIGHT * length(i, i + 1) };
    }
    for (i, j) in (2..n)
        .flat_map(|width| (0..n - width).map(move |i| (i, i + width)))
        .filter(|&(i, j)| is_free(i, j))
    {
        let weight = length(i, j);
        for apex in i + 1..j {
            let normal =
                (outline[apex] - outline[i]).cross(outline[j] - outline[i]).normalize_or_zero();
            let bend = |span: &Span| span.cost + span.weight * (1.0 - span.normal.dot(normal));
            let closing =
                if j - i == n - 1 { RIM_WEIGHT * (1.0 - beside[n - 1].dot(normal)) } else { 0.0 };
            let cost = bend(&spans[i * n + apex])
                + bend(&spans[apex * n + j])
                + (LENGTH_WEIGHT + closing) * weight;
            if cost < spans[i * n + j].cost {
                spans[i * n + j] = Span { cost, apex, normal, weight };
            }
        }
    }
    let (mut patch, mut open) = (Vec::new(), vec![(0, n - 1)]);
    while let Some((i, j)) = open.pop() {
        let Span { apex, .. } = Some(spans[i * n + j]).filter(|span| span.cost.is_finite())?;
        if j - i > 1 {
            patch.push([i, apex, j]);
            open.extend([(i, apex), (apex, j)]);
        }
    }
    Some(patch)
}
