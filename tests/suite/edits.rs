//! Moving, repairing, and editing attributes.

use std::f64::consts::TAU;

use meshlens::compute::{Backend, Job};
use meshlens::glam::{DVec3, dvec3};
use meshlens::kernel::Outcome;
use meshlens::mesh::{Attribute, Domain, Mesh};
use meshlens::ops::Invocation;

use crate::shapes::{book, grid, plane, sphere, torus, wheel};
use crate::support::*;

on_both_backends!(smoothing_keeps_to_the_selection);

fn refused(mesh: &Mesh, operator: &str) -> String {
    refusal(&mut Job::new(&Backend::Cpu), mesh, operator)
}

fn outcome(mesh: &Mesh, operator: &str) -> Outcome {
    operator.parse::<Invocation>().unwrap().run(&mut Job::new(&Backend::Cpu), mesh).unwrap()
}

fn warnings(mesh: &Mesh, operator: &str) -> String {
    outcome(mesh, operator).warnings.into_iter().map(|warning| warning.message).collect()
}

fn with_faces(mesh: &Mesh, faces: Vec<[u32; 3]>) -> Mesh {
    Mesh::new(values(mesh, "position"), faces).unwrap()
}

fn smoothing_keeps_to_the_selection(job: &mut Job) {
    let (mesh, smooth) = (square(), run(job, &square(), "smooth"));
    let selected = run(job, &mesh, "select_elements domain=face indices=0");
    let found = points(&run(job, &selected, "smooth"));
    assert_eq!((&found[..3], found[3]), (&points(&smooth)[..3], points(&mesh)[3]));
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

    let triangles = |mesh: &Mesh| {
        let points = points(mesh);
        Vec::from_iter(mesh.topology().faces().as_flattened().iter().map(|&v| points[v as usize]))
    };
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
fn orient_turns_closed_parts_outwards() {
    let ring = torus();
    let turn =
        |(&[a, b, c], word): (&[u32; 3], u32)| if word % 4 > 0 { [a, c, b] } else { [a, b, c] };
    let mixed =
        with_faces(&ring, ring.topology().faces().iter().zip(words(18_000)).map(turn).collect());
    let owners: Vec<_> = mixed.topology().faces().as_flattened().to_vec();
    let oriented =
        edited(&with(mixed, Attribute::new(Domain::Corner, "owner", owners)), &["orient"]);
    assert_eq!(oriented.topology().faces(), ring.topology().faces());
    assert_eq!(values::<u32>(&oriented, "owner"), ring.topology().faces().as_flattened());
    let band = with_faces(&wheel(4), (0..5).map(|i| [i, (i + 1) % 5, (i + 2) % 5]).collect());
    assert_mentions(&warnings(&band, "orient"), &["one side"]);
}

#[test]
fn holes_are_filled_without_overlap() {
    // A comb, and one with a rim beyond the search's length.
    for (side, teeth) in [(12, 4), (60, 28)] {
        let sheet = plane(side);
        let is_hole = |face: usize| {
            let (i, j) = (face as u32 / 2 / (side - 1), face as u32 / 2 % (side - 1));
            (1..2 * teeth).contains(&i) && (1..side - 2).contains(&j) && (j == 1 || i % 2 == 1)
        };
        let faces = sheet.topology().faces().iter().enumerate().filter(|found| !is_hole(found.0));
        let holed = with_faces(&sheet, faces.map(|found| *found.1).collect());
        let filled = edited(&holed, &["fill_holes"]);
        assert_eq!(health(&filled).1, Some(0));
        assert!(!health(&filled).0.iter().any(|line| line.0 == "boundary_loops"));
        // The outer rim is closed by a back of the same size.
        assert!(
            (filled.measures().unwrap().area - 2.0 * f64::from(side - 1).powi(2)).abs() < 1e-6,
            "{side}"
        );
    }
}

#[test]
fn bent_and_touching_holes_are_filled() {
    let ring = torus();
    let faces = ring.topology().faces().iter().zip(words(18_000)).filter(|found| found.1 % 20 > 0);
    let holed = with_faces(&ring, faces.map(|found| *found.0).collect());
    assert!(health(&holed).0.iter().any(|line| line.0 == "nonmanifold_vertices"));
    assert_eq!(
        health(&edited(&holed, &["fill_holes", "clean"])),
        (vec![("components", 1)], Some(1))
    );

    let ball = edited(
        &sphere(1.0, 4),
        &["face_area", "select attribute=position component=z min=0.6", "delete"],
    );
    let saddle = points(&ball).into_iter().map(|p| (p + 0.3 * p.x * p.y * DVec3::Z).as_vec3());
    let ball = with(ball, Attribute::new(Domain::Vertex, "position", saddle.collect()));
    assert_eq!(health(&edited(&ball, &["fill_holes"])), (vec![("components", 1)], Some(0)));
    assert_eq!(
        edited(&ball, &["fill_holes max_edges=5"]).count(Domain::Face),
        ball.count(Domain::Face)
    );
    assert_mentions(&warnings(&ball, "fill_holes"), &["face.area"]);
}

fn count_of(mesh: &Mesh, line: &str) -> usize {
    health(mesh).0.iter().find(|found| found.0 == line).map_or(0, |found| found.1)
}

#[test]
fn filling_adds_no_miswound_edge() {
    for mesh in dirty_meshes(60) {
        let filled = edited(&mesh, &["fill_holes"]);
        assert_eq!(count_of(&filled, "miswound_edges"), count_of(&mesh, "miswound_edges"));
    }
}

#[test]
fn filling_avoids_faces_without_area() {
    // The backs of sheets with straight sides, within the search's length and beyond it.
    let sheets = [3, 5, 110].map(plane);
    // Vertex 1 is joined to all others, so only a new vertex can spare it a flat ear.
    let strip = grid([2, 3], false, |x, y| dvec3(x, y, 0.0));
    let strip = with_faces(&strip, vec![[1, 0, 3], [1, 3, 4], [1, 4, 5], [1, 5, 2]]);
    for open in sheets.into_iter().chain([strip]) {
        let filled = edited(&open, &["fill_holes"]);
        assert_eq!(
            ["degenerate_faces", "boundary_loops"].map(|line| count_of(&filled, line)),
            [0, 0]
        );
        let [before, after] = [open, filled].map(|mesh| mesh.measures().unwrap().area);
        assert!((after - 2.0 * before).abs() < 1e-6, "{after} from {before}");
    }
}

#[test]
fn advice_on_open_edges_holds() {
    let mut faces = wheel(6).topology().faces().to_vec();
    faces[0].reverse();
    let miswound = with_faces(&wheel(6), faces);
    let ball = sphere(1.0, 1);
    let [a, b, _] = ball.topology().faces()[0];
    let finned = with_faces(&ball, [ball.topology().faces(), &[[a, b, 5]]].concat());
    for (mesh, remedy) in [(miswound, "orient"), (finned, "clean fins=true min_faces=2")] {
        assert_mentions(&warnings(&mesh, "fill_holes"), &[&format!("`{remedy}`"), "to 0"]);
        assert_eq!(count_of(&edited(&mesh, &[remedy, "fill_holes"]), "boundary_loops"), 0);
    }

    // Of three pages of two faces each, two make a rim. No repair helps the third.
    let pages = (0..3).flat_map(|page| [[0, 1, 2 + page], [2 + page, 1, 5 + page]]);
    let mut pages: Vec<_> = pages.collect();
    pages[..2].iter_mut().for_each(|face| face.reverse());
    let book = with_faces(&book(6), pages);
    let warning = warnings(&book, "fill_holes");
    assert_mentions(&warning, &["3 boundary edges", "select_health"]);
    assert!(!warning.contains("clean") && !warning.contains("orient"), "{warning}");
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
