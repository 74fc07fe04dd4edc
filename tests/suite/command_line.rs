//! The binary, as a script would use it.

use std::process::{Command, Output};

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::{assert_mentions, case_path, keep_if_glb};

/// Edges of 3, 4 and 5, and an unused vertex.
const TRIANGLE: &str = "v 0 0 0\nv 3 0 0\nv 0 4 0\nv 0 0 7\nf 1 2 3\n";

pub fn folder() -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("a.obj"), TRIANGLE).unwrap();
    folder
}

pub fn command(folder: &TempDir, line: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_meshlens"));
    command.args(shlex::split(line).unwrap()).current_dir(folder);
    command.env("XDG_CACHE_HOME", folder.path().join("cache"));
    command.env("MESHLENS_KERNELS", folder.path().join("kernels"));
    command
}

/// With a copy of each file in `tests/cases/`.
pub fn folder_of_cases() -> TempDir {
    let folder = folder();
    for path in case_path("").read_dir().unwrap().map(|entry| entry.unwrap().path()) {
        if path.is_file() {
            std::fs::copy(&path, folder.path().join(path.file_name().unwrap())).unwrap();
        }
    }
    folder
}

/// The results and the warnings of a command that succeeds.
#[track_caller]
pub fn succeeded(folder: &TempDir, line: &str) -> [String; 2] {
    let Output { status, stdout, stderr } = command(folder, line).output().unwrap();
    assert!(status.success(), "{}", String::from_utf8_lossy(&stderr));
    for pair in shlex::split(line).unwrap().windows(2).filter(|pair| pair[0] == "-o") {
        keep_if_glb(&folder.path().join(&pair[1]));
    }
    [stdout, stderr].map(|bytes| String::from_utf8(bytes).unwrap())
}

#[track_caller]
pub fn printed(folder: &TempDir, line: &str) -> String {
    let [results, _] = succeeded(folder, line);
    results
}

/// The message of a command that fails.
#[track_caller]
pub fn failed(folder: &TempDir, line: &str) -> String {
    let Output { status, stderr, .. } = command(folder, line).output().unwrap();
    assert_eq!(status.code(), Some(1), "{line}");
    String::from_utf8(stderr).unwrap()
}

#[track_caller]
pub fn mesh_in(folder: &TempDir, name: &str) -> meshlens::mesh::Mesh {
    let job = &mut meshlens::compute::Job::new(&meshlens::compute::Backend::Cpu);
    meshlens::io::read(job, &folder.path().join(name)).unwrap().mesh
}

#[track_caller]
pub fn object(folder: &TempDir, line: &str) -> Value {
    serde_json::from_str(&printed(folder, line)).unwrap()
}

#[test]
fn info_measures_the_mesh() {
    let expected = json!({"mesh": {
        "vertices": 4, "edges": 3, "faces": 1, "boundary_edges": 3, "nonmanifold_edges": 0,
        "components": 1, "area": 6.0, "volume": null, "bbox_min": [0.0, 0.0, 0.0],
        "bbox_max": [3.0, 4.0, 7.0], "edge_length": {"min": 3.0, "max": 5.0, "mean": 4.0},
    }});
    let found = object(&folder(), "info a.obj --json");
    assert_eq!(found["mesh"], expected["mesh"]);
    let health =
        ["boundary_loops", "unreferenced_vertices", "genus"].map(|key| &found["health"][key]);
    assert_eq!(health, [1, 1, 0]);
    assert_mentions(
        &printed(&folder(), "info a.obj"),
        &["unreferenced vertices       1, first vertex 3"],
    );
}

