//! Reading glTF's materials. Each keeps its JSON, in which a texture's `index` gives way to the
//! texture itself, with its sampler and the mesh's own number for its image.

use std::collections::HashMap;

use glam::{DAffine2, DVec2};
use serde_json::{Map, Value as Json, json};

use super::QUANTIZATION;
use super::data::Data;
use super::schema::{Resource, Root};
use crate::io::draft::Draft;
use crate::io::materials::UNDRAWABLE;
use crate::io::words::quote;
use crate::mesh::{Definition, Image, Material, TextureMap, Wrap, srgb_from_linear};
use crate::{Error, Result};

pub(super) const TRANSFORM: &str = "KHR_texture_transform";
pub(super) const METALLIC_ROUGHNESS: &str = "pbrMetallicRoughness";
pub(super) const SPECULAR_GLOSSINESS: &str = "KHR_materials_pbrSpecularGlossiness";
/// The numbers of a sampler: by [`Wrap`], and of the filter without interpolation.
pub(super) const WRAPS: [(Wrap, u64); 3] =
    [(Wrap::Repeat, 10497), (Wrap::Clamp, 33071), (Wrap::Mirror, 33648)];
pub(super) const NEAREST: u64 = 9728;
/// Between glTF's uv, whose v runs downwards, and ours.
pub(super) const FLIP: DAffine2 = DAffine2::from_cols(DVec2::X, DVec2::NEG_Y, DVec2::Y);

/// Calls `keep` with the key and the value of each use of a texture, and removes those that it refuses.
pub(super) fn retain_textures(json: &mut Json, keep: &mut impl FnMut(&str, &mut Json) -> bool) {
    let Some(object) = json.as_object_mut() else { return };
    object.retain(|key, value| match key.as_str() {
        "extras" => true,
        _ if key.ends_with("Texture") => value.is_object() && keep(key, value),
        _ => {
            retain_textures(value, keep);
            true
        }
    });
}

/// Which `TEXCOORD` a texture is read by.
pub(super) fn uv_set(used: &Json) -> u32 {
    let set = used["extensions"][TRANSFORM]["texCoord"].as_u64().or(used["texCoord"].as_u64());
    set.unwrap_or(0) as u32
}

/// Adds the materials, their names and their images. Gives for each what dequantises its uv: tools
/// that quantise them undo it by a texture transform, which belongs to the uv and not to the material.
pub(super) fn read(draft: &mut Draft, root: &Root, data: &mut Data) -> Vec<Option<DAffine2>> {
    let is_quantized = root.extensions_used.iter().any(|name| name == QUANTIZATION);
    let (mut images, mut names, mut dequantizations) = (HashMap::new(), Vec::new(), Vec::new());
    for (label, given) in (0..).zip(&root.materials) {
        let mut json = Json::Object(given.clone());
        // XMP packets are numbered in a list that is not kept.
        remove_extension(&mut json, |name| name.starts_with("KHR_xmp"));
        let mut placings = Vec::new();
        retain_textures(&mut json, &mut |_, used| {
            let mut image = |index: Option<usize>| {
                let (index, source) = (index?, root.images.get(index?)?);
                let read = || {
                    let image = add_image(draft, data, source);
                    image
                        .map_err(|cause| draft.warn(format!("image {index} is left out: {cause}")))
                        .ok()
                };
                *images.entry((&source.uri, source.buffer_view)).or_insert_with(read)
            };
            let texture =
                used["index"].as_u64().and_then(|index| inlined(root, index as usize, &mut image));
            let Some(texture) = texture else { return false };
            used["index"] = texture;
            placings.push((uv_set(used), transform(used)));
            true
        });
        placings.dedup();
        dequantizations.push(match placings[..] {
            [(0, transform)] if is_quantized && transform != DAffine2::IDENTITY => {
                retain_textures(&mut json, &mut |_, used| {
                    remove_extension(used, |name| name == TRANSFORM);
                    true
                });
                Some(transform)
            }
            _ => None,
        });
        names.push(json["name"].as_str().unwrap_or_default().into());
        let material = understood(json, draft);
        draft.materials.by_label.insert(label, material);
    }
    draft.materials.names.insert("material".into(), names);
    dequantizations
}

fn remove_extension(owner: &mut Json, is_unwanted: impl Fn(&str) -> bool) {
    let Some(extensions) = owner.get_mut("extensions").and_then(Json::as_object_mut) else {
        return;
    };
    extensions.retain(|name, _| !is_unwanted(name));
    if extensions.is_empty() {
        owner.as_object_mut().map(|owner| owner.shift_remove("extensions"));
    }
}

fn add_image(draft: &mut Draft, data: &mut Data, source: &Resource) -> Result<usize> {
    let extension =
        source.uri.as_ref().map(|uri| crate::io::extension(uri.as_ref())).unwrap_or_default();
    let image = Image::new(data.image(source)?.into(), &extension);
    draft.materials.images.push(image.ok_or(Error::Invalid(UNDRAWABLE.into()))?);
    Ok(draft.materials.images.len() - 1)
}

