//! Each display setting, by the pixels that it gives.

use image::RgbaImage;
use meshlens::compute::{Backend, Job};
use meshlens::glam::{DVec3, dvec3};
use meshlens::mesh::{Attribute, Domain, Mesh};
use meshlens::render::*;

use crate::drawing::{VIEWPORT, draw, view};
use crate::shapes::{grid, plane};
use crate::support::{case, edited, graphics, points, square, with};

/// A mesh seen squarely from the front.
struct Shot {
    scene: Scene,
    view: View,
}

impl Shot {
    fn new(mesh: &Mesh, reading: Option<Reading>, marks: Marks) -> Self {
        let shown = mesh.attributes()[1..].last();
        let shown = shown.map(|found| (found, reading.unwrap_or(Reading::options(mesh, found)[0])));
        let mut presenter = Presenter::new(graphics());
        presenter.marks = marks;
        let scene = presenter.present(&mut Job::new(&Backend::Cpu), mesh, shown).unwrap();
        let mut view = view(&scene);
        view.camera.face(Side::Front);
        Self { scene, view }
    }

    fn of(mesh: &Mesh) -> Self {
        Self::new(mesh, None, Marks::default())
    }

    fn picture(&self) -> RgbaImage {
        draw(&mut Renderer::new(graphics()).unwrap(), &self.scene, &self.view)
    }

    fn at<const N: usize>(&self, points: [[f64; 2]; N]) -> [[u8; 4]; N] {
        let picture = self.picture();
        points.map(|[x, y]| {
            let at = self.view.camera.project(dvec3(x, y, 0.0), VIEWPORT).unwrap();
            picture.get_pixel(at.x as u32, at.y as u32).0
        })
    }

    /// Along y = 0.3, across the square.
    fn row(&self) -> [[u8; 4]; 600] {
        self.at(std::array::from_fn(|i| [-0.95 + 1.9 * i as f64 / 600.0, 0.3]))
    }
}

/// The square, with values from `left` to `right`.
fn ramp(left: f32, right: f32) -> Mesh {
    with(square(), Attribute::new(Domain::Vertex, "x", vec![left, right, right, left]))
}

fn two_faces<T: meshlens::compute::Value>(values: [T; 2]) -> Mesh {
    with(square(), Attribute::new(Domain::Face, "x", values.to_vec()))
}

const IN_EACH_FACE: [[f64; 2]; 2] = [[0.5, -0.5], [-0.5, 0.5]];
const BACKGROUND: [u8; 4] = [0, 0, 0, 255];

/// Where on the map a pixel's colour lies, whatever the light on it.
fn place_on(map: ColorMap, pixel: [u8; 4]) -> f64 {
    let hue = |color: &[u8]| DVec3::from_array([0, 1, 2].map(|i| color[i].into())).normalize();
    let distance = |place: &f64| hue(&map.color(*place)).distance(hue(&pixel));
    let places = (0..=100).map(|i| f64::from(i) / 100.0);
    places.min_by(|a, b| distance(a).total_cmp(&distance(b))).unwrap()
}

#[track_caller]
fn assert_places<const N: usize>(map: ColorMap, pixels: [[u8; 4]; N], expected: [f64; N]) {
    let found = pixels.map(|pixel| place_on(map, pixel));
    assert!(found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 0.06), "{found:?}");
}

/// How often the test starts to hold along the pixels.
fn runs(pixels: &[[u8; 4]], test: impl Fn([u8; 4]) -> bool) -> usize {
    pixels.windows(2).filter(|pair| !test(pair[0]) && test(pair[1])).count()
}

#[test]
fn scales_are_linear_logarithmic_or_cyclic() {
    let mut shot = Shot::of(&two_faces([10f32, 1000.0]));
    let linear = Coloring::new(ColorMap::Viridis, [1.0, 1e4]);
    shot.view.coloring = Some(linear);
    assert_places(linear.map, shot.at(IN_EACH_FACE), [0.0, 0.1]);
    shot.view.coloring = Some(Coloring { is_logarithmic: true, ..linear });
    assert_places(linear.map, shot.at(IN_EACH_FACE), [0.25, 0.75]);
    shot.view.coloring = Some(Coloring::new(ColorMap::Cyclic, [0.0, 16.0]));
    assert_places(ColorMap::Cyclic, shot.at(IN_EACH_FACE), [10.0 / 16.0, 0.5]);
}

#[test]
fn a_constant_lies_in_the_middle_and_infinity_off_the_map() {
    for constant in [0f32, 7.0, 1e-30, -3e30] {
        assert_places(
            ColorMap::Viridis,
            Shot::of(&ramp(constant, constant)).at([[0.3, 0.1]]),
            [0.5],
        );
    }
    let [pixel, _] = Shot::of(&two_faces([f32::NEG_INFINITY, 1.0])).at(IN_EACH_FACE);
    assert_eq!(pixel[..3], INFINITY_COLOR);
}

