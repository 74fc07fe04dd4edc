//! The two back ends, the arrays they share, and the parallel primitives. Knows no mesh.

mod buffer;
pub(crate) mod cache;
mod cells;
mod columns;
mod cpu;
pub(crate) mod cuda;
mod dedup;
mod gather;
mod host_scan;
mod job;
mod memory;
mod progress;
mod reduce;
mod scan;
mod sharing;
mod sort;
mod tuning;
mod value;
mod value_type;
mod writable;

pub use buffer::Buffer;
pub(crate) use buffer::HostArray;
pub use cells::Cells;
#[doc(hidden)]
pub use columns::Wanted;
pub(crate) use columns::{Column, subtract};
pub(crate) use cpu::{atomic_view, split_at_offsets};
pub use cuda::Cuda;
#[doc(hidden)]
pub use cuda::{Nvrtc, Source};
#[doc(hidden)]
pub use dedup::dedup_with_hash_mask;
pub use dedup::{DedupMethod, Duplicates, dedup};
pub(crate) use dedup::{Field, count_keys, pack_records};
pub use gather::gather;
pub use host_scan::Scan;
pub use job::{Clock, Job, Phase, Timing};
pub(crate) use memory::require_memory;
pub use progress::Progress;
pub(crate) use reduce::MOST_BINS;
pub use reduce::{Channel, Extreme, Summary, histogram, summarize};
pub(crate) use scan::{Arrangement, scan_arranged, scan_in_place};
pub use scan::{Reduction, ScanKind, Segments, scan};
pub(crate) use sharing::{Handle, Imported};
pub(crate) use sort::run_offsets;
pub use sort::{Sorted, sort};
pub(crate) use tuning::{BLOCK_SIZES, Tuning};
pub(crate) use value::with_scalar;
pub use value::{Number, Value};
pub use value_type::{Scalar, ValueType};
pub(crate) use writable::Writable;

use crate::{Result, error::refuse};

/// The most elements in one array. The CUDA sort keeps two flags beside a 30-bit count.
pub(crate) const MAX_ELEMENTS: usize = (1 << 30) - 1;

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

/// How many whole items of `item_bytes` the buffer holds.
fn item_count(buffer: &Buffer, item_bytes: usize) -> Result<usize> {
    let count = buffer.byte_len() / item_bytes;
    if count * item_bytes != buffer.byte_len() {
        refuse!("{} bytes are not a whole number of {item_bytes}-byte items", buffer.byte_len());
    }
    if count > MAX_ELEMENTS {
        refuse!("{count} elements are more than the limit of {MAX_ELEMENTS}");
    }
    Ok(count)
}
