//! glTF: what its specification asks of a reader, and what is refused.

use meshlens::glam::dvec3;
use meshlens::io::Loaded;
use meshlens::mesh::{Attribute, Domain};
use serde_json::{Value, json};

use crate::exports::exported;
use crate::files::read_among;
use crate::materials::Glb;
use crate::support::*;

/// The corners of a unit square, in the order of a strip.
fn read(change: impl FnOnce(&mut Value)) -> meshlens::Result<Loaded> {
    let mut root = json!({
        "asset": { "version": "2.0" },
        "scenes": [{ "nodes": [0] }],
        "nodes": [{ "mesh": 0 }],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 }, "mode": 5 }] }],
        "accessors": [{ "bufferView": 0, "componentType": 5126, "count": 4, "type": "VEC3" }],
        "bufferViews": [{ "buffer": 0, "byteLength": 48 }],
        "buffers": [{ "uri": "my%20data.bin", "byteLength": 48 }],
    });
    change(&mut root);
    let corners = [0f32, 0., 0., 1., 0., 0., 0., 1., 0., 1., 1., 0.];
    read_among(&[
        ("a.gltf", root.to_string().as_bytes()),
        ("my data.bin", bytemuck::cast_slice(&corners)),
    ])
}

#[test]
fn strips_fans_and_nested_instances_are_placed() {
    assert_eq!(read(|_| ()).unwrap().mesh.topology().faces(), [[0, 1, 2], [1, 3, 2]]);
    let fan = read(|root| root["meshes"][0]["primitives"][0]["mode"] = 6.into()).unwrap();
    assert_eq!(fan.mesh.topology().faces(), [[1, 2, 0], [2, 3, 0]]);

    let half = 0.5f64.sqrt();
    let nodes = json!([
        { "mesh": 0, "children": [1], "translation": [0, 0, 5], "rotation": [0, 0, half, half] },
        { "mesh": 0, "scale": [-2, 1, 1] },
    ]);
    let mesh = read(|root| root["nodes"] = nodes).unwrap().mesh;
    assert!(points(&mesh)[5].distance(dvec3(0.0, -2.0, 5.0)) < 1e-6);
    assert_eq!(
        (mesh.topology().faces()[2], values::<i32>(&mesh, "object")),
        ([4, 6, 5], vec![0, 0, 1, 1])
    );
}

#[test]
fn nodes_nest_to_any_depth() {
    let chain = (1..50_000).map(|next| json!({ "children": [next] })).chain([json!({ "mesh": 0 })]);
    assert_eq!(points(&read(|root| root["nodes"] = chain.collect()).unwrap().mesh).len(), 4);
}

