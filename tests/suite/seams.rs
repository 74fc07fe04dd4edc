//! Meshes whose vertices are split at seams, as those of glTF files are.

use std::collections::HashMap;

use meshlens::compute::Job;
use meshlens::glam::dvec3;
use meshlens::kernel::Kernel;
use meshlens::mesh::{Domain, Mesh};
use proptest::prelude::*;

use crate::command_line::{folder, object, printed};
use crate::exports::exported;
use crate::orienting::miswound;
use crate::shapes::{grid, sphere, torus};
use crate::support::*;

on_both_backends!(random_seams_change_no_result, a_kernel_can_ask_for_joined_seams);

/// Each face goes to one of some charts, and each chart has vertices of its own. Faces keep their order.
pub fn split(mesh: &Mesh, chart_of: impl Fn(usize) -> u32) -> Mesh {
    let (old, mut corners, mut copies) =
        (values::<[f32; 3]>(mesh, "position"), Vec::new(), HashMap::new());
    let mut copy = |vertex: u32, chart| {
        *copies.entry((vertex, chart)).or_insert_with(|| {
            corners.push(old[vertex as usize]);
            corners.len() as u32 - 1
        })
    };
    let faces = mesh.topology().faces().iter().enumerate();
    let faces = faces.map(|(at, face)| face.map(|vertex| copy(vertex, chart_of(at)))).collect();
    Mesh::new(corners, faces).unwrap()
}

/// Closed, open, hollow and full of slivers. Each is jittered, so that no choice is a tie.
fn surfaces() -> Vec<Mesh> {
    let hill = grid([9, 11], false, |x, y| dvec3(x, y, (x / 3.0).sin() * (y / 2.0).cos()));
    let holed =
        edited(&sphere(2.0, 3), &["select attribute=position component=z min=1.5", "delete"]);
    let ring = edited(&torus(), &["decimate faces=300"]);
    let jittered = |mesh: &Mesh| {
        let shifts = cases(mesh.count(Domain::Vertex), prop::array::uniform3(-0.02..0.02f64));
        let moved = points(mesh).into_iter().zip(shifts);
        let moved = moved.map(|(point, [x, y, z])| (point + dvec3(x, y, z)).as_vec3().into());
        Mesh::new(moved.collect(), mesh.topology().faces().to_vec()).unwrap()
    };
    [hill, holed, ring, case("hollow.obj"), case("rod64.obj")].iter().map(jittered).collect()
}

/// Each face's corners, then the values of `attributes` there. Only new faces may come in any order.
fn by_face(mesh: &Mesh, attributes: &[&str], old_faces: usize) -> Vec<Vec<f64>> {
    let (points, attributes) =
        (points(mesh), Vec::from_iter(attributes.iter().map(|name| values::<f32>(mesh, name))));
    let row = |(at, face): (usize, &[u32; 3])| {
        let mut face = face.map(|vertex| vertex as usize);
        let least = (0..3).min_by(|&a, &b| points[face[a]].x.total_cmp(&points[face[b]].x));
        face.rotate_left(if at < old_faces { 0 } else { least.unwrap() });
        let values = attributes.iter().flat_map(|all| face.map(|vertex| f64::from(all[vertex])));
        face.iter().flat_map(|&vertex| points[vertex].to_array()).chain(values).collect()
    };
    let mut rows: Vec<Vec<f64>> = mesh.topology().faces().iter().enumerate().map(row).collect();
    let new = old_faces.min(rows.len());
    rows[new..].sort_by(|a, b| a.partial_cmp(b).unwrap());
    rows
}

