//! What is copied, and where: between the host and the GPU, to the worker, and when memory is short.

use meshlens::compute::{Job, Phase};
use meshlens::kernel::{Kernel, Safeguards};
use meshlens::mesh::Mesh;

use crate::shapes::sphere;
use crate::support::*;

on_both_backends!(the_worker_keeps_inputs_that_are_still_sound, a_step_accounts_for_all_its_time);

fn the_worker_keeps_inputs_that_are_still_sound(job: &mut Job) {
    let guarded = Safeguards::default().with_worker(worker());
    let head = "In<Vertex, float3> position; Out<Edge, float> x; FOR_EACH(EV, e, v)";
    let plain = "{ x[e] = 2 * position[v[0]].x * (v[0].id >= 0 && v[1].id >= 0); }";
    let wild = "{ x[e] = 0; *(float*)position.data_ = 7; }";
    let mesh = sphere(1.0, 2);
    let moved = edited(&mesh, &["transform translate=1,0,0"]);
    let mut copies = |body: &str, mesh: &Mesh, checks| {
        let kernel = Kernel::from_source("trial", &format!("{head} {body}")).unwrap();
        let result =
            run_kernel(job, mesh, &kernel.with_safeguards(guarded.clone().with_checks(checks)));
        if body == plain {
            let (points, edges) = (points(mesh), edges_of(mesh));
            assert_close(
                &result,
                "x",
                edges.iter().map(|ends| 2.0 * points[ends[0] as usize].x),
                0.0,
            );
        }
        let names = job.finish().unwrap().into_iter().map(|timing| timing.name);
        let mut names = Vec::from_iter(
            names.filter_map(|name| Some(name.strip_suffix(", for the worker")?.to_owned())),
        );
        names.dedup();
        names.join(" ")
    };
    assert_eq!(copies(plain, &mesh, true), "vertex.position EV");
    assert_eq!(copies(plain, &mesh, true), "");
    assert_eq!(copies(plain, &moved, true), "vertex.position");
    for (body, checks) in [(wild, true), (plain, false)] {
        assert_eq!(copies(body, &moved, checks), "");
        assert_eq!(copies(plain, &moved, true), "vertex.position EV");
    }
}

fn a_step_accounts_for_all_its_time(job: &mut Job) {
    for operator in ["curvature", "orient", "partition", "geodesic"] {
        let state = meshlens::document::State { mesh: sphere(1.0, 4), lineage: Default::default() };
        let start = std::time::Instant::now();
        let step =
            meshlens::document::Step::apply(job, &operator.parse().unwrap(), &state).unwrap();
        let waited = start.elapsed().as_secs_f64() * 1e3;
        // The rest is what the others leave of the step's own clock, so it would be zero if any
        // stretch were counted twice.
        let rest = step.timings.last().unwrap();
        assert!(rest.phase == Phase::Other && rest.milliseconds > 0.0, "{:?}", step.timings);
        assert!(step.timings.iter().map(|timing| timing.milliseconds).sum::<f64>() <= waited);
    }
}

mod cuda_only {
    use meshlens::compute::{Backend, Job, bytes_copied};
    use meshlens::document::{State, Step};
    use meshlens::mesh::{Attribute, Domain, Query};
    use meshlens::render::{Element, Presenter, Reading, Renderer};

    use crate::command_line::folder;
    use crate::drawing::{VIEWPORT, view};
    use crate::shapes::sphere;
    use crate::support::*;

    /// Samples and partial sums may cross, whose number does not grow with the mesh. One value for
    /// each vertex of the mesh below takes 4 MiB.
    const SMALL: usize = 256 << 10;
    /// Drawing also samples the values, for the range of the colours.
    const DRAWING: usize = 768 << 10;

