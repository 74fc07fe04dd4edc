//! A kernel's queries of a surface, against trying every face.

use std::f64::consts::PI;

use meshlens::compute::{Job, Phase};
use meshlens::glam::{DVec3, Vec3, dvec3};
use meshlens::kernel::{Kernel, Safeguards};
use meshlens::mesh::{Attribute, Domain, Mesh};
use meshlens::ops::Invocation;
use proptest::prelude::*;

use crate::shapes::*;
use crate::support::*;

on_both_backends!(
    every_query_agrees_with_brute_force,
    outliers_duplicates_and_slivers_change_no_answer,
    what_is_not_finite_or_not_there_has_a_defined_answer,
    no_ray_slips_between_faces,
    survey_coordinates_cost_no_digits,
    a_tree_is_kept_and_refitted,
    a_handle_of_the_wrong_mesh_is_an_error,
);

pub fn seeded(count: usize, reach: f64) -> Vec<DVec3> {
    cases(count, prop::array::uniform3(-reach..reach)).map(DVec3::from).collect()
}

fn probes(origins: impl IntoIterator<Item = DVec3>, directions: &[DVec3]) -> Mesh {
    let directions = directions.iter().map(|direction| direction.as_vec3()).collect();
    with(cloud_of(origins), Attribute::new::<Vec3>(Domain::Vertex, "direction", directions))
}

fn random_probes(count: usize) -> Mesh {
    let all = seeded(2 * count, 2.2);
    probes(all[..count].iter().copied(), &all[count..])
}

/// By turns bare in this process, and checked in a worker.
fn askers() -> impl FnMut(&mut Job, &Mesh, &Mesh) -> Mesh {
    let invocation = Invocation::with(test_kernel("surface").into(), [("target", "other".into())]);
    let ways =
        [Safeguards::default().with_checks(false), Safeguards::default().with_worker(worker())];
    let mut ways =
        ways.map(|way| invocation.clone().unwrap().with_safeguards(way)).into_iter().cycle();
    move |job, probes, target| {
        ways.next().unwrap().with_mesh("target", target.clone()).run(job, probes).unwrap().mesh
    }
}

/// Möller and Trumbore's test of each face.
fn depth_of(faces: &[[DVec3; 3]], origin: DVec3, direction: DVec3) -> f64 {
    let depth = |&[a, b, c]: &[DVec3; 3]| {
        let (ab, ac, offset) = (b - a, c - a, origin - a);
        let (p, q) = (direction.cross(ac), offset.cross(ab));
        let [u, v, t] = [offset.dot(p), direction.dot(q), ac.dot(q)].map(|x| x / ab.dot(p));
        (ab != ac && u >= 0.0 && v >= 0.0 && u + v <= 1.0 && t > 0.0).then_some(t)
    };
    faces.iter().filter_map(depth).fold(f64::INFINITY, f64::min)
}

/// By Girard's theorem: a spherical triangle's area is the excess of its angles.
fn winding_number_of(faces: &[[DVec3; 3]], point: DVec3) -> f64 {
    let area = |face: &[DVec3; 3]| {
        let [a, b, c] = face.map(|corner| (corner - point).normalize());
        let angle = |a: DVec3, b, c| {
            let (p, q) = (a.cross(b), a.cross(c));
            p.cross(q).length().atan2(p.dot(q))
        };
        let excess = angle(a, b, c) + angle(b, c, a) + angle(c, a, b) - PI;
        // The angles beside so short a side are rounding noise, and the area is negligible.
        let is_tiny = a.distance(b).min(b.distance(c)).min(c.distance(a)) < 1e-7;
        if is_tiny { 0.0 } else { excess.copysign(a.dot(b.cross(c))) }
    };
    faces.iter().map(area).sum::<f64>() / (4.0 * PI)
}

