//! Building a surface out of closed rings of points.

use meshlens::glam::DVec3;
use meshlens::mesh::Mesh;

#[derive(Default)]
pub struct Surface {
    pub points: Vec<DVec3>,
    pub faces: Vec<[u32; 3]>,
    /// The latest ring: each vertex with its place along it, from 0 to 1.
    ring: Vec<(u32, f64)>,
}

impl Surface {
    pub fn add_point(&mut self, point: DVec3) -> u32 {
        self.points.push(point);
        self.points.len() as u32 - 1
    }

    /// Adds a ring of `count` points, shifted along by `shift` of their spacing, and joins it to
    /// the ring before. A ring of one point closes the surface.
    pub fn add_ring(
        &mut self,
        count: usize,
        shift: f64,
        point: impl Fn(f64) -> DVec3,
    ) -> Vec<(u32, f64)> {
        let places = (0..count).map(|i| (i as f64 + shift) / count as f64);
        let ring: Vec<_> = places.map(|place| (self.add_point(point(place)), place)).collect();
        self.join(ring.clone());
        ring
    }

    /// Zips the latest ring to `next`, always advancing along the one that lags.
    pub fn join(&mut self, next: Vec<(u32, f64)>) {
        let last = std::mem::replace(&mut self.ring, next.clone());
        if last.is_empty() {
            return;
        }
        let vertex = |ring: &[(u32, f64)], i: usize| ring[i % ring.len()].0;
        let middle = |ring: &[(u32, f64)], i: usize| match ring.len() {
            count if count > 1 && i < count => ring[i].1 + 0.5 / count as f64,
            _ => f64::INFINITY,
        };
        let (mut i, mut j) = (0, 0);
        while middle(&last, i).min(middle(&next, j)).is_finite() {
            let (a, b) = (vertex(&last, i), vertex(&next, j));
            if middle(&last, i) <= middle(&next, j) {
                i += 1;
                self.faces.push([a, vertex(&last, i), b]);
            } else {
                j += 1;
                self.faces.push([a, vertex(&next, j), b]);
            }
        }
    }

    pub fn into_mesh(self) -> meshlens::Result<Mesh> {
        Mesh::new(self.points.iter().map(|point| point.as_vec3().to_array()).collect(), self.faces)
    }
}
