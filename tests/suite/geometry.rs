//! The geometric operators against closed forms and theorems.

use std::f64::consts::{FRAC_PI_2, FRAC_PI_4, PI, TAU};

use meshlens::compute::Job;
use meshlens::glam::DVec3;
use meshlens::kernel::Kernel;
use meshlens::mesh::{Attribute, Domain, Mesh};
use meshlens::ops::Operator;

use crate::shapes::{grid, plane, sphere, torus};
use crate::support::*;

on_both_backends!(
    faces_have_their_closed_forms,
    edges_have_their_closed_forms,
    cotan_weights_cancel_on_a_plane,
    curvature_of_sphere_and_torus,
    curvature_in_pairs_of_floats_keeps_the_digits_of_doubles,
    angle_defects_obey_gauss_bonnet,
    valence_boundary_and_components_on_dirty_meshes,
    no_operator_makes_nan_of_a_dirty_mesh,
    gaussian_curvature_at_a_border_is_that_nearby,
    histograms_count_as_a_loop_does,
);

fn faces_have_their_closed_forms(job: &mut Job) {
    let points =
        vec![[0., 0., 0.], [3., 0., 0.], [0., 4., 0.], [0., 3., 0.], [0., 0., 3.], [6., 0., 0.]];
    let mesh = Mesh::new(points, vec![[0, 1, 2], [1, 3, 4], [0, 1, 5]]).unwrap();
    let operators = ["face_area", "face_normal", "face_quality", "corner_angle"];
    let mesh = operators.into_iter().fold(mesh, |mesh, operator| run(job, &mesh, operator));
    let root = 3f64.sqrt();
    assert_close(&mesh, "area", [6.0, 4.5 * root, 0.0], 1e-6);
    assert_close(&mesh, "normal", [[0., 0., 1.], [1.0 / root; 3], [0.; 3]].concat(), 1e-6);
    assert_close(&mesh, "quality", [4.0 * root * 6.0 / 50.0, 1.0, 0.0], 1e-6);
    let angles = [[FRAC_PI_2, 0.6f64.acos(), 0.8f64.acos()], [PI / 3.0; 3], [0.0, PI, 0.0]];
    assert_close(&mesh, "angle", angles.concat(), 1e-6);
}

fn edges_have_their_closed_forms(job: &mut Job) {
    let octahedron = sphere(1.0, 0);
    let bend = (1f64 / 3.0).acos();
    assert_close(&run(job, &octahedron, "dihedral_angle"), "dihedral_angle", [bend; 12], 1e-6);
    assert_close(
        &run(job, &octahedron, "cotan_weight"),
        "cotan_weight",
        [3f64.powf(-0.5); 12],
        1e-6,
    );
    let inside_out = octahedron.topology().faces().iter().map(|&[a, b, c]| [a, c, b]).collect();
    let inside_out = Mesh::new(values(&octahedron, "position"), inside_out).unwrap();
    assert_close(&run(job, &inside_out, "dihedral_angle"), "dihedral_angle", [-bend; 12], 1e-6);
    assert_close(&run(job, &square(), "dihedral_angle"), "dihedral_angle", [0.0; 5], 0.0);
    let side = 0.5 / FRAC_PI_4.tan();
    assert_close(
        &run(job, &square(), "cotan_weight"),
        "cotan_weight",
        [side, 0.0, side, side, side],
        1e-6,
    );
}

/// The Laplacian of a linear function is zero, however uneven the faces are.
fn cotan_weights_cancel_on_a_plane(job: &mut Job) {
    let uneven =
        |i: f64, j: f64| DVec3::new(i + 0.3 * (7.0 * j + i).sin(), j + 0.3 * (5.0 * i).cos(), 0.0);
    let mesh = run(job, &grid([9, 9], false, uneven), "cotan_weight");
    let (points, mut sums) = (points(&mesh), [DVec3::ZERO; 81]);
    for ([a, b], weight) in edges_of(&mesh).into_iter().zip(floats(&mesh, "cotan_weight")) {
        let pull = weight * (points[b as usize] - points[a as usize]);
        sums[a as usize] += pull;
        sums[b as usize] -= pull;
    }
    assert!((1..8).all(|i| (1..8).all(|j| sums[9 * i + j].length() < 1e-5)));
    assert!(sums[4].length() > 0.5);
}