#[track_caller]
fn assert_as_brute_force(answers: &Mesh, target: &Mesh) {
    let (faces, corners) = (triangles(target), points(target));
    let tally = |all: Vec<bool>| {
        (0..)
            .zip(all)
            .filter(|found| found.1)
            .fold([0u32; 2], |[n, sum], (id, _)| [n + 1, sum + id])
    };
    // Faces that share their first vertex may lie on each other, and each adds to the error.
    let layers = faces.iter().filter(|face| face[0] == faces[0][0]).count() as f64;
    for (vertex, point) in (0..).zip(points(answers)) {
        let at = |name| answers.attribute(name).unwrap().value_at(vertex).unwrap();
        let vector = |name| DVec3::from_slice(&at(name));
        let close = |name, expected: f64, tolerance: f64| {
            let found = at(name)[0];
            assert!(
                found == expected || (found - expected).abs() < tolerance,
                "{name} at {point}: {found}, not {expected}"
            );
        };
        let to_vertices =
            corners.iter().map(|corner| corner.distance(point)).fold(f64::INFINITY, f64::min);
        let gap = if faces.is_empty() { to_vertices } else { distance_to(&faces, point) };
        close("gap", gap, 3e-6);
        close("near_gap", if gap <= 0.25 { gap } else { f64::INFINITY }, 3e-6);
        assert_near(vector("foot").distance(point), gap, 1e-5);
        assert_near(vector("sampled").distance(vector("foot")), 0.0, 2e-5);

        let direction = vector("direction").normalize();
        let depth = depth_of(&faces, point, direction);
        close("depth", depth, 1e-3);
        close("is_blocked", f64::from(depth <= 0.5), 0.5);
        assert!(
            depth.is_infinite() || vector("landing").distance(point + depth * direction) < 1e-3
        );
        close("turns", winding_number_of(&faces, point), 0.01 + 3e-4 * layers);

        let [low, high] = [-0.25, 0.5].map(|side| (point.as_vec3() + side).as_dvec3());
        let meets = |&[a, b, c]: &[DVec3; 3]| {
            a.min(b).min(c).cmple(high).all() && a.max(b).max(c).cmpge(low).all()
        };
        assert_eq!(at("in_box"), tally(faces.iter().map(meets).collect()).map(f64::from));
        let near = corners.iter().map(|corner| corner.distance(point) <= 0.5);
        assert_eq!(at("within"), tally(near.collect()).map(f64::from));
    }
}

fn every_query_agrees_with_brute_force(job: &mut Job) {
    let (mut ask, probes) = (askers(), random_probes(150));
    let smooth =
        [sphere(1.5, 4), edited(&torus(), &["transform scale=0.5"]), cloud_of(seeded(3000, 2.0))];
    for target in dirty_meshes(40).chain(smooth) {
        assert_as_brute_force(&ask(job, &probes, &target), &target);
    }
}

fn outliers_duplicates_and_slivers_change_no_answer(job: &mut Job) {
    let (mut ask, probes) = (askers(), random_probes(60));
    let far = |x: f64| grid([2, 2], false, |i, j| x * dvec3(1.0 + i / 8.0, j / 8.0, 0.0));
    let scattered = [sphere(1.5, 4), far(1e6), far(-1e9), far(1e12)];
    let copies = with_faces(&square(), vec![[0, 1, 2]; 500]);
    let tilted = edited(&rod(1500), &["transform translate=0,0,-50 rotate=30,40,0 scale=0.1"]);
    // Ever smaller faces, which would make a tree of a hundred levels.
    let funnel = grid([200, 8], false, |i, j| dvec3(j.cos(), j.sin(), 1.0) * 0.7f64.powf(i));
    for target in [merged(&scattered), merged(&[copies, sphere(1.0, 2)]), tilted, book(700), funnel]
    {
        assert_as_brute_force(&ask(job, &probes, &target), &target);
    }
}

fn what_is_not_finite_or_not_there_has_a_defined_answer(job: &mut Job) {
    let mut ask = askers();
    let origins = [DVec3::NAN, DVec3::INFINITY, -DVec3::Z, -DVec3::Z, -DVec3::Z];
    let probes = probes(origins, &[DVec3::Z, DVec3::Z, DVec3::NAN, DVec3::ZERO, DVec3::Z]);
    let spoilt =
        Mesh::new(vec![[f32::NAN; 3], [f32::INFINITY; 3], [0.; 3]], vec![[0, 1, 2]; 99]).unwrap();
    let none = f32::INFINITY;
    for target in [square(), merged(&[spoilt.clone(), square()])] {
        let answers = ask(job, &probes, &target);
        assert_eq!(values::<f32>(&answers, "gap"), [none, none, 1., 1., 1.]);
        assert_eq!(values::<f32>(&answers, "depth"), [none, none, none, none, 1.]);
        let turns = values::<f32>(&answers, "turns");
        assert!(turns[0].is_nan() && (turns[4] - 1.0 / 6.0).abs() < 1e-6, "{turns:?}");
    }
    for target in [cloud(0), spoilt] {
        let answers = ask(job, &probes, &target);
        assert_eq!([values::<f32>(&answers, "gap"), values(&answers, "depth")], [[none; 5]; 2]);
        assert_eq!(values::<[u32; 2]>(&answers, "in_box"), [[0; 2]; 5]);
        assert!(values::<Vec3>(&answers, "sampled").iter().all(|value| value.is_nan()));
    }
}

fn no_ray_slips_between_faces(job: &mut Job) {
    let mut ask = askers();
    let moved = |mesh: &Mesh| edited(mesh, &["transform rotate=10,20,30 translate=30,-7,0.1"]);
    for target in [sphere(1.0, 4), moved(&sphere(1.0, 4)), rod(400), moved(&rod(2000))] {
        let corners = points(&target);
        let centre = corners.iter().sum::<DVec3>() / corners.len() as f64;
        let middles = edges_of(&target)
            .into_iter()
            .map(|[a, b]| corners[a as usize].midpoint(corners[b as usize]));
        let aims: Vec<_> = middles.chain(corners.iter().copied()).collect();
        for origin in
            [centre, centre + dvec3(0.25, -0.125, 0.5)].map(|point| point.as_vec3().as_dvec3())
        {
            let directions: Vec<_> = aims.iter().map(|aim| aim - origin).collect();
            let answers = ask(job, &probes(vec![origin; aims.len()], &directions), &target);
            assert_close(&answers, "depth", directions.iter().map(|along| along.length()), 1e-4);
        }
    }
}

