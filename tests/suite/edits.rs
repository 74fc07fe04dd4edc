//! Moving, repairing, and editing attributes.

use std::f64::consts::TAU;

use meshlens::compute::{Backend, Job};
use meshlens::glam::{DVec3, dvec3};
use meshlens::mesh::{Attribute, Domain, Mesh};

use crate::shapes::{book, grid, plane, sphere, torus};
use crate::support::*;

fn refused(mesh: &Mesh, operator: &str) -> String {
    refusal(&mut Job::new(&Backend::Cpu), mesh, operator)
}

#[test]
fn splitting_leaves_a_manifold_of_the_same_triangles() {
    let bow_tie = with_faces(&cloud(5), vec![[0, 1, 2], [0, 3, 4]]);
    let split = edited(&bow_tie, &["split_nonmanifold"]);
    assert_eq!(split.topology().faces(), [[0, 1, 2], [5, 3, 4]]);
    assert_eq!(values::<u32>(&split, "source_vertex"), [0, 1, 2, 3, 4, 0]);
    assert!(bytes_of(&edited(&torus(), &["split_nonmanifold"])) == bytes_of(&torus()));
    let repeating = with_faces(&cloud(2), vec![[0, 0, 1]]);
    assert_mentions(&warnings(&repeating, "split_nonmanifold"), &["1 face", "`clean`"]);

    for mesh in dirty_meshes(200) {
        let mut faces = mesh.topology().faces().to_vec();
        faces.retain(|[a, b, c]| a != b && b != c && c != a);
        let mesh = with_faces(&mesh, faces);
        let split = edited(&mesh, &["split_nonmanifold"]);
        assert_eq!(triangles(&split), triangles(&mesh));
        assert!(health(&split).0.iter().all(|line| !line.0.starts_with("nonmanifold")));
    }
}

#[test]
fn transforms_scale_then_turn_then_move() {
    let moved = edited(
        &square(),
        &["vertex_normal", "transform scale=2,1,1 rotate=90,0,90 translate=0,0,5"],
    );
    assert!(points(&moved)[2].distance(dvec3(0.0, 2.0, 6.0)) < 1e-6);
    assert_close(&moved, "normal", [1.0, 0.0, 0.0].repeat(4), 1e-6);
    let mirrored = edited(&sphere(1.0, 2), &["transform scale=-1,1,1"]);
    assert!(mirrored.measures().unwrap().volume.unwrap() > 3.0);

    let far = edited(&square(), &["transform scale=0.01 translate=500000,4000000,0"]);
    assert!((far.measures().unwrap().area - 4e-4).abs() < 1e-9);
    let back = edited(&far, &["transform translate=-500000,-4000000,0"]);
    assert!(back.origin() == DVec3::ZERO && (points(&back)[2].x - 0.01).abs() < 1e-8);
    assert_mentions(&refused(&square(), "transform scale=1e38 translate=3e38"), &["too large"]);
}

#[test]
fn falloff_fades_along_the_surface() {
    let moved =
        edited(&plane(9), &["select_elements indices=40", "transform translate=0,0,1 falloff=4"]);
    let heights: Vec<_> = points(&moved)[40..45].iter().map(|point| point.z).collect();
    assert_eq!(heights, [1.0, 0.84375, 0.5, 0.15625, 0.0]);
}

#[test]
fn weld_agrees_with_comparing_every_pair() {
    for (mesh, tolerance) in dirty_meshes(40).zip([0.0, 0.05, 0.3, 0.9].into_iter().cycle()) {
        let (all, mut survivors) = (points(&mesh), Vec::<DVec3>::new());
        for &point in &all {
            survivors.extend(
                survivors.iter().all(|other| other.distance(point) > tolerance).then_some(point),
            );
        }
        assert_eq!(
            points(&edited(
                &with_faces(&mesh, Vec::new()),
                &[&format!("weld tolerance={tolerance}")]
            )),
            survivors
        );
    }
}

