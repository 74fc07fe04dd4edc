//! The folder in which a user keeps kernels.

use std::path::{Path, PathBuf};

/// A folder whose `.cu` files count as operators. Listing them runs none.
#[derive(Clone, Debug)]
pub struct KernelFolder(PathBuf);

impl KernelFolder {
    /// It need not exist.
    pub fn new(path: impl Into<PathBuf>) -> Self {
        Self(path.into())
    }

    /// The one that `MESHLENS_KERNELS` names, or else `meshlens/kernels` among the user's settings.
    pub fn personal() -> Self {
        let named = std::env::var_os("MESHLENS_KERNELS").filter(|path| !path.is_empty());
        let settings =
            directories::BaseDirs::new().map(|dirs| dirs.config_dir().join("meshlens/kernels"));
        Self(named.map(PathBuf::from).or(settings).unwrap_or_default())
    }

    /// Where it is.
    pub fn path(&self) -> &Path {
        &self.0
    }

    /// The name and path of each kernel, by name. Hidden files, such as editors leave, are skipped.
    pub fn kernels(&self) -> Vec<(String, PathBuf)> {
        let paths = self.0.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
        let named = |path: PathBuf| Some((path.file_stem()?.to_str()?.to_owned(), path));
        let mut found: Vec<_> =
            paths.filter(|path| crate::io::extension(path) == "cu").filter_map(named).collect();
        found.retain(|(name, _)| !name.starts_with('.'));
        found.sort();
        found
    }
}