#[test]
fn one_outlier_does_not_flatten_the_picture() {
    let mut heights: Vec<_> = points(&plane(21)).iter().map(|point| point.x as f32).collect();
    heights[0] = 1e9;
    let shot = Shot::of(&with(plane(21), Attribute::new(Domain::Vertex, "x", heights)));
    assert_places(ColorMap::Viridis, shot.at([[5.0, 9.0], [15.0, 9.0]]), [0.25, 0.75]);
}

#[test]
fn isolines_cut_the_range_into_equal_steps() {
    let mut shot = Shot::of(&ramp(0.0, 1.0));
    let plain = shot.row();
    for steps in [4, 10] {
        let viridis = Coloring::new(ColorMap::Viridis, [0.0, 1.0]);
        shot.view.coloring = Some(Coloring { isoline_steps: Some(steps), ..viridis });
        let change = |(a, b): ([u8; 4], [u8; 4])| [0, 1, 2, 3].map(|i| a[i].abs_diff(b[i]));
        let changes: Vec<_> = shot.row().into_iter().zip(plain).map(change).collect();
        assert_eq!(runs(&changes, |change| change[1].max(change[2]) > 15), steps as usize - 1);
    }
}

#[test]
fn uv_is_a_checker() {
    let uv = vec![[0f32, 0.], [0.5, 0.], [0.5, 0.5], [0., 0.5]];
    let shot = Shot::of(&with(square(), Attribute::new(Domain::Vertex, "uv", uv)));
    assert_eq!(
        runs(&shot.row(), |pixel| pixel[0] > 140).max(runs(&shot.row(), |pixel| pixel[0] <= 140)),
        4
    );
}

#[test]
fn textures_stand_upright_and_diagonals_are_hidden() {
    let mesh = crate::exports::textured_quad();
    let uv = with(edited(&mesh, &["remove attribute=uv"]), mesh.attribute("uv").unwrap().clone());
    let mut shot = Shot::of(&uv);
    let [top, bottom] = shot.at([[0.0, 0.5], [0.0, -0.5]]);
    assert!(top[0] > 150 && top[2] < 60 && bottom[2] > 150 && bottom[0] < 60, "{top:?} {bottom:?}");
    shot.view.appearance.style = Style::Wireframe;
    assert_eq!(runs(&shot.row(), |pixel| pixel != BACKGROUND), 0);
    let mut triangles = Shot::of(&square());
    triangles.view.appearance.style = Style::Wireframe;
    assert_eq!(runs(&triangles.row(), |pixel| pixel != BACKGROUND), 1);
}

#[test]
fn arrows_follow_the_vectors_and_stay_apart() {
    let dense = grid([200, 200], false, |x, y| dvec3(x, y, 0.0) / 99.5 - dvec3(1.0, 1.0, 0.0));
    let [along, across] = [[1f32, 0., 0.], [0., 1., 0.]].map(|vector| {
        let mesh =
            with(dense.clone(), Attribute::new(Domain::Vertex, "flow", vec![vector; 40_000]));
        let picture = Shot::new(&mesh, Some(Reading::Arrows), Marks::default()).picture();
        let is_arrow = |x, y| picture.get_pixel(x, y)[0] > 150;
        let inside = || (100..300).flat_map(|x| (100..300).map(move |y| (x, y)));
        let covered = inside().filter(|&(x, y)| is_arrow(x, y)).count();
        assert!((1000..20_000).contains(&covered), "{covered}");
        inside().filter(|&(x, y)| (0..8).all(|step| is_arrow(x + step, y))).count()
    });
    assert!(along > 10 * across + 100, "{along} and {across}");
}

#[test]
fn stray_points_back_faces_clipping_and_transparency() {
    let mut corners: Vec<_> = points(&square()).iter().map(|p| p.as_vec3().to_array()).collect();
    corners.push([0.0, 1.3, 0.0]);
    let mut shot = Shot::of(&Mesh::new(corners, vec![[0, 1, 2], [0, 3, 2]]).unwrap());
    let places = [IN_EACH_FACE[0], IN_EACH_FACE[1], [0.0, 1.3]];
    let [front, back, point] = shot.at(places);
    assert!(front[0] == front[2] && back[0] > back[2] + 30 && point == [255; 4]);

    let clip = Some("x=0.5".parse().unwrap());
    shot.view.appearance =
        Appearance { tints_backs: false, draws_points: false, clip, ..Default::default() };
    let [front, back, point] = shot.at(places);
    assert!(front == BACKGROUND && back[0] == back[2] && back[0] > 50 && point == BACKGROUND);
    shot.view.backdrop.is_transparent = true;
    assert_eq!(shot.at(places).map(|pixel| pixel[3]), [0, 255, 0]);
}

#[test]
fn parallel_rays_do_not_shrink_what_is_far() {
    let covered = |depth: f32, is_orthographic| {
        let corners = vec![[-1., -1., depth], [1., -1., depth], [0., 1., depth], [0., 0., -depth]];
        let mut shot = Shot::of(&Mesh::new(corners, vec![[0, 1, 2]]).unwrap());
        shot.view.camera.is_orthographic = is_orthographic;
        shot.view.appearance.draws_points = false;
        shot.picture().pixels().filter(|pixel| pixel.0 != BACKGROUND).count()
    };
    assert!(covered(-1.0, true) == covered(1.0, true) && covered(1.0, true) > 10_000);
    assert!(covered(-1.0, false) < covered(1.0, false) * 2 / 3);
}

