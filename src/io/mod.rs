//! Mesh files: one module for each format, behind one [`read`] and one [`write`].

mod colors;
mod draft;
mod mtl;
mod npz;
mod obj;
mod off;
mod ply;
mod polygons;
mod samples;
mod stl;
mod words;

use std::fs::File;
use std::io::{self, BufWriter, Read};
use std::path::Path;
use std::time::Instant;

pub use samples::Sample;

use crate::compute::{Job, Phase, Progress};
use crate::mesh::{Mesh, Query};
use crate::{Error, Result, error::refuse};

/// The extensions that [`read`] knows, in any case.
pub const READ_EXTENSIONS: &[&str] = &["obj", "ply", "stl", "off"];
/// The extensions that [`write`] knows, in any case.
pub const WRITE_EXTENSIONS: &[&str] = &["ply", "npz"];

/// Bytes between two reports of progress.
const BLOCK: usize = 16 << 20;

/// A mesh fresh from a file.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Loaded {
    /// The mesh, with vertices and faces in the file's order.
    pub mesh: Mesh,
    /// What was ignored or assumed.
    pub warnings: Vec<String>,
}

/// Reads a mesh, in the format that the extension names.
pub fn read(job: &mut Job, path: &Path) -> Result<Loaded> {
    let start = Instant::now();
    let loaded = read_file(path, job.progress()).map_err(|error| in_file(path, error))?;
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    job.record(Phase::Read, &name, start);
    Ok(loaded)
}

fn read_file(path: &Path, progress: &Progress) -> Result<Loaded> {
    let bytes = || match contents(path, progress)? {
        bytes if bytes.trim_ascii().is_empty() => refuse!("the file is empty"),
        bytes => Ok(bytes),
    };
    let draft = match extension(path).as_str() {
        "obj" => obj::read(&bytes()?, path, progress),
        "ply" => ply::read(&bytes()?, progress),
        "stl" => stl::read(&bytes()?, progress),
        "off" => off::read(&bytes()?, progress),
        _ => {
            require_regular_file(path)?;
            refuse!("the extension must be one of .{}", READ_EXTENSIONS.join(", ."))
        }
    };
    draft?.finish(progress)
}

/// A pipe or device could block or never end.
pub(crate) fn require_regular_file(path: &Path) -> Result<usize> {
    let metadata = std::fs::metadata(path).map_err(|cause| Error::file(path, cause))?;
    if !metadata.is_file() {
        refuse!("this is not a regular file");
    }
    Ok(metadata.len() as usize)
}

fn contents(path: &Path, progress: &Progress) -> Result<Vec<u8>> {
    let (length, mut bytes) = (require_regular_file(path)?, Vec::new());
    if bytes.try_reserve_exact(length).is_err() {
        refuse!("its {length} bytes do not fit in memory");
    }
    let failed = |cause| Error::file(path, cause);
    let file = File::open(path).map_err(failed)?;
    while (&file).take(BLOCK as u64).read_to_end(&mut bytes).map_err(failed)? > 0 {
        progress.report("reading", bytes.len(), length)?;
    }
    Ok(bytes)
}

/// Fails as [`write`] would for this name, so that work need not be done in vain.
pub fn check_destination(path: &Path) -> Result<()> {
    if !WRITE_EXTENSIONS.contains(&extension(path).as_str()) {
        let (path, valid) = (path.display(), WRITE_EXTENSIONS.join(", ."));
        return Err(Error::Usage(format!("{path}: the extension must be one of .{valid}")));
    }
    require_folder(path)
}

/// Writes the mesh with every attribute, in the format that the extension names, and returns
/// warnings. The file appears whole or not at all.
pub fn write(job: &mut Job, path: &Path, mesh: &Mesh) -> Result<Vec<String>> {
    check_destination(path)?;
    for attribute in mesh.attributes() {
        job.host::<u8>(&attribute.id().to_string(), attribute.buffer())?;
    }
    let is_npz = extension(path) == "npz";
    if is_npz {
        mesh.topology().prepare(job, Query::EV)?;
    }
    job.progress().report("writing", 0, 0)?;
    replace_file(path, |out| if is_npz { npz::write(out, mesh) } else { ply::write(out, mesh) })
}

/// Writes beside `path` and renames, so that a full disk or a kill leaves the old file whole.
pub(crate) fn replace_file<T>(
    path: &Path,
    fill: impl FnOnce(&mut BufWriter<&File>) -> io::Result<T>,
) -> Result<T> {
    require_folder(path)?;
    let attempt = || {
        // A link keeps pointing at its file, and the file keeps its permissions.
        let target = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        let create = |name: &Path| File::create_new(name);
        let file = tempfile::Builder::new().make_in(folder_of(&target), create)?;
        if let Ok(old) = target.metadata() {
            file.as_file().set_permissions(old.permissions())?;
        }
        let mut out = BufWriter::with_capacity(1 << 20, file.as_file());
        let result = fill(&mut out)?;
        out.into_inner()?.sync_data()?;
        file.persist(&target)?;
        Ok::<_, io::Error>(result)
    };
    attempt().map_err(|cause| Error::file(path, cause))
}

/// For an entry of a ZIP archive that is written as it is.
pub(crate) fn archive_entry(bytes: usize) -> zip::write::SimpleFileOptions {
    let options = zip::write::SimpleFileOptions::default();
    options.compression_method(zip::CompressionMethod::Stored).large_file(bytes >= 1 << 31)
}

pub(crate) fn require_folder(path: &Path) -> Result<()> {
    match folder_of(path) {
        folder if folder.is_dir() => Ok(()),
        folder => Err(Error::file(path, format!("there is no folder {}", folder.display()))),
    }
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

pub(crate) fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

fn in_file(path: &Path, error: Error) -> Error {
    match error {
        Error::Invalid(cause) => Error::file(path, cause),
        other => other,
    }
}
