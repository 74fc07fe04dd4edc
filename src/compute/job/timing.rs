//! What a job reports of its time.

use serde::{Deserialize, Serialize};

/// What a stretch of time was spent on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Phase {
    /// Reading a file.
    Read,
    /// Compiling a kernel, or loading it from the cache.
    Compile,
    /// Building connectivity.
    Adjacency,
    /// Copying to the GPU.
    Upload,
    /// Making room for results.
    Allocate,
    /// Running a kernel.
    Kernel,
    /// Copying from the GPU.
    Download,
    /// Giving an array to the renderer.
    HandOver,
    /// The rest of a step: what the host did between the stretches that were measured.
    Other,
}

impl Phase {
    /// The phase in lower-case words.
    pub fn name(self) -> &'static str {
        match self {
            Self::Read => "read",
            Self::Compile => "compile",
            Self::Adjacency => "adjacency",
            Self::Upload => "upload",
            Self::Allocate => "allocate",
            Self::Kernel => "kernel",
            Self::Download => "download",
            Self::HandOver => "hand-over",
            Self::Other => "other",
        }
    }
}

/// What measured a time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Clock {
    /// The host's monotonic clock.
    Host,
    /// A pair of CUDA events on the GPU.
    CudaEvents,
}

impl Clock {
    /// The clock in words.
    pub fn name(self) -> &'static str {
        match self {
            Self::Host => "host clock",
            Self::CudaEvents => "CUDA events",
        }
    }
}

/// One measured stretch of a [`Job`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Timing {
    /// What kind of work it was.
    pub phase: Phase,
    /// The kernel, array or relation.
    pub name: String,
    /// How long it took.
    #[serde(rename = "ms")]
    pub milliseconds: f64,
    /// What measured it.
    pub clock: Clock,
}
