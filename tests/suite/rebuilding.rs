//! What holds for all edits that give a surface other faces, and what becomes of attributes.

use std::collections::BTreeSet;
use std::f64::consts::{PI, TAU};

use meshlens::compute::{Backend, Job, Progress};
use meshlens::glam::{DVec3, dvec3};
use meshlens::io::Sample;
use meshlens::mesh::{Attribute, Domain, Mesh};
use meshlens::ops::Invocation;

use crate::seams::split;
use crate::shapes::{book, cone, grid, ladder, rod, sphere, torus, wheel};
use crate::support::*;

on_both_backends!(
    topology_and_volume_are_kept,
    dirty_meshes_keep_their_topology,
    edits_keep_to_the_selection,
    edits_report_progress_and_can_be_cancelled,
    values_are_interpolated_and_seams_stay_whole,
    a_huge_valence_does_not_hang,
);

const ON_SOME_EDGES: [&str; 3] =
    ["split_edges where=some", "collapse_edges where=some", "flip_edges where=some"];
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
}

/// Closed, open, hollow and made of slivers, and each of those split at seams.
fn surfaces() -> Vec<Mesh> {
    let random = words(2000);
    let hill = grid([19, 23], false, |x, y| dvec3(x, y, (x / 3.0).sin() * (y / 4.0).cos()));
    let mut faces = hill.topology().faces().to_vec();
    // Holes, some of which touch each other at a vertex.
    let mut draws = random.iter();
    faces.retain(|_| !draws.next().unwrap().is_multiple_of(23));
    let ring = edited(&torus(), &["decimate faces=1500"]);
    let hollow = edited(&case("hollow.obj"), &["subdivide"]);
    let whole = [with_faces(&hill, faces), ring, hollow, rod(100), ladder(300), cone(90, 5.0)];
    let seamed = whole.iter().map(|mesh| split(mesh, |face| random[face / 16] % 3));
    seamed.chain(whole.clone()).collect()
}

/// The lines of the health report that depend on the topology alone, and the genus.
fn topology(mesh: &Mesh) -> ([usize; 5], Option<usize>) {
    let lines = [
        "components",
        "boundary_loops",
        "nonmanifold_edges",
        "nonmanifold_vertices",
        "miswound_edges",
    ];
    (lines.map(|line| count_of(mesh, line)), mesh.health().unwrap().genus)
}

/// With about a third of the edges chosen.
fn run_on_some(job: &mut Job, mesh: &Mesh, operator: &str) -> Mesh {
    let flags =
        words(mesh.count(Domain::Edge)).iter().map(|word| i32::from(word % 3 == 0)).collect();
    run(job, &with(mesh.clone(), Attribute::new(Domain::Edge, "some", flags)), operator)
}

fn topology_and_volume_are_kept(job: &mut Job) {
    for (number, old) in surfaces().iter().enumerate() {
        for operator in ["decimate", "remesh", "delaunay"].into_iter().chain(ON_SOME_EDGES) {
            let new = run_on_some(job, old, operator);
            // Two fans that only touch need not go on sharing a copy of their vertex.
            let [found, expected] = [&new, old].map(|mesh| topology(&edited(mesh, &["weld"])));
            assert_eq!(found, expected, "{operator} on surface {number}");
            assert!(count_of(&new, "boundary_loops") <= count_of(old, "boundary_loops"));
            assert!(bytes_of(&new) == bytes_of(&run_on_some(job, old, operator)), "{operator}");
            let size = if count_of(old, "boundary_loops") == 0 { volume } else { area };
            let change = (size(&new) / size(old) - 1.0).abs();
            let is_free = operator.starts_with("collapse") || operator.starts_with("flip");
            assert!(change < 0.02 || is_free, "{operator} on surface {number}: {change}");
        }
    }
}

