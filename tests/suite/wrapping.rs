//! Wrapping soups into solids.

use std::f64::consts::PI;

use meshlens::compute::Job;
use meshlens::glam::{DVec3, dvec3};
use meshlens::mesh::{Attribute, Domain, Mesh};

use crate::shapes::*;
use crate::support::*;

on_both_backends!(
    any_soup_becomes_a_sound_solid,
    solids_keep_their_volume_and_lose_their_insides,
    sheets_and_clouds_get_a_thickness,
    values_come_from_the_nearest_point,
    a_voxel_that_cannot_fit_is_refused_with_one_that_can,
);

/// Also gives its number of parts, and its genus.
#[track_caller]
fn wrapped(job: &mut Job, mesh: &Mesh, words: &str) -> (Mesh, usize, usize) {
    let solid = run(job, mesh, &format!("wrap {words}"));
    let (lines, genus) = health(&solid);
    let [("components", parts)] = lines[..] else { panic!("{lines:?}") };
    assert!(solid.self_intersecting_faces().unwrap().is_empty() && volume(&solid) > 0.0);
    (solid, parts, genus.unwrap())
}

fn any_soup_becomes_a_sound_solid(job: &mut Job) {
    for soup in dirty_meshes(25).filter(|mesh| area(mesh) > 0.0) {
        let (solid, ..) = wrapped(job, &soup, "voxel=0.25");
        let centres = cloud_of(triangles(&soup).iter().map(|[a, b, c]| (a + b + c) / 3.0));
        let gaps = run_with(job, &centres, "distance to=other signed=true", &solid).mesh;
        assert!(values::<f32>(&gaps, "distance").iter().all(|&gap| gap < 0.25));
    }
}

fn solids_keep_their_volume_and_lose_their_insides(job: &mut Job) {
    let (ball, whole) = (sphere(1.0, 5), 4.0 / 3.0 * PI);
    let turned =
        |(at, &[a, b, c]): (usize, &[u32; 3])| if at % 3 == 0 { [a, c, b] } else { [a, b, c] };
    let miswound =
        with_faces(&ball, ball.topology().faces().iter().enumerate().map(turned).collect());
    let nested =
        merged(&[ball.clone(), edited(&sphere(0.7, 3), &["orient reverse=true"]), sphere(0.3, 3)]);
    let holed = edited(&ball, &["select attribute=position component=z min=1e-6", "delete"]);
    for (mesh, words, expected) in [
        (edited(&miswound, &["unweld"]), "", whole),
        (nested, "", whole),
        (holed, "", whole / 2.0),
        // Two balls, less the lens that they share.
        (
            merged(&[ball.clone(), edited(&ball, &["transform translate=1,0,0"])]),
            "",
            2.0 * whole - 5.0 * PI / 12.0,
        ),
        (ball.with_origin(dvec3(5e5, 4e6, 0.0)), "offset=0.5", 3.375 * whole),
    ] {
        let (solid, parts, genus) = wrapped(job, &mesh, &format!("voxel=0.05 {words}"));
        assert_eq!((parts, genus, solid.origin()), (1, 0, mesh.origin()));
        assert_near(volume(&solid) / expected, 1.0, 0.01);
    }
    let (solid, parts, genus) = wrapped(job, &rod(64), "");
    assert_eq!((parts, genus), (1, 0));
    assert_near(volume(&solid) / volume(&rod(64)), 1.0, 0.01);
    assert_eq!(wrapped(job, &torus(), "voxel=0.2").2, 1);
}

fn sheets_and_clouds_get_a_thickness(job: &mut Job) {
    for sheet in [square(), edited(&square(), &["transform rotate=35,45,0"])] {
        let (solid, parts, genus) = wrapped(job, &sheet, "voxel=0.05");
        assert_eq!((parts, genus), (1, 0));
        assert!(
            points(&solid).into_iter().all(|point| distance_to(&triangles(&sheet), point) < 0.07)
        );
    }
    let cloud = cloud_of([DVec3::ZERO, 3.0 * DVec3::X]);
    let (solid, parts, _) = wrapped(job, &cloud, "offset=1 voxel=0.1");
    assert!(parts == 2 && (volume(&solid) / (8.0 / 3.0 * PI) - 1.0).abs() < 0.01);
    assert_mentions(&refusal(job, &cloud, "wrap"), &["`offset`"]);
}

fn values_come_from_the_nearest_point(job: &mut Job) {
    let ball = edited(&sphere(1.0, 4), &["edge_length"]);
    let heights: Vec<_> = points(&ball).iter().map(|point| point.z as f32).collect();
    let halves: Vec<_> =
        triangles(&ball).iter().map(|[a, b, c]| i32::from((a + b + c).x > 0.0)).collect();
    let uv: Vec<_> = halves.iter().flat_map(|&half| [[half as f32; 2]; 3]).collect();
    let ball = with(
        with(ball, Attribute::new(Domain::Vertex, "height", heights)),
        Attribute::new(Domain::Face, "half", halves),
    );
    let (solid, ..) =
        wrapped(job, &with(ball, Attribute::new(Domain::Corner, "uv", uv)), "voxel=0.1");
    assert_close(&solid, "height", points(&solid).iter().map(|point| point.z), 0.01);
    let (halves, uv) = (values::<i32>(&solid, "half"), values::<[f32; 2]>(&solid, "uv"));
    for (([a, b, c], half), uv) in triangles(&solid).into_iter().zip(halves).zip(uv.chunks(3)) {
        assert!(
            ((a + b + c).x.abs() < 0.01 || half == i32::from((a + b + c).x > 0.0))
                && uv == [[half as f32; 2]; 3]
        );
    }
}

fn a_voxel_that_cannot_fit_is_refused_with_one_that_can(job: &mut Job) {
    let message = refusal(job, &sphere(1.0, 3), "wrap voxel=1e-7");
    let offered: f64 = message.split(['=', '`']).nth(2).unwrap().parse().unwrap();
    // A unit sphere has an area of 12.6, and no edit makes more than a hundred million faces.
    assert!((1e-3..0.05).contains(&offered), "{message}");
}