fn survey_coordinates_cost_no_digits(job: &mut Job) {
    let (inner, outer, site) =
        (sphere(1.0, 3), sphere(1.25, 4), dvec3(500_000.0, 4_000_000.0, 80.0));
    let expected =
        values::<f32>(&run_with(job, &inner, "distance to=other", &outer).mesh, "distance");
    let expected = || expected.iter().map(|&gap| f64::from(gap));
    let other = edited(&outer, &["transform translate=-2,0,0"]).with_origin(site + 2.0 * DVec3::X);
    let far = run_with(job, &inner.clone().with_origin(site), "distance to=other", &other).mesh;
    assert_close(&far, "distance", expected(), 3e-7);

    // No one origin serves two parts that are this far apart.
    let [own, other] = [inner, outer]
        .map(|part| run_with(job, &part, "merge with=other", &part.clone().with_origin(site)).mesh);
    let both = run_with(job, &own, "distance to=other", &other).mesh;
    assert_close(&both, "distance", expected().chain(expected()), 1e-6);
}

fn a_tree_is_kept_and_refitted(job: &mut Job) {
    let (mut ask, probes, mut target) = (askers(), random_probes(50), sphere(1.5, 4));
    let scrambled =
        seeded(target.count(Domain::Vertex), 2.0).into_iter().map(|point| point.as_vec3());
    let bent = points(&target).into_iter().map(|p| (p + 0.1 * p.y * p.y).as_vec3());
    let stages: [(Option<Vec<_>>, &[&str]); 4] = [
        (None, &["face tree"]),
        (None, &[]),
        (Some(bent.collect()), &["face tree, refitted"]),
        (Some(scrambled.collect()), &["face tree, refitted", "face tree"]),
    ];
    for (positions, built) in stages {
        target = positions
            .into_iter()
            .fold(target, |mesh, all| with(mesh, Attribute::new(Domain::Vertex, "position", all)));
        job.finish().unwrap();
        let answers = ask(job, &probes, &target);
        let timings =
            job.finish().unwrap().into_iter().filter(|timing| timing.phase == Phase::Adjacency);
        let names = timings.map(|timing| timing.name).filter(|name| name.starts_with("face tree"));
        assert_eq!(names.collect::<Vec<_>>(), built);
        assert_as_brute_force(&answers, &target);
    }
}

fn a_handle_of_the_wrong_mesh_is_an_error(job: &mut Job) {
    let run = |job: &mut Job, value: &str, other: Option<Mesh>| {
        let source = format!(
            "Surface target; In<Vertex, float3> position, theirs{{\"target.position\"}}; Out<Vertex, float3> x;
             FOR_EACH(V, v) {{ Hit hit = target.closest_point(position[v]); x[v] = {value}; }}"
        );
        let invocation = Invocation::with(Kernel::from_source("trial", &source)?.into(), [])?;
        other
            .into_iter()
            .fold(invocation, |run, mesh| run.with_mesh("target", mesh))
            .run(job, &square())
    };
    let own = "sample(position, hit) + theirs[v]";
    let twice = values::<Vec3>(&run(job, own, None).unwrap().mesh, "x");
    assert_eq!(
        twice,
        points(&square()).iter().map(|point| 2.0 * point.as_vec3()).collect::<Vec<_>>()
    );
    for (value, words) in [
        (
            "sample(position, hit)",
            "gives `position` a handle of `target`, where one of the running mesh belongs",
        ),
        ("theirs[v]", "gives `theirs` a handle of the running mesh, where one of `target` belongs"),
    ] {
        assert_mentions(
            &run(job, value, Some(plane(3))).unwrap_err().to_string(),
            &[words, "vertex 0"],
        );
    }
    let written =
        "Surface target; Out<Vertex, float> x{\"target.x\"}; FOR_EACH(V, v) { x[v] = 0; }";
    assert_mentions(&kernel_refusal(job, &square(), written), &["`x` belongs to `target`"]);
}

#[test]
fn a_kernel_may_have_its_own_surface_hit_and_sample() {
    let source = "struct Surface { float height; }; struct Hit { int n; };
        Surface floor_; Out<Vertex, float> sample;
        FOR_EACH(V, v) { sample[v] = Surface{2}.height + Hit{1}.n; }";
    let kernel = Kernel::from_source("own", source).unwrap();
    let mesh = run_kernel(&mut Job::new(&meshlens::compute::Backend::Cpu), &square(), &kernel);
    assert_eq!((values::<f32>(&mesh, "sample"), kernel.parameters().len()), (vec![3.0; 4], 1));
}