#[test]
fn run_reports_and_writes() {
    let folder = folder();
    let operators = "--op edge_length --op 'scan attribute=edge_length'";
    let found =
        object(&folder, &format!("run a.obj {operators} -o b.npz -o b.ply --json --backend cpu"));
    assert_eq!(found["backend"], "cpu");
    let scanned = &found["attributes"]["edge.edge_length_scan"];
    assert_eq!([&scanned["min"], &scanned["max"], &scanned["sum"]], [3.0, 12.0, 22.0]);
    let timings = found["timings"].as_array().unwrap();
    assert!(
        timings.iter().any(|t| t["step"] == 2 && t["phase"] == "kernel" && t["clock"] == "host")
    );
    assert_eq!(object(&folder, "run b.ply --json")["attributes"], found["attributes"]);

    let file = std::fs::File::open(folder.path().join("b.npz")).unwrap();
    let mut archive = zip::ZipArchive::new(file).unwrap();
    let edges = npyz::NpyFile::new(archive.by_name("edges.npy").unwrap()).unwrap();
    assert_eq!(edges.shape(), [3, 2]);
    assert_eq!(edges.into_vec::<u32>().unwrap(), [0, 1, 0, 2, 1, 2]);
    let lengths = npyz::NpyFile::new(archive.by_name("edge.edge_length.npy").unwrap()).unwrap();
    assert_eq!(lengths.into_vec::<f32>().unwrap(), [3., 4., 5.]);
}

#[test]
fn macro_properties_are_reported_and_written() {
    let (folder, line) =
        (folder(), "run a.obj --op edge_length --op 'histogram attribute=edge_length bins=2'");
    let found = object(&folder, &format!("{line} -o b.npz --json"));
    assert_eq!(
        found["macros"]["macro.histogram"],
        json!({"type": "u32", "shape": [2], "values": [1, 2]})
    );
    assert_mentions(&printed(&folder, line), &["macro.histogram, u32[2]\n  1, 2"]);
    let file = std::fs::File::open(folder.path().join("b.npz")).unwrap();
    let mut archive = zip::ZipArchive::new(file).unwrap();
    let counts = npyz::NpyFile::new(archive.by_name("macro.histogram.npy").unwrap()).unwrap();
    assert_eq!(counts.into_vec::<u32>().unwrap(), [1, 2]);
    let warnings = command(&folder, &format!("{line} -o b.ply")).output().unwrap().stderr;
    assert_mentions(&String::from_utf8(warnings).unwrap(), &["cannot hold macro.histogram"]);
}

#[test]
fn work_on_the_host_is_never_put_down_to_a_gpu() {
    let found = object(&folder(), "run a.obj --op components --json");
    let kernel =
        found["timings"].as_array().unwrap().iter().find(|t| t["phase"] == "kernel").unwrap();
    assert!(kernel["device"].as_str().unwrap().starts_with("CPU"), "{kernel}");
}

#[test]
fn the_suite_checks_and_times_every_row() {
    let found = object(&folder(), "bench --suite a.obj --repeats 1 --json");
    let rows = found["suite"].as_array().unwrap();
    let bytes = |name| &rows.iter().find(|row| row["name"] == name).unwrap()["bytes"];
    assert_eq!(rows.iter().filter(|row| row["name"] != "step: delete").count(), 45);
    assert_eq!([bytes("vertex colouring"), bytes("query EV")], [4 * 24, 3 * 12]);
    assert_eq!(rows[0]["share_of_copy"], 1.0);
}

#[test]
fn render_writes_a_picture_of_the_size_asked_for() {
    let folder = folder();
    let text = printed(&folder, "render a.obj --op edge_length -o a.png --size 321x200");
    assert_mentions(&text, &["edge_length", "hand-over", "wrote a.png"]);
    assert_eq!(image::image_dimensions(folder.path().join("a.png")).unwrap(), (321, 200));

    let flags = "--log --isolines --map inferno --range 1,9 --view front --ortho --transparent";
    printed(&folder, &format!("render a.obj --op face_area -o a.png --size 400x300 {flags}"));
    let picture = image::open(folder.path().join("a.png")).unwrap().into_rgba8();
    assert_eq!([picture.get_pixel(2, 2)[3], picture.get_pixel(190, 170)[3]], [0, 255]);
}

#[test]
fn bench_ops_and_doctor_report() {
    let found = object(&folder(), "bench a.obj --op unweld --op dedup --repeats 3 --json");
    let dedup = &found["benchmarks"][1];
    assert_eq!([&dedup["vertices"], &dedup["repeats"]], [3, 3]);
    assert_mentions(&printed(&folder(), "ops"), &["dedup", "edge_length", "scan", "vertex_color"]);
    assert_mentions(&printed(&folder(), "ops scan"), &["one of sum, product, min, max"]);
    assert_mentions(&printed(&folder(), "doctor"), &["ok       CPU", "CUDA", "drawing"]);
}

