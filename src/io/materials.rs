//! What the formats with materials share: colours for the faces, images, and the uv of a texture.

use std::collections::{BTreeMap, HashMap};
use std::io::{self, Cursor};
use std::path::{Path, PathBuf};

use glam::{DAffine2, Vec2};

use super::colors::PLAIN;
use super::disk::{bounded_contents, extension, named_by};
use super::draft::Draft;
use super::in_file;
use super::omissions::Omissions;
use crate::Error;
use crate::compute::{Progress, Value};
use crate::mesh::{Attribute, Domain, Image, Material, Mesh, TextureMap};

const MOST_IMAGE_BYTES: usize = 512 << 20;
/// Why an image gives no [`TextureMap`].
pub(super) const UNDRAWABLE: &str =
    "it is no PNG, JPEG, BMP or TGA file of up to 16,384 pixels a side";

/// Adds `face.color`, if any of the draft's materials has one. `of_faces` has each face's material.
pub(super) fn add_material_colors(draft: &mut Draft, of_faces: &[i32], fallback: Option<[f32; 3]>) {
    let materials = &draft.materials.by_label;
    if materials.values().all(|material| material.color.is_none()) {
        return;
    }
    let color = |label: &i32| materials.get(label)?.color.or(fallback);
    let colors = of_faces.iter().map(|label| color(label).unwrap_or(PLAIN)).collect();
    match of_faces.iter().filter(|label| color(label).is_none()).count() {
        0 => {}
        bare => draft.warn(format!("{bare} faces have no material colour, and got grey")),
    }
    draft.add::<[f32; 3]>(Domain::Face, "color", colors);
}

/// The image files that a mesh names. Each is read, or warned of, once.
#[derive(Default)]
pub(super) struct ImageFiles(HashMap<PathBuf, Option<usize>>);

impl ImageFiles {
    /// The number of the image that `file` means by `name`, which may be a path of another machine.
    pub fn read(
        &mut self,
        draft: &mut Draft,
        file: &Path,
        name: &str,
        progress: &Progress,
    ) -> Option<usize> {
        let names = [name].into_iter().chain(name.rsplit(['/', '\\']).next());
        let found = names.filter_map(|name| named_by(file, name).ok()).find(|path| path.is_file());
        let path = found.and_then(|path| path.canonicalize().ok());
        let read = |_: &PathBuf| {
            let path = path.clone().map_or_else(|| named_by(file, name), Ok);
            let image = path.and_then(|path| {
                let bytes = bounded_contents(&path, MOST_IMAGE_BYTES, progress);
                let image = Image::new(
                    bytes.map_err(|error| in_file(&path, error))?.into(),
                    &extension(&path),
                );
                image.ok_or_else(|| Error::file(&path, UNDRAWABLE))
            });
            let warn = |error| draft.warnings.push(format!("a texture is not shown: {error}"));
            draft.materials.images.push(image.map_err(warn).ok()?);
            Some(draft.materials.images.len() - 1)
        };
        *self.0.entry(path.clone().unwrap_or(name.into())).or_insert_with_key(read)
    }
}

pub(super) fn warn_of_undrawable(draft: &mut Draft, name: &str) {
    draft.warn(format!("the texture {} is not shown: {UNDRAWABLE}", super::words::quote(name)));
}

/// The materials of a mesh that is being written.
pub(super) struct UsedMaterials<'a> {
    pub attribute: &'a Attribute,
    pub of_faces: &'a [i32],
    /// Those that faces have, and whether `face.color` has given one another colour than its file did.
    pub used: BTreeMap<i32, (Material, bool)>,
}

