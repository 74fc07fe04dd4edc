//! Which back end the user asks for.

use crate::Result;
use crate::compute::Backend;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum BackendChoice {
    /// CUDA if it can be had, else the CPU
    Auto,
    /// Every core of this machine
    Cpu,
    /// An NVIDIA GPU; an error if there is none
    Cuda,
}

impl BackendChoice {
    /// The first call may take a second, while the driver starts.
    pub fn open(self) -> Result<Backend> {
        match self {
            Self::Auto => Ok(Backend::auto()),
            Self::Cpu => Ok(Backend::Cpu),
            Self::Cuda => Backend::cuda(),
        }
    }
}
