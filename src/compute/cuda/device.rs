//! The CUDA device, its streams and its memory.
#![expect(unsafe_code, reason = "cudarc has no safe calls for probing, pools or raw allocation")]

use std::collections::HashMap;
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use cudarc::driver::sys::CUdevice_attribute as Attribute;
use cudarc::driver::{CudaContext, CudaModule, CudaSlice, CudaStream, DevicePtr, result, sys};
use cudarc::nvrtc::Ptx;

use super::{Nvrtc, TranslationUnit, nvrtc};
use crate::compute::cache;
use crate::{Error, Result};

/// cudarc's event timing calls an entry point that came with CUDA 12.8.
const OLDEST_DRIVER: i32 = 12_080;

/// A stream on the first CUDA device. `CUDA_VISIBLE_DEVICES` chooses which device that is.
///
/// Clones share the stream.
#[derive(Clone)]
pub struct Cuda {
    device: Arc<Device>,
    stream: Arc<CudaStream>,
}

struct Device {
    name: String,
    architecture: String,
    driver_version: i32,
    processors: usize,
    nvrtc: Nvrtc,
    modules: Mutex<HashMap<blake3::Hash, Arc<CudaModule>>>,
}

impl Cuda {
    /// The device, or what to install to get one.
    pub fn open() -> Result<Self> {
        static OPENED: LazyLock<Result<Cuda>> = LazyLock::new(Cuda::probe);
        OPENED.clone()
    }

    fn probe() -> Result<Self> {
        let driver_version = driver_version()?;
        let context = CudaContext::new(0).map_err(|error| {
            Error::Cuda(format!("the NVIDIA driver has no usable GPU ({:?})", error.0))
        })?;
        let nvrtc = Nvrtc::load()?;
        let (name, (major, minor)) = (context.name()?, context.compute_capability()?);
        if nvrtc.version.0 >= 13 && (driver_version < 13_000 || (major, minor) < (7, 5)) {
            return Err(Error::Cuda(format!(
                "NVRTC 13 cannot serve {name} with this driver: install NVRTC 12 in its place \
                 (`pip install nvidia-cuda-nvrtc-cu12`) and set MESHLENS_NVRTC to its folder"
            )));
        }
        // SAFETY: memory passes between streams only after `Job::finish` has waited for it.
        unsafe { context.disable_event_tracking() };
        if context.has_async_alloc() {
            keep_freed_memory(&context)?;
        }
        let architecture = format!("sm_{major}{minor}");
        let processors = context.attribute(Attribute::CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)?;
        let processors = processors as usize;
        let device = Device {
            name,
            architecture,
            driver_version,
            processors,
            nvrtc,
            modules: Mutex::default(),
        };
        Ok(Self { device: Arc::new(device), stream: context.new_stream()? })
    }

    /// The same device with a stream of its own, whose work neither waits for this one's nor
    /// shows in its timings. Finish a [`Job`](crate::compute::Job) before another stream uses its
    /// results.
    pub fn with_new_stream(&self) -> Result<Self> {
        Ok(Self { device: self.device.clone(), stream: self.context().new_stream()? })
    }

    /// The device's name.
    pub fn name(&self) -> &str {
        &self.device.name
    }

    /// Name, architecture, memory and driver version, in words.
    pub(crate) fn describe(&self) -> Result<String> {
        let Device { name, architecture, driver_version, .. } = &*self.device;
        let gibibytes = self.context().total_mem()? as f64 / f64::from(1 << 30);
        let major = driver_version / 1000;
        let minor = driver_version % 1000 / 10;
        Ok(format!("{name}, {architecture}, {gibibytes:.0} GiB, driver for CUDA {major}.{minor}"))
    }

    /// Waits until the stream is idle.
    pub(crate) fn synchronize(&self) -> Result<()> {
        Ok(self.stream.synchronize()?)
    }

    pub(crate) fn cache_bytes(&self) -> Result<usize> {
        Ok(self.context().attribute(Attribute::CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE)? as usize)
    }

    pub(crate) fn processors(&self) -> usize {
        self.device.processors
    }

