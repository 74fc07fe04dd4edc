//! Undo, revising, the memory budget, and scene files.

use std::path::Path;

use meshlens::Error;
use meshlens::compute::{Backend, Job, Progress};
use meshlens::document::{History, Meshes, Move, Source, Step};
use meshlens::kernel::Safeguards;
use meshlens::mesh::{Attribute, Domain, Mesh};
use meshlens::ops::Invocation;
use proptest::prelude::*;

use crate::command_line::{command, folder, object, printed};
use crate::shapes::{sphere, torus};
use crate::support::*;

/// These keep a closed surface closed.
const GENTLE: [&str; 16] = [
    "subdivide",
    "subdivide scheme=loop",
    "decimate",
    "decimate faces=30",
    "remesh length=0.9",
    "delaunay",
    "flip_edge edge=4",
    "split_edge edge=2",
    "collapse_edge edge=7",
    "orient",
    "fill_holes",
    "partition",
    "transform rotate=10,20,0 falloff=1",
    "smooth step=0.1",
    "select_elements domain=face indices=0-2",
    "paint",
];
const ROUGH: [&str; 10] = [
    "split_nonmanifold",
    "weld tolerance=0.4",
    "clean min_faces=2",
    "delete",
    "selection action=grow",
    "select attribute=position max=2",
    "dedup",
    "convert attribute=label domain=edge",
    "rename attribute=label name=part",
    "bake attribute=position",
];

fn job() -> Job {
    Job::new(&Backend::Cpu)
}

fn document_of(mesh: &Mesh) -> History {
    let source = Source::Sample(meshlens::io::Sample::ALL[1]);
    let mut step = Step::open(&mut job(), &source).unwrap();
    let uv = (0..mesh.count(Domain::Corner)).map(|corner| [(corner / 90) as f32, 0.0]).collect();
    let labelled =
        with(mesh.clone(), Attribute::new(Domain::Face, "label", words(mesh.count(Domain::Face))));
    step.mesh =
        Some(edited(&with(labelled, Attribute::new(Domain::Corner, "uv", uv)), &["edge_length"]));
    History::new(source, step)
}

fn apply(document: &mut History, operator: &str) -> meshlens::Result<()> {
    Step::apply(&mut job(), &operator.parse().unwrap(), &document.state())
        .map(|step| document.push(step))
}

fn go(document: &mut History, wanted: Move) -> meshlens::Result<()> {
    if document.go(wanted) { Ok(()) } else { document.restore(&mut job(), &Safeguards::default()) }
}

fn open(path: &Path) -> meshlens::Result<History> {
    Ok(Meshes::open(&mut job(), &Source::File(path.into()))?.entries()[0].history.clone())
}

fn reopened(document: &History) -> History {
    let file = tempfile::Builder::new().suffix(".meshlens").tempfile().unwrap();
    Meshes::from(document.clone()).write_scene(file.path(), &Progress::default()).unwrap();
    open(file.path()).unwrap()
}

#[test]
fn random_edits_undo_to_the_same_bytes_also_after_reopening() {
    let all = [&GENTLE[..], &ROUGH].concat();
    let sequences = cases(60, prop::collection::vec(prop::sample::select(all), 6));
    let (mut applied, meshes) =
        (0, dirty_meshes(100).filter(|mesh| mesh.count(Domain::Face) < 300));
    for (turn, (mesh, sequence)) in meshes.zip(sequences).enumerate() {
        let mut document = document_of(&mesh);
        document.budget = [0, 3000, usize::MAX][turn % 3];
        let mut states = vec![bytes_of(document.mesh())];
        for operator in sequence {
            match apply(&mut document, operator) {
                Ok(()) => states.push(bytes_of(document.mesh())),
                Err(error) => {
                    assert!(matches!(error, Error::Invalid(_) | Error::Missing { .. }), "{error}")
                }
            }
            assert!(points(document.mesh()).iter().all(|point| point.is_finite()), "{operator}");
            assert!(document.budget > 0 || document.spare_bytes() == 0);
        }
        applied += states.len() - 1;
        for mut document in [reopened(&document), document] {
            for (position, state) in states.iter().enumerate().rev() {
                assert!(bytes_of(document.mesh()) == *state, "{}", document.current().label);
                go(&mut document, Move::To(position.saturating_sub(1))).unwrap();
            }
        }
    }
    assert!(applied > 200, "{applied}");
}