fn dirty_meshes_keep_their_topology(job: &mut Job) {
    // Vertices minus edges plus faces, over the faces that have three different vertices.
    let euler = |mesh: &Mesh| {
        let mut faces = mesh.topology().faces().to_vec();
        faces.retain(|&[a, b, c]| a != b && b != c && c != a);
        let vertices = BTreeSet::from_iter(faces.concat()).len();
        (vertices + faces.len()) as i64 - edges_of(&with_faces(mesh, faces)).len() as i64
    };
    for (number, old) in dirty_meshes(60).enumerate() {
        for operator in
            ["decimate faces=1", "remesh length=1", "delaunay"].into_iter().chain(ON_SOME_EDGES)
        {
            let new = run_on_some(job, &old, operator);
            assert!(points(&new).iter().all(|point| point.is_finite()));
            let parts = |mesh: &Mesh| mesh.measures().unwrap().components;
            assert_eq!(parts(&new), parts(&old), "{operator} on mesh {number}");
            // Two faces that lie on each other get an edge each when one of their sides is split.
            if count_of(&old, "duplicate_faces") == 0 {
                assert_eq!(euler(&new), euler(&old), "{operator} on mesh {number}");
            }
            assert!(bytes_of(&new) == bytes_of(&run_on_some(job, &old, operator)), "{operator}");
        }
    }
}

fn edits_keep_to_the_selection(job: &mut Job) {
    let ball = edited(&sphere(1.0, 4), &["transform scale=1,4,1"]);
    let operators = [
        "decimate",
        "remesh length=0.07",
        "remesh length=0.5",
        "delaunay",
        "subdivide levels=2",
        "subdivide scheme=loop",
    ];
    for old in [split(&ball, |face| face as u32 / 7 % 3), ball] {
        let old = edited(&old, &["select attribute=position component=z min=0.3"]);
        for operator in operators {
            let new = run(job, &old, operator);
            assert_eq!(topology(&new), topology(&old), "{operator}");
            let is_far = |face: &[DVec3; 3]| face.iter().all(|corner| corner.z < 0.3);
            let ([old_far, old_near], [new_far, new_near]) = [&old, &new]
                .map(|mesh| <[Vec<_>; 2]>::from(triangles(mesh).into_iter().partition(is_far)))
                .into();
            assert!(old_far.iter().all(|face| new_far.contains(face)), "{operator}");
            assert!(
                old_near.iter().filter(|face| !new_near.contains(face)).count() > 100,
                "{operator}"
            );
            assert_near(volume(&new) / volume(&old), 1.0, 0.03);
        }
    }
    let one = edited(&square(), &["select_elements indices=0"]);
    assert_mentions(&refusal(job, &one, "decimate"), &["no whole face", "selection action=none"]);
}

fn edits_report_progress_and_can_be_cancelled(job: &mut Job) {
    let mesh = edited(&torus(), &["transform scale=1,5,1", "selection action=all"]);
    for (operator, stage) in [
        ("decimate", "decimating"),
        ("remesh", "remeshing"),
        ("delaunay", "flipping"),
        ("subdivide", "subdividing"),
        ("collapse_edges", "collapsing"),
        ("flip_edges", "flipping"),
    ] {
        let (invocation, progress) = (operator.parse::<Invocation>().unwrap(), Progress::default());
        invocation.run(&mut Job::watched(job.backend(), &progress), &mesh).unwrap();
        assert_eq!(progress.stage().0, stage);
        progress.cancel();
        let result = invocation.run(&mut Job::watched(job.backend(), &progress), &mesh);
        assert!(matches!(result, Err(meshlens::Error::Cancelled)), "{operator}");
    }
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

fn values_are_interpolated_and_seams_stay_whole(job: &mut Job) {
    for operator in REBUILDS.into_iter().chain(["split_edge edge=0", "collapse_edge edge=9"]) {
        let mesh = run(job, &textured_tube(), operator);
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

fn a_huge_valence_does_not_hang(job: &mut Job) {
    for mesh in [wheel(100_000), book(100_000)] {
        for operator in
            ["subdivide scheme=loop", "decimate", "delaunay", "orient", "clean", "split_edge"]
        {
            assert!(run(job, &mesh, operator).count(Domain::Face) >= 50_000, "{operator}");
        }
    }
}
