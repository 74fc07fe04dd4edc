//! Closing holes with faces that are wound as those around them.

mod patch;
mod rims;

use glam::{DVec3, Vec3};
use rims::{Post, rims};

use super::carry::{Blend, Origins, rebuilt};

use super::{Cleaning, Edited, SELECTION, Set, clean, counted, edge_key, finite_points, orient};
use crate::Result;
use crate::compute::Progress;
use crate::mesh::{Domain, Mesh, edge_uses};

/// Those of up to `most_edges`. New vertices and faces come last.
pub fn fill_holes(mesh: &Mesh, most_edges: usize, progress: &Progress) -> Result<Edited> {
    let mut filling = Filling::new(mesh)?;
    let rims = rims(mesh);
    let holes: Vec<_> = rims.iter().filter(|rim| rim.len() <= most_edges).collect();
    for (done, rim) in holes.iter().enumerate() {
        progress.report("filling holes", done, holes.len())?;
        filling.close(rim);
    }
    let faces = counted(filling.corners.len() / 3, Domain::Face);
    let note = match holes.len() {
        0 if rims.is_empty() => "no hole to fill".into(),
        0 => format!("no hole has as few as {}", counted(most_edges, Domain::Edge)),
        1 => format!("filled 1 hole with {faces}"),
        count => format!("filled {count} holes with {faces}"),
    };
    let mut edited = Edited::noted(filling.finish()?, note);
    if !holes.is_empty() {
        edited.warnings.extend(guessed_values(mesh));
    }
    let left = edges_on_no_rim(mesh, &rims);
    Ok(edited.warning(left, |left| advice(mesh, left)))
}

/// A mesh, and what has been added to it so far.
struct Filling<'a> {
    old: &'a Mesh,
    points: Vec<Vec3>,
    faces: Vec<[u32; 3]>,
    /// Where each new vertex, and each new corner, takes its values from.
    centres: Vec<Blend>,
    corners: Vec<u32>,
    /// The edges of the patches, which no later one may have too.
    edges: Set<[u32; 2]>,
}

impl<'a> Filling<'a> {
    fn new(old: &'a Mesh) -> Result<Self> {
        Ok(Self {
            old,
            points: finite_points(old)?.to_vec(),
            faces: old.topology().faces().to_vec(),
            centres: Vec::new(),
            corners: Vec::new(),
            edges: Set::default(),
        })
    }

    fn close(&mut self, rim: &[Post]) {
        let point = |vertex: u32| self.points[vertex as usize].as_dvec3();
        let outline: Vec<_> = rim.iter().map(|post| point(post.vertex)).collect();
        let edge = |i: usize, j: usize| edge_key([rim[i].vertex, rim[j].vertex]);
        let is_free = |i: usize, j: usize| {
            let [a, b] = edge(i, j);
            let is_on_rim = i.abs_diff(j) == 1 || i.abs_diff(j) == rim.len() - 1;
            is_on_rim
                || self.old.topology().find_edge(a, b).is_none() && !self.edges.contains(&[a, b])
        };
        let normal_beside = |i: usize| {
            let sum: DVec3 = self.faces[rim[i].corner as usize / 3].into_iter().map(point).sum();
            let [a, b] = [outline[i], outline[(i + 1) % rim.len()]];
            (a - b).cross(sum - a - 2.0 * b).normalize_or_zero()
        };
        let centre = (outline.iter().sum::<DVec3>() / rim.len() as f64).as_vec3();
        let is_no_worse_than_fan = |faces: &Vec<[usize; 3]>| {
            faces.iter().all(|&face| patch::has_area(&outline, face))
                || !patch::can_fan(&outline, centre.as_dvec3())
        };
        match patch::triangulate(&outline, normal_beside, is_free).filter(is_no_worse_than_fan) {
            Some(faces) => {
                for face @ [i, j, k] in faces {
                    self.edges.extend([edge(i, j), edge(j, k), edge(k, i)]);
                    self.faces.push(face.map(|place| rim[place].vertex));
                    self.corners.extend(face.map(|place| rim[place].corner));
                }
            }
            None => self.add_fan(rim, centre),
        }
    }

    /// About a new vertex, it can double no edge that is there.
    fn add_fan(&mut self, rim: &[Post], centre: Vec3) {
        for (post, next) in rim.iter().zip(rim.iter().cycle().skip(1)) {
            self.faces.push([post.vertex, next.vertex, self.points.len() as u32]);
            self.corners.extend([post.corner, next.corner, rim[0].corner]);
        }
        self.centres.push(Blend::between(rim[0].vertex, rim[rim.len() / 2].vertex));
        self.points.push(centre);
    }

    fn finish(self) -> Result<Mesh> {
        let Self { old, points, faces, centres, corners, .. } = self;
        if corners.is_empty() {
            return Ok(old.clone());
        }
        let [old_vertices, old_corners] =
            [Domain::Vertex, Domain::Corner].map(|domain| old.count(domain));
        let corner = |at: usize| at.checked_sub(old_corners).map_or(at as u32, |new| corners[new]);
        let origins = Origins {
            vertex: &|vertex| {
                vertex
                    .checked_sub(old_vertices)
                    .map_or(Blend::of(vertex as u32), |new| centres[new])
            },
            face: &|face| corner(3 * face) / 3,
            corner: &|at| Blend::of(corner(at)),
            renumbers: [false, false],
        };
        rebuilt(old, points, faces, origins)
    }
}

fn guessed_values(mesh: &Mesh) -> Option<String> {
    let guessed: Vec<_> = mesh
        .attributes()
        .iter()
        .filter(|found| found.domain() != Domain::Vertex)
        .filter(|found| !["polygon", "source_face", SELECTION].contains(&found.name()))
        .map(|found| found.id().to_string())
        .collect();
    let names = guessed.join(", ");
    (!guessed.is_empty()).then(|| {
        format!("the new faces have no values of their own for {names}, and got those at the rim")
    })
}

fn edges_on_no_rim(mesh: &Mesh, rims: &[Vec<Post>]) -> usize {
    let boundary = edge_uses(mesh.topology()).iter().filter(|edge| edge.faces == 1).count();
    boundary - rims.iter().map(Vec::len).sum::<usize>()
}

/// Each remedy is tried, so that none is named that would not help.
fn advice(mesh: &Mesh, left: usize) -> String {
    let cleaning = Cleaning {
        degenerate: true,
        duplicate: true,
        unreferenced: true,
        fins: true,
        least_faces: 2,
    };
    let left_after = |remedy: Result<Edited>| {
        remedy.map_or(left, |Edited { mesh, .. }| edges_on_no_rim(&mesh, &rims(&mesh)))
    };
    let by_orienting = (left_after(orient(mesh, false)), "orient");
    let by_cleaning = (left_after(clean(mesh, &cleaning)), "clean fins=true min_faces=2");
    let (fewest, remedy) = by_orienting.min(by_cleaning);
    let edges = if left == 1 { "edge is" } else { "edges are" };
    let found = format!("{left} boundary {edges} left open");
    if fewest < left {
        format!("{found}: run `{remedy}` first, which brings that to {fewest}")
    } else {
        format!(
            "{found}, on lone faces or on rims that break off or change direction: \
             `select_health line=boundary_loops` shows where"
        )
    }
}
