//! `REPEAT`, `UNTIL` and `ONCE`, and the examples that use them.

use meshlens::Error;
use meshlens::compute::{Job, Progress};
use meshlens::glam::dvec3;
use meshlens::kernel::{Kernel, Safeguards};
use meshlens::mesh::{Domain, Mesh};
use meshlens::ops::Invocation;

use crate::shapes::{grid, sphere};
use crate::support::*;

on_both_backends!(
    loops_turn_until_their_conditions_hold,
    a_long_loop_keeps_an_even_sample_of_its_values,
    a_loop_shows_progress_and_can_be_cancelled,
    a_failed_check_ends_its_loop,
    conjugate_gradients_by_hand_agree_with_a_dense_solve,
    the_cloth_comes_to_rest_on_its_obstacle,
);

fn counter(mesh: &Mesh, name: &str) -> i32 {
    mesh.macro_property(name).unwrap().get(&[]).unwrap()
}

fn loops_turn_until_their_conditions_hold(job: &mut Job) {
    for kernel in either_way("loops").take(2) {
        let met = kernel.run(job, &cloud(600), &[]).unwrap();
        let counts = ["before", "after", "turns", "inner_turns", "extras"]
            .map(|name| counter(&met.mesh, name));
        assert_eq!(counts, [1, 1, 5, 6, 0]);
        assert_eq!(values::<i32>(&met.mesh, "visits"), [1 + 2 + 3 + 4; 600]);
        assert_eq!(values::<i32>(&met.mesh, "running"), Vec::from_iter((1..=600).map(|v| 6 * v)));
        assert_eq!(
            met.mesh.macro_property("halves").unwrap().values::<f64>().unwrap(),
            [1.0 / 32.0, 1.0 / 16.0]
        );
        assert!(met.warnings.is_empty() && met.mesh.macro_property("total").is_err());
        let turns = Vec::from_iter(met.loops.iter().map(|own| (own.turns, own.is_met)));
        assert_eq!(turns, [(5, true), (3, false), (2, true)]);
        let halves = &met.loops[0].series[1];
        assert_eq!(halves.name, "halves[0]");
        assert_eq!(
            halves.points,
            Vec::from_iter((0..5).map(|turn| (turn, 0.5f64.powi(turn as i32 + 1))))
        );

        let given = [("goal", "99"), ("iterations", "20"), ("extra", "true")];
        let exhausted = kernel.run(job, &cloud(3), &given).unwrap();
        assert_eq!(
            ["before", "turns", "extras"].map(|name| counter(&exhausted.mesh, name)),
            [1, 20, 2]
        );
        let [warning] = &exhausted.warnings[..] else { panic!("{:?}", exhausted.warnings) };
        assert_mentions(&warning.message, &["line 12", "20 of at most 20 turns"]);

        assert_eq!(
            counter(&kernel.run(job, &cloud(3), &[("iterations", "0")]).unwrap().mesh, "turns"),
            0
        );
        assert_mentions(
            &kernel.run(job, &cloud(3), &[("iterations", "-1")]).unwrap_err().to_string(),
            &["negative"],
        );
    }
}

const COUNTING: &str = "Param<int> goal; Macro<int> turns; REPEAT(2000000000); ONCE { turns += 1; } UNTIL(turns == goal);";

fn a_long_loop_keeps_an_even_sample_of_its_values(job: &mut Job) {
    let outcome = Kernel::from_source("count", COUNTING)
        .unwrap()
        .run(job, &cloud(1), &[("goal", "20002")])
        .unwrap();
    let expected = (0..20_002).step_by(8).chain([20_001]).map(|turn| (turn, f64::from(turn + 1)));
    assert_eq!(outcome.loops[0].series[0].points, Vec::from_iter(expected));
}

fn a_loop_shows_progress_and_can_be_cancelled(job: &mut Job) {
    for safeguards in [Safeguards::default(), Safeguards::default().with_worker(worker())] {
        let kernel = Kernel::from_source("count", COUNTING).unwrap().with_safeguards(safeguards);
        let (progress, backend) = (Progress::default(), job.backend());
        std::thread::scope(|scope| {
            let running =
                scope.spawn(|| kernel.run(&mut Job::watched(backend, &progress), &cloud(1), &[]));
            while !running.is_finished() && progress.stage().1.is_none_or(|share| share == 0.0) {
                std::thread::yield_now();
            }
            assert_mentions(&progress.stage().0, &["count: turn ", " of at most 2000000000"]);
            progress.cancel();
            assert_eq!(running.join().unwrap().unwrap_err(), Error::Cancelled);
        });
    }
}

