//! Finding the files that a file names, and reading only what is safe to read.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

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
    // Side files lie beside the real file, but a store of links keeps them beside the link.
    let folders = [file.canonicalize().ok().filter(|_| file.is_symlink()), Some(file.to_owned())];
    let mut folders = folders.into_iter().flatten().map(|file| file.with_file_name(""));
    let found = folders.find_map(|folder| in_any_case(folder, name.as_ref()));
    Ok(found.unwrap_or_else(|| file.with_file_name("").join(name)))
}

/// Windows and macOS find a file whatever the case of its letters, and exporters there rely on it.
fn in_any_case(folder: PathBuf, name: &Path) -> Option<PathBuf> {
    name.iter().try_fold(folder, |folder, part| {
        if folder.join(part).exists() {
            return Some(folder.join(part));
        }
        let wanted = part.to_string_lossy().to_lowercase();
        let names = folder.join(".").read_dir().ok()?.flatten().map(|entry| entry.file_name());
        Some(
            folder
                .join(names.filter(|name| name.to_string_lossy().to_lowercase() == wanted).min()?),
        )
    })
}

/// Tells one content of a file from the next: its length, and when it was made and last changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FileVersion(u64, [Option<SystemTime>; 2]);

impl FileVersion {
    /// `None` if there is no such file.
    pub fn of(path: &Path) -> Option<Self> {
        path.metadata().ok().as_ref().map(Self::from)
    }
}

impl From<&std::fs::Metadata> for FileVersion {
    fn from(found: &std::fs::Metadata) -> Self {
        Self(found.len(), [found.created().ok(), found.modified().ok()])
    }
}

/// A pipe or device could block or never end.
pub(crate) fn require_regular_file(path: &Path) -> Result<usize> {
    let metadata = std::fs::metadata(path).map_err(|cause| Error::file(path, cause))?;
    if !metadata.is_file() {
        refuse!("this is not a regular file");
    }
    Ok(metadata.len() as usize)
}

pub(super) fn bounded_contents(path: &Path, most: usize, progress: &Progress) -> Result<Vec<u8>> {
    if require_regular_file(path)? > most {
        refuse!("it is larger than the limit of {} MiB", most >> 20);
    }
    Ok(contents(path, progress)?.0)
}

pub(super) fn contents(path: &Path, progress: &Progress) -> Result<(Vec<u8>, FileVersion)> {
    // For the bytes, and for what is parsed from them.
    require_memory(require_regular_file(path)? / 4 * 9, "reading it")?;
    let failed = |cause| Error::file(path, cause);
    let file = File::open(path).map_err(failed)?;
    let version = || file.metadata().map(|found| FileVersion::from(&found)).map_err(failed);
    let before @ FileVersion(length, _) = version()?;
    let mut bytes = Vec::with_capacity(length as usize);
    // No more than its stated length: some of the system's files state none, and never end.
    let mut rest = (&file).take(length);
    while (&mut rest).take(BLOCK as u64).read_to_end(&mut bytes).map_err(failed)? > 0 {
        progress.report("reading", bytes.len(), length as usize)?;
    }
    if version()? != before {
        refuse!("another program wrote to it while it was being read");
    }
    Ok((bytes, before))
}

/// For an entry of a ZIP archive that is written as it is.
pub(crate) fn archive_entry(bytes: usize) -> zip::write::SimpleFileOptions {
    let options = zip::write::SimpleFileOptions::default();
    options.compression_method(zip::CompressionMethod::Stored).large_file(bytes >= 1 << 31)
}

pub(crate) fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}
