//! What a file says about its faces that is no number.

use std::collections::BTreeMap;

use super::{Attribute, Domain};
use crate::compute::Buffer;

#[derive(Clone, Debug, Default)]
pub(crate) struct Dressing {
    /// For a face attribute such as `material`, what its values from 0 up are called.
    pub names: BTreeMap<String, Vec<String>>,
    /// By the value of `face.material`: a PNG or JPEG file.
    pub textures: BTreeMap<i32, Buffer>,
}

impl Dressing {
    pub fn name_of(&self, attribute: &Attribute, value: f64) -> Option<&str> {
        let names = self
            .names
            .get(attribute.name())
            .filter(|_| attribute.domain() == Domain::Face && value >= 0.0)?;
        names.get(value as usize).map(String::as_str).filter(|name| !name.is_empty())
    }
}
