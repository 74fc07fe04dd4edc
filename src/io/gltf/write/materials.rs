//! Writing glTF's materials, with their textures, samplers and images.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::io;

use glam::DAffine2;
use serde_json::{Value as Json, json};

use super::File;
use crate::io::gltf::materials::{
    FLIP, METALLIC_ROUGHNESS, NEAREST, SPECULAR_GLOSSINESS, TRANSFORM, WRAPS, retain_textures,
    uv_set,
};
use crate::io::materials::{UsedMaterials, for_the_web, image_of};
use crate::io::omissions::Omissions;
use crate::io::words::quote;
use crate::mesh::{Definition, Material, Mesh, TextureMap, Wrap, linear_from_srgb};

/// A list of the file, in which equal entries stand once.
#[derive(Default)]
struct List {
    entries: Vec<Json>,
    places: HashMap<String, usize>,
}

impl List {
    fn add(&mut self, entry: Json) -> Json {
        let place = self.places.entry(entry.to_string()).or_insert_with(|| {
            self.entries.push(entry);
            self.entries.len() - 1
        });
        (*place).into()
    }
}

/// Gives the number of each label's material. `uv_sets` is how many `TEXCOORD` the vertices have.
pub(super) fn add_materials(
    root: &mut Json,
    file: &mut File,
    (mesh, materials): (&Mesh, &UsedMaterials),
    uv_sets: u32,
    omissions: &mut Omissions,
) -> io::Result<BTreeMap<i32, usize>> {
    // Those that no face has keep their places too.
    let known =
        mesh.materials().by_label.iter().map(|(&label, material)| (label, (material, false)));
    let used = materials
        .used
        .iter()
        .map(|(&label, (material, is_recolored))| (label, (material, *is_recolored)));
    let all: BTreeMap<_, _> = known.chain(used).collect();
    let (mut textures, mut samplers, mut images) =
        (List::default(), List::default(), List::default());
    let (mut written, mut extensions, mut required) =
        (Vec::new(), BTreeSet::new(), BTreeSet::new());
    for (&label, &(material, is_recolored)) in &all {
        let mut json = match &material.definition {
            Some(Definition::Gltf(text)) => {
                own(serde_json::from_str(text)?, material, is_recolored)
            }
            _ => translated(material, omissions),
        };
        if let Some(name) = mesh.materials().name_of(materials.attribute, label.into()) {
            json["name"] = name.into();
        }
        retain_textures(&mut json, &mut |key, used| {
            if uv_set(used) >= uv_sets || !used["index"].is_object() {
                omissions.material_parts.insert(format!("{} (for want of uv)", quote(key)));
                return false;
            }
            let mut texture = used["index"].take();
            if let Some(sampler) = texture.get_mut("sampler") {
                *sampler = samplers.add(sampler.take());
            }
            let has_fallback = texture
                .get_mut("source")
                .map(|source| *source = images.add(source.take()))
                .is_some();
            for (name, other) in
                texture.get_mut("extensions").and_then(Json::as_object_mut).into_iter().flatten()
            {
                *other = json!({ "source": images.add(other["source"].clone()) });
                extensions.insert(name.clone());
                required.extend((!has_fallback).then(|| name.clone()));
            }
            used["index"] = textures.add(texture);
            true
        });
        add_extension_names(&json, &mut extensions);
        written.push(json);
    }
    let embed = |number: &Json| {
        let image = for_the_web(image_of(mesh, number.as_u64().unwrap_or(u64::MAX) as usize)?)?;
        Ok(
            json!({ "bufferView": file.view(image.file.host()?), "mimeType": format!("image/{}", image.extension) }),
        )
    };
    let lists = [
        ("materials", written),
        ("textures", textures.entries),
        ("samplers", samplers.entries),
        ("images", images.entries.iter().map(embed).collect::<io::Result<_>>()?),
        ("extensionsUsed", extensions.into_iter().map(Json::from).collect()),
        ("extensionsRequired", required.into_iter().map(Json::from).collect()),
    ];
    for (key, list) in lists.into_iter().filter(|list| !list.1.is_empty()) {
        root[key] = list.into();
    }
    Ok(all.into_keys().zip(0..).collect())
}

