//! Materials and textures, within a format and across formats.

use std::fs;

use meshlens::mesh::{Attribute, Domain};
use serde_json::{Value, json};

use crate::command_line::{folder_of_cases, mesh_in, printed, succeeded};
use crate::exports::exported;
use crate::files::read_among;
use crate::saving::map_of;
use crate::support::*;

/// A GLB file, read without meshlens.
pub struct Glb {
    pub root: Value,
    binary: Vec<u8>,
}

impl Glb {
    pub fn new(bytes: &[u8]) -> Self {
        let end = 20 + bytemuck::pod_read_unaligned::<u32>(&bytes[12..16]) as usize;
        Self {
            root: serde_json::from_slice(&bytes[20..end]).unwrap(),
            binary: bytes[end + 8..].into(),
        }
    }

    /// What meshlens makes of a case.
    pub fn of(name: &str) -> Self {
        Self::new(&exported(&case(name), "a.glb").0)
    }

    fn item(&self, list: &str, index: &Value) -> &Value {
        &self.root[list][index.as_u64().unwrap() as usize]
    }

    fn view_of(&self, owner: &Value) -> &[u8] {
        let view = self.item("bufferViews", &owner["bufferView"]);
        let [start, length] =
            ["byteOffset", "byteLength"].map(|key| view[key].as_u64().unwrap_or(0));
        &self.binary[start as usize..][..length as usize]
    }

    pub fn floats(&self, semantic: &str) -> Vec<f32> {
        let accessor = &self.root["meshes"][0]["primitives"][0]["attributes"][semantic];
        bytemuck::pod_collect_to_vec(self.view_of(self.item("accessors", accessor)))
    }

    /// Of the first material's texture at this JSON pointer.
    fn image(&self, place: &str) -> &[u8] {
        let used = self.root["materials"][0].pointer(place).expect(place);
        self.view_of(self.item("images", &self.item("textures", &used["index"])["source"]))
    }
}

const BASE: &str = "/pbrMetallicRoughness/baseColorTexture";

fn file(name: &str) -> Vec<u8> {
    fs::read(case_path(name)).unwrap()
}

#[test]
fn gltf_materials_come_out_as_they_went_in() {
    let (given, written) = (Glb::new(&file("pbr.glb")), Glb::of("pbr.glb"));
    assert_eq!(written.root["materials"], given.root["materials"]);
    for place in [BASE, "/emissiveTexture", "/normalTexture"] {
        assert_eq!(written.image(place), given.image(place), "{place}");
    }
    for name in ["alpha.gltf", "factor.gltf", "clamp.gltf"] {
        let (given, written) =
            (serde_json::from_slice::<Value>(&file(name)).unwrap(), Glb::of(name));
        for list in ["materials", "textures", "samplers"] {
            assert_eq!(written.root[list], given[list], "{name}");
        }
    }
}

#[test]
fn obj_materials_come_out_as_they_went_in_also_through_a_scene() {
    let folder = folder_of_cases();
    printed(&folder, "run red.obj --op subdivide -o a.meshlens");
    for source in ["red.obj", "a.meshlens"] {
        printed(&folder, &format!("run {source} -o o.obj"));
        let library = fs::read_to_string(folder.path().join("o.meshlens.mtl")).unwrap();
        assert!(library.starts_with("newmtl glass\nKd 1 1 1\nKs 0.5 0.5 0.5\nNs 90\nd 0.3\n"));
        assert_eq!(map_of(&folder.path().join("o.obj"), "map_Kd"), file("red.png"));
        assert_eq!(map_of(&folder.path().join("o.obj"), "map_Bump"), file("nrm.png"));
    }
}

#[test]
fn another_format_gets_what_it_can_hold_and_the_rest_is_named() {
    let (bytes, warnings, _) = exported(&case("red.obj"), "a.glb");
    let glb = Glb::new(&bytes);
    let material = &glb.root["materials"][0];
    assert_near(
        material["pbrMetallicRoughness"]["baseColorFactor"][3].as_f64().unwrap(),
        0.3,
        1e-6,
    );
    assert!(material["alphaMode"] == "BLEND" && glb.image(BASE) == file("red.png"));
    assert_mentions(&warnings, &["`Ks`", "`map_Bump`"]);

    let folder = folder_of_cases();
    let [_, warnings] = succeeded(&folder, "run pbr.glb -o o.obj");
    assert_mentions(&warnings, &["`doubleSided`"]);
    let library = fs::read_to_string(folder.path().join("o.meshlens.mtl")).unwrap();
    assert_mentions(&library, &["\nd 0.30196", "\nPr 0.2\n", "\nPm 1\n"]);
    let given = Glb::new(&file("pbr.glb"));
    for (keyword, place) in
        [("map_Kd", BASE), ("map_Ke", "/emissiveTexture"), ("norm", "/normalTexture")]
    {
        assert_eq!(map_of(&folder.path().join("o.obj"), keyword), given.image(place));
    }
    assert_mentions(&exported(&case("pbr.glb"), "a.ply").1, &["opacity", "normal map"]);
    assert_mentions(&exported(&case("pbr.glb"), "a.off").1, &["the materials and their textures"]);
}

