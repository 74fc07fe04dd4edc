//! glTF 2.0 and GLB. Every instance in the default scene is placed, and all become one mesh.

mod builder;
mod data;
mod instances;
mod materials;
mod schema;
mod write;

use std::path::Path;

use builder::Builder;
use data::Data;
use schema::Root;
pub(super) use write::write;

use super::draft::Draft;
use super::words::{decode, quote};
use crate::compute::{Progress, require_memory};
use crate::{Error, Result, error::refuse};

const QUANTIZATION: &str = "KHR_mesh_quantization";

/// Required extensions that start like this leave the geometry as it is read here.
const HARMLESS: [&str; 5] =
    [QUANTIZATION, "KHR_materials_", "KHR_texture_", "EXT_texture_", "KHR_lights_"];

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
    let root: Root = serde_json::from_str(decode(json).trim_end_matches('\0'))
        .map_err(|cause| Error::Invalid(format!("its JSON is not glTF 2: {cause}")))?;
    if !root.asset.version.starts_with("2.") {
        refuse!("it is glTF version {}, and only version 2 is read", quote(&root.asset.version));
    }
    let is_harmless = |name: &str| HARMLESS.iter().any(|start| name.starts_with(start));
    if let Some(name) = root.extensions_required.iter().find(|name| !is_harmless(name)) {
        refuse!(
            "it requires the extension {}, which is not supported: export it without that",
            quote(name)
        );
    }
    let instances = instances::of_default_scene(&root)?;
    instances::check_size(&root, &instances)?;
    let mut builder = Builder::new(&root, Data::new(&root, binary, path, progress));
    for (done, instance) in instances.iter().enumerate() {
        progress.report("placing", done, instances.len())?;
        builder.place(instance)?;
    }
    let ignored = ignored(&root, builder.has_lines);
    let mut draft = builder.finish();
    if !ignored.is_empty() {
        draft.warnings.push(format!("ignored {}", ignored.join(", ")));
    }
    Ok(draft)
}

fn ignored(root: &Root, has_lines: bool) -> Vec<String> {
    let mut primitives = root.meshes.iter().flat_map(|mesh| &mesh.primitives);
    let features = [
        (has_lines, "lines"),
        (primitives.any(|primitive| !primitive.targets.is_empty()), "morph targets"),
        (!root.animations.is_empty(), "animations"),
        (!root.skins.is_empty(), "skins"),
        (!root.cameras.is_empty(), "cameras"),
        (root.scenes.len() > 1, "the other scenes"),
    ];
    let present =
        features.into_iter().filter(|(is_there, _)| *is_there).map(|(_, name)| name.into());
    let extensions = root.extensions_used.iter().filter(|name| *name != QUANTIZATION);
    present.chain(extensions.take(8).map(|name| quote(name))).collect()
}
