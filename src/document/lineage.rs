//! Where each computed attribute came from, and whether that has changed since.

use super::Step;
use super::basis::fits;
use super::references::{changed_mesh, rebind};
use crate::edit::SELECTION;
use crate::kernel::Outcome;
use crate::mesh::{Attribute, AttributeId, Domain, Mesh, Role};
use crate::ops::Invocation;

#[derive(Clone, Debug)]
struct Derivation {
    id: AttributeId,
    inputs: Vec<AttributeId>,
    /// `None` if no single run gives it again.
    recipe: Option<Invocation>,
    /// If that names elements by number, the hash of the faces that it was meant for.
    basis: Option<String>,
    /// The operator that wrote it last.
    maker: String,
    /// What has changed, if anything has.
    outdated_by: Option<String>,
    /// The run that made it, if that held other meshes.
    held_by: Option<Invocation>,
    /// What has changed in those. Unlike the above, this passes if they become as they were.
    outdated_elsewhere: Option<String>,
}

impl Derivation {
    /// Of normals that no step has computed.
    fn of_normals(id: &AttributeId) -> Self {
        Self {
            id: id.clone(),
            inputs: vec![AttributeId { domain: Domain::Vertex, name: "position".into() }],
            recipe: Some(Invocation::refitting(id)),
            basis: None,
            maker: String::new(),
            outdated_by: None,
            held_by: None,
            outdated_elsewhere: None,
        }
    }

    fn staleness(&self) -> Option<&str> {
        self.outdated_by.as_deref().or(self.outdated_elsewhere.as_deref())
    }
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
    #[serde(rename = "heirs")]
    pub inherited: Vec<(AttributeId, Option<AttributeId>)>,
    /// All that the mesh has afterwards.
    pub survivors: Vec<AttributeId>,
    pub reconnects: bool,
    /// The stale attributes that were recomputed before it ran.
    #[serde(default)]
    pub renewed: Vec<AttributeId>,
}

fn is_position(id: &AttributeId) -> bool {
    Role::of_name(id) == Role::Position
}

fn is_normal(id: &AttributeId) -> bool {
    Role::of_name(id) == Role::Normal && id.domain != Domain::Edge
}

impl Change {
    pub fn of(outcome: &Outcome) -> Self {
        // Running such a step again would move or rebuild the mesh once more, or go on from itself.
        let is_repeatable = !outcome.reconnects
            && !outcome.results.iter().any(|id| is_position(id) || outcome.inputs.contains(id));
        Self {
            inputs: outcome.inputs.clone(),
            results: outcome.results.iter().map(|id| (id.clone(), is_repeatable)).collect(),
            inherited: outcome.inherited.clone(),
            survivors: outcome.mesh.attributes().iter().map(|found| found.id().clone()).collect(),
            reconnects: outcome.reconnects,
            renewed: Vec::new(),
        }
    }

    /// Whether it changes the mesh or something that the user made, and does not just compute.
    pub fn is_edit(&self) -> bool {
        self.reconnects
            || !self.inherited.is_empty()
            || self.results.iter().any(|result| is_position(&result.0))
    }

    pub fn only_selects(&self) -> bool {
        let edited = self.inherited.iter().map(|entry| &entry.0);
        let mut changed = edited.chain(self.results.iter().map(|result| &result.0));
        !self.reconnects && changed.all(|id| id.name == SELECTION)
    }
}

impl Lineage {
    /// Of a mesh from a file, whose normals hold only while its vertices stay.
    pub fn of_file(mesh: &Mesh) -> Self {
        Self(normals_of(mesh).map(|found| Derivation::of_normals(found.id())).collect())
    }

