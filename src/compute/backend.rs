//! Where operators run.

use super::{Buffer, Cuda};
use crate::Result;

/// Where operators run. All give the same results, up to the rounding of floats.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Backend {
    /// Every core of the host, through rayon.
    Cpu,
    /// An NVIDIA GPU.
    Cuda(Cuda),
}

impl Backend {
    /// The CUDA back end, or what to install to get it.
    pub fn cuda() -> Result<Self> {
        Cuda::open().map(Self::Cuda)
    }

    /// CUDA if it can be had, else the CPU.
    pub fn auto() -> Self {
        Self::cuda().unwrap_or(Self::Cpu)
    }

    /// Where all of these can be read without bringing any back from the GPU. On CUDA it has a
    /// stream of its own, and so stays out of other work's timings.
    pub(crate) fn holding<'a>(buffers: impl IntoIterator<Item = &'a Buffer>) -> Result<Self> {
        match buffers.into_iter().all(Buffer::is_on_host) {
            true => Ok(Self::Cpu),
            false => Cuda::open()?.with_new_stream().map(Self::Cuda),
        }
    }

    /// The same, but on CUDA with a stream of its own, whose work stays out of other work's timings.
    pub(crate) fn with_new_stream(&self) -> Result<Self> {
        match self {
            Self::Cpu => Ok(Self::Cpu),
            Self::Cuda(cuda) => cuda.with_new_stream().map(Self::Cuda),
        }
    }

    /// `"cpu"` or `"cuda"`.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Cpu => "cpu",
            Self::Cuda(_) => "cuda",
        }
    }

    /// Waits for the work that is queued.
    pub(crate) fn synchronize(&self) -> Result<()> {
        match self {
            Self::Cpu => Ok(()),
            Self::Cuda(cuda) => cuda.synchronize(),
        }
    }

    /// The hardware, in words.
    pub fn device_name(&self) -> String {
        match (self, rayon::current_num_threads()) {
            (Self::Cpu, 1) => "CPU, 1 thread".into(),
            (Self::Cpu, threads) => format!("CPU, {threads} threads"),
            (Self::Cuda(cuda), _) => cuda.name().into(),
        }
    }
}
