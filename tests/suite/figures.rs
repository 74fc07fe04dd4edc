//! Layers and figures, by the pixels that `render` gives, and in the window.

use egui::{Key, Modifiers, PointerButton};
use egui_kittest::kittest::Queryable;
use image::RgbaImage;
use meshlens::document::BackendChoice;
use meshlens::glam::{dvec2, dvec3};
use meshlens::mesh::Domain;
use meshlens::render::{Camera, ColorMap, UpAxis};

use crate::command_line::{folder, printed};
use crate::driver::Window;
use crate::support::{bytes_of, points};

const SQUARE: &str = "v -1 -1 0\nv 1 -1 0\nv 1 1 0\nv -1 1 0\nf 1 2 3 4\n";
/// Two walls that meet at a right angle along the y axis, and open towards +z.
const CORNER: &str =
    "v -1 -1 1\nv 0 -1 0\nv 0 1 0\nv -1 1 1\nv 1 -1 1\nv 1 1 1\nf 1 2 3 4\nf 2 5 6 3\n";
const BARE: &str = "--view front --ortho --no-axes --no-legend --transparent";

fn render(mesh: &str, flags: &str) -> RgbaImage {
    let folder = folder();
    std::fs::write(folder.path().join("b.obj"), mesh).unwrap();
    printed(&folder, &format!("render b.obj --backend cpu -o b.png --size 400x400 {flags}"));
    image::open(folder.path().join("b.png")).unwrap().into()
}

fn count(picture: &RgbaImage, test: impl Fn([u8; 4]) -> bool) -> usize {
    picture.pixels().filter(|pixel| test(pixel.0)).count()
}

#[test]
fn arrows_lie_over_the_colours_in_their_direction() {
    let field =
        "--op 'expr name=d value=float3{1,0,0}' --op face_area --show area --material unlit";
    let [plain, lines, sparse, short] =
        ["", "--lines", "--lines --arrow-spacing 96", "--lines --arrow-length 0.3"].map(|more| {
            let arrows = if more.is_empty() { "" } else { "--arrows d" };
            let refined = "--op 'subdivide levels=5'";
            render(SQUARE, &format!("{refined} {field} {BARE} {arrows} {more}"))
        });
    let [red, green, blue] = ColorMap::Viridis.color(0.5);
    let is_colour = |pixel: [u8; 4]| (0..3).all(|i| pixel[i].abs_diff([red, green, blue][i]) < 3);
    let is_ink = |pixel: [u8; 4]| pixel[3] == 255 && pixel[..3].iter().all(|&value| value < 70);
    assert!(count(&plain, is_ink) == 0 && count(&lines, is_colour) > count(&plain, is_colour) / 2);
    assert!(count(&lines, is_ink) > 2 * count(&sparse, is_ink).max(count(&short, is_ink)));
    let goes_on = |[dx, dy]: [u32; 2]| {
        let ink = lines.enumerate_pixels().filter(|found| is_ink(found.2.0));
        ink.filter(|(x, y, _)| {
            lines.get_pixel_checked(x + dx, y + dy).is_some_and(|at| is_ink(at.0))
        })
        .count()
    };
    assert!(goes_on([4, 0]) > 5 * goes_on([0, 4]).max(20));
}

#[test]
fn a_mesh_is_drawn_at_other_positions() {
    let narrow = "--op 'expr name=half value=position*float3{0.5,1,1}'";
    let camera = "--camera 0,0,6,0,0,0,0,1,0 --no-axes --no-legend --transparent";
    let [own, moved] = ["", "--at half"].map(|at| {
        count(&render(SQUARE, &format!("{narrow} {camera} {at}")), |pixel| pixel[3] > 127) as f64
    });
    assert!((moved / own - 0.5).abs() < 0.02, "{moved} of {own}");
}

