//! NVRTC's library, called directly: cudarc would load the first that it finds by name, and only that.
#![expect(unsafe_code, reason = "loads and calls a C library")]

use std::ffi::{CString, c_char, c_int, c_void};
use std::path::{Path, PathBuf};
use std::ptr::{null, null_mut};

use crate::{Error, Result};

/// How the names of the files start that NVRTC itself loads, by name alone.
const BUILTINS: &str = if cfg!(windows) { "nvrtc-builtins64_" } else { "libnvrtc-builtins.so." };

type Handle = *mut c_void;
type Strings = *const *const c_char;
/// Each gives zero on success, as `nvrtc.h` declares them.
type Query<T> = unsafe extern "C" fn(*mut T) -> c_int;
type Getter<T> = unsafe extern "C" fn(Handle, *mut T) -> c_int;
type Create = unsafe extern "C" fn(
    *mut Handle,
    *const c_char,
    *const c_char,
    c_int,
    Strings,
    Strings,
) -> c_int;

#[derive(Debug)]
pub(super) struct Library {
    pub path: PathBuf,
    code: libloading::Library,
    _builtins: Vec<libloading::Library>,
}

impl Library {
    /// A bare file name is looked for by the system's loader.
    pub fn open(path: &Path) -> Option<Self> {
        // SAFETY: NVRTC's initialisers have no preconditions.
        let open = |path: &Path| unsafe { libloading::Library::new(path) }.ok();
        let code = open(path)?;
        let beside = path.parent()?.read_dir().into_iter().flatten().flatten();
        let builtins =
            beside.filter(|file| file.file_name().to_string_lossy().starts_with(BUILTINS));
        let _builtins = builtins.filter_map(|file| open(&file.path())).collect();
        Some(Self { path: path.into(), code, _builtins })
    }

    /// # Safety
    /// `F` must be the type of the function of that name, and `call` must keep to its contract.
    unsafe fn call<F: Copy>(&self, name: &str, call: impl FnOnce(F) -> c_int) -> Result<()> {
        // SAFETY: the caller vouches for the type.
        match unsafe { self.code.get::<F>(name) }.map(|function| call(*function)) {
            Ok(0) => Ok(()),
            Ok(code) => Err(Error::Cuda(format!("NVRTC failed: {name} gave error {code}"))),
            Err(_) => Err(Error::Cuda(format!("{} has no {name}", self.path.display()))),
        }
    }

    pub fn version(&self) -> Result<(i32, i32)> {
        type Version = unsafe extern "C" fn(*mut c_int, *mut c_int) -> c_int;
        let (mut major, mut minor) = (0, 0);
        // SAFETY: both pointers are valid.
        unsafe { self.call("nvrtcVersion", |get: Version| get(&mut major, &mut minor)) }?;
        Ok((major, minor))
    }

    /// As in 86 for `sm_86`.
    pub fn architectures(&self) -> Result<Vec<i32>> {
        let mut count = 0;
        // SAFETY: the list gets the length that NVRTC asked for.
        unsafe {
            self.call("nvrtcGetNumSupportedArchs", |get: Query<c_int>| get(&mut count))?;
            let mut all = vec![0; count as usize];
            self.call("nvrtcGetSupportedArchs", |get: Query<c_int>| get(all.as_mut_ptr()))?;
            Ok(all)
        }
    }

    /// A mistake in the source is an [`Error::Compile`] with the whole log.
    pub fn compile(&self, text: &CString, options: &[String]) -> Result<Program<'_>> {
        type Compile = unsafe extern "C" fn(Handle, c_int, Strings) -> c_int;
        let options =
            Vec::from_iter(options.iter().flat_map(|option| CString::new(option.as_str())));
        let options = Vec::from_iter(options.iter().map(|option| option.as_ptr()));
        // Not the source's name, which is a user's: NVRTC takes one that starts with - for an option.
        let (name, mut handle) = (c"meshlens.cu".as_ptr(), null_mut());
        // SAFETY: every string ends in NUL and outlives both calls, and the counts are right.
        unsafe {
            self.call("nvrtcCreateProgram", |create: Create| {
                create(&mut handle, text.as_ptr(), name, 0, null(), null())
            })?;
            let program = Program { library: self, handle };
            let compile =
                |compile: Compile| compile(handle, options.len() as c_int, options.as_ptr());
            match self.call("nvrtcCompileProgram", compile) {
                Ok(()) => Ok(program),
                Err(_) => Err(Error::Compile(program.text(Output::ProgramLog)?.trim().into())),
            }
        }
    }
}

/// Spelt as in the names of NVRTC's functions.
#[derive(Clone, Copy, Debug)]
#[expect(clippy::upper_case_acronyms, reason = "NVRTC's spelling")]
pub(super) enum Output {
    ProgramLog,
    PTX,
    CUBIN,
}

/// The handle is live until it is dropped.
pub(super) struct Program<'a> {
    library: &'a Library,
    handle: Handle,
}

impl Program<'_> {
    /// A text ends in NUL.
    pub fn bytes(&self, output: Output) -> Result<Vec<u8>> {
        let (name, Self { library, handle }, mut size) = (format!("nvrtcGet{output:?}"), self, 0);
        // SAFETY: the handle is live, and the array gets the size that NVRTC asked for.
        unsafe {
            library.call(&format!("{name}Size"), |get: Getter<usize>| get(*handle, &mut size))?;
            let mut bytes = vec![0; size];
            library.call(&name, |get: Getter<u8>| get(*handle, bytes.as_mut_ptr()))?;
            Ok(bytes)
        }
    }

    pub fn text(&self, output: Output) -> Result<String> {
        Ok(String::from_utf8_lossy(&self.bytes(output)?).trim_end_matches('\0').into())
    }
}

impl Drop for Program<'_> {
    fn drop(&mut self) {
        let Self { library, handle } = self;
        // SAFETY: the handle is live, and is not used again.
        _ = unsafe { library.call("nvrtcDestroyProgram", |end: Query<Handle>| end(handle)) };
    }
}
