//! Subdividing, decimating and remeshing, and what becomes of attributes.

use std::f64::consts::{PI, TAU};

use meshlens::compute::{Backend, Job};
use meshlens::glam::{DVec3, dvec3};
use meshlens::io::Sample;
use meshlens::mesh::{Attribute, Domain, Mesh};

use crate::shapes::{book, grid, plane, sphere, torus, wheel};
use crate::support::*;

const REBUILDS: [&str; 6] = [
    "subdivide",
    "subdivide scheme=loop",
    "decimate",
    "remesh length=0.3",
    "remesh length=1.1",
    "delaunay",
];

#[test]
fn closed_surfaces_stay_closed_and_keep_their_genus() {
    let gear = Sample::ALL[1].load(&mut Job::new(&Backend::Cpu)).unwrap().mesh;
    let coarse_ring = edited(&torus(), &["decimate faces=900"]);
    for (mesh, genus) in [(sphere(1.0, 3), 0), (coarse_ring, 1), (gear, 1)] {
        for operator in REBUILDS.into_iter().chain(["decimate faces=1", "remesh length=50"]) {
            assert_eq!(
                health(&edited(&mesh, &[operator])),
                (vec![("components", 1)], Some(genus)),
                "{operator}"
            );
        }
    }
}

#[test]
fn loop_subdivision_has_the_published_weights() {
    let finer = edited(&sphere(1.0, 0), &["subdivide scheme=loop"]);
    // Valence 4 keeps 1 - 4 · 31/256 of itself; an edge is 3/8 of its ends and 1/8 of two that cancel.
    assert_eq!(
        [points(&finer)[0], points(&finer)[6]],
        [DVec3::X * 132.0 / 256.0, dvec3(0.375, 0.375, 0.0)]
    );
    assert_eq!(points(&edited(&square(), &["subdivide scheme=loop"]))[0], dvec3(-0.75, -0.75, 0.0));
    let twice = edited(&square(), &["subdivide levels=2"]);
    assert_eq!(values::<u32>(&twice, "source_face"), [[0; 16], [1; 16]].concat());
    assert_mentions(
        &refusal(&mut Job::new(&Backend::Cpu), &torus(), "subdivide levels=9"),
        &["100000000 at most"],
    );
    assert_mentions(
        &refusal(&mut Job::new(&Backend::Cpu), &torus(), "remesh length=1e-6"),
        &["100000000 at most"],
    );
}

#[test]
fn decimation_reaches_its_count_and_keeps_the_shape() {
    let ball = edited(&sphere(1.0, 5), &["decimate faces=500"]);
    assert_eq!(ball.count(Domain::Face), 500);
    assert!(points(&ball).iter().all(|point| (point.length() - 1.0).abs() < 0.015));
    let sheet = edited(&plane(30), &["decimate faces=2"]);
    assert!(
        sheet.count(Domain::Face) == 2 && (sheet.measures().unwrap().area - 841.0).abs() < 0.01
    );
}

#[test]
fn remeshing_evens_out_edges_and_keeps_borders_and_creases() {
    let ball = edited(&sphere(1.0, 5), &["remesh length=0.1", "face_quality"]);
    let lengths = ball.measures().unwrap().edge_length.unwrap();
    assert!(
        (lengths.mean - 0.1).abs() < 0.01 && lengths.min > 0.05 && lengths.max < 0.16,
        "{lengths:?}"
    );
    assert!(values::<f32>(&ball, "quality").iter().all(|&quality| quality > 0.6));
    assert!(points(&ball).iter().all(|point| (point.length() - 1.0).abs() < 2e-3));

    let roof = grid([5, 4], false, |x, y| dvec3(x, y, (x - 2.0).abs()));
    let remeshed = edited(&roof, &["remesh length=0.37"]);
    assert!((remeshed.measures().unwrap().area - 12.0 * 2f64.sqrt()).abs() < 1e-4);
}

#[test]
fn delaunay_leaves_no_negative_weight() {
    let sheared = grid([20, 20], false, |x, y| dvec3(x + 3.3 * y, y, 0.0));
    let flipped = edited(&sheared, &["delaunay", "cotan_weight", "boundary"]);
    let weights = values::<f32>(&flipped, "cotan_weight")
        .into_iter()
        .zip(values::<i32>(&flipped, "edge.boundary"));
    assert!(weights.into_iter().all(|(weight, is_boundary)| weight > -1e-5 || is_boundary == 1));
    assert!((flipped.measures().unwrap().area - 361.0).abs() < 1e-3);
}

/// A tube whose u runs from 0 to 1 and jumps back along one seam, with a linear value and labels.
fn textured_tube() -> Mesh {
    let open = grid([25, 12], false, |i, j| {
        dvec3((TAU * (i % 24.0) / 24.0).cos(), (TAU * (i % 24.0) / 24.0).sin(), j / 4.0)
    });
    let uv =
        (0..300).map(|vertex| [(vertex / 12) as f32 / 24.0, (vertex % 12) as f32 / 4.0]).collect();
    let tube = edited(&with(open, Attribute::new(Domain::Vertex, "uv", uv)), &["weld"]);
    let heights: Vec<_> = points(&tube).iter().map(|point| point.z).collect();
    let labels = heights.iter().map(|&z| if z < 1.3 { 3 } else { 8 }).collect();
    with(
        with(tube, Attribute::new(Domain::Vertex, "height", heights)),
        Attribute::new(Domain::Vertex, "label", labels),
    )
}

#[test]
fn values_are_interpolated_and_seams_stay_whole() {
    for operator in REBUILDS.into_iter().chain(["split_edge edge=0", "collapse_edge edge=9"]) {
        let mesh = edited(&textured_tube(), &[operator]);
        let (places, uv) = (points(&mesh), values::<[f32; 2]>(&mesh, "corner.uv"));
        let slack = if operator.contains("loop") { 0.06 } else { 0.02 };
        for (point, (height, label)) in places
            .iter()
            .zip(values::<f64>(&mesh, "height").into_iter().zip(values::<i32>(&mesh, "label")))
        {
            assert!((point.z - height).abs() < slack, "{operator}");
            assert!(label == 3 && point.z < 1.45 || label == 8 && point.z > 1.3, "{operator}");
        }
        for (face, uv) in mesh.topology().faces().iter().zip(uv.chunks(3)) {
            for (point, [u, _]) in face.iter().map(|&vertex| places[vertex as usize]).zip(uv) {
                let turn = (point.y.atan2(point.x) - TAU * f64::from(*u) + PI).rem_euclid(TAU) - PI;
                assert!(turn.abs() < slack && (u - uv[0][0]).abs() < 0.4, "{operator}: {uv:?}");
            }
        }
        // Cut open along its seams, it is still a disc.
        let cut = edited(&mesh, &["dedup"]).measures().unwrap();
        assert_eq!((cut.vertices + cut.faces - cut.edges, cut.components), (1, 1), "{operator}");
    }
}

#[test]
fn a_huge_valence_does_not_hang() {
    for mesh in [wheel(100_000), book(100_000)] {
        for operator in
            ["subdivide scheme=loop", "decimate", "delaunay", "orient", "clean", "split_edge"]
        {
            assert!(edited(&mesh, &[operator]).count(Domain::Face) >= 50_000, "{operator}");
        }
    }
}
