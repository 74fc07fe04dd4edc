//! The one error type. Every message is complete as it stands: it names the cause, and the cure
//! where there is one.

use std::path::{Path, PathBuf};

use crate::domain::Domain;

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
    #[non_exhaustive]
    File {
        /// The file.
        path: PathBuf,
        /// What is wrong with it, and where.
        cause: String,
    },
    /// A kernel that does not compile. Each mistake starts a line with `name.cu:LINE: `.
    #[error("{0}")]
    Compile(String),
    /// A kernel that failed a check as it ran.
    #[error("{}", .0.message)]
    Check(Finding),
    /// A kernel that killed its worker process, or ran out of time there.
    #[error("{0}")]
    Crash(String),
    /// An attribute that a kernel reads, and that the mesh lacks or has with another type.
    #[error("{message}")]
    #[non_exhaustive]
    Missing {
        /// What is needed, and what the mesh has.
        message: String,
        /// The attribute's name.
        name: String,
    },
    /// Code from a scene file, which the user has not allowed to run.
    #[error("{0}")]
    Untrusted(String),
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

/// Something to be said about a run, and where on the mesh to look.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Finding {
    /// Complete as it stands.
    pub message: String,
    /// The first or worst element concerned.
    pub element: Option<(Domain, u32)>,
    /// The line of the kernel file concerned, from 1.
    pub line: Option<usize>,
}

impl Finding {
    pub(crate) fn at(domain: Domain, index: u32, message: String) -> Self {
        Self { element: Some((domain, index)), ..message.into() }
    }
}

impl From<String> for Finding {
    fn from(message: String) -> Self {
        Self { message, element: None, line: None }
    }
}

/// A result with this crate's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    /// For a panic that was caught.
    pub(crate) fn bug() -> Self {
        Self::Invalid("meshlens has a bug here; its terminal has the details".into())
    }

    pub(crate) fn out_of_gpu_memory() -> Self {
        Self::Cuda("the GPU is out of memory: free some, or use the CPU back end".into())
    }

    pub(crate) fn is_out_of_gpu_memory(&self) -> bool {
        *self == Self::out_of_gpu_memory()
    }

    /// Says where an [`Error::Invalid`] arose. Any other stays as it is.
    pub(crate) fn within(self, place: impl std::fmt::Display) -> Self {
        match self {
            Self::Invalid(cause) => Self::Invalid(format!("{place}: {cause}")),
            other => other,
        }
    }

    pub(crate) fn file(path: &Path, cause: impl ToString) -> Self {
        Self::File { path: path.to_owned(), cause: cause.to_string() }
    }
}

/// For code that writes a file.
impl From<Error> for std::io::Error {
    fn from(error: Error) -> Self {
        Self::other(error)
    }
}

/// Returns early with [`Error::Invalid`] and a formatted message.
macro_rules! refuse {
    ($($message:tt)*) => { return Err($crate::Error::Invalid(format!($($message)*))) };
}
pub(crate) use refuse;
