//! Memory on the GPU, and copying to and from it.
#![expect(unsafe_code, reason = "cudarc has no safe calls for raw or pinned memory")]

use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use cudarc::driver::{CudaContext, CudaSlice, CudaStream, DevicePtr, result};
use rayon::prelude::*;

use super::Cuda;
use crate::{Error, Result};

/// Each of the two pinned arrays that an upload fills by turns.
const STAGING_BYTES: usize = 8 << 20;
/// Less than this is sent from where it is.
const LEAST_STAGED: usize = 1 << 20;
/// Bytes for one thread to copy.
const PIECE: usize = 256 << 10;

/// Pinning takes longer than copying a large mesh, so pinned memory is never given back.
static IDLE_STAGING: Mutex<Vec<&'static mut [u8]>> = Mutex::new(Vec::new());
static BYTES_IN_USE: AtomicUsize = AtomicUsize::new(0);

thread_local! {
    static BYTES_COPIED: std::cell::Cell<usize> = const { std::cell::Cell::new(0) };
}

/// What this thread has copied to and from the GPU so far.
pub fn bytes_copied() -> usize {
    BYTES_COPIED.get()
}

/// `MESHLENS_GPU_MEMORY`, in bytes.
fn limit() -> Result<usize> {
    static LIMIT: LazyLock<Result<usize>> = LazyLock::new(|| {
        let text = std::env::var("MESHLENS_GPU_MEMORY").unwrap_or_default();
        match text.parse::<usize>() {
            Ok(mebibytes) => Ok(mebibytes.saturating_mul(1 << 20)),
            Err(_) if text.is_empty() => Ok(usize::MAX),
            Err(_) => Err(Error::Usage(format!(
                "MESHLENS_GPU_MEMORY must be a whole number of MiB, not `{text}`"
            ))),
        }
    });
    LIMIT.clone()
}

/// A stream, which knows how many of the results that were queued on it are finished.
pub(super) struct Queue {
    pub stream: Arc<CudaStream>,
    queued: AtomicU64,
    finished: AtomicU64,
}

impl Queue {
    pub fn new(context: &Arc<CudaContext>) -> Result<Arc<Self>> {
        Ok(Arc::new(Self { stream: context.new_stream()?, queued: 0.into(), finished: 0.into() }))
    }

    pub fn synchronize(&self) -> Result<()> {
        let queued = self.queued.load(SeqCst);
        self.stream.synchronize()?;
        self.finished.fetch_max(queued, SeqCst);
        Ok(())
    }
}

impl Cuda {
    /// Memory with arbitrary contents.
    pub(crate) fn allocate(&self, byte_len: usize) -> Result<DeviceMemory> {
        // SAFETY: any bytes are valid `u8`s. CUDA refuses empty allocations, hence the one byte.
        let memory = self.adopt(unsafe { self.stream().alloc::<u8>(byte_len.max(1)) }?)?;
        Ok(memory.truncated(byte_len))
    }

    pub(crate) fn adopt(&self, slice: CudaSlice<u8>) -> Result<DeviceMemory> {
        let (address, byte_len) = (slice.device_ptr(slice.stream()).0, slice.len());
        let in_use = BYTES_IN_USE.fetch_add(byte_len, SeqCst) + byte_len;
        let memory = DeviceMemory { slice, queue: self.queue.clone(), turn: 0, address, byte_len };
        if in_use > limit()? { Err(Error::out_of_gpu_memory()) } else { Ok(memory) }
    }

    /// Has the pool map up to so much memory now, which later allocations then need not wait for.
    pub(crate) fn reserve(&self, byte_len: usize) -> Result<()> {
        let spare = self.context().mem_get_info()?.0.min(limit()?) / 4;
        self.allocate(byte_len.min(spare)).map(drop)
    }

    pub(super) fn prepare_memory(&self) -> Result<()> {
        self.allocate(1)?;
        self.with_staging(|_| Ok(()))
    }

