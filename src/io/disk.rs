//! Reading only what is safe to read, and writing whole or not at all.

use std::fs::File;
use std::io::{self, BufWriter, Read};
use std::path::{Path, PathBuf};

use crate::compute::{Progress, require_memory};
use crate::{Error, Result, error::refuse};

/// Bytes between two reports of progress.
const BLOCK: usize = 16 << 20;

/// The file that `file` means by `name`, which must be on this machine.
pub(super) fn named_by(file: &Path, name: &str) -> Result<PathBuf> {
    let name = name.trim_matches('"').replace('\\', "/");
    if name.contains("://") || name.starts_with("//") {
        refuse!("{} is no local file, and only those are read", super::words::quote(&name));
    }
    Ok(file.with_file_name("").join(name))
}

/// A pipe or device could block or never end.
pub(crate) fn require_regular_file(path: &Path) -> Result<usize> {
    let metadata = std::fs::metadata(path).map_err(|cause| Error::file(path, cause))?;
    if !metadata.is_file() {
        refuse!("this is not a regular file");
    }
    Ok(metadata.len() as usize)
}

pub(super) fn contents(path: &Path, progress: &Progress) -> Result<Vec<u8>> {
    let length = require_regular_file(path)?;
    // For the bytes, and for what is parsed from them.
    require_memory(length / 4 * 9, "reading it")?;
    let mut bytes = Vec::with_capacity(length);
    let failed = |cause| Error::file(path, cause);
    let file = File::open(path).map_err(failed)?;
    // No more than its stated length: some of the system's files state none, and never end.
    let mut file = file.take(length as u64);
    while (&mut file).take(BLOCK as u64).read_to_end(&mut bytes).map_err(failed)? > 0 {
        progress.report("reading", bytes.len(), length)?;
    }
    Ok(bytes)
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
