//! The one error type. Every message is complete as it stands: it names the cause, and the cure
//! where there is one.

use std::path::{Path, PathBuf};

/// Why something could not be done. The inputs of a failed call are always left as they were.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// An unknown operator, parameter or value.
    #[error("{0}")]
    Usage(String),
    /// A request that does not fit the mesh or arrays at hand.
    #[error("{0}")]
    Invalid(String),
    /// A file that cannot be read or written.
    #[error("{}: {cause}", path.display())]
    File {
        /// The file.
        path: PathBuf,
        /// What is wrong with it, and where.
        cause: String,
    },
    /// A kernel that does not compile.
    #[error("{0}")]
    Compile(String),
    /// CUDA is missing or has failed.
    #[error("{0}")]
    Cuda(String),
    /// The graphics adapter or the display is missing or has failed.
    #[error("{0}")]
    Graphics(String),
    /// The work was stopped through [`Progress::cancel`](crate::compute::Progress::cancel).
    #[error("cancelled")]
    Cancelled,
}

/// A result with this crate's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    pub(crate) fn file(path: &Path, cause: impl ToString) -> Self {
        Self::File { path: path.to_owned(), cause: cause.to_string() }
    }
}

/// Returns early with [`Error::Invalid`] and a formatted message.
macro_rules! refuse {
    ($($message:tt)*) => { return Err($crate::Error::Invalid(format!($($message)*))) };
}
pub(crate) use refuse;
