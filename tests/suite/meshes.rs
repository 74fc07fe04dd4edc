//! Several meshes: in a document, on the command line and in the window.

use std::path::Path;

use egui::{Key, Modifiers};
use meshlens::compute::{Backend, Job};
use meshlens::document::{Command, Document, MeshId, Meshes, Move, Source};
use meshlens::glam::{DVec3, Vec3, dvec3};
use meshlens::mesh::{Attribute, Domain, Mesh};

use crate::aligning::lopsided;
use crate::document::{execute, opening, running, succeed};
use crate::driver::Window;
use crate::support::*;
use crate::window::Dropped;

in_both_windows!(
    two_meshes_are_aligned_and_their_farthest_point_is_found,
    a_click_finds_the_mesh_that_is_seen,
    the_list_renames_copies_and_removes
);

/// The triangle `a`, which is active, and `b`, which lies 2 above it.
fn pair(folder: &Path) -> (Document, [MeshId; 2]) {
    std::fs::write(folder.join("b.obj"), "v 0 0 2\nv 3 0 2\nv 0 4 2\nf 1 2 3\n").unwrap();
    let mut document = opening(folder);
    succeed(&mut document, [Command::Add(Source::File(folder.join("b.obj")).into())]);
    let ids = [0, 1].map(|place| document.meshes().entries()[place].id);
    (document, ids)
}

#[test]
fn removed_meshes_do_not_pile_up() {
    let folder = tempfile::tempdir().unwrap();
    for (budget, kept) in [(usize::MAX, 20), (1, 1)] {
        let mut document = opening(folder.path());
        document.budget = budget;
        for _ in 0..23 {
            succeed(&mut document, [Command::Keep(0)]);
        }
        while let [_, .., last] = document.meshes().entries() {
            let last = last.id;
            succeed(&mut document, [Command::Remove(last)]);
        }
        for _ in 0..23 {
            _ = execute(&mut document, [Command::Go(Move::Undo)]);
        }
        assert_eq!(document.meshes().entries().len(), 1 + kept);
    }
}

fn on(document: &mut Document, mesh: MeshId, command: Command) {
    let active = document.active();
    document.activate(mesh);
    succeed(document, [command]);
    document.activate(active);
}

fn gap(document: &Document) -> (f32, bool) {
    let found = document.mesh().unwrap().attribute("distance").unwrap();
    (found.values().unwrap()[0], document.is_stale(found.id()))
}

fn names(meshes: &Meshes) -> Vec<&str> {
    meshes.entries().iter().map(|entry| &*entry.name).collect()
}

#[test]
fn a_result_is_stale_while_the_other_mesh_differs() {
    let folder = tempfile::tempdir().unwrap();
    let (document, [_, b]) = &mut pair(folder.path());
    succeed(document, [running("distance to=b")]);
    on(document, *b, running("face_area"));
    assert_eq!(gap(document), (2.0, false));
    on(document, *b, running("transform translate=0,0,1"));
    assert_eq!(gap(document), (2.0, true));
    on(document, *b, Command::Go(Move::Undo));
    assert_eq!(gap(document), (2.0, false));

    succeed(document, [Command::Rename(*b, "truth".into())]);
    on(document, *b, Command::Go(Move::Redo));
    assert_eq!(
        (gap(document), &*document.history().unwrap().current().label),
        ((2.0, true), "distance to=truth")
    );
    // A step that reads it computes it again first.
    succeed(document, [running("scan attribute=distance")]);
    assert_eq!(gap(document), (3.0, false));
    let (line, omissions) = document.meshes().command_line().unwrap();
    assert_mentions(
        &(line + &omissions[0]),
        &["--mesh 'truth=truth.ply'", "`truth` is in no file"],
    );
}

#[test]
fn a_step_can_name_an_earlier_one() {
    let folder = tempfile::tempdir().unwrap();
    let (document, _) = &mut pair(folder.path());
    document.budget = 0;
    succeed(
        document,
        ["transform translate=0,0,1", "transform translate=0,0,4", "distance to=@1"].map(running),
    );
    assert_eq!(gap(document), (4.0, false));
    succeed(document, [Command::Revise(1, "transform translate=0,0,2".parse().unwrap())]);
    assert_eq!(gap(document), (4.0, false));
    succeed(document, [running("distance to=@0"), Command::Keep(1)]);
    assert_eq!(
        (gap(document), names(document.meshes())),
        ((6.0, false), vec!["a", "b", "a_step2"])
    );
    succeed(document, [running("distance to=a_step2")]);
    assert_eq!(gap(document), (4.0, false));
    let errors = execute(document, ["distance to=@9", "distance to=c"].map(running));
    assert_mentions(&errors.concat(), &["@0 to @5", "the meshes are a, b, a_step2"]);
}

