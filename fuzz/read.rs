//! Feeds one reader: `FORMAT=ply cargo fuzz run --sanitizer none read CORPUS`, with some files of
//! that extension in the folder `CORPUS`. The formats `draco` and `meshopt` are the compressed bytes
//! alone, and for `meshopt` four before them that choose the mode, the filter, the stride and the count.
#![no_main]

use std::sync::LazyLock;

use meshlens::compute::{Backend, Job};
use meshlens::document::{Meshes, Source};
use meshlens::io;
use meshlens::kernel::Kernel;
use meshlens::mesh::Mesh;
use serde_json::json;

static FOLDER: LazyLock<tempfile::TempDir> = LazyLock::new(|| tempfile::tempdir().unwrap());

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let format = std::env::var("FORMAT").expect("FORMAT names an extension");
    let mut path = FOLDER.path().join("a").with_extension(&format);
    std::fs::write(&path, bytes).unwrap();
    match format.as_str() {
        "cu" => _ = Kernel::load(&path).map(|kernel| _ = kernel.cuda_source()),
        "csv" | "npy" => {
            let mesh = Mesh::new(vec![[0.0; 3]; 4], vec![[0, 1, 2], [0, 2, 3]]).unwrap();
            _ = io::read_attributes(&path, &mesh, None, None);
        }
        _ => {
            if let Some((extension, text)) = file_that_names(&format, bytes) {
                path.set_extension(extension);
                std::fs::write(&path, text).unwrap();
            }
            let job = &mut Job::new(&Backend::Cpu);
            let document = Meshes::open(job, &Source::File(path));
            // Only writing decodes an image, and takes a material apart.
            if let (Ok(document), "bmp" | "tga" | "mtl" | "gltf") = (document, format.as_str()) {
                for name in ["b.glb", "b.obj"] {
                    _ = io::write(
                        job,
                        &FOLDER.path().join(name),
                        document.entries()[0].history.mesh(),
                    );
                }
            }
        }
    }
});

/// For a format that is read only as part of another.
fn file_that_names(format: &str, bytes: &[u8]) -> Option<(&'static str, String)> {
    const OBJ: &str = "mtllib a.mtl\nusemtl a\nv 0 0 0\nvt 0 0\nf 1/1 1/1 1/1\n";
    let length = bytes.len();
    let mut root = json!({
        "asset": { "version": "2.0" },
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 }, "indices": 1 }] }],
        "accessors": [
            { "componentType": 5126, "count": 1000, "type": "VEC3" },
            { "componentType": 5125, "count": 3000, "type": "SCALAR" },
        ],
        "bufferViews": [{ "buffer": 0, "byteLength": length }],
        "buffers": [{ "uri": format!("a.{format}"), "byteLength": length }],
    });
    match (format, bytes) {
        ("mtl", _) => return Some(("obj", OBJ.into())),
        ("bmp" | "tga", _) => {
            std::fs::write(FOLDER.path().join("a.mtl"), format!("newmtl a\nmap_Kd a.{format}"))
                .unwrap();
            return Some(("obj", OBJ.into()));
        }
        ("draco", _) => {
            let primitive = &mut root["meshes"][0]["primitives"][0];
            primitive["attributes"] = json!({ "POSITION": 0, "NORMAL": 0, "_OTHER": 0 });
            let ids = json!({ "POSITION": 0, "NORMAL": usize::from(length % 2 == 0), "_OTHER": length % 3 });
            primitive["extensions"]["KHR_draco_mesh_compression"] =
                json!({ "bufferView": 0, "attributes": ids });
        }
        ("meshopt", &[mode, filter, stride, count, ..]) => {
            let mode = ["ATTRIBUTES", "TRIANGLES", "INDICES"][usize::from(mode % 3)];
            let filter = ["NONE", "OCTAHEDRAL", "QUATERNION", "EXPONENTIAL", "COLOR"]
                [usize::from(filter % 5)];
            root["accessors"][0] =
                json!({ "bufferView": 0, "componentType": 5121, "count": count, "type": "VEC3" });
            root["bufferViews"][0]["extensions"]["EXT_meshopt_compression"] = json!({
                "buffer": 0, "byteOffset": 4, "byteLength": length - 4,
                "mode": mode, "filter": filter, "byteStride": stride, "count": 3 * u32::from(count),
            });
        }
        _ => return None,
    }
    Some(("gltf", root.to_string()))
}
