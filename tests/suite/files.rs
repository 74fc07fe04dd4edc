//! Reading and writing meshes, and refusing files that are broken.

use std::fs;

use meshlens::Result;
use meshlens::compute::{Backend, Job};
use meshlens::io::{self, Loaded, Sample};
use meshlens::mesh::Domain;

use crate::support::*;

const OBJ: &str = "v -1 -1 0\nv 1 -1 0\nv 1 1 0\nv -1 1 0\nf 1 2 3\nf 1 3 4\n";
const OFF: &str = "OFF\n4 2 0\n-1 -1 0\n1 -1 0\n1 1 0\n-1 1 0\n3 0 1 2\n3 0 2 3\n";
const PLY_HEADER: &str = "ply\nformat ascii 1.0\nelement vertex 4\nproperty float x\n\
    property float y\nproperty float z\nelement face 2\nproperty list uchar int vertex_indices\n\
    end_header\n";

fn text_ply() -> String {
    PLY_HEADER.to_owned() + OFF.splitn(3, '\n').last().unwrap()
}

fn big_endian_ply() -> Vec<u8> {
    let mut bytes = PLY_HEADER.replace("ascii", "binary_big_endian").into_bytes();
    bytes.extend(
        values::<[f32; 3]>(&square(), "position").concat().iter().flat_map(|x| x.to_be_bytes()),
    );
    for face in square().topology().faces() {
        bytes.extend([3].into_iter().chain(face.iter().flat_map(|v| v.to_be_bytes())));
    }
    bytes
}

fn triangles() -> Vec<[[f32; 3]; 3]> {
    let points = values::<[f32; 3]>(&square(), "position");
    square().topology().faces().iter().map(|face| face.map(|v| points[v as usize])).collect()
}

fn text_stl() -> String {
    let facet = |corners: [[f32; 3]; 3]| {
        let corners = corners.map(|[x, y, z]| format!("vertex {x} {y} {z}\n")).concat();
        format!("facet normal 0 0 1\nouter loop\n{corners}endloop\nendfacet\n")
    };
    format!("solid a\n{}endsolid a\n", triangles().into_iter().map(facet).collect::<String>())
}

fn binary_stl() -> Vec<u8> {
    let mut bytes = [format!("{:80}", "solid, but binary").as_bytes(), &[2, 0, 0, 0]].concat();
    for corners in triangles() {
        let floats = [0.0; 3].into_iter().chain(corners.concat());
        bytes.extend(floats.flat_map(f32::to_le_bytes).chain([0, 0]));
    }
    bytes
}

/// Reads the first of some files that lie in one folder.
pub fn read_among(files: &[(&str, &[u8])]) -> Result<Loaded> {
    let folder = tempfile::tempdir().unwrap();
    files.iter().for_each(|(name, bytes)| fs::write(folder.path().join(name), bytes).unwrap());
    io::read(&mut Job::new(&Backend::Cpu), &folder.path().join(files[0].0))
}

pub fn read(name: &str, contents: impl AsRef<[u8]>) -> Result<Loaded> {
    read_among(&[(name, contents.as_ref())])
}

#[track_caller]
fn assert_square(name: &str, contents: impl AsRef<[u8]>) {
    let mesh = read(name, contents).unwrap().mesh;
    assert_eq!(points(&mesh), points(&square()), "{name}");
    assert_eq!(mesh.topology().faces(), square().topology().faces(), "{name}");
}

#[test]
fn every_format_gives_the_same_square_however_it_was_saved() {
    assert_square("a.ply", big_endian_ply());
    assert_square("É b.STL", binary_stl());
    for (name, text) in
        [("a.obj", OBJ), ("a.off", OFF), ("a.ply", &text_ply()), ("a.stl", &text_stl())]
    {
        assert_square(name, text);
        assert_square(name, text.trim_end());
        assert_square(name, text.replace('\n', "\r"));
        assert_square(name, format!("\u{feff}{}", text.replace('\n', " \r\n").replace(' ', "\t")));
        let utf16 = [0xfeff].into_iter().chain(text.encode_utf16()).flat_map(u16::to_le_bytes);
        assert_square(name, utf16.collect::<Vec<_>>());
    }
    assert_square("a.obj", OBJ.replace("f 1 3 4", "F -4 \\\n -2 -1 # last").replace(" 0", " 0,0"));
}

