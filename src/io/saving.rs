//! Writing a file and those that go with it, all or none.

use std::fs::File;
use std::io::{self, BufWriter, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use signal_hook::consts::{SIGINT, SIGTERM};
use tempfile::{NamedTempFile, TempPath};

use super::rows::as_word;
use crate::{Error, Result};

/// As many as Linux follows.
const MOST_LINKS: usize = 40;

pub(crate) type Output<'a> = BufWriter<Interruptible<'a>>;

/// Writes beside `path` and renames, so that a full disk or a kill leaves the old file whole.
pub(crate) fn replace_file<T>(
    path: &Path,
    fill: impl FnOnce(&mut Output) -> io::Result<T>,
) -> Result<T> {
    replace_files(path, |out, _| fill(out))
}

/// The same for a file that names others. None is put in place before all are written.
pub(super) fn replace_files<T>(
    path: &Path,
    fill: impl FnOnce(&mut Output, &mut SideFiles) -> io::Result<T>,
) -> Result<T> {
    require_writable(path)?;
    // First, so that it ends after the temporary files are gone.
    let _saving = Saving::begin();
    let mut side_files = SideFiles { main: target_of(path), staged: Vec::new() };
    let attempt = || {
        let (main, result) =
            Staged::new(side_files.main.clone(), |out| fill(out, &mut side_files))?;
        check_interrupt()?;
        commit(side_files.staged, main).map(|()| result)
    };
    attempt().map_err(|cause| Error::file(path, cause))
}

/// Fails if saving there would, so that work need not be done in vain.
pub(crate) fn require_writable(path: &Path) -> Result<()> {
    let target = target_of(path);
    let refusal = |cause: String| Err(Error::file(path, cause));
    match target.metadata() {
        Err(_) if folder_of(&target).is_dir() => Ok(()),
        Err(_) => refusal(format!("there is no folder {}", folder_of(&target).display())),
        Ok(found) if !found.is_file() => refusal("this is not a regular file".into()),
        // Renaming asks only for the right to the folder, and root may open anything.
        Ok(found) if found.permissions().readonly() || is_denied(&target) => {
            refusal("nothing was written, as the file is read-only".into())
        }
        Ok(_) => Ok(()),
    }
}

fn is_denied(file: &Path) -> bool {
    let opened = File::options().write(true).open(file);
    opened.is_err_and(|cause| cause.kind() == io::ErrorKind::PermissionDenied)
}

/// A link keeps pointing at its file, even at one that is yet to be written.
fn target_of(path: &Path) -> PathBuf {
    let follow = |link: &PathBuf| Some(folder_of(link).join(link.read_link().ok()?));
    std::iter::successors(Some(path.to_owned()), follow)
        .take(MOST_LINKS)
        .last()
        .expect("it has one")
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// The material library and the textures of a file that is being written.
pub(super) struct SideFiles {
    main: PathBuf,
    staged: Vec<Staged>,
}

impl SideFiles {
    /// Gives the file's name, `NAME.meshlens.SUFFIX`. No other exporter uses such names, so no file
    /// of the user's is replaced.
    pub fn add(&mut self, suffix: &str, bytes: &[u8]) -> io::Result<String> {
        let own = self.main.file_stem().unwrap_or_default();
        let mut stem = as_word(&own.to_string_lossy());
        // A hash tells `my part` from `my_part`, and a leading `-` would start an option.
        if own != stem.as_str() || stem.starts_with('-') {
            let hash = blake3::hash(own.as_encoded_bytes()).to_hex();
            stem = format!("{}-{}", stem.trim_start_matches('-'), &hash[..8]);
        }
        let suffix = suffix.replace(|c: char| !c.is_ascii_alphanumeric() && c != '.', "_");
        let name = format!("{stem}.meshlens.{suffix}");
        let path = self.main.with_file_name(&name);
        require_writable(&path)?;
        self.staged.push(Staged::new(target_of(&path), |out| out.write_all(bytes))?.0);
        Ok(name)
    }
}

/// A whole file under a temporary name, which goes if this is dropped.
struct Staged {
    file: TempPath,
    target: PathBuf,
}

fn temporary_beside(target: &Path) -> io::Result<NamedTempFile> {
    tempfile::Builder::new().make_in(folder_of(target), |name| File::create_new(name))
}

impl Staged {
    fn new<T>(
        target: PathBuf,
        fill: impl FnOnce(&mut Output) -> io::Result<T>,
    ) -> io::Result<(Self, T)> {
        let file = temporary_beside(&target)?;
        if let Ok(old) = target.metadata() {
            file.as_file().set_permissions(old.permissions())?;
        }
        let mut out = BufWriter::with_capacity(1 << 20, Interruptible(file.as_file()));
        let result = fill(&mut out)?;
        out.into_inner()?.0.sync_data()?;
        Ok((Self { file: file.into_temp_path(), target }, result))
    }
}

/// The old side files are kept aside until the main file is in place, and else put back.
fn commit(side_files: Vec<Staged>, main: Staged) -> io::Result<()> {
    let mut replaced = Vec::new();
    let attempt = || {
        for Staged { file, target } in side_files {
            let old = target.exists().then(|| temporary_beside(&target)).transpose()?;
            let old = old.map(NamedTempFile::into_temp_path);
            old.iter().try_for_each(|aside| std::fs::rename(&target, aside))?;
            replaced.push((old, target.clone()));
            file.persist(target)?;
        }
        Ok(main.file.persist(main.target)?)
    };
    attempt().inspect_err(|_| {
        for (old, target) in replaced {
            _ = old.map_or_else(|| std::fs::remove_file(&target), |old| Ok(old.persist(&target)?));
        }
    })
}

/// A file that takes no more once the program has been told to end.
pub(crate) struct Interruptible<'a>(&'a File);

impl Write for Interruptible<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        check_interrupt().and_then(|()| self.0.write(bytes))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

impl Seek for Interruptible<'_> {
    fn seek(&mut self, place: SeekFrom) -> io::Result<u64> {
        self.0.seek(place)
    }
}

