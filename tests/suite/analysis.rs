//! Health, staleness, differences, and the rows of the table.

use meshlens::analysis::table::{self, Listing, RowOrder};
use meshlens::compute::{Job, Wanted};
use meshlens::document::{History, Source, Step};
use meshlens::io::Sample;
use meshlens::mesh::{Attribute, Domain, Mesh};

use crate::shapes::{book, plane, sphere, torus};
use crate::support::{
    assert_mentions, cloud, dirty_meshes, points, refusal, run, square, values, words,
};

on_both_backends!(
    staleness_follows_the_inputs,
    differences_are_exact,
    rows_are_sorted_filtered_and_found_where_the_values_are,
);

/// The lines that are not zero.
fn findings(mesh: &Mesh) -> Vec<(&'static str, usize, Vec<u32>)> {
    let lines = mesh.health().unwrap().lines.into_iter().filter(|line| line.count > 0);
    lines.map(|line| (line.key, line.count, line.elements)).collect()
}

#[test]
fn genus_is_that_of_the_surface() {
    let genus = |mesh: Mesh| mesh.health().unwrap().genus;
    let found = [sphere(1.0, 2), torus(), plane(5), book(3), cloud(4)].map(genus);
    assert_eq!(found, [Some(0), Some(1), Some(0), None, None]);
    assert_eq!(findings(&torus()), [("components", 1, vec![])]);
    let (corners, faces) =
        (torus().positions().values().unwrap().to_vec(), torus().topology().faces().to_vec());
    let holed = Mesh::new(corners, [&faces[1..5000], &faces[5001..]].concat()).unwrap();
    assert_eq!((findings(&holed)[0].1, genus(holed)), (2, Some(1)));
}

#[test]
fn each_defect_is_found_where_it_is() {
    let corners =
        vec![[0., 0., 0.], [1., 0., 0.], [1., 1., 0.], [0., 1., 0.], [2., 2., 0.], [-0., 1., 0.]];
    let of = |faces: &[[u32; 3]], key: &str| {
        let found = findings(&Mesh::new(corners.clone(), faces.to_vec()).unwrap());
        found.into_iter().find(|line| line.0 == key).map(|line| line.2).unwrap_or_default()
    };
    let flipped = [[0, 1, 2], [0, 3, 2]];
    assert_eq!(of(&flipped, "miswound_edges"), [1]);
    assert_eq!(of(&flipped, "unreferenced_vertices"), [4, 5]);
    assert_eq!(of(&flipped, "duplicate_vertices"), [5]);
    assert_eq!(of(&flipped, "boundary_loops"), [0, 2, 3, 4]);
    assert_eq!(of(&[[0, 1, 2], [2, 4, 3]], "nonmanifold_vertices"), [2]);
    assert_eq!(of(&[[0, 1, 2], [0, 2, 3], [2, 1, 0]], "duplicate_faces"), [2]);
    assert_eq!(of(&[[0, 1, 2], [0, 2, 3], [2, 1, 0]], "nonmanifold_edges"), [1]);
    assert_eq!(of(&[[0, 1, 2], [0, 2, 4], [1, 1, 3]], "degenerate_faces"), [1, 2]);
    assert_eq!(of(&[[3, 4, 5], [0, 1, 2], [0, 2, 1]], "components"), [0]);
}

#[test]
fn any_mesh_can_be_examined() {
    for mesh in dirty_meshes(60) {
        for line in mesh.health().unwrap().lines {
            assert!(line.elements.is_sorted_by(|a, b| a < b), "{}", line.key);
            assert!(line.elements.iter().all(|&at| (at as usize) < mesh.count(line.domain)));
        }
    }
}

