//! The names, base colours and textures of glTF's materials.

use std::collections::HashMap;

use super::data::Data;
use super::schema::{Resource, Root};
use crate::compute::Buffer;
use crate::io::draft::Draft;
use crate::io::labels::{add_material_colors, texture};
use crate::mesh::{Attribute, Domain};
use crate::{Result, error::refuse};

/// `of_faces` has each face's material, or -1.
pub(super) fn add_materials(draft: &mut Draft, root: &Root, data: &mut Data, of_faces: Vec<i32>) {
    let factors = root.materials.iter().map(|found| found.pbr_metallic_roughness.base_color_factor);
    if factors.clone().any(|factor| factor.is_some()) {
        let rgba = factors.map(|factor| factor.unwrap_or([1.0; 4]));
        let colors: Vec<_> = rgba.map(|[r, g, b, _]| Some([r, g, b])).collect();
        add_material_colors(draft, &of_faces, &colors);
    }
    draft.attributes.push(Attribute::new(Domain::Face, "material", of_faces));
    let names = root.materials.iter().map(|material| material.name.clone()).collect();
    draft.dressing.names.insert("material".into(), names);
    add_textures(draft, root, data);
}

/// An image that several materials use is read, or warned of, once.
fn add_textures(draft: &mut Draft, root: &Root, data: &mut Data) {
    let mut images = HashMap::new();
    for (number, material) in (0..).zip(&root.materials) {
        let Some(used) = &material.pbr_metallic_roughness.base_color_texture else { continue };
        let source = root.textures.get(used.index).and_then(|found| root.images.get(found.source?));
        let source = source.filter(|_| used.tex_coord == 0);
        let key = source.map(|image| (&image.uri, image.buffer_view));
        let image = images.entry(key).or_insert_with(|| match read_image(data, source) {
            Ok(image) => Some(image),
            Err(cause) => {
                draft.warnings.push(format!("texture {} is not shown: {cause}", used.index));
                None
            }
        });
        if let Some(image) = image {
            draft.dressing.textures.insert(number, image.clone());
        }
    }
}

fn read_image(data: &mut Data, source: Option<&Resource>) -> Result<Buffer> {
    let Some(source) = source else { refuse!("it has no image, or uses a second set of uv") };
    texture(data.image(source)?)
}