#[test]
fn random_edits_keep_a_closed_surface_and_its_genus() {
    let shapes = [(sphere(2.0, 2), 0), (edited(&torus(), &["decimate faces=200"]), 1)];
    let sequences = cases(40, prop::collection::vec(prop::sample::select(&GENTLE[..]), 6));
    for ((mesh, genus), sequence) in shapes.iter().cycle().zip(sequences) {
        let mut document = document_of(mesh);
        for operator in &sequence {
            _ = apply(&mut document, operator);
            assert_eq!(
                (health(document.mesh()).1, document.mesh().measures().unwrap().boundary_edges),
                (Some(*genus), 0),
                "{sequence:?}"
            );
        }
    }
}

#[test]
fn a_revision_replays_the_rest_and_can_be_undone() {
    let mut document = document_of(&square());
    for operator in ["subdivide", "flip_edge edge=11", "transform scale=2"] {
        apply(&mut document, operator).unwrap();
    }
    let before = bytes_of(document.mesh());
    let revise = |document: &mut History, operator: &str| {
        document.revise(
            &mut job(),
            &Safeguards::default(),
            1,
            operator.parse::<Invocation>().unwrap(),
        )
    };
    revise(&mut document, "subdivide levels=2").unwrap();
    assert_eq!(
        (document.mesh().count(Domain::Face), document.mesh().measures().unwrap().area),
        (32, 16.0)
    );
    assert_mentions(
        reopened(&document).steps()[2].failure.as_ref().unwrap(),
        &["by their numbers"],
    );
    assert_mentions(
        &Meshes::from(document.clone()).command_line().unwrap().1[1],
        &["step 3, flip_edge", "no longer applies"],
    );

    go(&mut document, Move::Undo).unwrap();
    assert!(bytes_of(document.mesh()) == before && document.position() == 3);
    go(&mut document, Move::Redo).unwrap();
    assert_eq!(document.mesh().count(Domain::Face), 32);
    revise(&mut document, "subdivide").unwrap();
    assert!(bytes_of(document.mesh()) == before);
    assert!(revise(&mut document, "delete").is_err());
}

#[test]
fn a_scene_runs_no_code_until_it_is_trusted() {
    let folder = folder();
    std::fs::write(folder.path().join("k.cu"), "Out<Vertex, int> x; FOR_EACH(V, v) { x[v] = 7; }")
        .unwrap();
    printed(&folder, "run a.obj --op k.cu --op 'expr value=x+1' --op subdivide -o a.meshlens");
    ["a.obj", "k.cu"]
        .into_iter()
        .for_each(|name| std::fs::remove_file(folder.path().join(name)).unwrap());
    let stored = object(&folder, "run a.meshlens --json");
    assert_eq!([&stored["mesh"]["faces"], &stored["attributes"]["vertex.expr"]["max"]], [4.0, 8.0]);
    assert!(stored["timings"].as_array().unwrap().iter().all(|timing| timing["phase"] == "read"));
    assert_mentions(&printed(&folder, "render a.meshlens -o a.png --size 64x64"), &["vertex.expr"]);

    let refusal = command(&folder, "run a.meshlens --replay").output().unwrap();
    assert_mentions(&String::from_utf8(refusal.stderr).unwrap(), &["`k`", "--trust"]);
    assert_eq!(
        object(&folder, "run a.meshlens --replay --trust --json")["attributes"],
        stored["attributes"]
    );
    let mut document = open(&folder.path().join("a.meshlens")).unwrap();
    assert!(matches!(go(&mut document, Move::Undo), Err(Error::Untrusted(_))));
}

