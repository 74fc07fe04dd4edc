//! Immutable arrays that stay where they were computed.

pub(super) mod available;
pub(super) mod cells;

use std::marker::PhantomData;
use std::ops::{Deref, Range};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use bytemuck::Pod;

use super::cuda::DeviceMemory;
use crate::{Result, error::refuse};

/// An immutable array on the host, on the GPU, or on both. Cloning shares it.
///
/// A copy on the other side is made on first use and kept. As nothing can change a buffer, neither
/// copy is ever stale.
#[derive(Clone)]
pub struct Buffer(Arc<Copies>);

struct Copies {
    id: u64,
    was_made_on_host: bool,
    byte_len: usize,
    host: OnceLock<Box<dyn HostBytes>>,
    /// Whoever uses the memory holds it too, so that it can be taken away from here at any time.
    device: Mutex<Option<Arc<DeviceMemory>>>,
}

/// Lets a buffer take over any `Vec` without copying it or losing its alignment.
trait HostBytes: Send + Sync {
    fn bytes(&self) -> &[u8];
}

impl<T: Pod + Send + Sync> HostBytes for Vec<T> {
    fn bytes(&self) -> &[u8] {
        bytemuck::cast_slice(self)
    }
}

impl HostBytes for HostArray<u8> {
    fn bytes(&self) -> &[u8] {
        self
    }
}

impl<T: Pod + Send + Sync> From<Vec<T>> for Buffer {
    fn from(values: Vec<T>) -> Self {
        let byte_len = size_of_val(values.as_slice());
        Self::new(byte_len, OnceLock::from(Box::new(values) as Box<dyn HostBytes>), None)
    }
}

impl Buffer {
    fn new(
        byte_len: usize,
        host: OnceLock<Box<dyn HostBytes>>,
        device: Option<DeviceMemory>,
    ) -> Self {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        let id = NEXT_ID.fetch_add(1, Ordering::Relaxed);
        Self(Arc::new(Copies {
            id,
            was_made_on_host: device.is_none(),
            byte_len,
            host,
            device: Mutex::new(device.map(Arc::new)),
        }))
    }

    pub(crate) fn from_device(memory: DeviceMemory) -> Self {
        Self::new(memory.byte_len(), OnceLock::new(), Some(memory.sealed()))
    }

    /// The first `byte_len` bytes of `words`, which are aligned for any element type.
    pub(crate) fn from_words(words: Vec<u64>, byte_len: usize) -> Self {
        Self::new(byte_len, OnceLock::from(Box::new(words) as Box<dyn HostBytes>), None)
    }

    /// Another buffer in the same host memory, whose copy on the GPU goes when it does.
    pub(crate) fn alias(&self) -> Result<Self> {
        let bytes: Box<dyn HostBytes> = Box::new(HostArray::<u8>::download(self.clone())?);
        Ok(Self::new(self.byte_len(), bytes.into(), None))
    }

    /// So many bytes from a file, in host memory that is aligned for any element type.
    pub(crate) fn read_from(file: &mut impl std::io::Read, byte_len: usize) -> Result<Self> {
        let mut words = available::zeroed_words(byte_len, "an array")?;
        let read = file.read_exact(&mut bytemuck::cast_slice_mut(&mut words)[..byte_len]);
        read.or_else(|cause| refuse!("an array could not be read: {cause}"))?;
        Ok(Self::from_words(words, byte_len))
    }

    /// Equal ids mean equal contents, and an id is never used again.
    pub(crate) fn id(&self) -> u64 {
        self.0.id
    }

    /// Size in bytes.
    pub fn byte_len(&self) -> usize {
        self.0.byte_len
    }

    /// Whether the host holds a copy.
    pub fn is_on_host(&self) -> bool {
        self.0.host.get().is_some()
    }

    pub(crate) fn was_made_on_host(&self) -> bool {
        self.0.was_made_on_host
    }

    /// Whether the GPU holds a copy.
    pub fn is_on_device(&self) -> bool {
        self.device().is_some()
    }

