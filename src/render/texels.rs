//! A mesh's textures, with their smaller levels, in one array for `texture.wgsl`.
//!
//! It starts with the number of records. Record `material + 1` is where that material's largest level
//! starts, and its width and height. A material without a texture has one texel of its colour.

use std::collections::{HashMap, HashSet};

use image::RgbaImage;

use crate::compute::Buffer;
use crate::mesh::{Domain, Mesh};
use crate::{Error, Result};

/// Of the largest levels together. Beyond this, each texture is made smaller.
const MOST_TEXELS: u64 = 24 << 20;

/// Equal for meshes that give the same array.
pub(super) fn key(mesh: &Mesh) -> Vec<u64> {
    let attributes =
        ["material", "color"].into_iter().filter_map(|name| mesh.get(Domain::Face, name));
    attributes
        .map(|found| found.buffer())
        .chain(mesh.dressing().textures.values())
        .map(Buffer::id)
        .collect()
}

pub(super) fn texels(mesh: &Mesh, materials: &[i32]) -> Result<Buffer> {
    let textures = &mesh.dressing().textures;
    let count = mesh.dressing().names.get("material").map_or(0, Vec::len) + 1;
    let mut colors = vec![[0.8; 3]; count];
    let given = mesh.get(Domain::Face, "color").and_then(|found| found.values::<[f32; 3]>().ok());
    for (&material, &color) in materials.iter().zip(given.unwrap_or_default()) {
        if let Some(own) = colors.get_mut(material.wrapping_add(1) as usize) {
            *own = color;
        }
    }
    let distinct: HashSet<_> = textures.values().map(Buffer::id).collect();
    let mut words = vec![count as u32; 1 + 3 * count];
    let mut places = HashMap::new();
    for (record, color) in colors.into_iter().enumerate() {
        let material = record as i32 - 1;
        let place = match textures.get(&material) {
            Some(file) if places.contains_key(&file.id()) => places[&file.id()],
            Some(file) => {
                let place = append(
                    &mut words,
                    decode(material, file)?,
                    MOST_TEXELS / distinct.len() as u64,
                );
                places.insert(file.id(), place);
                place
            }
            None => {
                let [red, green, blue] = color.map(|part| (255.0 * part) as u8);
                append(&mut words, RgbaImage::from_pixel(1, 1, [red, green, blue, 255].into()), 1)
            }
        };
        words[1 + 3 * record..][..3].copy_from_slice(&place);
    }
    Ok(words.into())
}

fn decode(material: i32, file: &Buffer) -> Result<RgbaImage> {
    let broken = |cause| {
        Error::Invalid(format!("the texture of material {material} cannot be read: {cause}"))
    };
    Ok(image::load_from_memory(file.host()?).map_err(broken)?.into_rgba8())
}

fn append(words: &mut Vec<u32>, mut image: RgbaImage, most: u64) -> [u32; 3] {
    let halved = |image: &RgbaImage| {
        image::imageops::thumbnail(image, (image.width() / 2).max(1), (image.height() / 2).max(1))
    };
    while u64::from(image.width()) * u64::from(image.height()) > most.max(1) {
        image = halved(&image);
    }
    let place = [words.len() as u32, image.width(), image.height()];
    loop {
        words.extend(image.pixels().map(|pixel| u32::from_le_bytes(pixel.0)));
        if image.dimensions() == (1, 1) {
            return place;
        }
        image = halved(&image);
    }
}
