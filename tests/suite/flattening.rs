//! `parameterize` and `distortion`.

use std::f64::consts::TAU;

use meshlens::Error;
use meshlens::compute::Job;
use meshlens::glam::{DVec2, DVec3, Vec2, dvec3};
use meshlens::mesh::{Attribute, Domain, Mesh};
use meshlens::ops::Invocation;

use crate::shapes::{grid, plane, rod, sphere, torus};
use crate::support::*;

with_each_method!(
    distortion_has_its_closed_forms,
    what_can_be_unrolled_is_not_distorted,
    a_cap_gets_the_stereographic_projection,
    the_harmonic_map_never_folds,
    a_part_that_is_no_disc_is_named_with_what_to_cut,
    any_mesh_can_be_cut_and_laid_flat,
);

/// For each face.
fn images(mesh: &Mesh) -> Vec<[DVec2; 3]> {
    let uv = values::<Vec2>(mesh, "uv");
    let is_on_corners = mesh.get(Domain::Corner, "uv").is_some();
    let image = |(f, face): (usize, &[u32; 3])| {
        [0, 1, 2].map(|i| uv[if is_on_corners { 3 * f + i } else { face[i] as usize }].as_dvec2())
    };
    mesh.topology().faces().iter().enumerate().map(image).collect()
}

fn signed_area([p, q, r]: [DVec2; 3]) -> f64 {
    (q - p).perp_dot(r - p) / 2.0
}

fn distortion_has_its_closed_forms(job: &mut Job) {
    let points = vec![[0., 0., 0.], [1., 0., 0.], [0., 0., 1.], [2., 0., 0.]];
    let mesh = Mesh::new(points, vec![[0, 1, 2], [0, 1, 2], [0, 1, 2], [0, 1, 3]]).unwrap();
    // Stretched by 4 and 1, sheared, mirrored, and without area.
    let uv = [
        [0., 0., 4., 0., 0., 1.],
        [0., 0., 1., 0., 1., 1.],
        [0., 0., 0., 1., 1., 0.],
        [0., 0., 1., 0., 0., 1f32],
    ];
    let mesh = with(
        mesh,
        Attribute::new(Domain::Corner, "uv", uv.as_flattened().as_chunks::<2>().0.to_vec()),
    );
    let measured = run(job, &mesh, "distortion");
    assert_close(&measured, "angle_distortion", [4.0, (3.0 + 5f64.sqrt()) / 2.0, 1.0, 1.0], 1e-6);
    assert_close(&measured, "area_distortion", [2.0, 0.5, 0.5, 1.0], 1e-6);
    assert_eq!(values::<i32>(&measured, "flipped"), [0, 0, 1, 0]);
    assert_mentions(&refusal(job, &plane(2), "distortion"), &["no attribute `uv`", "parameterize"]);
}

fn what_can_be_unrolled_is_not_distorted(job: &mut Job) {
    let obtuse = grid([20, 9], false, |i, j| {
        dvec3(9.0 * (i / 9.0).sin(), j + 3.0 * i, 9.0 * (i / 9.0).cos())
    });
    let on_tube = |i: f64, j: f64| {
        dvec3((TAU * (i % 200.0) / 200.0).cos(), (TAU * (i % 200.0) / 200.0).sin(), 20.0 * j)
    };
    // The tube is closed at a seam, and is cut open on the other side.
    let mesh = merged(&[
        grid([201, 2], false, on_tube),
        obtuse,
        edited(&plane(3), &["transform translate=-50"]),
    ]);
    let slit = edges_of(&mesh).iter().position(|&ends| ends == [200, 201]).unwrap();
    let mesh = edited(&mesh, &[&format!("select_elements domain=edge indices={slit}")]);
    for method in ["arap", "conformal"] {
        let outcome = outcome_on(job, &mesh, &format!("parameterize method={method}"));
        assert_eq!(outcome.warnings, []);
        let images = images(&outcome.mesh);
        let scale = (images.iter().copied().map(signed_area).sum::<f64>() / area(&mesh)).sqrt();
        for (face, image) in triangles(&mesh).iter().zip(&images) {
            for (i, j) in [(0, 1), (1, 2), (2, 0)] {
                assert_near(image[i].distance(image[j]), scale * face[i].distance(face[j]), 1e-5);
            }
        }
        let boxes = [0..400, 400..704, 704..712].map(|part| {
            let places = images[part].as_flattened().iter();
            places.fold((DVec2::INFINITY, DVec2::NEG_INFINITY), |(low, high), &at| {
                (low.min(at), high.max(at))
            })
        });
        assert_near(boxes.iter().map(|own| own.1.max_element()).fold(0.0, f64::max), 1.0, 1e-6);
        for (a, b) in [(0, 1), (1, 2), (2, 0)].map(|(a, b)| (boxes[a], boxes[b])) {
            assert!(a.0.min_element() >= 0.0 && (a.1.cmplt(b.0).any() || b.1.cmplt(a.0).any()));
        }
    }
}

