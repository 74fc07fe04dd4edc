//! The list of meshes: their names, how each is drawn, and which one is active.

use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};

use serde::{Deserialize, Serialize};

use super::{History, Source, is_scene};
use crate::compute::Job;
use crate::kernel::THIS_MESH;
use crate::{Result, error::refuse};

/// For the meshes after the first, where they show no attribute.
const COLORS: [[u8; 3]; 6] = [
    [232, 160, 84],
    [96, 168, 232],
    [124, 196, 128],
    [208, 128, 200],
    [226, 208, 104],
    [108, 204, 204],
];

/// No two meshes of a document have the same, and it outlives a change of name.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct MeshId(pub(crate) usize);

impl MeshId {
    /// One that no mesh has had.
    pub fn unused() -> Self {
        static NEXT: AtomicUsize = AtomicUsize::new(1);
        Self(NEXT.fetch_add(1, Ordering::Relaxed))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct MeshStyle {
    pub is_visible: bool,
    /// sRGB; `None` for that of the theme.
    pub color: Option<[u8; 3]>,
    pub opacity: f32,
}

impl Default for MeshStyle {
    fn default() -> Self {
        Self { is_visible: true, color: None, opacity: 1.0 }
    }
}

#[derive(Clone, Debug)]
pub struct Entry {
    pub id: MeshId,
    /// What a mesh parameter calls it.
    pub name: String,
    pub style: MeshStyle,
    pub history: History,
}

/// All that a scene file holds. Cloning shares every array.
#[derive(Clone, Debug, Default)]
pub struct Meshes {
    pub(super) entries: Vec<Entry>,
    pub(super) active: MeshId,
    /// Its scene file, if it has one.
    pub scene_path: Option<PathBuf>,
    /// The view that the scene file held. The window alone knows its form.
    pub saved_view: serde_json::Value,
    /// The meshes that the scene file lists.
    saved_names: Vec<(MeshId, String)>,
}

impl From<History> for Meshes {
    fn from(history: History) -> Self {
        let mut meshes = Self::default();
        meshes.active = meshes.add(&history.source.stem(), history);
        meshes
    }
}

impl Meshes {
    /// A mesh or a scene. Opening runs nothing.
    pub fn open(job: &mut Job, source: &Source) -> Result<Self> {
        match source {
            Source::File(path) if is_scene(path) => Self::read_scene(job, path),
            _ => History::open(job, source).map(Self::from),
        }
    }

    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }

    pub fn get(&self, id: MeshId) -> Option<&Entry> {
        self.entries.iter().find(|entry| entry.id == id)
    }

    pub(crate) fn get_mut(&mut self, id: MeshId) -> Option<&mut Entry> {
        self.entries.iter_mut().find(|entry| entry.id == id)
    }

    /// Of a mesh that is known to be there.
    pub(crate) fn history_of(&self, id: MeshId) -> &History {
        &self.get(id).expect("the mesh was found before").history
    }

    pub fn named(&self, name: &str) -> Option<&Entry> {
        self.entries.iter().find(|entry| entry.name == name)
    }

    pub(crate) fn with_active(self, active: MeshId) -> Self {
        Self { active, ..self }
    }

    /// With that one active, and all others hidden.
    pub(crate) fn with_only(mut self, id: MeshId) -> Self {
        self.entries.iter_mut().for_each(|entry| entry.style.is_visible = entry.id == id);
        self.with_active(id)
    }

    pub fn active(&self) -> Option<&Entry> {
        self.get(self.active)
    }

    /// Of the scene file, or else of the active mesh's. It has no folder.
    pub fn title(&self) -> Option<String> {
        let scene = self.scene_path.clone().map(Source::File);
        Some(scene.as_ref().unwrap_or(&self.active()?.history.source).name())
    }

    /// At the end, under this name or one like it, and in a colour of its own.
    pub(super) fn add(&mut self, name: &str, history: History) -> MeshId {
        self.add_as(MeshId::unused(), name, history)
    }

    pub(super) fn add_as(&mut self, id: MeshId, name: &str, history: History) -> MeshId {
        let is_free =
            |color: &_| self.entries.iter().all(|entry| entry.style.color != Some(*color));
        let color =
            COLORS.into_iter().find(is_free).unwrap_or(COLORS[self.entries.len() % COLORS.len()]);
        let style = MeshStyle { color: self.entries.first().map(|_| color), ..Default::default() };
        self.entries.push(Entry { id, name: self.free_name(name), style, history });
        id
    }

    /// Adds all of `others`, and gives the new id of their active one, which gets `name` if that is
    /// given.
    pub(super) fn absorb(&mut self, mut others: Self, name: Option<&str>) -> MeshId {
        let mut active = self.active;
        // A name that is asked for must mean this mesh, so one that has it gives way.
        if let Some(&Entry { id, ref name, .. }) = name.and_then(|name| self.named(name)) {
            self.set_name(id, self.free_name(name));
        }
        for place in 0..others.entries.len() {
            let Entry { id, name: own, .. } = others.entries[place].clone();
            let wanted = name.filter(|_| id == others.active).unwrap_or(&own);
            let is_taken = |name: &str| {
                self.named(name).is_some() || others.named(name).is_some_and(|other| other.id != id)
            };
            others.set_name(id, numbered(wanted, is_taken));
        }
        for Entry { id, name, style, mut history } in others.entries {
            history.is_in_scene = false;
            history.saved = Some(history.edits());
            let new = self.add(&name, history);
            let added = &mut self.get_mut(new).expect("it was just added").style;
            *added = MeshStyle { color: style.color.or(added.color), ..style };
            active = if id == others.active { new } else { active };
        }
        active
    }

    /// Takes the place of other meshes, whose commands for `active` are to go on with the active one
    /// of these.
    pub(super) fn succeed(mut self, active: MeshId) -> Self {
        let is_saved = !self.is_unsaved();
        self.get_mut(self.active).expect("a file has a mesh").id = active;
        self.active = active;
        if is_saved {
            self.saved_names = self.names();
        }
        self
    }

    pub(super) fn free_name(&self, wanted: &str) -> String {
        numbered(wanted, |name| self.named(name).is_some())
    }

    pub(super) fn rename(&mut self, id: MeshId, name: &str) -> Result<()> {
        check_name(name)?;
        if self.named(name).is_some_and(|other| other.id != id) {
            refuse!("there is already a mesh called `{name}`");
        }
        self.set_name(id, name.into());
        Ok(())
    }

    /// The steps that name the mesh follow.
    fn set_name(&mut self, id: MeshId, name: String) {
        let Some(entry) = self.get_mut(id) else { return };
        let old = std::mem::replace(&mut entry.name, name.clone());
        self.entries.iter_mut().for_each(|entry| entry.history.rename_mesh(&old, &name));
    }

    fn names(&self) -> Vec<(MeshId, String)> {
        self.entries.iter().map(|entry| (entry.id, entry.name.clone())).collect()
    }

    /// Equal as long as there is nothing new to save.
    pub fn edits(&self) -> Vec<(String, Vec<u64>)> {
        self.entries.iter().map(|entry| (entry.name.clone(), entry.history.edits())).collect()
    }

    pub fn is_unsaved(&self) -> bool {
        self.entries.iter().any(|entry| entry.history.is_unsaved())
            || self.scene_path.is_some() && self.saved_names != self.names()
    }

    /// As they are now, they are in this scene file.
    pub(super) fn note_saved(&mut self, path: PathBuf) {
        (self.scene_path, self.saved_names) = (Some(path), self.names());
        for Entry { history, .. } in &mut self.entries {
            history.is_in_scene = true;
            history.saved = Some(history.edits());
        }
    }

    /// No file holds them any more. With `forgets_path`, saving asks for a new one.
    pub fn note_lost(&mut self, forgets_path: bool) {
        self.scene_path.take_if(|_| forgets_path);
        for Entry { history, .. } in &mut self.entries {
            (history.saved, history.is_in_scene) = (None, !forgets_path);
        }
    }
}

/// Fails for one that a mesh parameter would take for something else.
pub fn check_name(name: &str) -> Result<()> {
    if name.trim().is_empty()
        || name == THIS_MESH
        || name.starts_with('@')
        || name.contains(['/', '\\'])
    {
        refuse!(
            "a mesh cannot be called `{name}`: a name is not empty or `{THIS_MESH}`, has no slash, and does not start with @"
        );
    }
    Ok(())
}

/// `wanted` as a valid name, with a number if it is taken.
fn numbered(wanted: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let wanted = wanted.replace(['/', '\\'], "_");
    let wanted = if check_name(&wanted).is_ok() { wanted } else { format!("mesh_{wanted}") };
    let others = (2..).map(|number| format!("{wanted}_{number}"));
    [wanted.clone()].into_iter().chain(others).find(|name| !is_taken(name)).expect("one is free")
}