/// `None` if it has no image that can be read.
fn inlined(
    root: &Root,
    index: usize,
    image: &mut impl FnMut(Option<usize>) -> Option<usize>,
) -> Option<Json> {
    let texture = root.textures.get(index)?;
    let mut json = Map::new();
    json.extend(image(texture.source).map(|source| ("source".into(), source.into())));
    let alternatives = texture.extensions.iter().filter(|(name, _)| name.len() < 64).take(8);
    let alternatives = alternatives.filter_map(|(name, other)| {
        Some((name.clone(), json!({ "source": image(other.source)? })))
    });
    let alternatives: Map<_, _> = alternatives.collect();
    json.extend((!alternatives.is_empty()).then(|| ("extensions".into(), alternatives.into())));
    let sampler = texture.sampler.and_then(|index| root.samplers.get(index));
    (!json.is_empty()).then(|| {
        json.extend(sampler.map(|sampler| ("sampler".into(), json!(sampler))));
        json.into()
    })
}

fn numbers<const N: usize>(json: &Json) -> Option<[f64; N]> {
    json.as_array()?.iter().map(Json::as_f64).collect::<Option<Vec<_>>>()?.try_into().ok()
}

/// With v upwards.
fn transform(used: &Json) -> DAffine2 {
    let given = &used["extensions"][TRANSFORM];
    let [scale, offset] = [("scale", 1.0), ("offset", 0.0)]
        .map(|(key, default)| numbers(&given[key]).unwrap_or([default; 2]));
    // Anticlockwise on the image, whose v runs downwards.
    let angle = -given["rotation"].as_f64().unwrap_or(0.0);
    FLIP * DAffine2::from_scale_angle_translation(scale.into(), angle, offset.into()) * FLIP
}

/// What the other formats can be told of it.
fn understood(json: Json, draft: &mut Draft) -> Material {
    let map = |used: &Json| {
        let (texture, sampler) = (&used["index"], &used["index"]["sampler"]);
        let image = texture["source"].as_u64().map(|source| source as usize);
        let wrap = |key| {
            WRAPS.iter().find(|wrap| sampler[key] == wrap.1).map_or(Wrap::Repeat, |wrap| wrap.0)
        };
        Some(TextureMap {
            image: image.filter(|&image| draft.materials.images[image].is_drawable())?,
            uv_set: uv_set(used),
            transform: transform(used),
            wrap: ["wrapS", "wrapT"].map(wrap),
            is_nearest: sampler["magFilter"] == NEAREST,
        })
    };
    let (surface, glossy) = (&json[METALLIC_ROUGHNESS], &json["extensions"][SPECULAR_GLOSSINESS]);
    let (factor, texture) = match glossy.is_object() {
        true => (&glossy["diffuseFactor"], &glossy["diffuseTexture"]),
        false => (&surface["baseColorFactor"], &surface["baseColorTexture"]),
    };
    let srgb = |color: [f64; 3]| color.map(|part| srgb_from_linear(part as f32));
    let is_transparent = json["alphaMode"] == "BLEND";
    let mut material = Material {
        color: numbers(factor).map(|[red, green, blue, _]| srgb([red, green, blue])),
        color_map: map(texture),
        is_tinted: true,
        opacity: numbers::<4>(factor).map(|factor| factor[3] as f32).filter(|_| is_transparent),
        roughness: surface["roughnessFactor"]
            .as_f64()
            .or(glossy["glossinessFactor"].as_f64().map(|x| 1.0 - x))
            .map(|x| x as f32),
        metallic: surface["metallicFactor"].as_f64().map(|x| x as f32),
        emission: numbers(&json["emissiveFactor"]).map(srgb),
        emission_map: map(&json["emissiveTexture"]),
        normal_map: map(&json["normalTexture"]),
        definition: Some(Definition::Gltf(json.to_string())),
        others: Vec::new(),
    };
    let understood = [
        ("baseColorTexture", material.color_map.is_some()),
        ("emissiveTexture", material.emission_map.is_some()),
        ("normalTexture", material.normal_map.is_some()),
        (
            "alphaMode",
            json["alphaMode"] == "OPAQUE" || material.opacity.is_some_and(|opacity| opacity < 1.0),
        ),
        ("doubleSided", json["doubleSided"] == false),
    ];
    let is_other = |key: &&String| {
        !key.ends_with("Factor")
            && !["name", "extensions", METALLIC_ROUGHNESS].contains(&key.as_str())
            && !understood.contains(&(key, true))
    };
    let objects = [&json, surface, &json["extensions"]].into_iter().filter_map(Json::as_object);
    material.others = objects.flat_map(Map::keys).filter(is_other).map(|key| quote(key)).collect();
    if texture.is_object() && material.color_map.is_none() {
        let warning = format!("a texture is kept, but not shown: {UNDRAWABLE}");
        if draft.warnings.last() != Some(&warning) {
            draft.warn(warning);
        }
    }
    material
}
