//! Matrices and arrays: their maths in kernels, and their life as attributes.

use meshlens::compute::{Backend, Channel, Job, Value};
use meshlens::glam::{DMat3, DMat4, DVec3, DVec4, Mat2, Mat3, Vec3, Vec4Swizzles};
use meshlens::io;
use meshlens::mesh::{Attribute, Domain, Mesh};

use crate::shapes::{plane, sphere};
use crate::support::*;

on_both_backends!(the_maths_agrees_with_glam, they_are_carried_selected_and_computed_with);

fn the_maths_agrees_with_glam(job: &mut Job) {
    let numbers = Vec::from_iter(
        words(16 * 200).into_iter().map(|word| f64::from(word % 2001) / 1000.0 - 1.0),
    );
    let mut given = Vec::from_iter(numbers.chunks(16).map(DMat4::from_cols_slice));
    let line = DVec4::new(1.0, 2.0, 3.0, 4.0);
    let singular = [
        DMat4::ZERO,
        DMat4::from_cols(line, 2.0 * line, -line, line),
        DMat4::from_cols(line, line.yzwx(), line, DVec4::ZERO),
    ];
    given.extend([DMat4::IDENTITY, -DMat4::IDENTITY, given[0] * 1e-12, given[1] * 1e12]);
    let regular = given.len();
    given.extend(singular);
    let rows = given.iter().map(|m| m.transpose().to_cols_array_2d()).collect();
    let mesh = with(cloud(given.len()), Attribute::new(Domain::Vertex, "given", rows));
    for kernel in either_way("matrices").take(2) {
        let mesh = run_kernel(job, &mesh, &kernel);
        let at = |name: &str, v: usize| mesh.attribute(name).unwrap().value_at(v as u32).unwrap();
        for (v, &m) in given.iter().enumerate() {
            let size = m.to_cols_array().iter().fold(0.0, |most, x| x.abs().max(most));
            let four = |name| DMat4::from_cols_slice(&at(name, v)).transpose();
            let diagonal = |name| DMat4::from_diagonal(DVec4::from_slice(&at(name, v)));
            let same = |a: DMat4, b: DMat4, size: f64| {
                assert!(a.abs_diff_eq(b, 1e-12 * size), "{v}: {a} and {b}")
            };
            same(four("product"), m * m.transpose() - 2.0 * DMat4::IDENTITY, 1.0 + size * size);
            same(four("u4") * diagonal("singular4") * four("v4").transpose(), m, size);
            same(
                four("vectors4") * diagonal("values4") * four("vectors4").transpose(),
                m + m.transpose(),
                size,
            );
            ["u4", "v4", "vectors4"]
                .map(four)
                .into_iter()
                .for_each(|own| same(own * own.transpose(), DMat4::IDENTITY, 1.0));

            let small = DMat3::from_mat4(m);
            let three = |name| DMat3::from_cols_slice(&at(name, v)).transpose();
            let diagonal = |name| DMat3::from_diagonal(DVec3::from_slice(&at(name, v)));
            let near = |a: DMat3, b: DMat3, size: f64| {
                assert!(a.abs_diff_eq(b, 4e-6 * size), "{v}: {a} and {b}")
            };
            near(three("u3") * diagonal("singular3") * three("v3").transpose(), small, size);
            near(
                three("vectors3") * diagonal("values3") * three("vectors3").transpose(),
                small + small.transpose(),
                size,
            );
            near(three("rotation") * three("stretch"), small, size);
            near(three("stretch"), three("stretch").transpose(), size);
            ["u3", "v3", "vectors3", "rotation"]
                .map(three)
                .into_iter()
                .for_each(|own| near(own * own.transpose(), DMat3::IDENTITY, 1.0));
            assert!(three("rotation").determinant() > 0.0);
            let (left, right) = (small.row(0), small.col(1));
            near(
                three("spread"),
                DMat3::from_cols(left * right.x, left * right.y, left * right.z),
                size * size,
            );
            assert!(
                DVec3::from_slice(&at("turned", v))
                    .abs_diff_eq(small * DVec3::new(1.0, 2.0, 3.0), 1e-5 * size)
            );
            for name in ["singular4", "values4", "singular3", "values3"] {
                assert!(
                    at(name, v).is_sorted_by(|a, b| a >= b)
                        && (name.starts_with('v') || at(name, v)[2] >= 0.0)
                );
            }
            if v < regular {
                same(four("inverted") * m, DMat4::IDENTITY, 1e4);
                let least = Mat2::from_mat3(small.as_mat3());
                let inverted = Mat2::from_cols_array_2d(&values(&mesh, "inverted2")[v]).transpose();
                assert!((inverted * least).abs_diff_eq(Mat2::IDENTITY, 1e-3));
            }
            if size <= 1.0 {
                let (entries, corner) = (
                    small.to_cols_array(),
                    small.x_axis.x * small.y_axis.y - small.x_axis.y * small.y_axis.x,
                );
                let expected = [
                    m.determinant(),
                    small.determinant(),
                    corner,
                    entries[0] + entries[4] + entries[8],
                    entries.iter().map(|x| x * x).sum::<f64>().sqrt(),
                ];
                at("numbers", v)
                    .into_iter()
                    .zip(expected)
                    .for_each(|(found, expected)| assert_near(found, expected, 1e-5));
            }
        }
        let count = given.len() as f64;
        assert_eq!(at("tallies", 0), [count, 0.0, 0.0, 0.0, 2.0 * count]);
        let tops = || given.iter().map(|m| f64::from(m.y_axis.x as f32));
        assert_eq!(
            [at("least", 0)[1], at("most", 0)[1]],
            [tops().fold(0.0, f64::min), tops().fold(0.0, f64::max)]
        );
        // Each quarter gets about a quarter of the random numbers.
        for quarter in 0..4 {
            let own = (0..given.len())
                .filter(|&v| (4.0 * at("numbers", v)[5]).floor() == f64::from(quarter));
            assert!((32..72).contains(&own.count()));
        }
    }
}