fn staleness_follows_the_inputs(job: &mut Job) {
    let source = Source::Sample(Sample::ALL[1]);
    let mut document = History::new(source.clone(), Step::open(job, &source).unwrap());
    let mut apply = |document: &mut History, operator: &str| {
        document.push(Step::apply(job, &operator.parse().unwrap(), &document.state()).unwrap());
        let (mesh, lineage) = (document.mesh(), &document.current().lineage);
        let stale =
            mesh.attributes().iter().filter(|found| lineage.staleness(found.id()).is_some());
        stale.map(|found| found.name().to_owned()).collect::<Vec<_>>()
    };
    for operator in ["valence", "face_area", "scan attribute=area"] {
        assert_eq!(apply(&mut document, operator), [""; 0]);
    }
    assert_eq!(apply(&mut document, "smooth"), ["area", "area_scan"]);
    let (mesh, lineage) = (document.mesh(), &document.current().lineage);
    let renewal =
        lineage.renewal(&[mesh.attribute("area_scan").unwrap().id().clone()], mesh).unwrap();
    let left: Vec<_> = renewal
        .iter()
        .map(|step| apply(&mut document, &step.invocation.to_string()).len())
        .collect();
    assert_eq!(left, [1, 0]);
    assert_eq!(apply(&mut document, "transform scale=2"), ["area", "area_scan"]);
    assert_eq!(apply(&mut document, "rename attribute=area name=size"), ["area_scan", "size"]);
    assert_eq!(apply(&mut document, "set_value attribute=size"), ["area_scan", "size"]);
    assert_eq!(apply(&mut document, "paint").len(), 2);
    assert!(!apply(&mut document, "subdivide").contains(&"color".into()));
    assert!(apply(&mut document, "unweld").contains(&"valence".into()));
}

fn differences_are_exact(job: &mut Job) {
    let mut mesh = square();
    mesh.insert(Attribute::new(Domain::Face, "a", vec![u32::MAX, 0])).unwrap();
    mesh.insert(Attribute::new(Domain::Face, "b", vec![-1, 7])).unwrap();
    assert_eq!(
        values::<f64>(&run(job, &mesh, "difference a=a b=b"), "difference"),
        [2f64.powi(32), -7.0]
    );
    assert_mentions(
        &refusal(job, &mesh, "difference a=a b=position"),
        &["face.a", "vertex.position"],
    );

    let moved = run(job, &mesh, "smooth");
    let step = Step::change_since(job, &moved, (0, &mesh), mesh.positions().id()).unwrap();
    let shifts =
        points(&moved).into_iter().zip(points(&mesh)).map(|(a, b)| (a - b).as_vec3().to_array());
    assert_eq!(
        values::<[f32; 3]>(&step.mesh.unwrap(), "position_change"),
        shifts.collect::<Vec<_>>()
    );
}

fn rows_are_sorted_filtered_and_found_where_the_values_are(job: &mut Job) {
    let number = |word: &u32| {
        if word.is_multiple_of(50) { f32::NAN } else { (word % 2001) as f32 / 10.0 - 100.0 }
    };
    let numbers: Vec<_> = words(30_000).iter().map(number).collect();
    let mut mesh = cloud(numbers.len());
    mesh.insert(Attribute::new(Domain::Vertex, "given", numbers.clone())).unwrap();
    mesh.insert(Attribute::new(Domain::Vertex, "zero", vec![0f32; numbers.len()])).unwrap();
    let mesh = run(job, &mesh, "difference a=given b=zero name==x");
    job.finish().unwrap();
    let column = table::columns(&mesh, Domain::Vertex).pop().unwrap();
    let listing = |descends: Option<bool>, wanted: Option<Wanted>| {
        let (sort, filter) =
            (descends.map(|d| (column.clone(), d)), wanted.map(|w| (column.clone(), w)));
        Listing::new(&mesh, &RowOrder { domain: Domain::Vertex, sort, filter }).unwrap()
    };
    let those = |test: &dyn Fn(f32) -> bool| {
        (0..30_000).filter(|&i| test(numbers[i as usize])).collect::<Vec<u32>>()
    };
    let all = 0..usize::MAX;
    assert_eq!(
        listing(None, Some(Wanted::NotANumber)).elements(all.clone()).unwrap(),
        those(&f32::is_nan)
    );

    let mut expected = those(&|x| (-20.0..=0.1).contains(&x));
    expected.sort_by(|&a, &b| numbers[b as usize].total_cmp(&numbers[a as usize]));
    let falling = listing(Some(true), Some(Wanted::Between(-20.0, 0.1)));
    assert_eq!(falling.elements(all).unwrap(), expected);
    assert_eq!(falling.row_of(expected[777]).unwrap(), Some(777));
    assert_eq!(falling.row_of(those(&f32::is_nan)[0]).unwrap(), None);

    let lowest = listing(Some(false), None).elements(0..1).unwrap()[0];
    let text = table::tab_separated(&mesh, Domain::Vertex, &[lowest]).unwrap();
    assert!(text.ends_with(&format!("zero\t'=x\n{lowest}\t0\t0\t0\t-100\t0\t-100\n")), "{text}");
    assert_eq!(mesh.attribute("=x").unwrap().buffer().is_on_host(), job.backend().name() == "cpu");
}
