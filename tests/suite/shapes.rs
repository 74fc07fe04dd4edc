//! Surfaces whose geometry is known in closed form.

use std::collections::HashMap;
use std::f64::consts::TAU;

use meshlens::glam::DVec3;
use meshlens::mesh::Mesh;

fn mesh_of(points: impl IntoIterator<Item = DVec3>, faces: Vec<[u32; 3]>) -> Mesh {
    Mesh::new(points.into_iter().map(|point| point.as_vec3().to_array()).collect(), faces).unwrap()
}

/// An octahedron whose faces are quartered `levels` times, on a sphere about the origin.
pub fn sphere(radius: f64, levels: usize) -> Mesh {
    let mut points = vec![DVec3::X, DVec3::Y, -DVec3::X, -DVec3::Y, DVec3::Z, -DVec3::Z];
    let mut faces: Vec<_> =
        (0..4).flat_map(|i| [[i, (i + 1) % 4, 4], [(i + 1) % 4, i, 5]]).collect();
    for _ in 0..levels {
        let mut middles = HashMap::new();
        let quarter = |[a, b, c]: [u32; 3]| {
            let [ab, bc, ca] = [(a, b), (b, c), (c, a)].map(|(p, q)| {
                *middles.entry((p.min(q), p.max(q))).or_insert_with(|| {
                    points.push((points[p as usize] + points[q as usize]).normalize());
                    points.len() as u32 - 1
                })
            });
            [[a, ab, ca], [b, bc, ab], [c, ca, bc], [ab, bc, ca]]
        };
        faces = faces.into_iter().flat_map(quarter).collect();
    }
    mesh_of(points.into_iter().map(|point| radius * point), faces)
}

/// Vertex `i * columns + j` is at `place(i, j)`. If closed, both directions wrap around.
pub fn grid([rows, columns]: [u32; 2], is_closed: bool, place: impl Fn(f64, f64) -> DVec3) -> Mesh {
    let (vertex, open) = (|i: u32, j: u32| i % rows * columns + j % columns, u32::from(!is_closed));
    let cells = (0..rows - open).flat_map(|i| (0..columns - open).map(move |j| (i, j)));
    let faces = cells.flat_map(|(i, j)| {
        let [a, b, c, d] = [vertex(i, j), vertex(i + 1, j), vertex(i + 1, j + 1), vertex(i, j + 1)];
        [[a, b, c], [a, c, d]]
    });
    let points = (0..rows * columns).map(|v| place((v / columns).into(), (v % columns).into()));
    mesh_of(points, faces.collect())
}

/// Unit squares in the plane z = 0, facing +z.
pub fn plane(side: u32) -> Mesh {
    grid([side, side], false, |x, y| DVec3::new(x, y, 0.0))
}

/// A tube of radius 1 around a circle of radius 3 in the plane z = 0.
pub fn torus() -> Mesh {
    grid([150, 60], true, |i, j| {
        let (u, v) = (TAU * i / 150.0, TAU * j / 60.0);
        DVec3::new(u.cos(), u.sin(), 0.0) * (3.0 + v.cos()) + DVec3::Z * v.sin()
    })
}

fn ring(count: u32) -> impl Iterator<Item = DVec3> {
    let angles = (0..count).map(move |i| TAU * f64::from(i) / f64::from(count));
    angles.map(|angle| DVec3::new(angle.cos(), angle.sin(), 0.0))
}

/// A flat unit disc of `spokes` faces around vertex 0.
pub fn wheel(spokes: u32) -> Mesh {
    let faces = (0..spokes).map(|i| [0, 1 + i, 1 + (i + 1) % spokes]).collect();
    mesh_of([DVec3::ZERO].into_iter().chain(ring(spokes)), faces)
}

/// `pages` faces that all share the edge from vertex 0 to vertex 1.
pub fn book(pages: u32) -> Mesh {
    let faces = (0..pages).map(|i| [0, 1, 2 + i]).collect();
    mesh_of([DVec3::ZERO, DVec3::Z].into_iter().chain(ring(pages)), faces)
}

/// A cylinder of radius 5 and height 100 as CAD programs export it: each face is a sliver.
pub fn rod(sides: u32) -> Mesh {
    let rims = [0.0, 100.0].map(|z| ring(sides).map(move |point| 5.0 * point + z * DVec3::Z));
    let faces = (0..sides).flat_map(|i| {
        let (j, n) = ((i + 1) % sides, sides);
        [[i, j, j + n], [i, j + n, i + n], [j, i, 2 * n], [i + n, j + n, 2 * n + 1]]
    });
    mesh_of(rims.into_iter().flatten().chain([DVec3::ZERO, 100.0 * DVec3::Z]), faces.collect())
}

/// A unit square that is cut into so many strips.
pub fn ladder(strips: u32) -> Mesh {
    grid([strips + 1, 2], false, |x, y| DVec3::new(x / f64::from(strips), y, 0.0))
}

/// A fan of slivers from the unit circle up to a tip, and another that closes it.
pub fn cone(sides: u32, height: f64) -> Mesh {
    let faces = (0..sides).map(|i| (i, (i + 1) % sides));
    let faces = faces.flat_map(|(i, j)| [[i, j, sides], [j, i, sides + 1]]);
    mesh_of(ring(sides).chain([height * DVec3::Z, DVec3::ZERO]), faces.collect())
}
