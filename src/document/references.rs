//! Finding the meshes that a step names, and noticing when they have changed.
//!
//! A step holds each such mesh as it was when the step ran. It can thus be undone, redone and saved
//! whatever becomes of that mesh later.

use std::path::Path;

use super::{History, MeshId, Meshes, Source, is_scene};
use crate::compute::Job;
use crate::kernel::{Safeguards, THIS_MESH};
use crate::mesh::Mesh;
use crate::ops::Invocation;
use crate::{Error, Finding, Result, error::refuse};

/// The keys and texts of its mesh parameters.
fn references(invocation: &Invocation) -> Vec<(String, String)> {
    invocation.arguments().mesh_references().map(|(key, text)| (key.into(), text.into())).collect()
}

impl Meshes {
    /// With the meshes that it names for a step of the mesh `own`, other than by `@`. Where a name is
    /// no longer listed, it has the mesh that `earlier` held.
    pub(super) fn bind(
        &self,
        job: &mut Job,
        own: MeshId,
        invocation: &Invocation,
        earlier: Option<&Invocation>,
    ) -> Result<Invocation> {
        let mut bound = invocation.clone();
        for (key, text) in references(invocation).iter().filter(|found| !found.1.starts_with('@')) {
            let same =
                earlier.filter(|run| run.arguments().get(key) == invocation.arguments().get(key));
            let held = [Some(invocation), same].into_iter().flatten();
            let held = held.filter_map(|run| run.arguments().held_mesh(key)).next();
            let mesh = match (self.named(text), held) {
                (Some(entry), _) if entry.id == own => {
                    bound.rename_mesh(text, THIS_MESH);
                    bound.arguments_mut().meshes.retain(|held| held.0 != *key);
                    continue;
                }
                (Some(entry), _) => entry.history.mesh().clone(),
                (None, Some(held)) => held.clone(),
                (None, None) if !Path::new(text).exists() => {
                    let names: Vec<_> = self.entries.iter().map(|entry| &*entry.name).collect();
                    let message = format!(
                        "`{key}={text}` names no mesh and no file; the meshes are {}, and @0 is this one as it was opened",
                        names.join(", ")
                    );
                    return Err(Error::Invalid(message).within(invocation.operator().name()));
                }
                (None, None) if is_scene(text.as_ref()) => {
                    let scene = Self::open(job, &Source::File(text.into()))?;
                    scene.active().expect("a scene has a mesh").history.mesh().clone()
                }
                // The step reads it, as part of its time.
                (None, None) => continue,
            };
            bound = bound.with_mesh(key, mesh);
        }
        Ok(bound)
    }

    /// Of the attributes that it would read from other meshes.
    pub(super) fn stale_warnings(&self, invocation: &Invocation) -> Vec<Finding> {
        let mut all = Vec::new();
        for (key, name) in references(invocation) {
            let Some(history) = self.named(&name).map(|entry| &entry.history) else { continue };
            for found in
                invocation.inputs_of(&key).flat_map(|input| history.mesh().attribute(input))
            {
                let cause = history.current().lineage.staleness(found.id());
                all.extend(
                    cause.map(|cause| {
                        format!("{} of `{name}` is stale: {cause}", found.id()).into()
                    }),
                );
            }
        }
        all
    }

    /// Call after any change. What was computed from a mesh that is different now becomes stale.
    pub(super) fn update_staleness(&mut self) {
        let current = |entry: &super::Entry| (entry.name.clone(), entry.history.mesh().clone());
        let all: Vec<_> = self.entries.iter().map(current).collect();
        for entry in &mut self.entries {
            let find = |name: &str| {
                all.iter().find(|other| other.0 == name && name != entry.name).map(|other| &other.1)
            };
            entry.history.current_mut().lineage.compare_with(find);
        }
    }
}

/// The name of a mesh that is no longer as `invocation` holds it, in the ways that it can tell.
pub(super) fn changed_mesh<'a>(
    invocation: &Invocation,
    find: impl Fn(&str) -> Option<&'a Mesh>,
) -> Option<String> {
    let arguments = invocation.arguments();
    let has_changed = |&(key, name): &(&str, &str)| {
        let stamp = |mesh: &Mesh| {
            let values = |input| mesh.attribute(input).ok().map(|found| found.buffer().id());
            let inputs: Vec<_> = invocation.inputs_of(key).map(values).collect();
            (mesh.numbering(), mesh.positions().buffer().id(), mesh.origin(), inputs)
        };
        arguments
            .held_mesh(key)
            .zip(find(name))
            .is_some_and(|(then, now)| stamp(then) != stamp(now))
    };
    arguments.mesh_references().find(has_changed).map(|found| found.1.into())
}

/// Has it hold the meshes as they are now.
pub(super) fn rebind<'a>(invocation: &mut Invocation, find: impl Fn(&str) -> Option<&'a Mesh>) {
    for (key, name) in references(invocation) {
        if let Some(mesh) = find(&name) {
            invocation.arguments_mut().hold_mesh(&key, mesh.clone());
        }
    }
}

impl History {
    /// Has it hold the earlier states that it names by `@`, for a run after the step of index `last`.
    pub(super) fn bind_steps(
        &mut self,
        job: &mut Job,
        safeguards: &Safeguards,
        invocation: &mut Invocation,
        last: usize,
    ) -> Result<()> {
        for (key, text) in references(invocation) {
            let Some(number) = text.strip_prefix('@') else { continue };
            let Some(index) = number.parse().ok().filter(|&index| index <= last) else {
                let name = invocation.operator().name();
                refuse!("{name}: `{key}={text}` names no step; this mesh has @0 to @{last}")
            };
            let mesh = self.mesh_of(job, safeguards, index)?;
            invocation.arguments_mut().hold_mesh(&key, mesh);
        }
        Ok(())
    }

    pub(super) fn rename_mesh(&mut self, old: &str, new: &str) {
        let timelines = self.before_revisions.iter_mut().chain(&mut self.after_revisions);
        for step in timelines.flat_map(|timeline| &mut timeline.steps).chain(&mut self.steps) {
            for invocation in step.recipe.invocations_mut() {
                let before = invocation.label();
                invocation.rename_mesh(old, new);
                step.label = step.label.replacen(&before, &invocation.label(), 1);
            }
            step.lineage.invocations_mut().for_each(|invocation| invocation.rename_mesh(old, new));
        }
    }
}