struct Signals {
    saves: Mutex<usize>,
    is_idle: Arc<AtomicBool>,
    /// The one that came during a save, or zero.
    pending: Arc<AtomicUsize>,
}

static SIGNALS: LazyLock<Signals> = LazyLock::new(|| Signals {
    saves: Mutex::new(0),
    is_idle: Arc::new(true.into()),
    pending: Arc::default(),
});

/// From now on Ctrl+C, or a request to end, first stops any save and removes its temporary files.
/// Signals belong to the program, so the library never calls this.
pub(crate) fn clean_up_on_interrupt() -> io::Result<()> {
    for signal in [SIGINT, SIGTERM] {
        signal_hook::flag::register_conditional_default(signal, SIGNALS.is_idle.clone())?;
        signal_hook::flag::register_usize(signal, SIGNALS.pending.clone(), signal as usize)?;
    }
    // With a handler, a write past the limit on file sizes fails, where it would have killed.
    #[cfg(unix)]
    signal_hook::flag::register(signal_hook::consts::SIGXFSZ, Arc::default())?;
    Ok(())
}

fn check_interrupt() -> io::Result<()> {
    if SIGNALS.pending.load(SeqCst) == 0 { Ok(()) } else { Err(io::Error::other("interrupted")) }
}

/// Holds back those signals for as long as it lives.
struct Saving;

impl Saving {
    fn begin() -> Self {
        let mut saves = SIGNALS.saves.lock().unwrap_or_else(PoisonError::into_inner);
        *saves += 1;
        SIGNALS.is_idle.store(false, SeqCst);
        Self
    }
}

impl Drop for Saving {
    fn drop(&mut self) {
        let mut saves = SIGNALS.saves.lock().unwrap_or_else(PoisonError::into_inner);
        *saves -= 1;
        SIGNALS.is_idle.store(*saves == 0, SeqCst);
        if let (0, signal @ 1..) = (*saves, SIGNALS.pending.load(SeqCst)) {
            _ = signal_hook::low_level::emulate_default_handler(signal as i32);
        }
    }
}
