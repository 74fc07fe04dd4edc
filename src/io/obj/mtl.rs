//! Reading the materials of an OBJ file. Trouble with them is a warning: the geometry is still good.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use glam::{DAffine2, DVec2};

use crate::compute::Progress;
use crate::io::disk::{bounded_contents, named_by};
use crate::io::draft::Draft;
use crate::io::in_file;
use crate::io::labels::Labels;
use crate::io::materials::{ImageFiles, add_material_colors, warn_of_undrawable};
use crate::io::words::{Words, decode, quote};
use crate::mesh::{Definition, Material, TextureMap, Wrap};
use crate::{Error, Result, error::refuse};

/// Real libraries have kilobytes; anything this large was named by mistake.
const MOST_BYTES: usize = 64 << 20;
/// The statements that name an image, apart from those that start with `map_`.
const OTHER_MAPS: [&str; 5] = ["bump", "disp", "decal", "refl", "norm"];

#[derive(Default)]
pub(super) struct MaterialReferences {
    pub libraries: BTreeSet<String>,
    pub used: Labels,
}

impl MaterialReferences {
    /// Adds `face.material`, `face.color`, the materials and their images.
    pub fn add_to(self, draft: &mut Draft, obj: &Path, progress: &Progress) -> Result<()> {
        let Some(of_faces) = self.used.of_polygons(draft.polygons.count()) else { return Ok(()) };
        let (mut images, mut seen) = (ImageFiles::default(), BTreeSet::new());
        for path in self.libraries.iter().flat_map(|names| library_paths(obj, names)) {
            if let Ok(path) = &path
                && !seen.insert(path.canonicalize().unwrap_or(path.clone()))
            {
                continue;
            }
            let read = path.and_then(|path| {
                let mut library = Library { path: &path, draft, images: &mut images, progress };
                library.read(&self.used).map_err(|error| in_file(&path, error))
            });
            match read {
                Ok(()) => {}
                Err(Error::Cancelled) => return Err(Error::Cancelled),
                Err(error) => draft.warn(format!("no material colours: {error}")),
            }
        }
        add_material_colors(draft, &of_faces, None);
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

struct Library<'a> {
    path: &'a Path,
    draft: &'a mut Draft,
    images: &'a mut ImageFiles,
    progress: &'a Progress,
}

impl Library<'_> {
    fn read(&mut self, used: &Labels) -> Result<()> {
        let bytes = bounded_contents(self.path, MOST_BYTES, self.progress)?;
        let text = decode(&bytes);
        let mut words = Words::new(&text, self.progress);
        let mut all = Vec::<(&str, Vec<(&str, &str)>)>::new();
        while let Some(keyword) = words.next_word()? {
            match (words.rest(), all.last_mut()) {
                (name, _) if keyword.eq_ignore_ascii_case("newmtl") => all.push((name, Vec::new())),
                ("", _) | (_, None) => {}
                (rest, Some((_, statements))) => statements.push((keyword, rest)),
            }
        }
        if all.is_empty() {
            refuse!("it holds no materials");
        }
        for (name, statements) in all {
            if let Some(&number) = used.numbers.get(name) {
                let material = self.material(&statements);
                self.draft.materials.by_label.insert(number, material);
            }
        }
        Ok(())
    }

