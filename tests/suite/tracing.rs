//! Looking inside a user's kernel: `WATCH`, `Temp` values and Trace.

use egui::{Key, Modifiers};
use meshlens::compute::Job;
use meshlens::glam::dvec3;
use meshlens::kernel::{Kernel, Safeguards, Trace};
use meshlens::mesh::{Domain, Mesh};

use crate::driver::Window;
use crate::shapes::wheel;
use crate::support::*;

on_both_backends!(
    a_watch_keeps_the_last_value_of_each_element,
    a_misplaced_watch_is_refused,
    temps_are_kept_on_request,
    a_trace_lists_reads_and_writes_in_order,
    a_trace_follows_loops_macros_and_surfaces,
    a_trace_shows_the_fault,
    a_trace_at_a_seam_names_the_first_copy,
    a_long_trace_is_cut_short,
);

fn a_watch_keeps_the_last_value_of_each_element(job: &mut Job) {
    for kernel in either_way("watches").take(2) {
        let mesh = run_kernel(job, &square(), &kernel);
        assert_eq!(values::<f64>(&mesh, "edge.watch_far_end"), [1., 2., 3., 2., 3.]);
        assert_eq!(values::<f32>(&mesh, "watch_sum"), [16., 8., 16., 8.]);
        assert_eq!(values::<f64>(&mesh, "watch_count"), [3., 2., 3., 2.]);
        assert_eq!(values::<[f32; 3]>(&mesh, "watch_twice")[1], [2., -2., 0.]);
        let frames = mesh.attribute("watch_frame").unwrap().buffer().host::<f32>().unwrap();
        assert_eq!(frames[9..18], [1., -1., 0., -1., 1., 0., 0., 0., 0.]);
        assert_eq!(format!("{:?}", values::<f32>(&mesh, "watch_rare")), "[NaN, NaN, 7.5, NaN]");
        assert!(mesh.attribute("temp_span").is_err());
    }
}

fn a_misplaced_watch_is_refused(job: &mut Job) {
    for (source, part) in [
        ("float f(float x) { WATCH(x, x); return x; } FOR_EACH(V, v) {}", "body of a FOR_EACH"),
        ("FOR_EACH(V, v) { WATCH(v.id); }", "a name and a value"),
        ("FOR_EACH(V, v) { if (v.id) WATCH(a, 1.f); else WATCH(a, 1); }", "float and double"),
    ] {
        assert_mentions(&kernel_refusal(job, &square(), source), &[part]);
    }
}

fn temps_are_kept_on_request(job: &mut Job) {
    let keeping = Safeguards::default().with_worker(worker()).keeping_temps(true);
    let mesh = run_kernel(job, &square(), &test_kernel("watches").with_safeguards(keeping));
    assert_eq!(values::<f32>(&mesh, "temp_span"), [4., 8., 4., 4., 4.]);
}

fn trace(job: &mut Job, mesh: &Mesh, source: &str, element: (Domain, u32)) -> Trace {
    let kernel = Kernel::from_source("trial", source).unwrap();
    let kernel = kernel.with_safeguards(Safeguards::default().with_worker(worker()));
    kernel.trace(job, mesh, &[], element).unwrap_or_else(|error| panic!("{error}"))
}

fn lines(trace: &Trace) -> Vec<String> {
    trace.events.iter().map(|event| format!("{}: {event}", event.line)).collect()
}

fn a_trace_lists_reads_and_writes_in_order(job: &mut Job) {
    let source = "In<Vertex, float3> position; Out<Vertex, float> x; InOut<Vertex, int> count;
        FOR_EACH(EV, e, ends) { atomic_add(count[ends[0]], 1); }
        FOR_EACH(VV, v, ring) {
            x[v] = 10;
            for (Vertex u : ring)
                x[v] += position[u].y;
            int own = count[v];
            WATCH(own, own);
        }";
    assert_eq!(
        lines(&trace(job, &square(), source, (Domain::Vertex, 1))),
        [
            "3: began pass 2 at vertex 1",
            "3: read ring = vertices 0, 2",
            "4: wrote x[vertex 1] = 10",
            "6: read position[vertex 0] = (-1, -1, 0)",
            "6: wrote x[vertex 1] = 9, was 10",
            "6: read position[vertex 2] = (1, 1, 0)",
            "6: wrote x[vertex 1] = 10, was 9",
            "7: read count[vertex 1] = 1",
            "8: watch own = 1",
        ]
    );
    let kernel = Kernel::from_source("trial", source).unwrap();
    let refusal = kernel.trace(job, &square(), &[], (Domain::Face, 0)).unwrap_err().to_string();
    assert_mentions(&refusal, &["no pass over faces", "vertices or edges"]);
}

