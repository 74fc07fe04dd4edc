//! `fill_holes`.

use std::f64::consts::{PI, TAU};

use meshlens::glam::{DVec3, dvec3};
use meshlens::mesh::{Attribute, Domain, Mesh};

use crate::shapes::{book, grid, plane, rod, sphere, torus, wheel};
use crate::support::*;

#[test]
fn holes_are_filled_without_overlap() {
    // A comb, and one with a rim beyond the search's length.
    for (side, teeth) in [(12, 4), (60, 28)] {
        let sheet = plane(side);
        let is_hole = |face: usize| {
            let (i, j) = (face as u32 / 2 / (side - 1), face as u32 / 2 % (side - 1));
            (1..2 * teeth).contains(&i) && (1..side - 2).contains(&j) && (j == 1 || i % 2 == 1)
        };
        let faces = sheet.topology().faces().iter().enumerate().filter(|found| !is_hole(found.0));
        let holed = with_faces(&sheet, faces.map(|found| *found.1).collect());
        let filled = edited(&holed, &["fill_holes"]);
        assert_eq!(health(&filled).1, Some(0));
        assert_eq!(count_of(&filled, "boundary_loops"), 1);
        assert_near(area(&filled), f64::from(side - 1).powi(2), 1e-6);
    }
}

#[test]
fn bent_and_touching_holes_are_filled() {
    let ring = torus();
    let faces = ring.topology().faces().iter().zip(words(18_000)).filter(|found| found.1 % 20 > 0);
    let holed = with_faces(&ring, faces.map(|found| *found.0).collect());
    assert!(health(&holed).0.iter().any(|line| line.0 == "nonmanifold_vertices"));
    assert_eq!(
        health(&edited(&holed, &["fill_holes", "clean"])),
        (vec![("components", 1)], Some(1))
    );

    let ball = edited(
        &sphere(1.0, 4),
        &["face_area", "select attribute=position component=z min=0.6", "delete"],
    );
    let saddle = points(&ball).into_iter().map(|p| (p + 0.3 * p.x * p.y * DVec3::Z).as_vec3());
    let ball = with(ball, Attribute::new(Domain::Vertex, "position", saddle.collect()));
    assert_eq!(health(&edited(&ball, &["fill_holes"])), (vec![("components", 1)], Some(0)));
    assert_eq!(
        edited(&ball, &["fill_holes max_edges=5"]).count(Domain::Face),
        ball.count(Domain::Face)
    );
    assert_mentions(&warnings(&ball, "fill_holes"), &["face.area"]);
}

#[test]
fn filling_adds_no_miswound_edge() {
    for mesh in dirty_meshes(60) {
        let filled = edited(&mesh, &["fill_holes"]);
        assert_eq!(count_of(&filled, "miswound_edges"), count_of(&mesh, "miswound_edges"));
    }
}

#[test]
fn filling_avoids_faces_without_area() {
    // The backs of sheets with straight sides, within the search's length and beyond it.
    let sheets = [3, 5, 110].map(plane);
    // Vertex 1 is joined to all others, so only a new vertex can spare it a flat ear.
    let strip = grid([2, 3], false, |x, y| dvec3(x, y, 0.0));
    let strip = with_faces(&strip, vec![[1, 0, 3], [1, 3, 4], [1, 4, 5], [1, 5, 2]]);
    for open in sheets.into_iter().chain([strip]) {
        let filled = edited(&open, &["fill_holes overlap=true"]);
        assert_eq!(
            ["degenerate_faces", "boundary_loops"].map(|line| count_of(&filled, line)),
            [0, 0]
        );
        let [before, after] = [open, filled].map(|mesh| mesh.measures().unwrap().area);
        assert!((after - 2.0 * before).abs() < 1e-6, "{after} from {before}");
    }
}

#[test]
fn advice_on_open_edges_holds() {
    let mut faces = wheel(6).topology().faces().to_vec();
    faces[0].reverse();
    let miswound = with_faces(&wheel(6), faces);
    let ball = sphere(1.0, 1);
    let [a, b, _] = ball.topology().faces()[0];
    let finned = with_faces(&ball, [ball.topology().faces(), &[[a, b, 5]]].concat());
    for (mesh, remedy) in [(miswound, "orient"), (finned, "clean fins=true min_faces=2")] {
        assert_mentions(&warnings(&mesh, "fill_holes"), &[&format!("`{remedy}`"), "to 0"]);
        assert_eq!(
            count_of(&edited(&mesh, &[remedy, "fill_holes overlap=true"]), "boundary_loops"),
            0
        );
    }

    // Of three pages of two faces each, two make a rim. No repair helps the third.
    let pages = (0..3).flat_map(|page| [[0, 1, 2 + page], [2 + page, 1, 5 + page]]);
    let mut pages: Vec<_> = pages.collect();
    pages[..2].iter_mut().for_each(|face| face.reverse());
    let book = with_faces(&book(6), pages);
    let warning = warnings(&book, "fill_holes");
    assert_mentions(&warning, &["3 boundary edges", "select_health"]);
    assert!(!warning.contains("clean") && !warning.contains("orient"), "{warning}");
}