fn random_seams_change_no_result(job: &mut Job) {
    let curvatures = ["gaussian_curvature", "mean_curvature", "angle_defect"];
    let operators: [(&str, &[&str]); 8] = [
        ("smooth iterations=3", &[]),
        ("smooth method=taubin iterations=3", &[]),
        ("fill_holes", &[]),
        ("geodesic", &["geodesic"]),
        ("curvature", &curvatures),
        ("orient", &[]),
        ("subdivide", &[]),
        ("subdivide scheme=loop levels=2", &[]),
    ];
    let splittings = cases(20, (2..9u32, prop::sample::select(vec![1, 7, 40]), any::<u16>()));
    for (surface, (charts, run_length, seed)) in surfaces().iter().cycle().zip(splittings) {
        let faces = surface.count(Domain::Face);
        let random = words(faces + usize::from(seed % 999));
        let chart_of =
            |face: usize| random[random.len() - 1 - face / run_length.min(faces / 8)] % charts;
        for (operator, attributes) in operators {
            let whole = if operator == "orient" { miswound(surface) } else { surface.clone() };
            let (whole, cut) = (split(&whole, |_| 0), split(&whole, chart_of));
            assert!(cut.count(Domain::Vertex) > whole.count(Domain::Vertex));
            let ordered = if operator == "fill_holes" { faces } else { usize::MAX };
            let [expected, found] =
                [&whole, &cut].map(|mesh| by_face(&run(job, mesh, operator), attributes, ordered));
            assert_eq!(found.len(), expected.len(), "{operator}");
            for (found, expected) in found.concat().into_iter().zip(expected.concat()) {
                let is_same = (found - expected).abs() <= 1e-4 * expected.abs().max(1.0)
                    || found.to_bits() == expected.to_bits();
                assert!(is_same, "{operator} on {faces} faces: {found}, not {expected}");
            }
        }
    }
}

fn a_kernel_can_ask_for_joined_seams(job: &mut Job) {
    let source = "Out<Vertex, int> ring; Out<Edge, int> sides;
        FOR_EACH(VV, v, all) { ring[v] = all.size(); } FOR_EACH(EF, e, all) { sides[e] = all.size(); }";
    let soup = edited(&sphere(1.0, 0), &["unweld"]);
    for (opening, ring, sides) in [("", 2, 1), ("JOIN_SEAMS;", 4, 2)] {
        let kernel = Kernel::from_source("trial", &format!("{opening}{source}")).unwrap();
        let found = run_kernel(job, &soup, &kernel);
        assert_eq!(values::<i32>(&found, "ring"), [ring; 24]);
        assert_eq!(values::<i32>(&found, "sides"), [sides; 24]);
    }
}

#[test]
fn a_closed_model_stays_closed_through_glb() {
    let ball = sphere(1.0, 3);
    let uv = (0..ball.count(Domain::Corner)).map(|corner| [(corner / 96) as f32, 0.0]).collect();
    let charted = with(ball.clone(), meshlens::mesh::Attribute::new(Domain::Corner, "uv", uv));
    let model = exported(&charted, "a.glb").2.unwrap();
    assert!(model.count(Domain::Vertex) > ball.count(Domain::Vertex));
    assert_eq!(triangles(&edited(&model, &["fill_holes"])), triangles(&ball));
    for operator in ["orient", "smooth", "smooth method=taubin", "subdivide scheme=loop"] {
        let health = edited(&model, &[operator]).health().unwrap();
        assert_eq!((health.verdict(), health.genus), ("closed, but split at seams", Some(0)));
        assert!(health.lines.iter().all(|line| !line.is_defect || line.count == 0), "{operator}");
    }
}

#[test]
fn info_tells_of_seams() {
    let (folder, file) = (folder(), case_path("two_charts.glb"));
    std::fs::copy(file, folder.path().join("b.glb")).unwrap();
    assert_mentions(&printed(&folder, "info b.glb"), &["closed, but split at seams"]);
    let health = &object(&folder, "info b.glb --json")["health"];
    assert_eq!([&health["boundary_loops"], &health["seam_edges"]], [0, 24]);
    assert_eq!(health["closed"], true);
}

#[test]
fn the_cuts_of_split_nonmanifold_are_not_joined_again() {
    // Two solids that share an edge, and one with a fin.
    let first = sphere(1.0, 0);
    let touching = merged(&[first.clone(), edited(&first, &["transform translate=1,1,0"])]);
    let fin = Mesh::new(vec![[1., 0., 0.], [0., 1., 0.], [2., 2., 0.]], vec![[0, 1, 2]]).unwrap();
    for (mesh, parts) in [(touching, 2.0), (merged(&[first.clone(), fin]), 1.0)] {
        let mesh = edited(&mesh, &["weld"]);
        assert_eq!(count_of(&mesh, "nonmanifold_edges"), 1);
        let recipe = ["split_nonmanifold", "clean min_faces=2", "orient", "fill_holes"];
        let repaired = edited(&mesh, &recipe);
        for line in ["nonmanifold_edges", "nonmanifold_vertices", "boundary_loops"] {
            assert_eq!(count_of(&repaired, line), 0, "{line}");
        }
        assert_near(volume(&repaired), parts * 4.0 / 3.0, 1e-6);
    }
}
