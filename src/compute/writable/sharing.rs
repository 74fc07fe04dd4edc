//! Memory that two processes can both reach: a mapped file on the host, an IPC handle on the GPU.
#![expect(unsafe_code, reason = "maps memory that another process writes")]

use std::fs::File;
use std::path::{Path, PathBuf};

use cudarc::driver::{result, sys};
use memmap2::MmapMut;
use serde::{Deserialize, Serialize};

use super::Storage;
use crate::compute::{Backend, Cuda, Writable};
use crate::{Error, Result, error::refuse};

/// CUDA shares whole blocks of this size, so a smaller allocation would expose its neighbours.
const DEVICE_GRAIN: usize = 2 << 20;
const HOST_GRAIN: usize = 64 << 10;

/// What tells the other process where the memory is.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) enum IpcHandle {
    File(PathBuf),
    Device(Vec<u8>),
}

impl Writable {
    /// Shared memory with arbitrary contents. `offer` is called while the handle can be opened.
    pub fn shared<T>(
        backend: &Backend,
        byte_len: usize,
        offer: impl FnOnce(IpcHandle) -> Result<T>,
    ) -> Result<(Self, T)> {
        let capacity = Self::shared_capacity(backend, byte_len);
        let Backend::Cuda(cuda) = backend else {
            let failed = |cause| {
                Error::Invalid(format!("no {capacity} bytes of shared memory can be had: {cause}"))
            };
            let (file, path) = memory_file().map_err(failed)?;
            let map = file.set_len(capacity as u64).and_then(|()| map(&file)).map_err(failed)?;
            return Ok((
                Self { storage: Storage::Mapped(map), byte_len },
                offer(IpcHandle::File(path.to_path_buf()))?,
            ));
        };
        cuda.context().bind_to_thread()?;
        // SAFETY: the slice takes over an allocation of its length; the pool's memory cannot be
        // exported. The driver fills the handle.
        let (slice, handle) = unsafe {
            let address = result::malloc_sync(capacity)?;
            let mut handle = sys::CUipcMemHandle { reserved: [0; 64] };
            let slice = cuda.stream().upgrade_device_ptr::<u8>(address, capacity);
            sys::cuIpcGetMemHandle(&mut handle, address).result()?;
            (slice, handle)
        };
        let array = Self { storage: Storage::Device(cuda.adopt(slice)?), byte_len };
        Ok((array, offer(IpcHandle::Device(bytemuck::cast_slice(&handle.reserved).to_vec()))?))
    }

    /// What [`Self::shared`] allocates.
    pub fn shared_capacity(backend: &Backend, byte_len: usize) -> usize {
        let grain = if matches!(backend, Backend::Cpu) { HOST_GRAIN } else { DEVICE_GRAIN };
        byte_len.max(1).next_multiple_of(grain)
    }

    pub fn capacity(&self) -> usize {
        match &self.storage {
            Storage::Words(words) => size_of_val(words.as_slice()),
            Storage::Mapped(map) => map.len(),
            Storage::Device(memory) => memory.byte_len(),
        }
    }

    /// For using shared memory again, or less of an array than was allocated.
    pub fn set_byte_len(&mut self, byte_len: usize) {
        assert!(byte_len <= self.capacity(), "the caller chose an array that has room");
        self.byte_len = byte_len;
    }
}

/// Between the host's memory and a back end's.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Direction {
    Upload,
    Download,
}

impl Backend {
    /// Copies between `host` and the memory at `address`, and waits for that.
    ///
    /// # Safety
    /// `address` must be that of as many bytes on this back end, which nothing else is using.
    pub(crate) unsafe fn transfer(
        &self,
        direction: Direction,
        host: &mut [u8],
        address: u64,
    ) -> Result<()> {
        let Self::Cuda(cuda) = self else {
            let start = std::ptr::with_exposed_provenance_mut(address as usize);
            // SAFETY: the caller vouches for the memory.
            let own = unsafe { std::slice::from_raw_parts_mut(start, host.len()) };
            match direction {
                Direction::Upload => own.copy_from_slice(host),
                Direction::Download => host.copy_from_slice(own),
            }
            return Ok(());
        };
        cuda.context().bind_to_thread()?;
        let stream = cuda.stream().cu_stream();
        // SAFETY: the same, and `host` is borrowed until the copy has ended.
        unsafe {
            match direction {
                Direction::Upload => result::memcpy_htod_async(address, host, stream),
                Direction::Download => result::memcpy_dtoh_async(host, address, stream),
            }
        }?;
        cuda.synchronize()
    }
}

/// Another process's memory, mapped for as long as this lives.
pub(crate) enum Imported {
    Host(MmapMut),
    Device(Cuda, u64),
}

impl Imported {
    pub fn open(backend: &Backend, handle: &IpcHandle) -> Result<Self> {
        match (handle, backend) {
            (IpcHandle::File(path), _) => {
                let file = File::options().read(true).write(true).open(path);
                file.and_then(|file| map(&file))
                    .map(Self::Host)
                    .map_err(|cause| Error::file(path, cause))
            }
            (IpcHandle::Device(bytes), Backend::Cuda(cuda)) => {
                let mut address = 0;
                let mut handle = sys::CUipcMemHandle { reserved: [0; 64] };
                handle.reserved.copy_from_slice(bytemuck::cast_slice(bytes));
                let flags = sys::CUipcMem_flags::CU_IPC_MEM_LAZY_ENABLE_PEER_ACCESS as u32;
                cuda.context().bind_to_thread()?;
                // SAFETY: the driver checks the handle, and writes only the address.
                unsafe { sys::cuIpcOpenMemHandle_v2(&mut address, handle, flags) }.result()?;
                Ok(Self::Device(cuda.clone(), address))
            }
            (IpcHandle::Device(_), Backend::Cpu) => refuse!("the CPU cannot map the GPU's memory"),
        }
    }

    pub fn address(&mut self) -> u64 {
        match self {
            Self::Host(map) => map.as_mut_ptr().expose_provenance() as u64,
            Self::Device(_, address) => *address,
        }
    }
}

impl Drop for Imported {
    fn drop(&mut self) {
        if let Self::Device(cuda, address) = self
            && cuda.context().bind_to_thread().is_ok()
        {
            // SAFETY: the address came from opening a handle, and is closed once.
            _ = unsafe { sys::cuIpcCloseMemHandle(*address) };
        }
    }
}

fn map(file: &File) -> std::io::Result<MmapMut> {
    // SAFETY: only the two processes know the file. Neither changes its length, and they take turns.
    unsafe { MmapMut::map_mut(file) }
}

/// Backed by memory alone: neither a disk nor the size of `/dev/shm` limits it.
#[cfg(target_os = "linux")]
fn memory_file() -> std::io::Result<(File, impl std::ops::Deref<Target = Path>)> {
    use std::os::fd::FromRawFd;
    // SAFETY: the name ends in NUL.
    let descriptor = unsafe { libc::memfd_create(c"meshlens".as_ptr(), libc::MFD_CLOEXEC) };
    if descriptor < 0 {
        return Err(std::io::Error::last_os_error());
    }
    let path = PathBuf::from(format!("/proc/{}/fd/{descriptor}", std::process::id()));
    // SAFETY: the descriptor is new, and nothing else owns it.
    Ok((unsafe { File::from_raw_fd(descriptor) }, path))
}

#[cfg(not(target_os = "linux"))]
fn memory_file() -> std::io::Result<(File, impl std::ops::Deref<Target = Path>)> {
    Ok(tempfile::NamedTempFile::new()?.into_parts())
}
