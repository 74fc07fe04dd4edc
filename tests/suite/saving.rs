//! A save happens wholly or not at all, and replaces nothing that it should not.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs;

use egui::{Key, Modifiers};
use meshlens::document::{BackendChoice, Source};
use meshlens::mesh::Domain;
use meshlens::render::Presenter;
use tempfile::TempDir;

use crate::command_line::{command, failed, folder_of_cases, mesh_in, printed};
use crate::driver::Window;
use crate::support::{assert_mentions, case_path, graphics};

fn files(folder: &TempDir) -> BTreeMap<OsString, Vec<u8>> {
    let entries = folder.path().read_dir().unwrap().map(Result::unwrap);
    entries.filter_map(|entry| Some((entry.file_name(), fs::read(entry.path()).ok()?))).collect()
}

/// The bytes of the file that a statement of an OBJ file's materials names.
pub fn map_of(obj: &std::path::Path, keyword: &str) -> Vec<u8> {
    let named_in = |path: &std::path::Path, keyword: &str| {
        let text = fs::read_to_string(path).unwrap();
        let line = text.lines().find(|line| line.starts_with(keyword)).expect(keyword);
        path.with_file_name(line.rsplit(' ').next().unwrap())
    };
    fs::read(named_in(&named_in(obj, "mtllib"), keyword)).unwrap()
}

fn image(name: &str) -> Vec<u8> {
    fs::read(case_path(name)).unwrap()
}

#[test]
#[cfg(unix)]
fn a_failed_write_changes_no_side_file() {
    let folder = folder_of_cases();
    printed(&folder, "run red.obj -o keep.obj -o keep.ply");
    let before = files(&folder);
    for name in ["keep.obj", "keep.ply"] {
        let script = "ulimit -f 20; exec \"$0\" run blue.obj --op 'subdivide levels=6' -o \"$1\"";
        let mut shell = std::process::Command::new("sh");
        shell.args(["-c", script, env!("CARGO_BIN_EXE_meshlens"), name]).current_dir(&folder);
        let output = shell.output().unwrap();
        assert_eq!(output.status.code(), Some(1));
        assert_mentions(&String::from_utf8(output.stderr).unwrap(), &[name, "too large"]);
        assert!(files(&folder) == before);
    }
}

#[test]
#[cfg(unix)]
fn an_interrupted_save_leaves_nothing_behind() {
    use std::os::unix::process::ExitStatusExt;

    let folder = folder_of_cases();
    printed(&folder, "run red.obj -o keep.obj");
    let before = files(&folder);
    let count = || folder.path().read_dir().unwrap().count();
    let (entries, line) =
        (count(), "run blue.obj --backend cpu --op 'subdivide levels=10' -o keep.obj");
    let mut child = command(&folder, line).spawn().unwrap();
    while count() == entries && child.try_wait().unwrap().is_none() {
        std::thread::yield_now();
    }
    let mut shell = std::process::Command::new("sh");
    shell.args(["-c", "kill -INT $0", &child.id().to_string()]).status().unwrap();
    assert_eq!(child.wait().unwrap().signal(), Some(2));
    assert!(files(&folder) == before);
}

#[test]
fn similar_names_get_side_files_of_their_own() {
    let folder = folder_of_cases();
    printed(&folder, "run red.obj -o 'my part.obj'");
    printed(&folder, "run blue.obj -o my_part.obj");
    assert_eq!(map_of(&folder.path().join("my part.obj"), "map_Kd"), image("red.png"));
    assert_eq!(map_of(&folder.path().join("my_part.obj"), "map_Kd"), image("blue.png"));
}

#[test]
#[cfg(unix)]
fn side_files_lie_beside_the_file_that_a_link_leads_to() {
    let folder = folder_of_cases();
    fs::create_dir(folder.path().join("real")).unwrap();
    std::os::unix::fs::symlink("real/part.obj", folder.path().join("link.obj")).unwrap();
    let before = files(&folder).len();
    printed(&folder, "run red.obj -o link.obj");
    assert_eq!(map_of(&folder.path().join("real/part.obj"), "map_Kd"), image("red.png"));
    assert!(folder.path().join("link.obj").is_symlink() && files(&folder).len() == before + 1);
    printed(&folder, "run link.obj -o again.obj");
    assert_eq!(map_of(&folder.path().join("again.obj"), "map_Kd"), image("red.png"));
}

#[test]
fn a_read_only_file_is_refused() {
    for (name, locked) in
        [("k.ply", "k.ply"), ("k.meshlens", "k.meshlens"), ("k.obj", "k.meshlens.mtl")]
    {
        let folder = folder_of_cases();
        printed(&folder, &format!("run red.obj -o {name}"));
        let mut permissions = folder.path().join(locked).metadata().unwrap().permissions();
        permissions.set_readonly(true);
        fs::set_permissions(folder.path().join(locked), permissions).unwrap();
        let before = files(&folder);
        assert_mentions(
            &failed(&folder, &format!("run blue.obj -o {name}")),
            &[locked, "read-only"],
        );
        assert!(files(&folder) == before);
    }
}

#[test]
fn the_second_of_two_windows_asks_before_it_saves() {
    let folder = folder_of_cases();
    printed(&folder, "run sheet.obj -o a.meshlens");
    let [mut first, mut second] = ["subdivide", "unweld"].map(|edit| {
        let scene = Source::File(folder.path().join("a.meshlens"));
        let mut window = Window::open(scene, BackendChoice::Cpu, Presenter::new(graphics()));
        window.run(edit);
        window
    });
    let stored_vertices = || {
        printed(&folder, "run a.meshlens -o seen.ply");
        mesh_in(&folder, "seen.ply").count(Domain::Vertex)
    };
    first.press(Modifiers::COMMAND, Key::S);
    second.press(Modifiers::COMMAND, Key::S);
    second.click("Go back");
    assert!(stored_vertices() == 25 && !first.workspace().document.is_unsaved());
    assert!(second.workspace().document.is_unsaved());

    second.press(Modifiers::COMMAND, Key::S);
    second.click("Overwrite it");
    first.settle();
    assert!(stored_vertices() == 24 && first.workspace().document.is_unsaved());
    assert!(!second.workspace().document.is_unsaved());
}

#[test]
fn an_export_asks_only_if_another_program_has_changed_the_file() {
    let mut window = Window::with_rectangle(BackendChoice::Cpu);
    let path = window.folder.path().join("b.obj");
    let mut export = || {
        window.press(Modifiers::COMMAND, Key::E);
        let exists = path.exists();
        window.answer_path(&path);
        if exists {
            window.click("Replace the file");
        }
        window.shows_text("Overwrite a changed file?")
    };
    assert!(!export() && !export());
    fs::write(&path, "theirs").unwrap();
    assert!(export() && fs::read(&path).unwrap() == b"theirs");
}
