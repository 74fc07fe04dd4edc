//! The materials of an OBJ file. Trouble with them is a warning: the geometry is still good.

use std::collections::{BTreeSet, HashMap};
use std::fmt::Write;
use std::path::{Path, PathBuf};

use super::colors::PLAIN;
use super::draft::Draft;
use super::words::{Words, decode, quote};
use crate::compute::Progress;
use crate::mesh::{Attribute, Domain};
use crate::{Error, Result, error::refuse};

/// Real libraries have kilobytes; anything this large was named by mistake.
const MOST_BYTES: usize = 64 << 20;

#[derive(Default)]
pub(super) struct Materials {
    libraries: BTreeSet<String>,
    /// Numbered in order of first use.
    numbers: HashMap<String, i32>,
    /// The polygon from which each `usemtl` holds, and its material.
    switches: Vec<(usize, i32)>,
}

impl Materials {
    pub fn add_library(&mut self, names: &str) {
        self.libraries.insert(names.replace('\\', "/"));
    }

    pub fn switch(&mut self, name: &str, first_polygon: usize) {
        let next = self.numbers.len() as i32;
        self.switches.push((first_polygon, *self.numbers.entry(name.into()).or_insert(next)));
    }

    /// Adds `face.material`, which is -1 before the first `usemtl`, and `face.color`.
    pub fn add_to(self, draft: &mut Draft, obj: &Path, progress: &Progress) -> Result<()> {
        let polygons = draft.polygons.count();
        if self.switches.is_empty() || polygons == 0 {
            return Ok(());
        }
        let mut colors = vec![None; self.numbers.len()];
        let paths = self.libraries.iter().flat_map(|names| library_paths(obj, names));
        for path in paths.collect::<BTreeSet<_>>() {
            match read_library(&path, progress).map_err(|error| super::in_file(&path, error)) {
                Ok(library) if library.is_empty() => {
                    draft.warnings.push(format!("{} holds no materials", path.display()));
                }
                Ok(library) => self.take_colors(library, &mut colors, &mut draft.warnings),
                Err(Error::Cancelled) => return Err(Error::Cancelled),
                Err(error) => draft.warnings.push(format!("no material colours from {error}")),
            }
        }

        let (mut materials, mut current) = (Vec::with_capacity(polygons), -1);
        for (first, material) in self.switches.into_iter().chain([(polygons, -1)]) {
            materials.resize(first, std::mem::replace(&mut current, material));
        }
        if colors.iter().any(Option::is_some) {
            let color = |&material: &i32| *colors.get(usize::try_from(material).ok()?)?;
            let colors: Vec<_> = materials.iter().map(color).collect();
            match colors.iter().filter(|color| color.is_none()).count() {
                0 => {}
                n => {
                    draft.warnings.push(format!("{n} faces have no material colour, and got grey"))
                }
            }
            let colors = colors.into_iter().map(|color| color.unwrap_or(PLAIN)).collect();
            draft.attributes.push(Attribute::new::<[f32; 3]>(Domain::Face, "color", colors));
        }
        draft.attributes.push(Attribute::new(Domain::Face, "material", materials));
        Ok(())
    }

    fn take_colors(
        &self,
        library: Vec<tobj::Material>,
        colors: &mut [Option<[f32; 3]>],
        warnings: &mut Vec<String>,
    ) {
        let mut textures = Vec::new();
        for material in library {
            if let Some(&number) = self.numbers.get(&material.name) {
                colors[number as usize] = material.diffuse;
                textures.extend(material.diffuse_texture);
            }
        }
        if let Some(first) = textures.first() {
            warnings.push(format!("textures are not shown, such as {}", quote(first)));
        }
    }
}

/// `mtllib` separates names by blanks, but exporters also write one name that has blanks in it.
fn library_paths(obj: &Path, names: &str) -> Vec<PathBuf> {
    let beside = |name: &str| obj.with_file_name("").join(name.trim_matches('"'));
    let parts: Vec<_> = names.split_whitespace().map(beside).collect();
    let is_list = !beside(names).is_file() && parts.iter().any(|part| part.is_file());
    if is_list { parts } else { vec![beside(names)] }
}

/// tobj is given only the statements that are used, in their plainest spelling: it panics on
/// `Kd 0.5`, and refuses a whole library for one odd line.
fn read_library(path: &Path, progress: &Progress) -> Result<Vec<tobj::Material>> {
    if super::require_regular_file(path)? > MOST_BYTES {
        refuse!("it is larger than the limit of {} MiB", MOST_BYTES >> 20);
    }
    let bytes = super::contents(path, progress)?;
    let text = decode(&bytes);
    let (mut words, mut plain) = (Words::new(&text, progress), String::new());
    while let Some(keyword) = words.next_word()? {
        _ = match keyword.to_ascii_lowercase().as_str() {
            "newmtl" => writeln!(plain, "newmtl {}", words.rest()),
            "map_kd" if !words.is_at_line_end() => writeln!(plain, "map_Kd {}", words.rest()),
            "kd" => match *words.numbers(&mut [0.0; 3])? {
                [grey] => writeln!(plain, "Kd {grey} {grey} {grey}"),
                [red, green, blue] => writeln!(plain, "Kd {red} {green} {blue}"),
                _ => return Err(words.fault("Kd needs one number or three")),
            },
            _ => Ok(()),
        };
        words.rest();
    }
    let library = tobj::load_mtl_buf(&mut plain.as_bytes());
    library.map(|(materials, _)| materials).map_err(|cause| Error::file(path, cause))
}
