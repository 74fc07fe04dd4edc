//! Arrays that a kernel may write. One becomes a [`Buffer`] only once the kernel is done.

use rayon::prelude::*;

use super::cuda::DeviceMemory;
use super::{Buffer, Job, Phase};
use crate::{Result, error::refuse};

pub(crate) enum Writable {
    /// Words, so that any element type is aligned.
    Host {
        words: Vec<u64>,
        byte_len: usize,
    },
    Device(DeviceMemory),
}

impl Writable {
    /// On the side where the job runs.
    pub fn zeroed(job: &mut Job, name: &str, byte_len: usize) -> Result<Self> {
        if let Some(mut gpu) = job.gpu() {
            return gpu.filled(Phase::Allocate, name, byte_len, 0).map(Self::Device);
        }
        let Ok(words) = bytemuck::allocation::try_zeroed_vec(byte_len.div_ceil(8)) else {
            refuse!("the {} MiB of {name} do not fit in memory", byte_len >> 20);
        };
        Ok(Self::Host { words, byte_len })
    }

    pub fn copy_of(job: &mut Job, name: &str, buffer: &Buffer) -> Result<Self> {
        let mut copy = Self::unfilled(job, name, buffer.byte_len())?;
        match job.gpu() {
            Some(mut gpu) => {
                gpu.input(name, buffer)?;
                copy.fill_on_device(job, name, buffer.device().expect("just uploaded"))?;
            }
            None => {
                let bytes = job.host(name, buffer)?;
                copy.fill_on_host(job, name, bytes)?;
            }
        }
        Ok(copy)
    }

    /// `self` must be on the side where the job runs.
    pub fn duplicate(&self, job: &mut Job, name: &str) -> Result<Self> {
        let mut copy = Self::unfilled(job, name, self.byte_len())?;
        copy.overwrite(job, name, self).map(|()| copy)
    }

    /// A copy, once the work queued on the array's stream is done.
    pub fn to_host(&self, job: &mut Job, name: &str) -> Result<Buffer> {
        match self {
            Self::Host { words, byte_len } => Ok(Buffer::from_words(words.clone(), *byte_len)),
            Self::Device(memory) => {
                let (byte_len, mut words) =
                    (memory.byte_len(), vec![0u64; memory.byte_len().div_ceil(8)]);
                // Or the copy would be charged with the wait for the kernels.
                memory.wait()?;
                let target = &mut bytemuck::cast_slice_mut(&mut words)[..byte_len];
                job.time(Phase::Download, name, || memory.download(0, target))??;
                Ok(Buffer::from_words(words, byte_len))
            }
        }
    }

    /// Both must be of one size, and on the side where the job runs.
    pub fn overwrite(&mut self, job: &mut Job, name: &str, source: &Self) -> Result<()> {
        match source {
            Self::Host { words, byte_len } => {
                self.fill_on_host(job, name, &bytemuck::cast_slice(words)[..*byte_len])
            }
            Self::Device(memory) => self.fill_on_device(job, name, memory),
        }
    }

    /// With arbitrary contents.
    fn unfilled(job: &mut Job, name: &str, byte_len: usize) -> Result<Self> {
        match job.gpu() {
            Some(gpu) => gpu.allocate(byte_len).map(Self::Device),
            None => Self::zeroed(job, name, byte_len),
        }
    }

    fn fill_on_device(&mut self, job: &mut Job, name: &str, source: &DeviceMemory) -> Result<()> {
        let mut gpu = job.gpu().expect("the job runs where the array is");
        gpu.copy(Phase::Allocate, name, source, (self.address(), self.byte_len()))
    }

    fn fill_on_host(&mut self, job: &mut Job, name: &str, source: &[u8]) -> Result<()> {
        const PIECE: usize = 1 << 20;
        let Self::Host { words, .. } = self else { unreachable!("the job runs on the host") };
        job.time(Phase::Allocate, name, || {
            let target = &mut bytemuck::cast_slice_mut::<u64, u8>(words)[..source.len()];
            let pieces = target.par_chunks_mut(PIECE).zip(source.par_chunks(PIECE));
            pieces.for_each(|(to, from)| to.copy_from_slice(from));
        })
    }

    fn byte_len(&self) -> usize {
        match self {
            Self::Host { byte_len, .. } => *byte_len,
            Self::Device(memory) => memory.byte_len(),
        }
    }

    /// It holds as long as the array lives, even if that is moved.
    pub fn address(&mut self) -> u64 {
        match self {
            Self::Host { words, .. } => words.as_mut_ptr().expose_provenance() as u64,
            Self::Device(memory) => memory.address(),
        }
    }

    pub fn freeze(self) -> Buffer {
        match self {
            Self::Host { words, byte_len } => Buffer::from_words(words, byte_len),
            Self::Device(memory) => Buffer::from_device(memory),
        }
    }
}
