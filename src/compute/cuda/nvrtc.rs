//! Finding NVRTC and compiling with it. Needs no GPU.
#![expect(unsafe_code, reason = "cudarc's safe API neither loads by path nor gives cubins")]

use std::ffi::CString;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use cudarc::nvrtc::{result, sys};

use super::{Listing, TranslationUnit};
use crate::{Error, Result};

pub(super) fn options(source: &TranslationUnit) -> Vec<String> {
    let unfused = source.rounds_products.then_some("--fmad=false");
    let all = ["-default-device", "-std=c++17", "-lineinfo"].into_iter().chain(unfused);
    all.map(String::from).collect()
}

/// The run-time CUDA compiler, known to be loaded.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Nvrtc {
    /// Major and minor version.
    pub version: (i32, i32),
}

impl Nvrtc {
    /// The compiler, or how to install it.
    pub fn load() -> Result<Self> {
        static LOADED: LazyLock<Result<Nvrtc>> = LazyLock::new(Nvrtc::find);
        LOADED.clone()
    }

    fn find() -> Result<Self> {
        search_folders().iter().any(|folder| preload(folder));
        // SAFETY: opens the library, whose initialisers have no preconditions.
        if !unsafe { sys::is_culib_present() } {
            return Err(Error::Cuda(
                "NVRTC, the CUDA run-time compiler, was not found. Run scripts/setup, install the \
                 CUDA toolkit, or `pip install nvidia-cuda-nvrtc` and set MESHLENS_NVRTC to the \
                 folder that holds its libraries"
                    .into(),
            ));
        }
        let (mut major, mut minor) = (0, 0);
        // SAFETY: the library is present, and both pointers are valid.
        unsafe { sys::nvrtcVersion(&mut major, &mut minor) }.result().map_err(failure)?;
        if major < 12 {
            return Err(Error::Cuda(format!("NVRTC {major}.{minor} is too old: install 12 or 13")));
        }
        Ok(Self { version: (major, minor) })
    }

    /// Machine code for an architecture such as `sm_90`.
    pub fn compile(&self, source: &TranslationUnit, architecture: &str) -> Result<Vec<u8>> {
        Program::compile(source, architecture, &[])?.cubin()
    }

    /// Compiles it once more, to hear what became of it.
    pub fn listing(&self, source: &TranslationUnit, architecture: &str) -> Result<Listing> {
        // What comes from NVRTC's own cache has no log.
        let uncached = (self.version >= (12, 9)).then_some("--no-cache");
        let more = Vec::from_iter(uncached.into_iter().chain(["--ptxas-options=-v"]));
        let program = Program::compile(source, architecture, &more)?;
        Ok(Listing { log: program.log()?, ptx: program.ptx()? })
    }
}

/// The handle is live until it is dropped.
struct Program {
    handle: sys::nvrtcProgram,
    _text: CString,
}

impl Program {
    fn compile(source: &TranslationUnit, architecture: &str, more: &[&str]) -> Result<Self> {
        let text = CString::new(source.text.as_str())
            .map_err(|_| Error::Compile(format!("{} contains a NUL byte", source.name)))?;
        let mut options = options(source);
        options.push(format!("-arch={architecture}"));
        options.extend(more.iter().map(ToString::to_string));
        // Not the source's name, which is a user's: NVRTC takes one that starts with - for an option.
        let handle = result::create_program(&text, Some(c"meshlens.cu")).map_err(failure)?;
        let program = Self { handle, _text: text };
        // SAFETY: the handle is live.
        match unsafe { result::compile_program(handle, &options) } {
            Ok(()) => Ok(program),
            Err(_) => Err(Error::Compile(program.log()?.trim().into())),
        }
    }

    fn log(&self) -> Result<String> {
        // SAFETY: the handle is live.
        unsafe { result::get_program_log(self.handle) }.map(text_of).map_err(failure)
    }

    fn ptx(&self) -> Result<String> {
        // SAFETY: the handle is live.
        unsafe { result::get_ptx(self.handle) }.map(text_of).map_err(failure)
    }

    fn cubin(&self) -> Result<Vec<u8>> {
        let mut size = 0;
        // SAFETY: the handle is live, and the image gets the size that NVRTC asked for.
        unsafe {
            sys::nvrtcGetCUBINSize(self.handle, &mut size).result().map_err(failure)?;
            let mut cubin = vec![0u8; size];
            sys::nvrtcGetCUBIN(self.handle, cubin.as_mut_ptr().cast()).result().map_err(failure)?;
            Ok(cubin)
        }
    }
}

impl Drop for Program {
    fn drop(&mut self) {
        // SAFETY: the handle is live, and is not used again.
        _ = unsafe { result::destroy_program(self.handle) };
    }
}

fn text_of(characters: Vec<std::ffi::c_char>) -> String {
    String::from_utf8_lossy(bytemuck::cast_slice(&characters)).trim_end_matches('\0').into()
}

fn failure(error: result::NvrtcError) -> Error {
    Error::Cuda(format!("NVRTC failed: {:?}", error.0))
}

/// Where NVRTC may be outside the loader's path, most deliberate choice first.
fn search_folders() -> Vec<PathBuf> {
    let variable = |name| std::env::var_os(name).map(PathBuf::from);
    // Where `scripts/setup` unpacks the wheels of versions 13 and 12.
    let own =
        directories::BaseDirs::new().map(|dirs| dirs.data_dir().join("meshlens/nvrtc/nvidia"));
    let wheels = own.iter().flat_map(|own| [own.join("cu13/lib"), own.join("cuda_nvrtc/lib")]);
    let toolkits = [variable("CUDA_HOME"), variable("CUDA_PATH"), Some("/usr/local/cuda".into())];
    let toolkits = toolkits.into_iter().flatten().map(|root| root.join("lib64"));
    variable("MESHLENS_NVRTC").into_iter().chain(wheels).chain(toolkits).collect()
}

/// Loads NVRTC from `folder` for good, so that cudarc finds it by name. The builtins go first,
/// because NVRTC looks for them by name too.
fn preload(folder: &Path) -> bool {
    ["libnvrtc-builtins.so.", "libnvrtc.so."].iter().all(|prefix| {
        let files = std::fs::read_dir(folder).into_iter().flatten().flatten();
        let file = files.filter(|file| file.file_name().to_string_lossy().starts_with(prefix));
        file.map(|file| file.path()).max().is_some_and(|path| {
            // SAFETY: NVRTC's initialisers have no preconditions, and it is never unloaded.
            unsafe { libloading::Library::new(path) }.map(std::mem::forget).is_ok()
        })
    })
}