fn frame_at(point: DVec3) -> [[f32; 3]; 3] {
    let point = point.as_vec3();
    [point.into(), [1.0, 2.0 + point.z, 0.0], [0.0, 0.5, point.x]]
}

fn spectrum_at(point: DVec3) -> [f64; 64] {
    std::array::from_fn(|i| i as f64 * point.x + point.y)
}

fn dressed(mesh: &Mesh) -> Mesh {
    let (points, faces) = (points(mesh), 0..mesh.count(Domain::Face) as i32);
    let attributes = [
        Attribute::new(Domain::Vertex, "frame", points.iter().copied().map(frame_at).collect()),
        Attribute::new(
            Domain::Vertex,
            "spectrum",
            points.iter().copied().map(spectrum_at).collect(),
        ),
        Attribute::new(
            Domain::Vertex,
            "color",
            points.iter().map(|p| [[p.x + 0.1, 0.1], [0.3, p.y]]).collect(),
        ),
        Attribute::new(
            Domain::Face,
            "strain",
            faces.clone().map(|f| frame_at(DVec3::splat(f.into()))).collect(),
        ),
        Attribute::new(Domain::Face, "votes", faces.map(|f| [f, 1, 2, 3, -f]).collect()),
    ];
    attributes.into_iter().fold(mesh.clone(), with)
}