    pub(crate) fn upload(&self, bytes: &[u8]) -> Result<DeviceMemory> {
        let mut memory = self.allocate(bytes.len())?;
        BYTES_COPIED.set(bytes_copied() + bytes.len());
        if bytes.len() < LEAST_STAGED {
            self.stream().memcpy_htod(bytes, &mut memory.slice)?;
            return self.synchronize().map(|()| memory);
        }
        self.with_staging(|staging| {
            let (mut free, mut busy) = staging.split_at_mut(STAGING_BYTES);
            for (start, part) in (0..).step_by(STAGING_BYTES).zip(bytes.chunks(STAGING_BYTES)) {
                let pinned = &mut free[..part.len()];
                let pieces = pinned.par_chunks_mut(PIECE).zip(part.par_chunks(PIECE));
                pieces.for_each(|(to, from)| to.copy_from_slice(from));
                self.synchronize()?;
                let (target, stream) = (memory.address + start, self.stream().cu_stream());
                // SAFETY: the part fits there, and its source is not touched before the next wait.
                unsafe { result::memcpy_htod_async(target, pinned, stream) }?;
                std::mem::swap(&mut free, &mut busy);
            }
            self.synchronize()
        })?;
        Ok(memory)
    }

    fn with_staging(&self, work: impl FnOnce(&mut [u8]) -> Result<()>) -> Result<()> {
        let idle = || IDLE_STAGING.lock().unwrap_or_else(PoisonError::into_inner);
        let known = idle().pop();
        let staging = match known {
            Some(staging) => staging,
            None => {
                self.context().bind_to_thread()?;
                // SAFETY: the memory is new, is set before it is borrowed, and is never freed.
                unsafe {
                    let start = result::malloc_host(2 * STAGING_BYTES, 0)?.cast::<u8>();
                    start.write_bytes(0, 2 * STAGING_BYTES);
                    std::slice::from_raw_parts_mut(start, 2 * STAGING_BYTES)
                }
            }
        };
        // After a failure a copy may still be reading it.
        work(staging).map(|()| idle().push(staging))
    }
}

/// An allocation on the GPU. It is freed in the order of its stream, after the work queued there.
pub(crate) struct DeviceMemory {
    slice: CudaSlice<u8>,
    queue: Arc<Queue>,
    /// Its place among the results of that queue.
    turn: u64,
    address: u64,
    byte_len: usize,
}

impl DeviceMemory {
    pub(crate) fn address(&self) -> u64 {
        self.address
    }

    pub(crate) fn byte_len(&self) -> usize {
        self.byte_len
    }

    pub(crate) fn truncated(mut self, byte_len: usize) -> Self {
        self.byte_len = self.byte_len.min(byte_len);
        self
    }

    /// Call once all that writes it has been queued.
    pub(crate) fn sealed(mut self) -> Self {
        self.turn = self.queue.queued.fetch_add(1, SeqCst) + 1;
        self
    }

    /// Waits for the work queued on its stream.
    pub(crate) fn wait(&self) -> Result<()> {
        self.queue.synchronize()
    }

    /// The same, unless what was queued before it was sealed is known to be finished.
    pub(crate) fn wait_if_unfinished(&self) -> Result<()> {
        if self.queue.finished.load(SeqCst) < self.turn { self.wait() } else { Ok(()) }
    }

    pub(crate) fn is_on_stream_of(&self, cuda: &Cuda) -> bool {
        Arc::ptr_eq(&self.queue, &cuda.queue)
    }

    /// Waits for the work queued before it.
    pub(crate) fn download(&self, start: usize, target: &mut [u8]) -> Result<()> {
        BYTES_COPIED.set(bytes_copied() + target.len());
        self.queue.stream.memcpy_dtoh(&self.slice.slice(start..start + target.len()), target)?;
        self.wait()
    }

    pub(crate) fn read<T: bytemuck::Pod>(&self, index: usize) -> Result<T> {
        let mut value = T::zeroed();
        self.download(index * size_of::<T>(), bytemuck::bytes_of_mut(&mut value))?;
        Ok(value)
    }
}

impl Drop for DeviceMemory {
    fn drop(&mut self) {
        BYTES_IN_USE.fetch_sub(self.slice.len(), SeqCst);
    }
}
