//! Bringing normals back in line with a surface that has changed.

use glam::{DVec3, Vec3};
use rayon::prelude::*;

use crate::compute::Job;
use crate::mesh::{Attribute, Domain, Mesh};
use crate::{Result, error::refuse};

/// Old normals that agree to one part in so many count as one.
const RESOLUTION: f32 = 1000.0;

/// The corners at a vertex that shared a normal share the new one, also across a seam, so that what
/// was smooth stays smooth and what was sharp stays sharp. Faces count by their angles. Where there
/// is no face with area, a normal stays as it is.
pub fn refitted_normals(job: &mut Job, mesh: &Mesh, normals: &Attribute) -> Result<Attribute> {
    let (old, domain) = (normals.values::<Vec3>()?, normals.domain());
    let (points, joined) = (mesh.points()?, mesh.joined_topology(job)?);
    let (corners, faces) = (mesh.topology().faces().as_flattened(), mesh.topology().faces());
    let joined = joined.faces().as_flattened();
    let element: &(dyn Fn(usize) -> usize + Sync) = match domain {
        Domain::Vertex => &|corner| corners[corner] as usize,
        Domain::Face => &|corner| corner / 3,
        Domain::Corner => &|corner| corner,
        Domain::Edge => refuse!("{} is on edges, where no normal is defined", normals.id()),
    };
    let weighted = |corner: usize| {
        let [a, b, c] = [0, 1, 2].map(|i| points.at(faces[corner / 3][(corner + i) % 3]));
        let normal = (b - a).cross(c - a);
        normal.normalize_or_zero() * normal.length().atan2((b - a).dot(c - a))
    };
    let key = |corner: usize| {
        // A face that was turned over still has its old normal.
        let old = old[element(corner)].normalize_or_zero();
        let is_against = domain == Domain::Corner && old.as_dvec3().dot(weighted(corner)) < 0.0;
        let direction = (old * if is_against { -RESOLUTION } else { RESOLUTION }).round();
        let place = match domain {
            Domain::Face => (corner / 3) as u32,
            _ => joined[corner],
        };
        (place, direction.as_i16vec3().to_array(), corner as u32)
    };
    let mut sorted: Vec<_> = (0..corners.len()).into_par_iter().map(key).collect();
    sorted.par_sort_unstable();
    let mut new = old.to_vec();
    for group in sorted.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1)) {
        let members = group.iter().map(|member| member.2 as usize);
        if let Some(normal) = members.clone().map(weighted).sum::<DVec3>().try_normalize() {
            members.for_each(|corner| new[element(corner)] = normal.as_vec3());
        }
    }
    Ok(normals.with_values(domain, new.into()))
}
