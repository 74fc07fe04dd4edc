//! Operators against their definitions, worked out in `f64`.

use meshlens::Error;
use meshlens::compute::{Backend, Clock, Job, Phase, Progress};
use meshlens::glam::DVec3;
use meshlens::mesh::{Attribute, Domain, Mesh};
use meshlens::ops::{Invocation, Operator};

use crate::support::*;

on_both_backends!(
    edge_length_on_dirty_meshes,
    lengths_survive_any_scale,
    vertex_normal_weights_by_area,
    corner_normal_keeps_creases,
    vertex_color_in_every_mode,
    scan_with_every_parameter,
    attributes_can_be_bound_to_other_names,
    every_operator_takes_an_empty_mesh,
    kernels_are_timed_by_their_own_clock,
    mistakes_name_the_cause_and_the_choices,
);

fn edge_length_on_dirty_meshes(job: &mut Job) {
    for mesh in dirty_meshes(30) {
        let (points, edges) = (points(&mesh), edges_of(&mesh));
        assert_eq!(mesh.topology().edges(), edges);
        let lengths = edges.iter().map(|&[a, b]| points[a as usize].distance(points[b as usize]));
        assert_close(&run(job, &mesh, "edge_length"), "edge_length", lengths.clone(), 1e-6);
        let squared = run(job, &mesh, "edge_length squared=true");
        assert_close(&squared, "edge_length", lengths.map(|length| length * length), 1e-6);
    }
}

fn lengths_survive_any_scale(job: &mut Job) {
    for s in [2f32.powi(-80), 2f32.powi(80)] {
        let points = vec![[0.; 3], [3. * s, 0., 0.], [0., 4. * s, 0.]];
        let mesh = run(job, &Mesh::new(points, vec![[0, 1, 2]]).unwrap(), "edge_length");
        assert_eq!(values::<f32>(&mesh, "edge_length"), [3. * s, 4. * s, 5. * s]);
    }
}

/// Two faces at a right angle, of areas 3/2 and 2, and an unused vertex.
fn fold() -> Mesh {
    let points = vec![[0., 0., 0.], [1., 0., 0.], [0., 3., 0.], [0., 0., 4.], [0., 6., 0.]];
    Mesh::new(points, vec![[0, 1, 2], [1, 0, 3]]).unwrap()
}

fn vertex_normal_weights_by_area(job: &mut Job) {
    let expected = [[0., 0.8, 0.6], [0., 0.8, 0.6], [0., 0., 1.], [0., 1., 0.], [0.; 3]];
    assert_close(&run(job, &fold(), "vertex_normal"), "normal", expected.concat(), 1e-6);
}

fn corner_normal_keeps_creases(job: &mut Job) {
    let mesh = run(job, &fold(), "vertex_normal");
    let [y, z, between] = [DVec3::Y.to_array(), DVec3::Z.to_array(), [0., 0.8, 0.6]];
    let sharp = run(job, &mesh, "corner_normal");
    assert_close(&sharp, "corner.normal", [z, z, z, y, y, y].concat(), 1e-6);
    let smooth = run(job, &mesh, "corner_normal crease=100");
    let expected = [between, between, z, between, between, y];
    assert_close(&smooth, "corner.normal", expected.concat(), 1e-6);
}

fn vertex_color_in_every_mode(job: &mut Job) {
    let heights = |heights: [f64; 5]| heights.map(|y| [0.9, y, 0.9]);
    let tilted = [0.5, 0.9, 0.8];
    for (parameters, expected) in [
        ("", heights([0., 0., 0.5, 0., 1.])),
        ("normalize=false", heights([0., 0., 3., 0., 6.])),
        ("mode=position", [[0.; 3], [1., 0., 0.], [0., 0.5, 0.], [0., 0., 1.], [0., 1., 0.]]),
        ("mode=normal", [tilted, tilted, [0.5, 0.5, 1.], [0.5, 1., 0.5], [0.5; 3]]),
    ] {
        let mesh = run(job, &fold(), &format!("vertex_color {parameters}"));
        assert_close(&mesh, "color", expected.concat(), 1e-6);
    }
}