#[test]
fn weld_closes_a_soup_and_keeps_its_seams() {
    let soup = edited(&sphere(1.0, 3), &["unweld"]);
    let shaken = points(&soup)
        .into_iter()
        .zip(words(1536))
        .map(|(p, word)| (p + f64::from(word % 99) * 1e-6).as_vec3());
    let uv: Vec<_> = (0..1536).map(|i| [i as f32, 0.0]).collect();
    let soup = with(
        with(soup, Attribute::new(Domain::Vertex, "position", shaken.collect())),
        Attribute::new(Domain::Vertex, "uv", uv.clone()),
    );
    let welded = edited(&soup, &["weld tolerance=0.001"]);
    assert_eq!(health(&welded), (vec![("components", 1)], Some(0)));
    assert_eq!(values::<[f32; 2]>(&welded, "corner.uv"), uv);
    assert_mentions(
        &warnings(&edited(&soup, &["rename attribute=uv name=st"]), "weld tolerance=0.001"),
        &["vertex.st"],
    );
    assert_mentions(&refused(&soup, "weld tolerance=9"), &["smaller tolerance"]);
}

#[test]
fn clean_removes_rubbish_and_opens_no_hole() {
    let ball = sphere(1.0, 1);
    let (mut corners, mut faces) =
        (values::<[f32; 3]>(&ball, "position"), ball.topology().faces().to_vec());
    corners.extend([[5., 0., 0.], [6., 0., 0.], [5., 1., 0.], [9.; 3]]);
    faces.extend([faces[3], [2, 2, 7], [18, 19, 20], [faces[0][0], faces[0][1], 21]]);
    let cleaned = edited(&Mesh::new(corners, faces).unwrap(), &["clean min_faces=2 fins=true"]);
    assert_eq!(
        (cleaned.topology().faces(), points(&cleaned)),
        (ball.topology().faces(), points(&ball))
    );

    let [a, b] = ball.topology().edges()[0].map(|vertex| vertex as usize);
    let mut needle = values::<[f32; 3]>(&ball, "position");
    needle[a] = needle[b];
    let cap = edited(&sphere(1.0, 0), &["split_edge edge=0", "flip_edge edge=1"]);
    for flat in
        [with(ball.clone(), Attribute::new(Domain::Vertex, "position", needle)), with_cap(&cap)]
    {
        assert!(health(&flat).0.iter().any(|line| line.0 == "degenerate_faces"));
        assert_eq!(health(&edited(&flat, &["clean"])), (vec![("components", 1)], Some(0)));
    }
}

/// Its first face gets a vertex in the middle of a side, and a flat face there.
fn with_cap(mesh: &Mesh) -> Mesh {
    let (mut corners, mut faces) =
        (values::<[f32; 3]>(mesh, "position"), mesh.topology().faces().to_vec());
    let ([a, b, c], middle) = (faces.swap_remove(0), corners.len() as u32);
    corners.push(points(mesh)[a as usize].midpoint(points(mesh)[b as usize]).as_vec3().into());
    faces.extend([[a, b, middle], [a, middle, c], [middle, b, c]]);
    Mesh::new(corners, faces).unwrap()
}

#[test]
fn repairs_say_what_they_did() {
    let ball = sphere(1.0, 0);
    let holed = with_faces(&ball, ball.topology().faces()[1..].to_vec());
    for (mesh, operator, expected) in [
        (&edited(&ball, &["unweld"]), "weld", "removed 18 vertices and 0 faces"),
        (&ball, "weld", "nothing to weld"),
        (&with_faces(&square(), vec![[0, 1, 2]; 2]), "clean", "removed 1 vertex and 1 face"),
        (&with_cap(&ball), "clean", "flipped 1 edge"),
        (&ball, "clean", "nothing to clean"),
        (&ball, "orient reverse=true", "turned over 8 faces"),
        (&ball, "orient", "no face to turn over"),
        (&holed, "fill_holes", "filled 1 hole with 1 face"),
        (&holed, "fill_holes max_edges=2", "no hole has as few as 2 edges"),
        (&ball, "fill_holes", "no hole to fill"),
    ] {
        assert_eq!(outcome(mesh, operator).notes, [expected.to_owned().into()]);
    }
}

