//! Every writer, by what reading its file gives back.

use std::fs;

use meshlens::compute::{Backend, Job};
use meshlens::io;
use meshlens::mesh::{Attribute, Domain, Mesh};

use crate::files::{read, read_among};
use crate::support::*;

/// The file's bytes, the warnings, and the mesh that it gives.
pub fn exported(mesh: &Mesh, name: &str) -> (Vec<u8>, String, Option<Mesh>) {
    let (folder, job) = (tempfile::tempdir().unwrap(), &mut Job::new(&Backend::Cpu));
    let path = folder.path().join(name);
    let warnings = io::write(job, &path, mesh).unwrap().concat();
    keep_if_glb(&path);
    let is_read = io::READ_EXTENSIONS.iter().any(|end| name.ends_with(end));
    (fs::read(&path).unwrap(), warnings, is_read.then(|| io::read(job, &path).unwrap().mesh))
}

/// Any bits but those of a NaN's payload, which text does not keep.
fn with_random_values(mesh: Mesh, seed: usize) -> Mesh {
    let floats = |count: usize| {
        let all = words(count + seed).into_iter().skip(seed).map(f32::from_bits);
        all.map(|x| if x.is_nan() { f32::NAN } else { x }).collect::<Vec<_>>()
    };
    Domain::ALL.into_iter().fold(mesh, |mesh, domain| {
        let count = mesh.count(domain);
        let attributes = [
            Attribute::new(domain, "heat", floats(count)),
            Attribute::new(
                domain,
                "pair",
                floats(2 * count).chunks(2).map(|x| [f64::from(x[0]) / 3.0, -0.0]).collect(),
            ),
            Attribute::new(domain, "tag", words(count)),
            Attribute::new(domain, "normal", floats(3 * count).as_chunks::<3>().0.to_vec()),
        ];
        attributes.into_iter().filter(|_| count > 0).fold(mesh, with)
    })
}

#[test]
fn what_is_not_named_in_a_warning_comes_back_bit_for_bit() {
    for (seed, mesh) in dirty_meshes(24).enumerate() {
        let mesh = if seed % 4 > 0 {
            with_random_values(mesh, seed)
        } else {
            edited(&mesh, &["vertex_color"])
        };
        for name in ["a.ply", "a.npz", "a.obj", "a.off", "a.glb"] {
            let source = if name == "a.glb" {
                edited(&mesh, &["unweld"][..usize::from(mesh.count(Domain::Face) > 0)])
            } else {
                mesh.clone()
            };
            let (_, warnings, back) = exported(&source, name);
            let back = back.unwrap();
            let (mut expected, found) = (bytes_of(&source), bytes_of(&back));
            assert!(warnings.is_empty() || !["a.ply", "a.npz"].contains(&name), "{warnings}");
            if name == "a.glb" && seed % 4 == 0 {
                // The file's colours are linear, so the last bit may change.
                let colors = values::<[f32; 3]>(&source, "color").concat();
                assert_close(&back, "color", colors.into_iter().map(f64::from), 2e-7);
                expected.retain(|entry| !entry.0.starts_with("vertex.color"));
            }
            for entry in expected
                .iter()
                .filter(|entry| !warnings.contains(entry.0.split(' ').next().unwrap()))
            {
                // OBJ cannot tell corner values that agree at each vertex from the vertex's own.
                assert!(
                    found.contains(entry)
                        || (name, entry.0.as_str()) == ("a.obj", "corner.normal f32x3"),
                    "{name}, mesh {seed}: {}",
                    entry.0
                );
            }
        }
        if mesh.count(Domain::Face) > 0 {
            let soup = |mesh: &Mesh| points(&edited(mesh, &["unweld"]));
            assert_eq!(soup(&exported(&mesh, "a.stl").2.unwrap()), soup(&mesh));
        }
    }
}

#[test]
fn far_meshes_keep_their_digits() {
    for far in [
        "v 500000.001 4e6 0\nv 500000.004 4e6 0\nv 500000.001 4000000.004 0\n",
        "v 500000.03125 0 0\nv 500001 0 0\nv 500001 1 0\n",
    ] {
        let mesh = read("a.obj", format!("{far}f 1 2 3\n")).unwrap().mesh;
        for name in ["a.ply", "a.npz", "a.obj", "a.off", "a.glb", "a.stl"] {
            let back = exported(&mesh, name).2.unwrap();
            assert!(
                points(&back)
                    .iter()
                    .zip(points(&mesh))
                    .all(|(a, b)| (a + back.origin()).distance(b + mesh.origin()) < 1e-9),
                "{name}"
            );
        }
    }
}

