//! Mesh files: one module for each format, behind one [`read`] and one [`write()`].

mod animation;
mod attributes;
mod colors;
mod csv;
mod disk;
mod draft;
mod frames;
mod gltf;
mod labels;
mod materials;
mod numpy;
mod obj;
mod off;
mod omissions;
mod outlines;
mod ply;
mod polygons;
mod rows;
mod samples;
mod saving;
mod stl;
mod vtu;
mod words;

use std::path::Path;
use std::time::Instant;

pub(crate) use self::csv::spreadsheet_text;
pub(crate) use animation::{ANIMATION_EXTENSIONS, write_animation};
pub(crate) use attributes::{ATTRIBUTE_EXTENSIONS, attribute_file, parse_attributes};
pub use attributes::{LoadedAttributes, read_attributes};
pub(crate) use disk::{FileVersion, archive_entry, extension, require_regular_file};
pub(crate) use frames::{FrameFiles, FramePaths};
pub(crate) use numpy::{NpyArray, Stack};
pub use samples::Sample;
pub(crate) use saving::{clean_up_on_interrupt, replace_file, require_writable};

use crate::compute::{Job, Phase, Progress};
use crate::edit::Selection;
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
    /// Of the file as it was read.
    pub(crate) version: Option<FileVersion>,
    /// All frames, if the mesh is the first of several.
    pub(crate) stack: Option<Stack>,
}

/// Reads a mesh, in the format that the extension names: one of [`READ_EXTENSIONS`]. Of an NPZ file
/// that holds several frames, this gives the first.
///
/// A file that is missing, malformed or too large is an [`Error::File`] that says where.
pub fn read(job: &mut Job, path: &Path) -> Result<Loaded> {
    let start = Instant::now();
    let loaded = read_file(path, job.progress()).map_err(|error| in_file(path, error))?;
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    job.record(Phase::Read, &name, start);
    Ok(loaded)
}

fn contents(path: &Path, progress: &Progress) -> Result<(Vec<u8>, FileVersion)> {
    match disk::contents(path, progress)? {
        (bytes, _) if bytes.trim_ascii().is_empty() => refuse!("the file is empty"),
        found => Ok(found),
    }
}

fn read_file(path: &Path, progress: &Progress) -> Result<Loaded> {
    let read: fn(&[u8], &Path, &Progress) -> Result<draft::Draft> = match extension(path).as_str() {
        "obj" => obj::read,
        "ply" => ply::read,
        "stl" => |bytes, _, progress| stl::read(bytes, progress),
        "off" => |bytes, _, progress| off::read(bytes, progress),
        "gltf" | "glb" => gltf::read,
        "npz" => |bytes, _, progress| numpy::read_mesh(bytes, progress),
        _ => {
            require_regular_file(path)?;
            refuse!("the extension must be one of .{}", READ_EXTENSIONS.join(", ."))
        }
    };
    let (bytes, version) = contents(path, progress)?;
    let draft = read(&bytes, path, progress)?;
    drop(bytes);
    Ok(Loaded { version: Some(version), ..draft.finish(progress)? })
}

/// Fails as [`write()`] would for this name, so that work need not be done in vain.
pub(crate) fn check_destination(path: &Path) -> Result<()> {
    if !WRITE_EXTENSIONS.contains(&extension(path).as_str()) {
        let path = path.display();
        let valid = WRITE_EXTENSIONS.join(", .");
        return Err(Error::Usage(format!("{path}: the extension must be one of .{valid}")));
    }
    require_writable(path)
}

/// Writes the mesh in the format that the extension names: PLY, OBJ, STL, OFF, GLB, VTU, NPZ or CSV.
/// Any other is an [`Error::Usage`].
///
/// The file and its side files appear together or not at all, in place of any that were there, unless
/// those are read-only. Gives warnings, which name all that was left out. That includes the selection,
/// which would narrow every later operator on the file: [`write_with_selection`] keeps it.
///
/// Normals are written as they are, except in STL. After moving vertices, run `refit_normals`.
pub fn write(job: &mut Job, path: &Path, mesh: &Mesh) -> Result<Vec<String>> {
    // A table is no mesh, and cannot be opened as one.
    if Selection::attribute(mesh).is_none() || extension(path) == "csv" {
        return write_with_selection(job, path, mesh);
    }
    let mut warnings = write_with_selection(job, path, &Selection::removed_from(mesh)?)?;
    warnings.push(
        "the selection is left out; `--with-selection`, or that switch in the File menu, keeps it"
            .into(),
    );
    Ok(warnings)
}

/// As [`write()`], but with the selection among the attributes.
pub fn write_with_selection(job: &mut Job, path: &Path, mesh: &Mesh) -> Result<Vec<String>> {
    check_destination(path)?;
    for attribute in mesh.attributes() {
        job.host::<u8>(&attribute.id().to_string(), attribute.buffer())?;
    }
    job.host::<u8>("faces", mesh.topology().corners())?;
    mesh.topology().require_memory(48, "writing the mesh")?;
    job.progress().report("writing", 0, 0)?;
    let mut omissions = omissions::Omissions::new(mesh);
    saving::replace_files(path, |out, side_files| match extension(path).as_str() {
        "ply" => ply::write(out, mesh, side_files, &mut omissions),
        "obj" => obj::write(out, mesh, side_files, &mut omissions),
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