    fn material(&mut self, statements: &[(&str, &str)]) -> Material {
        let (mut material, mut definition) = (Material::default(), Vec::new());
        let (mut from_exponent, mut from_transparency) = (None, None);
        for &(keyword, rest) in statements {
            let lower = keyword.to_ascii_lowercase();
            let mut statement = (format!("{keyword} {rest}"), None);
            let mut map = None;
            if lower.starts_with("map_") && lower != "map_aat"
                || OTHER_MAPS.contains(&lower.as_str())
            {
                let (options, name, placing) = map_options(rest, self.progress);
                if let Some(image) = self.images.read(self.draft, self.path, name, self.progress) {
                    statement = (format!("{keyword} {options}").trim_end().into(), Some(image));
                    map = self.draft.materials.images[image]
                        .is_drawable()
                        .then_some(TextureMap { image, ..placing });
                    if map.is_none() && lower == "map_kd" {
                        warn_of_undrawable(self.draft, name);
                    }
                }
            }
            // A colour may also be given as `spectral` or `xyz`, which leaves the material without one.
            let mut numbers = [0.0; 3];
            let numbers = Words::new(rest, self.progress).numbers(&mut numbers).unwrap_or_default();
            let color = match *numbers {
                [grey] => Some([grey as f32; 3]),
                [red, green, blue] => Some([red, green, blue].map(|part| part as f32)),
                _ => None,
            };
            let color = color.filter(|color| color.iter().all(|part| part.is_finite()));
            match (lower.as_str(), color, map) {
                ("kd", Some(_), _) => material.color = color,
                ("ke", Some(_), _) => material.emission = color,
                ("d", Some([opacity, ..]), _) => material.opacity = Some(opacity),
                ("tr", Some([transparency, ..]), _) => from_transparency = Some(1.0 - transparency),
                ("pr", Some([roughness, ..]), _) => material.roughness = Some(roughness),
                ("pm", Some([metallic, ..]), _) => material.metallic = Some(metallic),
                // The inverse of what Blender writes.
                ("ns", Some([exponent, ..]), _) => {
                    from_exponent = Some(1.0 - (exponent.clamp(0.0, 1000.0) / 1000.0).sqrt());
                }
                ("map_kd", _, Some(_)) => material.color_map = map,
                ("map_ke", _, Some(_)) => material.emission_map = map,
                ("norm", _, Some(_)) => material.normal_map = map,
                _ => material.others.push(quote(keyword)),
            }
            definition.push(statement);
        }
        material.opacity = material.opacity.or(from_transparency);
        material.roughness = material.roughness.or(from_exponent);
        // The format multiplies the two, but exporters put any grey beside a texture, even black.
        material.is_tinted =
            material.color.is_some_and(|[red, green, blue]| red != green || red != blue);
        Material { definition: Some(Definition::Mtl(definition)), ..material }
    }
}

/// The options as they stand, the file's name that follows them, and how they place the image.
fn map_options<'a>(text: &'a str, progress: &Progress) -> (&'a str, &'a str, TextureMap) {
    let split =
        |text: &'a str| text.split_once([' ', '\t']).map(|(word, rest)| (word, rest.trim_start()));
    let (mut rest, mut map) = (text, TextureMap::default());
    let (mut scale, mut offset) = (DVec2::ONE, DVec2::ZERO);
    // The name is never the first of two words that start with a dash, and never nothing.
    while let Some((option, after)) = split(rest).filter(|found| found.0.starts_with('-')) {
        let option = option.to_ascii_lowercase();
        let most = match option.as_str() {
            "-o" | "-s" | "-t" => 3,
            "-mm" => 2,
            "-blendu" | "-blendv" | "-bm" | "-boost" | "-cc" | "-clamp" | "-colorspace"
            | "-imfchan" | "-texres" | "-type" => 1,
            _ => break,
        };
        rest = after;
        for place in 0..most {
            let Some((word, after)) = split(rest) else { break };
            let number = Words::new(word, progress).optional_number().ok().flatten();
            match (option.as_str(), place, number.filter(|number| number.is_finite())) {
                (_, 1.., None) => break,
                ("-s", ..2, Some(number)) => scale[place] = number,
                ("-o", ..2, Some(number)) => offset[place] = number,
                ("-clamp", ..) if word.eq_ignore_ascii_case("on") => map.wrap = [Wrap::Clamp; 2],
                _ => {}
            }
            rest = after;
        }
    }
    map.transform = DAffine2::from_scale_angle_translation(scale, 0.0, offset);
    (text[..text.len() - rest.len()].trim_end(), rest, map)
}