fn a_trace_follows_loops_macros_and_surfaces(job: &mut Job) {
    let source = "Surface own; Macro<int> total; Out<Face, float> gap;
        REPEAT(2);
        FOR_EACH(F, f) {
            total += 3;
            gap[f] = own.closest_point(float3{0.5f, -0.5f, 2}).distance;
        }
        UNTIL(false);";
    let turn = |turn| {
        [
            format!("3: began pass 1, turn {turn} at face 1"),
            "4: wrote total += 3".into(),
            "5: read own: hit at face 0, distance 2".into(),
            "5: wrote gap[face 1] = 2".into(),
        ]
    };
    assert_eq!(
        lines(&trace(job, &square(), source, (Domain::Face, 1))),
        [turn(0), turn(1)].concat()
    );
}

fn a_trace_shows_the_fault(job: &mut Job) {
    let source = "Out<Vertex, int> x;\nFOR_EACH(VV, v, ring) {\n x[v] = ring[2].id;\n}";
    let [sound, faulty] =
        [0, 3].map(|index| trace(job, &square(), source, (Domain::Vertex, index)));
    assert_eq!(lines(&sound)[2..], ["3: read ring[2] = vertex 3", "3: wrote x[vertex 0] = 3"]);
    assert_eq!(lines(&faulty)[2], "3: fault uses index 2 of `ring`, which has only 2 entries");
    assert_eq!(sound.failure.unwrap().element, Some((Domain::Vertex, 1)));
}

fn a_trace_at_a_seam_names_the_first_copy(job: &mut Job) {
    let source = "JOIN_SEAMS; Out<Vertex, int> x; FOR_EACH(VF, v, faces) { x[v] = faces.size(); }";
    // Its vertices 3 and 4 are copies of 0 and 2.
    let found = trace(job, &edited(&square(), &["unweld"]), source, (Domain::Vertex, 4));
    assert_eq!(found.element, (Domain::Vertex, 2));
    assert_eq!(lines(&found)[1..], ["1: read faces = faces 0, 1", "1: wrote x[vertex 2] = 2"]);
}

fn a_long_trace_is_cut_short(job: &mut Job) {
    let source = "In<Vertex, float3> position; Out<Vertex, float> x;
        FOR_EACH(VV, v, ring) { float sum = 0; for (Vertex u : ring) sum += position[u].x; x[v] = sum; }";
    let mesh = wheel(5000);
    let hub = points(&mesh).iter().position(|at| at.truncate().length() == 0.0).unwrap();
    let found = trace(job, &mesh, source, (Domain::Vertex, hub as u32));
    assert_eq!((found.events.len(), found.omitted), (4096, 5003 - 4096));
    assert!(lines(&found)[1].ends_with("and 4968 more"));
}

mod in_the_window {
    use super::*;

    in_both_windows!(a_planted_bug_is_found_by_trace);

    fn a_planted_bug_is_found_by_trace(mut window: Window) {
        let perimeter = |next: &str| {
            format!(
                "In<Vertex, float3> position; Out<Face, float> perimeter;
FOR_EACH(FV, f, v) {{
    float sum = 0;
    for (int i = 0; i < 3; ++i) {{
        float3 from = position[v[i]];
        float3 to = position[v[{next}]];
        sum += length(to - from);
    }}
    perimeter[f] = sum;
}}"
            )
        };
        window.write_and_run(&perimeter("(i + 1) % 2"));
        assert_eq!(values::<f32>(window.mesh(), "perimeter"), [10., 13.]);
        let (before, steps) = (bytes_of(window.mesh()), window.steps());
        window.press(Modifiers::COMMAND | Modifiers::SHIFT, Key::T);
        assert!(window.shows_text("Click the mesh"));
        assert_eq!(window.pick(dvec3(2.5, 1.0, 0.0)), (Domain::Face, 0));
        window.until(|window| window.shows_text("Trace of face 0"));
        // Line 6 should come to vertex 2, as line 5 does.
        assert!(window.shows_text("Line 5: read position[vertex 2] = (3, 4, 0)"));
        assert!(window.shows_text("Line 6: read position[vertex 0] = (0, 0, 0)"));
        assert!(!window.shows_text("Line 6: read position[vertex 2]"));
        assert!(window.shows_text("Line 9: wrote perimeter[face 0] = 10"));
        assert!(bytes_of(window.mesh()) == before && window.steps() == steps);

        window.follow("Go to vertex 2, of event 2");
        assert_eq!(window.picked(), (Domain::Vertex, 2));
        window.write_and_run(&perimeter("(i + 1) % 3"));
        assert_eq!(values::<f32>(window.mesh(), "perimeter"), [12., 12.]);
    }
}
