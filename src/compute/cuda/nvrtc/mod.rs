//! Compiling with NVRTC. Needs no GPU.

mod choice;
mod library;

use std::ffi::CString;
use std::path::Path;
use std::sync::LazyLock;

pub(super) use choice::Card;
use library::{Library, Output, Program};

use super::{Listing, TranslationUnit};
use crate::{Error, Result};

pub(super) fn options(source: &TranslationUnit) -> Vec<String> {
    let unfused = source.rounds_products.then_some("--fmad=false");
    let all = ["-default-device", "-std=c++17", "-lineinfo"].into_iter().chain(unfused);
    all.map(String::from).collect()
}

/// The run-time CUDA compiler, known to be loaded. It displays as its version and its file.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Nvrtc {
    /// Major and minor version.
    pub version: (i32, i32),
    /// It is never unloaded, as NVRTC leaves handlers that run when a thread or the process ends.
    library: &'static Library,
}

impl Nvrtc {
    /// The first that is found, or how to install one. A card may need another.
    pub fn load() -> Result<Self> {
        static LOADED: LazyLock<Result<Nvrtc>> = LazyLock::new(choice::first);
        LOADED.clone()
    }

    fn open(path: &Path) -> Option<Self> {
        let library = Box::leak(Box::new(Library::open(path)?));
        Some(Self { version: library.version().ok()?, library })
    }

    /// Machine code for an architecture such as `sm_90`, or PTX for one such as `compute_90`.
    pub fn compile(&self, source: &TranslationUnit, architecture: &str) -> Result<Vec<u8>> {
        let output = if architecture.starts_with("sm_") { Output::CUBIN } else { Output::PTX };
        self.program(source, architecture, &[])?.bytes(output)
    }

    /// Compiles it once more, to hear what became of it.
    pub(super) fn listing(&self, source: &TranslationUnit, architecture: &str) -> Result<Listing> {
        // What comes from NVRTC's own cache has no log.
        let uncached = (self.version >= (12, 9)).then_some("--no-cache");
        let more = Vec::from_iter(uncached.into_iter().chain(["--ptxas-options=-v"]));
        let program = self.program(source, architecture, &more)?;
        Ok(Listing { log: program.text(Output::ProgramLog)?, ptx: program.text(Output::PTX)? })
    }

    fn program(
        &self,
        source: &TranslationUnit,
        architecture: &str,
        more: &[&str],
    ) -> Result<Program<'_>> {
        let text = CString::new(source.text.as_str())
            .map_err(|_| Error::Compile(format!("{} contains a NUL byte", source.name)))?;
        let mut options = options(source);
        options.push(format!("-arch={architecture}"));
        options.extend(more.iter().map(ToString::to_string));
        self.library.compile(&text, &options)
    }
}

impl std::fmt::Display for Nvrtc {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}.{} ({})", self.version.0, self.version.1, self.library.path.display())
    }
}