#[test]
fn a_scene_holds_every_mesh_and_what_its_steps_saw() {
    let folder = tempfile::Builder::new().prefix("confidential").tempdir().unwrap();
    let ((document, [_, b]), scene) = (&mut pair(folder.path()), folder.path().join("a.meshlens"));
    let by_path = format!("winding_number of={}", folder.path().join("b.obj").display());
    succeed(
        document,
        ["distance to=b", &by_path, "selection action=all", "extract name=cap"].map(running),
    );
    on(document, *b, running("transform translate=0,0,1"));
    succeed(document, [Command::Save(scene.clone(), 0.into())]);
    assert!(
        !document.is_unsaved()
            && !String::from_utf8_lossy(&std::fs::read(&scene).unwrap()).contains("confidential")
    );
    std::fs::remove_file(folder.path().join("b.obj")).unwrap();

    succeed(document, [Command::Open(Source::File(scene))]);
    assert_eq!((names(document.meshes()), gap(document)), (vec!["a", "b", "cap"], (2.0, true)));
    succeed(document, [Command::Remove(document.meshes().entries()[1].id)]);
    assert!(document.is_unsaved());
    succeed(document, [Command::Go(Move::Undo)]);
    assert_eq!((names(document.meshes()).len(), document.is_unsaved()), (3, false));
    document.activate(document.meshes().entries()[0].id);
    succeed(document, [Command::Replay]);
    assert_eq!(gap(document), (2.0, true));
}

/// Saved from the window: the triangles above, side by side, with `b` moved after the distance was taken.
#[test]
fn a_scene_of_version_2_opens_whole() {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/version-2.meshlens");
    let folder = tempfile::tempdir().unwrap();
    let document = &mut opening(folder.path());
    succeed(document, [Command::Open(Source::File(path))]);
    assert_eq!((names(document.meshes()), gap(document)), (vec!["a", "b"], (2.0, true)));
    let (b, view) =
        (&document.meshes().entries()[1], meshlens::app::SavedView::of(document.meshes()).unwrap());
    assert_eq!((points(b.history.mesh())[0].z, b.style.opacity), (3.0, 0.5));
    assert_eq!(view.together.layout, meshlens::app::Layout::SideBySide);
    succeed(document, [Command::Recompute(document.shown().unwrap().clone())]);
    assert_eq!(gap(document), (3.0, false));
}

#[test]
fn the_command_line_names_meshes_and_draws_them() {
    let folder = tempfile::tempdir().unwrap();
    drop(pair(folder.path()));
    let meshlens = |line: &str| {
        let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_meshlens"));
        let output =
            command.args(shlex::split(line).unwrap()).current_dir(&folder).output().unwrap();
        String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
    };
    let measured = meshlens(
        "run a.obj --mesh ref=b.obj --op 'distance to=ref' --op 'merge with=ref' -o both.meshlens",
    );
    assert_mentions(&measured, &["mean 2, RMS 2, maximum 2"]);
    assert_mentions(
        &meshlens("bench a.obj --mesh b.obj --op 'distance to=b' --repeats 3"),
        &["3 runs"],
    );
    assert_mentions(&meshlens("run a.obj --mesh @1=b.obj"), &["cannot be called `@1`"]);
    // A name that is asked for means that mesh, even if the first file has the same.
    assert_mentions(&meshlens("run a.obj --mesh a=b.obj --op 'distance to=a'"), &["mean 2,"]);
    meshlens(
        "run a.obj --op 'transform rotate=90,0,0 translate=0.1,-1,0' --op 'merge with=@0' -o crossed.ply",
    );
    assert_mentions(&meshlens("info crossed.ply --json"), &["\"self_intersecting_faces\": 2"]);

    // `b` is orange, and in front when seen along -z. Each pixel is one of the left or the right half.
    let drawn = |words: &str| {
        meshlens(&format!(
            "render a.obj --mesh b.obj --size 400x200 --ortho --transparent --no-tint -o a.png {words}"
        ));
        let picture = image::open(folder.path().join("a.png")).unwrap().into_rgba8();
        let count = |is_orange: bool, half: u32| {
            let solid = picture
                .enumerate_pixels()
                .filter(|found| found.0 / 200 == half && found.2[3] == 255);
            solid.filter(|found| (found.2[0] / 2 > found.2[2]) == is_orange).count() > 1500
        };
        [count(false, 0), count(true, 0), count(true, 1)]
    };
    assert_eq!(drawn("--view front")[..2], [true, false]);
    assert_eq!(drawn("--view front --layout overlaid")[..2], [false, true]);
    assert!(!drawn("--view back --layout overlaid")[2]);
    assert_eq!(drawn("--view front --layout side-by-side"), [true, false, true]);
}