#[test]
fn no_patch_lies_on_a_sheet_or_an_island() {
    for (name, operator) in [
        ("sheet_with_hole.obj", "fill_holes"),
        ("island.obj", "fill_holes"),
        ("island.obj", "fill_holes max_edges=32"),
    ] {
        let filled = edited(&case(name), &[operator]);
        assert!(triangles(&filled).iter().all(|[a, b, c]| (b - a).cross(c - a).z > 0.0), "{name}");
        assert_near(area(&filled), 1.0, 1e-5);
    }
    let island = case("island.obj");
    assert_eq!(triangles(&edited(&island, &["fill_holes max_edges=31"])), triangles(&island));
}

#[test]
fn the_outer_rim_of_a_sheet_stays_open_however_it_is_bent() {
    let wavy = grid([20, 30], false, |x, y| dvec3(x, y, 2.0 * (x / 3.0).sin() * (y / 2.0).cos()));
    let bent = grid([20, 9], false, |i, j| dvec3(9.0 * (i / 9.0).sin(), j, 9.0 * (i / 9.0).cos()));
    for sheet in [plane(6), wheel(9), wavy, bent, case("open_patch.obj")] {
        assert_eq!(triangles(&edited(&sheet, &["fill_holes"])).len(), sheet.count(Domain::Face));
        assert_mentions(&warnings(&sheet, "fill_holes"), &["1 rim is left open", "overlap=true"]);
    }
}

/// Of height 2, with 90 sides that face outwards.
fn pipe(radius: f64) -> Mesh {
    let place = |i: f64, j: f64| {
        let angle = TAU * (i % 90.0) / 90.0;
        dvec3(radius * angle.cos(), radius * angle.sin(), 2.0 * j)
    };
    edited(&grid([91, 2], false, place), &["weld"])
}

#[test]
fn pipes_get_lids_and_a_thick_wall_gets_rings() {
    let disc = 45.0 * (PI / 45.0).sin();
    let solid = edited(&pipe(1.0), &["fill_holes"]);
    assert_near(volume(&solid), 2.0 * disc, 1e-5);

    for length in [1.0, 1.005, 0.9] {
        let bore =
            edited(&pipe(0.5), &["orient reverse=true", &format!("transform scale=1,1,{length}")]);
        let tube = edited(&merged(&[pipe(1.0), bore.clone()]), &["fill_holes"]);
        assert_eq!(health(&tube), (vec![("components", 1)], Some(1)), "{length}");
        assert_near(area(&tube) - area(&pipe(1.0)) - area(&bore), 1.5 * disc, 0.1);
    }
}

#[test]
fn an_island_on_a_curved_surface_is_joined_to_it() {
    let ball = sphere(1.0, 4);
    for [low, high] in [[0.7, 0.9], [0.3, 0.6], [0.9, 0.95]] {
        let band = format!("select attribute=position component=z min={low} max={high}");
        let filled = edited(&ball, &[&band, "delete", "fill_holes"]);
        assert_eq!(health(&filled), (vec![("components", 1)], Some(0)), "{band}");
        assert_near(area(&filled), area(&ball), 0.1);
    }
}

#[test]
fn a_patch_is_as_fine_as_its_rim_and_continues_the_surface() {
    let whole = sphere(1.0, 4);
    let heights = points(&whole).iter().map(|point| point.x as f32).collect();
    let whole = with(whole, Attribute::new(Domain::Vertex, "across", heights));
    let holed = edited(
        &whole,
        &["select attribute=position component=z min=0.8", "delete", "selection action=none"],
    );
    for open in [holed.clone(), edited(&holed, &["unweld"])] {
        let (filled, old_faces) = (edited(&open, &["fill_holes"]), open.count(Domain::Face));
        assert_eq!(health(&edited(&filled, &["weld"])), (vec![("components", 1)], Some(0)));
        assert_eq!(triangles(&filled)[..old_faces], triangles(&open));
        assert!(
            values::<i32>(&filled, "face.filled")
                .iter()
                .enumerate()
                .all(|(f, &flag)| flag == i32::from(f >= old_faces))
        );
        let mean_side = |faces: &[[DVec3; 3]]| {
            faces
                .iter()
                .map(|[a, b, c]| a.distance(*b) + b.distance(*c) + c.distance(*a))
                .sum::<f64>()
                / faces.len() as f64
        };
        let patch = &triangles(&filled)[old_faces..];
        assert_near(mean_side(patch) / mean_side(&triangles(&whole)), 1.0, 0.2);
        // A flat lid would be off by 0.2.
        assert!(patch.as_flattened().iter().all(|point| (point.length() - 1.0).abs() < 0.02));
        for (point, value) in points(&filled).iter().zip(floats(&filled, "across")) {
            assert_near(value, point.x, 0.35);
        }
    }
    let lidded = edited(&holed, &["fill_holes fair=false"]);
    assert_eq!(lidded.count(Domain::Vertex), holed.count(Domain::Vertex));
    assert_eq!(
        values::<i32>(&edited(&lidded, &["fill_holes"]), "filled"),
        values::<i32>(&lidded, "filled")
    );
}

#[test]
fn the_patch_of_a_long_rim_grows_coarser_inwards() {
    let capped = rod(3000);
    let sides = capped.topology().faces().iter().filter(|face| !face.contains(&6000));
    let filled = edited(&with_faces(&capped, sides.copied().collect()), &["fill_holes", "clean"]);
    assert!(
        (20_000..120_000).contains(&filled.count(Domain::Face)),
        "{}",
        filled.count(Domain::Face)
    );
    assert_eq!(health(&filled), (vec![("components", 1)], Some(0)));
    assert_near(volume(&filled), volume(&capped), 1e-3);
}
