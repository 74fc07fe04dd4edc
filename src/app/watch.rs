//! Noticing that a kernel file was saved. Folders are watched, not files: many editors save by
//! renaming a new file over the old one.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use notify::{RecommendedWatcher, RecursiveMode, Watcher};

use crate::{Error, Result};

/// One save is several events, and the file is whole only after the last.
const QUIET: Duration = Duration::from_millis(15);

pub(super) struct Watch {
    context: egui::Context,
    watcher: Option<RecommendedWatcher>,
    folders: BTreeSet<PathBuf>,
    last_event: Arc<Mutex<Option<Instant>>>,
}

impl Watch {
    pub fn new(context: &egui::Context) -> Self {
        Self {
            context: context.clone(),
            watcher: None,
            folders: BTreeSet::new(),
            last_event: Arc::default(),
        }
    }

    /// Watches just these from now on.
    pub fn cover(&mut self, folders: BTreeSet<PathBuf>) -> Result<()> {
        if folders == self.folders {
            return Ok(());
        }
        self.folders = folders;
        let (last_event, context) = (self.last_event.clone(), self.context.clone());
        let note = move |event: notify::Result<notify::Event>| {
            let is_kernel = |path: &PathBuf| crate::io::extension(path) == "cu";
            if event.is_ok_and(|event| !event.kind.is_access() && event.paths.iter().any(is_kernel))
            {
                *last_event.lock().unwrap_or_else(PoisonError::into_inner) = Some(Instant::now());
                context.request_repaint();
            }
        };
        let failed =
            |cause| Error::Invalid(format!("kernels will not rerun when they are saved: {cause}"));
        let mut watcher = notify::recommended_watcher(note).map_err(failed)?;
        let outcome = self
            .folders
            .iter()
            .try_for_each(|folder| watcher.watch(folder, RecursiveMode::NonRecursive));
        self.watcher = Some(watcher);
        outcome.map_err(failed)
    }

    /// True once after each burst of changes.
    pub fn has_changed(&self) -> bool {
        let mut last_event = self.last_event.lock().unwrap_or_else(PoisonError::into_inner);
        let is_over = last_event.take_if(|time| time.elapsed() >= QUIET).is_some();
        if last_event.is_some() {
            self.context.request_repaint_after(QUIET);
        }
        is_over
    }
}