#[test]
fn obj_keeps_order_unused_vertices_and_every_attribute() {
    let obj = b"mtllib a.mtl\nv 9 9 9 0 0 0\nv 0 0 0 1 0 0\nv 1 0 0 0 1 0\nv 0 1 0 0 0 1\n\
        vt 0 0\nvt 1 0\nvn 0 0 1\ng one\nusemtl red\nf 4/1/1 2/1/1 3/1/1\n\
        g two\nusemtl grey\nf 3/2/1 2/2/1 4/2/1\n";
    let mtl = b"newmtl grey\nKd 0.5\nnewmtl red\nKd 1 0 0\n";
    let Loaded { mesh, warnings, .. } = read_among(&[("a.obj", obj), ("a.mtl", mtl)]).unwrap();
    assert_eq!(warnings, [""; 0]);
    assert_eq!(values::<[f32; 3]>(&mesh, "position")[0], [9.; 3]);
    assert_eq!(mesh.topology().faces(), [[3, 1, 2], [2, 1, 3]]);
    assert_eq!(values::<[f32; 2]>(&mesh, "corner.uv"), [[[0., 0.]; 3], [[1., 0.]; 3]].concat());
    assert_eq!(values::<[f32; 3]>(&mesh, "vertex.normal")[1..], [[0., 0., 1.]; 3]);
    assert_eq!(values::<[f32; 3]>(&mesh, "vertex.color")[2], [0., 1., 0.]);
    assert_eq!(values::<[f32; 3]>(&mesh, "face.color"), [[1., 0., 0.], [0.5; 3]]);
    assert_eq!(values::<i32>(&mesh, "face.group"), [0, 1]);
    assert_mentions(&read("a.obj", obj).unwrap().warnings.concat(), &["a.mtl"]);
    let empty = read_among(&[("a.obj", obj), ("a.mtl", b"")]).unwrap();
    assert_mentions(&empty.warnings.concat(), &["a.mtl: it holds no materials"]);
}

#[test]
fn a_concave_polygon_keeps_its_area() {
    let dart = "v 0 0 0\nv 2 1 0\nv 4 0 0\nv 2 3 0\nf 1 2 3 4\n";
    let mesh = read("a.obj", dart).unwrap().mesh;
    assert_eq!(mesh.measures().unwrap().area, 4.0);
    assert_eq!(values::<u32>(&mesh, "face.polygon"), [0, 0]);
}

#[test]
fn survey_coordinates_keep_their_millimetres() {
    let far = "v 500000.001 4e6 0\nv 500000.004 4e6 0\nv 500000.001 4000000.004 0\nf 1 2 3\n";
    let measures = read("a.obj", far).unwrap().mesh.measures().unwrap();
    assert!((measures.edge_length.unwrap().max - 0.005).abs() < 1e-8);
    assert!((measures.bbox_min.unwrap()[0] - 500_000.001).abs() < 1e-8);
}

#[test]
fn broken_files_name_the_file_the_place_and_the_cause() {
    let huge = PLY_HEADER.replace("ascii", "binary_little_endian").replace(" 4", " 400000000");
    for (name, contents, parts) in [
        ("a.obj", " \n".into(), &["a.obj", "empty"][..]),
        ("a.obj", OBJ.replace("3 4", "3 5"), &["a.obj", "line 6", "5 is out of range"]),
        ("a.obj", OBJ.replace("v 1 1", "v 1 one"), &["line 3", "one"]),
        ("a.obj", OBJ.replace("v 1 1", "v 1 nan"), &["line 3", "not a finite number"]),
        ("a.obj", OBJ.replace("3 4\n", "3"), &["line 6"]),
        ("a.off", OFF.replace("2 3\n", "2 4\n"), &["line 8", "4"]),
        ("a.ply", text_ply().replace("float z", "real z"), &["line 6", "real"]),
        ("a.ply", text_ply().replace(" face", "\u{a0}face"), &["line 7", "not a PLY keyword"]),
        ("a.ply", huge, &["a.ply", "400000000"]),
        ("a.fbx", OBJ.into(), &[".obj, .ply, .stl"]),
    ] {
        assert_mentions(&read(name, contents).unwrap_err().to_string(), parts);
    }
}

#[test]
fn a_file_that_is_cut_off_anywhere_is_refused() {
    let whole = |text: &str, optional: usize| text.as_bytes()[..text.len() - optional].to_vec();
    for (name, bytes) in [
        ("a.ply", big_endian_ply()),
        ("a.stl", binary_stl()),
        ("a.ply", whole(&text_ply(), 1)),
        ("a.off", whole(OFF, 1)),
        ("a.stl", whole(&text_stl(), 3)),
    ] {
        for length in 0..bytes.len() {
            assert!(read(name, &bytes[..length]).is_err(), "{name}, {length} bytes");
        }
    }
}

