//! The operators that ask a surface, on shapes whose answers are known.

use meshlens::compute::Job;
use meshlens::glam::{DVec3, Vec3, dvec3};
use meshlens::mesh::{Attribute, Domain, Mesh};

use crate::shapes::*;
use crate::support::*;

on_both_backends!(
    distance_is_signed_by_solids_and_by_sheets,
    winding_numbers_count_shells_and_survive_holes,
    occlusion_is_that_of_a_sphere_overhead,
    thickness_is_that_of_the_wall,
    transfer_interpolates_floats_and_keeps_labels,
    merge_keeps_the_values_of_both,
    crop_keeps_the_selection,
);

fn distance_is_signed_by_solids_and_by_sheets(job: &mut Job) {
    let heights = [-0.5, 0.25, 2.0];
    let probes = cloud_of(heights.map(|z| dvec3(0.0, 0.0, z)));
    let mut signed = |other: &_| run_with(job, &probes, "distance to=other signed=true", other);
    assert_close(&signed(&square()).mesh, "distance", heights, 1e-7);
    for ball in [sphere(1.0, 5), edited(&sphere(1.0, 5), &["unweld"])] {
        assert_close(&signed(&ball).mesh, "distance", [-0.5, -0.75, 1.0], 1e-3);
    }
    assert_close(&signed(&cloud(1)).mesh, "distance", heights.map(f64::abs), 1e-7);
    // The mean is 2.75 / 3, and the RMS the root of 4.3125 / 3.
    assert_eq!(
        signed(&square()).notes[0].message,
        "mean 0.91667, RMS 1.199, maximum 2 at vertex 2"
    );
    assert_mentions(&refusal(job, &probes, "distance"), &["needs `to=`"]);
    assert_mentions(&refusal(job, &probes, "distance to=nothing"), &["no mesh and no file"]);
}

fn winding_numbers_count_shells_and_survive_holes(job: &mut Job) {
    let probes = cloud_of([0.0, 1.5, 3.0].map(|x| dvec3(x, 0.0, 0.0)));
    let mut turns = |other: &_| run_with(job, &probes, "winding_number of=other", other).mesh;
    assert_close(
        &turns(&merged(&[sphere(1.0, 5), sphere(2.0, 5)])),
        "winding_number",
        [2., 1., 0.],
        3e-3,
    );
    let dome =
        edited(&sphere(1.0, 4), &["select attribute=position component=z max=-1e-6", "delete"]);
    assert_close(&turns(&dome), "winding_number", [0.5, 0., 0.], 3e-3);
}

fn occlusion_is_that_of_a_sphere_overhead(job: &mut Job) {
    // It hides the share (r / d)² cos θ of the sky, by Nusselt's analogue.
    let centre = dvec3(4.0, 4.0, 2.0);
    let scene = merged(&[plane(9), edited(&sphere(1.0, 4), &["transform translate=4,4,2"])]);
    let found =
        values::<f32>(&run(job, &scene, "ambient_occlusion rays=2048"), "ambient_occlusion");
    for (point, found) in points(&plane(9)).into_iter().zip(found) {
        assert_near(found.into(), 1.0 - 2.0 / point.distance(centre).powi(3), 0.006);
    }
    let near = run(job, &scene, "ambient_occlusion range=0.9");
    assert_close(&near, "ambient_occlusion", vec![1.0; points(&scene).len()], 0.0);
    let tilted = edited(&rod(400), &["transform rotate=10,20,30", "unweld"]);
    for (mesh, expected) in
        [(tilted, 1.0), (edited(&sphere(1.0, 3), &["orient reverse=true"]), 0.0)]
    {
        let all = vec![expected; points(&mesh).len()];
        assert_close(&run(job, &mesh, "ambient_occlusion"), "ambient_occlusion", all, 0.0);
    }
}

fn thickness_is_that_of_the_wall(job: &mut Job) {
    let hollow = merged(&[sphere(1.0, 5), edited(&sphere(0.8, 5), &["orient reverse=true"])]);
    for mesh in [edited(&hollow, &["unweld"]), hollow] {
        assert_close(
            &run(job, &mesh, "thickness"),
            "thickness",
            vec![0.2; points(&mesh).len()],
            1e-3,
        );
    }
    let of_rod = [vec![10.0; 128], vec![100.0; 2]].concat();
    assert_close(&run(job, &rod(64), "thickness"), "thickness", of_rod, 5e-3);
    // Its top and bottom faces are so large that normals by area would point out of its overhang.
    let leaning = points(&rod(6))
        .into_iter()
        .map(|p| dvec3(p.x + p.z / 50.0, p.y, p.z / 100.0).as_vec3().into());
    let leaning = Mesh::new(leaning.collect(), rod(6).topology().faces().to_vec()).unwrap();
    assert!(
        values::<f32>(&run(job, &leaning, "thickness"), "thickness")
            .iter()
            .all(|depth| depth.is_finite())
    );
    assert_eq!(values::<f32>(&run(job, &square(), "thickness"), "thickness"), [f32::INFINITY; 4]);
}

