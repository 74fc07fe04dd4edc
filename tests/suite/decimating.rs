//! `decimate`.

use meshlens::compute::Job;
use meshlens::glam::{DVec3, dvec3};
use meshlens::mesh::{Attribute, Domain, Mesh};

use crate::shapes::{grid, ladder, plane, sphere};
use crate::support::*;

on_both_backends!(
    it_reaches_its_count_and_keeps_the_shape,
    slivers_are_no_obstacle,
    sharp_edges_and_material_borders_stay,
    faces_keep_their_side_and_their_values,
    uv_and_colour_count_as_error,
    it_stops_at_an_error,
    a_weight_keeps_faces_where_it_is_high,
);

fn centres(mesh: &Mesh) -> Vec<DVec3> {
    triangles(mesh).iter().map(|[a, b, c]| (a + b + c) / 3.0).collect()
}

fn it_reaches_its_count_and_keeps_the_shape(job: &mut Job) {
    // Large enough for the CPU to work in blocks.
    let ball = run(job, &sphere(1.0, 7), "decimate faces=500");
    assert!(bytes_of(&ball) == bytes_of(&run(job, &sphere(1.0, 7), "decimate faces=500")));
    assert_eq!(ball.count(Domain::Face), 500);
    assert!(points(&ball).iter().all(|point| (point.length() - 1.0).abs() < 0.015));
    assert!(triangles(&ball).iter().all(|&[a, b, c]| a.dot(b.cross(c)) > 0.0));
    for faces in [1000, 777, 31, 2] {
        let sheet = run(job, &plane(30), &format!("decimate faces={faces}"));
        assert_eq!(sheet.count(Domain::Face), faces);
        assert_near(area(&sheet), 841.0, 0.01);
    }
    // A closed surface has an even number of faces, and no fewer than four.
    assert_eq!(run(job, &ball, "decimate faces=101").count(Domain::Face), 100);
    assert_mentions(&warnings(&ball, "decimate faces=1"), &["stopped at 4 faces"]);
}

fn slivers_are_no_obstacle(job: &mut Job) {
    let rod = case("rod64.obj");
    let coarser = run(job, &rod, "decimate");
    assert_eq!(coarser.count(Domain::Face), 128);
    assert_near(volume(&coarser) / volume(&rod), 1.0, 0.01);
    for strips in [400, 12_000] {
        let coarser = run(job, &ladder(strips), "decimate");
        assert_eq!(coarser.count(Domain::Face), strips as usize);
        assert_near(area(&coarser), 1.0, 1e-5);
    }
}

fn sharp_edges_and_material_borders_stay(job: &mut Job) {
    let roof = grid([21, 21], false, |x, y| dvec3(x, y, (x - 10.0).abs()));
    let material = |centre: &DVec3| i32::from(centre.y > 7.0);
    let materials = centres(&roof).iter().map(material).collect();
    let roof = with(roof, Attribute::new(Domain::Face, "material", materials));
    let coarser = run(job, &roof, "decimate faces=12");
    assert_eq!(coarser.count(Domain::Face), 12);
    assert_near(area(&coarser), 400.0 * 2f64.sqrt(), 1e-3);
    for (face, found) in triangles(&coarser).iter().zip(values::<i32>(&coarser, "material")) {
        assert!(face.iter().all(|corner| (corner.y - 7.0) * (f64::from(found) - 0.5) > -1e-4));
    }
}

fn faces_keep_their_side_and_their_values(job: &mut Job) {
    let normals = |mesh: &Mesh| -> Vec<DVec3> {
        triangles(mesh).iter().map(|[a, b, c]| (b - a).cross(c - a).normalize()).collect()
    };
    let rough =
        grid([60, 60], false, |x, y| dvec3(x, y, (x * y / 40.0).sin() + 0.3 * (x * x).cos()));
    assert!(normals(&run(job, &rough, "decimate faces=500")).iter().all(|normal| normal.z > 0.0));

    let ridge = grid([41, 41], false, |x, y| dvec3(x, y, -3.0 * (x - 20.0).abs()));
    let (old, coarser) = (normals(&ridge), run(job, &ridge, "decimate faces=40"));
    for (normal, source) in normals(&coarser).iter().zip(values::<u32>(&coarser, "source_face")) {
        assert!(normal.dot(old[source as usize]) > 0.999);
    }
}

/// The sheet is flat, so only the attribute tells where its fold is.
fn uv_and_colour_count_as_error(job: &mut Job) {
    let sheet = grid([17, 17], false, |x, y| dvec3(x, y, 0.0) / 16.0);
    let mirrored = |point: &DVec3| [(2.0 * point.x - 1.0).abs() as f32, point.y as f32];
    let uv: Vec<_> = points(&sheet).iter().map(mirrored).collect();
    let corner_uv = triangles(&sheet).concat().iter().map(mirrored).collect();
    for attribute in [
        Attribute::new(Domain::Vertex, "color", uv.iter().map(|&[u, v]| [u, v, 0.0]).collect()),
        Attribute::new(Domain::Vertex, "uv", uv),
        Attribute::new(Domain::Corner, "uv", corner_uv),
    ] {
        for faces in [256, 20] {
            let coarser = with(sheet.clone(), attribute.clone());
            let coarser = run(job, &coarser, &format!("decimate faces={faces}"));
            assert_eq!(coarser.count(Domain::Face), faces);
            let found = coarser.attribute(&attribute.id().to_string()).unwrap();
            let numbers: &[f32] = found.buffer().host().unwrap();
            let u = |element: usize| numbers[element * found.value_type().components()];
            let faces = coarser.topology().faces().iter().zip(centres(&coarser));
            for (at, (face, centre)) in faces.enumerate() {
                let elements = match found.domain() {
                    Domain::Vertex => face.map(|vertex| vertex as usize),
                    _ => [0, 1, 2].map(|corner| 3 * at + corner),
                };
                let mean = elements.map(u).iter().sum::<f32>() / 3.0;
                assert_near(mean.into(), mirrored(&centre)[0].into(), 0.01);
            }
        }
    }
}

fn it_stops_at_an_error(job: &mut Job) {
    let hill = grid([50, 50], false, |x, y| dvec3(x, y, 4.0 * (x / 7.0).sin() * (y / 5.0).cos()));
    for (mesh, error) in [(sphere(1.0, 4), 0.01), (sphere(1.0, 4), 0.05), (hill, 0.1)] {
        let coarser = run(job, &mesh, &format!("decimate error={error}"));
        let faces = triangles(&coarser);
        let worst = points(&mesh).into_iter().map(|point| distance_to(&faces, point));
        let worst = worst.fold(0.0, f64::max);
        assert!(worst > 0.2 * error && worst < error, "{worst} for {error}");
    }
    assert_eq!(run(job, &plane(30), "decimate error=0.001").count(Domain::Face), 2);
    assert_eq!(run(job, &plane(30), "decimate error=0.001 faces=50").count(Domain::Face), 50);
}

fn a_weight_keeps_faces_where_it_is_high(job: &mut Job) {
    let ball = run(job, &sphere(1.0, 5), "expr name=w value='position.z > 0 ? 100.0f : 1.0f'");
    let coarser = run(job, &ball, "decimate faces=1000 weight=w");
    // The error falls with the cube of the density, so the ratio is near the cube root of 100.
    let above = centres(&coarser).iter().filter(|centre| centre.z > 0.0).count();
    assert!((750..880).contains(&above), "{above}");
    let signed = run(job, &ball, "expr name=w value=position.z");
    assert_mentions(&refusal(job, &signed, "decimate weight=w"), &["vertex.w", "not negative"]);
}