    pub(crate) fn shares_stream_with(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.stream, &other.stream)
    }

    pub(crate) fn context(&self) -> &Arc<CudaContext> {
        self.stream.context()
    }

    pub(crate) fn stream(&self) -> &Arc<CudaStream> {
        &self.stream
    }

    /// Memory with arbitrary contents.
    pub(crate) fn allocate(&self, byte_len: usize) -> Result<DeviceMemory> {
        // SAFETY: any bytes are valid `u8`s. CUDA refuses empty allocations, hence the one byte.
        let slice = unsafe { self.stream.alloc::<u8>(byte_len.max(1)) }?;
        Ok(DeviceMemory { byte_len, ..slice.into() })
    }

    pub(crate) fn upload(&self, bytes: &[u8]) -> Result<DeviceMemory> {
        let mut memory = self.allocate(bytes.len())?;
        self.stream.memcpy_htod(bytes, &mut memory.slice)?;
        self.synchronize()?;
        Ok(memory)
    }

    pub(crate) fn loaded_module(&self, source: &TranslationUnit) -> Option<Arc<CudaModule>> {
        let modules = self.device.modules.lock().unwrap_or_else(PoisonError::into_inner);
        modules.get(&source.hash).cloned()
    }

    /// Compiles and loads `source`. Also tells whether the disk cache had it.
    pub(crate) fn load_module(&self, source: &TranslationUnit) -> Result<(Arc<CudaModule>, bool)> {
        let Device { nvrtc, architecture, modules, .. } = &*self.device;
        let recipe = format!("{} {nvrtc:?} {architecture} {:?}", source.hash, nvrtc::OPTIONS);
        let key = blake3::hash(recipe.as_bytes());
        let (cubin, cached) = match cache::load(key) {
            Some(cubin) => (cubin, true),
            None => (nvrtc.compile(source, architecture)?, false),
        };
        if !cached {
            cache::store(key, &cubin).ok();
        }
        let module = self.context().load_module(Ptx::from_binary(cubin))?;
        let mut modules = modules.lock().unwrap_or_else(PoisonError::into_inner);
        Ok((modules.entry(source.hash).or_insert(module).clone(), cached))
    }
}

impl std::fmt::Debug for Cuda {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Cuda").field(&self.name()).finish()
    }
}

/// cudarc panics on a missing library or symbol, so both are ruled out before anything else.
fn driver_version() -> Result<i32> {
    // SAFETY: opens the library, whose initialisers have no preconditions.
    if !unsafe { sys::is_culib_present() } {
        return Err(Error::Cuda(
            "no NVIDIA driver was found. CUDA needs an NVIDIA card and its driver, 570 or newer"
                .into(),
        ));
    }
    let mut version = 0;
    // SAFETY: every driver has this entry point, and it may be called before `cuInit`.
    unsafe { sys::cuDriverGetVersion(&mut version) }.result()?;
    if version < OLDEST_DRIVER {
        return Err(Error::Cuda(
            "the NVIDIA driver is older than CUDA 12.8: install driver 570 or newer".into(),
        ));
    }
    Ok(version)
}

/// By default the pool hands freed memory back at every wait, and each run pays to map it again.
fn keep_freed_memory(context: &CudaContext) -> Result<()> {
    let mut threshold = context.total_mem()? as u64 / 4;
    let attribute = sys::CUmemPool_attribute::CU_MEMPOOL_ATTR_RELEASE_THRESHOLD;
    // SAFETY: the device is live, and this attribute's value is a `u64`.
    unsafe {
        let pool = result::device::get_default_mem_pool(context.cu_device())?;
        Ok(result::mem_pool::set_attribute(pool, attribute, (&raw mut threshold).cast())?)
    }
}

/// An allocation on the GPU. It is freed in the order of its stream, after the work queued there.
pub(crate) struct DeviceMemory {
    slice: CudaSlice<u8>,
    address: u64,
    byte_len: usize,
}

impl From<CudaSlice<u8>> for DeviceMemory {
    fn from(slice: CudaSlice<u8>) -> Self {
        let address = slice.device_ptr(slice.stream()).0;
        Self { address, byte_len: slice.len(), slice }
    }
}

impl DeviceMemory {
    pub(crate) fn address(&self) -> u64 {
        self.address
    }

    pub(crate) fn byte_len(&self) -> usize {
        self.byte_len
    }

    /// Waits for the work queued on its stream.
    pub(crate) fn wait(&self) -> Result<()> {
        Ok(self.slice.stream().synchronize()?)
    }

    pub(crate) fn is_on_stream_of(&self, cuda: &Cuda) -> bool {
        Arc::ptr_eq(self.slice.stream(), &cuda.stream)
    }

    /// Waits for the work queued before it.
    pub(crate) fn download(&self, start: usize, target: &mut [u8]) -> Result<()> {
        self.slice.stream().memcpy_dtoh(&self.slice.slice(start..start + target.len()), target)?;
        self.wait()
    }

    pub(crate) fn read<T: bytemuck::Pod>(&self, index: usize) -> Result<T> {
        let mut value = T::zeroed();
        self.download(index * size_of::<T>(), bytemuck::bytes_of_mut(&mut value))?;
        Ok(value)
    }
}
