//! Materials: as their file defined them, and in the terms that the formats share. Scene files hold
//! these types.

use std::io::Cursor;

use glam::{DAffine2, DMat3, Vec4};
use image::{DynamicImage, ImageFormat, ImageReader};
use serde::{Deserialize, Serialize};

use crate::compute::Buffer;
use crate::{Error, Result};

/// Colours are sRGB, as all colours of a mesh are.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Material {
    pub color: Option<[f32; 3]>,
    pub color_map: Option<TextureMap>,
    /// Whether the colour multiplies that texture, and does not just give way to it.
    pub is_tinted: bool,
    pub opacity: Option<f32>,
    pub roughness: Option<f32>,
    pub metallic: Option<f32>,
    pub emission: Option<[f32; 3]>,
    pub emission_map: Option<TextureMap>,
    pub normal_map: Option<TextureMap>,
    pub definition: Option<Definition>,
    /// What only the definition holds, by its own names.
    pub others: Vec<String>,
}

/// All that a file said of a material, to be written to the same format again.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Definition {
    /// Its JSON, with each texture and sampler in place of its index.
    Gltf(String),
    /// Each statement, and the image whose file name is to follow it.
    Mtl(Vec<(String, Option<usize>)>),
}

/// An image that can be drawn, and how it lies on the surface.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct TextureMap {
    pub image: usize,
    /// 0 for `uv`, and 1 for `texcoord_1`.
    pub uv_set: u32,
    /// From uv to the image, with v upwards in both.
    pub transform: DAffine2,
    pub wrap: [Wrap; 2],
    pub is_nearest: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Wrap {
    #[default]
    Repeat,
    Clamp,
    Mirror,
}

/// In glTF's JSON, an image is the `source` of a texture.
fn raise_sources(json: &mut serde_json::Value, first: usize) {
    for (key, value) in json.as_object_mut().into_iter().flatten() {
        match (key.as_str(), value.as_u64()) {
            ("source", Some(image)) => *value = (image + first as u64).into(),
            ("extras", _) => {}
            _ => raise_sources(value, first),
        }
    }
}

impl Material {
    /// For a list of images in which its own start at `first`.
    pub fn with_images_from(mut self, first: usize) -> Self {
        let maps = [&mut self.color_map, &mut self.emission_map, &mut self.normal_map];
        maps.into_iter().flatten().for_each(|map| map.image += first);
        match &mut self.definition {
            Some(Definition::Mtl(statements)) => {
                statements.iter_mut().flat_map(|line| &mut line.1).for_each(|image| *image += first)
            }
            Some(Definition::Gltf(text)) => {
                let mut json = serde_json::from_str(text).unwrap_or_default();
                raise_sources(&mut json, first);
                *text = json.to_string();
            }
            None => {}
        }
        self
    }

    /// One that is just this image.
    pub fn textured(image: usize) -> Self {
        Self { color_map: Some(TextureMap { image, ..Default::default() }), ..Self::default() }
    }

    /// The name of the attribute that holds this set of uv.
    pub fn uv_name(set: u32) -> String {
        if set == 0 { "uv".into() } else { format!("texcoord_{set}") }
    }
}

/// The bytes of an image file.
#[derive(Clone, Debug)]
pub(crate) struct Image {
    pub extension: String,
    pub file: Buffer,
}

impl Image {
    /// `None` unless the bytes are an image, so that a mesh cannot have any other file copied into
    /// an export. TGA has no signature, and goes by the `extension` that it came with.
    pub fn new(file: Buffer, extension: &str) -> Option<Self> {
        let bytes = file.host::<u8>().ok()?;
        let extension = match image::guess_format(bytes) {
            Ok(ImageFormat::Jpeg) => "jpeg",
            Ok(format) => format.extensions_str().first()?,
            Err(_) if bytes.starts_with(b"\xabKTX 20\xbb") => "ktx2",
            Err(_) if extension == "tga" => "tga",
            Err(_) => return None,
        };
        let image = Self { extension: extension.into(), file };
        (extension != "tga" || image.is_drawable()).then_some(image)
    }

    fn reader(&self) -> Result<ImageReader<Cursor<&[u8]>>> {
        let mut reader = ImageReader::new(Cursor::new(self.file.host()?));
        if let Some(format) = ImageFormat::from_extension(&self.extension) {
            reader.set_format(format);
        }
        Ok(reader)
    }

    /// Only its header is read.
    pub fn is_drawable(&self) -> bool {
        let size = self.reader().ok().and_then(|reader| reader.into_dimensions().ok());
        matches!(size, Some((1..=16384, 1..=16384)))
    }

    pub fn decode(&self) -> Result<DynamicImage> {
        let broken = |cause| Error::Invalid(format!("a texture cannot be read: {cause}"));
        self.reader()?.decode().map_err(broken)
    }
}

/// By sRGB's transfer function, which is extended beyond 0 to 1.
pub(crate) fn linear_from_srgb(value: f32) -> f32 {
    let value = f64::from(value);
    (if value <= 0.04045 { value / 12.92 } else { ((value + 0.055) / 1.055).powf(2.4) }) as f32
}

pub(crate) fn srgb_from_linear(value: f32) -> f32 {
    let value = f64::from(value);
    (if value <= 0.003_130_8 { value * 12.92 } else { 1.055 * value.powf(1.0 / 2.4) - 0.055 })
        as f32
}

/// A tangent for normal maps is a unit vector and a handedness, which a mirror reverses.
pub(crate) fn turned_tangent(matrix: DMat3, tangent: Vec4) -> Vec4 {
    let direction = (matrix * tangent.truncate().as_dvec3()).normalize_or_zero();
    direction.as_vec3().extend(if matrix.determinant() < 0.0 { -tangent.w } else { tangent.w })
}
