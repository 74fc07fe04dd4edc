//! Mesh files: one module for each format, behind one [`read`] and one [`write()`].

mod attributes;
mod colors;
mod csv;
mod disk;
mod draft;
mod gltf;
mod labels;
mod numpy;
mod obj;
mod off;
mod omissions;
mod outlines;
mod ply;
mod polygons;
mod rows;
mod samples;
mod stl;
mod vtu;
mod words;

use std::path::Path;
use std::time::Instant;

pub(crate) use self::csv::spreadsheet_text;
pub(crate) use attributes::ATTRIBUTE_EXTENSIONS;
pub use attributes::{LoadedAttributes, read_attributes};
pub(crate) use disk::{
    archive_entry, extension, replace_file, require_folder, require_regular_file,
};
pub use samples::Sample;

use crate::compute::{Job, Phase, Progress};
use crate::mesh::Mesh;
use crate::{Error, Result, error::refuse};

/// The extensions that [`read`] knows, in any case.
pub const READ_EXTENSIONS: &[&str] = &["obj", "ply", "stl", "off", "gltf", "glb", "npz"];
/// The extensions that [`write()`] knows, in any case.
pub(crate) const WRITE_EXTENSIONS: &[&str] =
    &["ply", "obj", "stl", "off", "glb", "vtu", "npz", "csv"];

/// A mesh fresh from a file.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Loaded {
    /// The mesh, with vertices and faces in the file's order.
    pub mesh: Mesh,
    /// What was ignored or assumed.
    pub warnings: Vec<String>,
}

/// Reads a mesh, in the format that the extension names: one of [`READ_EXTENSIONS`].
///
/// A file that is missing, malformed or too large is an [`Error::File`] that says where.
pub fn read(job: &mut Job, path: &Path) -> Result<Loaded> {
    let start = Instant::now();
    let loaded = read_file(path, job.progress()).map_err(|error| in_file(path, error))?;
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    job.record(Phase::Read, &name, start);
    Ok(loaded)
}

fn contents(path: &Path, progress: &Progress) -> Result<Vec<u8>> {
    match disk::contents(path, progress)? {
        bytes if bytes.trim_ascii().is_empty() => refuse!("the file is empty"),
        bytes => Ok(bytes),
    }
}

fn read_file(path: &Path, progress: &Progress) -> Result<Loaded> {
    let bytes = || contents(path, progress);
    let draft = match extension(path).as_str() {
        "obj" => obj::read(&bytes()?, path, progress),
        "ply" => ply::read(&bytes()?, progress),
        "stl" => stl::read(&bytes()?, progress),
        "off" => off::read(&bytes()?, progress),
        "gltf" | "glb" => gltf::read(&bytes()?, path, progress),
        "npz" => numpy::read_mesh(&bytes()?, progress),
        _ => {
            require_regular_file(path)?;
            refuse!("the extension must be one of .{}", READ_EXTENSIONS.join(", ."))
        }
    };
    draft?.finish(progress)
}

/// Fails as [`write()`] would for this name, so that work need not be done in vain.
pub(crate) fn check_destination(path: &Path) -> Result<()> {
    if !WRITE_EXTENSIONS.contains(&extension(path).as_str()) {
        let path = path.display();
        let valid = WRITE_EXTENSIONS.join(", .");
        return Err(Error::Usage(format!("{path}: the extension must be one of .{valid}")));
    }
    require_folder(path)
}

/// Writes the mesh in the format that the extension names: PLY, OBJ, STL, OFF, GLB, VTU, NPZ or CSV.
/// Any other is an [`Error::Usage`].
///
/// The file appears whole or not at all, in place of any that was there. Gives warnings, which name
/// all that the format cannot hold.
pub fn write(job: &mut Job, path: &Path, mesh: &Mesh) -> Result<Vec<String>> {
    check_destination(path)?;
    for attribute in mesh.attributes() {
        job.host::<u8>(&attribute.id().to_string(), attribute.buffer())?;
    }
    mesh.topology().require_memory(48, "writing the mesh")?;
    job.progress().report("writing", 0, 0)?;
    let mut omissions = omissions::Omissions::new(mesh);
    replace_file(path, |out| match extension(path).as_str() {
        "ply" => ply::write(out, mesh, &mut omissions),
        "obj" => obj::write(out, mesh, path, &mut omissions),
        "stl" => stl::write(out, mesh, &mut omissions),
        "off" => off::write(out, mesh),
        "glb" => gltf::write(out, mesh, &mut omissions),
        "vtu" => vtu::write(out, mesh, &mut omissions),
        "csv" => csv::write(out, mesh, path, &mut omissions),
        _ => numpy::write(out, mesh, &mut omissions),
    })?;
    Ok(omissions.warnings(&extension(path)))
}

fn in_file(path: &Path, error: Error) -> Error {
    match error {
        Error::Invalid(cause) => Error::file(path, cause),
        other => other,
    }
}
