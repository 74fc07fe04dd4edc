//! Every way to select, and deleting what is selected.

use meshlens::glam::{DVec2, DVec3};
use meshlens::mesh::{Domain, Mesh};
use meshlens::render::{Camera, Side, UpAxis};

use crate::shapes::{plane, sphere};
use crate::support::{edited, points, square, values};

pub fn selected(mesh: &Mesh, domain: &str) -> Vec<usize> {
    let flags = values::<i32>(mesh, &format!("{domain}.selection"));
    (0..flags.len()).filter(|&index| flags[index] == 1).collect()
}

#[test]
fn selections_combine_grow_and_shrink() {
    let after = |operators: &[&str]| selected(&edited(&plane(5), operators), "vertex");
    assert_eq!(after(&["select attribute=position component=x min=1 max=1"]), [5, 6, 7, 8, 9]);
    let (first, second) = ("select_elements indices=1,4-6", |mode| {
        format!("select_elements indices=6-7 mode={mode}")
    });
    assert_eq!(after(&[first, &second("add")]), [1, 4, 5, 6, 7]);
    assert_eq!(after(&[first, &second("subtract")]), [1, 4, 5]);
    assert_eq!(after(&[first, &second("intersect")]), [6]);
    assert_eq!(after(&["select_elements indices=1-23", "selection action=invert"]), [0, 24]);
    let grown = ["select_elements indices=12", "selection action=grow", "selection action=shrink"];
    assert_eq!(after(&grown[..2]), [6, 7, 11, 12, 13, 17, 18]);
    assert_eq!(after(&grown), [12]);
    assert_eq!(
        after(&["select_health line=boundary_loops", "selection action=invert domain=vertex"]),
        [6, 7, 8, 11, 12, 13, 16, 17, 18]
    );
    assert_eq!(
        after(&["unweld", "select_elements indices=4", "selection action=component"]),
        [3, 4, 5]
    );
    assert_eq!(edited(&plane(5), &[first, "selection action=none"]).attributes().len(), 1);
}

#[test]
fn a_kernel_can_select() {
    let mesh = edited(&square(), &["expr domain=face name=selection value=index*0.5f"]);
    assert_eq!((selected(&mesh, "face"), selected(&mesh, "vertex")), (vec![1], vec![0, 2, 3]));
}

#[test]
fn deleting_takes_the_faces_and_what_only_they_used() {
    for (domain, index, sources) in
        [("vertex", 1, vec![0, 2, 3]), ("edge", 2, vec![0, 1, 2]), ("face", 0, vec![0, 2, 3])]
    {
        let mesh = edited(
            &square(),
            &[&format!("select_elements domain={domain} indices={index}"), "delete"],
        );
        assert_eq!((values::<u32>(&mesh, "source_vertex"), mesh.count(Domain::Face)), (sources, 1));
    }
}

#[test]
fn a_box_or_brush_takes_just_what_is_seen() {
    let (ball, viewport) = (sphere(1.0, 6), DVec2::splat(100.0));
    let mut camera = Camera::new(UpAxis::Y);
    camera.face(Side::Right);
    for is_orthographic in [false, true] {
        camera.is_orthographic = is_orthographic;
        let rows =
            camera.matrix(viewport).transpose().to_cols_array().map(|x| x.to_string()).join(",");
        // The camera stands 4.14 away, and sees the sphere from 1 / 4.14 on.
        let horizon = if is_orthographic { 0.0 } else { 0.2414 };
        let check = |words: &str, is_inside: &dyn Fn(DVec2, DVec3) -> bool| {
            let flags = values::<i32>(
                &edited(&ball, &[&format!("select_view camera={rows} {words}")]),
                "selection",
            );
            let clear = points(&ball)
                .into_iter()
                .zip(&flags)
                .filter(|(point, _)| (point.x - horizon).abs() > 0.03);
            clear.for_each(|(point, &flag)| {
                assert_eq!(
                    flag == 1,
                    is_inside(camera.project(point, viewport).unwrap(), point),
                    "{words}: {point}"
                )
            });
            assert!(flags.contains(&1));
        };
        check("path=70.3,0,0,100", &|at, point| at.x < 70.3 && point.x > horizon);
        check("path=70.3,0,0,100 through=true", &|at, _| at.x < 70.3);
        check("path=0,40,100,40 radius=7.7", &|at, point| {
            (at.y - 40.0).abs() < 7.7 && point.x > horizon
        });
        check("path=0,0,100,100 clip=1,0,0,0.5", &|_, point| point.x <= -0.5);
    }
}
