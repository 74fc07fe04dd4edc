//! The CUDA device, its streams and its kernels.
#![expect(unsafe_code, reason = "cudarc has no safe calls for probing or pools")]

use std::collections::HashMap;
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use cudarc::driver::sys::CUdevice_attribute as Attribute;
use cudarc::driver::{CudaContext, CudaEvent, CudaModule, CudaStream, result, sys};
use cudarc::nvrtc::Ptx;

use super::memory::Queue;
use super::{Nvrtc, TranslationUnit, nvrtc};
use crate::compute::cache;
use crate::{Error, Result};

/// As cudarc's feature in `Cargo.toml`, with which it calls nothing newer.
const OLDEST_DRIVER: (i32, i32) = (12, 2);

/// A stream on the first CUDA device. `CUDA_VISIBLE_DEVICES` chooses which device that is.
///
/// Clones share the stream.
#[derive(Clone)]
pub struct Cuda {
    device: Arc<Device>,
    pub(super) queue: Arc<Queue>,
}

struct Device {
    name: String,
    /// What kernels are compiled for.
    architecture: String,
    driver: (i32, i32),
    processors: usize,
    has_slow_doubles: bool,
    has_watchdog: bool,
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
        let driver = driver_version()?;
        let context = CudaContext::new(0).map_err(|error| {
            Error::Cuda(format!("the NVIDIA driver has no usable GPU ({:?})", error.0))
        })?;
        let (name, (major, minor)) = (context.name()?, context.compute_capability()?);
        let card = nvrtc::Card { name: &name, architecture: 10 * major + minor, driver };
        let (nvrtc, architecture) = card.choose_nvrtc()?;
        // SAFETY: `Gpu::input` waits for memory of another stream, and holds it while in use.
        unsafe { context.disable_event_tracking() };
        if context.has_async_alloc() {
            keep_freed_memory(&context)?;
        }
        let processors = context.attribute(Attribute::CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)?;
        let ratio = Attribute::CU_DEVICE_ATTRIBUTE_SINGLE_TO_DOUBLE_PRECISION_PERF_RATIO;
        let timeout = Attribute::CU_DEVICE_ATTRIBUTE_KERNEL_EXEC_TIMEOUT;
        let imitates_geforce = crate::is_set("MESHLENS_IMITATE_GEFORCE");
        let device = Device {
            name,
            architecture,
            driver,
            processors: processors as usize,
            has_slow_doubles: imitates_geforce || context.attribute(ratio)? > 4,
            has_watchdog: imitates_geforce || context.attribute(timeout)? != 0,
            nvrtc,
            modules: Mutex::default(),
        };
        Ok(Self { device: Arc::new(device), queue: Queue::new(&context)? })
    }

    /// The same device with a stream of its own, whose work neither waits for this one's nor
    /// shows in its timings. Work that reads a result of another stream waits for that result.
    pub fn with_new_stream(&self) -> Result<Self> {
        Ok(Self { device: self.device.clone(), queue: Queue::new(self.context())? })
    }

    /// The device's name.
    pub fn name(&self) -> &str {
        &self.device.name
    }

    /// Name, memory and driver version, in words.
    pub(crate) fn describe(&self) -> Result<String> {
        let Device { name, driver: (major, minor), .. } = &*self.device;
        let gibibytes = self.context().total_mem()? as f64 / f64::from(1 << 30);
        Ok(format!("{name}, {gibibytes:.0} GiB, driver for CUDA {major}.{minor}"))
    }

    pub(crate) fn describe_compiler(&self) -> String {
        format!("{}, for {}", self.device.nvrtc, self.device.architecture)
    }

    /// As on a GeForce, which runs them at a 32nd or a 64th of the rate of floats.
    pub(crate) fn has_slow_doubles(&self) -> bool {
        self.device.has_slow_doubles
    }

    /// Whether a launch of more than about two seconds is killed, as on a card that drives a display.
    pub(crate) fn has_watchdog(&self) -> bool {
        self.device.has_watchdog
    }

    /// Waits until the stream is idle.
    pub(crate) fn synchronize(&self) -> Result<()> {
        self.queue.synchronize()
    }

    pub(crate) fn cache_bytes(&self) -> Result<usize> {
        Ok(self.context().attribute(Attribute::CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE)? as usize)
    }

    pub(crate) fn processors(&self) -> usize {
        self.device.processors
    }

    pub(crate) fn shares_stream_with(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.queue, &other.queue)
    }

    pub(crate) fn context(&self) -> &Arc<CudaContext> {
        self.stream().context()
    }

    pub(crate) fn stream(&self) -> &Arc<CudaStream> {
        &self.queue.stream
    }

    /// An event at this point of the stream.
    pub(crate) fn mark(&self) -> Result<CudaEvent> {
        let event = self.context().new_event(Some(sys::CUevent_flags::CU_EVENT_DEFAULT))?;
        event.record(self.stream())?;
        Ok(event)
    }

    pub(crate) fn loaded_module(&self, source: &TranslationUnit) -> Option<Arc<CudaModule>> {
        let modules = self.device.modules.lock().unwrap_or_else(PoisonError::into_inner);
        modules.get(&source.hash).cloned()
    }

    /// Compiles and loads `source`. Also tells whether the disk cache had it.
    pub(crate) fn load_module(&self, source: &TranslationUnit) -> Result<(Arc<CudaModule>, bool)> {
        let key = self.cache_key(source);
        if let Some(cubin) = cache::load(key) {
            return Ok((self.keep_module(source, cubin)?, true));
        }
        let cubin = self.device.nvrtc.compile(source, &self.device.architecture)?;
        cache::store(key, &cubin).ok();
        Ok((self.keep_module(source, cubin)?, false))
    }

    pub(crate) fn listing(&self, source: &TranslationUnit) -> Result<super::Listing> {
        self.device.nvrtc.listing(source, &self.device.architecture)
    }

    pub(crate) fn threads_per_processor(&self) -> Result<usize> {
        let attribute = Attribute::CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR;
        Ok(self.context().attribute(attribute)? as usize)
    }

    fn cache_key(&self, source: &TranslationUnit) -> blake3::Hash {
        let Device { nvrtc, architecture, .. } = &*self.device;
        let (version, options) = (nvrtc.version, nvrtc::options(source));
        blake3::hash(format!("{} {version:?} {architecture} {options:?}", source.hash).as_bytes())
    }

    fn keep_module(&self, source: &TranslationUnit, cubin: Vec<u8>) -> Result<Arc<CudaModule>> {
        let module = self.context().load_module(Ptx::from_binary(cubin))?;
        let mut modules = self.device.modules.lock().unwrap_or_else(PoisonError::into_inner);
        Ok(modules.entry(source.hash).or_insert(module).clone())
    }

    /// Pays what the driver charges for the first use of memory and of each of the engine's
    /// kernels, so that the first step need not. Compiles nothing.
    pub(crate) fn warm_up(&self) -> Result<()> {
        self.prepare_memory()?;
        for source in TranslationUnit::primitives() {
            let is_due = self.loaded_module(source).is_none();
            if let Some(cubin) = is_due.then(|| cache::load(self.cache_key(source))).flatten() {
                let module = self.keep_module(source, cubin)?;
                source.entry_points().try_for_each(|name| module.load_function(name).map(drop))?;
            }
        }
        Ok(())
    }
}

impl std::fmt::Debug for Cuda {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Cuda").field(&self.name()).finish()
    }
}

/// cudarc panics on a missing library or symbol, so both are ruled out before anything else.
fn driver_version() -> Result<(i32, i32)> {
    // SAFETY: opens the library, whose initialisers have no preconditions.
    if !unsafe { sys::is_culib_present() } {
        return Err(Error::Cuda(
            "no NVIDIA driver was found. CUDA needs an NVIDIA card and its driver, 535 or newer"
                .into(),
        ));
    }
    let mut version = 0;
    // SAFETY: every driver has this entry point, and it may be called before `cuInit`.
    unsafe { sys::cuDriverGetVersion(&mut version) }.result()?;
    let version = (version / 1000, version % 1000 / 10);
    if version < OLDEST_DRIVER {
        return Err(Error::Cuda(
            "the NVIDIA driver is older than CUDA 12.2: install driver 535 or newer".into(),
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