fn curvature_of_sphere_and_torus(job: &mut Job) {
    let ball = run(job, &sphere(2.0, 5), "curvature");
    let everywhere = |value| vec![value; ball.count(Domain::Vertex)];
    assert_close(&ball, "mean_curvature", everywhere(0.5), 2e-3);
    assert_close(&ball, "gaussian_curvature", everywhere(0.25), 2e-3);

    let ring = run(job, &torus(), "curvature");
    let around = || points(&ring).into_iter().map(|p| 1.0 - 3.0 / p.truncate().length());
    assert_close(&ring, "gaussian_curvature", around(), 5e-3);
    assert_close(&ring, "mean_curvature", around().map(|k| (1.0 + k) / 2.0), 5e-3);
    assert_close(&run(job, &plane(5), "curvature"), "mean_curvature", [0.0; 25], 1e-6);
}

/// CUDA sums in pairs of floats. Here the CPU does so too, and both are held to sums in doubles.
fn curvature_in_pairs_of_floats_keeps_the_digits_of_doubles(job: &mut Job) {
    let source = Operator::named("curvature").unwrap().kernel().unwrap().source();
    let [in_pairs, in_doubles] = [["false", "true"], ["true", "false"]].map(|choice| {
        let [old, new] = choice.map(|value| format!("TRIES_PAIRS = {value}"));
        assert!(source.contains(&old));
        Kernel::from_source("curvature", &source.replace(&old, &new)).unwrap()
    });
    let scaled = |factor: &str| edited(&torus(), &[&format!("transform scale={factor}")]);
    let thin = edited(&sphere(1.0, 3), &["transform scale=1,1e-4,1"]);
    let tilted = edited(&plane(30), &["transform rotate=10,20,30"]);
    for mesh in [sphere(2.0, 6), thin, tilted, scaled("1e-12"), scaled("1e-4"), scaled("1e12")] {
        let [found, expected] =
            [&in_pairs, &in_doubles].map(|kernel| run_kernel(job, &mesh, kernel));
        let [low, high] = mesh.bounds(job).unwrap().unwrap();
        for (name, noise) in [("angle_defect", 1e-11), ("mean_curvature", 1e-8 / (high - low).x)] {
            for (own, exact) in floats(&found, name).into_iter().zip(floats(&expected, name)) {
                let allowed = 1e-6 * exact.abs() + f64::from(noise);
                assert!((own - exact).abs() <= allowed, "{name} is {own:e}, and not {exact:e}");
            }
        }
    }
}

fn gaussian_curvature_at_a_border_is_that_nearby(job: &mut Job) {
    let cap = run(job, &case("open_patch.obj"), "curvature");
    assert_close(&cap, "gaussian_curvature", vec![1.0; cap.count(Domain::Vertex)], 0.05);
    assert_close(&run(job, &plane(5), "curvature"), "gaussian_curvature", [0.0; 25], 1e-6);
    let rim_only = run(job, &square(), "curvature");
    assert!(floats(&rim_only, "gaussian_curvature").iter().all(|value| value.is_nan()));
    assert_close(&rim_only, "angle_defect", [FRAC_PI_2; 4], 1e-6);
}

fn angle_defects_obey_gauss_bonnet(job: &mut Job) {
    let hill =
        grid([20, 30], false, |x, y| DVec3::new(x, y, 3.0 * (x / 3.0).sin() * (y / 2.0).cos()));
    for (mesh, euler_characteristic) in [(sphere(1.0, 4), 2.0), (torus(), 0.0), (hill, 1.0)] {
        let total: f64 = floats(&run(job, &mesh, "curvature"), "angle_defect").iter().sum();
        assert!((total - TAU * euler_characteristic).abs() < 1e-5, "{total}");
    }
}

