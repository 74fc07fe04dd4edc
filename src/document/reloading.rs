//! Reading the mesh and its attached files again when another program has rewritten them.
//!
//! This runs beside other work and gives way to it, so that a script that never stops writing does not
//! lock the user out.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use super::gpu_memory::{RAN_ON_CPU, Runner};
use super::watch::Watch;
use super::{Document, History, Reply, Task, Tasks};
use crate::compute::Progress;
use crate::io::FileVersion;
use crate::{Error, Result};

/// Where the system does not tell when a file is closed, this is all that shows it to be whole.
const QUIET: Duration = Duration::from_millis(50);
/// How long a writer may take to finish, or to mend a file that cannot be read.
const PATIENCE: Duration = Duration::from_millis(250);
/// Time enough for the notice of a write to arrive.
const NOTICE: Duration = Duration::from_millis(2);
pub const RELOAD_FAILURE: &str = "the last good state is kept";

type Versions = BTreeMap<PathBuf, Option<FileVersion>>;

pub(super) struct Reloading {
    watch: Watch,
    /// Of each watched file, as it was last read.
    versions: Versions,
    is_behind: bool,
    /// Gives `None` if the files changed under it.
    pub task: Option<Task<Option<Reloaded>>>,
    /// The history that the task started from.
    basis: (Vec<u64>, usize),
}

pub(super) struct Reloaded {
    versions: Versions,
    /// With whether the CPU had to stand in for the GPU.
    history: Result<(History, bool)>,
}

impl Reloading {
    pub fn new(tasks: &Tasks) -> Self {
        Self {
            watch: Watch::new(tasks, QUIET),
            versions: Versions::new(),
            is_behind: false,
            task: None,
            basis: Default::default(),
        }
    }
}

fn versions_of<'a>(files: impl IntoIterator<Item = &'a PathBuf>) -> Versions {
    files.into_iter().map(|file| (file.clone(), FileVersion::of(file))).collect()
}

fn steps_of(history: &History) -> (Vec<u64>, usize) {
    (history.steps().iter().map(|step| step.serial).collect(), history.position())
}

/// Waits for a moment at which none of the files is half written.
fn complete_versions(
    known: &Versions,
    is_writing: impl Fn() -> bool,
    progress: &Progress,
) -> Result<Option<Versions>> {
    let start = Instant::now();
    while start.elapsed() < PATIENCE {
        progress.check()?;
        let versions = versions_of(known.keys());
        std::thread::sleep(NOTICE);
        if !is_writing() && versions == versions_of(known.keys()) {
            return Ok(Some(versions));
        }
    }
    Ok(None)
}

impl Document {
    pub(super) fn poll_files(&mut self, is_view_ready: bool) {
        let is_free = !self.is_working();
        let scene = self.meshes.scene_path.as_ref();
        // Once its file is gone or holds another scene, this one is in no file.
        if is_free && scene.is_some_and(|path| self.has_changed(path) || !path.exists()) {
            self.meshes.note_lost(false);
        }
        self.watch_files();
        let history = self.history().map(steps_of).unwrap_or_default();
        let reloading = &mut self.reloading;
        reloading.is_behind |= reloading.watch.has_new_version();
        reloading.is_behind |=
            reloading.task.take_if(|_| !is_free || history != reloading.basis).is_some();
        // Each version is seen before the next takes its place.
        if is_view_ready {
            match Task::take_finished(&mut reloading.task) {
                Some(Ok(Some(reloaded))) => self.take_reloaded(reloaded),
                Some(Err(error)) => self.fail(error),
                Some(Ok(None)) | None => {}
            }
        }
        if is_free && self.reloading.task.is_none() && std::mem::take(&mut self.reloading.is_behind)
        {
            self.start_reload();
        }
    }

    fn watch_files(&mut self) {
        let followed = self.history().filter(|history| self.follows_files && !history.stands_alone);
        let source = followed.and_then(|history| history.followed_source.clone());
        let steps = followed.into_iter().flat_map(History::steps);
        let attached = steps.filter_map(|step| Some(step.recipe.single_run()?.file()?.1.into()));
        let files: BTreeSet<_> = source.clone().into_iter().chain(attached).collect();
        if files.iter().eq(self.reloading.versions.keys()) {
            return;
        }
        let mut versions = versions_of(&files);
        for (file, version) in &mut versions {
            let opened = self.history().filter(|_| Some(file) == source.as_ref());
            let read = opened.map(|history| history.steps()[0].version);
            *version = self.reloading.versions.get(file).copied().or(read).unwrap_or(*version);
        }
        let targets: Vec<_> = files.iter().filter_map(|file| file.canonicalize().ok()).collect();
        let folders = targets.iter().filter_map(|file| Some(file.parent()?.to_owned())).collect();
        // One may have changed between being read and being watched.
        self.reloading = Reloading { versions, is_behind: true, ..Reloading::new(&self.tasks) };
        let is_wanted = move |path: &std::path::Path| targets.iter().any(|file| file == path);
        if let Err(error) = self.reloading.watch.cover(folders, is_wanted) {
            self.fail(error);
        }
    }

    fn start_reload(&mut self) {
        let known = self.reloading.versions.clone();
        let now = versions_of(known.keys());
        let has_changed = now.iter().any(|(file, new)| new.is_some() && *new != known[file]);
        let Some(history) = self.history().filter(|_| has_changed).cloned() else { return };
        let runner = Runner::of(self);
        let is_writing = self.reloading.watch.writing_test();
        let mesh_file = history.followed_source.clone();
        self.reloading.basis = steps_of(&history);
        // Whatever makes this give up is a write, of which the watch will tell.
        self.reloading.task = Some(self.tasks.spawn(move |progress| {
            let Some(versions) = complete_versions(&known, is_writing, progress)? else {
                return Ok(None);
            };
            let outcome = runner.run(progress, |job, safeguards| {
                let mut history = history.clone();
                history.reload(job, safeguards).map(|()| history)
            });
            let is_sound = match &outcome {
                Ok((history, _)) => {
                    mesh_file.is_none_or(|file| versions[&file] == history.steps()[0].version)
                }
                Err(_) => {
                    std::thread::sleep(PATIENCE);
                    versions == versions_of(known.keys())
                }
            };
            Ok(is_sound.then(|| Reloaded { versions, history: outcome }))
        }));
    }

    fn take_reloaded(&mut self, Reloaded { versions, history }: Reloaded) {
        self.reloading.versions = versions;
        self.reply(Reply::Reloaded);
        let (mut history, fell_back) = match history {
            Ok(reloaded) => reloaded,
            Err(error @ Error::File { .. }) => {
                return self.fail(Error::Invalid(format!("{RELOAD_FAILURE}: {error}")));
            }
            Err(error) => return self.fail(error),
        };
        if fell_back {
            self.warn(RAN_ON_CPU.into());
        }
        // The user may have chosen another meanwhile.
        let shown = self.shown().cloned();
        if shown.as_ref().is_none_or(|id| history.mesh().get(id.domain, &id.name).is_some()) {
            history.current_mut().shown = shown;
        }
        if let Some(file) = &history.followed_source {
            self.note_version(file, history.steps()[0].version);
        }
        self.take_replayed(self.meshes.active, history);
    }
}
