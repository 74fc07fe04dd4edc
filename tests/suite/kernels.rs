//! Kernel files: their declarations, prepared launches, and mistakes.

use meshlens::compute::{Job, Phase};
use meshlens::kernel::{Kernel, Safeguards};
use meshlens::mesh::{Attribute, Domain};

use crate::support::*;

on_both_backends!(
    every_declaration_does_what_it_says,
    a_vector_that_passes_through_floats_is_rounded,
    a_prepared_launch_only_launches,
    a_skipped_pass_costs_no_relation,
    an_output_feeds_the_input_of_its_name,
    mistakes_point_into_the_file,
    files_are_read_as_editors_save_them,
);

fn every_declaration_does_what_it_says(job: &mut Job) {
    let (kernel, mut mesh) = (test_kernel("declarations"), square());
    let plain = run_kernel(job, &mesh, &kernel);
    assert_eq!(values::<f32>(&plain, "gathered"), [3., 1., 3., 2.]);
    assert_eq!(values::<[f32; 3]>(&plain, "moved")[0], [0., 1., 3.]);
    assert!(plain.attribute("third").is_err());
    assert_eq!(values::<f32>(&run_kernel(job, &plain, &kernel), "gathered"), [6., 2., 6., 4.]);
    assert_eq!(values::<f32>(&plain, "gathered"), [3., 1., 3., 2.]);

    mesh.insert(Attribute::new(Domain::Vertex, "weight", vec![1f64, 2., 3., 4.])).unwrap();
    let arguments = [("iterations", "2"), ("sign", "minus"), ("shift", "0,0,0.5")];
    let changed = kernel.run(job, &mesh, &arguments).unwrap().mesh;
    assert_eq!(values::<f32>(&changed, "gathered"), [6., 4., 18., 16.]);
    assert_eq!(values::<[f32; 3]>(&changed, "moved")[0], [-1., -1., -0.5]);
    let skipped = kernel.run(job, &mesh, &[("gathers", "false")]).unwrap().mesh;
    assert_eq!(values::<f32>(&skipped, "gathered"), [0.; 4]);
}

