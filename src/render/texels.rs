//! A mesh's textures, with their smaller levels, in one array for `texture.wgsl`.
//!
//! It starts with the number of records, and the lowest material, whose record is the second. The
//! first is for all others. A material without a texture has one white texel, tinted with its colour.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use bytemuck::{Pod, Zeroable};
use image::RgbaImage;

use crate::compute::passes::lists;
use crate::compute::{Buffer, Job};
use crate::mesh::{Attribute, Domain, Material, Mesh, Role, TextureMap};
use crate::{Result, error::refuse};

/// Of the largest levels together. Beyond this, each texture is made smaller.
const MOST_TEXELS: u64 = 24 << 20;
const MOST_RECORDS: usize = 1 << 20;
const PLAIN: [f32; 3] = [0.8; 3];

/// As `texture.wgsl` reads it.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Record {
    /// Where the largest level starts, and its width and height.
    place: [u32; 3],
    wrap: [u32; 2],
    is_nearest: u32,
    tint: [f32; 3],
    /// The columns of the transform of uv.
    transform: [f32; 6],
}

/// Equal for meshes that give the same array.
pub(super) fn key(mesh: &Mesh) -> Vec<u64> {
    let attributes = mesh
        .get(Domain::Face, "material")
        .into_iter()
        .chain(mesh.standard(Domain::Face, Role::Color));
    let images = mesh.materials().images.iter().map(|image| &image.file);
    attributes.map(|found| found.buffer()).chain(images).map(Buffer::id).collect()
}

/// The face colour that each material has last. Only one for each run of faces leaves the GPU.
fn material_colors(
    job: &mut Job,
    mesh: &Mesh,
    of_faces: &Attribute,
) -> Result<BTreeMap<i32, [f32; 3]>> {
    let given = mesh.standard(Domain::Face, Role::Color);
    let Some(given) = given.filter(|found| found.value_type().components() == 3) else {
        return Ok(BTreeMap::new());
    };
    let ends = lists::ends_run(job, of_faces.count(), of_faces.buffer())?.list(job)?;
    let [labels, colors] = [of_faces, given].map(|found| found.gathered(job, Domain::Face, &ends));
    Ok(labels?.values()?.iter().copied().zip(colors?.values()?.iter().copied()).collect())
}

pub(super) fn texels(job: &mut Job, mesh: &Mesh, of_faces: &Attribute) -> Result<Buffer> {
    let (materials, colors) = (mesh.materials(), material_colors(job, mesh, of_faces)?);
    let labels = || materials.by_label.keys().chain(colors.keys()).copied();
    let (lowest, highest) = (labels().min().unwrap_or(0), labels().max().unwrap_or(0));
    let labels = (lowest..=highest).take(MOST_RECORDS).map(Some);
    let count = 1 + labels.clone().count();

    let images: BTreeSet<_> = materials.color_maps().map(|map| map.image).collect();
    let mut words = vec![count as u32, lowest as u32];
    words.resize(2 + count * size_of::<Record>() / 4, 0);
    let white = append(&mut words, RgbaImage::from_pixel(1, 1, [255; 4].into()), 1);
    let mut places = HashMap::new();
    for &number in &images {
        let Some(image) = materials.images.get(number) else {
            refuse!("a material's image is missing")
        };
        places.insert(
            number,
            append(&mut words, image.decode()?.into_rgba8(), MOST_TEXELS / images.len() as u64),
        );
    }
    let plain = Material::default();
    let record = |label: Option<i32>| {
        let material = label.and_then(|label| materials.by_label.get(&label)).unwrap_or(&plain);
        let color = label.and_then(|label| colors.get(&label).copied()).or(material.color);
        let TextureMap { transform, wrap, is_nearest, .. } = material.color_map.unwrap_or_default();
        let (place, tint) = match material.color_map {
            Some(map) => {
                (places[&map.image], color.filter(|_| material.is_tinted).unwrap_or([1.0; 3]))
            }
            None => (white, color.unwrap_or(PLAIN)),
        };
        let transform = transform.to_cols_array().map(|entry| entry as f32);
        Record {
            place,
            wrap: wrap.map(|wrap| wrap as u32),
            is_nearest: is_nearest.into(),
            tint,
            transform,
        }
    };
    let records: Vec<_> = [None].into_iter().chain(labels).map(record).collect();
    let records: &[u32] = bytemuck::cast_slice(&records);
    words[2..][..records.len()].copy_from_slice(records);
    Ok(words.into())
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