fn add_extension_names(json: &Json, names: &mut BTreeSet<String>) {
    for (key, value) in json.as_object().into_iter().flatten().filter(|entry| entry.0 != "extras") {
        if key == "extensions" {
            names.extend(value.as_object().into_iter().flat_map(|all| all.keys().cloned()));
        }
        add_extension_names(value, names);
    }
}

/// glTF's factors are linear, and end at 1.
fn factor(color: [f32; 3]) -> [f32; 3] {
    color.map(|part| share(linear_from_srgb(part)))
}

fn share(value: f32) -> f32 {
    if value > 0.0 { value.min(1.0) } else { 0.0 }
}

/// As it was read, but for its colour. One of specular and glossiness alone also gets a base colour,
/// for readers that no longer know that extension.
fn own(definition: serde_json::Map<String, Json>, material: &Material, is_recolored: bool) -> Json {
    let mut json = Json::Object(definition);
    let glossy = json["extensions"][SPECULAR_GLOSSINESS].clone();
    if !json[METALLIC_ROUGHNESS].is_object() && (glossy.is_object() || is_recolored) {
        json[METALLIC_ROUGHNESS] =
            if glossy.is_object() { json!({ "metallicFactor": 0 }) } else { json!({}) };
        for (from, to) in
            [("diffuseFactor", "baseColorFactor"), ("diffuseTexture", "baseColorTexture")]
        {
            glossy
                .get(from)
                .into_iter()
                .for_each(|value| json[METALLIC_ROUGHNESS][to] = value.clone());
        }
    }
    if let Some([red, green, blue]) = material.color.filter(|_| is_recolored).map(factor) {
        let alpha = json[METALLIC_ROUGHNESS]["baseColorFactor"][3].as_f64().unwrap_or(1.0);
        json[METALLIC_ROUGHNESS]["baseColorFactor"] = json!([red, green, blue, alpha]);
        if glossy.is_object() {
            json["extensions"][SPECULAR_GLOSSINESS]["diffuseFactor"] =
                json!([red, green, blue, alpha]);
        }
    }
    json
}

fn translated(material: &Material, omissions: &mut Omissions) -> Json {
    omissions.material_parts.extend(material.others.iter().cloned());
    let mut surface = json!({ "metallicFactor": material.metallic.map_or(0.0, share) });
    let mut json = json!({});
    let color = material.color.filter(|_| material.is_tinted || material.color_map.is_none());
    if color.is_none() && material.color.is_some_and(|grey| grey != [1.0; 3]) {
        omissions.material_parts.insert("grey `Kd` beside a texture".into());
    }
    let opacity = material.opacity.map_or(1.0, share);
    if color.is_some() || opacity < 1.0 {
        let [red, green, blue] = color.map_or([1.0; 3], factor);
        surface["baseColorFactor"] = json!([red, green, blue, opacity]);
    }
    if opacity < 1.0 {
        json["alphaMode"] = "BLEND".into();
    }
    if let Some(roughness) = material.roughness {
        surface["roughnessFactor"] = share(roughness).into();
    }
    // An emission map shows only through its factor.
    let emission = material.emission.filter(|&color| color != [0.0; 3]);
    if let Some(color) = emission.or(material.emission_map.map(|_| [1.0; 3])) {
        json["emissiveFactor"] = json!(factor(color));
    }
    material.color_map.into_iter().for_each(|map| surface["baseColorTexture"] = texture_use(map));
    material.emission_map.into_iter().for_each(|map| json["emissiveTexture"] = texture_use(map));
    material.normal_map.into_iter().for_each(|map| json["normalTexture"] = texture_use(map));
    json[METALLIC_ROUGHNESS] = surface;
    json
}

/// Other formats scale and shift a texture, but do not turn it.
fn texture_use(map: TextureMap) -> Json {
    let mut used = json!({ "index": { "source": map.image } });
    if map.wrap != [Wrap::Repeat; 2] || map.is_nearest {
        let [s, t] = map.wrap.map(|wrap| WRAPS[wrap as usize].1);
        used["index"]["sampler"] =
            json!({ "wrapS": s, "wrapT": t, "magFilter": NEAREST + u64::from(!map.is_nearest) });
    }
    if map.transform != DAffine2::IDENTITY {
        let DAffine2 { matrix2, translation } = FLIP * map.transform * FLIP;
        used["extensions"][TRANSFORM] =
            json!({ "offset": translation, "scale": [matrix2.x_axis.x, matrix2.y_axis.y] });
    }
    used
}
