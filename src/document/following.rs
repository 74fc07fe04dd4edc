//! The commands that make the meshes follow a program or the timeline: starting them, and taking in
//! what they made.

use std::sync::Arc;

use super::queue::Pending;
use super::work::{Done, Started};
use super::{
    Command, Document, Entry, FoundNan, History, MeshId, Meshes, Reply, Seek, Sequence, Update,
};

impl Document {
    pub(super) fn update(&self, mesh: MeshId, mut update: Update) -> Started {
        // The user may have removed it, which must not stop the program.
        let entry = self.meshes.get(mesh)?;
        let is_elsewhere = self.playback.is_pinned || self.playback.is_playing();
        let is_later_frame = |(sequence, frame): &(Arc<Sequence>, usize)| {
            let History { sequence: own, frame: shown, .. } = &entry.history;
            own.as_ref().is_some_and(|own| Arc::ptr_eq(own, sequence)) && frame > shown
        };
        update
            .source
            .take_if(|source| is_elsewhere && source.1.as_ref().is_some_and(is_later_frame));
        let meshes = self.meshes.clone();
        self.spawn(format!("Updating {}", entry.name), move |job, safeguards| {
            meshes.updated(job, safeguards, mesh, &update).map(Done::Rebased)
        })
    }

    pub(super) fn seek(&self, frame: usize, seek: Seek) -> Started {
        let meshes = self.meshes.clone();
        self.spawn(format!("Going to frame {frame}"), move |job, safeguards| {
            let found = meshes.seek(job, safeguards, frame, seek)?;
            Ok(Done::Rebased(found.unwrap_or_else(|| meshes.clone())))
        })
    }

    pub(super) fn find_nan(&self, mesh: MeshId) -> Started {
        let meshes = self.meshes.clone();
        self.spawn("Looking for a NaN".into(), move |job, safeguards| {
            let Some(found) = meshes.first_nan(job, safeguards, mesh)? else {
                return Ok(Done::Searched(None));
            };
            let there = meshes.at_frame(job, safeguards, found.frame)?;
            Ok(Done::Searched(Some((found, there))))
        })
    }

    pub(super) fn take_rebased(&mut self, request: &Pending, meshes: Meshes) {
        let (is_update, frame) = (matches!(request.command, Command::Update(_)), meshes.frame());
        if !is_update {
            self.playback.is_backward = frame < self.meshes.frame() && !self.playback.is_playing();
            self.playback.is_pinned = frame + 1 < meshes.frame_count();
        }
        for Entry { id, mut history, .. } in meshes.entries {
            let Some(old) = self.history_mut(id) else { continue };
            // The user may have chosen another meanwhile. With none, a program's new array is shown.
            let mut ids = history.mesh().attributes().iter().map(|found| found.id());
            let is_new =
                |id: &&_| is_update && old.mesh().attributes().iter().all(|own| own.id() != *id);
            let new = ids.rfind(is_new).filter(|id| !super::scripting::is_implied(id)).cloned();
            history.current_mut().shown = old.shown().cloned().or(new);
            history.saved = old.saved.clone();
            self.put_history(id, history);
        }
        self.reply(Reply::Changed);
    }

    pub(super) fn take_searched(&mut self, request: &Pending, found: Option<(FoundNan, Meshes)>) {
        let (found, there) = found.unzip();
        self.playback.set_playing(false);
        there.into_iter().for_each(|meshes| self.take_rebased(request, meshes));
        if let Some((found, history)) = found.as_ref().zip(self.history_mut(request.mesh)) {
            history.current_mut().shown = Some(found.attribute.clone());
        }
        // Its reader refuses a file whose positions are NaN.
        let end = found.as_ref().map_or(usize::MAX, |found| found.frame);
        if let Some((frame, cause)) = self.meshes.broken_frames().range(..end).next() {
            self.warn(format!("frame {frame} is broken, and was not searched: {cause}"));
        }
        self.reply(Reply::Searched(found));
    }
}