fn a_vector_that_passes_through_floats_is_rounded(job: &mut Job) {
    let source = "In<Vertex, double3> far; Out<Vertex, double3> lost;
        FOR_EACH(V, v) {
            lost[v] = far[v] - cast<double3>(cast<float3>(far[v]));
            if (lost[v].x > 1) printf(\"too much\");
        }";
    // Floats near ten million are whole numbers.
    let mesh = with(square(), Attribute::new(Domain::Vertex, "far", vec![[1e7 + 0.25; 3]; 4]));
    let kernel = Kernel::from_source("trial", source).unwrap();
    let unchecked = kernel.with_safeguards(Safeguards::default().with_checks(false));
    assert_eq!(values::<[f64; 3]>(&run_kernel(job, &mesh, &unchecked), "lost"), [[0.25; 3]; 4]);
}

fn a_prepared_launch_only_launches(job: &mut Job) {
    either_way("declarations").take(2).for_each(|kernel| launch_repeatedly(job, &kernel));
}

fn launch_repeatedly(job: &mut Job, kernel: &Kernel) {
    let mut launch = kernel.prepare(job, &square(), &[]).unwrap();
    job.finish().unwrap();
    launch.run(job).unwrap();
    let timings = job.finish().unwrap().into_iter().filter(|own| !own.name.contains("without IPC"));
    let phases: Vec<_> = timings.map(|timing| timing.phase).collect();
    assert_eq!(phases, [Phase::Kernel; 3]);

    let first = launch.snapshot(job).unwrap().mesh;
    launch.set("iterations", "3").unwrap();
    launch.run(job).unwrap();
    assert_mentions(&launch.set("iterations", "10").unwrap_err().to_string(), &["from 0 to 9"]);
    assert_mentions(&launch.set("position", "rest").unwrap_err().to_string(), &["another launch"]);
    assert_eq!(values::<f32>(&launch.finish(job).unwrap().mesh, "gathered"), [12., 4., 12., 8.]);
    assert_eq!(values::<f32>(&first, "gathered"), [3., 1., 3., 2.]);
}

fn a_skipped_pass_costs_no_relation(job: &mut Job) {
    let source = "InOut<Vertex, int> n; Param<bool> wanted = false;
        int faces_at(Vertex v) { return context.query<VF>(v).size(); }
        FOR_EACH(V, v) { n[v] = faces_at(v); }
        FOR_EACH(VV, v, ring) { if (!wanted) return; n[v] = 10 * ring.size() + context.query<VE>(v).size(); }";
    let builds = |job: &mut Job, query: &str| {
        job.finish().unwrap().iter().any(|timing| timing.name.starts_with(query))
    };
    for safeguards in [Safeguards::default(), Safeguards::default().with_worker(worker())] {
        let kernel = Kernel::from_source("trial", source).unwrap().with_safeguards(safeguards);
        let mut launch = kernel.prepare(job, &square(), &[]).unwrap();
        launch.run(job).unwrap();
        assert_eq!(values::<i32>(&launch.snapshot(job).unwrap().mesh, "n"), [2, 1, 2, 1]);
        assert!(!builds(job, "VV"));
        launch.set("wanted", "true").unwrap();
        launch.run(job).unwrap();
        assert_eq!(values::<i32>(&launch.finish(job).unwrap().mesh, "n"), [33, 22, 33, 22]);
        assert!(builds(job, "VV"));
    }
    run(job, &square(), "vertex_color");
    assert!(!builds(job, "VF"));
}

fn an_output_feeds_the_input_of_its_name(job: &mut Job) {
    let source = r#"In<Vertex, int> before{"x"}; Out<Vertex, int> after{"x"}; Param<int> iterations = 3;
        FOR_EACH(V, v) { after[v] = before[context.get_handle<Vertex>((v.id + 1) % 4)]; }"#;
    let mut mesh = square();
    mesh.insert(Attribute::new(Domain::Vertex, "x", vec![0, 1, 2, 3])).unwrap();
    let turned = run_kernel(
        job,
        &mesh,
        &Kernel::from_source("turn", source)
            .unwrap()
            .with_safeguards(Safeguards::default().with_worker(worker())),
    );
    assert_eq!(values::<i32>(&turned, "x"), [3, 0, 1, 2]);
    assert_eq!(values::<i32>(&mesh, "x"), [0, 1, 2, 3]);
}

fn mistakes_point_into_the_file(job: &mut Job) {
    for (source, parts) in [
        ("Out<Vertex, int> x;", &["trial.cu:1", "no pass"][..]),
        ("\nOut<Node, int> x;", &["trial.cu:2", "`Node`"]),
        ("Out<Vertex, char> x;", &["`char`", "float3"]),
        ("FOR_EACH(VX, v, n) {}", &["`VX`", "EVDiamond"]),
        ("FOR_EACH_ORIENTED(FF, f, n) {}", &["no oriented form"]),
        ("\n\nFOR_EACH(V, v) {", &["trial.cu:3", "never closed"]),
        ("In<Vertex, float> heat; FOR_EACH(V, v) {}", &["`heat`", "vertex.position"]),
        ("Out<Vertex, int> a, b{\"a\"}; FOR_EACH(V, v) {}", &["both be written"]),
        (
            "Out<Vertex, int> x;\n\nFOR_EACH(V,\nv) {\nx[v] = nothing; }",
            &["trial.cu", "5", "nothing"],
        ),
        ("Out<Vertex, int> x; FOR_EACH(F, f) { x[f] = 1; }", &["trial.cu", "operator"]),
    ] {
        assert_mentions(&kernel_refusal(job, &square(), source), parts);
    }
}

fn files_are_read_as_editors_save_them(job: &mut Job) {
    let clean = "// Größe.\n#define TWICE(x) \\\n  (2 * (x))\nOut<Vertex, int> x;\n\
        Param<int> n = 2;  // [0, 5] How many.\nFOR_EACH(V, v) {\n  x[v] = TWICE(n);  // Done.\n}\n";
    let wide = format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let texts = [
        format!("\u{feff}{clean}"),
        clean.replace('\n', "\r\n"),
        clean.replace('\n', "\r"),
        clean.replace("  ", "\t"),
        clean.trim_end().into(),
    ];
    let folder = tempfile::tempdir().unwrap();
    for bytes in texts.map(String::into_bytes).into_iter().chain([wide]) {
        let path = folder.path().join("my kérnel.cu");
        std::fs::write(&path, bytes).unwrap();
        let kernel = Kernel::load(path).unwrap();
        assert_eq!((kernel.description(), &*kernel.parameters()[1].help), ("Größe.", "How many."));
        assert_eq!(values::<i32>(&run_kernel(job, &square(), &kernel), "x"), [4; 4]);
    }
}

/// The editor parses at every keystroke.
#[test]
fn half_typed_text_never_panics() {
    let mut accepted = 0;
    for (_, source) in TEST_KERNELS {
        let cuts = source.match_indices(|c: char| !c.is_alphanumeric()).map(|found| found.0);
        for cut in cuts.filter(|&cut| !source[cut..].starts_with(' ')).chain([0]) {
            for text in
                [&source[..cut], &source[cut..], &[&source[..cut], &source[cut + 1..]].concat()]
            {
                if let Ok(kernel) = Kernel::from_source("typed", text) {
                    accepted += usize::from(kernel.cuda_source().text.contains("pass_0"));
                }
            }
        }
    }
    assert!(accepted > 1000);
    assert_mentions(
        &Kernel::from_source("empty", "").unwrap_err().to_string(),
        &["empty.cu:1", "no pass"],
    );
}
