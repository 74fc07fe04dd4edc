//! Where each computed attribute came from, and whether that has changed since.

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

/// What one step did to the attributes.
#[derive(Clone, Debug, Default)]
pub struct Change {
    pub inputs: Vec<AttributeId>,
    /// Each with whether running the step again would renew it.
    pub results: Vec<(AttributeId, bool)>,
    pub reconnects: bool,
}

impl Change {
    pub fn of(outcome: &Outcome) -> Self {
        // Running such a step again would move or rebuild the mesh once more.
        let is_repeatable =
            !outcome.reconnects && !outcome.results.contains(outcome.mesh.positions().id());
        let results = outcome.results.iter().map(|id| (id.clone(), is_repeatable)).collect();
        Self { inputs: outcome.inputs.clone(), results, reconnects: outcome.reconnects }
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
            let (id, inputs) =
                (mesh.get(domain, "normal")?.id().clone(), vec![mesh.positions().id().clone()]);
            let recipe = crate::ops::Operator::named(maker)
                .and_then(|found| Invocation::of(found.clone(), Vec::new()));
            Some(Derivation { id, inputs, recipe: recipe.ok(), outdated_by: None })
        };
        Self(makers.into_iter().filter_map(derivation).collect())
    }

    /// As it stands after a step that left `mesh`.
    pub fn after(&self, change: &Change, recipe: Option<&Invocation>, mesh: &Mesh) -> Self {
        let is_result = |id: &AttributeId| change.results.iter().any(|result| result.0 == *id);
        let survives = |found: &&Derivation| {
            !is_result(&found.id) && mesh.get(found.id.domain, &found.id.name).is_some()
        };
        let mut all: Vec<_> = self.0.iter().filter(survives).cloned().collect();
        for found in all.iter_mut().filter(|found| found.outdated_by.is_none()) {
            let changed = found
                .inputs
                .iter()
                .find(|input| is_result(input))
                .map(|input| format!("{input} has changed"));
            // Welding and unwelding carry normals across faithfully: they are part of what is compared.
            let is_cut_off = change.reconnects && found.id.name != "normal";
            found.outdated_by =
                changed.or(is_cut_off.then(|| "the faces are joined differently now".into()));
        }
        let inputs: Vec<_> =
            change.inputs.iter().filter(|input| !is_result(input)).cloned().collect();
        for (id, is_repeatable) in
            change.results.iter().filter(|result| result.0 != *mesh.positions().id())
        {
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
        let (mut needed, mut runs) = (vec![id], Vec::<Invocation>::new());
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