fn a_cap_gets_the_stereographic_projection(job: &mut Job) {
    let cap = edited(
        &sphere(1.0, 4),
        &["select attribute=position component=z max=-0.001", "delete", "selection action=none"],
    );
    let mut mean_of = |method: &str, measure: &str| {
        let flat = run(job, &cap, &format!("parameterize method={method}"));
        let all = values::<f32>(&run(job, &flat, "distortion"), measure);
        (
            all.iter().map(|x| x.ln().abs()).sum::<f32>() / all.len() as f32,
            values::<Vec2>(&flat, "vertex.uv"),
        )
    };
    for method in ["conformal", "harmonic"] {
        for (point, place) in points(&cap).iter().zip(mean_of(method, "angle_distortion").1) {
            assert_near(
                2.0 * place.as_dvec2().distance(DVec2::splat(0.5)),
                point.truncate().length() / (1.0 + point.z),
                0.01,
            );
        }
    }
    assert!(mean_of("arap", "area_distortion").0 < 0.5 * mean_of("conformal", "area_distortion").0);
    assert!(
        mean_of("conformal", "angle_distortion").0 < 0.3 * mean_of("arap", "angle_distortion").0
    );
}

fn the_harmonic_map_never_folds(job: &mut Job) {
    let crumpled = grid([12, 12], false, |x, y| dvec3(x - 6.0 * y, y, 9.0 * (x * y).sin()));
    let outcome = outcome_on(job, &crumpled, "parameterize method=harmonic");
    assert_eq!(outcome.loops[0].turns, 2, "the cotangents fold it");
    assert!(images(&outcome.mesh).into_iter().all(|image| signed_area(image) > 0.0));
}

fn a_part_that_is_no_disc_is_named_with_what_to_cut(job: &mut Job) {
    let apart = |mesh: Mesh| edited(&mesh, &["transform translate=20"]);
    for (part, cure) in [
        (sphere(1.0, 1), "is closed: select a path"),
        (case("sheet_with_hole.obj"), "has 2 borders"),
        (torus(), "1 handle"),
    ] {
        let outcome = outcome_on(job, &merged(&[plane(3), apart(part.clone())]), "parameterize");
        assert_mentions(&outcome.warnings[0].message, &["face 8", cure, "cut=true"]);
        assert_eq!(outcome.warnings[0].element, Some((Domain::Face, 8)));
        assert!(
            images(&outcome.mesh)[..8]
                .iter()
                .all(|&image| (signed_area(image) - 0.125).abs() < 1e-4)
        );
        let alone = "parameterize".parse::<Invocation>().unwrap().run(job, &part).unwrap_err();
        assert!(matches!(alone, Error::Check(found) if found.message.contains(cure)));
    }
}

fn any_mesh_can_be_cut_and_laid_flat(job: &mut Job) {
    let ring = grid([20, 9], true, |i, j| {
        let (u, v) = (TAU * i / 20.0, TAU * j / 9.0);
        dvec3(u.cos(), u.sin(), 0.0) * (3.0 + v.cos()) + DVec3::Z * v.sin()
    });
    let tetrahedron = with_faces(&sphere(1.0, 0), vec![[0, 1, 4], [1, 2, 4], [2, 0, 4], [0, 2, 1]]);
    let cases = ["hollow.obj", "sheet_with_hole.obj", "two_charts.glb", "island.obj"].map(case);
    for mesh in
        cases.into_iter().chain([ring, tetrahedron, rod(64), edited(&sphere(1.0, 2), &["unweld"])])
    {
        let outcome = outcome_on(job, &mesh, "parameterize cut=true method=harmonic");
        assert_eq!(outcome.warnings, []);
        assert!(images(&outcome.mesh).into_iter().all(|image| signed_area(image) > 0.0));
    }
    for mesh in dirty_meshes(16).filter(|mesh| area(mesh) > 0.0) {
        let images = images(&run(job, &mesh, "parameterize cut=true iterations=3"));
        assert!(images.as_flattened().iter().all(|at| at.clamp(DVec2::ZERO, DVec2::ONE) == *at));
    }
}