#[test]
fn highlights_lie_on_their_elements() {
    // Vertex 2, edge 0-1, and face 1.
    let places = [[0.99, 0.99], [0.0, -0.995], [-0.5, 0.5]];
    for (at, (domain, index)) in
        [(Domain::Vertex, 2), (Domain::Edge, 0), (Domain::Face, 1)].into_iter().enumerate()
    {
        let highlight = Highlight { title: String::new(), domain, elements: vec![index].into() };
        let marks = Marks { highlight: Some(highlight.into()), ..Marks::default() };
        let lit =
            Shot::new(&square(), None, marks).at(places).map(|pixel| pixel[0] / 2 > pixel[2] + 20);
        assert!(lit[at] && lit[1] == (at == 1) && lit[2] == (at == 2), "{domain}: {lit:?}");
    }
}

#[test]
fn patch_borders_part_the_patches() {
    let mesh = plane(33);
    let patches = mesh.context().get_num_patches() as usize;
    let shot = Shot::new(&mesh, None, Marks { patch_borders: true, ..Marks::default() });
    let row: [_; 900] = shot.at(std::array::from_fn(|i| [0.5 + 31.0 * i as f64 / 900.0, 16.3]));
    assert!(patches > 2);
    assert_eq!(runs(&row, |pixel| pixel[0] < 60), patches - 1);
}

#[test]
fn far_and_tiny_meshes_look_as_any_other() {
    let picture = |scale: f64, origin: DVec3| {
        let text = points(&square()).iter().fold(String::new(), |text, point| {
            let DVec3 { x, y, z } = origin + scale * point;
            format!("{text}v {x} {y} {z}\n")
        });
        let file = tempfile::Builder::new().suffix(".obj").tempfile().unwrap();
        std::fs::write(&file, text + "f 1 2 3 4\n").unwrap();
        let job = &mut Job::new(&Backend::Cpu);
        let mesh = meshlens::io::read(job, file.path()).unwrap().mesh;
        let mut shot = Shot::of(&with(mesh, ramp(0.0, 1.0).attributes()[1].clone()));
        shot.view.camera.orbit([0.4, 0.3].into());
        shot.picture()
    };
    let usual = picture(1.0, DVec3::ZERO);
    assert!(usual.pixels().filter(|pixel| pixel[1] > 30).count() > 20_000);
    for other in [picture(0.1, dvec3(500_000.0, 4_000_000.0, 0.0)), picture(5e-7, DVec3::ZERO)] {
        let differing = usual.iter().zip(other.iter()).filter(|(a, b)| a.abs_diff(**b) > 4).count();
        assert!(differing < 50, "{differing}");
    }
}

#[test]
fn unit_vectors_are_directions_and_rounding_is_no_range() {
    let job = &mut Job::new(&Backend::Cpu);
    let directions = points(&plane(9)).into_iter().map(|p| (p + 0.1).normalize().as_vec3());
    let field = |scale: f32| {
        Attribute::new(Domain::Vertex, "flow", directions.clone().map(|d| scale * d).collect())
    };
    assert_eq!(Reading::best(job, &plane(9), &field(1.0)).unwrap(), Reading::Direction);
    let lengths = Reading::best(job, &plane(9), &field(2.0)).unwrap();
    assert_eq!(lengths, Reading::Mapped(meshlens::compute::Channel::Magnitude));

    let shot = Shot::new(&with(plane(9), field(2.0)), Some(lengths), Marks::default());
    let [low, high] = shot.scene.shown.as_ref().unwrap().extent().unwrap();
    assert!(low < high);
    let row: [_; 70] = shot.at(std::array::from_fn(|i| [0.5 + i as f64 / 10.0, 3.3]));
    assert_places(ColorMap::Viridis, row, [0.5; 70]);
}

/// Which of red, green and blue are bright at these places on a textured case.
fn lit<const N: usize>(name: &str, places: [[f64; 2]; N]) -> [[bool; 3]; N] {
    let mesh = case(name);
    let uv = with(edited(&mesh, &["remove attribute=uv"]), mesh.attribute("uv").unwrap().clone());
    let pixels = Shot::new(&uv, Some(Reading::Texture), Marks::default()).at(places);
    pixels.map(|pixel| [0, 1, 2].map(|i| pixel[i] > 110))
}

#[test]
fn a_factor_multiplies_its_texture_and_a_sampler_clamps() {
    let [red, green, blue] = [0, 1, 2].map(|own| [0, 1, 2].map(|i| i == own));
    assert_eq!(lit("factor.gltf", [[0.5, 0.5]]), [red]);
    // The image has four fields, and uv runs to 2. Repeated, the last three would be red too.
    let places = [[0.1, 0.9], [0.6, 0.9], [0.1, 0.4], [0.6, 0.4]];
    assert_eq!(lit("clamp.gltf", places), [red, green, blue, [true; 3]]);
}