#[test]
fn ply_textures_are_written_as_meshlab_writes_them() {
    let folder = folder_of_cases();
    printed(&folder, "run tex.ply -o o.ply");
    let text = fs::read_to_string(folder.path().join("o.ply")).unwrap();
    assert_mentions(&text, &["property list uchar float texcoord\n"]);
    let name = text.lines().find_map(|line| line.strip_prefix("comment TextureFile ")).unwrap();
    assert_eq!(fs::read(folder.path().join(name)).unwrap(), file("red.png"));
    assert_eq!(
        values::<[f32; 2]>(&mesh_in(&folder, "o.ply"), "uv"),
        [[0., 0.], [1., 0.], [0., 1.]]
    );
}

#[test]
fn textures_are_found_however_they_are_named() {
    for (name, image) in [
        ("texturefile.ply", "skin.png"),
        ("name_case.obj", "maps/brick.png"),
        ("black_kd.obj", "skin.png"),
        ("map_scale.obj", "skin.png"),
    ] {
        let glb = Glb::of(name);
        assert_eq!(glb.image(BASE), file(image), "{name}");
        assert!(glb.root["materials"][0]["pbrMetallicRoughness"]["baseColorFactor"].is_null());
    }
    assert!(Glb::of("spec_gloss.gltf").image(BASE).starts_with(b"\x89PNG"));
    assert_eq!(values::<[f32; 3]>(&case("unnamed.obj"), "face.color"), [[0.9, 0.1, 0.2]; 8]);
}

#[test]
fn map_options_become_a_texture_transform() {
    // With v downwards, 2v becomes 1 - 2(1 - v).
    let used = Glb::of("map_scale.obj").root["materials"][0].pointer(BASE).unwrap().clone();
    let expected = json!({ "offset": [0.0, -1.0], "scale": [4.0, 2.0] });
    assert_eq!(used["extensions"]["KHR_texture_transform"], expected);
    let baked = exported(&case("map_scale.obj"), "a.ply").2.unwrap();
    assert_eq!(values::<[f32; 2]>(&baked, "uv")[..3], [[0., 0.], [2., 0.], [2., 1.]]);
}

#[test]
fn bmp_and_tga_textures_are_read() {
    let given = image::RgbImage::from_fn(3, 2, |x, y| [80 * x as u8, 200 * y as u8, 7].into());
    for (name, format) in [("a.BMP", image::ImageFormat::Bmp), ("a.tga", image::ImageFormat::Tga)] {
        let mut bytes = std::io::Cursor::new(Vec::new());
        given.write_to(&mut bytes, format).unwrap();
        let library = format!("newmtl glass\nmap_Kd -bm 0.5 -o 0 0 -clamp off {name}\n");
        let files = [
            ("a.obj", &file("red.obj")[..]),
            ("red.mtl", library.as_bytes()),
            (name, bytes.get_ref()),
        ];
        let glb = Glb::new(&exported(&read_among(&files).unwrap().mesh, "a.glb").0);
        let png = image::load_from_memory_with_format(glb.image(BASE), image::ImageFormat::Png);
        assert_eq!(png.unwrap().into_rgb8(), given);
    }
}

#[test]
fn only_images_are_copied_into_an_export() {
    let files: [(_, &[u8]); 3] = [
        ("a.obj", &file("red.obj")),
        ("red.mtl", b"newmtl glass\nmap_Kd key.png\n"),
        ("key.png", b"secret"),
    ];
    let loaded = read_among(&files).unwrap();
    assert_mentions(&loaded.warnings.concat(), &["key.png"]);
    assert!(Glb::new(&exported(&loaded.mesh, "a.glb").0).root["images"].is_null());
}

/// Khronos's validator sees these files too.
#[test]
fn a_glb_holds_only_what_gltf_allows() {
    let normals = Glb::of("nrm.obj").floats("NORMAL");
    assert_eq!(normals, [0., 0., 1.].repeat(5));
    let (bytes, warnings, _) = exported(&case("nouv.obj"), "a.glb");
    assert!(Glb::new(&bytes).root["textures"].is_null());
    assert_mentions(&warnings, &["for want of uv"]);
    let surface = &Glb::new(&bytes).root["materials"][0]["pbrMetallicRoughness"];
    assert_eq!(surface["baseColorFactor"], json!([1.0, 1.0, 1.0, 1.0]));
    let heat = with(square(), Attribute::new(Domain::Vertex, "heat", vec![1., f32::NAN, 2., 3.]));
    assert_mentions(&exported(&heat, "a.glb").1, &["NaN", "vertex.heat"]);
}

/// It is `red.obj`, subdivided.
#[test]
fn a_scene_of_version_1_keeps_its_texture() {
    let (folder, scene) =
        (folder_of_cases(), include_bytes!("../fixtures/version-1-textured.meshlens"));
    fs::write(folder.path().join("a.meshlens"), scene).unwrap();
    printed(&folder, "run a.meshlens -o b.meshlens");
    printed(&folder, "run b.meshlens -o o.obj");
    assert_eq!(map_of(&folder.path().join("o.obj"), "map_Kd"), file("red.png"));
    assert_eq!(mesh_in(&folder, "o.obj").count(Domain::Face), 4);
}
