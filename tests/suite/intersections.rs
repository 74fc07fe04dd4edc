//! Self-intersections, against separating axes in whole numbers.

use meshlens::compute::Job;
use meshlens::glam::{I64Vec3, dvec3};
use meshlens::mesh::Mesh;
use proptest::prelude::*;

use crate::shapes::*;
use crate::support::*;

on_both_backends!(
    every_contact_on_a_grid_is_judged_exactly,
    sound_surfaces_have_none,
    the_last_bit_decides,
);

fn flags(job: &mut Job, mesh: &Mesh) -> Vec<i32> {
    values(&run(job, mesh, "self_intersections"), "self_intersecting")
}

/// Of a triangle and another or a segment, both with their borders.
fn meet(a: &[I64Vec3], b: &[I64Vec3]) -> bool {
    let sides = |all: &[I64Vec3]| {
        (0..all.len()).map(|i| all[(i + 1) % all.len()] - all[i]).collect::<Vec<_>>()
    };
    let sides = [sides(a), sides(b)].concat();
    let across = |axis: I64Vec3| sides.iter().map(move |side| axis.cross(*side));
    let mut axes =
        sides.iter().copied().flat_map(across).flat_map(|axis| across(axis).chain([axis]));
    !axes.any(|axis| {
        a.iter().all(|p| b.iter().all(|q| p.dot(axis) < q.dot(axis)))
            || a.iter().all(|p| b.iter().all(|q| p.dot(axis) > q.dot(axis)))
    })
}

fn intersect(a: &[I64Vec3; 3], b: &[I64Vec3; 3]) -> bool {
    let without = |own: &[I64Vec3], other: &[I64Vec3]| {
        Vec::from_iter(own.iter().copied().filter(|p| !other.contains(p)))
    };
    let has_area = |[p, q, r]: &[I64Vec3; 3]| (q - p).cross(r - p) != I64Vec3::ZERO;
    has_area(a)
        && has_area(b)
        && match without(a, b).len() {
            3 => meet(a, b),
            2 => meet(a, &without(b, a)) || meet(b, &without(a, b)),
            _ => false,
        }
}

fn every_contact_on_a_grid_is_judged_exactly(job: &mut Job) {
    let face = |reach: i64| {
        (prop::array::uniform3(0..reach), prop::array::uniform3(prop::array::uniform3(0..3i64)))
    };
    let soups = prop_oneof![8 => prop::collection::vec(face(2), 2..4), 1 => prop::collection::vec(face(14), 150)];
    let mut seen = [0; 2];
    for (case, soup) in cases(400, soups).enumerate() {
        // Every other soup lies in one slanting plane. All are so large that doubles round their volumes.
        let place = |p: I64Vec3| {
            if case % 2 == 0 {
                p
            } else {
                I64Vec3::new(p.x, p.y + 20 * (p.z / 4), p.x + p.y + 20 * (p.z / 4))
            }
        };
        let corners = |(start, offsets): &([i64; 3], [[i64; 3]; 3])| {
            offsets.map(|offset| place(I64Vec3::from(*start) + I64Vec3::from(offset)))
        };
        let faces: Vec<_> = soup.iter().map(corners).collect();
        let points = faces.iter().flatten().map(|point| (point * 100_003).as_vec3().into());
        let numbers = (0..faces.len() as u32).map(|face| [0, 1, 2].map(|i| 3 * face + i));
        let mesh = Mesh::new(points.collect(), numbers.collect()).unwrap();
        let expected: Vec<_> =
            faces.iter().map(|a| i32::from(faces.iter().any(|b| intersect(a, b)))).collect();
        assert_eq!(flags(job, &mesh), expected, "{faces:?}");
        expected.iter().for_each(|&flag| seen[flag as usize] += 1);
    }
    assert!(seen[0] > 500 && seen[1] > 500, "{seen:?}");
}

fn sound_surfaces_have_none(job: &mut Job) {
    let tilted = |mesh: &Mesh| edited(mesh, &["transform rotate=10,20,30"]);
    let slanting = grid([40, 40], false, |x, y| dvec3(x, y, x + y));
    let soup = edited(&sphere(1.0, 4), &["unweld"]);
    let crowded = [wheel(100_000), book(100_000), cone(20_000, 1.0)];
    let cases = ["hollow.obj", "two_charts.glb", "survey_stray.obj"].map(case);
    for mesh in [tilted(&rod(400)), tilted(&plane(40)), slanting, soup, cloud(3)]
        .into_iter()
        .chain(crowded)
        .chain(cases)
    {
        assert!(!flags(job, &mesh).contains(&1), "{} faces", triangles(&mesh).len());
    }
    // One needle through the wall of a slanting tube of slivers.
    let needle =
        Mesh::new(vec![[4., 0.004, 9.], [6., 0.004, 9.], [4., 0.004, 10.]], vec![[0, 1, 2]]);
    let pierced = flags(job, &tilted(&merged(&[rod(2000), needle.unwrap()])));
    assert_eq!(Vec::from_iter((0..pierced.len()).filter(|&face| pierced[face] == 1)), [0, 8000]);
    let pair =
        merged(&[sphere(1.0, 4), edited(&sphere(1.0, 4), &["transform translate=1.01,0,0"])]);
    let marked: Vec<_> =
        triangles(&pair).into_iter().zip(flags(job, &pair)).filter(|face| face.1 == 1).collect();
    assert!(marked.len() > 150 && marked.iter().all(|face| (face.0[0].x - 0.505).abs() < 0.16));
    assert_eq!(pair.self_intersecting_faces().unwrap().len(), marked.len());
}

fn the_last_bit_decides(job: &mut Job) {
    for (height, expected) in [(1f32.next_up(), 0), (1.0, 1), (1f32.next_down(), 1)] {
        let floor = [[-9., -9., -17.], [9., 0., 10.], [0., 9., 10.]];
        let points = [floor, [[0., 0., height], [1., 0., 9.], [0., 1., 9.]]].concat();
        assert_eq!(
            flags(job, &Mesh::new(points, vec![[0, 1, 2], [3, 4, 5]]).unwrap()),
            [expected; 2]
        );
    }
}
