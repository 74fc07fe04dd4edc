//! glTF: instances, strips and fans, and what is refused.

use meshlens::glam::dvec3;
use meshlens::io::Loaded;
use serde_json::{Value, json};

use crate::files::read_among;
use crate::support::{assert_mentions, points, values};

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
    let draco = read(|root| root["extensionsRequired"] = json!(["KHR_draco_mesh_compression"]));
    assert_mentions(&draco.unwrap_err().to_string(), &["KHR_draco_mesh_compression"]);
    assert_mentions(
        &read(|root| root["animations"] = json!([{}])).unwrap().warnings[0],
        &["animations"],
    );
}