fn drop_meshes(window: &mut Window, meshes: &[(&str, &Mesh)]) {
    for (name, mesh) in meshes {
        let path = window.folder.path().join(format!("{name}.ply"));
        meshlens::io::write(&mut Job::new(&Backend::Cpu), &path, mesh).unwrap();
        window.harness.input_mut().dropped_files.push(std::sync::Arc::new(Dropped(path)));
    }
    window.settle();
}

fn remove(window: &mut Window, name: &str) {
    window.click(&format!("More for {name}"));
    window.click("Remove");
}

fn active_name(window: &Window) -> &str {
    &window.workspace().document.meshes().active().unwrap().name
}

fn two_meshes_are_aligned_and_their_farthest_point_is_found(mut window: Window) {
    let (cad, first) = (lopsided(60), active_name(&window).to_owned());
    let normals = values::<Vec3>(&edited(&cad, &["vertex_normal"]), "normal");
    let mut dented = values::<Vec3>(&cad, "position");
    dented[1234] += 0.25 * normals[1234];
    let scan = with(cad.clone(), Attribute::new(Domain::Vertex, "position", dented));
    let scan = edited(&scan, &["transform rotate=50,120,0 translate=7,0,1"]);
    drop_meshes(&mut window, &[("scan", &scan), ("cad", &cad)]);
    remove(&mut window, &first);
    window.run("align");
    window.run("distance");
    assert_mentions(window.last_message(), &["at vertex 1234"]);
    window.press(Modifiers::NONE, Key::H);
    assert_eq!((active_name(&window), window.picked()), ("scan", (Domain::Vertex, 1234)));
    assert_near(values::<f32>(window.mesh(), "distance")[1234].into(), 0.25, 1e-3);
}

fn a_click_finds_the_mesh_that_is_seen(mut window: Window) {
    let first = active_name(&window).to_owned();
    let lid = edited(&square(), &["transform translate=1,1,0.5"]);
    drop_meshes(&mut window, &[("lid", &lid)]);
    window.press(Modifiers::NONE, Key::Num4);
    let (covered, open) = (dvec3(0.3, 0.3, 0.5), dvec3(2.9, 3.8, 0.0));
    for is_orthographic in [false, true] {
        assert_eq!((window.pick(open).1, active_name(&window)), (2, &*first), "{is_orthographic}");
        assert_eq!((window.pick(covered).1, active_name(&window)), (0, "lid"));
        window.press(Modifiers::NONE, Key::O);
    }
    window.follow("Show lid");
    assert_eq!((window.pick(covered).1, active_name(&window)), (0, &*first));
    window.follow("Show lid");
    let middle = window.place_of(DVec3::ONE);
    window.follow("Side by side");
    let own = window.place_of(DVec3::ONE);
    window.press(Modifiers::NONE, Key::PageDown);
    assert!(own.x < middle.x && middle.x < window.place_of(DVec3::ONE).x);
    assert_eq!((window.pick(dvec3(1.8, 1.8, 0.5)).1, active_name(&window)), (2, "lid"));
}

fn the_list_renames_copies_and_removes(mut window: Window) {
    let listed = |window: &Window| names(window.workspace().document.meshes()).join(" ");
    window.click(&format!("More for {}", active_name(&window)));
    window.click("Rename");
    window.retype("Name of the mesh", "plate");
    window.press(Modifiers::NONE, Key::Enter);
    window.click("Keep");
    window.run("subdivide");
    assert_eq!((listed(&window), window.vertices()), ("plate plate_2".into(), 9));
    window.click("plate_2");
    assert_eq!(window.vertices(), 4);
    remove(&mut window, "plate");
    assert_eq!(listed(&window), "plate_2");
    window.press(Modifiers::COMMAND, Key::Z);
    assert_eq!((listed(&window), window.vertices()), ("plate plate_2".into(), 9));
}
