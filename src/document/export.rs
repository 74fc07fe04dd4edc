//! Writing a mesh for other programs, or each of its frames.

use std::path::Path;

use super::work::Done;
use super::{History, MeshId, Meshes};
use crate::Result;
use crate::compute::Job;
use crate::io::{self, FramePaths};
use crate::kernel::Safeguards;

impl Meshes {
    pub(super) fn export(
        &self,
        job: &mut Job,
        safeguards: &Safeguards,
        mesh: MeshId,
        path: &Path,
        with_selection: bool,
    ) -> Result<Done> {
        let write = |job: &mut Job, history: &History, path: &Path| -> Result<_> {
            let fresh = history.state().fit_for_export(job, safeguards)?;
            let write = if with_selection { io::write_with_selection } else { io::write };
            let mut warnings = write(job, path, &fresh.mesh)?;
            let holds_all = warnings.is_empty() && !history.is_in_scene;
            warnings.extend(fresh.notes.into_iter().map(|note| note.message));
            Ok((warnings, holds_all.then(|| history.edits())))
        };
        if self.frame_count() == 0 || !FramePaths::is_pattern(path) {
            let (warnings, edits) = write(job, self.history_of(mesh), path)?;
            return Ok(Done::Written(warnings, edits));
        }
        let (paths, mut warnings) = (self.frame_paths(path)?, Vec::new());
        self.find_in_frames(job, safeguards, |job, frame, meshes| {
            meshes.check_steps(mesh)?;
            let new = write(job, meshes.history_of(mesh), &paths.of(frame))?.0;
            warnings.extend(Vec::from_iter(new.into_iter().filter(|new| !warnings.contains(new))));
            Ok(None::<()>)
        })?;
        warnings.extend(self.skipped_frames());
        Ok(Done::Written(warnings, None))
    }

    /// Fails unless `path` gives each frame a file that is not one of the frames.
    pub(crate) fn frame_paths(&self, path: &Path) -> Result<FramePaths> {
        let inputs: Vec<_> = self.sequences().flat_map(|sequence| sequence.paths()).collect();
        FramePaths::new(path, self.frame_count(), &inputs)
    }

    /// What a scene of them would leave out.
    pub fn scene_warning(&self) -> Option<String> {
        let text = "a scene holds only the current frame; to keep all, export to a name with {frame} in it";
        (self.frame_count() > 1).then(|| text.into())
    }

    /// A warning for each broken frame.
    pub fn skipped_frames(&self) -> Vec<String> {
        let broken = self.broken_frames().into_iter();
        broken.map(|(frame, cause)| format!("frame {frame} is skipped: {cause}")).collect()
    }
}
