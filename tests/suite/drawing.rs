//! What the renderer puts in which pixel, and the camera.

use image::RgbaImage;
use meshlens::compute::{Backend, Job};
use meshlens::glam::{DVec2, DVec3, dvec2, dvec3};
use meshlens::io::Sample;
use meshlens::mesh::{Attribute, Domain, Mesh};
use meshlens::render::*;

use crate::shapes::{plane, rod, sphere};
use crate::support::*;

on_both_backends!(culling_changes_no_pixel);

const SIDE: u32 = 400;
pub const VIEWPORT: DVec2 = DVec2::splat(SIDE as f64);

pub fn scene(job: &mut Job, mesh: &Mesh, name: &str) -> Scene {
    let attribute = mesh.attribute(name).unwrap();
    let shown = (attribute, Reading::options(mesh, attribute)[0]);
    Presenter::new(graphics()).present(job, mesh, Some(shown)).unwrap()
}

pub fn view(scene: &Scene) -> View {
    let mut camera = Camera::new(UpAxis::Y);
    camera.frame(scene.sphere.0, scene.sphere.1);
    View {
        camera,
        size: [SIDE; 2],
        pixels_per_point: 1.0,
        appearance: Appearance::default(),
        backdrop: Backdrop {
            sky: [0; 3],
            ground: [0; 3],
            surface: [128; 3],
            ink: [255; 3],
            is_transparent: false,
        },
        coloring: None,
        clearance: 0.0,
    }
}

pub fn draw(renderer: &mut Renderer, scene: &Scene, view: &View) -> RgbaImage {
    read_texture(graphics(), &renderer.draw(scene, view).unwrap()).unwrap()
}

/// The colour at some points of the square, in words. Blue is 0 and red is 1.
fn colors_at<const N: usize>(attribute: Attribute, points: [[f64; 2]; N]) -> [&'static str; N] {
    let (mut mesh, name) = (square(), attribute.name().to_owned());
    mesh.insert(attribute).unwrap();
    let scene = scene(&mut Job::new(&Backend::Cpu), &mesh, &name);
    let coloring = Some(Coloring::new(ColorMap::BlueRed, [-0.2, 1.2]));
    let view = View { coloring, ..view(&scene) };
    let picture = draw(&mut Renderer::new(graphics()).unwrap(), &scene, &view);
    points.map(|[x, y]| {
        let at = view.camera.project(dvec3(x, y, 0.0), VIEWPORT).unwrap();
        let [r, g, b, _] = picture.get_pixel(at.x as u32, at.y as u32).0.map(i32::from);
        match () {
            _ if r.max(g).max(b) < 5 => "background",
            _ if r.min(b) > g + 100 => "magenta",
            _ if r > b + 50 => "red",
            _ if b > r + 50 => "blue",
            _ => "neutral",
        }
    })
}

#[test]
fn each_domain_is_drawn_where_it_lives() {
    let on = |domain, values: &[f32]| Attribute::new(domain, "x", values.to_vec());
    let found = colors_at(on(Domain::Face, &[1., 0.]), [[0.5, -0.5], [-0.5, 0.5], [1.2, 0.]]);
    assert_eq!(found, ["red", "blue", "background"]);
    let found = colors_at(on(Domain::Vertex, &[0., 1., 1., 0.]), [[-0.9, 0.], [0., 0.], [0.9, 0.]]);
    assert_eq!(found, ["blue", "neutral", "red"]);
    let corners = on(Domain::Corner, &[1., 0., 0., 0., 1., 0.]);
    let found = colors_at(corners, [[-0.85, -0.95], [-0.95, -0.85], [0.85, 0.95]]);
    assert_eq!(found, ["red", "blue", "red"]);
    // Edges 0-1, 0-2, 0-3, 1-2 and 2-3.
    let edges = on(Domain::Edge, &[0., 1., 1., 1., 0.]);
    let found = colors_at(edges, [[0., -0.99], [0., 0.], [0.99, 0.], [0., 0.99], [0.4, -0.4]]);
    assert_eq!(found, ["blue", "red", "red", "blue", "neutral"]);
}

#[test]
fn nan_has_a_colour_of_its_own_in_every_float_type() {
    let points = [[0.5, -0.5], [-0.5, 0.5]];
    let singles = Attribute::new(Domain::Face, "x", vec![f32::NAN, 1.]);
    assert_eq!(colors_at(singles, points), ["magenta", "red"]);
    let doubles = Attribute::new(Domain::Face, "x", vec![0., f64::NAN]);
    assert_eq!(colors_at(doubles, points), ["blue", "magenta"]);
}

#[test]
fn arrays_larger_than_a_binding_give_the_same_picture() {
    let job = &mut Job::new(&Backend::Cpu);
    let gear = Sample::ALL[1].load(job).unwrap().mesh;
    let mesh = run(job, &gear, "edge_length");
    let scene = scene(job, &mesh, "edge_length");
    let limit = 1 << 16;
    assert!(12 * mesh.count(Domain::Face) as u64 > limit);
    let whole = draw(&mut Renderer::new(graphics()).unwrap(), &scene, &view(&scene));
    let mut narrow = Renderer::with_binding_limit(graphics(), limit).unwrap();
    assert!(whole.pixels().filter(|pixel| pixel.0[1] > 30).count() > 20_000);
    assert!(draw(&mut narrow, &scene, &view(&scene)) == whole);
}

