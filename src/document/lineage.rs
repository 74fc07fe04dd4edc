//! Where each computed attribute came from, and whether that has changed since.

use crate::edit::SELECTION;
use crate::kernel::Outcome;
use crate::mesh::{AttributeId, Domain, Mesh};
use crate::ops::Invocation;

#[derive(Clone, Debug)]
struct Derivation {
    id: AttributeId,
    inputs: Vec<AttributeId>,
    /// `None` if no single run gives it again.
    recipe: Option<Invocation>,
    /// What has changed, if anything has.
    outdated_by: Option<String>,
}

/// Each attribute stands after those that it was made from.
#[derive(Clone, Debug, Default)]
pub struct Lineage(Vec<Derivation>);

/// What one step did to the attributes. Scene files hold it.
#[derive(Clone, Debug, Default, serde::Serialize, serde::Deserialize)]
pub struct Change {
    pub inputs: Vec<AttributeId>,
    /// Each with whether running the step again would renew it.
    pub results: Vec<(AttributeId, bool)>,
    /// Those that were edited and not computed, each with the attribute that it is as fresh as.
    pub heirs: Vec<(AttributeId, Option<AttributeId>)>,
    /// All that the mesh has afterwards.
    pub survivors: Vec<AttributeId>,
    pub reconnects: bool,
}

fn is_position(id: &AttributeId) -> bool {
    id.domain == Domain::Vertex && id.name == "position"
}

impl Change {
    pub fn of(outcome: &Outcome) -> Self {
        // Running such a step again would move or rebuild the mesh once more.
        let is_repeatable = !outcome.reconnects && !outcome.results.iter().any(is_position);
        Self {
            inputs: outcome.inputs.clone(),
            results: outcome.results.iter().map(|id| (id.clone(), is_repeatable)).collect(),
            heirs: outcome.heirs.clone(),
            survivors: outcome.mesh.attributes().iter().map(|found| found.id().clone()).collect(),
            reconnects: outcome.reconnects,
        }
    }

    pub fn is_edit(&self) -> bool {
        self.reconnects
            || !self.heirs.is_empty()
            || self.results.iter().any(|result| is_position(&result.0))
    }
}

impl Lineage {
    /// Of a mesh from a file, whose normals hold only while its vertices stay.
    pub fn of_file(mesh: &Mesh) -> Self {
        let makers = [
            (Domain::Vertex, "vertex_normal"),
            (Domain::Face, "face_normal"),
            (Domain::Corner, ""),
        ];
        let derivation = |(domain, maker): (Domain, &str)| {
            let id = mesh.get(domain, "normal")?.id().clone();
            let inputs = vec![mesh.positions().id().clone()];
            let recipe = crate::ops::Operator::named(maker)
                .and_then(|found| Invocation::of(found.clone(), Vec::new()));
            Some(Derivation { id, inputs, recipe: recipe.ok(), outdated_by: None })
        };
        Self(makers.into_iter().filter_map(derivation).collect())
    }

    /// As it stands after a step.
    pub fn after(&self, change: &Change, recipe: Option<&Invocation>) -> Self {
        let is_result = |id: &AttributeId| change.results.iter().any(|result| result.0 == *id);
        let is_heir = |id: &AttributeId| change.heirs.iter().any(|heir| heir.0 == *id);
        let mut all = Vec::new();
        for old in &self.0 {
            let is_gone = !change.survivors.contains(&old.id);
            for (id, _) in change.heirs.iter().filter(|heir| heir.1.as_ref() == Some(&old.id)) {
                let recipe = old.recipe.clone().filter(|_| *id == old.id);
                all.push(Derivation { id: id.clone(), recipe, ..old.clone() });
            }
            if !is_gone && !is_result(&old.id) && !is_heir(&old.id) {
                let changed = old.inputs.iter().find(|input| is_result(input));
                // Edits that only merge or take away carry normals across faithfully.
                let cause = if change.reconnects && (old.id.name != "normal" || changed.is_some()) {
                    Some("the faces are joined differently now".into())
                } else {
                    changed.map(|input| format!("{input} has changed"))
                };
                all.push(Derivation {
                    outdated_by: old.outdated_by.clone().or(cause),
                    ..old.clone()
                });
            }
        }
        let inputs: Vec<_> =
            change.inputs.iter().filter(|input| !is_result(input)).cloned().collect();
        let is_computed =
            |id: &AttributeId| !is_position(id) && !is_heir(id) && id.name != SELECTION;
        for (id, is_repeatable) in change.results.iter().filter(|result| is_computed(&result.0)) {
            let recipe = recipe.filter(|_| *is_repeatable).cloned();
            all.push(Derivation {
                id: id.clone(),
                inputs: inputs.clone(),
                recipe,
                outdated_by: None,
            });
        }
        for at in 0..all.len() {
            let is_stale = |input: &&AttributeId| {
                all[..at].iter().any(|found| found.id == **input && found.outdated_by.is_some())
            };
            let inherited =
                all[at].inputs.iter().find(is_stale).map(|input| format!("{input} is stale"));
            all[at].outdated_by = all[at].outdated_by.take().or(inherited);
        }
        Self(all)
    }

    /// Why the attribute is stale, if it is.
    pub fn staleness(&self, id: &AttributeId) -> Option<&str> {
        self.0.iter().find(|found| found.id == *id)?.outdated_by.as_deref()
    }

    /// The domains whose `normal` must not be used for shading.
    pub fn stale_normals(&self) -> Vec<Domain> {
        let stale =
            self.0.iter().filter(|found| found.id.name == "normal" && found.outdated_by.is_some());
        stale.map(|found| found.id.domain).collect()
    }

    /// What to run, in order, to make a stale attribute and its stale inputs fresh, if that can be done.
    pub fn renewal(&self, id: &AttributeId) -> Option<Vec<Invocation>> {
        let mut needed = vec![id];
        let mut runs = Vec::<Invocation>::new();
        for found in self.0.iter().rev().filter(|found| found.outdated_by.is_some()) {
            if needed.contains(&&found.id) {
                needed.extend(&found.inputs);
                runs.push(found.recipe.clone()?);
            }
        }
        runs.dedup_by_key(|invocation| invocation.to_string());
        runs.reverse();
        Some(runs)
    }
}
