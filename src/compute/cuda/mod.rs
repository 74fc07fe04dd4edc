//! The CUDA back end: the device and its compiler.

mod device;
mod listing;
mod memory;
mod nvrtc;
pub(super) mod unit;

pub use device::Cuda;
pub use listing::Listing;
pub(crate) use memory::DeviceMemory;
pub use memory::bytes_copied;
pub use nvrtc::Nvrtc;
pub use unit::TranslationUnit;

use cudarc::driver::{DriverError, sys::CUresult};

#[doc(hidden)]
impl From<DriverError> for crate::Error {
    fn from(error: DriverError) -> Self {
        Self::Cuda(match (error.0, error.error_string()) {
            (CUresult::CUDA_ERROR_OUT_OF_MEMORY, _) => return Self::out_of_gpu_memory(),
            (code, Ok(text)) => format!("CUDA failed: {} ({code:?})", text.to_string_lossy()),
            (code, Err(_)) => format!("CUDA failed: {code:?}"),
        })
    }
}
