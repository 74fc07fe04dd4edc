//! Writing the materials of an OBJ file, and their images, beside it.

use std::collections::HashMap;
use std::io::{self, Write};

use super::write::name_of;
use crate::io::materials::{UsedMaterials, image_of};
use crate::io::omissions::Omissions;
use crate::io::saving::SideFiles;
use crate::mesh::{Definition, Material, Mesh, TextureMap, Wrap};

type Statement = (String, Option<usize>);

pub(super) fn is_from_mtl(material: &Material) -> bool {
    matches!(material.definition, Some(Definition::Mtl(_)))
}

/// Gives the library's name, unless the materials have nothing but their names.
pub(super) fn write_library(
    mesh: &Mesh,
    side_files: &mut SideFiles,
    omissions: &mut Omissions,
) -> io::Result<Option<String>> {
    let Some(materials) = UsedMaterials::of(mesh, omissions) else { return Ok(None) };
    omissions.has_materials = false;
    let (mut library, mut files, mut is_empty) = (Vec::new(), HashMap::new(), true);
    for (&label, (material, is_recolored)) in &materials.used {
        writeln!(library, "newmtl {}", name_of(mesh, materials.attribute, label))?;
        let statements = match &material.definition {
            Some(Definition::Mtl(statements)) if *is_recolored => recolored(statements, material),
            Some(Definition::Mtl(statements)) => statements.clone(),
            _ => translated(material, omissions),
        };
        for (text, image) in statements {
            is_empty = false;
            write!(library, "{}", text.replace(char::is_control, " "))?;
            if let Some(number) = image {
                if !files.contains_key(&number) {
                    let image = image_of(mesh, number)?;
                    let suffix = format!("{}.{}", files.len(), image.extension);
                    files.insert(number, side_files.add(&suffix, image.file.host()?)?);
                }
                write!(library, " {}", files[&number])?;
            }
            writeln!(library)?;
        }
    }
    (!is_empty).then(|| side_files.add("mtl", &library)).transpose()
}

fn color(keyword: &str, color: Option<[f32; 3]>) -> Option<Statement> {
    color.map(|[red, green, blue]| (format!("{keyword} {red} {green} {blue}"), None))
}

fn recolored(statements: &[Statement], material: &Material) -> Vec<Statement> {
    let others =
        statements.iter().filter(|statement| !statement.0.to_ascii_lowercase().starts_with("kd "));
    color("Kd", material.color).into_iter().chain(others.cloned()).collect()
}

/// The file's uv are those of the colour map, so only maps that lie as it does can be kept.
fn translated(material: &Material, omissions: &mut Omissions) -> Vec<Statement> {
    let number =
        |keyword, value: Option<f32>| value.map(|value| (format!("{keyword} {value}"), None));
    let exponent = material.roughness.map(|roughness| 1000.0 * (1.0 - roughness).powi(2));
    let base = material.color_map.unwrap_or_default();
    let fits = |map: &TextureMap| (map.uv_set, map.transform) == (base.uv_set, base.transform);
    let mut statements = Vec::from_iter(
        [
            color("Kd", material.color),
            // Without its map, the whole surface would glow.
            color("Ke", material.emission.filter(|_| material.emission_map.iter().all(fits))),
            number("d", material.opacity.filter(|&opacity| opacity < 1.0)),
            number("Ns", exponent),
            number("Pr", material.roughness),
            number("Pm", material.metallic),
        ]
        .into_iter()
        .flatten(),
    );
    for (keyword, map, title) in [
        ("map_Kd", material.color_map, "colour map"),
        ("map_Ke", material.emission_map, "emission map"),
        ("norm", material.normal_map, "normal map"),
    ] {
        let Some(map @ TextureMap { image, wrap, is_nearest, .. }) = map else { continue };
        if !fits(&map) {
            omissions.material_parts.insert(title.into());
            continue;
        }
        let is_clamped = wrap == [Wrap::Clamp; 2];
        if is_nearest || !is_clamped && wrap != [Wrap::Repeat; 2] {
            omissions.material_parts.insert("samplers".into());
        }
        statements.push((
            format!("{keyword}{}", if is_clamped { " -clamp on" } else { "" }),
            Some(image),
        ));
    }
    omissions.material_parts.extend(material.others.iter().cloned());
    statements
}
