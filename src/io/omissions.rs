//! What a writer has not written. It starts as everything, so that nothing can be lost unsaid.

use crate::compute::ValueType;
use crate::mesh::{Attribute, Domain, Mesh};

pub(super) struct Omissions<'a> {
    attributes: Vec<&'a Attribute>,
    pub macros: Vec<String>,
    pub has_names: bool,
    pub has_textures: bool,
    pub notes: Vec<String>,
}

impl<'a> Omissions<'a> {
    pub fn new(mesh: &'a Mesh) -> Self {
        // Polygons are written as such, or said to be triangles.
        let is_values = |found: &&Attribute| {
            mesh.polygons().is_none() || (found.domain(), found.name()) != (Domain::Face, "polygon")
        };
        Self {
            attributes: mesh.attributes()[1..].iter().filter(is_values).collect(),
            macros: mesh.macros().iter().map(|found| format!("macro.{}", found.name())).collect(),
            has_names: !mesh.dressing().names.is_empty(),
            has_textures: !mesh.dressing().textures.is_empty(),
            notes: Vec::new(),
        }
    }

    /// Those that pass, which the caller must write.
    pub fn take_all(&mut self, test: impl Fn(&Attribute) -> bool) -> Vec<&'a Attribute> {
        self.attributes.extract_if(.., |found| test(found)).collect()
    }

    /// The one of this name and type in the first of the domains that has any.
    pub fn take(
        &mut self,
        domains: &[Domain],
        name: &str,
        value_type: ValueType,
    ) -> Option<&'a Attribute> {
        domains.iter().find_map(|&domain| {
            self.take_all(|found| {
                (found.domain(), found.name(), found.value_type()) == (domain, name, value_type)
            })
            .pop()
        })
    }

    pub fn warnings(mut self, extension: &str) -> Vec<String> {
        let mut left: Vec<_> = self
            .attributes
            .iter()
            .map(|found| found.id().to_string().escape_debug().to_string())
            .collect();
        left.append(&mut self.macros);
        left.extend(self.has_names.then(|| "the names of groups and materials".into()));
        left.extend(self.has_textures.then(|| "the textures".into()));
        let format = extension.to_uppercase();
        if !left.is_empty() {
            let left = left.join(", ");
            self.notes
                .push(format!("this {format} file cannot hold {left}; a scene holds everything"));
        }
        self.notes
    }
}