    #[test]
    #[ignore = "needs an NVIDIA GPU"]
    fn nothing_of_the_size_of_the_mesh_crosses() {
        let job = &mut Job::new(&Backend::cuda().unwrap());
        let mut mesh = sphere(1.0, 3);
        for domain in Domain::ALL {
            let values = vec![1f32; mesh.count(domain)];
            mesh = with(mesh, Attribute::new(domain, "weight", values));
        }
        let mut presenter = Presenter::new(graphics());
        let mut renderer = Renderer::new(graphics()).unwrap();
        let mut too_large = Vec::new();
        let mut small = |what: &str, before: usize, limit: usize| {
            let bytes = bytes_copied() - before;
            too_large.extend((bytes >= limit).then(|| format!("{what}: {bytes} bytes")));
        };
        for operator in [
            "subdivide scheme=loop levels=6",
            "edge_length",
            "curvature",
            "smooth iterations=2",
            "components",
            "partition",
            "transform rotate=10,20,30 scale=-1,1,1",
            "orient reverse=true",
            "unweld",
            "vertex_normal",
            "select_health line=seam_edges",
            "dedup key=position",
            "unweld",
            "weld",
            "unweld",
            "weld tolerance=0.00001",
            "select attribute=position component=z min=0.9",
            "selection action=grow domain=face",
            "select_elements indices=5-9 mode=add",
            "transform translate=0,0,0.1",
            "delete",
            "select_view camera=1,0,0,0,0,1,0,0,0,0,1,0,0,0,0,1 path=0,0,0.2,0.2",
            "selection action=component",
            "clean fins=true min_faces=2",
            "split_nonmanifold",
            "convert attribute=component domain=vertex",
            "selection action=none",
            "decimate faces=1950000",
            "delaunay",
            "remesh",
            "collapse_edges where=edge.weight",
            "flip_edges where=edge.weight",
            "split_edges where=edge.weight",
        ] {
            let (before, state) = (bytes_copied(), State { mesh, lineage: Default::default() });
            mesh = Step::apply(job, &operator.parse().unwrap(), &state).unwrap().mesh.unwrap();
            small(operator, before, SMALL);

            let (before, shown) = (bytes_copied(), mesh.attribute("edge.weight").unwrap());
            presenter.marks.patch_borders = true;
            let reading = Reading::options(&mesh, shown)[0];
            let scene = presenter.present(job, &mesh, Some((shown, reading))).unwrap();
            renderer.draw(&scene, &view(&scene)).unwrap();
            small(&format!("drawing after {operator}"), before, DRAWING);
        }
        assert!(mesh.count(Domain::Face) > 1_900_000);

        let before = bytes_copied();
        let click = renderer.pick(VIEWPORT / 2.0).unwrap().unwrap().wait().unwrap().unwrap();
        for &query in Query::ALL {
            let element: Element = click.element(&mesh, query.seed()).unwrap();
            assert!(element.neighbours(&mesh, query, 48).unwrap().0 >= 2, "{query:?}");
            assert!(element.face(&mesh).unwrap().is_some());
            meshlens::app::Picked::read(&mesh, element).unwrap();
        }
        small("picking", before, SMALL);
        let before = bytes_copied();
        assert_eq!(
            (mesh.examine(job).unwrap().genus, mesh.measures().unwrap().components),
            (Some(0), 1)
        );
        small("the health report", before, SMALL);
        assert!(too_large.is_empty(), "{too_large:#?}");
        // The counter does see a download.
        assert!(mesh.topology().faces().len() * 12 <= bytes_copied() - before);
    }

    #[test]
    #[ignore = "needs an NVIDIA GPU"]
    fn short_of_memory_a_step_makes_room_then_moves_to_the_cpu_or_fails() {
        let folder = folder();
        let path = folder.path().join("ball.ply");
        meshlens::io::write(&mut Job::new(&Backend::Cpu), &path, &sphere(1.0, 8)).unwrap();
        let run = |backend: &str, mebibytes: &str| {
            let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_meshlens"));
            command.args(["run", "ball.ply", "--backend", backend, "--json", "-o", "out.npz"]);
            for operator in ["curvature", "partition", "orient reverse=true", "unweld", "weld"] {
                command.args(["--op", operator]);
            }
            let output =
                command.current_dir(&folder).env("MESHLENS_GPU_MEMORY", mebibytes).output();
            let (output, job) = (output.unwrap(), &mut Job::new(&Backend::Cpu));
            let written = meshlens::io::read(job, &folder.path().join("out.npz"));
            let faces = written.ok().map(|loaded| loaded.mesh.topology().faces().to_vec());
            _ = std::fs::remove_file(folder.path().join("out.npz"));
            let uploads = String::from_utf8_lossy(&output.stdout).matches("\"upload\"").count();
            (faces, String::from_utf8_lossy(&output.stderr).into_owned(), uploads)
        };
        let expected = run("cpu", "").0;
        assert!(expected.is_some());
        // What was freed to make room must be uploaded again.
        let usual_uploads = run("cuda", "").2;
        let makes_room = |mebibytes: &str| {
            let (faces, said, uploads) = run("cuda", mebibytes);
            assert!(faces == expected && !said.contains("CPU"), "{mebibytes} MiB: {said}");
            uploads > usual_uploads
        };
        assert!((50..=200).rev().step_by(10).any(|limit| makes_room(&limit.to_string())));
        let (faces, said, _) = run("auto", "40");
        assert!(faces == expected && said.contains("so it ran on the CPU"), "{said}");
        let (faces, said, _) = run("cuda", "40");
        assert!(faces.is_none() && said.contains("out of memory"), "{said}");
    }
}
