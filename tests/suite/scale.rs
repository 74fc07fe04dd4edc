//! Large meshes on slow adapters, too little memory, and a lost graphics device.

use egui::{Event, Key, Modifiers, PointerButton, vec2};
use image::RgbaImage;
use meshlens::compute::{Backend, Job};
use meshlens::document::{BackendChoice, Source};
use meshlens::io::Sample;
use meshlens::mesh::{Domain, Mesh};
use meshlens::render::*;

use crate::drawing::{VIEWPORT, draw, scene, view};
use crate::driver::Window;
use crate::shapes::{sphere, torus};
use crate::support::{assert_mentions, bytes_of, edited, graphics, points};

fn colored(mesh: &Mesh, operator: &str, attribute: &str) -> Scene {
    scene(&mut Job::new(&Backend::Cpu), &edited(mesh, &[operator]), attribute)
}

fn fresh(scene: &Scene, view: &View) -> RgbaImage {
    draw(&mut Renderer::new(graphics()).unwrap(), scene, view)
}

#[test]
fn slices_add_up_to_the_picture() {
    let whole = torus();
    let positions = points(&whole).iter().map(|point| point.as_vec3().into()).collect();
    let faces = whole.topology().faces();
    // The other vertices are drawn as points.
    let half = Mesh::new(positions, faces[..faces.len() / 2].to_vec()).unwrap();
    let scene = colored(&half, "vertex_color mode=position", "color");
    let mut renderer = Renderer::new(graphics()).unwrap();
    for clip in [None, "x=0.7".parse().ok()] {
        let view = View { appearance: Appearance { clip, ..Default::default() }, ..view(&scene) };
        let most = scene.primitives().div_ceil(7);
        let frames: Vec<_> =
            (0..7).map(|_| renderer.draw_slice(&scene, &view, most).unwrap()).collect();
        let [.., Frame::Partial(_), Frame::Whole(picture)] = &frames[..] else {
            panic!("not seven slices")
        };
        assert!(read_texture(graphics(), picture).unwrap() == fresh(&scene, &view));
    }
}

#[test]
fn a_renderer_keeps_nothing_that_has_changed() {
    let (mesh, mut renderer) = (torus(), Renderer::new(graphics()).unwrap());
    let moved = edited(&mesh, &["smooth iterations=20"]);
    let view = view(&colored(&mesh, "face_area", "area"));
    let with_edges =
        View { appearance: Appearance { draws_edges: true, ..view.appearance }, ..view };
    for (scene, view) in [
        (colored(&mesh, "face_area", "area"), view),
        (colored(&mesh, "vertex_color", "color"), view),
        (colored(&mesh, "vertex_color", "color"), with_edges),
        (colored(&moved, "vertex_color", "color"), with_edges),
    ] {
        assert!(draw(&mut renderer, &scene, &view) == fresh(&scene, &view));
    }
}

#[test]
fn a_sketch_looks_like_its_mesh() {
    let scene = colored(&sphere(1.0, 8), "vertex_color mode=position", "color");
    assert!(scene.mesh.count(Domain::Face) > 200_000);
    let view = view(&scene);
    let rough = Renderer::new(graphics()).unwrap().draw_rough(&scene, &view).unwrap();
    let rough = read_texture(graphics(), &rough).unwrap();
    let exact = fresh(&scene, &View { size: rough.dimensions().into(), ..view });
    let unlike = rough.iter().zip(exact.iter()).filter(|(a, b)| a.abs_diff(**b) > 12).count();
    assert!(unlike < exact.len() / 100, "{unlike} of {}", exact.len());
}

#[test]
fn a_click_on_a_sketch_picks_the_true_face() {
    let scene = colored(&sphere(1.0, 8), "face_area", "area");
    let mut renderer = Renderer::new(graphics()).unwrap();
    let mut view = view(&scene);
    view.camera.face(Side::Front);
    let faces = (0..scene.mesh.count(Domain::Face) as u32).step_by(9973);
    let faces = Element::many(&scene.mesh, Domain::Face, &Vec::from_iter(faces)).unwrap();
    // With the near half cut away, the inside of the far half is seen.
    for (clip, side) in [(None, 1.0), ("z=0.5".parse().ok(), -1.0)] {
        view.appearance.clip = clip;
        renderer.draw_rough(&scene, &view).unwrap();
        let seen: Vec<_> = faces.iter().filter(|face| side * face.centre().z > 0.5).collect();
        assert!(seen.len() > 5);
        for face in seen {
            let pixel = view.camera.project(face.centre(), VIEWPORT).unwrap();
            let click = renderer.pick(pixel).unwrap().unwrap().wait().unwrap().unwrap();
            let picked = click.element(&scene.mesh, Domain::Face).unwrap();
            if graphics().is_software() {
                assert_eq!(picked.index, face.index);
            }
            // A card of its own draws no preview mesh, only pixels of twice the size.
            assert!(picked.centre().distance(face.centre()) < 0.05);
        }
    }
}

