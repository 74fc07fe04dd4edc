//! The files of a sequence: those that a folder or a pattern stands for, and those to write it to.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::{READ_EXTENSIONS, extension};
use crate::{Error, Result};

/// What stands for a frame's number in the path of an output.
const PLACEHOLDER: &str = "{frame}";

/// A folder of meshes, or a pattern such as `frame_*.ply`.
#[derive(Clone, Debug)]
pub(crate) struct FrameFiles {
    /// As the user gave it.
    path: PathBuf,
    pattern: String,
    is_folder: bool,
}

impl FrameFiles {
    /// A file's own name goes before any pattern that it could be.
    pub fn of(path: &Path) -> Option<Self> {
        let is_folder = path.is_dir();
        let is_pattern = !path.exists() && path.to_str()?.contains(['*', '?', '[']);
        // Whatever part of it exists is meant as it is, even with brackets in its name.
        let whole = std::path::absolute(path).ok().filter(|_| is_folder || is_pattern)?;
        let folder = whole.ancestors().find(|folder| folder.is_dir())?;
        let rest = if is_folder { "*".as_ref() } else { whole.strip_prefix(folder).ok()? };
        let pattern = Path::new(&glob::Pattern::escape(folder.to_str()?)).join(rest);
        Some(Self { path: path.into(), pattern: pattern.to_str()?.into(), is_folder })
    }

    /// The mesh files that there are now, in natural order: `frame_9` comes before `frame_10`.
    pub fn list(&self) -> Result<Vec<PathBuf>> {
        let refusal = |cause: String| Error::file(&self.path, cause);
        let options =
            glob::MatchOptions { require_literal_leading_dot: true, ..glob::MatchOptions::new() };
        let found = glob::glob_with(&self.pattern, options);
        let found = found.map_err(|cause| refusal(format!("this is no pattern: {}", cause.msg)))?;
        let is_mesh =
            |path: &PathBuf| READ_EXTENSIONS.contains(&&*extension(path)) && !path.is_dir();
        let mut files: Vec<_> = found.flatten().filter(is_mesh).collect();
        alphanumeric_sort::sort_path_slice(&mut files);
        let kinds =
            Vec::from_iter(files.iter().map(|file| extension(file)).collect::<BTreeSet<_>>());
        match &kinds[..] {
            [] if self.is_folder => Err(refusal("this folder holds no mesh file".into())),
            [] => {
                Err(refusal("there is no such file, and no mesh file fits it as a pattern".into()))
            }
            [kind, _, ..] if self.is_folder => Err(refusal(format!(
                "this folder holds .{} files: choose its frames with a pattern, such as '{}'",
                kinds.join(" and ."),
                self.path.join(format!("*.{kind}")).display()
            ))),
            _ => Ok(files),
        }
    }
}

/// Where each frame of a sequence is written.
pub(crate) struct FramePaths {
    pattern: String,
    digits: usize,
}

impl FramePaths {
    pub fn is_pattern(path: &Path) -> bool {
        path.to_str().is_some_and(|text| text.contains(PLACEHOLDER))
    }

    /// For so many frames, which are read from `inputs`.
    pub fn new(path: &Path, count: usize, inputs: &[PathBuf]) -> Result<Self> {
        let Some(pattern) = path.to_str().filter(|_| Self::is_pattern(path)) else {
            let (stem, kind) = (path.file_stem().unwrap_or_default().display(), extension(path));
            return Err(Error::Usage(format!(
                "{}: each frame of a sequence needs a file, so put {PLACEHOLDER} in the name, as in \
                 '{stem}_{PLACEHOLDER}.{kind}'",
                path.display()
            )));
        };
        let digits = count.saturating_sub(1).to_string().len();
        let paths = Self { pattern: pattern.into(), digits };
        let inputs: BTreeSet<_> = inputs.iter().flat_map(|file| file.canonicalize()).collect();
        let is_input =
            |path: &PathBuf| path.canonicalize().is_ok_and(|path| inputs.contains(&path));
        match (0..count).map(|frame| paths.of(frame)).find(is_input) {
            Some(path) => {
                Err(Error::file(&path, "nothing was written, as this is one of the frames"))
            }
            None => Ok(paths),
        }
    }

    /// Numbers count from 0, and all have as many digits.
    pub fn of(&self, frame: usize) -> PathBuf {
        self.pattern.replace(PLACEHOLDER, &format!("{frame:0width$}", width = self.digits)).into()
    }
}
