//! What a program has given one mesh, and where in its history a new array belongs.
//!
//! That is decided here, from the history as the program last saw it, so that an update never waits
//! for the window, and no edit in the window changes what the program's arrays mean.

use std::collections::HashSet;
use std::sync::Arc;

use crate::compute::Job;
use crate::document::{Feed, History, Recipe, Recording, Sequence, Step, Update};
use crate::io::NpyArray;
use crate::mesh::{Attribute, AttributeId, Domain, Mesh, Role};
use crate::ops::Invocation;
use crate::{Result, error::refuse};

pub(super) struct Given {
    /// What the history starts from, once it has taken all updates.
    pub source: Mesh,
    pub feed: Feed,
    /// Whether that is the program's, and no longer a file's.
    is_updated: bool,
    /// The attributes of it that came from a file.
    of_file: HashSet<AttributeId>,
    /// Whether it is one of the frames of files or of an array, and so cannot be changed by itself.
    pub has_fixed_frames: bool,
    recording: Option<Arc<Sequence>>,
    /// What the last frame of that has been given, unless the next array is to start another.
    in_frame: Option<HashSet<AttributeId>>,
    /// What steps have attached.
    attached: HashSet<AttributeId>,
    seen: Option<Seen>,
}

struct Seen {
    mesh: Mesh,
    is_renumbered: bool,
    /// An edit such as `orient` changes only the faces.
    keeps_vertices: bool,
}

pub(super) enum Place {
    Source(Attribute),
    Step(Attribute),
}

impl Given {
    pub fn of_arrays(source: Mesh, has_fixed_frames: bool) -> Self {
        Self {
            source,
            feed: Feed::default(),
            is_updated: true,
            of_file: HashSet::new(),
            has_fixed_frames,
            recording: None,
            in_frame: None,
            attached: HashSet::new(),
            seen: None,
        }
    }

    pub fn of_history(history: &History) -> Self {
        let source = history.source_mesh().clone();
        let of_file = source.attributes().iter().map(|found| found.id().clone()).collect();
        Self { is_updated: false, of_file, ..Self::of_arrays(source, history.sequence().is_some()) }
    }

    /// The index of the last frame, if it is being recorded.
    pub fn newest_frame(&self) -> Option<usize> {
        self.recording.as_ref().map(|sequence| sequence.count() - 1)
    }

    /// Call when the program has been told something of the mesh as it is now.
    pub fn see(&mut self, history: &History) {
        if self.may_be_outdated() {
            self.source = history.source_mesh().clone();
        }
        let keeps_vertices = |steps: &[Step]| match (&steps[0].mesh, &steps[1].mesh) {
            (Some(a), Some(b)) => {
                a.numbering() == b.numbering()
                    || a.positions().buffer().id() == b.positions().buffer().id()
            }
            _ => false,
        };
        let (mesh, steps) = (history.mesh().clone(), history.done_steps());
        let is_renumbered = mesh.numbering() != history.source_mesh().numbering();
        self.seen = Some(Seen {
            mesh,
            is_renumbered,
            keeps_vertices: steps.windows(2).all(keeps_vertices),
        });
        let attached = steps.iter().filter_map(|step| match &step.recipe {
            Recipe::Values(attribute) => Some(attribute.id().clone()),
            _ => None,
        });
        self.attached = attached.collect();
    }

    /// Whether [`Self::place`] must be told the history first, as that may have another source by now.
    pub fn may_be_outdated(&self) -> bool {
        !self.is_updated || self.has_fixed_frames
    }

    /// The mesh that new positions are for, if that is beyond doubt.
    pub fn plain_source(&self) -> Option<&Mesh> {
        let is_renumbered = self.seen.as_ref().is_some_and(|seen| seen.is_renumbered);
        (!self.may_be_outdated() && !is_renumbered).then_some(&self.source)
    }

