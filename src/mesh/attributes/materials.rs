//! What a file says about its faces that is no number.

use std::collections::BTreeMap;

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

    pub fn name_of(&self, attribute: &Attribute, value: f64) -> Option<&str> {
        let names = self
            .names
            .get(attribute.name())
            .filter(|_| attribute.domain() == Domain::Face && value >= 0.0)?;
        names.get(value as usize).map(String::as_str).filter(|name| !name.is_empty())
    }
}
