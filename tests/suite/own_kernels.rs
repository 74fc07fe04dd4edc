//! Users' kernel files on the command line.

use std::process::{Output, Stdio};

use serde_json::json;
use tempfile::TempDir;

use crate::command_line::{command, folder, object, printed};
use crate::support::{ENDLESS, assert_mentions};

const HEIGHT: &str = r#"// Scaled height.
In<Vertex, float3> position; Out<Vertex, float> height; Param<float> scale = 1;
FOR_EACH(V, v) { printf("at %d\n", v.id); if (v.id < 3) height[v] = scale * position[v].y; }"#;

fn with_kernel(name: &str, source: &str) -> TempDir {
    let folder = folder();
    std::fs::create_dir(folder.path().join("kernels")).unwrap();
    std::fs::write(folder.path().join(name), source).unwrap();
    folder
}

#[test]
fn a_file_runs_renders_and_benches_whatever_its_name() {
    let name = "-o $(touch owned); é.cu";
    let folder = with_kernel(name, HEIGHT);
    let operator = format!("--op \"'./{}' scale=2\"", name.replace('$', "\\$"));
    let Output { stdout, stderr, .. } =
        command(&folder, &format!("run a.obj {operator} --json")).output().unwrap();
    let found: serde_json::Value = serde_json::from_slice(&stdout).unwrap();
    assert_eq!(found["attributes"]["vertex.height"]["max"], 8.0);
    assert_eq!(
        [&found["findings"][0]["domain"], &found["findings"][0]["index"]],
        [&json!("vertex"), &json!(3)]
    );
    assert_mentions(
        &String::from_utf8(stderr).unwrap(),
        &["at 3\n", "warning: vertex.height was never written"],
    );

    let unchecked = object(&folder, &format!("run a.obj --op './{name}' --no-checks --json"));
    assert_eq!(unchecked["findings"], json!([]));
    assert_mentions(
        &printed(&folder, &format!("render a.obj {operator} -o a.png --size 64x64")),
        &["(checked)"],
    );
    assert!(!printed(&folder, &format!("bench a.obj {operator} --repeats 2")).contains("check"));
    assert!(!folder.path().join("owned").exists());
}

#[test]
fn the_personal_folder_is_listed_and_runs_nothing() {
    let folder = with_kernel("kernels/height.cu", HEIGHT);
    std::fs::write(folder.path().join("kernels/broken.cu"), "Out<").unwrap();
    assert_mentions(
        &printed(&folder, "ops"),
        &["height              Scaled height.", "broken.cu:1"],
    );
    assert!(!folder.path().join("cache").exists());
    assert_eq!(
        object(&folder, "run a.obj --op 'height scale=3' --json")["attributes"]["vertex.height"]["max"],
        12.0
    );
}

#[test]
fn without_a_compiler_only_own_kernels_are_off() {
    let folder = with_kernel("height.cu", HEIGHT);
    let run = |operator| {
        command(&folder, &format!("run a.obj --backend cpu --op {operator}"))
            .env("CXX", "no-such-compiler")
            .output()
            .unwrap()
    };
    assert!(run("curvature").status.success());
    for operator in ["height.cu", "'expr value=1'"] {
        assert_mentions(
            &String::from_utf8(run(operator).stderr).unwrap(),
            &["no-such-compiler", "apt install g++"],
        );
    }
}

#[test]
fn the_cache_is_private_and_survives_damage_and_company() {
    let (folder, line) =
        (with_kernel("height.cu", HEIGHT), "run a.obj --op height.cu --backend cpu");
    let both = [(); 2].map(|()| {
        command(&folder, line).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap()
    });
    assert!(both.map(|mut child| child.wait().unwrap().success()) == [true; 2]);
    assert_mentions(&printed(&folder, line), &["from the cache"]);

    let cache = folder.path().join("cache/meshlens/kernels");
    #[cfg(unix)]
    assert_eq!(
        std::os::unix::fs::PermissionsExt::mode(&cache.metadata().unwrap().permissions()) & 0o077,
        0
    );
    let [entry] =
        &cache.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect::<Vec<_>>()[..]
    else {
        panic!("not one entry")
    };
    std::fs::write(entry, &std::fs::read(entry).unwrap()[..5000]).unwrap();
    assert_mentions(&printed(&folder, line), &["(C++)"]);
    std::fs::write(folder.path().join("height.cu"), HEIGHT.replace("scale *", "scale +")).unwrap();
    assert_mentions(&printed(&folder, line), &["(C++)"]);
}

#[test]
fn a_timeout_is_a_failure() {
    let folder = with_kernel("loop.cu", ENDLESS);
    let Output { status, stderr, .. } =
        command(&folder, "run a.obj --op loop.cu --timeout 0.2").output().unwrap();
    assert_eq!(status.code(), Some(1));
    assert_mentions(&String::from_utf8(stderr).unwrap(), &["loop: pass 1", "after 0.2 s"]);
}

#[test]
#[cfg(target_os = "linux")]
fn a_spinning_worker_ends_when_meshlens_is_killed() {
    let folder = with_kernel("loop.cu", ENDLESS);
    let mut parent = command(&folder, "run a.obj --op loop.cu --backend cpu").spawn().unwrap();
    // The fields of /proc/PID/stat after the name: 0 is the state, 1 the parent, 11 the user time.
    let fields = |process: &std::path::Path| -> Option<Vec<String>> {
        Some(
            std::fs::read_to_string(process.join("stat"))
                .ok()?
                .rsplit_once(") ")?
                .1
                .split(' ')
                .map(String::from)
                .collect(),
        )
    };
    let turns = || (0..3000).inspect(|_| std::thread::sleep(std::time::Duration::from_millis(20)));
    let is_spinning = |found: Vec<String>| {
        found[1] == parent.id().to_string() && found[11].parse::<u32>().unwrap() > 20
    };
    let spinning = |_| {
        std::fs::read_dir("/proc")
            .unwrap()
            .flatten()
            .map(|entry| entry.path())
            .find(|path| fields(path).is_some_and(is_spinning))
    };
    let worker = turns().find_map(spinning);
    parent.kill().unwrap();
    parent.wait().unwrap();
    let worker = worker.expect("a worker");
    assert!(turns().any(|_| fields(&worker).is_none_or(|found| found[0] == "Z")));
}

mod cuda {
    use super::*;

    #[test]
    #[ignore = "needs an NVIDIA GPU"]
    fn verify_shows_where_the_back_ends_differ() {
        let source = "Out<Vertex, float> x;\nFOR_EACH(V, v) {\nx[v] = 1;\n#ifdef __CUDACC__\nif (v.id == 2) x[v] = 4;\n#endif\n}";
        let found = object(
            &with_kernel("k.cu", source),
            "run a.obj --op valence --op k.cu --verify --json",
        );
        assert_eq!(found["attributes"]["vertex.valence_difference"]["max"], 0.0);
        assert_eq!(found["attributes"]["vertex.x_difference"]["sum"], 3.0);
        assert_eq!(found["findings"][1]["index"], 2);
    }
}
