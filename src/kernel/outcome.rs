//! What running a kernel or an operator gives.

use super::{LoopReport, SolveReport};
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
    /// What the checks found that did not stop the run, and what an edit left undone.
    pub warnings: Vec<Finding>,
    /// What a repair did, such as "filled 5 holes with 213 faces".
    pub notes: Vec<Finding>,
    /// How each `REPEAT` that ran went.
    pub loops: Vec<LoopReport>,
    /// The same for each `SOLVE`.
    pub solves: Vec<SolveReport>,
    /// The attributes that the results depend on.
    pub(crate) inputs: Vec<AttributeId>,
    /// Whether the faces were joined differently, and not just renumbered.
    pub(crate) reconnects: bool,
    /// Results that were edited and not computed, each with the attribute that it is as fresh as.
    pub(crate) inherited: Vec<(AttributeId, Option<AttributeId>)>,
    /// The bytes that the kernels had to read or write at least once, where that is known.
    pub(crate) traffic: Option<usize>,
}

impl Outcome {
    /// `mesh`, with no results yet.
    pub fn new(mesh: Mesh) -> Self {
        Self {
            mesh,
            results: Vec::new(),
            macros: Vec::new(),
            warnings: Vec::new(),
            notes: Vec::new(),
            loops: Vec::new(),
            solves: Vec::new(),
            inputs: Vec::new(),
            reconnects: false,
            inherited: Vec::new(),
            traffic: None,
        }
    }

    /// `mesh` with one new attribute.
    pub fn with(mesh: Mesh, result: Attribute) -> Result<Self> {
        let mut outcome = Self::new(mesh);
        outcome.add(result).map(|()| outcome)
    }

    /// Notes the attributes that the results were computed from.
    pub fn reading<'a>(self, inputs: impl IntoIterator<Item = &'a Attribute>) -> Self {
        let mut inputs: Vec<_> = inputs.into_iter().collect();
        inputs.dedup_by_key(|found| found.id());
        let results = self.results.iter().filter_map(|id| self.mesh.get(id.domain, &id.name));
        let traffic = Some(
            inputs.iter().copied().chain(results).map(|found| found.buffer().byte_len()).sum(),
        );
        Self { inputs: inputs.iter().map(|found| found.id().clone()).collect(), traffic, ..self }
    }

    /// Inserts an attribute into the mesh, and counts it among the results.
    pub fn add(&mut self, result: Attribute) -> Result<()> {
        self.results.push(result.id().clone());
        self.mesh.insert(result)
    }

    pub(crate) fn add_macro(&mut self, property: MacroProperty) {
        self.macros.push(property.name().into());
        self.mesh.insert_macro(property);
    }
}