#[test]
fn bench_compares_with_a_baseline_and_writes_csv() {
    let (folder, line) = (folder(), "bench a.obj --op edge_length --repeats 2 --backend cpu");
    let mut saved = object(&folder, &format!("{line} --json"));
    let measured = &mut saved["benchmarks"][0];
    // Four positions, three pairs of vertices and three results.
    assert_eq!([&measured["elements"], &measured["bytes"]], [3, 4 * 12 + 3 * 8 + 3 * 4]);
    for (spread, verdict) in [(0.0, "× as fast"), (1e9, "no difference")] {
        saved["benchmarks"][0]["kernel_ms"] =
            json!({"median": 1e9, "min": 0, "max": 2e9, "spread": spread});
        std::fs::write(folder.path().join("old.json"), saved.to_string()).unwrap();
        let text = printed(&folder, &format!("{line} --flush --baseline old.json --csv"));
        let lines: Vec<_> = text.lines().collect();
        assert!(lines.len() == 2 && lines[0].starts_with("op,device,clock"), "{text}");
        assert_mentions(lines[1], &["CPU", "host clock", "flushed", verdict]);
    }
}

#[test]
fn what_is_stale_is_reported() {
    let line = "run a.obj --op valence --op edge_length --op smooth --json";
    let found = &object(&folder(), line)["attributes"];
    assert_eq!(
        [&found["vertex.valence"]["stale"], &found["edge.edge_length"]["stale"]],
        [false, true]
    );
}

#[test]
fn failures_have_one_message_and_the_right_exit_code() {
    for (line, code, part) in [
        ("info missing.obj", 1, "missing.obj"),
        ("info /dev/null", 1, "not a regular file"),
        ("run a.obj --op nothing", 2, "`meshlens ops` lists them all"),
        ("run a.obj --op smoth", 2, "The nearest are: smooth."),
        ("run a.obj --op simplify", 2, "The nearest are: decimate."),
        ("render a.obj -o a.png --camera 1,2,3", 2, "nine numbers"),
        ("render a.obj -o a.png --camera 0,0,1,0,0,0,0,0,1", 2, "along the line"),
        ("render a.obj -o a.png --op valence --arrows valence", 1, "arrows need three floats"),
        ("render a.obj -o a.png --uv", 1, "run parameterize"),
        ("run a.obj --op 'dedup key=colour'", 2, "packed, position"),
        ("run a.obj --op 'scan attribute=heat'", 1, "vertex.position"),
        ("run a.obj -o b.fbx", 2, ".ply"),
        ("run a.obj -o nowhere/b.ply", 1, "no folder"),
        ("run a.obj --backend cuda", 1, "NVIDIA"),
        ("render a.obj -o a.png --size 0x5", 2, "1600x1000"),
        ("render a.obj -o a.png", 1, "install"),
        ("bench a.obj", 2, "--op"),
        ("bench a.obj --op valence --both", 1, "only one back end"),
        ("bench a.obj --op valence --baseline a.obj", 1, "bench --json"),
        ("render a.obj -o a.png --clip q=1", 2, "z=0.5"),
        ("render a.obj -o a.png --op valence --read arrows", 2, "can be read as x"),
        ("run a.obj --op missing.cu", 1, "missing.cu"),
        ("run a.obj --op valence --verify", 1, "both back ends"),
        ("run a.obj --timeout 0", 2, "above 0"),
    ] {
        let folder = folder();
        let mut command = command(&folder, line);
        command.env("CUDA_VISIBLE_DEVICES", "").env("WGPU_BACKEND", "noop");
        let Output { status, stdout, stderr } = command.output().unwrap();
        let message = String::from_utf8(stderr).unwrap();
        assert_eq!((status.code(), stdout.len()), (Some(code), 0), "{line}: {message}");
        assert_eq!(message.matches("error:").count(), 1, "{message}");
        assert_mentions(&message, &[part]);
    }
}
