//! Compiled kernels on disk. The cache only saves time, so its failures are not errors.

use std::io::Write;
use std::path::{Path, PathBuf};

fn folder() -> Option<PathBuf> {
    Some(directories::BaseDirs::new()?.cache_dir().join("meshlens/kernels"))
}

/// The entry for `key`, unless it is missing or damaged: the driver trusts what it is given.
pub(crate) fn load(key: blake3::Hash) -> Option<Vec<u8>> {
    let entry = std::fs::read(folder()?.join(key.to_hex().as_str())).ok()?;
    let (checksum, image) = entry.split_first_chunk::<{ blake3::OUT_LEN }>()?;
    (blake3::hash(image) == *checksum).then(|| image.to_vec())
}

/// Entries appear by renaming, so another instance never sees half of one.
pub(crate) fn store(key: blake3::Hash, image: &[u8]) -> std::io::Result<()> {
    let folder = folder().ok_or(std::io::ErrorKind::NotFound)?;
    let mut builder = std::fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(&folder)?;
    let mut file = tempfile::NamedTempFile::new_in(&folder)?;
    file.write_all(blake3::hash(image).as_bytes())?;
    file.write_all(image)?;
    file.persist(folder.join(key.to_hex().as_str()))?;
    prune(&folder)
}

/// Every save of a kernel adds an entry, so now and then the older half goes.
fn prune(folder: &Path) -> std::io::Result<()> {
    const MOST_ENTRIES: usize = 1000;
    let mut entries: Vec<_> = folder.read_dir()?.flatten().collect();
    if entries.len() > MOST_ENTRIES {
        entries
            .sort_by_cached_key(|entry| entry.metadata().and_then(|found| found.modified()).ok());
        entries[..MOST_ENTRIES / 2]
            .iter()
            .try_for_each(|entry| std::fs::remove_file(entry.path()))?;
    }
    Ok(())
}