#[test]
fn what_cannot_be_read_is_named() {
    for (place, value, cause) in [
        ("/accessors/0/count", json!(5), "past the end of buffer view 0"),
        ("/accessors/0/count", json!(4_000_000_000u32), "limit"),
        ("/bufferViews/0/byteLength", json!(49), "byte 48"),
        ("/nodes/0", json!({ "children": [0] }), "its own ancestor"),
        ("/nodes/0/mesh", json!(1), "mesh 1 is out of range"),
        ("/buffers/0/uri", json!("https://example.com/a.bin"), "no local file"),
        ("/buffers/0/uri", json!("/dev/zero"), "not a regular file"),
        ("/asset/version", json!("1.0"), "version 2"),
    ] {
        assert_mentions(
            &read(|root| *root.pointer_mut(place).unwrap() = value).unwrap_err().to_string(),
            &["a.gltf", cause],
        );
    }
    let unknown = read(|root| root["extensionsRequired"] = json!(["EXT_structural_metadata"]));
    assert_mentions(&unknown.unwrap_err().to_string(), &["EXT_structural_metadata"]);
    let first = crate::files::read("a.gltf", r#"{"meshes": {"box": {"primitives": []}}}"#);
    assert_mentions(&first.unwrap_err().to_string(), &["glTF 1"]);
    let first = crate::files::read("a.glb", b"glTF\x01\0\0\0\x16\0\0\0\x02\0\0\0\0\0\0\0{}");
    assert_mentions(&first.unwrap_err().to_string(), &["glTF 1"]);
    assert_mentions(
        &read(|root| root["animations"] = json!([{}])).unwrap().warnings[0],
        &["animations"],
    );
}

#[test]
fn colours_are_linear_in_the_file() {
    let ply = exported(&case("lin.gltf"), "a.ply").2.unwrap();
    assert_close(&ply, "color", [128.0 / 255.0; 12], 1e-3);
    for part in Glb::of("grey.ply").floats("COLOR_0") {
        assert_near(part.into(), 0.215_86, 1e-5);
    }
    let grey = read(|root| {
        root["materials"] =
            json!([{ "pbrMetallicRoughness": { "baseColorFactor": [0.2159, 0, 1, 1] } }]);
        root["meshes"][0]["primitives"][0]["material"] = 0.into();
    });
    assert_close(&grey.unwrap().mesh, "face.color", [128.0 / 255.0, 0.0, 1.0].repeat(2), 1e-3);
}

#[test]
fn tangents_turn_with_their_node_and_keep_their_name() {
    let glb = Glb::of("tan.gltf");
    for (semantic, expected) in [("NORMAL", &[1., 0., 0.][..]), ("TANGENT", &[0., 0., -1., 1.])] {
        for (found, expected) in glb.floats(semantic).into_iter().zip(expected.repeat(4)) {
            assert_near(found.into(), expected, 1e-6);
        }
    }
    assert_eq!(glb.floats("TEXCOORD_1"), [0., 0.25, 0.25, 0.25, 0.25, 0., 0., 0.]);
}

#[test]
fn instances_skins_and_morphs_are_placed() {
    for (name, low, high) in [
        ("inst.gltf", [0., 0., 0.], [6., 1., 0.]),
        ("skinned.gltf", [-0.25, -0.9, -0.15], [0.25, 0.9, 0.15]),
        ("morphed.gltf", [-0.25, -0.9, -0.15], [0.25, 1.4, 0.15]),
    ] {
        let measures = case(name).measures().unwrap();
        let found = [measures.bbox_min, measures.bbox_max].map(Option::unwrap).concat();
        found.into_iter().zip([low, high].concat()).for_each(|(a, b)| assert_near(a, b, 1e-5));
    }
    assert_eq!(area(&case("inst.gltf")), 2.0);
}

#[test]
fn quantised_uv_get_their_true_values() {
    let glb = Glb::of("quantized.glb");
    for (point, uv) in glb.floats("POSITION").chunks(3).zip(glb.floats("TEXCOORD_0").chunks(2)) {
        (0..2).for_each(|i| assert_near(uv[i].into(), 0.1 + 0.8 * f64::from(point[i]), 1e-3));
    }
}

#[test]
fn compressed_files_are_read_and_damaged_ones_do_no_harm() {
    for name in ["meshopt.glb", "draco.glb"] {
        let mesh = case(name);
        assert_eq!((mesh.count(Domain::Face), mesh.health().unwrap().is_closed), (80, true));
        assert_near(volume(&mesh), 3.658_71, 0.01);

        let whole = std::fs::read(case_path(name)).unwrap();
        let start = whole.windows(4).position(|word| word == b"BIN\0").unwrap() + 4;
        let is_refused = |&place: &usize| {
            let mut damaged = whole.clone();
            damaged[place] ^= 0x5a;
            crate::files::read(name, damaged).is_err()
        };
        assert!((start..whole.len()).filter(is_refused).count() > 10, "{name}");
    }
}

#[test]
fn any_number_of_attributes_comes_back() {
    let numbered =
        |at: u8| Attribute::new(Domain::Vertex, &format!("a{at}"), vec![f32::from(at); 4]);
    let back = exported(&(0..100).map(numbered).fold(square(), with), "a.glb").2.unwrap();
    assert_eq!((back.attributes().len(), values::<f32>(&back, "a99")), (101, vec![99.; 4]));
}