fn valence_boundary_and_components_on_dirty_meshes(job: &mut Job) {
    for mesh in dirty_meshes(30) {
        let (faces, edges) = (mesh.topology().faces(), edges_of(&mesh));
        let result = ["valence", "boundary", "components"]
            .iter()
            .fold(mesh.clone(), |m, op| run(job, &m, op));
        let is_open = |&[a, b]: &[u32; 2]| {
            let has_it =
                |f: &&[u32; 3]| (0..3).any(|i| [[a, b], [b, a]].contains(&[f[i], f[(i + 1) % 3]]));
            i32::from(faces.iter().filter(has_it).count() == 1)
        };
        let open: Vec<_> = edges.iter().map(is_open).collect();
        assert_eq!(values::<i32>(&result, "edge.boundary"), open);
        let at = |v: u32| {
            edges.iter().zip(&open).filter(move |(edge, _)| edge.contains(&v)).map(|found| *found.1)
        };
        let vertices = 0..mesh.count(Domain::Vertex) as u32;
        assert!(
            vertices.clone().map(|v| at(v).count() as i32).eq(values::<i32>(&result, "valence"))
        );
        assert!(
            vertices
                .clone()
                .map(|v| at(v).max().unwrap_or(0))
                .eq(values::<i32>(&result, "vertex.boundary"))
        );

        let mut lowest: Vec<_> = vertices.collect();
        while let Some(&[a, b]) =
            edges.iter().find(|&&[a, b]| lowest[a as usize] != lowest[b as usize])
        {
            let (from, to) = (lowest[a as usize], lowest[b as usize]);
            lowest.iter_mut().filter(|label| **label == from).for_each(|label| *label = to);
        }
        let mut met = Vec::new();
        let number = |face: &[u32; 3]| {
            let label = lowest[face[0] as usize];
            met.extend(Some(label).filter(|label| !met.contains(label)));
            met.iter().position(|&found| found == label).unwrap() as i32
        };
        assert_eq!(
            values::<i32>(&result, "component"),
            faces.iter().map(number).collect::<Vec<_>>()
        );
    }
}

fn no_operator_makes_nan_of_a_dirty_mesh(job: &mut Job) {
    for mesh in dirty_meshes(20) {
        let mesh = run(job, &mesh, "vertex_normal");
        for operator in Operator::all().iter().filter(|found| found.kernel().is_some()) {
            let words =
                if operator.name() == "distance" { "distance to=this" } else { operator.name() };
            let result = run(job, &mesh, words);
            for found in
                result.attributes().iter().filter(|found| !found.value_type().scalar().is_integer())
            {
                // That one is undefined far from all inner vertices.
                assert!(
                    found.name() == "gaussian_curvature"
                        || !found.buffer().host::<f32>().unwrap().iter().any(|x| x.is_nan()),
                    "{}",
                    found.id()
                );
            }
        }
    }
}

fn histograms_count_as_a_loop_does(job: &mut Job) {
    let mut numbers: Vec<f32> =
        words(70_000).into_iter().map(|word| (word % 10_001) as f32).collect();
    numbers[..4].copy_from_slice(&[0.0, 10_000.0, f32::NAN, f32::INFINITY]);
    let mut mesh = cloud(numbers.len());
    mesh.insert(Attribute::new(Domain::Vertex, "x", numbers.clone())).unwrap();
    // Reordering leaves the values where the job runs.
    let mesh = run(job, &mesh, "partition");
    for bins in [1, 7, 100, 10_000] {
        let mut expected = vec![0; bins];
        for &x in numbers.iter().filter(|x| x.is_finite()) {
            expected[(x as usize * bins / 10_000).min(bins - 1)] += 1;
        }
        let result = run(job, &mesh, &format!("histogram attribute=x bins={bins}"));
        assert_eq!(result.macro_property("histogram").unwrap().values::<u32>().unwrap(), expected);
        assert_eq!(
            result.macro_property("histogram_range").unwrap().values::<f64>().unwrap(),
            [0.0, 1e4]
        );
    }
}
