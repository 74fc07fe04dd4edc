//! Before and after a mesh is laid flat: cutting it into discs, and putting those side by side.

mod cuts;
mod packing;

use glam::{DVec2, DVec3, Vec2};

use super::{NONE, SELECTION, Selection, counted};
use crate::compute::Job;
use crate::domain::plural;
use crate::mesh::{Attribute, Domain, Mesh, Query};
use crate::{Error, Finding, Result};
use cuts::{CutSurface, Part};

/// Of the parts that cannot be laid flat, so many are named.
const MOST_NAMED: usize = 8;

pub struct Charts {
    /// The parts that are discs, each about its first vertex.
    pub discs: Mesh,
    /// Why each of the others is none.
    pub refusals: Vec<Finding>,
    /// For each corner of the mesh, its vertex in `discs`, or `NONE`.
    corners: Vec<u32>,
    /// For each of those vertices, its disc and its vertex in the mesh.
    owners: Vec<(usize, u32)>,
    disc_count: usize,
}

impl Charts {
    /// Cuts along the selected edges, and along those that are not between two faces of one winding.
    pub fn new(job: &mut Job, mesh: &Mesh, cuts_more: bool) -> Result<Self> {
        mesh.check_finite(job)?;
        let (joined, points) = (mesh.joined_topology(job)?, mesh.points()?);
        let mut is_cut = vec![false; mesh.count(Domain::Corner)];
        if let Some(selected) = mesh.get(Domain::Edge, SELECTION) {
            let (flags, sides) = (
                Selection::where_not_zero(job, selected)?.flags,
                mesh.topology().items(job, Query::FE)?,
            );
            let flags = flags.host::<u32>()?;
            is_cut =
                sides.host::<u32>()?.iter().map(|&side| flags[side as usize >> 1] != 0).collect();
        }
        let mut surface = CutSurface::new(job, &joined, &is_cut)?;
        if cuts_more && surface.parts.iter().any(|part| !part.is_disc()) {
            surface.cut_open(job, |vertex| points.at(vertex), &mut is_cut)?;
            surface = CutSurface::new(job, &joined, &is_cut)?;
        }

        let (mut numbers, mut origins) = (vec![NONE; surface.parts.len()], Vec::<DVec3>::new());
        let (mut places, mut owners, mut positions) =
            (vec![NONE; surface.sources.len()], Vec::new(), Vec::new());
        for (vertex, &source) in surface.sources.iter().enumerate() {
            let part = surface.part_of[vertex] as usize;
            if !surface.parts[part].is_disc() {
                continue;
            }
            if numbers[part] == NONE {
                numbers[part] = origins.len() as u32;
                origins.push(points.at(source));
            }
            places[vertex] = owners.len() as u32;
            owners.push((numbers[part] as usize, source));
            positions
                .push((points.at(source) - origins[numbers[part] as usize]).as_vec3().to_array());
        }
        let mut corners = vec![NONE; is_cut.len()];
        let mut faces = Vec::new();
        for (face, &source) in surface.topology.faces().iter().zip(&surface.source_faces) {
            let face = face.map(|vertex| places[vertex as usize]);
            corners[3 * source as usize..][..3].copy_from_slice(&face);
            faces.extend((face[0] != NONE).then_some(face));
        }
        let others = Vec::from_iter(surface.parts.iter().filter(|part| !part.is_disc()));
        let mut refusals =
            Vec::from_iter(others.iter().take(MOST_NAMED).map(|part| refusal(part, cuts_more)));
        refusals.extend(
            (others.len() > MOST_NAMED)
                .then(|| format!("{} more parts are not discs", others.len() - MOST_NAMED).into()),
        );
        Ok(Self {
            discs: Mesh::new(positions, faces)?,
            refusals,
            corners,
            owners,
            disc_count: origins.len(),
        })
    }

    /// An error of a kernel that ran on the discs, with an element that the user knows.
    pub fn in_terms_of_the_mesh(&self, error: Error) -> Error {
        let Error::Check(Finding { element: Some((Domain::Vertex, own)), .. }) = error else {
            return error;
        };
        let vertex = self.owners[own as usize].1;
        let message = format!(
            "the faces near vertex {vertex} are too degenerate to be laid flat: run `clean` or `remesh` first"
        );
        Error::Check(Finding::at(Domain::Vertex, vertex, message))
    }

