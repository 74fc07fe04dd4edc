//! meshlens shows what GPU code does to a triangle mesh. This library is its engine: it reads
//! meshes, runs operators on them with CUDA or on the CPU, and times the kernels.
//!
//! ```
//! use meshlens::compute::{Backend, Job};
//! use meshlens::mesh::Mesh;
//! use meshlens::ops::Invocation;
//!
//! let mesh = Mesh::new(vec![[0., 0., 0.], [3., 0., 0.], [0., 4., 0.]], vec![[0, 1, 2]])?;
//! let mut job = Job::new(&Backend::auto());
//! let mesh = "edge_length".parse::<Invocation>()?.run(&mut job, &mesh)?.mesh;
//! assert_eq!(mesh.attribute("edge_length")?.values::<f32>()?, [3., 4., 5.]);
//! for timing in job.finish()? {
//!     println!("{}: {} ms", timing.name, timing.milliseconds);
//! }
//! # Ok::<(), meshlens::Error>(())
//! ```

mod color_map;
mod domain;
mod edit;
mod error;
mod number;

pub mod compute;
pub mod io;
pub mod kernel;
pub mod mesh;
pub mod ops;

// The program's own parts. They are public for its binary and tests, and are no API.
#[doc(hidden)]
pub mod analysis;
#[doc(hidden)]
pub mod app;
#[doc(hidden)]
pub mod cli;
#[doc(hidden)]
pub mod document;
#[doc(hidden)]
pub mod render;
#[doc(hidden)]
pub mod script;

pub use error::{Error, Finding, Result};
pub use glam;

/// Keeps other crates from implementing a trait, so that it can gain items.
mod sealed {
    pub trait Sealed {}

    impl Sealed for u16 {}
    impl Sealed for i32 {}
    impl Sealed for u32 {}
    impl Sealed for i64 {}
    impl Sealed for u64 {}
    impl Sealed for f32 {}
    impl Sealed for f64 {}
}

/// Whether an environment variable has a value that is not empty.
fn is_set(variable: &str) -> bool {
    std::env::var_os(variable).is_some_and(|value| !value.is_empty())
}
