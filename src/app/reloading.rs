//! Reading the mesh and its attached files again when another program has rewritten them.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use super::Workspace;
use super::watch::Watch;

/// Where the system does not tell when a file is closed, this is all that shows it to be whole.
const QUIET: Duration = Duration::from_millis(250);

pub(super) struct Reloading {
    watch: Watch,
    /// Each file's length and time, as they were when it was read.
    stamps: HashMap<PathBuf, Option<(u64, SystemTime)>>,
    is_behind: bool,
}

fn stamp(path: &Path) -> Option<(u64, SystemTime)> {
    path.metadata().ok().and_then(|found| Some((found.len(), found.modified().ok()?)))
}

impl Reloading {
    pub fn new(context: &egui::Context) -> Self {
        Self { watch: Watch::new(context, QUIET), stamps: HashMap::new(), is_behind: false }
    }

    /// Call at every frame.
    pub fn poll(&mut self, workspace: &mut Workspace) {
        let files = workspace.watched_files();
        if files.len() != self.stamps.len()
            || files.iter().any(|file| !self.stamps.contains_key(file))
        {
            self.stamps = files.iter().map(|file| (file.clone(), stamp(file))).collect();
            let targets: Vec<_> =
                files.iter().filter_map(|file| file.canonicalize().ok()).collect();
            let folders =
                targets.iter().filter_map(|file| Some(file.parent()?.to_owned())).collect();
            self.watch.forget();
            if let Err(error) =
                self.watch.cover(folders, move |path| targets.iter().any(|file| file == path))
            {
                workspace.fail(error);
            }
        }
        self.is_behind |= self.watch.has_changed();
        if !self.is_behind
            || workspace.is_working()
            || workspace.playing().is_some()
            || self.watch.is_being_written()
        {
            return;
        }
        self.is_behind = false;
        let mut has_changed = false;
        for (file, known) in &mut self.stamps {
            has_changed |= stamp(file).is_some_and(|now| known.replace(now) != Some(now));
        }
        if has_changed {
            workspace.reload();
        }
    }
}
