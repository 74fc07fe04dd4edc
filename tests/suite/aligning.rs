//! Aligning a mesh that was moved in a known way.

use std::f64::consts::TAU;

use meshlens::compute::Job;
use meshlens::glam::{DMat4, DVec3, dvec3};
use meshlens::mesh::Mesh;

use crate::shapes::*;
use crate::support::*;
use crate::surfaces::seeded;

on_both_backends!(
    any_turn_is_undone,
    a_few_landmarks_are_enough,
    what_only_one_mesh_has_does_not_pull,
    a_symmetric_part_turns_no_more_than_it_must
);

/// A ring without any symmetry.
pub fn lopsided(rows: u32) -> Mesh {
    grid([rows, rows / 2], true, |i, j| {
        let (u, v) = (TAU * i / f64::from(rows), TAU * j / f64::from(rows / 2));
        let tube = 0.7 + 0.3 * u.sin() + 0.15 * (3.0 * u + v).cos();
        dvec3(u.cos(), u.sin(), 0.0) * (3.0 + tube * v.cos())
            + dvec3(0.0, 0.0, tube * v.sin() + 0.4 * (2.0 * u + 1.0).sin())
    })
}

/// The farthest that a vertex is from where it belongs.
fn error(found: &Mesh, expected: &Mesh) -> f64 {
    let shift = found.origin() - expected.origin();
    points(found)
        .into_iter()
        .zip(points(expected))
        .map(|(a, b)| (a + shift).distance(b))
        .fold(0.0, f64::max)
}

fn any_turn_is_undone(job: &mut Job) {
    let truth = lopsided(60);
    for (motion, more) in [
        ("rotate=3,2,1 translate=0.1,0,0", ""),
        ("rotate=170,40,-75 translate=20,-3,5", ""),
        ("rotate=0,0,100 translate=500000,4000000,0", ""),
        ("rotate=-60,130,10 scale=25.4", "scale=true"),
    ] {
        let moved = edited(&truth, &[&format!("transform {motion}")]);
        let aligned = run_with(job, &moved, &format!("align to=other {more}"), &truth).mesh;
        assert!(error(&aligned, &truth) < 2e-5, "{motion}: {}", error(&aligned, &truth));
        let matrix =
            DMat4::from_cols_slice(aligned.macro_property("transform").unwrap().values().unwrap())
                .transpose();
        assert!(
            matrix
                .transform_point3(points(&moved)[77] + moved.origin())
                .distance(points(&truth)[77])
                < 2e-5
        );
    }
    let (cloud, finer) = (cloud_of(points(&truth)), cloud_of(points(&lopsided(200))));
    for (own, other, tolerance) in
        [(&cloud, &truth, 1e-4), (&truth, &finer, 0.01), (&cloud, &finer, 0.01)]
    {
        let moved = edited(own, &["transform rotate=80,10,200 translate=1,2,3"]);
        let found = error(&run_with(job, &moved, "align to=other", other).mesh, own);
        assert!(found < tolerance, "{found}");
    }
}

fn a_few_landmarks_are_enough(job: &mut Job) {
    let star = [DVec3::X, 2.0 * DVec3::Y, 4.0 * DVec3::Z].into_iter().flat_map(|tip| [tip, -tip]);
    let star = cloud_of(star);
    for turn in ["40,0,0", "0,40,0", "0,0,40", "40,25,10"] {
        let moved = edited(&star, &[&format!("transform rotate={turn}")]);
        let found = error(&run_with(job, &moved, "align to=other", &star).mesh, &star);
        assert!(found < 1e-4, "{turn}: {found}");
    }
    for count in [5, 20, 100] {
        let exact = seeded(count, 1.0);
        let noisy =
            exact.iter().zip(exact.iter().rev()).map(|(point, noise)| point + 0.005 * noise);
        let (own, other) = (cloud_of(noisy), cloud_of(exact));
        let moved = edited(&own, &["transform rotate=80,10,200 translate=1,2,3"]);
        let found = error(&run_with(job, &moved, "align to=other", &other).mesh, &other);
        assert!(found < 0.02, "{count}: {found}");
    }
}

fn what_only_one_mesh_has_does_not_pull(job: &mut Job) {
    let truth = lopsided(60);
    let cut = |words| {
        edited(&truth, &[&format!("select attribute=position component=x {words}"), "delete"])
    };
    let littered =
        merged(&[truth.clone(), edited(&sphere(1.2, 3), &["transform translate=2,0,2.5"])]);
    for (own, other, motion) in [
        (cut("min=2"), cut("max=-3"), "rotate=4,-3,5 translate=0.1,0.1,0"),
        (cut("min=0"), truth.clone(), "rotate=4,-3,5 translate=0.1,0.1,0"),
        (cut("min=3"), truth.clone(), "rotate=100,-30,5 translate=9,0,0"),
        (littered, truth.clone(), "rotate=100,-30,5 translate=9,0,0"),
    ] {
        let moved = edited(&own, &[&format!("transform {motion}")]);
        let found = error(&run_with(job, &moved, "align to=other", &other).mesh, &own);
        assert!(found < 1e-3, "{motion}: {found}");
    }
}

fn a_symmetric_part_turns_no_more_than_it_must(job: &mut Job) {
    for part in [rod(64), case("hollow.obj"), plane(5)] {
        let moved = edited(&part, &["transform rotate=2,1,0 translate=0.05,0.05,0.2"]);
        let found = error(&run_with(job, &moved, "align to=other", &part).mesh, &part);
        assert!(found < 0.01, "{found}");
    }
    // Only its outline tells how a flat sheet lies in its plane.
    let moved = edited(&plane(5), &["transform rotate=0,0,25"]);
    let found = error(&run_with(job, &moved, "align to=other", &plane(5)).mesh, &plane(5));
    assert!(found < 0.01, "{found}");
    assert_mentions(&refusal(job, &cloud(3), "align to=this"), &["coincide"]);
}
