//! The kernel that is being written: its text, its file, and the widget that edits it.

mod completion;
mod edits;
mod highlight;
pub mod manual;
mod search;
mod view;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};

pub use highlight::highlighted;
use serde::{Deserialize, Serialize};
pub use view::CodeView;

use crate::kernel::{Kernel, Template};
use crate::ops::{KernelFolder, Operator};
use crate::{Error, Result, error::refuse};

/// It is stored with the settings, so that unsaved text outlives the window.
#[derive(Clone, Serialize, Deserialize)]
#[serde(default)]
pub struct KernelText {
    pub name: String,
    pub text: String,
    pub path: Option<PathBuf>,
    /// The text as it was last opened or saved.
    original: String,
    /// Tells the tabs apart, each of which has its own cursor and undo.
    #[serde(skip, default = "next_serial")]
    serial: u64,
}

fn next_serial() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(0);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

impl Default for KernelText {
    fn default() -> Self {
        let template =
            Template::all().find(|found| found.title == "VV").expect("there is one for each query");
        Self::new("my_kernel", &template.source)
    }
}

impl KernelText {
    pub fn new(name: &str, text: &str) -> Self {
        Self {
            name: name.into(),
            text: text.into(),
            path: None,
            original: text.into(),
            serial: next_serial(),
        }
    }

    pub fn open(path: &Path) -> Result<Self> {
        let name = path.file_stem().unwrap_or_default().to_string_lossy();
        let text = Kernel::read_source(path)?;
        Ok(Self { path: std::path::absolute(path).ok(), ..Self::new(&name, &text) })
    }

    pub fn is_edited(&self) -> bool {
        self.text != self.original
    }

    pub fn kernel(&self) -> Result<Kernel> {
        Ok(Kernel::from_source(&self.name, &self.text)?.with_path(self.path.clone()))
    }

    /// What the file holds now, if another program has changed it.
    pub fn newer_on_disk(&self) -> Option<Self> {
        let found = Self::open(self.path.as_ref()?).ok()?;
        (found.text != self.original && !found.text.is_empty())
            .then_some(Self { serial: self.serial, ..found })
    }

    /// From now on, saving may replace `other`, if that is what its file holds.
    pub fn overrule(&mut self, other: &Self) {
        if self.path.is_some() && self.path == other.path {
            self.original.clone_from(&other.text);
        }
    }

    /// To its file, or else to a new one in `folder`.
    pub fn save(&mut self, folder: &KernelFolder) -> Result<()> {
        let path = self.path.clone().map_or_else(|| self.new_path(folder), Ok)?;
        crate::io::replace_file(&path, |out| out.write_all(self.text.as_bytes()))?;
        self.path = Some(path);
        self.original = self.text.clone();
        Ok(())
    }

    fn new_path(&self, folder: &KernelFolder) -> Result<PathBuf> {
        let name = &self.name;
        let path = folder.path().join(format!("{name}.cu"));
        if name.is_empty() || !name.chars().all(|c| c.is_alphanumeric() || "_-".contains(c)) {
            refuse!("nothing was saved: a kernel's name can have letters, digits, _ and -");
        }
        if Operator::named(name).is_ok() || path.exists() {
            refuse!(
                "nothing was saved: there is already an operator `{name}`, so choose another name"
            );
        }
        std::fs::create_dir_all(folder.path())
            .map_err(|cause| Error::file(folder.path(), cause))?;
        Ok(path)
    }
}