#[test]
fn an_edge_is_flipped_split_or_collapsed() {
    let sorted = |mesh: Mesh| edges_of(&mesh);
    assert_eq!(
        sorted(edited(&square(), &["flip_edge edge=1"])),
        [[0, 1], [0, 3], [1, 2], [1, 3], [2, 3]]
    );
    let split = edited(&square(), &["edge_length", "split_edge edge=0"]);
    assert_eq!((points(&split)[4], split.count(Domain::Face)), (dvec3(0.0, -1.0, 0.0), 3));
    assert_eq!(
        values::<f32>(&split, "edge_length")[split.topology().find_edge(1, 4).unwrap() as usize],
        2.0
    );
    assert_eq!(
        points(&edited(&square(), &["collapse_edge edge=0"])),
        [dvec3(0., -1., 0.), dvec3(1., 1., 0.), dvec3(-1., 1., 0.)]
    );

    let tetrahedron = with_faces(&sphere(1.0, 0), vec![[0, 1, 4], [1, 0, 2], [2, 0, 4], [1, 2, 4]]);
    let tube = grid([3, 3], true, |i, j| {
        dvec3((TAU * i / 3.0).cos() * (3.0 + j), (TAU * i / 3.0).sin() * (3.0 + j), j * j)
    });
    for (mesh, operator, cause) in [
        (&square(), "flip_edge edge=0", "only one face"),
        (&square(), "collapse_edge edge=1", "pinch"),
        (&square(), "split_edge edge=5", "the mesh has 5"),
        (&tetrahedron, "flip_edge", "joined already"),
        (&tetrahedron, "collapse_edge", "flatten"),
        (&tube, "collapse_edge", "in common"),
        (&book(3), "flip_edge", "two faces"),
    ] {
        assert_mentions(&refused(mesh, operator), &[cause]);
    }
}

#[test]
fn attributes_are_set_renamed_converted_and_baked() {
    let mesh = with(square(), Attribute::new(Domain::Face, "x", vec![2f32, 4.0]));
    assert_eq!(
        values::<f32>(&edited(&mesh, &["convert attribute=x"]), "vertex.x"),
        [3., 2., 3., 4.]
    );
    assert_eq!(
        values::<f32>(&edited(&mesh, &["convert attribute=x domain=edge"]), "edge.x"),
        [2., 3., 4., 2., 4.]
    );
    let labels = with(square(), Attribute::new(Domain::Vertex, "part", vec![7, 9, 9, 1]));
    assert_eq!(
        values::<i32>(&edited(&labels, &["convert attribute=part domain=face"]), "face.part"),
        [9, 1]
    );
    let changed =
        edited(&mesh, &["set_value attribute=x index=1 value=-8", "rename attribute=x name=y"]);
    assert_eq!((values::<f32>(&changed, "y"), changed.attributes().len()), (vec![2., -8.], 2));
    let painted =
        edited(&square(), &["select_elements indices=1-2", "paint name=w value=4 strength=0.25"]);
    assert_eq!(values::<f32>(&painted, "w"), [0., 1., 1., 0.]);
    // The ends of viridis, as matplotlib has them.
    let colors = values::<[f32; 3]>(&edited(&mesh, &["bake attribute=x"]), "color");
    assert_eq!(
        [colors[1], colors[3]].map(|color| color.map(|x| (255.0 * x).round())),
        [[68., 1., 84.], [253., 231., 37.]]
    );

    assert_mentions(&refused(&labels, "set_value attribute=part value=0.5"), &["i32", "0.5"]);
    assert_mentions(&refused(&labels, "set_value attribute=position value=nan"), &["NaN"]);
    assert_mentions(&refused(&labels, "rename attribute=part name=position"), &["exists"]);
    assert_mentions(&refused(&labels, "remove attribute=position"), &["cannot be without"]);
}
