//! Kernels as a C++ compiler builds them, run on all cores.
#![expect(unsafe_code, reason = "loads and calls compiled C++")]

use std::ffi::OsString;
use std::path::Path;
use std::process::{Command, Output};
use std::time::Instant;

use libloading::Library;
use rayon::prelude::*;

use super::codegen::CPU_FLAGS;
use crate::compute::{Job, Phase, Progress, TranslationUnit, cache};
use crate::{Error, Result};

/// Elements for each call across the language boundary.
const BATCH: u32 = 8192;

/// Windows has `vprintf` only in its headers, and in that library.
const LIBRARY_FLAGS: &[&str] = match cfg!(windows) {
    true => &["-shared", "-llegacy_stdio_definitions"],
    false => &["-shared", "-fPIC", "-pipe", "-fvisibility-inlines-hidden"],
};
const COMPILER: &str = if cfg!(windows) { "clang++" } else { "c++" };

/// `(stage, slots, begin, end)`, as `codegen` generates it.
type Entry = unsafe extern "C" fn(u32, *const u64, u32, u32);

// Defines `BUILT_IN`: the name, source and entry of each file in `cuda/ops/`.
include!(concat!(env!("OUT_DIR"), "/built_in.rs"));

/// The CPU code of one kernel file.
#[derive(Debug)]
pub(super) struct Native {
    entry: Entry,
    /// What holds the code, unless the binary does.
    _library: Option<Library>,
}

pub(super) fn built_in() -> impl Iterator<Item = (&'static str, &'static str, Native)> {
    BUILT_IN.iter().map(|&(name, source, entry)| (name, source, Native { entry, _library: None }))
}

impl Native {
    /// With the compiler that `CXX` names, or else [`COMPILER`], unless the cache has its work.
    pub(super) fn compile(job: &mut Job, source: &TranslationUnit, entry: &str) -> Result<Self> {
        job.progress().report(&format!("compile: {}", source.name), 0, 0)?;
        let start = Instant::now();
        let version = compiler_version()?;
        let target = [std::env::consts::ARCH, std::env::consts::OS];
        let recipe =
            format!("{version:?} {target:?} {CPU_FLAGS:?} {LIBRARY_FLAGS:?} {}", source.text);
        let key = blake3::hash(recipe.as_bytes());

        let folder =
            tempfile::tempdir().map_err(|cause| Error::file(&std::env::temp_dir(), cause))?;
        let path = folder.path().join(libloading::library_filename("kernel"));
        let cached = cache::load(key);
        match &cached {
            Some(image) => {
                std::fs::write(&path, image).map_err(|cause| Error::file(&path, cause))?
            }
            None => {
                build(source, &path)?;
                std::fs::read(&path).and_then(|image| cache::store(key, &image)).ok();
            }
        }
        // SAFETY: the library was built from the wrapper, which gives `entry` this type. What the
        // kernel itself does is for its author to answer for, as `Kernel` says.
        let (entry, library) = unsafe {
            let library = Library::new(&path).map_err(|cause| Error::file(&path, cause))?;
            (*library.get::<Entry>(entry).map_err(|cause| Error::file(&path, cause))?, library)
        };
        let how = if cached.is_some() { "from the cache" } else { "C++" };
        job.record(Phase::Compile, &format!("{} ({how})", source.name), start);
        Ok(Self { entry, _library: Some(library) })
    }

    /// Runs one stage over `count` seeds.
    ///
    /// # Safety
    /// As for `Kernel::launch`.
    pub(super) unsafe fn run(
        &self,
        stage: usize,
        slots: &[u64],
        count: u32,
        progress: &Progress,
    ) -> Result<()> {
        (0..count.div_ceil(BATCH)).into_par_iter().try_for_each(|batch| {
            let begin = batch * BATCH;
            let end = count.min((batch + 1) * BATCH);
            // SAFETY: the caller vouches for the slots, and the range lies within the seeds.
            unsafe { (self.entry)(stage as u32, slots.as_ptr(), begin, end) };
            progress.check()
        })
    }
}

/// The first line of what the C++ compiler says of itself.
pub(crate) fn compiler_version() -> Result<String> {
    let output = run_compiler(|compiler| compiler.arg("--version"))?;
    Ok(String::from_utf8_lossy(&output.stdout).lines().next().unwrap_or_default().into())
}

fn build(source: &TranslationUnit, library: &Path) -> Result<()> {
    let input = library.with_file_name("prelude.cpp");
    std::fs::write(&input, &source.text).map_err(|cause| Error::file(&input, cause))?;
    let output = run_compiler(|compiler| {
        compiler.args(CPU_FLAGS).args(LIBRARY_FLAGS).arg(&input).arg("-o").arg(library)
    })?;
    if !output.status.success() {
        return Err(Error::Compile(String::from_utf8_lossy(&output.stderr).trim().into()));
    }
    Ok(())
}

fn run_compiler(with_arguments: impl FnOnce(&mut Command) -> &mut Command) -> Result<Output> {
    let program = std::env::var_os("CXX").unwrap_or_else(|| OsString::from(COMPILER));
    // Its messages are read, and so must be in English.
    with_arguments(Command::new(&program).env("LC_ALL", "C")).output().map_err(|cause| {
        Error::Compile(format!(
            "your own kernels need a C++ compiler on the CPU, and `{}` could not be run ({cause}). \
             Install one (Debian and Ubuntu: `apt install g++`; Windows: `winget install LLVM.LLVM`), \
             or name it in CXX",
            program.display()
        ))
    })
}
