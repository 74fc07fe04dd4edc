//! Textures as MeshLab has them: a `TextureFile` comment for each, and a face's in `texnumber`.

use std::collections::BTreeMap;
use std::io;
use std::path::Path;

use crate::compute::{Channel, Progress};
use crate::io::draft::Draft;
use crate::io::materials::{ImageFiles, image_of, warn_of_undrawable};
use crate::io::omissions::Omissions;
use crate::io::saving::SideFiles;
use crate::mesh::{Attribute, Domain, Material, Mesh, Wrap};
use crate::{Result, edit::numbers};

pub(super) const TEXTURE_NUMBER: &str = "texnumber";

/// Gives the faces a material for each of the files that `path` has `named`.
pub(super) fn add_textures(
    draft: &mut Draft,
    named: &[String],
    path: &Path,
    progress: &Progress,
) -> Result<()> {
    if named.is_empty() || draft.polygons.count() == 0 {
        return Ok(());
    }
    let place = |draft: &Draft, name| {
        draft
            .attributes
            .iter()
            .position(|found| (found.domain(), found.name()) == (Domain::Face, name))
    };
    let textures: Vec<i32> = match place(draft, TEXTURE_NUMBER) {
        Some(at) => numbers(&draft.attributes.remove(at), Channel::Component(0))?
            .iter()
            .map(|&x| x as i32)
            .collect(),
        None => vec![0; draft.polygons.count()],
    };
    // The file's own `material` is kept, if each has a single texture.
    let own = place(draft, "material").and_then(|at| draft.attributes[at].values::<i32>().ok());
    let pairs =
        |labels: &[i32]| BTreeMap::from_iter(labels.iter().copied().zip(textures.iter().copied()));
    let is_consistent = |labels: &&[i32]| {
        let known = pairs(labels);
        labels.iter().zip(&textures).all(|(label, texture)| known[label] == *texture)
    };
    let of_labels = match own.filter(is_consistent) {
        Some(labels) => pairs(labels),
        None => {
            if let Some(at) = place(draft, "material") {
                let old = &draft.attributes[at];
                draft.attributes[at] = Attribute::from_buffer(
                    Domain::Face,
                    "material_2",
                    old.value_type(),
                    old.buffer().clone(),
                );
                draft.warn("`material` numbers the textures, so that property is `material_2`");
            }
            draft.add(Domain::Face, "material", textures.clone());
            pairs(&textures)
        }
    };
    let mut files = ImageFiles::default();
    for (label, texture) in of_labels {
        let Some(name) = named.get(texture as usize) else { continue };
        // MeshLab lets a file refer to its own name.
        let name = name.replace("<this>", &path.file_stem().unwrap_or_default().to_string_lossy());
        match files.read(draft, path, &name, progress) {
            Some(image) if draft.materials.images[image].is_drawable() => {
                draft.materials.by_label.insert(label, Material::textured(image));
            }
            Some(_) => warn_of_undrawable(draft, &name),
            None => {}
        }
    }
    Ok(())
}

/// The names of the files, and `texnumber` unless all faces have the first.
pub(super) fn write_textures(
    mesh: &Mesh,
    side_files: &mut SideFiles,
    omissions: &mut Omissions,
) -> io::Result<(Vec<String>, Option<Attribute>)> {
    let labels = mesh.get(Domain::Face, "material").and_then(|found| found.values::<i32>().ok());
    let Some(labels) = labels else { return Ok((Vec::new(), None)) };
    omissions.has_materials = false;
    let (mut names, mut of_images, mut of_labels) = (Vec::new(), BTreeMap::new(), BTreeMap::new());
    for (&label, material) in &mesh.materials().by_label {
        let parts = [
            (material.opacity.is_some_and(|opacity| opacity < 1.0), "opacity"),
            (material.roughness.is_some(), "roughness"),
            (material.metallic.is_some_and(|metallic| metallic > 0.0), "metalness"),
            (material.emission.is_some() || material.emission_map.is_some(), "emission"),
            (material.normal_map.is_some(), "normal map"),
            (
                material
                    .color_map
                    .is_some_and(|map| map.is_nearest || map.wrap != [Wrap::Repeat; 2]),
                "samplers",
            ),
        ];
        let lost = parts.into_iter().filter(|part| part.0).map(|part| part.1.to_owned());
        omissions.material_parts.extend(lost.chain(material.others.iter().cloned()));
        let Some(map) = material.color_map else { continue };
        if let std::collections::btree_map::Entry::Vacant(entry) = of_images.entry(map.image) {
            let (image, number) = (image_of(mesh, map.image)?, *entry.insert(names.len() as i32));
            // An OBJ file of the same name may have textures of its own.
            names.push(
                side_files.add(&format!("ply{number}.{}", image.extension), image.file.host()?)?,
            );
        }
        of_labels.insert(label, of_images[&map.image]);
    }
    let numbers: Vec<_> =
        labels.iter().map(|label| of_labels.get(label).copied().unwrap_or(-1)).collect();
    let is_needed = !names.is_empty() && numbers.iter().any(|&number| number != 0);
    Ok((names, is_needed.then(|| Attribute::new(Domain::Face, TEXTURE_NUMBER, numbers))))
}
