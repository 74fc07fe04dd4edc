//! What users' kernels get wrong. After each mistake, the same worker must serve the next run.

use std::time::Duration;

use meshlens::compute::{Job, Progress};
use meshlens::kernel::{Kernel, Outcome, Safeguards, Worker};
use meshlens::mesh::{Domain, Mesh};
use meshlens::ops::Invocation;
use meshlens::{Error, Result};

use crate::shapes::plane;
use crate::support::*;

on_both_backends!(
    compile_errors_name_only_the_users_lines,
    missing_attributes_name_what_makes_them,
    bad_indices_name_the_first_element,
    races_name_the_first_element,
    sound_code_is_not_accused,
    unwritten_elements_and_nan_are_counted,
    a_crash_costs_only_the_worker,
    an_endless_loop_is_cancelled_or_timed_out,
    printing_is_kept_and_bounded,
);

/// A square with a result on it that must survive, and a worker of its own.
struct Bench {
    mesh: Mesh,
    safeguards: Safeguards,
}

impl Bench {
    fn new(job: &mut Job, worker: Worker) -> Self {
        Self {
            mesh: run(job, &square(), "edge_length squared=true"),
            safeguards: Safeguards::default().with_worker(worker),
        }
    }

    fn attempt(&self, job: &mut Job, mesh: &Mesh, source: &str) -> Result<Outcome> {
        let invocation =
            Invocation::of(Kernel::from_source("my trial", source)?.into(), Vec::new())?;
        invocation.with_safeguards(self.safeguards.clone()).run(job, mesh)
    }

    #[track_caller]
    fn failure(&self, job: &mut Job, source: &str) -> Error {
        let error = self.attempt(job, &self.mesh, source).map(drop).expect_err(source);
        let doubling = "In<Edge, float> edge_length; Out<Edge, float> twice;
            FOR_EACH(E, e) { twice[e] = 2 * edge_length[e]; }";
        let next = self.attempt(&mut Job::new(job.backend()), &self.mesh, doubling).unwrap();
        assert_eq!(values::<f32>(&next.mesh, "twice"), [8., 16., 8., 8., 8.]);
        error
    }
}

const HEAD: &str =
    "In<Vertex, float3> position; OptionalIn<Vertex, float> mass; InOut<Vertex, float> x;\n";

fn compile_errors_name_only_the_users_lines(job: &mut Job) {
    let bench = Bench::new(job, worker());
    for (body, line, part) in [
        ("FOR_EACH(V, v) {\n  x[v] = lenght(position[v]);\n}", 3, "lenght"),
        ("FOR_EACH(F, f) {\n\n  x[f] = 1;\n}", 4, "Face"),
        ("FOR_EACH(V, v) {\n  x[v] = position[v];\n}", 3, "float3"),
        ("FOR_EACH(V, v) {\n  x[v] = cross(float2{}, float2{}).x;\n}", 3, "z"),
        ("#include <cmath>\nFOR_EACH(V, v) {}", 2, "no #include"),
    ] {
        let Error::Compile(log) = bench.failure(job, &format!("{HEAD}{body}")) else {
            panic!("{body}")
        };
        assert!(log.starts_with(&format!("my trial.cu:{line}: ")), "{log}");
        assert!(
            log.lines().count() <= 12 && !log.contains("meshlens") && !log.contains("Handle<"),
            "{log}"
        );
        assert_mentions(&log, &[part]);
    }
}

fn missing_attributes_name_what_makes_them(job: &mut Job) {
    let bench = Bench::new(job, worker());
    for (declaration, parts) in [
        (
            "In<Face, float> area;",
            &["`area`", "vertex.position, edge.edge_length", "run face_area"][..],
        ),
        ("In<Face, int> component;", &["run components"]),
        ("In<Edge, int> edge_length;", &["needs i32 on edges", "holds f32", "<Edge, float>"]),
    ] {
        assert_mentions(
            &bench.failure(job, &format!("{declaration} FOR_EACH(V, v) {{}}")).to_string(),
            parts,
        );
    }
}

#[track_caller]
fn assert_check_fails(
    bench: &Bench,
    job: &mut Job,
    pass: &str,
    part: &str,
    element: (Domain, u32),
) {
    let source = format!("{HEAD}Macro<int, 2> m; FOR_EACH(V, v) {{ x[v] = 1; }}\n{pass}");
    let error = bench.failure(job, &source);
    let Error::Check(finding) = error else { panic!("{pass}: {error}") };
    assert_mentions(
        &finding.message,
        &["my trial: pass 2 (line 3)", part, &format!("first at {} {}", element.0, element.1)],
    );
    assert_eq!(finding.element, Some(element));
    let marked = pass.lines().position(|line| line.contains("/*here*/")).unwrap_or(0);
    assert_eq!(finding.line, Some(3 + marked), "{pass}");
}

