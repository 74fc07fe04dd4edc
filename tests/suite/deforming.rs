//! `deform`, `pin` and `principal_curvature`.

use meshlens::compute::Job;
use meshlens::glam::{DQuat, DVec3, Vec3, dvec3};
use meshlens::mesh::Mesh;

use crate::shapes::{grid, rod, sphere, torus};
use crate::support::*;

with_each_method!(
    without_pins_a_part_moves_rigidly,
    a_strip_bends_into_an_arc,
    deforming_copes_with_real_meshes,
    principal_curvatures_have_their_closed_forms,
);

fn without_pins_a_part_moves_rigidly(job: &mut Job) {
    let other = edited(&sphere(1.0, 2), &["transform translate=0.1,0.2,-9"]);
    let mesh = selecting(&merged(&[rod(32), other]), |point| point.z == 100.0);
    let moved = points(&run(job, &mesh, "deform translate=1,2,3 rotate=10,20,130"));
    let [x, y, z] = [10f64, 20.0, 130.0].map(f64::to_radians);
    let turn = DQuat::from_rotation_z(z) * DQuat::from_rotation_y(y) * DQuat::from_rotation_x(x);
    for (old, new) in points(&mesh).into_iter().zip(moved) {
        match old.z < 0.0 {
            true => assert_eq!(new, old),
            false => assert!(
                new.distance(turn * (old - 100.0 * DVec3::Z) + dvec3(1.0, 2.0, 103.0)) < 2e-3,
                "{new}"
            ),
        }
    }
}

/// Its ends are held as they lie on a quarter of a circle, which is then the evenest way to bend.
fn a_strip_bends_into_an_arc(job: &mut Job) {
    let strip = grid([42, 5], false, |x, y| dvec3(x - 0.5, y, 0.0));
    let mesh = selecting(&run(job, &selecting(&strip, |point| point.x < 1.0), "pin"), |point| {
        point.x > 39.0
    });
    let radius = 80.0 / std::f64::consts::PI;
    let bend =
        format!("deform translate={},0,{radius} rotate=0,-90,0 iterations=200", radius - 40.0);
    let outcome = outcome_on(job, &mesh, &bend);
    assert_eq!(outcome.solves.iter().map(|own| own.set_ups).sum::<usize>(), 1);
    let (old, new) = (points(&mesh), points(&outcome.mesh));
    assert_eq!(old[..10], new[..10]);
    for (old, new) in old.iter().zip(&new) {
        let (sin, cos) = (old.x / radius).sin_cos();
        assert!(
            new.distance(dvec3(radius * sin, old.y, radius * (1.0 - cos))) < 0.15,
            "{old}: {new}"
        );
    }
    for [a, b] in edges_of(&mesh).into_iter().map(|ends| ends.map(|end| end as usize)) {
        assert_near(new[a].distance(new[b]), old[a].distance(old[b]), 0.01);
    }
    // The next drag costs no set-up.
    assert!(
        outcome_on(job, &mesh, "deform translate=0,0,3").solves.iter().all(|own| own.set_ups == 0)
    );
}

fn deforming_copes_with_real_meshes(job: &mut Job) {
    let held = |mesh: &Mesh| {
        selecting(&flagged(mesh, "base", |point| point.z < -0.7), |point| point.z > 0.7)
    };
    let ball = held(&sphere(1.0, 3));
    let [whole, copies] = [&ball, &edited(&ball, &["unweld"])]
        .map(|mesh| triangles(&run(job, mesh, "deform translate=0.5,0,0 fixed=base")));
    assert!(
        whole.as_flattened().iter().zip(copies.as_flattened()).all(|(a, b)| a.distance(*b) < 1e-4)
    );
    for mesh in dirty_meshes(12)
        .map(|mesh| held(&mesh))
        .filter(|mesh| points(mesh).iter().any(|point| point.z > 0.7))
    {
        let moved = points(&run(job, &mesh, "deform translate=0,0,1 fixed=base iterations=3"));
        for (old, new) in points(&mesh).into_iter().zip(moved) {
            assert!(
                new.is_finite()
                    && (old.z >= -0.7 || new == old)
                    && (old.z <= 0.7 || new.distance(old + DVec3::Z) < 1e-6)
            );
        }
    }
    assert_mentions(&refusal(job, &sphere(1.0, 1), "deform"), &["nothing is selected"]);

    let pinned = edited(&run(job, &ball, "pin"), &["select attribute=position component=x min=0"]);
    let left = values::<i32>(&run(job, &pinned, "pin action=remove"), "pinned");
    assert!(
        points(&ball)
            .iter()
            .zip(left)
            .all(|(point, flag)| (flag == 1) == (point.z > 0.7 && point.x < 0.0))
    );
    assert!(run(job, &pinned, "pin action=clear").attribute("pinned").is_err());
}

fn principal_curvatures_have_their_closed_forms(job: &mut Job) {
    let ball = run(job, &edited(&sphere(2.0, 4), &["unweld"]), "principal_curvature");
    for name in ["k1", "k2"] {
        assert_close(&ball, name, vec![0.5; 3 * 2048], 0.005);
    }
    let ring = run(job, &torus(), "principal_curvature");
    let around = |point: &DVec3| (point.truncate().length() - 3.0) / point.truncate().length();
    assert_close(&ring, "k1", vec![1.0; 9000], 0.01);
    assert_close(&ring, "k2", points(&ring).iter().map(around), 0.01);
    let directions =
        values::<Vec3>(&ring, "direction1").into_iter().zip(values::<Vec3>(&ring, "direction2"));
    for (point, (first, second)) in points(&ring).iter().zip(directions) {
        let parallel = DVec3::Z.cross(*point).normalize().as_vec3();
        assert!(
            second.dot(parallel).abs() > 0.999
                && first.dot(second).abs() < 1e-5
                && first.is_normalized()
        );
    }
    // The inside of an open gutter of slivers, up to its border. Two corners have no inner face near.
    let gutter = grid([30, 8], false, |i, j| {
        dvec3(4.0 * (i / 20.0).sin(), 5.0 * j, -4.0 * (i / 20.0).cos())
    });
    let gutter = run(job, &gutter, "principal_curvature");
    assert_close(&gutter, "k1", vec![0.0; 240], 0.005);
    assert!(
        values::<f32>(&gutter, "k2").iter().filter(|k2| (**k2 + 0.25).abs() > 0.005).count() <= 2
    );
}
