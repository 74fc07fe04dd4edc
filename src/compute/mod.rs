//! The two back ends, the arrays they share, and the parallel primitives. Knows no mesh.

mod backend;
pub(crate) mod cache;
pub(crate) mod cuda;
mod job;
mod memory;
pub(crate) mod passes;
mod primitives;
pub(crate) mod sparse;
mod value;
mod writable;

pub use backend::Backend;
pub use cuda::Cuda;
#[doc(hidden)]
pub use cuda::{Nvrtc, TranslationUnit, bytes_copied};
pub use job::Job;
pub(crate) use job::gpu::{Gpu, Grid};
pub(crate) use job::graph::Graph;
pub use job::progress::Progress;
pub use job::timing::{Clock, Phase, Timing};
pub(crate) use job::tuning::{BLOCK_SIZES, Tuning};
pub use memory::Buffer;
pub(crate) use memory::HostArray;
pub(crate) use memory::available::require_memory;
pub use memory::cells::Cells;
pub(crate) use passes::{HostLists, Lists, Subset, first_equal, order_within};
#[doc(hidden)]
pub use primitives::columns::Wanted;
pub(crate) use primitives::columns::{Column, subtract};
#[doc(hidden)]
pub use primitives::dedup::dedup_with_hash_mask;
pub use primitives::dedup::{DedupMethod, Duplicates, dedup};
pub(crate) use primitives::dedup::{Field, count_keys, pack_records};
pub use primitives::gather::gather;
pub(crate) use primitives::reduce::MOST_BINS;
pub use primitives::reduce::{Channel, Extreme, Summary, histogram, summarize};
pub use primitives::scan::closures::Scan;
pub(crate) use primitives::scan::{
    Arrangement, offsets_of, scan_arranged, scan_in_place, sum_in_place,
};
pub use primitives::scan::{Reduction, ScanKind, Segments, scan};
pub(crate) use primitives::sort::run_offsets;
pub use primitives::sort::{Sorted, sort};
pub use value::value_type::{Scalar, ValueType};
pub(crate) use value::with_scalar;
pub use value::{Number, Value};
pub(crate) use writable::Writable;
pub(crate) use writable::sharing::{Direction, Imported, IpcHandle};

/// The most elements in one array. The CUDA sort keeps two flags beside a 30-bit count.
pub(crate) const MAX_ELEMENTS: usize = (1 << 30) - 1;