impl<'a> UsedMaterials<'a> {
    /// `face.color` counts as written if it is the same throughout each material.
    pub fn of(mesh: &'a Mesh, omissions: &mut Omissions) -> Option<Self> {
        let attribute = mesh.get(Domain::Face, "material")?;
        let of_faces = attribute.values::<i32>().ok()?;
        let first_faces: BTreeMap<_, _> =
            of_faces.iter().enumerate().rev().map(|(face, &label)| (label, face)).collect();
        let is_even = |all: &&[[f32; 3]]| {
            let wanted = |label: &i32| if *label < 0 { PLAIN } else { all[first_faces[label]] };
            all.iter().zip(of_faces).all(|(color, label)| *color == wanted(label))
        };
        let colors =
            mesh.get(Domain::Face, "color").and_then(|found| found.values().ok()).filter(is_even);
        if colors.is_some() {
            omissions.take(&[Domain::Face], "color", <[f32; 3]>::TYPE);
        }
        let material = |(&label, &face): (&i32, &usize)| {
            let mut material = mesh.materials().by_label.get(&label).cloned().unwrap_or_default();
            // Reading gave these to faces whose material had no colour.
            let is_filler = |color: &[f32; 3]| {
                material.definition.is_some() && [PLAIN, [1.0; 3]].contains(color)
            };
            let color = colors.map(|all| all[face]);
            let color =
                color.filter(|color| material.color.map_or(!is_filler(color), |own| own != *color));
            material.color = color.or(material.color);
            (label, (material, color.is_some()))
        };
        Some(Self { attribute, of_faces, used: first_faces.range(0..).map(material).collect() })
    }
}

/// For a format that has one set of uv and cannot transform it: the uv at which each corner meets
/// its material's colour map. `None` if that is just `uv`. `applies` tells the materials concerned.
pub(super) fn placed_uv(
    mesh: &Mesh,
    applies: impl Fn(&Material) -> bool,
) -> io::Result<Option<Attribute>> {
    let materials = &mesh.materials().by_label;
    let map_of = |label: &i32| materials.get(label).filter(|found| applies(found))?.color_map;
    let is_plain = |map: TextureMap| map.uv_set == 0 && map.transform == DAffine2::IDENTITY;
    let labels = mesh.get(Domain::Face, "material").and_then(|found| found.values::<i32>().ok());
    let Some(labels) = labels.filter(|_| !materials.keys().filter_map(map_of).all(is_plain)) else {
        return Ok(None);
    };
    let corners = mesh.topology().faces().as_flattened();
    let mut placed = Vec::with_capacity(corners.len());
    for run in labels.chunk_by(i32::eq) {
        let map = map_of(&run[0]).unwrap_or_default();
        let name = Material::uv_name(map.uv_set);
        let found = mesh.get(Domain::Corner, &name).or(mesh.get(Domain::Vertex, &name));
        let Some((found, Ok(values))) = found.map(|found| (found, found.values::<[f32; 2]>()))
        else {
            return Ok(None);
        };
        for (corner, &vertex) in corners.iter().enumerate().skip(placed.len()).take(3 * run.len()) {
            let element = if found.domain() == Domain::Corner { corner } else { vertex as usize };
            let uv = map.transform.transform_point2(Vec2::from(values[element]).as_dvec2());
            placed.push(uv.as_vec2().to_array());
        }
    }
    Ok(Some(Attribute::new(Domain::Corner, "uv", placed)))
}

/// Scene files are not checked for this as they are read.
pub(super) fn image_of(mesh: &Mesh, number: usize) -> io::Result<&Image> {
    mesh.materials().images.get(number).ok_or(io::Error::other("a material's image is missing"))
}

/// BMP and TGA become PNG, which glTF allows.
pub(super) fn for_the_web(image: &Image) -> io::Result<Image> {
    if !["bmp", "tga"].contains(&image.extension.as_str()) {
        return Ok(image.clone());
    }
    let mut png = Cursor::new(Vec::new());
    image.decode()?.write_to(&mut png, image::ImageFormat::Png).map_err(io::Error::other)?;
    Ok(Image { extension: "png".into(), file: png.into_inner().into() })
}
