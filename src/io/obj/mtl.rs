//! The materials of an OBJ file. Trouble with them is a warning: the geometry is still good.

use std::collections::{BTreeSet, HashMap};
use std::fmt::Write;
use std::path::{Path, PathBuf};

use crate::compute::{Buffer, Progress};
use crate::io::disk::{contents, named_by, require_regular_file};
use crate::io::draft::Draft;
use crate::io::in_file;
use crate::io::labels::{Labels, add_material_colors, texture};
use crate::io::words::{Words, decode};
use crate::{Error, Result, error::refuse};

/// Real libraries have kilobytes; anything this large was named by mistake.
const MOST_BYTES: usize = 64 << 20;
const MOST_TEXTURE_BYTES: usize = 512 << 20;

#[derive(Default)]
pub(super) struct Materials {
    pub libraries: BTreeSet<String>,
    pub used: Labels,
}

impl Materials {
    /// Adds `face.material`, `face.color` and the textures.
    pub fn add_to(self, draft: &mut Draft, obj: &Path, progress: &Progress) -> Result<()> {
        let Some(materials) = self.used.of_polygons(draft.polygons.count()) else { return Ok(()) };
        let mut colors = vec![None; self.used.numbers.len()];
        let mut images = HashMap::new();
        let mut seen = BTreeSet::new();
        for path in self.libraries.iter().flat_map(|names| library_paths(obj, names)) {
            if let Ok(path) = &path
                && !seen.insert(path.canonicalize().unwrap_or(path.clone()))
            {
                continue;
            }
            let library = path.and_then(|path| {
                Ok((read_library(&path, progress).map_err(|error| in_file(&path, error))?, path))
            });
            let (library, path) = match library {
                Ok(found) => found,
                Err(Error::Cancelled) => return Err(Error::Cancelled),
                Err(error) => {
                    draft.warnings.push(format!("no material colours: {error}"));
                    continue;
                }
            };
            for material in library {
                let Some(&number) = self.used.numbers.get(&material.name) else { continue };
                colors[number as usize] = material.diffuse;
                if let Some(name) = material.diffuse_texture
                    && let Some(image) = read_texture(&path, &name, &mut images, draft, progress)
                {
                    draft.dressing.textures.insert(number, image);
                }
            }
        }
        add_material_colors(draft, &materials, &colors);
        self.used.add_to(draft, "material");
        Ok(())
    }
}

/// `mtllib` separates names by blanks, but exporters also write one name that has blanks in it.
fn library_paths(obj: &Path, names: &str) -> Vec<Result<PathBuf>> {
    let exists = |name: &str| named_by(obj, name).is_ok_and(|path| path.is_file());
    let is_list = !exists(names) && names.split_whitespace().any(exists);
    let names = if is_list { names.split_whitespace().collect() } else { vec![names] };
    names.into_iter().map(|name| named_by(obj, name)).collect()
}

/// Options come before the name, which may have blanks, or be a path of the exporter's machine.
fn read_texture(
    library: &Path,
    words: &str,
    known: &mut HashMap<PathBuf, Option<Buffer>>,
    draft: &mut Draft,
    progress: &Progress,
) -> Option<Buffer> {
    let tails = words
        .match_indices(' ')
        .take(32)
        .map(|(at, _)| &words[at + 1..])
        .filter(|_| words.starts_with('-'));
    let names = [words].into_iter().chain(tails).chain(words.rsplit(['/', '\\']).next());
    let found = names.filter_map(|name| named_by(library, name).ok()).find(|path| path.is_file());
    let path = found.and_then(|path| path.canonicalize().ok()).unwrap_or(words.into());
    let read = |path: &PathBuf| {
        let bytes = named_by(library, &path.to_string_lossy())
            .and_then(|path| bounded_contents(&path, MOST_TEXTURE_BYTES, progress));
        let image = bytes.and_then(texture).map_err(|error| in_file(path, error));
        if words.starts_with('-') {
            draft.warnings.push(format!("ignored the options of the texture {}", path.display()));
        }
        image.map_err(|error| draft.warnings.push(format!("a texture is not shown: {error}"))).ok()
    };
    known.entry(path).or_insert_with_key(read).clone()
}

fn bounded_contents(path: &Path, most: usize, progress: &Progress) -> Result<Vec<u8>> {
    if require_regular_file(path)? > most {
        refuse!("it is larger than the limit of {} MiB", most >> 20);
    }
    contents(path, progress)
}

/// tobj is given only the statements that are used, in their plainest spelling: it panics on
/// `Kd 0.5`, and refuses a whole library for one odd line.
fn read_library(path: &Path, progress: &Progress) -> Result<Vec<tobj::Material>> {
    let bytes = bounded_contents(path, MOST_BYTES, progress)?;
    let text = decode(&bytes);
    let mut words = Words::new(&text, progress);
    let mut plain = String::new();
    while let Some(keyword) = words.next_word()? {
        _ = match keyword.to_ascii_lowercase().as_str() {
            "newmtl" => writeln!(plain, "newmtl {}", words.rest()),
            "map_kd" if !words.is_at_line_end() => writeln!(plain, "map_Kd {}", words.rest()),
            // A colour may also be given as `spectral` or `xyz`, which leaves the material without one.
            "kd" => match words.numbers(&mut [0.0; 3]) {
                Ok(&[grey]) => writeln!(plain, "Kd {grey} {grey} {grey}"),
                Ok(&[red, green, blue]) => writeln!(plain, "Kd {red} {green} {blue}"),
                _ => Ok(()),
            },
            _ => Ok(()),
        };
        words.rest();
    }
    match tobj::load_mtl_buf(&mut plain.as_bytes()).map_err(|cause| Error::file(path, cause))?.0 {
        materials if materials.is_empty() => refuse!("it holds no materials"),
        materials => Ok(materials),
    }
}