#[test]
fn shadow_and_occlusion_darken_only_their_places() {
    let [plain, occluded] =
        ["", "--occlusion"].map(|more| render(CORNER, &format!("{BARE} {more}")));
    let darkening =
        |x| i32::from(plain.get_pixel(x, 200).0[1]) - i32::from(occluded.get_pixel(x, 200).0[1]);
    assert!(
        darkening(196) > 15 && darkening(100).abs() < 3,
        "{} {}",
        darkening(196),
        darkening(100)
    );

    let seen = "--no-axes --transparent";
    let [plain, shadowed] = ["", "--shadow"].map(|more| render(CORNER, &format!("{seen} {more}")));
    let changed = plain.enumerate_pixels().filter(|&(x, y, old)| old != shadowed.get_pixel(x, y));
    let changed =
        Vec::from_iter(changed.map(|(x, y, old)| (y, old.0[3], shadowed.get_pixel(x, y).0[3])));
    assert!(
        changed.len() > 2000
            && changed.iter().all(|&(y, old, new)| y > 200 && old < 255 && new >= old)
    );
}

#[test]
fn what_is_clipped_away_casts_no_shadow() {
    let seen = "--no-axes --transparent --shadow";
    let [whole, half] = ["", "--clip x=0.5"].map(|more| {
        count(&render(CORNER, &format!("{seen} {more}")), |pixel| (8..200).contains(&pixel[3]))
    });
    assert!(half > whole / 10 && half < 3 * whole / 4, "{half} of {whole}");
}

#[test]
fn the_legend_and_the_axes_can_be_left_out() {
    let shown = "--op face_area --view front --transparent";
    let [all, no_axes, bare, untitled, titled] = [
        "",
        "--no-axes",
        "--no-axes --no-legend",
        "--no-axes --title ''",
        "--no-axes --title Area",
    ]
    .map(|more| count(&render(SQUARE, &format!("{shown} {more}")), |pixel| pixel[3] > 0));
    assert!(bare < untitled && untitled < titled && titled < no_axes && no_axes < all);
}

#[test]
fn a_copied_camera_gives_the_same_view() {
    let (mut camera, origin, viewport) =
        (Camera::new(UpAxis::Z), dvec3(1e6, 0.0, -3.0), dvec2(900.0, 500.0));
    for turn in [dvec2(0.7, 0.2), dvec2(-2.0, 9.0)] {
        camera.orbit(turn);
        camera.pan(dvec2(40.0, 10.0), viewport);
        let mut pasted = Camera::new(UpAxis::Y);
        pasted.set_pose(camera.pose(origin).to_string().parse().unwrap(), origin);
        let [a, b] =
            [camera, pasted].map(|own| own.project(dvec3(0.5, -0.3, 0.2), viewport).unwrap());
        assert!(a.distance(b) < 0.05, "{a}, {b}");
    }
}

#[test]
fn the_uv_view_shares_the_pick_and_other_positions_change_no_data() {
    let mut window = Window::with_rectangle(BackendChoice::Cpu);
    window.press(Modifiers::SHIFT, Key::U);
    assert!(window.shows_text("no texture coordinates"));
    window.write_and_run(
        "In<Vertex, float3> position; Out<Vertex, float> x; Out<Vertex, float2> uv;
        FOR_EACH(V, v) { x[v] = 0, uv[v] = {1 - position[v].x / 3, position[v].y / 4}; }",
    );
    window.click("Timing");
    let place = window.harness.state().project_uv(dvec2(0.9, 0.1)).unwrap();
    window.drag(PointerButton::Primary, place, place);
    assert_eq!(window.picked(), (Domain::Vertex, 0));

    window.press(Modifiers::SHIFT, Key::U);
    window.key(Key::Escape);
    let before = (bytes_of(window.mesh()), window.steps());
    window.harness.get_by_role_and_label(egui::Role::ComboBox, "Show at").click();
    window.settle();
    window.harness.get_all_by_label("vertex.uv").last().unwrap().click();
    window.settle();
    assert_eq!(window.pick(dvec3(0.1, 0.9, 0.0)), (Domain::Vertex, 2));
    assert_eq!(points(window.mesh())[2], dvec3(3.0, 4.0, 0.0));
    assert!((bytes_of(window.mesh()), window.steps()) == before);
}
