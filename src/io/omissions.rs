//! What a writer has not written. It starts as everything, so that nothing can be lost unsaid.

use std::collections::BTreeSet;

use crate::compute::ValueType;
use crate::mesh::{Attribute, Domain, Mesh, Role};

/// Of materials, in one warning.
const MOST_PARTS: usize = 24;

pub(super) struct Omissions<'a> {
    attributes: Vec<&'a Attribute>,
    pub macros: Vec<String>,
    pub has_names: bool,
    pub has_materials: bool,
    /// What a writer that took the materials could not keep of them.
    pub material_parts: BTreeSet<String>,
    pub notes: Vec<String>,
}

impl<'a> Omissions<'a> {
    pub fn new(mesh: &'a Mesh) -> Self {
        // Polygons are written as such, or said to be triangles. Residuals are part of the positions.
        let is_values = |found: &&Attribute| {
            (mesh.polygons().is_none()
                || (found.domain(), found.name()) != (Domain::Face, "polygon"))
                && mesh.residuals().is_none_or(|residuals| residuals.id() != found.id())
        };
        Self {
            attributes: mesh.attributes()[1..].iter().filter(is_values).collect(),
            macros: mesh.macros().iter().map(|found| format!("macro.{}", found.name())).collect(),
            has_names: !mesh.materials().names.is_empty(),
            has_materials: !mesh.materials().by_label.is_empty(),
            material_parts: BTreeSet::new(),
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

    /// The [standard](Attribute::is_standard) one of this role, in the first domain that has any.
    pub fn take_role(&mut self, domains: &[Domain], role: Role) -> Option<&'a Attribute> {
        domains.iter().find_map(|&domain| {
            self.attributes
                .extract_if(.., |found| found.domain() == domain && found.is_standard(role))
                .next()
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
        left.extend(self.has_materials.then(|| "the materials and their textures".into()));
        if !self.material_parts.is_empty() {
            let parts: Vec<_> = self.material_parts.into_iter().take(MOST_PARTS).collect();
            left.push(format!("the materials' {}", parts.join(", ")));
        }
        let format = extension.to_uppercase();
        if !left.is_empty() {
            let left = left.join(", ");
            self.notes
                .push(format!("this {format} file cannot hold {left}; a scene holds everything"));
        }
        self.notes
    }
}