    pub fn place(&self, job: &mut Job, name: &str, array: NpyArray) -> Result<Place> {
        let mut fitted = |mesh| array.clone().into_attribute_of(job, [mesh; 2], name);
        let for_source = fitted(&self.source);
        let is_in_source = |id: &AttributeId| self.source.get(id.domain, &id.name).is_some();
        let among_same_elements = |own: Attribute| {
            let is_computed = |seen: &Seen| {
                seen.mesh.get(own.domain(), own.name()).is_some() && !is_in_source(own.id())
            };
            match self.has_fixed_frames
                || self.attached.contains(own.id())
                || self.seen.as_ref().is_some_and(is_computed)
            {
                true => Place::Step(own),
                false => Place::Source(own),
            }
        };
        let Some(seen) = self.seen.as_ref().filter(|seen| seen.is_renumbered) else {
            return for_source.map(among_same_elements);
        };
        Ok(match (for_source, fitted(&seen.mesh)) {
            (_, for_seen) if self.has_fixed_frames => Place::Step(for_seen?),
            (Ok(own), Ok(_)) if own.domain() == Domain::Vertex && seen.keeps_vertices => {
                among_same_elements(own)
            }
            (Ok(own), Ok(_)) if is_in_source(own.id()) && !self.attached.contains(own.id()) => {
                refuse!(
                    "a step has renumbered the {}, so it is not clear which order this array has. Give it to \
                 `update` if it is in the order that you gave, or to `attach` if it is in that which you read",
                    own.domain().plural()
                )
            }
            (_, Ok(own)) => Place::Step(own),
            (Ok(own), Err(_)) => Place::Source(own),
            (Err(error), Err(_)) if self.source.attribute(name).is_ok() => return Err(error),
            (Err(_), Err(error)) => return Err(error),
        })
    }

    pub fn attach(&mut self, attribute: Attribute) -> Update {
        self.attached.insert(attribute.id().clone());
        Update { source: None, attached: vec![attribute] }
    }

    /// `mesh` has new values of `changed`, which start a new frame if the last has had one of them.
    pub fn replace(
        &mut self,
        job: &mut Job,
        mut mesh: Mesh,
        changed: &[AttributeId],
    ) -> Result<Update> {
        let is_files =
            |found: &&Attribute| self.of_file.contains(found.id()) && !changed.contains(found.id());
        let normals = mesh
            .attributes()
            .iter()
            .filter(is_files)
            .filter(|found| found.is_standard(Role::Normal));
        let normals: Vec<_> = normals.map(|found| found.id().clone()).collect();
        // A file's normals would go on shading the shape that it had.
        for id in normals.iter().filter(|id| {
            id.domain != Domain::Edge && changed.contains(self.source.positions().id())
        }) {
            mesh = Invocation::refitting(id).run(job, &mesh)?.mesh;
        }
        let mut frames = None;
        if let Some(sequence) = &self.recording {
            let is_new =
                self.in_frame.as_ref().is_none_or(|had| changed.iter().any(|id| had.contains(id)));
            let frame = sequence.recording().expect("it is one").store(&mesh, is_new)?;
            self.in_frame.take_if(|_| is_new);
            self.in_frame.get_or_insert_default().extend(changed.iter().cloned());
            frames = Some((sequence.clone(), frame));
        }
        self.seen.take_if(|_| mesh.numbering() != self.source.numbering());
        self.of_file.retain(|id| !changed.contains(id));
        (self.source, self.is_updated, self.has_fixed_frames) = (mesh.clone(), true, false);
        Ok(Update { source: Some((mesh, frames)), attached: Vec::new() })
    }

    /// In place of all frames that it had.
    pub fn replace_frames(&mut self, first: Mesh, frames: Sequence) -> Result<Update> {
        if self.recording.is_some() {
            refuse!("the mesh is being recorded, so give it one frame at a time");
        }
        *self = Self { feed: self.feed.clone(), ..Self::of_arrays(first.clone(), true) };
        Ok(Update { source: Some((first, Some((frames.into(), 0)))), attached: Vec::new() })
    }

    /// The mesh as it is now is the first frame. `None` if it is being recorded already.
    pub fn record(&mut self) -> Result<Option<Update>> {
        if self.has_fixed_frames {
            refuse!("the mesh is a sequence already");
        } else if self.recording.is_some() {
            return Ok(None);
        }
        let sequence = Arc::new(Sequence::of_recording(Recording::new(&self.source)?));
        (self.recording, self.is_updated) = (Some(sequence.clone()), true);
        Ok(Some(Update {
            source: Some((self.source.clone(), Some((sequence, 0)))),
            attached: Vec::new(),
        }))
    }
}
