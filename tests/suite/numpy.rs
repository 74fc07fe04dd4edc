//! NPY and NPZ files, as NumPy's users save them.

use std::io::Write;

use meshlens::Result;
use meshlens::io::{Loaded, read_attributes};

use crate::attachments::attached;
use crate::files::read;
use crate::support::*;

fn npy(header: &str, values: &[u8]) -> Vec<u8> {
    [b"\x93NUMPY\x01\x00", &[header.len() as u8, 0][..], header.as_bytes(), values].concat()
}

pub fn array<T: bytemuck::Pod>(kind: &str, shape: &str, values: &[T]) -> Vec<u8> {
    let header = format!("{{'descr': '<{kind}', 'fortran_order': False, 'shape': {shape}, }}");
    npy(&header, bytemuck::cast_slice(values))
}

pub fn archive(arrays: &[(&str, &[u8])]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for (name, bytes) in arrays {
        archive
            .start_file(format!("{name}.npy"), zip::write::SimpleFileOptions::default())
            .unwrap();
        archive.write_all(bytes).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

fn read_archive(arrays: &[(&str, &[u8])]) -> Result<Loaded> {
    read("a.npz", archive(arrays))
}

#[test]
fn npy_files_of_any_order_are_read_and_cut_ones_refused() {
    let bytes = npy(
        "{'descr': '>i2', 'fortran_order': True, 'shape': (2, 3), }",
        &[0, 1, 0, 2, 0, 3, 0, 4, 0, 5, 255, 255],
    );
    assert_eq!(
        attached(&square(), "n.npy", &bytes, None).unwrap(),
        "face.n i32x3 [1.0, 3.0, 5.0, 2.0, 4.0, -1.0]"
    );
    (0..bytes.len())
        .for_each(|length| assert!(attached(&square(), "n.npy", &bytes[..length], None).is_err()));
    assert_mentions(
        &attached(&square(), "n.npy", npy("{'descr': '|O', 'shape': (2,)}", &[]), None)
            .unwrap_err(),
        &["`|O`"],
    );
}

#[test]
fn half_precision_is_widened_exactly() {
    let loaded = read_attributes(&case_path("half.npy"), &case("sheet.obj"), None, None).unwrap();
    let found = loaded.attributes[0].values::<f32>().unwrap();
    assert_eq!(found[..3], [459.0 / 1024.0, 791.0 / 2048.0, 1773.0 / 4096.0]);
}

#[test]
fn leading_dimensions_of_one_are_passed_over_and_other_shapes_named() {
    for shape in ["(4,)", "(1, 4)", "(4, 1)", "(1, 1, 4, 1)"] {
        let found = attached(&square(), "n.npy", array("f4", shape, &[1f32, 2., 3., 4.]), None);
        assert_eq!(found.unwrap(), "vertex.n f32 [1.0, 2.0, 3.0, 4.0]", "{shape}");
    }
    for (shape, count) in [("(1, 7, 3)", 21), ("(4, 65)", 260), ("(2, 4, 3)", 24)] {
        let found = attached(&square(), "n.npy", array("f4", shape, &vec![0f32; count]), None);
        assert_mentions(&found.unwrap_err(), &[&format!("its shape is {shape}")]);
    }
}

#[test]
fn a_mesh_opens_under_the_usual_keys() {
    let corners: Vec<_> = points(&square()).iter().flat_map(|point| point.to_array()).collect();
    for (keys, batch) in
        [(["V", "F"], ""), (["verts", "faces"], "1, "), (["points", "triangles"], "")]
    {
        let vertices = array("f8", &format!("({batch}4, 3)"), &corners);
        let faces = array("i8", &format!("({batch}2, 3)"), &[0i64, 1, 2, 0, 2, 3]);
        let loss = array("f4", &format!("({batch}2,)"), &[5f32, 6.]);
        let loaded =
            read_archive(&[(keys[0], &vertices), (keys[1], &faces), ("loss", &loss)]).unwrap();
        assert_eq!(triangles(&loaded.mesh), triangles(&square()), "{keys:?}");
        assert_eq!(
            (values::<f32>(&loaded.mesh, "face.loss"), loaded.warnings),
            (vec![5., 6.], vec![])
        );
    }
    let normals = array("f8", "(4, 3)", &[0., 0., 1f64].repeat(4));
    let colors = array("u1", "(4, 3)", &[255u8, 51, 0].repeat(4));
    let vertices = array("f8", "(4, 3)", &corners);
    let cloud =
        read_archive(&[("points", &vertices), ("normals", &normals), ("vertex_colors", &colors)]);
    let cloud = cloud.unwrap().mesh;
    assert_eq!(values::<[f32; 3]>(&cloud, "normal"), [[0., 0., 1.]; 4]);
    assert_eq!(values::<[f32; 3]>(&cloud, "color"), [[1., 0.2, 0.]; 4]);

    let transposed = read_archive(&[("V", &array("f8", "(3, 4)", &corners))]);
    assert_mentions(&transposed.unwrap_err().to_string(), &["`V`", "its shape is (3, 4)"]);
}
