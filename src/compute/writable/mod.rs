//! Arrays that a kernel may write. One becomes a [`Buffer`] only once the kernel is done.

pub(super) mod sharing;

use memmap2::MmapMut;
use rayon::prelude::*;

use super::cuda::DeviceMemory;
use super::memory::available::zeroed_words;
use super::{Buffer, Job, Phase};
use crate::Result;

/// Bytes for one task of a copy or a fill on the host.
const PIECE: usize = 1 << 20;
/// What messages call an array of a pass.
const SCRATCH: &str = "an array";

/// Every method needs a job that runs on the side where the array is.
pub(crate) struct Writable {
    pub(crate) storage: Storage,
    /// Shared storage may be longer.
    pub(crate) byte_len: usize,
}

pub(crate) enum Storage {
    /// Words, so that any element type is aligned.
    Words(Vec<u64>),
    /// Shared with another process.
    Mapped(MmapMut),
    Device(DeviceMemory),
}

impl Writable {
    /// With arbitrary contents on the GPU, and zeros on the host.
    pub fn unfilled(job: &mut Job, name: &str, byte_len: usize) -> Result<Self> {
        let storage = match job.gpu() {
            Some(gpu) => Storage::Device(gpu.allocate(byte_len)?),
            None => Storage::Words(zeroed_words(byte_len, name)?),
        };
        Ok(Self { storage, byte_len })
    }

    pub fn zeroed(job: &mut Job, name: &str, byte_len: usize) -> Result<Self> {
        let mut array = Self::unfilled(job, name, byte_len)?;
        if let Storage::Device(_) = array.storage {
            array.fill(job, name, 0)?;
        }
        Ok(array)
    }

    /// So many 32-bit values, for a pass to write.
    pub fn words(job: &mut Job, count: usize) -> Result<Self> {
        Self::unfilled(job, SCRATCH, 4 * count)
    }

    pub fn zeros(job: &mut Job, count: usize) -> Result<Self> {
        Self::zeroed(job, SCRATCH, 4 * count)
    }

    /// Each is `u32::MAX`, which stands for no element.
    pub fn nones(job: &mut Job, count: usize) -> Result<Self> {
        let mut array = Self::words(job, count)?;
        array.fill(job, SCRATCH, 0xff).map(|()| array)
    }

    /// 0, 1, 2 and so on.
    pub fn counting(job: &mut Job, count: usize) -> Result<Self> {
        let mut array = Self::words(job, count)?;
        super::passes::lists::count_up(job, count, 1, &mut array).map(|()| array)
    }

    /// Room for so many items, for `append` in `prelude.cuh`.
    pub fn list(job: &mut Job, capacity: usize) -> Result<Self> {
        Self::zeros(job, capacity + 1)
    }

    /// What has been appended to a [`Self::list`].
    pub fn into_list(mut self) -> Result<Buffer> {
        let count = self.word(self.byte_len / 4 - 1)?;
        self.set_byte_len(4 * count as usize);
        Ok(self.freeze())
    }

    pub fn copy_of(job: &mut Job, source: &Buffer) -> Result<Self> {
        let mut copy = Self::unfilled(job, SCRATCH, source.byte_len())?;
        copy.load(job, SCRATCH, source).map(|()| copy)
    }

    pub fn duplicate(&self, job: &mut Job, name: &str) -> Result<Self> {
        let mut copy = Self::unfilled(job, name, self.byte_len)?;
        copy.overwrite(job, name, self).map(|()| copy)
    }

    pub fn fill(&mut self, job: &mut Job, name: &str, byte: u8) -> Result<()> {
        match (&self.storage, job.gpu()) {
            (Storage::Device(memory), Some(mut gpu)) => {
                gpu.fill(Phase::Allocate, name, memory, self.byte_len, byte)
            }
            _ => job.time(Phase::Allocate, name, || {
                self.bytes_mut().par_chunks_mut(PIECE).for_each(|piece| piece.fill(byte))
            }),
        }
    }

    /// With the start of `source`, which must be at least as long.
    pub fn overwrite(&mut self, job: &mut Job, name: &str, source: &Self) -> Result<()> {
        match &source.storage {
            Storage::Device(memory) => self.copy_on_device(job, name, memory),
            _ => self.copy_on_host(job, name, &source.bytes()[..self.byte_len]),
        }
    }

    /// `source` must be as long, and may be on either side.
    pub fn load(&mut self, job: &mut Job, name: &str, source: &Buffer) -> Result<()> {
        match job.gpu() {
            Some(mut gpu) => {
                let memory = gpu.copy_of(name, source)?;
                self.copy_on_device(job, name, &memory)
            }
            None => {
                let bytes = job.host(name, source)?;
                self.copy_on_host(job, name, bytes)
            }
        }
    }

    /// A copy, once the work queued on the array's stream is done.
    pub fn to_host(&self, job: &mut Job, name: &str) -> Result<Buffer> {
        let mut words = zeroed_words(self.byte_len, name)?;
        let target = &mut bytemuck::cast_slice_mut(&mut words)[..self.byte_len];
        match &self.storage {
            Storage::Device(memory) => {
                job.time(Phase::Download, name, || memory.download(0, target))??;
            }
            _ => target.copy_from_slice(self.bytes()),
        }
        Ok(Buffer::from_words(words, self.byte_len))
    }

    fn copy_on_device(&mut self, job: &mut Job, name: &str, source: &DeviceMemory) -> Result<()> {
        let mut gpu = job.gpu().expect("the job runs where the array is");
        gpu.copy(Phase::Allocate, name, source, (self.address(), self.byte_len))
    }

    fn copy_on_host(&mut self, job: &mut Job, name: &str, source: &[u8]) -> Result<()> {
        let pieces = self.bytes_mut().par_chunks_mut(PIECE).zip(source.par_chunks(PIECE));
        job.time(Phase::Allocate, name, || pieces.for_each(|(to, from)| to.copy_from_slice(from)))
    }

    fn bytes(&self) -> &[u8] {
        match &self.storage {
            Storage::Words(words) => &bytemuck::cast_slice(words)[..self.byte_len],
            Storage::Mapped(map) => &map[..self.byte_len],
            Storage::Device(_) => unreachable!("the job runs on the host"),
        }
    }

    pub(crate) fn bytes_mut(&mut self) -> &mut [u8] {
        match &mut self.storage {
            Storage::Words(words) => &mut bytemuck::cast_slice_mut(words)[..self.byte_len],
            Storage::Mapped(map) => &mut map[..self.byte_len],
            Storage::Device(_) => unreachable!("the job runs on the host"),
        }
    }

    pub fn byte_len(&self) -> usize {
        self.byte_len
    }

    /// One 32-bit value, once the work queued on the array's stream is done.
    pub fn word(&self, index: usize) -> Result<u32> {
        match &self.storage {
            Storage::Device(memory) => memory.read(index),
            _ => Ok(bytemuck::pod_read_unaligned(&self.bytes()[4 * index..][..4])),
        }
    }

    /// It holds as long as the array lives, even if that is moved.
    pub fn address(&mut self) -> u64 {
        match &mut self.storage {
            Storage::Device(memory) => memory.address(),
            _ => self.bytes_mut().as_mut_ptr().expose_provenance() as u64,
        }
    }

    /// Not for a shared array, which must be duplicated first.
    pub fn freeze(self) -> Buffer {
        match self.storage {
            Storage::Words(words) => Buffer::from_words(words, self.byte_len),
            Storage::Device(memory) => Buffer::from_device(memory.truncated(self.byte_len)),
            Storage::Mapped(_) => unreachable!("a buffer never changes"),
        }
    }
}