    /// The texture coordinates of `mesh`, from the `places` of the discs' vertices. They are on its
    /// corners only if some vertex needs two. A part that is no disc keeps those that it had.
    pub fn packed(&self, mesh: &Mesh, places: &[Vec2]) -> Result<Attribute> {
        let (points, faces) = (self.discs.points()?, self.discs.topology().faces());
        let mut discs = vec![packing::Disc::default(); self.disc_count];
        for (&(disc, _), place) in self.owners.iter().zip(places) {
            discs[disc].points.push(place.as_dvec2());
        }
        for face in faces {
            let ([a, b, c], [p, q, r]) =
                (face.map(|v| points.at(v)), face.map(|v| places[v as usize].as_dvec2()));
            let disc = &mut discs[self.owners[face[0] as usize].0];
            disc.surface_area += (b - a).cross(c - a).length();
            disc.flat_area += (q - p).perp_dot(r - p).abs();
        }
        let motions = packing::side_by_side(&discs);
        let place = |own: u32| {
            let moved = motions[self.owners[own as usize].0]
                .transform_point2(places[own as usize].as_dvec2());
            moved.clamp(DVec2::ZERO, DVec2::ONE).as_vec2()
        };
        let vertices = mesh.topology().faces().as_flattened();
        let old = |domain| mesh.get(domain, "uv").and_then(|found| found.values::<Vec2>().ok());
        let (of_corners, of_vertices) = (old(Domain::Corner), old(Domain::Vertex));
        let mut shared =
            of_vertices.map_or_else(|| vec![Vec2::ZERO; mesh.count(Domain::Vertex)], <[_]>::to_vec);
        for (&vertex, &own) in vertices.iter().zip(&self.corners).filter(|pair| *pair.1 != NONE) {
            shared[vertex as usize] = place(own);
        }
        let at_corner = |(corner, (&vertex, &own)): (usize, (&u32, &u32))| match (own, of_corners) {
            (NONE, Some(old)) => old[corner],
            (NONE, None) => of_vertices.unwrap_or(&shared)[vertex as usize],
            _ => place(own),
        };
        let all = Vec::from_iter(vertices.iter().zip(&self.corners).enumerate().map(at_corner));
        Ok(match vertices.iter().zip(&all).all(|(&vertex, uv)| shared[vertex as usize] == *uv) {
            true => Attribute::new(Domain::Vertex, "uv", shared),
            false => Attribute::new(Domain::Corner, "uv", all),
        })
    }
}

/// How many faces of the charts `uv` turns over, and the first. Those without area do not count.
pub fn count_flipped(mesh: &Mesh, uv: &Attribute, charts: &Charts) -> Result<Option<(usize, u32)>> {
    let (points, places, faces) = (mesh.points()?, uv.values::<Vec2>()?, mesh.topology().faces());
    let is_flipped = |&face: &usize| {
        let at = |i: usize| {
            if uv.domain() == Domain::Corner { 3 * face + i } else { faces[face][i] as usize }
        };
        let ([p, q, r], [a, b, c]) =
            ([0, 1, 2].map(|i| places[at(i)].as_dvec2()), faces[face].map(|v| points.at(v)));
        let longest = a.distance_squared(b).max(b.distance_squared(c)).max(c.distance_squared(a));
        (q - p).perp_dot(r - p) < 0.0 && (b - a).cross(c - a).length() > 1e-5 * longest
    };
    let mut flipped =
        (0..faces.len()).filter(|face| charts.corners[3 * face] != NONE).filter(is_flipped);
    Ok(flipped.next().map(|first| (1 + flipped.count(), first as u32)))
}

fn refusal(part: &Part, was_cut: bool) -> Finding {
    let (borders, handles) = (part.borders, part.handles());
    let cure = match (borders, handles) {
        _ if was_cut || !part.is_manifold => {
            "is not manifold: run `split_nonmanifold` or `clean` first".into()
        }
        (0, 0) => "is closed: select a path of two or more edges to cut it open".into(),
        (_, 0) => format!(
            "has {borders} borders: select paths of edges that join them into one, or run `fill_holes`"
        ),
        _ => format!(
            "has {} and {}: select two loops of edges for each handle, one around it and one along it, and paths that join all cuts and borders",
            plural(handles, "handle"),
            plural(borders, "border")
        ),
    };
    let (face, size) = (part.first_face, counted(part.faces, Domain::Face));
    let advice = if was_cut || !part.is_manifold { "" } else { ". `cut=true` makes such cuts" };
    Finding::at(
        Domain::Face,
        face,
        format!("the part of {size} with face {face} cannot be laid flat, as it {cure}{advice}"),
    )
}
