//! Noticing that a file was saved. Folders are watched, not files: many programs save by renaming a
//! new file over the old one.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use notify::event::{AccessKind, AccessMode, ModifyKind};
use notify::{EventKind, PollWatcher, RecommendedWatcher, RecursiveMode, Watcher};

use super::Tasks;
use crate::{Error, Result};

const POLL_INTERVAL: Duration = Duration::from_millis(500);

pub(crate) struct Watch {
    tasks: Tasks,
    /// One save is several events, and is over once they have stopped for this long.
    quiet: Duration,
    watcher: Option<Box<dyn Watcher + Send>>,
    folders: BTreeSet<PathBuf>,
    events: Arc<Mutex<Events>>,
}

#[derive(Default)]
struct Events {
    latest: Option<Instant>,
    /// Written to and not yet closed. Only Linux tells.
    open: BTreeSet<PathBuf>,
    has_closed: bool,
}

fn lock(events: &Mutex<Events>) -> MutexGuard<'_, Events> {
    events.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Events {
    fn note(&mut self, kind: EventKind, path: PathBuf) {
        match kind {
            EventKind::Modify(ModifyKind::Data(_)) if cfg!(target_os = "linux") => {
                _ = self.open.insert(path)
            }
            EventKind::Access(AccessKind::Close(AccessMode::Write))
            | EventKind::Remove(_)
            | EventKind::Modify(ModifyKind::Name(_)) => {
                self.open.remove(&path);
                self.has_closed = true;
            }
            EventKind::Access(_) => return,
            _ => {}
        }
        self.latest = Some(Instant::now());
    }
}

impl Watch {
    pub fn new(tasks: &Tasks, quiet: Duration) -> Self {
        Self {
            tasks: tasks.clone(),
            quiet,
            watcher: None,
            folders: BTreeSet::new(),
            events: Arc::default(),
        }
    }

    /// Watches just these from now on, unless they are the ones watched already.
    pub fn cover(
        &mut self,
        folders: BTreeSet<PathBuf>,
        is_wanted: impl Fn(&Path) -> bool + Send + 'static,
    ) -> Result<()> {
        if folders == self.folders {
            return Ok(());
        }
        self.folders = folders;
        let polls = self.folders.iter().any(|folder| is_remote(folder));
        let (events, tasks) = (self.events.clone(), self.tasks.clone());
        let note = move |event: notify::Result<notify::Event>| {
            let Ok(notify::Event { kind, paths, .. }) = event else { return };
            for path in paths.into_iter().filter(|path| is_wanted(path)) {
                lock(&events).note(if polls { EventKind::Any } else { kind }, path);
                tasks.wake(Duration::ZERO);
            }
        };
        let failed = |cause| {
            Error::Invalid(format!("files will not be read again when they are saved: {cause}"))
        };
        let config = notify::Config::default()
            .with_event_kinds(notify::EventKindMask::CORE | notify::EventKindMask::ACCESS_CLOSE);
        let watcher = self.watcher.insert(match polls {
            true => Box::new(
                PollWatcher::new(note, config.with_poll_interval(POLL_INTERVAL)).map_err(failed)?,
            ),
            false => Box::new(RecommendedWatcher::new(note, config).map_err(failed)?),
        });
        for folder in &self.folders {
            watcher.watch(folder, RecursiveMode::NonRecursive).map_err(failed)?;
        }
        Ok(())
    }

    /// True once after each burst of changes.
    pub fn has_changed(&self) -> bool {
        let mut events = lock(&self.events);
        let is_over = events.latest.take_if(|time| time.elapsed() >= self.quiet).is_some();
        if events.latest.is_some() {
            self.tasks.wake(self.quiet);
        }
        is_over
    }

    /// As [`Self::has_changed`], but also as soon as a file is closed or renamed into place.
    pub fn has_new_version(&self) -> bool {
        let has_closed = std::mem::take(&mut lock(&self.events).has_closed);
        self.has_changed() || has_closed
    }

    /// Tells another thread whether a watched file is half written.
    pub(super) fn writing_test(&self) -> impl Fn() -> bool + use<> {
        let (events, quiet) = (self.events.clone(), self.quiet);
        move || match cfg!(target_os = "linux") {
            true => !lock(&events).open.is_empty(),
            false => lock(&events).latest.is_some_and(|time| time.elapsed() < quiet),
        }
    }
}

/// Whether another machine, or Windows under WSL2, can change its files without Linux telling.
#[cfg(target_os = "linux")]
fn is_remote(folder: &Path) -> bool {
    // The magic numbers of NFS, 9P, FUSE (also virtiofs and sshfs), CIFS, SMB2, Ceph, AFS (twice),
    // Lustre, GPFS, BeeGFS and VirtualBox.
    const KINDS: [u32; 12] = [
        0x6969, 0x01021997, 0x65735546, 0xff534d42, 0xfe534d42, 0x00c36400, 0x5346414f, 0x6b414653,
        0x0bd00bd0, 0x47504653, 0x19830326, 0x786f4256,
    ];
    rustix::fs::statfs(folder).is_ok_and(|found| KINDS.contains(&(found.f_type as u32)))
}

#[cfg(not(target_os = "linux"))]
fn is_remote(_: &Path) -> bool {
    false
}
