//! What running a kernel or an operator gives.

use crate::mesh::{Attribute, AttributeId, MacroProperty, Mesh};
use crate::{Finding, Result};

/// The mesh after a kernel or an operator, and what is new in it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Outcome {
    /// It shares whatever did not change with the mesh before.
    pub mesh: Mesh,
    /// The attributes that were made or changed, the main one first.
    pub results: Vec<AttributeId>,
    /// The names of the macro properties that were made.
    pub macros: Vec<String>,
    /// What the checks found that did not stop the run.
    pub warnings: Vec<Finding>,
}

impl Outcome {
    pub(crate) fn new(mesh: Mesh) -> Self {
        Self { mesh, results: Vec::new(), macros: Vec::new(), warnings: Vec::new() }
    }

    /// `mesh` with one new attribute.
    pub(crate) fn with(mesh: Mesh, result: Attribute) -> Result<Self> {
        let mut outcome = Self::new(mesh);
        outcome.add(result).map(|()| outcome)
    }

    pub(crate) fn add(&mut self, result: Attribute) -> Result<()> {
        self.results.push(result.id().clone());
        self.mesh.insert(result)
    }

    pub(crate) fn add_macro(&mut self, property: MacroProperty) {
        self.macros.push(property.name().into());
        self.mesh.insert_macro(property);
    }
}
