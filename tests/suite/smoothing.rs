//! `smooth`, by both methods.

use meshlens::compute::Job;
use meshlens::glam::{DVec3, dvec3};
use meshlens::mesh::Mesh;

use crate::shapes::{grid, sphere};
use crate::support::*;

on_both_backends!(
    smoothing_follows_its_formula,
    smoothing_keeps_to_the_selection,
    taubin_keeps_the_volume_at_any_step,
    taubin_takes_out_noise,
    taubin_keeps_borders,
    taubin_stays_bounded_on_dirty_meshes,
);

fn smoothing_follows_its_formula(job: &mut Job) {
    for mesh in dirty_meshes(20) {
        let (edges, mut expected) = (edges_of(&mesh), points(&mesh));
        for _ in 0..3 {
            let moved = |(v, &own): (u32, &DVec3)| {
                let ring = edges
                    .iter()
                    .filter(|edge| edge.contains(&v))
                    .map(|[a, b]| expected[(a + b - v) as usize]);
                let mean = (ring.clone().sum::<DVec3>() / ring.count() as f64).to_array();
                if mean[0].is_nan() { own } else { own.lerp(mean.into(), 0.3) }
            };
            expected = (0..).zip(&expected).map(moved).collect();
        }
        let found = run(job, &mesh, "smooth iterations=3 step=0.3");
        assert_close(&found, "position", expected.iter().flat_map(DVec3::to_array), 1e-5);
        assert_eq!(points(&run(job, &mesh, "smooth iterations=0")), points(&mesh));
    }
}

fn smoothing_keeps_to_the_selection(job: &mut Job) {
    let (mesh, smooth) = (square(), run(job, &square(), "smooth"));
    let selected = run(job, &mesh, "select_elements domain=face indices=0");
    let found = points(&run(job, &selected, "smooth"));
    assert_eq!((&found[..3], found[3]), (&points(&smooth)[..3], points(&mesh)[3]));
}

fn reach(mesh: &Mesh) -> f64 {
    points(mesh).iter().map(|point| point.length()).fold(0.0, f64::max)
}

fn taubin_keeps_the_volume_at_any_step(job: &mut Job) {
    let ball = sphere(1.0, 3);
    assert!(volume(&run(job, &ball, "smooth iterations=20")) < 0.85 * volume(&ball));
    for mesh in ["noisy.obj", "rod64.obj", "cone.obj", "hollow.obj"].map(case).iter().chain([&ball])
    {
        for settings in ["", "step=0.05 iterations=30", "step=1 iterations=30", "iterations=2000"] {
            let smoothed = run(job, mesh, &format!("smooth method=taubin {settings}"));
            let ratios = [volume, reach].map(|measure| measure(&smoothed) / measure(mesh));
            assert!((ratios[0] - 1.0).abs() < 0.02 && ratios[1] < 1.3, "{settings}: {ratios:?}");
        }
    }
}

fn taubin_takes_out_noise(job: &mut Job) {
    let ball = sphere(1.0, 4);
    let shaken = points(&ball).into_iter().zip(words(1026));
    let shaken =
        shaken.map(|(p, word)| (p * (0.98 + f64::from(word % 401) * 1e-4)).as_vec3().into());
    let noisy = Mesh::new(shaken.collect(), ball.topology().faces().to_vec()).unwrap();
    let noise = |mesh: &Mesh| points(mesh).iter().map(|p| (p.length() - 1.0).abs()).sum::<f64>();
    let left = noise(&run(job, &noisy, "smooth method=taubin iterations=10")) / noise(&noisy);
    assert!(left < 0.5, "{left}");
}

fn taubin_keeps_borders(job: &mut Job) {
    let is_inner = |x: f64| (1.0..11.0).contains(&x);
    let bump =
        |x: f64, y: f64| if is_inner(x) && is_inner(y) { (x * 7.0 + y * y).sin() } else { 0.0 };
    let sheet = grid([12, 12], false, |x, y| dvec3(x, y, 0.2 * bump(x, y)));
    let smoothed = run(job, &sheet, "smooth method=taubin step=1 iterations=50");
    let rim = |mesh: &Mesh| {
        let pairs = points(&sheet).into_iter().zip(points(mesh));
        Vec::from_iter(pairs.filter(|(old, _)| !(is_inner(old.x) && is_inner(old.y))))
    };
    assert_eq!(rim(&smoothed), rim(&sheet));
    assert!(
        area(&sheet) > 123.0 && (121.0..121.3).contains(&area(&smoothed)),
        "{}",
        area(&smoothed)
    );
}

fn taubin_stays_bounded_on_dirty_meshes(job: &mut Job) {
    for mesh in dirty_meshes(30) {
        let smoothed = run(job, &mesh, "smooth method=taubin step=1 iterations=200");
        assert!(points(&smoothed).iter().all(|point| point.length() < 2.0 * reach(&mesh)));
    }
}
