//! Coordinates that `f32` cannot hold.

use meshlens::glam::{DVec3, dvec3};
use meshlens::mesh::Mesh;

use crate::command_line::{folder, folder_of_cases, object, printed};
use crate::exports::exported;
use crate::files::read;
use crate::shapes::plane;
use crate::support::*;

fn vertices_in(obj: &[u8]) -> Vec<DVec3> {
    let lines = str::from_utf8(obj).unwrap().lines().filter_map(|line| line.strip_prefix("v "));
    let point = |line: &str| Vec::from_iter(line.split(' ').map(|word| word.parse().unwrap()));
    lines.map(|line| DVec3::from_slice(&point(line))).collect()
}

fn absolute(mesh: &Mesh) -> Vec<DVec3> {
    vertices_in(&exported(mesh, "a.obj").0)
}

/// A sheet with edges of `spacing` at each of `places`.
fn sheets(spacing: f64, places: &[DVec3]) -> String {
    let all = merged(&vec![plane(6); places.len()]);
    let vertex = |(at, point): (usize, DVec3)| {
        let DVec3 { x, y, z } = places[at / 36] + spacing * point;
        format!("v {x} {y} {z}\n")
    };
    let faces = all.topology().faces().iter().map(|face| face.map(|vertex| vertex + 1));
    let faces = faces.map(|[a, b, c]| format!("f {a} {b} {c}\n"));
    points(&all).into_iter().enumerate().map(vertex).chain(faces).collect()
}

#[test]
fn opening_and_saving_moves_no_vertex() {
    let utm = dvec3(500_000.123, 4_500_000.456, 100.0);
    for (text, edge) in [
        (std::fs::read_to_string(case_path("survey_stray.obj")).unwrap(), 0.1),
        (sheets(0.1, &[utm]) + "v 1e12 -3 0\n", 0.1),
        (sheets(0.01, &[utm, -utm, DVec3::ZERO]), 0.01),
        (sheets(0.001, &[DVec3::ZERO, DVec3::splat(70.0007)]), 0.001),
    ] {
        let (expected, mesh) = (vertices_in(text.as_bytes()), read("a.obj", &text).unwrap().mesh);
        assert_eq!(count_of(&mesh, "degenerate_faces"), 0);
        for name in ["a.obj", "a.ply", "a.off", "a.npz", "a.glb", "a.stl"] {
            let back = exported(&mesh, name).2.unwrap();
            let found = absolute(&back);
            let corners = |mesh: &Mesh| mesh.topology().faces().concat();
            // STL has no vertices but those of its faces.
            let pairs: Vec<_> = match name {
                "a.stl" => corners(&back).into_iter().zip(corners(&mesh)).collect(),
                _ => (0..expected.len() as u32).map(|vertex| (vertex, vertex)).collect(),
            };
            for (new, old) in pairs {
                let moved = found[new as usize].distance(expected[old as usize]);
                assert!(moved <= edge / 1000.0, "{name}: vertex {old} moved by {moved}");
            }
        }
    }
}

#[test]
fn edits_and_scenes_keep_the_digits_of_parts_far_apart() {
    let (folder, far) = (folder(), dvec3(500_000.123, 4_500_000.456, 100.0));
    let text = sheets(0.01, &[far, -far]);
    std::fs::write(folder.path().join("b.obj"), &text).unwrap();
    printed(&folder, "run b.obj --op weld --op clean --op orient --op fill_holes -o b.meshlens");
    printed(&folder, "run b.meshlens --op 'transform translate=0.001,0,0' -o c.obj");
    let found = vertices_in(&std::fs::read(folder.path().join("c.obj")).unwrap());
    assert_eq!(found.len(), 72);
    for (found, old) in found.into_iter().zip(vertices_in(text.as_bytes())) {
        assert_near(found.distance(old + 0.001 * DVec3::X), 0.0, 1e-5);
    }
}

#[test]
fn built_in_kernels_see_the_true_shape_of_parts_far_apart() {
    let far = dvec3(500_000.123, 4_500_000.456, 100.0);
    let mesh = read("a.obj", sheets(0.01, &[far, -far])).unwrap().mesh;
    let measured = edited(&mesh, &["face_area", "curvature"]);
    assert_close(&measured, "area", [0.5e-4; 100], 1e-9);
    assert_eq!(absolute(&measured), absolute(&mesh));
    let alone = points(&edited(&plane(6), &["smooth iterations=3"]));
    for (at, found) in absolute(&edited(&mesh, &["smooth iterations=3"])).into_iter().enumerate() {
        assert_near(found.distance([far, -far][at / 36] + 0.01 * alone[at % 36]), 0.0, 1e-6);
    }
}

#[test]
fn transform_takes_its_numbers_as_doubles() {
    let moved = edited(&case("survey.obj"), &["transform translate=-500000.123,-4500000.456,-100"]);
    assert_near(absolute(&moved)[0].length(), 0.0, 1e-7);
}

#[test]
fn an_expression_mixes_doubles_with_the_true_positions() {
    let folder = folder_of_cases();
    let target = |p: DVec3| format!("{},{},{}\n", p.x + 3e-4, p.y, p.z + 4e-4);
    let rows: String = vertices_in(&std::fs::read(case_path("survey.obj")).unwrap())
        .into_iter()
        .map(target)
        .collect();
    std::fs::write(folder.path().join("t.csv"), format!("x,y,z\n{rows}")).unwrap();
    let start = "run survey.obj --attribute target=t.csv --json";
    let found = object(&folder, &format!("{start} --op 'expr value=length(target-position)'"));
    for end in ["min", "max"] {
        assert_near(found["attributes"]["vertex.expr"][end].as_f64().unwrap(), 5e-4, 1e-7);
    }
    let moved = object(&folder, &format!("{start} --op 'expr name=position value=target'"));
    assert_near(moved["mesh"]["bbox_min"][0].as_f64().unwrap(), 500_000.123_3, 1e-7);
}
