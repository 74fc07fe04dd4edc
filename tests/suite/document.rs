//! The document, driven by commands alone, as the window and the command line drive it.

use std::io::Read;
use std::path::Path;
use std::time::Duration;

use meshlens::compute::{Backend, Job};
use meshlens::document::{BackendChoice, Command, Document, Mode, Move, Reply, Source, Tasks};
use meshlens::kernel::{Outcome, Parameter, Safeguards};
use meshlens::mesh::{Attribute, Domain, Role};
use meshlens::ops::{Invocation, Operator};

use crate::support::*;

const TRIANGLE: &str = "v 0 0 0\nv 3 0 0\nv 0 4 0\nf 1 2 3\n";

/// With a triangle on its way in.
pub fn opening(folder: &Path) -> Document {
    std::fs::write(folder.join("a.obj"), TRIANGLE).unwrap();
    let mut document = Document::new(BackendChoice::Cpu, Safeguards::default(), Tasks::new(drop));
    document.send(Command::Open(Source::File(folder.join("a.obj"))));
    document
}

pub fn running(text: &str) -> Command {
    Command::Run(text.parse().unwrap(), Mode::Add)
}

/// Sends all before it waits for any. Gives the errors.
pub fn execute(
    document: &mut Document,
    commands: impl IntoIterator<Item = Command>,
) -> Vec<String> {
    commands.into_iter().for_each(|command| document.send(command));
    let mut errors = Vec::new();
    while !document.is_idle() {
        for reply in document.wait(Duration::from_secs(60)) {
            if let Reply::Failed(_, error) = reply {
                errors.push(error.to_string());
            }
        }
    }
    errors
}

#[track_caller]
pub fn succeed(document: &mut Document, commands: impl IntoIterator<Item = Command>) {
    assert_eq!(execute(document, commands), [""; 0]);
}

fn first_x(document: &Document) -> f64 {
    points(document.mesh().unwrap())[0].x
}

#[test]
fn it_opens_runs_undoes_and_saves() {
    let folder = tempfile::tempdir().unwrap();
    let (document, scene) = (&mut opening(folder.path()), folder.path().join("a.meshlens"));
    succeed(document, [running("edge_length"), running("subdivide"), running("subdivide")]);
    assert_eq!((document.mesh().unwrap().count(Domain::Face), document.is_unsaved()), (16, true));
    let undo = || Command::Go(Move::Undo);
    succeed(document, [undo(), undo(), Command::Save(scene.clone(), Default::default())]);
    assert!(!document.is_unsaved());

    let other = &mut opening(folder.path());
    succeed(other, [Command::Open(Source::File(scene))]);
    assert_eq!(values::<f32>(other.mesh().unwrap(), "edge_length"), [3., 4., 5.]);
    succeed(other, [Command::Go(Move::Redo)]);
    assert_eq!(other.mesh().unwrap().count(Domain::Face), 4);
}

#[test]
fn a_burst_of_commands_loses_none() {
    let folder = tempfile::tempdir().unwrap();
    let document = &mut opening(folder.path());
    let moves = (1..=100).map(|x| running(&format!("transform translate={x},0,0")));
    let others = [running("delete"), Command::Go(Move::Undo), running("face_area")];
    let errors = execute(document, moves.chain(others));
    assert_eq!(errors, ["delete: nothing is selected"]);
    assert_eq!(first_x(document), 4950.0);
    assert_eq!(document.history().unwrap().steps().len(), 1 + 99 + 1);
    assert_eq!(values::<f32>(document.mesh().unwrap(), "area"), [6.0]);
}

#[test]
fn a_drag_comes_to_one_step_with_its_last_value() {
    let folder = tempfile::tempdir().unwrap();
    let document = &mut opening(folder.path());
    for end in [50, 7] {
        document.begin_gesture();
        for x in 1..=end {
            document.continue_gesture("transform", [("translate", [x.into(), 0., 0.].into())]);
        }
    }
    succeed(document, []);
    assert_eq!((first_x(document), document.history().unwrap().steps().len()), (57.0, 3));
}

#[test]
fn each_command_goes_to_the_mesh_that_was_active_when_it_was_sent() {
    let folder = tempfile::tempdir().unwrap();
    let document = &mut opening(folder.path());
    document.send(running("transform translate=1,0,0"));
    succeed(document, [Command::Add(Source::File(folder.path().join("a.obj")).into())]);
    let [first, second] = [0, 1].map(|place| document.meshes().entries()[place].id);
    document.activate(second);
    document.send(running("transform translate=20,0,0"));
    document.activate(first);
    succeed(document, []);
    assert_eq!(points(document.meshes().get(second).unwrap().history.mesh())[0].x, 20.0);
    assert_eq!(first_x(document), 1.0);
}

#[test]
fn a_scene_holds_what_was_attached_and_names_no_folder() {
    let folder = tempfile::Builder::new().prefix("confidential").tempdir().unwrap();
    let [table, scene] = ["heat.csv", "a.meshlens"].map(|name| folder.path().join(name));
    std::fs::write(&table, "heat\n5\n6\n7\n").unwrap();
    let document = &mut opening(folder.path());
    let attach = running(&format!("attach domain=vertex file={}", table.display()));
    succeed(document, [attach, running("subdivide"), Command::Save(scene.clone(), 0.into())]);
    std::fs::remove_file(table).unwrap();

    let mut text = String::new();
    let mut archive = zip::ZipArchive::new(std::fs::File::open(&scene).unwrap()).unwrap();
    archive.by_name("scene.json").unwrap().read_to_string(&mut text).unwrap();
    assert!(text.contains("a.obj") && !text.contains("confidential"), "{text}");
    succeed(document, [Command::Open(Source::File(scene)), Command::Go(Move::Undo)]);
    assert_eq!(values::<i32>(document.mesh().unwrap(), "heat"), [5, 6, 7]);
}

#[test]
fn a_role_and_not_a_name_decides_how_values_are_carried() {
    let along_axes = vec![[1f32, 0., 0.], [0., 1., 0.], [0., 0., 1.], [0., 0., 1.]];
    let named = |name| Attribute::new(Domain::Vertex, name, along_axes.clone());
    let mesh = with(square(), named("n").with_role(Role::Normal));
    let mesh = with(mesh, named("normal").with_role(Role::Plain));
    let changed = edited(&mesh, &["subdivide", "transform rotate=0,0,90"]);
    // The first new vertex lies between vertices 0 and 1.
    let [turned, plain] = ["n", "normal"].map(|name| values::<[f32; 3]>(&changed, name)[4]);
    assert_eq!(plain, [0.5, 0.5, 0.]);
    for (found, expected) in turned.into_iter().zip([-0.5f64.sqrt(), 0.5f64.sqrt(), 0.0]) {
        assert_near(found.into(), expected, 1e-6);
    }
}

#[test]
fn another_crates_operator_gets_its_numbers_unrounded() {
    let parameters = vec![Parameter::with_default("x", 0.0, "")];
    let operator = Operator::new("constant", "", parameters, |_, mesh, arguments| {
        let all = vec![arguments.float("x"); 2];
        Outcome::with(mesh.clone(), Attribute::new(Domain::Face, "x", all))
    });
    let invocation = Invocation::with(operator.clone(), [("x", 0.1.into())]).unwrap();
    let mesh = invocation.run(&mut Job::new(&Backend::Cpu), &square()).unwrap().mesh;
    assert_eq!(values::<f64>(&mesh, "x"), [0.1; 2]);
    let refusal = Invocation::with(operator, [("x", true.into())]).unwrap_err().to_string();
    assert_mentions(&refusal, &["`x` must be a number"]);
}