#[test]
fn the_command_line_of_a_history_gives_its_mesh() {
    let folder = folder();
    let path = folder.path().join("it's $HOME.obj");
    std::fs::rename(folder.path().join("a.obj"), &path).unwrap();
    let mut document = open(&path).unwrap();
    for operator in [
        "subdivide",
        "valence",
        r#"rename attribute=valence name="a'b `c` $d""#,
        "transform translate=1,2,3",
    ] {
        apply(&mut document, operator).unwrap();
    }
    let (line, omissions) = Meshes::from(document.clone()).command_line().unwrap();
    let script = format!("meshlens() {{ \"$BINARY\" \"$@\"; }}\n{line} -o b.meshlens");
    let shell = std::process::Command::new("sh")
        .args(["-c", &script])
        .env("BINARY", env!("CARGO_BIN_EXE_meshlens"))
        .current_dir(&folder)
        .output();
    assert!(shell.unwrap().status.success() && omissions.is_empty());
    assert!(
        bytes_of(open(&folder.path().join("b.meshlens")).unwrap().mesh())
            == bytes_of(document.mesh())
    );
}

/// A far rectangle of 0.3 by 0.4, saved from the window with its last step undone.
#[test]
fn a_scene_of_version_1_opens_whole() {
    let folder = folder();
    let path = folder.path().join("a.meshlens");
    std::fs::write(&path, include_bytes!("../fixtures/version-1.meshlens")).unwrap();
    let mut document = open(&path).unwrap();
    let meshes = Meshes::open(&mut job(), &Source::File(path)).unwrap();
    let (mesh, view) = (document.mesh().clone(), meshlens::app::SavedView::of(&meshes).unwrap());
    assert_eq!(values::<i32>(&mesh, "twice"), [0, 2, 4, 6, 8, 10, 12, 14, 16]);
    assert_eq!(values::<i32>(&mesh, "face.selection"), [0, 1, 1, 0, 0, 0, 0, 0]);
    assert_eq!(mesh.macro_property("total").unwrap().get::<u32>(&[]), Ok(9));
    assert!((mesh.measures().unwrap().bbox_max.unwrap()[1] - 4_000_000.4).abs() < 1e-6);
    assert!(document.current().lineage.staleness(mesh.attribute("area").unwrap().id()).is_some());
    assert!(view.camera.is_orthographic && view.appearance().clip.is_some());

    go(&mut document, Move::Redo).unwrap();
    assert!((document.mesh().measures().unwrap().bbox_max.unwrap()[2] - 0.1).abs() < 1e-6);
    document.trust();
    go(&mut document, Move::To(3)).unwrap();
    assert_eq!(values::<i32>(document.mesh(), "twice"), values::<i32>(&mesh, "twice"));
}

#[test]
fn a_damaged_or_newer_scene_is_refused() {
    let (folder, document) = (folder(), document_of(&square()));
    let path = folder.path().join("a.meshlens");
    Meshes::from(document.clone()).write_scene(&path, &Progress::default()).unwrap();
    let whole = std::fs::read(&path).unwrap();
    for place in (0..whole.len()).step_by(5) {
        let mut flipped = whole.clone();
        flipped[place] ^= 0x10;
        for bytes in [&whole[..place], &flipped] {
            std::fs::write(&path, bytes).unwrap();
            assert!(
                open(&path)
                    .map_or(true, |found| bytes_of(found.mesh()) == bytes_of(document.mesh())),
                "{place}"
            );
        }
    }
    let mut archive = zip::ZipWriter::new(std::fs::File::create(&path).unwrap());
    archive.start_file("scene.json", zip::write::SimpleFileOptions::default()).unwrap();
    std::io::Write::write_all(&mut archive, br#"{"version": 3, "written_by": "meshlens 9.1"}"#)
        .unwrap();
    archive.finish().unwrap();
    assert_mentions(
        &open(&path).unwrap_err().to_string(),
        &["a.meshlens", "version 3", "meshlens 9.1"],
    );
}

#[test]
fn a_write_that_fails_leaves_the_old_file_whole() {
    let (folder, cancelled) = (folder(), Progress::default());
    let path = folder.path().join("a.meshlens");
    std::fs::write(&path, "old").unwrap();
    cancelled.cancel();
    assert!(Meshes::from(document_of(&square())).write_scene(&path, &cancelled).is_err());
    assert_eq!(
        (std::fs::read(&path).unwrap(), folder.path().read_dir().unwrap().count()),
        (b"old".into(), 2)
    );
}
