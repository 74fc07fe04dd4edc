//! Finding NVRTC and compiling with it. Needs no GPU.
#![expect(unsafe_code, reason = "cudarc's safe API neither loads by path nor gives cubins")]

use std::ffi::{CStr, CString};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use cudarc::nvrtc::{result, sys};

use super::TranslationUnit;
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
        let text = CString::new(source.text.as_str())
            .map_err(|_| Error::Compile(format!("{} contains a NUL byte", source.name)))?;
        let mut options = options(source);
        options.push(format!("-arch={architecture}"));
        // Not the source's name, which is a user's: NVRTC takes one that starts with - for an option.
        let program = result::create_program(&text, Some(c"meshlens.cu")).map_err(failure)?;
        // SAFETY: `program` is live until destroyed below, and `text` outlives it.
        unsafe {
            let cubin = compile_program(program, &options);
            result::destroy_program(program).map_err(failure)?;
            cubin
        }
    }
}

/// # Safety
/// `program` must be live.
unsafe fn compile_program(program: sys::nvrtcProgram, options: &[String]) -> Result<Vec<u8>> {
    // SAFETY: `program` is live; the log ends in NUL; the image gets the size that NVRTC asked for.
    unsafe {
        if result::compile_program(program, options).is_err() {
            let log = result::get_program_log(program).map_err(failure)?;
            return Err(Error::Compile(
                CStr::from_ptr(log.as_ptr()).to_string_lossy().trim().into(),
            ));
        }
        let mut size = 0;
        sys::nvrtcGetCUBINSize(program, &mut size).result().map_err(failure)?;
        let mut cubin = vec![0u8; size];
        sys::nvrtcGetCUBIN(program, cubin.as_mut_ptr().cast()).result().map_err(failure)?;
        Ok(cubin)
    }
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
