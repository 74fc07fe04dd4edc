//! The CUDA back end: the device, its compiler, and the drivers of `cuda/primitives/`.

pub(super) mod dedup;
mod device;
pub(super) mod gather;
mod gpu;
mod nvrtc;
pub(super) mod reduce;
pub(super) mod scan;
pub(super) mod select;
pub(super) mod sort;
mod source;

pub use device::Cuda;
pub(crate) use device::DeviceMemory;
pub(crate) use gpu::{Gpu, Grid, Span};
pub use nvrtc::Nvrtc;
pub(super) use source::COLUMNS;
pub use source::Source;

use cudarc::driver::{DriverError, sys::CUresult};

#[doc(hidden)]
impl From<DriverError> for crate::Error {
    fn from(error: DriverError) -> Self {
        Self::Cuda(match (error.0, error.error_string()) {
            (CUresult::CUDA_ERROR_OUT_OF_MEMORY, _) => {
                "the GPU is out of memory: free some, or use the CPU back end".into()
            }
            (code, Ok(text)) => format!("CUDA failed: {} ({code:?})", text.to_string_lossy()),
            (code, Err(_)) => format!("CUDA failed: {code:?}"),
        })
    }
}
