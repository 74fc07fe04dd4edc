//! Machines other than this one: their drivers and compilers, by stand-ins, and their paths.

use std::path::Path;
use std::process::Command;

use meshlens::compute::{Backend, Job};
use meshlens::ops::Invocation;
use tempfile::TempDir;

use crate::command_line::{command, folder};
use crate::shapes::plane;
use crate::support::{assert_mentions, bytes_of};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

fn build(source: &str, library: &Path, defines: &[String]) {
    std::fs::create_dir_all(library.parent().unwrap()).unwrap();
    let mut compiler = Command::new("c++");
    compiler
        .args(["-shared", "-fPIC", &format!("{ROOT}/tests/stand_ins/{source}"), "-o"])
        .arg(library);
    assert!(
        compiler.args(defines.iter().map(|own| format!("-D{own}"))).status().unwrap().success()
    );
}

/// With a folder for each version of NVRTC, laid out as a toolkit is.
fn machine() -> TempDir {
    let folder = folder();
    for (major, minor, architectures) in
        [(12, 4, "50,61,75,86,90"), (12, 9, "50,61,75,86,90,100,120"), (13, 0, "75,86,90,100,120")]
    {
        let library = folder.path().join(format!("{major}.{minor}/lib64/libnvrtc.so.{major}"));
        let defines = [
            format!("MAJOR={major}"),
            format!("MINOR={minor}"),
            format!("ARCHITECTURES={architectures}"),
        ];
        build("nvrtc.cpp", &library, &defines);
        std::fs::copy(&library, library.with_file_name("libnvrtc.so")).unwrap();
    }
    folder
}

/// What the command prints, where NVRTC 13 is on the loader's path.
fn with_card(
    folder: &TempDir,
    [driver, architecture]: [u32; 2],
    variables: &[(&str, &str)],
    line: &str,
) -> String {
    let defines = [format!("VERSION={driver}"), format!("ARCHITECTURE={architecture}")];
    build("driver.cpp", &folder.path().join("driver/libcuda.so"), &defines);
    let mut command = command(folder, line);
    ["MESHLENS_NVRTC", "CUDA_HOME", "CUDA_PATH"]
        .iter()
        .for_each(|name| _ = command.env_remove(name));
    command.env("XDG_DATA_HOME", folder.path()).env("LD_LIBRARY_PATH", "driver:13.0/lib64");
    let output = command.env("CXX", "false").envs(variables.iter().copied()).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn the_compiler_fits_the_card_and_the_driver() {
    let (folder, named) = (machine(), "MESHLENS_NVRTC");
    let toolkits = [("CUDA_HOME", "12.4"), ("CUDA_PATH", "12.9")];
    for (card, variables, version, target) in [
        ([13_000, 90], &[(named, "12.4/lib64")][..], "12.4", "sm_90"),
        ([13_000, 120], &[(named, "12.4/lib64")], "12.4", "compute_90"),
        ([12_080, 120], &toolkits, "12.9", "sm_120"),
        ([13_000, 121], &[(named, "13.0/lib64")], "13.0", "sm_120"),
        // Driver 535, and then Pascal: NVRTC 13 serves neither.
        ([12_020, 89], &[(named, "13.0/lib64"), toolkits[1]], "12.9", "sm_86"),
        ([13_000, 61], &[(named, "13.0/lib64"), toolkits[0]], "12.4", "sm_61"),
    ] {
        let report = with_card(&folder, card, variables, "doctor");
        assert_mentions(
            &report,
            &[&format!("ok       NVRTC      {version} ("), &format!("), for {target}\n")],
        );
    }
    for (card, advice) in
        [([12_020, 35], "pip install nvidia-cuda-nvrtc-cu12"), ([12_000, 86], "driver 535")]
    {
        assert_mentions(&with_card(&folder, card, &toolkits, "doctor"), &["missing  CUDA", advice]);
        let report = with_card(&folder, card, &toolkits, "run a.obj --op edge_length --json");
        assert_mentions(&report, &[r#""backend": "cpu""#]);
    }
}

on_both_backends!(a_worker_without_ipc_gives_the_same_results);

/// On the CPU it takes the same way, with the host's memory in place of the GPU's.
fn a_worker_without_ipc_gives_the_same_results(job: &mut Job) {
    let folder = folder();
    // Its positions take more than one turn through the staging memory.
    meshlens::io::write(job, &folder.path().join("large.ply"), &plane(850)).unwrap();
    meshlens::io::write(job, &folder.path().join("small.ply"), &plane(20)).unwrap();
    for (mesh, kernels) in [
        ("large", &["cuda/templates/wave"; 2][..]),
        (
            "small",
            &[
                "tests/kernels/watches",
                "cuda/templates/loop",
                "cuda/templates/solve",
                "cuda/templates/scan",
            ],
        ),
    ] {
        let steps = kernels.iter().map(|name| format!(" --op {ROOT}/{name}.cu"));
        let line = format!(
            "run {mesh}.ply --op face_area{} --backend {} -o out.npz",
            String::from_iter(steps),
            job.backend().name()
        );
        let [shared, relayed] = ["", "1"].map(|value| {
            let output = command(&folder, &line).env("MESHLENS_NO_IPC", value).output().unwrap();
            assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
            assert_eq!(
                String::from_utf8_lossy(&output.stdout).contains("without IPC"),
                value == "1"
            );
            let read =
                meshlens::io::read(&mut Job::new(&Backend::Cpu), &folder.path().join("out.npz"));
            bytes_of(&read.unwrap().mesh)
        });
        assert!(shared == relayed, "{mesh}");
    }
    let report = command(&folder, "doctor").env("MESHLENS_NO_IPC", "1").output().unwrap().stdout;
    let on = format!(
        "ok       kernels    on {}: your own run in a worker, with copies",
        job.backend().device_name()
    );
    assert_mentions(&String::from_utf8_lossy(&report), &[&on]);
}

#[test]
fn a_windows_path_keeps_its_backslashes() {
    for (typed, value) in [
        (r"C:\scans\2024\_old\..\a.ply", r"C:\scans\2024\_old\..\a.ply"),
        (r#""C:\my scans\a.ply""#, r"C:\my scans\a.ply"),
        (r"'\\server\it'\''s.ply'", r"\\server\it's.ply"),
        (r"my\ scan.ply", "my scan.ply"),
    ] {
        let invocation: Invocation = format!("distance to={typed}").parse().unwrap();
        let again: Invocation = invocation.to_string().parse().unwrap();
        assert_eq!([&invocation.given()[0].1, &again.given()[0].1], [value; 2]);
    }
}