    /// As it stands after a step.
    pub fn after(&self, Step { change, recipe, basis, .. }: &Step) -> Self {
        let is_result = |id: &AttributeId| change.results.iter().any(|result| result.0 == *id);
        let is_inherited = |id: &AttributeId| change.inherited.iter().any(|entry| entry.0 == *id);
        let selects = change.results.iter().any(|result| result.0.name == SELECTION);
        let mut all = Vec::new();
        for old in &self.0 {
            let mut old = old.clone();
            if change.renewed.contains(&old.id) {
                (old.outdated_by, old.outdated_elsewhere) = (None, None);
                old.held_by = old.held_by.and(old.recipe.clone());
            }
            // A selection is an argument more than an input: the result stands, but cannot be made again.
            old.recipe
                .take_if(|_| selects && old.inputs.iter().any(|input| input.name == SELECTION));
            for (id, _) in change.inherited.iter().filter(|entry| entry.1.as_ref() == Some(&old.id))
            {
                // Computing it again would undo what was done to it by hand.
                let recipe = old.recipe.clone().filter(|_| *id == old.id && !is_result(id));
                all.push(Derivation { id: id.clone(), recipe, ..old.clone() });
            }
            if change.survivors.contains(&old.id) && !is_result(&old.id) && !is_inherited(&old.id) {
                let changed =
                    old.inputs.iter().find(|input| is_result(input) && input.name != SELECTION);
                // Edits that only merge or take away carry normals across faithfully.
                let cause = if change.reconnects && (!is_normal(&old.id) || changed.is_some()) {
                    Some("the faces are joined differently now".into())
                } else {
                    changed.map(|input| format!("{input} has changed"))
                };
                all.push(Derivation { outdated_by: old.outdated_by.clone().or(cause), ..old });
            }
        }
        // What goes on from its own earlier values also depends on what those came from.
        let continued =
            self.0.iter().filter(|old| is_result(&old.id) && change.inputs.contains(&old.id));
        let mut inputs = Vec::new();
        for input in change.inputs.iter().chain(continued.flat_map(|old| &old.inputs)) {
            if !is_result(input) && !inputs.contains(input) {
                inputs.push(input.clone());
            }
        }
        let last_run = recipe.invocations().pop();
        // Values from a file are the user's own, and edits carry them along.
        let is_attachment = last_run.is_some_and(|run| run.file().is_some());
        let is_computed = |id: &AttributeId| {
            !is_attachment && !is_position(id) && !is_inherited(id) && id.name != SELECTION
        };
        for (id, is_repeatable) in change.results.iter().filter(|result| is_computed(&result.0)) {
            all.push(Derivation {
                id: id.clone(),
                inputs: inputs.clone(),
                recipe: recipe.single_run().filter(|_| *is_repeatable).cloned(),
                basis: basis.clone(),
                maker: last_run.map_or("", |run| run.operator().name()).into(),
                outdated_by: None,
                held_by: last_run.filter(|run| !run.arguments().meshes.is_empty()).cloned(),
                outdated_elsewhere: None,
            });
        }
        // Normals that were attached, renamed, or moved to another domain as `weld` moves them.
        let moved =
            self.0.iter().find(|old| is_normal(&old.id) && !change.survivors.contains(&old.id));
        for id in change.survivors.iter().filter(|id| is_normal(id)) {
            if all.iter().all(|found| found.id != *id) {
                let mut normals = Derivation::of_normals(id);
                normals.outdated_by =
                    moved.filter(|_| !is_result(id)).and_then(|old| old.outdated_by.clone());
                let is_frozen = is_inherited(id) && !is_result(id);
                normals.inputs.retain(|_| !is_frozen);
                all.insert(0, normals);
            }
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

    /// `find` gives another mesh by its name, as it is now.
    pub(super) fn compare_with<'a>(&mut self, find: impl Fn(&str) -> Option<&'a Mesh>) {
        for at in 0..self.0.len() {
            let (earlier, [own, ..]) = self.0.split_at_mut(at) else { break };
            let changed = own.held_by.as_ref().and_then(|run| changed_mesh(run, &find));
            let mut inputs = earlier.iter().filter(|input| own.inputs.contains(&input.id));
            let inherited = inputs.find(|input| input.outdated_elsewhere.is_some());
            own.outdated_elsewhere = (changed.map(|name| format!("the mesh `{name}` has changed")))
                .or(inherited.map(|input| format!("{} is stale", input.id)));
            own.recipe.iter_mut().for_each(|recipe| rebind(recipe, &find));
        }
    }

    pub(super) fn invocations_mut(&mut self) -> impl Iterator<Item = &mut Invocation> {
        self.0.iter_mut().flat_map(|found| found.recipe.iter_mut().chain(&mut found.held_by))
    }

    fn stale(&self) -> impl DoubleEndedIterator<Item = &Derivation> {
        self.0.iter().filter(|found| found.staleness().is_some())
    }

    /// The stale ones among the attributes that `invocation` would read. What a kernel only carries
    /// on from its own last run is its state, and does not count.
    pub fn stale_inputs(&self, invocation: &Invocation, mesh: &Mesh) -> Vec<AttributeId> {
        let name = invocation.operator().name();
        let is_stale = |(id, continues): &(AttributeId, bool)| {
            self.stale().any(|found| found.id == *id && (!continues || found.maker != name))
        };
        invocation.inputs(mesh).into_iter().filter(is_stale).map(|input| input.0).collect()
    }

    /// Why the attribute is stale, if it is.
    pub fn staleness(&self, id: &AttributeId) -> Option<&str> {
        self.0.iter().find(|found| found.id == *id)?.staleness()
    }

    /// Whether a step is known that makes it. [`Self::renewal`] also looks at its inputs.
    pub fn has_recipe(&self, id: &AttributeId) -> bool {
        self.0.iter().any(|found| found.id == *id && found.recipe.is_some())
    }

    /// The domains whose `normal` must not be used for shading.
    pub fn stale_normals(&self) -> Vec<Domain> {
        self.stale().filter(|found| is_normal(&found.id)).map(|found| found.id.domain).collect()
    }

    /// What to run on `mesh`, in order, to make these and their stale inputs fresh. Else the one for
    /// which no step is known.
    pub fn renewal(&self, ids: &[AttributeId], mesh: &Mesh) -> Result<Vec<Renewal>, AttributeId> {
        let mut needed = Vec::from_iter(ids);
        let mut runs = Vec::<Renewal>::new();
        for found in self.stale().rev() {
            if !needed.contains(&&found.id) {
                continue;
            }
            needed.extend(&found.inputs);
            let applies = found.basis.as_ref().is_none_or(|basis| fits(basis, mesh) == Ok(true));
            let invocation = found.recipe.clone().filter(|_| applies).ok_or(found.id.clone())?;
            match runs.last_mut().filter(|last| last.invocation.is_same(&invocation)) {
                Some(last) => last.results.push(found.id.clone()),
                None => runs.push(Renewal { invocation, results: vec![found.id.clone()] }),
            }
        }
        runs.reverse();
        Ok(runs)
    }
}

/// A run, and those of its results that are wanted of it.
pub struct Renewal {
    pub invocation: Invocation,
    pub results: Vec<AttributeId>,
}

/// The attributes that files and shading take for its normals.
pub(super) fn normals_of(mesh: &Mesh) -> impl Iterator<Item = &Attribute> {
    mesh.attributes()
        .iter()
        .filter(|found| found.domain() != Domain::Edge && found.is_standard(Role::Normal))
}
