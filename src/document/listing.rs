//! Changes to the list of meshes.

use super::{Document, Entry, History, MeshId, MeshStyle, Reloading, Reply};
use crate::{Result, error::refuse};

/// So many removals can be undone, if their meshes fit the budget. The latest always can.
const MOST_REMOVED: usize = 20;

/// A mesh that was taken off the list.
pub(super) struct Removed {
    entry: Entry,
    place: usize,
    /// The serial of each remaining mesh's current step. An undo at one of those brings it back.
    steps: Vec<(MeshId, u64)>,
}

impl Document {
    pub fn active(&self) -> MeshId {
        self.meshes.active
    }

    /// Commands that have been sent keep to the mesh that they were sent to.
    pub fn activate(&mut self, mesh: MeshId) {
        if mesh != self.meshes.active && self.meshes.get(mesh).is_some() {
            (self.meshes.active, self.playing, self.last_run) = (mesh, None, None);
            self.reloading = Reloading::new(&self.tasks);
            self.reply(Reply::Changed);
        }
    }

    pub fn set_style(&mut self, mesh: MeshId, style: MeshStyle) {
        if let Some(entry) = self.meshes.get_mut(mesh).filter(|entry| entry.style != style) {
            let needs_scene = style.is_visible && !entry.style.is_visible;
            entry.style = style;
            if needs_scene {
                self.reply(Reply::Changed);
            }
        }
    }

    /// Adds a program's mesh, without waiting for running work.
    pub fn insert(&mut self, mesh: MeshId, name: &str, mut history: History) {
        let source = history.source.clone();
        history.budget = self.budget;
        self.meshes.add_as(mesh, name, history);
        if self.meshes.active().is_none() {
            self.activate(mesh);
        }
        self.reply(Reply::Added(source, Vec::new(), mesh));
        self.reply(Reply::Changed);
    }

    /// The meshes came from a scene that was only kept against a crash.
    pub fn forget_scene(&mut self) {
        self.meshes.note_lost(true);
    }

    pub(super) fn remove(&mut self, mesh: MeshId) -> Result<()> {
        let entries = &mut self.meshes.entries;
        let place = entries.iter().position(|entry| entry.id == mesh);
        let Some(place) = place.filter(|_| entries.len() > 1) else {
            refuse!("the only mesh cannot be removed")
        };
        let entry = entries.remove(place);
        let steps =
            entries.iter().map(|entry| (entry.id, entry.history.current().serial)).collect();
        let next = entries[place.saturating_sub(1)].id;
        self.removed.push(Removed { entry, place, steps });
        let mut bytes = 0;
        let fits = |old: &&Removed| {
            bytes += old.entry.history.sizes().values().sum::<usize>();
            bytes <= self.budget
        };
        let kept = self.removed.iter().rev().take(MOST_REMOVED).take_while(fits).count();
        self.removed.drain(..self.removed.len() - kept.max(1));
        if mesh == self.meshes.active {
            self.activate(next);
        }
        self.reply(Reply::Changed);
        Ok(())
    }

    /// Whether the next undo of this mesh would bring back another.
    pub(super) fn would_restore(&self, mesh: MeshId) -> bool {
        let now = self.meshes.get(mesh).map(|entry| (mesh, entry.history.current().serial));
        self.removed.last().zip(now).is_some_and(|(last, now)| last.steps.contains(&now))
    }

    pub(super) fn restore_removed(&mut self) {
        let Some(Removed { entry, place, .. }) = self.removed.pop() else { return };
        let (id, name) = (entry.id, self.meshes.free_name(&entry.name));
        self.meshes.entries.insert(place.min(self.meshes.entries.len()), Entry { name, ..entry });
        self.activate(id);
    }
}