fn transfer_interpolates_floats_and_keeps_labels(job: &mut Job) {
    let heat = |point: DVec3| 3.0 * point.x - point.y;
    let other = with(
        square(),
        Attribute::new(Domain::Vertex, "heat", points(&square()).into_iter().map(heat).collect()),
    );
    let other = with(other, Attribute::new(Domain::Vertex, "label", vec![10, 11, 12, 13]));
    let other = with(other, Attribute::new(Domain::Face, "side", vec![7u32, 8]));
    let other =
        with(other, Attribute::new(Domain::Corner, "uv", [[[0f32; 2]; 3], [[5.; 2]; 3]].concat()));
    let other = edited(&other, &["edge_length"]);
    let mesh = edited(&square(), &["transform scale=0.9 translate=0,0,1"]);
    let mut taken = |mesh: &_, words: &str| {
        run_with(job, mesh, &format!("transfer from=other attribute={words}"), &other).mesh
    };
    for (found, point) in
        values::<f64>(&taken(&mesh, "heat name=warmth"), "warmth").into_iter().zip(points(&mesh))
    {
        assert_near(found, heat(point), 1e-6);
    }
    assert_eq!(values::<i32>(&taken(&mesh, "label"), "label"), [10, 11, 12, 13]);
    assert_eq!(values::<u32>(&taken(&mesh, "side"), "face.side"), [7, 8]);
    assert_eq!(
        values::<[f32; 2]>(&taken(&mesh, "uv"), "corner.uv"),
        values::<[f32; 2]>(&other, "uv")
    );
    assert_close(&taken(&mesh, "edge_length"), "edge_length", [2., 8f64.sqrt(), 2., 2., 2.], 1e-6);
    assert_eq!(
        values::<u32>(&taken(&cloud_of([DVec3::Y, DVec3::X]), "side"), "vertex.side"),
        [8, 7]
    );
    assert!(
        points(&taken(&mesh, "position"))
            .iter()
            .zip(points(&mesh))
            .all(|(a, b)| a.distance(b.with_z(0.0)) < 1e-6)
    );
}

fn merge_keeps_the_values_of_both(job: &mut Job) {
    let first = with(
        edited(&square(), &["edge_length"]),
        Attribute::new(Domain::Vertex, "n", vec![1, 2, 3, 4]),
    );
    let second = edited(&plane(2), &["edge_length", "face_area", "vertex_normal"])
        .with_origin(DVec3::X * 8.0);
    let second = with(second, Attribute::new(Domain::Vertex, "n", vec![0.5f32; 4]));
    let both = run_with(job, &first, "merge with=other", &second).mesh;
    assert_eq!(both.topology().faces(), [[0, 1, 2], [0, 2, 3], [4, 6, 7], [4, 7, 5]]);
    assert_eq!(points(&both)[7] + both.origin(), dvec3(9.0, 1.0, 0.0));
    assert_eq!(values::<f64>(&both, "n"), [1., 2., 3., 4., 0.5, 0.5, 0.5, 0.5]);
    assert_eq!(
        values::<f32>(&both, "edge_length"),
        values::<f32>(&edited(&both, &["edge_length"]), "edge_length")
    );
    assert!(matches!(values::<f32>(&both, "area")[..], [a, _, 0.5, 0.5] if a.is_nan()));
    assert_eq!(values::<Vec3>(&both, "normal"), [Vec3::Z; 8]);
}

fn crop_keeps_the_selection(job: &mut Job) {
    let half = edited(&plane(5), &["select attribute=position component=x max=2"]);
    assert_eq!(area(&run(job, &half, "crop")), 8.0);
    let some = edited(&cloud_of([DVec3::X, DVec3::Y, DVec3::Z]), &["select_elements indices=0,2"]);
    assert_eq!(points(&run(job, &some, "crop")), [DVec3::X, DVec3::Z]);
    assert_mentions(&refusal(job, &square(), "extract"), &["nothing is selected"]);
}

#[test]
fn merged_meshes_keep_their_own_textures() {
    let (job, folder) =
        (&mut Job::new(&meshlens::compute::Backend::Cpu), tempfile::tempdir().unwrap());
    for pair in [["red.obj", "blue.obj"], ["pbr.glb", "clamp.gltf"]] {
        let [first, second] = pair.map(case);
        let both = run_with(job, &first, "merge with=other", &second).mesh;
        let only_second =
            format!("select_elements domain=face indices=0-{}", first.count(Domain::Face) - 1);
        let textures = [edited(&both, &[&only_second, "delete"]), second].map(|mesh| {
            let [glb, obj] = ["a.glb", "a.obj"].map(|name| folder.path().join(name));
            meshlens::io::write(job, &glb, &mesh).unwrap();
            keep_if_glb(&glb);
            let read = meshlens::io::read(job, &glb).unwrap().mesh;
            meshlens::io::write(job, &obj, &read).unwrap();
            let library = std::fs::read_to_string(obj.with_extension("meshlens.mtl")).unwrap();
            let image = library.lines().find_map(|line| line.strip_prefix("map_Kd ")).unwrap();
            image::open(folder.path().join(image.rsplit(' ').next().unwrap())).unwrap().into_rgb8()
        });
        assert!(textures[0] == textures[1], "{pair:?}");
    }
}