fn a_failed_check_ends_its_loop(job: &mut Job) {
    // The first pass would fail too, a turn later.
    let source = "Out<Vertex, int> x; Out<Vertex, Array<int, 6>> all;
        REPEAT(2000000000);
        FOR_EACH(V, v) { x[Vertex{v.id + (context.iteration() > 4)}] = 1; }
        FOR_EACH(V, v) { all[v][context.iteration() + v.id] = 1; }
        UNTIL(false);";
    let error = Kernel::from_source("trial", source).unwrap().run(job, &cloud(3), &[]).unwrap_err();
    let Error::Check(found) = error else { panic!("{error}") };
    assert_mentions(&found.message, &["pass 2 (line 4)", "index 6 of an array", "only 6"]);
    assert_eq!(found.element, Some((Domain::Vertex, 2)));
}

#[test]
fn mistakes_in_loops_and_solves_name_their_line() {
    let head =
        "Out<Vertex, float> x; In<Vertex, float3> position; Temp<Edge, float> w; Param<float> p;\n";
    for (tail, cause) in [
        ("REPEAT(3); FOR_EACH(V, v) {}", "never ends"),
        ("FOR_EACH(V, v) {} UNTIL(true);", "ends no loop"),
        ("REPEAT(p); ONCE {} UNTIL(true);", "Param<int>"),
        ("REPEAT(3); ONCE {} UNTIL();", "needs a condition"),
        ("REPEAT(3); ONCE {} UNTIL(x[Vertex{0}] > 0);", "cannot read the attribute `x`"),
        ("if (p > 0) REPEAT(3); ONCE {} UNTIL(true);", "must test a Param"),
        ("SOLVE(x, 0, w);", "SOLVE takes"),
        ("SOLVE(position, 0, w, 0);", "`position` cannot be the x"),
        ("SOLVE(x, 0, x, 0);", "one number for each edge"),
        ("SOLVE(x, 1, w, position);", "`position` cannot be the rhs"),
        ("SOLVE(x, 1, w, 0, 0, 2);", "tolerance"),
        ("Out<Vertex, Array<float, 65>> y; ONCE {}", "up to 64"),
    ] {
        let message = Kernel::from_source("k", &format!("{head}{tail}")).unwrap_err().to_string();
        assert_mentions(&message, &["k.cu:2: ", cause]);
    }
}

#[test]
fn the_new_words_stay_free_for_names() {
    let source = "#define REPEAT(n) for (int i = 0; i < n; ++i)
        enum class Wrap { ONCE, UNTIL };
        struct float3x3 { float m[9]; };
        static constexpr int Array = 2;
        Out<Vertex, float> trace, cotan_weight;
        float SOLVE(float x) { return x + 1; }
        float inverse(float3x3 a) { return 1 / a.m[0]; }
        float random(int seed, int index) { return seed + index; }
        FOR_EACH(V, v) { REPEAT(Array) trace[v] += SOLVE(inverse(float3x3{{4}})) + random(1, 2); }";
    let job = &mut Job::new(&meshlens::compute::Backend::Cpu);
    let mesh = run_kernel(job, &cloud(1), &Kernel::from_source("old", source).unwrap());
    assert_eq!(values::<f32>(&mesh, "trace"), [8.5]);
}

fn conjugate_gradients_by_hand_agree_with_a_dense_solve(job: &mut Job) {
    let ball = sphere(1.0, 2);
    let heights = Vec::from_iter(points(&ball).iter().map(|point| point.y));
    let mut rows = vec![vec![0.0; heights.len()]; heights.len()];
    (0..heights.len()).for_each(|v| rows[v][v] = 1.0);
    for [a, b] in edges_of(&ball).into_iter().flat_map(|[a, b]| [[a, b], [b, a]]) {
        rows[a as usize][a as usize] += 50.0;
        rows[a as usize][b as usize] -= 50.0;
    }
    let expected = solve_dense(rows, heights);
    for kernel in either_way("conjugate_gradients").take(2) {
        let outcome = kernel.run(job, &ball, &[]).unwrap();
        assert!(outcome.loops[0].is_met && outcome.warnings.is_empty());
        for (found, expected) in values::<f64>(&outcome.mesh, "smooth_height").iter().zip(&expected)
        {
            assert_near(*found, *expected, 1e-9);
        }
    }
}

fn the_cloth_comes_to_rest_on_its_obstacle(job: &mut Job) {
    let sheet = grid([15, 15], false, |i, j| dvec3((j - 7.0) / 5.0, 1.2, (i - 7.0) / 5.0));
    let cloth =
        Invocation::with(test_kernel("cloth").into(), [("obstacle", "ball".into())]).unwrap();
    let cloth = cloth.with_mesh("obstacle", sphere(1.0, 3));
    let draped = points(&(0..150).fold(sheet, |mesh, _| cloth.run(job, &mesh).unwrap().mesh));
    assert!(draped.iter().all(|point| point.length() > 1.0));
    assert!(draped[7 * 15 + 7].distance(dvec3(0.0, 1.1, 0.0)) < 0.1, "{}", draped[7 * 15 + 7]);
    assert!(draped[0].y < 0.0, "{}", draped[0]);
    for row in draped.chunks(15) {
        assert!(row.windows(2).all(|pair| pair[0].distance(pair[1]) < 0.22));
    }
}
