//! glTF 2.0 and GLB. Every instance in the default scene is placed, and all become one mesh.

mod builder;
mod compression;
mod data;
mod instances;
mod materials;
mod schema;
mod vertices;
mod write;

use std::path::Path;

use builder::Builder;
use data::Data;
use instances::Hierarchy;
use schema::Root;
pub(super) use write::write;

use super::draft::Draft;
use super::words::{decode, quote};
use crate::compute::{Progress, require_memory};
use crate::{Error, Result, error::refuse};

const QUANTIZATION: &str = "KHR_mesh_quantization";

/// The extensions that are read, or kept with a material, start like this.
const KNOWN: [&str; 8] = [
    QUANTIZATION,
    "KHR_draco_mesh_compression",
    "EXT_meshopt_compression",
    "KHR_meshopt_compression",
    "EXT_mesh_gpu_instancing",
    "KHR_materials_",
    "KHR_texture_",
    "EXT_texture_",
];
/// A file may require this one, but the mesh is the same without it.
const LIGHTS: &str = "KHR_lights_";
/// This one belongs to the primitives, which keep only their first material.
const VARIANTS: &str = "KHR_materials_variants";

fn is_known(extension: &str) -> bool {
    KNOWN.iter().any(|start| extension.starts_with(start))
}

fn parse(json: &[u8]) -> Result<Root> {
    let text = decode(json);
    let text = text.trim_end_matches('\0');
    let version = match serde_json::from_str::<Root>(text) {
        Ok(root) if root.asset.version.starts_with("2.") => return Ok(root),
        Ok(root) => root.asset.version,
        // Version 1 has objects where 2 has arrays, and need not state its version.
        Err(cause) => match serde_json::from_str::<serde_json::Value>(text) {
            Ok(old) if old["meshes"].is_object() => "1".into(),
            _ => refuse!("its JSON is not glTF 2: {cause}"),
        },
    };
    match version.split('.').next() {
        Some("1") => refuse!("it is glTF 1, and only version 2 is read: convert it first"),
        _ => refuse!("it is glTF version {}, and only version 2 is read", quote(&version)),
    }
}

fn item<'a, T>(all: &'a [T], index: usize, what: &str) -> Result<&'a T> {
    all.get(index).ok_or_else(|| {
        Error::Invalid(format!("{what} {index} is out of range: the file has {}", all.len()))
    })
}

fn reserve<T>(values: &mut Vec<T>, more: usize) -> Result<()> {
    if values.capacity() - values.len() < more {
        require_memory(more.max(values.len()) * size_of::<T>(), "its instances")?;
    }
    values.reserve(more);
    Ok(())
}

pub(super) fn read(bytes: &[u8], path: &Path, progress: &Progress) -> Result<Draft> {
    let (json, binary) = data::chunks(bytes)?;
    let root = parse(json)?;
    let is_harmless = |name: &str| is_known(name) || name.starts_with(LIGHTS);
    if let Some(name) = root.extensions_required.iter().find(|name| !is_harmless(name)) {
        refuse!(
            "it requires the extension {}, which is not supported: export it without that",
            quote(name)
        );
    }
    let hierarchy = Hierarchy::new(&root)?;
    let (total, mut done) = (hierarchy.check_size()?, 0);
    let data = &mut Data::new(&root, binary, path, progress);
    let mut builder = Builder::new(&root, data);
    hierarchy.for_each_instance(data, |data, instance| {
        progress.report("placing", done, total)?;
        done += 1;
        builder.place(data, instance)
    })?;
    let ignored = ignored(&root, builder.has_lines);
    let mut draft = builder.finish();
    if !ignored.is_empty() {
        draft.warn(format!("ignored {}", ignored.join(", ")));
    }
    Ok(draft)
}

fn ignored(root: &Root, has_lines: bool) -> Vec<String> {
    let mut primitives = root.meshes.iter().flat_map(|mesh| &mesh.primitives);
    let features = [
        (has_lines, "lines"),
        (
            primitives.any(|primitive| !primitive.targets.is_empty()),
            "morph targets beyond their default weights",
        ),
        (!root.animations.is_empty(), "animations"),
        (!root.skins.is_empty(), "skins beyond their default pose"),
        (!root.cameras.is_empty(), "cameras"),
        (root.scenes.len() > 1, "the other scenes"),
    ];
    let present =
        features.into_iter().filter(|(is_there, _)| *is_there).map(|(_, name)| name.into());
    let extensions =
        root.extensions_used.iter().filter(|name| !is_known(name) || *name == VARIANTS);
    present.chain(extensions.take(8).map(|name| quote(name))).collect()
}