/// Every face has a colour of its own, so a sample that sees another face changes its pixel.
fn assert_culling_changes_no_pixel(job: &mut Job, mesh: Mesh, size: [u32; 2]) {
    let faces = mesh.count(Domain::Face);
    assert!(faces as u32 > size[0] * size[1], "it would not be culled");
    let noise = (0..faces as u32).map(|face| face.wrapping_mul(0x9e37_79b9) as f32).collect();
    let scene = scene(job, &with(mesh, Attribute::new(Domain::Face, "noise", noise)), "noise");
    let mut renderers = [false, true].map(|culls| {
        let mut renderer = Renderer::new(graphics()).unwrap();
        renderer.culls = culls;
        renderer
    });
    let mut view = View { size, ..view(&scene) };
    let (centre, radius) = if scene.sphere.1 < 1e9 { scene.sphere } else { (DVec3::ZERO, 1.0) };
    // From afar, from near by, and from within.
    for (turn, share) in [3.0, 1.0, 0.9, 0.5, 0.1].into_iter().enumerate() {
        view.camera.frame(centre, share * radius);
        view.camera.look_from(dvec3(0.3 * turn as f64, 0.2 * turn as f64, 1.0).normalize());
        view.camera.is_orthographic = turn == 2;
        let [all, kept] = renderers.each_mut().map(|renderer| draw(renderer, &scene, &view));
        assert!(turn != 1 || all.pixels().filter(|pixel| pixel.0[..3] != [0; 3]).count() > 50);
        assert!(all == kept, "{faces} faces, view {turn}");
    }
}

fn culling_changes_no_pixel(job: &mut Job) {
    let ball = sphere(1.0, 6);
    // All of these cover a sample, so that the list has no room.
    let sheets = merged(&vec![plane(9); 100]);
    let gear = edited(&Sample::ALL[1].load(job).unwrap().mesh, &["subdivide levels=2"]);
    let mut broken = Vec::from_iter(points(&ball).iter().map(|point| point.as_vec3()));
    (broken[70].x, broken[900].y, broken[4000].z) = (f32::NAN, f32::INFINITY, 1e30);
    let broken = with(ball.clone(), Attribute::new(Domain::Vertex, "position", broken));
    for mesh in [merged(&[ball.clone(), ball]), sheets, gear, rod(5000), broken] {
        assert_culling_changes_no_pixel(job, mesh, [113, 89]);
    }
}

#[test]
#[ignore = "needs an NVIDIA GPU"]
fn culling_changes_no_pixel_of_a_large_picture() {
    let job = &mut Job::new(&Backend::cuda().unwrap());
    let ball = run(job, &sphere(1.0, 3), "subdivide scheme=loop levels=7");
    assert_culling_changes_no_pixel(job, ball, [3840, 1080]);
}

#[test]
fn a_click_finds_the_nearest_element_of_each_domain() {
    let scene = scene(&mut Job::new(&Backend::Cpu), &square(), "position");
    let (mut renderer, view) = (Renderer::new(graphics()).unwrap(), view(&scene));
    renderer.draw(&scene, &view).unwrap();
    let click = |point| {
        let pending = renderer.pick(view.camera.project(point, VIEWPORT).unwrap());
        pending.unwrap().unwrap().wait().unwrap()
    };
    let hit = click(dvec3(-0.6, 0.9, 0.0)).unwrap();
    let found = Domain::ALL.map(|domain| hit.element(&square(), domain).unwrap().index);
    assert_eq!(found, [3, 4, 1, 5]);
    assert!(click(dvec3(1.3, 0.0, 0.0)).is_none());
}

#[test]
fn zoom_keeps_what_is_under_the_cursor_and_pan_follows_it() {
    let (mut camera, viewport) = (Camera::new(UpAxis::Z), dvec2(900.0, 500.0));
    let point = camera.axes() * dvec3(0.4, -0.3, 0.0);
    let [cursor, centre] = [point, DVec3::ZERO].map(|p| camera.project(p, viewport).unwrap());
    camera.zoom(3.0, cursor, viewport);
    camera.pan(dvec2(20.0, -7.0), viewport);
    let moved = |point| camera.project(point, viewport).unwrap() - dvec2(20.0, -7.0);
    assert!(moved(point).distance(cursor) < 1e-9);
    assert!(moved(DVec3::ZERO).distance(cursor + 3.0 * (centre - cursor)) < 1e-9);
}

#[test]
fn the_up_axis_points_up_and_nothing_is_mirrored() {
    for (axis, direction) in [(UpAxis::X, DVec3::X), (UpAxis::Y, DVec3::Y), (UpAxis::Z, DVec3::Z)] {
        let camera = Camera::new(axis);
        let shift = camera.project(direction, VIEWPORT).unwrap() - VIEWPORT / 2.0;
        assert!(shift.x.abs() < 1e-9 && shift.y < -100.0);
        assert!((camera.axes().determinant() - 1.0).abs() < 1e-12);
    }
}