fn scan_with_every_parameter(job: &mut Job) {
    let mut mesh = square();
    for (name, values) in
        [("x", [2, 3, -1, 5, 4, 7]), ("label", [9, -1, 9, -1, 0, 9]), ("on", [1, 0, 1, 1, 0, 1])]
    {
        mesh.insert(Attribute::new::<i32>(Domain::Corner, name, values.into())).unwrap();
    }
    for (parameters, expected) in [
        ("", [2, 5, 4, 9, 13, 20]),
        ("segments=patch exclusive=true", [0, 2, 5, 4, 9, 13]),
        ("op=product segments=face", [2, 6, -6, 5, 20, 140]),
        ("op=min", [2, 2, -1, -1, -1, -1]),
        ("op=max exclusive=true", [i32::MIN, 2, 3, 3, 5, 5]),
        ("segments=vertex", [2, 3, -1, 7, 3, 7]),
        ("segments=label", [2, 3, 1, 8, 4, 8]),
        ("where=on", [2, 3, 1, 6, 4, 13]),
    ] {
        let scanned = run(job, &mesh, &format!("scan attribute=x {parameters}"));
        assert_eq!(values::<i32>(&scanned, "x_scan"), expected, "{parameters}");
    }
    let scanned = run(job, &mesh, "scan attribute=position");
    let expected = [[-1., -1., 0.], [0., -2., 0.], [1., -1., 0.], [0.; 3]];
    assert_eq!(values::<[f32; 3]>(&scanned, "position_scan"), expected);
}

fn attributes_can_be_bound_to_other_names(job: &mut Job) {
    let mut mesh = square();
    let rest = vec![[0f32, 0., 0.], [3., 0., 0.], [3., 4., 0.], [0., 4., 0.]];
    mesh.insert(Attribute::new(Domain::Vertex, "rest", rest)).unwrap();
    let mesh = run(job, &mesh, "edge_length position=rest edge_length='at rest'");
    assert_eq!(values::<f32>(&mesh, "edge.at rest"), [3., 5., 4., 4., 3.]);
}

/// It may refuse, but with a reason of its own.
fn every_operator_takes_an_empty_mesh(job: &mut Job) {
    for points in [vec![], vec![[1., 2., 3.]]] {
        let mesh = run(job, &Mesh::new(points, vec![]).unwrap(), "vertex_normal");
        for operator in Operator::all() {
            let required = operator.parameters().iter().filter(|found| found.default.is_none());
            let given = required.map(|found| (found.name.clone(), "position".into())).collect();
            match Invocation::new(operator.name(), given).unwrap().run(job, &mesh) {
                Ok(done) => assert_eq!(done.mesh.count(Domain::Vertex), mesh.count(Domain::Vertex)),
                Err(_) if ["attach", "select_view", "distortion"].contains(&operator.name()) => {}
                Err(error) => assert!(matches!(error, Error::Invalid(_)), "{error}"),
            }
        }
    }
}

fn kernels_are_timed_by_their_own_clock(job: &mut Job) {
    let mesh = run(job, &square(), "edge_length");
    let is_cuda = job.backend().name() == "cuda";
    let timings = job.finish().unwrap();
    let kernels: Vec<_> = timings.iter().filter(|timing| timing.phase == Phase::Kernel).collect();
    let clock = if is_cuda { Clock::CudaEvents } else { Clock::Host };
    assert!(matches!(kernels[..], [k] if k.name == "edge_length" && k.clock == clock));
    assert_eq!(timings.iter().any(|timing| timing.phase == Phase::Upload), is_cuda);
    assert_eq!(mesh.attribute("edge_length").unwrap().buffer().is_on_host(), !is_cuda);
}

fn mistakes_name_the_cause_and_the_choices(job: &mut Job) {
    let mesh = run(job, &square(), "edge_length");
    for (operator, parts) in [
        ("edge_lenght", &["`edge_lenght`", "nearest are: edge_length."][..]),
        ("edge_length sqared=1", &["`sqared`", "squared"]),
        ("edge_length squared", &["key=value"]),
        ("edge_length squared=maybe", &["true or false", "`maybe`"]),
        ("vertex_color mode=hue", &["height, position, normal"]),
        ("corner_normal crease=200", &["from 0 to 180"]),
        ("edge_length position=edge_length", &["f32x3 on vertices", "holds f32"]),
        ("scan", &["`attribute=`"]),
        ("scan attribute=area", &["`area`", "vertex.position, edge.edge_length"]),
        ("scan attribute=edge_length segments=edge_length", &["needs integers"]),
        ("scan attribute=edge_length segments=face", &["is for corners"]),
    ] {
        assert_mentions(&refusal(job, &mesh, operator), parts);
    }
}

#[test]
fn a_cancelled_job_runs_nothing() {
    let progress = Progress::default();
    progress.cancel();
    let job = &mut Job::watched(&Backend::Cpu, &progress);
    assert_eq!(refusal(job, &square(), "edge_length"), "cancelled");
}