#[test]
fn a_preview_says_what_it_is_and_gives_way() {
    let mut window = Window::with_rectangle(BackendChoice::Cpu);
    let path = window.folder.path().join("large.ply");
    meshlens::io::write(&mut Job::new(&Backend::Cpu), &path, &sphere(1.0, 8)).unwrap();
    window.type_path(&path);
    let pos = window.place_of(meshlens::glam::DVec3::ZERO);
    let (button, modifiers) = (PointerButton::Primary, Modifiers::NONE);
    window.harness.event(Event::PointerMoved(pos));
    window.harness.event(Event::PointerButton { pos, button, pressed: true, modifiers });
    window.harness.event(Event::PointerMoved(pos + vec2(40.0, 0.0)));
    window.harness.step();
    assert_eq!(window.shows_text("Preview"), graphics().is_software());
    window.until(|window| !window.shows_text("Preview"));
}

#[test]
fn a_lost_device_costs_no_edit() {
    let doomed = Graphics::open().unwrap();
    let mut window = Window::with_graphics(&doomed, Source::Sample(Sample::ALL[1]));
    window.run("subdivide");
    window.run("subdivide");
    window.press(Modifiers::COMMAND, Key::Z);
    let before = bytes_of(window.mesh());
    doomed.device.destroy();
    _ = doomed.device.poll(wgpu::PollType::wait_indefinitely());
    assert_mentions(&doomed.loss().unwrap().to_string(), &["lost"]);
    // Whatever was written in the background, the rescue alone must be enough.
    for slot in window.folder.path().join("recovery").read_dir().unwrap() {
        _ = std::fs::remove_file(slot.unwrap().path().join("edits.meshlens"));
    }

    let mut window = window.restarted(Source::Sample(Sample::ALL[0]));
    window.click("Restore");
    assert!(bytes_of(window.mesh()) == before);
}

#[test]
#[cfg(target_os = "linux")]
fn too_little_memory_is_a_message() {
    let folder = crate::command_line::folder();
    std::fs::File::create(folder.path().join("huge.ply")).unwrap().set_len(1 << 30).unwrap();
    for (words, cause) in [
        ("a.obj --op 'subdivide levels=12'", "subdivide: not enough memory for 16777216 faces"),
        ("huge.ply", "huge.ply: not enough memory for reading it"),
    ] {
        let line = format!("ulimit -d 500000; exec \"$0\" run --backend cpu {words}");
        assert_mentions(&failure_in_shell(&folder, &line), &[cause]);
    }
}

#[test]
#[cfg(target_os = "linux")]
fn an_endless_recursion_ends_however_large_the_stack_may_be() {
    let folder = crate::command_line::folder();
    let source = "Out<Vertex, float> x;
        __attribute__((noinline)) float sink(int depth) {
            volatile float held = depth;
            return depth < 0 ? 0 : sink(depth + 1) * held;
        }
        FOR_EACH(V, v) { x[v] = sink(v.id); }";
    std::fs::write(folder.path().join("deep.cu"), source).unwrap();
    // The second limit keeps a failure of this test from taking the machine's memory.
    let line = "ulimit -s $(ulimit -Hs); ulimit -v 2000000; exec \"$0\" run a.obj --backend cpu --op deep.cu";
    assert_mentions(&failure_in_shell(&folder, line), &["stack overflowed"]);
}

/// `$0` is the program.
#[cfg(target_os = "linux")]
fn failure_in_shell(folder: &tempfile::TempDir, line: &str) -> String {
    let mut shell = std::process::Command::new("sh");
    shell.args(["-c", line, env!("CARGO_BIN_EXE_meshlens")]).current_dir(folder);
    let output =
        shell.env("RAYON_NUM_THREADS", "2").env("XDG_CACHE_HOME", folder.path()).output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    String::from_utf8_lossy(&output.stderr).into()
}
