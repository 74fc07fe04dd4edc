//! `remesh` and `delaunay`.

use std::f64::consts::PI;

use meshlens::compute::{Backend, Job};
use meshlens::glam::{DVec3, dvec3};
use meshlens::io::Sample;
use meshlens::mesh::{Attribute, Domain, Mesh};

use crate::shapes::{cone, grid, ladder, plane, rod, sphere};
use crate::support::*;

on_both_backends!(
    edges_are_even_and_on_the_old_surface,
    the_default_length_keeps_the_shape,
    slivers_give_the_predicted_count,
    corners_and_tips_stay,
    a_small_hole_stays_round,
    a_zigzag_of_sharp_edges_leaves_no_needle,
    sizing_sets_the_length_at_each_place,
    delaunay_leaves_no_negative_weight,
);

/// In degrees.
fn least_angle(mesh: &Mesh) -> f64 {
    let angles = |&[a, b, c]: &[DVec3; 3]| {
        [(a, b, c), (b, c, a), (c, a, b)].map(|(at, p, q)| (p - at).angle_between(q - at))
    };
    triangles(mesh).iter().flat_map(angles).fold(PI, f64::min).to_degrees()
}

fn edges_are_even_and_on_the_old_surface(job: &mut Job) {
    let old = sphere(1.0, 4);
    let ball = run(job, &old, "remesh length=0.1");
    let lengths = ball.measures().unwrap().edge_length.unwrap();
    assert!(
        (lengths.mean - 0.1).abs() < 0.01 && lengths.min > 0.05 && lengths.max < 0.16,
        "{lengths:?}"
    );
    assert!(least_angle(&ball) > 30.0, "{}", least_angle(&ball));
    let faces = triangles(&old);
    assert!(points(&ball).into_iter().all(|point| distance_to(&faces, point) < 1e-6));
}

fn the_default_length_keeps_the_shape(job: &mut Job) {
    let gear = Sample::ALL[1].load(&mut Job::new(&Backend::Cpu)).unwrap().mesh;
    for old in [case("rod64.obj"), case("cone.obj"), case("hollow.obj"), gear] {
        let new = run(job, &old, "remesh");
        assert_near(volume(&new) / volume(&old), 1.0, 0.01);
        let [old, new] = [old, new].map(|mesh| mesh.measures().unwrap());
        let height = |found: &meshlens::mesh::Measures| found.bbox_max.unwrap()[2];
        assert_near(height(&new), height(&old), 0.005 * height(&old).abs());
    }
}

fn slivers_give_the_predicted_count(job: &mut Job) {
    for (old, length) in [(rod(400), 2.0), (rod(640), 1.0), (ladder(4000), 0.05)] {
        let new = run(job, &old, &format!("remesh length={length}"));
        let predicted = area(&old) / (3f64.sqrt() / 4.0 * length * length);
        assert_near(new.count(Domain::Face) as f64 / predicted, 1.0, 0.15);
        assert!(least_angle(&new) > 20.0, "{}", least_angle(&new));
    }
    assert_mentions(&refusal(job, &rod(64), "remesh length=1e-6"), &["100000000 at most"]);
}

fn corners_and_tips_stay(job: &mut Job) {
    let roof = grid([5, 4], false, |x, y| dvec3(x, y, (x - 2.0).abs()));
    assert_near(area(&run(job, &roof, "remesh length=0.37")), 12.0 * 2f64.sqrt(), 1e-4);
    assert!(points(&run(job, &cone(32, 2.0), "remesh length=0.2")).contains(&dvec3(0.0, 0.0, 2.0)));
}

fn a_small_hole_stays_round(job: &mut Job) {
    let washer = grid([2, 49], false, |rim, i| {
        let (sine, cosine) = (PI * (i % 48.0) / 24.0).sin_cos();
        dvec3(cosine, sine, 0.0) * (0.1 + 9.9 * rim)
    });
    let new = run(job, &edited(&washer, &["weld"]), "remesh");
    let on_rim = points(&new).iter().filter(|point| point.length() < 0.101).count();
    assert!((8..=16).contains(&on_rim), "{on_rim}");
}

/// As on a coarse model of an animal, a rounded groove runs aslant through long faces.
fn a_zigzag_of_sharp_edges_leaves_no_needle(job: &mut Job) {
    let grooved = grid([13, 15], false, |i, j| {
        let (x, y) = (4.0 * (i - 6.0), j - 7.0);
        dvec3(x, y, (-(x / 14.0).powi(2)).exp() * (y + 0.2 * x).hypot(0.3))
    });
    let angle = least_angle(&run(job, &grooved, "remesh"));
    assert!(angle > 20.0, "{angle}");
}

fn sizing_sets_the_length_at_each_place(job: &mut Job) {
    let wanted = |x: f64| 0.2 + 0.05 * x;
    let sizes = points(&plane(21)).iter().map(|point| wanted(point.x) as f32).collect();
    let old = with(plane(21), Attribute::new(Domain::Vertex, "size", sizes));
    let new = run(job, &old, "remesh sizing=size");
    let places = points(&new);
    for [a, b] in edges_of(&new).into_iter().map(|ends| ends.map(|end| places[end as usize])) {
        assert_near(a.distance(b) / wanted(a.midpoint(b).x), 1.05, 0.55);
    }
    assert_mentions(&refusal(job, &old, "remesh sizing=size length=1"), &["not both"]);
    let flat = run(job, &old, "expr name=size value=position.z");
    assert_mentions(&refusal(job, &flat, "remesh sizing=size"), &["vertex.size", "above zero"]);
}

fn delaunay_leaves_no_negative_weight(job: &mut Job) {
    // Large enough for the CPU to work in blocks.
    let sheared = grid([201, 201], false, |x, y| dvec3(x + 3.25 * y, y, 0.0));
    let flipped = edited(&run(job, &sheared, "delaunay"), &["cotan_weight", "boundary"]);
    let weights = values::<f32>(&flipped, "cotan_weight")
        .into_iter()
        .zip(values::<i32>(&flipped, "edge.boundary"));
    assert!(weights.into_iter().all(|(weight, is_boundary)| weight > -1e-5 || is_boundary == 1));
    assert_near(area(&flipped), 40_000.0, 1e-3);
    assert_near(volume(&run(job, &rod(64), "delaunay")), volume(&rod(64)), 0.01);
}