fn bad_indices_name_the_first_element(job: &mut Job) {
    let bench = Bench::new(job, worker());
    let (vertex, edge, face) = (Domain::Vertex, Domain::Edge, Domain::Face);
    for (pass, part, element) in [
        (
            "FOR_EACH(VV, v, ring) { x[v] = position[ring[2]].x; }",
            "uses index 2 of `ring`, which has only 2 entries",
            (vertex, 1),
        ),
        (
            "FOR_EACH(VV, v, ring) {\n for (Vertex o : ring) x[v] += ring.size();\n x[v] = ring[2].id; /*here*/ }",
            "at line 5, uses index 2 of `ring`, which",
            (vertex, 1),
        ),
        (
            "FOR_EACH(VV, v, ring) {\n x[v] = ring[2].id; /*here*/\n x[v] = ring[0].id; }",
            "index 2 of `ring`, which",
            (vertex, 1),
        ),
        (
            "FOR_EACH(VV, v, ring) {\n auto same = ring;\n x[v] = ring[0].id;\n x[v] = same[2].id; /*here*/ }",
            "index 2 of `ring`, which",
            (vertex, 1),
        ),
        (
            "FOR_EACH(F, f) { m[0] += context.query<FV>(f)[-int(f.id)].id; }",
            "index -1 of a FV query",
            (face, 1),
        ),
        (
            "FOR_EACH(V, v) {\n x[v] = 0;\n x[Vertex{v.id + 2}] = 1; /*here*/\n}",
            "`x` vertex 4, but there are 4 vertices",
            (vertex, 2),
        ),
        (
            "FOR_EACH(EVDiamond, e, v) { m[0] += side(v[1]); }\nfloat side(Vertex u) { return position[u].x; /*here*/ }",
            "`position` an invalid handle",
            (edge, 2),
        ),
        (
            "FOR_EACH(V, v) {\n x[v] = context.query<FE>(Face{v.id}).size(); /*here*/ }",
            "query<FE> face 2",
            (vertex, 2),
        ),
        (
            "FOR_EACH(V, v) {\n x[v] = context.patch_id(Face{v.id}); /*here*/ }",
            "the patch of face 2",
            (vertex, 2),
        ),
        ("FOR_EACH(V, v) { x[v] = context.ribbon(v.id).size(); }", "ribbon 1", (vertex, 1)),
        ("FOR_EACH(V, v) { x[v] = mass[v]; }", "`mass`, which the mesh lacks", (vertex, 0)),
        ("FOR_EACH(E, e) {\n m[0] += 1;\n m[e.id] += 1; /*here*/ }", "`m` the index 2", (edge, 2)),
        (
            "FOR_EACH(V, v) {\n m[0] += 1;\n if (v.id > 2) x[v] = m[0]; /*here*/ }",
            "reads and writes macro property `m`",
            (vertex, 3),
        ),
    ] {
        assert_check_fails(&bench, job, pass, part, element);
    }
}

fn races_name_the_first_element(job: &mut Job) {
    let bench = Bench::new(job, worker());
    for (pass, first) in [
        (
            "FOR_EACH(VV, v, ring) { if (v.id == 3) x[v] = 5; else for (Vertex o : ring) m[0] += x[o]; }",
            3,
        ),
        ("FOR_EACH(EV, e, v) {\n m[0] += 1;\n x[v[1]] += 1; /*here*/ }", 2),
        ("FOR_EACH(EV, e, v) { atomic_add(x[v[1]], x[v[0]]); }", 1),
    ] {
        assert_check_fails(&bench, job, pass, "writes `x` where another", (Domain::Vertex, first));
    }
}

fn sound_code_is_not_accused(job: &mut Job) {
    let source = "Out<Vertex, int> flag, count, sum, through; Out<Vertex, float3> parts;
        void fill(int& target) { target = 0; }
        FOR_EACH(EV, e, v) { flag[v[0]] = flag[v[1]] = 1; atomic_add(count[v[1]], 1), atomic_add(count[v[0]], 1); }
        FOR_EACH(VV, v, ring) {
            for (Vertex other : ring) sum[v] += count[other];
            fill(through[v]);
            float3& own = parts[v];
            own = {};
            int count[2] = {1, 2};
            sum[v] *= count[1];
        }";
    let outcome = Bench::new(job, worker()).attempt(job, &square(), source).unwrap();
    assert_eq!(outcome.warnings, []);
    assert_eq!(values::<i32>(&outcome.mesh, "sum"), [14, 12, 14, 12]);
}