/// `tests/quirks` has a file for each habit of real exporters, and the values that it must give.
#[test]
fn every_quirk_gives_its_values() {
    let folder = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/quirks");
    let all: serde_json::Map<_, _> =
        serde_json::from_str(include_str!("../quirks/expected.json")).unwrap();
    assert_eq!(all.len(), 30);
    for (name, expected) in all {
        let loaded = io::read(&mut Job::new(&Backend::Cpu), &folder.join(&name));
        assert_eq!(loaded.is_err(), expected.get("error").is_some(), "{name}");
        let found = loaded
            .map_or(expected.clone(), |loaded| serde_json::json!(loaded.mesh.measures().unwrap()));
        for key in "vertices edges faces boundary_edges nonmanifold_edges components area volume bbox_min/0 bbox_max/1 edge_length/mean".split(' ') {
            let [found, expected] = [&found, &expected].map(|all| all.pointer(&format!("/{key}")).and_then(|x| x.as_f64()));
            assert!(expected.is_none_or(|x| (found.unwrap() - x).abs() < 1e-5 * x.abs().clamp(1e-2, 100.0)), "{name}: {key}");
        }
    }
}

#[test]
fn a_file_can_name_only_regular_local_files() {
    for (name, cause) in
        [("/dev/zero", "not a regular file"), ("https://example.com/a.mtl", "no local file")]
    {
        let loaded = read("a.obj", format!("mtllib {name}\nusemtl a\n{OBJ}")).unwrap();
        assert_mentions(&loaded.warnings.concat(), &[cause]);
    }
}

#[test]
fn the_samples_are_what_they_claim() {
    let load = |sample: &Sample| sample.load(&mut Job::new(&Backend::Cpu)).unwrap().mesh;
    let all: Vec<_> = Sample::ALL.iter().map(|sample| load(sample).measures().unwrap()).collect();
    for closed in &all[..2] {
        assert!(closed.volume.unwrap() > 0.0 && closed.nonmanifold_edges == 0);
    }
    assert!(all[2].boundary_edges > 0 && all[2].nonmanifold_edges > 0);
}

#[test]
fn names_that_are_not_unicode_are_warned_of() {
    let warnings = |start: &[u8]| read("a.obj", [start, OBJ.as_bytes()].concat()).unwrap().warnings;
    for latin in [&b"g gr\xfcn\n"[..], b"mtllib caf\xe9.mtl\nusemtl a\n"] {
        assert_mentions(&warnings(latin).concat(), &["not UTF-8"]);
    }
    assert_eq!(warnings(&["g grün\n".as_bytes(), b"# caf\xe9\n"].concat()), [""; 0]);
}

#[test]
fn stl_keywords_may_be_split_and_its_name_missing() {
    assert_square("a.stl", text_stl().replace("end", "end "));
    assert_square("a.stl", text_stl().replace("solid a", "solid"));
    assert_square("a.stl", text_stl().replace("solid a\n", "solid ").replace('\n', " "));
}

#[test]
fn strips_wrapped_faces_and_stray_edges_give_the_whole_sheet() {
    for name in ["tristrips.ply", "int64.ply", "two_corners.obj", "wrapped.off"] {
        let mesh = case(name);
        assert_eq!((mesh.count(Domain::Face), area(&mesh)), (8, 1.0), "{name}");
        assert_eq!(count_of(&mesh, "miswound_edges"), 0, "{name}");
    }
    assert_eq!(values::<f64>(&case("int64.ply"), "stamp")[8], 6_100_000_000_131.0);
}

#[test]
fn colours_run_to_one_however_they_were_stored() {
    for (name, vertex, expected) in [
        ("float_255_colours.ply", 4, [160.0 / 255.0, 249.0 / 255.0, 156.0 / 255.0]),
        ("polypaint.obj", 1, [0x4d, 0xf1, 0x7f].map(|byte| f64::from(byte) / 255.0)),
        ("splat.ply", 0, [0.6126, 0.8575, 0.7481]),
    ] {
        let found = values::<[f32; 3]>(&case(name), "vertex.color")[vertex];
        found.into_iter().zip(expected).for_each(|(a, b)| assert_near(a.into(), b, 1e-4));
    }
}