fn they_are_carried_selected_and_computed_with(job: &mut Job) {
    for edit in ["subdivide", "remesh length=0.7", "decimate faces=20", "unweld", "merge with=this"]
    {
        let mesh = run(job, &dressed(&plane(5)), edit);
        assert_close(
            &mesh,
            "frame",
            points(&mesh).into_iter().flat_map(frame_at).flatten().map(f64::from),
            1e-4,
        );
        for (point, found) in points(&mesh).into_iter().zip(values::<[f64; 64]>(&mesh, "spectrum"))
        {
            assert_near(found[63], spectrum_at(point)[63], 1e-2);
        }
        assert!(
            values::<[i32; 5]>(&mesh, "votes").iter().all(|own| own[0] == -own[4] && own[3] == 3)
        );
    }
    let mesh = dressed(&sphere(1.0, 2));
    let frames = Vec::from_iter(
        points(&mesh)
            .into_iter()
            .map(|point| Mat3::from_cols_array_2d(&frame_at(point)).transpose()),
    );
    let selected = |job: &mut Job, how: &str| {
        values::<i32>(
            &run(job, &mesh, &format!("select attribute=frame min=0.3 {how}")),
            "selection",
        )
    };
    assert_eq!(
        selected(job, "component=determinant"),
        Vec::from_iter(frames.iter().map(|m| i32::from(m.determinant() >= 0.3)))
    );
    assert_eq!(
        selected(job, "entry=8"),
        Vec::from_iter(frames.iter().map(|m| i32::from(m.z_axis.z >= 0.3)))
    );
    let summary = mesh.attribute("frame").unwrap().summary(job, Channel::Determinant).unwrap();
    assert_near(summary.sum, frames.iter().map(|m| f64::from(m.determinant())).sum(), 1e-4);

    let squared = run(job, &mesh, "expr 'value=frame * frame * frame(1, 0) + float(spectrum[0])'");
    assert_eq!(squared.attribute("expr").unwrap().value_type(), <[[f32; 3]; 3]>::TYPE);
    let expected = frames.iter().flat_map(|m| {
        (*m * *m).transpose().to_cols_array().map(|x| f64::from(x + (*m * Vec3::Y).x))
    });
    assert_close(&squared, "expr", expected, 1e-5);
}

#[test]
fn files_keep_them_or_say_that_they_cannot() {
    let (folder, job) = (tempfile::tempdir().unwrap(), &mut Job::new(&Backend::Cpu));
    // On a torus there are three edges to each vertex, as if a matrix were three rows.
    let mesh =
        dressed(&crate::shapes::grid([4, 5], true, |x, y| DVec3::new(x / 3.0, y / 7.0, x * y)));
    let sorted = |mesh: &Mesh| {
        let mut all = bytes_of(mesh);
        all.sort();
        all
    };
    for name in ["a.npz", "a.ply"] {
        let path = folder.path().join(name);
        assert_eq!(io::write(job, &path, &mesh).unwrap(), [] as [&str; 0]);
        assert_eq!(sorted(&io::read(job, &path).unwrap().mesh), sorted(&mesh), "{name}");
    }
    let mut archive =
        zip::ZipArchive::new(std::fs::File::open(folder.path().join("a.npz")).unwrap()).unwrap();
    for (id, shape) in [
        ("vertex.frame", "(20, 3, 3"),
        ("vertex.spectrum", "(20, 64"),
        ("vertex.color", "(20, 2, 2"),
        ("face.strain", "(40, 3, 3"),
    ] {
        let (path, own) = (folder.path().join("one.npy"), mesh.attribute(id).unwrap());
        std::io::copy(
            &mut archive.by_name(&format!("{id}.npy")).unwrap(),
            &mut std::fs::File::create(&path).unwrap(),
        )
        .unwrap();
        assert_mentions(&String::from_utf8_lossy(&std::fs::read(&path).unwrap()), &[shape]);
        // Without its domain, F×3×3 is a vector for each corner.
        let domain = Some(own.domain()).filter(|&domain| domain == Domain::Face);
        let attached = &io::read_attributes(&path, &mesh, domain, None).unwrap().attributes[0];
        assert_eq!((attached.domain(), attached.value_type()), (own.domain(), own.value_type()));
        assert_eq!(attached.buffer().host::<u8>().unwrap(), own.buffer().host::<u8>().unwrap());
    }
    let table = folder.path().join("a.csv");
    io::write(job, &table, &mesh).unwrap();
    let attached = io::read_attributes(&table, &mesh, None, None).unwrap().attributes;
    let types =
        Vec::from_iter(attached.iter().map(|own| format!("{} {}", own.name(), own.value_type())));
    assert_eq!(types, ["frame f32x3x3", "spectrum f64x64", "color f64x2x2"]);
    assert_eq!(
        attached[0].values::<[[f32; 3]; 3]>().unwrap(),
        values::<[[f32; 3]; 3]>(&mesh, "frame")
    );

    let path = folder.path().join("a.glb");
    assert_mentions(
        &io::write(job, &path, &mesh).unwrap().concat(),
        &["vertex.frame", "vertex.spectrum"],
    );
    keep_if_glb(&path);
}