#[test]
fn untouched_polygons_stay_polygons() {
    let points = "v 0 0 0\nv 2 1 0\nv 4 0 0\nv 2 3 0\nv 5 3 0\nv 6 1 0\nv 6 0 0\n";
    let mesh = read(
        "a.obj",
        format!(
            "{points}vt 0 0\nvt 1 1\nf 1/1 2/1 3/1 4/2\nf 3/2 7/1 6/1 5/1 4/1\nf 1/1 3/1 2/1\n"
        ),
    )
    .unwrap()
    .mesh;
    for name in ["a.obj", "a.ply", "a.off", "a.npz"] {
        let back = exported(&mesh, name).2.unwrap();
        assert_eq!(
            (back.topology().faces(), values::<u32>(&back, "polygon")),
            (mesh.topology().faces(), vec![0, 0, 1, 1, 1, 2]),
            "{name}"
        );
        assert!(
            name == "a.off" || values::<[f32; 2]>(&back, "uv") == values::<[f32; 2]>(&mesh, "uv")
        );
    }
    let text = |mesh: &Mesh| String::from_utf8(exported(mesh, "a.off").0).unwrap();
    assert!(text(&mesh).ends_with("4 0 1 2 3\n5 2 6 5 4 3\n3 0 2 1\n"));
    let edge = mesh.topology().find_edge(0, 3).unwrap();
    assert_mentions(
        &text(&edited(&mesh, &[&format!("split_edge edge={edge}")])),
        &["8 5 0\n", "\n5 2 6 5 4 3\n"],
    );
    let areas = edited(&mesh, &["face_area", "edge_length"]);
    assert!(
        bytes_of(&areas)
            .iter()
            .all(|entry| bytes_of(&exported(&areas, "a.ply").2.unwrap()).contains(entry))
    );
}

/// A square whose texture is red above and blue below.
pub fn textured_quad() -> Mesh {
    let mut png = std::io::Cursor::new(Vec::new());
    let image =
        image::RgbImage::from_fn(8, 8, |_, y| if y < 4 { [255, 0, 0] } else { [0, 0, 255] }.into());
    image.write_to(&mut png, image::ImageFormat::Png).unwrap();
    let obj = b"mtllib a.mtl\nv -1 -1 0\nv 1 -1 0\nv 1 1 0\nv -1 1 0\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\nusemtl old oak\nf 1/1 2/2 3/3 4/4\n";
    let mtl = b"newmtl old oak\nKd 1 0.5 1\nmap_Kd C:\\art\\my wood.png\n";
    let loaded =
        read_among(&[("a.obj", obj), ("a.mtl", mtl), ("my wood.png", png.get_ref())]).unwrap();
    assert_eq!(loaded.warnings, [""; 0]);
    loaded.mesh
}

#[test]
fn materials_and_textures_travel_or_are_named() {
    let through_glb = exported(&textured_quad(), "a.glb").2.unwrap();
    let (text, warnings, back) = exported(&through_glb, "a b.obj");
    let back = back.unwrap();
    assert_mentions(&String::from_utf8(text).unwrap(), &["usemtl old oak"]);
    assert_eq!(
        (values::<[f32; 3]>(&back, "color"), warnings.as_str()),
        (vec![[1., 0.5, 1.]; 2], "")
    );
    assert_eq!(values::<[f32; 2]>(&back, "uv")[3], [0., 1.]);
    assert_mentions(&exported(&back, "a.ply").1, &["names"]);
}

#[test]
fn a_name_stays_text() {
    let mesh = with(square(), Attribute::new(Domain::Face, "=a\nend_header\"<&#", vec![7u32, 8]));
    assert_eq!(values::<u32>(&exported(&mesh, "a.ply").2.unwrap(), "=a_end_header\"<&_"), [7, 8]);
    let text = |name| String::from_utf8(exported(&mesh, name).0).unwrap();
    assert_mentions(&text("a.vtu"), &["Name=\"=a end_header&quot;&lt;&amp;#\""]);
    assert!(text("a.face.csv").ends_with(",\"'=a end_header\"\"<&#\"\n0,0,1,2,7\n1,0,2,3,8\n"));
}

#[test]
fn an_export_that_is_cut_off_is_refused() {
    for name in ["a.glb", "a.npz", "a.ply"] {
        let bytes = exported(&square(), name).0;
        (0..bytes.len()).for_each(|length| {
            assert!(read(name, &bytes[..length]).is_err(), "{name}, {length} bytes")
        });
    }
    // OBJ has no end, so a cut between two lines cannot be told; any other must not panic.
    let bytes = exported(&textured_quad(), "a.obj").0;
    let faces =
        |length| read("a.obj", &bytes[..length]).map_or(0, |found| found.mesh.count(Domain::Face));
    assert!((0..bytes.len()).all(|length| faces(length) <= 2));
}

#[test]
fn an_archive_that_expands_too_far_is_refused() {
    let mut bytes = exported(&square(), "a.npz").0;
    let directory = bytes.windows(4).position(|word| word == b"PK\x01\x02").unwrap();
    bytes[directory + 24..][..4].copy_from_slice(&(3u32 << 30).to_le_bytes());
    assert_mentions(&read("a.npz", bytes).unwrap_err().to_string(), &["a.npz", "expand", "limit"]);
}

#[test]
fn a_face_without_normals_is_written_without_them() {
    let obj = "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 1 1 0\nvn 0 0 1\nf 1//1 2//1 3//1\nf 2 4 3\n";
    let (text, ..) = exported(&read("a.obj", obj).unwrap().mesh, "a.obj");
    assert!(text.ends_with(b"f 1//1 2//1 3//1\nf 2 4 3\n"), "{}", String::from_utf8_lossy(&text));
}
