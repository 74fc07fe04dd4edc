//! What a file says about its faces that is no number.

use std::collections::{BTreeMap, HashSet};

use crate::mesh::{Attribute, Domain, Image, Material, TextureMap};

#[derive(Clone, Debug, Default)]
pub(crate) struct Materials {
    /// For a face attribute such as `material`, what its values from 0 up are called.
    pub names: BTreeMap<String, Vec<String>>,
    /// By the value of `face.material`.
    pub by_label: BTreeMap<i32, Material>,
    /// Those that the materials refer to.
    pub images: Vec<Image>,
}

impl Materials {
    /// The textures that are drawn.
    pub fn color_maps(&self) -> impl Iterator<Item = &TextureMap> {
        self.by_label.values().flat_map(|material| &material.color_map)
    }

    /// Takes over what `other` says of the labels of a face attribute, of which this mesh uses so many.
    /// Gives the number by which the other's labels must be raised.
    pub fn append(&mut self, other: &Self, attribute: &str, used: usize) -> usize {
        let is_material = attribute == "material";
        let last = self.by_label.keys().last().filter(|_| is_material);
        let named = self.names.get(attribute).map_or(0, Vec::len);
        let raise = used.max(named).max(last.map_or(0, |&label| (label + 1).max(0) as usize));
        if let Some(theirs) = other.names.get(attribute) {
            let names = self.names.entry(attribute.into()).or_default();
            let taken: HashSet<_> = names.iter().filter(|name| !name.is_empty()).cloned().collect();
            // OBJ files know materials and groups by their names alone.
            let distinct = |(at, name): (usize, &String)| match taken.contains(name) {
                true => format!("{name}_{}", raise + at),
                false => name.clone(),
            };
            names.resize(raise, String::new());
            names.extend(theirs.iter().enumerate().map(distinct));
        }
        if is_material {
            for (label, material) in other.by_label.range(0..) {
                let moved = material.clone().with_images_from(self.images.len());
                self.by_label.insert(label.saturating_add(raise as i32), moved);
            }
            self.images.extend(other.images.iter().cloned());
        }
        raise
    }

    pub fn name_of(&self, attribute: &Attribute, value: f64) -> Option<&str> {
        let names = self
            .names
            .get(attribute.name())
            .filter(|_| attribute.domain() == Domain::Face && value >= 0.0)?;
        names.get(value as usize).map(String::as_str).filter(|name| !name.is_empty())
    }
}