    /// Of an array of 32-bit values.
    pub(crate) fn word_count(&self) -> usize {
        self.byte_len() / 4
    }

    /// The bytes of all its copies.
    pub(crate) fn footprint(&self) -> usize {
        self.byte_len() * (usize::from(self.is_on_host()) + usize::from(self.is_on_device()))
    }

    fn device_slot(&self) -> MutexGuard<'_, Option<Arc<DeviceMemory>>> {
        self.0.device.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn device(&self) -> Option<Arc<DeviceMemory>> {
        self.device_slot().clone()
    }

    pub(crate) fn keep_device_copy(&self, memory: DeviceMemory) -> Arc<DeviceMemory> {
        self.device_slot().get_or_insert(Arc::new(memory)).clone()
    }

    /// Moves it to the host. The next use on the GPU uploads it again.
    pub(crate) fn release_device_copy(&self) -> Result<()> {
        if self.byte_len() > 0 {
            self.host::<u8>()?;
            self.device_slot().take();
        }
        Ok(())
    }

    /// One item. Only that crosses from the GPU.
    pub(crate) fn item<T: Pod>(&self, index: usize) -> Result<T> {
        Ok(self.read(index..index + 1)?[0])
    }

    /// The whole array, downloaded first if only the GPU has it. A buffer keeps no type: this fails
    /// only if its size or alignment does not fit `T`, or the download does.
    pub fn host<T: Pod>(&self) -> Result<&[T]> {
        if self.byte_len() == 0 {
            return Ok(&[]);
        }
        let copy = match self.0.host.get() {
            Some(copy) => copy,
            None => {
                let mut words = available::zeroed_words(self.byte_len(), "a copy from the GPU")?;
                self.copy_bytes(0, &mut bytemuck::cast_slice_mut(&mut words)[..self.byte_len()])?;
                self.0.host.get_or_init(|| Box::new(words))
            }
        };
        match bytemuck::try_cast_slice(&copy.bytes()[..self.byte_len()]) {
            Ok(values) => Ok(values),
            Err(_) => refuse!("the array does not hold {}", std::any::type_name::<T>()),
        }
    }

    /// A copy of some items. Only those cross from the GPU. Fails if any lies past the end.
    pub fn read<T: Pod>(&self, items: Range<usize>) -> Result<Vec<T>> {
        if items.start > items.end || items.end.saturating_mul(size_of::<T>()) > self.byte_len() {
            refuse!("items {items:?} lie outside an array of {}", self.byte_len() / size_of::<T>());
        }
        let mut values = vec![T::zeroed(); items.len()];
        self.copy_bytes(items.start * size_of::<T>(), bytemuck::cast_slice_mut(&mut values))?;
        Ok(values)
    }

    fn copy_bytes(&self, start: usize, target: &mut [u8]) -> Result<()> {
        // In this order, as the device copy goes only after the host has one.
        let device = self.device();
        match (self.0.host.get(), device) {
            _ if target.is_empty() => {}
            (Some(host), _) => target.copy_from_slice(&host.bytes()[start..][..target.len()]),
            (None, Some(device)) => device.download(start, target)?,
            (None, None) => unreachable!("a buffer is made with one copy"),
        }
        Ok(())
    }
}

impl std::fmt::Debug for Buffer {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Buffer")
            .field("bytes", &self.byte_len())
            .field("on_host", &self.is_on_host())
            .field("on_device", &self.is_on_device())
            .finish()
    }
}

/// A buffer of `T` that is known to have a host copy, so that reading it cannot fail.
#[derive(Clone, Debug)]
pub(crate) struct HostArray<T>(Buffer, PhantomData<T>);

impl<T: Pod + Send + Sync> HostArray<T> {
    pub(crate) fn download(buffer: Buffer) -> Result<Self> {
        buffer.host::<T>()?;
        Ok(Self(buffer, PhantomData))
    }

    pub(crate) fn buffer(&self) -> &Buffer {
        &self.0
    }
}

impl<T: Pod> Deref for HostArray<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        self.0.host().expect("checked when the array was made")
    }
}
