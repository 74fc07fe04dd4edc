//! Reading the mesh and its attached files again when another program has rewritten them.
//!
//! This runs beside other work and gives way to it, so that a script that never stops writing does not
//! lock the user out.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use super::Workspace;
use crate::app::watch::{Watch, Writers};
use crate::compute::{Job, Progress};
use crate::document::{Document, Task};
use crate::io::FileVersion;
use crate::{Error, Result};

/// Where the system does not tell when a file is closed, this is all that shows it to be whole.
const QUIET: Duration = Duration::from_millis(50);
/// How long a writer may take to finish, or to mend a file that cannot be read.
const PATIENCE: Duration = Duration::from_millis(250);
/// Time enough for the notice of a write to arrive.
const NOTICE: Duration = Duration::from_millis(2);
const FAILURE: &str = "the last good state is kept";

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
    document: Result<Document>,
}

impl Reloading {
    pub fn new(context: &egui::Context) -> Self {
        let watch = Watch::new(context, QUIET);
        Self {
            watch,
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

fn history_of(document: &Document) -> (Vec<u64>, usize) {
    (document.steps().iter().map(|step| step.serial).collect(), document.position())
}

/// Waits for a moment at which none of the files is half written.
fn complete_versions(
    known: &Versions,
    writers: &Writers,
    progress: &Progress,
) -> Result<Option<Versions>> {
    let start = Instant::now();
    while start.elapsed() < PATIENCE {
        progress.check()?;
        let versions = versions_of(known.keys());
        std::thread::sleep(NOTICE);
        if !writers.are_writing() && versions == versions_of(known.keys()) {
            return Ok(Some(versions));
        }
    }
    Ok(None)
}

impl Workspace {
    /// Call at every frame.
    pub(super) fn poll_reload(&mut self) {
        self.watch_files();
        let is_free = !self.is_working() && self.playing().is_none();
        let history = self.document().map(history_of).unwrap_or_default();
        let reloading = &mut self.reloading;
        reloading.is_behind |= reloading.watch.has_new_version();
        reloading.is_behind |=
            reloading.task.take_if(|_| !is_free || history != reloading.basis).is_some();
        // Each version is seen before the next takes its place.
        if self.presenting.is_none() {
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
        let steps = self.document().into_iter().flat_map(Document::steps);
        let attached =
            steps.filter_map(|step| step.recipe.single_run()?.attached_file()).map(Into::into);
        let files = self.followed_file.clone().into_iter().chain(attached);
        let files: BTreeSet<_> = files.filter(|_| self.follows_files).collect();
        if files.iter().eq(self.reloading.versions.keys()) {
            return;
        }
        let mut versions = versions_of(&files);
        for (file, version) in &mut versions {
            let opened = self.document().filter(|_| Some(file) == self.followed_file.as_ref());
            let read = opened.map(|document| document.steps()[0].version);
            *version = self.reloading.versions.get(file).copied().or(read).unwrap_or(*version);
        }
        let targets: Vec<_> = files.iter().filter_map(|file| file.canonicalize().ok()).collect();
        let folders = targets.iter().filter_map(|file| Some(file.parent()?.to_owned())).collect();
        // One may have changed between being read and being watched.
        self.reloading = Reloading { versions, is_behind: true, ..Reloading::new(&self.context) };
        let is_wanted = move |path: &std::path::Path| targets.iter().any(|file| file == path);
        if let Err(error) = self.reloading.watch.cover(folders, is_wanted) {
            self.fail(error);
        }
    }

    fn start_reload(&mut self) {
        let known = self.reloading.versions.clone();
        let is_new =
            |(file, version)| FileVersion::of(file).is_some_and(|now| Some(now) != version);
        let has_changed =
            known.iter().map(|(file, version)| (file.as_path(), *version)).any(is_new);
        let Some(mut document) = self.document.clone().filter(|_| has_changed) else { return };
        let (backend, safeguards) = (self.backend, self.safeguards.clone());
        let (writers, mesh_file) = (self.reloading.watch.writers(), self.followed_file.clone());
        self.reloading.basis = history_of(&document);
        // Whatever makes this give up is a write, of which the watch will tell.
        self.reloading.task = Some(self.spawn(move |progress| {
            let Some(versions) = complete_versions(&known, &writers, progress)? else {
                return Ok(None);
            };
            let job = &mut Job::watched(&backend.open()?, progress);
            let outcome = document.reload(job, &safeguards, mesh_file.is_some());
            let is_sound = match outcome {
                Ok(()) => {
                    mesh_file.is_none_or(|file| versions[&file] == document.steps()[0].version)
                }
                Err(_) => {
                    std::thread::sleep(PATIENCE);
                    versions == versions_of(known.keys())
                }
            };
            Ok(is_sound.then(|| Reloaded { versions, document: outcome.map(|()| document) }))
        }));
    }

    fn take_reloaded(&mut self, Reloaded { versions, document }: Reloaded) {
        self.reloading.versions = versions;
        self.dismiss_if(|text| text.starts_with(FAILURE));
        let mut document = match document {
            Ok(document) => document,
            Err(error @ Error::File { .. }) => {
                return self.fail(Error::Invalid(format!("{FAILURE}: {error}")));
            }
            Err(error) => return self.fail(error),
        };
        // The user may have chosen another meanwhile.
        let shown = self.shown().cloned();
        if shown.as_ref().is_none_or(|id| document.mesh().get(id.domain, &id.name).is_some()) {
            document.current_mut().shown = shown;
        }
        if let Some(file) = &self.followed_file {
            self.known_files.note(file, document.steps()[0].version);
        }
        self.take_replayed(document);
    }
}
