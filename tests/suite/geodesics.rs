//! `geodesic`.

use std::f64::consts::TAU;

use meshlens::compute::Job;
use meshlens::glam::DVec3;
use meshlens::mesh::{Attribute, Domain, Mesh};

use crate::shapes::{grid, plane, rod, sphere};
use crate::support::*;

with_each_method!(
    geodesics_are_near_exact,
    geodesics_cross_obtuse_faces,
    geodesics_reach_just_what_is_connected,
    geodesics_wind_around_a_rod_of_slivers
);

fn geodesics_are_near_exact(job: &mut Job) {
    let mut mean_error = |mesh: &Mesh, source: &str, exact: &dyn Fn(DVec3) -> f64| {
        let found = floats(&run(job, mesh, &format!("geodesic {source}")), "geodesic");
        let error =
            |(point, found): (DVec3, &f64)| (found - exact(point)).abs() / exact(point).max(1e-6);
        points(mesh).into_iter().zip(&found).map(error).sum::<f64>() / found.len() as f64
    };
    assert!(
        mean_error(&sphere(2.0, 4), "source=4", &|p| 2.0 * (p.z / 2.0).clamp(-1.0, 1.0).acos())
            < 0.005
    );
    assert!(mean_error(&plane(40), "source=39", &|p| p.distance(DVec3::Y * 39.0)) < 1e-5);
    let rolled = grid([50, 30], false, |i, j| {
        DVec3::new(10.0 * (i / 10.0).sin(), j, 10.0 * (i / 10.0).cos())
    });
    assert!(
        mean_error(&rolled, "", &|p| (10.0 * (p.x.atan2(p.z) + 1.0).rem_euclid(TAU) - 10.0)
            .hypot(p.y))
            < 0.005
    );

    let mut flat = plane(40);
    let ends = (0..1600).map(|v| i32::from(v == 0 || v == 1599)).collect();
    flat.insert(Attribute::new(Domain::Vertex, "selection", ends)).unwrap();
    assert!(
        mean_error(&flat, "", &|p| p.length().min(p.distance(DVec3::new(39., 39., 0.)))) < 0.005
    );

    assert_eq!(
        values::<f32>(&run(job, &cloud(2), "geodesic source=1"), "geodesic"),
        [f32::INFINITY, 0.0]
    );
    assert_mentions(&refusal(job, &cloud(2), "geodesic source=2"), &["no vertex 2"]);
}

fn geodesics_cross_obtuse_faces(job: &mut Job) {
    let sheared = grid([25, 25], false, |x, y| DVec3::new(x - 3.0 * y, y, 0.0));
    let flattened = grid([25, 25], false, |x, y| DVec3::new(x + y / 2.0, y / 8.0, 0.0));
    for (sheet, source) in [(case("obtuse.obj"), 14), (sheared, 312), (flattened, 312)] {
        let found = floats(&run(job, &sheet, &format!("geodesic source={source}")), "geodesic");
        let points = points(&sheet);
        for (point, found) in points.iter().zip(found) {
            let straight = point.distance(points[source]);
            assert_near(found, straight, 0.01 * straight);
        }
    }
    // A tube whose rows are turned against each other. Unrolled, it is flat.
    let on_tube = |i: f64, j: f64| {
        let angle = TAU * (i + 5.0 * j).rem_euclid(512.0) / 512.0;
        DVec3::new(angle.cos(), angle.sin(), j / 60.0)
    };
    let tube = edited(&grid([513, 24], false, on_tube), &["weld"]);
    for (point, found) in points(&tube).iter().zip(floats(&run(job, &tube, "geodesic"), "geodesic"))
    {
        let unrolled = point.y.atan2(point.x).hypot(point.z);
        assert_near(found, unrolled, 0.03 * unrolled);
    }
}

fn geodesics_reach_just_what_is_connected(job: &mut Job) {
    for mesh in dirty_meshes(20) {
        let (points, edges) = (points(&mesh), edges_of(&mesh));
        let mut along_edges = vec![f64::INFINITY; points.len()];
        along_edges[0] = 0.0;
        for _ in 0..40 {
            for [a, b] in edges
                .iter()
                .flat_map(|&[a, b]| [[a, b], [b, a]])
                .map(|ends| ends.map(|end| end as usize))
            {
                along_edges[b] = along_edges[b].min(along_edges[a] + points[a].distance(points[b]));
            }
        }
        for (found, bound) in
            floats(&run(job, &mesh, "geodesic"), "geodesic").into_iter().zip(along_edges)
        {
            assert!(
                found.is_finite() == bound.is_finite()
                    && (0.0..=bound * 1.000_001).contains(&found),
                "{found}, {bound}"
            );
        }
    }
}

fn geodesics_wind_around_a_rod_of_slivers(job: &mut Job) {
    let capped = rod(600);
    let sides =
        capped.topology().faces().iter().filter(|face| face.iter().all(|&vertex| vertex < 1200));
    let tube = with_faces(&capped, sides.copied().collect());
    let found = floats(&run(job, &tube, "geodesic"), "geodesic");
    for (point, found) in points(&tube).iter().zip(found).take(1200) {
        let unrolled = (5.0 * point.y.atan2(point.x)).hypot(point.z);
        assert_near(found, unrolled, 1e-3 * unrolled);
    }
}