fn unwritten_elements_and_nan_are_counted(job: &mut Job) {
    let source = "Out<Vertex, float2> some; Out<Face, int> none; Out<Vertex, double> root;
        FOR_EACH(V, v) { if (v.id % 10 != 7) some[v] = {1, 2}; }
        FOR_EACH(V, v) { root[v] = sqrt(9997.0 - v.id) + 0 * some[v].x; }";
    let outcome = Bench::new(job, worker()).attempt(job, &plane(100), source).unwrap();
    let found: Vec<_> =
        outcome.warnings.iter().map(|w| (w.message.as_str(), w.element.unwrap())).collect();
    let expected = [
        (
            "vertex.some was never written, and is NaN, at 1000 vertices; first at vertex 7",
            (Domain::Vertex, 7),
        ),
        (
            "face.none was never written, and is 0, at 19602 faces; first at face 0",
            (Domain::Face, 0),
        ),
        ("vertex.root is NaN at 2 vertices; first at vertex 9998", (Domain::Vertex, 9998)),
    ];
    assert_eq!(found, expected);
    let some = values::<[f32; 2]>(&outcome.mesh, "some");
    assert!(some[6] == [1., 2.] && some[17].iter().all(|x| x.is_nan()));
}

/// On CUDA, run it after all other tests: an illegal address can stop a card from drawing.
fn a_crash_costs_only_the_worker(job: &mut Job) {
    let (bench, is_cpu) = (Bench::new(job, worker()), job.backend().name() == "cpu");
    let wild =
        "FOR_EACH(V, v) { x[v] = 1; }\nFOR_EACH(V, v) { *(volatile int*)(8ull << v.id) = 1; }";
    let deep = "__attribute__((noinline)) float sink(int depth) {
            volatile float held[64];
            for (int i = 0; i < 64; ++i) held[i] = depth;
            return depth < 0 ? 0 : sink(depth + 1) * held[depth % 64];
        }
        FOR_EACH(V, v) { x[v] = sink(v.id); }";
    for (body, culprit, on_cpu) in [
        (wild, "pass 2 (line 3) crashed", "not its own"),
        (deep, "pass 1 (line 7) crashed", "stack overflowed"),
    ] {
        let error = bench.failure(job, &format!("{HEAD}{body}"));
        assert!(matches!(error, Error::Crash(_)), "{error}");
        assert_mentions(
            &error.to_string(),
            &[culprit, if is_cpu { on_cpu } else { "CUDA failed" }],
        );
    }

    let last_words = r#"FOR_EACH(F, f) { if (f.id == 0) printf("so far"); } FOR_EACH(V, v) { *(volatile int*)8 = 1; }"#;
    bench.failure(job, last_words);
    assert_eq!(job.progress().take_printed(), "so far");
}

fn an_endless_loop_is_cancelled_or_timed_out(job: &mut Job) {
    let bench = Bench::new(job, worker().with_timeout(Some(Duration::from_secs(1))));
    assert_mentions(
        &bench.failure(job, ENDLESS).to_string(),
        &["pass 1 (line 2) was still running after 1 s"],
    );

    let (bench, progress) = (Bench::new(job, worker()), Progress::default());
    std::thread::scope(|scope| {
        scope.spawn(|| {
            while !progress.stage().0.starts_with("kernel") {
                std::thread::sleep(Duration::from_millis(5));
            }
            std::thread::sleep(Duration::from_millis(200));
            progress.cancel();
        });
        assert_eq!(
            bench.failure(&mut Job::watched(job.backend(), &progress), ENDLESS),
            Error::Cancelled
        );
    });
}

fn printing_is_kept_and_bounded(job: &mut Job) {
    let bench = Bench::new(job, worker());
    let source = r#"FOR_EACH(V, v) { if (v.id == 2) printf("vertex %d, {\"Done\"}%c", v.id, 0); }"#;
    bench.attempt(job, &square(), source).unwrap();
    assert_eq!(job.progress().take_printed(), r#"vertex 2, {"Done"}"#);

    bench
        .attempt(
            job,
            &cloud(100_000),
            r#"FOR_EACH(V, v) { printf("a line of some length, %d\n", v.id); }"#,
        )
        .unwrap();
    let flood = job.progress().take_printed();
    assert!(
        flood.len() < 66_000 && flood.starts_with("a line") && flood.ends_with("is left out]\n"),
        "{} bytes: {flood:.200}",
        flood.len()
    );
}
